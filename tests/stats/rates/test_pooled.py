import numpy as np
import pytest
from scipy import optimize, special, stats

from clicklift.stats.rates.pooled import TYPICAL_SPREAD, pool


def ads(count, seed=0):
    rng = np.random.default_rng(seed)
    shown = rng.integers(20, 3000, count)
    return rng.binomial(shown, rng.beta(6, 200, count)).astype(float), shown.astype(float)


@pytest.mark.parametrize("count", [12, 100, 2000])
def test_the_best_fit_is_that_of_a_general_optimiser(count):
    clicks, shown = ads(count)
    found = optimize.minimize(
        lambda logs: -stats.betabinom.logpmf(clicks, shown, *np.exp(logs)).sum(),
        [1, 5],
        method="Nelder-Mead",
        options={"xatol": 1e-6},
    )
    assert pool(clicks, shown).best_fit == pytest.approx(np.exp(found.x), rel=0.01)


def dense_posterior(clicks, shown):
    """The stated model on a plain grid over the mean's logit and the spread."""
    logits, spreads = np.meshgrid(np.linspace(-6.5, 0.5, 200), np.linspace(0.005, 3, 150))
    means, spreads = special.expit(logits.ravel()), spreads.ravel()
    a, b = 1 / (spreads**2 * (1 - means)), 1 / (spreads**2 * means)
    logs = np.log(means * (1 - means)) / 2 - spreads / TYPICAL_SPREAD
    a, b = a[:, None], b[:, None]
    logs += (special.betaln(a + clicks, b + shown - clicks) - special.betaln(a, b)).sum(axis=1)
    return special.softmax(logs), a + clicks, b + shown - clicks


@pytest.mark.parametrize("counts", [ads(3), ads(8), ads(60), (np.full(4, 10.0), np.full(4, 100.0))])
def test_intervals_carry_the_priors_uncertainty(counts):
    weights, a, b = dense_posterior(*counts)
    wanted = np.array([0.05, 0.5, 0.95])
    found = pool(*counts).prior.given(*counts).quantiles(wanted)
    for ad in range(3):
        reached = weights @ special.betainc(a[:, [ad]], b[:, [ad]], found[ad])
        assert reached == pytest.approx(wanted, abs=0.004)


def test_quantiles_of_narrow_components_agree_with_exact_cdfs():
    shown = np.full(400, 50_000.0)
    clicks = np.random.default_rng(0).binomial(50_000, 0.01, 400).astype(float)
    rates, wanted = pool(clicks, shown).prior.given(clicks, shown), np.array([0.05, 0.5, 0.95])
    found = rates.quantiles(wanted)[0]
    reached = rates.weights @ special.betainc(rates.a[:, :1], rates.b[:, :1], found)
    assert reached == pytest.approx(wanted, abs=2e-4)


def test_ads_that_differ_no_more_than_chance_have_no_best_fit():
    assert pool(np.full(4, 10.0), np.full(4, 100.0)).best_fit is None


def test_single_impressions_give_a_valid_prior():
    alpha, beta = pool(np.array([0.0, 1, 0, 1]), np.ones(4)).best_fit
    assert alpha == pytest.approx(beta)
    assert alpha > 0
