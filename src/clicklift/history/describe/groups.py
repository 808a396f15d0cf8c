"""The sections that compare groups, such as channels."""

from collections.abc import Iterator, Sequence
from functools import partial

from clicklift.history.describe import charts
from clicklift.history.describe.words import Wanted, columns_of
from clicklift.history.figures import Figures, Group
from clicklift.render.document import Section, Table
from clicklift.render.units import Unit, money_in


def _ranked(groups: Sequence[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: -group.typical_lift.median)


def table(review: Figures, groups: Sequence[Group], *wanted: Wanted) -> Table:
    name = "name", str(review.by).capitalize(), Unit.TEXT
    return Table("groups", columns_of(_ranked(groups), name, *wanted))


def _finding(review: Figures, groups: Sequence[Group]) -> str:
    best = max(groups, key=lambda group: group.prob_highest)
    if len(groups) == 1:
        return f"Every test is in {best.name}."
    if best.prob_highest > (1 + review.level) / 2:
        return f"The typical lift is highest in {best.name}."
    return "The tests cannot tell which has the highest typical lift."


def sections(review: Figures, groups: Sequence[Group]) -> Iterator[Section]:
    lifts = table(
        review,
        groups,
        ("test_count", "Tests", Unit.COUNT),
        ("typical_lift", "Typical lift", Unit.LIFT),
        ("next_test", "Next test", Unit.LIFT),
        ("prob_highest", "Chance highest", Unit.PROBABILITY),
    )
    chart = partial(charts.groups, review, _ranked(groups))
    yield Section(f"By {review.by}", table=lifts, charts=[chart], lead=_finding(review, groups))
    totals = table(
        review,
        groups,
        ("incremental_converters", "Extra converters", Unit.COUNT),
        ("money.cost_per_incremental_converter", "Cost of each", money_in(review.currency)),
        ("money.roas", "Return on spend", Unit.RATIO),
    )
    if len(totals.columns) > 1:
        yield Section(f"Totals by {review.by}", table=totals)
