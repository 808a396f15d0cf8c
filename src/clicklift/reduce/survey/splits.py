"""Whether the split changes with a column, whether that matters, and which caused which.

A column goes with the arm either because it set the split, as a wave does, or because the ad
changes it, as with a visit. Arms must be compared within the first kind and never within the
second. No test can tell them apart for certain, so signs of each are added up as log odds.
"""

from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Floats, Ints, factorize
from clicklift.parse.words import NO, NULLS
from clicklift.reduce.arms import label_key
from clicklift.reduce.survey.rows import Groups

# The smaller arm's shares that people plan, and how often. Each is as likely for either arm.
_PLANNED = {1 / 2: 6, 1 / 10: 3, 1 / 5: 2, 1 / 20: 2, 1 / 4: 1.5, 1 / 3: 1.5, 3 / 10: 1, 2 / 5: 1}
_PLANNED |= {3 / 20: 0.5, 1 / 100: 0.7, 1 / 50: 0.3, 7 / 20: 0.2, 9 / 20: 0.2}
_SLACK = 0.002  # real splits miss their plan by about this much
_NEARBY = 0.05  # a share is round only by comparison with others this near
_UNPLANNED = 0.15  # the chance that the splits are not round at all
_CONCENTRATIONS = (2, 20, 200, 2_000, 20_000)
# Log odds that a column set the split, by the share of the arm's variance that it explains. An ad
# seldom moves anything far, and what users do is counted from zero, where a label has no zero.
_SPREADS = (0.01, 0.04, 0.1)
_LABEL_ODDS, _DATE_ODDS = (-2, -0.5, 3, 4), (-2, -0.5, 5, 7)
_FLAG_ODDS, _COUNT_ODDS = (-3, -2, -1.5, 0.5), (-3, -3, -3, -1.5)
_TREATED_ONLY_ODDS = -4.5
_STEP_ODDS = -10  # of a column that settles who converts
_LARGE_SHIFT = 0.3  # in standard errors of the effect


class Split(NamedTuple):
    """How one column goes with the arm."""

    evidence: float  # log odds that the split changes with it. Chance passes log(k) once in k.
    set_the_split: float  # log odds, against its being changed by the ad
    looks_planned: bool  # its values' splits are rounder than the whole's
    is_label: bool  # nearly everyone has a value other than nothing, 0 or no
    one_armed: float  # the share of users whose value is found in one arm only
    lowest: float  # the treated share, among the values with the most users
    highest: float
    lifts: tuple[float, float] | None  # as compared now, and within the column
    matters: bool


def split_of(groups: Groups, treated: list[int], *, is_time: bool) -> Split:
    """Compare the control with these arms."""
    users = np.c_[groups.users[:, 0], groups.users[:, treated].sum(axis=1)]
    kept = users.sum(axis=1) > 0
    users, stratum, value = users[kept], groups.stratum[kept], groups.value[kept]
    sizes, whole = users.sum(axis=1), _summed(users, stratum)
    shares, both = users[:, 1] / sizes, users.min(axis=1) > 0
    texts, level = factorize(value)
    nothing = np.array([label_key(text) in NULLS | NO for text in texts])[level]
    odds = roundness = _roundness(users[both]) - _roundness(whole[whole.min(axis=1) > 0])
    usual = (whole[:, 1] / np.maximum(whole.sum(axis=1), 1))[stratum]
    spread = sizes @ (shares - usual) ** 2 / max(sizes @ (usual * (1 - usual)), 1e-9)
    is_label = bool(sizes[nothing].sum() <= 0.02 * sizes.sum())
    size = int(np.searchsorted(_SPREADS, spread))
    if is_label:
        odds += (_DATE_ODDS if is_time else _LABEL_ODDS)[size]
    elif is_time or not users[~nothing, 0].any():
        odds += _TREATED_ONLY_ODDS
    else:
        odds += (_FLAG_ODDS if len(texts) == 2 else _COUNT_ODDS)[size]
    lifts, matters = None, True
    if groups.converters is not None:
        converters = np.c_[groups.converters[:, 0], groups.converters[:, treated].sum(axis=1)][kept]
        odds += _STEP_ODDS * _settles_outcome(_summed(np.c_[sizes, converters.sum(axis=1)], level))
        lifts, matters = _shift((whole, _summed(converters, stratum)), (users, converters))
    large = shares[sizes >= min(sizes.max() / 10, 100)]
    return Split(
        _evidence(users, usual),
        float(odds),
        roundness > 1,
        is_label,
        float(sizes[~both].sum() / sizes.sum()),
        float(large.min()),
        float(large.max()),
        lifts,
        matters,
    )


def _summed(columns: Floats, group: Ints) -> Floats:
    return np.stack([np.bincount(group, column) for column in columns.T], axis=1).astype(float)


def _evidence(users: Floats, usual: Floats) -> float:
    """Set shares that scatter as a Beta against the usual share. It holds for any group sizes."""
    from scipy import special

    free = (usual > 0) & (usual < 1)
    (control, treated), share = users[free].T, usual[free]
    same = treated @ np.log(share) + control @ np.log1p(-share)
    scattered = [
        np.sum(special.betaln(treated + a, control + b) - special.betaln(a, b))
        for a, b in ((k * share, k * (1 - share)) for k in _CONCENTRATIONS)
    ]
    return float(special.logsumexp(scattered) - np.log(len(scattered)) - same)


def _roundness(users: Floats) -> float:
    """Return how much likelier these groups' splits are if planned than if arbitrary, as a log."""
    sizes = users.sum(axis=1, keepdims=True)
    plans, weights = (np.array(list(part)) for part in (_PLANNED, _PLANNED.values()))
    plans, weights = np.r_[plans, 1 - plans], np.r_[weights, weights] / (2 * weights.sum())

    def density(slack: float) -> Floats:
        variance = plans * (1 - plans) * (1 / sizes + 4 * slack**2)
        misses = (users[:, 1:] / sizes - plans) ** 2 / variance
        return np.asarray(np.exp(-misses / 2) / np.sqrt(2 * np.pi * variance) @ weights)

    # A day on which the split changed is not round.
    planned = np.log(0.05 + 0.95 * density(_SLACK) / density(_NEARBY)).sum()
    return float(np.logaddexp(np.log1p(-_UNPLANNED) + planned, np.log(_UNPLANNED)))


def _settles_outcome(levels: Floats) -> bool:
    """Whether nobody converts without it, as with a visit, or all do with it, as with an order."""
    users, converters = levels.T
    rate = converters.sum() / users.sum()
    none = (converters == 0) & (users * rate >= 8) & (users > 0.1 * users.sum())
    return bool((none | (converters == users) & (users * (1 - rate) >= 8)).any())


def _shift(*readings: tuple[Floats, Floats]) -> tuple[tuple[float, float] | None, bool]:
    """Return two readings' lifts (Mantel and Haenszel), and whether the gap matters."""
    ratios = []
    for users, converters in readings:
        weighted = converters * users[:, ::-1] / np.maximum(users.sum(axis=1, keepdims=True), 1)
        control, treated = weighted.sum(axis=0) + 1e-9
        ratios.append(treated / control)
    users, converters = (part.sum(axis=0) for part in readings[0])
    error = np.sqrt(np.sum(1 / (converters + 0.5) - 1 / (users + 1)))
    shift = abs(np.log(ratios[0] / ratios[1]))
    lifts = (ratios[0] - 1, ratios[1] - 1) if max(ratios) < 1e6 else None
    return lifts, bool(shift > _LARGE_SHIFT * error)
