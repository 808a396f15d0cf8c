"""The money of each arm and each segment. The segments' adds up to the whole."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.data.estimates import Estimate
from clicklift.lift.design.comparison import Comparison, each_arm
from clicklift.lift.design.experiment import Design
from clicklift.lift.effect.arms import jointly
from clicklift.lift.effect.revenue import extra_total
from clicklift.lift.money.costs import Costs
from clicklift.lift.money.profit import Arms, money_against, orders_of, priced
from clicklift.lift.parts.groups import Arm, Segment
from clicklift.lift.parts.money import Money
from clicklift.lift.points import points_for_many
from clicklift.lift.settings import Settings
from clicklift.stats.amounts import Amounts, rests_on_one_user, value_change
from clicklift.stats.campaign import contrast_draws, widened


def _value_change(orders: Arms, part: int) -> float:
    control, treated = (Amounts._make(np.asarray(x)[[part]] for x in arm) for arm in orders)
    return value_change(control, treated).item()


def _adding_up(found: Floats, total: float) -> Floats:
    """Share out what the parts' estimates miss of the whole's, mostly to the least certain.

    They differ a little, because chance never gives every segment quite the same split.
    """
    variance = (found[:, 2] - found[:, 1]) ** 2 + 1e-300
    estimates = found[:, 0] + (total - found[:, 0].sum()) * variance / variance.sum()
    return widened(np.column_stack([estimates, found[:, 1:]]), np.column_stack([estimates] * 2))


def _revenues(
    comparison: Comparison, converters: dict[int, Estimate], total: float, settings: Settings
) -> dict[int, tuple[Estimate, Floats]]:
    """Return the extra revenue, and its draws, of the parts whose extra converters are given."""
    usable, points = list(converters), points_for_many(settings, len(converters))
    parts = comparison.experiments(None).take(usable)
    if settings.value is None:
        with np.errstate(all="ignore"):  # in the parts that cannot be compared
            extra = extra_total(comparison, "revenue", settings, points)
        assert extra
        found, draws = (x[usable] for x in extra)
    else:
        worth = parts.all_treated * settings.value
        p1, p0 = contrast_draws(parts.p1, parts.p0, points, settings.prior)
        draws, found = (p1 - p0) * worth[:, None], np.array([*converters.values()]) * settings.value
        # The medians each hold a little of the prior, which many segments would pile up.
        found[:, 0] = (parts.p1.observed - parts.p0.observed) * worth
    everyone = comparison.cells.users * comparison.treated @ comparison.in_scope
    found = _adding_up(found, total * parts.all_treated.sum() / everyone)
    return {i: (Estimate(*found[at].tolist()), draws[at]) for at, i in enumerate(usable)}


def priced_segments(
    segments: Sequence[Segment],
    comparison: Comparison,
    whole: Money,
    costs: Costs | None,
    settings: Settings,
) -> tuple[Segment, ...]:
    """A segment whose arms cannot be compared gets no money."""
    own = {i: one.raw.incremental_converters for i, one in enumerate(segments) if one.raw}
    orders, revenues = orders_of(comparison), {}
    if own and whole.incremental_revenue:
        revenues = _revenues(comparison, own, whole.incremental_revenue.median, settings)
    spends = costs.by_part(comparison) if costs else [None] * len(segments)
    lucky = np.zeros(len(segments), dtype=bool)
    if orders and settings.value is None:
        with np.errstate(all="ignore"):
            lucky = rests_on_one_user(*orders)
    found = list(segments)
    for i, extra in own.items():
        revenue, draws = revenues.get(i, (None, None))
        money = priced(extra, revenue, draws, spends[i], settings)
        if orders and settings.value is not None:
            # A change in what converters spend shows in the whole long before it does in a part.
            change = _value_change(orders, i) or whole.ignored_value_change
            money = replace(money, ignored_value_change=change)
        found[i] = replace(segments[i], money=replace(money, rests_on_one_user=bool(lucky[i])))
    return tuple(found)


def priced_arms(
    arms: Sequence[Arm], design: Design, costs: Costs | None, settings: Settings
) -> tuple[Arm, ...]:
    together = jointly(settings, len(arms))
    return tuple(
        replace(arm, money=money_against(Design.of(one), arm.campaign, costs, together))
        if arm.campaign
        else arm
        for arm, one in zip(arms, each_arm(design.comparison), strict=True)
    )
