"""A report's counts and money, read in the number format that the file shows."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np

from clicklift.ads.exports.columns import Columns
from clicklift.ads.exports.grid import Grid
from clicklift.data.arrays import Bools, Floats
from clicklift.data.options import MAX_COUNT
from clicklift.errors import InputError
from clicklift.parse.headers import fold, quoted
from clicklift.parse.numbers import decimal_mark, read_numbers, readings
from clicklift.parse.words import is_null

FLAG = "--decimal-mark"
_MEASURE = re.compile(r"ctr|cp[cma]|roas|rate|cost|cust|kost|cout|conv|value|valor|budget|freq")
_SAMPLE = 2_000  # rows of the columns that are not otherwise read


def _witnesses(grid: Grid, columns: Columns) -> Iterator[str]:
    """Yield the cells that can show the number format. `Version 2.5` in a name cannot."""
    for position in columns.spend, columns.impressions, columns.clicks:
        yield from grid.columns[position] if position is not None else ()
    for position, (name, cells) in enumerate(zip(grid.header, grid.columns, strict=True)):
        if position not in columns.names and position not in columns.by:
            measure = _MEASURE.search(fold(name))
            marked = (cell for cell in cells[:_SAMPLE] if "." in cell or "," in cell)
            yield from (cell for cell in marked if measure or readings(cell).unit)


def _mark_of_counts(grid: Grid, columns: Columns) -> str | None:
    """Counts are whole, so a mark in one separates thousands, unless the others deny it."""
    cells = {cell for one in columns.counts for cell in grid.columns[one]}
    cells = {cell.strip() for cell in cells if any(map(str.isdecimal, cell))}
    if any("," in cell for cell in cells):
        return None if all(cell.endswith(",000") for cell in cells) and len(cells) > 2 else "."
    dotted = [len(cell) - 1 for cell in cells if "." in cell]
    longest_plain = max((len(cell) for cell in cells if cell.isdecimal()), default=0)
    if not dotted or longest_plain >= min(dotted) or all(cell.endswith(".000") for cell in cells):
        return None
    return ","


def _require_counts_agree(grid: Grid, columns: Columns, mark: str) -> None:
    """Beside a cost of 2,87 a count of 12,000 is twelve only if the counts show decimals too."""
    counts = columns.counts
    marked = any(mark in "".join(grid.columns[one]) for one in counts)
    if marked and decimal_mark(chain.from_iterable(grid.columns[one] for one in counts)) is None:
        for column in counts:
            doubtful = np.array([cell.endswith(f"{mark}000") for cell in grid.columns[column]])
            fix = (
                f"That is ambiguous, because other numbers have '{mark}' as their decimal mark. "
                f"Write the counts without it, or confirm it with {FLAG}."
            )
            _refuse_first(grid, column, doubtful, fix)


def find_mark(grid: Grid, columns: Columns, given: str | None) -> str | None:
    if given not in (None, ".", ","):
        raise InputError(f"decimal_mark is {given!r}. Give '.' or ','.")
    text = "".join(chain.from_iterable(grid.columns[one] for one in columns.figures))
    if given or grid.mark or ("." not in text and "," not in text):
        return given or grid.mark
    if mark := decimal_mark(_witnesses(grid, columns)):
        _require_counts_agree(grid, columns, mark)
    return mark or _mark_of_counts(grid, columns)


def mark_for(grid: Grid, columns: Columns, column: int) -> str | None:
    """Find the mark for another column, where the counts and the spend did not need one."""
    text = "".join(grid.columns[column])
    if "." not in text and "," not in text:
        return None
    return decimal_mark(chain(grid.columns[column], _witnesses(grid, columns)))


def _refuse_first(grid: Grid, column: int, wrong: Bools, fix: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(f"{grid.place(row, column)} is {quoted(grid.columns[column][row])}. {fix}")


def _read(grid: Grid, column: int, mark: str | None, *, signed: bool = False) -> Floats:
    """Platforms leave a cell blank, or write a dash, where there was nothing."""
    place = partial(grid.place, column=column)
    values = np.nan_to_num(read_numbers(grid.columns[column], place=place, mark=mark, flag=FLAG))
    _refuse_first(grid, column, (values < 0) & (not signed), "It cannot be negative.")
    return values


def unknowns(
    grid: Grid, columns: Columns, figures: Floats, conversions: Floats | None
) -> list[str]:
    """Name the blank cells that can hardly mean zero. Meta does leave zero clicks blank."""
    found, signs = [], figures[[1, 0, 0]]
    if columns.clicks is None and conversions is not None:
        signs[2] = conversions
    for column, own, other in zip(columns.measures, figures, signs, strict=True):
        if column is None:
            continue
        cells, clicks = grid.columns[column], column == columns.clicks
        rows = [
            row
            for row in np.flatnonzero((own == 0) & (other > 0)).tolist()
            if is_null(cells[row]) and (not clicks or any(map(str.isalpha, cells[row])))
        ]
        if rows:
            found.append(f"{grid.place(rows[0], column)} ({len(rows):,} in all)")
    return found


def read_counts(grid: Grid, column: int | None, mark: str | None) -> Floats:
    if column is None:
        return np.zeros(len(grid.lines))
    counts = _read(grid, column, mark)
    _refuse_first(grid, column, counts % 1 != 0, "A count is a whole number, not a fraction.")
    _refuse_first(grid, column, counts.cumsum() > MAX_COUNT, f"The limit is {MAX_COUNT:,} in all.")
    return counts


def read_amounts(grid: Grid, column: int, mark: str | None, *, signed: bool = False) -> Floats:
    amounts = _read(grid, column, mark, signed=signed)
    _refuse_first(grid, column, abs(amounts) > 1e18, "That is too large.")
    return amounts
