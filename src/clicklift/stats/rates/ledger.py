"""From rows of spend and outcomes to each ad's yield in the coming days."""

from typing import NamedTuple, Self

import numpy as np

from clicklift.data.arrays import Bools, Floats, Ints
from clicklift.stats.rates.daily import WEEK, Daily, running
from clicklift.stats.rates.drift import Start, look_ahead
from clicklift.stats.rates.gamma_pool import Pool
from clicklift.stats.rates.history import History, in_periods, pays_per_impression, price_scatter
from clicklift.stats.rates.mixture import normalised
from clicklift.stats.rates.series import EventCounts
from clicklift.stats.rates.yields import Yields

LONGEST_PERIOD = 31 / 28  # over the usual one
_DRIFT = 0.12  # in a day, before the report says otherwise
_UNSEEN_DRIFT = 0.2**2  # of a week against the average, where there are no dates to show it
_SINCE_LONG = 0.5**2  # of an ad that has no recent days
_RECENT, _LEAST_DATES, _LEAST_EVENTS = 5 * WEEK, 8, 20
_POWERS = np.array([0, 0.5, 1])
_POWER_PRIOR = np.array([0.25, 0.45, 0.3])
_BORROWED = 2  # clicks or conversions: what the account's figure counts for, beside an ad's own


