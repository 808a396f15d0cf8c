"""What the campaign was worth, beside what click attribution would have claimed."""

from dataclasses import replace

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.data.decision import Stakes, cost_per, scaled
from clicklift.data.estimates import Estimate
from clicklift.errors import InputError
from clicklift.lift.design.comparison import Comparison
from clicklift.lift.design.experiment import Design
from clicklift.lift.effect.revenue import extra_total
from clicklift.lift.money.costs import Cost, Costs
from clicklift.lift.parts.effect import Campaign
from clicklift.lift.parts.money import ClickAttribution, Money
from clicklift.lift.points import fine_points
from clicklift.lift.settings import Settings
from clicklift.stats.amounts import (
    Amounts,
    rests_on_one_user,
    value_change,
)
from clicklift.stats.campaign import contrast_draws
from clicklift.stats.quantiles import chance

Arms = tuple[Amounts, Amounts]


def orders_of(comparison: Comparison) -> Arms | None:
    """Return the data's own revenue in the control and the treated arm, if there is any."""
    sums = comparison.cells.primary.amounts.get("revenue")
    return comparison.amounts("revenue") if sums is not None and sums.squares.any() else None


def _revenue(
    design: Design, campaign: Campaign, settings: Settings
) -> tuple[Estimate, Floats] | None:
    """Return the incremental revenue and its draws."""
    experiment = design.experiment
    if settings.value is not None:
        p1, p0 = contrast_draws(experiment.p1, experiment.p0, fine_points(settings), settings.prior)
        extra = np.minimum((p1 - p0) * experiment.all_treated, design.comparison.treated_converters)
        return scaled(campaign.incremental_converters, settings.value), extra * settings.value
    found = extra_total(design.comparison, "revenue", settings, fine_points(settings))
    return found and (Estimate(*found[0][0].tolist()), found[1])


def _claim(design: Design, settings: Settings, spend: float) -> ClickAttribution:
    table, metric = design.comparison, design.comparison.cells.primary
    clickers = table.treated * table.in_scope * np.asarray(table.cells.clicked)
    converters, sums = round(metric.converters @ clickers), metric.amounts.get("revenue")
    revenue = None if sums is None else float(sums.total @ clickers)
    if settings.value is not None:
        revenue = converters * settings.value
    margin = settings.margin or 1
    return ClickAttribution(
        converters,
        revenue,
        revenue / spend if revenue is not None and spend else None,
        None if revenue is None else revenue * margin - spend,
        cost_per(converters, spend),
    )


def priced(
    converters: Estimate,
    revenue: Estimate | None,
    draws: Floats | None,
    cost: Cost | None,
    settings: Settings,
) -> Money:
    """Set the extra converters, and the extra revenue and its draws, against their cost."""
    spend = cost and float(f"{cost.charged:.12g}")  # sharing it out and adding it up leaves dust
    one = Stakes(converters, revenue, spend, settings.margin, bool(cost and cost.unplaced))
    prob_profit = None
    known = not settings.sequential and (one.side > 0 or not one.unplaced)
    if known and draws is not None and spend is not None:
        prob_profit = chance(draws * (settings.margin or 1) > spend)
    return Money(
        spend=spend,
        whole_spend=cost and float(f"{cost.whole:.12g}"),
        shared_by=cost and cost.shared_by,
        margin=settings.margin,
        incremental_revenue=revenue,
        roas=one.roas,
        profit=one.profit,
        prob_profit=prob_profit,
        cost_per_incremental_converter=one.cost_each,
        click_attribution=None,
        spend_in_windows=cost and cost.in_windows,
        spend_unplaced=one.unplaced,
        kept_share=cost and cost.kept_share,
        days_seen=cost.days_seen if cost else 1.0,
        share_after_end=cost and cost.after_end,
        per_unit=bool(cost and cost.per_unit),
    )


def money_against(
    design: Design, campaign: Campaign, costs: Costs | None, settings: Settings
) -> Money:
    """Price one comparison: the whole campaign, or one arm."""
    revenue, draws = _revenue(design, campaign, settings) or (None, None)
    cost = costs.by_part(design.comparison)[0] if costs else None
    money = priced(campaign.incremental_converters, revenue, draws, cost, settings)
    if (orders := orders_of(design.comparison)) is None:
        return money
    if settings.value is not None:
        return replace(money, ignored_value_change=value_change(*orders).item() or None)
    return replace(money, rests_on_one_user=bool(rests_on_one_user(*orders)[0]))


def money_of(
    design: Design, campaign: Campaign, costs: Costs | None, settings: Settings
) -> Money | None:
    if costs is None and settings.value is None and settings.margin is None:
        return None
    money = money_against(design, campaign, costs, settings)
    if money.spend is None and money.incremental_revenue is None:
        raise InputError("--margin needs --spend, --value or revenue in the data.")
    if money.spend is None or design.comparison.cells.clicked is None:
        return money
    return replace(money, click_attribution=_claim(design, settings, money.spend))
