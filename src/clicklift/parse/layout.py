"""Where the table starts in a text file, and what separates its cells."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from itertools import count, islice
from typing import NamedTuple

from clicklift.errors import InputError
from clicklift.parse.headers import fold, listed

DELIMITERS = (",", "\t", ";", "|")
MAX_COLUMNS = 20_000
HEAD_LINES = 100  # the header is among these
MAX_LINE = 1_000_000  # characters

IsHeader = Callable[[list[str]], bool]

_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_RULE = re.compile(r"(?=.*--)(?=.*[|+])[-:|+\s]+")  # below the header of a Markdown table


class Layout(NamedTuple):
    delimiter: str
    header: list[str]  # without outer spaces
    lines_above: int  # physical lines, blank ones and `sep=;` included
    header_lines: int  # more than one where a quoted name holds a line break, or a rule follows
    newline: str  # the header's own line end


def find_encoding(data: bytes, source: str) -> str:
    """Return utf_8, utf_16 or cp1252."""
    from charset_normalizer import from_bytes

    # With a sample of one character, the first encoding that fits every byte wins. Judged by how
    # its text looks, UTF-8 with a lone € can lose to Windows-1252.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=10,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(
            f"{source} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8."
        )
    return match.encoding


def require_narrow(name: str, columns: Sized) -> None:
    if len(columns) > MAX_COLUMNS:
        raise InputError(f"{name} has over {MAX_COLUMNS:,} columns. Keep those that you need.")


def find_header(rows: Sequence[list[str]], is_header: IsHeader) -> int:
    """Return the position of the first row that `is_header` accepts.

    Where it accepts none, return the first row about as full as the fullest, so that the caller's
    message can list the table's columns and not its title.
    """
    head = [[cell.strip() for cell in row] for row in rows[:HEAD_LINES]]
    accepted = next((position for position, row in enumerate(head) if is_header(row)), None)
    if accepted is not None:
        return accepted
    filled = [sum(map(bool, row)) for row in head]
    return next(position for position, cells in enumerate(filled) if 3 * cells >= 2 * max(filled))


def _record(lines: list[str], start: int, delimiter: str) -> tuple[list[str], int]:
    """Read the record that starts on a line, so that a title's stray quote spoils only itself."""
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    try:
        return [cell.strip() for cell in next(reader)], reader.line_num
    except csv.Error:
        return [], 1


def _regularity(rows: list[list[str]]) -> tuple[int, int]:
    """Score a delimiter by how many lines it splits alike, then by the number of their cells."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((lines, width) for width, lines in widths.items()), default=(0, 0))


def find_layout(text: str, is_header: IsHeader, source: str) -> Layout:
    """Find the header in a file's text, or in its start, below any title lines."""
    lines = list(islice(io.StringIO(text[: 4 * MAX_LINE], newline=""), HEAD_LINES))
    if any(len(line) > MAX_LINE for line in lines):
        raise InputError(f"{source} has a line of over {MAX_LINE:,} characters. Is it a table?")
    declared = _DECLARED.fullmatch(lines[0]) if lines else None
    if declared:
        lines[0] = "\n"
    if not any(line.strip() for line in lines):
        raise InputError(f"{source} is empty.")
    delimiters = (declared[1],) if declared and declared[1] not in '"\r' else DELIMITERS
    tables = {d: [_record(lines, start, d)[0] for start in range(len(lines))] for d in delimiters}
    starts = {d: find_header(rows, is_header) for d, rows in tables.items()}

    def merit(delimiter: str) -> tuple[bool, bool, tuple[int, int]]:
        rows = tables[delimiter][starts[delimiter] :]
        if len(rows[0]) > 1:
            return is_header(rows[0]), True, _regularity(rows)
        # Below a header of one cell, a separator in a value is part of the value.
        return is_header(rows[0]), False, (-sum(len(row) > 1 for row in rows), 0)

    delimiter = max(delimiters, key=merit)
    start = starts[delimiter]
    header, height = _record(lines, start, delimiter)
    if "\0" in "".join(header):
        raise InputError(
            f"{source} is not text, or is UTF-16 with no byte-order mark. Save it as CSV UTF-8."
        )
    height += any(map(_RULE.fullmatch, lines[start + height : start + height + 1]))
    last = lines[start + height - 1]
    return Layout(delimiter, header, start, height, last[len(last.rstrip("\r\n")) :] or "\n")


def column_keys(header: Sequence[str]) -> list[tuple[str, int]]:
    """Tell columns apart by their folded names, and namesakes by their order."""
    namesakes: defaultdict[str, Iterator[int]] = defaultdict(count)
    return [(name, next(namesakes[name])) for name in map(fold, header)]


def require_same_columns(headers: Mapping[str, Sequence[str]]) -> None:
    """Refuse files whose columns differ in more than order and spelling."""
    first, header = next(iter(headers.items()), ("", []))
    for name, other in headers.items():
        if other != header and set(column_keys(other)) != set(column_keys(header)):
            raise InputError(
                f"{name} has the columns {listed(other)}, but {first} has {listed(header)}. "
                "Files that are read together need the same columns. For a list of arms and its "
                "orders, give the list as --assignments and the orders as --conversions."
            )
