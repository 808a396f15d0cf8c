"""The prior and posterior of each ad's click rate, which `ctr` and `forecast` start from."""

from typing import Any, NamedTuple

import numpy as np

from clicklift.ads.exports.report import AdReport, Dated
from clicklift.ads.options import RateOptions
from clicklift.ads.result import Prior, PriorSource
from clicklift.data.arrays import Bools, Floats
from clicklift.data.checks import Check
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
from clicklift.stats.rates.daily import Daily
from clicklift.stats.rates.mixture import Mixture, matched_shapes
from clicklift.stats.rates.outliers import Tails
from clicklift.stats.rates.pooled import pool
from clicklift.stats.rates.present import Present, present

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


class Fit(NamedTuple):
    report: AdReport
    stated: Prior | None
    prior: Fitted
    possible: Bools  # the ads with no more clicks than impressions
    rates: Mixture  # of those ads, as are the next two
    prior_variances: Floats  # of the logit: wider for an ad that is unlike the pool
    now: Present | None  # None without rows by date

    @property
    def shown(self) -> Bools:
        return self.possible & (self.report.impressions > 0)

    @property
    def rivals(self) -> Bools:
        """The ads that can be best: those shown and not known to have stopped."""
        found = self.shown
        if self.now:
            found[self.possible] &= self.now.running
        return found

    @property
    def checks(self) -> tuple[Check, ...]:
        found = list(self.report.checks)
        if not self.possible.all():
            message = (
                "More clicks than impressions, so no estimate or forecast: "
                f"{self.report.some_names(~self.possible, counts=True)}. Its past counts stay in "
                "the totals."
            )
            found.append(Check("clicks_above_impressions", "warn", message))
        if (unshown := self.possible & ~self.shown).any():
            message = (
                f"No impressions: {self.report.some_names(unshown)}. Such an ad's "
                "rate is the prior's, and it is not ranked."
            )
            found.append(Check("no_impressions", "warn", message))
        return tuple(found)


def rows_by_date(report: AdReport, possible: Bools) -> Dated | None:
    """Return the rows of the ads that have an estimate, numbered among themselves."""
    if report.dated is None or possible.all():
        return report.dated
    ad, day, counts = report.dated[:3]
    rows, numbers = possible[ad], possible.cumsum() - 1
    return Dated(numbers[ad[rows]], day[rows], counts[:, rows])


def _now(report: AdReport, possible: Bools) -> Present | None:
    rows = rows_by_date(report, possible)
    if rows is None or not len(rows.ad):
        return None
    daily = Daily.of(rows.ad, rows.day, rows.counts[0], rows.counts[1], int(possible.sum()))
    return daily and present(daily, trials=True)


def fit_rates(report: AdReport, stated: Prior | None) -> Fit:
    clicks, impressions = report.clicks.astype(float), report.impressions.astype(float)
    possible = clicks <= impressions
    shown = possible & (impressions > 0)
    if not possible.all() and (not shown.any() or clicks.sum() > impressions.sum()):
        raise InputError(
            f"There are more clicks than impressions: {report.some_names(~possible, counts=True)}. "
            "Are the columns swapped? --clicks and --impressions pick them."
        )
    clicks, impressions, shown = clicks[possible], impressions[possible], shown[possible]
    if now := _now(report, possible):
        clicks, impressions = np.minimum(now.events, now.exposure), now.exposure
    prior = fit_prior(stated, clicks[shown], impressions[shown])
    a, b = (shape.item() for shape in matched_shapes(*prior.mixture.moments()))
    variances = np.full(len(clicks), 1 / a + 1 / b)
    if prior.source == "pooled" and shown.sum() > 2:
        tails = Tails.of(prior.mixture, clicks, impressions)
        rates = tails.given(prior.mixture, clicks, impressions)
        variances *= (a + b) / tails.prior_sizes(a + b, impressions)
    else:
        rates = prior.mixture.given(clicks, impressions)
    return Fit(report, stated, prior, possible, rates, variances, now)
