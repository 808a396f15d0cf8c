"""A table with a row for each test."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from clicklift.ads.exports.grid import Grid, read_grid
from clicklift.data.arrays import Bools, Floats
from clicklift.data.history import PastCounts
from clicklift.data.spreadsheet import restore
from clicklift.errors import InputError
from clicklift.history.reading.columns import ARMS, COUNTS, Columns
from clicklift.history.reading.entry import MAX_TESTS, Entry
from clicklift.parse.headers import find_column, listed, quoted
from clicklift.parse.words import NO, YES
from clicklift.reduce.arms import label_key
from clicklift.reduce.checks import IMPLAUSIBLE
from clicklift.reduce.filters import filters_of
from clicklift.reduce.segments import segment_name, usual_spellings
from clicklift.sources.rows import Rows
from clicklift.stats.splits import split_p_value

_TOTAL = re.compile(r"\b(?:(?:sub)?totals?|sum|all|overall|gesamt|summe)\b|^$", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|sum|average|avg|mean|median)\W*(\(.*)?", re.IGNORECASE
)
_INVALID = "invalid|broken|abort|cancel|srm|exclude"
_WON = re.compile("win|won|succe|signif|positive", re.IGNORECASE)
_MOST_ROWS = 2 * MAX_TESTS
_NO_COINCIDENCE = 1_000  # converters


def _check_counts(table: Columns, figures: Mapping[str, Floats], tested: Bools) -> None:
    for key in *COUNTS, "clicker_converters":
        fix = "Give a whole number: the real count, not one scaled to the other arm."
        table.refuse(key, figures[key] % 1 > 0, fix)
    for key in COUNTS:
        fix = "A test needs all four counts. For a campaign with no control, leave out both of its."
        table.refuse(key, tested & np.isnan(figures[key]), fix)
    for arm in ARMS:
        users, converters = figures[f"{arm}_users"], figures[f"{arm}_converters"]
        table.refuse(f"{arm}_users", tested & (users == 0), "A test needs users in both arms.")
        fix = f"That is more than {arm}_users, of which it is a part. Are the two swapped?"
        table.refuse(f"{arm}_converters", converters > users, fix)
    treated = figures["treatment_converters"]
    fix = "That is more than treatment_converters, which covers the whole arm, clickers included."
    table.refuse("clicker_converters", figures["clicker_converters"] > treated, fix)
    share = figures["treatment_share"]
    table.refuse("treatment_share", (share == 0) | (share >= 1), "Give a fraction, as 0.5.")
    nothing = (
        np.isnan(treated)
        & np.isnan(figures["clicker_converters"])
        & np.isnan(figures["attributed"])
    )
    fix = "To predict a campaign with no control, give its converters, or those that were claimed."
    table.refuse("treatment_converters", nothing, fix)


def _check_value(table: Columns, figures: Mapping[str, Floats]) -> None:
    """Where any one of many converters would repay the whole spend, the value is a total."""
    known = (figures["value"] > 0) & (figures["spend"] > 0) & (figures["treatment_converters"] > 50)
    total = known & (figures["value"] > figures["spend"])
    if 2 * total.sum() > known.sum() and "per" not in table.grid.header[table.at["value"]].lower():
        fix = (
            "That is more than the spend, so it looks like a total. Give the revenue from each "
            "converter. If it is that, name the column value_per_converter."
        )
        table.refuse("value", total, fix)


def _totals(names: Sequence[str | None], counts: Floats) -> Bools:
    """Find the rows that say they are a summary, or that add up all the others or those above."""
    totals = np.array([bool(_SUMMARY.fullmatch(name or "")) for name in names])
    worded = [row for row, name in enumerate(names) if _TOTAL.search(name or "")]
    ends = [row for row in (len(names) - 1, 0) if counts[row, ::2].sum() >= _NO_COINCIDENCE]
    others = counts * ~totals[:, None]
    for row in dict.fromkeys([*worded, *ends]):
        # A worded total may leave out the campaigns that had no control.
        ways = [(2, 2), (4, 1)] if _TOTAL.search(names[row] or "") else [(4, 2)]
        if any(_adds_up(row, others[:, :columns], least) for columns, least in ways):
            totals[row], others[row] = True, 0
    return totals


def _adds_up(row: int, counts: Floats, least: int) -> bool:
    """Whether a row is the sum of all the others, or of at least `least` just above it."""
    if not (own := counts[row]).any():
        return False
    if len(counts) > 2 and all(2 * x == all_.sum() for x, all_ in zip(own, counts.T, strict=True)):
        return True
    above = counts[:row][::-1]
    reach = np.searchsorted(above[:, 1].cumsum(), own[1], "right")  # no further than its users go
    return bool((above[:reach].cumsum(axis=0)[least - 1 :] == own).all(axis=1).any())


def _failures(table: Columns, figures: Mapping[str, Floats], tested: Bools) -> list[str | None]:
    marks = zip(table.answers("failed", YES), table.answers("valid", NO), strict=True)
    found = ["marked as failed" if any(mark) else None for mark in marks]
    statuses = table.texts("status")
    # Beside `won`, a test that `failed` only lost, and leaving it out would flatter the rest.
    invalid = _INVALID if _WON.search(" ".join(filter(None, statuses))) else f"{_INVALID}|fail"
    for row, status in enumerate(statuses):
        if status and re.match(invalid, status, re.IGNORECASE):
            found[row] = f"its status is {quoted(status)}"
    treated, control = figures["treatment_users"], figures["control_users"]
    for row in np.flatnonzero(tested & (figures["treatment_share"] > 0)).tolist():
        if split_p_value(treated[row], control[row], figures["treatment_share"][row]) < IMPLAUSIBLE:
            found[row] = "failed sample ratio"
    return found


def _spelled_alike(labels: Sequence[str | None]) -> list[str | None]:
    spelling = usual_spellings(Counter(filter(None, labels)))
    return [label and spelling[label] for label in labels]


def _groups(grid: Grid, by: str | None) -> Sequence[str | None]:
    if by is None:
        return [None] * len(grid.lines)
    position = find_column(grid.header, chosen=by, flag="--by", source=grid.source) or 0
    return _spelled_alike([segment_name(restore(cell)) for cell in grid.columns[position]])


def _wanted(grid: Grid, where: Any) -> Bools:
    wanted = np.ones(len(grid.lines), bool)
    for one in filters_of(where):
        position = find_column(grid.header, chosen=one.column, flag="--where", source=grid.source)
        cells = [label_key(cell) for cell in grid.columns[position or 0]]
        if unknown := [value for value in one.values if label_key(value) not in cells]:
            raise InputError(
                f"{one}: no row of {grid.source} has {quoted(unknown[0])}. "
                f"The values are {listed(sorted(set(cells)))}."
            )
        wanted &= np.isin(cells, list(map(label_key, one.values))) == one.keeps
    return wanted


def refuse_too_many(source: str, rows: int) -> None:
    """Spare the wait for a table that is far too long. The tests are counted once they are read."""
    if rows > _MOST_ROWS:
        raise InputError(
            f"{source} has over {_MOST_ROWS:,} rows, and a review holds at most {MAX_TESTS:,} "
            "tests. Give one row for each test."
        )


def read_table(rows: Rows, by: str | None, options: Mapping[str, Any]) -> Iterator[Entry]:
    filled = (cells for _, cells in rows.records() if any(cells))
    refuse_too_many(rows.name, sum(1 for _ in islice(filled, _MOST_ROWS + 1)))
    table = Columns(grid := read_grid(rows))
    if not table.rows:
        raise InputError(f"{grid.source} has no tests below its header.")
    figures, names = table.figures(), table.texts("test")
    counts = np.nan_to_num(np.column_stack([figures[key] for key in COUNTS]))
    if not (kept := _wanted(grid, options.get("where")) & ~_totals(names, counts)).all():
        table = Columns(grid := grid.keep(kept))
        figures, names, counts = table.figures(), table.texts("test"), counts[kept]
    tested = counts[:, :2].sum(axis=1) > 0
    table.refuse("test", np.array([name is None for name in names]), "Give each test a name.")
    _check_counts(table, figures, tested)
    _check_value(table, figures)
    starts, ends = table.days(options.get("date_order"))
    backwards = [
        bool(start and end and end < start) for start, end in zip(starts, ends, strict=True)
    ]
    table.refuse("end", np.array(backwards), "That is before the start.")
    columns: dict[str, Sequence[Any]] = {
        "name": names,
        "place": [f"{grid.source}, {grid.line_word} {line}" for line in grid.lines],
        "counts": [PastCounts(*row) if row[1] else None for row in counts.astype(int).tolist()],
        **{key: values.tolist() for key, values in figures.items() if key in Entry._fields},
        "start": starts,
        "end": ends,
        "group": _groups(grid, by),
        "channel": _spelled_alike(table.texts("channel")),
        "currency": table.currencies(),
        "signs": [table.signs()] * table.rows,
        "metric": _spelled_alike(table.texts("metric")),
        "control": _spelled_alike(table.texts("control")),
        "failure": _failures(table, figures, tested),
    }
    for row in zip(*columns.values(), strict=True):
        yield Entry(**dict(zip(columns, row, strict=True)))
