"""The calibration input of media-mix models. They pool for themselves, so estimates are raw."""

import math
import re
from collections.abc import Callable, Sequence
from datetime import date
from statistics import NormalDist, fmean
from typing import Literal, NamedTuple, get_args

import numpy as np

from clicklift.data.options import choice, whole
from clicklift.errors import InputError
from clicklift.files import StrPath, replacing
from clicklift.history.figures import Figures, ReviewedTest
from clicklift.parse.headers import quoted, some_of

Model = Literal["pymc-marketing", "meridian", "robyn"]
Outcome = Literal["revenue", "conversions"]

_WEEK = 7
_NAME_CHANNELS = "Add a channel column, or give --by. For saved results, that is --by folder."
_NORMAL = NormalDist()


class _Lift(NamedTuple):
    name: str
    channel: str
    spend: float
    caused: float
    error: float
    start: str
    end: str

    @property
    def days(self) -> int:
        return (date.fromisoformat(self.end) - date.fromisoformat(self.start)).days + 1


Columns = dict[str, Sequence[str] | Sequence[float]]


def _names(lifts: Sequence[_Lift]) -> str:
    return some_of([lift.name for lift in lifts], most=len(lifts))


def _averaged(lifts: Sequence[_Lift]) -> _Lift:
    return lifts[0]._replace(
        spend=fmean(lift.spend for lift in lifts),
        caused=fmean(lift.caused for lift in lifts),
        error=math.hypot(*(lift.error for lift in lifts)) / len(lifts),
    )


def _gains_only(lifts: Sequence[_Lift], notes: list[str]) -> list[_Lift]:
    """Average each loss with its channel's tests of the nearest spend, until they show a gain.

    Dropping the losses would leave only the lucky tests.
    """
    rows: list[_Lift] = []
    for channel in dict.fromkeys(lift.channel for lift in lifts):
        own = [lift for lift in lifts if lift.channel == channel]
        if _averaged(own).caused <= 0:
            notes.append(
                f"Left out, since {quoted(channel)} shows no gain in all and PyMC-Marketing takes "
                f"only gains: {_names(own)}. Give that channel a prior near zero."
            )
            continue
        gains = [[lift] for lift in own if lift.caused > 0]
        for merged in ([lift] for lift in own if lift.caused <= 0):
            while gains and _averaged(merged).caused <= 0:
                gaps = [abs(row[0].spend - merged[0].spend) for row in gains]
                merged += gains.pop(gaps.index(min(gaps)))
            gains.append(merged)
        notes += [
            f"One row is the average of {_names(row)}, since {row[0].name} shows no gain and "
            "PyMC-Marketing takes only gains."
            for row in gains
            if len(row) > 1
        ]
        rows += map(_averaged, gains)
    order = {lift.name: place for place, lift in enumerate(lifts)}
    return sorted(rows, key=lambda row: order[row.name])


def _pymc_marketing(lifts: Sequence[_Lift], period: int | None, notes: list[str]) -> Columns:
    """Its saturation curve takes the spend of one period, not that of a whole test."""
    if period or any(lift.start or lift.end for lift in lifts):
        _require_dates(lifts)
        periods = [lift.days / (period or _WEEK) for lift in lifts]
        lifts = [
            lift._replace(spend=lift.spend / n, caused=lift.caused / n, error=lift.error / n)
            for lift, n in zip(lifts, periods, strict=True)
        ]
        notes.append(f"Figures are per {period or _WEEK} days. Set --period-days to the model's.")
    else:
        notes.append("With no start and end, each test is taken to last one period of the model.")
    if not (rows := _gains_only(lifts, notes)):
        raise InputError(
            f"There is nothing to export. {' '.join(x for x in notes if 'Left out' in x)}"
        )
    return {
        "channel": [row.channel for row in rows],
        "x": [0.0] * len(rows),
        "delta_x": [row.spend for row in rows],
        "delta_y": [row.caused for row in rows],
        "sigma": [row.error for row in rows],
    }


def _meridian(lifts: Sequence[_Lift], outcome: str, notes: list[str]) -> Columns:
    """The columns are the keywords of its `with_incrementality_experiment_result`."""
    _require_dates(lifts)
    harmful = [lift for lift in lifts if lift.caused + _NORMAL.inv_cdf(0.975) * lift.error < 0]
    if harmful:
        notes.append(
            f"Left out, since Meridian refuses a clear loss: {_names(harmful)}. The file then "
            "flatters their channels."
        )
    left_out = set(harmful)
    lifts = [lift for lift in lifts if lift not in left_out]
    return {
        "channel_name": [lift.channel for lift in lifts],
        "point_estimates": [lift.caused / lift.spend for lift in lifts],
        "standard_errors": [lift.error / lift.spend for lift in lifts],
        # Its code wants the underscore, though its docstrings show a hyphen.
        "experiment_kpi_types": ["revenue" if outcome == "revenue" else "non_revenue"] * len(lifts),
        "experiment_total_spends": [lift.spend for lift in lifts],
        "experiment_start_dates": [lift.start for lift in lifts],
        "experiment_end_dates": [lift.end for lift in lifts],
    }


