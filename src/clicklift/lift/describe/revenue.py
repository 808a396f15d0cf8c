"""The section on revenue, and what the verdict says of it."""

from clicklift.lift.describe.pieces import (
    row,
)
from clicklift.lift.figures import Figures
from clicklift.lift.parts.effect import Capped, Gain, Revenue
from clicklift.render.document import Section
from clicklift.render.units import Unit, show, word


def _up_to(capped: Capped, money: Unit) -> str:
    return f"counting each user up to {show(round(capped.cap), money)}"


def _change(revenue: Revenue, interval: str) -> str:
    """Give the full figure if it shows the change, and otherwise the capped one."""
    gain: Gain = revenue
    scope = ""
    if revenue.lean != revenue.direction and revenue.capped:
        gain, scope = revenue.capped, f"{_up_to(revenue.capped, Unit.MONEY)}, "
    total = word(gain.incremental, Unit.MONEY)
    about = f"{scope}about {total.figure.replace('-', '')} {'more' if gain.lean > 0 else 'less'}"
    if gain.lift is None:
        return f"{about} ({interval} {total.interval})"
    lift = word(gain.lift, Unit.LIFT)
    return f"{about}, a lift of {lift.figure} ({interval} {lift.interval})"


def _baskets(change: float) -> str:
    way = "more" if change > 0 else "less"
    return f"Converters spent {show(abs(change), Unit.SHARE)} {way} each in the treated arm"


def revenue_finding(revenue: Revenue, interval: str, so_far: str) -> str | None:
    """Open the verdict, where conversions are inconclusive and revenue is not."""
    if revenue.direction:
        did = "raised" if revenue.direction > 0 else "lowered"
        change = _change(revenue, interval)
        return (
            f"The campaign {did} revenue{so_far}: {change}, with no clear change in how many "
            "people converted"
        )
    if revenue.per_converter_change:
        return (
            f"{_baskets(revenue.per_converter_change)}{so_far}, but the test cannot tell whether "
            "revenue or conversions changed in all"
        )
    return None


def revenue_condition(revenue: Revenue, direction: int, interval: str) -> str | None:
    """Follow a verdict on conversions, whose sign is `direction`, with what it leaves out."""
    ends = f"{interval} {word(revenue.incremental, Unit.MONEY).interval}"
    leans = f"revenue leans {'up' if revenue.lean > 0 else 'down'} ({ends})"
    if not (direction or revenue.direction or revenue.per_converter_change):
        if not revenue.lean:
            return f"The change in revenue is unclear too ({ends})."
        return f"That is for conversions: {leans}."
    if direction * revenue.direction < 0:
        did = "rose" if revenue.direction > 0 else "fell"
        return f"Yet revenue {did}: {_change(revenue, interval)}."
    if not revenue.direction and direction * (change := revenue.per_converter_change or 0) < 0:
        return f"{_baskets(change)}, so revenue may not have followed."
    return f"Yet {leans}." if direction * revenue.lean < 0 else None


def revenue_section(result: Figures, revenue: Revenue, money: Unit) -> Section:
    rows = [
        row(result, "revenue.incremental", "Extra revenue", money),
        row(result, "revenue.effect", "Extra revenue per treated user", money),
        row(
            result,
            "revenue.lift",
            "Lift in revenue",
            Unit.LIFT,
            "" if revenue.lift else "the control has too little revenue to compare with",
        ),
    ]
    notes = []
    if capped := revenue.capped:
        up_to = _up_to(capped, money)
        rows += [
            row(result, "revenue.capped.incremental", "Extra capped revenue", money, up_to),
            row(result, "revenue.capped.lift", "Lift in capped revenue", Unit.LIFT, up_to),
        ]
        notes.append(
            "A few large customers make revenue noisy. Capped revenue is steadier, but leaves out "
            "what they spent above the cap, so profit is never worked out from it."
        )
    if revenue.rests_on_one_user:
        notes.append(
            "The full figure rests on one user, or very few, who spent far more than most."
        )
    if change := revenue.per_converter_change:
        notes.append(f"{_baskets(change)}, which is more than chance would make.")
    if not revenue.direction and (revenue.lean or (capped and capped.lean)):
        notes.append(
            "Revenue leans one way, but not clearly enough to be claimed. It is a second try after "
            "conversions, and so needs stronger evidence."
        )
    return Section("Revenue", rows, notes=notes)
