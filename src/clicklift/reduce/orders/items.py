"""Whether the rows of one order are its items, which add up, or each repeat its total."""

from collections.abc import Sequence
from typing import NamedTuple

from clicklift.engines.columns import Column
from clicklift.reduce.orders import words
from clicklift.reduce.orders.feed import Feed, order_key
from clicklift.reduce.samples import short_name

_MOST_COLUMNS = 20


class Keys(NamedTuple):
    """What the rows of one order share. With no id, an order is one buyer's at one time."""

    order_id: Column | None
    buyer: Column
    time: Column


class Items(NamedTuple):
    columns: Sequence[Column] = ()  # that tell an order's items apart
    sql: str | None = None  # for a row's item
    repeats_totals: bool = False


def _joined(columns: Sequence[Column]) -> str:
    return " || '|' || ".join(f"coalesce({column.text}, '')" for column in columns)


def items(feed: Feed, keys: Keys, value: str, metric: str) -> Items:
    """Some exports repeat the order's total on each item's row. Then no order's rows differ."""
    named = feed.named(words.ITEM_NAME)
    others = [
        column
        for column in feed.sample
        if not (feed.is_filtered(column) or words.BOOKKEEPING_NAME.search(short_name(column)))
    ]
    columns = others[:_MOST_COLUMNS] if keys.order_id else []
    if named:
        columns = [*named, *feed.named(words.ITEM_DETAIL_NAME)]
    if not columns:
        return Items()
    order = f"nullif({order_key(keys.order_id.text)}, '')" if keys.order_id else "NULL"
    key = f"coalesce({order}, {_joined([keys.buyer, keys.time])})"
    key += "" if named else f", {keys.time.text}"
    item = _joined(columns)
    orders = (
        f"SELECT {metric} AS metric, CASE WHEN min({value}) <> max({value}) THEN 1 END AS varied "
        f"FROM {feed.table.sql} WHERE {value} > 0 GROUP BY 1, {key} "
        f"HAVING min({item}) <> max({item})"
    )
    found = feed.table.engine.rows(
        "SELECT metric, count(*) AS n, count(varied) AS varied "
        f"FROM ({orders}) AS orders GROUP BY metric ORDER BY metric"
    )
    by_name = named and feed.by_item
    itemised = [str(own) for own, several, varied in found if by_name or varied > several / 10]
    repeats_totals = bool(named) and len(itemised) < len(found)
    if not itemised:
        return Items(repeats_totals=repeats_totals)
    sql = f"CASE WHEN {metric} IN ({', '.join(itemised)}) THEN {item} ELSE '' END"
    return Items(columns, sql, repeats_totals)
