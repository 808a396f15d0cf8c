"""A review's figures. They are plain data, and their fields are the JSON's keys."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from clicklift.data.checks import Check
from clicklift.data.estimates import Estimate
from clicklift.data.history import LiftPrior, PastCounts
from clicklift.data.labels import Labels

Answer = Literal["yes", "no", "cannot_tell"]


class ReviewedTest(NamedTuple):
    """A test, or a campaign with no control, whose figures are `predicted`."""

    name: str
    group: str | None
    predicted: bool
    lift: Estimate | None  # shrunk; None where only a claim is known of a campaign
    incremental_converters: Estimate | None  # shrunk; None for a regional test
    raw_lift: Estimate | None = None
    raw_incremental_converters: Estimate | None = None
    raw_incremental_revenue: Estimate | None = None
    counts: PastCounts | None = None
    shares_control_with: str | None = None  # the first other such test
    counts_as: float | None = None  # of an independent test
    treatment_converters: float | None = None
    clicker_converters: float | None = None
    attributed: float | None = None
    spend: float | None = None
    start: str | None = None
    end: str | None = None
    channel: str | None = None
    spend_unplaced: bool = False  # as in its own result, whose return has no upper end

    @property
    def lucky(self) -> bool:
        """Whether it is a win on its own, and not in the light of the others."""
        return bool(self.raw_lift and self.lift and self.raw_lift.low > 0 >= self.lift.low)


class LeftOut(NamedTuple):
    name: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Claims:
    """Incremental converters for each one claimed, over the tests whose claims are known."""

    claimed_by: Literal["clicks", "platform"]
    tests: int
    claimed: float
    incremental_converters: Estimate
    factor: Estimate
    new_campaign_factor: Estimate
    predict_lift: Answer
    bayes_factor: float  # for their predicting it


@dataclass(frozen=True, kw_only=True)
class Spending:
    """Over the tests whose spend is known. Revenue is over those whose value is known too."""

    tests: int
    spend: float
    cost_per_incremental_converter: Annotated[Estimate, math.inf] | None
    valued_tests: int
    valued_spend: float
    incremental_revenue: Estimate | None
    roas: Estimate | None
    spend_unplaced: bool = False  # in some test, so the return may be higher and the cost lower


@dataclass(frozen=True, kw_only=True, repr=False)
class Findings:
    """What some tests show together."""

    test_count: int
    typical_lift: Estimate  # the median campaign's, at the median size
    spread: Estimate  # of true log lifts; for a normal shape, their standard deviation
    next_test: Estimate
    prob_next_positive: float
    prob_large_lift_less: float  # from an even chance
    incremental_converters: Estimate | None  # the plain sum; None for regional tests alone
    money: Spending | None
    clicks: Claims | None  # the platform's, if there are no others
    platform: Claims | None  # only where both are given
    incremental_revenue: Estimate | None = None  # over the tests that have one, with spend or not
    revenue_tests: int = 0


@dataclass(frozen=True, kw_only=True)
class Group(Findings):
    name: str
    prob_highest: float  # typical lift


@dataclass(frozen=True, kw_only=True, repr=False)
class Figures(Findings, Labels):
    """All that a review found, and all that its displays need."""

    verdict: str
    checks: tuple[Check, ...]
    level: float
    by: str | None
    groups: tuple[Group, ...] | None
    left_out: tuple[LeftOut, ...]
    tests: tuple[ReviewedTest, ...]
    prior: LiftPrior
