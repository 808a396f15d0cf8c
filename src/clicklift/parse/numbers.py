"""Numbers as people write them. The cells show which mark is the decimal one; none is guessed."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.errors import InputError
from clicklift.parse.headers import quoted
from clicklift.parse.words import is_null

MARKS = (".", ",")
_LONGEST = 64

# Symbols, ISO codes and local abbreviations.
_CURRENCY = (
    r"[A-Za-z]{0,3} ?[$£¥€\u20a0-\u20c0฿][A-Z]{0,3}|[A-Z]{3}"
    r"|R|RM|TL|S/\.?|[円元원đ]"
    r"|(?i:rs|rp|kr|s?fr|zł|kč|ft|lei|bs|eur|usd|gbp|руб|грн|лв)\.?"
)
# Thousands or millions, as in 5 k€ and 2 MIO. They would change the value.
_SCALE = re.compile(
    r"\W*(?:[kmbt]|m[mnd]|bn|cr|mi[loa]?|ml[nd]|mrd|mds|bi[lo]?|t[sy]d|tys|lac)\W*", re.IGNORECASE
)
_FOOTNOTE = re.compile("[¹²³⁰-₉①-⒛]")  # normalizing would make it one more digit
_CELL = re.compile(
    rf"(?P<sign>[-+]?) ?(?:(?P<before>{_CURRENCY}) ?)?(?P<late_sign>-?)"
    rf"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.,])?)(?P<power>[eE][-+]?[0-9]{{1,2}})?"
    rf"(?: ?(?P<after>{_CURRENCY}|%))?(?P<last_sign>-?)"
)
_WHOLE = re.compile(r"(?:[0-9]{1,15}+\n)++")
_POINTED = re.compile(r"(?:[0-9]{1,15}+(?:\.[0-9]{1,20}+)?+\n)++")
_SAME = str.maketrans({"−": "-", "’": "'", "\u200e": "", "\u200f": "", "\u200b": ""})


def _grammar(mark: str) -> re.Pattern[str]:
    """Whole part plain, in threes or in the Indian way; then any decimals."""
    group = f"[{',' if mark == '.' else '.'}' ]"
    threes = rf"[1-9]\d{{0,2}}({group})\d{{3}}(?:\1\d{{3}})*"
    indian = rf"[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    return re.compile(rf"(?:\d+|{threes}|{indian})(?:[{mark}]\d*)?|[{mark}]\d+")


_GRAMMARS = {mark: _grammar(mark) for mark in MARKS}
_TO_FLOAT = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}


class Readings(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; None where it is not."""

    point: float | None
    comma: float | None
    unit: str = ""  # a currency or %

    @property
    def mark(self) -> str | None:
        """The decimal mark that this cell proves."""
        if (self.point is None) == (self.comma is None):
            return None
        return "." if self.comma is None else ","


def readings(cell: str) -> Readings:
    """Read one cell both ways. A blank is NaN."""
    text = unicodedata.normalize("NFKC", cell).translate(_SAME).strip()
    text = text.removeprefix("'").removeprefix('="').removesuffix('"').strip()
    if is_null(text):
        return Readings(np.nan, np.nan)
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = "-" + text[1:-1]
    match = _CELL.fullmatch(text) if len(text) <= _LONGEST else None
    if match is None or _FOOTNOTE.search(cell):
        return Readings(None, None)
    units = [unit for unit in match.group("before", "after") if unit]
    if any(map(_SCALE.fullmatch, units)):
        return Readings(None, None)
    sign = match["sign"] + match["late_sign"] + match["last_sign"]
    digits, power = match["digits"], match["power"] or ""
    point, comma = (
        float(sign + digits.translate(_TO_FLOAT[mark]) + power)
        if len(sign) < 2 and _GRAMMARS[mark].fullmatch(digits) and not (power and other in digits)
        else None
        for mark, other in (MARKS, MARKS[::-1])
    )
    return Readings(point, comma, "%" if "%" in units else "".join(units[:1]))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the mark of the first cell that can be read in one way only, as 2,87 or 1,204.50."""
    marked = (cell for cell in cells if "." in cell or "," in cell)
    return next(filter(None, (readings(cell).mark for cell in marked)), None)


def number_text(value: float) -> str:
    """Write a typed number so that it reads back in one way only: 1.234 becomes 1.2340."""
    if value.is_integer() and abs(value) < 1e21:
        return str(int(value))
    text = repr(float(value))  # NumPy adds its type's name
    return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text


def _value(cell: str, found: Readings, mark: str | None, flag: str | None) -> float | str:
    """Return a cell's value, or what is wrong with it."""
    if cell.startswith("=") and found[:2] == (None, None):
        return "That is a formula with no value. Open the file in a spreadsheet, and save it again."
    if found.unit == "%" or (found.point is None and found.comma is None):
        return "Give a number."
    if mark is not None:
        value = found.point if mark == "." else found.comma
        mixed = f"Other numbers have '{mark}' as their decimal mark. Write them all in one way."
        return mixed if value is None else value
    if found.point is None or found.comma is None or abs(found.point - found.comma) > 0:
        fix = f"Say which mark is the decimal one with {flag}." if flag else "Add two decimals."
        return (
            f"That is ambiguous: it could be {found.point:g} or {found.comma:g}, and nothing else "
            f"in the file shows its number format. {fix}"
        )
    return found.point


def read_numbers(
    cells: Sequence[str],
    *,
    place: Callable[[int], str],
    mark: str | None = None,
    flag: str | None = None,
) -> Floats:
    """Read a column, with NaN for blanks.

    `mark` is the decimal mark that the rest of the file shows; the column's own evidence comes
    first. `place(row)` starts a message, as `ads.csv, line 8: 'Cost'`, and `flag` is the option
    that settles an ambiguity.
    """
    joined = "\n".join(cells) + "\n"
    plain = _POINTED if mark == "." else _WHOLE
    if joined.count("\n") == len(cells) and plain.fullmatch(joined):
        return np.array(cells, dtype=float)
    values = dict.fromkeys(cells, np.nan)
    mark = decimal_mark(values) or mark
    currency = ""
    for cell in values:
        if mark == "." and len(cell) < 20 and cell.replace(".", "", 1).isdecimal():
            values[cell] = float(cell)
            continue
        found = readings(cell)
        value = _value(cell, found, mark, flag)
        currency = currency or found.unit
        if not isinstance(value, str) and found.unit not in ("", currency):
            value = f"Other rows are in {currency}. Use one currency."
        if isinstance(value, str):
            raise InputError(f"{place(cells.index(cell))} is {quoted(cell)}. {value}")
        values[cell] = value
    return np.fromiter(map(values.__getitem__, cells), float, len(cells))
