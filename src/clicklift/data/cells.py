"""The counts table: groups of users who agree on everything that the estimates need."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from clicklift.data.arrays import Bools, Days, Floats, Ints, Texts, factorize

MAX_ARMS = 50
MAX_SEGMENTS = 5_000
MAX_CELLS = 2_000_000
EMPTY_SEGMENT = "(empty)"
AMOUNTS = ("revenue", "orders")
ARM_TOTALS = (
    *("users_left_out", "impressions", "impressions_in_window", "users_cut_by_window"),
    *("users_after_end", "users_filtered_out", "users_unobserved", "users_joined"),
)
COSTS = ("spend", "ads_shown")
BAND_SLACK = 1e-9  # added to a logarithm, so that rounding cannot move a value off a band's edge
BANDS_PER_TEN = 6  # of a covariate. Cents and dollars then share their bands

AddUp = Callable[[NDArray[Any]], NDArray[Any]]
_ROW_KEYS = (
    *("arm", "entry_day", "converted_before", "exposed", "clicked", "conversion_day"),
    "revenue_band",
)


class Sums(NamedTuple):
    """Each group's sum of an amount per user, and of that amount squared."""

    total: Floats
    squares: Floats


class Metric(NamedTuple):
    """What each group did, for one kind of conversion."""

    converters: Ints
    amounts: Mapping[str, Sums] = {}  # those of AMOUNTS that the source has
    # With a covariate x: the sum of x over the converters, under "converters", and the sum of x
    # times each user's amount, under each name in `amounts`.
    with_covariate: Mapping[str, Floats] = {}

    def regrouped(self, add_up: AddUp) -> "Metric":
        amounts = {name: Sums._make(map(add_up, sums)) for name, sums in self.amounts.items()}
        products = {name: add_up(sums) for name, sums in self.with_covariate.items()}
        return Metric(add_up(self.converters), amounts, products)


class Covariate(NamedTuple):
    """A number known of each user before entry. A missing one adds 0 to every sum."""

    name: str  # the column's, or a phrase such as "revenue before entry"
    named: bool  # whether the user asked for it
    band: Floats  # a key: `covariate_band` of every user in the group, and NaN where it is missing
    total: Floats
    squares: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Cells:
    """Columns of equal length, one entry a group. A key that the source lacks is None.

    A further metric adds columns, not rows. Only the first also splits the groups, into those who
    converted, by day, and those who did not: daily looks and the saved form rely on that.
    """

    arm_names: tuple[str, ...]  # the control first, then each treatment arm
    arm: Ints  # positions in `arm_names`
    segments: dict[str, Texts] = field(default_factory=dict)  # by column name
    # The columns that set the split, by name. A column may be a segment too.
    strata: dict[str, Texts] = field(default_factory=dict)
    entry_day: Days | None = None
    converted_before: Bools | None = None
    exposed: Bools | None = None
    clicked: Bools | None = None  # in the control arm, a placebo click
    conversion_day: Days | None = None  # of the first conversion that counts; NaT if none
    # `revenue_band` of the first metric's revenue, for every user in the group. Revenue can then be
    # capped exactly at any band's edge. None if a row of the source sums users of unknown bands.
    revenue_band: Floats | None = None
    covariate: Covariate | None = None

    users: Ints
    metrics: dict[str, Metric]  # by name

    # COSTS, of the counted users. Only their sums by arm, segment, stratum and entry day matter.
    spend: Floats | None = None  # from a column of what each user's ads cost
    ads_shown: Floats | None = None  # impressions

    # ARM_TOTALS, which say what part of the spend the counts answer for. Only an arm's sum matters.
    # It is spread over the arm's users, so that a filter keeps its share.
    users_left_out: Floats | None = None  # entered but not counted
    # With --window and an impressions log: all that the arm was shown before the end, and those of
    # them that lie inside the counted users' windows.
    impressions: Floats | None = None
    impressions_in_window: Floats | None = None
    # With --window and no impressions log: the counted users whose window closed before the data
    # end, and who may have been shown ads after it.
    users_cut_by_window: Floats | None = None
    # Of the treated: the users dropped by --where or never assigned, in step with the counted ones,
    # the counted users times the share of days with no conversions, and further members of units.
    users_filtered_out: Floats | None = None
    users_unobserved: Floats | None = None
    users_joined: Floats | None = None
    # The counted treated users, times the share of the ads or entries that came after --end.
    users_after_end: Floats | None = None

    @property
    def has_windows(self) -> bool:
        """Whether only users whose --window had closed are counted."""
        return self.impressions_in_window is not None or self.users_cut_by_window is not None

    @property
    def arm_totals(self) -> dict[str, Floats]:
        """Those of ARM_TOTALS that the source has."""
        return {name: found for name in ARM_TOTALS if (found := getattr(self, name)) is not None}

    @property
    def band_codes(self) -> list[Ints]:
        """Number the bands of each banded key, for sorting and grouping."""
        bands = (self.covariate and self.covariate.band, self.revenue_band)
        return [np.unique(band, return_inverse=True)[1] for band in bands if band is not None]

    def regrouped(self, first: Ints, add_up: AddUp) -> Self:
        """Keep the keys of the rows `first`, and put each measure through `add_up`."""
        changed: dict[str, Any] = {
            name: column[first] if name in _ROW_KEYS else add_up(column)
            for name in (*_ROW_KEYS, "users", *COSTS, *ARM_TOTALS)
            if (column := getattr(self, name)) is not None
        }
        if (x := self.covariate) is not None:
            sums = add_up(x.total), add_up(x.squares)
            changed["covariate"] = Covariate(x.name, x.named, x.band[first], *sums)
        return replace(
            self,
            segments={name: values[first] for name, values in self.segments.items()},
            strata={name: values[first] for name, values in self.strata.items()},
            metrics={name: metric.regrouped(add_up) for name, metric in self.metrics.items()},
            **changed,
        )

    @property
    def stratum(self) -> Ints:
        """Number the combinations of `strata`, from 0. Entry days are not among them."""
        if not self.strata:
            return np.zeros(len(self.users), np.int64)
        return factorize(zip(*self.strata.values(), strict=True))[1]

    @property
    def primary(self) -> Metric:
        """The first metric, which decides the verdict."""
        return next(iter(self.metrics.values()))

    @property
    def converted(self) -> Bools:
        return np.asarray(self.primary.converters > 0)
