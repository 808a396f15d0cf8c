"""Revenue with log-normal orders, by coverage in simulation."""

import numpy as np
import pytest
from scipy import stats

from clicklift.stats.amounts import Amounts, per_user_draws, rests_on_one_user, value_change
from clicklift.stats.points import Points
from clicklift.stats.quantiles import interval

RUNS = 1500


def extra_per_user(control, treatment, points):
    without, with_ads = per_user_draws(control, treatment, points)
    return with_ads - without


def arm(rng, users, rate, sigma):
    converters = rng.binomial(users, rate, RUNS)
    run, values = np.repeat(np.arange(RUNS), converters), rng.lognormal(0, sigma, converters.sum())
    sums = (np.bincount(run, power, RUNS) for power in (values, values**2))
    return Amounts(np.full(RUNS, users), converters, *sums)


@pytest.mark.parametrize(
    ("users", "rate", "sigma", "times_treated"),
    [
        (10**6, 1e-5, 1, 1),
        (10**6, 3e-5, 1.5, 1),
        (10**6, 3e-4, 1.5, 1),
        (10**6, 3e-5, 1, 9),
        (500, 0.5, 0, 1),
    ],
)
def test_revenue_is_covered(users, rate, sigma, times_treated):
    rng = np.random.default_rng(0)
    arms = arm(rng, users, rate, sigma), arm(rng, users * times_treated, rate * 1.3, sigma)
    _, low, high = interval(extra_per_user(*arms, Points(256, 0)), 0.9).T
    truth = 0.3 * rate * np.exp(sigma**2 / 2)
    assert 0.9 - 3 * 0.3 / RUNS**0.5 <= ((low <= truth) & (truth <= high)).mean() <= 0.95


@pytest.mark.parametrize(
    ("control", "treatment"),
    [
        ((10**5, 0, 10_000, 100_000), (10**5, 20, 10_200, 102_000)),
        ((10**5, 100, 300, 10**6), (9 * 10**5, 900, 2700, 9 * 10**6)),
        ((10**5, 100, -300, 10**6), (10**5, 100, 300, 10**6)),
    ],
    ids=["revenue of non-converters", "refunds", "a negative total"],
)
def test_odd_totals_match_the_normal_interval(control, treatment):
    arms = [Amounts(*np.array(one, float)[:, None]) for one in (control, treatment)]
    mean = treatment[2] / treatment[0] - control[2] / control[0]
    sd = sum(one[3] / one[0] ** 2 for one in (control, treatment)) ** 0.5
    found = interval(extra_per_user(*arms, Points(4096, 0)), 0.9)[0]
    assert found == pytest.approx(mean + sd * np.array([0, -1.645, 1.645]), abs=0.05 * sd)


def arm_of(totals):
    sums = 10_000, len(totals), np.sum(totals), np.sum(np.square(totals))
    return Amounts(*np.array(sums, float)[:, None])


def test_a_change_in_baskets_is_named_where_a_t_test_is_beyond_doubt():
    orders = np.random.default_rng(0).gamma(4, 10, 400)
    for more in -5, -4, 4, 5:
        clear = abs(stats.ttest_ind(orders + more, orders).statistic) > 3.3
        assert clear == (abs(more) == 5)
        found = value_change(arm_of(orders), arm_of(orders + more))
        assert found == pytest.approx(clear * more / orders.mean())


def test_rounding_in_one_high_price_is_no_change_in_baskets():
    assert value_change(arm_of([2.0**20] * 64), arm_of([2.0**20 + 2**-6] * 64)) == 0


def test_a_sum_that_refunds_cancel_is_not_blamed_on_one_user():
    usual = arm_of([50] * 100)
    assert rests_on_one_user(usual, arm_of([50] * 100 + [20_000]))
    assert not rests_on_one_user(usual, arm_of([500, -495] * 100))


def test_equal_orders_have_the_jeffreys_interval_of_their_count():
    draws, _ = per_user_draws(arm_of([50] * 3), arm_of([50] * 3), Points(4096, 0))
    expected = stats.gamma.ppf([0.5, 0.05, 0.95], 3.5) * 50 / 10_000
    assert interval(draws, 0.9)[0] == pytest.approx(expected, rel=0.01)


def test_ten_converters_an_arm_are_enough_to_compare_baskets():
    assert [value_change(arm_of([50] * k), arm_of([25] * k)) for k in (9, 10)] == [0, -0.5]
