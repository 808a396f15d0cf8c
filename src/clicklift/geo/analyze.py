"""What ads caused, from a test that switched them on or off in some regions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np

from clicklift.data import options as check
from clicklift.data.checks import Check
from clicklift.data.estimates import Estimate
from clicklift.data.options import DEFAULT_LEVEL, DEFAULT_SEED, Source
from clicklift.errors import InputError
from clicklift.geo.calendar import Calendar, option_day
from clicklift.geo.cells import Cells
from clicklift.geo.checks import controls_check, dominance_check, fit_check, history_check
from clicklift.geo.columns import is_money, may_be_a_count
from clicklift.geo.decision import decide, stakes
from clicklift.geo.figures import Control, PastWindow, Period
from clicklift.geo.groups import draws_for, find_groups, load_design
from clicklift.geo.options import Day, PanelOptions, Regions, checked_settings
from clicklift.geo.panel import Panel, data_of, make_panel
from clicklift.geo.reading import read_cells
from clicklift.geo.results import GeoAnalysis, GeoPlan
from clicklift.geo.spend import Spend, spend_in_test
from clicklift.parse.headers import counted, quoted
from clicklift.parse.times import parse_order
from clicklift.render.decisions import INVALID
from clicklift.stats.regions.effect import Effect, effect

_LATE_SALES = 1.25  # test lengths, up to which all of a table's dates are counted
_SHOWN_BEFORE = 3  # test lengths of history in the series, or else a quarter's worth


def geo_analyze(
    source: Source,
    *,
    start: Day,
    design: GeoPlan | str | Path | None = None,
    treated: Regions = None,
    last_day: Day | None = None,
    went_dark: bool = False,
    spend: float | None = None,
    value: float | None = None,
    margin: float | None = None,
    level: float = DEFAULT_LEVEL,
    seed: int = DEFAULT_SEED,
    title: str | None = None,
    currency: str | None = None,
    **options: Unpack[PanelOptions],
) -> GeoAnalysis:
    """Estimate what ads caused, by comparing the treated regions with a blend of the others.

    Parameters
    ----------
    source
        Outcomes by region and date, before the test and during it, or orders with a region column.
        Any file or frame that `read_users` takes.
    start
        The first date on which the ads differed.
    design
        The plan from `geo_plan`, or its JSON file.
    treated
        A region in which the ads were switched, if you chose them. Several may be given.
    last_day
        The last date to count. By default the spend column or the design shows the test's end.
    went_dark
        The ads were switched off in the treated regions. The figures still say what the ads add.
    spend
        The spend that the test added in the treated regions, or saved there.
    value
        The revenue from each unit of the outcome, where that is a count.
    margin
        The share of revenue that is profit before ad spend, as 0.4.
    level
        The intervals' level.
    seed
        Picks the sets of regions that chosen ones are compared with.
    title, currency
        For the displays. See `Result.labelled`.

    Returns
    -------
    GeoAnalysis
        The `lift`, the `incremental` outcome, the `roas` and the `decision`.

    Examples
    --------
    >>> sales = {"date": [f"{2000 + year}" for year in range(12)]}
    >>> sales |= {f"r{n}": [100 + year * n % 7 for year in range(12)] for n in range(1, 7)}
    >>> sales["r1"][-1] *= 1.5
    >>> cl.geo_analyze(sales, start=2011, treated="r1").decision.action
    'keep'
    """
    settings = checked_settings(locals())
    level, seed = check.interval_level(level), check.random_seed(seed)
    spend = None if spend is None else check.number(spend, "spend", low=0, high=1e18)
    value = None if value is None else check.positive(value, "value")
    if margin is not None:
        margin = check.number(check.positive(margin, "margin"), "margin", high=1)
    order = parse_order(options.get("date_order"))
    first = option_day(start, "--start", order)
    last = None if last_day is None else option_day(last_day, "--last-day", order)
    plan = None if design is None else load_design(design)

    cells = read_cells(source, options)
    _check_dates(cells, first, last)
    if went_dark and treated is None and plan is None:
        # An arm column's `holdout` would then be the regions that were switched.
        raise InputError("Say in which regions the ads went dark, with --design or --treated.")
    groups = find_groups(cells, treated, plan, options.get("exclude"))
    panel_to = partial(
        make_panel, cells, options, start=first, treated=groups.treated, unwanted=groups.unwanted
    )
    panel = whole = panel_to(last_day=last)
    spent = spend_in_test(cells, panel, spend, went_dark=went_dark)
    end = _early_end(panel, plan, spent, spend) if last is None else None
    if end is not None:
        panel = panel_to(last_day=end)
        spent = spend_in_test(cells, panel, spend, went_dark=went_dark)
    test, dates = panel.outcomes[panel.start :], panel.calendar.dates
    actual = float(test[:, panel.treated].sum())
    if min(actual, test[:, ~panel.treated].sum()) <= 0:
        group = "treated" if actual <= 0 else "control"
        raise InputError(
            f"{cells.source} has no outcome in the {group} regions from {first} on. Are their rows "
            "missing? The outcome must count all sales, not only those credited to the ads."
        )
    draws = draws_for(panel, groups, plan, level) if plan and groups.designed else None
    rng = np.random.default_rng(seed)
    found = effect(
        panel.outcomes, panel.start, panel.calendar.step, panel.treated, draws, level, rng
    )

    checks = [*panel.checks, *groups.checks, *spent.checks]
    checks += [history_check(panel, len(test)), fit_check(panel, found), dominance_check(panel)]
    checks.append(controls_check(panel, found))
    checks += _design_checks(plan, panel, ended=(last or end) is not None) if plan else []
    if end is not None:
        message = (
            f"The table runs on to {whole.calendar.dates[-1]}, and by its "
            f"{'spend' if spent.periods else 'design'} the test ended on {end}. Later dates are "
            "left out. If the ads ran longer, or sales come late, give --last-day."
        )
        checks.append(Check("last_day", "warn", message))
    if value not in (None, 1) and is_money(cells.outcome) and (cells.outcomes % 1 > 0).any():
        message = (
            f"{quoted(cells.outcome)} looks like money already, and --value multiplies it by "
            f"{value:g}. Leave out --value, unless the outcome is a count."
        )
        checks.append(Check("value", "warn", message))
    if spend and (lost := np.setdiff1d(panel.missing[panel.missing >= first], cells.dates).size):
        spend *= len(test) / (len(test) + lost)
        message = f"Only {len(test)} of the test's {len(test) + lost} dates have data"
        checks.append(Check("spend", "warn", f"{message}, so that share of --spend is counted."))
    failed = any(one.status == "fail" for one in checks)
    sizes = panel.history.sum(axis=0)
    controls = map(Control, panel.names(~panel.treated), found.blend[~panel.treated].tolist())
    result = GeoAnalysis(
        basis="chosen" if draws is None else "randomized",
        went_dark=bool(went_dark),
        decision=INVALID,
        spend=spent.amount if spend is None else spend,
        actual=actual,
        start=str(dates[panel.start]),
        last_day=str(dates[-1]),
        periods=len(test),
        treated=panel.names(panel.treated),
        share=float(sizes[panel.treated].sum() / sizes.sum()),
        controls=sorted(controls, key=lambda control: -control.weight),
        series=[],
        backtest=list(map(PastWindow, map(str, dates[found.starts]), found.past_errors.tolist())),
        backtest_periods=found.window,
        data=data_of(cells, panel),
        level=level,
        value=value or (1.0 if is_money(cells.outcome) else None),
        may_be_a_count=value is None and may_be_a_count(cells),
        margin=margin,
        settings=settings,
        checks=tuple(checks),
        title=title,
        currency=currency,
    )
    if failed:
        return result
    late = _late_change(whole, panel, found) * (-1 if went_dark else 1) if end else 0
    return _with_figures(replace(result, late_incremental=late), panel, found)


def _early_end(
    panel: Panel, plan: GeoPlan | None, spent: Spend, spend: float | None
) -> np.datetime64 | None:
    """Return the test's last date, where the table runs on so far as to water down the lift."""
    dates = panel.calendar.dates[panel.start :]
    periods = spent.periods or (plan and panel.calendar.periods_in(plan.weeks))
    if not periods or len(dates) <= _LATE_SALES * periods:
        return None
    end: np.datetime64 = dates[periods - 1]
    if not spent.periods and (spend or spent.amount):
        raise InputError(
            f"By the design the test ended on {end}, and the table runs on to {dates[-1]}. Nothing "
            "shows which of those dates the spend paid for. Give the test's end as --last-day."
        )
    return end


