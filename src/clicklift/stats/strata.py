"""Comparing arms within strata, such as entry days, whose splits may differ.

Counts have one row an experiment and one column a stratum. A stratum with one arm says nothing
about the effect, and counts for nothing here.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from clicklift.stats.experiments import Rate
from clicklift.values.arrays import Floats


class Weights(NamedTuple):
    """What one user of each stratum counts for, in each arm."""

    control: Floats
    treatment: Floats


def standardise(arm: Rate, target_users: Floats) -> Floats:
    """Weight an arm so that its strata are in the proportions of `target_users`.

    The weights are scaled so that the weighted converters have a count's variance (after Fay and
    Feuer). With one split throughout they are all 1.
    """
    ratio = np.divide(
        target_users, arm.trials, out=np.zeros(arm.trials.shape), where=arm.trials > 0
    )
    users = arm.trials * (ratio > 0)
    padded = arm.events + 0.5 * users / np.maximum(users.sum(axis=1, keepdims=True), 1)
    first, second = (ratio * padded).sum(axis=1), (ratio**2 * padded).sum(axis=1)
    return ratio * (first / np.maximum(second, 1e-300))[:, None]


def on_the_treated(control: Rate, treatment_users: Floats) -> Weights:
    """Keep the treated counts, and reweight the control to match them."""
    shared = (control.trials > 0) & (treatment_users > 0)
    return Weights(standardise(control, treatment_users), shared.astype(float))


def weighted(rate: Rate, weights: Floats) -> Rate:
    return Rate((rate.events * weights).sum(axis=1), (rate.trials * weights).sum(axis=1))


def same_split_p_value(control_users: Floats, treatment_users: Floats) -> float:
    """Test whether every segment (row) has its day's (column's) split."""
    users = control_users + treatment_users
    per_day = np.maximum(users.sum(axis=0), 1)
    share = treatment_users.sum(axis=0) / per_day
    excess, variance = treatment_users - users * share, users * share * (1 - share)
    free = variance * (1 - users / per_day)

    def pearson(excess: Floats, variance: Floats, free: Floats) -> float:
        used = free >= 5
        if not used.any():
            return 1.0
        degrees = (free[used] / variance[used]).sum()
        return float(special.chdtrc(degrees, (excess[used] ** 2 / variance[used]).sum()))

    # Cell by cell sees ramps that differ; whole segments have more power for a steady difference.
    whole = pearson(excess.sum(axis=1), variance.sum(axis=1), free.sum(axis=1))
    return min(1.0, 2 * min(pearson(excess, variance, free), whole))
