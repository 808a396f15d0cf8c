"""Reports that give the same impressions a row for each attribution setting, action or click type.

Impressions, clicks and spend then count once. Conversions of different actions add up, but those
of different attribution settings are the same ones over again, so the user must choose.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clicklift.ads.exports.columns import Columns
from clicklift.ads.exports.conversions import Conversions
from clicklift.ads.exports.grid import Grid, numbered
from clicklift.ads.exports.headings import heading, positions
from clicklift.ads.exports.repeats import breakdowns_of, joined, keys_by, shared
from clicklift.ads.exports.report import REVISED, TELLING
from clicklift.ads.exports.totals.sums import BEYOND_CHANCE, digits_of
from clicklift.ads.exports.vocabulary import AUDIENCE, CLICK_TYPE, CONVERSION_TYPE
from clicklift.data.arrays import Bools, Floats, Ints
from clicklift.errors import InputError
from clicklift.parse.headers import fold, listed, quoted

_SAMPLE = 1_000  # ties
_BY_CHANCE = 0.05  # the share of tied impressions in which an ordinary breakdown may differ
_STRAY = 0.1  # the share of conversions that may come late, under a setting that was changed
_FEW = 10  # impressions, which can agree by chance


class Split(NamedTuple):
    columns: list[int]  # along which the rows repeat, or by their names might
    counted: Bools  # for clicks, impressions and spend: whether each row's figure counts
    family: Ints  # of each row: the same for those that stand for the same impressions
    message: str = ""


def _occurrence(keys: Ints) -> Ints:
    """Count the earlier rows that have each row's key."""
    order, found = np.argsort(keys, kind="stable"), np.empty_like(keys)
    found[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return found


def _all_repeat(keys: Ints, figures: Floats) -> bool:
    return bool(shared(joined(keys, *figures))[figures[1] > 0].all())


def _all_alike(keys: Ints, figures: Floats) -> bool:
    """Whether each key has one set of figures, and some that are repeated are not tiny."""
    telling = (figures[1, shared(keys)] >= TELLING).any()
    return bool(telling) and len(np.unique(joined(keys, *figures))) == len(np.unique(keys))


def _repeating(grid: Grid, breakdowns: list[int], keys: Ints, figures: Floats) -> list[int] | None:
    """Return the columns in which rows of equal figures differ. None if chance explains those."""
    throughout = _all_repeat(keys, figures)  # then small rows are evidence too, and so are clicks
    rows = np.flatnonzero(shared(keys) & (figures[1] >= (1 if throughout else TELLING)))
    ties, loose = joined(keys[rows], *figures[:, rows]), joined(keys[rows], figures[1, rows])
    agreeing = figures if throughout else figures[1:]
    if 2 * shared(ties).sum() < len(rows) <= 2 * shared(loose).sum():  # only impressions repeat
        ties, agreeing = loose, figures[1:2]
    order = np.argsort(ties, kind="stable")
    same = np.diff(ties[order]) == 0
    first, second = rows[order[:-1][same]], rows[order[1:][same]]
    distinct = first[np.unique(figures[1, first], return_index=True)[1]]
    exact = digits_of((100 * agreeing[:, distinct]).round()) >= BEYOND_CHANCE
    varied = len(distinct) > 1 or figures[0].any()  # one cost throughout may be each row's budget
    if not (exact or (varied and _all_alike(keys, figures))):
        return None
    first, second = first[:_SAMPLE], second[:_SAMPLE]
    shares = figures[1, first] / figures[1, first].sum()

    def differing(cells: Sequence[str]) -> float:
        return float(shares @ [cells[a] != cells[b] for a, b in zip(first, second, strict=True)])

    found = [one for one in breakdowns if differing(grid.columns[one]) > _BY_CHANCE]
    # Round figures may be equal parts of a whole, where the column is known to part the audience.
    repeats = (found or len(distinct) > 1) and not part_the_audience(grid, found)
    return found if exact or repeats else None


def part_the_audience(grid: Grid, columns: Sequence[int]) -> bool:
    return any(AUDIENCE.search(heading(grid.header[one]).words) for one in columns)


def find_split(grid: Grid, columns: Columns, keys: Ints, figures: Floats) -> Split:
    """`keys` has each row's ad and day, and `figures` a row of clicks, impressions and spend."""
    along = [one for one in columns.splits if len(set(grid.columns[one])) > 1]
    none = Split(columns.splits, np.ones(figures.shape, bool), np.arange(len(keys)))
    if not shared(keys).any():
        return none
    breakdowns = breakdowns_of(grid, columns)
    found = _repeating(grid, breakdowns, keys, figures)
    if found is not None and not {*found} & {*columns.names, *columns.by, columns.date}:
        along = sorted({*along, *found})
    elif not along:
        return none
    groups = keys_by(grid, keys, [one for one in breakdowns if one not in along])
    labels = keys_by(grid, groups, along)
    if along:  # equal rows of one setting differ in something that the report leaves out
        groups = joined(groups, _occurrence(joined(labels, *figures)))
    # Each row is set beside the next larger one of its group.
    order = np.lexsort((*-figures[[2, 0, 1]], groups))
    own, before = figures[:, order], figures[:, np.roll(order, 1)]
    later = np.append(False, np.diff(groups[order]) == 0)
    # Settings that were fetched in turn may differ a little, but so may rows of the same setting.
    alone = ~shared(labels)[order]
    relabelled = later & ((labels[order] != labels[np.roll(order, 1)]) | (not along))
    again = relabelled & (own[1] >= (1 - REVISED * alone) * before[1])
    equal = (own * (again & (own == before))).sum(axis=1)
    once = 2 * equal > [own[0] @ again, max(own[1] @ later, _FEW), own[2] @ again]
    # Among many rows, some are equal by chance. Then the largest are not, and nor are all.
    largest = own[1, np.maximum.accumulate(np.arange(len(later)) * ~later)]
    once[1] &= (
        2 * own[1] @ (later & (own[1] == largest)) > own[1] @ later
        or bool({*along} & {*columns.splits})
        or _all_repeat(keys, figures)
    )
    again &= alone | (own == before)[once].all(axis=0)
    names = [grid.header[one] for one in along]
    if positions(names, CLICK_TYPE) and own[1] @ later:  # one impression can get several
        once, again = np.array([False, True, False]), later
    # With no column to show it, the spend must repeat too, or else every figure.
    once[1] &= bool(names) or once[2] or _all_alike(keys, figures)
    again &= once[1]
    counted, family = none.counted.copy(), none.family.copy()
    counted[:, order] = ~np.outer(once, again)
    family[order] = np.cumsum(~(again | (relabelled & ~own.any(axis=0))))
    if not once[1]:
        return Split(columns.splits, counted, family)
    kinds = zip(columns.measures, once, strict=True)
    what = [grid.header[one] for one, repeated in kinds if repeated and one is not None]
    which = f"differ only in {listed(names)}" if names else "nothing tells apart"
    message = f"Rows that {which} repeat their {listed(what)}, which are counted once."
    return Split(sorted({*along, *columns.splits}), counted, family, message)


def _picked(grid: Grid, split: Split, wanted: Sequence[str]) -> dict[int, Bools]:
    """Return the rows that the user chose, for each column in which they chose."""
    found: dict[int, Bools] = {}
    labels = {one: numbered(grid.columns[one]) for one in split.columns if wanted}
    for name in wanted:
        matches = {
            one: np.array([fold(label) == fold(name) for label in distinct])[numbers]
            for one, (distinct, numbers) in labels.items()
        }
        if (column := next((one for one, rows in matches.items() if rows.any()), None)) is None:
            have = listed([label for distinct, _ in labels.values() for label in distinct])
            fix = f"Give one of {have}." if have else "Its rows are not split in that way."
            raise InputError(f"{grid.source}: --conversion-rows is {quoted(name)}. {fix}")
        found[column] = matches[column] | found.get(column, False)
    return found


def credit(grid: Grid, split: Split, found: Conversions, wanted: Sequence[str]) -> Conversions:
    """Keep the conversions of the rows that count, or none if some may be counted again."""
    picked = _picked(grid, split, wanted)
    if found.counts is None:
        return found
    found = found.only(np.all([np.ones(len(split.family), bool), *picked.values()], axis=0))
    actions = positions(grid.header, CLICK_TYPE + CONVERSION_TYPE)
    apart = [one for one in split.columns if one in picked or one in actions]
    settings = [one for one in split.columns if one not in apart]
    assert found.counts is not None
    if not (split.message or settings):
        return found
    figures = found.counts, *([] if found.values is None else [found.values])
    keys = keys_by(grid, split.family, apart)
    sets, first, places = np.unique(keys, return_index=True, return_inverse=True)
    overlap = (np.bincount(places, found.counts > 0, len(sets))[places] > 1) @ found.counts
    if split.message and overlap and all((one == one[first[places]]).all() for one in figures):
        return found.only(first[places] == np.arange(len(keys)))  # they are repeated too
    if overlap <= (0 if split.message and (settings or not apart) else _STRAY) * found.counts.sum():
        return found
    fix = "Export it with one row for each ad and day."
    if varied := [one for one in settings if len(set(grid.columns[one])) > 1]:
        labels = listed(list(dict.fromkeys(grid.columns[varied[0]])))
        name = quoted(grid.header[varied[0]])
        fix = f"Say which {name} counts, with --conversion-rows: {labels}."
    problem = f"{grid.source} may count the same conversions in several rows. {fix}"
    return Conversions(problem=problem, value_problem=problem)
