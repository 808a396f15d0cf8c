"""The test that would settle an undecided result."""

import math

import numpy as np
from scipy import special

from clicklift.data.cells import Cells
from clicklift.lift import rule
from clicklift.lift.figures import Figures
from clicklift.lift.parts.money import NextTest
from clicklift.stats.power import times_as_large

_CHANCE = 0.8
_MORE_DATA_HELP = "wide", "one_converter", "one_user", "unclaimed"
_MOST_DAYS, _MOST_USERS = 365, 500_000_000
_AT_ONCE = 2  # days. A list that was mailed, perhaps over midnight, shows no flow of new users
_MOST_RERUNS = 25  # of the campaign at its best or worst, to match the new test's spend


def _score(result: Figures, one: rule.Subject) -> float:
    """Return how many standard errors the deciding figure lies from zero."""
    median, low, high = one.gain
    error = (high - low) / 2 / float(special.ndtri((1 + result.settings.level) / 2))
    if result.settings.sequential and (seen := result.compared):
        # Its interval is wider than one look's, by as much as that of the converters is.
        ratio = seen.treatment_users / seen.control_users
        variance = seen.treatment_converters + 0.5 + (seen.control_converters + 0.5) * ratio**2
        once = math.sqrt(variance) * seen.stands_for
        error = (high - low) * once / (one.extra.high - one.extra.low)
    return float(np.clip(median / max(error, 1e-300), -2, 2))


def next_test(result: Figures, cells: Cells) -> NextTest | None:
    one = rule.whole_of(result)
    if rule.rule(result, one).doubt not in _MORE_DATA_HELP:
        return None
    score = _score(result, one)
    times = times_as_large(score, _CHANCE, result.settings.level)
    # It is sized for the users who could be compared, at their split.
    seen = result.evidence
    compared = result.counts.users
    if result.scope:
        compared = round(seen.control_users + seen.treatment_users)
    users = math.ceil(float(f"{compared * times:.2g}"))
    times, days, cost = users / compared, None, None
    entering = 0 if cells.entry_day is None else np.ptp(cells.entry_day).astype(int) + 1
    if entering > _AT_ONCE:
        days = math.ceil(users / result.counts.users * entering)
    affordable = False if users > _MOST_USERS or (days or 0) > _MOST_DAYS else None
    if one.money and one.money.spend is not None:
        # The ads outside the users' windows have to be bought too.
        cost = float(f"{one.money.spend / (one.money.spend_in_windows or 1) * times:.2g}")
        if one.profit and affordable is None:
            affordable = cost <= _MOST_RERUNS * max(-one.gain.low, one.gain.high)
    return NextTest(
        question="profit" if one.profit else "effect",
        chance=_CHANCE,
        users=users,
        days=days,
        cost=cost,
        affordable=affordable,
        score=score,
        times=times,
    )
