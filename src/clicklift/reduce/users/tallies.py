"""A table of `arm, users, converters`, whose every row becomes one for each outcome."""

import math
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from clicklift.data.arrays import factorize, rises
from clicklift.data.cells import AMOUNTS, MAX_CELLS
from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError
from clicklift.parse.days import day_reader
from clicklift.parse.headers import fold, quoted
from clicklift.parse.words import NULLS
from clicklift.reduce.arms import as_texts
from clicklift.reduce.filters import conditions, kept_rows, without_ignored
from clicklift.reduce.names import (
    BARE_COUNT,
    CONVERSION_COUNTS,
    CONVERTER_COUNTS,
    USUAL,
    USUAL_COSTS,
    has_id,
)
from clicklift.reduce.survey.names import is_date
from clicklift.sources.amounts import amount, whole_numbers
from clicklift.sources.tables import Table

_TOTALS = ("total", "totals", "grand total", "subtotal", "all", "(all)", "sum", "gesamt")
_MOST_VALUES = 1_000
_FEWEST_DAYS = 4


def unfolded(table: Table, options: Mapping[str, Any]) -> tuple[Table, dict[str, Any], list[str]]:
    """Return the table with a yes/no outcome, the options that read it, and notes."""
    free = without_ignored(table, options)
    bare = [name for name in free.header if BARE_COUNT.fullmatch(fold(name)) and not has_id(free)]
    users = free.find("--users", [*USUAL["users"], *bare], options.get("users"))
    converters = users and _converters(free, users, as_texts(options.get("converted")))
    if not (users and converters) or options.get("attributes") is not None:
        return table, dict(options), []
    everyone, some = (_counted(table, column) for column in (users, converters))
    table = table.without_blank_rows()
    for column, count in (users, everyone), (converters, some):
        bad = f"NOT coalesce({count} >= 0 AND {count} = floor({count}), false)"
        table.refuse_any(column, bad, "Give a whole number of users, 0 or more.")
    fix = f"That is more than the row's {quoted(users.name)}. Count each user who converted once."
    table.refuse_any(converters, f"{some} > {everyone}", fix)
    others = [column for column in table.columns if column not in (users, converters)]
    is_detail = _detail(table, others, everyone, some)
    if fold(converters.name) not in map(fold, CONVERTER_COUNTS):
        _refuse_distribution(table, converters, everyone, some)
    chosen = kept_rows(table, conditions([table], options)[0])
    detail = replace(table, sql=f"(SELECT * FROM {chosen.sql} WHERE {is_detail})")
    arm = free.require("--arm", USUAL["arm"], options.get("arm"))
    entry = free.find("--entry-day", USUAL["entry_day"], options.get("entry_day"))
    for day in (c for c in free.columns if c in others and c != entry and is_date(c.name)):
        _refuse_running_totals(detail, arm, day, f"sum({everyone}) AS n, sum({some}) AS y")
    values = _sums_once(others, everyone, some, options) | {
        users: f"CAST(CASE WHEN outcome = 1 THEN {some} ELSE {everyone} - {some} END AS BIGINT)",
        converters: "outcome",
    }
    selected = ", ".join(f"{values.get(c, c.sql)} AS {c.sql}" for c in table.columns)
    sql = (
        f"(SELECT {selected} FROM {table.sql} AS tallied CROSS JOIN "
        f"(SELECT 0 AS outcome UNION ALL SELECT 1 AS outcome) AS outcomes WHERE {is_detail})"
    )
    columns = [c if c in others else c._replace(kind=Kind.INTEGER) for c in table.columns]
    notes = [f"{quoted(converters.name)} was read as how many of each row's users converted."]
    notes += ["Rows that only add up others were skipped."] if is_detail != "true" else []
    named = {"users": users.name, "converted": converters.name}
    return replace(table, sql=sql, columns=columns), {**options, **named}, notes


def _converters(table: Table, users: Column, chosen: Sequence[str]) -> Column | None:
    """Find a column that counts converters: by its name, or by a value over 1."""
    if len(chosen) > 1:
        return None
    column = table.find("--converted", USUAL["converted"], next(iter(chosen), None))
    if column is None:
        return table.find("--converted", (*CONVERTER_COUNTS, *CONVERSION_COUNTS))
    if fold(column.name) in map(fold, CONVERTER_COUNTS):
        return column
    # One stray 2 among yeses and noes is a mistake, and no count.
    texts = {text.strip() for (text,) in table.glance().distinct([column], _MOST_VALUES)}
    counts = {text for text in texts if text[:1].isdecimal() and text[:2] not in ("0.", "1.")}
    return column if len(counts - {"0", "1"}) > len(texts) / 2 and column != users else None


