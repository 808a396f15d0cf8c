"""Revenue or orders per user, with the uncertainty of heavy-tailed order values.

An arm's total is a count of converters times their mean value. Its variance is that of a count
with f times fewer events, where f = k * Q / S^2 for k converters, sum S and sum of squares Q.
Both arms take the larger f, since a small sample that missed the tail understates it.
"""

from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Bools, Floats
from clicklift.stats.points import Points

_SMALL_SAMPLE = 6  # set by simulation, so that log-normal orders are covered from 10 converters
_OUTSIZED = 4  # times the dispersion that ordinary orders explain
_ENOUGH = 10  # converters an arm, to compare their totals
_BEYOND_DOUBT = 3.3  # standard errors


class Amounts(NamedTuple):
    """One arm, one entry an experiment. `total` and `squares` are of per-user totals."""

    users: Floats
    converters: Floats
    total: Floats
    squares: Floats
    kept: Floats | float = 1.0  # the share of the variance that adjustment leaves


def _spenders(arm: Amounts) -> Floats:
    """At least S^2 / Q users have a total, whether or not they count as converters."""
    return np.maximum(arm.converters, arm.total**2 / np.maximum(arm.squares, 1e-300))


def _dispersion(arm: Amounts) -> Floats:
    f = _spenders(arm) * arm.squares / np.where(arm.total > 0, arm.total, np.inf) ** 2
    # Less the rate, because a binomial count varies less than a Poisson one.
    return (np.maximum(f, 1) - np.minimum(_spenders(arm), arm.users) / (arm.users + 1)) * arm.kept


def _has_refunds(control: Amounts, treatment: Amounts) -> Bools:
    """Only refunds can put a sum below the root of its squares."""
    return np.any([arm.total < 0.999 * np.sqrt(arm.squares) for arm in (control, treatment)], 0)


def observed_extra(control: Amounts, treatment: Amounts) -> Floats:
    """The draws' median would not do as an estimate: one huge order moves it far past this."""
    return treatment.total / treatment.users - control.total / control.users


def rests_on_one_user(control: Amounts, treatment: Amounts) -> Bools:
    """Whether one outsized total, or very few, can explain half of the difference.

    Sums and squares cannot tell one from a few. An arm has such a total if it is far more
    dispersed than the other, or if its whole sum is as uneven as four users would make it.
    """
    extra, found = np.abs(observed_extra(control, treatment)), []
    for arm, other in (control, treatment), (treatment, control):
        usual = np.minimum(_OUTSIZED * _dispersion(other), _spenders(arm) / _OUTSIZED)
        outsized = _dispersion(arm) > np.maximum(usual, _OUTSIZED)
        found.append(outsized & (np.sqrt(arm.squares * arm.kept) / arm.users > extra / 2))
    # Where refunds cancel a sum, its dispersion says nothing of any one user.
    return (found[0] | found[1]) & ~_has_refunds(control, treatment)


def value_change(control: Amounts, treatment: Amounts, z: float = _BEYOND_DOUBT) -> Floats:
    """Return the relative change in the total per converter where it is beyond doubt, or else 0."""
    arms = control, treatment
    if min(arm.converters.min() for arm in arms) < _ENOUGH or control.total.min() <= 0:
        return np.zeros(len(control.users))
    before, after = (arm.total / arm.converters for arm in arms)
    spread = np.maximum(
        control.squares / control.converters - before**2,
        treatment.squares / treatment.converters - after**2,
    )
    variance = np.maximum(spread, 1e-9 * before**2) * sum(1 / arm.converters for arm in arms)
    return np.where((after - before) ** 2 > z**2 * variance, after / before - 1, 0)


def per_user_draws(control: Amounts, treatment: Amounts, points: Points) -> tuple[Floats, Floats]:
    """Return draws of the control's total per user, and of the treated arm's."""
    dispersion = np.maximum(_dispersion(control), _dispersion(treatment))
    spenders = _spenders(control) + _spenders(treatment)
    # f is itself uncertain, so widen as Student's t does. Equal values need no such allowance.
    dispersion *= 1 + _SMALL_SAMPLE * np.maximum(dispersion - 1, 0) / (spenders + 1)
    pooled = (control.total + treatment.total) / np.maximum(spenders, 1e-300)
    signed = _has_refunds(control, treatment)  # such a total is no count, and is taken as normal

    def per_user(coordinate: int, arm: Amounts) -> Floats:
        # A few converters who happened to spend little must not pass for a precise total.
        total = np.maximum(arm.total, 0)
        own = total / np.maximum(_spenders(arm), 1e-300)
        value = np.maximum(own, (total + dispersion * pooled) / (_spenders(arm) + dispersion))
        events = points.gamma(coordinate, total / np.maximum(value * dispersion, 1e-300) + 0.5)
        spread = np.sqrt(np.maximum(arm.squares - arm.total**2 / arm.users, 0) * arm.kept)
        normal = arm.total[:, None] + spread[:, None] * points.scores(coordinate)
        totals = np.where(signed[:, None], normal, events * (value * dispersion)[:, None])
        return totals / arm.users[:, None]

    return per_user(1, control), per_user(0, treatment)