def _late_change(whole: Panel, panel: Panel, found: Effect) -> float:
    """Return the treated regions' surplus in the dates left out, for half the test's length."""
    end, history = len(panel.outcomes), panel.history.sum(axis=0)
    sums = whole.outcomes[end : end + (end - panel.start + 1) // 2].sum(axis=0)
    known = dict(zip(whole.regions, sums, strict=True))  # a control may have closed since
    late = np.array([known.get(region, 0) for region in panel.regions])
    blend = found.blend * np.isin(panel.regions, whole.regions)
    expected = late / history @ blend / blend.sum() * history[panel.treated].sum()
    return float(late[panel.treated].sum() - expected)


def _design_checks(plan: GeoPlan, panel: Panel, *, ended: bool) -> Iterator[Check]:
    if plan.last_day >= str(panel.calendar.dates[panel.start]):
        message = f"The design was made from data up to {plan.last_day}. Is --start right?"
        yield Check("design", "warn", message)
    periods, planned = len(panel.outcomes) - panel.start, panel.calendar.periods_in(plan.weeks)
    lengths = (
        f"The test was planned for {counted(plan.weeks, 'week')}, and the table has "
        f"{counted(periods, panel.calendar.unit)} of it."
    )
    if periods < panel.calendar.periods_in(min(length.weeks for length in plan.lengths)):
        message = (
            f"{lengths} To stop at a good result raises false alarms, and --spend must be for "
            "these dates alone."
        )
        yield Check("design", "warn", message)
    elif periods > _LATE_SALES * planned and not ended:
        message = f"{lengths} The spend seems to have run on too. If it did not, give --last-day."
        yield Check("design", "warn", message)


def _check_dates(cells: Cells, first: np.datetime64, last: np.datetime64 | None) -> None:
    calendar = Calendar(cells.dates)
    calendar.first_period(first, cells.source)
    if last is not None and last < first:
        raise InputError(f"--last-day is {last}, which is before --start, {first}.")
    if last is not None and (last - cells.dates[-1]).astype(int) >= calendar.days_apart:
        raise InputError(
            f"--last-day is {last}, and {cells.source} ends on {cells.dates[-1]}. "
            "Add the missing dates, or leave out --last-day."
        )


def _with_figures(result: GeoAnalysis, panel: Panel, found: Effect) -> GeoAnalysis:
    start, actual = panel.start, result.actual
    expected = Estimate(float(found.expected[start:].sum()), found.low, found.high)
    with np.errstate(divide="ignore"):
        if result.went_dark:
            sign, ends = -1, np.array(expected)
            lift = ends / actual - 1
        else:
            sign, ends = 1, np.array([expected.median, expected.high, expected.low])
            lift = actual / ends - 1
    incremental = Estimate(*(sign * (actual - ends)).tolist())
    observed = panel.outcomes[:, panel.treated].sum(axis=1)
    running = sign * (observed - found.expected)[start:].cumsum()
    margins = np.outer(found.growth, np.array(incremental) - incremental.median)
    cumulative = [None] * start + [Estimate(*row) for row in (running[:, None] + margins).tolist()]
    days = map(str, panel.calendar.dates)
    series = list(map(Period, days, observed.tolist(), found.expected.tolist(), cumulative))
    shown = max(_SHOWN_BEFORE * result.periods, 13 * panel.calendar.step)
    result = replace(
        result,
        lift=Estimate(*lift.tolist()),
        incremental=incremental,
        expected=expected,
        series=series[max(start - shown, 0) :],
    )
    if result.spend:
        money = stakes(result, incremental)
        each = money.cost_each if result.value != 1 and incremental.median > 0 else None
        result = replace(result, roas=money.roas, profit=money.profit, cost_per_outcome=each)
    return replace(result, decision=decide(result))
