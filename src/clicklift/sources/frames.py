"""Typed values, from a frame, a dict of columns or a workbook, as cells of text."""

import datetime
import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from operator import itemgetter
from typing import Any

from clicklift.engines.frames import fields
from clicklift.errors import InputError
from clicklift.parse.numbers import number_text
from clicklift.sources.rows import Rows

_DAY_LENGTH = len("2026-03-02")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:.*")
_EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits


def cell_text(value: object) -> str:
    """Write a typed cell: 417.0 as 417, times as ISO, and an error as its code, such as #N/A."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        if abs(value) < _EXACT_BELOW:
            return number_text(value)
        # Past 15 digits the rest are lost, and the exponent lets a reader of ids see that.
        return "" if math.isnan(value) else f"{value:.15E}"
    if value is None:
        return ""
    if isinstance(value, Decimal):
        return cell_text(float(value)) if "." in str(value) else str(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(getattr(value, "value", value))


def restore_midnights(cells: Sequence[list[str]]) -> None:
    """A workbook gives a time at 00:00 as a date. In a column of times it is still a time."""
    for position in range(min(map(len, cells), default=0)):
        if any(map(_TIME.match, map(itemgetter(position), cells))):
            for row in cells:
                if len(row[position]) == _DAY_LENGTH and _TIME.match(f"{row[position]}T00:"):
                    row[position] += "T00:00:00"


def _typed_columns(source: Any) -> Mapping[Any, Any]:
    if isinstance(source, Mapping):
        return source
    if hasattr(source, "toArrow"):  # Spark
        source = source.toArrow()
    if hasattr(source, "collect_schema"):  # Polars, lazy or not
        return dict(source.lazy().collect().to_dict(as_series=False))
    if hasattr(source, "to_pydict"):  # Arrow
        return dict(source.to_pydict())
    if hasattr(source, "fetchall"):  # DuckDB
        return dict(zip(source.columns, zip(*source.fetchall(), strict=True), strict=False))
    if hasattr(source, "iloc"):  # pandas, whose index may hold the names or the dates
        frame = source.reset_index(drop=not any(source.index.names))
        if frame.columns.has_duplicates:
            raise InputError("The frame has two columns of one name. Rename one of them.")
        return dict(frame.items())
    raise InputError(
        f"Cannot read a {type(source).__name__}. Give a path, a dict of columns, "
        "or a pandas, Polars, Arrow or DuckDB table."
    )


def python_values(column: Any) -> Any:
    """Return a column of any library as a list."""
    if re.fullmatch("(?i)float(32.*)?", str(getattr(column, "dtype", getattr(column, "type", "")))):
        # Past 2**24 a 32-bit float is rounded, and the exponent lets a reader of ids see that.
        return [f"{one:.8E}" if one and abs(one) >= 2**24 else one for one in _listed(column)]
    return _listed(column)


def _listed(column: Any) -> Any:
    if hasattr(column, "isna"):  # pandas has several ways to say that a value is missing
        column = column.astype(object).where(~column.isna(), None)
    elif str(getattr(column, "dtype", "")) == "datetime64[ns]":  # would give whole numbers
        column = column.astype("datetime64[us]")
    for method in ("tolist", "to_list"):
        if hasattr(column, method):
            return getattr(column, method)()
    return column


def frame_rows(name: str, frame: Any) -> Rows:
    typed = _typed_columns(frame)
    columns = list(map(python_values, typed.values()))
    if not columns or not all(isinstance(one, list | tuple | range) for one in columns):
        raise InputError('Give each column as a list, as {"clicks": [4], "impressions": [5]}.')
    if len(set(map(len, columns))) > 1:
        raise InputError("The columns differ in length. Give one value a row in each.")
    flat = [one for pair in zip(map(str, typed), columns, strict=True) for one in fields(*pair)]
    cells = zip(*(map(cell_text, column) for _, column in flat), strict=True)
    return Rows(name, [label for label, _ in flat], list(map(list, cells)))
