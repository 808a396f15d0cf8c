"""One sum for each region and date, whatever the form of the table."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Days, Floats, Ints, Texts, factorize
from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError
from clicklift.geo.calendar import date_reader
from clicklift.geo.options import PanelOptions
from clicklift.parse.days import NO_DAY, refuse_swapped
from clicklift.parse.headers import fold
from clicklift.parse.times import parse_order, parse_zone
from clicklift.reduce.arms import label_key
from clicklift.reduce.orders.words import CURRENCIES
from clicklift.sources.instants import Clock
from clicklift.sources.tables import Table

MOST_REGIONS = 2_000
MOST_CELLS = 5_000_000
TOTAL = re.compile("(grand)?totals?|sum|all(regions)?")


class Cells(NamedTuple):
    """A row for each date and a column for each region. What the table lacks is NaN."""

    source: str
    regions: list[str]
    dates: Days
    outcomes: Floats
    outcome: str = "outcome"
    spend: Floats | None = None
    spend_column: str = ""
    arms: dict[str, set[str]] | None = None  # each region's labels
    arm_column: str = ""
    summed_rows: int = 0  # of orders, whose absence means that there were none
    blank_amounts: int = 0
    notes: Sequence[str] = ()  # on how orders were read
    has_currency: bool = False  # whether the table shows that the outcome is money
    date_column: str = ""
    other_places: str = ""  # a hint for errors, where another column could hold the regions


class Grid(NamedTuple):
    """Where each fetched row belongs."""

    regions: list[str]
    dates: Days
    places: Ints
    kept: Ints

    def sums(self, values: Floats) -> Floats:
        shape = len(self.dates), len(self.regions)
        sums = np.bincount(self.places, values[self.kept], shape[0] * shape[1])
        return sums.astype(float, copy=False).reshape(shape)

    def known(self, values: Floats, counts: Floats) -> Floats:
        return np.where(self.sums(counts) > 0, self.sums(values), np.nan)


def _place(name: str) -> tuple[str, str]:
    """Store 2 comes before store 10."""
    key = label_key(name)
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), key), key


def grid_of(source: str, names: Texts, days: Days) -> Grid:
    """Case and outer spaces make no new region."""
    kept = np.flatnonzero(~np.isnat(days))
    if not len(kept):
        raise InputError(f"{source} has no rows below its header.")
    written, codes = factorize(names[kept])
    places, merged = factorize(map(_place, written))
    keys = [key for _, key in places]
    shown = {label_key(name): name.strip() for name in reversed(written)}
    found, rows = np.unique(days[kept], return_inverse=True)
    refuse_swapped(found, source)
    if len(keys) > MOST_REGIONS or len(keys) * len(found) > MOST_CELLS:
        raise too_large(source)
    return Grid([shown[key] for key in keys], found, rows * len(keys) + merged[codes], kept)


def too_large(source: str) -> InputError:
    return InputError(
        f"{source} has over {MOST_REGIONS:,} regions, or over {MOST_CELLS:,} pairs of region and "
        "date. Use larger regions, such as those by which ads are bought, or fewer dates."
    )


def shows_currency(texts: Iterable[str]) -> bool:
    return any(re.search(CURRENCIES, text) for text in texts)


def days_of(texts: Texts, clock: Clock, refuse: Callable[[str, str], InputError]) -> Days:
    """A row of totals has no day."""
    distinct, codes = factorize(texts)
    read, days = date_reader(distinct, clock.order), []
    for text in distinct:
        try:
            days.append(NO_DAY if TOTAL.fullmatch(fold(text)) else read(text))
        except InputError as error:
            raise refuse(text, str(error)) from None
    return np.array(days, dtype="datetime64[D]")[codes]


def date_text(table: Table, column: Column, clock: Clock) -> str:
    """An instant's text would depend on the engine's own zone."""
    if column.kind is not Kind.INSTANT:
        return f"coalesce({column.text}, '')"
    local = clock.local(table.engine, table.engine.micros(column.sql, column.kind))
    return f"coalesce(CAST({local} AS STRING), '')"


def clock_of(options: PanelOptions) -> Clock:
    return Clock(
        parse_zone(options.get("timezone") or "UTC"), parse_order(options.get("date_order"))
    )
