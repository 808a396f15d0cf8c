"""The paper's question in one sentence, and the ranges for clickers and non-clickers."""

import math
from dataclasses import astuple
from functools import partial

import numpy as np

from clicklift.data.estimates import Estimate, Range
from clicklift.lift.describe.pieces import (
    NO_EFFECT,
    known,
    row,
)
from clicklift.lift.figures import Figures
from clicklift.lift.parts.clicks import Clickers, Group, Model, RatioCurve
from clicklift.render.charts import (
    Axis,
    Chart,
    Curve,
    CurveChart,
    Guide,
    Point,
)
from clicklift.render.document import Row, Section
from clicklift.render.units import Unit, digits, show

_CONTRADICTED = "the data contradict no-harm"


def _about(count: float) -> str:
    return show(round(count), Unit.COUNT)


def _within_limits(result: Figures, clicked: Range, others: Range) -> str:
    """Set the limits beside the total only where they fit inside its best estimate."""
    total = result.campaign.incremental_converters.median
    # Release 0.1 saved limits that could pass the number of clickers who converted.
    clicked = Range(*(min(end, result.counts.clicker_converters or 0) for end in clicked))
    least, most, about = _about(clicked.low), _about(clicked.high), _about(total)
    if not result.campaign.direction or result.split_doubt or result.rests_on_one_converter:
        if clicked.high < total / 2:
            return (
                f"If the campaign did add about {about} converters, most were people who "
                f"never clicked: those who clicked account for at most {most}."
            )
        return (
            "The test shows no clear gain to split, and people who clicked account for at most "
            f"{most} extra converters."
        )
    of_total = f"of the roughly {about} extra converters"
    if clicked.high < total / 2:
        surely = "Most" if clicked.high < others.low else "Probably most"
        return (
            f"{surely} of the gain came from people who never clicked: those who clicked account "
            f"for at most {most} {of_total}."
        )
    if total / 2 < clicked.low <= total:
        surely = "Most" if others.high < clicked.low else "Probably most"
        return f"{surely} of the gain came from people who clicked: at least {least} {of_total}."
    low = least if 0 < round(clicked.low) <= total else "none"
    high = most if round(clicked.high) < round(total) else "all"
    return f"People who clicked account for anything from {low} to {high} {of_total}."


def _answer(result: Figures, clicked: Range | None, others: Range | None) -> str:
    if not result.counts.clickers:
        return "No one clicked, so whatever the campaign did, it did without clicks."
    if not result.counts.clicker_converters:
        return "No one who clicked converted, so none of the extra converters are clickers."
    if result.campaign.direction < 0:
        return "The campaign lowered conversions, so there is no gain to credit to clicks."
    if clicked is None or others is None:
        return "The campaign seems to have put some people off, so its gain cannot be split."
    return _within_limits(result, clicked, others)


def clicker_section(result: Figures) -> Section:
    clicked, others = (
        group.no_harm_incremental_converters_range if group else None
        for group in (result.clickers, result.non_clickers)
    )
    counts, notes = result.counts, []
    if counts.clicker_converters:
        notes.append(
            f"Of {counts.clickers:,} people who clicked, {counts.clicker_converters:,} converted. "
            "Counting clicks, as ad platforms do, credits the campaign with those conversions, "
            "even any that would have come anyway, and with no others."
        )
    if counts.clicker_converters and clicked and result.campaign.direction >= 0:
        notes.append(
            "A test gives only limits here, because no one knows who in the control group "
            "would have clicked. The limits assume that the campaign put no one off."
        )
    if any(check.status == "fail" for check in result.checks):
        notes.append("A closer split was tried, and failed its check. The decision stands.")
    return Section(
        "Did it work through clicks?", lead=_answer(result, clicked, others), notes=notes
    )


def shown(found: Estimate | None) -> Estimate | Range | None:
    """An estimate for an interval of baseline ratios is only a range."""
    return Range(found.low, found.high) if found and math.isnan(found.median) else found


def under(model: Model) -> str:
    """Name a model's figure beside the ranges."""
    stated = model.assume == "baseline-ratio"
    return "at the stated ratio" if stated else f"estimate under {model.assume}"


