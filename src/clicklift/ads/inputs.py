"""Ads from typed counts, numbers, arrays, frames or files."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from clicklift.ads.exports.headings import same_currency
from clicklift.ads.exports.report import AdReport, distinct
from clicklift.ads.options import ConversionOptions, DataOptions
from clicklift.data.arrays import Floats
from clicklift.data.options import MAX_COUNT, number, parse_ratio, whole
from clicklift.errors import InputError
from clicklift.sources.paths import expand

_CONVERSIONS = ConversionOptions.__optional_keys__
_TYPED = re.compile(r"(?:(?P<name>.+)=)?(?P<ratio>[-+\d\s.,_]*(?:[eE]\+?\d+)?/[-+\d\s.,_eE]*|\d+)")


def _checked(
    values: Any, name: str, check: Callable[[Any, str], float], whole_only: bool
) -> Floats:
    """Validate at array speed, and leave the wording of a fault to the check for one number."""
    try:
        array = np.atleast_1d(np.asarray(values))
    except ValueError:
        array = np.empty((0, 0))
    if array.ndim != 1 or not len(array):
        raise InputError(f"{name} must be a number, or a flat list with a number for each ad.")
    suspects = np.arange(len(array))
    if array.dtype.kind in "iuf":
        fine = (array >= 0) & (array <= MAX_COUNT)
        suspects = np.flatnonzero(~fine | (whole_only & (array != np.floor(array))))
    for position in suspects.tolist():
        label = f"{name}[{position}]" if np.ndim(values) else name
        check(array[position : position + 1].tolist()[0], label)
    return array.astype(float)


def counts(values: Any, name: str) -> Floats:
    return _checked(values, name, whole, whole_only=True)


def amounts(values: Any, name: str) -> Floats:
    return _checked(values, name, lambda one, label: number(one, label, low=0, high=1e18), False)


def is_by_name(values: Any) -> bool:
    """Say whether this is a mapping, or a pandas Series whose index has the ads' names."""
    return isinstance(values, Mapping) or (
        hasattr(values, "iloc") and values.index.inferred_type == "string"
    )


def for_each_ad(
    values: Any, name: str, names: Sequence[str], read: Callable[[Any, str], Floats]
) -> Floats:
    """Take one value for all the ads, a value for each in order, or a mapping from their names."""
    if is_by_name(values):
        by_name = {str(key): value for key, value in values.items()}
        if missing := [one for one in names if one not in by_name]:
            raise InputError(
                f"{name} has no value for the ad {missing[0]!r}. Give one for each ad."
            )
        values = [by_name[one] for one in names]
    array = read(values, name)
    if np.ndim(values) and len(array) != len(names):
        raise InputError(f"{name} has {len(array):,} values for {len(names):,} ads. Give one each.")
    return np.broadcast_to(array, len(names)).copy()


def _from_numbers(
    clicks: Any = None,
    impressions: Any = None,
    spend: Any = None,
    conversions: Any = None,
    conversion_value: Any = None,
    names: Any = None,
    costs_only: bool = False,
    **others: Any,
) -> AdReport:
    if others:
        raise InputError(f"{next(iter(others))} is for reports, and no report was given.")
    counted = {"clicks": clicks, "impressions": impressions}
    lacks = frozenset(key for key, values in counted.items() if values is None)
    if lacks and not (costs_only and spend is not None and conversions is not None):
        needed = "spend and conversions" if costs_only else "clicks and impressions"
        raise InputError(f"Give counts such as 4/5, a report, or both {needed}.")
    key, first, read = ("spend", spend, amounts) if clicks is None else ("clicks", clicks, counts)
    if is_by_name(first):
        names = list(first.keys()) if names is None else names
        first = [value for _, value in first.items()]
    values = read(first, key)
    labels = [f"ad {place}" for place in range(1, len(values) + 1)]
    if names is not None:
        given = [names] if isinstance(names, str) else list(map(str, names))
        if len(given) != len(labels):
            raise InputError(f"names has {len(given):,} values for {len(labels):,} ads.")
        labels = distinct(given, range(1, len(given) + 1))
    clicked = 0 * values if clicks is None else values
    shown = for_each_ad(0 if impressions is None else impressions, "impressions", labels, counts)
    if impressions is not None and (clicked > shown).any():
        ad = int((clicked > shown).argmax())
        raise InputError(
            f"{labels[ad]!r} has {clicked[ad]:,.0f} clicks in only {shown[ad]:,.0f} "
            "impressions. Clicks cannot be above impressions."
        )
    whole(shown.sum(), "The sum of the impressions", high=10 * MAX_COUNT)

    def optional(values: Any, name: str) -> Floats | None:
        return None if values is None else for_each_ad(values, name, labels, amounts)

    return AdReport(
        names=labels,
        named=names is not None,
        clicks=clicked.astype(np.int64),
        impressions=shown.astype(np.int64),
        spend=values if clicks is None else optional(spend, "spend"),
        conversions=optional(conversions, "conversions"),
        conversion_value=optional(conversion_value, "conversion_value"),
        lacks=lacks,
    )


