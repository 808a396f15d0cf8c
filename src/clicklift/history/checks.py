"""Checks on a collection of tests."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from clicklift.data.checks import Check
from clicklift.history.evidence import Evidence
from clicklift.history.figures import LeftOut, ReviewedTest
from clicklift.history.reading.entry import Entry
from clicklift.parse.headers import fold, some_of

_NEARLY_ALL = 0.85
_FEWEST_TO_TELL = 3
# A result names its metric after a column, and purchases go by many names.
_PURCHASE = re.compile(
    r"(is|has|did|total|net|gross)?(conver(ted|ters?|t|sions?)|purchase[drs]*|order(s|ed)?|bought"
    r"|buy(ers?)?|transactions?|bookings?|sales?|revenue|outcome)(value|flag|usd|eur|gbp)?"
)


def _unlike_metrics(tests: Sequence[Entry]) -> list[str]:
    """Name a test of each metric, if there are several. A table's own labels are taken as typed."""
    named = {one.metric: one for one in reversed(tests) if one.metric}
    kinds = {_PURCHASE.fullmatch(fold(x)) is not None or fold(x).removesuffix("s") for x in named}
    if len(kinds) < 2 and len({one.metric for one in tests if one.metric and not one.own}) < 2:
        return []
    return [f"{metric} in {named[metric].name}" for metric in sorted(named)]


def _only_winners(tests: Evidence) -> Check:
    low, high = tests.raw_log_lifts(np.array([0.05, 0.95])).T
    clear, count = int(((low > 0) | (high < 0)).sum()), len(low)
    found = f"{clear:,} of the {count:,} tests are significant on their own"
    if clear < max(_NEARLY_ALL * count, _FEWEST_TO_TELL):
        return Check("all_tests_given", "pass", f"{found}.")
    advice = (
        "If only the winners were supplied, every figure here is too high. Include every test "
        "that was run, whatever it showed."
    )
    return Check("all_tests_given", "warn", f"{found}. {advice}")


def checks_of(
    evidence: Evidence,
    tests: Sequence[ReviewedTest],
    left_out: Sequence[LeftOut],
    mixed_currencies: Sequence[str],
    repeats: Sequence[tuple[Entry, Entry]],
) -> Iterator[Check]:
    if mixed_currencies:
        named = some_of(mixed_currencies)
        message = f"No money is added up, since it is in {named}. Convert it first."
        yield Check("currencies", "warn", message)
    if metrics := _unlike_metrics(evidence.entries):
        message = (
            f"The tests count unlike things ({some_of(metrics)}), so they should not be pooled or "
            "added up. Review one metric at a time. For a table, use --where."
        )
        yield Check("metrics", "warn", message)
    if repeats:
        named = some_of([f"{early.name} and {late.name}" for early, late in repeats])
        message = (
            f"These seem to have the same users or regions: {named}. If a pair is one test, it "
            "counts twice here. Keep its last look alone."
        )
        yield Check("repeated_tests", "warn", message)
    if left_out:
        named = some_of([f"{name} ({reason})" for name, reason in left_out])
        yield Check("failed_tests", "warn", f"Left out of every figure: {named}.")
    yield _only_winners(evidence)
    if sharing := [test for test in tests if test.shares_control_with]:
        worth = sum(test.counts_as or 0 for test in sharing)
        message = (
            f"{len(sharing):,} tests share a control with another, and count as {worth:,.1f} "
            f"independent ones: {some_of([test.name for test in sharing])}."
        )
        yield Check("shared_controls", "warn", message)
    if chosen := [one.name for one in evidence.entries if not one.randomized]:
        message = (
            f"The regions of {some_of(chosen)} were chosen, not drawn. Such a lift holds only if "
            "nothing else changed in them."
        )
        yield Check("chosen_regions", "warn", message)
