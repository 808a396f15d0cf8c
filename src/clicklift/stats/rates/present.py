"""Each ad as it is now: whether it runs or fades, and the evidence on its present rate.

An ad's rate is read from its latest stretch with no clear change. Stretches are whole weeks,
counted back from the last date, so that a weekday pattern is no change.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from clicklift.data.arrays import Bools, Floats, Ints
from clicklift.stats.rates.daily import (
    WEEK,
    Daily,
    day_noise,
    lingering,
    period_of,
    running,
    without_days,
)

_EDGES = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 52])  # of the blocks, in weeks back
_FADING_BLOCKS = 6  # a fade shows in the last eight weeks
_FALSE_CHANGE = 0.01  # for each ad
_FALSE_FADING = 0.03  # for a whole account
_LEAST_FALL = 0.1


class Present(NamedTuple):
    """An entry an ad. `events` and `exposure` are what its latest stretch is worth as evidence."""

    running: Bools
    fading: Bools
    fall: Floats  # of a fading ad's log rate in a day, and zero for the others
    changed: Bools  # if so, only the days from `since` count
    since: Ints
    events: Floats
    exposure: Floats


class _Blocks(NamedTuple):
    """Sums over each ad's newest blocks: [:, ad, k] holds blocks 0 to k."""

    sums: Floats
    lingers: float

    @classmethod
    def of(
        cls, daily: Daily, block: Ints, expected: Floats, noise: float, lingers: float
    ) -> "_Blocks":
        expected = np.maximum(expected, 1e-12)
        weights = 1 / (1 + noise * expected)  # a huge day is still only one day
        events, base = weights * daily.events, weights * expected
        terms = events, base, events**2 / base, weights * base, np.ones(len(block))
        sums = np.array([_by_block(daily, block, term) for term in terms])
        return cls(sums.cumsum(axis=2), lingers)

    def changes(self, last: Ints) -> tuple[Floats, Floats]:
        """Cut each ad's blocks 0 to `last` after each block, and compare the two sides.

        Return the newer rate over the older, and the chance that day noise alone would give
        one of the ad's cuts so large a change in that direction.
        """
        whole = np.take_along_axis(self.sums, last[None, :, None], axis=2)
        # A cut needs rows on both sides, and counts once where blocks are empty.
        usable = (np.diff(self.sums[4], prepend=0) > 0) & (self.sums[4] < whole[4])
        usable &= (whole[4] > 2) & (whole[0] > 0)
        ads = np.nonzero(usable)[0]
        events, base, squares, by_chance, days = whole[:, ads, 0]
        newer = self.sums[:2, usable]
        counts, bases = np.stack([newer, np.maximum([events, base] - newer, 1e-100)], axis=1)
        rate, rates = events / base, counts / bases
        scatter = (squares - (counts * rates).sum(axis=0)) / rate / (days - 2)
        deviance = np.maximum(2 * special.xlogy(counts, rates / rate).sum(axis=0), 0)
        least = by_chance / base
        scores = np.sqrt(deviance / (least + self.lingers * np.maximum(scatter - least, 0)))
        ratios, chances = np.ones((2, *usable.shape))
        ratios[usable] = rates[0] / rates[1]
        chances[usable] = special.stdtr(days - 2, -scores) * usable.sum(axis=1)[ads]
        return ratios, chances


def _by_block(daily: Daily, block: Ints, values: Floats) -> Floats:
    blocks = int(block.max()) + 1
    sums = np.bincount(daily.ad * blocks + block, values, daily.ads * blocks)
    return np.asarray(sums, float).reshape(-1, blocks)


def _others(daily: Daily, expected: Floats) -> Floats:
    """Return how far above their usual rates the other ads were, on each row's date."""
    events, base = without_days(daily, expected)
    seen, usual = (np.bincount(daily.age, one)[daily.age] + 1 for one in (events, base))
    return np.asarray((seen - events) / (usual - base))


