"""What the sections are built from. A figure's key is its dotted path, as in the JSON."""

from collections.abc import Sequence
from typing import Any

from clicklift.data.estimates import Estimate
from clicklift.data.totals import ArmTotals
from clicklift.lift.figures import Figures
from clicklift.lift.parts.effect import Campaign
from clicklift.render.charts import Axis, Chart, Guide, Interval, IntervalChart
from clicklift.render.document import Column, Row
from clicklift.render.units import Unit

LIFT_AXIS = Axis("Lift in the conversion rate", Unit.LIFT)
NO_EFFECT = Guide(0, "No effect")
CHARTED = 12  # from each end of a long list


def _at(found: Any, key: str) -> Any:
    for name in key.split("."):
        found = None if found is None else getattr(found, name)
    return found


def row(result: Figures, key: str, label: str, unit: Unit, note: str = "") -> Row:
    return Row(key, label, _at(result, key), unit, note)


def known(*rows: Row) -> list[Row]:
    return [one for one in rows if one.value is not None]


def column(items: Sequence[Any], key: str, label: str, unit: Unit, *, shown: bool = True) -> Column:
    return Column(key, label, [_at(one, key) for one in items], unit, shown)


def lift_shown(campaign: Campaign | None, counts: ArmTotals) -> Estimate | None:
    """Leave out an unshrunk lift that only the prior makes."""
    if campaign is None or not counts.control_converters:
        return None
    return campaign.lift if counts.treatment_converters or campaign.lift.median < 0 else None


def lifts_chart(name: str, title: str, description: str, lifts: list[Interval]) -> Chart:
    return IntervalChart(
        name=name,
        title=title,
        description=description,
        axis=LIFT_AXIS,
        intervals=lifts,
        guides=[NO_EFFECT],
    )
