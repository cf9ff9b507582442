"""What autoregressions predict of each stretch of an even grid from the rest, and how well."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints
from .autoregression import Autoregression
from .grid import variance_of


@dataclass(frozen=True, eq=False)
class Prediction:
    """Each of the ``parts`` has its own model, which learns from the ``known`` cells.

    A stretch has ``length`` cells, and its error is the mean over the ``inner`` ones.
    """

    values: Floats
    known: Bools
    run: Ints
    parts: list[slice]
    length: int
    inner: int

    @cached_property
    def _content(self) -> tuple[bytes | int, ...]:
        return *(x.tobytes() for x in (self.values, self.known, self.run)), self.length, self.inner

    def __hash__(self) -> int:
        return hash(self._content)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Prediction) and self._content == other._content

    @cached_property
    def _rough(self) -> list[tuple[slice, Autoregression]]:
        tried = (
            (part, Autoregression.rough(self.values[part], self.known[part], self.run[part]))
            for part in self.parts
        )
        return [(part, model) for part, model in tried if model]

    @cached_property
    def expected_variance(self) -> float:
        """What the typical rough model expects of itself."""
        hole = self.length, self.inner
        expected = [model.hole_variance(self.known[part], *hole) for part, model in self._rough]
        return float(np.median(expected)) if expected else np.inf

    @cached_property
    def refined(self) -> tuple[Floats, float]:
        """The predicted values, NaN where there are none, and the variance of their errors."""
        predicted, errors, length = np.full(len(self.values), np.nan), [np.empty(0)], self.length
        for part, rough in self._rough:
            known = self.known[part]
            if model := rough.refined(self.values[part], known):
                surprises = model.surprises(length)
                predicted[part] = model.series - surprises.ravel()[: len(known)] * known
                predicted[part][~model.reached] = np.nan
                whole = np.pad(known & model.reached, (0, -len(known) % length)).reshape(-1, length)
                middle = surprises[whole.all(1), (length - self.inner) // 2 :][:, : self.inner]
                errors.append(middle.mean(1))
        return predicted, variance_of(np.concatenate(errors))


@lru_cache(maxsize=4)
def remembered(prediction: Prediction) -> Prediction:
    """An equal one from before, if there is one: most folds of a signal hide the same cells."""
    return prediction
