"""Several treatment arms, each against the one control."""

import math
from dataclasses import replace

import numpy as np

from clicklift.data.totals import totals_by_part
from clicklift.lift.design.comparison import Comparison, each_arm
from clicklift.lift.design.experiment import Design
from clicklift.lift.effect.campaign import whole_campaign
from clicklift.lift.parts.effect import Campaign
from clicklift.lift.parts.groups import Arm
from clicklift.lift.settings import Settings
from clicklift.stats.adjustment import Correction
from clicklift.stats.experiments import Rate
from clicklift.stats.rates.mixture import Mixture
from clicklift.stats.rates.ranking import rank
from clicklift.stats.strata import standardise, weighted


def _prob_best(arms: list[Comparison], settings: Settings) -> list[float | None]:
    """Compare the arms on one population, in which a stratum counts as its thinnest arm allows."""
    strata = Rate._make(map(np.vstack, zip(*(arm.treatment_strata for arm in arms), strict=True)))
    population = (strata.trials > 0).all(axis=0) / (1 / np.maximum(strata.trials, 1)).sum(axis=0)
    if settings.sequential or not population.any():
        return [None] * len(arms)
    rates = weighted(strata, standardise(strata, population))
    # Each arm is adjusted to the same users, so its correction holds against the others too.
    found = zip(*(arm.corrections("converters")[1] for arm in arms), strict=True)
    rates = Correction._make(map(np.concatenate, found)).applied(rates)
    a, b = rates.posterior(settings.prior)
    # The prior's half converter would put a small arm with none on top, so it comes with as many
    # users as half a converter takes in the other arms.
    users_per_converter = rates.trials.sum() / max(rates.events.sum(), 1)
    b = b + (rates.events == 0) * a * users_per_converter
    return rank(Mixture(np.ones(1), a[None, :], b[None, :])).prob_best.tolist()


def jointly(settings: Settings, tries: int) -> Settings:
    """Raise the level until this many intervals hold together (after Sidak)."""
    return replace(settings, level=math.pow(settings.level, 1 / tries))


def one_of_several(design: Design, tries: int, settings: Settings) -> Campaign:
    """Make the interval, and the chance of a gain, allow for the other arms or metrics."""
    campaign = whole_campaign(design, jointly(settings, tries))
    if (chance := campaign.prob_positive) is None:
        return campaign
    lean = 2 * chance - 1
    return replace(campaign, prob_positive=(1 + lean * abs(lean) ** (tries - 1)) / 2)


def arm_results(comparison: Comparison, settings: Settings) -> tuple[Arm, ...] | None:
    cells, arms = comparison.cells, each_arm(comparison)
    if len(arms) < 2:
        return None

    def campaign(arm: Comparison) -> Campaign | None:
        return None if arm.left_out.all() else one_of_several(Design.of(arm), len(arms), settings)

    return tuple(
        Arm(name, totals_by_part(cells, arm.treated, arm.part)[0], campaign(arm), best)
        for name, arm, best in zip(
            cells.arm_names[1:], arms, _prob_best(arms, settings), strict=True
        )
    )
