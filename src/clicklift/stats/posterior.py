"""Each group's effect under an assumption, by exact weighted draws: no Markov chain."""

import math
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.data.options import JEFFREYS
from clicklift.stats.assumptions import P0, PI, THETA01, THETA11, Assumption, Identified, Setting
from clicklift.stats.experiments import Experiments, Prior
from clicklift.stats.importance import Proposal, adapt
from clicklift.stats.points import Points
from clicklift.stats.quantiles import interval, monte_carlo_error, share_interval

DOUBTED = 0.05
CONTRADICTED = 0.001
_MOST_POINTS = 2**18


class Posterior(NamedTuple):
    """Draws of the five parameters, one row an experiment. Each row's weights sum to one."""

    pi: Floats
    theta11: Floats
    theta01: Floats
    theta10: Floats
    theta00: Floats
    weights: Floats

    @property
    def clicker_effect(self) -> Floats:
        return self.theta11 - self.theta10

    @property
    def non_clicker_effect(self) -> Floats:
        return self.theta01 - self.theta00

    @property
    def baseline_ratio(self) -> Floats:
        return self.theta10 / np.maximum(self.theta00, 1e-300)


class GroupEffect(NamedTuple):
    """Intervals, one row an experiment."""

    effect: Floats
    lift: Floats
    attribution: Floats
    share: Floats  # of the incremental converters


def identified_draws(
    experiments: Experiments, points: Points, prior: Prior, shift: Floats | None = None
) -> Identified:
    rates = {
        PI: experiments.pi,
        THETA11: experiments.theta11,
        THETA01: experiments.theta01,
        P0: experiments.p0,
    }
    return Identified(
        *(
            points.beta(on, *rate.posterior(prior), None if shift is None else shift[on])
            for on, rate in rates.items()
        )
    )


def plausibility(
    experiments: Experiments, assumption: Assumption, points: Points, prior: Prior = JEFFREYS
) -> Floats:
    """Return the probability of the assumption's tightest limit, when it is not imposed.

    It is 1 where the observed rates meet every limit: a prior alone contradicts nothing.
    """
    rates = experiments.pi, experiments.theta11, experiments.theta01, experiments.p0
    observed = Identified(*(rate.observed[:, None] for rate in rates))
    met = np.min(assumption.margins(observed), axis=0)[:, 0] >= 0
    if met.all():
        return np.ones(experiments.size)
    margins = assumption.margins(identified_draws(experiments, points, prior))
    return np.where(met, 1, np.min([(margin >= 0).mean(axis=1) for margin in margins], axis=0))


def sample(
    experiments: Experiments, assumption: Assumption, points: Points, prior: Prior = JEFFREYS
) -> Posterior:
    """Draw the identified rates from their conjugate Betas, and let the assumption add the rest."""
    shapes = np.full(experiments.size, prior[0]), np.full(experiments.size, prior[1])

    def propose(shift: Floats) -> Proposal:
        rates = identified_draws(experiments, points, shapes, shift)
        found = assumption.baselines(rates, Setting(experiments, points, shapes, shift))
        values = rates.pi, rates.theta11, rates.theta01, found.theta10, found.theta00
        return Proposal(values, found.log_weights, found.margin)

    values, weights = adapt(propose, points, assumption.shifted, experiments.size)
    return Posterior._make([*values, weights])


def sample_to_precision(
    experiments: Experiments,
    assumption: Assumption,
    points: Points,
    prior: Prior,
    level: float,
    precision: float,
) -> tuple[Posterior, float]:
    """Add points until both effects' Monte Carlo error is within `precision` of their width."""
    # At this angle one coordinate alone sets the gap between the arms, on which the limits turn.
    angle = math.atan2(experiments.p0.trials[0] ** 0.5, experiments.theta01.trials[0] ** 0.5)
    while True:
        draws = sample(experiments, assumption, points.turned(P0, THETA01, angle), prior)
        effects = draws.clicker_effect, draws.non_clicker_effect
        error = float(np.max([monte_carlo_error(x, draws.weights, level) for x in effects]))
        if error <= precision or points.size >= _MOST_POINTS:
            return draws, error
        points = Points(min(4 * points.size, _MOST_POINTS), points.seed)


def group_effects(
    experiments: Experiments, assumption: Assumption, draws: Posterior, level: float
) -> tuple[GroupEffect, GroupEffect]:
    """Return the clickers' and the non-clickers' figures (Eqs. 3.3 and 3.4)."""
    effects = draws.clicker_effect, draws.non_clicker_effect
    part = draws.pi * effects[0]
    total = part + (1 - draws.pi) * effects[1]
    if assumption.share_always_defined:
        share = interval(part / np.where(total == 0, 1, total), level, draws.weights)
    else:
        share = share_interval(part, total, level, draws.weights)

    def group(effect: Floats, baseline: Floats, users: Floats, share: Floats) -> GroupEffect:
        found = interval(effect, level, draws.weights)
        lift = interval(effect / np.maximum(baseline, 1e-300), level, draws.weights)
        return GroupEffect(found, lift, experiments.attribution(found, users), share)

    return (
        group(effects[0], draws.theta10, experiments.clickers, share),
        group(effects[1], draws.theta00, experiments.theta01.trials, 1 - share[:, [0, 2, 1]]),
    )
