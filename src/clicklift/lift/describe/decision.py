"""Each decision's reason, in one sentence for someone with no statistics."""

import math
from dataclasses import replace
from typing import TypeVar

from clicklift.data.decision import Decision
from clicklift.data.estimates import Estimate
from clicklift.lift import rule
from clicklift.lift.describe.next_step import next_step, rough
from clicklift.lift.figures import Figures
from clicklift.lift.rule import Doubt, Ruling, Subject
from clicklift.render.units import Unit, show, word

_Result = TypeVar("_Result", bound=Figures)

_BUT: dict[Doubt | None, str] = {
    "one_converter": "one converter more or less could change that",
    "one_user": "that rests on one customer, or very few, who spent far more than the rest",
    "split": "the groups' sizes are a little off a round split, and lost users could explain it",
    "scaled": "the control group's figures look scaled up, which would explain it",
    "unlike": "the groups differed before the test began, which could explain it",
    "value_change": "that takes all converters to be worth the same, and the data show otherwise",
    "unfinished": "purchases are still coming in, and ads may only have changed when people buy",
    "one_arm": "its best arm alone may well pay",
    "other_segments": "beside the other segments' results that may well be luck",
}
_INVALID = Decision(
    "invalid", "The test failed a check of its data, so its figures cannot be trusted."
)
_MEND = "Do not act on it. Ask your analyst to mend the cause, and to analyze again."
_NOT_COMPARED = Decision("undecided", "It had no control group at the time, to compare with.")


def about(found: Estimate, unit: Unit, what: str = "") -> str:
    """Write the size of a gain or loss whose sign is said in words."""
    if found.median < 0:
        found = Estimate(-found.median, -found.high, -found.low)
    figure, per, interval = word(found, unit)
    return " ".join(filter(None, ["about", figure, per, what, f"(likely {interval})"]))


def _converters(extra: Estimate) -> str:
    return about(extra, Unit.COUNT, f"{'extra' if extra.median >= 0 else 'fewer'} converters")


def _revenue(extra: Estimate, unit: Unit) -> str:
    return about(extra, unit, f"{'more' if extra.median >= 0 else 'less'} revenue")


def _finding(one: Subject, unit: Unit) -> str:
    """Say what an interval that leaves out zero shows."""
    spend, money = rough(one.spend or 0, unit), one.money
    if one.revenue is None:
        return f"brought {_converters(one.converters)}"
    if not (money and money.profit and money.direction):
        return f"brought {_revenue(one.revenue, unit)}"
    if money.direction < 0:
        return f"lost {about(money.profit, unit)} on a spend of {spend}"
    if money.margin:
        return f"made a profit of {about(money.profit, unit)} on a spend of {spend}"
    return f"brought {_revenue(one.revenue, unit)} for a spend of {spend}"


def _proviso(result: Figures, one: Subject, unit: Unit) -> str:
    """Say what must hold for a gain to pay, by the low end of its interval."""
    margin = result.settings.margin
    if one.spend == 0:
        return "" if one.revenue else ", at no cost"
    if one.revenue is None and one.money and (each := one.money.cost_per_incremental_converter):
        return f", so it pays if each is worth more than {show(each.high, unit)} in profit"
    if one.revenue is None:
        fewest = rough(one.converters.low, Unit.COUNT)
        return f", so it pays if it cost less than the profit on {fewest} of them"
    if one.spend is None:
        most = rough(one.revenue.low * (margin or 1), unit)
        return f", so it pays if it cost less than {'' if margin else 'your margin on '}{most}"
    needed = show(one.spend / one.revenue.low, Unit.SHARE)
    return "" if margin else f", so it pays if your margin is above {needed}"


def _open(one: Subject, unit: Unit) -> str:
    low, high = (rough(abs(end), unit) for end in one.gain[1:])
    if one.question == "profit":
        best = f"a profit of {high}" if one.money and one.money.margin else f"a gain of {high}"
        return (
            f"may or may not have paid for its spend of {rough(one.spend or 0, unit)}: the result "
            f"lies between a loss of {low} and {best}"
        )
    if one.question == "revenue":
        did = "raised conversions, but " if one.converters.low > 0 else ""
        return f"{did}may have brought no extra revenue: between {low} less and {high} more"
    fewer, more = (rough(abs(end), Unit.COUNT) for end in one.converters[1:])
    each = one.money.cost_per_incremental_converter if one.money else None
    if one.spend and each and 0 < each.low < math.inf:
        spend, least = rough(one.spend, unit), rough(each.low, unit)
        return f"may have done nothing for {spend}: each extra converter cost at least {least}"
    return f"may have done nothing: it brought between {fewer} fewer converters and {more} more"


def _said(result: Figures, one: Subject, ruling: Ruling, unit: Unit) -> str:
    match ruling:
        case _, "no_conversions":
            return "has no conversions yet in either group, so nothing can be said of it"
        case _, "wide":
            return _open(one, unit)
        case _, "unplaced":
            return (
                "has not been shown to pay, but may be charged for ads whose effect came too late "
                "to be counted"
            )
        case ("keep", _) | (_, "no_value" | "no_margin"):
            proviso = _proviso(result, one, unit)
            if ruling.doubt:
                proviso = proviso.replace("so it pays if", "but is sure to pay only if")
            return _finding(one, unit) + proviso
        case "stop", _:
            return _finding(one, unit)
    return f"seems to have {_finding(one, unit)}, but {_BUT[ruling.doubt]}"


def _among(result: Figures, one: Subject, *, part: bool) -> str:
    """Say whom and what the figures are for, where that is not simply everything."""
    money, limits = one.money, ["so far"] if result.settings.sequential else []
    if result.scope:
        share = show(result.scope.share, Unit.SHARE)
        limits.append(f"among the {share} of treated users who had enough of a control group")
    if money and money.spend_in_windows and money.spend_in_windows < 0.95:
        limits.append("counting only the ads and purchases inside each user's window")
    if part and money and money.spend and money.shared_by == "users":
        limits.append("if all users cost the same")
    return "".join(f"{limit}, " for limit in limits)


def _decision(
    result: Figures, one: Subject | None, who: str, unit: Unit, *, part: bool
) -> Decision:
    if one is None:
        return _NOT_COMPARED
    ruling = rule.rule(result, one)
    reason = f"{_among(result, one, part=part)}{who} {_said(result, one, ruling, unit)}."
    return Decision(ruling.action, reason[0].upper() + reason[1:])


def with_decisions(result: _Result, unit: Unit) -> _Result:
    """Decide for the campaign, each arm and each segment, with money in this unit."""
    invalid = _INVALID if result.failures else None

    def decide(one: Subject | None, who: str, *, part: bool) -> Decision:
        return invalid or _decision(result, one, who, unit, part=part)

    shared = not isinstance(result.settings.spend, dict)
    kept = {choice.segment for choice in result.policy.keep} if result.policy else set()
    arms = result.arms and tuple(
        replace(arm, decision=decide(rule.arm_of(result, arm), "this arm", part=shared))
        for arm in result.arms
    )
    segments = result.segments and tuple(
        replace(one, decision=decide(rule.segment_of(result, one, kept), "this segment", part=True))
        for one in result.segments
    )
    result = replace(result, arms=arms, segments=segments)
    decision = decide(rule.whole_of(result), "the campaign", part=False)
    step = _MEND if invalid else next_step(result, unit)
    return replace(result, decision=decision._replace(next_step=step))
