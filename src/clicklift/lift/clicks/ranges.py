"""What the counts show about clickers and non-clickers, with no assumption chosen."""

import math
from typing import NamedTuple

import numpy as np

from clicklift.data.checks import Check
from clicklift.data.counts import Counts
from clicklift.data.estimates import Estimate
from clicklift.data.totals import ArmTotals
from clicklift.errors import InputError
from clicklift.lift.clicks.checks import assumption_fit
from clicklift.lift.design.experiment import Design
from clicklift.lift.effect.campaign import (
    look_level,
)
from clicklift.lift.parts.clicks import Clickers, Difference, Group, Model, Naive, RatioCurve
from clicklift.lift.points import bounds, coarse_points, estimate, fine_points, points_for_many
from clicklift.lift.settings import Settings
from clicklift.stats.assumptions import NoHarm
from clicklift.stats.campaign import contrast, welch
from clicklift.stats.experiments import Experiments, Rate
from clicklift.stats.posterior import CONTRADICTED, plausibility
from clicklift.stats.quantiles import interval
from clicklift.stats.ranges import (
    GroupRanges,
    break_even_ratio,
    clicker_effect_by_ratio,
    effect_ranges,
)

_RATIOS = 24  # points on the curve of the clicker effect


class Clicks(NamedTuple):
    click_rate: Estimate
    clickers: Clickers
    non_clickers: Group
    naive: Naive


def _group(
    experiment: Experiments, found: GroupRanges, group: Rate, converted: int, no_harm: bool
) -> Group:
    if not no_harm:
        return Group(bounds(found.effect), None, None, None)
    # The effect is on the chance to convert. Among these users it cannot have passed their rate.
    effect = np.minimum(found.no_harm_effect, group.observed)
    attribution = experiment.attribution(effect, group.trials)
    extra = np.minimum(found.no_harm_effect * group.trials * experiment.stands_for, converted)
    return Group(
        bounds(found.effect),
        bounds(found.no_harm_effect),
        None if np.isnan(attribution).any() else bounds(attribution),
        bounds(extra),
    )


def _naive(experiment: Experiments, settings: Settings) -> Naive:
    def clickers_against(others: Rate) -> Difference | None:
        if not (experiment.clickers[0] and others.trials[0]):
            return None
        effect, lift, _ = contrast(
            experiment.theta11, others, coarse_points(settings), settings.level, settings.prior
        )
        as_in_paper = None
        if settings.method == "gibbs":
            normal = welch(experiment.theta11, others, settings.level)
            as_in_paper = Difference(estimate(normal[0]), estimate(normal[1]))
        return Difference(estimate(effect), estimate(lift), as_in_paper)

    converters = experiment.treatment_converters[0]
    return Naive(
        clickers_against(experiment.theta01),
        clickers_against(experiment.p0),
        float(experiment.clicker_converters[0] / converters) if converters else None,
    )


def _split(
    experiment: Experiments,
    observed: Experiments,
    totals: ArmTotals,
    settings: Settings,
    *,
    no_harm: bool,
) -> Clicks:
    """`observed` is the experiment before adjustment, for the figures that only describe it."""
    points, level, prior = coarse_points(settings), look_level(experiment, settings), settings.prior
    found = effect_ranges(experiment, points, level)
    clicked = totals.clicker_converters or 0
    clickers = Rate(experiment.clicker_converters, experiment.clickers)
    measurable = experiment.clicker_converters[0] and experiment.theta01.trials[0]
    return Clicks(
        estimate(interval(points.beta(0, *observed.pi.posterior(prior)), settings.level)),
        Clickers(
            **vars(_group(experiment, found.clickers, clickers, clicked, no_harm)),
            no_harm_share_range=bounds(found.no_harm_share) if no_harm else None,
            break_even_ratio=(
                estimate(break_even_ratio(experiment, points, level, prior)) if measurable else None
            ),
        ),
        _group(
            experiment,
            found.non_clickers,
            experiment.theta01,
            totals.treatment_converters - clicked,
            no_harm,
        ),
        _naive(observed, settings),
    )


def effect_by_ratio(
    experiment: Experiments, clickers: Clickers, model: Model | None, settings: Settings
) -> RatioCurve | None:
    """Trace the clicker effect from below a ratio of 1 to past break-even and the model's own."""
    if clickers.break_even_ratio is None:
        return None
    marks = list(clickers.break_even_ratio)
    if model:
        stated = model.assume == "baseline-ratio"
        marks += model.baseline_ratio if stated else [model.baseline_ratio.median]
    marks = [mark for mark in marks if 0 < mark < math.inf]
    ratios = np.geomspace(min([1, *marks]) / 2, max([5, *marks]) * 1.5, _RATIOS)
    points = points_for_many(settings, 2 * _RATIOS)  # it is only drawn
    effects = clicker_effect_by_ratio(experiment, ratios, points, settings.level, settings.prior)
    return RatioCurve(tuple(ratios.tolist()), *map(tuple, effects.T.tolist()))


def by_clicks(
    counts: Counts, design: Design, unadjusted: Design, settings: Settings
) -> tuple[Clicks | None, list[Check]]:
    if counts.clickers is None:
        if settings.wants_model:
            raise InputError(
                "An assumption splits the effect by clicks, and these data have none. Give "
                "--clickers, a clicked column or --clicks."
            )
        return None, []
    allowed = float(
        plausibility(design.experiment, NoHarm(), fine_points(settings), settings.prior)[0]
    )
    clicks = _split(
        design.experiment,
        unadjusted.experiment,
        counts.totals,
        settings,
        no_harm=allowed >= CONTRADICTED,
    )
    if settings.assume == "no-harm":  # the model's own check says the same
        return clicks, []
    return clicks, [assumption_fit("no_harm", "no-harm", allowed, asked_for=False)]
