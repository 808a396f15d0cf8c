"""Each group's effect under the assumption that the user chose."""

import math
from typing import NamedTuple

import numpy as np

from clicklift.data.checks import Check
from clicklift.data.estimates import Range
from clicklift.errors import InputError
from clicklift.lift.clicks import checks as health
from clicklift.lift.design.experiment import experiment_of
from clicklift.lift.parts.clicks import Effects, Model, OtherPrior
from clicklift.lift.parts.effect import Compared
from clicklift.lift.points import coarse_points, estimate, fine_points, if_defined
from clicklift.lift.settings import DEFAULT_DRAWS, MEANINGS, Settings
from clicklift.stats.assumptions import NAMED, Assumption, BaselineRatio, StableRatio
from clicklift.stats.experiments import Experiments, Rate
from clicklift.stats.gibbs import Mixing, gibbs, mixing
from clicklift.stats.importance import effective_size
from clicklift.stats.points import Points
from clicklift.stats.posterior import (
    CONTRADICTED,
    GroupEffect,
    Posterior,
    group_effects,
    plausibility,
    sample,
    sample_to_precision,
)
from clicklift.stats.quantiles import chance, interval

_OTHER_PRIORS = ((0.25, 0.25), (0.5, 0.5), (1.0, 1.0), (2.0, 2.0))
_PRECISION = 0.005  # Monte Carlo error over interval width, at the default draws


def _stated(experiment: Experiments, ratio: float | Range) -> tuple[BaselineRatio, str]:
    if isinstance(ratio, Range):
        # An effect is monotone in the ratio, so the ends of what the data allow are enough.
        pi, p0 = experiment.pi.observed[0], experiment.p0.observed[0]
        least, most = (p0 - 1 + pi) / pi, (1 - pi) / (p0 - pi) if p0 > pi else math.inf
        assumption = BaselineRatio(np.clip([least, most], *ratio))
        times = f"between {ratio.low:g} and {ratio.high:g}"
    else:
        assumption, times = BaselineRatio(ratio), f"{ratio:g}"
    return assumption, f"Without the ad, clickers were {times} times as likely to convert."


class _Choice(NamedTuple):
    name: str
    assumption: Assumption
    meaning: str


def _chosen(compared: Compared, settings: Settings) -> _Choice:
    experiment = experiment_of(compared)
    if settings.baseline_ratio is not None:
        return _Choice("baseline-ratio", *_stated(experiment, settings.baseline_ratio))
    name = str(settings.assume)
    if name in NAMED:
        return _Choice(name, NAMED[name], MEANINGS[name])
    if compared.converted_before is None:
        raise InputError(
            "--assume stable-ratio needs conversions before entry, among both clickers and "
            "non-clickers. Give logs whose conversions start before the test, or a table with a "
            "converted_before column."
        )
    users = experiment.clickers, experiment.theta01.trials
    before = map(Rate, np.array(compared.converted_before)[:, None], users)
    return _Choice(name, StableRatio(*before), MEANINGS[name])


def _merged(rows: np.ndarray) -> np.ndarray:
    """Return one interval, or for the two ends of a stated ratio a range that holds both."""
    if len(rows) == 1:
        return rows[0]
    return np.array([np.nan, rows[:, 1].min(), rows[:, 2].max()])


def _effects(group: GroupEffect) -> Effects:
    effect, lift, attribution, share = map(_merged, group)
    return Effects(estimate(effect), estimate(lift), if_defined(attribution), estimate(share))


def _other_priors(
    experiments: Experiments, assumption: Assumption, settings: Settings
) -> tuple[OtherPrior, ...]:
    priors = [prior for prior in _OTHER_PRIORS if prior != settings.prior]
    a, b = np.repeat(priors, experiments.size, axis=0).T
    repeated = experiments.take(np.zeros(len(a), dtype=int))
    points = Points(coarse_points(settings).size // 2, settings.seed)
    draws = sample(repeated, assumption.repeated(len(priors)), points, (a, b))
    clickers, non_clickers = (
        np.split(interval(effect, settings.level, draws.weights), len(priors))
        for effect in (draws.clicker_effect, draws.non_clicker_effect)
    )
    return tuple(
        OtherPrior(prior, estimate(_merged(first)), estimate(_merged(second)))
        for prior, first, second in zip(priors, clickers, non_clickers, strict=True)
    )


def _sampled(
    experiments: Experiments, assumption: Assumption, settings: Settings
) -> tuple[Posterior, float | None, Mixing | None, Check]:
    if settings.method == "exact":
        precision = _PRECISION * math.sqrt(DEFAULT_DRAWS / settings.draws)
        draws, error = sample_to_precision(
            experiments,
            assumption,
            fine_points(settings),
            settings.prior,
            settings.level,
            precision,
        )
        return draws, error, None, health.sampler_error(error)
    draws = gibbs(
        experiments,
        positive_selection=settings.assume == "positive-selection",
        prior=settings.prior,
        seed=settings.seed,
        kept=settings.draws,
    )
    sizes, r_hats = zip(mixing(draws.clicker_effect), mixing(draws.non_clicker_effect), strict=True)
    worst = Mixing(min(sizes), max(r_hats))
    return draws, None, worst, health.sampler_mixing(worst)


def posterior_of(compared: Compared, settings: Settings) -> Posterior:
    """Return the draws behind a model of one baseline ratio."""
    return _sampled(experiment_of(compared), _chosen(compared, settings).assumption, settings)[0]


def fit(compared: Compared, settings: Settings) -> tuple[Model | None, list[Check]]:
    """Return the model, or None where the data contradict it or have only one group."""
    experiment = experiment_of(compared)
    if not experiment.clickers[0] or not experiment.theta01.trials[0]:
        group = "non-clickers" if experiment.clickers[0] else "clickers"
        return None, [health.nothing_to_split(group)]
    name, assumption, meaning = _chosen(compared, settings)
    is_range = isinstance(settings.baseline_ratio, Range)
    experiments = experiment.take([0, 0]) if is_range else experiment
    allowed = float(
        plausibility(experiments, assumption, fine_points(settings), settings.prior).max()
    )
    label = name if settings.assume else "the baseline ratio"
    checks = [health.assumption_fit("assumption", label, allowed, asked_for=True)]
    if allowed < CONTRADICTED:
        return None, checks
    draws, error, mixed, check = _sampled(experiments, assumption, settings)
    if error is not None and math.isnan(error):
        return None, [*checks, check]
    clickers, non_clickers = group_effects(experiments, assumption, draws, settings.level)
    ratios = interval(draws.baseline_ratio, settings.level, draws.weights)
    gain_more = chance(draws.clicker_effect > draws.non_clicker_effect, draws.weights)
    measurable = name not in NAMED and not is_range and experiment.clicker_converters[0]
    model = Model(
        assume=name,
        meaning=meaning,
        method=settings.method,
        clickers=_effects(clickers),
        non_clickers=_effects(non_clickers),
        baseline_ratio=estimate(_merged(ratios)),
        prob_clickers_gain_more=gain_more if measurable else None,
        other_priors=_other_priors(experiments, assumption, settings),
        effective_size=mixed.effective_size
        if mixed
        else float(effective_size(draws.weights).min()),
        monte_carlo_error=error,
        r_hat=mixed.r_hat if mixed else None,
    )
    return model, [*checks, check]
