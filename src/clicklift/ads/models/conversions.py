"""A report's conversions and their value for each unit of spend, for `cpa` and `forecast`."""

from typing import NamedTuple

import numpy as np

from clicklift.ads.exports.report import AdReport
from clicklift.ads.models.kinds import Kinds
from clicklift.ads.options import CountingOptions
from clicklift.data.arrays import Bools, Floats
from clicklift.data.checks import Check
from clicklift.data.options import number
from clicklift.errors import InputError
from clicklift.parse.headers import counted
from clicklift.stats.rates.daily import WEEK, Daily, period_of
from clicklift.stats.rates.lag import Lag
from clicklift.stats.rates.ledger import (
    LONGEST_PERIOD,
    Ledger,
    Outlooks,
    head_start,
    recent,
    value_lumps,
    yields_of,
)
from clicklift.stats.rates.present import present
from clicklift.stats.rates.yields import Yields

MOST_ADS, MOST_AD_DAYS = 250_000, 1_000_000
_LONGEST_LAG = 90  # days
_CUT_SHORT = 0.75
# Costs move in steps, with offers and auctions, which the chance in a day's few conversions hides.
# Large real ads moved by 18% from week to week, where their daily rows had shown 8%.
_LEAST_MOVE = 0.15**2


def require_small(report: AdReport) -> None:
    """Following each ad through its days costs far more than reading them."""
    fix = "Export fewer days, or group the ads with --by."
    if len(report) > MOST_ADS:
        raise InputError(f"There are {len(report):,} ads, and the limit is {MOST_ADS:,}. {fix}")
    if (rows := report.dated) and len(rows.ad) > MOST_AD_DAYS:
        days = 1 + np.count_nonzero(np.diff(np.sort(rows.ad * 100_000 + rows.day)))
        if days > MOST_AD_DAYS:
            raise InputError(
                f"The ads have {days:,} days between them, and the limit is {MOST_AD_DAYS:,}. {fix}"
            )


class Account(NamedTuple):
    """The report's figures by ad and date, against its spend or its impressions."""

    report: AdReport
    ledger: Ledger

    @classmethod
    def of(cls, report: AdReport, *, by_spend: bool = True) -> "Account":
        require_small(report)
        if by_spend and report.spend is None:
            raise InputError(
                report.spend_problem
                or "There is no spend. Give a report with it, or name its column with --spend."
            )
        totals = report.spend if by_spend else report.impressions.astype(float)
        assert totals is not None
        if not totals.any():
            raise InputError("Nothing was spent on any ad, so there is no cost to learn from.")
        if report.dated is None:
            ads = np.arange(len(report))
            return cls(report, Ledger.of(ads, 0 * ads, totals, len(report)))
        ad, day, counts = report.dated
        return cls(report, Ledger.of(ad, day, counts[2 if by_spend else 1], len(report)))

    @property
    def dated(self) -> bool:
        return len(self.ledger.cells.ages) > 1

    @property
    def period(self) -> float:
        """The days in a whole period. A short export may start and end in the middle of one."""
        return self.report.period_days or (period_of(self.ledger.cells.ages) if self.dated else 1)

    @property
    def last_days(self) -> int:
        """How many days the last date stands for, or zero if the report does not say."""
        cells, end = self.ledger.cells, self.report.last_day
        if end is None or not self.dated:
            return 0
        days = end - cells.last_day + 1
        return days if 0 < days <= self.period * LONGEST_PERIOD else int(self.period)

    @property
    def last_week(self) -> Floats:
        return self.ledger.last_week(self.period, self.last_days)

    @property
    def pace_checks(self) -> list[Check]:
        """An export by week or month mostly ends in the middle of one."""
        cells = self.ledger.cells
        if self.last_days or (period := self.period) < WEEK:
            return []
        last, before = np.bincount(cells.age, cells.exposure)[cells.ages[:2]]
        message = (
            f"The last date has {last / before:.0%} of the spend of the one before. It is taken as "
            f"a whole {period:.0f} days, so if the export ends sooner, a week's spend is too low. "
            "Export a row for each day, or only whole periods."
        )
        return [Check("last_period", "warn", message)] if last < _CUT_SHORT * before else []

    def daily(self, figure: str) -> Daily:
        report = self.report
        if report.dated is None:
            return self.ledger.daily(getattr(report, figure))
        rows = dict(zip(("clicks", "impressions"), report.dated.counts, strict=False))
        rows |= {"conversions": report.dated_conversions, "conversion_value": report.dated_value}
        return self.ledger.daily(rows[figure])


