"""The sections on money: the campaign's, each arm's and each segment's, and whom to treat."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from clicklift.data.estimates import Estimate
from clicklift.lift.describe.next_step import margin_needed, whom
from clicklift.lift.describe.pieces import (
    CHARTED,
    column,
    known,
    row,
)
from clicklift.lift.figures import Figures
from clicklift.lift.parts.groups import Arm, Policy, Segment
from clicklift.lift.parts.money import Money
from clicklift.lift.rule import policy_is_proven
from clicklift.render.charts import Axis, Chart, Guide, Interval, IntervalChart
from clicklift.render.decisions import profit_label
from clicklift.render.document import Row, Section, Table
from clicklift.render.text import mention
from clicklift.render.units import Unit, show

_COST_EACH = "money.cost_per_incremental_converter"
_SHARED_BY = {
    "users": "The spend is shared out by users, as if each cost the same.",
    "impressions": "The spend is shared out by impressions, as if each cost the same.",
}


def _rows(result: Figures, money: Money, unit: Unit) -> list[Row]:
    chance = "Chance of profit" if money.margin else "Chance that it repaid its spend"
    even = f"; {show(1 / money.margin, Unit.RATIO)} breaks even" if money.margin else ""
    beyond = "beyond what would have come anyway"
    rows = known(
        row(result, "money.spend", "Spend", unit),
        row(result, "money.incremental_revenue", "Extra revenue", unit, beyond),
        row(result, "money.roas", "Return on spend", Unit.RATIO, f"extra revenue over spend{even}"),
        row(result, "money.prob_profit", chance, Unit.PROBABILITY),
    )
    if (cost := money.cost_per_incremental_converter) and math.isfinite(cost.median):
        rows.append(row(result, _COST_EACH, "Cost per extra converter", unit))
    return rows


def _chart(money: Money, revenue: Estimate, unit: Unit) -> Chart:
    intervals = [Interval("Caused by the campaign", revenue)]
    description = f"The campaign caused revenue of {show(revenue, unit)}."
    guides = [Guide(0, "No effect")]
    if money.spend:
        needed = money.spend / (money.margin or 1)
        at_margin = ", at your margin" if money.margin else ""
        guides = [Guide(needed, "Break-even" if money.margin else "Spend")]
        description += f" It needs {show(needed, unit)} to cover its spend{at_margin}."
    if money.click_attribution and (claimed := money.click_attribution.revenue) is not None:
        intervals.append(Interval("Claimed by counting clicks", claimed, "not_causal"))
        description += f" Counting clicks would claim {show(claimed, unit)}."
    return IntervalChart(
        name="money",
        title="Extra revenue against spend" if money.spend else "Extra revenue",
        description=description,
        axis=Axis("Revenue", unit),
        intervals=intervals,
        guides=guides,
    )


def _notes(result: Figures, money: Money) -> Iterator[str]:
    cost, whole = money.cost_per_incremental_converter, money.whole_spend
    if money.incremental_revenue is None:
        yield "No revenue was read from the data, so profit needs the value of a converter."
    elif money.spend is None:
        yield "Profit needs the campaign's cost, which was not given."
    elif money.margin is None:
        yield "No margin was given, so the cost of the goods sold is not taken off."
    else:
        yield f"Profit is your {money.margin * 100:.6g}% margin on the extra revenue, less spend."
    if cost and math.isinf(cost.median):
        yield "There is no cost per extra converter, because the best estimate is of none."
    elif cost and math.isinf(cost.high):
        yield "The cost per extra converter has no upper limit, because there may be none at all."
    if whole and money.spend is not None and money.spend < whole:
        part = "users who could be compared"
        if money.spend_in_windows is not None:
            part = "ads shown while their users' conversions were counted"
        yield f"Spend is {money.spend / whole:.1%} of the whole: the share of {part}."
    if money.spend_unplaced:
        yield (
            "The return has no upper limit, because any ads shown after a user's time to convert "
            "are charged and their effect is not counted."
        )
    elif result.finished_windows and money.spend:
        yield "Each user had a fixed time to convert. Later purchases are not counted."


def money_section(result: Figures, money: Money, unit: Unit) -> Section:
    revenue = money.incremental_revenue
    return Section(
        "Did it pay?" if money.profit else "Money",
        _rows(result, money, unit),
        notes=list(_notes(result, money)),
        charts=[partial(_chart, money, revenue, unit)] if revenue else [],
    )


Parts = Sequence[Arm] | Sequence[Segment]


def _ranked(parts: Parts) -> list[int]:
    """Put the most profitable first, or else the cheapest per extra converter."""

    def loss(at: int) -> float:
        money = parts[at].money
        if money and money.profit:
            return -money.profit.median
        each = money and money.cost_per_incremental_converter
        return each.median if each else math.inf

    return sorted(range(len(parts)), key=loss)


def _table(result: Figures, key: str, parts: Parts, unit: Unit) -> Table:
    priced = bool(result.money and result.money.profit)
    name = " / ".join(parts[0].by) if isinstance(parts[0], Segment) else "Arm"
    columns = [
        column(parts, "name", name, Unit.TEXT),
        column(parts, "decision.action", "Decision", Unit.TEXT),
        column(parts, "money.spend", "Spend", unit),
        column(parts, _COST_EACH, "Per extra converter", unit, shown=not priced),
    ]
    if priced:
        columns += [
            column(parts, "money.profit", profit_label(result.settings.margin), unit),
            column(parts, "money.incremental_revenue", "Extra revenue", unit, shown=False),
            column(parts, "money.roas", "Return on spend", Unit.RATIO, shown=False),
        ]
    return Table(key, columns, _ranked(parts))


def _profit_chart(result: Figures, what: str, parts: Parts, unit: Unit) -> Chart:
    intervals = [
        Interval(one.name, one.money.profit)
        for one in (parts[at] for at in _ranked(parts))
        if one.money and one.money.profit
    ]
    if len(intervals) > 2 * CHARTED:
        intervals = intervals[:CHARTED] + intervals[-CHARTED:]
    label = profit_label(result.settings.margin)
    first, last = mention(intervals[0].label), mention(intervals[-1].label)
    return IntervalChart(
        name=f"{what}_profit",
        title=f"{label} by {what}",
        description=f"{label} of each {what}, from {first} to {last}.",
        axis=Axis(label, unit),
        intervals=intervals,
        guides=[Guide(0, "Break-even")],
    )


def _parts_section(
    result: Figures, what: str, parts: Parts, unit: Unit, notes: list[str]
) -> Section:
    money = result.money
    named = what == "arm" and isinstance(result.settings.spend, dict)
    if money and money.shared_by in _SHARED_BY and not named:
        notes.append(_SHARED_BY[money.shared_by])
    actions = [one.decision.action for one in parts if one.decision]
    tally = (f"{actions.count(x):,} {x}" for x in ("keep", "stop", "undecided") if x in actions)
    priced = any(one.money and one.money.profit for one in parts)
    return Section(
        f"Money by {what}",
        lead=f"Of {len(parts):,} {what}s: {', '.join(tally)}.",
        table=_table(result, f"{what}s", parts, unit),
        notes=notes,
        charts=[partial(_profit_chart, result, what, parts, unit)] if priced else [],
    )


def _policy_section(result: Figures, policy: Policy, unit: Unit) -> Section:
    if not policy.keep:
        return Section("Whom to target", lead="No segment is likely to pay on its own.")
    if not any(policy.gain):
        return Section("Whom to target", lead="No segment looks worth leaving out.")
    if policy_is_proven(result):
        lead = f"Run {whom(result, policy)}{margin_needed(result, policy)}."
    else:
        lead = f"The best guess, which this test does not prove, is to run {whom(result, policy)}."
    label = profit_label(result.settings.margin)
    rows = [
        row(result, "policy.share_of_users", "Share of users", Unit.SHARE),
        row(result, "policy.spend", "Spend, as chosen", unit),
        row(result, "policy.profit", f"{label}, as chosen", unit),
        row(result, "policy.profit_as_tested", f"{label}, everyone as tested", unit),
        row(result, "policy.gain", "Gain from choosing", unit),
    ]
    columns = [column(policy.keep, "segment", "Segment", Unit.TEXT)]
    if policy.keep[0].arm is not None:
        columns.append(column(policy.keep, "arm", "Arm", Unit.TEXT))
    note = (
        "The figures are for a campaign of this test's size, against running none. Winners are "
        "partly lucky, so that luck is taken off what the chosen segments earned here."
    )
    listed = " for everyone" in lead or all(mention(one.segment) in lead for one in policy.keep)
    table = None if listed else Table("chosen segments", columns)
    return Section("Whom to target", rows, table, notes=[note], lead=lead)


def payback_sections(result: Figures, unit: Unit) -> Iterator[Section]:
    """Yield nothing without a cost, or for a result that was saved without decisions."""
    if not result.decision or not (money := result.money) or money.spend is None:
        return
    if result.arms:
        yield _parts_section(
            result, "arm", result.arms, unit, ["An arm is one version of the campaign."]
        )
    if result.policy:
        yield _policy_section(result, result.policy, unit)
    if result.segments:
        note = "Each segment's money comes from its own users alone, and they add up to the whole."
        yield _parts_section(
            result, "segment", result.segments, unit, [note] if money.profit else []
        )
