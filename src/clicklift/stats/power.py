"""The chance that a test detects a given lift, or settles what an earlier test left open."""

import numpy as np
from scipy import special
from scipy.special import betainc, ndtri

from clicklift.data.arrays import Bools, Floats
from clicklift.stats.campaign import prob_higher
from clicklift.stats.experiments import Rate

# Up to about 400 expected converters each count has its own bin, and the sum is exact.
_BINS = 256
_STANDARD_DEVIATIONS = 6
_LOG_TIMES = np.linspace(-6, 20, 261)


def detection_chance(n0: int, p0: float, n1: int, p1: float, level: float) -> float:
    """Sum, over outcomes, the chance that the Jeffreys interval is on the true side of zero."""
    if p1 < p0:
        n0, p0, n1, p1 = n1, p1, n0, p0
    first, last = _likely_counts(n0, p0)
    edges = np.unique(np.linspace(first, last + 1, _BINS + 1).round())
    weights = -np.diff(_at_least(edges, n0, p0))
    x0 = (edges[:-1] + edges[1:] - 1) / 2
    # More treated converters never undo a detection, so each x0 has a least x1 that detects.
    first, last = _likely_counts(n1, p1)
    too_few, enough = np.full_like(x0, max(first - 1, 0)), np.full_like(x0, last + 1)
    while (unsettled := enough - too_few > 1).any():
        x1 = (too_few + enough)[unsettled] // 2
        found = detects(x0[unsettled], n0, x1, n1, level)
        enough[unsettled] = np.where(found, x1, enough[unsettled])
        too_few[unsettled] = np.where(found, too_few[unsettled], x1)
    return float(weights @ _at_least(enough, n1, p1))


def detects(x0: Floats, n0: int, x1: Floats, n1: int, level: float) -> Bools:
    """Say whether each outcome's interval lies above zero, integrating only the close calls."""
    threshold = (1 + level) / 2
    margin = _z_score(x0, n0, x1, n1) - ndtri(threshold)
    found: Bools = margin > 0
    fewest = np.minimum(np.minimum(x0, n0 - x0), np.minimum(x1, n1 - x1))
    close = (abs(margin) < 0.05 / (fewest + 0.5) ** 1.5) & (fewest < 100)
    if close.any():
        treated, control = (Rate(x[close], np.array([float(n)])) for x, n in ((x1, n1), (x0, n0)))
        found[close] = prob_higher(treated, control) > threshold
    return found


def _z_score(x0: Floats, n0: int, x1: Floats, n1: int) -> Floats:
    """Approximate the normal quantile of P(p1 > p0) by Barndorff-Nielsen's r*.

    On the log-odds scale the posterior is the likelihood of the table with a half added to each
    cell. The error is a few hundredths at no events, and falls as their power 1.5.
    """
    cells = np.array([x1, n1 - x1, x0, n0 - x0]) + 0.5
    total = n0 + n1 + 2
    columns = cells[:2] + cells[2:]
    expected = np.concatenate([columns * ((n1 + 1) / total), columns * ((n0 + 1) / total)])
    excess = cells - expected
    deviance = 2 * (cells * np.log1p(excess / expected) - excess).sum(axis=0)
    r = np.sqrt(deviance.clip(0))
    information = cells.prod(axis=0) / ((n0 + 1.0) * (n1 + 1.0))
    q = abs(excess[0]) * np.sqrt(columns.prod(axis=0) / total / information)
    # The correction is 0/0 where the arms agree, which is far from any threshold.
    apart = r > 0.01
    r[apart] += np.log(q[apart] / r[apart]) / r[apart]
    return np.asarray(np.sign(excess[0]) * r)


def _likely_counts(users: int, rate: float) -> tuple[int, int]:
    reach = _STANDARD_DEVIATIONS * (np.sqrt(users * rate * (1 - rate)) + 1.5)
    return int(max(users * rate - reach, 0)), int(min(users * rate + reach, users))


def _at_least(counts: Floats, users: int, rate: float) -> Floats:
    """Return the binomial chance of each count or more."""
    inside = counts.clip(1, users)
    tails = betainc(inside, users - inside + 1, rate)
    return np.where(counts < 1, 1.0, np.where(counts > users, 0.0, tails))


def settling_chances(score: float, times: Floats, level: float) -> tuple[Floats, Floats]:
    """Return the chances that the new interval lies above break-even, and below it.

    The open figure is normal, `score` standard errors from break-even. A new test `times` as large
    is judged alone: adding it to the first, which was seen to fall short, would be a second look.
    """
    needed, spread = special.ndtri((1 + level) / 2) / np.sqrt(times), np.sqrt(1 + 1 / times)
    return special.ndtr((score - needed) / spread), special.ndtr((-score - needed) / spread)


def times_as_large(score: float, chance: float, level: float) -> float:
    """Return the size that settles it with this chance, over all that the figure may be."""
    above, below = settling_chances(score, np.exp(_LOG_TIMES), level)
    return float(np.exp(np.interp(chance, above + below, _LOG_TIMES)))
