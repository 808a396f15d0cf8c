"""Daily looks at a test with a planned end, by Lan and DeMets's spending of the error.

A share t of the way through the planned days, alpha * t^3 may have been spent. The score is a
Brownian motion in the information, which need not grow evenly with the days. Each look's boundary
depends only on the looks so far, so tomorrow's run repeats today's intervals.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import betaincinv, ndtr, ndtri

from clicklift.data.arrays import Floats
from clicklift.stats.experiments import Prior, Rate
from clicklift.stats.sequential import Bounds

_POWER = 3  # spends little early, which keeps the last interval near one look's
_RECENT = 7  # looks
_CELLS = 120
_FARTHEST = 8.0  # in standard deviations


def _cells(limit: float, places: Floats, chances: Floats, step: float) -> tuple[Floats, Floats]:
    """Move the paths one step on, and keep those that stay within the limit."""
    edges = np.linspace(-limit, limit, _CELLS + 1)
    # Rounding to a cell's middle spreads the paths too, so the step makes up less.
    spread = np.sqrt(max(step - (edges[1] - edges[0]) ** 2 / 12, step / 4))
    return (edges[1:] + edges[:-1]) / 2, chances @ np.diff(ndtr((edges - places[:, None]) / spread))


def _steps(information: Floats) -> Iterator[tuple[float, float]]:
    """Yield each look's standard deviation, and the variance added since the one before."""
    steps = np.maximum(np.diff(np.maximum.accumulate(information), prepend=0), 1e-6)
    return zip(np.sqrt(steps.cumsum()).tolist(), steps.tolist(), strict=True)


def progress(elapsed: Floats, information: Floats) -> Floats:
    """Return how far on each look counts as being: its share of the days, or of the evidence.

    Where conversions gather pace, the calendar would spend too much too soon. The evidence at the
    end is projected from the last week's, so no look depends on a later one.
    """
    days, known = np.r_[0, elapsed], np.r_[0, information]
    earlier = np.maximum(np.arange(1, len(days)) - _RECENT, 0)
    pace = np.maximum(information - known[earlier], 0) / (elapsed - days[earlier])
    share = information / (information + pace * (1 - elapsed))
    return np.maximum.accumulate(np.minimum(elapsed, share))


def boundaries(elapsed: Floats, information: Floats, level: float) -> Floats:
    """Return each look's z. `elapsed` is its share of the planned days."""
    allowed = (1 - level) * np.minimum(elapsed, 1) ** _POWER
    places, chances, found = np.zeros(1), np.ones(1), []
    for may_spend, (sd, step) in zip(np.diff(allowed, prepend=0), _steps(information), strict=True):
        wanted = ndtri(max(may_spend, 1e-15) / 2)
        tried = np.linspace(-wanted, -ndtri((1 - level) / 2), 12)
        # The chance of first crossing at z falls smoothly in its own normal score. After many looks
        # that bends sharply, so the search is made again around its first answer.
        for _ in range(2):
            crossing = ndtr((places - tried[:, None] * sd) / np.sqrt(step)) @ chances
            z = float(np.interp(wanted, ndtri(crossing + 1e-300), tried))
            near = z + (tried[0] - tried[1]) * np.linspace(0.5, -0.5, 12)
            tried = np.clip(near, tried[-1], tried[0])
        found.append(min(z, _FARTHEST))
        places, chances = _cells(found[-1] * sd, places, chances, step)
    return np.array(found)


def chance_of_crossing(z: Floats, information: Floats, last_score: float) -> float:
    """Return the chance of ever passing the upper boundary, if the last z has this mean."""
    places, chances, crossed = np.zeros(1), np.ones(1), 0.0
    drift = last_score / np.sqrt(information[-1])
    for limit, (sd, step) in zip(z.tolist(), _steps(information), strict=True):
        places = places + drift * step
        crossed += float(ndtr((places - limit * sd) / np.sqrt(step)) @ chances)
        places, chances = _cells(limit * sd, places, chances, step)
    return crossed


def _limits(rate: Rate, z: Floats, prior: Prior) -> tuple[Floats, Floats, Floats]:
    """Return a rate's median, and its limits at z. With no event it may be zero."""
    (a, b), tail = rate.posterior(prior), ndtr(-z)
    low, high = betaincinv(a, b, tail) * (rate.events > 0), 1 - betaincinv(b, a, tail)
    return betaincinv(a, b, 0.5), low, high


def bounds_at(control: Rate, treatment: Rate, z: Floats, prior: Prior) -> Bounds:
    """Combine the two rates' own limits, after Donner and Zou. Draws would not reach so far out."""
    (p0, low0, high0), (p1, low1, high1) = (_limits(arm, z, prior) for arm in (control, treatment))
    below, above = np.hypot(p1 - low1, high0 - p0), np.hypot(high1 - p1, p0 - low0)

    def least_ratio(top: Floats, low: Floats, bottom: Floats, high: Floats) -> Floats:
        near, far, product = low * (2 * top - low), high * (2 * bottom - high), top * bottom
        return near / (product + np.sqrt(np.maximum(product**2 - near * far, 0)))

    with np.errstate(divide="ignore"):
        ratios = least_ratio(p1, low1, p0, high0), 1 / least_ratio(p0, low0, p1, high1)
    effect = np.column_stack([p1 - p0 - below, p1 - p0 + above])
    return Bounds(np.clip(effect, -1, 1), np.column_stack(ratios) - 1)
