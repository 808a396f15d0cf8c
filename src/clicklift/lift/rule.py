"""What can hold back a decision on users. It reads a result's figures, and estimates nothing.

The rule itself, which regions share, is `Stakes.ruling`.
"""

from dataclasses import dataclass, replace

from clicklift.data.decision import Doubt, Ruling, Stakes, side_of
from clicklift.data.estimates import Estimate
from clicklift.data.totals import ArmTotals
from clicklift.lift.figures import Figures
from clicklift.lift.parts.effect import Campaign
from clicklift.lift.parts.groups import Arm, Segment
from clicklift.lift.parts.money import Money


@dataclass(frozen=True, kw_only=True)
class Subject(Stakes):
    """The campaign, an arm or a segment."""

    effect: Estimate
    counts: ArmTotals
    money: Money | None
    rests_on_one_user: bool
    doubted: Doubt | None = None  # the verdict's own doubt of its change in conversions
    claimed: tuple[int, ...] = (-1, 1)  # the sides that the verdict takes
    leaning: int | None = None  # a segment's, once the others are heard

    @property
    def unseen(self) -> float:
        """The extra converters that it may bring next time, past the cap of those it had."""
        effect, extra = self.effect, self.extra
        return max(effect.high * extra.low / effect.low - extra.high, 0) if effect.low else 0


def _subject(
    result: Figures, campaign: Campaign, counts: ArmTotals, money: Money | None
) -> Subject:
    revenue = money.incremental_revenue if money else None
    unplaced = bool(money and money.spend_unplaced)
    harm = unplaced and revenue and revenue.high < 0  # needs no share of the spend
    return Subject(
        extra=campaign.incremental_converters,
        revenue=revenue,
        spend=money.spend if money and not harm else None,
        margin=money.margin if money else None,
        unplaced=unplaced,
        value_given=result.settings.value is not None,
        effect=campaign.effect,
        counts=counts,
        money=money,
        rests_on_one_user=bool(money and money.rests_on_one_user),
    )


def whole_of(result: Figures) -> Subject:
    one, revenue = _subject(result, result.campaign, result.counts, result.money), result.revenue
    if revenue and result.money is None:
        one = replace(one, revenue=revenue.incremental, rests_on_one_user=revenue.rests_on_one_user)
    doubted: Doubt | None = "one_converter" if result.rests_on_one_converter else None
    if (doubt := result.split_doubt) and doubt.arm is None and not doubt.of_payback:
        doubted = "split"
    claimed = result.campaign.direction, revenue.direction if revenue else 0
    return replace(one, doubted=doubted, claimed=claimed)


def arm_of(result: Figures, arm: Arm) -> Subject | None:
    if arm.campaign is None:
        return None
    one = _subject(result, arm.campaign, arm.counts, arm.money)
    doubted = result.split_doubt and result.split_doubt.arm == arm.name
    return replace(one, doubted="split") if doubted else one


def segment_of(result: Figures, segment: Segment, kept: set[str]) -> Subject | None:
    """Its own counts must show it, and the policy, or else its shrunk lift, must agree."""
    if segment.raw is None or segment.campaign is None:
        return None
    one = _subject(result, segment.raw, segment.counts, segment.money)
    if result.policy:
        return replace(one, leaning=1 if segment.name in kept else -1)
    by_converters = one.spend is None and (one.revenue is None or result.settings.value)
    return replace(one, leaning=segment.campaign.direction) if by_converters else one


def _room(one: Subject) -> float:
    """Count the converters' worth by which the interval clears zero."""
    near = min(abs(one.gain.low), abs(one.gain.high))
    if one.revenue is None:
        return near
    margin = (one.margin or 1) if one.profit else 1
    widths = [max(found.high - found.low, 1e-300) for found in (one.extra, one.revenue)]
    return near / margin * widths[0] / widths[1]


