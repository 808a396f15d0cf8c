"""Results that hold the same test: a pool beside its arms, or two looks."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, pairwise

from clicklift.data.checks import Check
from clicklift.errors import InputError
from clicklift.history.reading.entry import Entry, has_odd_sizes
from clicklift.lift.parts.effect import Day
from clicklift.parse.headers import quoted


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


def _whole_days(early: Entry, late: Entry) -> list[tuple[Day, Day]]:
    """Pair the days on which the earlier result has every user, and after which more entered."""
    later = {day.day: day for day in late.daily}
    everyone = _size(early)[0]
    return [(a, later[a.day]) for a in early.daily if a.day in later and a.users < everyone]


def _is_a_look(early: Entry, late: Entry) -> bool:
    """Whether the first of two results that share a mark has grown into the second."""
    if not (early.counts and late.counts):  # the same regions, from the same day
        return True
    (x0, n0, x1, n1), (y0, m0, y1, m1) = early.counts, late.counts
    if n0 > m0 or n1 > m1 or ((x0, n0) == (y0, m0) and n1 != m1):  # two splits, or two arms
        return False
    # Tests that run side by side share each day's users. Only one test has its arms' too.
    days = _whole_days(early, late)
    if any((a.users, a.control_users) != (b.users, b.control_users) for a, b in days):
        return False
    if has_odd_sizes(early.counts):
        return bool(early.daily) or (x0 <= y0 and x1 <= y1)
    # Arms of a planned size, or a standing holdout, are alike in other tests too.
    if (x0, n0) == (y0, m0) or ((n0, n1) == (m0, m1) and len(early.daily) < 2):
        return False
    first = zip(early.daily[:-1], late.daily[:1], strict=False)
    return x0 <= y0 and x1 <= y1 and all(a.converters == b.converters for a, b in first)


def _resembles(early: Entry, late: Entry) -> bool:
    """Whether the users are nearly the same, as when a later export has lost or gained a few."""
    if not (early.counts and late.counts) or early.start != late.start:
        return False
    if early.counts[:2] == late.counts[:2]:  # a shared control, which has a check of its own
        return False
    if not early.daily:
        return early.counts[1::2] == late.counts[1::2]
    for a, b in _whole_days(early, late) or [(early.daily[0], late.daily[0])]:
        moved = abs(a.users - b.users)
        if moved > min(a.users / 200, math.sqrt(a.users) / 2):
            return False
        if a.control_users and b.control_users and abs(a.control_users - b.control_users) > moved:
            return False
    return True


def repeat_checks(tests: Sequence[Entry], *, as_given: bool) -> list[Check]:
    _refuse_pools(tests)
    marked = defaultdict(list)
    for test in sorted(tests, key=_size):
        for mark in test.marks:
            marked[mark].append(test)

    def pairs() -> Iterator[tuple[Entry, Entry]]:
        return (pair for alike in marked.values() for pair in combinations(alike, 2))

    look = next((pair for pair in pairs() if _is_a_look(*pair)), None)
    if look and not as_given:
        fix = "Keep the last look alone. If they are separate tests, give --as-given."
        raise _twice(look[0], "seems to be an earlier look at", look[1], fix)
    dated = sorted((x for x in tests if x.daily), key=lambda x: (x.start, x.daily[0].users))
    neighbours = (sorted(pair, key=_size) for pair in pairwise(dated))
    alike = look or next((x for x in chain(pairs(), neighbours) if _resembles(*x)), None)
    if not alike:
        return []
    message = (
        f"{alike[0].name} and {alike[1].name} seem to have the same users or regions, and were "
        "taken for separate tests. If they are two looks at one test, keep the last alone."
    )
    return [Check("repeated_tests", "warn", message)]


def _size(test: Entry) -> tuple[int, int, str]:
    counts = test.counts or ()
    return sum(counts[1::2]), sum(counts[::2]), test.end or ""
