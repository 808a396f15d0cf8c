"""The likelihood of b = log(1 + lift), and its posterior under any prior, on a grid.

Given how many converted in both arms, a converter is treated with odds n1 / n0 * exp(b). The rate
without the ad drops out, and no normal approximation is made.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats
from clicklift.stats.experiments import Experiments
from clicklift.stats.numerics import bisect, stretch

_REACH = 12.0  # of a grid, in log lift
NEGLIGIBLE = 10.0  # in log probability
_ZOOMED_NODES = 97


class Shrunk(NamedTuple):
    log_lifts: Floats  # at the given probabilities, one row an experiment
    prob_positive: Floats


def log_odds(treated: Floats, untreated: Floats, probabilities: Floats) -> Floats:
    """Return quantiles of the log ratio of two Gamma variables, from the smaller one's side."""
    flip = np.where(treated > untreated, -1, 1)
    fewer, more = np.minimum(treated, untreated), np.maximum(treated, untreated)
    return flip * special.logit(special.betaincinv(fewer, more, 0.5 + flip * (probabilities - 0.5)))


class Likelihood(NamedTuple):
    """Columns, one row an experiment."""

    treated: Floats
    converters: Floats
    offset: Floats

    @classmethod
    def of(cls, experiments: Experiments) -> Self:
        x0, n0, x1, n1 = experiments[:4]
        # Common conversions vary less than Poisson counts do, so they carry more information.
        scale = 1 / (1 - np.minimum(x0 / (n0 + 10), x1 / (n1 + 10)))
        return cls((x1 * scale)[:, None], ((x0 + x1) * scale)[:, None], np.log(n1 / n0)[:, None])

    @property
    def untreated(self) -> Floats:
        return np.maximum(self.converters - self.treated, 0)

    def logs(self, b: Floats) -> Floats:
        odds = self.offset + b
        return self.treated * odds - self.converters * np.log1p(np.exp(odds))

    def relative(self, b: Floats) -> Floats:
        """Return the likelihood at each b, over the highest in its row."""
        logs = self.logs(b)
        return np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -200))

    def jeffreys(self, probabilities: Floats) -> Floats:
        """Return each row's quantiles of b, on its own."""
        return log_odds(self.treated + 0.5, self.untreated + 0.5, probabilities) - self.offset

    def pooled(self) -> tuple[float, Floats]:
        """Return the one b that best fits all rows, and each one's treated chance there."""

        def slope(b: Floats) -> Floats:
            chance = special.expit(self.offset + b)
            return (self.treated - self.converters * chance).sum() + 0.5 - chance.mean()

        b = float(bisect(slope, np.array(-_REACH), np.array(_REACH)))
        return b, special.expit(self.offset + b)


class Grid(NamedTuple):
    """Log lifts that crowd around the centre, where a narrow prior needs them. `t` is uniform."""

    centre: float
    scale: float

    def at(self, t: Floats) -> Floats:
        return self.centre + self.scale * np.sinh(t)

    def t(self, b: Floats) -> Floats:
        return np.arcsinh((b - self.centre) / self.scale)

    def nodes(self, count: int) -> Floats:
        """Return values of t that span the reach."""
        return np.linspace(-1, 1, count) * np.arcsinh(_REACH / self.scale)


def rowwise(x: Floats, xp: Floats, fp: Floats) -> Floats:
    """Interpolate each row on its own."""
    return np.array([np.interp(*row) for row in zip(x, xp, fp, strict=True)])


def posterior(
    likelihood: Likelihood,
    grid: Grid,
    t: Floats,
    prior: Callable[[Floats], Floats],
    probabilities: Floats,
) -> Shrunk:
    """Return each row's posterior. `prior` gives each row's density at that row's log lifts."""

    def mass_at(nodes: Floats) -> Floats:
        b = grid.at(nodes)
        return likelihood.relative(b) * prior(b) * np.cosh(nodes)

    rows = np.arange(len(likelihood.offset))
    nodes = np.broadcast_to(t, (len(rows), len(t)))
    mass = mass_at(nodes)
    # A row may be far more precise than the shared grid, so each zooms in on its own.
    for _ in range(2):
        first, last = stretch(mass > mass.max(axis=1, keepdims=True) * np.exp(-NEGLIGIBLE))
        nodes = np.linspace(nodes[rows, first], nodes[rows, last], _ZOOMED_NODES, axis=1)
        mass = mass_at(nodes)
    cumulative = (mass.cumsum(axis=1) - mass / 2) / mass.sum(axis=1, keepdims=True)
    wanted = np.broadcast_to(probabilities, (len(rows), len(probabilities)))
    below_zero = rowwise(grid.t(np.zeros((len(rows), 1))), nodes, cumulative)[:, 0]
    return Shrunk(grid.at(rowwise(wanted, cumulative, nodes)), 1 - below_zero)
