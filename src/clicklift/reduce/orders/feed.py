"""A table whose rows may be orders, and the usual names of its columns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from clicklift.engines.columns import Column
from clicklift.parse.headers import fold
from clicklift.reduce.filters import Condition, Filter, values_asked_for
from clicklift.reduce.orders import words
from clicklift.reduce.samples import Sample, short_name
from clicklift.sources.tables import Table

ORDER_NAMES = (
    *("order_id", "transaction_id", "order number", "order no", "purchase id"),
    *("invoice id", "invoice no", "amazon order id"),
)
ORDER_TIME_NAMES = tuple(
    name + zone
    for name in (
        *("order date", "created at", "ordered at", "created date", "date created", "created"),
        *("purchase date", "transaction date", "invoice date", "paid at", "date", "timestamp"),
    )
    for zone in ("", " utc", " gmt")
)
# Square's `Net Sales` leaves out a refund of part of a payment, and `Total Collected` does not.
TOTAL_NAMES = (
    *("order total", "total", "current total price", "total price", "grand total"),
    *("grand total base", "order total amount", "total amount"),
    *("order total inc tax", "order amount", "total collected", "net sales"),
)
_IN_CURRENCY = re.compile(rf"(.+?)[ _(\[]+(?:in )?\s*({words.CURRENCIES})\s*[)\]]?", re.I)


class Feed(NamedTuple):
    table: Table  # the rows that the filters keep
    sample: Sample  # of the columns that play no other part
    value: Column | None
    filters: Sequence[Filter] = ()

    def named(self, pattern: re.Pattern[str]) -> list[Column]:
        return [column for column in self.sample if pattern.fullmatch(short_name(column))]

    def asked(self, column: Column) -> set[str]:
        return values_asked_for(column, self.filters)

    def is_filtered(self, column: Column) -> bool:
        return fold(column.name) in [fold(chosen.column) for chosen in self.filters]

    @property
    def by_item(self) -> bool:
        """Whether the value's name says that it is an item's, and not a whole order's."""
        return bool(self.value and words.ITEM_VALUE_NAME.search(short_name(self.value)))


def name_and_currency(heading: str) -> tuple[str, str]:
    """`Spend (EUR)` is `spend`."""
    found = _IN_CURRENCY.fullmatch(heading.strip()[:200])
    return (fold(found[1]), found[2].upper()) if found else (fold(heading), "")


def in_any_currency(table: Table, usual: Sequence[str]) -> list[str]:
    """Return the usual names, each followed by the table's headings that add a currency to it."""
    bare = {heading: name_and_currency(heading)[0] for heading in table.header}
    return [one for name in usual for one in (name, *(h for h in bare if bare[h] == fold(name)))]


def is_shopifys(table: Table) -> bool:
    """Then `Name` is the order, whose further rows hold only an item."""
    return any(short_name(c) in ("lineitemname", "lineitemquantity") for c in table.columns)


def order_column(table: Table, chosen: str | None = None) -> Column | None:
    names = ("name", *ORDER_NAMES) if is_shopifys(table) else ORDER_NAMES
    return table.find("--order-id", names, chosen)


def order_key(text: str) -> str:
    """A shop writes `#5000` in its export of orders, and `5000` in that of refunds."""
    return f"replace({text}, '#', '')"


def first_rows(table: Table, value: Column | None, order: Column | None) -> list[Condition]:
    """Return the condition that drops an order's further rows, if they add nothing to its value."""
    # An ad server's conversions have a `Line Item Name` too, and no order.
    if not (value and order and is_shopifys(table)) or words.ITEM_VALUE_NAME.search(
        short_name(value)
    ):
        return []
    filled = f"trim(coalesce({value.text}, '')) <> ''"
    return [Condition("conversions_item", "the rule that an order counts once", value, filled)]
