"""What `forecast` finds, as plain data."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from clicklift.ads.result import Density, Items, Prior, PriorSource
from clicklift.data.checks import Check
from clicklift.data.estimates import Estimate

PriceSource = Literal["cpc", "cpm", "report_cpc", "report_cpm"]
SpendSource = Literal["total", "each", "last_week"]


class AdForecast(NamedTuple):
    name: str
    next_impressions: int | None
    clicks: Estimate | None
    cost: Estimate | None
    revenue: Estimate | None = None
    profit: Estimate | None = None
    next_spend: float | None = None  # if it is given, `next_impressions` is only their median
    impressions: Estimate | None = None
    conversions: Estimate | None = None
    expected_conversions: float | None = None  # their mean, which says more of a small ad
    conversion_value: Estimate | None = None
    running: bool | None = None
    unusual_plan: bool | None = None  # far outside what the ad has spent


class ForecastTotal(NamedTuple):
    """What needs a price, a budget or a value per click is None without it."""

    next_impressions: int | None
    clicks: Estimate | None  # None, like the impressions, if the report has none
    cost: Estimate | None
    revenue: Estimate | None
    profit: Estimate | None
    prob_over_budget: float | None
    prob_profit: float | None
    next_spend: float | None = None
    impressions: Estimate | None = None
    conversions: Estimate | None = None
    conversion_value: Estimate | None = None

    @property
    def estimates(self) -> dict[str, Estimate]:
        """Those that are known, but for the plan itself."""
        keys = ["clicks", "conversions", "conversion_value", "revenue", "profit"]
        keys.insert(*((1, "cost") if self.next_spend is None else (0, "impressions")))
        return {key: one for key in keys if (one := getattr(self, key)) is not None}

    def charted(self, price_source: PriceSource | None) -> list[str]:
        """Name the totals that are worth a chart. At a fixed CPM the cost does not vary."""
        varying = ["profit"] if price_source == "cpm" else ["cost", "profit"]
        if self.next_spend is not None:
            varying = ["conversions", "profit"]
        plainest = "clicks" if self.clicks else "impressions"
        return [key for key in varying if key in self.estimates] or [plainest]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ForecastFindings:
    """The fields with defaults are missing from files that release 0.1 saved."""

    level: float
    seed: int
    prior: Prior | None
    prior_source: PriorSource
    price_source: PriceSource | None
    drift: bool
    days: int | None  # None where drift is left out
    budget: float | None
    total: ForecastTotal
    checks: tuple[Check, ...]
    ads: Items[AdForecast]
    # The cpc, cpm and value_per_click that were given; None where they differ by ad.
    prices: dict[str, float | None] = field(default_factory=dict)
    densities: dict[str, Density] = field(default_factory=dict)  # of the charted totals
    period: str | None = None  # the report's first and last date
    spend_source: SpendSource | None = None  # None where impressions were given
