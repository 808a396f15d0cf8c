"""Each ad's coming clicks, and what they cost and earn."""

import numpy as np
from scipy import special

from clicklift.stats.rates.mixture import Mixture, blocks, matched_shapes
from clicklift.values.arrays import Floats

_EXACT_CELLS = 3_000_000  # terms of the Beta-binomial that a whole forecast may add up
_ALWAYS_EXACT = 48  # clicks


def _smooth_quantiles(rates: Mixture, impressions: Floats, probabilities: Floats) -> Floats:
    """Treat the share clicked as a Beta with the right mean and variance: good to about a click."""
    means, variances = rates.component_moments()
    noise = (means * (1 - means) - variances) / np.maximum(impressions, 2)
    shares = Mixture(rates.weights, *matched_shapes(means, variances + noise))
    return np.rint(shares.quantiles(probabilities) * impressions[:, None])


def _cumulative(rates: Mixture, impressions: Floats, terms: int) -> Floats:
    """Return each ad's chance of at most 0, 1, ... clicks."""
    a, b, shown = rates.a[..., None], rates.b[..., None], impressions[:, None]
    clicks = np.arange(terms - 1)
    left = np.maximum(shown - clicks, 1e-300)
    logs = np.empty((*rates.a.shape, terms))
    logs[..., :1] = special.betaln(a, b + shown) - special.betaln(a, b)
    ratios = left / (clicks + 1) * (a + clicks) / (b + np.maximum(left - 1, 0))
    logs[..., 1:] = np.log(np.maximum(ratios, 1e-300))
    chances = np.exp(np.maximum(logs.cumsum(axis=2), -200))
    return np.tensordot(rates.weights, chances, 1).cumsum(axis=1)


def click_quantiles(rates: Mixture, impressions: Floats, probabilities: Floats) -> Floats:
    """Return the quantiles of each ad's Beta-binomial clicks. Small counts are exact."""
    found = _smooth_quantiles(rates, impressions, probabilities)
    needed = np.minimum(1.05 * found.max(axis=1) + 6, impressions + 1)
    exact = needed <= max(_EXACT_CELLS / rates.a.size, _ALWAYS_EXACT)
    lengths = np.ceil(2 ** (np.ceil(2 * np.log2(needed)) / 2)).astype(int)
    for terms in np.unique(lengths[exact]):
        alike = np.flatnonzero(exact & (lengths == terms))
        for part in blocks(len(alike), terms * len(rates.weights)):
            ads = alike[part]
            cumulative = _cumulative(rates.take(ads), impressions[ads], terms)
            found[ads] = (cumulative[:, None] < probabilities[:, None] - 1e-10).sum(axis=2)
    return np.minimum(found, impressions[:, None])


def _ends(middle: Floats, first: Floats, second: Floats) -> Floats:
    """Join the distances from a median to each end that two independent causes give."""
    reach = np.hypot(first, second)
    return np.column_stack([middle, middle - reach[:, 0], middle + reach[:, 1]])


def cost_interval(units: Floats, prices: Floats, reach: Floats) -> Floats:
    """Multiply intervals of units by log-normal prices, whose ends are `reach` from their log."""
    middle = np.maximum(units[:, :1], 1e-9)
    moves = np.log(np.maximum(units[:, 1:], 1e-9) / middle)
    factors = np.exp(_ends(np.zeros(len(units)), moves, reach[:, None]))
    drifting = np.where(units > 0, middle * factors, 0)
    return np.where(reach[:, None] > 0, drifting, units) * prices[:, None]


def profit_interval(clicks: Floats, cost: Floats, value: Floats, cost_per_click: Floats) -> Floats:
    """`cost_per_click` is what one more click adds to the cost: nothing if impressions are paid."""
    moves = np.abs(clicks[:, 1:] - clicks[:, :1])
    # What is left of the cost's spread, once the clicks' part is taken out, is the price's.
    spread = np.abs(cost[:, 1:] - cost[:, :1])
    by_price = np.sqrt(np.maximum(spread**2 - (moves * cost_per_click[:, None]) ** 2, 0))
    by_price[by_price < 1e-6 * spread] = 0
    margin = (value - cost_per_click)[:, None]
    by_clicks = np.where(margin < 0, moves[:, ::-1], moves) * margin
    return _ends(value * clicks[:, 0] - cost[:, 0], by_clicks, by_price[:, ::-1])
