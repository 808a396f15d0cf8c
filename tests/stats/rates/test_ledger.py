"""Rows of spend and outcomes, against sums by hand and accounts whose truth is known."""

import numpy as np
import pytest

from clicklift.stats.rates.daily import Daily, period_of
from clicklift.stats.rates.gamma_pool import Pool
from clicklift.stats.rates.lag import Lag
from clicklift.stats.rates.ledger import (
    Ledger,
    head_start,
    per_click,
    price_lumps,
    recent,
    value_lumps,
    yields_of,
)


def daily(events, exposure):
    """Take a row an ad and a column a day."""
    events, exposure = np.broadcast_arrays(np.array(events, float), np.array(exposure, float))
    ad, day = np.indices(events.shape).reshape(2, -1)
    return Ledger.of(ad, day, exposure.ravel(), len(events)).daily(events.ravel())


def test_late_outcomes_go_to_the_last_paid_day_and_a_refund_to_the_rest():
    found = daily([[1, 2, 4, 8], [6, -4, 2, 0]], [[0, 5, 0, 5], [1, 1, 1, 1]])
    assert found.age.tolist() == [2, 0, 3, 2, 1, 0]
    assert found.events.tolist() == pytest.approx([7, 8, 3, 0, 1, 0])


@pytest.mark.parametrize(
    ("step", "spends", "week", "paces"),
    [
        (1, [2] * 7 + [10] * 7, 70, (2, 10)),
        (1, [3] * 4, 21, (12 / 7, 3)),
        (14, [28, 84], 42, (2, 6)),
    ],
)
def test_last_week_and_the_quietest_and_busiest(step, spends, week, paces):
    days = step * np.arange(len(spends))
    ledger = Ledger.of(0 * days, 20_000 + days, np.array(spends, float), 1)
    period = period_of(ledger.cells.ages)
    assert ledger.last_week(period) == pytest.approx([week])
    assert np.ravel(ledger.paces(period)) == pytest.approx(paces)


def test_recent_days_go_back_far_enough_to_hold_twenty_events():
    assert recent(daily([np.ones(90)], 1)).sum() == 35
    assert recent(daily([np.full(90, 0.25)], 1)).sum() == 80


def test_the_price_of_a_click_leans_on_the_account_and_on_recent_days():
    clicks = daily([[98, 100], [0, 0]], [[49, 150], [0.5, 0.5]])
    usual = 200 / 198
    assert per_click(clicks) == pytest.approx([(199 + 2 * usual) / 200, (1 + 2 * usual) / 2])
    assert per_click(clicks, half_life=0.05)[0] == pytest.approx(1.5, rel=0.01)


@pytest.mark.parametrize("power", [0, 1])
def test_cheap_clicks_give_a_head_start_only_where_they_convert(power):
    cheapness = np.geomspace(0.25, 4, 41)[:, None]
    found = head_start(daily(50 * cheapness**power, 100), daily(5000 * cheapness, 100))
    assert found == pytest.approx(cheapness[:, 0] ** power, rel=0.02)


def test_a_lump_of_value_is_its_mean_square_over_its_mean():
    rng = np.random.default_rng(0)
    counts = rng.poisson(3, (4, 300))
    values = rng.gamma(4 * counts, 10)  # each has mean 40 and variance 400
    assert value_lumps(daily(values, 1), daily(counts, 1)) == pytest.approx(2000 / 40, rel=0.07)


def test_clicks_vary_by_chance_only_where_impressions_are_paid_for():
    clicks = np.random.default_rng(0).poisson(30, (5, 20))
    for spend, low, high in (10 + 0 * clicks, 1, 1), (0.4 * clicks, 0, 0.01):
        assert low <= price_lumps(daily(clicks, spend), daily(1000, spend)) <= high


def test_the_pool_finds_the_mean_and_spread_of_the_ads():
    rng = np.random.default_rng(0)
    rates, spend = rng.gamma(4, 0.025, 2000), rng.uniform(50, 500, 2000)
    pool = Pool.of(rng.poisson(rates * spend).astype(float), spend)
    assert pool.mean == pytest.approx(0.1, rel=0.04)
    assert np.median(pool.variances) == pytest.approx(0.25, rel=0.3)
    assert pool.doubt == pytest.approx(np.mean(1 / (0.25 + 10 / spend)) ** -1 / 2000, rel=0.3)


def test_lumps_and_head_starts_leave_a_well_known_yield_alone():
    rows = daily([[4000] * 5, [1000] * 5], 100)
    plain, lumpy = yields_of(rows, 7), yields_of(rows, 7, np.array([9, 4]), np.array([2, 0.5]))
    for found in *plain, *lumpy:
        assert found.mean == pytest.approx([40, 10], rel=0.02)
    assert (lumpy.past.own > plain.past.own).all()


@pytest.mark.parametrize(("late", "delay"), [(0, 1), (0.5, 2), (1, 3)])
def test_a_large_account_shows_its_lag(late, delay):
    arrived = 1 - late * np.exp(-(np.arange(28) + 0.5) / delay)
    rows = daily(np.random.default_rng(0).poisson(300 * arrived[::-1], (20, 28)), 100)
    assert Lag.learnt(rows).shares == pytest.approx(arrived, abs=0.05)


def test_doubt_about_the_lag_is_the_variance_of_what_it_does_to_the_yield():
    rows = Daily(np.array([0, 0, 1]), np.array([5, 0, 5]), np.ones(3), np.array([2.0, 1, 1]), 2, 0)
    lag = Lag(np.array([0.2, 0.8]), np.array([[1] * 6, [0.5] + [1] * 5]))
    assert lag.doubt(rows) == pytest.approx([0.2 * 0.8 * np.log(0.75) ** 2, 0])
