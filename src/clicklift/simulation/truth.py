"""The true figures behind each form of simulated data."""

from functools import partial
from typing import Annotated, NamedTuple

from clicklift.data.plain import MAY_BE_NULL
from clicklift.render.charts import MOST_INTERVALS, Axis, Guide, Interval, IntervalChart
from clicklift.render.document import Column, Row, Section, Table
from clicklift.render.units import Unit, show

Figures = Annotated[dict[str, float], MAY_BE_NULL]  # a share of no effect is NaN


class SegmentTruth(NamedTuple):
    name: str
    effect: float
    lift: float


class ExperimentTruth(NamedTuple):
    """True values, under the names that `analyze` gives their estimates."""

    campaign: Figures
    exposed: Figures
    click_rate: float
    baseline_ratio: Annotated[float, MAY_BE_NULL]
    clickers: Figures
    non_clickers: Figures
    segments: list[SegmentTruth]

    def summary(self) -> str:
        return _lift_in_words(self.campaign["lift"])

    def section(self) -> Section:
        units = {"lift": Unit.LIFT, "effect": Unit.EFFECT, "incremental_converters": Unit.COUNT}
        groups = {
            "campaign": ("Campaign", self.campaign),
            "clickers": ("Clicker", self.clickers),
            "non_clickers": ("Non-clicker", self.non_clickers),
        }
        rows = [
            Row(f"truth.{group}.{key}", f"{label} {key.replace('_', ' ')}", figures[key], unit)
            for group, (label, figures) in groups.items()
            for key, unit in units.items()
            if key in figures
        ]
        rows.append(Row("truth.click_rate", "Click rate", self.click_rate, Unit.RATE))
        rows.append(Row("truth.baseline_ratio", "Baseline ratio", self.baseline_ratio, Unit.RATIO))
        lifts = [(label, figures["lift"]) for label, figures in groups.values()]
        lifts += [(segment.name, segment.lift) for segment in self.segments]
        chart = partial(_truth_chart, Axis("Lift", Unit.LIFT), lifts, self.summary())
        return Section("The truth", rows, charts=[chart])


class AdTruth(NamedTuple):
    name: str
    rate: float  # averaged over the ad's impressions
    last_rate: float


class ReportTruth(NamedTuple):
    best_ad: str
    ads: list[AdTruth]

    def summary(self) -> str:
        return f"The highest true click rate is that of {self.best_ad}."

    def section(self) -> Section:
        names, rates, last_rates = zip(*self.ads, strict=True)
        columns = [
            Column("name", "Ad", names, Unit.TEXT),
            Column("rate", "Click rate", rates, Unit.RATE),
            Column("last_rate", "On the last day", last_rates, Unit.RATE),
        ]
        order = sorted(range(len(rates)), key=lambda ad: -rates[ad])
        ranked = [(names[ad], rates[ad]) for ad in order[:MOST_INTERVALS]]
        chart = partial(_truth_chart, Axis("Click rate", Unit.RATE), ranked, self.summary())
        return Section("The truth", table=Table("ads", columns, order), charts=[chart])


class OneTruth(NamedTuple):
    name: str
    lift: float
    incremental_converters: float


class CollectionTruth(NamedTuple):
    """True values, under the names that `review` gives their estimates."""

    typical_lift: float
    incremental_converters: float
    factor: Annotated[float, MAY_BE_NULL]
    tests: list[OneTruth]

    def summary(self) -> str:
        return f"The true typical lift is {show(self.typical_lift, Unit.LIFT)}."

    def section(self) -> Section:
        total = self.incremental_converters
        rows = [
            Row("truth.typical_lift", "Typical lift", self.typical_lift, Unit.LIFT),
            Row("truth.incremental_converters", "Extra converters", total, Unit.COUNT),
            Row("truth.factor", "Caused per claimed", self.factor, Unit.RATIO),
        ]
        lifts = [(test.name, test.lift) for test in self.tests[:MOST_INTERVALS]]
        chart = partial(_truth_chart, Axis("Lift", Unit.LIFT), lifts, self.summary())
        return Section("The truth", rows, charts=[chart])


class PanelTruth(NamedTuple):
    """True values, under the names that `geo analyze` gives their estimates."""

    lift: float
    incremental: float
    spend: float
    treated: list[str]

    def summary(self) -> str:
        return _lift_in_words(self.lift)

    def section(self) -> Section:
        rows = [
            Row("truth.lift", "Lift", self.lift, Unit.LIFT),
            Row("truth.incremental", "Extra revenue", self.incremental, Unit.MONEY),
            Row("truth.spend", "Spend", self.spend, Unit.MONEY),
        ]
        lifts = [("Treated regions", self.lift)]
        chart = partial(_truth_chart, Axis("Lift", Unit.LIFT), lifts, self.summary())
        return Section("The truth", rows, charts=[chart])


Truth = ExperimentTruth | ReportTruth | CollectionTruth | PanelTruth


def _lift_in_words(lift: float) -> str:
    return f"The true lift is {show(lift, Unit.LIFT)}." if lift else "There is no true lift."


def _truth_chart(axis: Axis, values: list[tuple[str, float]], summary: str) -> IntervalChart:
    return IntervalChart(
        name="truth",
        title=f"The true {axis.label.lower()}",
        description=summary,
        axis=axis,
        intervals=[Interval(*pair) for pair in values],
        guides=[Guide(0, "")],
    )
