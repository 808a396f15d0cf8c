"""The answer in one sentence, and then whatever it rests on."""

from collections.abc import Iterator, Sequence

from clicklift.lift.describe.revenue import revenue_condition, revenue_finding
from clicklift.lift.figures import Figures
from clicklift.lift.parts.effect import Look, Scope, SplitDoubt
from clicklift.lift.parts.groups import Arm
from clicklift.lift.parts.money import Money
from clicklift.render.document import check_title
from clicklift.render.text import mention
from clicklift.render.units import Unit, percent, show, word

_VERY_LIKELY = 0.95
_ARMS_NAMED = 2


def _look_condition(look: Look, *, decided: bool) -> str:
    day = f"This is day {look.day} of the {look.planned_days} planned"
    if look.is_last:
        return f"{day}, so the test is over: running it on would not keep its error rate."
    narrows = "" if decided else ", and the intervals will narrow most toward the end"
    return f"{day}{narrows}. If the test is over and its last days were quiet, give --last-day."


def _people(figure: str) -> str:
    size, change = figure.lstrip("-"), "fewer" if figure[0] == "-" else "extra"
    return f"1 {change} converter" if size in ("1", "1.0") else f"{size} {change} converters"


def _interval(result: Figures) -> str:
    always = result.settings.sequential and not result.look
    return f"{percent(result.settings.level)} {'always-valid ' if always else ''}interval"


def _finding(result: Figures) -> str:
    campaign, revenue, interval = result.campaign, result.revenue, _interval(result)
    control, treated = result.evidence.control_converters, result.evidence.treatment_converters
    so_far = " so far" if result.running else ""
    extra, lift = word(campaign.incremental_converters, Unit.COUNT), word(campaign.lift, Unit.LIFT)
    if not result.has_conversions:
        return "No conversions yet, so the test says nothing about the campaign"
    of_revenue = revenue and revenue_finding(revenue, interval, so_far)
    if of_revenue and not campaign.direction:
        return of_revenue
    # With very unequal arms, the prior alone can favour an arm in which no one converted.
    if not campaign.direction and not (treated if campaign.effect.median >= 0 else control):
        return f"Inconclusive{so_far}: there are too few conversions to compare the arms"
    people = _people(extra.figure)
    if not campaign.direction:
        return (
            f"Inconclusive{so_far}: the best estimate is {people}, but the test cannot rule out "
            f"no effect ({interval} {extra.interval})"
        )
    did = f"The campaign {'raised' if campaign.direction > 0 else 'lowered'} conversions{so_far}"
    if not control:
        return f"{did}: about {people} ({interval} {extra.interval})"
    return f"{did}: about {people}, a lift of {lift.figure} ({interval} {lift.interval})"


def _payback(money: Money, *, sequential: bool) -> str | None:
    paid, unpaid = (
        ("it made a profit", "it lost money")
        if money.margin
        else ("its extra revenue passed its spend", "it did not pay for itself")
    )
    chance = money.prob_profit
    if chance is None:
        if not money.direction:
            return None
        return ("so far " if sequential else "") + (paid if money.direction > 0 else unpaid)
    if money.direction > 0 and chance > _VERY_LIKELY:
        return f"very likely {paid} ({show(chance, Unit.PROBABILITY)})"
    if money.direction < 0 and chance < 1 - _VERY_LIKELY:
        return f"very likely {unpaid} ({show(1 - chance, Unit.PROBABILITY)})"
    return f"the chance that {paid} is {show(chance, Unit.PROBABILITY)}"


def _split_condition(doubt: SplitDoubt) -> str:
    claim = "The payback" if doubt.of_payback else "This"
    if doubt.arm is not None:
        claim = f"The result of {mention(doubt.arm)}"
    usual = f"{doubt.usual_share * 100:.3g}%"
    decimals = next((n for n in (1, 2) if f"{doubt.share * 100:.{n}f}" != usual[:-1] + ".0"), 2)
    return (
        f"{claim} holds only if the split of {doubt.share:.{decimals}%} treated was planned: if "
        f"it was meant to be {usual}, lost users could explain it, so give --treatment-share."
    )


