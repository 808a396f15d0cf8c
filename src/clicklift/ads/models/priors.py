"""Choosing the prior for the ads' click rates."""

from typing import Any, NamedTuple

from clicklift.ads.options import RateOptions
from clicklift.ads.result import Prior, PriorSource
from clicklift.data.arrays import Floats
from clicklift.data.options import (
    JEFFREYS,
    MAX_COUNT,
    NAMED_PRIORS,
    beta_prior,
    fraction,
    number,
    positive,
)
from clicklift.errors import InputError, did_you_mean
from clicklift.stats.rates.mixture import Mixture
from clicklift.stats.rates.pooled import pool

_SMALLEST_SHAPE = 1e-3  # below it, most of a Beta lies nearer to zero than a float can say
_NAMED = {**NAMED_PRIORS, "pooled": None}


class Fitted(NamedTuple):
    mixture: Mixture
    shapes: Prior | None  # if pooled, the best fit; None where that is unbounded
    source: PriorSource


def stated_prior(options: RateOptions) -> Prior | None:
    """Return the prior that the options state, or None to take it from the ads."""
    prior: Any = options.get("prior")
    mean, size = options.get("prior_mean"), options.get("prior_size")
    if prior is not None and (mean is not None or size is not None):
        raise InputError("Give --prior, or --prior-mean with --prior-size, but not both.")
    if (mean is None) != (size is None):
        raise InputError(
            "--prior-mean and --prior-size go together: the rate that you expect, and the number "
            "of impressions that this belief is worth."
        )
    if mean is not None:
        mean, size = fraction(mean, "prior_mean"), positive(size, "prior_size")
        prior = mean * size, (1 - mean) * size
    elif isinstance(prior, str):
        prior = _NAMED.get(prior.strip().casefold(), prior)
        if isinstance(prior, str) and "," not in prior:
            raise InputError(
                f"prior is {prior!r}.{did_you_mean(prior, _NAMED)} "
                f"Give {', '.join(_NAMED)}, or two numbers, as 2,98."
            )
    if prior is None:
        return None
    limits = {"low": _SMALLEST_SHAPE, "high": MAX_COUNT}
    return Prior(*(number(shape, "A shape of the prior", **limits) for shape in beta_prior(prior)))


def fit_prior(stated: Prior | None, clicks: Floats, impressions: Floats) -> Fitted:
    """The counts are those of the ads that were shown."""
    if stated is None and len(clicks) > 1:
        mixture, best_fit = pool(clicks, impressions)
        return Fitted(mixture, best_fit and Prior(*best_fit), "pooled")
    shapes = stated or Prior(*JEFFREYS)
    return Fitted(Mixture.single(*shapes), shapes, "jeffreys" if shapes == JEFFREYS else "given")
