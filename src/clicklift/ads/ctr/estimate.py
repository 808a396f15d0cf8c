"""From the fitted rates to each ad's figures, and which ad is best."""

from typing import Any

import numpy as np

from clicklift.ads.ctr.findings import Ad, RateFindings, Totals, contenders
from clicklift.ads.exports.report import day_names
from clicklift.ads.models.click_rates import Fit
from clicklift.ads.result import Density, Items, spread_over
from clicklift.data.arrays import Bools, Floats, Ints
from clicklift.data.checks import Check
from clicklift.errors import InputError, did_you_mean
from clicklift.parse.headers import fold, listed
from clicklift.stats.quantiles import interval_probabilities
from clicklift.stats.rates.mixture import Mixture, matched_shapes
from clicklift.stats.rates.ranking import prob_above, rank

_FEW_CLICKS = 10
_USUAL_NOISE = 0.08  # in an ad's logit over a whole report, from the days that it happened to run
_MOST_RIVALS = 50
_MOST_CURVES = 4
_CURVE_POINTS = 100


def _find_baseline(fit: Fit, baseline: str | int) -> int:
    names, typed = list(fit.report.names), str(baseline).strip()
    found = [ad for ad, name in enumerate(names) if name == typed]
    if not isinstance(baseline, str):  # a position, as in `ads[0]`
        found = found or [ad for ad in range(len(names)) if baseline in (ad, ad - len(names))]
    elif not found:
        ratios = map("{}/{}".format, fit.report.clicks, fit.report.impressions)
        found = [
            ad
            for ad, (name, ratio) in enumerate(zip(names, ratios, strict=True))
            if typed == ratio or fold(name) in (fold(typed), f"ad{typed}")
        ]
    if len(found) != 1:
        raise InputError(
            f"--baseline is {typed!r}, and no one ad has that name."
            f"{did_you_mean(typed, names[:5000])} The ads are {listed(names)}."
        )
    if not fit.shown[found[0]]:
        raise InputError(f"--baseline is {typed!r}, which has no rate of its own. Pick another ad.")
    return found[0]


def _betas(means: Floats, variances: Floats) -> Mixture:
    a, b = matched_shapes(means, variances)
    return Mixture(np.ones(1), a[None], b[None])


def _chance_despite_days(fit: Fit, leader: int) -> float:
    """A real report has day noise even where it has no dates to show it, so allow the usual."""
    rates, ads = _rates_of(fit, fit.rivals), np.flatnonzero(fit.rivals)
    means, variances = rates.moments()
    nearest = np.argsort(np.where(ads == leader, -np.inf, -means - 2 * np.sqrt(variances)))
    noisy = _betas(means, variances + (_USUAL_NOISE * means * (1 - means)) ** 2)
    return float(rank(noisy.take(nearest[:_MOST_RIVALS]))[0][0])


def _judge(fit: Fit, prob_best: Floats, level: float) -> tuple[str | None, list[Check]]:
    """Name the best ad if the data show one, and check that they are enough to go on."""
    clicks = int(fit.report.clicks[fit.shown].sum())
    checks = [Check("click_count", "pass", f"The estimates rest on {clicks:,} clicks.")]
    if clicks < _FEW_CLICKS:
        message = f"With so few clicks ({clicks}), the prior has a real say in these figures."
        checks = [Check("click_count", "warn", message)]
    checks += fit.report.date_checks
    if fit.rivals.sum() < 2:
        return None, checks
    leader = int(np.nanargmax(prob_best))
    # An ad with no clicks can only lead by its prior.
    clear = prob_best[leader] >= (1 + level) / 2 and fit.report.clicks[leader] > 0
    if clear and fit.now is None and any(check.name == "report" for check in fit.report.checks):
        clear = _chance_despite_days(fit, leader) >= (1 + level) / 2
    return fit.report.names[leader] if clear else None, checks


