"""Choosing what was known of the users before entry, and checking that it can be used."""

from dataclasses import replace

import numpy as np

from clicklift.data.cells import Cells, Covariate, Metric, Sums
from clicklift.data.checks import Check
from clicklift.errors import InputError
from clicklift.lift.design.checks import IMPLAUSIBLE, p_text
from clicklift.lift.design.comparison import Comparison
from clicklift.lift.design.experiment import Design
from clicklift.parse.headers import quoted
from clicklift.stats.balance import balance_p_value
from clicklift.stats.prediction import ENOUGH, Moments, predicted

_A_COPY = 0.999  # a correlation
_BEFORE = "It must be known before the user entered the test"


def with_default_covariate(cells: Cells) -> Cells:
    """Take `converted_before` as a number, if there is no other."""
    if cells.covariate is not None or cells.converted_before is None:
        return cells
    x = cells.converted_before.astype(float)

    def crossed(metric: Metric) -> Metric:
        products = {name: sums.total * x for name, sums in _outcomes(metric).items()}
        return metric._replace(with_covariate=products)

    return replace(
        cells,
        covariate=Covariate("converted_before", False, x, x * cells.users, x * cells.users),
        metrics={name: crossed(metric) for name, metric in cells.metrics.items()},
    )


def _outcomes(metric: Metric) -> dict[str, Sums]:
    converters = metric.converters.astype(float)
    return {"converters": Sums(converters, converters), **metric.amounts}


def _copies(x: Covariate, cells: Cells, metric: Metric) -> bool:
    """Whether the number is an outcome, or gives away who converted."""
    n, converters = cells.users.sum(), metric.converters
    for name, xy in metric.with_covariate.items():
        y = _outcomes(metric)[name]
        xx, yy = (sums.squares.sum() - sums.total.sum() ** 2 / n for sums in (x, y))
        shared = xy.sum() - x.total.sum() * y.total.sum() / n
        # One huge customer with a steady habit can make any correlation.
        several = y.squares.sum() > ENOUGH * (y.squares / cells.users).max() or name == "converters"
        if yy > 0 and shared**2 > (_A_COPY if several else 1 - 1e-7) ** 2 * xx * yy:
            return True
    known, most = ~np.isnan(x.band), max(0.9 * converters.sum(), ENOUGH)
    classes = [(inside, most) for inside in (x.band > 0, x.band == 0, known, ~known)]
    if not known.all():  # joined from a table of customers, it is 0 for those new in the test
        classes.append((x.band == 0, ENOUGH))
    return converters.sum() < n / 2 and any(
        cells.users @ inside == converters @ inside >= fewest for inside, fewest in classes
    )


def _includes(x: Covariate, cells: Cells) -> bool:
    """Whether it looks like a running total: never under a user's outcome, and at times equal."""
    metric, without = cells.primary, ~(x.band > 0)
    expected = cells.users @ without * metric.converters.sum() / cells.users.sum()
    if expected < ENOUGH or metric.converters @ without:
        return False
    for name, y in metric.amounts.items():
        gap = x.squares - 2 * metric.with_covariate[name] + y.squares
        equal = (y.squares > 0) & (gap <= 1e-9 * y.squares)
        if equal.any() and (x.total >= y.total * (1 - 1e-9)).all():
            return True
    return False


def _imbalance(x: Covariate, comparison: Comparison) -> float:
    cells, arms = comparison.cells, range(1, len(comparison.cells.arm_names))
    return len(arms) * min(
        balance_p_value(
            x, cells.users * np.isin(cells.arm, (0, arm)), cells.arm == arm, comparison.stratum
        )
        for arm in arms
    )


def _fault(x: Covariate, comparison: Comparison) -> tuple[Check, str] | None:
    """Return why the number cannot be used, and what to do about it."""
    cells, name = comparison.cells, quoted(x.name)
    n, missing = cells.users.sum(), cells.users @ np.isnan(x.band)
    leaks = f"{name} is the outcome itself, or was measured after it."
    if missing > n / 2:
        empty = f"{name} is empty for {missing / n:.0%} of the users."
        return Check("covariate", "not_checked", empty), "If empty means none, fill in 0."
    if not missing and x.squares.sum() - x.total.sum() ** 2 / n <= 1e-9 * x.squares.sum():
        same = f"{name} is the same for every user."
        return Check("covariate", "not_checked", same), "Name a column on which they differ."
    if any(_copies(x, cells, metric) for metric in cells.metrics.values()) or _includes(x, cells):
        return Check("covariate", "not_checked", leaks), f"{_BEFORE}."
    if (p_value := _imbalance(x, comparison)) < IMPLAUSIBLE:
        differ = (
            f"The arms differ on {name} by more than chance ({p_text(p_value)}). Either the "
            "campaign changed it, or the arms were not alike to begin with."
        )
        return Check("covariate", "warn", differ), f"{_BEFORE}. If it was, check the randomization."
    return None


def predictions(cells: Cells) -> dict[str, Moments]:
    """Predict each of the first metric's outcomes that the covariate says something of."""
    metric, users = cells.primary, cells.users.astype(float)
    outcomes = _outcomes(metric)
    found = {
        name: predicted(cells.covariate, users, outcomes["converters"].total, *outcomes[name], xy)
        for name, xy in metric.with_covariate.items()
        if cells.covariate is not None and name in outcomes
    }
    return {name: moments for name, moments in found.items() if moments is not None}


def usable_covariate(design: Design, *, wanted: bool) -> tuple[Covariate | None, list[Check]]:
    """Refuse a bad covariate that the user named. Pass over one that was only found, and say so."""
    x = design.comparison.cells.covariate
    if x is None or not wanted:
        return None, []
    if (fault := _fault(x, design.comparison)) is None:
        return x, [Check("covariate", "pass", f"The arms are alike on {quoted(x.name)}.")]
    check, fix = fault
    if x.named:
        raise InputError(f"--covariate: {check.message} {fix}")
    if design.comparison.cells.converted_before is not None and x.name == "converted_before":
        return None, []  # it has a check of its own
    return None, [check._replace(message=f"{check.message} The figures are not adjusted for it.")]
