"""Each ad's yield: its conversions, clicks or value for each unit of spend, as a Gamma."""

from typing import NamedTuple

import numpy as np
from scipy import special

from clicklift.data.arrays import Bools, Floats

_WIDEST = 2.0  # past this variance a Gamma piles up at zero, and every cost looks huge
_SMOOTH = 200  # past this mean, a count is as good as continuous
_NODES = (np.arange(200) + 0.5) / 200
_TABULATED = np.geomspace(1e-5, 10, 48)


def gamma_quantiles(means: Floats, variances: Floats, probabilities: Floats) -> Floats:
    """Return a row for each mean. The variances are relative."""
    variances = np.maximum(variances, 1e-12)[:, None]
    return np.asarray(
        special.gammaincinv(1 / variances, probabilities) * variances * means[:, None]
    )


class Yields(NamedTuple):
    """An entry an ad. Variances are relative: `own` averages out in a total, and `common` not."""

    mean: Floats
    own: Floats
    common: Floats
    floor: Floats  # the part of the variance that no more data would remove
    lump: Floats  # an outcome's variance by chance over its mean, which is 1 for a plain count

    @property
    def variance(self) -> Floats:
        return np.minimum(self.own + self.common + self.own * self.common, _WIDEST)

    def where(self, chosen: Bools, others: "Yields") -> "Yields":
        return Yields(*np.where(chosen, self, others))

    def take(self, chosen: Bools) -> "Yields":
        return Yields(*(one[chosen] for one in self))

    def times(self, amounts: Floats | float) -> "Yields":
        return self._replace(mean=self.mean * amounts)

    def widened(self, variance: Floats | float) -> "Yields":
        return self._replace(common=self.common + variance)

    def moving_by(self, variance: float) -> "Yields":
        """Allow for at least this much change to come. Half of what is added is common to all."""
        half = np.maximum(variance - self.floor, 0) / 2
        return self._replace(
            own=self.own + half, common=self.common + half, floor=self.floor + 2 * half
        )

    def total(self) -> "Yields":
        shares = self.mean / (self.mean.sum() + 1e-300)
        own, common = shares**2 @ self.own, (shares @ np.sqrt(self.common)) ** 2
        return Yields(*np.array([[self.mean.sum(), own, common, 0, shares @ self.lump]]).T)

    def quantiles(self, probabilities: Floats, factors: Floats | None = None) -> Floats:
        """With `factors`, which are equally likely, these are of the yield times a factor."""
        if factors is None or not np.ptp(factors):
            fixed = 1 if factors is None else factors[0]
            return gamma_quantiles(self.mean * fixed, self.variance, probabilities)
        nodes = gamma_quantiles(np.ones(len(_TABULATED)), _TABULATED, _NODES)
        table = np.array([np.quantile(np.outer(row, factors), probabilities) for row in nodes])
        at, known = np.sqrt(self.variance), np.sqrt(_TABULATED)
        return np.column_stack([self.mean * np.interp(at, known, column) for column in table.T])

    def chance_above(self, bar: float, factors: Floats) -> Floats:
        """Return the chance that the yield, times one of the `factors`, passes a positive bar."""
        shapes = 1 / self.variance
        scaled, chances = shapes * bar / np.maximum(self.mean, 1e-200), np.zeros(len(shapes))
        for factor in factors[factors > 0]:
            chances += special.gammaincc(shapes, scaled / factor)
        return chances / len(factors)

    def chance_best(self, ad: int) -> float:
        """What all ads have in common cannot change their order."""
        own = gamma_quantiles(self.mean[[ad]], self.own[[ad]], _NODES[2::5])
        rivals = self.take(np.arange(len(self.mean)) != ad)
        shapes = 1 / rivals.own[:, None]
        return float(special.gammainc(shapes, own * shapes / rivals.mean[:, None]).prod(0).mean())

    @property
    def outcome_variance(self) -> Floats:
        return self.variance + self.lump / np.maximum(self.mean, 1e-9)

    @property
    def chance_of_none(self) -> Floats:
        return np.asarray(np.exp(-np.log1p(self.mean * self.variance) / (self.variance + 1e-300)))

    def count_quantiles(self, probabilities: Floats) -> Floats:
        """Add chance to the doubt about the mean. Small plain counts are negative binomial."""
        found = np.rint(gamma_quantiles(self.mean, self.outcome_variance, probabilities))
        exact = (self.mean < _SMOOTH) & (self.mean > 0) & np.isclose(self.lump, 1)
        mean, variance = self.mean[exact, None], self.variance[exact, None]
        counts = special.nbdtrik(probabilities, 1 / variance, 1 / (1 + mean * variance))
        found[exact] = np.where(
            probabilities > self.chance_of_none[exact, None], np.ceil(counts), 0
        )
        return found

    def amount_quantiles(self, probabilities: Floats, none: Floats) -> Floats:
        """Return those of a sum of amounts, which is zero with the chance `none`."""
        some = np.maximum(1 - none, 1e-12)
        variances = np.maximum((1 + self.outcome_variance) * some - 1, self.variance)
        wanted = np.maximum(probabilities - none[:, None], 0) / some[:, None]
        return gamma_quantiles(self.mean / some, variances, wanted)

    def draw(self, draws: int, rng: np.random.Generator) -> Floats:
        """Draw the first entry's outcome."""
        variance, lump = self.variance[0] + 1e-12, self.lump[0] + 1e-12
        means = rng.gamma(1 / variance, variance * self.mean[0], draws)
        if np.isclose(lump, 1) and self.mean[0] < _SMOOTH:
            return rng.poisson(means).astype(float)
        return rng.gamma(means / lump, lump)
