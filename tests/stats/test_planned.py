import numpy as np
import pytest
from scipy import stats

from clicklift.stats.planned import boundaries, chance_of_crossing

PATHS = 100_000
DAYS = np.arange(1, 29) / 28
SHAPES = {
    "even": 400 * DAYS,
    "slow start": 400 * DAYS**2,
    "one e-mail": 400 * (1 - np.exp(-12 * DAYS)),
    "idle weekends": 20.0 * np.cumsum(np.arange(28) % 7 < 5),
}


def scores(information, last_score=0):
    steps = np.diff(information, prepend=0)
    drift = last_score / np.sqrt(information[-1])
    moves = np.random.default_rng(1).normal(drift * steps, np.sqrt(steps), (PATHS, len(steps)))
    return moves.cumsum(axis=1) / np.sqrt(information)


def within_chance(share):
    return pytest.approx(share, abs=4 * np.sqrt(share * (1 - share) / PATHS))


def test_one_look_at_the_end_is_an_ordinary_interval():
    assert boundaries(np.ones(1), np.array([50.0]), 0.9) == pytest.approx(stats.norm.isf(0.05))


def test_two_looks_spend_the_error_by_the_bivariate_normal():
    z = boundaries(np.array([0.5, 1]), np.array([30.0, 100]), 0.95)
    pair = stats.multivariate_normal(cov=[[1, 0.3**0.5], [0.3**0.5, 1]])
    assert z[0] == pytest.approx(stats.norm.isf(0.05 / 8 / 2))
    assert pair.cdf(z, lower_limit=-z) == pytest.approx(0.95, abs=2e-4)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_truth_is_ever_missed_as_often_as_stated(shape):
    missed = abs(scores(SHAPES[shape])) > boundaries(DAYS, SHAPES[shape], 0.9)
    assert missed.any(axis=1).mean() == within_chance(0.1)
    assert missed[:, :14].any(axis=1).mean() == within_chance(0.1 / 8)


def test_later_looks_leave_earlier_ones_alone():
    whole = boundaries(DAYS, SHAPES["even"], 0.9)
    assert boundaries(DAYS[:9], SHAPES["even"][:9], 0.9) == pytest.approx(whole[:9])


def test_power_agrees_with_simulation():
    z = boundaries(DAYS, SHAPES["even"], 0.9)
    found = (scores(SHAPES["even"], 2.5) > z).any(axis=1).mean()
    assert found == within_chance(chance_of_crossing(z, SHAPES["even"], 2.5))


def test_a_year_of_looks_keeps_its_error_rate():
    elapsed = np.arange(1, 401) / 400
    z, rng = boundaries(elapsed, elapsed, 0.9), np.random.default_rng(5)
    score, crossed = np.zeros(60_000), np.zeros(60_000, bool)
    for day, limit in enumerate(z, 1):
        score += rng.standard_normal(60_000, np.float32)
        crossed |= np.abs(score) > limit * day**0.5
    assert crossed.mean() == pytest.approx(0.1, abs=0.003)
