"""Events and exposure by ad and day: which ads still run, and how much the days disagree.

Events may be clicks or conversions, and fractional. Exposure may be impressions or spend.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import special

from clicklift.data.arrays import Bools, Floats, Ints

WEEK = 7
_LONG_WEEKEND = 3  # days; a shorter silence is no stop
_TRICKLE = 1e-3  # of an ad's usual day: platforms book stray impressions long after a stop
_BORROWED_DAYS = 2  # what the other ads' day noise counts for, beside an ad's own days
_LONGEST_MEMORY = 0.6  # past this, noise is a change
_USUAL_MEMORY, _MEMORY_DAYS = 0.45, 22  # what is expected, and the days that this counts for
_TELLING = 50  # events in a day; past this, a larger ad shows its noise no better
_HEAVIEST = 25.0  # events; no ad counts toward the account's day for more than this
_FREEDOMS = np.geomspace(_BORROWED_DAYS, 256, 22)


def period_of(days: Ints) -> float:
    """Return the usual step between sorted dates. A report may skip some, or start mid-week."""
    return float(np.quantile(np.diff(days), 0.5, method="lower"))


class Daily(NamedTuple):
    """A row an ad and date, in that order. `age` is in days before the last date with exposure."""

    ad: Ints
    age: Ints
    events: Floats
    exposure: Floats
    ads: int
    last_day: int

    @classmethod
    def of(cls, ad: Ints, day: Ints, events: Floats, exposure: Floats, ads: int) -> Self | None:
        """Add up the rows of each ad and day. None if no ad has exposure on two dates."""
        first, span = day.min(), np.ptp(day) + 1
        cells, cell = np.unique(ad * span + (day - first), return_inverse=True)
        events, exposure = (np.bincount(cell, one).astype(float) for one in (events, exposure))
        exposed = exposure > 0
        ad, day = np.divmod(cells[exposed], span)
        if np.bincount(ad, minlength=1).max() < 2:
            return None
        last = day.max()
        return cls(ad, last - day, events[exposed], exposure[exposed], ads, int(first + last))

    def take(self, rows: Bools) -> "Daily":
        return Daily(
            self.ad[rows], self.age[rows], self.events[rows], self.exposure[rows], *self[4:]
        )

    def by_ad(self, values: Floats | Bools) -> Floats:
        return np.bincount(self.ad, values, self.ads).astype(float)

    @property
    def ages(self) -> Ints:
        """The dates that have rows, newest first."""
        return np.flatnonzero(np.bincount(self.age))

    @property
    def newest(self) -> Ints:
        """The age of each ad's last row."""
        found = np.full(self.ads, self.age.max())
        np.minimum.at(found, self.ad, self.age)
        return found

    @property
    def expected(self) -> Floats:
        """Each row's events, if each ad kept one rate throughout."""
        rates = self.by_ad(self.events) / (self.by_ad(self.exposure) + 1e-300)
        return np.asarray(rates[self.ad] * self.exposure)


def running(daily: Daily) -> Bools:
    """An ad has stopped after a silent week, or sooner if its own record has no such gaps."""
    usual = daily.by_ad(daily.exposure**2) / (daily.by_ad(daily.exposure) + 1e-300)
    active, ages = daily.take(daily.exposure > _TRICKLE * usual[daily.ad]), daily.ages
    newest, oldest = np.full(daily.ads, ages[-1] + WEEK), np.zeros(daily.ads, np.int64)
    np.minimum.at(newest, active.ad, active.age)
    np.maximum.at(oldest, active.ad, active.age)
    missed, days = np.searchsorted(ages, newest), np.bincount(active.ad, minlength=daily.ads)
    gaps = np.maximum(np.searchsorted(ages, oldest) + 1 - missed - days, 0)
    unlike_it = ((gaps + 0.5) / (gaps + days + 1)) ** missed < 0.005
    return np.asarray((newest < WEEK) & ~(unlike_it & (newest >= _LONG_WEEKEND)))


