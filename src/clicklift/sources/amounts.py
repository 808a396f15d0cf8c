"""Columns of numbers, as SQL that reads each row in the way that the column shows."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.engines.columns import Column, Kind
from clicklift.parse.numbers import MARKS, decimal_mark, read_numbers, readings
from clicklift.parse.words import is_null
from clicklift.sources.tables import Table, shape, shape_sql

_LARGEST = "1e100"
_WIDE = "０１２３４５６７８９．，"  # as East Asian keyboards type them
_PLAIN = re.compile(r" *[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)? *", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")


class Amount(NamedTuple):
    """`value` is NULL where the cell is `blank`, and where it cannot be read."""

    value: str
    blank: str

    @property
    def unreadable(self) -> str:
        return f"(({self.value}) IS NULL AND NOT ({self.blank}))"


def _finite(number: str) -> str:
    return f"CASE WHEN abs({number}) < {_LARGEST} THEN {number} END"


def _by_shape(table: Table, column: Column, texts: Sequence[str], values: Floats) -> str:
    """All texts of one shape are their digits over the same power of ten."""
    digits = f"TRY_CAST({table.engine.substitute(column.text, '[^0-9]', '')} AS DOUBLE)"
    way = MARKS.index(decimal_mark(texts) or ".")
    cases = {}
    for form in sorted({shape(t) for t, v in zip(texts, values, strict=True) if not math.isnan(v)}):
        if re.search(r"\d[eE][-+]?\d", form):
            cases[form] = f"TRY_CAST(replace({column.text}, ',', '.') AS DOUBLE)"
        elif (value := readings(form)[way]) and (ones := "1" * form.count("1")):
            cases[form] = f"{digits} / {float(ones) / float(value):.0e}"
            # 0,230 has the shape of 7,604, and shows that its comma parts no thousands.
            if readings(form.replace("1", "0", 1))[way] is None:
                first = f"substr({column.text}, {form.index('1') + 1}, 1)"
                cases[form] = f"CASE WHEN {first} <> '0' THEN {cases[form]} END"
    any_shape = table.engine.lookup(shape_sql(column.text), cases, "CAST(NULL AS DOUBLE)")
    # Most users spend nothing, and a comparison is much quicker than a shape.
    zeros = {text: 0 for text, value in zip(texts, values, strict=True) if value == 0}
    return table.engine.lookup(column.text, zeros, any_shape)


def amount(table: Table, column: Column) -> Amount:
    """Decide how to read a column of money or of counts."""
    if column.kind in (Kind.INTEGER, Kind.FLOAT):
        number = f"CAST({column.sql} AS DOUBLE)"
        return Amount(_finite(number), f"{column.sql} IS NULL OR isnan({number})")
    spellings = table.spellings(column)
    if set("".join(spellings)) & set(_WIDE):
        narrow = f"translate({column.text}, '{_WIDE}', '{normalize('NFKC', _WIDE)}')"
        return amount(table, column._replace(sql=narrow, kind=Kind.TEXT))
    usual = table.decimal_mark
    texts = [text for text in spellings if not is_null(text)]
    values = read_numbers(texts, place=lambda row: table.cell(column, texts[row]), mark=usual)
    numbers = {text for text, value in zip(texts, values, strict=True) if not math.isnan(value)}
    blanks = {"", *spellings} - numbers
    listed = ", ".join(map(table.engine.literal, sorted(blanks)))
    blank = f"coalesce({column.text}, '') IN ({listed})"
    plain = all(text in blanks or _PLAIN.fullmatch(text) for text in texts)
    if plain and (decimal_mark(texts) or usual) == ".":
        return Amount(_finite(f"TRY_CAST({column.text} AS DOUBLE)"), blank)
    return Amount(_finite(_by_shape(table, column, texts, values)), blank)


def whole_numbers(texts: Sequence[str], place: Callable[[int], str]) -> Floats:
    """Read counts. Being whole settles 1,234, and 1.234 too unless other counts go ungrouped."""
    bare = [text.strip() for text in texts]
    marks = {match[1] for text in bare if (match := _GROUPED.fullmatch(text))}
    ungrouped = any(text.isdecimal() and len(text) > 3 for text in bare)
    if all(text.endswith(".000") for text in bare):
        return read_numbers(texts, place=place)
    return read_numbers(texts, place=place, mark="," if marks == {"."} and not ungrouped else ".")


def steady(sums: Floats) -> Floats:
    """Keep 12 digits. The last ones of a parallel sum depend on the order of its rows."""
    rounded = np.array(sums, dtype=float)
    filled = np.flatnonzero(rounded)
    rounded[filled] = [float(f"{value:.12g}") for value in rounded[filled].tolist()]
    return rounded
