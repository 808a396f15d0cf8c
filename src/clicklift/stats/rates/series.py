"""Following each ad's level through time: the logit of its rate, or the log of its price.

The level takes a random step each period (`walk`), and each period also has an effect of its own
that does not last (`jitter`). Both are variances.
"""

from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy import special

from clicklift.data.arrays import Bools, Floats, Ints
from clicklift.stats.rates.mixture import shapes

VAGUEST = 4.0  # past this variance a Beta piles up at zero


class Panel(NamedTuple):
    """A row an ad and period, in order of period."""

    ad: Ints
    period: Ints
    times: Floats  # of each period, counted in periods
    ads: int

    def take(self, rows: Ints | Bools) -> "Panel":
        return self._replace(ad=self.ad[rows], period=self.period[rows])

    def of_ads(self, chosen: Ints) -> tuple["Panel", Ints]:
        """Return the panel of some ads, numbered as in `chosen`, and their rows in this one."""
        numbers = np.full(self.ads, -1)
        numbers[chosen] = np.arange(len(chosen))
        ad = numbers[self.ad]
        rows = np.flatnonzero(ad >= 0)
        return Panel(ad[rows], self.period[rows], self.times, len(chosen)), rows

    def by_ad(self, values: Floats) -> Floats:
        return np.bincount(self.ad, values, self.ads).astype(float)

    def by_period(self, values: Floats) -> Floats:
        return np.bincount(self.period, values, len(self.times)).astype(float)

    def neighbours(self) -> tuple[Ints, Ints]:
        """Pair each row with the same ad's next one."""
        order = np.argsort(self.ad, kind="stable")
        same = self.ad[order[:-1]] == self.ad[order[1:]]
        return order[:-1][same], order[1:][same]

    @property
    def periods_seen(self) -> Ints:
        return np.bincount(self.ad, minlength=self.ads)


