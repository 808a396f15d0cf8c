"""Yields against draws of the Gammas that they stand for."""

import numpy as np
import pytest
from scipy import stats

from clicklift.stats.rates.yields import Yields

DRAWS, WANTED = 40_000, np.array([0.5, 0.05, 0.95])
ADS = Yields(*np.array([[3.0, 4, 2], [0.09, 0.04, 0.3], [0.05] * 3, [0.01] * 3, [1] * 3]))


def gamma(mean, variance, size=DRAWS, seed=0):
    return np.random.default_rng(seed).gamma(1 / variance, variance * mean, size)


@pytest.fixture(scope="module")
def draws():
    return gamma(ADS.mean, ADS.own, (DRAWS, 3)) * gamma(1, 0.05, (DRAWS, 1), seed=1)


def test_own_doubt_averages_out_of_a_total_and_common_doubt_does_not(draws):
    for yields, drawn in (ADS, draws), (ADS.total(), draws.sum(axis=1, keepdims=True)):
        assert yields.mean == pytest.approx(drawn.mean(axis=0), rel=0.015)
        assert yields.variance == pytest.approx(drawn.var(axis=0) / yields.mean**2, rel=0.05)


def test_the_chance_of_being_best(draws):
    wins = np.bincount(draws.argmax(axis=1)) / DRAWS
    assert [ADS.chance_best(ad) for ad in range(3)] == pytest.approx(wins, abs=0.015)


def test_an_uncertain_factor_multiplies_the_yield():
    factors = np.linspace(-0.1, 1.2, 200)
    caused = gamma(ADS.mean, ADS.variance, (DRAWS, 3)) * np.resize(factors, (DRAWS, 1))
    assert ADS.chance_above(2, factors) == pytest.approx((caused > 2).mean(axis=0), abs=0.01)
    expected = np.quantile(caused, WANTED, axis=0).T
    assert ADS.quantiles(WANTED, factors) == pytest.approx(expected, rel=0.03, abs=0.02)


def test_a_least_move_is_added_only_where_it_is_missing():
    ads = ADS._replace(floor=np.array([0.01, 0.05, 0.2]))
    moved = ads.moving_by(0.05)
    assert moved.floor == pytest.approx([0.05, 0.05, 0.2])
    assert moved.own - ads.own == pytest.approx([0.02, 0, 0])
    assert moved.common - ads.common == pytest.approx([0.02, 0, 0])
    assert ads.widened(0.1).common == pytest.approx(0.15)


@pytest.mark.parametrize("count", [0.4, 3, 30])
def test_the_value_of_a_few_conversions_is_a_compound_sum(count):
    """Each conversion's value is exponential with mean 50, so a lump is 100."""
    rng = np.random.default_rng(2)
    values = rng.gamma(rng.poisson(gamma(count, 0.1)), 50)
    counts = Yields(*np.array([[count, 0.1, 0, 0, 1]]).T)
    worth = counts.times(50)._replace(lump=np.array([100]))
    assert counts.chance_of_none == pytest.approx(stats.nbinom.pmf(0, 10, 1 / (1 + 0.1 * count)))
    found = worth.amount_quantiles(WANTED, counts.chance_of_none)[0]
    assert found == pytest.approx(np.quantile(values, WANTED), rel=0.06, abs=2)
    for yields in counts, worth:
        drawn = yields.draw(DRAWS, rng)
        assert drawn.mean() == pytest.approx(yields.mean, rel=0.05)
        assert drawn.var() == pytest.approx(yields.outcome_variance * yields.mean**2, rel=0.12)
