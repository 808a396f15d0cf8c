"""What an order is worth: its price and quantity, what was given back, and its currency."""

import re
from collections.abc import Collection, Mapping
from functools import partial
from itertools import chain
from typing import NamedTuple

from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError
from clicklift.parse.headers import quoted
from clicklift.parse.words import NO, NULLS, YES, is_null
from clicklift.reduce.filters import has
from clicklift.reduce.orders import words
from clicklift.reduce.orders.feed import Feed
from clicklift.reduce.samples import short_name
from clicklift.sources.amounts import Amount, amount
from clicklift.sources.tables import Table

_MOST_CURRENCIES = 200
_MOST_LISTED = 8  # refunds in one cell
_MOST_REFUNDS = 20  # of one order. A greater number that equals its value is an amount


class Values(NamedTuple):
    """SQL for a row."""

    net: str  # below 0 for a row that is a refund
    gross: str  # what was paid for it, or NULL on a refund's own row
    unreadable: Mapping[Column, str]
    notes: list[str]
    beyond_refunds: str | None = None  # the value less its refund, which may be below 0
    partly_refunded: str | None = None

    @property
    def all_refunded(self) -> str | None:
        return self.beyond_refunds and f"{self.beyond_refunds} <= 0"


def any_amount(table: Table, condition: str) -> bool:
    """Whether a row's amounts meet a condition. A warehouse's look holds only their shapes."""
    return bool(table.engine.rows(f"SELECT 1 AS one FROM {table.sql} WHERE {condition} LIMIT 1"))


def _unit_of(column: Column) -> str:
    found = words.CONVERTED_VALUE_NAME.search(column.name)
    return found[2].lower() if found else ""


def _holds_money(feed: Feed, column: Column) -> bool:
    """`refunded` may be a yes, a no or a date, and `refunds` their number."""
    if short_name(column) in ("refund", "refunded"):
        answer = feed.table.engine.says(column.text, {*YES, *NO, *NULLS})
        undated = f"replace({column.text}, '/', '-') NOT LIKE '%-%-%'"
        return feed.table.has_row(f"NOT ({answer}) AND {undated}", [column])
    if not short_name(column).endswith("s"):
        return True
    try:
        given = f"abs({amount(feed.table, column).value})"
        paid = amount(feed.table, feed.value).value if feed.value else given
    except InputError:
        return False
    all_of_it = f"{given} > {_MOST_REFUNDS} AND {given} = {paid}"
    return any_amount(feed.table, f"{given} <> floor({given}) OR ({all_of_it})")


def refund_column(feed: Feed) -> Column | None:
    """Return the column of amounts given back. One in dollars goes with a value in dollars."""
    unit = _unit_of(feed.value) if feed.value else ""
    named = sorted(feed.named(words.REFUND_NAME), key=lambda column: _unit_of(column) != unit)
    lists = (c for c in feed.named(words.REFUND_LIST_NAME) if _lists_amounts(feed.table, c))
    return next(chain((column for column in named if _holds_money(feed, column)), lists), None)


def _lists_amounts(table: Table, column: Column) -> bool:
    return table.has_row(f"{column.text} LIKE 'amount:%'", [column])


def _amount(table: Table, column: Column) -> Amount:
    """WebToffee lists an order's refunds, as `amount:5|reason:Late|date:2026-03-02;amount:...`."""
    if not words.REFUND_LIST_NAME.fullmatch(short_name(column)):
        return amount(table, column)
    engine = table.engine
    text = engine.substitute(column.text, "amount:|[|]reason:[^|]*[|]date:[^;]*", "")
    padded = f"({text} || '{';0' * _MOST_LISTED}')"
    each = [
        engine.substitute(padded, f"^([^;]*;){{{n}}}([^;]*).*$", r"\2") for n in range(_MOST_LISTED)
    ]
    total = " + ".join(f"TRY_CAST({one} AS DOUBLE)" for one in each)
    fits = engine.matches(text, f"[0-9.]+(;[0-9.]+){{0,{_MOST_LISTED - 1}}}")
    return Amount(f"CASE WHEN {fits} THEN {total} END", f"coalesce({column.text}, '') = ''")


def _unread_refunds(feed: Feed) -> list[str]:
    return [
        f"{quoted(column.name)} was not used, so revenue may include what was given back."
        for column in feed.named(words.UNREAD_REFUND_NAME)
        if any(re.search("[1-9]", text) for text in feed.sample[column])
    ]


