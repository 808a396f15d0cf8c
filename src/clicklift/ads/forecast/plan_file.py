"""A plan of spend or impressions: one number, or one for each ad, from Python or from a file."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from clicklift.ads.exports.grid import Grid, read_grid
from clicklift.ads.exports.headings import heading, positions, same_currency
from clicklift.ads.exports.money import MILLION, own_currency, row_currencies
from clicklift.ads.exports.naming import tidy_names
from clicklift.ads.exports.report import AdReport
from clicklift.ads.exports.vocabulary import CURRENCY, IMPRESSIONS, SPEND
from clicklift.data.arrays import Floats
from clicklift.errors import InputError, did_you_mean
from clicklift.parse.headers import listed, quoted
from clicklift.parse.numbers import read_numbers, readings
from clicklift.sources.opening import open_rows

_HEADINGS = {
    "next_spend": ("nextspend", "plannedspend", "plan", "budget", *SPEND),
    "next_impressions": ("nextimpressions", "plan", *IMPRESSIONS),
}
# The words for a period, and the days that it can have.
_PERIODS = {
    r"daily|(?:per|a|/) ?day\b|\btages|di[aá]ri[oa]|quotidien": [1],
    r"week|wöchent|wochen|semanal|hebdo": [7],
    r"month|monat|mensu?[ae]l": [28, 29, 30, 31],
}


def _is_number(cell: str) -> bool:
    return readings(cell)[:2] != (None, None)


def _amount_column(grid: Grid, key: str, others: list[int]) -> int:
    found = others if len(others) == 1 else positions(grid.header, _HEADINGS[key])
    unlike = positions(grid.header, IMPRESSIONS if key == "next_spend" else SPEND)
    if len(found) != 1 or found[0] in unlike:
        raise InputError(
            f"{grid.source} has no column that is plainly the plan for all of the days. Give it "
            f"two columns: each ad's name, and its {quoted(key)}. It has {listed(grid.header)}."
        )
    return found[0]


def _require_period(grid: Grid, column: int, days: int) -> None:
    name = grid.header[column]
    for words, lengths in _PERIODS.items():
        if days not in lengths and re.search(words, heading(name).words):
            raise InputError(
                f"{grid.source}: {quoted(name)} is not plainly the plan for all of the {days} "
                "days. Give the amounts for all of them under another heading, or change --days."
            )


def _require_currency(grid: Grid, column: int, named: int, reports: str) -> None:
    stated = positions(grid.header, CURRENCY)
    found = [own_currency(grid, column), *row_currencies(grid, next(iter(stated), None), [named])]
    if not same_currency(reports, *found):
        report = f", and the report is in {reports}" if reports else ""
        raise InputError(
            f"{grid.source} is in {' and '.join(sorted(set(filter(None, found))))}{report}. "
            "Nothing is converted, so give the plan in the report's currency."
        )


def _naming_column(grid: Grid, names: Sequence[str]) -> int:
    known = set(map(str.casefold, names))
    columns = (map(str.casefold, tidy_names(cells[:1000])) for cells in grid.columns)
    return int(np.argmax([len(known.intersection(cells)) for cells in columns]))


def by_position(plan: Sequence[tuple[str, Any]], names: Sequence[str], source: str) -> list[Any]:
    """Put a plan in the ads' order. An ad that it leaves out gets nothing."""
    places, found = {name: place for place, name in enumerate(names)}, {}
    spellings = Counter(map(str.casefold, names))
    any_case = {name.casefold(): name for name in names if spellings[name.casefold()] == 1}
    for written, amount in plan:
        name = any_case.get(written.casefold(), written)
        if name not in places:
            namesakes = [one for one in names if one.startswith(f"{name} (")]
            hint = f" Several share that name: write {listed(namesakes)}." if namesakes else ""
            raise InputError(
                f"{source} names {quoted(name)}, and the report has no such ad."
                + (hint or did_you_mean(name, names[:5000]) or " A new ad cannot be forecast.")
            )
        if places[name] in found:
            raise InputError(f"{source} names {quoted(name)} twice. Give each ad one row.")
        found[places[name]] = amount
    return [found.get(place, 0) for place in range(len(names))]


def read_plan(path: str | os.PathLike[str], key: str, report: AdReport, days: int) -> Floats:
    """Read a table of ads' names and amounts. A row of totals is left out."""
    if not os.path.exists(os.path.expanduser(path)):  # noqa: PTH110, PTH111
        raise InputError(f"{key} is {str(path)!r}. Give a plain number, as 2500, or a plan's file.")
    rows = next(open_rows(path, lambda cells: sum(map(bool, cells)) > 1))
    grid = read_grid(rows)
    if len(grid.header) == 2 and any(map(_is_number, grid.header)):  # there is no header
        columns = [[first, *rest] for first, rest in zip(grid.header, grid.columns, strict=True)]
        grid = grid._replace(header=["ad", key], columns=columns, lines=[1, *grid.lines])
    if not len(grid.lines):
        raise InputError(f"{grid.source} has no rows. Give a row for each ad, with its name.")
    names = report.names
    named = _naming_column(grid, names)
    column = _amount_column(grid, key, [one for one in range(len(grid.header)) if one != named])
    _require_period(grid, column, days)
    if key == "next_spend":
        _require_currency(grid, column, named, report.currency)
    place = partial(grid.place, column=column)
    cells = grid.columns[column]
    if key == "next_impressions":  # a count has no decimals, so 5,000 is not in doubt
        cells = [re.sub(r"[.,](?=\d{3}\b)", "", cell) for cell in cells]
    amounts = np.nan_to_num(read_numbers(cells, place=place, mark=grid.mark))
    amounts /= MILLION if heading(grid.header[column]).micros else 1
    if (amounts < 0).any():
        row = int(amounts.argmin())
        raise InputError(f"{place(row)} is {amounts[row]:g}. It cannot be negative.")
    plan = list(zip(tidy_names(grid.columns[named]), amounts.tolist(), strict=True))
    if len(plan) > 1 and plan[-1][0] not in names and np.isclose(2 * amounts[-1], amounts.sum()):
        plan = plan[:-1] if len(plan) > 2 or "total" in plan[-1][0].lower() else plan
    return np.array(by_position(plan, names, grid.source), float)
