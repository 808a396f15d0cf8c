"""Which split was probably planned, where none is given.

People plan round splits. One that is near a round split, and yet too far from it for chance,
suggests that an arm lost users.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats
from clicklift.stats.strata import same_split_p_value

_USUAL = (1, 2, 5, 10, 15, 20, 25, 30, 100 / 3, 40, 50)  # percents, or their complements
# These are believed only where the users are so many that a loss would seldom land on one.
_RARER = (3, 4, 6, 7, 8, 12.5, 100 / 6, 35, 45)
_PINNED_DOWN = 0.005  # the standard error of the log odds
_CHANGED = 0.001  # the p-value at which the split has changed
# Lax, because a doubt is voiced only where it would also undo a claim.
_OFF_PLAN = 0.05
_HINTED = 0.4  # a few thousand users can lose 5% of an arm, and show it no more clearly
_AS_NEAR = 3  # times the distance to the nearest usual split
_TWINS = 1.18  # arms whose sizes are this close were meant to be equal


def split_p_value(treated: float, control: float, planned_share: float) -> float:
    """Return twice the smaller exact binomial tail."""
    upper = special.betainc(treated, control + 1, planned_share) if treated else 1
    lower = special.betaincc(treated + 1, control, planned_share) if control else 1
    return float(min(1, 2 * upper, 2 * lower))


def _stages(control: Floats, treated: Floats) -> Iterator[slice]:
    """Cut the strata into runs with one split each, always at the clearest change."""
    waiting = [(0, len(control))]
    while waiting:
        start, stop = waiting.pop()
        n0, n1 = control[start:stop], treated[start:stop]
        if len(n0) == 1 or same_split_p_value(n0[:, None], n1[:, None]) >= _CHANGED:
            yield slice(start, stop)
            continue
        users = (n0 + n1).cumsum()
        before = users[:-1] / users[-1]
        excess = n1.cumsum()[:-1] - before * n1.sum()
        cut = start + 1 + int(np.argmax(excess**2 / (before * (1 - before))))
        waiting += pairwise((start, cut, stop))


def _odds(percents: Sequence[float], arms: int) -> Floats:
    """Several arms either stand each to the control in such a ratio, or share such a part."""
    odds = np.divide(percents, np.subtract(100, percents))
    return np.outer([odds, 1 / odds], [1, 1 / arms]).ravel()


def _plans(control: float, treated: float, all_arms: Floats, reach: float, *, wary: bool) -> Floats:
    """Return the odds that an arm may have been planned at: the observed ones, if round."""
    observed, twin = treated / control, all_arms[all_arms < _TWINS * treated].max()
    if split_p_value(treated, twin, 0.5) < _CHANGED:
        return np.array([twin / control])
    rounded = usual = _odds(_USUAL, len(all_arms))
    if 1 / control + 1 / treated < _PINNED_DOWN**2:
        rounded = _odds(_USUAL + _RARER, len(all_arms))
    nearest = rounded[np.abs(np.log(rounded / observed)).argmin()]
    beyond_all = not usual.min() / 1.25 < observed < usual.max() * 1.25
    p_value = 1 if beyond_all else split_p_value(treated, control, nearest / (1 + nearest))
    if p_value >= _OFF_PLAN:
        return np.array([nearest if wary and p_value < _HINTED else observed])
    distance = np.abs(np.log(usual / observed))
    return usual[distance <= reach * distance.min()]


def planned_over_observed(
    control: Floats, treated: Floats, all_arms: Floats, *, wary: bool
) -> Floats:
    """Return the least and the most that one arm's planned odds may be, over its observed odds.

    The users have one entry a stratum, in order of time, and so has each of the two rows.
    `all_arms` has a row for each treatment arm, this one too. `wary` also takes a mere hint.
    """
    factors = np.ones((2, len(control)))
    shared = np.flatnonzero(control * treated)
    stages = [shared[run] for run in _stages(control[shared], treated[shared]) if shared.size]
    # A gradual ramp passes through odd splits, whose distances to the nearest ones cancel.
    reach = _AS_NEAR if len(stages) == 1 else 1
    for stage in stages:
        n0, n1 = control[stage].sum(), treated[stage].sum()
        plans = _plans(n0, n1, all_arms[:, stage].sum(axis=1), reach, wary=wary) / (n1 / n0)
        factors[:, stage] = [[plans.min()], [plans.max()]]
    return factors
