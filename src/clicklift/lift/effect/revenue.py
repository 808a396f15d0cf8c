"""What the campaign did to revenue, in full and with each user's total capped."""

from dataclasses import replace

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats
from clicklift.data.cells import BAND_SLACK, Cells, Metric, Sums
from clicklift.data.estimates import Estimate
from clicklift.lift.design.comparison import Comparison
from clicklift.lift.design.covariate import predictions
from clicklift.lift.effect.campaign import look_z
from clicklift.lift.effect.lost_users import lost_shares
from clicklift.lift.parts.effect import Capped, Gain, Revenue
from clicklift.lift.points import estimate, fine_points
from clicklift.lift.settings import Settings
from clicklift.stats.amounts import (
    Amounts,
    observed_extra,
    per_user_draws,
    rests_on_one_user,
    value_change,
)
from clicklift.stats.points import Points
from clicklift.stats.quantiles import interval
from clicklift.stats.sequential import sequential_bounds

_ABOVE_THE_CAP, _FEWEST_ABOVE = 0.02, 3  # of the converters
# Shares of the error rate, for revenue and for baskets. They add little to the conversions' own.
_SECOND_TRY, _THIRD_TRY = 0.1, 0.05


def _arms(comparison: Comparison, amount: str) -> tuple[Amounts, Amounts] | None:
    if amount not in comparison.cells.primary.amounts:
        return None
    control, treatment = comparison.amounts(amount)
    return (control, treatment) if (control.squares + treatment.squares).any() else None


def _stretch(comparison: Comparison, settings: Settings) -> Floats:
    """Return how many times wider repeated looks make an interval."""
    if not settings.sequential:
        return np.ones(1)
    found = comparison.experiments(None)
    z = look_z(found, settings)
    if settings.looks is None:
        # A total accrues with the converters, so it is as wide as their always-valid effect.
        arms = found.p0, found.p1
        low, high = sequential_bounds(*arms, settings.level).effect.T
        variance = sum((arm.events + 0.5) / np.maximum(arm.trials, 1e-9) ** 2 for arm in arms)
        z = np.maximum(z, (high - low) / (2 * np.sqrt(variance)))
    return np.asarray(z / special.ndtri((1 + settings.level) / 2))


def _around(observed: Floats, draws: Floats, level: float, stretch: Floats) -> Floats:
    middle, *ends = interval(draws, level).T
    low, high = (middle + (end - middle) * stretch for end in ends)
    return np.column_stack([observed, np.minimum(low, observed), np.maximum(high, observed)])


def extra_total(
    comparison: Comparison, amount: str, settings: Settings, points: Points
) -> tuple[Floats, Floats] | None:
    """Return each part's extra revenue or orders, and its draws, if the table has any."""
    if (arms := _arms(comparison, amount)) is None:
        return None
    users = comparison.experiments(None).all_treated
    without, with_ads = per_user_draws(*arms, points)
    draws, observed = (with_ads - without) * users[:, None], observed_extra(*arms) * users
    return _around(observed, draws, settings.level, _stretch(comparison, settings)), draws


def incremental_orders(comparison: Comparison, settings: Settings) -> Estimate | None:
    found = extra_total(comparison, "orders", settings, fine_points(settings))
    return None if found is None else estimate(found[0])


def _gain(comparison: Comparison, arms: tuple[Amounts, Amounts], settings: Settings) -> Gain:
    without, with_ads = per_user_draws(*arms, fine_points(settings))
    level, stretch = settings.level, _stretch(comparison, settings)
    effect = _around(observed_extra(*arms), with_ads - without, level, stretch)
    lift, (before, after) = None, (arm.total / arm.users for arm in arms)
    if before[0] > 0 and without.min() > 0:
        ratios = with_ads / without
        found = _around(after / before, ratios, level, np.ones(1))
        if settings.sequential:  # on the scale of logarithms, where a ratio's errors are even
            logs = np.log(np.maximum(found, 1e-12))
            found = np.exp(np.minimum(logs[:, :1] + (logs - logs[:, :1]) * stretch, 700))
            # The two scales part a little, and must not differ on whether there is a gain.
            found = np.where((found > 1) == (effect > 0), found, 1 + effect / before)
        lift = estimate(found - 1)
    return Gain(estimate(effect), lift, estimate(effect * comparison.experiments(None).all_treated))


def cap_of(band: Floats, cells: Cells) -> float:
    """Return the band's edge nearest the converters' 98th percentile, or their third largest."""
    edges, position = np.unique_inverse(-band)
    spenders = np.bincount(position, np.where(band > 0, cells.users, cells.primary.converters))
    above = spenders.cumsum()
    wanted = min(max(_ABOVE_THE_CAP * above[-1], _FEWEST_ABOVE), above[-1])
    place = int(np.searchsorted(above, wanted))
    low = abs(float(edges[place]))
    # The top band is never cut: its users are ordinary, if so many spend alike.
    if low and place and above[place] - wanted < spenders[place] / 2:
        return low
    return float(f"{low + 10 ** np.floor(np.log10(low or 1) + BAND_SLACK):.1g}")


def _capped(comparison: Comparison, band: Floats, cap: float, *, adjust: bool) -> Comparison:
    cells, over = comparison.cells, band >= cap
    metric, sums = cells.primary, cells.primary.amounts["revenue"]
    total, squares = (np.where(over, cells.users * cap**k, sums[k - 1]) for k in (1, 2))
    products = {}
    if adjust and cells.covariate is not None:
        xy = metric.with_covariate["revenue"]
        products["revenue"] = np.where(over, cells.covariate.total * cap, xy)
    capped = Metric(metric.converters, {"revenue": Sums(total, squares)}, products)
    cells = replace(cells, metrics={"capped": capped})
    others = {name: found for name, found in comparison.predictions.items() if name != "revenue"}
    return replace(comparison, cells=cells, predictions=others | predictions(cells))


def revenue_of(comparison: Comparison, settings: Settings, *, adjust: bool) -> Revenue | None:
    if (arms := _arms(comparison, "revenue")) is None:
        return None
    whole = _gain(comparison, arms, settings)
    steady, capped, gain = comparison, None, whole
    if (band := comparison.cells.revenue_band) is not None:
        cap = cap_of(band, comparison.cells)
        steady = _capped(comparison, band, cap, adjust=adjust)
        gain = _gain(steady, steady.amounts("revenue"), settings)
        capped = Capped(**vars(gain), cap=cap)
    # The claim rests on the capped figure, whose interval can be trusted under a heavy tail.
    observed = replace(steady, predictions={}).amounts("revenue")
    z = -special.ndtri((1 - settings.level) * _THIRD_TRY / 2) * _stretch(comparison, settings)
    per_converter = value_change(*observed, z.item()).item()
    direction = gain.lean * (gain.lean * whole.effect.median > 0)
    if direction and direction * per_converter <= 0:
        strict = replace(settings, level=1 - (1 - settings.level) * _SECOND_TRY)
        direction = _gain(steady, steady.amounts("revenue"), strict).lean
    if direction and gain.lift and (lost := lost_shares(comparison, settings)):
        nearest = gain.lift.low if direction > 0 else -gain.lift.high
        direction *= nearest > lost[direction > 0]
    return Revenue(
        **vars(whole),
        capped=capped,
        direction=direction,
        per_converter_change=per_converter or None,
        rests_on_one_user=bool(rests_on_one_user(*arms)[0]),
    )
