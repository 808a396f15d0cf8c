"""The typical lift, its spread, and the next test's lift: in all, or by group."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats
from clicklift.data.history import LiftPrior, SizeRule, Sizes
from clicklift.stats.log_lifts import Likelihood
from clicklift.stats.meta.outlook import Outlook, representatives
from clicklift.stats.meta.pool import Hyperprior, Pool, pool, vague
from clicklift.stats.meta.sizes import POWERS, range_of, size_rules

_ONE_DEVIATION = special.ndtr(np.array([0.0, -1, 1]))
_UNLIKE_THE_REST = 0.5  # a group's prior chance of owing nothing to the others
_CENTRES_DIFFER, _SPREADS_DIFFER = 0.4, 1.0  # between groups, in μ and in log τ
_STEPS = (np.arange(400) + 0.5) / 400


class LiftsFit(NamedTuple):
    pool: Pool
    seen: Sizes
    outlook: Outlook

    def next_test(self, probabilities: Floats) -> Floats:
        """Return the log lift of a campaign whose size is like that of any past one."""
        return self.outlook.log_lifts(self._like_the_past(), probabilities)[0]

    def prob_next_positive(self) -> float:
        return 1 - self.outlook.chance_below(np.zeros(1), self._like_the_past()).item()

    def _like_the_past(self) -> list[Floats]:
        chosen = representatives(self.pool.rules[-1].scales[:, 0])
        return [rule.scales[chosen].T for rule in self.pool.rules]

    def untested(self, sizes: Floats, probabilities: Floats) -> Floats:
        """Return the log lifts of campaigns of these sizes."""
        scales = [rule.scales for rule in size_rules(sizes, self.seen)]
        return self.outlook.log_lifts(scales, probabilities)

    def prob_large_lift_less(self) -> float:
        return float(self.outlook.chances[1:].sum())

    def prior(self) -> LiftPrior:
        rules = (
            SizeRule(power, tuple(float(f"{chance:.5g}") for chance in chances.tolist()))
            for power, chances in zip(POWERS, self.outlook.chances, strict=True)
        )
        return LiftPrior(tuple(self.outlook.thetas.tolist()), tuple(rules), self.seen)

    def prior_of_a_group(self) -> Hyperprior:
        """A group's centre and spread lie loosely around the whole's, or anywhere."""
        mu, *mu_ends = self.pool.centre(_ONE_DEVIATION)
        log_tau, *tau_ends = np.log(self.pool.spread(_ONE_DEVIATION))
        mu_deviation = math.hypot(np.ptp(mu_ends) / 2, np.exp(log_tau), _CENTRES_DIFFER)
        tau_deviation = math.hypot(np.ptp(tau_ends) / 2, _SPREADS_DIFFER)

        def log_density(own_mu: Floats, own_log_tau: Floats) -> Floats:
            squares = ((own_mu - mu) / mu_deviation) ** 2
            squares = squares + ((own_log_tau - log_tau) / tau_deviation) ** 2
            alike = np.log((1 - _UNLIKE_THE_REST) / (2 * np.pi * mu_deviation * tau_deviation))
            unlike = np.log(_UNLIKE_THE_REST) + vague(own_mu, own_log_tau)
            return np.logaddexp(alike - squares / 2, unlike)

        return log_density


def fit_lifts(
    likelihood: Likelihood, sizes: Floats, counted: Floats, hyperprior: Hyperprior = vague
) -> LiftsFit:
    seen = range_of(sizes)
    found = pool(likelihood, size_rules(sizes, seen), counted, hyperprior)
    return LiftsFit(found, seen, Outlook.of(found))


def prob_highest(groups: list[LiftsFit]) -> Floats:
    """Return each group's chance of having the highest typical lift."""
    centres = [group.pool.typical(_STEPS) for group in groups]
    chances = np.array(
        [
            np.prod(
                [np.interp(own, other, _STEPS, 0, 1) for other in centres if other is not own],
                axis=0,
            ).mean()
            for own in centres
        ]
    )
    return chances / chances.sum()
