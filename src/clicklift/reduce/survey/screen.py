"""A quick look at every unused column, in samples and in sums. Few then need a close one."""

import math
from collections.abc import Sequence
from itertools import compress

from clicklift.engines.columns import Column, Kind
from clicklift.reduce.checks import same_share_p_value
from clicklift.reduce.days import as_day
from clicklift.reduce.survey.names import is_unit
from clicklift.reduce.survey.rows import Rows, as_number, comparable
from clicklift.reduce.survey.sketches import Sketch, sketched

FALSE_ALARMS = 0.01  # at most, over all of a table's columns. In practice it is far fewer.
# Each round reads this many cells. A later one shares them among fewer columns.
SAMPLED_CELLS = 200_000
_FEWEST_ROWS, _MOST_ROWS = 1_000, 100_000
_LENIENT, _STRICT = 1.5, 3.0  # standard errors, in the first round and in later ones
_MOST_CELLS_UNASKED = 10_000_000  # read in full although the split seems the same throughout
# Each makes a number of a value. One number may hide a difference, so a few columns get several.
_PRIMES, _FEW_COLUMNS = (1009, 1013, 1019), 20
_FEWEST_DAYS, _MOST_DAYS = 5, 1_000


def suspects(rows: Rows, columns: Sequence[Column]) -> list[Sketch]:
    """Return the columns that may go with the arm, with times cut to their days."""
    typical = _starts_typically(rows)
    first, whole = sketched(rows, columns, _size(len(columns)), typical)
    kept, found = _in_larger_samples(rows, first, _size(len(columns)), whole, typical)
    if whole:
        return found
    rest = [s for s in first if s.column.name not in {one.column.name for one in found}]
    # The first rows speak for the rest, unless their split or a column shows a sorted table.
    users, read = sum(rows.sizes), rows.table.columns if rows.table.untyped else rest
    if typical and len(read) * users > _MOST_CELLS_UNASKED:
        # Sorted by a date, the table would go on at the pace of its first rows.
        paces = {s.column.name: s.values / s.users for s in kept if s.values > _FEWEST_DAYS}
        mixed = {name for name, pace in paces.items() if pace * users > _MOST_DAYS}
        rest = [s for s in rest if s.values == 1 or (s.is_time and s.column.name not in mixed)]
    return found + _in_all_rows(rows, rest)


def _size(columns: int) -> int:
    return min(max(SAMPLED_CELLS // columns, _FEWEST_ROWS), _MOST_ROWS)


def _starts_typically(rows: Rows) -> bool:
    """Whether the first rows have the split of the whole table."""
    first = f"(SELECT {rows.arm} AS a, {rows.users} AS n, {rows.user or 0} AS who "
    first += f"FROM {rows.table.head().sql}) AS first_rows"
    count = "count(DISTINCT who)" if rows.user else "CAST(sum(n) AS BIGINT)"
    start = dict(
        rows.table.engine.rows(
            f"SELECT a, {count} AS users FROM {first} WHERE a IS NOT NULL AND n > 0 GROUP BY a"
        )
    )
    wholes = sum(start.values()), sum(rows.sizes)
    return len(start) == len(rows.sizes) and all(
        same_share_p_value((start[arm], size), wholes) > 0.01 for arm, size in enumerate(rows.sizes)
    )


def _in_larger_samples(
    rows: Rows, first: Sequence[Sketch], size: int, whole: bool, typical: bool
) -> tuple[list[Sketch], list[Sketch]]:
    """Sketch again the columns that stand out. Return those, and the ones that still do."""
    kept = [s for s in first if s.values > 1]
    again = [
        _by_day(rows, s).column for s in kept if s.is_time or s.may_be_id or s.stands_out(_LENIENT)
    ]
    if again and (any(s.is_time for s in kept) or (not whole and _size(len(again)) > size)):
        size = _size(len(again))
        kept, whole = sketched(rows, again, size, typical)
    kept = [s._replace(apart=True) if s.may_be_id and is_unit(s.column.name) else s for s in kept]
    # With more columns a verdict needs more evidence, and the screen keeps its distance from that.
    in_whole = math.sqrt(2 * math.log(max(len(first), 1) / FALSE_ALARMS)) - _LENIENT
    found = [s for s in kept if s.stands_out(in_whole if whole else _STRICT)]
    # Of many columns some lean by chance, and each would cost a pass over the whole table.
    leaning = [s for s in found if not (s.apart or s.is_time)]
    if leaning and not whole and _size(len(leaning)) > 2 * size:
        third, whole = sketched(rows, [s.column for s in leaning], _size(len(leaning)), typical)
        cleared = {s.column for s in third if not s.stands_out(in_whole if whole else _STRICT)}
        found = [s for s in found if s.column not in cleared]
    return kept, found


def _by_day(rows: Rows, sketch: Sketch) -> Sketch:
    return sketch._replace(column=as_day(rows.table, sketch.column)) if sketch.is_time else sketch


def _in_all_rows(rows: Rows, sketches: Sequence[Sketch]) -> list[Sketch]:
    """Return the columns that go with the arm over the whole table, which is read once for all."""
    # Most logs have a column such as the campaign's id, with one value throughout.
    if sketches and all(s.values == 1 for s in sketches):
        sketches = list(compress(sketches, rows.vary([s.column for s in sketches])))
    if not sketches:
        return []
    sketches = [_by_day(rows, sketch) for sketch in sketches]
    several = len(sketches) <= _FEW_COLUMNS
    numbers = [(sketch, sql) for sketch in sketches for sql in _as_numbers(sketch, several)]
    leans = rows.leans([sql for _, sql in numbers])
    found = (sketch for (sketch, _), lean in zip(numbers, leans, strict=True) if lean > _STRICT)
    return list(dict.fromkeys(found))


def _as_numbers(sketch: Sketch, several: bool) -> list[str]:
    """Any number that depends on a value alone has the same mean in arms that are alike."""
    if sketch.has_many_values and not sketch.is_time:
        is_typed = sketch.column.kind in (Kind.INTEGER, Kind.FLOAT)
        return [as_number(sketch.column.sql if is_typed else sketch.column.text)]
    hashed = f"hash({comparable(sketch.column)})"
    return [f"{hashed} % {prime}" for prime in _PRIMES] if several else [hashed]
