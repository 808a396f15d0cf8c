"""The whole review, in reading order."""

from collections.abc import Iterator

from clicklift.data.checks import Check
from clicklift.history.describe import claims, groups, tests
from clicklift.history.describe.words import columns_of, rows_of
from clicklift.history.figures import Figures, Spending
from clicklift.parse.headers import counted, some_of
from clicklift.render.document import Document, Section, Table
from clicklift.render.units import Unit, money_in, percent, word

_LIKELY = 0.9
_HEADLINE = (
    "typical_lift",
    "next_test",
    "incremental_converters",
    "money.roas",
    "money.cost_per_incremental_converter",
    "incremental_revenue",
    "clicks.factor",
)

# The warnings that bear on the answer, for a lead. The figures already allow for shared controls.
_CAUTIONS = {
    "all_tests_given": "Nearly every test has a clear result. If those with none were left out, "
    "these figures are too high.",
    "chosen_regions": "Some tests used hand-picked regions, so their lifts may have other causes.",
    "currencies": "The tests are in different currencies, so spend and return are not shown.",
    "failed_tests": "Some tests were flawed, and are in none of these figures.",
    "metrics": "The tests may count different things, which their total would mix.",
    "repeated_tests": "Some results may be of one test, which would then count twice.",
}


def verdict(review: Figures) -> str:
    typical = word(review.typical_lift, Unit.LIFT)
    figure = f"{typical.figure} ({percent(review.level)} interval {typical.interval})"
    if review.typical_lift.low <= 0 <= review.typical_lift.high:
        figure = f"not yet clear: the best estimate is {figure}"
    return (
        f"Across {review.test_count:,} tests, the typical lift is {figure}. "
        f"Expect the next one to lift by {word(review.next_test, Unit.LIFT).interval}."
    )


def _overall(review: Figures) -> Section:
    rows = rows_of(
        review,
        ("typical_lift", "Typical lift", Unit.LIFT),
        ("spread", "Spread between campaigns", Unit.SHARE),
        ("next_test", "Lift of the next test", Unit.LIFT),
        ("prob_next_positive", "Chance that the next one gains", Unit.PROBABILITY),
        ("incremental_converters", "Extra converters", Unit.COUNT),
    )
    notes = [
        "A lift of +10% means a tenth more converters than with no campaign. Half of the campaigns "
        "lift more than the typical one. The spread is how far their true lifts usually lie from "
        "it, once each test's noise is taken out."
    ]
    if review.revenue_tests > (review.money.valued_tests if review.money else 0):
        label = "Extra revenue"
        if review.revenue_tests < review.test_count:
            label += f" of {counted(review.revenue_tests, 'test')}"
        rows += rows_of(review, ("incremental_revenue", label, money_in(review.currency)))
    if review.prob_large_lift_less > _LIKELY:
        notes.append("Larger campaigns lift less, so expect more of a small one than of a large.")
    return Section("What the tests show together", rows, notes=notes)


def _payback(money: Spending, tests: int) -> str:
    if money.roas is None:
        return ""
    who = "the campaigns" + (" with a known return" if money.valued_tests < tests else "")
    if money.roas.low > 1:
        return f"Together, {who} brought in more revenue than they cost."
    if money.roas.high < 1:
        return f"Together, {who} did not pay for themselves."
    return f"The tests cannot tell whether {who} together paid for themselves."


def _money(review: Figures, money: Spending) -> Section:
    """Each figure stands under the spend of the tests that it covers."""
    unit, wanted, notes = money_in(review.currency), [], []
    apart = (money.tests, money.spend) != (money.valued_tests, money.valued_spend)

    def of(count: int) -> str:
        return f" of {counted(count, 'test')}" if count < review.test_count else ""

    if money.tests:
        wanted += [
            ("money.spend", f"Spend{of(money.tests)}", unit),
            ("money.cost_per_incremental_converter", "Cost per extra converter", unit),
        ]
    if money.valued_tests and apart:
        wanted.append(("money.valued_spend", "Spend behind the revenue", unit))
    wanted += [
        ("money.incremental_revenue", f"Extra revenue{of(money.valued_tests)}", unit),
        ("money.roas", "Return on spend", Unit.RATIO),
    ]
    if of(money.tests) or (money.valued_tests and apart):
        notes.append(
            "The cost covers the tests with spend and converters, and the return those with spend "
            "and revenue."
        )
    if money.spend_unplaced:
        unplaced = some_of([test.name for test in review.tests if test.spend_unplaced])
        notes.append(
            f"The return may be higher and the cost lower. In {unplaced}, any ads shown after a "
            "user's time to convert are charged and their effect is not counted."
        )
    lead = _payback(money, review.test_count)
    return Section("Money", rows_of(review, *wanted), notes=notes, lead=lead)


def _sections(review: Figures) -> Iterator[Section]:
    yield _overall(review)
    if review.money:
        yield _money(review, review.money)
    if review.groups:
        yield from groups.sections(review, review.groups)
    for key in "clicks", "platform":
        if claimed := getattr(review, key):
            yield from claims.sections(review, key, claimed)
    yield tests.tested_section(review)
    if campaigns := [test for test in review.tests if test.predicted]:
        yield tests.predicted_section(review, campaigns)
    if review.left_out:
        why = columns_of(review.left_out, ("name", "Test", Unit.TEXT), ("reason", "Why", Unit.TEXT))
        yield Section("Left out", table=Table("left_out", why), in_terminal=False, folded=True)
    notes = [
        "Every test that was run is here, whatever it showed, and each was randomized.",
        "The tests count the same kind of conversion, and the next campaign is like the past ones.",
        "Totals add up the raw estimates, so they need neither the shrinking nor its assumptions.",
    ]
    yield Section("What this assumes", notes=notes, in_terminal=False, folded=True)


def _dates(review: Figures) -> list[str]:
    days = [day for test in review.tests if not test.predicted for day in (test.start, test.end)]
    return [f"{min(map(str, days))} to {max(map(str, days))}"] if all(days) else []


def _cautions(review: Figures) -> list[Check]:
    warned = {check.name for check in review.checks if check.status == "warn"}
    said = [words for name, words in _CAUTIONS.items() if name in warned]
    return [Check("cautions", "warn", " ".join(said))] if said else []


def document(review: Figures) -> Document:
    sections = list(_sections(review))
    rows = {row.key: row for section in sections for row in section.rows}
    return Document(
        title="Review of tests",
        verdict=review.verdict,
        facts=_dates(review),
        checks=review.checks,
        cautions=_cautions(review),
        sections=sections,
        headline=[rows[key] for key in _HEADLINE if key in rows][:4],
        level=review.level,
        settings={"by": review.by, "level": review.level},
        records=tests.records(review),
    )
