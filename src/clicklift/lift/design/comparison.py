"""From a counts table to arms that can be compared: like with like, stratum by stratum."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from clicklift.data.arrays import Bools, Floats, Ints
from clicklift.data.cells import Cells
from clicklift.errors import InputError
from clicklift.stats.adjustment import Correction, Weighted, corrections, telling
from clicklift.stats.amounts import Amounts
from clicklift.stats.experiments import Experiments, Rate
from clicklift.stats.prediction import Moments
from clicklift.stats.strata import Weights, on_the_treated

_MAX_STRATA = 20_000_000


@dataclass(frozen=True, eq=False)
class Comparison:
    """Treated against control, in one or more parts such as segments. Arrays follow the cells."""

    cells: Cells
    treated: Bools
    stratum: Ints
    part: Ints
    in_scope: Floats  # the share of each cell that the totals speak for
    # For "converters" and each amount that is adjusted for behaviour before entry.
    predictions: Mapping[str, Moments] = field(default_factory=dict)

    @classmethod
    def by_entry_day(cls, cells: Cells) -> Self:
        whole = np.zeros(len(cells.users), dtype=np.int64)
        days = whole if cells.entry_day is None else np.unique_inverse(cells.entry_day)[1]
        return cls(cells, cells.arm > 0, days, whole, np.ones(len(whole)))

    def within(self, groups: Ints) -> Self:
        """Also compare within these groups."""
        joint = groups * (self.stratum.max() + 1) + self.stratum
        return replace(self, stratum=np.unique_inverse(joint)[1])

    def pooled(self) -> Self:
        return replace(self, stratum=np.zeros_like(self.stratum))

    def without(self, cells: Bools) -> Self:
        """Claim nothing for these cells, none of which can be compared."""
        return replace(self, in_scope=self.in_scope * ~cells)

    def as_weighted(self) -> Self:
        """Claim for the treated only as far as they count."""
        return replace(self, in_scope=self.weights.treatment)

    def split(self, parts: Ints) -> Self:
        return replace(self, part=parts)

    @cached_property
    def _shape(self) -> tuple[int, int]:
        parts, strata = int(self.part.max()) + 1, int(self.stratum.max()) + 1
        if parts * strata > _MAX_STRATA:
            raise InputError(
                f"{parts:,} segments over {strata:,} entry days or strata are more than the limit "
                f"of {_MAX_STRATA:,} pairs. Use fewer segments."
            )
        return parts, strata

    def by_stratum(self, arm: Bools) -> Rate:
        """Count an arm's converters and users, one row a part and one column a stratum."""
        parts, strata = self._shape
        place = self.part * strata + self.stratum
        return Rate._make(
            np.bincount(place, people * arm, parts * strata).reshape(parts, strata)
            for people in (self.cells.primary.converters, self.cells.users)
        )

    @cached_property
    def control_strata(self) -> Rate:
        return self.by_stratum(self.cells.arm == 0)

    @cached_property
    def treatment_strata(self) -> Rate:
        return self.by_stratum(self.treated)

    @cached_property
    def weights(self) -> Weights:
        """What a user of each cell counts for, in each arm."""
        control, treatment = on_the_treated(self.control_strata, self.treatment_strata)
        place = self.part, self.stratum
        return Weights(control[place] * (self.cells.arm == 0), treatment[place] * self.treated)

    @property
    def left_out(self) -> Bools:
        """The cells in strata with one arm."""
        return self.weights.control + self.weights.treatment == 0

    def sum(self, values: Floats | Ints) -> Floats:
        if self._shape[0] == 1:  # several times quicker than one bin
            return np.array([values.sum()], float)
        return np.bincount(self.part, values, self._shape[0]).astype(float)

    @property
    def treated_converters(self) -> Floats:
        """Count them as observed. No count of extra converters can be higher."""
        return self.sum(self.cells.primary.converters * self.treated)

    def conversion(self, weights: Floats) -> Rate:
        """Count the converters and the users, under an arm's weights."""
        converters, users = self.cells.primary.converters, self.cells.users
        return Rate(self.sum(converters * weights), self.sum(users * weights))

    def rate(self, marked: Bools, weights: Floats) -> Rate:
        """Count the users in the marked cells, and in all."""
        users = self.cells.users * weights
        return Rate(self.sum(users * marked), self.sum(users))

    def corrections(self, outcome: str) -> tuple[Correction, Correction]:
        """Return what adjustment does to the control, and to the treated."""
        if outcome not in self._corrections:
            self._corrections[outcome] = self._corrected(outcome)
        return self._corrections[outcome]

    @cached_property
    def _corrections(self) -> dict[str, tuple[Correction, Correction]]:
        return {}

    def _corrected(self, outcome: str) -> tuple[Correction, Correction]:
        if (moments := self.predictions.get(outcome)) is None:
            none = Correction(*np.ones((2, self._shape[0])))
            return none, none

        def summed(weights: Floats) -> Moments:
            return Moments._make(self.sum(values * weights) for values in moments)

        control, treatment = (Weighted(summed(w), summed(w**2)) for w in self.weights)
        place = self.part * self._shape[1] + self.stratum
        usual = np.bincount(place, moments.g)[place] / np.bincount(place, moments.users)[place]
        expected = self.sum(usual * moments.users * self.weights.treatment)
        converters = telling(*map(self.conversion, self.weights), of_rates=outcome == "converters")
        return corrections(control, treatment, expected, converters)

    def experiments(self, take_up: Bools | None) -> Experiments:
        """Return one experiment a part, whose clickers are the treated cells marked `take_up`.

        Adjusted counts are those of a larger test, so only `all_treated` is a number of people.
        """
        control, treatment = self.weights
        without, with_ads = self.corrections("converters")
        treated = with_ads.applied(self.conversion(treatment))
        in_scope = self.sum(self.cells.users * self.treated * self.in_scope)
        return Experiments.of(
            without.applied(self.conversion(control)),
            treated,
            (0, 0) if take_up is None else with_ads.applied(self.conversion(treatment * take_up)),
            in_scope / np.where(treated.trials > 0, treated.trials, 1),
            1 / with_ads.kept,
        )

    def reach(self) -> tuple[float, float]:
        """Return the share of the control, and of the treated, who were exposed."""
        exposed = np.asarray(self.cells.exposed, dtype=bool)
        control, treated = (float(self.rate(exposed, x).observed[0]) for x in self.weights)
        return control, treated

    def amounts(self, name: str) -> tuple[Amounts, Amounts]:
        """Return the control's and the treatment's revenue or orders."""
        sums = self.cells.primary.amounts[name]

        def of(weights: Floats, correction: Correction) -> Amounts:
            converters, users = self.conversion(weights)
            return Amounts(
                users,
                converters,
                self.sum(sums.total * weights) * correction.factor,
                self.sum(sums.squares * weights**2) * correction.factor**2,
                correction.kept,
            )

        control, treatment = map(of, self.weights, self.corrections(name))
        return control, treatment


def each_arm(comparison: Comparison) -> list[Comparison]:
    arm, names = comparison.cells.arm, comparison.cells.arm_names
    return [replace(comparison, treated=arm == code) for code in range(1, len(names))]
