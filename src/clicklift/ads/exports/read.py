"""Reading an ad platform's export as it comes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from clicklift.ads.exports.checks import doubts, summary
from clicklift.ads.exports.columns import Chosen, Columns, find_columns
from clicklift.ads.exports.conversions import read_conversions
from clicklift.ads.exports.figures import find_mark, read_amounts, read_counts, unknowns
from clicklift.ads.exports.grid import Grid, read_grid
from clicklift.ads.exports.headings import positions
from clicklift.ads.exports.joins import repeated_spend
from clicklift.ads.exports.merging import added, refuse_overlap
from clicklift.ads.exports.money import Spend, read_spend
from clicklift.ads.exports.naming import Naming, labels_of, name_ads
from clicklift.ads.exports.planned import until_today, without_plans
from clicklift.ads.exports.repeats import RUNNING_TOTALS, find_copies, only_grow, refuse_revisions
from clicklift.ads.exports.report import AdReport, Dated, kinds_by_ad
from clicklift.ads.exports.splits import credit, find_split
from clicklift.ads.exports.totals.by_figures import fill_outline, with_sums
from clicklift.ads.exports.totals.by_label import Judge, TotalRows, labelled_totals
from clicklift.ads.exports.totals.labels import other_levels
from clicklift.ads.exports.vocabulary import END_DATE
from clicklift.ads.options import ReportOptions
from clicklift.data.arrays import Floats, Ints
from clicklift.data.checks import Check
from clicklift.data.options import DateOrder, check_keywords
from clicklift.errors import InputError
from clicklift.files import StrPath
from clicklift.parse.dates import is_ambiguous
from clicklift.parse.days import read_days, refuse_swapped
from clicklift.parse.headers import fold, listed, quoted
from clicklift.parse.spellings import spelling_of
from clicklift.parse.times import parse_order
from clicklift.sources.opening import open_rows

_FAR = 300  # days


def read_report(
    source: StrPath | Any,
    *,
    clicks: str | None = None,
    impressions: str | None = None,
    spend: str | None = None,
    conversions: str | None = None,
    conversion_value: str | None = None,
    **options: Unpack[ReportOptions],
) -> AdReport:
    """Read each ad's clicks, impressions, spend and conversions from a report, without its totals.

    Parameters
    ----------
    source
        Anything that `read_users` takes. Several files or frames are added up by ad name.
    clicks, impressions, spend, conversions, conversion_value
        Names of columns, where the usual ones are not found.
    **options
        `by`, `date`, `conversion_rows`, `sheet`, `decimal_mark` and `date_order`, as for `ctr`.

    Returns
    -------
    AdReport
        Each ad's name and figures, for `ctr` or `forecast`.

    Examples
    --------
    >>> cl.read_report({"Ad": ["A", "B", "Total"], "Clicks": [4, 6, 10], "Impr.": [50, 70, 120]})
    AdReport(2 ads, 10 clicks, 120 impressions)
    """
    check_keywords(options, ReportOptions)
    figures = {"clicks": clicks, "impressions": impressions, "spend": spend}
    figures |= {"conversions": conversions, "conversion_value": conversion_value}
    return read_reports(source, figures | options)


def _texts(given: Any) -> list[str]:
    return [str(given)] if isinstance(given, str | int) else list(map(str, given or ()))


def read_reports(source: Any, options: Mapping[str, Any], *, costs_only: bool = False) -> AdReport:
    """With `costs_only`, a report that has spend and conversions needs no clicks or impressions."""
    named = {key: options.get(key) for key in Chosen._fields if key != "costs_only"}
    named |= {key: _texts(named[key]) for key in ("by", "conversion_rows")}
    chosen = Chosen(**named, costs_only=costs_only)  # type: ignore[arg-type]
    order = parse_order(options.get("date_order"))
    read = [
        _read(read_grid(rows).without_copies(), chosen, options.get("decimal_mark"), order)
        for one in (source if isinstance(source, list | tuple) and source else [source])
        for rows in open_rows(one, chosen.is_header, options.get("sheet"))
    ]
    return read[0][0] if len(read) == 1 else _together(*zip(*read, strict=True))


def _together(reports: Sequence[AdReport], namings: Sequence[Naming]) -> AdReport:
    if not all(report.named for report in reports):
        raise InputError("To add reports together, name the column of ads with --by.")
    # A name that is unique in each file may still be two ads, of different campaigns.
    shapes = {(one.rule, *map(len, one.identities[:1])) for one in namings}
    if len(shapes) == 1 and namings[0].identities:
        known = list(dict.fromkeys(ad for one in namings for ad in one.identities))
        label = dict(zip(known, labels_of(known), strict=True))
        reports = [
            replace(report, names=[label[ad] for ad in naming.identities])
            for report, naming in zip(reports, namings, strict=True)
        ]
    starts = np.array([report.dated.day.min() if report.dated else 0 for report in reports])
    if not (begun := until_today(starts)[0]).all():
        raise InputError(
            f"Report {begun.argmin() + 1} is dated wholly in the future, so it can only be a plan. "
            "Leave it out."
        )
    refuse_overlap(reports)
    return added(reports)


def _without_totals(
    grid: Grid, columns: Columns, mark: str | None, counts: Floats
) -> tuple[Grid, TotalRows]:
    if columns.entity is not None and (others := other_levels(grid, columns.entity)) is not None:
        return grid.keep(~others), TotalRows(others, [], [])
    judge = Judge(grid, columns, counts)
    totals = with_sums(grid, columns, mark, judge, labelled_totals(judge))
    return fill_outline(grid, judge, totals.rows).keep(~totals.rows), totals


def _gauges(
    grid: Grid, columns: Columns, chosen: Chosen, mark: str | None, counts: Floats
) -> Floats:
    """Totals and repeats are known by clicks and impressions, or else by conversions and cents."""
    if len(columns.counts) == 2:
        return counts
    found = read_conversions(grid, columns, chosen, mark, Spend())
    if columns.spend is None:
        raise InputError(
            f"{grid.source} has no spend column. Export the report with its spend, or name the "
            f"column with --spend. Its columns are {listed(grid.header)}."
        )
    if found.counts is None:
        raise InputError(found.problem)
    sizes = counts[1]
    if columns.impressions is None:
        sizes = (100 * read_amounts(grid, columns.spend, mark)).round()
        # A grand total is summed before its parts are rounded.
        rest = sizes.sum() - sizes.max(initial=0)
        if len(sizes) > 2 and abs(sizes.max() - rest) <= len(sizes) / 2:
            sizes[sizes.argmax()] = rest
    whole = found.counts.any() and not (found.counts % 1).any()
    others = found.counts if whole else sizes
    return np.array([others if columns.clicks is None else counts[0], sizes])


def _read(
    whole: Grid, chosen: Chosen, decimal_mark: str | None, order: DateOrder | None
) -> tuple[AdReport, Naming]:
    columns = find_columns(whole.header, chosen, whole.source)
    whole, planned = without_plans(whole, columns)
    mark = find_mark(whole, columns, decimal_mark)
    given = {"clicks": columns.clicks, "impressions": columns.impressions}
    counts = np.array([read_counts(whole, one, mark) for one in given.values()])
    gauges = _gauges(whole, columns, chosen, mark, counts)
    grid, totals = _without_totals(whole, columns, mark, gauges)
    counts, gauges = counts[:, ~totals.rows], gauges[:, ~totals.rows]
    if not len(grid.lines):
        raise InputError(f"{grid.source} has no rows of ads below its header.")
    days, date_problem = _days(grid, columns, order, named=chosen.date is not None)
    future = ""
    if days is not None:
        past, future = until_today(days)
        grid, days, counts, gauges = grid.keep(past), days[past], counts[:, past], gauges[:, past]
    sizes = gauges[1]
    spend = read_spend(grid, columns, mark, counts, named=chosen.spend is not None)
    found = read_conversions(grid, columns, chosen, mark, spend)
    naming = name_ads(grid, columns)
    rows = np.vstack([counts, np.zeros(counts.shape[1]) if spend.values is None else spend.values])
    blanks = unknowns(grid, columns, rows, found.counts)
    keys, kept = naming.ad * 100_000 + (0 if days is None else days), np.ones(len(sizes), bool)
    copies, copied = find_copies(grid, columns, keys, gauges)
    kept[copies] = False
    if not naming.named:  # each row is taken as an ad, which would hide its repeats
        keys %= 100_000
    keys[copies] = -1 - np.arange(len(copies))
    split = find_split(grid, columns, keys, np.array([rows[0], sizes, rows[2]]))
    if not naming.named and split.message:
        raise InputError(f"{grid.source} repeats its rows. Name the column of ads with --by.")
    found = credit(grid, split, found.only(kept), chosen.conversion_rows)
    rows *= split.counted
    checked = naming.named and not date_problem
    if checked and not split.message and days is not None:
        refuse_revisions(grid, columns, keys, days, sizes)
    if checked and (problem := repeated_spend(grid, columns, keys, rows, chosen)):
        spend, rows[2] = Spend(problem=problem), 0

    def by_ad(values: Floats) -> Floats:
        return np.bincount(naming.ad, values * kept).astype(float)

    def by_row(values: Floats | None) -> Floats | None:
        return None if values is None or days is None else values[kept]

    checks = [summary(grid, columns, naming, totals, spend, found.column), *doubts(naming, totals)]
    spend_problem = spend.problem and f"Spend is left out: {spend.problem}"
    others = [("currency", spend_problem), *(("repeated_rows", x) for x in (copied, split.message))]
    others += [("planned_rows", planned), ("planned_rows", future)]
    others += [("blank_cells", f"A missing figure is taken as zero: {place}.") for place in blanks]
    if days is not None and only_grow(naming.ad[kept], days[kept], rows[:, kept]):
        others += [("running_totals", RUNNING_TOTALS)]
    last_day, period_days = (None, None) if days is None else _period_ends(grid, days, order)
    report = AdReport(
        names=naming.names,
        named=naming.named,
        clicks=by_ad(rows[0]).astype(np.int64),
        impressions=by_ad(rows[1]).astype(np.int64),
        spend=None if spend.values is None else by_ad(rows[2]),
        dated=None if days is None else Dated(naming.ad[kept], days[kept], rows[:, kept]),
        last_day=last_day,
        period_days=period_days,
        date_problem=date_problem,
        checks=(*checks, *(Check(name, "warn", message) for name, message in others if message)),
        currency=spend.currency,
        spend_problem=spend_problem,
        conversions=None if found.counts is None else by_ad(found.counts),
        conversion_value=None if found.values is None else by_ad(found.values),
        dated_conversions=by_row(found.counts),
        dated_value=by_row(found.values),
        conversions_column=found.column,
        result_kinds=None if found.kinds is None else kinds_by_ad(found.kinds, naming.ad),
        conversions_problem=found.problem,
        value_problem=found.value_problem,
        lacks=frozenset(key for key, column in given.items() if column is None),
    )
    return report, naming


def _single_days(grid: Grid) -> int | None:
    """A start date is the campaign's own, unless every row ends on the day that it starts."""
    cells = dict(zip(map(fold, grid.header), enumerate(grid.columns), strict=True))
    start, end = cells.get("startdate"), cells.get("enddate")
    return start[0] if start and end and start[1] == end[1] else None


