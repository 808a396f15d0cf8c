"""A report's cells as columns of text."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import compress, islice, zip_longest
from typing import Any, NamedTuple, TypeVar

import numpy as np

from clicklift.data.arrays import Bools, Ints
from clicklift.errors import InputError
from clicklift.parse.headers import quoted
from clicklift.parse.numbers import readings
from clicklift.sources.rows import Record, Rows

MAX_ROWS = 2_000_000
_ROWS_AT_ONCE = 200  # few enough to stay in the cache, and out of the garbage collector's way
_TEXT = re.compile(r"[^\W\d]{4}|^[^\W\d]+$|\d[-/]\d|[\u3040-\ud7ff]{2}|^[^\W\d]+[ _-]?\d+$")


Key = TypeVar("Key", bound=Hashable)


def numbered(keys: Sequence[Key]) -> tuple[list[Key], Ints]:
    """Return the distinct keys, and each one's place among them."""
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, keys), np.int64, len(keys))


def is_text(cells: Sequence[str]) -> bool:
    """Words and dates describe a row. Rates and prices do not, and any ad can lack them."""
    ends = {*cells[:100], *cells[-100:]}
    return any(_TEXT.search(cell) and readings(cell)[:2] == (None, None) for cell in ends)


class Packed(Sequence[str]):
    """A column of figures, with one string for each run of rows. Most are never read in full."""

    def __init__(self, pieces: list[str], rows: Sequence[int]) -> None:
        self.pieces, self.rows = pieces, rows  # the rows that are kept, in order
        self._piece = lru_cache(maxsize=2)(lambda number: pieces[number].split("\0"))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[str]:
        cells = "\0".join(self.pieces).split("\0")
        return iter(cells) if len(cells) == len(self) else map(cells.__getitem__, self.rows)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return [self[one] for one in range(len(self))[row]]
        piece, place = divmod(self.rows[row], _ROWS_AT_ONCE)
        return self._piece(piece)[place]

    def __eq__(self, other: Any) -> bool:
        return list(self) == list(other)


class Grid(NamedTuple):
    source: str
    header: list[str]
    columns: list[Any]  # each a list of cells, or `Packed`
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
        packed = next((one for one in self.columns if isinstance(one, Packed)), None)
        places = list(compress(packed.rows, kept)) if packed else []
        columns = [
            Packed(one.pieces, places) if isinstance(one, Packed) else list(compress(one, kept))
            for one in self.columns
        ]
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
    held: list[list[str]] = [[] for _ in rows.header]
    lines: list[int] = []
    packed: list[bool] = []
    records, seen = rows.tidy(_above_settings(rows)), dict[str, str]()
    while chunk := list(islice(records, _ROWS_AT_ONCE)):
        numbers, table = zip(*chunk, strict=True)
        lines += numbers
        if len(lines) > MAX_ROWS:
            raise InputError(
                f"{rows.name} has over {MAX_ROWS:,} rows. Export fewer days or breakdowns."
            )
        pieces = list(zip(*table, strict=True))
        if len(lines) == len(chunk) == _ROWS_AT_ONCE:
            packed = [not is_text(cells) for cells in pieces]
        for column, cells, pack in zip_longest(held, pieces, packed):
            if not pack:
                column.extend(map(seen.setdefault, cells, cells))  # equal cells share memory
            elif (piece := "\0".join(cells)).count("\0") < len(cells):
                column.append(piece)
            else:
                column.append("\0".join(cell.replace("\0", "\ufffd") for cell in cells))
    columns = [
        Packed(column, range(len(lines))) if pack else column
        for column, pack in zip_longest(held, packed)
    ]
    return Grid(
        rows.name, rows.header, columns, lines, rows.line_word, rows.notes, rows.decimal_mark
    )
