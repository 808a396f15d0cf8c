"""Comparing within strata, by coverage in simulation."""

import numpy as np
import pytest

from clicklift.stats.campaign import contrast
from clicklift.stats.experiments import Rate
from clicklift.stats.points import Points
from clicklift.stats.strata import on_the_treated, same_split_p_value, weighted

RUNS = 2000


@pytest.mark.parametrize("lift", [0, 0.2])
@pytest.mark.parametrize("rate", [1e-2, 1e-4])
def test_a_ramp_is_covered(rate, lift):
    rng = np.random.default_rng(0)
    share, rates = np.repeat([0.1, 0.5], 7), np.repeat([2 * rate, rate], 7)
    n1 = rng.binomial(100_000, share, (RUNS, 14))
    control = Rate(rng.binomial(100_000 - n1, rates), 100_000 - n1)
    treatment = Rate(rng.binomial(n1, rates * (1 + lift)), n1)
    weights = on_the_treated(control, n1)
    p1, p0 = weighted(treatment, weights.treatment), weighted(control, weights.control)
    _, low, high = contrast(p1, p0, Points(256, 0), 0.9).lift.T
    assert ((low <= lift) & (lift <= high)).mean() == pytest.approx(0.9, abs=3 * 0.3 / RUNS**0.5)


def test_one_split_changes_no_count():
    control = Rate(np.array([[3.0, 0, 9]]), np.array([[100.0, 50, 400]]))
    weights = on_the_treated(control, control.trials * 9)
    assert weights.control == pytest.approx(np.ones((1, 3)))


def test_a_shared_ramp_is_not_a_difference_between_segments():
    rng = np.random.default_rng(0)
    users, share = rng.integers(5, 5000, (12, 6)), np.repeat([0.1, 0.5], 3)
    treated = rng.binomial(users, share, (400, 12, 6))
    p_values = np.array([same_split_p_value(users - n1, n1) for n1 in treated])
    assert (p_values < 0.05).mean() < 0.05 + 3 * (0.05 * 0.95 / 400) ** 0.5
    treated[0, 0] = rng.binomial(users[0], share + 0.05)
    assert same_split_p_value(users - treated[0], treated[0]) < 0.001
