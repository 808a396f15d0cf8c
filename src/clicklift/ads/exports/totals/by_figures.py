"""Pivot tables, and totals whose label says nothing that we know."""

import re
from contextlib import suppress
from itertools import accumulate

import numpy as np

from clicklift.ads.exports import vocabulary
from clicklift.ads.exports.columns import Columns
from clicklift.ads.exports.figures import read_amounts
from clicklift.ads.exports.grid import Grid
from clicklift.ads.exports.headings import positions
from clicklift.ads.exports.totals.by_label import Judge, TotalRows
from clicklift.ads.exports.totals.labels import ALL, coarser_levels, kind_of, names_everything
from clicklift.ads.exports.totals.sums import (
    BEYOND_CHANCE,
    DEEPEST,
    Sums,
    digits_of,
    nested_sums,
    repeats_the_rest,
)
from clicklift.data.arrays import Bools
from clicklift.errors import InputError

_SLACK = 0.005  # Meta's breakdowns do not always add up to the last impression


def _marked(judge: Judge, totals: Bools) -> Bools:
    """Find subtotals in any order: rows that leave a column blank, or say All, and sum the rest."""
    for column in reversed(judge.texts):
        cells, blank = judge.cells[column], judge.blank(column)
        coarser = coarser_levels(judge.distinct(column))
        says_all = judge.holding(column, coarser or ALL & judge.distinct(column))
        rows, rest = (blank | says_all) & ~totals, ~(blank | says_all | totals)
        if not rows.any() or not rest.any():
            continue
        sure = digits_of(judge.counts @ rest) >= BEYOND_CHANCE
        slack = _SLACK * ((sure and says_all.any()) or judge.rounded)
        levels = min(len(judge.texts), DEEPEST)
        if not repeats_the_rest(judge.counts, rows, rest, levels, slack):
            continue
        # A row that alone names its ad is that ad, unless its name stands for the rows below it.
        name = judge.names[0]
        own = {judge.cells[name][row] for row in np.flatnonzero(rows & ~judge.blank(name))}
        own -= {judge.cells[name][row] for row in np.flatnonzero(rest)}
        nameless = coarser or all(map(kind_of, own)) or judge.blank(name)[rest].any()
        if nameless and (sure or says_all.any() or (cells is judge.cells[name] and rows.sum() > 1)):
            return rows
    return np.zeros_like(totals)


def _spend_agrees(grid: Grid, columns: Columns, mark: str | None, sums: Sums, ads: Bools) -> bool:
    """A total of the counts that is no total of the spend is an ad."""
    with suppress(InputError):
        if columns.spend is not None and len(sums.rows) == 1:
            spend = read_amounts(grid, columns.spend, mark)
            own = spend[sums.rows[0]]
            return not own or bool(abs(own - spend @ ads) <= 0.01 * own + 0.005 * ads.sum())
    return True


def _laid_out_as_sums(judge: Judge, sums: Sums, ads: Bools) -> bool | None:
    """True if the rows look unlike ads, False if they look like them, and None if nothing shows."""
    rows, others = sums.rows, np.flatnonzero(ads)
    labels = [judge.cells[judge.names[0]][row] for row in rows] if judge.names else []
    described = [one for one in judge.described if not judge.blank(one)[ads].any()]
    if judge.date is not None and len({judge.cells[judge.date][row] for row in others}) > 1:
        described.append(judge.date)
    unnamed = judge.blank(judge.names[0]) if labels else ads
    if unnamed[rows].all() and not unnamed[ads].any():
        return True
    if len(rows) > 1:
        for cells in (judge.cells[one] for one in (*judge.names[:1], *described)):
            marks = {cells[row] for row in rows}
            if len(marks) < min(3, len(rows)) and not marks & {cells[row] for row in others}:
                return True
    gaps = np.array([judge.blank(one)[rows] for one in described])
    if described and gaps.any(axis=0).all():
        return True if gaps.all() or len(rows) > 1 or sums.digits >= BEYOND_CHANCE else None
    if described or not labels:
        return None if len(rows) > 1 and sums.digits >= 2 * BEYOND_CHANCE else False
    # `Results from 12 ads` counts them in any language, but `Ad 2 video` may be only a name.
    counting = re.fullmatch(rf"(\D*){len(others)}\D{{3,}}", labels[0])
    if counting:
        numbered = re.compile(re.escape(counting[1]) + r"\d")
        if any(numbered.match(judge.cells[judge.names[0]][row]) for row in others):
            return None
    return True if len(rows) == 1 and (counting or names_everything(labels[0])) else None


def with_sums(
    grid: Grid, columns: Columns, mark: str | None, judge: Judge, found: TotalRows
) -> TotalRows:
    """Add the totals that only their figures give away to those that were found by label."""
    for known in (np.zeros_like(found.rows), found.rows)[: 1 + bool(found.rows.any())]:
        if judge.names and (rows := _marked(judge, known)).any():
            return found._replace(rows=found.rows | rows, kept=[])
        for sums in nested_sums(judge.counts, ~known):
            if found.rows[sums.rows].all():
                return found
            ads = ~found.rows
            ads[sums.rows] = False
            if not ads.any() or not _spend_agrees(grid, columns, mark, sums, ads):
                continue
            verdict = _laid_out_as_sums(judge, sums, ads)
            if verdict:
                return found._replace(rows=~ads, kept=[])
            if verdict is None:
                new = np.sort(sums.rows[~found.rows[sums.rows]])
                labels = list(dict.fromkeys(judge.cells[judge.names[0]][row] for row in new))
                # In a language that we do not know, the label can be no evidence of an ad.
                usual = vocabulary.CLICKS + vocabulary.IMPRESSIONS + vocabulary.SPEND
                foreign = not positions([grid.header[columns.figures[0]]], usual)
                foreign &= not labels[0].isascii() or not "".join(grid.header).isascii()
                several = len(sums.rows) > 1
                unlikely = sums.digits >= BEYOND_CHANCE and (several or sums.most_parts > 2)
                if unlikely or foreign or len(set(judge.counts[1, sums.rows])) > 2:
                    return TotalRows(~ads, [], [*found.dropped, *labels])
                return found._replace(doubted=labels)
    return found


def fill_outline(grid: Grid, judge: Judge, totals: Bools) -> Grid:
    """An outline writes each name once, and leaves it blank on the rows that belong to it."""
    columns, leading = list(grid.columns), ~totals
    for place, column in enumerate(judge.texts):
        blank = judge.blank(column)
        leading = leading & blank
        if not leading.any():
            break
        cells, later = grid.columns[column], judge.texts[place + 1 :]
        rows, named = np.flatnonzero(leading), np.flatnonzero(~blank)
        if not len(named):
            continue
        once = not any(cells[row] == cells[row - 1] for row in named[~totals[named]] if row)
        parts = all(
            any(judge.cells[one][row] not in ("", judge.cells[one][row - 1]) for one in later)
            for row in rows
        )
        if not (once and parts and named[0] < rows[0] and len(rows) > 1):
            break
        source = accumulate(np.where(leading | (blank & totals), 0, np.arange(len(cells))), max)
        columns[column] = [cells[row] for row in source]
    return grid._replace(columns=columns)
