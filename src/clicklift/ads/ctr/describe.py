"""Click rates in words, tables and charts."""

from functools import partial

import numpy as np

from clicklift.ads.cautions import cautions
from clicklift.ads.ctr.findings import Ad, RateFindings, by_proof, contenders, listed
from clicklift.ads.ctr.verdict import evidence, verdict
from clicklift.ads.result import Density, Items
from clicklift.ads.wording import (
    MOST_INTERVALS,
    facts,
    marked,
    method,
    named,
    prior_note,
    prior_setting,
)
from clicklift.data.arrays import Ints
from clicklift.parse.headers import counted
from clicklift.render.charts import Axis, Curve, CurveChart, Guide, Interval, IntervalChart
from clicklift.render.document import Column, Document, Row, Section, Table
from clicklift.render.units import Unit, percent, show

_NO_DATES = (
    "With no dates, these are averages over the report. A row for each ad and day would also show "
    "how much days differ, and which ads have stopped or are fading."
)


def _status(ads: Items[Ad]) -> list[str]:
    stopped, fading = ads.where("running", False), ads.where("fading", True)
    words = np.select(
        [stopped, fading, ads.where("running", True)], ["stopped", "fading", "running"], ""
    )
    return list(words.tolist())


def _date_notes(result: RateFindings) -> list[str]:
    ads = result.ads
    if ads.where("running", None).all():
        return [_NO_DATES] if any(check.name == "report" for check in result.checks) else []
    notes = []
    if stopped := (ads.where("running", False) & (ads.column("impressions") > 0)).sum():
        notes.append(
            f"{counted(stopped, 'ad')} stopped before the report's end, and cannot be best."
        )
    if ads.where("fading", True).any():
        notes.append(
            "A fading ad's click rate has fallen, and by more than the rest of the account's."
        )
    if changed := (~ads.where("rate_since", None)).sum():
        notes.append(
            f"The click rate of {counted(changed, 'ad')} has changed, and is read from the latest "
            "days only. Raw rates cover the whole report."
        )
    return notes


def _table(result: RateFindings, order: Ints, money: Unit) -> Table:
    several, ads = len(result.ads) > 1, result.ads

    def column(key: str, label: str, unit: Unit, *, shown: bool = True) -> Column:
        return Column(key, label, ads.column(key), unit, shown)

    columns = [
        column("name", "Ad", Unit.TEXT),
        column("clicks", "Clicks", Unit.COUNT),
        column("impressions", "Impressions", Unit.COUNT),
    ]
    if result.totals.spend is not None:
        columns.append(column("spend", "Spend", money, shown=False))
    columns += [
        column("raw_rate", "Raw rate", Unit.RATE),
        column("rate", "Click rate", Unit.RATE),
        column("prob_best", "Chance best", Unit.PROBABILITY, shown=several),
        column("expected_loss", "Expected loss", Unit.RATE, shown=several),
    ]
    if result.baseline:
        columns.append(column("prob_beats_baseline", "Beats baseline", Unit.PROBABILITY))
    if not ads.where("running", None).all():
        dated = "running", "fading", "rate_since"
        columns += [column(key, key, Unit.TEXT, shown=False) for key in dated]
    return Table("ads", columns, order)


def _for_display(table: Table, result: RateFindings) -> Table:
    """Add each ad's status where any has one. The baseline's own cell is empty, not withheld."""
    columns, status = [column for column in table.columns if column.shown], _status(result.ads)
    if result.baseline:
        values = columns[-1].values.tolist()
        values[list(result.ads.names).index(result.baseline)] = "baseline"
        columns[-1] = columns[-1]._replace(values=values)
    if {"stopped", "fading"} & set(status):
        columns.insert(1, Column("status", "Status", status, Unit.TEXT))
    return table._replace(columns=columns)


def _ranking_chart(result: RateFindings, order: Ints) -> IntervalChart:
    proof = by_proof(result.ads)
    chosen = proof[np.isin(proof, order[:MOST_INTERVALS])]
    ads = [ad for position in chosen if (ad := result.ads[int(position)]).rate]
    clicks, impressions, _ = result.totals
    title = "Each ad's click rate"
    if len(result.ads) > MOST_INTERVALS:
        title = f"Click rates of {len(ads)} of the best and largest ads"
    return IntervalChart(
        name="ranking",
        title=f"{title}, with {percent(result.level)} intervals",
        description=(
            f"{title}, beside the raw rate. "
            f"{named(ads[0].name)} is first, at {show(ads[0].rate, Unit.RATE)}. The less an "
            "ad has been shown, the less its raw rate counts."
        ),
        axis=Axis("Click rate", Unit.RATE),
        intervals=[
            Interval(marked(ad.name, ad.running, ad.fading), ad.rate, beside=ad.raw_rate)
            for ad in ads
            if ad.rate
        ],
        guides=[Guide(clicks / impressions, "All ads")] if impressions else [],
        beside_label="Raw rate",
    )


