"""Which columns hold the regions, the dates and the outcome."""

import re
from typing import NamedTuple

from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.geo.cells import Cells
from clicklift.geo.options import PanelOptions
from clicklift.parse.headers import fold, listed, quoted
from clicklift.parse.layout import IsHeader
from clicklift.parse.spellings import spelling_of
from clicklift.reduce.arms import ARM_NAMES
from clicklift.reduce.orders.feed import (
    ORDER_TIME_NAMES,
    TOTAL_NAMES,
    in_any_currency,
    name_and_currency,
    order_column,
)
from clicklift.sources.tables import Table, has_columns

_PLACES = (
    *("region", "geo", "market", "dma", "location", "store", "metro", "area", "territory"),
    *("state", "province", "city", "county", "country", "postcode", "zip"),
)
REGION_NAMES = tuple(place + end for place in _PLACES for end in ("", " name", " id", " code"))
_ADDRESS = re.compile(
    rf"(?=.*(billing|shipping|address)).*({'|'.join(_PLACES)}|postal)(code|name)?(billing|shipping)?"
)
DATE_NAMES = (
    *("date", "order date", "timestamp", "created at", "ordered at", "paid at", "datetime"),
    *("week start", "week starting", "week ending", "week end", "week ended", "week ending date"),
    *("period end", "period ending", "month end", "month ending", "day", "week", "month"),
    *("quarter", "year", "period", "time", *ORDER_TIME_NAMES),
)
_AMOUNTS = (
    *("outcome", "revenue", "sales", "total collected", "net sales", "total sales"),
    *("weekly sales", "amount", "order value", "order total", "value", *TOTAL_NAMES),
    *("response", "y", "kpi"),
)
_COUNTS = ("conversions", "orders", "purchases", "transactions", "signups", "installs", "units")
_SPEND_NAMES = ("spend", "ad spend", "media spend", "ad cost", "amount spent", "cost")
_ONLY_MONEY = re.compile("revenue|price|profit|margin|gmv|turnover|income|(order|sales)value")
_MONEY = re.compile(f"{_ONLY_MONEY.pattern}|sales|amount|value|total")
_NAMELESS = ("", "index", "unnamed0")
_NO_UNIT = {"outcome", "response", "y", "kpi"}


class Form(NamedTuple):
    """A table with a row for each region and date, or for each order."""

    region: Column
    date: Column
    outcome: Column | None  # orders with no amount are counted
    spend: Column | None
    arm: Column | None
    order: Column | None


class WideForm(NamedTuple):
    """A row for each date and a column for each region, or the other way round."""

    key: Column
    others: list[Column]
    by_date: bool


def header_test(options: PanelOptions) -> IsHeader:
    """A line above the table may give one of these names too, as in `Market,Germany`."""
    has_date = has_columns([options.get("date") or "date", *DATE_NAMES])
    has_region = has_columns([options.get("region") or "region", *REGION_NAMES])

    def is_header(row: list[str]) -> bool:
        found = has_date(row) + has_region(row)
        return found == 2 or (found == 1 and sum(bool(cell.strip()) for cell in row) > 2)

    return is_header


def _require_one_currency(table: Table, outcome: Column, spend: Column) -> None:
    currencies = {name_and_currency(column.name)[1] for column in (outcome, spend)}
    if sum(currency.isalpha() for currency in currencies) > 1:
        raise InputError(
            f"{table.name} has {quoted(outcome.name)} and {quoted(spend.name)}. Use one currency."
        )


def may_be_a_count(cells: Cells) -> bool:
    """Whole numbers under a name such as `sales` or `outcome` are as likely units as money."""
    name, currency = name_and_currency(cells.outcome)
    plainly_money = cells.has_currency or currency or _ONLY_MONEY.search(name)
    return is_money(cells.outcome) and not (plainly_money or (cells.outcomes % 1 > 0).any())


