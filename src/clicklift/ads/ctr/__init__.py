"""Each ad's likely click rate, and which ad is best.

The estimators are imported where they are used, so that a saved result loads without them.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Unpack

from clicklift.ads.ctr.describe import describe
from clicklift.ads.ctr.findings import RateFindings
from clicklift.ads.ctr.verdict import verdict
from clicklift.ads.exports.merging import added
from clicklift.ads.exports.report import AdReport
from clicklift.ads.forecast import Forecast, forecast_from
from clicklift.ads.inputs import currency_of, gather
from clicklift.ads.options import DataOptions, OrderOptions, RateOptions
from clicklift.ads.result import AdsResult, Prior
from clicklift.data.checks import Check
from clicklift.data.options import DEFAULT_LEVEL, DEFAULT_SEED, check_keywords, interval_level
from clicklift.data.plain import UNSAVED
from clicklift.errors import InputError
from clicklift.render.document import Document

# These follow from the counts. The other checks came from reading the report.
_CHECKS_OF_COUNTS = ("clicks_above_impressions", "no_impressions", "click_count", "dates")
_DATES_NOT_SAVED = (
    "A saved result does not hold the report's rows by date, so give the report itself to forecast."
)
_DATES_LOST = Check(
    "update",
    "warn",
    "The earlier dates are lost in this update, and with them day noise and which ads have stopped "
    "or fade. Give all the reports, with their dates, to ctr.",
)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ClickRates(RateFindings, AdsResult):
    """What `ctr` found. `ads[0]` and `ads["name"]` give one ad."""

    kind = "ctr"

    # For `update` and `forecast` alone: it has the rows by date, and saves fitting again.
    _fit: Any = field(default=None, metadata=UNSAVED)

    @property
    def verdict(self) -> str:
        return verdict(self)

    def document(self) -> Document:
        return describe(self, self.money_unit)

    def update(self, data: Any = None, **options: Unpack[DataOptions]) -> "ClickRates":
        """Add new counts, given as to `ctr`. The result is what one batch would give.

        Named counts go to the ads of those names, and may bring new ads. Others go in order.
        """
        check_keywords(options, DataOptions)
        later = gather(data, options)
        earlier = self._report(with_dates=later.dated is not None)
        if not later.named:
            if len(later) != len(earlier):
                raise InputError(
                    f"The new counts are for {len(later):,} ads, and the result has "
                    f"{len(earlier):,}. Give counts for each, or say which with names."
                )
            later = replace(later, names=earlier.names)
        both = added([earlier, later])
        if both.dated is None and not self.ads.where("running", None).all():
            both = replace(both, checks=tuple(dict.fromkeys((*both.checks, _DATES_LOST))))
        result = _estimate(both, self._stated(), self.baseline, self.level)
        return result.labelled(title=self.title, currency=self.currency)

    def forecast(
        self,
        *,
        level: float | None = None,
        seed: int = DEFAULT_SEED,
        **options: Unpack[OrderOptions],
    ) -> Forecast:
        """Forecast these ads. The options are those of `clicklift.forecast`."""
        check_keywords(options, OrderOptions)
        report, level = self._report(with_dates=True), self.level if level is None else level
        report = replace(report, currency=self.currency or "")
        result = forecast_from(report, self._stated(), options, level, seed, self._fit)
        return result.labelled(title=self.title, currency=self.currency)

    def _report(self, *, with_dates: bool) -> AdReport:
        if self._fit:
            report: AdReport = self._fit.report
            return report
        checks = tuple(check for check in self.checks if check.name not in _CHECKS_OF_COUNTS)
        # Release 0.1 did not say whether there were dates. Any report may have had them.
        dated = bool(checks) if self.dated is None else self.dated
        return AdReport(
            names=self.ads.names,
            clicks=self.ads.column("clicks"),
            impressions=self.ads.column("impressions"),
            spend=None if self.totals.spend is None else self.ads.column("spend"),
            date_problem=_DATES_NOT_SAVED if dated and with_dates else "",
            checks=checks,
        )

    def _stated(self) -> Prior | None:
        stated = self.prior_stated
        if stated is None:  # Unless one is stated, only a lone ad gets Jeffreys.
            several = sum(ad.raw_rate is not None for ad in self.ads) > 1
            stated = self.prior_source == "given" or (self.prior_source == "jeffreys" and several)
        return self.prior if stated else None


def ctr(
    data: Any = None,
    *,
    baseline: str | int | None = None,
    level: float = DEFAULT_LEVEL,
    title: str | None = None,
    currency: str | None = None,
    **options: Unpack[RateOptions],
) -> ClickRates:
    """Estimate each ad's click rate, its chance of being best, and the loss from choosing it.

    Parameters
    ----------
    data
        Counts as clicks/impressions, each with an optional name=; or an ad platform's exports.
    baseline
        An ad's name, or its counts as typed. Adds each other ad's chance of beating it.
    level
        The intervals' level.
    title, currency
        For the displays. See `Result.labelled`.

    Returns
    -------
    ClickRates
        `ads` has each ad's `rate`, `prob_best` and `expected_loss`. `best` names an ad only where
        the data separate it from the rest. With dates, rates are as they are now, and each ad
        has `running` and `fading`.

    Notes
    -----
    `data` may also be a frame, or what `read_report` returned. Leave it out to give `clicks`,
    `impressions` and `spend` as numbers or arrays. `baseline` may be a position, from 0.

    Examples
    --------
    >>> round(cl.ctr(clicks=4, impressions=5).ads[0].rate.median, 2)
    0.78
    >>> cl.ctr(["old=100/1000", "new=135/1000"]).best
    'new'
    """
    from clicklift.ads.models.click_rates import stated_prior

    check_keywords(options, RateOptions)
    stated, level = stated_prior(options), interval_level(level)
    report = gather(data, options)
    result = _estimate(report, stated, baseline, level)
    return result.labelled(title=title, currency=currency_of(report, currency))


def _estimate(
    report: AdReport, stated: Prior | None, baseline: str | int | None, level: float
) -> ClickRates:
    from clicklift.ads.ctr.estimate import rank_ads
    from clicklift.ads.models.click_rates import fit_rates

    fit = fit_rates(report, stated)
    return ClickRates(**vars(rank_ads(fit, baseline, level)), _fit=fit)
