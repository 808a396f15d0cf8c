"""The sections on the lift of each arm and each segment, and on targeting."""

import math
from collections.abc import Sequence
from functools import partial

from clicklift.data.totals import ArmTotals
from clicklift.lift.describe.campaign import LIFT_AXIS, NO_EFFECT, lift_shown
from clicklift.lift.figures import Figures
from clicklift.lift.parts.effect import Campaign
from clicklift.lift.parts.groups import Arm, Segment, SegmentsDiffer, Targeting
from clicklift.render.charts import Chart, Interval, IntervalChart
from clicklift.render.document import Column, Row, Section, Table
from clicklift.render.units import Unit, show, word

_NAMED = 8
_CHARTED = 12


def _count_columns(counts: Sequence[ArmTotals]) -> list[Column]:
    """Columns for the CSV, too wide for a display."""
    names = "control_users", "control_converters", "treatment_users", "treatment_converters"
    return [
        Column(
            f"counts.{name}",
            name.replace("_", " ").capitalize(),
            [getattr(one, name) for one in counts],
            Unit.COUNT,
            shown=False,
        )
        for name in names
    ]


def _each(campaigns: Sequence[Campaign | None], figure: str) -> list[object]:
    return [campaign and getattr(campaign, figure) for campaign in campaigns]


def _arms_finding(arms: Sequence[Arm]) -> str:
    compared = [(arm.campaign, arm.name) for arm in arms if arm.campaign]
    gains = [(found.lift.median, name) for found, name in compared if found.direction > 0]
    losses = sum(found.direction < 0 for found, _ in compared)
    said = f"A gain is clear for {len(gains) or 'none'} of the {len(arms)} arms"
    said += f", and a loss for {losses}." if losses else "."
    return f"{said} It looks largest for '{max(gains)[1]}'." if gains else said


def arms_section(arms: Sequence[Arm], *, folded: bool) -> Section:
    campaigns = [arm.campaign for arm in arms]
    lifts = [lift_shown(arm.campaign, arm.counts) for arm in arms]
    columns = [
        Column("name", "Arm", [arm.name for arm in arms], Unit.TEXT),
        Column("campaign.lift", "Lift", lifts, Unit.LIFT),
        Column(
            "campaign.incremental_converters",
            "Extra converters",
            _each(campaigns, "incremental_converters"),
            Unit.COUNT,
        ),
        Column(
            "prob_best",
            "Chance of the highest lift",
            [arm.prob_best for arm in arms],
            Unit.PROBABILITY,
        ),
        *_count_columns([arm.counts for arm in arms]),
    ]

    def chart() -> Chart:
        return IntervalChart(
            name="arms",
            title="Each arm's lift",
            description=f"The lift of each of {len(lifts)} arms over the control group.",
            axis=LIFT_AXIS,
            intervals=[Interval(arm.name, x) for arm, x in zip(arms, lifts, strict=True) if x],
            guides=[NO_EFFECT],
        )

    note = (
        "An arm is one version of the campaign, set against the one control group. Its range "
        "allows for having tried several. The campaign's own figures take them together."
    )
    if arms[0].prob_best is None:
        note += " The chance of the highest lift needs one look, at arms that ran together."
    return Section(
        "Lift by arm",
        lead=_arms_finding(arms),
        folded=folded,
        table=Table("arms", columns, whole=True),
        notes=[note],
        charts=[chart] if any(lifts) else [],
    )


def _difference(differ: SegmentsDiffer | None) -> str:
    if differ is None:
        return "There are too few comparable segments to tell whether they differ."
    if differ.differ:
        return "Their lifts differ by more than chance."
    return "Their lifts differ no more than chance would make them."


def _segments_chart(ranked: Sequence[Segment]) -> Chart:
    intervals = [
        Interval(
            one.name,
            one.campaign.lift,
            beside=raw.median if (raw := lift_shown(one.raw, one.counts)) else None,
        )
        for one in ranked
        if one.campaign
    ]
    which = "Each segment's lift"
    if len(intervals) > 2 * _CHARTED:
        which = f"The {_CHARTED} highest and lowest lifts of {len(intervals):,} segments"
        intervals = intervals[:_CHARTED] + intervals[-_CHARTED:]
    return IntervalChart(
        name="segments",
        title="Each segment's lift",
        description=f"{which}, with luck allowed for, beside the lift as observed.",
        axis=LIFT_AXIS,
        intervals=intervals,
        guides=[NO_EFFECT],
        beside_label="As observed",
    )


