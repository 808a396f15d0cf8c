"""Comparing within strata, by coverage in simulation."""

import numpy as np
import pytest

from clicklift.stats.campaign import contrast
from clicklift.stats.experiments import Rate
from clicklift.stats.points import Points
from clicklift.stats.strata import extra_events, on_the_treated, same_split_p_value, weighted

RUNS = 2000


@pytest.mark.parametrize("lift", [0, 0.2])
@pytest.mark.parametrize("rate", [1e-2, 1e-4])
@pytest.mark.parametrize(
    "shares", [(0.1, 0.5), (0.01, 0.5), (0.5, 0.95), (0.5, 0.99), (0.5, 0.99999)], ids=str
)
def test_a_ramp_is_covered(shares, rate, lift):
    rng = np.random.default_rng(0)
    share, rates = np.repeat(shares, 7), np.repeat([2 * rate, rate], 7)
    n1 = rng.binomial(100_000, share, (RUNS, 14))
    control = Rate(rng.binomial(100_000 - n1, rates), 100_000 - n1)
    treatment = Rate(rng.binomial(n1, rates * (1 + lift)), n1)
    weights = on_the_treated(control, treatment)
    p1, p0 = weighted(treatment, weights.treatment), weighted(control, weights.control)
    _, low, high = contrast(p1, p0, Points(256, 0), 0.9).lift.T
    error = 3 * 0.3 / RUNS**0.5
    assert 0.9 - error <= ((low <= lift) & (lift <= high)).mean() <= 0.92 + error
    assert (low > lift).mean() <= 0.05 + error


def test_one_split_changes_no_count():
    control = Rate(np.array([[3.0, 0, 9]]), np.array([[100.0, 50, 400]]))
    weights = on_the_treated(control, Rate(control.events * 9, control.trials * 9))
    assert weights.control == pytest.approx(np.ones((1, 3)))


def test_a_shared_ramp_is_not_a_difference_between_segments():
    rng = np.random.default_rng(0)
    users, share = rng.integers(5, 5000, (12, 6)), np.repeat([0.1, 0.5], 3)
    treated = rng.binomial(users, share, (400, 12, 6))
    p_values = np.array([same_split_p_value(users - n1, n1) for n1 in treated])
    assert (p_values < 0.05).mean() < 0.05 + 3 * (0.05 * 0.95 / 400) ** 0.5
    treated[0, 0] = rng.binomial(users[0], share + 0.05)
    assert same_split_p_value(users - treated[0], treated[0]) < 0.001


@pytest.mark.parametrize("share", [0.5, 0.95])
def test_small_segments_are_tested_too(share):
    rng = np.random.default_rng(0)
    users = rng.integers(1, 20, (500, 2))
    p_values = [
        same_split_p_value(users - n1, n1) for n1 in rng.binomial(users, share, (500, 500, 2))
    ]
    assert np.mean(np.less(p_values, 0.01)) < 0.01 + 3 * (0.01 / 500) ** 0.5
    treated = rng.binomial(users, np.tile([[share], [share - 0.3]], (250, 1)))
    assert same_split_p_value(users - treated, treated) < 0.001


def test_the_extra_events_have_the_normal_interval_of_two_counts():
    control, treated = (Rate(np.array([[x, x]]), np.full((1, 2), 1e6)) for x in (150.0, 300.0))
    assert extra_events(control, treated, 0.9)[0] == pytest.approx([300, 250.65, 349.35], abs=0.01)


def test_one_thin_stratum_does_not_drown_the_others():
    """Mantel and Haenszel's weights measure a steady lift best."""
    n0, n1 = np.array([[1e6, 1e4]]), np.array([[1e6, 1e8]])
    weight = n1 * on_the_treated(Rate(n0 / 10, n0), Rate(n1 / 10, n1)).treatment
    variance = 1 / n0 + 1 / n1
    assert weight.sum() ** 2 / (weight**2 * variance).sum() > 0.9 * (1 / variance).sum()


def test_a_thin_control_counts_for_less_until_its_variance_rests_on_30_converters():
    n0, n1 = np.array([[1e5, 1e3]]), np.array([[1e5, 1e4]])
    squares = on_the_treated(Rate(n0 / 1000, n0), Rate(n1 / 1000, n1)).control ** 2
    expected = n0 / 1000
    assert 30 <= (squares * expected).sum() ** 2 / (squares**2 * expected).sum() < 50