def _from_typed(texts: list[re.Match[str]], options: dict[str, Any]) -> AdReport:
    columns = {key for key, value in options.items() if isinstance(value, str)} - {"names"}
    if unused := columns | (options.keys() - {"names", "spend", *_CONVERSIONS}):
        raise InputError(f"--{min(unused).replace('_', '-')} is for reports, not for typed counts.")
    labels = [text["name"] or f"ad {place}" for place, text in enumerate(texts, 1)]
    ratios = [parse_ratio(text["ratio"], label) for text, label in zip(texts, labels, strict=True)]
    named: dict[str, Any] = {"names": labels} if any(text["name"] for text in texts) else {}
    clicks, impressions = zip(*ratios, strict=True)
    return _from_numbers(clicks, impressions, **named | options)


def _from_reports(sources: Sequence[Any], options: dict[str, Any], costs_only: bool) -> AdReport:
    from clicklift.ads.exports.read import read_reports

    for key in "clicks", "impressions", "spend", *_CONVERSIONS, "names":
        if key in options and (key == "names" or not isinstance(options[key], str)):
            raise InputError(f"With a report, give the names of columns, not values for {key}.")
    return read_reports(sources, options, costs_only=costs_only)


def is_path(text: str) -> bool:
    """Tell the name of a file from a number, even a misspelt one."""
    return bool(re.search(r"[^\W\d]{2}", text)) and text.lower() not in ("nan", "inf")


def _typed(one: Any) -> re.Match[str] | None:
    return _TYPED.fullmatch(one) if isinstance(one, str) and not os.path.exists(one) else None  # noqa: PTH110


def report_files(ads: Sequence[str]) -> list[Path]:
    return [] if any(map(_typed, ads)) else expand(ads)


def gather(data: Any, keywords: Mapping[str, Any], *, costs_only: bool = False) -> AdReport:
    """With `costs_only`, spend and conversions will do, without clicks or impressions."""
    options = {
        key: value
        for key, value in keywords.items()
        if key in (*DataOptions.__optional_keys__, *_CONVERSIONS) and value is not None
    }
    if isinstance(data, AdReport):
        if options:
            raise InputError(f"Give {min(options)} to read_report: this report is already read.")
        return data
    sources = list(data) if isinstance(data, list | tuple) else [] if data is None else [data]
    if not sources:
        return _from_numbers(**options, costs_only=costs_only)
    if any(isinstance(source, int | float | np.ndarray | tuple | list) for source in sources):
        raise InputError("Give numbers by keyword, as ctr(clicks=4, impressions=5).")
    typed = list(map(_typed, sources))
    if not any(typed):
        return _from_reports(sources, options, costs_only)
    if not all(typed):
        other = sources[typed.index(None)]
        raise InputError(f"{other!r} is not clicks/impressions. Give counts such as 4/5, or files.")
    return _from_typed(list(filter(None, typed)), options)


def currency_of(report: AdReport, stated: str | None) -> str | None:
    """Nothing is converted, so a report's money cannot be given another currency's name."""
    if not same_currency(report.currency, stated):
        raise InputError(
            f"--currency is {stated!r}, and the report's spend is in {report.currency}. Nothing is "
            "converted, so leave it out."
        )
    return stated or report.currency or None