def _period_ends(grid: Grid, days: Ints, order: DateOrder | None) -> tuple[int | None, int | None]:
    """Return the report's last day, and its longest period if each row gives its own end."""
    for column in positions(grid.header, END_DATE):
        with suppress(InputError):
            ends = read_days(grid.columns[column], partial(grid.place, column=column), order)
            starts = np.unique(days)
            following = np.append(starts[1:], np.inf)[np.searchsorted(starts, days)]
            own = np.all((days <= ends) & (ends < following))
            return int(ends.max()), int((ends - days).max()) + 1 if own else None
    return None, None


def _refuse_slips(grid: Grid, column: int, days: Ints) -> None:
    """The last date says which ads have stopped, so it must not be a slip or a placeholder."""
    dates = np.unique(days)
    refuse_swapped(dates.astype("datetime64[D]"), f"{grid.source}: {quoted(grid.header[column])}")
    apart = np.diff(dates)
    if len(apart) > 2 and apart[-1] > _FAR + apart[:-1].max():
        row = int(days.argmax())
        raise InputError(
            f"{grid.place(row, column)} is {quoted(grid.columns[column][row])}, long after every "
            "other date. Correct it, or remove its rows."
        )


def _days(
    grid: Grid, columns: Columns, order: DateOrder | None, *, named: bool
) -> tuple[Ints | None, str]:
    """Return each row's day, or why it cannot be read. Click rates do not need it."""
    column = _single_days(grid) if columns.date is None else columns.date
    if column is None:
        return None, ""
    cells = grid.columns[column]
    distinct = set(cells)
    # One date is no history, but an ambiguous one is refused like any other.
    lone = len(distinct) < 2 and (order or not is_ambiguous(cells[0]))
    if not named and (lone or not any(map(str.isdecimal, "".join(distinct)))):
        return None, ""
    try:
        days = read_days(cells, partial(grid.place, column=column), order)
        _refuse_slips(grid, column, days)
        return days, ""
    except InputError as error:
        if named:
            raise
        # These are German and Portuguese for a date, but other things in English.
        doubtful = fold(grid.header[column]) in ("tag", "data")
        return None, "" if doubtful and not any(map(spelling_of, distinct)) else str(error)
