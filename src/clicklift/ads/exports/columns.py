"""Which of a report's columns holds what."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from clicklift.ads.exports import vocabulary
from clicklift.ads.exports.headings import Level, best, find_levels, heading, positions
from clicklift.ads.exports.vocabulary import CLICKS, IMPRESSIONS
from clicklift.errors import InputError
from clicklift.parse.headers import find_column, fold, listed, only_one, quoted

_BILLED = ("revenueadvcurrency", "revenueadvertisercurrency")  # DV360's name for what was paid
_PLANS = {"--spend": "--next-spend", "--impressions": "--next-impressions"}
_GARBLED = re.compile("[\x80-\xffŒœŠšŽžŸƒˆ˜\u2013-\u203a€™]{5}")  # another script, as Windows-1252


class Chosen(NamedTuple):
    """The columns that the user named."""

    by: Sequence[str] = ()
    clicks: str | None = None
    impressions: str | None = None
    spend: str | None = None
    date: str | None = None
    conversions: str | None = None
    conversion_value: str | None = None
    conversion_rows: Sequence[str] = ()
    costs_only: bool = False  # spend and conversions will do, without clicks or impressions

    def is_header(self, cells: list[str]) -> bool:
        def has(name: str | None, usual: Sequence[str]) -> bool:
            return fold(name) in map(fold, cells) if name else bool(positions(cells, usual))

        if has(self.clicks, CLICKS) and has(self.impressions, IMPRESSIONS):
            return True
        # A summary above the table has spend and conversions too, but no ads or dates.
        return (
            self.costs_only
            and has(self.spend, vocabulary.SPEND)
            and has(self.conversions, vocabulary.ANY_CONVERSIONS)
            and (bool(find_levels(cells)) or has(self.date, vocabulary.DATE))
        )


class Columns(NamedTuple):
    """Positions in the header."""

    clicks: int | None
    impressions: int | None
    spend: int | None
    date: int | None
    currency: int | None
    entity: int | None  # says whether a row is a campaign, an ad group or an ad
    by: list[int]
    levels: list[Level]
    names: list[int]  # every column that names something, the finest first
    splits: list[int]  # click types, conversion actions and attribution settings

    @property
    def measures(self) -> tuple[int | None, ...]:
        return self.clicks, self.impressions, self.spend

    @property
    def counts(self) -> list[int]:
        return [one for one in (self.impressions, self.clicks) if one is not None]

    @property
    def figures(self) -> list[int]:
        return [one for one in self.measures if one is not None]


def _count_column(header: Sequence[str], chosen: Chosen, what: str, source: str) -> int | None:
    usual, others = {
        "clicks": (CLICKS, vocabulary.NOT_CLICKS),
        "impressions": (IMPRESSIONS, vocabulary.NOT_IMPRESSIONS),
    }[what]
    found = _named(header, getattr(chosen, what), f"--{what}", source) or best(header, usual)
    if found:
        return only_one(header, found, f"--{what}", source)
    if any(map(_GARBLED.search, header)):
        raise InputError(f"{source} is not in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8.")
    if chosen.costs_only:
        return None
    fix = f"Export the report with {what.capitalize()}, or name the column with --{what}."
    if lookalikes := [quoted(header[one]) for one in positions(header, others)]:
        fix = (
            f"{' and '.join(lookalikes)} are not {what}. Export the report with "
            f"{what.capitalize()}. If another column counts them, name it with --{what}."
        )
    raise InputError(f"{source} has no {what} column. {fix} Its columns are {listed(header)}.")


def _named(header: Sequence[str], chosen: str | None, flag: str, source: str) -> list[int]:
    if chosen and chosen not in header and flag in _PLANS and re.fullmatch(r"[\d.,]+", chosen):
        raise InputError(
            f"{source} has no column {quoted(chosen)}: {flag} names a column of the report. "
            f"To forecast an amount, give {_PLANS[flag]}."
        )
    found = None if chosen is None else find_column(header, chosen=chosen, flag=flag, source=source)
    return [] if found is None else [found]


def _spend_column(header: Sequence[str], chosen: str | None, source: str) -> int | None:
    billed = [position for position, name in enumerate(header) if fold(name) in _BILLED]
    found = _named(header, chosen, "--spend", source) or billed or best(header, vocabulary.SPEND)
    # An API may give one cost twice: in micros and not, or in an unnamed currency and in dollars.
    found = [one for one in found if not heading(header[one]).micros] or found
    if any("local" in heading(header[one]).words for one in found):
        found = [one for one in found if heading(header[one]).currency] or found
    return only_one(header, found, "--spend", source) if found else None


def _is_attribution(name: str) -> bool:
    """`Attribution setting` is one, and `Attributed sales` or `Purchases (7-day window)` not."""
    words = heading(name).words
    measured = re.search(r"attributed|\d", words) or positions([name], vocabulary.ANY_CONVERSIONS)
    return bool(vocabulary.ATTRIBUTION.search(words)) and not measured


def find_columns(header: Sequence[str], chosen: Chosen, source: str) -> Columns:
    def first(usual: Sequence[str]) -> int | None:
        """Only figures have fillers: `Total days` is no date."""
        found = positions(header, usual)
        return next((one for one in found if heading(header[one]).bare in usual), None)

    clicks = _count_column(header, chosen, "clicks", source)
    impressions = _count_column(header, chosen, "impressions", source)
    if clicks is not None and clicks == impressions:
        raise InputError(f"{source}: {quoted(header[clicks])} cannot be clicks and impressions.")
    by = [one for name in chosen.by for one in _named(header, name, "--by", source)]
    levels = find_levels(header)
    name = first(vocabulary.NAME_WORDS[:1])
    if name is not None and not any(level.kind == "ad" for level in levels):
        levels.insert(0, Level("name", name, None))
    currencies = [one for one, name in enumerate(header) if fold(name) in vocabulary.CURRENCY]
    splits = positions(header, vocabulary.CLICK_TYPE + vocabulary.CONVERSION_TYPE)
    splits += [one for one, name in enumerate(header) if _is_attribution(name)]
    return Columns(
        clicks=clicks,
        impressions=impressions,
        spend=_spend_column(header, chosen.spend, source),
        date=next(iter(_named(header, chosen.date, "--date", source)), first(vocabulary.DATE)),
        currency=next(iter(currencies), None),
        entity=first(vocabulary.ENTITY),
        by=list(dict.fromkeys(by)),
        levels=levels,
        names=[one for level in levels if level.kind != "account" for one in level.columns],
        splits=[one for one in splits if one not in by],
    )


def other_click_columns(header: Sequence[str], used: int | None) -> list[str]:
    return [header[position] for position in positions(header, CLICKS) if position != used]
