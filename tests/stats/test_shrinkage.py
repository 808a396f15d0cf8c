"""Shrunk segment lifts, by simulation with known truth and against brute-force integration."""

import numpy as np
import pytest
from scipy import stats

from clicklift.stats.experiments import Experiments
from clicklift.stats.shrinkage import same_lift_p_value, shrink

ENDS = np.array([0.05, 0.95])


def segments(rng, log_lifts, users=50_000, rate=1e-3):
    control = rng.binomial(users, rate, len(log_lifts))
    return Experiments.of((control, users), (rng.binomial(users, rate * np.exp(log_lifts)), users))


def test_matches_importance_sampling_from_the_prior():
    x0, x1, size = np.array([20, 35, 9]), np.array([31, 30, 22]), 1_500_000
    rng = np.random.default_rng(0)
    mu, tau = rng.uniform(-1.5, 2, (size, 1)), rng.gamma(2, 0.15, (size, 1))
    b = rng.normal(mu, np.sqrt(tau**2 + (rng.random((size, 3)) < 0.02)))
    weights = np.exp((x1 * b - (x0 + x1) * np.log1p(np.exp(b))).sum(axis=1)) / np.cosh(mu[:, 0] / 2)
    expected = np.quantile(b, ENDS, axis=0, weights=weights, method="inverted_cdf").T
    found = shrink(Experiments.of((x0, 1e6), (x1, 1e6)), ENDS).log_lifts
    assert found == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("spread", [0, 0.15, 0.4])
@pytest.mark.parametrize(("count", "runs"), [(2, 150), (200, 8)])
def test_intervals_cover_on_average(count, runs, spread):
    rng, covered = np.random.default_rng(1), []
    for _ in range(runs):
        truth = rng.normal(0.1, spread, count)
        low, high = shrink(segments(rng, truth), ENDS).log_lifts.T
        covered.append((low <= truth) & (truth <= high))
    assert np.mean(covered) >= 0.85


def test_huge_segments_keep_their_own_precision():
    rng = np.random.default_rng(2)
    found = segments(rng, rng.normal(0, 0.3, 50), users=10**10)
    x0, x1 = found.control_converters[:, None], found.treatment_converters[:, None]
    sd = np.sqrt(1 / x0 + 1 / x1)
    scores = (shrink(found, ENDS).log_lifts - np.log(x1 / x0)) / sd
    assert scores == pytest.approx(np.tile(stats.norm.ppf(ENDS), (50, 1)), abs=0.03)


def test_segments_in_which_everyone_converts_have_no_lift():
    users = np.geomspace(1e6, 1e12, 30).round()
    found = shrink(Experiments.of((users, users), (3 * users, 3 * users)), ENDS).log_lifts
    assert abs(found).max() < 1e-3


def test_an_uneven_split_only_moves_the_lifts():
    x0, x1 = np.array([1, 0, 2]), np.array([3, 4, 1])
    even, uneven = (shrink(Experiments.of((x0, 1e9), (x1, n1)), ENDS) for n1 in (1e9, 9e9))
    assert uneven.log_lifts + np.log(9) == pytest.approx(even.log_lifts, abs=0.01)


def test_the_test_of_one_lift_is_pearsons_in_large_segments():
    x0, x1 = np.array([1000, 2100, 480]), np.array([3050, 6000, 1560])
    found = same_lift_p_value(Experiments.of((x0, 1e9), (x1, 3e9)))
    assert found == pytest.approx(stats.chi2_contingency([x0, x1]).pvalue, rel=0.01)


def test_the_test_of_one_lift_allows_for_few_converters():
    converters, x0 = np.array([4, 4, 4, 4, 400]), np.array([0, 1, 0, 0, 6])
    expected = converters * x0.sum() / converters.sum()
    draws = np.random.default_rng(0).multivariate_hypergeometric(converters, x0.sum(), 20_000)
    pearson = ((np.vstack([x0, draws]) - expected) ** 2 / expected).sum(axis=1)
    found = same_lift_p_value(Experiments.of((x0, 1e7), (converters - x0, 5e8)))
    assert stats.chi2.sf(pearson[0], 4) < 0.05 < found < (pearson[1:] >= pearson[0]).mean()


def test_no_effect_makes_almost_no_winners():
    rng = np.random.default_rng(3)
    runs = [segments(rng, np.zeros(200)) for _ in range(100)]
    winners = np.array([(shrink(run, ENDS).log_lifts[:, 0] > 0).sum() for run in runs])
    assert (winners <= 2).mean() >= 0.99
    assert np.mean([same_lift_p_value(run) < 0.1 for run in runs]) <= 0.1 + 3 * 0.03


def test_one_real_winner_is_found():
    rng = np.random.default_rng(4)
    runs = [segments(rng, np.log(3) * (np.arange(20) == 0)) for _ in range(100)]
    assert np.mean([shrink(run, ENDS).log_lifts[0, 0] > 0 for run in runs]) >= 0.95
    assert np.mean([same_lift_p_value(run) < 0.1 for run in runs]) >= 0.95
