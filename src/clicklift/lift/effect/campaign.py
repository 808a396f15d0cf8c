"""What the campaign caused, in all and among those it reached."""

import math

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats
from clicklift.data.estimates import Estimate
from clicklift.errors import InputError
from clicklift.lift.design.checks import FEW_EVENTS, THIN, reach_is_clear
from clicklift.lift.design.comparison import Comparison
from clicklift.lift.design.experiment import Design
from clicklift.lift.effect.looks import look_bounds, planned_z
from clicklift.lift.parts.effect import Campaign, Exposed, Rates, Scope
from clicklift.lift.points import estimate, fine_points
from clicklift.lift.settings import Settings
from clicklift.stats.campaign import (
    Contrast,
    contrast_draws,
    prob_higher,
    summarise,
    with_ends,
    without_empty_claims,
)
from clicklift.stats.experiments import Experiments, Rate
from clicklift.stats.points import Points
from clicklift.stats.posterior import identified_draws
from clicklift.stats.quantiles import interval, interval_probabilities, signed_interval
from clicklift.stats.sequential import always_valid_z
from clicklift.stats.strata import extra_events

_HIGHEST_LEVEL = 0.999  # that draws can resolve


def campaigns(
    experiments: Experiments, found: Contrast, converted: Floats, *, as_in_paper: bool = False
) -> list[Campaign]:
    """Add the figures that follow from each contrast. `converted` counts the treated who did."""
    # Eq. 3.4 divides by the observed converters, and so misses their own uncertainty.
    with np.errstate(divide="ignore"):
        caused = 1 - 1 / (1 + found.lift)
    if as_in_paper:
        caused = experiments.attribution(found.effect, experiments.treatment_users)
    attribution = np.where(experiments.treatment_converters[:, None] > 0, caused, np.nan)
    extra = np.minimum(found.effect * experiments.all_treated[:, None], converted[:, None])
    columns = found.effect, found.lift, attribution, extra, found.prob_positive
    return [
        Campaign(
            Estimate(*effect),
            Estimate(*lift),
            None if math.isnan(share[0]) else Estimate(*share),
            Estimate(*extra),
            None if math.isnan(prob) else prob,
        )
        for effect, lift, share, extra, prob in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]


def contrast_at(
    experiments: Experiments, points: Points, settings: Settings, *levels: float
) -> list[Contrast]:
    """Estimate each experiment on its own, at each level, for one look or for many."""
    p1, p0, parts = experiments.p1, experiments.p0, []
    for batch in experiments.batches(points.size):
        draws = contrast_draws(batch.p1, batch.p0, points, settings.prior)
        higher = prob_higher(batch.p1, batch.p0, settings.prior)
        parts.append([summarise(*draws, higher, level) for level in levels])

    def joined(level: float, batches: tuple[Contrast, ...]) -> Contrast:
        found = Contrast._make(map(np.concatenate, zip(*batches, strict=True)))
        if not settings.sequential:
            return without_empty_claims(found, p1, p0)
        valid = look_bounds(p0, p1, level, settings)
        effect, lift = with_ends(found.effect, valid.effect), with_ends(found.lift, valid.lift)
        return Contrast(effect, lift, np.full(experiments.size, np.nan))

    return list(map(joined, levels, zip(*parts, strict=True)))


def whole_campaign(design: Design, settings: Settings) -> Campaign:
    (found,) = contrast_at(design.experiment, fine_points(settings), settings, settings.level)
    converted, as_in_paper = design.comparison.treated_converters, settings.method == "gibbs"
    return campaigns(design.experiment, found, converted, as_in_paper=as_in_paper)[0]


def look_z(experiments: Experiments, settings: Settings) -> Floats:
    """Return the standard errors that an interval reaches each way, for one look or for many."""
    if settings.looks:
        return np.full(experiments.size, planned_z(settings.looks, settings.level)[-1])
    if settings.sequential:
        return always_valid_z(experiments.p0, experiments.p1, settings.level)
    return np.full(experiments.size, special.ndtri((1 + settings.level) / 2))


def look_level(experiment: Experiments, settings: Settings) -> float:
    """Return the level for figures that have no always-valid interval of their own."""
    if not settings.sequential:
        return settings.level
    level = math.erf(look_z(experiment, settings)[0] / math.sqrt(2))
    return max(min(level, _HIGHEST_LEVEL), settings.level)


