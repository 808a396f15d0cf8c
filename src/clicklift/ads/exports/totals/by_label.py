"""Telling total rows from ads. An ad may be called Total Care, and a total may have no label.

A label only makes a row a suspect. It is a total if it also leaves blank what every ad fills in, if
it names a whole (`Total: Account`), or if its figures are the sum of other rows.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

import numpy as np

from clicklift.ads.exports.columns import Columns
from clicklift.ads.exports.grid import Grid, is_text
from clicklift.ads.exports.totals.labels import Label, hinted, kind_of
from clicklift.data.arrays import Bools, Floats, Ints
from clicklift.parse.words import NO_AD, is_null

_MANY = 100
_ALIKE = 0.05  # a total's figures can differ this much from the sum, as ads come and go


class TotalRows(NamedTuple):
    rows: Bools
    kept: list[str]  # labels such as `Total` that were taken as ads
    dropped: list[str]  # labels such as `Total Care` that were taken as totals
    doubted: Sequence[str] = ()  # ads whose figures are the sum of the others'


class Judge:
    def __init__(self, grid: Grid, columns: Columns, counts: Floats) -> None:
        self.cells, self.counts, self.date = grid.columns, counts, columns.date
        self.rounded = columns.impressions is None  # money stands in for them
        figures = columns.figures
        described = {*columns.names, *columns.by, columns.date}
        self.texts = [
            position
            for position, cells in enumerate(grid.columns)
            if position not in figures and (position in described or is_text(cells))
        ]
        others = [one for one in self.texts if one not in (columns.date, columns.currency)]
        self.blanks: dict[int, Bools] = {}
        self.labels: dict[int, set[str]] = {}
        names = [one for one in columns.names or columns.by if not self.blank(one).all()]
        self.names = names or others[:3] or self.texts[:1]
        self.described = [one for one in others if one not in self.names[:1]]
        self.ordinary = np.ones(counts.shape[1], dtype=bool)  # the rows that a total would add up
        self.unsuspected = self.ordinary.copy()
        self.totals = ~self.ordinary

    def distinct(self, column: int) -> set[str]:
        if column not in self.labels:
            self.labels[column] = set(self.cells[column])
        return self.labels[column]

    def holding(self, column: int, labels: Set[str]) -> Bools:
        cells = self.cells[column]
        if not labels:
            return np.zeros(len(cells), dtype=bool)
        return np.fromiter(map(labels.__contains__, cells), bool, len(cells))

    def blank(self, column: int) -> Bools:
        if column not in self.blanks:
            empty = {cell for cell in self.distinct(column) if is_null(cell, NO_AD)}
            self.blanks[column] = self.holding(column, empty)
        return self.blanks[column]

    def suspects(self) -> Iterator[tuple[Label, int, str, Ints]]:
        """Yield each label's kind, column and text, and the rows that have it."""
        for column in self.texts:
            labels = {cell: kind_of(cell) for cell in hinted(self.distinct(column))}
            rows = defaultdict(list)
            for row, cell in enumerate(self.cells[column] if any(labels.values()) else ()):
                if cell in labels:
                    rows[cell].append(row)
            for label, found in rows.items():
                if kind := labels[label]:
                    yield kind, column, label, np.array(found)
        if self.names:
            nameless = np.flatnonzero(np.all([self.blank(one) for one in self.names], axis=0))
            yield Label.NAMELESS, self.names[0], "", nameless

    def plainly_ads(self) -> Bools:
        """Mark rows that are filled in and sum no neighbours, in one pass over all of them."""
        own = self.counts[0] + 1j * self.counts[1]
        running = np.append(0, own.cumsum())
        sums = np.isin(running[:-1] - own, running) | np.isin(running[1:] + own, running)
        blanks = [blank for blank in map(self.blank, self.texts) if blank.mean() < 0.5]
        last = np.arange(len(own)) >= len(own) - _MANY
        return ~np.any([sums, last, *blanks], axis=0)

    def unnamed(self, rows: Ints, column: int) -> Bools:
        """Say which rows name nothing finer than their label does."""
        finer = self.names[: self.names.index(column)] if column in self.names else self.names[:1]
        return np.asarray(np.all([self.blank(one)[rows] for one in finer], axis=0) & (rows >= 0))

    def gaps(self, rows: Ints) -> Bools:
        """Say which rows leave blank a cell that the ordinary rows all fill."""
        found = np.zeros(len(rows), dtype=bool)
        for column in self.texts:
            blank = self.blank(column)
            if self.unsuspected.any() and not blank[self.unsuspected].any():
                found |= blank[rows]
        return found

    def add_up(self, rows: Ints, least: int) -> bool:
        """Say whether each row sums `least` or more ordinary rows: adjacent, or of its day."""
        clicks, shown = self.counts * self.ordinary
        running = np.append(0, (clicks + 1j * shown).cumsum())
        for row in rows:
            own = complex(*self.counts[:, row])
            above = np.flatnonzero(running[:row] == running[row] - own)
            below = np.flatnonzero(running[row + 2 :] == running[row + 1] + own)
            spans = [row - above[0] if len(above) else 0, below[-1] + 1 if len(below) else 0]
            if max(spans) < least and not self._sums_its_day(row, least):
                return False
        return bool(self.counts[0, rows].any())

    def _sums_its_day(self, row: int, least: int) -> bool:
        peers = self.ordinary.copy()
        if self.date is not None and not self.blank(self.date)[row]:
            peers &= np.array(self.cells[self.date], dtype=object) == self.cells[self.date][row]
        peers[row] = False
        return bool(peers.sum() >= least and (self.counts @ peers == self.counts[:, row]).all())

    def frames(self, rows: Ints, *, labelled: bool) -> Bools:
        """Say which rows stand above or below all the ads, and are about as large as they are."""
        inside = np.flatnonzero(self.ordinary)
        if not len(inside):
            return np.zeros(len(rows), dtype=bool)
        shown, ads = self.counts[1, rows], self.counts[1, inside]
        before, after = rows < inside[0], rows > inside[-1]
        if not labelled:
            return np.asarray((before | after) & (shown >= max(ads.max(), ads.sum() / 2)))
        near = np.abs(shown - ads.sum()) <= _ALIKE * ads.sum()
        return np.asarray(
            ((before | after) & (near | (shown == 0))) | (after & (shown > ads.sum()))
        )

    def nearly_sum(self, rows: Ints) -> Bools:
        """Say which rows have about the clicks and impressions of two or more ads together."""
        sums = (self.counts @ self.ordinary)[:, None]
        near = (np.abs(self.counts[:, rows] - sums) <= _ALIKE * sums).all(axis=0)
        return np.asarray(near & (self.ordinary.sum() > 1))

    def nameless_verdict(self, rows: Ints) -> Bools:
        empty = ~self.counts[:, rows].any(axis=0)
        undated = np.zeros(len(rows), dtype=bool)
        if self.date is not None and not self.blank(self.date).all():
            undated = self.blank(self.date)[rows]
        # Where rows among the ads have no name either, as in an outline, size proves nothing.
        framing = self.frames(rows, labelled=False)
        inside = np.flatnonzero(self.ordinary)
        among = (rows > inside.min(initial=len(self.totals))) & (rows < inside.max(initial=0))
        if (among & ~empty & ~undated).any():
            everything = self.counts[:, ~self.totals].sum(axis=1, keepdims=True)
            framing &= (2 * self.counts[:, rows] == everything).all(axis=0)
        alone = self.add_up(rows[~empty], 1) | framing
        return np.asarray(empty | alone | undated)

    def verdict(self, kind: Label, column: int, rows: Ints) -> Bools:
        """Judge the rows that share a label. One coincidence among many rows proves nothing."""
        every = np.ones(len(rows), dtype=bool)
        if column == self.date and kind is Label.BARE and self.ordinary.any():
            return every
        if kind is Label.ALL:
            return every & self.add_up(rows, 1)
        if kind is Label.MEAN:
            mean = self.counts @ self.ordinary / max(self.ordinary.sum(), 1)
            return np.asarray((abs(self.counts[:, rows].T - mean) <= 1).all(axis=1))
        unnamed, gaps = self.unnamed(rows, column), self.gaps(rows)
        filled_in = any(not self.blank(one)[rows[0]] for one in self.described if one != column)
        if kind is Label.WORDED:
            named_elsewhere = column not in self.names[:1]
            sums = self.add_up(rows, 1) if gaps.all() else not filled_in and self.add_up(rows, 2)
            return (unnamed & gaps & named_elsewhere) | sums
        sure = unnamed & gaps
        if kind is Label.WHOLE:  # though an ad can be called Total Results
            colon = ":" in self.cells[column][rows[0]]
            sure |= (unnamed & (colon or not filled_in)) | (gaps & colon)
        if kind is Label.PREFIXED:  # among the totals below the last ad
            below = rows > np.flatnonzero(self.unsuspected).max(initial=0)
            sure |= unnamed & below & self.totals[rows - 1]
            if len(rows) == 1 and not filled_in:
                sure |= unnamed & self.nearly_sum(rows)
        if kind is Label.BARE and len(rows) == 1 and not filled_in:
            sure |= unnamed & self.frames(rows, labelled=True)
        if kind is Label.BARE and len(rows) > 1 and self.ordinary.sum() > len(rows):
            # One total for each attribution setting or device: together they sum the ads.
            sure |= (self.counts[:, rows].sum(1) == self.counts @ self.ordinary).all()
        return np.asarray(sure | (not sure.all() and self.add_up(rows, 1 if unnamed.all() else 2)))


