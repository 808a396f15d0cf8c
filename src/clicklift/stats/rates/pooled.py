"""The prior that ads give one another, with its own uncertainty.

Rates come from one Beta. Its mean has a Jeffreys prior, and its spread (the standard deviation of
the logit) an exponential one, which keeps the posterior proper where the likelihood has no
maximum. That posterior is integrated over rows of equal size, so the result is a mixture of Betas.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats, blocks
from clicklift.stats.numerics import normal_rule, stretch
from clicklift.stats.rates.mixture import Mixture, normalised

TYPICAL_SPREAD = 0.7  # the prior's mean: ads that differ by a factor of two
_SMALLEST_SIZE = 0.1
_ROWS = 13
_NEGLIGIBLE = 11.0  # log units below the best row
_STIRLING_FROM = 1e4
_AROUND = np.array([-1.0, 0.0, 1.0])


class Pooled(NamedTuple):
    prior: Mixture  # one column
    best_fit: tuple[float, float] | None  # by maximum likelihood; None if that is unbounded


class _Tally:
    """Distinct counts, and how many ads have each."""

    def __init__(self, counts: Floats) -> None:
        self.counts, ads = np.unique(counts, return_counts=True)
        self.ads = ads.astype(float)

    def log_rising(self, bases: Floats) -> Floats:
        """Sum log Γ(base + count) − log Γ(base) over the ads, for each base."""
        flat, sums = bases.ravel(), np.empty(bases.size)
        large = flat >= _STIRLING_FROM
        for chosen, way in (large, self._stirling), (~large, self._direct):
            positions = np.flatnonzero(chosen)
            for part in blocks(len(positions), len(self.counts)):
                sums[positions[part]] = way(flat[positions[part]])
        return sums.reshape(bases.shape)

    def _direct(self, bases: Floats) -> Floats:
        rising = special.gammaln(bases[:, None] + self.counts) - special.gammaln(bases)[:, None]
        return np.asarray(rising @ self.ads)

    def _stirling(self, bases: Floats) -> Floats:
        """Avoid the difference of two huge numbers."""
        growth = np.log1p(self.counts / bases[:, None])
        curved = (bases - 0.5) * (growth @ self.ads) + growth @ (self.ads * self.counts)
        return np.asarray(curved + (np.log(bases) - 1) * (self.ads @ self.counts))


class _Rows(NamedTuple):
    """For each size, the peak over the mean's logit, the width there, and the height."""

    log_sizes: Floats
    logits: Floats
    widths: Floats
    heights: Floats

    @property
    def log_masses(self) -> Floats:
        return self.heights + np.log(self.widths)

    def at(self, log_sizes: Floats) -> tuple[Floats, Floats]:
        logits = np.interp(log_sizes, self.log_sizes, self.logits)
        return logits, np.exp(np.interp(log_sizes, self.log_sizes, np.log(self.widths)))


class _Surface:
    """The log posterior, or with `prior=False` the log likelihood, of the Beta's logit and size."""

    def __init__(self, clicks: Floats, impressions: Floats) -> None:
        self.clicks, self.impressions = clicks, impressions
        self.tallies = _Tally(clicks), _Tally(impressions - clicks), _Tally(impressions)
        # Past this size the ads are as good as identical.
        self.largest = float(np.log(10 * impressions.sum() + 1000))

    def __call__(self, log_sizes: Floats, logits: Floats, *, prior: bool = True) -> Floats:
        """`logits` has a row for each size."""
        sizes, (clicked, passed, shown) = np.exp(log_sizes)[:, None], self.tallies
        a, b = sizes * special.expit(logits), sizes * special.expit(-logits)
        height = clicked.log_rising(a) + passed.log_rising(b) - shown.log_rising(sizes)
        if not prior:
            return height
        # In these coordinates the two priors' factors in the mean cancel.
        return np.asarray(height - np.sqrt(1 / a + 1 / b) / TYPICAL_SPREAD - np.log(sizes) / 2)

    def guess(self, log_sizes: Floats) -> tuple[Floats, Floats]:
        weights = 1 / (1 + self.impressions / (np.exp(log_sizes)[:, None] + 1))
        a, b = weights @ self.clicks + 0.5, weights @ (self.impressions - self.clicks) + 0.5
        return np.log(a / b), np.sqrt(1 / a + 1 / b)

    def peaks(
        self, log_sizes: Floats, start: tuple[Floats, Floats], *, prior: bool = True
    ) -> _Rows:
        """Climb each row by fitting parabolas one width wide."""
        logits, widths = (values.copy() for values in start)
        heights, open_ = np.empty(len(logits)), np.arange(len(logits))
        for _ in range(60):
            width = widths[open_]
            probes = logits[open_, None] + width[:, None] * _AROUND
            left, middle, right = self(log_sizes[open_], probes, prior=prior).T
            slope, bend = (right - left) / 2, np.maximum(2 * middle - left - right, 0.05)
            step = np.clip(slope / bend, -1.5 / width, 1.5 / width)
            logits[open_] += step * width
            widths[open_] = np.minimum(width / np.sqrt(bend), 1.5)
            heights[open_] = middle + step * (slope - step * bend / 2)
            open_ = open_[(np.abs(step) > 0.5) | ((np.abs(np.log(bend)) > 1) & (width < 1.5))]
            if not len(open_):
                break
        return _Rows(log_sizes, logits, widths, heights)


