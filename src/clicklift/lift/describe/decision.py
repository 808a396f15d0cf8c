"""Each decision's reason, in one sentence for someone with no statistics."""

from dataclasses import replace
from typing import TypeVar

from clicklift.data.decision import Decision
from clicklift.lift import rule
from clicklift.lift.describe.next_step import next_step
from clicklift.lift.figures import Figures
from clicklift.lift.rule import Subject
from clicklift.render.decisions import INVALID, Words
from clicklift.render.units import Unit, show

_Result = TypeVar("_Result", bound=Figures)

_NOT_COMPARED = Decision("undecided", "It had no control group at the time, to compare with.")


def _among(result: Figures, one: Subject, *, part: bool) -> str:
    """Say whom and what the figures are for, where that is not simply everything."""
    money, limits = one.money, ["so far"] if result.settings.sequential else []
    if result.scope:
        share = show(result.scope.share, Unit.SHARE)
        limits.append(f"among the {share} of treated users who had enough of a control group")
    if money and money.spend_in_windows and money.spend_in_windows < 0.95:
        limits.append("counting only the ads and purchases inside each user's window")
    if money and money.share_after_end:
        limits.append("if the spend was only for the test's own days")
    if money and money.kept_share:
        share = show(money.kept_share, Unit.SHARE)
        limits.append(f"if the spend was only for the {share} of treated users who were kept")
    if money and money.per_unit:
        limits.append("charging the cost per user once for each household or other unit")
    if part and money and money.spend and money.shared_by == "users":
        limits.append("if all users cost the same")
    return "".join(f"{limit}, " for limit in limits)


def with_decisions(result: _Result, unit: Unit) -> _Result:
    """Decide for the campaign, each arm and each segment, with money in this unit."""

    def decide(one: Subject | None, who: str, *, part: bool) -> Decision:
        if result.failures:
            return INVALID._replace(next_step="")
        if one is None:
            return _NOT_COMPARED
        ruling = rule.rule(result, one)
        reason = f"{_among(result, one, part=part)}{who} {Words(unit).reason(one, ruling)}."
        return Decision(ruling.action, reason[0].upper() + reason[1:])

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
    step = INVALID.next_step if result.failures else next_step(result, unit)
    return replace(result, decision=decision._replace(next_step=step))