def _robyn(lifts: Sequence[_Lift], outcome: str, notes: list[str]) -> Columns:
    _require_dates(lifts)
    if losses := [lift for lift in lifts if lift.caused <= 0]:
        notes.append(f"Kept, though Robyn's effects are never below zero: {_names(losses)}.")
    return {
        # Robyn would take each word for a channel of its own.
        "channel": [re.sub(r"[\s,;]+", "_", lift.channel) for lift in lifts],
        "liftStartDate": [lift.start for lift in lifts],
        "liftEndDate": [lift.end for lift in lifts],
        "liftAbs": [lift.caused for lift in lifts],
        "spend": [lift.spend for lift in lifts],
        "confidence": [2 * _NORMAL.cdf(abs(lift.caused) / lift.error) - 1 for lift in lifts],
        "metric": [outcome] * len(lifts),
        "calibration_scope": ["immediate"] * len(lifts),
    }


def _require(what: str, lacking: Sequence[str], fix: str) -> None:
    if lacking:
        raise InputError(f"The export needs {what}, which these lack: {some_of(lacking)}. {fix}")


def _require_dates(lifts: Sequence[_Lift]) -> None:
    lacking = [lift.name for lift in lifts if not (lift.start and lift.end)]
    fix = "Add those columns to the table. A saved result has them if its data had dates of entry."
    _require("each test's start and end", lacking, fix)


def _lifts(tests: Sequence[ReviewedTest], outcome: str, level: float) -> list[_Lift]:
    key = "raw_incremental_revenue" if outcome == "revenue" else "raw_incremental_converters"
    needs: list[tuple[str, Callable[[ReviewedTest], object], str]] = [
        ("spend", lambda test: test.spend, "Add a spend column, or analyze with --spend."),
        ("channel", lambda test: test.channel or test.group, _NAME_CHANNELS),
        (outcome, lambda test: getattr(test, key), "Give each a value, or change --outcome."),
    ]
    for what, of, fix in needs:
        _require(f"each test's {what}", [test.name for test in tests if not of(test)], fix)
    width = 2 * _NORMAL.inv_cdf((1 + level) / 2)
    return [
        _Lift(
            test.name,
            test.channel or test.group or "",
            test.spend or 0,
            (caused := getattr(test, key)).median,
            # The models take every row for independent.
            (caused.high - caused.low) / width / math.sqrt(test.counts_as or 1),
            test.start or "",
            test.end or "",
        )
        for test in tests
    ]


def write_export(
    review: Figures, model: str, path: StrPath, outcome: str | None, period_days: int | None
) -> list[str]:
    from clicklift.sources.writing import table_ending, write_columns

    model = choice(model, "export", get_args(Model))
    table_ending(path)
    tests = [test for test in review.tests if not test.predicted]
    notes: list[str] = []
    if unplaced := [test.name for test in tests if test.spend_unplaced]:
        notes.append(
            "Left out, since part of their spend went on ads whose effect was not counted: "
            f"{some_of(unplaced, most=len(unplaced))}. Analyze them with --impressions, or with no "
            "--window."
        )
        if not (tests := [test for test in tests if not test.spend_unplaced]):
            raise InputError(f"There is nothing to export. {notes[0]}")
    if outcome is None:
        outcome = (
            "revenue" if all(test.raw_incremental_revenue for test in tests) else "conversions"
        )
    outcome = choice(outcome, "outcome", get_args(Outcome))
    lifts = _lifts(tests, outcome, review.level)
    if model == "pymc-marketing":
        period = None if period_days is None else whole(period_days, "period_days", low=1)
        columns = _pymc_marketing(lifts, period, notes)
    elif period_days is not None:
        raise InputError("--period-days is for pymc-marketing. The others take each test's dates.")
    else:
        columns = (_meridian if model == "meridian" else _robyn)(lifts, outcome, notes)
    arrays = {
        name: np.array(values, object if any(isinstance(x, str) for x in values) else float)
        for name, values in columns.items()
    }
    with replacing(path) as scratch:
        write_columns(arrays, scratch)
    return [f"Effects are in {'revenue' if outcome == 'revenue' else 'converters'}.", *notes]
