"""Whether a claim would survive the return of users whom one arm may have lost."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.lift.design.comparison import Comparison, each_arm
from clicklift.lift.effect.arms import jointly
from clicklift.lift.effect.looks import look_bounds
from clicklift.lift.parts.effect import Campaign, SplitDoubt
from clicklift.lift.parts.groups import Arm
from clicklift.lift.parts.money import Money
from clicklift.lift.settings import Settings
from clicklift.stats.adjustment import Correction
from clicklift.stats.campaign import prob_higher
from clicklift.stats.experiments import Rate
from clicklift.stats.splits import planned_over_observed
from clicklift.stats.strata import matched


def _least_kind_plan(
    arms: Sequence[Comparison], among: Sequence[Comparison], direction: int, *, wary: bool = False
) -> Floats:
    """Return each stratum's planned odds over the observed, for these arms together."""
    control = arms[0].control_strata.trials[0]
    users = [arm.treatment_strata.trials[0] for arm in arms]
    all_arms = np.vstack([arm.treatment_strata.trials for arm in among])
    end = int(direction > 0)
    planned = [n * planned_over_observed(control, n, all_arms, wary=wary)[end] for n in users]
    return (np.sum(planned, axis=0) + 1e-9) / (np.sum(users, axis=0) + 1e-9)


def _restored(comparison: Comparison, factors: Floats) -> tuple[Rate, Rate]:
    """Fill the short arm with users who did not convert. Idle users are the ones that get lost."""
    (x0, n0), (x1, n1) = comparison.control_strata, comparison.treatment_strata
    arms = matched(Rate(x0, n0 / np.minimum(factors, 1)), Rate(x1, n1 * np.maximum(factors, 1)))
    control, treatment = map(Correction.applied, comparison.corrections("converters"), arms)
    return control, treatment


def _direction(control: Rate, treatment: Rate, level: float, settings: Settings) -> int:
    if settings.sequential:
        low, high = look_bounds(control, treatment, level, settings).lift[0]
        return int(low > 0) - int(high < 0)
    higher = prob_higher(treatment, control, settings.prior)[0]
    return int(higher > (1 + level) / 2) - int(higher < (1 - level) / 2)


def _doubt(comparison: Comparison, factors: Floats, arm: str | None = None) -> SplitDoubt:
    """Describe the strata that are off their plan."""
    off = factors != 1
    n0, n1 = comparison.control_strata.trials[0, off], comparison.treatment_strata.trials[0, off]
    planned = (n0 + n1) * (n1 * factors[off]) / (n0 + n1 * factors[off])
    share, usual = (float(users.sum() / (n0 + n1).sum()) for users in (n1, planned))
    return SplitDoubt(share, usual, arm)


def _false_lift(whole: Comparison, factors: Floats) -> float:
    return float(np.average(factors - 1, weights=whole.treatment_strata.trials[0]))


def lost_shares(whole: Comparison, settings: Settings) -> tuple[float, float] | None:
    """Return the false lift that lost users could make, downward and upward."""
    if settings.treatment_share is not None:
        return None
    each = each_arm(whole)
    down, up = (abs(_false_lift(whole, _least_kind_plan(each, each, way))) for way in (-1, 1))
    return down, up


def _explained_profit(whole: Comparison, factors: Floats, settings: Settings) -> float:
    """Return the profit that the lost users alone would make appear."""
    seen, metric = whole.experiments(None), whole.cells.primary
    value = settings.value or metric.amounts["revenue"].total.sum() / max(
        metric.converters.sum(), 1
    )
    excess = _false_lift(whole, factors)
    return float(excess * (seen.p0.observed * seen.all_treated)[0] * value * (settings.margin or 1))


def split_doubt(
    whole: Comparison,
    campaign: Campaign,
    arms: Sequence[Arm] | None,
    money: Money | None,
    settings: Settings,
) -> SplitDoubt | None:
    """Return the first split on which a claim of the verdict rests, if none was planned."""
    if settings.treatment_share is not None:
        return None
    each = each_arm(whole)
    claims: list[tuple[str | None, Comparison, list[Comparison], Campaign | None, float]]
    claims = [(None, whole, each, campaign, settings.level)]
    for arm, one in zip(arms or (), each, strict=False):
        claims.append((arm.name, one, [one], arm.campaign, jointly(settings, len(each)).level))
    for name, comparison, parts, found, level in claims:
        if found is None or not found.direction:
            continue
        factors = _least_kind_plan(parts, each, found.direction, wary=True)
        if (factors == 1).all():
            continue
        if _direction(*_restored(comparison, factors), level, settings) != found.direction:
            return _doubt(comparison, factors, name)
    if money and money.profit and money.direction:
        factors = _least_kind_plan(each, each, money.direction)
        explained = _explained_profit(whole, factors, settings)
        if 0 < money.profit.low <= explained or explained <= money.profit.high < 0:
            return replace(_doubt(whole, factors), of_payback=True)
    return None
