"""The regional estimator, against least squares, a brute-force rank test and simulation."""

import numpy as np
import pytest
from scipy import stats

from clicklift.stats.regions import design
from clicklift.stats.regions.contrast import contrasts, ranked_limits
from clicklift.stats.regions.effect import effect, t_multiple
from clicklift.stats.regions.forecast import Backtest, Model, _covariance

REGIONS, HISTORY, TEST = 24, 40, 4


def panel(rng, periods=HISTORY + TEST):
    shape = periods, REGIONS
    own = 0.02 * rng.standard_t(5, shape) + rng.normal(0, 0.008, shape).cumsum(axis=0)
    return np.exp(rng.normal(7, 0.7, REGIONS) + rng.normal(0, 0.2, (periods, 1)) + own)


def designed(history, rng):
    backtest, sizes = Backtest(history, TEST, 1), history.sum(axis=0) / history.sum()
    sets = design.candidates(sizes, np.ones(REGIONS, bool), 0.3, 0.9, rng)
    return backtest, sets, design.good_sets(backtest.model(), sets, 0.9)


def test_the_controls_weights_are_those_of_constrained_least_squares():
    rng = np.random.default_rng(0)
    covariance = np.cov(rng.normal(size=(8, 30)))
    inverse = np.linalg.inv(covariance + 1e7)  # a shock of any size that all regions share
    shares, treated = rng.dirichlet(np.ones(8)), np.arange(8) < 3
    found = contrasts(Model(shares, inverse), treated[None])
    within = shares[:3] / shares[:3].sum()
    bordered = np.block([[covariance[3:, 3:], np.ones((5, 1))], [np.ones(5), 0]])
    blend = np.linalg.solve(bordered, np.append(covariance[3:, :3] @ within, 1))[:5]
    weights = np.append(within, -blend)
    assert found.weights[0] == pytest.approx(weights, abs=1e-5)
    assert found.errors[0] ** 2 == pytest.approx(weights @ covariance @ weights, rel=1e-4)


def test_the_limits_are_where_a_rank_test_changes_its_answer():
    rng = np.random.default_rng(1)
    outcomes = panel(rng)
    backtest, _, draws = designed(outcomes[:HISTORY], rng)
    model = backtest.model()
    scores, surprises = contrasts(model, draws).scores, outcomes[HISTORY:].sum(0) / model.shares

    def rejected(ratio):
        found = scores @ np.where(draws[0], ratio * surprises, surprises)
        return min(np.mean(found >= found[0]), np.mean(found <= found[0])) <= 0.05

    ((low, high),) = ranked_limits(scores, 0, draws[0], surprises[None], 0.9)
    ratios = low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9
    assert [rejected(ratio) for ratio in ratios] == [True, False, False, True]


def test_just_a_tenth_of_a_designs_draws_raise_a_false_alarm_whatever_happens():
    rng = np.random.default_rng(2)
    backtest, _, draws = designed(panel(rng, HISTORY), rng)
    scores, wild = (
        contrasts(backtest.model(), draws).scores,
        np.exp(rng.normal(0, 0.1, (3, REGIONS))),
    )
    limits = np.array([ranked_limits(scores, *pair, wild, 0.9) for pair in enumerate(draws)])
    assert ((limits[..., 0] > 1) | (limits[..., 1] < 1)).mean(axis=0) == pytest.approx(0.1)


@pytest.mark.parametrize("kind", ["any", "slumping", "growing"])
def test_chosen_regions_cover_an_injected_lift(kind):
    rng, tests, covered = np.random.default_rng(3), 150, 0
    for _ in range(tests):
        outcomes = panel(rng)
        run = outcomes[HISTORY - 4 : HISTORY].sum(axis=0) / outcomes[:HISTORY].sum(axis=0)
        treated = np.argsort(np.argsort(run) if kind == "slumping" else rng.random(REGIONS)) < 3
        if kind == "growing":
            outcomes[:, treated] *= np.exp(0.01 * np.arange(HISTORY + TEST))[:, None]
        truth = outcomes[HISTORY:, treated].sum()
        outcomes[HISTORY:, treated] *= 1.3
        found = effect(outcomes, HISTORY, 1, treated, None, 0.9, rng)
        covered += found.low <= truth <= found.high
    assert covered / tests > 0.9 - 2.5 * np.sqrt(0.09 / tests)
    assert kind != "any" or covered / tests < 0.98


def test_a_plan_has_its_power_on_later_periods():
    rng, detected = np.random.default_rng(4), []
    for _ in range(40):
        outcomes = panel(rng)
        backtest, sets, draws = designed(outcomes[:HISTORY], rng)
        (lift,) = design.detectable_lifts(backtest, [backtest], sets, 0.9, 0.8)
        model = backtest.model()
        scores, surprises = contrasts(model, draws).scores, outcomes[HISTORY:].sum(0) / model.shares
        for row in range(0, len(draws), 10):
            lifted = surprises * (1 + lift * draws[row])
            detected.append(ranked_limits(scores, row, draws[row], lifted[None], 0.9)[0, 1] < 1)
    assert np.mean(detected) == pytest.approx(0.8, abs=0.08)  # the error of 40 panels is 0.03


@pytest.mark.parametrize("freedom", [1, 2.4, 150])
@pytest.mark.parametrize("level", [0.5, 0.9, 0.999])
def test_students_limit_is_scipys(freedom, level):
    assert t_multiple(freedom, level) == pytest.approx(stats.t.ppf((1 + level) / 2, freedom), 1e-4)


def test_correlations_are_halved_and_variances_pulled_toward_their_line():
    true = np.array([[1, 1.6, 0], [1.6, 4, 0], [0, 0, 1]])  # the line is flat, at 4 ** (1 / 3)
    rows = np.random.default_rng(6).multivariate_normal([0, 0, 0], true, (2, 20_000))
    found = _covariance(rows[0], 5 * rows[1], np.arange(3.0))
    assert found.diagonal() == pytest.approx(true.diagonal() ** 0.7 * 4**0.1, rel=0.02)
    assert found[0, 1] / np.sqrt(found[0, 0] * found[1, 1]) == pytest.approx(0.4, abs=0.01)
