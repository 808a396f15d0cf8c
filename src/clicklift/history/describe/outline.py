"""The whole review, in reading order."""

from collections.abc import Iterator

from clicklift.data.checks import Check
from clicklift.history.describe import claims, groups, tests
from clicklift.history.describe.words import columns_of, rows_of
from clicklift.history.figures import Figures, Spending
from clicklift.render.document import Document, Section, Table
from clicklift.render.units import Unit, money_in, percent, show, word

_LIKELY = 0.9
_HEADLINE = (
    "typical_lift",
    "next_test",
    "incremental_converters",
    "money.roas",
    "money.cost_per_incremental_converter",
    "clicks.factor",
)

# The warnings that bear on the answer, for a lead. The figures already allow for shared controls.
_CAUTIONS = {
    "all_tests_given": "Nearly every test has a clear result. If those with none were left out, "
    "these figures are too high.",
    "chosen_regions": "Some tests used hand-picked regions, so their lifts may have other causes.",
    "currencies": "The tests are in different currencies, so spend and return are not shown.",
    "failed_tests": "Some tests were flawed, and are in none of these figures.",
    "metrics": "The tests count different things, so their total mixes them.",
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
    if review.prob_large_lift_less > _LIKELY:
        notes.append("Larger campaigns lift less, so expect more of a small one than of a large.")
    return Section("What the tests show together", rows, notes=notes)


def _payback(money: Spending) -> str:
    if money.roas is None:
        return ""
    if money.roas.low > 1:
        return "Together, the campaigns brought in more revenue than they cost."
    if money.roas.high < 1:
        return "Together, the campaigns did not pay for themselves."
    return "The tests cannot tell whether the campaigns together paid for themselves."


def _money(review: Figures, money: Spending) -> Section:
    unit = money_in(review.currency)
    rows = rows_of(
        review,
        ("money.spend" if money.tests else "money.valued_spend", "Spend", unit),
        ("money.cost_per_incremental_converter", "Cost per extra converter", unit),
        ("money.incremental_revenue", "Extra revenue", unit),
        ("money.roas", "Return on spend", Unit.RATIO),
    )
    notes = []
    if 0 < money.tests < review.test_count:
        notes.append(f"Spend and cost cover the {money.tests:,} tests with spend and converters.")
    if money.roas and (money.valued_tests != money.tests or money.valued_spend != money.spend):
        notes.append(
            f"Revenue and return cover the {money.valued_tests:,} tests whose value is known, "
            f"which spent {show(money.valued_spend, unit)}."
        )
    return Section("Money", rows, notes=notes, lead=_payback(money))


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
