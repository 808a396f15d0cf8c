"""The regions and dates that can be compared, with a check for whatever was left out."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Bools, Days, Floats
from clicklift.data.checks import Check, Status
from clicklift.data.options import choice
from clicklift.errors import InputError
from clicklift.geo import gaps
from clicklift.geo.calendar import Calendar, option_day
from clicklift.geo.cells import TOTAL, Cells
from clicklift.geo.figures import Data
from clicklift.geo.names import named, pick_regions
from clicklift.geo.options import PanelOptions
from clicklift.parse.headers import fold, quoted, some_of
from clicklift.parse.times import parse_order

LEAST_WEEKS, LEAST_PERIODS = 4, 8  # of history: daily, and coarser

_LONE, _FAR_PERIODS, _FAR_DAYS = 3, 8, 28  # so few dates, beyond so long a gap, stand alone
_WILD, _ABSURD = 10, 50  # times a region's highest outcome before the test
_WILD_SHARE = 0.05  # of the treated regions' usual outcome in so long a time
_SWAYS = 0.005  # of the treated regions' outcome in the test
_FIX = (
    "If it was closed or its data are missing, leave it out with --exclude. If that is the ads' "
    "doing, give --gaps zero."
)
# Such rows may belong to treated regions, so they are no control.
_NOWHERE = {"", "null", "notset", "unknown", "nan", "none"}


class Panel(NamedTuple):
    regions: list[str]
    calendar: Calendar
    outcomes: Floats  # a row a date, with no gaps
    start: int  # the periods of history
    treated: Bools
    missing: Days  # dates that no region has
    checks: list[Check]

    @property
    def history(self) -> Floats:
        return self.outcomes[: self.start]

    def names(self, chosen: Bools) -> list[str]:
        return [region for region, taken in zip(self.regions, chosen, strict=True) if taken]


def make_panel(
    cells: Cells,
    options: PanelOptions,
    *,
    start: np.datetime64 | None = None,
    last_day: np.datetime64 | None = None,
    treated: Collection[str] = (),
    unwanted: Collection[str] = (),
) -> Panel:
    """With no `start`, every date is history. `unwanted` regions go without a word."""
    policy = (given := options.get("gaps")) and choice(given, "gaps", ("zero", "estimate"))
    excluded = pick_regions(options.get("exclude"), "--exclude", cells.regions, cells.source)
    if both := [name for name in treated if name in excluded]:
        raise InputError(f"{named(both)} cannot be both treated and left out with --exclude.")
    wanted = np.flatnonzero(~np.isin(cells.regions, [*excluded, *unwanted]))
    first_day = options.get("first_day") or str(cells.dates[0])
    rows = cells.dates >= option_day(
        first_day, "--first-day", parse_order(options.get("date_order"))
    )
    rows &= cells.dates <= (cells.dates[-1] if last_day is None else last_day)
    regions, outcomes = [cells.regions[at] for at in wanted], cells.outcomes[rows][:, wanted]
    if policy == "zero" or (cells.summed_rows and not policy):
        outcomes = np.nan_to_num(outcomes)
    sold = np.nansum(outcomes, axis=1) > 0
    if sold.sum() < 2:
        raise InputError(
            f"{cells.source} has {quoted(cells.outcome)} above zero on {sold.sum()} of the dates "
            "asked for. It must hold weeks of outcomes, by region and date."
        )
    sold[sold] = _without_lone_dates(cells.dates[rows][sold], start, cells.source)
    calendar = Calendar(cells.dates[rows][sold])
    history = len(calendar.dates) if start is None else calendar.first_period(start, cells.source)
    _require_history(calendar, history, cells.source)
    is_treated = np.isin(regions, list(treated))
    panel = Panel(regions, calendar, outcomes[sold], history, is_treated, calendar.missing(), [])
    panel = _without_unsteady(_without_strays(panel), cells.source, true_zeros=policy == "zero")
    if (controls := (~panel.treated).sum()) < 2:
        left_out = "".join(f" {check.message}" for check in panel.checks if check.status != "pass")
        raise InputError(
            f"{cells.source} has too few regions for an answer: {controls} to compare with, and a "
            f"test needs at least 2. Twenty or more in all work well.{cells.other_places}{left_out}"
        )
    return _filled(panel, cells, asked=bool(policy))


def _without_lone_dates(dates: Days, start: np.datetime64 | None, source: str) -> Bools:
    """A date far from the rest is a slip, or stands for none. An early one is no useful history."""
    apart = np.diff(dates).astype(int)
    breaks = np.flatnonzero(apart > max(_FAR_PERIODS * np.median(apart), _FAR_DAYS)) + 1
    for at in breaks[breaks >= max(len(dates) - _LONE, _LONE + 1)]:
        if start is None or start < dates[at]:
            fix = "" if start is None else f", or give --last-day {dates[at - 1]}"
            raise InputError(
                f"{source} skips from {dates[at - 1]} to {dates[at]}. If that date is a "
                f"slip or a placeholder, correct or remove its rows{fix}."
            )
    return np.arange(len(dates)) >= breaks[breaks <= _LONE].max(initial=0)


def data_of(cells: Cells, panel: Panel) -> Data:
    left_out = sorted({*cells.regions} - {*panel.regions, ""})
    unit, first_day = panel.calendar.unit, str(panel.calendar.dates[0])
    return Data(
        cells.outcome, unit, first_day, panel.start, cells.summed_rows, left_out, cells.date_column
    )


def _require_history(calendar: Calendar, periods: int, source: str) -> None:
    unit = calendar.unit
    least = LEAST_WEEKS * calendar.step if unit == "day" else LEAST_PERIODS
    if periods < least:
        raise InputError(
            f"{source} has too little history: {periods} {unit}{'s' * (periods != 1)} before the "
            f"test, from {calendar.dates[0]}. Give at least {least}, and a year if you can."
        )


def _without(panel: Panel, dropped: Bools, *checks: Check) -> Panel:
    return panel._replace(
        regions=panel.names(~dropped),
        outcomes=panel.outcomes[:, ~dropped],
        treated=panel.treated[~dropped],
        checks=[*panel.checks, *checks],
    )


def _without_strays(panel: Panel) -> Panel:
    """Leave out totals, under whatever name, and rows that name no region."""
    known, names = np.nan_to_num(panel.outcomes), list(map(fold, panel.regions))
    others = known.sum(axis=1, keepdims=True) - known
    totals = np.isclose(known, others, rtol=1e-3).all(axis=0) & (len(names) > 3)
    totals |= np.array([bool(TOTAL.fullmatch(name)) for name in names], bool)
    nowhere = np.isin(names, list(_NOWHERE)) & ~panel.treated
    totals &= ~panel.treated
    checks = []
    if totals.any():
        message = f"{named(panel.names(totals))} is a total, and is left out."
        checks.append(Check("totals", "pass", message))
    if share := known[:, nowhere].sum() / (known[:, ~totals].sum() or 1):
        message = f"Rows with no region hold {share:.1%} of the outcome, and are left out."
        checks.append(Check("no_region", "warn", message))
    return _without(panel, totals | nowhere, *checks)


def _silences(panel: Panel, values: Floats, levels: Floats) -> Iterator[gaps.Silence]:
    """Those that matter. Shorter ones are gaps, or mere noise in the history."""
    if not np.nansum(values[: panel.start]) > 0:
        yield gaps.Silence(0, panel.start)
        return
    for first, end in gaps.silences(values, levels, len(panel.regions)):
        steps = 1 if first == 0 or end == len(values) else 2
        zeros_in_test = end > panel.start and not np.isnan(values[first:end]).any()
        if zeros_in_test or end - first >= steps * panel.calendar.step:
            yield gaps.Silence(first, end)


def _without_unsteady(panel: Panel, source: str, *, true_zeros: bool) -> Panel:
    """A control that opened, closed or paused would pass for an effect, so it is left out."""
    dates, history = panel.calendar.dates, np.nan_to_num(panel.history)
    usual_test = history[:, panel.treated].mean(axis=0).sum() * (len(dates) - panel.start)
    totals = np.nansum(panel.outcomes, axis=1).clip(0)
    levels = totals / (np.median(totals) or 1)
    dropped, left_out, checks = np.zeros_like(panel.treated), [], []
    for at, (name, values) in enumerate(zip(panel.regions, panel.outcomes.T, strict=True)):
        for first, end in _silences(panel, values, levels):
            story = f"{quoted(name)} has no outcome from {dates[first]} to {dates[end - 1]}"
            if not panel.treated[at]:
                dropped[at] = True
                left_out.append(story)
                break
            if first == 0:
                later = "" if end >= panel.start else f", or give --first-day {dates[end]}"
                raise InputError(
                    f"{source}: the treated region {story}, so its history cannot be compared. "
                    f"Leave it out with --exclude{later}."
                )
            if not np.isnan(values[first:end]).any():
                lost = history[:, at].mean() * (end - max(first, panel.start))
                status: Status = "warn" if true_zeros or lost < _SWAYS * usual_test else "fail"
                checks.append(
                    Check("steady_regions", status, f"The treated region {story}. {_FIX}")
                )
    if left_out:
        message = f"Regions that appear, vanish or pause are left out: {some_of(left_out)}."
        checks.append(Check("steady_regions", "warn", message))
    passed = Check("steady_regions", "pass", "No region appears or vanishes.")
    return _without(panel, dropped, *checks or [passed])


def _filled(panel: Panel, cells: Cells, *, asked: bool) -> Panel:
    """Dates that only left-out regions had go too."""
    sold = np.nansum(panel.outcomes, axis=1) > 0
    calendar = Calendar(panel.calendar.dates[sold])
    start = int(sold[: panel.start].sum())
    panel = panel._replace(calendar=calendar, outcomes=panel.outcomes[sold], start=start)
    _require_history(calendar, start, cells.source)
    lacking = np.isnan(panel.outcomes)
    filled = np.where(lacking, gaps.estimates(panel.outcomes), panel.outcomes)
    if not asked and (large := gaps.weighty(filled, lacking, panel.treated, start)).any():
        raise InputError(
            f"{cells.source} has no {quoted(cells.outcome)} for {_places(panel, large)}. That is "
            "enough to sway the answer. Add what is missing, or leave the region out with "
            "--exclude. If a gap means that there was none, give --gaps zero; to fill it at the "
            "region's usual share, give --gaps estimate."
        )
    _refuse_running_totals(filled, cells)
    checks = list(_gap_checks(panel, cells, lacking, filled))
    passed = Check("gaps", "pass", "Every region has every date.")
    return panel._replace(
        outcomes=filled, checks=[*panel.checks, *(checks or [passed]), *_wild(panel)]
    )


def _refuse_running_totals(outcomes: Floats, cells: Cells) -> None:
    """Sales that grow steadily still dip now and then, and do not grow so many times over."""
    sums = outcomes.sum(axis=1)
    if (np.diff(outcomes, axis=0) >= 0).all() and sums[-1] > len(sums) / 2 * sums[0]:
        raise InputError(
            f"{cells.source}: {quoted(cells.outcome)} never falls from one date to the next, so it "
            "seems to be a running total. Give each date's own figure."
        )


def _wild(panel: Panel) -> Iterator[Check]:
    """A slipped decimal point or a placeholder would pass for an effect."""
    history, test = np.nan_to_num(panel.history), np.nan_to_num(panel.outcomes[panel.start :])
    usual_test = history.mean(axis=0) @ panel.treated * len(test)
    highest = history.max(axis=0)
    wild = np.abs(test) > np.maximum(_WILD * highest, _WILD_SHARE * usual_test)
    if wild.any():
        # Ads may multiply a small outcome, but they do so day after day, and only where they run.
        lasting = (wild.mean(axis=0) > 0.5) & panel.treated
        places = _places(panel, np.vstack([np.zeros(history.shape, bool), wild]))
        yield Check(
            "extreme_values",
            "fail" if (wild & (np.abs(test) > _ABSURD * highest))[:, ~lasting].any() else "warn",
            f"The outcome is over {_WILD} times the region's highest before the test for {places}. "
            "Check those figures and their unit. Correct them, or leave the region out with "
            "--exclude.",
        )


def _places(panel: Panel, cells: Bools) -> str:
    dates = panel.calendar.dates
    return some_of(
        [f"{quoted(panel.regions[at])} on {dates[day]}" for day, at in np.argwhere(cells)]
    )


def _gap_checks(panel: Panel, cells: Cells, lacking: Bools, filled: Floats) -> Iterator[Check]:
    if len(panel.missing):
        dates = some_of(list(map(str, panel.missing)))
        message = f"No region has any outcome on {dates}. Such dates are left out, not taken as 0."
        yield Check("missing_dates", "warn", message)
    if lacking.any():
        yield Check(
            "gaps",
            "warn",
            f"The table lacks {_places(panel, lacking)}. Gaps are filled at the region's usual "
            f"share, and make {filled[lacking].sum() / filled.sum():.2%} of the outcome. If a gap "
            "means that there was none, give --gaps zero.",
        )
    if cells.notes:
        yield Check("order_status", "pass", " ".join(cells.notes))
    if cells.blank_amounts:
        message = f"{quoted(cells.outcome)} is empty in {cells.blank_amounts:,} rows, which add 0."
        yield Check("empty_amounts", "warn", message)
