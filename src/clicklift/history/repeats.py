"""Results that hold the same test: a pool beside its arms, or two looks."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from clicklift.data.checks import Check
from clicklift.errors import InputError
from clicklift.history.reading.entry import Entry, has_odd_sizes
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


def _may_be_a_look(early: Entry, late: Entry) -> bool:
    """Whether the first of two results that share a mark could have grown into the second."""
    if not (early.counts and late.counts):  # the same regions, from the same day
        return True
    (x0, n0, x1, n1), (y0, m0, y1, m1) = early.counts, late.counts
    if n0 > m0 or n1 > m1 or ((x0, n0) == (y0, m0) and n1 != m1):  # two splits, or two arms
        return False
    # Tests that run side by side share each day's users. Only one test has its arms' too.
    later = {day.day: day for day in late.daily}
    whole_days = [(day, later[day.day]) for day in early.daily[:-1] if day.day in later]
    entering = [(a, b) for a, b in whole_days if a.users < n0 + n1]
    if any((a.users, a.control_users) != (b.users, b.control_users) for a, b in entering):
        return False
    if early.daily and has_odd_sizes(early.counts):
        return True
    # Arms of a planned size, or a standing holdout, are alike in other tests too.
    if (x0, n0) == (y0, m0) and not has_odd_sizes(early.counts):
        return False
    return x0 <= y0 and x1 <= y1 and all(a.converters == b.converters for a, b in whole_days[:1])


def repeat_checks(tests: Sequence[Entry], *, as_given: bool) -> list[Check]:
    _refuse_pools(tests)
    marked = defaultdict(list)
    for test in sorted(tests, key=_size):
        for mark in test.marks:
            marked[mark].append(test)
    pairs = (pair for alike in marked.values() for pair in combinations(alike, 2))
    for early, late in (pair for pair in pairs if _may_be_a_look(*pair)):
        if not as_given:
            fix = "Keep the last look alone. If they are separate tests, give --as-given."
            raise _twice(early, "seems to be an earlier look at", late, fix)
        message = (
            f"{early.name} and {late.name} seem to have the same users or regions, and were taken "
            "for separate tests."
        )
        return [Check("repeated_tests", "warn", message)]
    return []


def _size(test: Entry) -> tuple[int, int, str]:
    counts = test.counts or ()
    return sum(counts[1::2]), sum(counts[::2]), test.end or ""
