"""An analysis's posterior, drawn again from its saved counts and seed."""

import numpy as np

from clicklift.data.arrays import Floats, Ints
from clicklift.data.estimates import Range
from clicklift.errors import InputError
from clicklift.lift.clicks.model import posterior_of
from clicklift.lift.design.experiment import experiment_of
from clicklift.lift.figures import Figures
from clicklift.lift.points import fine_points
from clicklift.stats.campaign import contrast_draws


def joint_draws(result: Figures) -> dict[str, Floats]:
    settings, compared = result.settings, result.compared
    if compared is None:
        raise InputError("Release 0.1 saved no counts to draw from. Analyze the data again.")
    if result.model is None or isinstance(settings.baseline_ratio, Range):
        experiment = experiment_of(compared)
        p1, p0 = contrast_draws(experiment.p1, experiment.p0, fine_points(settings), settings.prior)
        picks, groups = _resampled(np.ones(p0.size), settings.draws, settings.seed), {}
    else:
        posterior = posterior_of(compared, settings)
        pi, theta11, theta01, theta10, theta00, weights = posterior
        p1, p0 = pi * theta11 + (1 - pi) * theta01, pi * theta10 + (1 - pi) * theta00
        groups = {
            "click_rate": pi,
            "clicker_rate": theta11,
            "clicker_baseline": theta10,
            "clicker_effect": posterior.clicker_effect,
            "non_clicker_rate": theta01,
            "non_clicker_baseline": theta00,
            "non_clicker_effect": posterior.non_clicker_effect,
        }
        picks = np.arange(weights.size)  # Gibbs draws stay in the order of their chains
        if settings.method == "exact":
            picks = _resampled(weights[0], settings.draws, settings.seed)
    p1, p0 = p1[0, picks], p0[0, picks]
    campaign = {"control_rate": p0, "treatment_rate": p1, "effect": p1 - p0, "lift": p1 / p0 - 1}
    return campaign | {name: values[0, picks] for name, values in groups.items()}


def _resampled(weights: Floats, size: int, seed: int) -> Ints:
    """Pick draws in proportion to their weights, in random order."""
    rng = np.random.default_rng(seed)
    # The net's order is regular, so an even comb through it would pick a lopsided subset.
    order = rng.permutation(len(weights))
    cumulative = weights[order].cumsum()
    comb = (np.arange(size) + 0.5) / size * cumulative[-1]
    return rng.permutation(order[np.searchsorted(cumulative, comb)])
