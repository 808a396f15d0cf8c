"""The campaign's effect, and what it rests on."""

import math
from dataclasses import dataclass
from typing import Annotated

from clicklift.data.decision import side_of
from clicklift.data.estimates import Estimate
from clicklift.data.totals import ArmTotals

UnboundedAbove = Annotated[Estimate, math.inf]


@dataclass(frozen=True)
class Compared:
    """The counts that the estimates rest on, once the arms are weighted to match."""

    control_converters: float
    control_users: float
    treatment_converters: float
    treatment_users: float
    clicker_converters: float
    clickers: float
    stands_for: float  # treated users for each one counted
    # The converters before entry among clickers and non-clickers, if both have some.
    converted_before: tuple[float, ...] | None
    precision: float = 1.0  # by which adjustment has multiplied the treated arm's counts


@dataclass(frozen=True)
class Rates:
    """Each arm's conversion rate, as compared."""

    control: Estimate
    treatment: Estimate


@dataclass(frozen=True)
class Campaign:
    """The treatment arm against the control."""

    effect: Estimate  # on the conversion rate
    lift: Estimate  # the effect over the control's rate
    attribution: Estimate | None  # the share of treated converters; None if there are none
    incremental_converters: Estimate
    prob_positive: float | None  # None with `sequential`: it does not survive repeated looks

    @property
    def direction(self) -> int:
        """+1 or -1 where the interval leaves out zero, and otherwise 0."""
        return side_of(self.effect)


@dataclass(frozen=True)
class Outcome:
    """One metric. The intervals of those after the first allow for their number."""

    name: str
    counts: ArmTotals
    campaign: Campaign


@dataclass(frozen=True)
class Gain:
    """What the campaign did to revenue."""

    effect: Estimate  # per treated user
    lift: UnboundedAbove | None  # None where the control's revenue may be zero or less
    incremental: Estimate

    @property
    def lean(self) -> int:
        """+1 or -1 where the interval leaves out zero, and otherwise 0."""
        return side_of(self.effect)


@dataclass(frozen=True)
class Capped(Gain):
    cap: float  # on each user's revenue


@dataclass(frozen=True)
class Revenue(Gain):
    capped: Capped | None  # None where the table sums users of unknown sizes
    # +1 or -1 where a change is clear enough to be claimed as a second try, after conversions.
    direction: int
    per_converter_change: float | None  # relative, where it is beyond doubt
    rests_on_one_user: bool


@dataclass(frozen=True)
class Unadjusted:
    campaign: Campaign
    revenue: Revenue | None


@dataclass(frozen=True)
class Adjustment:
    """A variance ratio of 0.8 is worth 1 / 0.8 times the users."""

    by: str
    variance_ratio: float  # of the effect on conversions, over the unadjusted
    revenue_variance_ratio: float | None
    unadjusted: Unadjusted


@dataclass(frozen=True)
class Look:
    """Where a test with a planned end stands."""

    day: int
    planned_days: int
    z: float  # the standard errors that today's intervals reach each way

    @property
    def is_last(self) -> bool:
        return self.day == self.planned_days


@dataclass(frozen=True)
class Scope:
    """The treated users whom the figures speak for, where the rest had little or no control."""

    share: float
    incremental_converters: Estimate | None  # with those who had little; None if there are few


@dataclass(frozen=True)
class SplitDoubt:
    """A claim holds at the observed split, and not at the usual one that it narrowly misses."""

    share: float  # treated, in the strata that are off their usual split
    usual_share: float
    arm: str | None = None  # whose claim it is, if not the whole campaign's
    of_payback: bool = False


@dataclass(frozen=True)
class Exposed:
    """The effect on the treated users whom the ad reached, if it moved no one else."""

    users: int
    share: float  # of the treated
    effect: Estimate
    lift: UnboundedAbove


@dataclass(frozen=True)
class Day:
    """The intervals are always valid, so they may be read on every day."""

    day: str
    users: int
    converters: int
    effect: Estimate
    lift: Estimate
    control_users: int | None = None
