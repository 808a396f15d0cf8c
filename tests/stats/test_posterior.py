"""The samplers, against rejection sampling from the model as it is written down."""

import numpy as np
import pytest
from scipy import stats

from clicklift.stats.assumptions import NAMED, StableRatio
from clicklift.stats.experiments import Experiments, Rate
from clicklift.stats.gibbs import CHAINS, mixing
from clicklift.stats.points import Points
from clicklift.stats.posterior import sample, sample_to_precision
from clicklift.stats.quantiles import interval, monte_carlo_error
from clicklift.stats.ranges import effect_ranges

JEFFREYS = 0.5, 0.5


def from_the_definition(control, treatment, clickers, assume, prior, size=2_000_000):
    """Draw the unseen rates from their prior, and weight by the control arm's likelihood."""
    rng = np.random.default_rng(0)
    others = np.subtract(treatment, clickers)
    pi, theta11, theta01 = (
        rng.beta(x + prior[0], n - x + prior[1], size)
        for x, n in ((clickers[1], treatment[1]), clickers, others)
    )
    theta10, theta00 = rng.beta(*prior, (2, size))
    allowed = (theta10 < theta11) & (theta00 < theta01)
    if assume == "positive-selection":
        allowed &= theta10 >= theta00
    if assume == "click-only":
        theta00, allowed = theta01, True
    weights = allowed * stats.binom.pmf(*control, pi * theta10 + (1 - pi) * theta00)
    return np.quantile(theta11 - theta10, [0.5, 0.05, 0.95], weights=weights, method="inverted_cdf")


@pytest.mark.parametrize("prior", [JEFFREYS, (2, 5)])
@pytest.mark.parametrize("assume", ["no-harm", "positive-selection", "click-only"])
@pytest.mark.parametrize("control", [(5, 40), (19, 40)], ids=["with", "against"])
def test_matches_the_definition(control, assume, prior):
    counts = control, (9, 40), (5, 12)
    expected = from_the_definition(*counts, assume, prior, size=1_000_000)
    draws = sample(Experiments.of(*counts), NAMED[assume], Points(65_536, 0), prior)
    found = interval(draws.clicker_effect, 0.9, draws.weights)[0]
    assert found == pytest.approx(expected, abs=0.02 * (expected[2] - expected[1]))


@pytest.mark.parametrize("control_converters", [961, 1120, 1170], ids=["0.94", "0.03", "0.002"])
def test_monte_carlo_error_is_small_and_not_understated(control_converters):
    experiment = Experiments.of((control_converters, 11_432_456), (1022, 11_339_470), (8, 9807))
    found, stated = [], []
    for seed in range(20):
        draws, error = sample_to_precision(
            experiment, NAMED["no-harm"], Points(16_384, seed), JEFFREYS, 0.9, 0.005
        )
        found.append(interval(draws.clicker_effect, 0.9, draws.weights)[0])
        stated.append(monte_carlo_error(draws.clicker_effect, draws.weights, 0.9)[0])
        assert error <= 0.005
    _, low, high = np.mean(found, axis=0)
    # A deviation from 20 seeds is itself uncertain by 16%.
    assert np.std(found, axis=0).max() / (high - low) <= np.mean(stated) * 1.5


def test_an_experiment_does_not_depend_on_its_batch():
    batch = Experiments.of(([961, 1160], 11_432_456), (1022, 11_339_470), (8, 9807))
    together = sample(batch, NAMED["no-harm"], Points(1024, 0))
    alone = sample(batch.take([0]), NAMED["no-harm"], Points(1024, 0))
    assert together.weights[0] == pytest.approx(alone.weights[0])


@pytest.mark.parametrize(("ratio_before", "covers"), [(8, True), (4, False)])
def test_stable_ratio_with_100_converting_clickers(ratio_before, covers):
    rng, runs = np.random.default_rng(0), 1000
    users, pi, theta00, theta11 = 142_000_000, 8.65e-4, 8.35e-5, 8.16e-4
    theta10, theta01 = 8 * theta00, 8.95e-5
    clickers = rng.binomial(users, pi, runs)
    hits = rng.binomial(clickers, theta11)
    experiments = Experiments.of(
        (rng.binomial(users, pi * theta10 + (1 - pi) * theta00, runs), users),
        (hits + rng.binomial(users - clickers, theta01), users),
        (hits, clickers),
    )
    before = StableRatio(
        Rate(rng.binomial(clickers, ratio_before * theta00), clickers),
        Rate(rng.binomial(users - clickers, theta00), users - clickers),
    )
    draws = sample(experiments, before, Points(512, 0))
    _, low, high = interval(draws.clicker_effect, 0.9, draws.weights).T
    coverage = ((low <= theta11 - theta10) & (theta11 - theta10 <= high)).mean()
    no_harm = effect_ranges(experiments, Points(256, 0), 0.9).clickers.no_harm_effect
    assert (high - low).mean() <= 0.5 * np.diff(no_harm).mean()
    assert coverage >= 0.9 - 3 * 0.3 / runs**0.5 if covers else coverage < 0.1


def test_effective_size_of_an_autoregression_is_its_closed_form():
    rng, memory = np.random.default_rng(0), 0.8
    chains = rng.normal(size=(10_000, CHAINS))
    for step in range(1, len(chains)):
        chains[step] += memory * chains[step - 1]
    found = mixing(chains.T.ravel())
    assert found.effective_size == pytest.approx(40_000 * (1 - memory) / (1 + memory), rel=0.15)
    assert found.r_hat < 1.01
    assert mixing((chains + np.arange(CHAINS)).T.ravel()).r_hat > 1.1
