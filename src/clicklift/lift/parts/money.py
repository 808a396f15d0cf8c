"""What the campaign was worth, and the test that would settle whether it pays."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from clicklift.data.decision import side_of
from clicklift.data.estimates import Estimate
from clicklift.lift.parts.effect import (
    UnboundedAbove,
)


@dataclass(frozen=True)
class ClickAttribution:
    """What crediting the campaign with every converting clicker, and no one else, would claim."""

    converters: int
    revenue: float | None
    roas: float | None
    profit: float | None
    cost_per_converter: Annotated[float, math.inf]


@dataclass(frozen=True, kw_only=True)
class Money:
    """A figure is None where the spend or the value that it needs was not given."""

    spend: float | None  # the part that the compared users, and their windows, answer for
    margin: float | None  # with none, profit is revenue less spend
    incremental_revenue: Estimate | None
    roas: Estimate | None
    profit: Estimate | None
    prob_profit: float | None
    cost_per_incremental_converter: UnboundedAbove | None  # where the effect may be zero
    click_attribution: ClickAttribution | None
    spend_in_windows: float | None = None  # its share, where impressions show it
    spend_unplaced: bool = False  # windows were cut, and no impressions show that share
    rests_on_one_user: bool = False
    ignored_value_change: float | None = None  # in the data's revenue per converter, under `value`
    whole_spend: float | None = None  # before the part that was not measured is set aside
    # How the spend is shared among the parts: "spend" (a column), "impressions" or "users".
    shared_by: str | None = None
    kept_share: float | None = None  # of the treated users, where the spend may have been for all
    days_seen: float = 1.0  # the share of the test's days that the conversions cover
    share_after_end: float | None = None  # of the ads, which the spend is taken not to cover
    per_unit: bool = False  # the cost per user is charged once for each household or other unit

    @property
    def direction(self) -> int:
        """+1 or -1 where the profit's interval leaves out zero, and otherwise 0."""
        return 0 if self.profit is None else side_of(self.profit)


@dataclass(frozen=True, kw_only=True)
class NextTest:
    """A new test, judged alone and once, that would probably settle an undecided result."""

    question: Literal["profit", "effect"]
    chance: float  # that it ends in keep or stop, over all that the lift may be
    users: int  # in both arms
    times: float  # as many as this test compared
    days: int | None  # at this test's pace of entry
    cost: float | None  # its spend
    affordable: bool | None  # None where that turns on a cost or a value that is unknown
    score: float  # this test's distance from break-even, in standard errors
