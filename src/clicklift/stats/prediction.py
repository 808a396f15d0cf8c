"""Predicting each user's outcome from a number known before entry, with the arms pooled.

Users come in groups that share a band of the number. Neighbours are paired, and merged until
each has enough converters. The prediction is the band's mean outcome, tilted by how far the user's
number is from the band's own. The bands' differences and the tilt are each used only if they beat
chance.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats, Ints
from clicklift.data.cells import BANDS_PER_TEN, Covariate

ENOUGH = 10  # converters
_BY_CHANCE = 0.01
_MOST_LEVERAGE = 0.5
_TINY = 1e-300


class Moments(NamedTuple):
    """Sums over users of their outcome y and its prediction g."""

    users: Floats
    y: Floats
    yy: Floats
    g: Floats
    gg: Floats
    gy: Floats
    overfit: Floats  # by which the squared errors fall short, since g was fitted to these users


def _merged(band: Floats, converters: Floats) -> Ints:
    """Merge from the largest numbers down. Negative, zero, positive and missing stay apart."""
    edges, position = np.unique(band, return_inverse=True)
    found, merged = np.bincount(position, converters), np.arange(len(edges))
    for side in np.flatnonzero(edges > 0)[::-1], np.flatnonzero(edges < 0):
        held, left = 0.0, found[side].sum()
        for place, one in enumerate(side):
            if not place or min(held, left) >= ENOUGH:
                first, held = one, 0.0
            merged[one], held, left = first, held + found[one], left - found[one]
    return np.unique_inverse(merged).inverse_indices[position]


def _bands_differ(users: Floats, converters: Floats, y: Floats, yy: Floats) -> bool:
    """Test the bands' totals and, since a heavy tail can drown those, their conversion rates."""
    p_values = []
    for total, squares in (y, yy), (converters, converters):
        mean = total.sum() / users.sum()
        variance = max(squares.sum() / users.sum() - mean**2, 1e-9 * mean**2, _TINY)
        between = ((total - users * mean) ** 2 / users).sum()
        p_values.append(special.chdtrc(max(len(users) - 1, 1), between / variance))
    return bool(min(p_values) < _BY_CHANCE)


def predicted(
    x: Covariate, users: Floats, converters: Floats, y: Floats, yy: Floats, xy: Floats
) -> Moments | None:
    """Return each group's moments, or None if the number predicts nothing.

    Bands can be paired in two ways. Their mean depends less on where the number's unit puts edges.
    """
    step = np.round(BANDS_PER_TEN * np.log10(np.where(x.band == 0, 1, abs(x.band))))
    pairs = (np.sign(x.band) * 1.1 ** ((step + shift) // 2) for shift in (0, 1))
    fits = (_fit(_merged(band, converters), x, users, converters, y, yy, xy) for band in pairs)
    found = [fit for fit in fits if fit is not None]
    return Moments(*np.mean(found, axis=0)) if found else None


def _fit(
    band: Ints, x: Covariate, users: Floats, converters: Floats, y: Floats, yy: Floats, xy: Floats
) -> Moments | None:
    sums = [np.bincount(band, values).astype(float) for values in (users, converters, y, yy)]
    banded = _bands_differ(*sums)
    n, _, total, squares = (values[band] for values in sums)
    own = total / n
    mean = np.maximum(own if banded else np.full(len(y), y.sum() / users.sum()), 0)
    spread = np.sqrt(np.maximum(squares / n - own**2, 0))

    # The tilt t is the mean outcome times the number's relative distance from the band's centre.
    centre = np.bincount(band, x.total)[band] / n
    unit = mean / np.where(np.abs(centre) > 0, np.abs(centre), np.inf)
    t, ty = unit * (x.total - centre * users), unit * (xy - centre * y)
    tt = unit**2 * (x.squares - 2 * centre * x.total + centre**2 * users)
    tt = np.where(tt > 1e-6 * mean**2 * users, tt, 0)  # the rest is rounding
    # Halfway between the best weights for the slope itself, and for the variance that is left.
    weight = (tt > 0) / np.where(spread > 0, spread, np.inf)
    side = (centre < 0).astype(np.int64)
    size, score, noise = (
        np.bincount(side, values)[side]
        for values in (weight * tt, weight * (ty - own * t), tt * (weight > 0))
    )
    tilted = score**2 > special.chdtri(1, _BY_CHANCE) * noise
    if not (banded or tilted.any()):
        return None
    slope = tilted * score / np.maximum(size, _TINY)

    g, gy = mean * users + slope * t, mean * y + slope * ty
    gg = mean**2 * users + 2 * mean * slope * t + slope**2 * tt
    leverage = banded / n + tilted * weight * tt / np.maximum(size * users, _TINY)
    overfit = np.maximum(yy - 2 * gy + gg, 0) * (1 / (1 - np.minimum(leverage, _MOST_LEVERAGE)) - 1)
    return Moments(users, y, yy, g, gg, gy, overfit)