def _flaw(result: Figures, one: Subject, room: float, for_each: float) -> Doubt | None:
    """Name a flaw in the data that could carry the interval back to zero."""
    # A control of 5%, scaled up to match, makes an interval about a third of its true width.
    fragile = for_each > 1 or room <= one.extra.high - one.extra.low
    if fragile and result.warns("scaled_control"):
        return "scaled"
    if result.warns("covariate"):
        return "unlike"
    lost = result.lost_shares[one.side > 0] if result.lost_shares else 0
    if room <= lost * one.counts.control_converters * for_each:
        return "split"
    change = (one.money and one.money.ignored_value_change) or 0
    if room <= -one.side * change * one.counts.treatment_converters:
        return "value_change"
    return None


def _luck(result: Figures, one: Subject, room: float, for_each: float) -> Doubt | None:
    """Name a stroke of luck that the interval does not allow for."""
    side = one.side
    if one.rests_on_one_user and one.revenue:
        near = one.gain.low if side > 0 else one.gain.high
        if side * one.revenue.median > side * near:
            return "one_user"
    # Counts move in whole steps, which lets chance cross a smooth limit too often.
    counted = one.revenue is None or result.settings.value is not None
    # Orders are lumpier, and a large one that has not come yet is the likeliest surprise.
    steps = 2 / 3 if counted else 1 if side > 0 else 1.5
    if result.settings.sequential and not result.look:
        steps = 0  # an interval that holds for ever has room enough
    if room <= max(for_each, 1) * steps + (one.unseen if counted and side < 0 else 0):
        return "one_converter"
    if one.leaning in (None, side):
        return None
    return "one_arm" if result.arms and result.policy and side < 0 else "other_segments"


def _weak_point(result: Figures, one: Subject) -> Doubt | None:
    # The verdict on the effect binds the decision, unless it is the spend that sinks the campaign.
    bound = one.side > 0 or not one.spend
    if bound and one.doubted and one.side == side_of(one.extra):
        return one.doubted
    sizes = _room(one), one.counts.treatment_users / one.counts.control_users
    found = _flaw(result, one, *sizes) or _luck(result, one, *sizes)
    return found or ("unclaimed" if bound and one.side not in one.claimed else None)


def _unfinished(result: Figures) -> bool:
    """Whether purchases still to come, or only brought forward, could turn the result."""
    return result.running and not result.finished_windows


def _overcharged(one: Subject) -> Doubt | None:
    """Say if a loss rests on spend for users who were left out, or for days that were."""
    if one.side >= 0 or not (one.spend and one.money):
        return None
    users = one.money.kept_share or 1.0
    days = one.money.days_seen * (1 - (one.money.share_after_end or 0))
    if replace(one, spend=one.spend * users * days).side < 0:
        return None
    return "others_spend" if users < days else "unseen_days"


def rule(result: Figures, one: Subject) -> Ruling:
    if not (one.counts.control_converters or one.counts.treatment_converters):
        return Ruling("undecided", "no_conversions")
    if doubt := _overcharged(one):
        return Ruling("undecided", doubt)
    if one.side:
        return one.ruling("unfinished" if _unfinished(result) else _weak_point(result, one))
    return Ruling("undecided", "unplaced" if one.unplaced and one.revenue else "wide")


def policy_is_proven(result: Figures) -> bool:
    """Whether it surely beats treating no one, and everyone, with nothing but a margin in doubt."""
    policy, money = result.policy, result.money
    if not policy or not money or min(policy.profit.low, policy.gain.low) <= 0:
        return False
    kept = {choice.segment for choice in policy.keep}
    parts = [one.money for one in result.segments or () if one.name in kept and one.money]
    lucky = sum(
        p.incremental_revenue.median for p in parts if p.incremental_revenue and p.rests_on_one_user
    )
    segments = filter(None, (segment_of(result, one, kept) for one in result.segments or ()))
    return not (
        _unfinished(result)
        or any(map(_overcharged, segments))
        or result.split_doubt
        or result.warns("covariate")
        or lucky > policy.profit.low
        or (money.ignored_value_change or 0) < 0
    )
