"""Each arm and each segment, and the choice among them."""

from dataclasses import dataclass

from clicklift.data.decision import Decision
from clicklift.data.estimates import Estimate
from clicklift.data.totals import ArmTotals
from clicklift.lift.parts.effect import (
    Campaign,
)
from clicklift.lift.parts.money import Money


@dataclass(frozen=True)
class Arm:
    """An estimate is None where the arms that it compares never entered together.

    The intervals, and the chance of a gain, allow for the number of arms.
    """

    name: str
    counts: ArmTotals
    campaign: Campaign | None
    prob_best: float | None  # among the treatment arms
    money: Money | None = None
    decision: Decision | None = None


@dataclass(frozen=True)
class Segment:
    """The estimates are None where the segment's arms cannot be compared."""

    name: str
    by: dict[str, str]
    counts: ArmTotals
    campaign: Campaign | None  # shrunk
    raw: Campaign | None
    money: Money | None = None  # from its own counts, so that the segments add up
    decision: Decision | None = None


@dataclass(frozen=True)
class SegmentsDiffer:
    p_value: float  # of one lift for all
    differ: bool  # at the analysis's level


@dataclass(frozen=True, kw_only=True)
class Targeting:
    """The targeted segments against the rest."""

    segments: tuple[str, ...]
    chosen_by: str  # "user" or "click_rate"
    share_of_users: float
    targeted: Campaign
    rest: Campaign
    effect_difference: Estimate  # per user
    prob_gains_more: float | None  # None with `sequential`
    # Of the incremental converters: no ends where their total may be zero, and None for a loss.
    share_kept: Estimate | None
    share_lost: Estimate | None


@dataclass(frozen=True)
class Choice:
    segment: str
    arm: str | None  # None where there is only one treatment arm


@dataclass(frozen=True, kw_only=True)
class Policy:
    """Whom to treat, and what that earns on as many users as the test treated."""

    keep: tuple[Choice, ...]
    share_of_users: float
    spend: float
    profit: Estimate  # against treating no one, less what choosing the winners flatters
    profit_as_tested: Estimate  # of treating everyone, with the test's mix of arms
    gain: Estimate  # the first less the second
