"""Predictions and corrections from sums, against the same worked out user by user."""

import numpy as np
import pytest

from benchmarks.customers import covariate_band
from clicklift.data.cells import Covariate
from clicklift.stats.adjustment import Weighted, corrections, telling
from clicklift.stats.experiments import Rate
from clicklift.stats.prediction import Moments, predicted


def predict(x, y):
    """Each user is a group of their own."""
    known = Covariate("x", False, covariate_band(x), x, x * x)
    return predicted(known, np.ones(len(x)), 1.0 * (y > 0), y, y * y, x * y)


def test_the_tilt_is_a_weighted_least_squares_slope():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 8, 3000)
    y, fits = (20 + x**3) * rng.gamma(4, 1 / 4, 3000), []
    for shift in 0, 1:
        band = (6 * np.log10(x) + shift).astype(int) // 2
        centre, mean, spread = (
            np.array([of(values[band == b]) for b in range(band.max() + 1)])[band]
            for of, values in ((np.mean, x), (np.mean, y), (np.std, y))
        )
        tilt, root = mean * (x / centre - 1), spread**-0.5
        (slope,) = np.linalg.lstsq((tilt * root)[:, None], (y - mean) * root)[0]
        fits.append(mean + slope * tilt)
    assert predict(x, y).g == pytest.approx(np.mean(fits, axis=0), rel=1e-4)


@pytest.mark.parametrize("money", [0.01, 100])
def test_a_useless_number_seldom_predicts_anything_in_any_currency(money):
    rng = np.random.default_rng(1)
    draws = ((rng.lognormal(2, 1, 500), rng.exponential(money, 500)) for _ in range(100))
    assert sum(predict(x, y) is not None for x, y in draws) <= 8  # 1% for each of three tests


def test_the_errors_left_are_those_of_an_unbiased_variance_in_each_band():
    rng = np.random.default_rng(2)
    x = np.repeat([1.0, 2, 4, 8], 12)
    y = 10 * x + rng.uniform(-8, 8, 48) * x
    arm = Moments._make(np.array([sums.sum()]) for sums in predict(x, y))
    found, _ = corrections(*[Weighted(arm, arm)] * 2, arm.g, np.array([48]))
    left = y.reshape(4, 12).var(axis=1, ddof=1).mean()
    assert (found.factor[0], found.kept[0]) == pytest.approx((1, left / y.var()))


@pytest.mark.parametrize(("converters", "told"), [(95, 190), (96, 0)])
def test_a_rate_is_adjusted_only_if_ten_users_did_not_convert(converters, told):
    arm = Rate(np.array([converters]), np.array([100]))
    assert telling(arm, arm, of_rates=True) == told
