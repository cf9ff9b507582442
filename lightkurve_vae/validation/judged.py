"""What validation needs of a `Report`."""

from typing import Protocol

from ..position.result import DifferenceImage
from ..posterior.draw import Vetted
from ..transit.planet import Planet


class Judged(Vetted, Protocol):
    @property
    def verdict(self) -> str: ...
    @property
    def planet(self) -> Planet: ...
    @property
    def difference_image(self) -> DifferenceImage | None: ...
