"""Checks on a collection of tests."""

from collections.abc import Iterator, Sequence

import numpy as np

from clicklift.data.checks import Check
from clicklift.history.evidence import Evidence
from clicklift.history.figures import LeftOut, ReviewedTest
from clicklift.parse.headers import some_of

_NEARLY_ALL = 0.85
_FEWEST_TO_TELL = 3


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
) -> Iterator[Check]:
    if mixed_currencies:
        named = some_of(mixed_currencies)
        message = f"No money is added up, since it is in {named}. Convert it first."
        yield Check("currencies", "warn", message)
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