def _break_even_note(ratio: Estimate, clickers: Clickers) -> str:
    if clickers.effect_range.low > 0:
        return "The ad helped clickers, however likely they were to convert anyway."
    if math.isinf(ratio.low):
        return "The ad probably helped clickers, however likely they were to convert anyway."
    helped = "The ad helped clickers if, without it, they would have been less than"
    if math.isinf(ratio.median):
        return f"{helped} {digits(ratio.low, 2)} times as likely to convert, and perhaps if more."
    return (
        f"{helped} about {digits(ratio.median, 2)} times as likely to convert as non-clickers. "
        f"That is the break-even baseline ratio. The test is sure of a gain only below "
        f"{digits(ratio.low, 2)}."
    )


def _ratio_chart(curve: RatioCurve, break_even: Estimate, model: Model | None, note: str) -> Chart:
    ratios, median, low, high = np.array(astuple(curve))
    guides = [Guide(break_even.median, "Break-even")] if math.isfinite(break_even.median) else []
    points = []
    if model and math.isnan(model.baseline_ratio.median):
        guides += [Guide(end, f"Stated: {end:g}×") for end in model.baseline_ratio[1:]]
    elif model:
        points = [
            Point(
                under(model).capitalize(),
                model.baseline_ratio.median,
                model.clickers.effect.median,
            )
        ]
    return CurveChart(
        name="baseline_ratio",
        title="The clicker effect depends on what clickers would have done anyway",
        description=f"The test cannot tell where on this curve the truth lies. {note}",
        x=Axis(
            "Baseline ratio: how much likelier clickers were to convert anyway",
            Unit.RATIO,
            log=True,
        ),
        y=Axis("Effect on clickers", Unit.EFFECT),
        curves=[Curve("Effect at that ratio", ratios, median, (low, high))],
        x_guides=guides,
        y_guides=[NO_EFFECT],
        points=points,
    )


def _group_rows(result: Figures, key: str, name: str, group: Group) -> list[Row]:
    why = "" if group.no_harm_effect_range else _CONTRADICTED
    effect, extra = f"Effect on {name}", f"Extra {name} converting, if no harm"
    return [
        row(result, f"{key}.effect_range", effect, Unit.EFFECT),
        row(result, f"{key}.no_harm_effect_range", f"{effect}, if no harm", Unit.EFFECT, why),
        *known(row(result, f"{key}.no_harm_incremental_converters_range", extra, Unit.COUNT)),
    ]


def _share_rows(share: Range | None) -> list[Row]:
    if share == (0, 1):  # it says nothing, and seems to deny the limits in converters
        return []
    note = "of the extra converters" if share else _CONTRADICTED
    return [
        Row("clickers.no_harm_share_range", "Clickers' share, if no harm", share, Unit.SHARE, note)
    ]


def ranges_section(result: Figures, clickers: Clickers, non_clickers: Group) -> Section:
    counts, ratio, share = result.counts, clickers.break_even_ratio, clickers.no_harm_share_range
    rows = [
        row(
            result,
            "click_rate",
            "Click rate",
            Unit.RATE,
            f"{counts.clickers:,} clickers, of whom {counts.clicker_converters:,} converted",
        ),
        *_group_rows(result, "clickers", "clickers", clickers),
        *_group_rows(result, "non_clickers", "non-clickers", non_clickers),
        *_share_rows(share),
        Row(
            "clickers.break_even_ratio",
            "Break-even baseline ratio",
            ratio,
            Unit.RATIO,
            "" if ratio else "it needs converting clickers, and non-clickers",
        ),
    ]
    notes = [
        "These are ranges, because no test shows who in the control arm would have clicked. "
        '"If no harm" assumes that the ad puts neither group off.'
    ]
    break_even = _break_even_note(ratio, clickers) if ratio else ""
    if break_even:
        notes.append(break_even)
    if not result.settings.wants_model and result.compared and result.compared.converted_before:
        notes.append(
            "The data have conversions before entry. Add --assume stable-ratio to measure the "
            "baseline ratio from them, which can narrow the clickers' range."
        )
    curve = result.effect_by_ratio
    charts = (
        [partial(_ratio_chart, curve, ratio, result.model, break_even)] if curve and ratio else []
    )
    return Section(
        "Limits for clickers and non-clickers", rows, notes=notes, charts=charts, folded=True
    )
