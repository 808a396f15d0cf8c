"""The choice among segments, against a hierarchical normal model that is integrated afresh."""

import numpy as np
from scipy import stats

from clicklift.stats.policy import Options, choose


def test_a_segment_is_kept_where_its_posterior_mean_passes_its_cost():
    lifts, noise = np.array([0.9, 0.1, 0.3, -0.2]), np.array([0.09, 0.02, 0.05, 0.1])
    mean, spread = np.meshgrid(np.linspace(-4, 4, 400), np.linspace(0.015, 2.6, 300))
    total = spread[..., None] ** 2 + noise
    mass = stats.norm.pdf(lifts, mean[..., None], total**0.5).prod(axis=-1)
    mass *= stats.halfcauchy.pdf(spread, scale=0.25)
    given = lifts + noise / total * (mean[..., None] - lifts)
    expected = np.tensordot(mass / mass.sum(), given, 2)
    for more, arm in (-0.01, 0), (0.01, -1):
        columns = lifts, expected + more, noise / 2, noise / 2, np.ones(4)
        assert (choose(Options(*(x[:, None] for x in columns))) == arm).all()
