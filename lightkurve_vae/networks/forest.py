"""Gradient-boosted trees as a torch module, so that they are saved and run like any network."""

import torch
from sklearn.ensemble import GradientBoostingClassifier
from torch import Tensor, nn

TREES, DEPTH = 400, 6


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
        forks, trees = 2**DEPTH - 1, torch.arange(TREES, device=numbers.device)
        node = torch.zeros_like(numbers[:, :1], dtype=torch.long).expand(-1, TREES)
        for _ in range(DEPTH):
            at = trees * forks + node
            value = numbers.gather(1, self.feature.flatten()[at].long())
            node = 2 * node + 1 + (value > self.threshold.flatten()[at]).long()
        return self.leaf.flatten()[trees * (forks + 1) + node - forks].sum(1)

    def grow(
        self, numbers: Tensor, target: Tensor, weight: Tensor, seed: int
    ) -> GradientBoostingClassifier:
        boosted = GradientBoostingClassifier(
            n_estimators=TREES,
            learning_rate=0.03,
            max_depth=DEPTH,
            min_samples_leaf=20,
            subsample=0.5,
            max_features=0.12,
            init="zero",
            random_state=seed,
        ).fit(numbers.numpy(), target.numpy(), weight.numpy())
        for number, (estimator,) in enumerate(boosted.estimators_):
            tree, nodes = estimator.tree_, [0]
            for place in range(2**DEPTH - 1):
                node = nodes[place]
                # A leaf above the last level becomes a fork with itself on both sides.
                left, right = tree.children_left[node], tree.children_right[node]
                nodes += [left, right] if left > 0 else [node, node]
            forks, leaves = nodes[: 2**DEPTH - 1], nodes[2**DEPTH - 1 :]
            self.feature[number] = torch.tensor(tree.feature[forks]).clamp(min=0)
            self.threshold[number] = torch.tensor(tree.threshold[forks])
            self.leaf[number] = torch.tensor(boosted.learning_rate * tree.value[leaves, 0, 0])
        return boosted
