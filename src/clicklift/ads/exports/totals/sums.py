"""Totals and subtotals that are known by their figures, whatever they are called.

One row can equal a sum by chance. So a table must be made of sums throughout, and its sums must
either be laid out unlike ads or be too exact for chance.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Bools, Floats, Ints

DEEPEST = 8  # levels of a pivot table
BEYOND_CHANCE = 6  # significant digits that agree


class Sums(NamedTuple):
    rows: Ints
    digits: int  # how much agreement there is: a measure of how unlikely chance is
    most_parts: int  # the most rows that one of them adds up


def digits_of(figures: Floats) -> int:
    """Round figures, as in a plan or an example, agree easily, and again and again."""
    return sum(len(f"{one:.0f}".strip("0")) for one in np.unique(figures)[-100:])


def _heads(counts: Floats, copies: int) -> Ints | None:
    """Cut the rows into blocks whose first row, taken `copies` times, is the sum of the rest."""
    shown, size = counts[1], copies + 1
    if not len(shown) % size and (shown == shown[::size].repeat(size)).all():
        return None  # equal rows add nothing up
    running = counts.cumsum(axis=1)
    heads, row = [], 0
    while row < counts.shape[1]:
        wanted = running[:, row] + copies * counts[:, row]
        end = int(running[1].searchsorted(wanted[1]))
        if end == counts.shape[1] or (running[:, end] != wanted).any():
            return None
        heads.append(row)
        row = end + 1
    return np.array(heads)


def _nested(counts: Floats, rows: Ints, depth: int) -> Sums | None:
    """Peel off the outermost sums. With `depth` levels below it, each is counted that often."""
    for order in rows, rows[::-1]:
        heads = _heads(counts[:, order], depth)
        if heads is None:
            continue
        if depth == 1:
            parts = np.diff(heads, append=len(order)) - 1
            digits = digits_of(counts[:, order[heads[parts > 1]]]) + 2 * (parts - 2).clip(0).sum()
            if parts.max() > 1:
                return Sums(order[heads], int(digits), int(parts.max()))
        elif inner := _nested(counts, np.sort(np.delete(order, heads)), depth - 1):
            return inner._replace(rows=np.append(inner.rows, order[heads]))
    return None


def nested_sums(counts: Floats, among: Bools) -> Iterator[Sums]:
    """Yield each way in which the rows are a total and its ads, or a pivot table of any depth."""
    rows = np.flatnonzero(among & (counts[1] > 0))
    sums = counts[:, rows].sum(axis=1)
    for depth in range(min(DEEPEST, len(rows) - 2), 0, -1):
        if not (sums % (depth + 1)).any() and (found := _nested(counts, rows, depth)):
            yield found


def repeats_the_rest(counts: Floats, rows: Bools, rest: Bools, levels: int, slack: float) -> bool:
    """Say whether the rows count the rest over again, once for each of up to `levels` levels."""
    own, others = counts @ rows, counts @ rest
    copies = round(own[1] / others[1]) if others.all() else 0
    return 1 <= copies <= levels and bool((abs(own - copies * others) <= slack * others).all())
