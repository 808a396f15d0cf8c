"""Results that hold the same test: a pool beside its arms, or two looks."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from clicklift.errors import InputError
from clicklift.history.reading.entry import Entry, has_odd_sizes
from clicklift.lift.parts.effect import Day
from clicklift.parse.headers import quoted

_SAME_EFFECT = 0.1  # standard errors. An adjustment that is fitted again moves it by less
_NO_COINCIDENCE = 1e-4


def _twice(first: Entry, relation: str, second: Entry, fix: str) -> InputError:
    one, other = (x.place if x.own else f"{quoted(x.name)} ({x.place})" for x in (first, second))
    return InputError(f"{one} {relation} {other}, so one test would count twice. {fix}")


def _refuse_pools(tests: Sequence[Entry]) -> None:
    fix = "Give the pooled result or its arms, not both."
    holders: dict[tuple[int, ...], Entry] = {}
    by_control = defaultdict(list)
    for test in tests:
        for arm in test.arms:
            if arm.is_distinctive and holders.setdefault(arm, test) is not test:
                raise _twice(test, "has an arm of", holders[arm], "Give each arm once.")
    for test in tests:
        if counts := test.counts:
            if counts in holders and holders[counts] is not test:
                raise _twice(test, "is an arm of", holders[counts], fix)
            by_control[counts[:2]].append(
                (counts.treatment_users, counts.treatment_converters, test)
            )
    for arms in by_control.values():
        *others, (users, converters, pool) = sorted(arms, key=lambda arm: arm[0])
        sums = sum(arm[0] for arm in others), sum(arm[1] for arm in others)
        # Arms of planned sizes, such as 10%, 10% and 20%, may add up by chance.
        if len(others) > 1 and sums == (users, converters) and users % 10 and converters > 100:
            raise _twice(others[0][2], "is an arm of", pool, fix)


def _same_course(days: Sequence[tuple[Day, Day]]) -> bool:
    """Tests on the same users share each day's totals. Only one test has the same effects too."""
    alike = [(a, b) for a, b in days if (a.users, a.converters) == (b.users, b.converters)]
    chance, before, apart = 1.0, 0, 0
    for a, b in alike:
        new, before = a.converters - before, a.converters
        error = 2 * math.sqrt(a.converters * (1 - a.converters / a.users)) / a.users
        if abs(a.effect.median - b.effect.median) > _SAME_EFFECT * error:
            apart += 1
        elif new > 0:  # about how often another split of the day's converters comes as close
            close = 0.6 * _SAME_EFFECT * math.sqrt(a.converters / new)
            chance *= min(max(close, (1 + new / 2) ** -0.5), 1)
    return chance < _NO_COINCIDENCE and 4 * apart <= len(alike)


def _may_be_a_look(early: Entry, late: Entry) -> bool:
    """Refuse two results with one mark if they are surely one test, and else say if they may be."""
    fix = "Keep the last look alone."
    if not (early.counts and late.counts):
        if early.first_outcome == late.first_outcome:
            raise _twice(early, "is another look at", late, fix)
        return True
    (x0, n0, x1, n1), (y0, m0, y1, m1) = early.counts, late.counts
    if n0 > m0 or n1 > m1 or (x0 + x1, n0 + n1) == (y0 + y1, m0 + m1):  # split in another way
        return False
    same_arms = (n0, n1) == (m0, m1) and has_odd_sizes(early.counts)
    if (x0, n0) == (y0, m0):  # arms with one control
        return False
    later = {day.day: day for day in late.daily}
    days = [(day, later[day.day]) for day in early.daily if day.day in later]
    # A planned number of users enters alike on each day.
    entered = [a.users for a, b in days[:2] if a.users == b.users]
    same_entry = len(entered) == 2 and entered[1] - entered[0] not in (0, entered[0])
    if _same_course(days) or (same_arms and same_entry):
        raise _twice(early, "is an earlier look at", late, fix)
    return same_entry or same_arms


def possible_repeats(tests: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
    """Refuse what surely counts twice, and return the pairs that the results cannot tell apart."""
    _refuse_pools(tests)
    marked = defaultdict(list)
    for test in tests:
        if test.mark:
            marked[test.mark].append(test)
    for alike in marked.values():
        alike.sort(key=lambda x: (sum(x.counts[1::2]), sum(x.counts[::2])) if x.counts else ())
    pairs = (pair for alike in marked.values() for pair in combinations(alike, 2))
    return [pair for pair in pairs if _may_be_a_look(*pair)]
