"""Ads and their counts, however they were given."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Bools, Floats, Ints
from clicklift.data.checks import Check
from clicklift.errors import InputError
from clicklift.parse.headers import fold, listed, quoted, some_of
from clicklift.parse.words import is_null

MAX_ADS = 1_000_000
TELLING = 100  # impressions, from which equal figures are no coincidence
_REVISED = 0.02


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

    def some_names(self, chosen: Bools, *, counts: bool = False) -> str:
        """Name the first few of the chosen ads in a message."""
        names = [
            quoted(self.names[ad])
            + (f" ({self.clicks[ad]:,}/{self.impressions[ad]:,})" if counts else "")
            for ad in np.flatnonzero(chosen).tolist()
        ]
        return some_of(names, 5)

    def figures(self, *, by_day: bool) -> dict[tuple[str, int], tuple[float, ...]]:
        """Return the clicks and impressions of each ad, or of each ad and day."""
        totals = np.array([self.clicks, self.impressions], float)
        whole = Dated(np.arange(len(self)), np.zeros(len(self), np.int64), totals)
        ad, day, counts = self.dated if self.dated and by_day else whole
        keys, rows = np.unique([ad, day], axis=1, return_inverse=True)
        sums = zip(*(np.bincount(rows.ravel(), one).tolist() for one in counts[:2]), strict=True)
        return {(self.names[a], d): x for (a, d), x in zip(keys.T.tolist(), sums, strict=True)}

    def plus(self, later: "AdReport") -> "AdReport":
        """Add later counts by name. Other figures are kept only if both sides have them alike."""
        names = list(dict.fromkeys([*self.names, *later.names]))
        position = {name: number for number, name in enumerate(names)}
        places = np.array([position[name] for name in later.names])
        ads = np.concatenate([np.arange(len(self)), places])

        def joined(first: Floats | None, second: Floats | None, problem: str) -> Floats | None:
            return None if problem or first is None or second is None else np.append(first, second)

        def summed(first: Floats | None, second: Floats | None, problem: str) -> Floats | None:
            both = joined(first, second, problem)
            return None if both is None else np.bincount(ads, both).astype(float)

        checks, money, unlike = self.checks + later.checks, "", ""
        currencies = {self.currency, later.currency} - {""}
        if len(currencies) > 1 and not ("$" in currencies and max(currencies).endswith("D")):
            money = (
                f"Spend is left out: it is in several currencies ({listed(sorted(currencies))})."
            )
            checks += (Check("currency", "warn", money),)
        if len({fold(one.conversions_column) for one in (self, later)} - {""}) > 1:
            columns = listed([self.conversions_column, later.conversions_column])
            unlike = f"The reports count different things: {columns}. Pick one with --conversions."
        dated = kinds = None
        if self.dated and later.dated:
            moved = later.dated._replace(ad=places[later.dated.ad])
            dated = Dated(*(np.hstack(pair) for pair in zip(self.dated, moved, strict=True)))
        if self.result_kinds is not None and later.result_kinds is not None:
            kinds = kinds_by_ad([*self.result_kinds, *later.result_kinds], ads)
        return AdReport(
            names=names,
            named=self.named,
            clicks=np.bincount(ads, np.append(self.clicks, later.clicks)).astype(np.int64),
            impressions=np.bincount(ads, np.append(self.impressions, later.impressions)).astype(
                np.int64
            ),
            spend=summed(self.spend, later.spend, money),
            dated=dated,
            date_problem=self.date_problem or later.date_problem,
            checks=tuple(dict.fromkeys(checks)),
            currency="" if money else self.currency or later.currency,
            spend_problem=self.spend_problem or later.spend_problem or money,
            conversions=summed(self.conversions, later.conversions, unlike),
            conversion_value=summed(self.conversion_value, later.conversion_value, unlike or money),
            dated_conversions=joined(self.dated_conversions, later.dated_conversions, unlike),
            dated_value=joined(self.dated_value, later.dated_value, unlike or money),
            conversions_column=self.conversions_column,
            result_kinds=kinds,
            conversions_problem=self.conversions_problem or later.conversions_problem or unlike,
            value_problem=self.value_problem or later.value_problem or unlike or money,
        )


def refuse_overlap(reports: Sequence[AdReport]) -> None:
    """Refuse reports that repeat each other. Another placement would have other figures, and
    about the same days.
    """
    by_day = all(report.dated for report in reports)
    # A platform revises a day a little. Without days, a steady ad's next week is as close.
    leeway = _REVISED * by_day
    seen: dict[tuple[str, int], list[tuple[float, ...]]] = {}
    for position, report in enumerate(reports, 1):
        found = {key: x for key, x in report.figures(by_day=by_day).items() if x[1] >= TELLING}
        shared = [key for key in found if key in seen]
        same = [
            key
            for key in shared
            if any(x == found[key] or abs(x[1] / found[key][1] - 1) < leeway for x in seen[key])
        ]
        if same and 2 * len(same) >= len(shared):
            raise InputError(
                f"Report {position} repeats an earlier one's figures, as for {same[0][0]!r}, so "
                "they would count twice. Export periods that do not overlap."
            )
        if shared and _meet_at_an_end({day for _, day in seen}, {day for _, day in found}):
            raise InputError(
                f"Report {position} and an earlier one both have {shared[0][0]!r} on "
                f"{np.datetime64(shared[0][1], 'D')}, which would count twice. Export periods that "
                "do not overlap."
            )
        for key, figures in found.items():
            seen.setdefault(key, []).append(figures)


def _meet_at_an_end(days: set[int], others: set[int]) -> bool:
    """One export often ends on a part of the day on which the next begins."""
    return len(days & others) == 1 < min(len(days), len(others))