def labelled_totals(judge: Judge) -> TotalRows:
    totals = judge.totals
    # The clearest labels go first, and each suspect that is cleared counts as an ad from then on.
    order = list(Label)
    suspects = sorted(judge.suspects(), key=lambda suspect: order.index(suspect[0]))
    if len(suspects) > _MANY:  # a brand called Total; judging each would take a pass of its own
        plain, weak = judge.plainly_ads(), (Label.WORDED, Label.PREFIXED)
        suspects = [one for one in suspects if one[0] not in weak or not plain[one[3]].any()]
    pending = np.zeros(len(totals), dtype=np.int64)
    for kind, _, _, rows in suspects:
        pending[rows] += kind is not Label.WORDED
        judge.unsuspected[rows] = False
    kept, dropped = [], []
    for kind, column, label, rows in suspects:
        judge.ordinary = (pending == 0) & ~totals
        judge.ordinary[rows] = False
        by_sum_alone = not totals[rows].any() and not judge.gaps(rows).any()
        nameless = kind is Label.NAMELESS
        totals[rows] |= (
            judge.nameless_verdict(rows) if nameless else judge.verdict(kind, column, rows)
        )
        pending[rows] -= kind is not Label.WORDED
        if kind in (Label.BARE, Label.PREFIXED) and column in judge.names[:1]:
            kept.append((label, rows))
        if kind is Label.WORDED and by_sum_alone and totals[rows].any():
            dropped.append(label)
    return TotalRows(totals, [label for label, rows in kept if not totals[rows].all()], dropped)