def _fading(own: _Blocks, beside_others: _Blocks, runs: Bools) -> tuple[Bools, Ints]:
    """An ad fades if its rate fell, and by more than the others' did. Also return the cuts."""
    last = np.full(len(runs), min(_FADING_BLOCKS, own.sums.shape[2]) - 1)
    ratios, chances = np.maximum(own.changes(last), beside_others.changes(last))
    fell = (ratios < 1 - _LEAST_FALL) & (chances < _FALSE_FADING / max(runs.sum(), 1))
    # One that has since come back is not fading.
    fading = runs & fell.any(axis=1) & (ratios[:, 0] < 1 - _LEAST_FALL / 2)
    return fading, np.where(fell, chances, 1).argmin(axis=1)


def _fall(daily: Daily, noise: float) -> Floats:
    """Return the slope of a line through each ad's rates, relative to their mean."""
    expected = daily.expected
    weights = 1 / (1 + noise * expected)
    base = weights * expected
    ages = daily.age - (daily.by_ad(base * daily.age) / (daily.by_ad(base) + 1e-300))[daily.ad]
    slope = daily.by_ad(weights * daily.events * ages) / (daily.by_ad(base * ages**2) + 1e-300)
    return np.maximum(slope, 0)


def _steady(own: _Blocks, last: Ints, runs: Bools) -> Ints:
    """Cut each running ad at its clearest change, until what is left shows none."""
    last, open_ = last.copy(), np.flatnonzero(runs)
    while len(open_):
        _, chances = own._replace(sums=own.sums[:, open_]).changes(last[open_])
        changed = 2 * chances.min(axis=1) < _FALSE_CHANGE
        open_ = open_[changed]
        last[open_] = chances[changed].argmin(axis=1)
    return last


def _timing(daily: Daily, block: Ints, noise: float, runs: Bools) -> Floats:
    """Return how much of each ad's log rate may be due to the weeks in which it ran."""
    expected = daily.expected
    weights = 1 / (1 + noise * expected)
    events, base = (_by_block(daily, block, weights * one) for one in (daily.events, expected))
    by_ad, by_week, factors = events.sum(axis=1), events.sum(axis=0), np.ones(base.shape[1])
    for _ in range(30):
        factors = (by_week + 1) / (by_ad / (base @ factors + 1e-300) @ base + 1)
    exposure = _by_block(daily, block, daily.exposure)
    luck = np.log((exposure @ factors + 1e-300) / (exposure.sum(axis=1) + 1e-300))
    return np.asarray(luck - luck @ runs / max(runs.sum(), 1))


def present(daily: Daily, *, trials: bool) -> Present:
    """Judge each ad. `trials` is as in `day_noise`."""
    ages, runs = daily.ages, running(daily)
    edges = _EDGES * int(max(period_of(ages), min(WEEK, (ages[-1] + 1) // 2)))
    block = np.searchsorted(edges, daily.age, side="right")
    expected, noise = daily.expected, day_noise(daily, trials=trials).usual
    with_others = expected * _others(daily, expected)
    lingers = lingering(daily, with_others)
    own, beside_others = (
        _Blocks.of(daily, block, one, noise, lingers) for one in (expected, with_others)
    )
    fading, cuts = _fading(own, beside_others, runs)
    last = _steady(own, np.where(fading, cuts, block.max()), runs)
    counted = block <= last[daily.ad]
    changed, latest = daily.by_ad(~counted) > 0, daily.take(counted)
    events, exposure = latest.by_ad(latest.events), latest.by_ad(latest.exposure)
    inflation = day_noise(latest, lingers, trials=trials).inflation
    # An ad that ran in better weeks than the rest cannot claim the difference as its own.
    inflation += events * _timing(latest, block[counted], noise, runs) ** 2
    since = daily.last_day + 1 - np.append(edges, 0)[last]
    fall = _fall(daily.take(fading[daily.ad] & (daily.age < edges[2])), noise)
    return Present(runs, fading, fall, changed, since, events / inflation, exposure / inflation)
