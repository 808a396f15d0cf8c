"""The default ranges, by coverage in simulation."""

import numpy as np
import pytest

from clicklift.stats.experiments import Experiments
from clicklift.stats.points import Points
from clicklift.stats.ranges import effect_ranges

RUNS = 1500
LEAST = 0.9 - 3 * np.sqrt(0.9 * 0.1 / RUNS)


def simulate(users, pi, theta11, theta10, theta01, theta00):
    rng = np.random.default_rng(0)
    clickers = rng.binomial(users, pi, RUNS)
    hits = rng.binomial(clickers, theta11)
    treated = hits + rng.binomial(users - clickers, theta01)
    control = rng.binomial(users, pi * theta10 + (1 - pi) * theta00, RUNS)
    return Experiments.of((control, users), (treated, users), (hits, clickers))


def worlds():
    """At Campaign 2's size, with 0 to 8 converting clickers expected."""
    for expected in 0.1, 0.7, 2, 3.1, 8:
        rate = expected / 9_800
        size = 11_400_000, 8.6e-4
        yield pytest.param(*size, rate, rate, 9e-5, 9e-5, id=f"no effect, {expected}")
        yield pytest.param(*size, rate, 0, 9e-5, 8.4e-5, id=f"top, {expected}")
        yield pytest.param(*size, rate, 0, 9e-5, 9e-5, id=f"top of both bounds, {expected}")
        yield pytest.param(*size, rate, rate / 4, 1e-7, 0, id=f"bottom, {expected}")
    yield pytest.param(2_000_000, 0.036, 0.054, 0.022, 1.2e-3, 1.2e-3, id="Criteo, click only")
    yield pytest.param(20_000, 0.3, 0.05, 0.02, 0, 0, id="no room between the bounds")
    yield pytest.param(5_000, 0.5, 0.4, 0.1, 0.9, 0.9, id="common conversions")
    yield pytest.param(12_000, 0.8, 0.999, 0.995, 1, 1, id="rates near one")
    yield pytest.param(25, 0.25, 0.5, 0, 0.1, 0.1, id="tiny")


@pytest.mark.parametrize(
    ("users", "pi", "theta11", "theta10", "theta01", "theta00"), list(worlds())
)
def test_ranges_cover_the_truth(users, pi, theta11, theta10, theta01, theta00):
    experiments = simulate(users, pi, theta11, theta10, theta01, theta00)
    found = effect_ranges(experiments, Points(256, 0), 0.9)
    first, second = theta11 - theta10, theta01 - theta00
    cases = [(ends, first) for ends in found.clickers] + [(x, second) for x in found.non_clickers]
    if first + second:
        cases.append((found.no_harm_share, pi * first / (pi * first + (1 - pi) * second)))
    for ends, truth in cases:
        assert ((ends[:, 0] <= truth) & (truth <= ends[:, 1])).mean() >= LEAST


def test_ranges_reach_the_bounds_with_endless_data():
    users, pi, theta11, theta01, p0 = 1e13, 0.2, 0.5, 0.05, 0.06
    p1 = pi * theta11 + (1 - pi) * theta01
    experiment = Experiments.of((p0 * users, users), (p1 * users, users), (1e12, pi * users))
    found = effect_ranges(experiment, Points(1024, 0), 0.9)
    assert found.clickers.effect[0] == pytest.approx([0.2, 0.5], abs=1e-4)
    assert found.clickers.no_harm_effect[0] == pytest.approx([0.2, 0.4], abs=1e-4)
    assert found.non_clickers.effect[0] == pytest.approx([-0.025, 0.05], abs=1e-4)
    assert found.no_harm_share[0] == pytest.approx([0.5, 1], abs=1e-4)


def test_a_campaign_that_looks_harmful_keeps_a_range():
    experiment = Experiments.of((1130, 11_432_456), (1022, 11_339_470), (8, 9807))
    low, high = effect_ranges(experiment, Points(4096, 0), 0.9).non_clickers.no_harm_effect[0]
    assert low == 0
    assert high > 2e-6
