"""What the next spend or impressions will bring.

The estimators are imported where they are used, so that a saved result loads without them.
"""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Unpack

from clicklift.ads.exports.report import AdReport
from clicklift.ads.forecast.describe import describe, verdict
from clicklift.ads.forecast.findings import ForecastFindings
from clicklift.ads.forecast.plan import Order, Spending
from clicklift.ads.inputs import currency_of, gather
from clicklift.ads.options import ForecastOptions, OrderOptions
from clicklift.ads.result import AdsResult, Prior
from clicklift.data.arrays import Floats
from clicklift.data.options import (
    DEFAULT_LEVEL,
    DEFAULT_SEED,
    check_keywords,
    interval_level,
    random_seed,
)
from clicklift.data.plain import UNSAVED
from clicklift.errors import ClickliftError, InputError
from clicklift.render.document import Document

if TYPE_CHECKING:
    from clicklift.ads.models.click_rates import Fit


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Forecast(ForecastFindings, AdsResult):
    """What `forecast` found. `ads[0]` and `ads["name"]` give one ad, and `total` all of them."""

    kind = "forecast"

    _draws: dict[str, Floats] | None = field(default=None, metadata=UNSAVED)

    @property
    def draws(self) -> dict[str, Floats]:
        """Simulated totals, by the names in `total`. They are not saved."""
        if self._draws is None:
            raise ClickliftError(
                f"A saved forecast has no draws. Forecast again with seed={self.seed} to get them."
            )
        return self._draws

    @property
    def verdict(self) -> str:
        return verdict(self, self.money_unit)

    def document(self) -> Document:
        return describe(self, self.money_unit)


def forecast(
    data: Any = None,
    *,
    level: float = DEFAULT_LEVEL,
    seed: int = DEFAULT_SEED,
    title: str | None = None,
    currency: str | None = None,
    **options: Unpack[ForecastOptions],
) -> Forecast:
    """Forecast what the next spend or impressions will bring, for each ad and in total.

    A report with a row for each ad and day shows how rates and prices drift, and the forecast
    allows for that.

    Parameters
    ----------
    data
        Counts as clicks/impressions, each with an optional name=; or an ad platform's exports.
    level
        The intervals' level.
    seed
        For the simulated totals. Each ad's own figures need no draws.
    title, currency
        For the displays. See `Result.labelled`.

    Returns
    -------
    Forecast
        `total` and each of `ads` have `impressions` and `clicks`; with prices `cost`, `revenue` and
        `profit`; and where the report has them, `conversions` and `conversion_value`.

    Notes
    -----
    The ads may be given in any way that `ctr` takes. `next_impressions`, `cpc`, `cpm` and
    `value_per_click` each take one number for every ad, a list in the ads' order, or a mapping
    from their names. `next_spend` takes a total, a list or a mapping.

    Examples
    --------
    >>> cl.forecast("20/20000", next_impressions=1000).total.clicks
    Estimate(median=1.0, low=0.0, high=3.0)
    """
    from clicklift.ads.models.click_rates import stated_prior

    check_keywords(options, ForecastOptions)
    stated = stated_prior(options)
    report = gather(data, options, costs_only=options.get("next_impressions") is None)
    report = replace(report, currency=currency_of(report, currency) or "")
    result = forecast_from(report, stated, options, level, seed)
    return result.labelled(title=title, currency=report.currency)


def forecast_from(
    report: AdReport,
    stated: Prior | None,
    options: OrderOptions,
    level: float,
    seed: int,
    fit: "Fit | None" = None,
) -> Forecast:
    from clicklift.ads.forecast.by_impressions import predict
    from clicklift.ads.forecast.by_spend import predict_from_spend
    from clicklift.ads.models.click_rates import fit_rates

    level, seed = interval_level(level), random_seed(seed)
    if options.get("next_impressions") is not None:
        order = Order.of(report, options)
        findings, draws = predict(fit or fit_rates(report, stated), order, level, seed, options)
    elif stated is None:
        spending = Spending.of(report, options)
        findings, draws = predict_from_spend(report, spending, level, seed, options)
    else:
        raise InputError("A prior is of the click rate, so it needs --next-impressions.")
    return Forecast(**vars(findings), _draws=draws)
