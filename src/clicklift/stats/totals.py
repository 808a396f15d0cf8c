"""Revenue or orders per user, with the uncertainty of heavy-tailed order values.

An arm's total is a count of converters times their mean value. Its variance is that of a count
with f times fewer events, where f = k * Q / S^2 for k converters, sum S and sum of squares Q.
Both arms take the larger f, since a small sample that missed the tail understates it.
"""

from typing import NamedTuple

import numpy as np

from clicklift.stats.points import Points
from clicklift.values.arrays import Floats

_SMALL_SAMPLE = 6  # set by simulation, so that log-normal orders are covered from 10 converters


class Totals(NamedTuple):
    """One arm, one entry an experiment. `total` and `squares` are of per-user totals."""

    users: Floats
    converters: Floats
    total: Floats
    squares: Floats


def _dispersion(arm: Totals) -> Floats:
    f = arm.converters * arm.squares / np.where(arm.total > 0, arm.total, np.inf) ** 2
    # Less the rate, because a binomial count varies less than a Poisson one.
    return np.maximum(f, 1) - arm.converters / (arm.users + 1)


def extra_per_user(control: Totals, treatment: Totals, points: Points) -> Floats:
    """Return draws of the treated arm's total per user, less the control's."""
    dispersion = np.maximum(_dispersion(control), _dispersion(treatment))
    converters = control.converters + treatment.converters
    # f is itself uncertain, so widen as Student's t does. Equal values need no such allowance.
    dispersion *= 1 + _SMALL_SAMPLE * np.maximum(dispersion - 1, 0) / (converters + 1)
    pooled = (control.total + treatment.total) / np.maximum(converters, 1e-300)

    def per_user(coordinate: int, arm: Totals) -> Floats:
        seen = arm.total > 0
        value = np.where(seen, arm.total / np.maximum(arm.converters, 1e-300), pooled)
        events = points.gamma(coordinate, seen * arm.converters / dispersion + 0.5)
        return events * (value * dispersion / arm.users)[:, None]

    return per_user(0, treatment) - per_user(1, control)
