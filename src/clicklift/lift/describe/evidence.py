"""The sections on further evidence: other metrics, behaviour before entry and past tests."""

from collections.abc import Sequence
from functools import partial

from clicklift.data.history import InHistory
from clicklift.lift.describe.pieces import (
    column,
    known,
    lifts_chart,
    row,
)
from clicklift.lift.figures import Figures
from clicklift.lift.parts.effect import Adjustment, Outcome
from clicklift.render.charts import Interval
from clicklift.render.document import Column, Row, Section, Table
from clicklift.render.text import mention
from clicklift.render.units import Unit, show

_WORTH_TELLING = 0.99  # a variance ratio


def metrics_section(metrics: Sequence[Outcome]) -> Section:
    counts = [metric.counts for metric in metrics]
    seen = [one.control_converters + one.treatment_converters > 0 for one in counts]
    found = [metric.campaign for metric in metrics]
    both = [one.control_converters and one.treatment_converters for one in counts]
    columns = [
        column(metrics, "name", "Metric", Unit.TEXT),
        Column("role", "Role", ["decides"] + ["secondary"] * (len(metrics) - 1), Unit.TEXT),
        column(
            metrics, "counts.treatment_converters", "Users who did, with the campaign", Unit.COUNT
        ),
        Column(
            "campaign.lift",
            "Lift",
            [one.lift if ok else None for one, ok in zip(found, both, strict=True)],
            Unit.LIFT,
        ),
        Column(
            "campaign.incremental_converters",
            "Caused by the campaign",
            [x.incremental_converters if ok else None for x, ok in zip(found, seen, strict=True)],
            Unit.COUNT,
        ),
    ]
    notes = [f"Only {mention(metrics[0].name)} decides the result."]
    if len(metrics) > 2:
        notes[0] += " The others' ranges are wide enough to hold for all of them at once."
    never = [mention(one.name) for one, ok in zip(metrics, seen, strict=True) if not ok]
    if never:
        notes.append(f"No user in either group has {' or '.join(never)}. Check how it is recorded.")
    return Section("Each metric", table=Table("metrics", columns, whole=True), notes=notes)


def _worth(ratio: float, users: int) -> str:
    if ratio > _WORTH_TELLING:
        return "no gain"
    more = 1 / ratio - 1
    rounded = int(float(f"{more * users:.2g}"))
    return f"worth {show(more, Unit.SHARE)} more users, about {rounded:,}"


def adjustment_section(result: Figures, found: Adjustment, money: Unit) -> Section:
    plain, users, key = found.unadjusted, result.counts.users, "adjustment.unadjusted"
    best, worth = found.variance_ratio, _worth(found.variance_ratio, users)
    lift = plain.campaign.lift if result.counts.control_converters else None
    extra = f"{key}.campaign.incremental_converters"
    rows = [
        Row("adjustment.variance_ratio", "Noise left in conversions", best, Unit.SHARE, worth),
        Row(f"{key}.campaign.lift", "Lift, unadjusted", lift, Unit.LIFT),
        row(result, extra, "Extra converters, unadjusted", Unit.COUNT),
    ]
    if plain.revenue and (ratio := found.revenue_variance_ratio) is not None:
        best, worth = min(best, ratio), _worth(ratio, users)
        rows += [
            Row(
                "adjustment.revenue_variance_ratio",
                "Noise left in revenue",
                ratio,
                Unit.SHARE,
                worth,
            ),
            row(result, f"{key}.revenue.incremental", "Extra revenue, unadjusted", money),
        ]
    lead = (
        f"By chance, one arm gets more of the good customers. The figures allow for that, using "
        f"'{found.by}'."
    )
    if best > _WORTH_TELLING:
        lead = f"Allowing for '{found.by}' changes little here, since it hardly predicts who buys."
    note = "The unadjusted figures answer the same question, with more noise."
    return Section("Behaviour before entry", rows, lead=lead, notes=[note], folded=True)


def history_section(result: Figures, history: InHistory) -> Section:
    own, expected = result.campaign.lift, history.expected_lift
    extra, chance = "Extra converters, with past tests", "Chance of a gain, with past tests"
    rows = known(
        row(result, "history.expected_lift", "Lift expected before the test", Unit.LIFT),
        row(result, "history.lift", "Lift, with past tests", Unit.LIFT),
        row(result, "history.incremental_converters", extra, Unit.COUNT),
        row(result, "history.prob_positive", chance, Unit.PROBABILITY),
    )
    finding = (
        f"If this campaign is like the {history.tests:,} that were reviewed, its lift is "
        f"{show(history.lift, Unit.LIFT)}."
    )
    notes = ["The decision rests on this test alone."]
    if own.low > expected.high or own.high < expected.low:
        notes.append("This result is unlike the past ones. Check the test, or trust it over them.")
    intervals = [
        Interval("Expected from past tests", expected, "context"),
        Interval("This test alone", own),
        Interval("Both together", history.lift, "assumed"),
    ]
    title = "The lift in the light of past tests"
    chart = partial(lifts_chart, "history", title, finding, intervals)
    return Section("In the light of past tests", rows, notes=notes, charts=[chart], lead=finding)