def _scope(scope: Scope) -> str:
    said = (
        f"These figures are for the {show(scope.share, Unit.SHARE)} of treated users who had "
        "enough of a control"
    )
    if scope.incremental_converters is None:
        return f"{said}."
    total = word(scope.incremental_converters, Unit.COUNT)
    return f"{said}; counting the rest gives a rougher {_people(total.figure)} ({total.interval})."


def _arms(arms: Sequence[Arm]) -> Iterator[str]:
    """The first sentence pools the arms, and so can hide one that differs."""
    for direction, did in (1, "a gain"), (-1, "a loss"):
        names = [
            mention(arm.name)
            for arm in arms
            if arm.campaign and arm.campaign.direction == direction
        ]
        if names:
            which = " and ".join(names) if len(names) <= _ARMS_NAMED else str(len(names))
            shows = "shows" if len(names) == 1 else "show"
            yield f"Of the {len(arms)} treatment arms, {which} {shows} {did}."


def _money_conditions(money: Money) -> Iterator[str]:
    if kept_share := money.kept_share:
        yield (
            f"The spend is charged to the {show(kept_share, Unit.SHARE)} of treated users who were "
            "kept. If it was for the others too, give --cost-per-user instead."
        )
    if money.spend_unplaced:
        yield (
            "How much of the spend fell inside the users' windows is unknown, so the return may "
            "be higher: give --end in place of --window, or --impressions if ads ran all along."
        )
    if money.spend_in_windows is not None and money.spend_in_windows < 0.95:
        share = show(money.spend_in_windows, Unit.SHARE)
        yield (
            f"Money is for the {share} of the spend that fell inside the users' windows, and "
            "leaves out later purchases."
        )
    if later := money.share_after_end:
        yield (
            f"The spend is taken to stop when the test ended, though {show(later, Unit.SHARE)} of "
            "the campaign came later. If it paid for that too, give only the test's own spend."
        )
    if change := money.ignored_value_change:
        yield (
            "The money holds only if all converters are worth the same, yet the treated ones "
            f"spent {show(abs(change), Unit.SHARE)} {'more' if change > 0 else 'less'} each: "
            "leave out --value to count that."
        )
    if money.rests_on_one_user:
        yield "The revenue rests on one user, or very few, who spent far more than the rest."


def conditions(result: Figures) -> Iterator[str]:
    doubt, revenue, direction = result.split_doubt, result.revenue, result.campaign.direction
    if result.warns("covariate"):
        yield (
            "The arms differed before entry by more than chance, so the result holds only if the "
            "campaign itself changed that column."
        )
    if doubt and doubt.arm is None:
        yield _split_condition(doubt)
    if result.rests_on_one_converter:
        yield (
            "Do not act on it yet: with one converter more or less in the smaller arm, the test "
            "would be inconclusive."
        )
    if revenue and (said := revenue_condition(revenue, direction, _interval(result))):
        yield said
    if result.scope:
        yield _scope(result.scope)
    yield from _arms(result.arms or ())
    if doubt and doubt.arm is not None:
        yield _split_condition(doubt)
    if result.money:
        yield from _money_conditions(result.money)
    if result.look:
        yield _look_condition(result.look, decided=bool(direction))
    if result.running and direction:
        yield (
            "Every counted user's window is finished, so you may stop the test: the result is for "
            "conversions within that window."
            if result.finished_windows
            else "An ad that only changed when people buy would look the same, so wait for "
            "finished windows (--window) before you act."
        )


def verdict(result: Figures) -> str:
    if grave := result.failures:
        checks = "a check" if len(grave) == 1 else f"{len(grave)} checks"
        names = ", ".join(map(check_title, grave))
        return f"Do not rely on this result: it failed {checks} ({names})."
    clauses: list[str | None] = [_finding(result)]
    if result.has_conversions and result.money:
        clauses.append(_payback(result.money, sequential=result.running))
    if any(check.status == "fail" for check in result.checks):
        clauses.append("the split by clicks failed its check")
    further = conditions(result) if result.has_conversions else ()
    return " ".join(["; ".join(filter(None, clauses)) + ".", *further])
