"""What clicks, or a platform, claimed, against what was caused.

A claim is a share a of the treated converters. Given their number, it is free of the lift's noise
and of the campaign's size. Were it all caused, b would be k = -log(1 - a). So the rules here scale
θ by (k / typical k) ** γ as well as by size, and clicks predict lift where γ > 0.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats
from clicklift.data.history import Sizes
from clicklift.stats.log_lifts import Grid, Likelihood
from clicklift.stats.meta.outlook import Outlook, representatives
from clicklift.stats.meta.pool import Rule, pool
from clicklift.stats.meta.sizes import range_of, size_rules

_POWERS = {0.0: 0.5, 0.5: 0.25, 1.0: 0.25}  # γ, and its prior weight
_NODES = (np.arange(9) + 0.5) / 9
_FARTHEST = 30.0  # times the typical k, either way; the rule is not followed further
_FACTOR_NODES = 401


class _Shares(NamedTuple):
    """The Beta prior of the claimed shares, which keeps small tests from looking extreme."""

    claimed: float
    unclaimed: float
    excess: float  # claims are divided by this, where a platform claims more than converted

    def nodes(self, claimed: Floats, converters: Floats) -> Floats:
        claimed = claimed / self.excess
        converters = np.maximum(converters, claimed)
        a, b = claimed + self.claimed, converters - claimed + self.unclaimed
        return special.betaincinv(a[:, None], b[:, None], _NODES).clip(1e-12, 1 - 1e-3)


def _shares(claimed: Floats, converters: Floats) -> _Shares:
    excess = 1.0
    if (claimed > converters).any():
        excess = max(float((claimed / (converters + 1)).max()) * 1.1, 1)
    claimed = np.minimum(claimed / excess, converters)
    # Large tests count for more, up to a point: all differ in their true shares too.
    weights = converters / (converters + np.median(converters) + 1) + 1e-9
    sizes = np.maximum(converters, 1)
    mean = np.average(claimed / sizes, weights=weights)
    mean = (mean * converters.sum() + 0.5) / (converters.sum() + 1)
    noise = np.average(1 / sizes, weights=weights)
    seen = np.average((claimed / sizes - mean) ** 2, weights=weights) / (mean * (1 - mean))
    # A few tests cannot show that the shares are all alike.
    correlation = np.clip(seen - noise + noise * np.sqrt(2 / len(sizes)), 1e-9, 0.5)
    strength = 1 / correlation - 1
    return _Shares(max(mean * strength, 0.5), max((1 - mean) * strength, 0.5), excess)


def _rules(shares: Floats, typical: float, sizes: Floats, seen: Sizes) -> list[Rule]:
    ratios = (-np.log1p(-shares) / typical).clip(1 / _FARTHEST, _FARTHEST)
    return [
        Rule(rule.scales * (ratios**power if power else 1), rule.weight * weight)
        for power, weight in _POWERS.items()
        for rule in size_rules(sizes, seen)
    ]


class ClaimsFit(NamedTuple):
    outlook: Outlook
    prior: _Shares
    typical: float  # k
    seen: Sizes
    shares: Floats  # of the past tests, at their nodes
    sizes: Floats

    @property
    def odds_that_they_predict(self) -> float:
        """The Bayes factor for γ > 0, whose prior odds are even."""
        by_power = self.outlook.chances.reshape(len(_POWERS), -1).sum(axis=1)
        return float(np.clip(by_power[1:].sum() / max(by_power[0], 1e-300), 1e-6, 1e6))

    def untested(self, claimed: Floats, converters: Floats, probabilities: Floats) -> Floats:
        """Return the log lifts of campaigns with these claims among these treated converters."""
        rules = _rules(self.prior.nodes(claimed, converters), self.typical, converters, self.seen)
        return self.outlook.log_lifts([rule.scales for rule in rules], probabilities)

    def new_factor(self, probabilities: Floats) -> Floats:
        """Return caused over claimed, for a campaign that is like any past one."""
        chosen = representatives(self.shares.mean(axis=1))
        rules = _rules(self.shares[chosen], self.typical, self.sizes[chosen], self.seen)
        shares = self.shares[chosen] * self.prior.excess
        scales = [np.broadcast_to(rule.scales, shares.shape).reshape(1, -1) for rule in rules]
        centre, scale = self.outlook.grid()
        grid, usual = Grid(centre, scale / 10), np.median(shares)
        factors = grid.at(grid.nodes(_FACTOR_NODES)) / usual
        b = -np.log(np.maximum(1 - factors * shares.reshape(1, -1, 1), 1e-300))
        return np.interp(probabilities, self.outlook.chance_below(b, scales)[0], factors)


def fit_claims(
    likelihood: Likelihood, sizes: Floats, counted: Floats, claimed: Floats, converters: Floats
) -> ClaimsFit:
    prior, seen = _shares(claimed, converters), range_of(sizes)
    shares = prior.nodes(claimed, converters)
    typical = float(np.median(-np.log1p(-shares)))
    found = pool(likelihood, _rules(shares, typical, sizes, seen), counted)
    return ClaimsFit(Outlook.of(found), prior, typical, seen, shares, sizes)
