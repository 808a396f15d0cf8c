"""Roots and integrals. SciPy's own are slow to import."""

from collections.abc import Callable

import numpy as np

from clicklift.data.arrays import Bools, Floats, Ints


def bisect(falling: Callable[[Floats], Floats], start: Floats, stop: Floats) -> Floats:
    """Find where a function, positive at `start`, stops being so on the way to `stop`."""
    for _ in range(42):
        middle = (start + stop) / 2
        inside = falling(middle) > 0
        start, stop = np.where(inside, middle, start), np.where(inside, stop, middle)
    return stop


def stretch(holds_mass: Bools) -> tuple[Ints, Ints]:
    """Return the first and last node to zoom in on: one past those that hold the mass.

    The nodes run along the last axis.
    """
    end = holds_mass.shape[-1] - 1
    first, last = holds_mass.argmax(axis=-1), end - holds_mass[..., ::-1].argmax(axis=-1)
    return np.maximum(first - 1, 0), np.minimum(last + 1, end)


def normal_rule(nodes: int) -> tuple[Floats, Floats]:
    """Return Gauss's nodes and weights for the standard normal."""
    points, weights = np.polynomial.hermite_e.hermegauss(nodes)
    return points, weights / weights.sum()
