"""How much levels drift, learnt from the ads' own history, and where that leaves them.

Drift has a part that all ads share, which does not average out in a total, and a part that is each
ad's own. Neither is taken as known: every candidate on a grid is weighted by how well it predicted
the history, one period at a time. Some ads are more restless than others, so each has its own
weights, pulled toward those of the rest.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats, Ints
from clicklift.stats.rates.belief import Belief
from clicklift.stats.rates.clock import WeeklyClock, likeliest_clock
from clicklift.stats.rates.mixture import normalised
from clicklift.stats.rates.series import Drifts, Followed, Observations, Panel, follow
from clicklift.stats.rates.shared import Courses, SharedDrift, period_effects

# A candidate is a size (one period's standard deviation) and the share of its variance that lasts.
_LOG_SIZES = np.linspace(np.log(0.003), np.log(1.3), 16)
_LASTING = np.array([0.002, 0.007, 0.02, 0.05, 0.12, 0.25, 0.45, 0.7, 0.98])
# A short history hardly tells lasting drift from passing, and to miss it is the worse mistake.
_LASTING_PRIOR = np.array([0.1, 0.01, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.5])
_CANDIDATES = Drifts(
    np.outer(_LASTING, np.exp(2 * _LOG_SIZES)).reshape(-1, 1),
    np.outer(1 - _LASTING, np.exp(2 * _LOG_SIZES)).reshape(-1, 1),
)
# The ads' log sizes are normal, about one of these centres and with one of these spreads.
_CENTRES = np.linspace(_LOG_SIZES[0], _LOG_SIZES[-2], 43)
_SPREADS = np.array([0.2, 0.4, 0.7, 1.1])
_SPREAD_PRIOR = np.array([0.3, 0.35, 0.25, 0.1])
_STILL = 0.15  # the prior chance that nothing drifts
# Shared drift comes in rare jumps, such as a change of bids, so a calm fortnight cannot rule out
# a step of this share of the ads' own daily changes.
_SHARED_STEP = 0.35
_LEAST_SHARED = 0.8  # of the usual size: a few small ads can look still by chance
_LONGEST_FALL = 28  # days
_LONE_STEP = 0.07  # a lone ad has no others to give the scale, and gets one imagined step

_MOST_ROWS = 10_000  # enough to learn the population; the rest are only followed
_CLEARLY = 4.0  # in log evidence: weekly jumps are rarer than daily drift
_ROWS_FOR_CLOCK = 1000
_ADS_AT_ONCE = 1024


class Outlook(NamedTuple):
    """Each ad's average level over the coming periods is the sum of these two."""

    own: Belief
    shared: Belief  # one entry
    to_come: Floats | float = 0  # the typical variance of own drift that has yet to happen

    @property
    def whole(self) -> Belief:
        return self.own.plus(self.shared)

    def take(self, ads: Ints) -> "Outlook":
        return Outlook(self.own.take(ads), self.shared)

    def falling(self, fall: Floats, days: float) -> "Outlook":
        """Leave room for a daily `fall` in each level to go on, or to turn back."""
        further = fall * (min(days, _LONGEST_FALL) + 1) / 2
        return self._replace(own=self.own._replace(variance=self.own.variance + further**2))


class Start(NamedTuple):
    """What is believed before an ad's first period: its level, and the usual size of drift."""

    mean: float
    variance: Floats  # of each ad
    size: float


def _size_prior(log_sizes: Floats, usual: float, width: float = 1) -> Floats:
    """Return the log of a log-normal prior. A width of 1 is a factor of 5 either way at 90%."""
    return np.asarray(-(((log_sizes - np.log(usual)) / width) ** 2) / 2)


def _shared_prior(own: Drifts, typical: Drifts, usual: float) -> Floats:
    """Return the log prior of each candidate for shared drift, given a `typical` ad's drift."""
    size = np.sqrt(typical.walk + typical.jitter).item()
    either = (_size_prior(_LOG_SIZES, one, 1.5) for one in (size, max(size, _LEAST_SHARED * usual)))
    sizes = np.logaddexp(*either)
    prior = (np.log(_LASTING_PRIOR)[:, None] + sizes).reshape(-1, 1)
    step = _SHARED_STEP**2 * (typical.walk + typical.jitter / 2)
    return np.asarray(prior - step / (_CANDIDATES.walk + own.walk) / 2)


class _Population:
    """The posterior of how drift is spread over the ads."""

    def __init__(self, log_likelihood: Floats, usual: float) -> None:
        distance = (_LOG_SIZES[:, None, None] - _CENTRES[:, None]) / _SPREADS
        sizes = normalised(-(distance**2) / 2).reshape(len(_LOG_SIZES), -1).T
        likelihood = normalised(log_likelihood).reshape(len(_LASTING), len(_LOG_SIZES), -1)
        centres = (1 - _STILL) * normalised(_size_prior(_CENTRES, usual))
        centres[0] += _STILL
        prior = np.log(np.outer(centres, _SPREAD_PRIOR)).ravel()
        fit = np.log(sizes @ likelihood + 1e-250).sum(axis=2)
        weights = normalised((fit + prior + np.log(_LASTING_PRIOR)[:, None]).ravel())
        kept = np.flatnonzero(weights > 1e-4 * weights.max())
        lasting, shape = np.divmod(kept, len(sizes))
        # Each kept population gives a weight to each candidate with its lasting share.
        members = np.eye(len(_LASTING))[lasting, :, None] * sizes[shape, None]
        members = members.reshape(len(kept), -1)
        self.weights = weights[kept] / weights[kept].sum()
        self.candidates = np.flatnonzero(self.weights @ members > 1e-12)
        self.members = members[:, self.candidates]

    def weigh(self, log_likelihood: Floats) -> Floats:
        """Return each ad's weights on `self.candidates`."""
        likelihood = normalised(log_likelihood) + 1e-100
        shares = self.weights[:, None] / (self.members @ likelihood + 1e-250)
        weights = likelihood * (self.members.T @ shares)
        return np.asarray(weights / weights.sum(axis=0))