def is_money(outcome: str) -> bool:
    """Whether a column's name leaves it fair to set the outcome against spend."""
    name = name_and_currency(outcome)[0]
    counted = not name.endswith("value") and any(word in name for word in (*_COUNTS, "volume"))
    return name in _NO_UNIT or (_MONEY.search(name) is not None and not counted)


def is_whole_takings(form: Form) -> bool:
    """Whether refunds come off the outcome. One such as `new_customer_sales` is only a part."""
    if form.outcome is None or not is_money(form.outcome.name):
        return False
    name = name_and_currency(form.outcome.name)[0].removeprefix("gross")
    return form.order is not None or name in {*map(fold, _AMOUNTS), "subtotal", "gmv"} - _NO_UNIT


def _wide_form(table: Table, date: Column | None, region: Column | None) -> WideForm | None:
    first = table.columns[0]
    dated = [one for one in table.columns if spelling_of(one.name, any_clock=True)]
    if date is None and len(dated) > 2:
        return WideForm(region or first, dated, by_date=False)
    date = date or (first if fold(first.name) in _NAMELESS else None)
    unwanted = {*_NAMELESS, *map(fold, DATE_NAMES)}
    regions = [one for one in table.columns if one != date and fold(one.name) not in unwanted]
    # A wide table may well have a total, but a measure's name shows a long one.
    measures = set(map(fold, (*_AMOUNTS, *_COUNTS, *_SPEND_NAMES))) - {"total"}
    is_long = (
        region
        or len(regions) < 3
        or any(name_and_currency(one.name)[0] in measures for one in regions)
    )
    return None if is_long or date is None else WideForm(date, regions, by_date=True)


def _refuse_addresses(table: Table, region: Column | None) -> None:
    """Ads reach buyers where they live. A shop's `Location` is empty for orders from the web."""
    addresses = [name for name in table.header if _ADDRESS.fullmatch(fold(name))]
    if addresses and (region is None or fold(region.name) == "location"):
        raise InputError(
            f"{table.name}: say with --region which column holds the places by which the ads were "
            f"bought. It has {listed([*addresses, *([region.name] if region else [])])}."
        )


def other_places(table: Table, region: Column) -> str:
    """A table's `Region` may be a few large ones, beside its states or cities."""
    names = [
        column.name
        for column in table.columns
        if column != region and any(fold(column.name).startswith(place) for place in _PLACES)
    ]
    hint = f" The regions are those of {quoted(region.name)}: --region can name {listed(names)}."
    return hint if names else ""


def find_form(table: Table, options: PanelOptions) -> Form | WideForm:
    # A column `weekend` says yes or no, and would pass for `week_end`.
    has_weekend = {"weekend", "Weekend"}.intersection(table.header)
    names = [name for name in DATE_NAMES if not (has_weekend and name == "week end")]
    date = table.find("--date", names, options.get("date")) or table.find("--date", DATE_NAMES)
    region = table.find("--region", REGION_NAMES, options.get("region"))
    order = order_column(table)
    if options.get("outcome") is None and not order and (wide := _wide_form(table, date, region)):
        return wide
    date, outcomes = date or table.require("--date", DATE_NAMES), (*_AMOUNTS, *_COUNTS)
    if options.get("region") is None:
        _refuse_addresses(table, region)
    region = region or table.require("--region", REGION_NAMES)
    outcome = table.find("--outcome", in_any_currency(table, outcomes), options.get("outcome"))
    spend = table.find(
        "--spend-column", in_any_currency(table, _SPEND_NAMES), options.get("spend_column")
    )
    arm = table.find("the arm", ARM_NAMES)
    rest = [one for one in table.columns if one not in (region, date, spend, arm, order)]
    if outcome is None and (rest or not (order or options.get("sum_rows"))):
        outcome = table.require("--outcome", outcomes)
    if outcome and spend:
        _require_one_currency(table, outcome, spend)
    if outcome == order:
        outcome = None
    return Form(region, date, outcome, spend, arm, order)
