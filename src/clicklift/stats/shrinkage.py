"""Segments' lifts, shrunk toward the whole as far as the data warrant.

They are pooled as a review's tests are, under a simpler prior. With b = log(1 + lift), it is
0.98 N(μ, τ²) + 0.02 N(μ, τ² + 1), whose wide part lets a real outlier stand. μ is nearly flat.
"""

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats
from clicklift.stats.experiments import Experiments
from clicklift.stats.log_lifts import Likelihood, Shrunk
from clicklift.stats.meta.pool import Rule, pool, spread_prior
from clicklift.stats.meta.shapes import NormalWithOutliers


def shrink(segments: Experiments, probabilities: Floats) -> Shrunk:
    """Return each segment's posterior. Every segment has users in both arms."""
    likelihood = Likelihood.of(segments)
    ones, offset = np.ones(len(likelihood.offset)), likelihood.offset.mean()

    def hyperprior(mu: Floats, log_tau: Floats) -> Floats:
        # Half a converter an arm keeps μ proper when an arm has none.
        return spread_prior(log_tau) - np.log(np.cosh((mu + offset) / 2))

    found = pool(likelihood, [Rule(ones[:, None], 1)], ones, hyperprior, [NormalWithOutliers()])
    return found.shrunk(probabilities)


def same_lift_p_value(segments: Experiments) -> float:
    """Test whether one lift fits all segments, against many small differences or one large."""
    likelihood = Likelihood.of(segments)
    used = likelihood.converters > 0
    if used.sum() < 2:
        return 1.0
    chance = likelihood.pooled()[1][used]
    treated, converters = likelihood.treated[used], likelihood.converters[used]
    variance = converters * chance * (1 - chance)
    squares = (treated - converters * chance) ** 2 / variance
    # With few converters Pearson's sum is more spread than a chi-square; match its variance.
    degrees = len(squares) - 1
    spread = 1 + np.maximum(((1 - 6 * chance * (1 - chance)) / variance).sum() / (2 * degrees), 0)
    many = special.chdtrc(degrees / spread, squares.sum() / spread)
    untreated = np.maximum(converters - treated, 0)
    upper = special.betainc(treated, untreated + 1, chance)
    lower = special.betainc(untreated, treated + 1, 1 - chance)
    one = 2 * len(squares) * np.minimum(upper, lower).min()
    return float(min(1, many if degrees < 5 else 2 * min(many, one)))
