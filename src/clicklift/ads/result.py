"""What the results of `ctr`, `cpa` and `forecast` have in common."""

from abc import abstractmethod
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.render.result import Result

PriorSource = Literal["jeffreys", "pooled", "given"]


class Prior(NamedTuple):
    """The shapes of a Beta."""

    alpha: float
    beta: float


class Density(NamedTuple):
    """A curve to draw: heights at even steps from `start` to `stop`."""

    start: float
    stop: float
    heights: tuple[float, ...]

    @classmethod
    def of(cls, x: Floats, heights: Floats) -> Self:
        """Keep five digits of the peak, which is more than a chart can show."""
        decimals = 4 - int(np.floor(np.log10(max(heights.max(), 1e-300))))
        return cls(float(x[0]), float(x[-1]), tuple(heights.round(decimals).tolist()))

    def points(self) -> tuple[Floats, Floats]:
        return np.linspace(self.start, self.stop, len(self.heights)), np.array(self.heights)


class AdsResult(Result):
    finite = True

    @property
    @abstractmethod
    def verdict(self) -> str:
        """The answer in words."""

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"verdict": self.verdict}
