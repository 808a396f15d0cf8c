"""Deciding how the arms are compared, and checking that they can be."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from clicklift.data.arrays import Bools, Ints, factorize
from clicklift.data.cells import Cells
from clicklift.data.checks import Check
from clicklift.data.counts import Counts
from clicklift.data.estimates import Estimate
from clicklift.errors import InputError
from clicklift.lift.design import checks as health
from clicklift.lift.design.comparison import Comparison
from clicklift.lift.parts.effect import Compared
from clicklift.lift.points import fine_points
from clicklift.lift.settings import Settings
from clicklift.stats.campaign import campaign_effect
from clicklift.stats.experiments import Experiments
from clicklift.stats.prediction import Moments
from clicklift.stats.strata import same_split_p_value


class Segmentation(NamedTuple):
    values: list[tuple[str, ...]]  # of the --by columns, one entry a segment
    of_cell: Ints
    comparison: Comparison  # one part a segment, within entry days and strata

    @property
    def names(self) -> list[str]:
        return [" / ".join(values) for values in self.values]


class Design(NamedTuple):
    """One experiment, ready for the estimators."""

    comparison: Comparison
    experiment: Experiments
    segmentation: Segmentation | None = None
    checks: tuple[Check, ...] = ()

    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        """Take a comparison as it is, such as one arm's."""
        return cls(comparison, comparison.experiments(None))

    @property
    def compared(self) -> Compared:
        counts = {name: float(values[0]) for name, values in self.experiment._asdict().items()}
        return Compared(**counts, converted_before=self._converted_before())

    def adjusted(self, predictions: Mapping[str, Moments]) -> Self:
        comparison, segments = replace(self.comparison, predictions=predictions), self.segmentation
        if segments is not None:
            parts = replace(segments.comparison, predictions=predictions)
            segments = segments._replace(comparison=parts)
        experiment = comparison.experiments(comparison.cells.clicked)
        return self._replace(comparison=comparison, experiment=experiment, segmentation=segments)

    def _converted_before(self) -> tuple[float, ...] | None:
        comparison = self.comparison
        before, clicked = comparison.cells.converted_before, comparison.cells.clicked
        if before is None or clicked is None:
            return None
        groups = (comparison.weights.treatment * group for group in (clicked, ~clicked))
        converters = tuple(float(comparison.rate(before, group).events[0]) for group in groups)
        return converters if all(converters) else None


def experiment_of(compared: Compared) -> Experiments:
    return Experiments._make(np.array([getattr(compared, name)]) for name in Experiments._fields)


def _segmentation(cells: Cells, by_day: Comparison) -> Segmentation:
    values, index = factorize(zip(*cells.segments.values(), strict=True))
    return Segmentation(values, index, by_day.split(index))


def _leaving_out(comparison: Comparison) -> tuple[Comparison, Bools]:
    """Drop the strata with one arm. If that is all of them, a failed check says so."""
    left_out = comparison.left_out
    return comparison.pooled() if left_out.all() else comparison.without(left_out), left_out


def _as_randomized(cells: Cells) -> tuple[Comparison, list[Check]]:
    comparison, checks = Comparison.by_entry_day(cells), []
    if cells.entry_day is not None:
        comparison, left_out = _leaving_out(comparison)
        days = [str(day) for day in np.unique(cells.entry_day[left_out])]
        users = int(cells.users[left_out].sum())
        checks.append(health.one_arm_days(days, users, nothing_left=bool(left_out.all())))
    if cells.strata:
        counted = comparison.in_scope > 0
        comparison, left_out = _leaving_out(comparison.within(cells.stratum))
        users, columns = int(cells.users[left_out & counted].sum()), list(cells.strata)
        checks.append(health.one_arm_strata(columns, users, nothing_left=bool(left_out.all())))
    return comparison, checks


def _lift(comparison: Comparison, settings: Settings) -> Estimate:
    experiment, points = comparison.experiments(None), fine_points(settings)
    found = campaign_effect(experiment, points, settings.level, settings.prior)
    return Estimate(*found.lift[0].tolist())


def _disagree(pooled: Estimate, within: Estimate) -> bool:
    """Whether the estimates lie far apart, or fairly so and with different verdicts."""
    gap = abs(np.log1p(pooled.median) - np.log1p(within.median))
    width = np.log1p(within.high) - np.log1p(within.low)
    same_verdict = (pooled.low > 0, pooled.high < 0) == (within.low > 0, within.high < 0)
    return bool(gap > width * (0.3 if same_verdict else 0.15))


def _within_segments(
    by_day: Comparison, segments: Segmentation, settings: Settings
) -> tuple[Comparison, Check]:
    """Compare within segments only where their splits differ, since small strata add noise."""
    parts, cells = segments.comparison, by_day.cells
    p_value = same_split_p_value(parts.control_strata.trials, parts.treatment_strata.trials)
    differ = p_value < health.IMPLAUSIBLE
    finer = by_day.within(segments.of_cell) if differ else by_day
    compared = np.bincount(segments.of_cell, ~finer.left_out) > 0
    left_out = ~compared[segments.of_cell] & (by_day.in_scope > 0)
    users, nothing_left = int(cells.users[left_out].sum()), not compared.any()
    check = health.segment_splits(users, differ=differ, nothing_left=nothing_left)
    if differ and not nothing_left:
        readings = _lift(by_day, settings), _lift(finer, settings)
        if _disagree(*readings):
            unsettled = [column for column in cells.segments if column not in cells.strata]
            check = health.two_readings(unsettled, *readings)
    return by_day if nothing_left else finer.without(left_out), check


def design_of(counts: Counts, settings: Settings) -> Design:
    for arm, users in ("control", counts.control_users), ("treatment", counts.treatment_users):
        if users == 0:
            raise InputError(f"The {arm} arm has no users. An experiment needs both arms.")
    cells = counts.cells
    comparison, checks = _as_randomized(cells)
    segments = _segmentation(cells, comparison) if cells.segments else None
    if segments is not None:
        comparison, check = _within_segments(comparison, segments, settings)
        checks.append(check)
    if (before := cells.converted_before) is not None:
        control, treatment = (comparison.rate(before, weights) for weights in comparison.weights)
        checks.append(health.balance_before_entry(control, treatment))
    experiment = comparison.experiments(cells.clicked)
    if (stands_for := float(experiment.stands_for[0])) >= health.THIN:
        # The effect may have faded by the time of a rollout, so it is not carried over to the rest.
        checks.append(health.thin_control(stands_for))
        comparison = comparison.as_weighted()
        experiment = comparison.experiments(cells.clicked)
        if segments is not None:
            parts = replace(segments.comparison, in_scope=comparison.in_scope)
            segments = segments._replace(comparison=parts)
    if cells.exposed is not None:
        checks.append(health.control_exposure(*comparison.reach()))
    return Design(comparison, experiment, segments, tuple(checks))
