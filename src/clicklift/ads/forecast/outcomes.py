"""What forecasts from a spend and from impressions share: conversions, drift and curves."""

from typing import NamedTuple

import numpy as np

from clicklift.ads.exports.report import AdReport
from clicklift.ads.models.conversions import Account, converting, lag_checks
from clicklift.ads.models.kinds import Kinds
from clicklift.ads.options import CountingOptions
from clicklift.ads.result import Density
from clicklift.data.arrays import Floats
from clicklift.data.checks import Check
from clicklift.data.estimates import Estimate
from clicklift.errors import InputError
from clicklift.parse.headers import quoted
from clicklift.stats.quantiles import interval_probabilities
from clicklift.stats.rates.yields import Yields

_ENOUGH_PERIODS = 7
_BINS = 160


class Outcomes(NamedTuple):
    """By the names of the forecast's figures."""

    ads: dict[str, Floats]
    total: dict[str, Estimate]
    expected: dict[str, Yields]  # of the total
    checks: list[Check]

    def add(self, key: str, each: Floats, total: Floats, expected: Yields | None = None) -> None:
        self.ads[key], self.total[key] = each, Estimate(*total[0].tolist())
        if expected is not None:
            self.expected[key] = expected

    def add_count(self, key: str, each: Yields, level: float) -> None:
        wanted, total = interval_probabilities(level), each.total()
        self.add(key, each.count_quantiles(wanted), total.count_quantiles(wanted), total)

    def draws(self, size: int, seed: int) -> dict[str, Floats]:
        """Each figure is drawn on its own."""
        rng = np.random.default_rng(seed)
        found = {key: one.draw(size, rng) for key, one in self.expected.items()}
        return {
            key: one if key == "conversion_value" else one.round() for key, one in found.items()
        }


def conversions_of(
    account: Account,
    plan: Floats,
    days: int,
    level: float,
    options: CountingOptions,
    doubt: Floats | float = 0,
) -> Outcomes:
    """Forecast conversions and their value, or else say why not. `doubt` is added variance."""
    found, cells = Outcomes({}, {}, {}, []), account.ledger.cells
    try:
        kinds = Kinds.of(account.report, cells.by_ad(cells.exposure), options.get("result"))
    except InputError as error:
        if options.get("result") or options.get("conversion_lag") is not None:
            raise
        return found._replace(checks=[Check("conversions", "not_checked", str(error))])
    alike = np.array([kind in (None, kinds.name) for kind in kinds.of_each])
    fitted = converting(account, kinds._replace(others=[]), days, options)
    counts = fitted.conversions.coming.times(plan * alike).widened(doubt)
    found.add_count("conversions", counts, level)
    if fitted.value:
        values, wanted = (
            fitted.value.coming.times(plan * alike).widened(doubt),
            interval_probabilities(level),
        )
        each = values.amount_quantiles(wanted, counts.chance_of_none)
        total = values.total().amount_quantiles(wanted, counts.total().chance_of_none)
        found.add("conversion_value", each, total, values.total())
    found.ads["expected_conversions"] = counts.mean
    for figures in found.ads.values():
        figures[~alike] = np.nan
    name = kinds.name or account.report.conversions_column
    which = "" if name.lower() in ("", "conversions") else f" ({quoted(name)})"
    message = f"Conversions{which} are those that the platform will claim."
    read = Check("conversions", "pass", f"{message} The ads may cause fewer.")
    return found._replace(checks=[read, *kinds.checks, *lag_checks(fitted)])


def drift_check(report: AdReport, period_days: float | None, days: int) -> Check:
    if period_days is None or report.dated is None:
        message = (
            "Drift is left out: this takes rates and prices to stay as they were, so real results "
            "will miss the intervals more often. A report with a row for each ad and day adds it; "
            "--by and --date name those columns."
        )
        return Check("drift", "warn", message)
    dates = np.unique(report.dated.day)
    message = f"Drift is learnt from {len(dates):,} dates, {report.period}."
    if len(dates) < _ENOUGH_PERIODS:
        message += " That is few, so the intervals also lean on how much ads usually drift."
    elif days > 2 * (np.ptp(dates) + period_days):
        message += f" That is short for a forecast of {days} days: it cannot show slower changes."
    else:
        return Check("drift", "pass", message)
    return Check("drift", "warn", message)


def density(draws: Floats) -> Density:
    """Smooth a histogram of the draws. A few possible values stay apart, as peaks."""
    low, first, third, high = np.quantile(draws, [0.002, 0.25, 0.75, 0.995])
    span = high - low or abs(high) or 1
    start = low - span / 20
    edges = np.linspace(max(start, 0) if low >= 0 else start, high + span / 20, _BINS + 1)
    few = len(np.unique(draws[:2000])) < 15
    width = 1 if few else max((third - first) / 8 / (edges[1] - edges[0]), 1.5)
    kernel = np.exp(-((np.arange(1 - _BINS // 2, _BINS // 2) / width) ** 2) / 2)
    smoothed = np.convolve(np.histogram(draws, edges, density=True)[0], kernel, "same")
    return Density.of((edges[:-1] + edges[1:]) / 2, smoothed / kernel.sum())


def require_dates(report: AdReport) -> None:
    if report.date_problem:
        raise InputError(f"{report.date_problem} A forecast needs the dates to learn drift.")


def given_prices(**prices: Floats | None) -> dict[str, float | None]:
    """Keep those that were given, as None where they differ by ad."""
    given = {key: one for key, one in prices.items() if one is not None}
    return {key: None if np.ptp(one) else float(one[0]) for key, one in given.items()}
