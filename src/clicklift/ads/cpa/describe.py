"""Costs per conversion as a list to work down: pause these, keep these, wait on the rest."""

from functools import partial

import numpy as np

from clicklift.ads.cautions import cautions
from clicklift.ads.cpa.findings import AdCost, CostFindings, Group
from clicklift.ads.cpa.tables import largest_first, table_of, unit_of
from clicklift.ads.cpa.verdict import (
    judged_key,
    judged_unit,
    outcome,
    per_week,
    performance,
    target_words,
    verdict,
)
from clicklift.ads.wording import MOST_INTERVALS, facts, marked, named, what_was_read
from clicklift.data.arrays import Ints
from clicklift.data.estimates import Estimate
from clicklift.parse.headers import counted
from clicklift.render.charts import Axis, Guide, Interval, IntervalChart
from clicklift.render.document import Column, Document, Row, Section, Table
from clicklift.render.units import Unit, digits, percent, show

_LABELS = {
    "cpa": "Cost per conversion",
    "roas": "Return on spend",
    "incremental_cpa": "Cost per conversion caused",
    "incremental_roas": "Return on spend caused",
}
_SOURCES = {
    "given": "as you gave it, with no allowance for its error",
    "review": "from past tests, allowing for how campaigns differ",
    "geo": "from a regional test, taken to be of these ads and these conversions",
}
_ATTRIBUTED = (
    "These conversions are attributed: a platform claims any that follows its ad, and some would "
    "have come anyway. --incrementality corrects for that, from a test."
)
_POOLED = (
    "An ad with few conversions is pulled toward the account's other ads. Recent days count for "
    "more, as far as the account's past shows that ads change."
)
_NO_DATES = (
    "With no dates, these are averages over the report, and stopped ads and late conversions "
    "cannot be told. Export a row for each ad and day."
)


def _evidence(result: CostFindings) -> dict[str, str]:
    raw = {"raw_roas": "Raw return"} if result.target_roas else {"raw_cpa": "Raw cost"}
    spend = {"last_week_spend": "Spent last week"} if result.last_day else {"spend": "Spend"}
    key = judged_key(result)
    if result.incrementality:
        raw = {key.removeprefix("incremental_"): "As claimed"}
    count = "Conversions to date" if result.last_day else "Conversions"
    return spend | {key: _LABELS[key]} | raw | {"conversions": count}


def _lead(result: CostFindings, action: str, group: Group, money: Unit) -> str:
    one, week = group.ads == 1, per_week(result)
    text = (
        f"{'It takes' if one else 'They take'} {show(group.spend, money)}{week} for about "
        f"{counted(group.conversions.median, 'claimed ' + outcome(result))}, at "
        f"{performance(result, group, money)}."
    )
    if (over := group.overspend) is None or over.low < 0 < over.high:
        return text
    if over.low >= 0:
        text += f" That is {show(over, money)}{week} more than the target allows."
        return text + (" So some of them miss it." if action == "undecided" and not one else "")
    under = Estimate(-over.median, -over.high, -over.low)
    return f"{text} That is {show(under, money)}{week} less than the target allows."


def _action(result: CostFindings, action: str, money: Unit) -> Section:
    group, labels, notes = result.actions[action], _evidence(result), []
    labels["prob_meets_target"] = "Chance on target"
    if action == "keep":
        notes.append("The chance is for the long run. A small ad's next week can miss by luck.")
    if action == "undecided":
        labels["spend_to_decide"] = "Spend to tell"
        notes.append(
            "“Spend to tell” would settle an ad, if it goes on as estimated. “Too close” is "
            "nearer the target than ads move in a week, or than the incrementality is known."
        )
    order = largest_first(result, result.ads.where("action", action))
    return Section(
        f"{action.capitalize()}: {counted(group.ads, 'ad')}",
        lead=_lead(result, action, group, money),
        table=table_of(result, money, order, labels)._replace(whole=action == "pause"),
        notes=notes,
    )


def _chart(result: CostFindings, money: Unit, order: Ints) -> IntervalChart:
    key, unit = judged_key(result), judged_unit(result, money)
    ads = [result.ads[int(ad)] for ad in order[:MOST_INTERVALS]]
    ads.sort(key=lambda ad: getattr(ad, key).median, reverse=bool(result.target_roas))
    which = "each ad" if len(order) <= MOST_INTERVALS else f"the {len(ads)} largest ads"
    target, raw = result.target or result.target_roas, "raw_" + key
    return IntervalChart(
        name="costs",
        title=f"{_LABELS[key]} of {which}, with {percent(result.level)} intervals",
        description=f"{named(ads[0].name)} is first, at {performance(result, ads[0], money)}.",
        axis=Axis(_LABELS[key], unit, log=not result.target_roas),
        intervals=[
            Interval(
                marked(ad.name, ad.running, ad.fading),
                getattr(ad, key),
                beside=getattr(ad, raw, None),
            )
            for ad in ads
        ],
        guides=[Guide(target, "Target")] if target else [],
        beside_label="" if result.incrementality else "Raw figure",
    )


