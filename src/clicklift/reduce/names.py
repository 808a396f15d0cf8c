"""The usual names of columns that several readers look for: customers, and what ads cost."""

import re

from clicklift.engines.columns import Column
from clicklift.parse.headers import fold
from clicklift.sources.tables import Table

# This may be the cost of goods, so it counts only where it goes with ads and not with purchases.
BARE_COST = "cost"
# `spend` alone is often what the customer spent.
AD_COST_NAMES = (
    *(
        f"{what} {cost}{currency}"
        for what in ("ad", "ads", "media", "advertising", "impression")
        for cost in ("spend", "cost")
        for currency in ("", " usd", " eur", " gbp")
    ),
    BARE_COST,
)
_EMAIL = re.compile(
    r"(customer|billing|buyer|purchaser|user|contact|client|member|subscriber|order|primary)?"
    r"email(address)?(billing)?"
)


def is_email(heading: str) -> bool:
    """Whether a column holds the customer's own address, and not a seller's or a recipient's."""
    return _EMAIL.fullmatch(fold(heading)) is not None


def platform_id(table: Table) -> Column | None:
    """Return a column such as `Square Customer ID`, if there is just one."""
    found = [column for column in table.columns if fold(column.name).endswith("customerid")]
    return found[0] if len(found) == 1 else None
