"""The sections on the campaign as a whole."""

import math
from functools import partial
from statistics import NormalDist

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.data.estimates import Estimate, Range
from clicklift.data.totals import ArmTotals
from clicklift.lift.describe.pieces import (
    LIFT_AXIS,
    NO_EFFECT,
    known,
    lift_shown,
    lifts_chart,
    row,
)
from clicklift.lift.describe.verdict import conditions
from clicklift.lift.figures import Figures
from clicklift.lift.parts.effect import Exposed
from clicklift.render.charts import Axis, Chart, Curve, CurveChart, Guide, Interval, IntervalChart
from clicklift.render.document import Row, Section
from clicklift.render.units import Unit, show, word

_SMOOTH = 10  # converters an arm, below which a lift's density is mostly tail


def _campaign_lift(result: Figures) -> Estimate | None:
    return (
        lift_shown(result.campaign, result.counts) if result.evidence.control_converters else None
    )


def _count_rows(counts: ArmTotals) -> list[Row]:
    return [
        Row(
            f"counts.{arm}_converters",
            f"Converters, {arm} arm",
            converters,
            Unit.COUNT,
            f"of {users:,} users",
        )
        for arm, converters, users in (
            ("treatment", counts.treatment_converters, counts.treatment_users),
            ("control", counts.control_converters, counts.control_users),
        )
    ]


def _estimate_rows(result: Figures) -> list[Row]:
    """List the estimates, less any that would only repeat the prior."""
    campaign = result.campaign
    lift = _campaign_lift(result)
    why = "it is not valid under repeated looks" if result.settings.sequential else ""
    rows = [
        row(result, "campaign.effect", "Effect on the conversion rate", Unit.EFFECT),
        Row("campaign.lift", "Lift", lift, Unit.LIFT, "" if lift else "one arm has no converters"),
        row(
            result,
            "campaign.attribution",
            "Causal attribution",
            Unit.SHARE,
            "of treated converters" if campaign.attribution else "no treated user converted",
        ),
        row(result, "campaign.incremental_converters", "Extra converters", Unit.COUNT),
        *known(row(result, "incremental_orders", "Extra orders", Unit.COUNT)),
        row(result, "campaign.prob_positive", "Chance of a gain", Unit.PROBABILITY, why),
    ]
    return rows if result.has_conversions else []


def _rates_chart(result: Figures) -> Chart:
    def arm(name: str) -> Interval:
        converters, users = (
            getattr(result.evidence, f"{name}_{x}") for x in ("converters", "users")
        )
        if result.rates is None:
            return Interval(name.capitalize(), converters / users)
        rate = getattr(result.rates, name)
        return Interval(name.capitalize(), rate if converters else Range(0, rate.high))

    arms = [arm("treatment"), arm("control")]
    return IntervalChart(
        name="rates",
        title="Each group's conversion rate",
        description="There is no lift to show until both groups have conversions. "
        + " ".join(f"{one.label}: {show(one.value, Unit.RATE)}." for one in arms),
        axis=Axis("Conversion rate", Unit.RATE),
        intervals=arms,
    )


def _density(lift: Estimate, level: float) -> tuple[Floats, Floats]:
    """The log of a ratio of rates is nearly normal. Bend it to pass through the three quantiles."""
    middle, low, high = np.log1p(lift)
    z, scores = NormalDist().inv_cdf((1 + level) / 2), np.linspace(-3.6, 3.6, 73)
    spread = (high - low) / (2 * z)
    bend = np.clip((high + low - 2 * middle) / (2 * z**2), -spread / 12, spread / 12)
    ratios = np.exp(middle + spread * scores + bend * scores**2)
    return ratios - 1, np.exp(-(scores**2) / 2) / (spread + 2 * bend * scores) / ratios


