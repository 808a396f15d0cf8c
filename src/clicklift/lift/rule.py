"""When to keep and when to stop. It reads a result's plain figures, and estimates nothing.

One figure decides: the profit, or without a cost the extra revenue, or else the extra converters.
Its interval must lie on one side of zero, with room for whatever else the result rests on.
"""

from typing import Literal, NamedTuple

from clicklift.data.decision import Action
from clicklift.data.estimates import Estimate
from clicklift.data.margins import needs_margin
from clicklift.data.totals import ArmTotals
from clicklift.lift.figures import Figures
from clicklift.lift.parts.effect import Campaign
from clicklift.lift.parts.groups import Arm, Segment
from clicklift.lift.parts.money import Money

Question = Literal["profit", "revenue", "converters"]
Doubt = Literal[
    "no_conversions",
    "wide",  # the interval holds zero
    "one_converter",
    "one_user",
    "split",
    "scaled",
    "unlike",
    "value_change",
    "unfinished",
    "unplaced",
    "other_segments",
    "one_arm",
    "no_value",
    "no_margin",
]


class Subject(NamedTuple):
    """The campaign, an arm or a segment."""

    campaign: Campaign
    counts: ArmTotals
    money: Money | None
    revenue: Estimate | None
    rests_on_one_user: bool
    doubted: Doubt | None = None  # the verdict's own doubt of its change in conversions
    leaning: int | None = None  # a segment's, once the others are heard

    @property
    def converters(self) -> Estimate:
        return self.campaign.incremental_converters

    @property
    def unseen(self) -> float:
        """The extra converters that it may bring next time, past the cap of those it had."""
        effect, extra = self.campaign.effect, self.converters
        return max(effect.high * extra.low / effect.low - extra.high, 0) if effect.low else 0

    @property
    def spend(self) -> float | None:
        return self.money.spend if self.money else None

    @property
    def question(self) -> Question:
        if self.revenue is None:
            return "converters"
        return "revenue" if self.spend is None else "profit"

    @property
    def gain(self) -> Estimate:
        return (self.money and self.money.profit) or self.revenue or self.converters


class Ruling(NamedTuple):
    action: Action
    doubt: Doubt | None = None  # why it is undecided


def side_of(found: Estimate) -> int:
    return (found.low > 0) - (found.high < 0)


def _subject(campaign: Campaign, counts: ArmTotals, money: Money | None) -> Subject:
    revenue = money.incremental_revenue if money else None
    return Subject(campaign, counts, money, revenue, bool(money and money.rests_on_one_user))


def whole_of(result: Figures) -> Subject:
    found = _subject(result.campaign, result.counts, result.money)
    if result.money is None and (revenue := result.revenue):
        found = found._replace(
            revenue=revenue.incremental, rests_on_one_user=revenue.rests_on_one_user
        )
    if (doubt := result.split_doubt) and doubt.arm is None and not doubt.of_payback:
        return found._replace(doubted="split")
    return found._replace(doubted="one_converter" if result.rests_on_one_converter else None)


def arm_of(result: Figures, arm: Arm) -> Subject | None:
    if arm.campaign is None:
        return None
    doubted = result.split_doubt and result.split_doubt.arm == arm.name
    found = _subject(arm.campaign, arm.counts, arm.money)
    return found._replace(doubted="split" if doubted else None)


def segment_of(result: Figures, segment: Segment, kept: set[str]) -> Subject | None:
    """Its own counts must show it, and the policy, or else its shrunk lift, must agree."""
    if segment.raw is None or segment.campaign is None:
        return None
    found = _subject(segment.raw, segment.counts, segment.money)
    if result.policy:
        return found._replace(leaning=1 if segment.name in kept else -1)
    by_converters = found.spend is None and (found.revenue is None or result.settings.value)
    return found._replace(leaning=segment.campaign.direction) if by_converters else found


