"""What `plan` returns."""

from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Annotated, Literal, NamedTuple

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.data.checks import Check
from clicklift.data.estimates import Estimate
from clicklift.data.plain import MAY_BE_NULL
from clicklift.parse.headers import counted
from clicklift.planning.parts import ClickerOutlook, Settlement
from clicklift.render.charts import Axis, Curve, CurveChart, Guide, Interval, IntervalChart, Point
from clicklift.render.document import Document, Row, Section
from clicklift.render.result import Result
from clicklift.render.units import Unit, percent, show

USUAL_POWER = 0.8
_ASSURANCE = "Chance of detecting anything"

Sought = Literal["users", "lift", "power"]


class Cost(NamedTuple):
    """What the ads cost."""

    campaign: float
    placebo: float
    total: float
    frequency: float | None  # None for a cost per user


class PowerAt(NamedTuple):
    users: int
    power: float


class PastLifts(NamedTuple):
    """What a review expects of a campaign of the planned size."""

    tests: int
    lift: Estimate
    prob_as_large: float  # as the planned lift
    prob_detects_gain: float  # the part of the assurance that is not harm


def _smoothed(curve: tuple[PowerAt, ...]) -> tuple[Floats, Floats]:
    """Fill in between the sizes. Power's normal score is nearly a line in the root of the users."""
    normal = NormalDist()
    known, powers = np.array(curve).T
    sizes = np.union1d(np.geomspace(known[0], known[-1], 40).round(), known)
    scores = [normal.inv_cdf(power) for power in powers.clip(1e-9, 1 - 1e-9)]
    between = np.interp(np.sqrt(sizes), np.sqrt(known), scores)
    return sizes, np.array([normal.cdf(score) for score in between])


