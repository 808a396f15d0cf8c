"""The sampling kernel, against SciPy's distributions and Sobol points."""

import numpy as np
import pytest
from scipy import integrate, stats

from clicklift.stats.beta import prob_greater
from clicklift.stats.points import Points, sobol_ranks
from clicklift.stats.quantiles import quantiles


def test_the_net_is_scipys():
    ours = sobol_ranks(10).T
    theirs = stats.qmc.Sobol(ours.shape[1], scramble=False).random_base2(10) * 1024
    assert set(map(tuple, ours)) == set(map(tuple, theirs.astype(int)))


@pytest.mark.parametrize(
    ("a", "b"),
    [(0.5, 0.5), (0.5, 10), (0.5, 1e10), (8.5, 9800), (39, 2001), (40, 41), (1e4, 1e7), (1e6, 0.5)],
)
def test_beta_draws_sit_on_the_exact_quantiles(a, b):
    draws = np.sort(Points(4096, 1).beta(2, np.array([a]), np.array([b]))[0])
    assert stats.beta.cdf(draws, a, b) == pytest.approx((np.arange(4096) + 0.5) / 4096, abs=1e-4)


def test_turned_points_are_still_independent_and_normal():
    points = Points(4096, 1)
    turned = points.turned(2, 3, 0.6)
    first, second = turned.scores(2), turned.scores(3)
    assert np.cov(first, second) == pytest.approx(np.eye(2), abs=0.01)
    assert stats.kstest(first, "norm").statistic < 0.005
    assert np.cos(0.6) * first - np.sin(0.6) * second == pytest.approx(points.scores(2), abs=0.3)
    assert (points.ranks == Points(4096, 1).ranks).all()


@pytest.mark.parametrize("shape", [0.5, 7, 300, 1e9])
def test_gamma_draws_sit_on_the_exact_quantiles(shape):
    draws = np.sort(Points(1024, 1).gamma(0, np.array([shape]))[0])
    assert stats.gamma.cdf(draws, shape) == pytest.approx((np.arange(1024) + 0.5) / 1024, abs=2e-4)


@pytest.mark.parametrize(
    "shapes",
    [(10.5, 990.5, 0.5, 1000.5), (0.5, 100.5, 0.5, 1000.5), (3, 2, 300, 150), (1, 1, 2, 9)],
)
def test_prob_greater_matches_adaptive_quadrature(shapes):
    first, second = stats.beta(*shapes[:2]), stats.beta(*shapes[2:])
    exact, _ = integrate.quad(lambda u: first.sf(second.ppf(u)), 0, 1)
    assert prob_greater(*(np.array([x], float) for x in shapes))[0] == pytest.approx(
        exact, abs=2e-6
    )


def test_weighted_quantiles_match_numpys():
    rng = np.random.default_rng(0)
    draws, weights, wanted = rng.normal(size=(3, 500)), rng.random((3, 500)), np.array([0.5, 0.05])
    expected = np.quantile(draws, wanted, axis=1, weights=weights, method="inverted_cdf").T
    assert quantiles(draws, wanted, weights) == pytest.approx(expected)
