"""Rows that are in a report twice: copies, and days that a loader wrote again."""

import re
from collections import defaultdict
from collections.abc import Sequence
from math import gcd

import numpy as np

from clicklift.ads.exports.columns import Columns
from clicklift.ads.exports.grid import Grid, is_text, numbered
from clicklift.ads.exports.headings import heading
from clicklift.ads.exports.naming import tidy_names
from clicklift.ads.exports.report import REVISED, TELLING
from clicklift.ads.exports.totals.sums import BEYOND_CHANCE, digits_of
from clicklift.data.arrays import Bools, Floats, Ints, rises
from clicklift.errors import InputError
from clicklift.parse.headers import counted, quoted

_STAMP = re.compile(
    r"sync|batched|extracted|emitted|loaded|ingest|fetched|inserted|(received|updated) at"
)
_BREAKDOWN = re.compile(r"\b(?:id|hour|country|region|age|code|zip|type|size|week|month|year)$")
_SORTABLE = re.compile(r"\d{4}-\d\d-\d\d|\d{10}")
_FEWEST_REVISED, _FEWEST_STEPS = 3, 12  # so many do not happen by chance
RUNNING_TOTALS = (
    "No ad's figures ever fall from one date to the next. If they are running totals, each day is "
    "counted many times: export each day's own figures."
)


def joined(keys: Ints, *figures: Floats | Ints) -> Ints:
    """Return keys that agree where these keys and all the figures do."""
    for figure in figures:
        bits = (figure + 0.0).view(np.int64)
        keys = (keys * 6364136223846793005) ^ bits ^ (bits >> 32)
    return keys


def shared(keys: Ints) -> Bools:
    order = np.argsort(keys)
    same = np.diff(keys[order]) == 0
    found = np.zeros(len(keys), dtype=bool)
    found[order[1:][same]] = found[order[:-1][same]] = True
    return found


def keys_by(grid: Grid, keys: Ints, columns: Sequence[int]) -> Ints:
    """Return keys that agree where these keys and the cells of these columns do."""
    for column in columns:
        cells, places = numbered(grid.columns[column])
        keys = joined(keys, numbered(tidy_names(cells))[1][places])
    return keys


def _groups(grid: Grid, columns: Sequence[int], chosen: Bools) -> list[list[int]]:
    """Return each set of the chosen rows that agree in these columns."""
    keys = keys_by(grid.keep(chosen), np.zeros(chosen.sum(), np.int64), columns)
    groups = defaultdict(list)
    for row, key in zip(np.flatnonzero(chosen).tolist(), keys.tolist(), strict=True):
        groups[key].append(row)
    return list(groups.values())


def _superseded(grid: Grid, stamp: int, groups: list[list[int]]) -> list[int]:
    """A loader adds a day again as its figures settle. One load's stamps differ by seconds."""
    cells = list(grid.columns[stamp])
    hour = 13 if "-" in cells[0] else 7
    older = []
    for rows in groups:
        latest = max(cells[row][:hour] for row in rows)
        older += [row for row in rows if cells[row][:hour] < latest]
    return older


def _copies(grid: Grid, groups: list[list[int]], counts: Floats, *, one_a_day: bool) -> list[int]:
    """Small rows can be alike by chance, where the report leaves out what tells them apart."""
    repeated = [rows for rows in groups if len(rows) > 1]
    telling = [rows for rows in repeated if counts[1, rows[0]] >= TELLING and counts[0, rows[0]]]
    if not telling:
        return []
    exact = digits_of(counts[:, [rows[0] for rows in telling]]) >= BEYOND_CHANCE
    sure = exact or one_a_day or len(telling) > 1
    times = gcd(*map(len, groups))
    if times > 1 and sum(map(len, groups)) == len(grid.lines) and sure:
        return [row for rows in groups for row in rows[len(rows) // times :]]
    return [row for rows in repeated for row in rows[1:]] if one_a_day else []


def _stamps(grid: Grid, columns: Columns) -> list[int]:
    return [
        one
        for one, name in enumerate(grid.header)
        if _STAMP.search(heading(name).words)
        and one != columns.date
        and _SORTABLE.match(grid.columns[one][0])
    ]


def _own_columns(grid: Grid, columns: Columns) -> list[int]:
    """A loader's columns are stamps or start with an underscore, and differ between copies."""
    stamps = _stamps(grid, columns)
    return [n for n, name in enumerate(grid.header) if n not in stamps and not name.startswith("_")]


def breakdowns_of(grid: Grid, columns: Columns) -> list[int]:
    """Return the columns that say what a row is of, rather than what it measured."""
    return [
        one
        for one in _own_columns(grid, columns)
        if one not in columns.figures
        and (
            one in (*columns.names, *columns.by, columns.date)
            or _BREAKDOWN.search(heading(grid.header[one]).words)
            or one in columns.splits
            or is_text(grid.columns[one])
        )
    ]


def find_copies(grid: Grid, columns: Columns, keys: Ints, figures: Floats) -> tuple[list[int], str]:
    """Return the rows to leave out, and why. `keys` has each row's ad and day."""
    rows, dated = shared(keys), columns.date is not None
    if not rows.any():
        return [], ""
    stamps, breakdowns = _stamps(grid, columns), breakdowns_of(grid, columns)
    if stamps and dated and (old := _superseded(grid, stamps[0], _groups(grid, breakdowns, rows))):
        name = quoted(grid.header[stamps[0]])
        return old, f"Left out {counted(len(old), 'row')} that a later {name} replaces."
    alike = shared(joined(keys, *figures[:2]))
    if not (alike & (figures[1] >= TELLING)).any():
        return [], ""
    if not shared(keys_by(grid.keep(alike), keys[alike], breakdowns)).any():
        return [], ""
    groups = _groups(grid, _own_columns(grid, columns), alike)
    # Where an ad has other rows that nothing tells apart, some may be alike by chance.
    distinct = len(groups) + rows.sum() - alike.sum()
    one_a_day = dated and len(_groups(grid, breakdowns, rows)) == distinct
    copies = _copies(grid, groups, figures, one_a_day=bool(one_a_day))
    message = f"Left out exact repeats of earlier rows: {counted(len(copies), 'row')}."
    return copies, message if copies else ""


def refuse_revisions(grid: Grid, columns: Columns, keys: Ints, days: Ints, sizes: Floats) -> None:
    """Two exports pasted together have some days twice, a little revised, and the rest once."""
    twice = np.isin(days, days[shared(keys)])
    if twice.all() or not twice.any():
        return
    keys = keys_by(grid, keys, breakdowns_of(grid, columns))
    order = np.lexsort((sizes, keys))
    pairs = (np.diff(keys[order]) == 0) & (sizes[order[1:]] >= TELLING)
    near = pairs & (sizes[order[:-1]] >= (1 - REVISED) * sizes[order[1:]])
    if near.sum() >= max(_FEWEST_REVISED, 0.8 * pairs.sum()):
        first, second = sorted(grid.lines[row] for row in order[near.argmax() :][:2])
        raise InputError(
            f"{grid.source}, {grid.line_word}s {first:,} and {second:,} give one ad's day twice, "
            "with nearly the same figures, as do others. Were two exports joined where they "
            "overlap? Keep only the later export's rows for those days."
        )


def only_grow(ads: Ints, days: Ints, figures: Floats) -> bool:
    """Whether each ad's figures are running totals. Those grow unevenly, unlike a plan's."""
    steps = rises(ads, days, figures)
    rising = steps.any(axis=0).sum() >= _FEWEST_STEPS and len(np.unique(steps)) > _FEWEST_STEPS
    return bool(rising and not shared(joined(ads, days)).any())
