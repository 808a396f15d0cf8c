"""The names of a column of what the ads cost. `spend` alone is often what the customer spent."""

# This may be the cost of goods, so it counts only where it goes with ads and not with purchases.
BARE_COST = "cost"
AD_COST_NAMES = (
    *(
        f"{what} {cost}{currency}"
        for what in ("ad", "ads", "media", "advertising", "impression")
        for cost in ("spend", "cost")
        for currency in ("", " usd", " eur", " gbp")
    ),
    BARE_COST,
)
