"""The sections on further evidence: other metrics, behaviour before entry and past tests."""

from collections.abc import Sequence
from functools import partial

from clicklift.data.estimates import Estimate
from clicklift.data.history import InHistory
from clicklift.lift.describe.campaign import LIFT_AXIS, NO_EFFECT
from clicklift.lift.figures import Figures
from clicklift.lift.parts.effect import Adjustment, Outcome
from clicklift.render.charts import Chart, Interval, IntervalChart
from clicklift.render.document import Column, Row, Section, Table
from clicklift.render.units import Unit, show

_WORTH_TELLING = 0.99  # a variance ratio


def metrics_section(metrics: Sequence[Outcome]) -> Section:
    counts = [metric.counts for metric in metrics]
    seen = [one.control_converters + one.treatment_converters > 0 for one in counts]
    found = [metric.campaign for metric in metrics]
    both = [one.control_converters and one.treatment_converters for one in counts]
    columns = [
        Column("name", "Metric", [metric.name for metric in metrics], Unit.TEXT),
        Column("role", "Role", ["decides"] + ["secondary"] * (len(metrics) - 1), Unit.TEXT),
        Column(
            "counts.treatment_converters",
            "Users who did, with the campaign",
            [one.treatment_converters for one in counts],
            Unit.COUNT,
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
    notes = [f"Only '{metrics[0].name}' decides the result."]
    if len(metrics) > 2:
        notes[0] += " The others' ranges are wide enough to hold for all of them at once."
    never = [f"'{one.name}'" for one, ok in zip(metrics, seen, strict=True) if not ok]
    if never:
        notes.append(f"No user in either group has {' or '.join(never)}. Check how it is recorded.")
    return Section("Each metric", table=Table("metrics", columns, whole=True), notes=notes)


def _worth(ratio: float, users: int) -> str:
    if ratio > _WORTH_TELLING:
        return "no gain"
    more = 1 / ratio - 1
    rounded = int(float(f"{more * users:.2g}"))
    return f"worth {show(more, Unit.SHARE)} more users, about {rounded:,}"


def adjustment_section(result: Figures, found: Adjustment, money: Unit = Unit.MONEY) -> Section:
    plain, users, key = found.unadjusted, result.counts.users, "adjustment.unadjusted"
    rows = [
        Row(
            "adjustment.variance_ratio",
            "Noise left in conversions",
            found.variance_ratio,
            Unit.SHARE,
            _worth(found.variance_ratio, users),
        ),
        Row(
            f"{key}.campaign.lift",
            "Lift, unadjusted",
            plain.campaign.lift if result.counts.control_converters else None,
            Unit.LIFT,
        ),
        Row(
            f"{key}.campaign.incremental_converters",
            "Extra converters, unadjusted",
            plain.campaign.incremental_converters,
            Unit.COUNT,
        ),
    ]
    best = found.variance_ratio
    if plain.revenue and (ratio := found.revenue_variance_ratio) is not None:
        best, extra = min(best, ratio), plain.revenue.incremental
        rows += [
            Row(
                "adjustment.revenue_variance_ratio",
                "Noise left in revenue",
                ratio,
                Unit.SHARE,
                _worth(ratio, users),
            ),
            Row(f"{key}.revenue.incremental", "Extra revenue, unadjusted", extra, money),
        ]
    lead = (
        f"By chance, one arm gets more of the good customers. The figures allow for that, using "
        f"'{found.by}'."
    )
    if best > _WORTH_TELLING:
        lead = f"Allowing for '{found.by}' changes little here, since it hardly predicts who buys."
    note = "The unadjusted figures answer the same question, with more noise."
    return Section("Behaviour before entry", rows, lead=lead, notes=[note], folded=True)


def _history_chart(own: Estimate, history: InHistory, finding: str) -> Chart:
    return IntervalChart(
        name="history",
        title="The lift in the light of past tests",
        description=finding,
        axis=LIFT_AXIS,
        intervals=[
            Interval("Expected from past tests", history.expected_lift, "context"),
            Interval("This test alone", own),
            Interval("Both together", history.lift, "assumed"),
        ],
        guides=[NO_EFFECT],
    )


def history_section(own: Estimate, history: InHistory) -> Section:
    expected = history.expected_lift
    rows = [
        Row("history.expected_lift", "Lift expected before the test", expected, Unit.LIFT),
        Row("history.lift", "Lift, with past tests", history.lift, Unit.LIFT),
        Row(
            "history.incremental_converters",
            "Extra converters, with past tests",
            history.incremental_converters,
            Unit.COUNT,
        ),
    ]
    if history.prob_positive is not None:
        label = "Chance of a gain, with past tests"
        rows.append(Row("history.prob_positive", label, history.prob_positive, Unit.PROBABILITY))
    finding = (
        f"If this campaign is like the {history.tests:,} that were reviewed, its lift is "
        f"{show(history.lift, Unit.LIFT)}."
    )
    notes = ["The decision rests on this test alone."]
    if own.low > expected.high or own.high < expected.low:
        notes.append("This result is unlike the past ones. Check the test, or trust it over them.")
    chart = partial(_history_chart, own, history, finding)
    return Section("In the light of past tests", rows, notes=notes, charts=[chart], lead=finding)
