"""The shapes that true lifts may take: normal, heavy-tailed, skewed, or with a few outliers."""

import math
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Floats

_TENTH = 1.2816  # the normal's 90% point
_LOWEST_LOG = -40.0  # two such factors still fit in single precision


class SinhArcsinh(NamedTuple):
    """sinh(skew + tail · u) of a normal u, with the normal's median and 10 to 90% range."""

    tail: float
    skew: float
    weight: float

    def density(self, distances: Floats, spreads: Floats) -> Floats:
        """Return the density at these distances from the centre, up to a factor."""
        z = distances / spreads
        if not self.tail:
            return floored_exp(-0.5 * z * z)
        stretch = math.cosh(self.skew) * math.sinh(self.tail * _TENTH) / _TENTH
        y = z * stretch + math.sinh(self.skew)
        slope = np.sqrt(1 + y * y)
        u = (np.copysign(np.log(abs(y) + slope), y) - self.skew) / self.tail
        return floored_exp(-0.5 * u * u - np.log(slope))


class NormalWithOutliers(NamedTuple):
    """A normal, of which a small share have a further variance."""

    share: float = 0.02
    variance: float = 1.0
    weight: float = 1.0

    def density(self, distances: Floats, spreads: Floats) -> Floats:
        wide = np.sqrt(spreads**2 + self.variance)
        usual = (1 - self.share) * NORMAL.density(distances, spreads) / spreads
        return usual + self.share * NORMAL.density(distances, wide) / wide


Shape = SinhArcsinh | NormalWithOutliers

NORMAL = SinhArcsinh(0, 0, 0.31)
_HEAVY_TAILED = SinhArcsinh(1, 0, 0.13), SinhArcsinh(1.6, 0, 0.13)
SKEWED = SinhArcsinh(0.5, 2, 0.13), SinhArcsinh(1, 1.5, 0.13), SinhArcsinh(1.6, 2, 0.13)
TOWARD_LOSSES = SinhArcsinh(0.5, -2, 0.04)
SHAPES = (NORMAL, *_HEAVY_TAILED, *SKEWED, TOWARD_LOSSES)


def floored_exp(logs: Floats) -> Floats:
    """Numbers near underflow are slow to multiply."""
    return np.exp(np.maximum(logs, _LOWEST_LOG))
