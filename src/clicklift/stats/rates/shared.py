"""The part of drift that all ads share: a daily walk, weekly jumps, or a walk about a trend."""

from typing import NamedTuple, Self

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.stats.rates.belief import Belief
from clicklift.stats.rates.clock import WeeklyClock
from clicklift.stats.rates.daily import WEEK
from clicklift.stats.rates.mixture import normalised
from clicklift.stats.rates.series import VAGUEST, Drifts, Noisy, Observations, Panel

_HEAVIEST = 25.0  # no ad counts toward the shared effect for more than this much information
_SLOPES = np.outer([-1, 1], [0.005, 0.01, 0.015, 0.022, 0.03, 0.04, 0.05, 0.065, 0.085])  # a day's
_USUAL_SLOPE = 0.025
_TRENDING, _JUMPING = 0.15, 0.15  # prior chances
_CARRIED, _CARRIED_DOUBT = 0.75, 0.4  # the share of a trend that goes on, and its deviation
_LONGEST_TREND = 28  # days


def period_effects(panel: Panel, seen: Observations) -> tuple[Noisy, Floats]:
    """Fit an effect to each ad and each period, so that a changing mix of ads is no drift.

    Also return each ad's mean squared share in a period's effect.
    """
    levels, effects = np.full(panel.ads, seen.overall()), np.zeros(len(panel.times))
    repeated = panel.periods_seen[panel.ad] > 1
    for step in range(24):
        scores, information = seen.slope(levels[panel.ad] + effects[panel.period])
        weights = repeated / (1 + information / _HEAVIEST)
        # The ads settle first, and then the two take turns.
        by, fitted = (panel.by_period, effects) if step > 4 and step % 2 else (panel.by_ad, levels)
        known = by(weights * information) + 0.5
        pull = 0.5 * effects if fitted is effects else 0
        fitted += np.clip((by(weights * scores) - pull) / known, -1, 1)
    known = panel.by_period(weights * information) + 1e-6
    noise = (panel.by_period(weights**2 * information) + 1e-9) / known**2
    shares = weights * information / known[panel.period]
    return Noisy(effects, noise), panel.by_ad(shares**2) / len(panel.times)


class Courses(NamedTuple):
    """Ways in which the shared effect may run, with an entry or a column each."""

    prior: Floats
    slope: Floats  # in a period
    clock: Floats  # the time that has passed for lasting drift, by period
    stretch: Floats  # as in `WeeklyClock`
    further: Floats  # how far the slope would take the average of the coming days

    @classmethod
    def known(cls, times: Floats, stretch: float) -> Self:
        """The ads' own jumps have already set the clock."""
        return cls(np.ones(1), np.zeros(1), times[:, None], np.full(1, stretch), np.zeros(1))

    @classmethod
    def of(cls, times: Floats, days: float, period_days: float) -> Self:
        chances = np.exp(-abs(_SLOPES) / _USUAL_SLOPE) * np.gradient(_SLOPES[1])
        weekly = period_days == 1 and np.ptp(times) >= 2 * WEEK  # one jump is no habit
        clocks = [WeeklyClock(weekday) for weekday in range(WEEK * bool(weekly))]
        slopes = np.concatenate([[0], _SLOPES.flat, np.zeros(len(clocks))])
        plain = 1 + _SLOPES.size
        prior = [1 - _TRENDING - _JUMPING, *(_TRENDING * chances / chances.sum()).flat]
        return cls(
            np.array(prior + [_JUMPING / WEEK] * len(clocks)),
            slopes * period_days,
            np.column_stack([times] * plain + [one.read(times) for one in clocks]),
            np.array([1] * plain + [max(one.stretch(times[-1], days), 1) for one in clocks]),
            slopes * (min(days, _LONGEST_TREND) + period_days) / 2,
        )


class SharedDrift(NamedTuple):
    """The periods' effects, and what is believed of their drift before they are seen."""

    times: Floats
    effects: Noisy
    candidates: Drifts
    prior: Floats  # of each candidate, as a log
    courses: Courses

    def _followed(self, own: Drifts) -> tuple[Floats, Floats, Floats]:
        """Return the chance, last level and its variance, by candidate and course."""
        times, effects, candidates, prior, courses = self
        steps = np.diff(times, prepend=times[0])
        ticks = np.diff(courses.clock, axis=0, prepend=courses.clock[:1])
        fit = prior + np.log(courses.prior)
        mean, variance = 0 * fit, 0 * fit + VAGUEST
        for step, tick, value, noise in zip(steps, ticks, *effects, strict=True):
            seen = Noisy(value, noise + candidates.jitter + own.jitter)
            variance = np.minimum(variance + candidates.walk * tick + own.walk * step, VAGUEST)
            mean, variance, likelihood = seen.update(mean + courses.slope * step, variance)
            fit += likelihood
        return normalised(fit.ravel()).reshape(fit.shape), mean, variance

    def _carried(self, weights: Floats, means: Floats, variances: Floats) -> Belief:
        further = self.courses.further
        parts = weights, means + _CARRIED * further, variances + (_CARRIED_DOUBT * further) ** 2
        return Belief.of_mixture(*(one.reshape(-1, 1) for one in parts))

    def trend(self) -> tuple[Belief, Floats]:
        """Return only the trend, to come and in each past period."""
        chances = self._followed(Drifts(np.zeros(1), np.zeros(1)))[0].sum(axis=0)
        past = chances @ self.courses.slope * (self.times - self.times[0])
        return self._carried(chances, np.full_like(chances, past[-1]), 0 * chances), past

    def beyond(self, own: Drifts, periods: float) -> tuple[Belief, Floats]:
        """Return the shared effect to come, and its smoothed value in each past period.

        The periods' effects would move by `own` even if nothing were shared, as the average of the
        ads' own drift. Only what goes beyond that is shared.
        """
        times, effects, candidates, _, courses = self
        weights, mean, variance = self._followed(own)
        walk, jitter = (np.exp(np.sum(weights * np.log(part))) for part in candidates)
        chances, since = weights.sum(axis=0), times - times[0]
        trend = chances @ courses.slope * since
        passed = (courses.clock - courses.clock[0]) @ chances
        lasts = VAGUEST + walk * np.minimum.outer(passed, passed)
        passing = np.diag(jitter + own.jitter + effects.noise)
        whole = lasts + own.walk * np.minimum.outer(since, since) + passing
        pulls = np.linalg.solve(whole, effects.values - trend)
        lasting = lasts @ pulls + trend
        # Each candidate leaves the level somewhere else, and is unsure of its own share of it.
        share = candidates.walk / (candidates.walk + own.walk)
        means = lasting[-1] + share * (mean - np.sum(weights * mean))
        variances = share * variance + candidates.ahead(periods, courses.stretch)
        return self._carried(weights, means, variances), lasting + jitter * pulls
