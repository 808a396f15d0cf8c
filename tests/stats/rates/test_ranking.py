import numpy as np
import pytest
from scipy import special

from clicklift.stats.rates.mixture import Mixture
from clicklift.stats.rates.pooled import pool
from clicklift.stats.rates.ranking import prob_above, rank


def by_exact_cdfs(a, b):
    """Sum over many cells of exact CDFs, with every ad's own quantiles as the cells' edges."""
    levels = special.ndtr(np.linspace(-5.5, 5.5, max(8000 // len(a), 8)))
    edges = np.unique(special.betaincinv(a[:, None], b[:, None], levels))
    logs = np.log(np.maximum(special.betainc(a[:, None], b[:, None], edges), 1e-300))
    steps, masses = np.diff(logs), np.diff(np.exp(logs.sum(axis=0)))
    wins = steps / np.maximum(steps.sum(axis=0), 1e-300) @ masses
    return wins, masses @ (edges[1:] + edges[:-1]) / 2 - a / (a + b)


def crowd(count):
    rng = np.random.default_rng(count)
    shown = 1 + rng.lognormal(9, 2, count).astype(int)
    return rng.binomial(shown, rng.beta(15, 80_000, count)), shown


@pytest.mark.parametrize(
    ("prior", "clicks", "shown"),
    [
        ((0.5, 0.5), [0, 0], [100, 1000]),
        ((0.5, 0.5), [10**7, 1, 0], [10**9, 120, 3]),
        ((0.5, 0.5), [5, 50, 500], [5, 50, 501]),
        ((0.1, 10), [0, 0, 1], [10, 1000, 10**6]),
        ((15, 80_000), *crowd(40)),
        ((15, 80_000), *crowd(600)),
        ((0.5, 0.5), *crowd(600)),
    ],
)
def test_the_ranking_agrees_with_exact_cdfs(prior, clicks, shown):
    rates = Mixture.single(*prior).given(np.array(clicks, float), np.array(shown, float))
    wins, losses = by_exact_cdfs(rates.a[0], rates.b[0])
    found = rank(rates)
    assert found.prob_best == pytest.approx(wins, abs=2e-4)
    assert found.expected_loss == pytest.approx(losses, abs=0.003 * losses.max())


def test_a_pooled_ranking_agrees_with_draws():
    clicks, shown = np.array([3.0, 40, 55, 0]), np.array([50.0, 1000, 1100, 20])
    rates = pool(clicks, shown).prior.given(clicks, shown)
    rng, size = np.random.default_rng(0), 200_000
    component = rng.choice(len(rates.weights), size, p=rates.weights)
    draws, error = rng.beta(rates.a[component], rates.b[component]), 4 * 0.5 / np.sqrt(size)
    assert rank(rates).prob_best == pytest.approx(np.bincount(draws.argmax(1)) / size, abs=error)
    assert prob_above(rates, 0)[1:] == pytest.approx((draws > draws[:, :1]).mean(0)[1:], abs=error)
