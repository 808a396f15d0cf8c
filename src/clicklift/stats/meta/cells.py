"""θ cut into cells, with each test's likelihood and each possible prior on them."""

from typing import NamedTuple, Self, cast

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats
from clicklift.stats.log_lifts import Grid, Likelihood
from clicklift.stats.meta.shapes import Shape, floored_exp
from clicklift.stats.quantiles import quantiles

_CELLS = 180
_RESOLVED = 0.6  # the least standard deviation, in cells, that a sum over cells integrates well
_LARGEST = 50.0  # log lift; beyond it the likelihood is flat or nothing


def roughly(likelihood: Likelihood) -> tuple[Floats, Floats]:
    """Return each test's log lift and its variance, as columns. They only place the grids."""
    treated, untreated = likelihood.treated + 0.5, likelihood.untreated + 0.5
    return np.log(treated / untreated) - likelihood.offset, 1 / treated + 1 / untreated


class Cells(NamedTuple):
    grid: Grid
    t: Floats

    @classmethod
    def around(cls, likelihood: Likelihood) -> Self:
        b, variance = roughly(likelihood)
        weights = 1 / (variance + np.median(variance))
        centre = quantiles(b.T, np.array([0.5]), weights.T).item()
        grid = Grid(centre, float((1 / variance).sum()) ** -0.5)
        return cls(grid, grid.nodes(_CELLS))

    @property
    def thetas(self) -> Floats:
        return self.grid.at(self.t)

    def width_at(self, theta: Floats) -> Floats:
        return np.hypot(self.grid.scale, theta - self.grid.centre) * (self.t[1] - self.t[0])

    def fit(self, likelihood: Likelihood, scales: Floats) -> Floats:
        """Return each test's likelihood in each cell, averaged over its row of scales."""
        b, variance = roughly(likelihood)
        converters = np.maximum(likelihood.converters, 1e-300)
        best = sum(
            special.xlogy(x, x / converters) for x in (likelihood.treated, likelihood.untreated)
        )
        total = np.zeros((len(b), len(self.t)), np.float32)
        for scale in scales.T[:, :, None]:
            # A test more precise than its cell is widened to it, and keeps its integral.
            power = np.minimum(variance / (_RESOLVED * scale * self.width_at(b / scale)) ** 2, 1)
            logs = likelihood.logs((self.thetas * scale).clip(-_LARGEST, _LARGEST))
            logs = np.minimum(logs - best, 0)  # huge counts round the wrong way
            total += floored_exp((logs * power + np.log(power) / 2).astype(np.float32))
        return total / scales.shape[1]

    def priors(self, shape: Shape, mu: Floats, tau: Floats) -> Floats:
        """Return each cell's probability, along a new last axis."""
        thetas = self.thetas
        distances = (thetas - mu[..., None]).astype(np.float32)
        spreads = np.maximum(tau, self.width_at(mu))[..., None].astype(np.float32)
        widths = self.width_at(thetas).astype(np.float32)
        masses = shape.density(cast("Floats", distances), cast("Floats", spreads)) * widths
        return np.maximum(masses / masses.sum(axis=-1, keepdims=True), 1e-19)
