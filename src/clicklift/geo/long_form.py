"""A row for each region and date, or for each order. Orders never leave the engine."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from clicklift.data.arrays import Floats, Texts
from clicklift.engines.base import Fetched
from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError
from clicklift.geo import orders
from clicklift.geo.cells import (
    MOST_CELLS,
    TOTAL,
    Cells,
    Grid,
    clock_of,
    date_text,
    days_of,
    grid_of,
    shows_currency,
    too_large,
)
from clicklift.geo.columns import Form, other_places
from clicklift.geo.options import PanelOptions
from clicklift.parse import dates
from clicklift.parse.headers import fold, quoted
from clicklift.parse.times import DAY, TIME_FIX
from clicklift.reduce.names import BARE_COST
from clicklift.reduce.samples import sample_of
from clicklift.sources.amounts import Amount, amount
from clicklift.sources.instants import instants, plausible
from clicklift.sources.tables import Doubt, Table

_NOTHING = Amount("CAST(NULL AS DOUBLE)", "true")


def _has_times(table: Table, text: str) -> bool:
    """Dates may carry a midnight, which summer time makes two. More times than that are real."""

    def time_of(text: str) -> object:
        if micros := dates.epoch_micros(text):
            return micros % DAY
        found = re.search(r"\d\d?:\d\d(:\d\d)?|(?<=^\d{5})[.,]\d+$|(?<=^\d{8})T?\d{6}", text)
        return found and found[0]

    sample = table.engine.rows(f"SELECT DISTINCT {text} AS v FROM {table.head().sql} LIMIT 200")
    return len({time_of(text.strip()) for (text,) in sample} - {None}) > 2


def _sums(rows: orders.Rows, day: str, table: Table, *, by_arm: bool) -> Fetched:
    keys = "region, day, fate" + (", arm" if by_arm else "")
    found = table.engine.fetch(
        f"SELECT {keys}, count(*) AS n, coalesce(sum(y), 0) AS y, count(y) AS ys, "
        "coalesce(sum(s), 0) AS s, count(s) AS ss, max(bad) AS bad "
        f"FROM (SELECT who AS region, {day} AS day, fate, arm, y, s, "
        "CASE WHEN unreadable OR bad_spend THEN 1 ELSE 0 END AS bad "
        f"FROM ({rows.sql}) AS judged) AS cells GROUP BY {keys} LIMIT {MOST_CELLS + 1}",
        rows.steps,
    )
    if len(found["n"]) > MOST_CELLS:
        raise too_large(table.name)
    return found


def _counted(table: Table, form: Form, every: Fetched) -> Fetched:
    if form.order and (every["fate"] == orders.IN_TWO_REGIONS).any():
        _refuse_shared_ids(table, form.order, form.region)
    stands = every["fate"] == orders.COUNTED
    if len(stands) and not stands.any():
        raise InputError(f"{table.name}: every order was cancelled, refunded or failed.")
    return {name: column[stands] for name, column in every.items()}


def _notes(found: Fetched, rows: orders.Rows) -> Iterator[str]:
    if void := found["n"][found["fate"] == orders.VOID].sum():
        yield f"{void:,} cancelled, refunded or failed rows are left out."
    if repeated := found["n"][found["fate"] == orders.REPEATED].sum():
        yield f"{repeated:,} rows repeat an order, which counts once."
    yield from rows.found.notes


def read_long(table: Table, form: Form, options: PanelOptions, thorough: bool) -> Cells:
    clock, sum_rows = clock_of(options), bool(options.get("sum_rows"))
    time, day = date_text(table, form.date, clock), "t"
    if timed := _has_times(table, time):
        time = table.settle(lambda rows: instants(rows, form.date, clock), thorough=thorough).sql
        day = f"CASE WHEN {plausible('t')} THEN {clock.day(table.engine, 't')} ELSE -1 END"
    spend = _NOTHING
    if form.spend:
        spend = table.settle(partial(amount, column=form.spend), thorough=thorough)
    own = {
        "who": f"coalesce({form.region.text}, '')",
        "t": time,
        "arm": f"coalesce({form.arm.text}, '')" if form.arm else "''",
        "s": spend.value,
        "bad_spend": spend.unreadable,
    }
    feed, summed = orders.feed_of(table, form, options), bool(sum_rows or timed or form.order)
    if summed or (feed.sample and orders.repeats(table.head(), form.region, form.date)):
        rows = orders.order_rows(feed, form, own, sum_rows=sum_rows, thorough=thorough)
    else:
        rows = orders.plain_rows(feed, own, thorough=thorough)
    orders.require_one_currency(table, rows.found.currencies)
    every = _sums(rows, day, table, by_arm=bool(form.arm))
    found = _counted(table, form, every)
    if found["bad"].any() or (timed and (found["day"] < 0).any()):
        if not thorough:
            raise Doubt
        for column, unreadable in (*rows.found.unreadable.items(), (form.spend, spend.unreadable)):
            if column:
                table.refuse_any(column, unreadable, "Give a number.")
        table.refuse_any(form.date, f"NOT coalesce({plausible(f'({time})')}, false)", TIME_FIX)
    days = (
        found["day"].astype("datetime64[D]")
        if timed
        else days_of(
            _totals_marked(found["region"], found["day"]), clock, partial(table.refusal, form.date)
        )
    )
    grid = grid_of(table.name, found["region"], days)
    counts = grid.sums(found["n"])
    summed = summed or _are_orders(table, form, grid, counts)
    is_bare = form.spend and fold(form.spend.name) == BARE_COST and not options.get("spend_column")
    if summed and is_bare:  # an order's cost is that of its goods
        form = form._replace(spend=None)
    return Cells(
        source=table.name,
        regions=grid.regions,
        dates=grid.dates,
        outcomes=grid.known(found["y"].astype(float), found["ys"]),
        outcome=form.outcome.name.strip() if form.outcome else "orders",
        spend=grid.known(found["s"].astype(float), found["ss"]) if form.spend else None,
        spend_column=form.spend.name if form.spend else "",
        arms=_labels(grid, found["arm"]) if form.arm else None,
        arm_column=form.arm.name if form.arm else "",
        summed_rows=int(counts.sum()) if summed else 0,
        blank_amounts=int((counts - grid.sums(found["ys"])).sum()) if summed else 0,
        notes=list(_notes(every, rows)),
        has_currency=bool(rows.found.currencies) or _has_signs(table, form.outcome),
        date_column=form.date.name,
        other_places=other_places(table, form.region),
    )


def _has_signs(table: Table, outcome: Column | None) -> bool:
    if outcome is None or outcome.kind is not Kind.TEXT:
        return False
    return shows_currency(sample_of(replace(table, columns=[outcome]))[outcome])


def _totals_marked(regions: Texts, days: Texts) -> Texts:
    """A row of totals may say so in its region, and have no date."""
    totals = [row for row in np.flatnonzero(days == "") if TOTAL.fullmatch(fold(regions[row]))]
    marked = days.astype(object)
    marked[totals] = "total"
    return marked


def _labels(grid: Grid, arms: Texts) -> dict[str, set[str]]:
    labels: dict[str, set[str]] = {}
    columns = (grid.places % len(grid.regions)).tolist()
    for column, label in set(zip(columns, arms[grid.kept], strict=True)):
        labels.setdefault(grid.regions[column], set()).add(label)
    return labels


def _are_orders(table: Table, form: Form, grid: Grid, rows: Floats) -> bool:
    """Orders come in every number. Exports that overlap give two or three rows, and are refused."""
    if len(np.unique(rows[rows > 0])) > 5 and (rows > 1).sum() > (rows == 1).sum():
        return True
    if grid.regions == [""]:
        raise InputError(f"{table.name}: {quoted(form.region.name)} is empty in every row.")
    for day, region in np.argwhere(rows > 1)[:1]:
        raise InputError(
            f"{table.name} has {rows[day, region]:.0f} rows for {quoted(grid.regions[region])} on "
            f"{grid.dates[day]}. Remove the repeats. If such rows are parts of a whole, as orders "
            f"or channels are, add them up with --sum-rows.{other_places(table, form.region)}"
        )
    return False


def _refuse_shared_ids(table: Table, order: Column, region: Column) -> None:
    shared = (
        f"SELECT {order.sql} FROM {table.sql} WHERE {order.text} <> '' "
        f"GROUP BY {order.sql} HAVING min({region.text}) <> max({region.text})"
    )
    fix = (
        "So is another row's, in another region. Remove the repeats. If each region numbers its "
        "own orders, give --sum-rows."
    )
    table.refuse_any(order, f"{order.sql} IN ({shared})", fix)
