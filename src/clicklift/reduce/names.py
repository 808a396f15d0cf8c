"""The usual names of columns: a user table's, what ads cost, and those that name a customer."""

import re

from clicklift.data.cells import ARM_TOTALS
from clicklift.engines.columns import Column
from clicklift.parse.headers import fold
from clicklift.reduce.arms import ARM_NAMES
from clicklift.reduce.filters import has
from clicklift.sources.ids import ID_NAMES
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
# A user table's columns, by their part.
USUAL = {
    "arm": ARM_NAMES,
    "converted": (
        *("converted", "conversion", "is converted", "has converted", "converter", "convert"),
        *("purchased", "purchase", "bought"),
    ),
    "clicked": ("clicked", "click", "is clicked", "has clicked", "clicker", "clicked ad"),
    "users": ("users", "n users", "num users", "user count", "number of users"),
    "exposed": ("exposed", "exposure", "is exposed"),
    "converted_before": ("converted_before",),
    "entry_day": ("entry_day", "entry date"),
    "conversion_day": ("conversion_day",),
    "revenue": ("revenue",),
    "revenue_squared": ("revenue_squared",),
    "orders": ("orders",),
    "orders_squared": ("orders_squared",),
    **{name: (name,) for name in ARM_TOTALS},
}
# What a GROUP BY leaves when nobody names its count. Beside an id they mean something else.
BARE_COUNT = re.compile(
    r"n|cnt|count(star|1|all)?|users?(cnt|count)|(unique)?visitors|participants|samplesize"
    r"|(n|num|numberof|total|unique|count(distinct|of)?)user(s|id)?"
)
USUAL_COSTS = {
    "spend": AD_COST_NAMES,
    "ads_shown": (
        *("impressions", "n impressions", "num impressions", "impression count"),
        *("ad impressions", "total impressions", "total ads", "ads seen", "ads shown"),
    ),
}
# Beside a number of users, these say how many of them converted.
CONVERTER_COUNTS = (
    *("converters", "converted users", "n converters", "num converters", "n converted"),
    *("buyers", "purchasers"),
)
CONVERSION_COUNTS = ("conversions",)  # and this may
NOT_OF_USERS = re.compile(r"(order|transaction|invoice)(id|no|number)|converters|buyers|purchasers")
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


def has_id(table: Table) -> bool:
    return any(has(table, name) for name in (*ID_NAMES, "id"))