class Converting(NamedTuple):
    """An entry an ad, which means nothing for one of a kind with no conversions."""

    conversions: Outlooks
    value: Outlooks | None
    claims: tuple[Daily, Daily | None]  # conversions and their value, against settled exposure
    fading: Bools
    settled: Floats  # exposure, less the share whose conversions have yet to arrive
    to_come: float  # conversions
    arrived: Floats  # the share of conversions that is in, by age in days


def _lag(conversions: Daily, stated: float | None) -> Lag:
    if len(conversions.ages) < 2:
        return Lag(np.ones(1), np.ones((1, conversions.age.max() + 1)))
    return Lag.learnt(conversions) if stated is None else Lag.stated(conversions, stated)


def _of_one_kind(account: Account, ads: Bools, days: float, lag_days: float | None) -> Converting:
    rows = ads[account.ledger.cells.ad]
    booked, clicks = (account.daily(figure).take(rows) for figure in ("conversions", "clicks"))
    lag = _lag(booked, lag_days)
    arrived, doubt = lag.shares, lag.doubt(booked)
    conversions = booked._replace(exposure=booked.exposure * arrived[booked.age])
    fading, fall = np.zeros(len(ads), bool), np.zeros(len(ads))
    if np.bincount(booked.ad).max() > 1:
        now = present(conversions, trials=False)
        fading, fall = now.fading & account.ledger.running, now.fall
    lately = recent(conversions)
    head_starts = head_start(conversions.take(lately), clicks.take(lately))

    def outlooks(daily: Daily, lumps: Floats | float, starts: Floats) -> Outlooks:
        past, coming = yields_of(daily, days, lumps, starts, fall)
        return Outlooks(past, coming.moving_by(_LEAST_MOVE).widened(doubt))

    found, value, values = outlooks(conversions, 1, head_starts), None, None
    if account.report.conversion_value is not None:
        values = conversions._replace(events=account.daily("conversion_value").events[rows])
        if values.events.any():
            lately |= not values.events[lately].any()
            lumps = value_lumps(values.take(lately), conversions.take(lately))
            value = outlooks(values, lumps, head_starts)
    settled = conversions.by_ad(conversions.exposure)
    to_come = found.coming.mean @ (booked.by_ad(booked.exposure) - settled)
    return Converting(found, value, (conversions, values), fading, settled, float(to_come), arrived)


def converting(account: Account, kinds: Kinds, days: float, options: CountingOptions) -> Converting:
    """Estimate the kind of conversion that matters, and each other kind apart from it."""
    lag_days = options.get("conversion_lag")
    if lag_days is not None:
        lag_days = number(lag_days, "conversion_lag", low=0, high=_LONGEST_LAG)
        if lag_days and not account.dated:
            raise InputError("--conversion-lag needs a report with a row for each ad and day.")
    found = _of_one_kind(account, kinds.counted, days, lag_days)
    for ads in kinds.others:
        other = _of_one_kind(account, ads, days, lag_days)
        found = found._replace(
            conversions=other.conversions.where(ads, found.conversions),
            fading=found.fading | other.fading,
        )
    return found


def as_they_are(outlooks: Outlooks, running: Bools) -> Yields:
    """A stopped ad has no present, so it is given as it was while it ran."""
    return outlooks.coming.where(running, outlooks.past)


def lag_checks(found: Converting) -> list[Check]:
    if found.to_come < 1:
        return []
    message = (
        "Conversions may arrive late, so the last days count for less: about "
        f"{counted(round(found.to_come), 'more conversion')} may be still to come."
    )
    silent = int((found.arrived < 0.1).sum())
    if found.arrived[:WEEK].mean() > 0.7 and not silent:
        return [Check("late_conversions", "pass", message)]
    if silent:
        message += f" The last {counted(silent, 'day')} had next to none, so check the tracking."
    message += " If none are, the ads have got worse: give --conversion-lag 0."
    return [Check("late_conversions", "warn", message)]