def _sample(panel: Panel, information: Floats) -> Ints:
    """Pick ads evenly from the smallest to the largest, whatever the order of the rows."""
    repeated = np.flatnonzero(panel.periods_seen > 1)
    ranked = repeated[np.argsort(panel.by_ad(information)[repeated], kind="stable")]
    return ranked[:: len(panel.ad) // _MOST_ROWS + 1]


def _evidence(log_likelihood: Floats) -> float:
    """Score a model by ads that each have a size of drift, and share how much of it lasts."""
    by_ad = special.logsumexp(log_likelihood.reshape(len(_LASTING), len(_LOG_SIZES), -1), axis=1)
    return float(special.logsumexp(by_ad.sum(axis=1), b=_LASTING_PRIOR))


def _keeps_time(
    clock: WeeklyClock, panel: Panel, seen: Observations, start: Start, sample: Ints
) -> bool:
    """Say whether levels hold still between the clock's jumps. One jump amid drift is no habit."""
    ads = sample[:: -(panel.periods_seen[sample].sum() // _ROWS_FOR_CLOCK + 1)]
    (part, rows), first = panel.of_ads(ads), (start.mean, start.variance[ads])

    def evidence(weekly: float) -> float:
        times = weekly * clock.read(panel.times) + (1 - weekly) * panel.times
        found = follow(part._replace(times=times), seen.take(rows), _CANDIDATES, first, 0 * times)
        return _evidence(found.log_likelihood)

    return evidence(1) > max(evidence(0.7), evidence(0) + _CLEARLY)


def look_ahead(
    panel: Panel, seen: Observations, start: Start, days: float, period_days: float
) -> Outlook:
    """Forecast each ad's average level over the next `days`."""
    shared, offsets = Belief.certain(np.zeros(1)), np.zeros(len(panel.times))
    sample = _sample(panel, seen.slope(np.full(len(panel.ad), seen.overall()))[1])
    periods, stretch = days / period_days, 1.0
    if period_days == 1 and (clock := likeliest_clock(panel, seen)):
        # A jump that falls late in the forecast needs no more room than daily drift gives.
        needed = clock.stretch(panel.times[-1], days)
        if needed > 1.1 and _keeps_time(clock, panel, seen, start, sample):
            panel, stretch = panel._replace(times=clock.read(panel.times)), needed

    def followed(ads: Ints, drifts: Drifts) -> Followed:
        part, rows = panel.of_ads(ads)
        found = follow(part, seen.take(rows), drifts, (start.mean, start.variance[ads]), offsets)
        if len(sample) == 1:  # its own drift holds the shared drift too
            found.log_likelihood[:] -= (np.log(drifts.walk) + _LONE_STEP**2 / drifts.walk) / 2
        return found

    def learn() -> tuple[_Population, Floats, Drifts]:
        """Also return each sampled ad's weights, and the candidates that they are on."""
        learnt = followed(sample, _CANDIDATES).log_likelihood
        population = _Population(learnt, start.size)
        kept = population.candidates
        return population, population.weigh(learnt[kept]), _CANDIDATES.take(kept)

    population, each, drifts = learn()
    if len(sample):
        effects, shares = period_effects(panel, seen)
        shares = shares[sample] * (shares.sum() / (shares[sample].sum() + 1e-300))
        own = Drifts(*(each @ shares @ part for part in drifts))
        typical = Drifts(*(np.exp(each.mean(axis=1) @ np.log(part)) for part in drifts))
        courses = Courses.of(panel.times, days, period_days)
        if stretch > 1:
            courses = Courses.known(panel.times, stretch)
        prior = _shared_prior(own, typical, start.size)
        together = SharedDrift(panel.times, effects, _CANDIDATES, prior, courses)
        shared, offsets = together.beyond(own, periods) if len(sample) > 1 else together.trend()
        population, each, drifts = learn()
        if len(sample) > 1:  # their own drift held the shared too, which made that look too small
            own = Drifts(*(each @ shares @ part for part in drifts))
            shared, offsets = together.beyond(own, periods)
    drifts, parts = _CANDIDATES.take(population.candidates), []
    ahead, to_come = drifts.ahead(periods, stretch), []
    for first in range(0, panel.ads, _ADS_AT_ONCE):
        ads = np.arange(first, min(first + _ADS_AT_ONCE, panel.ads))
        means, variances, likelihood = followed(ads, drifts)
        weights = population.weigh(likelihood)
        parts.append(Belief.of_mixture(weights, means, variances + ahead))
        to_come.append(np.exp(np.log(ahead[:, 0]) @ weights))
    whole = Belief(*map(np.concatenate, zip(*parts, strict=True)))
    return Outlook(whole, shared, np.concatenate(to_come))
