"""From an order of impressions to its clicks, their price, and the rest of a forecast."""

from typing import NamedTuple

import numpy as np

from clicklift.ads.forecast.findings import AdForecast, ForecastFindings, ForecastTotal, PriceSource
from clicklift.ads.forecast.outcomes import (
    Outcomes,
    conversions_of,
    density,
    drift_check,
    given_prices,
    require_dates,
)
from clicklift.ads.forecast.plan import Order
from clicklift.ads.models.click_rates import Fit, rows_by_date
from clicklift.ads.models.conversions import Account, require_small
from clicklift.ads.options import CountingOptions
from clicklift.ads.result import Items, spread_over
from clicklift.data.arrays import Bools, Floats
from clicklift.data.checks import Check
from clicklift.data.estimates import Estimate
from clicklift.errors import InputError
from clicklift.stats.quantiles import interval, interval_probabilities
from clicklift.stats.rates.belief import Belief
from clicklift.stats.rates.drift import Outlook
from clicklift.stats.rates.history import History, pays_per_impression, price_outlook, rate_outlook
from clicklift.stats.rates.predictive import click_quantiles, money_intervals
from clicklift.stats.rates.totals import Basket, draw_totals, for_total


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


def _per_ad(clicks: Floats, order: Order, prices: Prices | None, level: float) -> dict[str, Floats]:
    found, value, nothing = {"clicks": clicks}, order.value_per_click, np.zeros(len(clicks))
    earned = {} if value is None else {"revenue": clicks * value[:, None]}
    if prices is None:
        return found | earned
    paid = (prices.typical, nothing)
    if not prices.per_click:
        paid = nothing, prices.typical * order.impressions
    reach = prices.logs.whole.reach((1 + level) / 2) if prices.logs.own.variance.any() else nothing
    cost, profit = money_intervals(clicks, *paid, reach, nothing if value is None else value)
    return found | {"cost": cost} | earned | ({"profit": profit} if earned else {})


def _basket(
    fit: Fit, order: Order, drifting: Outlook | None, prices: Prices | None, expected: Floats
) -> Basket:
    nothing = np.zeros(len(expected))
    rates, shift = fit.rates, Belief.certain(np.zeros(1))
    if drifting is not None:
        own, shift, _ = for_total(drifting, expected)
        rates = own.as_rates()
    prices = prices or Prices.fixed("cpc", nothing)
    logs = prices.logs
    if logs.own.variance.any():
        logs = for_total(
            logs, prices.typical * (expected if prices.per_click else order.impressions)
        )
    values = nothing if order.value_per_click is None else order.value_per_click
    return Basket(order.impressions, rates, shift, logs, prices.per_click, values)


def _total(
    order: Order, per_ad: dict[str, Floats], draws: dict[str, Floats], level: float
) -> ForecastTotal:
    """A lone ad's own figures are its total, with no error from the draws."""
    lone = len(order.impressions) == 1
    found = {
        key: Estimate(*(ads if lone else interval(draws[key][None], level))[0].tolist())
        for key, ads in per_ad.items()
    }
    over_budget = profit = None
    if order.budget is not None:
        # A cost that equals the budget does not pass it, whatever the rounding.
        over_budget = float((draws["cost"] > order.budget * (1 + 1e-9) + 1e-12).mean())
    if "profit" in draws:
        profit = float((draws["profit"] > 1e-9 * draws["cost"]).mean())
    return ForecastTotal(
        next_impressions=int(order.impressions.sum()),
        clicks=found["clicks"],
        cost=found.get("cost"),
        revenue=found.get("revenue"),
        profit=found.get("profit"),
        prob_over_budget=over_budget,
        prob_profit=profit,
    )


def _running(fit: Fit) -> Bools:
    found = np.ones(len(fit.possible), bool)
    found[fit.possible] = fit.now is None or fit.now.running
    return found


def _outcomes(fit: Fit, order: Order, level: float, options: CountingOptions) -> Outcomes:
    report, found = fit.report, Outcomes({}, {}, {}, [])
    shown = order.impressions * fit.possible
    asked = options.get("result") or options.get("conversion_lag") is not None
    if asked or (report.conversions is not None and report.impressions.any()):
        found = conversions_of(
            Account.of(report, by_spend=False), shown, order.days, level, options
        )
    each = np.repeat(order.impressions[:, None], 3, axis=1)
    found.add("impressions", each, np.full((1, 3), shown.sum()))
    return found


def predict(
    fit: Fit, asked: Order, level: float, seed: int, options: CountingOptions
) -> tuple[ForecastFindings, dict[str, Floats]]:
    """Return the figures, and the simulated totals behind them."""
    require_dates(fit.report)
    if fit.report.dated:
        require_small(fit.report)
    running = _running(fit)
    asked = asked._replace(impressions=asked.impressions * (running | (not asked.alike)))
    order, days, rows = (
        asked.of_ads(fit.possible),
        asked.days,
        rows_by_date(fit.report, fit.possible),
    )
    history = rows and History.of(rows.ad, rows.day, rows.counts[:3], fit.rates.ads)
    drifting = history and rate_outlook(history, fit.prior.mixture, fit.prior_variances, days)
    if drifting and fit.now:
        drifting = drifting.falling(fit.now.fall, days)
    rates = fit.rates if drifting is None else drifting.whole.as_rates()
    expected = order.impressions * rates.moments()[0]
    prices = prices_for(fit, order, history, expected, days)
    checks = [*fit.checks, drift_check(fit.report, history and history.period_days, days)]
    if prices is None:
        message = "There is no price, so no cost. Give --cpc or --cpm"
        problem = fit.report.spend_problem
        message += f". {problem}" if problem else ", or a report with its spend."
        if order.budget is not None:
            raise InputError(f"--budget needs a cost. {message}")
        checks.append(Check("price", "not_checked", message))
    clicks = click_quantiles(rates, order.impressions, interval_probabilities(level))
    per_ad = _per_ad(clicks, order, prices, level)
    clicked, cost, revenue = draw_totals(_basket(fit, order, drifting, prices, expected), seed)
    drawn = {"clicks": clicked, "cost": cost, "revenue": revenue, "profit": revenue - cost}
    draws = {key: drawn[key] for key in per_ad}
    columns = {"name": fit.report.names, "next_impressions": asked.impressions.astype(np.int64)}
    figures = {key: spread_over(values, fit.possible) for key, values in per_ad.items()}
    total, source = _total(order, per_ad, draws, level), prices.source if prices else None
    states = {"running": fit.now and running.tolist()}
    outcomes = _outcomes(fit, asked, level, options)
    figures |= outcomes.ads
    total = total._replace(**outcomes.total)  # type: ignore[arg-type]
    draws |= outcomes.draws(len(clicked), seed)
    findings = ForecastFindings(
        level=level,
        seed=seed,
        prior=fit.prior.shapes,
        prior_source=fit.prior.source,
        price_source=source,
        drift=history is not None,
        days=None if history is None else days,
        budget=order.budget,
        total=total,
        checks=(*checks, *outcomes.checks),
        ads=Items(AdForecast, columns | {"clicks": None, "cost": None} | figures | states),
        prices=given_prices(cpc=asked.cpc, cpm=asked.cpm, value_per_click=asked.value_per_click),
        period=fit.report.period,
        densities={key: density(draws[key]) for key in total.charted(source)},
    )
    return findings, draws