@dataclass(frozen=True, kw_only=True, repr=False)
class Plan(Result):
    """A test's users, lift and power, and what follows from them. Converters are expected ones."""

    kind = "plan"
    finite = True

    users: int
    power: float
    lift: float
    solved_for: Sought
    conversion_rate: float
    treatment_share: float
    level: float
    control_users: int
    treatment_users: int
    control_converters: float
    treatment_converters: float
    incremental_converters: float
    days: int | None
    cost: Cost | None
    clickers: Annotated[ClickerOutlook | None, MAY_BE_NULL]
    checks: tuple[Check, ...]
    # Release 0.1 saved neither of these.
    settings: dict[str, object] = field(default_factory=dict, compare=False)
    power_curve: tuple[PowerAt, ...] = ()
    assurance: float | None = None  # the power, averaged over the lifts of past tests
    history: PastLifts | None = None
    planned_days: int | None = None  # with a look on each
    variance_ratio: float = 1
    settlement: Settlement | None = None

    def document(self) -> Document:
        headline = [
            self._row("users", "Users, both arms", Unit.COUNT),
            self._row("lift", "Lift to detect", Unit.LIFT),
            self._row("power", "Power", Unit.PROBABILITY),
            *([self._row("assurance", _ASSURANCE, Unit.PROBABILITY)] if self.history else []),
            *([self._row("days", "Days of entry", Unit.COUNT)] if self.days else []),
        ]
        if self.cost:
            headline.append(Row("cost.total", "Cost of the ads", self.cost.total, self.money_unit))
        side = "above" if self.lift > 0 else "below"
        when = "looking once, at the end"
        if days := self.planned_days:
            when = f"on any day, with --sequential --planned-days {days}"
        meaning = (
            f"Power is the chance that the {percent(self.level)} interval from analyze lies "
            f"{side} zero, {when}."
        )
        if days and self.days and days > self.days:
            meaning += (
                f" The last users to enter then have {counted(days - self.days, 'day')} to convert."
            )
        if self.variance_ratio < 1:
            meaning += (
                f" It supposes that adjustment leaves {self.variance_ratio:.0%} of the variance."
            )
        chart = self._power_chart if self.power_curve else self._planned_power_chart
        sections = [
            Section("Power", notes=[meaning], charts=[chart]),
            *([self._history(self.history)] if self.history else []),
            self._arms(),
            *([self._cost(self.cost)] if self.cost else []),
            *([self.clickers.section()] if self.clickers else []),
        ]
        verdict = self._verdict() + self._caveat()
        if settles := self.settlement:
            # The power to detect one given lift is then a detail, and no second answer.
            sections[0] = replace(sections[0], lead=verdict)
            sections = [
                settles.section(self.money_unit),
                *(replace(s, folded=True) for s in sections),
            ]
            verdict, headline = settles.verdict(self.money_unit), settles.headline(self.money_unit)
        return Document(
            title="Test plan",
            verdict=verdict,
            checks=self.checks,
            headline=headline,
            sections=sections,
            settings=self.settings,
        )

    def _row(self, key: str, label: str, unit: Unit) -> Row:
        return Row(key, label, getattr(self, key), unit)

    def _verdict(self) -> str:
        lift, chance = show(self.lift, Unit.LIFT), show(self.power, Unit.PROBABILITY)
        users = f"{self.users:,} users"
        if self.days:
            users += f" ({self.days:,} {'day' if self.days == 1 else 'days'})"
        if self.solved_for == "users":
            return f"You need {users} to detect a lift of {lift} in {chance} of tests."
        if self.solved_for == "lift":
            return f"With {users}, the smallest lift that {chance} of tests detect is {lift}."
        return f"With {users}, {chance} of tests detect a lift of {lift}."

    def _caveat(self) -> str:
        if self.assurance is None:
            return ""
        chance = show(self.assurance, Unit.PROBABILITY)
        return f" Judging by past tests, its chance of detecting anything is {chance}."

    def _history(self, past: PastLifts) -> Section:
        planned = f"Chance that it is {show(self.lift, Unit.LIFT)} or beyond"
        gain = "Chance of detecting a gain"
        rows = [
            Row("history.lift", "Lift to expect", past.lift, Unit.LIFT),
            Row("history.prob_as_large", planned, past.prob_as_large, Unit.PROBABILITY),
            self._row("assurance", _ASSURANCE, Unit.PROBABILITY),
            Row("history.prob_detects_gain", gain, past.prob_detects_gain, Unit.PROBABILITY),
        ]
        note = (
            "Power supposes that the lift is the planned one. These chances suppose that the "
            f"campaign is like the {past.tests:,} that were reviewed."
        )
        return Section("Judging by past tests", rows, notes=[note])

    def _arms(self) -> Section:
        rows = [
            self._row("control_users", "Control users", Unit.COUNT),
            self._row("treatment_users", "Treatment users", Unit.COUNT),
            self._row("conversion_rate", "Conversion rate without the ad", Unit.RATE),
            self._row("control_converters", "Control converters", Unit.COUNT),
            self._row("treatment_converters", "Treatment converters", Unit.COUNT),
            self._row("incremental_converters", "Extra converters", Unit.COUNT),
        ]
        return Section("What to expect", rows)

    def _cost(self, cost: Cost) -> Section:
        rows = [
            Row("cost.campaign", "Campaign ads", cost.campaign, self.money_unit),
            Row("cost.placebo", "Placebo ads", cost.placebo, self.money_unit),
            Row("cost.total", "Total", cost.total, self.money_unit),
            Row("cost.frequency", "Impressions per user", cost.frequency, Unit.COUNT),
        ]
        if cost.frequency is None:
            return Section("Cost", rows[:1])
        note = "With ghost ads or a plain holdout there are no placebo ads to pay for."
        return Section("Cost", rows, notes=[note])

    def _planned_power_chart(self) -> IntervalChart:
        return IntervalChart(
            name="power",
            title=f"The chance of detecting a lift of {show(self.lift, Unit.LIFT)}",
            description=self._verdict(),
            axis=Axis("Power", Unit.PROBABILITY),
            intervals=[Interval(f"{self.users:,} users", self.power)],
            guides=[Guide(0, ""), Guide(USUAL_POWER, f"{percent(USUAL_POWER)} power")],
        )

    def _power_chart(self) -> CurveChart:
        sizes, powers = _smoothed(self.power_curve)
        start, planned, end = (
            show(p, Unit.PROBABILITY) for p in (powers[0], self.power, powers[-1])
        )
        return CurveChart(
            name="power",
            title=f"The chance of detecting a lift of {show(self.lift, Unit.LIFT)}",
            description=(
                f"Power is {start} with {sizes[0]:,.0f} users, {planned} with the planned "
                f"{self.users:,}, and {end} with {sizes[-1]:,.0f}."
            ),
            x=Axis("Users in both arms", Unit.COUNT, log=True),
            y=Axis("Power", Unit.PROBABILITY),
            curves=[Curve("Power", sizes, powers)],
            y_guides=[Guide(USUAL_POWER, f"{percent(USUAL_POWER)} power")],
            points=[Point("This plan", self.users, self.power)],
        )