def _zoom(surface: _Surface) -> _Rows:
    """Narrow the rows until most of them matter."""
    log_sizes = np.linspace(np.log(_SMALLEST_SIZE), surface.largest, _ROWS)
    rows = surface.peaks(log_sizes, surface.guess(log_sizes))
    for _ in range(12):
        first, last = stretch(rows.log_masses > rows.log_masses.max() - _NEGLIGIBLE)
        if last - first >= _ROWS - 3:
            break
        log_sizes = np.linspace(rows.log_sizes[first], rows.log_sizes[last], _ROWS)
        rows = surface.peaks(log_sizes, rows.at(log_sizes))
    return rows


def _gauss_rule(points: Floats, weights: Floats, nodes: int) -> tuple[Floats, Floats]:
    """Return fewer points with the same first moments (Golub and Welsch)."""
    centre, span = weights @ points, np.ptp(points)
    scaled = (points - centre) / span
    basis, _ = np.linalg.qr(np.sqrt(weights)[:, None] * np.vander(scaled, nodes, increasing=True))
    values, vectors = np.linalg.eigh(basis.T @ (scaled[:, None] * basis))
    return centre + span * values, vectors[0] ** 2


def _integrate(surface: _Surface, rows: _Rows) -> Mixture:
    """The more ads there are, the better the prior is known and the fewer nodes it needs."""
    log_sizes, masses = rows.log_sizes, normalised(rows.log_masses)
    if log_sizes[-1] == surface.largest:
        # The last row stands for all larger sizes, whose density falls as size ** -0.5.
        masses[-1] *= 0.5 + 2 / (log_sizes[1] - log_sizes[0])
        masses /= masses.sum()
    ads = len(surface.clicks)
    across = 41 if ads < 10 else 21
    if ads > 30:
        doubt = np.sqrt(masses @ (log_sizes - masses @ log_sizes) ** 2)
        down, across = (3, 2) if doubt < 0.15 or ads > 5000 else (5, 3) if ads > 300 else (7, 5)
        spreads, masses = _gauss_rule(np.exp(-log_sizes / 2), masses, down)
        log_sizes = -2 * np.log(spreads)
        rows = surface.peaks(log_sizes, rows.at(log_sizes))
    scores, weights = normal_rule(across)
    logits = rows.logits[:, None] + rows.widths[:, None] * scores
    # Correct each row's normal approximation by the true height at its nodes.
    shape = surface(log_sizes, logits) - rows.heights[:, None] + scores**2 / 2
    weights = masses[:, None] * weights * np.exp(np.minimum(shape, 30))
    kept = weights > 1e-5 * weights.sum()
    a, b = (np.exp(log_sizes)[:, None] * special.expit(side) for side in (logits, -logits))
    return Mixture(weights[kept] / weights[kept].sum(), a[kept, None], b[kept, None])


def _best_fit(surface: _Surface, rows: _Rows) -> tuple[float, float] | None:
    if surface.clicks.sum() in (0, surface.impressions.sum()):
        return None
    # Single impressions say nothing about the size, so there the posterior's peak stands in.
    if surface.impressions.max() > 1:
        rows = surface.peaks(rows.log_sizes, (rows.logits, rows.widths), prior=False)
        if rows.heights.argmax() == _ROWS - 1:
            return None
        log_size, step = rows.log_sizes[rows.heights.argmax()], np.diff(rows.log_sizes)[0] / 2
        for _ in range(3):
            near = log_size + step * _AROUND
            rows = surface.peaks(near, rows.at(near), prior=False)
            left, middle, right = rows.heights
            move = np.clip((right - left) / 2 / max(2 * middle - left - right, 1e-12), -2, 2)
            log_size, step = max(log_size + step * move, np.log(_SMALLEST_SIZE)), step / 3
    else:
        log_size = rows.log_sizes[rows.heights.argmax()]
    logit, size = rows.at(log_size)[0], np.exp(log_size)
    return float(size * special.expit(logit)), float(size * special.expit(-logit))


def pool(clicks: Floats, impressions: Floats) -> Pooled:
    """Learn the prior from ads that have impressions."""
    surface = _Surface(clicks, impressions)
    rows = _zoom(surface)
    return Pooled(_integrate(surface, rows), _best_fit(surface, rows))