def _room(one: Subject, side: int) -> float:
    """Count the converters' worth by which the interval clears zero."""
    near = side * (one.gain.low if side > 0 else one.gain.high)
    if one.revenue is None:
        return near
    margin = (one.money.margin or 1) if one.money and one.money.profit else 1
    widths = [max(found.high - found.low, 1e-300) for found in (one.converters, one.revenue)]
    return near / margin * widths[0] / widths[1]


def _weak_point(result: Figures, one: Subject, side: int) -> Doubt | None:
    """Name what could carry the interval back to zero."""
    counts, room = one.counts, _room(one, side)
    for_each = counts.treatment_users / counts.control_users
    # A doubted change in conversions matters unless it is the spend that sinks the campaign.
    if one.doubted and side == side_of(one.converters) and (side > 0 or not one.spend):
        return one.doubted
    # A control of 5%, scaled up to match, makes an interval about a third of its true width.
    fragile = for_each > 1 or room <= one.converters.high - one.converters.low
    if fragile and result.warns("scaled_control"):
        return "scaled"
    if result.warns("covariate"):
        return "unlike"
    lost = result.lost_shares[side > 0] if result.lost_shares else 0
    if room <= lost * counts.control_converters * for_each:
        return "split"
    change = (one.money and one.money.ignored_value_change) or 0
    if room <= -side * change * counts.treatment_converters:
        return "value_change"
    if one.rests_on_one_user and one.revenue:
        near = one.gain.low if side > 0 else one.gain.high
        if side * one.revenue.median > side * near:
            return "one_user"
    # Counts move in whole steps, which lets chance cross a smooth limit too often.
    counted = one.revenue is None or result.settings.value is not None
    # Orders are lumpier, and a large one that has not come yet is the likeliest surprise.
    steps = 2 / 3 if counted else 1 if side > 0 else 1.5
    steps *= not result.settings.sequential
    if room <= max(for_each, 1) * steps + (one.unseen if counted and side < 0 else 0):
        return "one_converter"
    if one.leaning in (None, side):
        return None
    return "one_arm" if result.arms and result.policy and side < 0 else "other_segments"


def unfinished(result: Figures) -> bool:
    """Whether purchases still to come, or only brought forward, could turn the result."""
    return result.running and not result.finished_windows


def _unpriced(result: Figures, one: Subject) -> Doubt | None:
    """Name what is missing to call a gain a profit."""
    if one.spend and one.revenue is None:
        return "no_value"
    if one.spend and one.revenue and result.settings.margin is result.settings.value is None:
        return "no_margin" if needs_margin(one.spend, one.revenue.median) else None
    return None


def rule(result: Figures, one: Subject) -> Ruling:
    if not (one.counts.control_converters or one.counts.treatment_converters):
        return Ruling("undecided", "no_conversions")
    side = side_of(one.gain)
    if not side and one.money and one.money.spend_unplaced and one.revenue:
        if one.revenue.high >= 0:
            return Ruling("undecided", "unplaced")
        return rule(result, one._replace(money=None))  # harm needs no share of the spend
    if not side:
        return Ruling("undecided", "wide")
    doubt = "unfinished" if unfinished(result) else _weak_point(result, one, side)
    if doubt := doubt or (_unpriced(result, one) if side > 0 else None):
        return Ruling("undecided", doubt)
    return Ruling("keep" if side > 0 else "stop")


def policy_is_proven(result: Figures) -> bool:
    """Whether it surely beats treating no one, and everyone, with nothing in doubt."""
    policy, money = result.policy, result.money
    if not policy or not money or min(policy.profit.low, policy.gain.low) <= 0:
        return False
    kept = {choice.segment for choice in policy.keep}
    parts = [one.money for one in result.segments or () if one.name in kept and one.money]
    lucky = sum(
        p.incremental_revenue.median for p in parts if p.incremental_revenue and p.rests_on_one_user
    )
    thin = needs_margin(policy.spend, policy.profit.median + policy.spend)
    return not (
        unfinished(result)
        or result.split_doubt
        or result.warns("covariate")
        or lucky > policy.profit.low
        or (money.ignored_value_change or 0) < 0
        or (thin and result.settings.margin is result.settings.value is None)
    )
