"""What the campaign was worth, beside what click attribution would have claimed."""

import math
from dataclasses import dataclass

from clicklift.analysis.campaign import Campaign, estimate
from clicklift.analysis.comparison import Comparison
from clicklift.analysis.design import Design
from clicklift.analysis.settings import Settings
from clicklift.errors import InputError
from clicklift.stats.campaign import contrast_draws
from clicklift.stats.quantiles import chance, interval
from clicklift.stats.totals import extra_per_user
from clicklift.values.arrays import Floats
from clicklift.values.counts import Counts
from clicklift.values.estimates import Estimate


@dataclass(frozen=True)
class ClickAttribution:
    """What crediting the campaign with every converting clicker, and no one else, would claim."""

    converters: int
    revenue: float | None
    roas: float | None
    profit: float | None
    cost_per_converter: float | None


@dataclass(frozen=True, kw_only=True)
class Money:
    """A figure is None where the spend or the value that it needs was not given."""

    spend: float | None  # less the share of any treated users who were left out
    margin: float | None  # with none, profit is revenue less spend
    incremental_revenue: Estimate | None
    roas: Estimate | None
    profit: Estimate | None
    prob_profit: float | None
    cost_per_incremental_converter: Estimate | None  # no upper end where the effect may be zero
    click_attribution: ClickAttribution | None


def _extra_total(
    comparison: Comparison, total: Floats | None, squares: Floats | None, settings: Settings
) -> Floats | None:
    """Return draws of the extra revenue or orders, if the table has any."""
    if total is None or squares is None:
        return None
    control, treatment = comparison.totals(total, squares)
    if control.total[0] < 0 or treatment.total[0] < 0:
        raise InputError(
            "An arm's revenue is negative in total. Give each order's value as a positive amount, "
            "or give one value for all with --value."
        )
    if not control.total[0] + treatment.total[0]:
        return None
    return extra_per_user(control, treatment, settings.points) * treatment.users


def incremental_orders(comparison: Comparison, settings: Settings) -> Estimate | None:
    cells = comparison.cells
    draws = _extra_total(comparison, cells.orders, cells.orders_squared, settings)
    return None if draws is None else estimate(interval(draws, settings.level))


def _scaled(found: Estimate, times: float, less: float = 0) -> Estimate:
    return Estimate(*(value * times - less for value in found))


def _revenue(
    design: Design, campaign: Campaign, settings: Settings
) -> tuple[Estimate, Floats, float] | None:
    """Return the incremental revenue, its draws, and the clickers' whole revenue."""
    experiment, comparison = design.experiment, design.comparison
    if settings.value is not None:
        p1, p0 = contrast_draws(experiment.p1, experiment.p0, settings.points, settings.prior)
        draws = (p1 - p0) * experiment.treatment_users * settings.value
        claimed = float(experiment.clicker_converters[0]) * settings.value
        return _scaled(campaign.incremental_converters, settings.value), draws, claimed
    if comparison is None or (cells := comparison.cells).revenue is None:
        return None
    if cells.revenue_squared is None:
        raise InputError(
            "The table has revenue for groups of users but no revenue_squared, so its uncertainty "
            "is unknown. Add the sum of each user's squared total, or give --value."
        )
    if (extra := _extra_total(comparison, cells.revenue, cells.revenue_squared, settings)) is None:
        return None
    clickers = comparison.weights.treatment * (0 if cells.clicked is None else cells.clicked)
    return estimate(interval(extra, settings.level)), extra, float(clickers @ cells.revenue)


def _cost_per(converters: float, spend: float) -> float:
    return spend / converters if converters > 0 else math.inf


def _claim(converters: int, revenue: float | None, spend: float, margin: float) -> ClickAttribution:
    return ClickAttribution(
        converters,
        revenue,
        revenue / spend if revenue is not None and spend else None,
        None if revenue is None else revenue * margin - spend,
        _cost_per(converters, spend),
    )


def money_of(counts: Counts, design: Design, campaign: Campaign, settings: Settings) -> Money:
    revenue, draws, claimed = _revenue(design, campaign, settings) or (None, None, None)
    compared = float(design.experiment.treatment_users[0]) / counts.treatment_users
    spend = None if settings.spend is None else settings.spend * compared
    margin = settings.margin or 1
    roas = profit = prob_profit = cost = claim = None
    if spend is not None:
        median, fewest, most = campaign.incremental_converters
        cost = Estimate(*(_cost_per(converters, spend) for converters in (median, most, fewest)))
        if counts.clickers is not None:
            claim = _claim(round(design.experiment.clicker_converters[0]), claimed, spend, margin)
        if revenue is not None and draws is not None:
            roas = _scaled(revenue, 1 / spend) if spend else None
            profit = _scaled(revenue, margin, spend)
            prob_profit = None if settings.sequential else chance(draws * margin > spend)
    return Money(
        spend=spend,
        margin=settings.margin,
        incremental_revenue=revenue,
        roas=roas,
        profit=profit,
        prob_profit=prob_profit,
        cost_per_incremental_converter=cost,
        click_attribution=claim,
    )