class Ledger(NamedTuple):
    """A cell for each ad and date with exposure. An undated report is one date."""

    cells: Daily
    rows: Bools  # those of the report whose ad has any exposure
    cell: Ints  # of each of these

    @classmethod
    def of(cls, ad: Ints, day: Ints, exposure: Floats, ads: int) -> Self:
        """What comes on a day with no exposure goes to the ad's last day with some."""
        rows = np.bincount(ad, exposure, ads)[ad] > 0
        ad, day, exposure = ad[rows], day[rows], exposure[rows]
        first, span = day.min(), np.ptp(day) + 1
        keys = ad * span + (day - first)
        paid = np.unique(keys[exposure > 0])
        owner, date = np.divmod(paid, span)
        cell = np.maximum(np.searchsorted(paid, keys, "right") - 1, np.searchsorted(owner, ad))
        summed, last = np.bincount(cell, exposure).astype(float), date.max()
        return cls(
            Daily(owner, last - date, 0 * summed, summed, ads, int(first + last)), rows, cell
        )

    def daily(self, events: Floats) -> Daily:
        """Refunds can make a day's value negative. Such a day is evened out over the ad's rest."""
        summed = np.bincount(self.cell, events[self.rows]).astype(float)
        gains, cells = np.maximum(summed, 0), self.cells
        kept = np.maximum(cells.by_ad(summed), 0) / (cells.by_ad(gains) + 1e-300)
        return cells._replace(events=gains * kept[cells.ad])

    @property
    def running(self) -> Bools:
        cells = self.cells
        return running(cells) if len(cells.ages) > 1 else cells.by_ad(cells.exposure) > 0

    def last_week(self, period: float, last_days: int = 0) -> Floats:
        """Each ad's exposure in a week at its latest pace, or all of it if there is one date.

        `last_days` are those that the last date stands for, if it may be only a part of a period.
        """
        cells, ages = self.cells, self.cells.ages
        if len(ages) < 2:
            return cells.by_ad(cells.exposure)
        last = last_days or period
        wanted = max(WEEK - last, 0)
        # Each earlier period that reaches into the week counts whole.
        ends = ages[1:] - np.minimum(np.diff(ages), int(period * LONGEST_PERIOD))
        earlier = ages[1:][ends < wanted].max(initial=int(min(wanted, ages[-1])))
        return cells.by_ad(cells.exposure * (cells.age <= earlier)) * (WEEK / (earlier + last))

    def paces(self, period: float, last_days: int = 0) -> tuple[Floats, Floats]:
        """Return each ad's exposure for a day in its quietest week, and in its busiest."""
        cells, length = self.cells, int(max(WEEK, period))
        number = (cells.age + period // 2).astype(np.int64) // length  # months differ in length
        weeks, week = np.unique(number * cells.ads + cells.ad, return_inverse=True)
        whole = np.where(cells.age == 0, period / (last_days or period), 1)
        sums, ad = np.bincount(week, whole * cells.exposure), weeks % cells.ads
        least, most = np.full(cells.ads, np.inf), np.zeros(cells.ads)
        np.minimum.at(least, ad, sums / length)
        np.maximum.at(most, ad, sums / (np.bincount(week) * period))
        return least, most


def price_lumps(bought: Daily, impressions: Daily | None) -> float:
    """Return the variance by chance of what a spend buys, over its mean.

    It is small where those units are what is paid for. Clicks that come of `impressions` that are
    paid for are a plain count.
    """
    shown = (impressions or bought).events
    history = History.of(
        bought.ad, -bought.age, np.array([bought.events, shown, bought.exposure]), bought.ads
    )
    if history is None or (impressions and pays_per_impression(history)):
        return 1
    paid = history.clicks > 0
    units = history.clicks[paid]
    return price_scatter(history.panel.take(paid), np.log(history.spend[paid] / units), units)


def per_click(daily: Daily, half_life: float = np.inf) -> Floats:
    """Return each ad's exposure for a click, where the events are clicks."""
    weights = 0.5 ** ((daily.age - daily.newest[daily.ad]) / half_life)
    clicks, exposure = daily.by_ad(weights * daily.events), daily.by_ad(weights * daily.exposure)
    usual = exposure.sum() / max(clicks.sum(), 1)
    return np.asarray((exposure + _BORROWED * usual) / (clicks + _BORROWED))


def head_start(conversions: Daily, clicks: Daily) -> Floats:
    """Cheap clicks promise cheap conversions, as far as the account bears that out."""
    if not clicks.events.any():
        return np.ones(clicks.ads)
    events, exposure = (conversions.by_ad(one) for one in conversions[2:4])
    cheapness = 1 / per_click(clicks)
    cheapness /= np.median(cheapness)
    evidence = [Pool.of(events, exposure * cheapness**power).evidence for power in _POWERS]
    return np.asarray(cheapness ** (normalised(evidence + np.log(_POWER_PRIOR)) @ _POWERS))


def value_lumps(values: Daily, conversions: Daily) -> Floats:
    """Return the variance by chance of each ad's value over its mean: a conversion's, and more."""
    value, count = values.by_ad(values.events), values.by_ad(conversions.events)
    usual = value.sum() / max(count.sum(), 1)
    seen = (conversions.events > 0) & (value > 0)[values.ad]
    events, ad = conversions.events[seen], values.ad[seen]
    misses = values.events[seen] / events * (count[ad] / value[ad]) - 1
    # Until rows show otherwise, values vary as much as their mean.
    scatter = (events @ misses**2 + _BORROWED) / (len(ad) - len(np.unique(ad)) + _BORROWED)
    return np.asarray(
        (value + _BORROWED * usual) / (count + _BORROWED) * (1 + np.minimum(scatter, 4))
    )


class Outlooks(NamedTuple):
    past: Yields  # over all of each ad's days
    coming: Yields

    def where(self, chosen: Bools, others: "Outlooks") -> "Outlooks":
        return Outlooks(*(a.where(chosen, b) for a, b in zip(self, others, strict=True)))


def recent(daily: Daily) -> Bools:
    """Mark the last five weeks, or as far back as it takes to hold some events.

    Older days may be of other offers or other tracking, and made real forecasts worse.
    """
    if len(ages := daily.ages) < 2:
        return daily.age >= 0
    enough = np.searchsorted(np.bincount(daily.age, daily.events).cumsum(), _LEAST_EVENTS)
    return np.asarray(daily.age <= max(_RECENT - 1, ages[:_LEAST_DATES][-1], enough))


def _summary(pool: Pool, level: Floats, own: Floats, shared: Floats, floor: Floats) -> Yields:
    """An ad that leans on the pool shares the doubt about the pool's mean."""
    leaning = min(pool.doubt, 1) * np.minimum(own / pool.variances, 1) ** 2
    own = np.maximum(own - leaning, own / 2)
    return Yields(np.exp(level), own, shared + leaning, floor, np.ones(len(level)))


def _on_average(daily: Daily) -> Yields:
    whole = EventCounts(daily.by_ad(daily.events), daily.by_ad(daily.exposure))
    pool, unseen = Pool.of(*whole), np.full(daily.ads, _UNSEEN_DRIFT)
    level, variance, _ = whole.update(np.full(daily.ads, np.log(pool.mean)), pool.variances)
    return _summary(pool, level, variance + unseen / 2, unseen / 2, unseen)


def _followed(daily: Daily, days: float, fall: Floats) -> Yields:
    if np.bincount(daily.ad).max() < 2:
        return _on_average(daily)
    pool = Pool.of(daily.by_ad(daily.events), daily.by_ad(daily.exposure))
    panel, counts, period = in_periods(daily.ad, -daily.age, np.array(daily[2:4]), daily.ads)
    start = Start(float(np.log(pool.mean)), pool.variances, _DRIFT)
    outlook = look_ahead(panel, EventCounts(*counts), start, days, period)
    own, shared, to_come = outlook.falling(fall, days)
    # A Gamma with the log's variance as its own would pile up at zero, after a wild week.
    common = np.sqrt(1 + 2 * shared.mean_variance) - 1
    floor = to_come + np.minimum(shared.variance, common)
    return _summary(pool, own.mean + shared.mean, own.mean_variance, common, floor)


def yields_of(
    daily: Daily,
    days: float,
    lumps: Floats | float = 1,
    head_starts: Floats | float = 1,
    fall: Floats | float = 0,
) -> Outlooks:
    """Pool the ads, and follow each through its recent days. Events count in `lumps`."""
    ones = np.ones(daily.ads)
    daily = daily._replace(
        events=daily.events / (lumps * ones)[daily.ad],
        exposure=daily.exposure * (head_starts / lumps * ones)[daily.ad],
    )
    rows, past = recent(daily), _on_average(daily)
    long_gone = (daily.by_ad(rows) == 0) & (daily.by_ad(~rows) > 0)
    coming = past.widened(_SINCE_LONG).where(
        long_gone, _followed(daily.take(rows), days, fall * ones)
    )
    return Outlooks(*(one.times(head_starts)._replace(lump=lumps * ones) for one in (past, coming)))
