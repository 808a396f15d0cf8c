"""What to do after the decision: which parts to keep, and what would settle an open question."""

from collections.abc import Iterator, Sequence
from functools import partial

from clicklift.data.decision import HIGH_MARGIN
from clicklift.lift import rule
from clicklift.lift.figures import Figures
from clicklift.lift.parts.groups import Policy
from clicklift.lift.parts.money import NextTest
from clicklift.render.decisions import A_MARGIN_MAY_DECIDE, CHECK_THE_MARGIN, TO_SETTLE, rough
from clicklift.render.text import mention
from clicklift.render.units import Unit, show

_NAMED = 4


def listed(names: Sequence[str], things: str) -> str:
    if len(names) > _NAMED:
        return f"{len(names):,} of the {things}"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _segment(result: Figures, name: str) -> str:
    """A value such as 1 or true means nothing without its column."""
    bare = name.casefold() in ("true", "false", "yes", "no") or not any(map(str.isalpha, name))
    column = f"{' / '.join(result.segments[0].by)} " if bare and result.segments else ""
    return column + mention(name)


def whom(result: Figures, policy: Policy) -> str:
    """Name the kept segments, by arm."""
    by_arm: dict[str | None, list[str]] = {}
    for choice in policy.keep:
        by_arm.setdefault(choice.arm, []).append(_segment(result, choice.segment))
    if len(by_arm) == 1 and policy.share_of_users > 1 - 1e-9:
        return f"{mention(policy.keep[0].arm)} for everyone"
    return ", and ".join(
        f"{'it only' if arm is None else mention(arm)} for {listed(names, 'segments')}"
        for arm, names in by_arm.items()
    )


def margin_needed(result: Figures, policy: Policy) -> str:
    """Name the margin that a proven policy needs, where it is high and none was given."""
    needed = policy.spend / (policy.profit.low + policy.spend)
    if result.settings.margin or needed <= HIGH_MARGIN:
        return ""
    return f", and only if your margin is above {show(needed, Unit.SHARE)}"


def _parts(result: Figures, unit: Unit) -> Iterator[str]:
    """The decision is for the campaign as it ran, and a part of it may deserve another."""
    if result.policy and rule.policy_is_proven(result):
        earns = rough(result.policy.profit.median, unit)
        before = "" if result.settings.margin else " before the cost of goods"
        only_if = margin_needed(result, result.policy)
        yield f"Run {whom(result, result.policy)}{only_if}: that would earn about {earns}{before}."
        if only_if:
            yield CHECK_THE_MARGIN
        return
    overall = rule.rule(result, rule.whole_of(result)).action
    # Among many segments, chance alone singles some out.
    segments = result.segments if _differ(result) else None
    for things, parts in ("arms", result.arms), ("segments", segments):
        name = mention if things == "arms" else partial(_segment, result)
        actions = [(name(part.name), part.decision.action) for part in parts or () if part.decision]
        for action in "keep", "stop":
            names = [named for named, its in actions if its == action]
            if names and action != overall:
                yield f"{action.capitalize()} {listed(names, things)}."
            elif things == "arms" and action == "keep" and 0 < len(names) < len(actions):
                yield f"The case is clear only for {listed(names, things)}."


def _differ(result: Figures) -> bool:
    return bool(result.segments_differ and result.segments_differ.differ)


def _settled_by_parts(result: Figures) -> bool:
    """The whole's open question is moot where it is clear which of its parts to run."""
    actions = {arm.decision and arm.decision.action for arm in result.arms or ()}
    return actions == {"keep", "stop"} or rule.policy_is_proven(result)


def _another_test(test: NextTest, unit: Unit) -> str:
    days = f" over {test.days:,} days" if test.days else ""
    cost = f" and a spend of {show(test.cost, unit)}" if test.cost else ""
    times = rough(test.times, Unit.COUNT)
    size = f"about {test.users:,} more users ({times} times as many){days}{cost}"
    if test.affordable is False:
        return (
            f"No affordable test is likely to settle it: that would take {size}. Decide on other "
            "grounds, or test a bolder change."
        )
    return (
        f"A new test with {size} would probably settle it. Fix its size first, and judge it "
        "alone, at its end."
    )


def next_step(result: Figures, unit: Unit) -> str:
    whole = rule.whole_of(result)
    action, doubt = rule.rule(result, whole)
    steps, look = list(_parts(result, unit)), result.look
    if result.running and action != "undecided":
        steps.append("You may end the test now.")
    if result.running and look and doubt and (doubt == "unfinished" or doubt not in TO_SETTLE):
        steps.append(
            f"Let the test run to its planned end, on day {look.planned_days}. If that has passed, "
            "ask your analyst to say when the data end."
        )
    elif doubt in TO_SETTLE:
        steps.append(TO_SETTLE[doubt])
    elif result.next_test and not _settled_by_parts(result):
        if result.running:
            steps.append("This test may run on, since it allows for daily looks.")
        if whole.spend and whole.revenue is None:
            steps.append("Add what a converter is worth: that may decide it.")
        elif whole.spend and not whole.margin:
            steps.append(A_MARGIN_MAY_DECIDE)
        steps.append(_another_test(result.next_test, unit))
    elif action == "keep" and whole.spend is None:
        missing = "" if whole.revenue else ", and what a converter is worth"
        steps.append(f"Add the spend{missing}, to see whether it paid.")
    elif action == "keep" and whole.needs_high_margin:
        steps.append(CHECK_THE_MARGIN)
    return " ".join(dict.fromkeys(steps))
