"""Rows that are orders, read by the same rules as in logs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from clicklift.engines.base import Step
from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.geo.columns import Form, is_whole_takings
from clicklift.geo.options import PanelOptions
from clicklift.parse.headers import fold, listed
from clicklift.parse.words import NO
from clicklift.reduce.arms import label_key
from clicklift.reduce.filters import filters_of
from clicklift.reduce.orders import lines, words
from clicklift.reduce.orders.feed import Feed, order_key
from clicklift.reduce.orders.items import Keys
from clicklift.reduce.orders.reading import OrderColumns, order_columns
from clicklift.reduce.orders.statuses import unclear_orders, undoing
from clicklift.reduce.orders.values import currencies_in, currency_column, values
from clicklift.reduce.samples import sample_of
from clicklift.sources.ids import no_id, refuse_rounded
from clicklift.sources.tables import Table

# What became of a row.
COUNTED, VOID, REPEATED, IN_TWO_REGIONS = range(4)
_MOST_KINDS = 100


class Rows(NamedTuple):
    """`sql` gives each row's `who` (its region), `t`, `y` and `fate`, and the carried columns."""

    sql: str
    steps: Sequence[Step]
    found: OrderColumns


def feed_of(table: Table, form: Form, options: PanelOptions) -> Feed:
    """Take the columns that play no part."""
    free = [column for column in table.columns if column not in form]
    if not is_whole_takings(form):
        refunds = words.REFUND_NAME, words.REFUND_LIST_NAME
        free = [c for c in free if not any(one.fullmatch(fold(c.name)) for one in refunds)]
    sample = sample_of(replace(table, columns=free)) if free else {}
    return Feed(table, sample, form.outcome, filters_of(options.get("where")))


def require_one_currency(table: Table, currencies: Sequence[str]) -> None:
    if len(currencies) > 1:
        raise InputError(f"{table.name} mixes {listed(currencies)}. Use one currency.")


def repeats(table: Table, *columns: Column) -> bool:
    """Whether two rows have the same values in these columns, the first of which is filled."""
    keys = ", ".join([order_key(columns[0].text), *(column.sql for column in columns[1:])])
    return bool(
        table.engine.rows(
            f"SELECT 1 AS found FROM {table.sql} WHERE {columns[0].text} <> '' "
            f"GROUP BY {keys} HAVING count(*) > 1 LIMIT 1"
        )
    )


def _undoing(feed: Feed) -> dict[str, str]:
    """Return SQL for the rows whose kind of event is a refund, and for cancellations."""
    names = set(map(fold, (*words.KIND_NAMES, "type", "kind", "transaction type")))
    for column in (column for column in feed.sample if fold(column.name) in names):
        texts = [text for (text,) in feed.table.distinct([column], _MOST_KINDS)]
        if found := undoing(feed.table, column, texts):
            return found
    return {}


def _refuse_unpaid(feed: Feed) -> None:
    """Rows with no order id may be channels, and an unpaid channel is organic."""
    for column in feed.named(re.compile("(is)?paid")):
        unpaid = sorted(text for text in feed.sample[column] if label_key(text) in NO)
        if unpaid and not feed.is_filtered(column):
            raise unclear_orders(feed, column, unpaid)


def _checked(feed: Feed, columns: Mapping[str, str], carried: Sequence[str]) -> list[Step]:
    selected = ", ".join(f"{sql} AS {name}" for name, sql in columns.items())
    checked = (
        f"SELECT who, t, metric, value, item, {', '.join(carried)}, {lines.IS_REFUND} AS refund, "
        f"{lines.OWN_STANDING} AS standing, order_id FROM raw_orders"
    )
    return [
        Step("raw_orders", f"SELECT {selected} FROM {feed.table.sql}"),
        Step("checked_orders", checked),
    ]


def plain_rows(feed: Feed, own: Mapping[str, str], *, thorough: bool) -> Rows:
    """A region's sum for a date has no status, though part of it may have been given back."""
    worth = values(feed, thorough=thorough)
    column = currency_column(feed)
    codes = currencies_in(feed.table, column) if column else []
    unreadable = " OR ".join(worth.unreadable.values())
    columns = {**own, "y": worth.net, "fate": str(COUNTED), "unreadable": unreadable}
    selected = ", ".join(f"{sql} AS {name}" for name, sql in columns.items())
    found = OrderColumns({}, worth.unreadable, codes, [], worth.notes)
    return Rows(f"SELECT {selected} FROM {feed.table.sql}", [], found)


def order_rows(
    feed: Feed, form: Form, own: Mapping[str, str], *, sum_rows: bool, thorough: bool
) -> Rows:
    """`own` has SQL for a row's `who`, `t`, and whatever else is to be carried along."""
    several = form.order is not None and repeats(feed.table, form.order)
    keys = Keys(form.order, form.region, form.date) if several else None
    kinds = _undoing(feed)
    if form.order is None:
        _refuse_unpaid(feed)
    if kinds and form.order is None:  # a cancellation names no order, so its amount comes off
        kinds = {"refund": f"({' OR '.join(kinds.values())})"}
    found = order_columns(feed, keys, kinds, thorough=thorough)
    columns = {**lines.ABSENT, **found.sql, **own}
    if form.order and several:
        refuse_rounded(feed.table, form.order)
        order = columns["order_id"]
        shop = f" || '|' || {own['who']}" if sum_rows else ""  # each may number its own orders
        columns["order_id"] = f"CASE WHEN NOT ({no_id(order)}) THEN {order}{shop} END"
    carried = [*(name for name in own if name not in ("who", "t")), "unreadable"]
    steps = _checked(feed, columns, carried)

    def select(source: str, time: str, further: str, fates: dict[int, str]) -> str:
        y = "value" if form.outcome else f"CASE WHEN refund OR {further} THEN 0 ELSE 1 END"
        whens = " ".join(f"WHEN {test} THEN {fate}" for fate, test in fates.items())
        return (
            f"SELECT who, {time} AS t, {y} AS y, CASE {whens} ELSE {COUNTED} END AS fate, "
            f"{', '.join(carried)} FROM {source}"
        )

    sql = select("checked_orders WHERE order_id IS NULL", "t", "false", {VOID: lines.IS_VOID})
    if several:
        # An order's further rows may leave out its address.
        region = (
            "CASE WHEN who = '' THEN max(who) OVER (PARTITION BY metric, order_id) ELSE who END"
        )
        steps += lines.ranked_lines("checked_orders", found.sql, region, carried)
        fates = {VOID: "void", IN_TWO_REGIONS: lines.OF_ANOTHER}
        # --sum-rows adds up items that are alike, but never an order's total to itself.
        if form.outcome and (not sum_rows or found.repeats_totals):
            fates[REPEATED] = lines.is_repeat(found.sql)
        sql += f" UNION ALL {select('ranked_lines', lines.ORDER_TIME, 'later', fates)}"
    return Rows(sql, steps, found)
