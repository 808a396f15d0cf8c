"""Array types, and a few ways of taking an array apart."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Days = NDArray[np.datetime64]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Texts = NDArray[np.object_]

_BLOCK = 1 << 16  # array cells worked on at once, to stay in cache


def blocks(count: int, cells_each: int) -> Iterator[slice]:
    step = max(_BLOCK // cells_each, 1)
    return (slice(start, start + step) for start in range(0, count, step))


def factorize(values: NDArray[Any] | Iterable[Any]) -> tuple[list[Any], Ints]:
    """Return the distinct values in order, and each entry's position among them."""
    entries = values.tolist() if isinstance(values, np.ndarray) else list(values)
    positions = {value: position for position, value in enumerate(sorted(set(entries)))}
    return list(positions), np.fromiter(map(positions.__getitem__, entries), np.int64, len(entries))


def rises(series: Ints, days: Days | Ints, figures: Floats) -> Floats:
    """Return each figure's steps from day to day, if none ever falls, as in running totals."""
    order = np.lexsort((days, series))
    steps: Floats = np.diff(figures[:, order])[:, np.diff(series[order]) == 0]
    return steps if (steps >= 0).all() else steps[:, :0]
