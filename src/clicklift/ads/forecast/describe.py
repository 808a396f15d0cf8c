"""A forecast in words, tables and charts."""

from functools import partial

import numpy as np

from clicklift.ads.cautions import cautions
from clicklift.ads.forecast.findings import ForecastFindings
from clicklift.ads.wording import (
    MOST_INTERVALS,
    facts,
    method,
    named,
    prior_note,
    prior_setting,
    what_was_read,
)
from clicklift.data.arrays import Floats, Ints
from clicklift.data.estimates import Estimate
from clicklift.parse.headers import counted
from clicklift.render.charts import Axis, Curve, CurveChart, Guide, Interval, IntervalChart
from clicklift.render.document import Column, Document, Row, Section, Table
from clicklift.render.units import Unit, percent, show

_PRICES = {
    "cpc": "Each click costs the price given.",
    "cpm": "Impressions cost the price given, however many are clicked.",
    "report_cpc": "Each ad pays its own cost per click in the report.",
    "report_cpm": "Each ad pays its own cost per impression, the steadier price in the report.",
}


_SPENDS = {
    "total": "The spend is shared among the running ads as in their last week.",
    "each": "Each ad spends what the plan gives it.",
    "last_week": "Each running ad spends as it did last week. --next-spend changes that.",
}
_NOTED = "conversions", "left_out", "late_conversions", "kinds_of_result"


def _unit(key: str, money: Unit) -> Unit:
    return Unit.COUNT if key in ("impressions", "clicks", "conversions") else money


def _label(key: str) -> str:
    return key.replace("_", " ").capitalize()


def _about(count: Estimate, noun: str) -> str:
    return f"{counted(count.median, noun)} ({count.low:,.0f} to {count.high:,.0f})"


def _plan(result: ForecastFindings, money: Unit) -> str:
    total, when = result.total, f" over {counted(result.days, 'day')}" if result.days else ""
    if total.next_spend is None:
        return f"The next {counted(total.next_impressions or 0, 'impression')}{when}"
    pace = ", at last week's pace," if result.spend_source == "last_week" else ""
    return f"A spend of {show(total.next_spend, money)}{when}{pace}"


def verdict(result: ForecastFindings, money: Unit) -> str:
    total = result.total
    counts = {"click": total.clicks, "conversion": total.conversions}
    brought = [_about(count, noun) for noun, count in counts.items() if count]
    if not brought and total.impressions:
        brought = [_about(total.impressions, "impression")]
    between = " and " if total.cost is None or total.next_spend is not None else ", "
    text = f"{_plan(result, money)} should bring about {between.join(brought)}"
    if total.cost is not None and total.next_spend is None:
        fixed = result.price_source == "cpm"
        text += f" and cost {show(total.cost.median if fixed else total.cost, money)}"
    if not result.drift:
        text += ", if nothing changes"
    if total.prob_over_budget is not None:
        chance = show(total.prob_over_budget, Unit.PROBABILITY)
        text += f". The risk of going over the budget of {show(result.budget, money)} is {chance}"
    if unusual := result.ads.where("unusual_plan", True).sum():
        text += (
            f". For {counted(unusual, 'ad')} the plan is far from past spend, so trust this less"
        )
    return text + "."


def _rows(result: ForecastFindings, money: Unit) -> list[Row]:
    total = result.total._asdict()
    rows = [
        Row(f"total.{key}", _label(key), total[key], _unit(key, money))
        for key in result.total.estimates
    ]
    chances = {
        "prob_over_budget": "Risk of going over budget",
        "prob_profit": "Chance of profit",
    }
    return rows + [
        Row(f"total.{key}", label, total[key], Unit.PROBABILITY)
        for key, label in chances.items()
        if total[key] is not None
    ]


def _planned(result: ForecastFindings) -> Floats:
    plan: Floats = result.ads.column("next_spend" if result.spend_source else "next_impressions")
    return plan


def _sizes(result: ForecastFindings) -> list[float]:
    """List the plan's different amounts, but for the nothing that a stopped ad gets."""
    plan = _planned(result)
    sizes: list[float] = np.unique(plan[(plan > 0) | ~result.ads.where("running", False)]).tolist()
    return sizes


def _table(result: ForecastFindings, money: Unit, order: Ints) -> Table:
    ads, impressions = result.ads, result.ads.column("next_impressions")
    plan = Column(
        "next_impressions", "Impressions", impressions, Unit.COUNT, len(_sizes(result)) > 1
    )
    if result.spend_source:
        plan = Column("next_spend", "Spend", ads.column("next_spend"), money)
    columns = [Column("name", "Ad", ads.names, Unit.TEXT), plan]
    for key in result.total.estimates:
        shown = key != "revenue" or "profit" not in result.total.estimates
        columns.append(Column(key, _label(key), ads.column(key), _unit(key, money), shown))
    return Table("ads", columns, order)


def _cut(table: Table) -> Table:
    """Keep only the ads that are in its order."""
    columns = [one._replace(values=[one.values[ad] for ad in table.order]) for one in table.columns]
    return Table(table.key, columns)


