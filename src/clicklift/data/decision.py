"""When to keep and when to stop: the one rule for a campaign, an arm, a segment or regions.

One figure decides: the profit, or without a cost the extra revenue, or else the extra outcomes. Its
interval must lie on one side of zero, and nothing else may be able to explain that.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from clicklift.data.estimates import Estimate

HIGH_MARGIN = 2 / 3  # few goods leave more of their price

Action = Literal["keep", "stop", "undecided", "invalid"]
Doubt = Literal[
    "wide",  # the interval holds zero
    "no_value",
    "no_margin",
    "may_be_a_count",  # of regions
    "late_sales",  # likewise
    # The rest are of users.
    "no_conversions",
    "one_converter",
    "one_user",
    "split",
    "scaled",
    "unlike",
    "value_change",
    "unclaimed",  # by the verdict
    "unfinished",
    "unplaced",
    "others_spend",
    "unseen_days",
    "other_segments",
    "one_arm",
]


class Decision(NamedTuple):
    """An action, with its reason in one plain sentence."""

    action: Action
    reason: str
    next_step: str = ""  # a sentence too, where the action alone does not say it


class Ruling(NamedTuple):
    action: Action
    doubt: Doubt | None = None  # why it is undecided


def side_of(found: Estimate) -> int:
    """Return +1 or -1 where the interval leaves out zero, and otherwise 0."""
    return (found.low > 0) - (found.high < 0)


def scaled(found: Estimate, times: float, less: float = 0) -> Estimate:
    return Estimate(*(value * times - less for value in found))


def cost_per(extra: float, spend: float) -> float:
    return spend / extra if extra > 0 else math.inf


@dataclass(frozen=True)
class Stakes:
    """What some ads brought and what they cost, as far as each is known."""

    extra: Estimate  # converters, or the outcome of regions
    revenue: Estimate | None
    spend: float | None
    margin: float | None  # with none, profit is revenue less spend
    unplaced: bool = False  # some unknown part of the spend had effects that were not measured
    value_given: bool = False  # by the user, who may have taken the cost of goods off already

    def _return(self, times: float, less: float = 0) -> Estimate | None:
        found = self.revenue and scaled(self.revenue, times, less)
        return found._replace(high=math.inf) if found and self.unplaced else found

    @property
    def roas(self) -> Estimate | None:
        return self._return(1 / self.spend) if self.spend else None

    @cached_property
    def profit(self) -> Estimate | None:
        return None if self.spend is None else self._return(self.margin or 1, self.spend)

    @property
    def cost_each(self) -> Estimate | None:
        if self.spend is None:
            return None
        median, high, low = (cost_per(extra, self.spend) for extra in self.extra)
        return Estimate(median, 0.0 if self.unplaced else low, high)

    @property
    def gain(self) -> Estimate:
        """The figure that decides."""
        return self.profit or self.revenue or self.extra

    @property
    def side(self) -> int:
        return side_of(self.gain)

    @property
    def needs_high_margin(self) -> bool:
        """Whether, with no margin given, only a rare one would make sure that it pays."""
        least = None if self.margin else self.revenue
        return bool(least and (self.spend or 0) > HIGH_MARGIN * least.low)

    def ruling(self, doubt: Doubt | None = None) -> Ruling:
        """Take whatever else could explain a clear figure."""
        if not self.side:
            return Ruling("undecided", "wide")
        if doubt:
            return Ruling("undecided", doubt)
        if self.side < 0:
            return Ruling("stop")
        if self.spend and self.revenue is None:
            return Ruling("undecided", "no_value")
        sales = None if self.margin or self.value_given else self.revenue
        if sales and (self.spend or 0) > HIGH_MARGIN * sales.median:
            return Ruling("undecided", "no_margin")
        return Ruling("keep")
