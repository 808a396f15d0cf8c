"""The section on the result day by day."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from clicklift.lift.describe.pieces import (
    LIFT_AXIS,
    NO_EFFECT,
    column,
)
from clicklift.lift.figures import Figures
from clicklift.lift.parts.effect import Day
from clicklift.render.charts import Axis, Chart, Curve, CurveChart
from clicklift.render.document import Section, Table
from clicklift.render.units import Unit, show

_DAYS_LISTED = 62
_STEEPEST = 3.0  # the highest lift that a chart over time shows


def _daily_chart(days: Sequence[Day], *, sequential: bool) -> Chart:
    median, low, high = np.array([day.lift for day in days]).T
    # The first days' bands would flatten the rest.
    steep = 1.5 * abs(high[-1] if high[-1] < np.inf else low[-1])
    top = max(min(_STEEPEST, 4 * (high[-1] - low[-1])), steep)
    cut = f" The chart stops at {show(top, Unit.LIFT)}." if high.max() > top else ""
    median, low, high = np.minimum([median, low, high], top)
    dates = np.array([day.day for day in days], dtype="datetime64[D]")
    band = "Its band may be read on any day"
    if not sequential:
        band += ", and so is wider than the range of the one look at the end"
    return CurveChart(
        name="daily",
        title="Lift over time",
        description=f"The lift so far, on each day up to {days[-1].day}. {band}.{cut}",
        x=Axis("Day", Unit.DATE),
        y=LIFT_AXIS,
        curves=[Curve("Lift so far", dates, median, (low, high))],
        y_guides=[NO_EFFECT],
    )


def _table(days: Sequence[Day]) -> Table:
    columns = [
        column(days, "day", "Day", Unit.DATE),
        column(days, "users", "Users", Unit.COUNT),
        column(days, "converters", "Converters", Unit.COUNT),
        column(days, "lift", "Lift so far", Unit.LIFT),
        column(days, "effect", "Effect so far", Unit.EFFECT, shown=False),
    ]
    return Table("daily", columns, np.arange(len(days))[::-1], whole=len(days) <= _DAYS_LISTED)


def daily_sections(result: Figures, days: Sequence[Day]) -> Iterator[Section]:
    sequential, notes = result.settings.sequential, []
    if result.columns and "conversion_day" not in result.columns:
        notes.append("The data do not date conversions, so they count on the day of entry.")
    if len(days) > 1:
        chart = partial(_daily_chart, days, sequential=sequential)
        yield Section(
            "Over time", notes=notes, charts=[chart], in_terminal=False, folded=not sequential
        )
    if sequential and days:
        valid = "These intervals allow for a look each day, and so are wider than for one look."
        yield Section("Day by day", table=_table(days), notes=[valid, *notes], folded=True)