def _distribution_chart(result: ForecastFindings, money: Unit, key: str) -> CurveChart:
    estimate, unit = getattr(result.total, key), _unit(key, money)
    x, y = result.densities[key].points()
    inside = np.array([estimate.low, *x[(x > estimate.low) & (x < estimate.high)], estimate.high])
    band = np.zeros(len(inside)), np.interp(inside, x, y)
    guides = [Guide(0, "Break-even")] if key == "profit" and x[0] < 0 < x[-1] else []
    description = f"How likely each total is. The middle {percent(result.level)} is shaded: "
    description += f"{show(estimate, unit)}."
    if key == "cost" and result.budget is not None:
        chance = show(result.total.prob_over_budget, Unit.PROBABILITY)
        description += f" The risk of going over budget is {chance}."
        if x[0] - np.ptp(x) < result.budget < x[-1] + np.ptp(x):
            guides = [Guide(result.budget, "Budget")]
    return CurveChart(
        name=key,
        title=f"Total {key}: how likely each outcome is",
        description=description,
        x=Axis(key.capitalize(), unit),
        y=None,
        curves=[
            Curve("", x, y, role="context"),
            Curve(f"{percent(result.level)} interval", inside, band[1], band),
        ],
        x_guides=guides,
    )


def _total_chart(result: ForecastFindings, money: Unit, key: str) -> IntervalChart:
    """Stands in where no density was saved."""
    estimate, unit = result.total.estimates[key], _unit(key, money)
    return IntervalChart(
        name=key,
        title=f"Forecast of the total {key}",
        description=f"The median and {percent(result.level)} interval: {show(estimate, unit)}.",
        axis=Axis(key.capitalize(), unit),
        intervals=[Interval("Total", estimate)],
    )


def _ads_chart(result: ForecastFindings, money: Unit, key: str, order: Ints) -> IntervalChart:
    ads = [ad for place in order[:MOST_INTERVALS] if getattr(ad := result.ads[int(place)], key)]
    which = "Each ad's" if len(order) <= MOST_INTERVALS else f"The top {len(ads)} ads'"
    return IntervalChart(
        name="ads",
        title=f"Forecast {key} of each ad",
        description=(
            f"{which} {key}, with {percent(result.level)} intervals. The highest is "
            f"{named(ads[0].name)}, at {show(getattr(ads[0], key), _unit(key, money))}."
        ),
        axis=Axis(key.capitalize(), _unit(key, money)),
        intervals=[Interval(ad.name, getattr(ad, key)) for ad in ads],
        guides=[Guide(0, "Break-even")] if key == "profit" else [],
    )


def _settings(result: ForecastFindings) -> dict[str, object]:
    sizes = _sizes(result)
    given: dict[str, float | None] = {"next_impressions": sizes[0] if len(sizes) == 1 else None}
    if result.spend_source:
        given = {"next_spend": None if result.spend_source == "each" else result.total.next_spend}
    settings: dict[str, object] = {
        key: "one for each ad" if value is None else value
        for key, value in {**given, **result.prices}.items()
    }
    prior = None if result.spend_source else prior_setting(result.prior, result.prior_source)
    others = {"days": result.days, "budget": result.budget, "prior": prior, "level": result.level}
    return settings | {k: v for k, v in others.items() if v is not None} | {"seed": result.seed}


def describe(result: ForecastFindings, money: Unit) -> Document:
    rows, several = _rows(result, money), len(result.ads) > 1
    charted = result.total.charted(result.price_source)
    order = np.lexsort((-_planned(result), -result.ads.column(charted[-1])[:, 0]))
    idle = result.ads.where("running", False) & (_planned(result) == 0)
    order = order if idle.all() else order[~idle[order]]
    notes = [_PRICES[result.price_source]] if result.price_source else []
    if result.spend_source and result.drift:
        notes.append(_SPENDS[result.spend_source])
    notes += [c.message for c in result.checks if c.name in _NOTED and c.status == "pass"]
    charts = [
        partial(_distribution_chart if result.densities else _total_chart, result, money, key)
        for key in charted
    ]
    sections = [Section("All ads" if several else "Forecast", rows, notes=notes, charts=charts)]
    table = _table(result, money, order)
    if several:
        each = [f"{counted(idle.sum(), 'ad')} stopped, and will get nothing."] if idle.any() else []
        if not result.spend_source and len(sizes := _sizes(result)) == 1:
            who = "running ad" if idle.any() else "ad"
            each.insert(0, f"Each {who} gets {counted(sizes[0], 'impression')}.")
        chart = partial(_ads_chart, result, money, charted[-1], order)
        sections.append(
            Section("Ads", table=_cut(table) if idle.any() else table, notes=each, charts=[chart])
        )
    if (read := what_was_read(result.checks)).notes:
        sections.append(read)
    if not result.spend_source:
        sections.append(method([prior_note(result.prior, result.prior_source)]))
    return Document(
        title="Forecast",
        verdict=verdict(result, money),
        facts=facts(result.period, result.ads),
        checks=[check for check in result.checks if check.message not in (*notes, *read.notes)],
        cautions=cautions(result.checks),
        sections=sections,
        headline=[row for row in rows if row.key != "total.revenue" or len(rows) < 5][:4],
        level=result.level,
        settings=_settings(result),
        records=table._replace(order=None),
    )
