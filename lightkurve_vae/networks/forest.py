"""Gradient-boosted trees as a torch module, so that they are saved and run like any network."""

import torch
from sklearn.ensemble import HistGradientBoostingClassifier
from torch import Tensor, nn

TREES, DEPTH = 400, 6
# Random and cautious growth, since many labels are wrong.
_GROWTH = {
    "learning_rate": 0.07,
    "max_features": 0.12,
    "min_samples_leaf": 40,
    "l2_regularization": 20.0,
}
_STEPS_PER_UNIT = 500


def _steps(numbers: Tensor) -> Tensor:
    """Whole numbers, so that no rounding error decides a fork at a value that many rows share."""
    return (numbers * _STEPS_PER_UNIT).round()


class Forest(nn.Module):
    """Complete binary trees. Node ``i`` has the children ``2 i + 1`` and ``2 i + 2``."""

    feature: Tensor
    threshold: Tensor
    leaf: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("feature", torch.zeros(TREES, 2**DEPTH - 1, dtype=torch.int32))
        self.register_buffer("threshold", torch.zeros(TREES, 2**DEPTH - 1))
        self.register_buffer("leaf", torch.zeros(TREES, 2**DEPTH))

    def forward(self, numbers: Tensor) -> Tensor:
        """The log odds."""
        numbers = _steps(numbers)
        forks, trees = 2**DEPTH - 1, torch.arange(TREES, device=numbers.device)
        node = torch.zeros_like(numbers[:, :1], dtype=torch.long).expand(-1, TREES)
        for _ in range(DEPTH):
            at = trees * forks + node
            value = numbers.gather(1, self.feature.flatten()[at].long())
            node = 2 * node + 1 + (value > self.threshold.flatten()[at]).long()
        return self.leaf.flatten()[trees * (forks + 1) + node - forks].sum(1)

    def grow(
        self, numbers: Tensor, target: Tensor, weight: Tensor, seed: int
    ) -> HistGradientBoostingClassifier:
        boosted = HistGradientBoostingClassifier(
            max_iter=TREES,
            max_depth=DEPTH,
            max_leaf_nodes=None,
            early_stopping=False,
            random_state=seed,
            **_GROWTH,
        ).fit(_steps(numbers).numpy(), target.numpy(), weight.numpy())
        # scikit-learn has no public view of these trees.
        for number, (predictor,) in enumerate(boosted._predictors):
            tree, nodes = predictor.nodes, [0]
            for place in range(2**DEPTH - 1):
                node = tree[nodes[place]]
                # A leaf above the last level becomes a fork with itself on both sides.
                nodes += [nodes[place]] * 2 if node["is_leaf"] else [node["left"], node["right"]]
            forks, leaves = tree[nodes[: 2**DEPTH - 1]], tree[nodes[2**DEPTH - 1 :]]
            self.feature[number] = torch.tensor(forks["feature_idx"].tolist())
            self.threshold[number] = torch.tensor(forks["num_threshold"].tolist())
            self.leaf[number] = torch.tensor(leaves["value"].tolist())
        self.leaf[0] += boosted._baseline_prediction.item()
        return boosted