class Observations(Protocol):
    """What the rows of a panel say about their levels."""

    def take(self, rows: Ints | slice) -> Self: ...

    def overall(self) -> float:
        """Return the level of all rows together."""

    def rough(self) -> "Noisy":
        """Return each row's level, judged by that row alone."""

    def lean(self) -> float:
        """Return how far a belief's stated level lies above its mean, for each unit of variance."""

    def slope(self, levels: Floats) -> tuple[Floats, Floats]:
        """Return each row's score and information at these levels."""

    def update(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the mean and variance after seeing each row, and the row's log likelihood."""


class ClickCounts(NamedTuple):
    """Counts update a Beta, so that with no drift this is the Beta-binomial model exactly."""

    clicks: Floats
    impressions: Floats

    def take(self, rows: Ints | slice) -> "ClickCounts":
        return ClickCounts(self.clicks[rows], self.impressions[rows])

    def overall(self) -> float:
        return float(special.logit((self.clicks.sum() + 0.5) / (self.impressions.sum() + 1)))

    def rough(self) -> "Noisy":
        a, b = self.clicks + 0.5, self.impressions - self.clicks + 0.5
        return Noisy(np.log(a / b), 1 / a + 1 / b)

    def lean(self) -> float:
        """The level is the logit of the mean rate, which is not the mean of the logit."""
        return float(-np.tanh(self.overall() / 2) / 2)

    def slope(self, levels: Floats) -> tuple[Floats, Floats]:
        rates = special.expit(levels)
        expected = self.impressions * rates
        return self.clicks - expected, expected * (1 - rates)

    def update(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
        a, b = shapes(mean, variance)
        new_a, new_b = a + self.clicks, b + (self.impressions - self.clicks)
        likelihood = special.betaln(new_a, new_b) - special.betaln(a, b)
        return np.log(new_a / new_b), 1 / new_a + 1 / new_b, likelihood


class EventCounts(NamedTuple):
    """Events with no upper limit update a Gamma. The level is the log of their rate."""

    events: Floats
    exposure: Floats

    def take(self, rows: Ints | slice) -> "EventCounts":
        return EventCounts(self.events[rows], self.exposure[rows])

    def overall(self) -> float:
        return float(np.log((self.events.sum() + 0.5) / self.exposure.sum()))

    def rough(self) -> "Noisy":
        return Noisy(np.log((self.events + 0.5) / self.exposure), 1 / (self.events + 0.5))

    def lean(self) -> float:
        return 0.5

    def slope(self, levels: Floats) -> tuple[Floats, Floats]:
        expected = self.exposure * np.exp(levels)
        return self.events - expected, expected

    def update(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
        shape = 1 / variance
        new_shape = shape + self.events
        gained = np.log1p(self.events * variance)
        step = gained - np.log1p(self.exposure * variance * np.exp(mean))
        # Stirling's series for the two log Gammas is within 0.02, and several times as quick.
        likelihood = new_shape * step - gained / 2 + self.events * (mean - 1)
        likelihood += 1 / (12 * new_shape + 0.8) - 1 / (12 * shape + 0.8)
        return mean + step, 1 / new_shape, likelihood


class Noisy(NamedTuple):
    """Values with normal noise of known variance: Kalman's update."""

    values: Floats
    noise: Floats

    def take(self, rows: Ints | slice) -> "Noisy":
        return Noisy(self.values[rows], self.noise[rows])

    def overall(self) -> float:
        return float(self.values.mean())

    def rough(self) -> "Noisy":
        return self

    def lean(self) -> float:
        return 0

    def slope(self, levels: Floats) -> tuple[Floats, Floats]:
        return (self.values - levels) / self.noise, 1 / self.noise

    def update(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
        total, miss = variance + self.noise, self.values - mean
        gain = variance / total
        return mean + gain * miss, gain * self.noise, -(np.log(total) + miss * miss / total) / 2


class Drifts(NamedTuple):
    """Candidate amounts of drift, as columns."""

    walk: Floats
    jitter: Floats

    def take(self, candidates: Ints) -> "Drifts":
        return Drifts(self.walk[candidates], self.jitter[candidates])

    def ahead(self, periods: float, stretch: Floats | float = 1) -> Floats:
        """Return the variance that drift adds to the average level of the coming periods."""
        steps = max(periods, 1)
        lasting = stretch * (steps + 1) * (2 * steps + 1) / (6 * steps)
        return self.walk * lasting + self.jitter / periods


class Followed(NamedTuple):
    """Levels in the last period, with a row a candidate drift and a column an ad."""

    mean: Floats
    variance: Floats
    log_likelihood: Floats


def follow(
    panel: Panel,
    seen: Observations,
    drifts: Drifts,
    start: tuple[float, Floats | float],
    offsets: Floats,
) -> Followed:
    """Filter every ad under every candidate. `offsets` are each period's shared effect."""
    shape = len(drifts.walk), panel.ads
    # Each ad's candidates lie together in memory, since each period takes some of the ads.
    means, variances, likelihoods = (np.full(shape, one, float, "F") for one in (*start, 0))
    last_seen = np.full(panel.ads, np.inf)
    lean = seen.lean() if len(panel.ad) else 0
    edges = np.searchsorted(panel.period, np.arange(len(panel.times) + 1))
    for period, time in enumerate(panel.times):
        rows = slice(edges[period], edges[period + 1])
        ads = panel.ad[rows]
        idle = np.maximum(time - last_seen[ads], 0)
        walked = np.multiply(drifts.walk, idle, order="F")
        lasting = np.minimum(variances[:, ads] + walked, VAGUEST)
        mean, variance = means[:, ads] + offsets[period], lasting + drifts.jitter
        new_mean, new_variance, likelihood = seen.take(rows).update(mean, variance)
        # Only the lasting share of what was learnt carries over.
        share = lasting / variance
        learnt = share * (variance - new_variance)
        means[:, ads] += share * (new_mean - mean) + lean * learnt * (1 - share)
        variances[:, ads] = lasting - share * learnt
        likelihoods[:, ads] += likelihood
        last_seen[ads] = time
    idle = np.maximum(panel.times[-1] - last_seen, 0)
    return Followed(means, np.minimum(variances + drifts.walk * idle, VAGUEST), likelihoods)
