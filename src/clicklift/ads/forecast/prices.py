"""The price of the impressions that are ordered, with drift where the report can show it."""

from typing import NamedTuple

import numpy as np

from clicklift.ads.forecast.findings import PriceSource
from clicklift.ads.forecast.plan import Order
from clicklift.ads.models.click_rates import Fit
from clicklift.data.arrays import Floats
from clicklift.stats.rates.belief import Belief
from clicklift.stats.rates.drift import Outlook
from clicklift.stats.rates.history import History, pays_per_impression, price_outlook


class Prices(NamedTuple):
    """Each ad's price of one click or one impression."""

    source: PriceSource
    typical: Floats
    logs: Outlook

    @property
    def per_click(self) -> bool:
        return self.source.endswith("cpc")

    @classmethod
    def fixed(cls, source: PriceSource, prices: Floats) -> "Prices":
        logs = Belief.certain(np.log(np.maximum(prices, 1e-300)))
        return cls(source, prices, Outlook(logs, Belief.certain(np.zeros(1))))


def _report_averages(fit: Fit, spend: Floats) -> Prices:
    """An ad with no clicks has no cost per click of its own, and gets the report's."""
    clicks = fit.report.clicks[fit.possible]
    if not clicks.any():
        shown = max(fit.report.impressions[fit.possible].sum(), 1)
        return Prices.fixed("report_cpm", np.full(len(spend), spend.sum() / shown))
    own = spend / np.maximum(clicks, 1)
    return Prices.fixed("report_cpc", np.where(clicks > 0, own, spend.sum() / clicks.sum()))


def prices_for(
    fit: Fit, order: Order, history: History | None, expected_clicks: Floats, days: int
) -> Prices | None:
    """Return the price that was given, or else the report's own. None if there is neither."""
    if order.cpc is not None:
        return Prices.fixed("cpc", order.cpc)
    if order.cpm is not None:
        return Prices.fixed("cpm", order.cpm / 1000)
    if fit.report.spend is None or not fit.report.spend[fit.possible].any():
        return None
    if history is not None:
        source: PriceSource = "report_cpc"
        units, coming = history.clicks, expected_clicks
        if pays_per_impression(history):
            source, units, coming = "report_cpm", history.impressions, order.impressions
        if logs := price_outlook(history, units, coming, days):
            return Prices(source, np.exp(logs.own.mean + logs.shared.mean), logs)
    return _report_averages(fit, fit.report.spend[fit.possible])