def segments_section(result: Figures, segments: Sequence[Segment], *, folded: bool) -> Section:
    shrunk, raw = [one.campaign for one in segments], [one.raw for one in segments]
    lifts = [campaign.lift.median if campaign else -math.inf for campaign in shrunk]
    order = sorted(range(len(segments)), key=lambda position: -lifts[position])
    users = [one.counts.users for one in segments]
    observed = [lift_shown(one.raw, one.counts) for one in segments]
    columns = [
        Column("name", " / ".join(segments[0].by), [one.name for one in segments], Unit.TEXT),
        Column("users", "Users", users, Unit.COUNT),
        Column("campaign.lift", "Lift", _each(shrunk, "lift"), Unit.LIFT),
        Column("raw.lift", "Lift as observed", observed, Unit.LIFT, shown=False),
        Column(
            "campaign.incremental_converters",
            "Extra converters",
            _each(shrunk, "incremental_converters"),
            Unit.COUNT,
        ),
        Column(
            "campaign.effect", "Effect, shrunk", _each(shrunk, "effect"), Unit.EFFECT, shown=False
        ),
        Column("raw.effect", "Effect, raw", _each(raw, "effect"), Unit.EFFECT, shown=False),
        *_count_columns([one.counts for one in segments]),
    ]
    difference = _difference(result.segments_differ)
    gains = sum(campaign.lift.low > 0 for campaign in shrunk if campaign)
    notes = [
        "The highest lifts observed are partly luck, so each is shrunk toward the others, as far "
        "as chance may explain the gap.",
        "A high lift does not show that a segment pays. That also depends on what it costs.",
    ]
    if missing := shrunk.count(None):
        notes.append(f"Segments withheld because their groups never entered together: {missing:,}.")
    chart = partial(_segments_chart, [segments[position] for position in order])
    return Section(
        "Lift by segment",
        lead=f"A gain is clear in {gains:,} of {len(segments):,} segments. {difference}",
        folded=folded,
        table=Table("segments", columns, order),
        notes=notes,
        charts=[chart] if any(shrunk) else [],
    )


def targeting_section(targeting: Targeting) -> Section:
    names = ", ".join(targeting.segments[:_NAMED])
    if len(targeting.segments) > _NAMED:
        names += f" and {len(targeting.segments) - _NAMED:,} more"
    who = (
        "the segments that click most"
        if targeting.chosen_by == "click_rate"
        else "the targeted segments"
    )
    rows = [
        Row(
            "targeting.share_of_users",
            "Share of the campaign's users",
            targeting.share_of_users,
            Unit.SHARE,
        ),
        Row(
            "targeting.targeted.effect",
            "Extra converters among them",
            targeting.targeted.effect,
            Unit.EFFECT,
        ),
        Row(
            "targeting.rest.effect",
            "Extra converters among the rest",
            targeting.rest.effect,
            Unit.EFFECT,
        ),
        Row("targeting.effect_difference", "Difference", targeting.effect_difference, Unit.EFFECT),
        Row(
            "targeting.prob_gains_more",
            "Chance that they gain more",
            targeting.prob_gains_more,
            Unit.PROBABILITY,
        ),
        Row("targeting.share_kept", "Extra converters kept", targeting.share_kept, Unit.SHARE),
        Row("targeting.share_lost", "Extra converters lost", targeting.share_lost, Unit.SHARE),
    ]
    notes = [f"{who.capitalize()} are: {names}."]
    if targeting.chosen_by == "user":
        notes.append("Choose the target before you see the lifts, or luck will flatter it.")
    if targeting.share_kept is None:
        lead = "The campaign shows no gain to keep, so none can be shared out."
    elif math.isinf(targeting.share_kept.high):
        lead = "How much of the gain they hold is unknown, because the whole gain may be zero."
    else:
        kept = word(targeting.share_kept, Unit.SHARE)
        lead = (
            f"Bidding on them alone reaches {show(targeting.share_of_users, Unit.SHARE)} of "
            f"the users and keeps {kept.figure} of the gain ({kept.interval})."
        )
    return Section(f"Bidding only on {who}", rows, notes=notes, lead=lead)