def _counted(table: Table, column: Column) -> str:
    """Return SQL for a count, which may be spelt as 1,234 or 1.234."""
    if column.kind in (Kind.INTEGER, Kind.FLOAT):
        return f"({amount(table, column).value})"
    texts = [text for (text,) in table.distinct([column], MAX_CELLS)]
    counts = whole_numbers(texts, lambda row: table.cell(column, texts[row]))
    spelt = {
        text: f"{count:.17e}" if math.isfinite(count) else "NULL"
        for text, count in zip(texts, counts, strict=True)
        if not text.isdecimal()
    }
    return f"({table.engine.lookup(column.text, spelt, f'TRY_CAST({column.text} AS DOUBLE)')})"


def _sums_once(
    columns: Sequence[Column], everyone: str, some: str, options: Mapping[str, Any]
) -> dict[Column, str]:
    """Put each sum on one of the two rows: what was paid with the converters, and costs not."""
    paid = [options.get("revenue"), *AMOUNTS]
    costs = [options.get("spend_column"), options.get("impressions_column")]
    sides = {
        fold(name): f"{some} = {everyone}" for name in chain(costs, *USUAL_COSTS.values()) if name
    }
    sides |= {fold(name + end): f"{some} > 0" for name in paid if name for end in ("", "squared")}
    return {
        column: f"CASE WHEN outcome = CASE WHEN {side} THEN 1 ELSE 0 END THEN {column.sql} END"
        for column in columns
        if (side := sides.get(fold(column.name)))
    }


def _detail(table: Table, others: Sequence[Column], everyone: str, some: str) -> str:
    """Return SQL for the rows that are no totals, which hold the others once or more exactly."""
    for words in (*_TOTALS, *sorted(NULLS)), _TOTALS:
        texts = (f"coalesce({column.text}, '')" for column in others)
        marked = " OR ".join(table.engine.is_among(text, words) for text in texts)
        sums = table.engine.rows(
            f"SELECT sum(n) AS users, sum(y) AS converters FROM (SELECT {everyone} AS n, "
            f"{some} AS y, CASE WHEN {marked or 'false'} THEN 1 ELSE 0 END AS marked "
            f"FROM {table.sql}) AS one GROUP BY marked ORDER BY marked"
        )
        if len(sums) == 2:
            (users, converters), totals = sums
            times = totals[0] // max(users, 1)
            if times and totals == (times * users, times * converters):
                return f"NOT ({marked})"
    for column in others if len(sums) == 2 else ():
        is_total = f"lower({column.text}) LIKE '%total'"
        table.refuse_any(column, is_total, "That row does not add up the others. Remove it.")
    return "true"


def _refuse_distribution(table: Table, column: Column, everyone: str, some: str) -> None:
    """`GROUP BY arm, conversions` has such columns too, and most of its users on the rows of 0."""
    [(users, at_zero, converters)] = table.engine.rows(
        f"SELECT sum({everyone}) AS users, sum(CASE WHEN {some} = 0 THEN {everyone} ELSE 0 END) "
        f"AS at_zero, sum({some}) AS converters FROM {table.sql}"
    )
    if converters and at_zero > users / 2:
        raise InputError(
            f"{table.name}: {quoted(column.name)} may count each user's conversions, or the row's "
            "converters. For the first, give --converted a yes/no column. For the second, rename "
            "it 'converters'."
        )


def _refuse_running_totals(table: Table, arm: Column, day: Column, sums: str) -> None:
    """A dashboard's export gives each day's totals so far, which count early users again."""
    found = table.engine.fetch(
        f"SELECT coalesce({arm.text}, '') AS arm_text, coalesce({day.text}, '') AS day_text, "
        f"{sums} FROM {table.sql} GROUP BY {arm.sql}, {day.sql}"
    )
    try:
        days = np.array(list(map(day_reader(found["day_text"], None), found["day_text"])))
    except InputError:
        return
    arms = factorize(found["arm_text"])[1]
    grows = rises(arms, days, np.array([found["n"], found["y"]])).any(axis=1).all()
    if grows and np.bincount(arms).min() >= _FEWEST_DAYS:
        name = shlex.quote(day.name)
        raise InputError(
            f"{table.name}: users and converters only grow with {quoted(day.name)}, so they seem "
            f"to be running totals. Keep the last day with --where {name}=DAY. If each row has the "
            f"users who entered on its day, give --entry-day {name}."
        )
