"""The section on click attribution and the naive contrasts."""

from functools import partial

from clicklift.data.estimates import Estimate, Range
from clicklift.lift.describe.clicks import shown, under
from clicklift.lift.describe.pieces import (
    NO_EFFECT,
    known,
    row,
)
from clicklift.lift.figures import Figures
from clicklift.lift.parts.clicks import Clickers, Difference, Naive
from clicklift.render.charts import Axis, Chart, Interval, IntervalChart, Role
from clicklift.render.decisions import profit_label
from clicklift.render.document import Row, Section
from clicklift.render.units import Unit, show

_Mark = tuple[str, Estimate | Range | float | None, Role]


def _intervals(marks: list[_Mark]) -> list[Interval]:
    return [Interval(label, value, role) for label, value, role in marks if value is not None]


def _attribution_chart(result: Figures, clickers: Clickers, naive: Naive) -> Chart:
    caused = result.campaign.attribution
    marks: list[_Mark] = [
        ("Click attribution", naive.click_attribution, "not_causal"),
        ("Caused by the campaign", caused, "main"),
        ("Among clickers: range if no harm", clickers.no_harm_attribution_range, "assumed"),
    ]
    if model := result.model:
        label = f"Among clickers: {under(model)}"
        marks.append((label, shown(model.clickers.attribution), "assumed"))
    return IntervalChart(
        name="attribution",
        title="Click attribution against causal attribution",
        description=(
            f"Click attribution credits the ads with {show(naive.click_attribution, Unit.SHARE)} "
            f"of the treated converters. The test says that they caused {show(caused, Unit.SHARE)}."
        ),
        axis=Axis("Share of treated converters", Unit.SHARE),
        intervals=_intervals(marks),
        guides=[NO_EFFECT],
    )


def _contrast_chart(
    result: Figures, clickers: Clickers, naive: Naive, against: Difference
) -> Chart:
    others, no_harm = naive.clickers_vs_non_clickers, clickers.no_harm_effect_range
    causal = no_harm or clickers.effect_range
    marks: list[_Mark] = [
        ("Clickers less non-clickers", others.effect if others else None, "not_causal"),
        ("Clickers less the control", against.effect, "not_causal"),
        ("Causal range if no harm", causal, "assumed")
        if no_harm
        else ("Causal range", causal, "main"),
    ]
    if model := result.model:
        marks.append((under(model).capitalize(), shown(model.clickers.effect), "assumed"))
    return IntervalChart(
        name="naive",
        title="The naive contrasts against the causal range",
        description=(
            f"Against the control, clickers seem to gain {show(against.effect, Unit.EFFECT)}. "
            f"What the ad did for them may be anywhere from {show(causal, Unit.EFFECT)}."
        ),
        axis=Axis("Effect on the clickers' conversion rate", Unit.EFFECT),
        intervals=_intervals(marks),
        guides=[NO_EFFECT],
    )


def _contrast_rows(result: Figures, key: str, others: str) -> list[Row]:
    return known(
        row(result, f"{key}.effect", f"Clickers less {others}", Unit.EFFECT),
        row(result, f"{key}.lift", f"Clickers over {others}", Unit.LIFT),
        row(result, f"{key}.welch.effect", "That effect, as in the paper", Unit.EFFECT),
        row(result, f"{key}.welch.lift", "That lift, as in the paper", Unit.LIFT),
    )


def _claimed_rows(result: Figures, unit: Unit) -> list[Row]:
    key = "money.click_attribution"
    return known(
        row(result, f"{key}.revenue", "Revenue claimed", unit),
        row(result, f"{key}.roas", "Return on spend claimed", Unit.RATIO),
        row(result, f"{key}.profit", f"{profit_label(result.settings.margin)} claimed", unit),
        row(result, f"{key}.cost_per_converter", "Cost per converter claimed", unit),
    )


def naive_section(result: Figures, clickers: Clickers, naive: Naive, unit: Unit) -> Section:
    claimed, caused = naive.click_attribution, show(result.campaign.attribution, Unit.SHARE)
    against_the_test = f"of treated converters; the test says {caused}"
    rows = [
        row(result, "naive.click_attribution", "Click attribution", Unit.SHARE, against_the_test),
        *_claimed_rows(result, unit),
    ]
    charts = [partial(_attribution_chart, result, clickers, naive)]
    # With no converting clicker, a contrast would show only the prior.
    if claimed and (against := naive.clickers_vs_control):
        rows += _contrast_rows(result, "naive.clickers_vs_non_clickers", "non-clickers")
        rows += _contrast_rows(result, "naive.clickers_vs_control", "the control")
        charts.append(partial(_contrast_chart, result, clickers, naive, against))
    note = (
        "Click-based figures credit the ad with clickers who would have converted anyway, and "
        "with no one who converted without a click."
    )
    return Section(
        "Click-based figures (not causal)", rows, notes=[note], charts=charts, folded=True
    )