def _densities(fit: Fit, leading: Ints) -> tuple[Density, dict[str, Density]]:
    """Return the prior's curve, and those of the leading ads."""
    top = leading[fit.possible[leading]]
    rates, prior = fit.rates.take((fit.possible.cumsum() - 1)[top]), fit.prior.mixture
    # One Beta for each ad is near enough to set the ends of a curve, and far quicker.
    spans = _betas(*rates.moments()).quantiles(np.array([0.0002, 0.002, 0.998, 0.9998]))
    low, high = spans[:, 1].min(), spans[:, 2].max()
    if fit.prior.source != "jeffreys":  # show the prior's bulk too, unless it dwarfs the ads
        typical = _betas(*prior.moments()).quantiles(np.array([0.1, 0.9]))[0]
        reach = 2 * (high - low)
        low, high = max(min(low, typical[0]), low - reach), min(max(high, typical[1]), high + reach)
    # A density can be infinite at 0 or 1, so the curves stop just short.
    margin = max((high - low) / 200, 1e-15)
    low, high = np.clip([low, high], margin, 1 - margin)
    whole = np.linspace(low, high, _CURVE_POINTS)
    ends = spans[:, [0, -1]].clip(low, high)
    grids = [np.linspace(first, last, _CURVE_POINTS) for first, last in ends]
    return Density.of(whole, prior.density(whole)), {
        fit.report.names[ad]: Density.of(x, rates.density(x, place))
        for place, (ad, x) in enumerate(zip(top, grids, strict=True))
    }


def _rates_of(fit: Fit, ads: Bools) -> Mixture:
    return fit.rates if ads.all() else fit.rates.take(ads[fit.possible])


def _contest(fit: Fit) -> tuple[Floats, Floats]:
    """Return each ad's chance of being best and its expected loss. A stopped ad cannot win."""
    rivals, stopped = fit.rivals, fit.shown & ~fit.rivals
    if not rivals.any():
        return np.full(len(rivals), np.nan), np.full(len(rivals), np.nan)
    rates = _rates_of(fit, rivals)
    chances, losses = (spread_over(one, rivals) for one in rank(rates))
    best = losses[rivals][0] + rates.take(slice(1)).moments()[0]
    chances[stopped] = 0
    losses[stopped] = np.maximum(best - _rates_of(fit, stopped).moments()[0], 0)
    return chances, losses


def _states(fit: Fit) -> dict[str, Any]:
    """Return the columns that need dates, with None for an ad that has no estimate."""
    keys = "running", "fading", "rate_since"
    if fit.now is None:
        return dict.fromkeys(keys)
    since = np.full(len(fit.now.since), None)
    since[fit.now.changed] = day_names(fit.now.since[fit.now.changed])
    states = np.full((len(keys), len(fit.possible)), None)
    states[:, fit.possible] = fit.now.running, fit.now.fading, since
    return dict(zip(keys, states.tolist(), strict=True))


def rank_ads(fit: Fit, baseline: str | int | None, level: float) -> RateFindings:
    report, shown = fit.report, fit.shown
    prob_best, expected_loss = _contest(fit)
    columns: dict[str, Any] = {
        "name": report.names,
        "clicks": report.clicks,
        "impressions": report.impressions,
        "spend": report.spend,
        "raw_rate": spread_over(report.clicks[shown] / report.impressions[shown], shown),
        "rate": spread_over(fit.rates.quantiles(interval_probabilities(level)), fit.possible),
        "prob_best": prob_best,
        "expected_loss": expected_loss,
    }
    if baseline is not None:
        position = _find_baseline(fit, baseline)
        beats = spread_over(prob_above(_rates_of(fit, shown), int(shown[:position].sum())), shown)
        beats[position] = np.nan
        columns["prob_beats_baseline"], baseline = beats, report.names[position]
    columns |= _states(fit)
    best, checks = _judge(fit, prob_best, level)
    spend = None if report.spend is None else round(float(report.spend.sum()), 6)
    ads = Items(Ad, columns)
    prior_density, densities = _densities(fit, contenders(ads, _MOST_CURVES))
    return RateFindings(
        level=level,
        prior=fit.prior.shapes,
        prior_source=fit.prior.source,
        totals=Totals(int(report.clicks.sum()), int(report.impressions.sum()), spend),
        best=best,
        baseline=baseline,
        checks=(*fit.checks, *checks),
        ads=ads,
        prior_stated=fit.stated is not None,
        dated=report.dated is not None or bool(report.date_problem),
        period=report.period,
        prior_density=prior_density,
        densities=densities,
    )