def _quantity(feed: Feed, name: str) -> Column | None:
    """Amazon's `item-price` is that of the whole quantity."""
    is_for_one = words.UNIT_PRICE_NAME.fullmatch(name) and not has(feed.table, "amazon order id")
    return next(iter(feed.named(words.QUANTITY_NAME)), None) if is_for_one else None


def _cents(table: Table, value: Column) -> str | None:
    """Stripe's own tables, known by `livemode`, count in cents. Return SQL for so many to one."""
    currency = table.find("the currency", ["currency"])
    if not (currency and has(table, "livemode") and short_name(value).startswith("amount")):
        return None
    if value.kind is Kind.FLOAT or any_amount(table, f"{value.text} LIKE '%.%'"):
        return None
    whole = ", ".join(map(table.engine.literal, words.WHOLE_CURRENCIES))
    return f"CASE WHEN upper({currency.text}) IN ({whole}) THEN 1 ELSE 100 END"


def values(feed: Feed, is_refund: str | None = None, *, thorough: bool = True) -> Values:
    """`is_refund` is SQL for the rows whose kind of event makes them a refund."""
    assert feed.value is not None
    name = short_name(feed.value)
    is_net, quantity = words.NET_VALUE_NAME.search(name), _quantity(feed, name)
    refunded = None if is_net else refund_column(feed)
    read = {
        column: feed.table.settle(partial(_amount, column=column), thorough=thorough)
        for column in (feed.value, refunded, quantity)
        if column
    }
    value, beyond_refunds, partly_refunded = read[feed.value].value, None, None
    notes = [] if refunded or is_net else _unread_refunds(feed)
    if quantity:
        value = f"{value} * coalesce({read[quantity].value}, 1)"
        notes.append(f"A row's value is {quoted(feed.value.name)} times {quoted(quantity.name)}.")
    back = f"-abs({value})"
    gross = f"CASE WHEN NOT ({is_refund}) THEN {value} END" if is_refund else value
    if refunded:
        given = f"abs({read[refunded].value})"
        back = f"coalesce(-nullif({given}, 0), {back})"
        beyond_refunds = f"CASE WHEN {value} > 0 THEN {value} - {given} END"
        if not feed.by_item:
            partly_refunded = f"coalesce({given} > 0 AND {given} < {value}, false)"
        value = (
            f"CASE WHEN {value} > 0 THEN greatest({value} - coalesce({given}, 0), 0) "
            f"WHEN {given} > 0 THEN -{given} ELSE {value} END"
        )
        notes.append(f"Revenue is net of {quoted(refunded.name)}.")
    if is_refund:
        value = f"CASE WHEN {is_refund} THEN {back} ELSE {value} END"
    if cents := _cents(feed.table, feed.value):
        value = f"({value}) / ({cents})"
        notes.append(f"{quoted(feed.value.name)} was read in cents, as Stripe keeps it.")
    unreadable = {column: one.unreadable for column, one in read.items()}
    return Values(value, gross, unreadable, notes, beyond_refunds, partly_refunded)


def currency_column(feed: Feed) -> Column | None:
    """Return the column that says which currency each value is in, unless its name does."""
    if feed.value is None or _unit_of(feed.value):
        return None
    named = sorted(feed.named(words.CURRENCY_NAME), key=lambda column: len(short_name(column)))
    for column in [*named, *feed.sample]:
        texts = feed.sample[column]
        codes = list(filter(words.CURRENCY.fullmatch, texts))
        if 2 * len(codes) >= len(texts) > 0 or (column in named and _has_names(column, texts)):
            return column
    return None


def _has_names(column: Column, texts: Collection[str]) -> bool:
    """Whether a column that is named for currencies says which, in codes that are not known."""
    if words.CURRENCY_NUMBER_NAME.fullmatch(short_name(column)):
        return not any("." in text for text in texts)
    other = any(re.search(r"\d", text) or text.lower() in YES | NO for text in texts)
    return column.kind in (Kind.TEXT, Kind.OTHER) and not other


def currencies_among(texts: Collection[str]) -> list[str]:
    return sorted({text.strip().upper() for text in texts if not is_null(text)})


def currencies_in(table: Table, column: Column) -> list[str]:
    return currencies_among([text for (text,) in table.distinct([column], _MOST_CURRENCIES)])