def without_days(daily: Daily, expected: Floats) -> tuple[Floats, Floats]:
    """Return each row's events, and those of its ad on a usual date. Large rows are scaled down."""
    factors = np.ones(len(daily.ad))
    weights = 1 / (1 + expected / _HEAVIEST)
    events = weights * daily.events
    # An ad's usual rate depends on the dates that it ran, so the two fits take turns.
    for _ in range(6):
        base = weights * expected
        base *= (daily.by_ad(events) / (daily.by_ad(base * factors) + 1e-300))[daily.ad]
        seen, usual = (np.bincount(daily.age, one)[daily.age] + 1 for one in (events, base))
        factors = seen / usual
    return events, base


class DayNoise(NamedTuple):
    """How much more each ad's total varies than chance in its events would make it."""

    inflation: Floats  # divide events and exposure by it
    usual: float  # the relative variance of one day's rate, over all ads


def lingering(daily: Daily, expected: Floats) -> float:
    """Return by how much day noise that carries over to the next day inflates a sum's variance.

    If a share m of it is left after a day, changes over two days vary 1 + m times as much as
    changes over one. Growth that goes on in the second week is lasting change, and is taken off.
    """
    expected = expected + 1e-9
    misses = (daily.events - expected) / (daily.events + expected)
    weights = expected / (expected + _TELLING)

    def change(days: int) -> float:
        pairs = weights[days:] * weights[:-days] * (daily.ad[days:] == daily.ad[:-days])
        return float(pairs @ (misses[days:] - misses[:-days]) ** 2 / (pairs.sum() + 1e-300))

    rows = np.bincount(daily.ad)
    week, ads = min(WEEK, int(rows.max()) // 3), max(int(np.count_nonzero(rows)), 2)
    if week < 2:
        return 1
    # Each ad is set against the others, which costs one ad's days and adds their chance to its own.
    seen = weights.sum() ** 2 / (weights @ weights) * (1 - 1 / ads)
    trust = seen / (seen + _MEMORY_DAYS)
    one, lasting = change(1), max(change(2 * week) - change(week), 0) / week
    by_chance = float(weights**2 @ (0.5 / expected) / (weights @ weights)) * ads / (ads - 1)
    beyond_chance = max(one - by_chance, one / 2) + 1e-300
    memory = max((change(2) - one - lasting) / beyond_chance, 0)
    memory = min(trust * memory + (1 - trust) * _USUAL_MEMORY, _LONGEST_MEMORY)
    return (1 + memory) / (1 - memory)


def day_noise(daily: Daily, lingers: float = 1, *, trials: bool) -> DayNoise:
    """With `trials`, a unit of exposure gives at most one event, and chance is binomial."""
    events, exposure = daily.by_ad(daily.events), daily.by_ad(daily.exposure) + 1e-300
    shares = daily.exposure / exposure[daily.ad]
    chance = np.maximum(events * (1 - trials * events / exposure), 1e-9)
    # A large day pulls the ad's rate toward itself, which hides part of its miss.
    seen = daily.by_ad((daily.events - daily.expected) ** 2 / np.maximum(1 - shares, 1e-9))
    lumpiness = np.maximum(daily.by_ad(shares**2), 1e-9)
    freedom, squares = (1 / lumpiness - 1) * (events > 0), events**2 * lumpiness
    weights = freedom * (events * lumpiness / (_TELLING + events * lumpiness)) ** 2
    excess = weights @ ((seen - chance) / (squares + 1e-300))
    usual = max(float(excess / (weights.sum() + 1e-300)), 0)
    borrowed, days = _BORROWED_DAYS * (chance + usual * squares), freedom + _BORROWED_DAYS
    beyond = np.maximum((freedom * seen + borrowed) / days / chance - 1, 0)
    beyond *= np.minimum(lingers, freedom + 1)
    # Few days show the noise only roughly, so widen as Student's t does.
    widening = (special.stdtrit(_FREEDOMS, 0.95) / special.ndtri(0.95)) ** 2
    return DayNoise(1 + beyond * np.interp(days, _FREEDOMS, widening), usual)