def _posterior_chart(result: RateFindings, prior: Density) -> CurveChart:
    curves = [Curve(name, *density.points()) for name, density in result.densities.items()]
    leader, lone = result.ads[curves[0].label], len(result.ads) == 1
    before = "A new ad" if result.prior_source == "pooled" else "Before the data"
    whose = "the rate" if lone else named(leader.name)
    if lone:
        curves = [curves[0]._replace(label="After the data")]
    return CurveChart(
        name="posterior",
        title="How likely each click rate is" + ("" if lone else ", for the leading ads"),
        description=(
            f"How likely each click rate is, before the data and after. From {evidence(leader)}, "
            f"{whose} is at {show(leader.rate, Unit.RATE)}."
        ),
        x=Axis("Click rate", Unit.RATE),
        y=None,
        curves=[Curve(before, *prior.points(), role="context"), *curves],
        x_guides=[Guide(leader.raw_rate, "Raw rate")]
        if lone and leader.raw_rate is not None
        else [],
    )


def _totals(result: RateFindings, money: Unit) -> list[Row]:
    clicks, impressions, spend = result.totals
    rows = [
        Row("totals.clicks", "Clicks", clicks, Unit.COUNT),
        Row("totals.impressions", "Impressions", impressions, Unit.COUNT),
    ]
    if spend is not None:
        rows.append(Row("totals.spend", "Spend", spend, money))
    return rows


def _leading_rows(result: RateFindings, position: int) -> list[Row]:
    ad, key = result.ads[position], f"ads.{position}"
    if len(result.ads) == 1:
        rows = [Row(f"{key}.rate", "Click rate", ad.rate, Unit.RATE)]
        if ad.impressions:
            rows.append(Row(f"{key}.raw_rate", "Raw rate", ad.raw_rate, Unit.RATE))
        return rows
    if ad.prob_best is None or not ad.clicks:
        return []
    return [
        Row(f"{key}.rate", "Leading ad's click rate", ad.rate, Unit.RATE),
        Row(f"{key}.prob_best", "Chance that it is best", ad.prob_best, Unit.PROBABILITY),
        Row(
            f"{key}.expected_loss",
            "Expected loss if you pick it",
            ad.expected_loss,
            Unit.RATE,
            "in click rate, on average, against the true best",
        ),
    ]


def describe(result: RateFindings, money: Unit) -> Document:
    order, lone = listed(result.ads), len(result.ads) == 1
    table, leading = (
        _table(result, order, money),
        _leading_rows(result, int(contenders(result.ads, 1)[0])),
    )
    read = [check.message for check in result.checks if check.name == "report"]
    ranking = partial(_ranking_chart, result, order)
    posterior = (
        [partial(_posterior_chart, result, result.prior_density)] if result.prior_density else []
    )
    if lone:
        sections = [Section("Click rate", leading, notes=read, charts=posterior or [ranking])]
    else:
        notes = [
            "Expected loss is the click rate that you give up, on average, by picking that ad.",
            *_date_notes(result),
        ]
        if len(result.ads) > MOST_INTERVALS:
            notes.append("The list starts with the best proven ads and those with the most clicks.")
        if result.baseline:
            notes.append(f"The baseline is {named(result.baseline)}.")
        sections = [
            Section(
                "Ads",
                table=_for_display(table, result),
                notes=notes,
                charts=[ranking, *posterior],
            ),
            Section("All ads", _totals(result, money), notes=read),
        ]
    settings = {"prior": prior_setting(result.prior, result.prior_source), "level": result.level}
    return Document(
        title="Click rates",
        verdict=verdict(result),
        facts=facts(result.period, result.ads),
        checks=[check for check in result.checks if check.message not in read],
        cautions=cautions(result.checks),
        sections=[*sections, method([prior_note(result.prior, result.prior_source)])],
        headline=leading,
        level=result.level,
        settings=settings | ({"baseline": result.baseline} if result.baseline else {}),
        records=table._replace(order=None),
    )
