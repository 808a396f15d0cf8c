"""Text for an engine to scan: the file itself where it is plain, and else a tidy copy.

Only blocks that are not plain are parsed here, so a title or a footer costs little.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

import numpy as np

from clicklift.engines.local import Csv, LocalEngine
from clicklift.errors import ClickliftError, InputError
from clicklift.parse.layout import MAX_LINE
from clicklift.sources.packing import GZIP, ZSTD, starts_with
from clicklift.sources.rows import Record, Rows
from clicklift.sources.text import TextFile

_ROWS_AT_ONCE = 2_000
_QUOTED = re.compile(rb'"[^"\r\n]*"')


class _Blocks:
    """A file's blocks, and which of them hold only rows that every engine reads alike."""

    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.header, blocks = file.body()
        self.remaining = _with_quotes_closed(blocks)
        self.multiline = False  # a plain block had a line break inside quotes
        self.end, mark = file.newline.encode(), file.delimiter.encode()
        self.row = mark * (len(file.header) - 1)
        self.filling = bytes(set(range(256)) - set(b'"\r\n' + mark))
        self.odd_quotes = (mark + b' "', b'  "', b'\\"')
        edge = rb"[^\r\n%s]" % re.escape(mark)
        self.quoted_cell = re.compile(rb'"(?<!%s")[^"]*+(?:""[^"]*+)*+"(?!%s)' % (edge, edge))
        self.blank_row = re.compile(rb'\n[ \t"%s]*\r?(?:\n|\Z)' % re.escape(mark))

    def _shapes(self, block: bytes) -> set[bytes]:
        """Return the distinct lines, once only their separators and quotes are left."""
        marks = block.translate(None, self.filling)
        if not block.endswith(self.end):
            marks += self.end
        elif block.endswith(2 * self.end):  # engines skip an empty last line
            marks = marks.removesuffix(self.end)
        first = marks[: marks.index(self.end) + len(self.end)]
        alike = marks == first * (len(marks) // len(first))
        return set((first if alike else marks).split(self.end)[:-1])

    def _adds_up(self, block: bytes) -> bool:
        """Counting is the quickest test. Uneven rows that cancel out still stop the engine."""
        if b'"' in block or (b"\r" in block and b"\r" not in self.end) or not self.row:
            return False
        codes = np.frombuffer(block, np.uint8)
        marks, *ends = (np.count_nonzero(codes == code) for code in (self.row[0], *self.end))
        return all(marks == lines * len(self.row) for lines in ends)

    def _has_even_rows(self, block: bytes) -> bool:
        if self.end != b"\r" and self._adds_up(block):
            return True
        even = {_QUOTED.sub(b"", shape) for shape in self._shapes(block)} == {self.row}
        if even and not any(_holds(block, odd) for odd in self.odd_quotes):
            return True
        # Taking out each quoted cell is exact, but slow.
        bare = self.quoted_cell.sub(b"x", block)
        self.multiline |= _line_ends(bare) < _line_ends(block)
        return self._shapes(bare) == {self.row}

    def is_plain(self, block: bytes) -> bool:
        line = block[-1000:].rstrip(b"\r\n").rpartition(self.end)[2].decode(errors="ignore")
        last = line.replace('"', "").split(self.file.delimiter)
        return (
            self._has_even_rows(block)
            and not (self.file.header_is_sure and _holds(block, self.header))
            and not self.file.is_note(last, after_gap=True)
        )

    def has_blank_row(self, block: bytes) -> bool:
        rows = block.removesuffix(self.end).removesuffix(self.end)
        return bool(rows and self.blank_row.search(b"\n" + rows))

    def is_tidy(self, block: bytes) -> bool:
        return self.end != b"\r" and self.is_plain(block) and not self.has_blank_row(block)

    def through_next_tidy(self) -> Iterator[bytes]:
        """By the end of a tidy block, a note above it has proved to be no footer."""
        for block in self.remaining:
            yield block
            if self.is_tidy(block):
                return


def _with_quotes_closed(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Join blocks that part inside a quoted cell. A stray quote joins only so many."""
    for block in blocks:
        parts = [block]
        unclosed = b'"' in block and block.count(b'"') % 2
        while unclosed and sum(map(len, parts)) < 4 * MAX_LINE and (more := next(blocks, b"")):
            parts.append(more)
            unclosed ^= more.count(b'"') % 2
        yield b"".join(parts)


def _line_ends(data: bytes) -> int:
    return data.count(b"\n") + data.count(b"\r")


def _holds(block: bytes, text: bytes) -> bool:
    """Single bytes are found many times as fast, and most blocks lack one of them."""
    return all(byte in block for byte in text) and text in block


def _in_place(file: TextFile, names: tuple[str, ...]) -> Csv | None:
    # Spark knows how a file is packed only by its name.
    zipped = starts_with(file.path, GZIP)
    misnamed = zipped != (file.path.suffix == ".gz") or starts_with(file.path, ZSTD)
    if file.lines_above != 1 or not file.headed or misnamed:
        return None
    blocks = _Blocks(file)
    first = last = next(blocks.remaining)
    for last in chain([first], blocks.remaining):
        if file.encoding not in (None, "utf_8") or not blocks.is_plain(last):
            return None
    # Engines can parse a row of empty cells, so only the likely places are searched for one.
    if blocks.has_blank_row(first) or blocks.has_blank_row(last):
        return None
    return Csv(names, file.delimiter, zipped, blocks.multiline)


def check(rows: Rows) -> None:
    """Refuse the first record that is no row, by its line."""
    deque(rows.tidy(), maxlen=0)


def _write_rows(stream: BinaryIO, rows: Rows, records: Iterable[Record]) -> bool:
    """Return whether a cell holds a line break."""
    multiline, cells = False, map(itemgetter(1), records)
    while chunk := list(islice(cells, _ROWS_AT_ONCE)):
        text = io.StringIO()
        # Unless every cell is quoted, a line break of another kind than the file's would not be.
        csv.writer(
            text, delimiter=rows.delimiter, lineterminator=rows.newline, quoting=csv.QUOTE_ALL
        ).writerows(chunk)
        data = text.getvalue().encode()
        multiline |= _line_ends(data) > len(chunk) * len(rows.newline)
        stream.write(data)
    return multiline


def _write_text(stream: BinaryIO, file: TextFile) -> bool:
    blocks, multiline = _Blocks(file), False
    try:
        for block in blocks.remaining:
            if blocks.is_tidy(block):
                stream.write(block)
            else:
                records = file.parse(chain([block], blocks.through_next_tidy()))
                multiline |= _write_rows(stream, file, file.tidy(records))
    except InputError:
        check(file)  # lines were not counted
        raise
    return multiline or blocks.multiline


def scannable(
    rows: Rows, names: tuple[str, ...], engine: LocalEngine, *, tidy: bool = True
) -> tuple[Csv, Path]:
    """Return a file that holds the rows, and how it is written."""
    if isinstance(rows, TextFile) and (written := _in_place(rows, names)):
        return written, rows.path
    copy = engine.scratch(".csv", Path(rows.name))
    try:
        with copy.open("wb") as stream:
            _write_rows(stream, rows, [(0, list(names))])
            if isinstance(rows, TextFile):
                multiline = _write_text(stream, rows)
            else:
                multiline = _write_rows(stream, rows, rows.tidy() if tidy else rows.records())
    except OSError as error:
        raise ClickliftError(
            f"Cannot write a working copy of {rows.name}: {error.strerror or error}. "
            "Set TMPDIR to a disk with room."
        ) from error
    return Csv(names, rows.delimiter, multiline=multiline), copy