def _rows(result: CostFindings, money: Unit) -> list[Row]:
    figures = result.now._asdict()
    return [
        Row(f"now.{key}", label, figures[key], unit_of(key, money))
        for key, label in _LABELS.items()
        if figures[key] is not None
    ]


def _causal_note(result: CostFindings) -> str:
    if (given := result.incrementality) is None:
        return _ATTRIBUTED
    factor = digits(given.factor.median, 2)
    if given.source != "given":
        factor += f" ({digits(given.factor.low, 2)} to {digits(given.factor.high, 2)})"
    return (
        f"The ads cause {factor} conversions for each one claimed, {_SOURCES[given.source]}. One "
        "factor serves all ads, though those that reach likely buyers, such as brand search and "
        "retargeting, usually cause less."
    )


def _lists(result: CostFindings, money: Unit, running: Ints) -> list[Section]:
    if result.actions:
        return [_action(result, action, money) for action in result.actions]
    roas = "incremental_roas" if result.incrementality else "roas"
    labels = _evidence(result) | {roas: _LABELS[roas], "conversion_rate": "Conversion rate"}
    notes = ["Give --target or --target-roas to see which ads to keep or pause."]
    return [Section("Ads", table=table_of(result, money, running, labels), notes=notes)]


def _every_ad(result: CostFindings, money: Unit) -> Section:
    labels = {"result_kind": "Kind of result"} if result.ads.has("result_kind") else {}
    labels |= {"spend": "Spend", "conversions": "Conversions", "raw_cpa": "Raw cost"}
    labels |= {"cpa": _LABELS["cpa"], "raw_roas": "Raw return", "roas": _LABELS["roas"]}
    labels |= {"raw_conversion_rate": "Raw rate", "conversion_rate": "Conversion rate"}
    order = largest_first(result, np.ones(len(result.ads), bool))
    return Section(
        "Every ad",
        table=table_of(result, money, order, labels),
        notes=["Raw figures cover the whole report. A stopped ad's are as they were while it ran."],
        in_terminal=False,
        folded=True,
    )


def _facts(result: CostFindings, money: Unit) -> list[str]:
    totals, period = result.totals, result.last_day and f"{result.first_day} to {result.last_day}"
    found = [
        *facts(period, result.ads),
        f"{show(totals.spend, money)} spent",
        counted(totals.conversions, outcome(result))
        + (
            f" ({named(result.counted)})"
            if result.counted.lower() not in ("", "conversions")
            else ""
        ),
        f"Target {target_words(result, money)}" if result.actions else "",
    ]
    return list(filter(None, found))


def _headline(result: CostFindings, money: Unit) -> list[Row]:
    rows = _rows(result, money)
    if (pause := result.actions.get("pause")) is None:
        return rows
    week = per_week(result)
    return [
        Row("actions.pause.spend", f"Spend to pause{week and ','}{week}", pause.spend, money),
        Row("actions.pause.overspend", "Of that, over the target", pause.overspend, money),
        *(
            row._replace(label=f"{row.label}, all ads")
            for row in rows
            if row.key == f"now.{judged_key(result)}"
        ),
    ]


def describe(result: CostFindings, money: Unit) -> Document:
    ads = result.ads
    kind = ads.where("result_kind", result.counted) | ads.where("result_kind", None)
    running = largest_first(result, kind & ~ads.where("running", False) & (ads.column("spend") > 0))
    told = [c.message for c in result.checks if c.status == "pass" and c.name != "report"]
    together = Section(
        "All running ads" if result.last_day else "All ads",
        _rows(result, money),
        notes=[_causal_note(result), _POOLED if result.last_day else _NO_DATES, *told],
        charts=[partial(_chart, result, money, running)],
    )
    columns = [
        Column(key, key, ads.column(key), unit_of(key, money))
        for key in AdCost._fields
        if ads.has(key)
    ]
    given = {key: getattr(result, key) for key in ("target", "target_roas", "conversion_lag")}
    last = _every_ad(result, money), what_was_read(result.checks)
    return Document(
        title="Cost per conversion",
        verdict=verdict(result, money),
        facts=_facts(result, money),
        checks=[check for check in result.checks if check.status != "pass"],
        cautions=cautions(result.checks),
        sections=[*_lists(result, money, running), together, *(one for one in last if one.notes)],
        headline=_headline(result, money),
        level=result.level,
        settings={key: one for key, one in given.items() if one is not None}
        | {"level": result.level},
        records=Table("ads", columns),
    )
