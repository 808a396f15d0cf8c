"""The one pass over a table of users. It groups values as they are written."""

import re
from collections.abc import Collection

from clicklift.data.cells import AMOUNTS, MAX_CELLS
from clicklift.engines.columns import Column, Kind
from clicklift.reduce.bands import covariate_code, revenue_code
from clicklift.sources.amounts import Amount
from clicklift.sources.tables import Table

FLAGS = ("converted", "clicked", "exposed", "converted_before")
DAYS = ("entry_day", "conversion_day")
UNSEEN = "(not in the first rows)"

_PAIRS = [{"0", "1"}, {"0.0", "1.0"}, {"false", "true"}, {"False", "True"}, {"FALSE", "TRUE"}]
_MOST_CODED = 4
# Each band, with the amounts that can give it: a saved table's own band, or else a user's value.
_BANDS = {
    "x_band": (covariate_code, ("covariate_band", "covariate")),
    "y_band": (revenue_code, ("revenue_floor", "revenue")),
}


def is_flag(part: str) -> bool:
    return part in FLAGS or re.fullmatch(r"metric\d+", part) is not None


def _expected(table: Table, keys: dict[str, Column]) -> dict[str, list[str]]:
    """Return the few texts that the arm and the yes/no columns of a text file should hold."""
    parts = [p for p, c in keys.items() if (p == "arm" or is_flag(p)) and c.kind is Kind.TEXT]
    rows = table.head().distinct([keys[part] for part in parts], MAX_CELLS)
    expected = {}
    for position, part in enumerate(parts):
        seen = {row[position] for row in rows}
        if is_flag(part):  # a rare yes may come late
            seen = seen.union(*(pair for pair in _PAIRS if pair & seen))
        if 2 <= len(seen) <= _MOST_CODED:
            expected[part] = sorted(seen)
    return expected


def _key(table: Table, part: str, column: Column, texts: Collection[str]) -> tuple[str, str]:
    """Return what to group a column by, and the text of that key, which is named after `part`."""
    engine = table.engine
    if texts:  # small codes are counted in an array, where texts would be hashed
        value = f"coalesce({column.sql}, '')" if "" in texts else column.sql
        code = engine.lookup(value, {text: n for n, text in enumerate(texts)}, len(texts))
        back = " ".join(f"WHEN {n} THEN {engine.literal(text)}" for n, text in enumerate(texts))
        return code, f"CASE {part}_key {back} ELSE '{UNSEEN}' END"
    return column.sql, f"CAST({part}_key AS STRING)"


def group_query(
    table: Table, keys: dict[str, Column], amounts: dict[str, Amount], *, thorough: bool
) -> str:
    """Return each group's keys as text, its bands' codes, its rows `n`, and its amounts' sums.

    Unless `thorough`, a key that the first rows did not suggest may come back as `UNSEEN`.
    """
    # A table of counts is short, and is often sorted by arm, so its first rows would mislead.
    guess = table.untyped and not thorough and "users" not in keys
    expected = _expected(table, keys) if guess else {}
    grouped = {part: _key(table, part, c, expected.get(part, ())) for part, c in keys.items()}
    columns = [f"{key} AS {part}_key" for part, (key, _) in grouped.items()]
    selected = [f"coalesce({text}, '') AS {part}" for part, (_, text) in grouped.items()]
    selected.append("count(*) AS n")
    for part, one in amounts.items():
        columns += [f"{one.value} AS {part}_value", f"{one.blank} AS {part}_is_blank"]
        is_amount = part.endswith(AMOUNTS)
        value, blank = f"{part}_value", f"{part}_is_blank"
        selected += [
            f"coalesce(sum({value}), 0) AS {part}",
            f"count(CASE WHEN {value} IS NULL AND NOT {blank} THEN 1 END) AS {part}_unread",
        ]
        if is_amount or part == "covariate":
            selected.append(f"coalesce(sum({value} * {value}), 0) AS {part}_own")
        if is_amount:
            selected.append(f"count(CASE WHEN {blank} THEN 1 END) AS {part}_blank")
    for part in (part for part in AMOUNTS if part in amounts and "covariate" in amounts):
        selected.append(f"coalesce(sum({part}_value * covariate_value), 0) AS {part}_by_covariate")
    inner = ",\n    ".join(columns)
    rows = f"(\n  SELECT {inner}\n  FROM {table.sql}) AS one"
    bands = {
        name: code(f"{given[0]}_value")
        for name, (code, parts) in _BANDS.items()
        if (given := [part for part in parts if part in amounts])
    }
    if bands:
        codes = "".join(f",\n  {sql} AS {name}" for name, sql in bands.items())
        rows = f"(SELECT *{codes}\nFROM {rows}) AS banded"
    outer = ",\n  ".join([*bands, *selected])
    by = ", ".join([*(f"{part}_key" for part in keys), *bands])
    return f"SELECT {outer}\nFROM {rows}\nGROUP BY {by}\nLIMIT {MAX_CELLS + 1}"
