"""The fields of a regional test's plan and of its analysis, apart from how they are worded."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

from clicklift.data.checks import Check
from clicklift.data.decision import Decision
from clicklift.data.estimates import Estimate
from clicklift.render.result import Result

Basis = Literal["randomized", "chosen"]
Unbounded = Annotated[float, math.inf]


class Data(NamedTuple):
    """What was read. `unit` is the time that a row covers, such as a day or a week."""

    outcome: str  # the column's name
    unit: str
    first_day: str
    history: int  # in units
    summed_rows: int  # of orders, or 0
    left_out: list[str]
    date_column: str = ""  # its name, which may say that a date ends its period


class Length(NamedTuple):
    weeks: int
    periods: int
    detectable_lift: Unbounded
    expected: float  # the treated regions' outcome, at their recent rate
    spend: Unbounded | None  # that causes the detectable lift, at the stated return


@dataclass(frozen=True, kw_only=True, repr=False)
class PlanFigures(Result):
    treated: list[str]
    share: float
    weeks: int
    lengths: list[Length]
    regions: list[str]
    sizes: list[float]  # each region's share of the outcome
    last_day: str
    data: Data
    level: float
    power: float
    roas: float | None
    settings: dict[str, Any]
    checks: tuple[Check, ...]
    draws: list[str]  # each set that might have been drawn, as a 0 or a 1 for each region


class Period(NamedTuple):
    """The treated regions on one date."""

    date: str
    actual: float
    expected: float
    cumulative: Estimate | None  # the incremental outcome so far, in the test


class PastWindow(NamedTuple):
    """A stretch of the history, analyzed as if it had been the test."""

    start: str
    error: float  # actual over expected, less 1


class Control(NamedTuple):
    name: str
    weight: float  # its part in the expected outcome


@dataclass(frozen=True, kw_only=True, repr=False)
class Figures(Result):
    basis: Basis
    went_dark: bool
    decision: Decision
    lift: Estimate | None = None  # over the outcome without the ads
    incremental: Estimate | None = None
    late_incremental: float = 0  # roughly, just after an end that the spend or the design set
    spend: float | None = None  # added in the treated regions, or saved there
    roas: Estimate | None = None
    profit: Estimate | None = None
    cost_per_outcome: Estimate | None = None
    actual: float
    expected: Estimate | None = None  # had nothing been switched
    start: str
    last_day: str
    periods: int
    treated: list[str]
    share: float
    controls: list[Control]
    series: list[Period]
    backtest: list[PastWindow]
    backtest_periods: int
    data: Data
    level: float
    value: float | None
    may_be_a_count: bool = False  # the outcome was taken for money, and nothing shows that it is
    margin: float | None
    settings: dict[str, Any]
    checks: tuple[Check, ...]