def _lift_chart(result: Figures) -> Chart:
    lift, settings = result.campaign.lift, result.settings
    name, title = "lift", "How large the lift may be"
    description = f"The lift is {show(lift, Unit.LIFT)}."
    fewest = min(result.evidence.control_converters, result.evidence.treatment_converters)
    if settings.sequential or fewest < _SMOOTH or lift.low == lift.high:
        return lifts_chart(name, title, description, [Interval("Lift", lift)])
    x, y = _density(lift, settings.level)
    inside = np.linspace(lift.low, lift.high, 40)
    shaded = np.zeros_like(inside), np.interp(inside, x, y)
    return CurveChart(
        name=name,
        title=title,
        description=f"{description} The higher the curve, the likelier that lift.",
        x=LIFT_AXIS,
        y=None,
        curves=[
            Curve("How likely", x, y, role="context"),
            Curve("Likely range", inside, band=shaded),
        ],
        x_guides=[NO_EFFECT, Guide(lift.median, f"Best estimate {show(lift.median, Unit.LIFT)}")],
    )


def _finding(result: Figures) -> str:
    lift, direction = _campaign_lift(result), result.campaign.direction
    if lift is None:
        return "One of the groups has no conversions, so the change cannot be given in percent."
    size = show(abs(lift.median), Unit.SHARE)
    change = f"about {size} {'more' if lift.median >= 0 else 'fewer'} users converted than without"
    if direction:
        likely = word(lift, Unit.LIFT).interval
        return (
            f"With the campaign, {change} it. That change is called the lift, and its likely range "
            f"is {likely}."
        )
    return (
        f"The best estimate is that {change} the campaign. That change is called the lift, and "
        "the test cannot tell it from none."
    )


def effect_section(result: Figures) -> Section:
    chart = partial(_lift_chart if _campaign_lift(result) else _rates_chart, result)
    lead = _finding(result) if result.has_conversions else ""
    return Section("Did it add conversions?", lead=lead, charts=[chart])


def campaign_section(result: Figures) -> Section:
    rows = _estimate_rows(result) + _count_rows(result.counts)
    # An older result's verdict opens its report. Doubts about a gain do not soften a stop.
    doubted = result.decision and result.decision.action != "stop" and result.has_conversions
    notes = list(conditions(result)) if doubted else []
    if len({day.users for day in result.daily or ()}) > 1:
        notes.append("The arms are compared within entry days, in case the split changed.")
    if result.settings.sequential:
        notes.append(
            "The intervals hold the effect so far, which may yet grow or fade. They stay valid "
            f"{'for a look each day' if result.look else 'however often you look'}, except under "
            "an assumption and for click-based figures."
        )
    return Section("The effect in detail", rows, notes=notes, folded=True)


def counted_section(counts: ArmTotals) -> Section:
    """Give all that a failed test may show: what was counted, with nothing compared."""
    sizes = {"With the campaign": counts.treatment_users, "Control group": counts.control_users}
    chart = partial(
        IntervalChart,
        name="users",
        title="Users in each group",
        description=" ".join(f"{group}: {users:,}." for group, users in sizes.items()),
        axis=Axis("Users", Unit.COUNT),
        intervals=[Interval(group, users, "context") for group, users in sizes.items()],
        guides=[Guide(0, "Zero")],
    )
    note = "No estimate is shown, because none could be trusted."
    return Section(
        "What was counted", _count_rows(counts), notes=[note], charts=[chart], folded=True
    )


def exposed_section(result: Figures, exposed: Exposed) -> Section:
    rows = [
        row(
            result, "exposed.share", "Treated users reached", Unit.SHARE, f"{exposed.users:,} users"
        ),
        row(result, "exposed.effect", "Effect on the exposed", Unit.EFFECT),
    ]
    if not math.isnan(exposed.lift.low):  # a lift study may give the reach alone
        rows.append(row(result, "exposed.lift", "Lift among the exposed", Unit.LIFT))
    note = (
        "The campaign's figures cover everyone assigned. These put the same extra converters "
        "among those who saw the ad, and assume that it moved no one else, in either arm."
    )
    return Section("Among those whom the ad reached", rows, notes=[note], folded=True)
