"""How to read each row of orders: its value, its item, and whether it stands."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from clicklift.engines.columns import Column
from clicklift.parse.headers import quoted
from clicklift.parse.words import YES
from clicklift.reduce.orders import words
from clicklift.reduce.orders.feed import Feed, is_shopifys, order_key
from clicklift.reduce.orders.items import Items, Keys, items
from clicklift.reduce.orders.statuses import statuses
from clicklift.reduce.orders.values import Values, refund_column, values
from clicklift.reduce.samples import short_name
from clicklift.sources.ids import tidy_ids


class OrderColumns(NamedTuple):
    sql: Mapping[str, str]  # for each that the table has of `lines.ABSENT`, and `twins`
    unreadable: Mapping[Column, str]
    currencies: Sequence[str]
    used: Sequence[Column]
    notes: Sequence[str]
    repeats_totals: bool = False  # on each of an order's items


def _without(feed: Feed, columns: Sequence[Column]) -> Feed:
    return feed._replace(sample={c: seen for c, seen in feed.sample.items() if c not in columns})


def _flagged_refunds(feed: Feed, flag: Column, keys: Keys | None) -> str | None:
    """Beside amounts given back, the flag marks their orders, unless those have other rows."""
    table = feed.table
    flagged = f"coalesce({table.engine.says(flag.text, YES)}, false)"
    if not refund_column(feed):
        return flagged
    if feed.by_item or not (keys and keys.order_id):
        return None
    both = f"count(CASE WHEN {flagged} THEN 1 END) BETWEEN 1 AND count(*) - 1"
    sql = f"SELECT 1 AS one FROM {table.sql} GROUP BY {order_key(keys.order_id.text)} HAVING {both}"
    return flagged if table.engine.rows(f"{sql} LIMIT 1") else None


def order_columns(
    feed: Feed, keys: Keys | None, kinds: Mapping[str, str], *, thorough: bool = True
) -> OrderColumns:
    """With no `keys`, each row is an order of its own.

    `kinds` may have SQL for a row's `metric`, and for its being a `refund` or a `cancellation`.
    The caller must refuse order ids that are `rounded`.
    """
    sql = {name: kinds.get(name) for name in ("refund", "metric")}
    if flags := [] if sql["refund"] else feed.named(words.REFUND_ROW_NAME)[:1]:
        sql["refund"], feed = _flagged_refunds(feed, flags[0], keys), _without(feed, flags)
    # An item that was sent back does not end an order that has a status and a total of its own.
    has_total = feed.value and not feed.by_item and "total" in short_name(feed.value)
    stands_alone = (has_total and feed.named(words.STATUS_NAME)) or is_shopifys(feed.table)
    of_items = feed.named(words.ITEM_STATUS_NAME) if stands_alone else []
    worth = values(feed, sql["refund"], thorough=thorough) if feed.value else Values("", "", {}, [])
    found, parts = statuses(_without(feed, of_items), worth.partly_refunded), Items()
    if feed.value:
        rest = _without(feed, found.columns)
        parts = items(rest, keys, worth.gross, kinds.get("metric", "0")) if keys else parts
        sql |= {"value": worth.net, "unreadable": " OR ".join(worth.unreadable.values())}
    if keys and keys.order_id:
        order = tidy_ids(feed.table, keys.order_id)
        sql["order_id"] = order.text if order.numeric else order_key(order.text)
    by_item = bool(parts.columns)
    # An order's refund may stand beside one of its items, and exceed it.
    ended = [kinds.get("cancellation"), None if by_item else worth.all_refunded]
    sql |= {"item": parts.sql, "standing": found.sql(list(filter(None, ended)), by_item=by_item)}
    if feed.value and feed.named(words.ITEM_NAME):
        sql["twins"] = "true" if words.TILL_VALUE_NAME.fullmatch(short_name(feed.value)) else None
    notes = list(worth.notes)
    if feed.value and parts.repeats_totals:
        notes.append(
            f"{quoted(feed.value.name)} is the same on each of an order's items, so it was taken "
            "for the order's total and counted once."
        )
    return OrderColumns(
        {name: one for name, one in sql.items() if one},
        worth.unreadable,
        found.currencies,
        [*flags, *found.columns, *worth.unreadable, *parts.columns],
        notes,
        parts.repeats_totals,
    )
