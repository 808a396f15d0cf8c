import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from clicklift.stats.campaign import prob_higher
from clicklift.stats.experiments import Experiments
from clicklift.stats.power import detection_chance, detects


def enumerated_power(n0, p0, n1, p1, level):
    """Sum over every likely pair of counts, integrating each posterior with SciPy's Betas."""
    x0, x1 = (
        np.arange(stats.binom.ppf(1e-7, n, p), stats.binom.isf(1e-7, n, p) + 1)
        for n, p in ((n0, p0), (n1, p1))
    )
    grid = (np.arange(1500) + 0.5) / 1500
    control = stats.beta.ppf(grid, x0[:, None] + 0.5, n0 - x0[:, None] + 0.5)
    positive = np.array([stats.beta.sf(control, x + 0.5, n1 - x + 0.5).mean(axis=1) for x in x1])
    return stats.binom.pmf(x1, n1, p1) @ (positive > (1 + level) / 2) @ stats.binom.pmf(x0, n0, p0)


@pytest.mark.parametrize(
    "design",
    [
        (100_000, 1e-5, 100_000, 6e-5, 0.9),
        (50_000, 1e-5, 450_000, 5e-5, 0.9),
        (450_000, 1e-5, 50_000, 5e-5, 0.95),
        (20, 0.2, 20, 0.6, 0.8),
        (12, 0.7, 30, 1.0, 0.9),
    ],
)
def test_power_with_few_events_is_the_exact_sum(design):
    assert detection_chance(*design) == pytest.approx(enumerated_power(*design), abs=1e-5)


@pytest.mark.parametrize("share", [0.5, 0.95])
@pytest.mark.parametrize("users", [10**8, 10**13])
def test_power_with_many_events_is_the_normal_formula(users, share):
    n1 = round(users * share)
    error = np.sqrt(0.2 * 0.8 / (users * share * (1 - share)))
    found = detection_chance(users - n1, 0.2, n1, 0.2 + 2.5 * error, 0.9)
    assert found == pytest.approx(stats.norm.cdf(2.5 - stats.norm.ppf(0.95)), abs=1e-3)


@given(st.integers(1, 10**7), st.integers(1, 10**7), st.sampled_from([0.5, 0.8, 0.9, 0.95, 0.999]))
def test_the_shortcut_decides_as_the_posterior_does(n0, n1, level):
    x0, x1 = (x.ravel() for x in np.indices((min(n0, 11) + 1, min(n1, 24) + 1), dtype=float))
    outcomes = Experiments.of((x0, n0), (x1, n1))
    exact = prob_higher(outcomes.p1, outcomes.p0) > (1 + level) / 2
    assert (detects(x0, n0, x1, n1, level) == exact).all()
