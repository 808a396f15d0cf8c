"""A regional test's result, in words."""

from functools import partial

from clicklift.geo import charts
from clicklift.geo.figures import Figures
from clicklift.geo.wording import cautions, data_notes, outcome_name, outcome_unit
from clicklift.parse.headers import counted
from clicklift.render.decisions import profit_label
from clicklift.render.document import Column, Document, Row, Section, Table
from clicklift.render.units import Unit, percent, show, word

_BASES = {
    "randomized": "The treated regions were drawn at random, so a local event is as likely on "
    "either side, and the interval allows for it.",
    "chosen": "No saved design shows that the regions were drawn at random, so they count as "
    "chosen. A local promotion, rival or storm during the test would pass for the ads.",
}


def _verdict(result: Figures) -> str:
    if result.lift is None:
        return "The test says nothing about the ads."
    interval, lift = f"{percent(result.level)} interval", word(result.lift, Unit.LIFT)
    said = f"The lift is {lift.figure} ({interval} {lift.interval})."
    if result.roas:
        roas = word(result.roas, Unit.RATIO)
        said = (
            f"The return on spend is {roas.figure} ({interval} {roas.interval}), from a lift of "
            f"{lift.figure}."
        )
    if result.basis == "chosen":
        said += " This assumes that nothing but the ads set the chosen regions apart."
    return said


def _money_rows(result: Figures) -> list[Row]:
    figures = [
        ("roas", "Return on spend", Unit.RATIO),
        ("profit", profit_label(result.margin), result.money_unit),
        ("cost_per_outcome", "Cost of each one added", result.money_unit),
        ("spend", "Spend saved" if result.went_dark else "Spend added", result.money_unit),
    ]
    return [
        Row(key, label, value, unit)
        for key, label, unit in figures
        if (value := getattr(result, key)) is not None
    ]


def _money(result: Figures) -> Section:
    notes = []
    unsure = "value" not in result.settings and "revenue" not in outcome_name(result.data)
    if result.roas and unsure:
        notes.append(f"'{result.data.outcome}' is taken as revenue. For a count, give --value.")
    if "spend" not in result.settings:
        notes.append("Spend is the change in the table's spend, less any that the controls shared.")
    if result.roas and result.margin:
        needed = show(1 / result.margin, Unit.RATIO)
        notes.append(f"At a margin of {percent(result.margin)}, breaking even takes {needed}.")
    drawn = [partial(charts.return_on_spend, result)] if result.roas else []
    return Section("Money", _money_rows(result), notes=notes, charts=drawn)


def _effect_rows(result: Figures) -> list[Row]:
    name, unit = outcome_name(result.data), outcome_unit(result)
    usual = "had the ads stayed on" if result.went_dark else "without the change in ads"
    return [
        Row("lift", "Lift", result.lift, Unit.LIFT),
        Row("incremental", f"Extra {name}", result.incremental, unit),
        Row("actual", f"Actual {name}", result.actual, unit, "in the treated regions"),
        Row("expected", f"Expected {name}", result.expected, unit, usual),
    ]


def _effect(result: Figures) -> Section:
    notes = [_BASES[result.basis]]
    if result.went_dark:
        notes.insert(0, "The ads were switched off. The figures say what they would have added.")
    if result.lift and result.lift.high < 0:
        meant, fix = ("on", "leave out") if result.went_dark else ("off", "give")
        notes.append(f"If the ads were switched {meant} in these regions, {fix} --went-dark.")
    drawn = [partial(charts.over_time, result), partial(charts.cumulative, result)]
    return Section("What the ads caused", _effect_rows(result), notes=notes, charts=drawn)


def _test(result: Figures) -> Section:
    length = counted(result.periods, result.data.unit)
    regions = counted(len(result.treated), "region")
    rows = [
        Row("start", "Dates", f"{result.start} to {result.last_day}", Unit.TEXT, f"({length})"),
        Row("treated", "Treated", ", ".join(result.treated), Unit.TEXT),
        Row("share", "Their share", result.share, Unit.SHARE, f"in {regions}"),
        Row("controls", "Control regions", len(result.controls), Unit.COUNT),
    ]
    drawn = [partial(charts.backtest, result)] if result.lift else []
    return Section("The test", rows, notes=data_notes(result.data), charts=drawn)


def _controls(result: Figures) -> Section:
    columns = [
        Column("name", "Region", [one.name for one in result.controls], Unit.TEXT),
        Column("weight", "Weight", [one.weight for one in result.controls], Unit.SHARE),
    ]
    note = (
        "The expected outcome follows these regions, each scaled to size. Some may weigh below 0."
    )
    table = Table("controls", columns)
    return Section("The controls", table=table, notes=[note], in_terminal=False, folded=True)


def describe(result: Figures) -> Document:
    sections, headline = [_test(result)], []
    if result.lift:
        money = [_money(result)] if result.spend else []
        sections = [*money, _effect(result), *sections, _controls(result)]
        headline = [*_money_rows(result)[:2] * bool(money), *_effect_rows(result)[:2]]
    return Document(
        title="What the ads caused, by region",
        verdict=_verdict(result),
        decision=result.decision,
        facts=[
            f"{result.start} to {result.last_day}",
            f"{len(result.treated):,} of {len(result.treated) + len(result.controls):,} regions",
            "drawn at random" if result.basis == "randomized" else "regions not drawn at random",
        ],
        checks=result.checks,
        cautions=cautions(result.checks),
        headline=headline,
        sections=sections,
        level=result.level if result.lift else None,
        settings=result.settings,
    )
