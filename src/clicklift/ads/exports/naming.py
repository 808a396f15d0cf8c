"""Which rows are one ad, and what it is called."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from clicklift.ads.exports.columns import Columns
from clicklift.ads.exports.grid import Grid, numbered
from clicklift.ads.exports.headings import Level, heading, positions
from clicklift.ads.exports.report import distinct
from clicklift.ads.exports.vocabulary import MATCH_TYPE
from clicklift.data.arrays import Ints
from clicklift.parse.headers import quoted
from clicklift.parse.words import NO_AD, is_null

NO_NAME = "(no name)"
Identity = tuple[str, ...]  # an ad's name, then all that may tell it from its namesakes

_COPY = re.compile(r"(?:headline|description|description line|final url) ?\d*")
_TIME = re.compile(r"day|date|week|month|year|time|sync")


class Naming(NamedTuple):
    names: list[str]
    ad: Ints  # of each row
    rule: str  # in words
    named: bool = True  # else the names only mark places in this file
    repeated: str = ""  # a column whose names repeat, though each row was taken as an ad
    identities: Sequence[Identity] = ()


def tidy_names(cells: Sequence[str]) -> list[str]:
    """Names stay text: 007 is not 7. Only differences that nobody can see are dropped."""
    tidy = {cell: " ".join(normalize("NFC", cell).replace("\0", "").split()) for cell in set(cells)}
    tidy |= {cell: NO_NAME for cell, name in tidy.items() if is_null(name, NO_AD)}
    return list(map(tidy.__getitem__, cells))


def _is_filled(grid: Grid, column: int | None) -> bool:
    return column is not None and not all(is_null(cell, NO_AD) for cell in grid.columns[column])


def _in_words(grid: Grid, columns: Sequence[int]) -> str:
    return " and ".join(quoted(grid.header[column]) for column in columns)


def _by_columns(grid: Grid, by: list[int]) -> Naming:
    if len(by) == 1:
        return Naming(*numbered(tidy_names(grid.columns[by[0]])), _in_words(grid, by))
    keys, ad = numbered(
        list(zip(*(tidy_names(grid.columns[column]) for column in by), strict=True))
    )
    names = distinct([" / ".join(key) for key in keys], range(1, len(keys) + 1))
    return Naming(names, ad, _in_words(grid, by))


def labels_of(identities: Sequence[Identity]) -> list[str]:
    """Call each ad by its name, and namesakes also by what tells them apart, as `A (Spring)`."""
    labels = [identity[0] for identity in identities]
    if len(set(labels)) == len(labels):
        return labels
    namesakes = defaultdict(list)
    for number, name in enumerate(labels):
        namesakes[name].append(number)
    for name, ads in namesakes.items():
        marks: list[Identity] = [()] * len(ads)
        for place in range(1, len(identities[0]) if len(ads) > 1 else 0):
            finer = [(*mark, identities[ad][place]) for mark, ad in zip(marks, ads, strict=True)]
            marks = finer if len(set(finer)) > len(set(marks)) else marks
        for ad, mark in zip(ads, marks, strict=True):
            labels[ad] = f"{name} ({' / '.join(mark)})" if mark else name
    return distinct(labels, range(1, len(labels) + 1))


def _details(grid: Grid, levels: list[Level]) -> list[int]:
    """A keyword is also its match type, and a text ad with no name is all of its text."""
    kinds = {level.kind for level in levels}
    details = positions(grid.header, MATCH_TYPE) if levels[0].kind == "keyword" else []
    if "headline" in kinds:
        details += [n for n, name in enumerate(grid.header) if _COPY.fullmatch(heading(name).words)]
    return details


def _by_levels(grid: Grid, levels: list[Level]) -> Naming:
    """An id says which one it is, since names are reused and changed. The last name labels it."""
    finest = levels[0]
    own = set(grid.columns[finest.id]) if finest.kind == "ad" and finest.id is not None else {""}
    if not any(is_null(one, NO_AD) or "E+" in one for one in own):
        levels = [finest]
    if len(levels) == len(finest.columns) == 1 and not _details(grid, levels):
        return _by_columns(grid, finest.columns)
    naming = [one for level in levels for one in level.columns]
    details = [one for one in _details(grid, levels) if one not in naming]
    used = naming + details
    # Rows that agree in every cell are grouped first, so the rest is done once for each ad.
    raw, row_kind = numbered(list(zip(*(grid.columns[one] for one in used), strict=True)))
    cells = dict(zip(used, (tidy_names(list(one)) for one in zip(*raw, strict=True)), strict=True))
    keys = [cells[one] for one in details]
    for level in levels:
        ids, names = cells[level.columns[-1]], cells[level.columns[0]]
        # A spreadsheet rounds long ids to 1.2E+17, and then only the name tells them apart.
        lost = {one for one in set(ids) if one == NO_NAME or "E+" in one}
        keys += [ids, [name if one in lost else "" for one, name in zip(ids, names, strict=True)]]
    ads, ad = numbered(list(zip(*keys, strict=True)))
    latest = np.zeros(len(ads), np.int64)
    np.maximum.at(latest, ad[row_kind], np.arange(len(row_kind)))
    # People know a campaign by its name, so those come first among the marks.
    parents = [level.name for level in levels[:0:-1] if level.name is not None]
    marks = list(dict.fromkeys([*parents, *details, *naming[1:]]))
    identities = [
        (
            next((cells[one][kind] for one in naming if cells[one][kind] != NO_NAME), NO_NAME),
            *(cells[one][kind] for one in marks),
        )
        for kind in row_kind[latest].tolist()
    ]
    rule = _in_words(grid, finest.columns[-1:])
    if len(levels) > 1:
        rule += f" within {_in_words(grid, [level.columns[0] for level in levels[1:]])}"
    return Naming(labels_of(identities), ad[row_kind], rule, identities=identities)


def _by_row(grid: Grid, columns: Columns) -> Naming:
    """With no usual name, an ad is what comes once on each date and setting, or else a row."""
    size, used = (
        len(grid.lines),
        (*columns.figures, *columns.splits, columns.date, columns.currency),
    )
    others = [position for position in range(len(grid.header)) if position not in used]
    words = [heading(name).words for name in grid.header]
    worded = [one for one in others if any(map(str.isalpha, grid.columns[one][0]))]
    ids = [one for one in others if words[one].split()[-1:] == ["id"]]
    dates = [] if columns.date is None else grid.columns[columns.date]
    repeats = [grid.columns[one] for one in (columns.date, *columns.splits) if one is not None]
    if any(len(set(cells)) > 1 for cells in repeats):
        worded = [one for one in worded if not _TIME.search(words[one])]
        for column in sorted({*worded, *ids}):
            cells = grid.columns[column]
            if len(set(cells)) < len(set(zip(cells, *repeats, strict=True))) == size:
                return _by_columns(grid, [column])
    places = [f"{grid.line_word} {line}" for line in grid.lines]
    first = [0] if 0 in others and len(set(grid.columns[0])) == size else []
    name = next(iter([*first, *worded, *ids]), None)
    if name is None and dates and len(set(zip(*repeats, strict=True))) == size:  # one ad's history
        return Naming(["all rows"], np.zeros(size, np.int64), "taking all dates together")
    if name is None:
        return Naming(places, np.arange(size), "row", named=False)
    names = tidy_names(grid.columns[name])
    repeated = grid.header[name] if len(set(names)) < len(names) else ""
    return Naming(distinct(names, places), np.arange(size), "row", not repeated, repeated)


def name_ads(grid: Grid, columns: Columns) -> Naming:
    if columns.by:
        return _by_columns(grid, columns.by)
    levels = [
        Level(kind, *(one if _is_filled(grid, one) else None for one in (name, id_)))
        for kind, name, id_ in columns.levels
    ]
    levels = [level for level in levels if level.columns]
    # A loader's table of ad groups calls theirs `id`. One that never repeats is the row's own.
    ids = [one for one, name in enumerate(grid.header) if name.lower() == "id"]
    coarse = all(one.kind in ("campaign", "account") and one.name is None for one in levels)
    if ids and coarse and len(set(grid.columns[ids[0]])) < len(grid.lines):
        levels.insert(0, Level("id", None, ids[0]))
    if not levels or levels[0].kind == "account":
        return _by_row(grid, columns)
    return _by_levels(grid, levels)
