"""Ads and their counts, however they were given."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Bools, Floats, Ints
from clicklift.data.checks import Check
from clicklift.errors import InputError
from clicklift.parse.headers import quoted, some_of
from clicklift.parse.words import is_null

MAX_ADS = 1_000_000
TELLING = 100  # impressions, from which equal figures are no coincidence
REVISED = 0.02  # a platform revises a day's figures by this much


def distinct(names: Sequence[str], marks: Sequence[object]) -> list[str]:
    """Tell apart the names that repeat, each by its own mark."""
    if len(set(names)) == len(names):
        return list(names)
    uses = Counter(names)
    marked = [f"{n} ({mark})" if uses[n] > 1 else n for n, mark in zip(names, marks, strict=True)]
    return distinct(marked, range(1, len(names) + 1))


def kinds_by_ad(kinds: Sequence[str], ad: Ints) -> list[str]:
    """Gather each ad's kinds of result. Meta leaves the kind blank where there were none."""
    found: list[set[str]] = [set() for _ in range(ad.max() + 1)]
    for number, kind in set(zip(ad.tolist(), kinds, strict=True)):
        if not is_null(kind):
            found[number].update(kind.strip().split(" + "))
    return [" + ".join(sorted(one)) for one in found]


def day_names(days: Ints) -> list[str]:
    """Write dates as such. Small numbers are a report's own day numbers."""
    return [str(np.datetime64(day, "D") if day > 7000 else day) for day in days.tolist()]


class Dated(NamedTuple):
    """A report's rows. `counts` has a row each of clicks, impressions and spend."""

    ad: Ints
    day: Ints  # since 1970, or the report's own day number
    counts: Floats


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AdReport:
    """Each ad's clicks, impressions, spend and conversions, in order of first appearance.

    A figure that the report lacks, or leaves in doubt, is None. Its `problem` then gives the reason
    and the fix, for whatever needs that figure to refuse with.
    """

    names: Sequence[str]
    named: bool = True  # else the names only mark positions, and cannot match other counts
    clicks: Ints
    impressions: Ints
    spend: Floats | None = None
    dated: Dated | None = None
    last_day: int | None = None  # on which the last row's week or month ends, if the report says
    period_days: int | None = None  # in its longest row, likewise
    date_problem: str = ""  # why a date column could not be read; only a forecast needs it
    checks: tuple[Check, ...] = ()
    currency: str = ""  # a code, or a sign such as $ that several share
    spend_problem: str = ""
    conversions: Floats | None = None
    conversion_value: Floats | None = None
    dated_conversions: Floats | None = None  # for each row of `dated`
    dated_value: Floats | None = None
    conversions_column: str = ""
    # What each ad's conversions are, where they are Meta's results. Empty for an ad with none.
    result_kinds: Sequence[str] | None = None
    conversions_problem: str = ""
    value_problem: str = ""
    # Of clicks and impressions, those that are all zero because they were not given. Only `cpa`
    # and a forecast from a spend read such a report.
    lacks: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if len(self) > MAX_ADS:
            raise InputError(
                f"There are {len(self):,} ads, and the limit is {MAX_ADS:,}. Group rows with --by."
            )

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return (
            f"AdReport({len(self):,} ads, {self.clicks.sum():,} clicks, "
            f"{self.impressions.sum():,} impressions)"
        )

    @property
    def period(self) -> str | None:
        """The first and last date, in words."""
        if self.dated is None:
            return None
        return " to ".join(day_names(np.array([self.dated.day.min(), self.dated.day.max()])))

    @property
    def date_checks(self) -> list[Check]:
        message = f"{self.date_problem} So stopped and fading ads cannot be told."
        return [Check("dates", "warn", message)] if self.date_problem else []

    def some_names(self, chosen: Bools, *, counts: bool = False) -> str:
        """Name the first few of the chosen ads in a message."""
        names = [
            quoted(self.names[ad])
            + (f" ({self.clicks[ad]:,}/{self.impressions[ad]:,})" if counts else "")
            for ad in np.flatnonzero(chosen).tolist()
        ]
        return some_of(names, 5)
