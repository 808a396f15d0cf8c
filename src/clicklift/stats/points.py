"""Evenly spread random points, and draws made from them.

The points are a Sobol net with a random digital shift, so their error falls faster than that of
independent draws. Each coordinate visits the same grid of normal scores in its own order. A
distribution's quantile function is therefore fitted once, as a polynomial in the score, and all
its draws are one matrix product.
"""

import math
from copy import copy
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.polynomial import chebyshev
from scipy import special

from clicklift.data.arrays import Floats, Ints
from clicklift.stats.beta import logit_quantile

# Joe and Kuo's primitive polynomials (their inner coefficients) and first direction numbers.
_GENERATORS = (
    (0, (1,)),
    (1, (1, 3)),
    (1, (1, 3, 1)),
    (2, (1, 1, 1)),
    (1, (1, 1, 3, 3)),
)
_NODES = 14


def _directions(inner: int, first: tuple[int, ...], bits: int) -> list[int]:
    numbers, degree = list(first), len(first)
    while len(numbers) < bits:
        following = numbers[-degree] ^ (numbers[-degree] << degree)
        for lag in range(1, degree):
            if inner >> (degree - 1 - lag) & 1:
                following ^= numbers[-lag] << lag
        numbers.append(following)
    return numbers[:bits]


@lru_cache(maxsize=6)
def sobol_ranks(bits: int) -> Ints:
    """Return the net's 2**bits points as whole numbers, one row a coordinate."""
    numbers = np.array([[1] * bits, *(_directions(a, m, bits) for a, m in _GENERATORS)])
    ranks = np.zeros((len(numbers), 1), dtype=np.int64)
    for bit in range(bits):
        ranks = np.hstack([ranks, ranks ^ (numbers[:, bit, None] << (bits - 1 - bit))])
    return ranks


@lru_cache(maxsize=6)
def _interpolation(size: int) -> tuple[Floats, Floats, Floats]:
    """Return the grid's scores, the nodes, and the matrix from values at nodes to the grid."""
    scores = special.ndtri((np.arange(size) + 0.5) / size)
    nodes = chebyshev.chebpts1(_NODES)
    fit = np.linalg.inv(chebyshev.chebvander(nodes, _NODES - 1))
    return (
        scores,
        nodes * scores[-1],
        fit.T @ chebyshev.chebvander(scores / scores[-1], _NODES - 1).T,
    )


def expit(logits: Floats) -> Floats:
    """As `scipy.special.expit`, which is four times slower."""
    return 1 / (1 + np.exp(np.minimum(-logits, 700)))


class Points:
    """At least `size` points. Draws on different coordinates are independent.

    Parameters have one entry an experiment, and draws one row an experiment.
    """

    def __init__(self, size: int, seed: int) -> None:
        bits = (size - 1).bit_length()
        ranks = sobol_ranks(bits)
        self.size, self.seed = 1 << bits, seed
        self.ranks = ranks ^ np.random.default_rng(seed).integers(self.size, size=(len(ranks), 1))
        self._scores, self._nodes, self._to_grid = _interpolation(self.size)

    def scores(self, coordinate: int) -> Floats:
        """Return standard normal draws."""
        return self._scores.take(self.ranks[coordinate])

    def turned(self, first: int, second: int, angle: float) -> Self:
        """Rotate two coordinates' scores, which leaves them independent normal draws.

        A net is most even along its axes, so it pays to lay a sharp limit across one.
        """
        u, v, cos, sin = self.scores(first), self.scores(second), math.cos(angle), math.sin(angle)
        ranks = special.ndtr([cos * u + sin * v, cos * v - sin * u]) * self.size
        turned = copy(self)
        turned.ranks = self.ranks.copy()
        turned.ranks[[first, second]] = np.minimum(ranks, self.size - 1)
        return turned

    def logits(self, coordinate: int, a: Floats, b: Floats, shift: Floats | None = None) -> Floats:
        """Return logits of Beta(a, b) draws, with the normal scores moved by `shift`."""
        nodes = self._nodes if shift is None else self._nodes + shift[:, None]
        at_nodes = logit_quantile(a[:, None], b[:, None], nodes)
        return (at_nodes @ self._to_grid).take(self.ranks[coordinate], axis=1)

    def beta(self, coordinate: int, a: Floats, b: Floats, shift: Floats | None = None) -> Floats:
        """Return Beta(a, b) draws. A shape of zero puts every draw at that end."""
        # Below this a reweighted count's quantiles are at the end, to all purposes.
        at_zero, at_one = a < 0.05, b < 0.05
        a, b = np.where(at_zero, 1, a), np.where(at_one, 1, b)
        draws = expit(self.logits(coordinate, a, b, shift))
        draws[at_zero], draws[at_one] = 0, 1
        return draws

    def gamma(self, coordinate: int, shape: Floats) -> Floats:
        """Return Gamma(shape) draws, as the limit of a Beta's odds."""
        large = 1e9 * (shape + 1)
        return np.exp(self.logits(coordinate, shape, large)) * large[:, None]
