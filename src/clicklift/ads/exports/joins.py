"""Spend that a join has put on each of several rows, while their other figures are their own."""

from collections.abc import Iterator

import numpy as np

from clicklift.ads.exports.columns import Chosen, Columns
from clicklift.ads.exports.grid import Grid
from clicklift.ads.exports.repeats import breakdowns_of, joined, keys_by, shared
from clicklift.ads.exports.splits import part_the_audience
from clicklift.ads.exports.totals.sums import BEYOND_CHANCE, digits_of
from clicklift.data.arrays import Bools, Floats, Ints
from clicklift.parse.headers import listed

_SOME = 0.05  # of the spend
_LEAST_CENTS = 100


def _groupings(grid: Grid, columns: Columns, keys: Ints) -> Iterator[tuple[Ints, list[int]]]:
    """Yield keys for the rows that may share one spend, and the columns in which those differ."""
    named = [*columns.names, *columns.by]
    others = [one for one in breakdowns_of(grid, columns) if one not in (*named, columns.date)]
    if several := bool(shared(keys).any()):
        others = [one for one in others if len(set(grid.columns[one])) > 1]
        yield keys, others
        for along in others if len(others) > 1 else ():
            yield keys_by(grid, keys, [one for one in others if one != along]), [along]
    levels = [level.columns for level in columns.levels]
    for parent in levels[1:] if not columns.by else ():
        yield keys_by(grid, keys % 100_000, parent + others * several), levels[0]


def _uneven(cents: Floats) -> Bools:
    """Mark the amounts that no one would set as a budget, such as 41.23 or 412.

    A budget or a fee may be 12.50, 299 or 49.99.
    """
    digits = [f"{one:.0f}".rstrip("0") for one in cents.tolist()]
    return np.array([len(x) > 2 and not x.endswith(("5", "49", "99")) for x in digits], bool)


def _alike(groups: Ints, rows: Floats, *, has_clicks: bool) -> tuple[Ints, bool, int]:
    """Find the groups whose rows have one spend, though not the same impressions.

    Return the first row of each, whether they are beyond chance, and how many different amounts
    they have if nearly all groups are such.
    """
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    clicks, shown, spend = (np.bincount(group, one != one[first[group]]) > 0 for one in rows)
    cents, sizes = rows[2, first], np.bincount(group)
    whole, found = cents @ (sizes > 1), shown & ~spend & (cents >= _LEAST_CENTS)
    # At a fixed price, equal clicks cost the same.
    telling = cents[found & (clicks | (not has_clicks))]
    telling = telling[_uneven(telling)]
    exact = digits_of(telling) >= BEYOND_CHANCE + np.log10(len(cents))
    sure = exact and telling.sum() > _SOME * whole
    throughout = cents @ spend < _SOME * whole and (sizes @ found > 2 or len(telling) > 0)
    return first[found], bool(sure), len(np.unique(cents[found])) * bool(throughout)


def repeated_spend(grid: Grid, columns: Columns, keys: Ints, figures: Floats, given: Chosen) -> str:
    """Say why spend cannot be added up. `keys` has each row's ad and day, or else is negative."""
    paid = (figures[2] > 0) & (keys >= 0)
    rows = np.vstack([figures[:2], (100 * figures[2]).round()])[:, paid]
    if rows[2] @ shared(joined(keys[paid] % 100_000, rows[2])) <= _SOME * rows[2].sum():
        return ""
    for groups, along in _groupings(grid, columns, keys):
        found, sure, amounts = _alike(groups[paid], rows, has_clicks=columns.clicks is not None)
        # Ads, devices or regions may each have spent an equal budget, which is round.
        of_ads = bool({*along} & {*columns.names})
        likely = amounts > 2 * part_the_audience(grid, along) and not of_ads
        if sure and of_ads:  # a campaign's cost may have been shared out evenly
            sure, likely = False, True
        if sure or (likely and given.spend is None):
            row = int(np.flatnonzero(paid)[found[rows[2, found].argmax()]])
            names = listed([grid.header[one] for one in along])
            which = f"rows that differ in {names}" if names else "an ad's rows"
            otherwise = "" if sure else ", or if each did cost that, name the column with --spend"
            return (
                f"{which} have the same spend, whatever their impressions, so it may be their "
                f"whole spend over again ({grid.place(row, columns.spend or 0)}). Give each row "
                f"its own part{otherwise}."
            )
    return ""
