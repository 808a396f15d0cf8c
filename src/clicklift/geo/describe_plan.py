"""A regional test's plan, in words."""

import math
from functools import partial
from itertools import pairwise

from clicklift.errors import InputError
from clicklift.geo.figures import Length, PlanFigures
from clicklift.geo.wording import cautions, data_notes, outcome_name
from clicklift.parse.headers import counted
from clicklift.render.charts import Axis, Chart, Guide, Interval, IntervalChart
from clicklift.render.document import Column, Document, Row, Section, Table
from clicklift.render.units import Unit, percent, show

_OUT_OF_REACH = 1.0  # ads seldom double all of a region's sales


def _span(plan: PlanFigures, length: Length) -> str:
    if plan.data.unit in ("month", "quarter", "year"):
        return counted(length.periods, plan.data.unit)
    return counted(length.weeks, "week")


def _verdict(plan: PlanFigures, length: Length) -> str:
    treat = (
        f"Treat {len(plan.treated):,} of {len(plan.regions):,} regions, with {plan.share:.0%} of "
        f"the {outcome_name(plan.data)}"
    )
    if math.isinf(length.detectable_lift):
        return f"{treat}, but expect no answer: these regions are too few or too uneven."
    lift = show(length.detectable_lift, Unit.LIFT)
    if length.detectable_lift > _OUT_OF_REACH:
        return f"{treat}, but expect no answer: in {_span(plan, length)} it takes a lift of {lift}."
    spend = ""
    if length.spend:
        spend = (
            f", which takes a spend of {show(length.spend, plan.money_unit)} at a return of "
            f"{show(plan.roas, Unit.RATIO)}"
        )
    return (
        f"{treat}. In {_span(plan, length)} the test has a chance of {percent(plan.power)} to "
        f"detect a lift of {lift}{spend}."
    )


def _chart(plan: PlanFigures) -> Chart:
    lifts = [Interval(_span(plan, one), one.detectable_lift) for one in plan.lengths]
    said = ", ".join(f"{show(one.value, Unit.LIFT)} in {one.label}" for one in lifts)
    return IntervalChart(
        name="lengths",
        title="The smallest lift that the test can detect",
        description=f"With {percent(plan.power)} power: {said}.",
        axis=Axis("Lift in the treated regions", Unit.LIFT),
        intervals=lifts,
        guides=[Guide(0, "No effect")],
    )


def _lengths(plan: PlanFigures) -> Section:
    lengths = plan.lengths
    lifts = [one.detectable_lift for one in lengths]
    usual = f"Usual {outcome_name(plan.data)}, treated regions"
    columns = [
        Column("length", "Length", [_span(plan, one) for one in lengths], Unit.TEXT),
        Column("detectable_lift", "Detectable lift", lifts, Unit.LIFT),
        Column("expected", usual, [one.expected for one in lengths], Unit.COUNT),
    ]
    notes = [f"Each lift would have been detected in {percent(plan.power)} of past windows."]
    if plan.roas:
        columns.append(Column("spend", "Spend", [one.spend for one in lengths], plan.money_unit))
        notes.append("That spend shows whether the ads work. Showing that they pay can take more.")
    else:
        notes.append("Add --roas, the return that you expect, for the spend that each lift takes.")
    if any(later > 1.05 * one for one, later in pairwise(lifts)):
        notes.append("A longer test is not always finer, since regions drift apart over time.")
    table = Table("lengths", columns, whole=True)
    return Section(
        "What the test can detect", table=table, notes=notes, charts=[partial(_chart, plan)]
    )


def _regions(plan: PlanFigures) -> Table:
    arms = ["treatment" if name in plan.treated else "control" for name in plan.regions]
    columns = [
        Column("region", "Region", plan.regions, Unit.TEXT),
        Column("arm", "Arm", arms, Unit.TEXT),
        Column("share", "Share of the outcome", plan.sizes, Unit.SHARE),
    ]
    return Table("regions", columns)


def describe(plan: PlanFigures) -> Document:
    drawn = "".join("01"[name in plan.treated] for name in plan.regions)
    whole = drawn.count("1") == len(plan.treated) and {*map(len, plan.draws)} == {len(drawn)}
    if not whole or drawn not in plan.draws:
        raise InputError("its treated regions are not among the design's draws")
    (length,) = (one for one in plan.lengths if one.weeks == plan.weeks)
    sizes = dict(zip(plan.regions, plan.sizes, strict=True))
    columns = [
        Column("region", "Region", plan.treated, Unit.TEXT),
        Column("share", "Share of the outcome", [sizes[one] for one in plan.treated], Unit.SHARE),
    ]
    notes = [
        f"Drawn at random from {len(plan.draws):,} sets that the other regions predict well. "
        "Switch the ads on or off in all of these, and change nothing elsewhere.",
        "Keep the design with -o design.json, since the analysis needs it. Swapping a "
        "region, or drawing again until you like the list, undoes the draw.",
        *data_notes(plan.data),
    ]
    headline = [
        Row("share", "Treated share", plan.share, Unit.SHARE, counted(len(plan.treated), "region")),
        Row(
            "detectable_lift",
            "Detectable lift",
            length.detectable_lift,
            Unit.LIFT,
            f"in {_span(plan, length)}",
        ),
        *([Row("spend", "Spend needed", length.spend, plan.money_unit)] if length.spend else []),
    ]
    return Document(
        title="Plan for a regional test",
        verdict=_verdict(plan, length),
        checks=plan.checks,
        cautions=cautions(plan.checks),
        headline=headline,
        sections=[
            _lengths(plan),
            Section("Regions to treat", table=Table("treated", columns, whole=True), notes=notes),
        ],
        settings=plan.settings,
        records=_regions(plan),
    )
