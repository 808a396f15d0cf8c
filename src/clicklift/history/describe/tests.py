"""The sections that list the tests, and the campaigns that had no control."""

from collections.abc import Sequence
from functools import partial

from clicklift.history.describe import charts
from clicklift.history.describe.words import Wanted, columns_of
from clicklift.history.figures import Figures, ReviewedTest
from clicklift.parse.headers import some_of
from clicklift.render.document import Section, Table
from clicklift.render.units import Unit

_CLAIMS = (
    ("clicker_converters", "Clicks claimed", Unit.COUNT),
    ("attributed", "Platform claimed", Unit.COUNT),
)


def _usual(review: Figures, item: str, lift: str) -> list[Wanted]:
    return [
        ("name", item, Unit.TEXT),
        ("group", str(review.by).capitalize(), Unit.TEXT),
        ("lift", lift, Unit.LIFT),
        ("raw_lift", "Lift, raw", Unit.LIFT),
        ("incremental_converters", "Extra converters", Unit.COUNT),
    ]


def tested_section(review: Figures) -> Section:
    tests = [test for test in review.tests if not test.predicted]
    ranked = sorted(tests, key=lambda test: -test.lift.median if test.lift else 0)
    wins = sum(test.raw_lift.low > 0 for test in tests if test.raw_lift)
    gains = sum(test.lift.low > 0 for test in tests if test.lift)
    lead = (
        f"Tests with a clear gain: {wins:,} of {len(tests):,} on their own, and {gains:,} in the "
        "light of the others."
    )
    if lucky := [test.name for test in ranked if test.lucky]:
        lead += f" Wins that may have been luck: {some_of(lucky)}."
    return Section(
        "Each test",
        table=Table("tests", columns_of(ranked, *_usual(review, "Test", "Lift, shrunk"))),
        notes=[
            "A shrunk lift is the raw one, moved toward the others as far as its noise warrants. "
            "Act on it: the highest raw lifts are partly luck."
        ],
        charts=[partial(charts.forest, review, ranked)],
        lead=lead,
    )


def predicted_section(review: Figures, campaigns: Sequence[ReviewedTest]) -> Section:
    columns = columns_of(campaigns, *_usual(review, "Campaign", "Lift, predicted"), *_CLAIMS)
    note = "These predictions hold if the campaigns are like those tested. No total has them."
    return Section("Campaigns with no control", table=Table("campaigns", columns), notes=[note])


def records(review: Figures) -> Table:
    columns = columns_of(
        review.tests,
        *_usual(review, "Test", "Lift"),
        ("predicted", "Predicted", Unit.TEXT),
        ("raw_incremental_converters", "Extra converters, raw", Unit.COUNT),
        ("raw_incremental_revenue", "Extra revenue, raw", Unit.MONEY),
        *_CLAIMS,
        ("spend", "Spend", Unit.MONEY),
    )
    return Table("tests", columns)
