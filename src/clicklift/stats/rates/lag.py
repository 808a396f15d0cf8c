"""How many of the last days' conversions have yet to arrive.

A platform books a late conversion on the day of its click, so the last days of a report look poor.
One report cannot prove a lag. Each candidate is weighed against the account's ordinary drift.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats, Ints
from clicklift.stats.rates.daily import Daily, period_of, without_days
from clicklift.stats.rates.mixture import normalised
from clicklift.stats.rates.series import VAGUEST, Drifts, EventCounts, Panel, follow

_LATE = np.array([0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1])
_DELAYS = np.geomspace(0.6, 8, 8)
_NO_LAG, _HELD_UP = 0.4, 0.03  # prior chances
# A candidate is the share that is late, its mean delay, and the days for which nothing is reported.
_LAGGING = [(late, delay, 0) for late in _LATE for delay in _DELAYS]
_SILENT = [(1, delay, days) for delay in (0.1, 1, 3) for days in range(1, 8)]
_CANDIDATES = np.array([(0, 1, 0), *_LAGGING, *_SILENT])
_PRIOR = np.concatenate(
    [
        [_NO_LAG],
        (1 - _NO_LAG - _HELD_UP) * normalised(np.array([-x * d / 3 for x, d, _ in _LAGGING])),
        _HELD_UP * normalised(np.array([-days / 2 for *_, days in _SILENT])),
    ]
)
# A steady climb in costs would pass for a long lag, so some of the lags are tried with one.
_CLIMBS = {0.01: 0.08, 0.02: 0.04, 0.04: 0.02, 0.07: 0.01}  # in a day, and its prior odds
_SOME = np.arange(len(_LAGGING) + 1)[::5]
_TRIED = np.concatenate([np.arange(len(_PRIOR)), np.tile(_SOME, len(_CLIMBS))])
_CLIMB = np.append(0 * _PRIOR, np.repeat([*_CLIMBS], len(_SOME)))
_SOME_PRIOR = np.append(_NO_LAG, (1 - _NO_LAG) * normalised(np.log(_PRIOR[_SOME[1:]])))
_TRIED_PRIOR = np.append(_PRIOR, np.outer([*_CLIMBS.values()], _SOME_PRIOR))
_WALKS, _JITTERS = np.meshgrid([0.01, 0.03, 0.08, 0.2, 0.5, 1.2], [0.03, 0.1, 0.25, 0.6])
_DRIFTS = Drifts(_WALKS.reshape(-1, 1) ** 2, _JITTERS.reshape(-1, 1) ** 2)
_DRIFT_PRIOR = np.outer([0.3, 0.35, 0.25, 0.1], [0.3, 0.38, 0.2, 0.07, 0.03, 0.02]).reshape(-1, 1)
_DATES = 42
_HALF_LIFE = 5  # days, of the rows that an ad's present yield rests on


def _arrived(candidates: Floats, ages: Ints, period: float) -> Floats:
    late, delay, silent = candidates.T[..., None]
    waited = np.maximum(ages + period / 2 - silent, 0)
    return np.asarray(np.maximum(1 - late * np.exp(-waited / delay), 1e-5))


class Lag(NamedTuple):
    chances: Floats  # of each candidate
    arrived: Floats  # by candidate, and by age in days

    @classmethod
    def stated(cls, daily: Daily, days: float) -> Self:
        """`days` is the mean delay of all conversions."""
        ages = np.arange(daily.age.max() + 1)
        candidate = np.array([[days > 0, days or 1, 0]])
        return cls(np.ones(1), _arrived(candidate, ages, period_of(daily.ages)))

    @classmethod
    def learnt(cls, daily: Daily) -> Self:
        ages, period, count = daily.ages[:_DATES][::-1], period_of(daily.ages), len(_TRIED)
        arrived = _arrived(_CANDIDATES, np.arange(daily.age.max() + 1), period)
        daily = daily.take(daily.age <= ages[0])
        by_row = without_days(daily, daily.expected)
        events, usual = (np.bincount(daily.age, one)[ages].astype(float) for one in by_row)
        # Each candidate is followed as if it were an ad.
        date, candidate = np.indices((len(ages), count)).reshape(2, -1)
        climbs = np.exp(np.outer(_CLIMB, ages - ages.mean()))
        exposure = (usual + 1e-9) * arrived[:, ages][_TRIED] * climbs
        seen = EventCounts(events[date], exposure[candidate, date])
        panel = Panel(candidate, date, -ages.astype(float), count)
        found = follow(panel, seen, _DRIFTS, (0.0, VAGUEST), np.zeros(len(ages)))
        fit = special.logsumexp(found.log_likelihood, axis=0, b=_DRIFT_PRIOR)
        chances = normalised(fit + np.log(exposure) @ events + np.log(_TRIED_PRIOR))
        return cls(np.asarray(np.bincount(_TRIED, chances), float), arrived)

    @property
    def shares(self) -> Floats:
        """The share of conversions that has arrived, by age."""
        return self.chances @ self.arrived

    def doubt(self, daily: Daily) -> Floats:
        """Return the variance of each ad's log yield that comes of not knowing the lag."""
        recent = daily.take(daily.age < _DATES)
        weights = np.zeros((daily.ads, min(_DATES, self.arrived.shape[1])))
        weights[recent.ad, recent.age] = recent.exposure * 0.5 ** (recent.age / _HALF_LIFE)
        logs = np.log(weights @ self.arrived[:, :_DATES].T + 1e-300)
        return np.asarray((logs - (logs @ self.chances)[:, None]) ** 2 @ self.chances)