def rests_on_one_converter(experiment: Experiments, campaign: Campaign, settings: Settings) -> bool:
    """Whether one converter more or less, in a small arm that has few, would undo the claim.

    Counts move in whole steps, so chance makes such a claim up to three times as often as the
    level says: a holdout that expects two converters has none in one test of seven.
    """
    lower, higher = (experiment.p0, experiment.p1)[:: campaign.direction or 1]
    small, large = sorted((lower, higher), key=lambda arm: arm.trials[0])
    coarse = small.events[0] < FEW_EVENTS and 2 * small.trials[0] < large.trials[0]
    if settings.sequential or not campaign.direction or not coarse:
        return False
    if small is lower:
        lower = Rate(lower.events + 1, lower.trials)
    elif higher.events[0] < 2:
        return True
    else:
        higher = Rate(higher.events - 1, higher.trials)
    return bool(prob_higher(higher, lower, settings.prior)[0] <= (1 + settings.level) / 2)


def scope_of(design: Design, level: float) -> Scope | None:
    """Say whom the figures speak for, where that is well short of all the treated."""
    comparison = design.comparison
    treated = comparison.treatment_strata
    counted = float(design.experiment.all_treated[0])
    if counted * THIN > treated.trials.sum():
        return None
    total = None
    if counted * THIN <= treated.trials[comparison.control_strata.trials > 0].sum():
        total = estimate(extra_events(comparison.control_strata, treated, level))
    return Scope(counted / float(treated.trials.sum()), total)


def arm_rates(experiment: Experiments, settings: Settings) -> Rates:
    wanted = interval_probabilities(settings.level)
    control, treatment = (
        estimate(special.betaincinv(*rate.posterior(settings.prior), wanted))
        for rate in (experiment.p0, experiment.p1)
    )
    return Rates(control, treatment)


def _reached(users: float, treated: int, effect: Estimate) -> Exposed:
    """Without their converters, the reached have an effect but no lift."""
    if (share := users / treated) > 1:
        raise InputError(
            f"--reached is {users:,.0f}, more than the {treated:,} treated users, of whom the "
            "reached are a part."
        )
    effect = Estimate(*(min(max(end / share, -1), 1) for end in effect))
    return Exposed(round(users), share, effect, Estimate(math.nan, math.nan, math.nan))


def on_the_exposed(
    comparison: Comparison, campaign: Campaign, settings: Settings
) -> Exposed | None:
    """Spread the campaign's effect over the exposed, whose control twins cannot be named."""
    marked = _marked_exposed(comparison, campaign, settings)
    if not isinstance(settings.reached, float):
        return marked
    if marked:
        raise InputError("These data show who was reached. Leave out --reached.")
    treated = int(comparison.cells.users @ comparison.treated)
    return _reached(settings.reached, treated, campaign.effect)


def _marked_exposed(
    comparison: Comparison, campaign: Campaign, settings: Settings
) -> Exposed | None:
    if comparison.cells.exposed is None:
        return None
    reached = comparison.experiments(comparison.cells.exposed)
    if not reached.clickers[0] or not reach_is_clear(*comparison.reach()):
        return None
    rates = identified_draws(reached, fine_points(settings), settings.prior)
    effects = np.clip((rates.p1 - rates.p0) / rates.pi, -1, 1)
    baseline = rates.theta11 - effects
    lifts = np.where(baseline > 0, effects / np.maximum(baseline, 1e-300), np.inf)
    share = float(reached.pi.observed[0])
    if campaign.prob_positive is not None:
        positive = np.array([campaign.prob_positive])
        effect, lift = (signed_interval(x, settings.level, positive) for x in (effects, lifts))
    else:
        ends = np.clip(np.array([campaign.effect[1:]]) / share, -1, 1)
        effect = with_ends(interval(effects, settings.level), ends)
        without_ad = reached.theta11.observed[:, None] - ends
        ends = np.where(without_ad > 0, ends / np.maximum(without_ad, 1e-300), np.inf)
        lift = with_ends(interval(lifts, settings.level), ends)
    return Exposed(
        round(reached.clickers[0] * reached.stands_for[0]), share, estimate(effect), estimate(lift)
    )
