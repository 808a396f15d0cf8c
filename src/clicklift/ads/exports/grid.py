"""A report's cells as columns of text."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import compress, islice
from typing import NamedTuple, TypeVar

import numpy as np

from clicklift.data.arrays import Bools, Ints
from clicklift.parse.headers import quoted
from clicklift.parse.numbers import readings
from clicklift.sources.rows import Record, Rows

_ROWS_AT_ONCE = 200  # few enough to stay in the cache, and out of the garbage collector's way
_TEXT = re.compile(r"[^\W\d]{4}|^[^\W\d]+$|\d[-/]\d|[\u3040-\ud7ff]{2}|^[^\W\d]+[ _-]?\d+$")


Key = TypeVar("Key", bound=Hashable)


def numbered(keys: Sequence[Key]) -> tuple[list[Key], Ints]:
    """Return the distinct keys, and each one's place among them."""
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, keys), np.int64, len(keys))


def is_text(cells: list[str]) -> bool:
    """Words and dates describe a row. Rates and prices do not, and any ad can lack them."""
    ends = {*cells[:100], *cells[-100:]}
    return any(_TEXT.search(cell) and readings(cell)[:2] == (None, None) for cell in ends)


class Grid(NamedTuple):
    source: str
    header: list[str]
    columns: list[list[str]]
    lines: Sequence[int]
    line_word: str = "line"
    notes: Sequence[str] = ()  # the lines below the table
    mark: str | None = None  # the decimal mark, where the format fixes it

    def place(self, row: int, column: int) -> str:
        return f"{self.source}, {self.line_word} {self.lines[row]}: {quoted(self.header[column])}"

    def without_copies(self) -> "Grid":
        """Meta exports a column twice if the report shows it twice."""
        pairs = list(zip(self.header, self.columns, strict=True))
        first = dict(reversed(pairs))
        kept = [cells is first[name] or cells != first[name] for name, cells in pairs]
        return self._replace(
            header=list(compress(self.header, kept)), columns=list(compress(self.columns, kept))
        )

    def keep(self, rows: Bools) -> "Grid":
        if rows.all():
            return self
        kept = rows.tolist()
        columns = [list(compress(column, kept)) for column in self.columns]
        return self._replace(columns=columns, lines=list(compress(self.lines, kept)))


def _above_settings(rows: Rows) -> Iterator[Record]:
    """DV360 lists its settings below a gap, as `Filter by Partner ID:,1254`."""
    gap = settings = False
    for record in rows.records():
        cells = record[1]
        if not any(cells):
            gap = True
        elif gap:
            worded = settings and not any(map(str.isdecimal, cells)) and cells != rows.header
            gap = settings = worded or cells[0].endswith(":")
            if settings:
                rows.notes.append(" ".join(cells).strip())
                continue
        yield record


def read_grid(rows: Rows) -> Grid:
    columns: list[list[str]] = [[] for _ in rows.header]
    lines: list[int] = []
    records, seen = rows.tidy(_above_settings(rows)), dict[str, str]()
    while chunk := list(islice(records, _ROWS_AT_ONCE)):
        numbers, table = zip(*chunk, strict=True)
        lines += numbers
        for column, cells in zip(columns, zip(*table, strict=True), strict=True):
            column += map(seen.setdefault, cells, cells)  # equal cells share their memory
    return Grid(
        rows.name, rows.header, columns, lines, rows.line_word, rows.notes, rows.decimal_mark
    )
