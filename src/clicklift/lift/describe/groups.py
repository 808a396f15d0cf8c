"""The sections on the lift of each arm and each segment, and on targeting."""

import math
from collections.abc import Sequence
from functools import partial

from clicklift.lift.describe.pieces import (
    CHARTED,
    LIFT_AXIS,
    NO_EFFECT,
    column,
    lift_shown,
    lifts_chart,
    row,
)
from clicklift.lift.figures import Figures
from clicklift.lift.parts.groups import Arm, Segment, SegmentsDiffer, Targeting
from clicklift.render.charts import Chart, Interval, IntervalChart
from clicklift.render.document import Column, Section, Table
from clicklift.render.text import mention
from clicklift.render.units import Unit, show, word

_NAMED = 8


def _count_columns(parts: Sequence[Arm] | Sequence[Segment]) -> list[Column]:
    """Columns for the CSV, too wide for a display."""
    names = "control_users", "control_converters", "treatment_users", "treatment_converters"
    return [
        column(parts, f"counts.{x}", x.replace("_", " ").capitalize(), Unit.COUNT, shown=False)
        for x in names
    ]


def _arms_finding(arms: Sequence[Arm]) -> str:
    compared = [(arm.campaign, arm.name) for arm in arms if arm.campaign]
    gains = [(found.lift.median, name) for found, name in compared if found.direction > 0]
    losses = sum(found.direction < 0 for found, _ in compared)
    said = f"A gain is clear for {len(gains) or 'none'} of the {len(arms)} arms"
    said += f", and a loss for {losses}." if losses else "."
    return f"{said} It looks largest for {mention(max(gains)[1])}." if gains else said


def arms_section(arms: Sequence[Arm], *, folded: bool) -> Section:
    lifts = [lift_shown(arm.campaign, arm.counts) for arm in arms]
    columns = [
        column(arms, "name", "Arm", Unit.TEXT),
        Column("campaign.lift", "Lift", lifts, Unit.LIFT),
        column(arms, "campaign.incremental_converters", "Extra converters", Unit.COUNT),
        column(arms, "prob_best", "Chance of the highest lift", Unit.PROBABILITY),
        *_count_columns(arms),
    ]
    intervals = [Interval(arm.name, x) for arm, x in zip(arms, lifts, strict=True) if x]
    description = f"The lift of each of {len(arms)} arms over the control group."
    chart = partial(lifts_chart, "arms", "Each arm's lift", description, intervals)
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
    if len(intervals) > 2 * CHARTED:
        which = f"The {CHARTED} highest and lowest lifts of {len(intervals):,} segments"
        intervals = intervals[:CHARTED] + intervals[-CHARTED:]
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
    shrunk = [one.campaign for one in segments]
    lifts = [campaign.lift.median if campaign else -math.inf for campaign in shrunk]
    order = sorted(range(len(segments)), key=lambda position: -lifts[position])
    users = [one.counts.users for one in segments]
    observed = [lift_shown(one.raw, one.counts) for one in segments]
    columns = [
        column(segments, "name", " / ".join(segments[0].by), Unit.TEXT),
        Column("users", "Users", users, Unit.COUNT),
        column(segments, "campaign.lift", "Lift", Unit.LIFT),
        Column("raw.lift", "Lift as observed", observed, Unit.LIFT, shown=False),
        column(segments, "campaign.incremental_converters", "Extra converters", Unit.COUNT),
        column(segments, "campaign.effect", "Effect, shrunk", Unit.EFFECT, shown=False),
        column(segments, "raw.effect", "Effect, raw", Unit.EFFECT, shown=False),
        *_count_columns(segments),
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


def targeting_section(result: Figures, targeting: Targeting) -> Section:
    names = ", ".join(targeting.segments[:_NAMED])
    if len(targeting.segments) > _NAMED:
        names += f" and {len(targeting.segments) - _NAMED:,} more"
    who = (
        "the segments that click most"
        if targeting.chosen_by == "click_rate"
        else "the targeted segments"
    )
    rows = [
        row(result, "targeting.share_of_users", "Share of the campaign's users", Unit.SHARE),
        row(result, "targeting.targeted.effect", "Extra converters among them", Unit.EFFECT),
        row(result, "targeting.rest.effect", "Extra converters among the rest", Unit.EFFECT),
        row(result, "targeting.effect_difference", "Difference", Unit.EFFECT),
        row(result, "targeting.prob_gains_more", "Chance that they gain more", Unit.PROBABILITY),
        row(result, "targeting.share_kept", "Extra converters kept", Unit.SHARE),
        row(result, "targeting.share_lost", "Extra converters lost", Unit.SHARE),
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
