"""The columns that split users into segments."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from unicodedata import normalize

import numpy as np

from clicklift.data.arrays import Ints, Texts, factorize
from clicklift.data.cells import EMPTY_SEGMENT, MAX_SEGMENTS
from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse.headers import fold, listed, quoted
from clicklift.parse.words import NO_SEGMENT, is_null
from clicklift.reduce.arms import label_key
from clicklift.reduce.days import as_day
from clicklift.reduce.filters import column_names
from clicklift.sources.ids import ID_NAMES
from clicklift.sources.tables import Table

# These two are known at entry, and are taken from the counts themselves.
DERIVED = {"entryday": "entry_day", "convertedbefore": "converted_before"}
_AFTER_TREATMENT = re.compile(
    r"arm|users|clicked|converted|exposed|conversionday|(revenue|orders)(squared)?"
    r"|clicks|conversions|impressions|(ad|impression)?frequency|(ad)?creative(id|name|served)?"
)
# The names that a saved counts table has for its own use.
SAVED_OPTIONS = (
    *("by", "control_arm", "strata_by", "failed_checks"),
    *("metric_names", "covariate_name", "covariate_named"),
)
SAVED_MEASURE = re.compile(
    r"metric\d+_(converters|revenue|orders)(_squared|_by_covariate)?|(revenue|orders)_by_covariate"
    r"|revenue_floor|covariate_(band|sum|squared)|ad_spend_sum|ads_shown"
)


def after_treatment(name: str, flag: str = "--by") -> InputError:
    return InputError(
        f"{flag} {quoted(name)} is not fixed before a user enters: the ad can change it, so its "
        "segments would compare unlike users. Use a trait known at entry, such as device or region."
    )


def segment_columns(
    table: Table, by: Sequence[str], outcomes: Collection[Column | None], flag: str = "--by"
) -> dict[str, Column | None]:
    """Return each segment column by name, or None for one that comes from the counts."""
    found: dict[str, Column | None] = {}
    for name in column_names(table, by):
        if _AFTER_TREATMENT.fullmatch(fold(name)):
            raise after_treatment(name, flag)
        if fold(name) in map(fold, SAVED_OPTIONS) or SAVED_MEASURE.fullmatch(name):
            raise InputError(
                f"{flag} {quoted(name)}: counts tables use that name. Rename the column."
            )
        if fold(name) in DERIVED:
            found[DERIVED[fold(name)]] = None
            continue
        column = table.require(flag, (), name)
        if fold(column.name) in map(fold, ID_NAMES):
            raise InputError(
                f"{flag} {quoted(name)} has a value per user, so there is nothing to compare "
                "within its segments. Use a trait that many users share, such as device or region."
            )
        table.refuse_ids([column])
        if column in outcomes:
            raise after_treatment(name, flag)
        found[column.name] = column
    return found


def strata_columns(
    table: Table, strata: Sequence[str], outcomes: Collection[Column | None]
) -> dict[str, Column]:
    """Return each column of --strata by name. Arms are compared within entry days anyway."""
    found = segment_columns(table, strata, outcomes, "--strata")
    return {name: as_day(table, column) for name, column in found.items() if column}


def too_many(names: Collection[str], source: str, count: str, flag: str = "--by") -> InputError:
    return InputError(
        f"{source}: {flag} {listed(list(names))} gives {count} segments, too fine to compare. A "
        f"value per user is no segment, and the limit is {MAX_SEGMENTS:,}. Group them into bands."
    )


def segment_values(
    table: Table, columns: Sequence[Column], flag: str = "--by"
) -> dict[tuple[str, ...], int]:
    """Count each segment's rows, or refuse if there are too many segments."""
    values = table.distinct(columns, 2 * MAX_SEGMENTS)
    if len(values) > 2 * MAX_SEGMENTS:  # some may differ only in their spaces
        raise too_many(
            [column.name for column in columns], table.name, f"over {MAX_SEGMENTS:,}", flag
        )
    return values


def segment_name(text: str) -> str:
    name = normalize("NFC", text).strip()
    return EMPTY_SEGMENT if is_null(name, NO_SEGMENT) else name


def usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """`Search` and `search.` are one label, under its commonest spelling."""
    usual: dict[str, str] = {}
    return {
        label: usual.setdefault(label_key(label).rstrip("."), label)
        for label, _ in counts.most_common()
    }


def spelled_alike(segments: Texts, users: Ints) -> Texts:
    """Take each cell's segment, and its number of users."""
    names, places = factorize(segments)
    usual = usual_spellings(Counter(dict(zip(names, np.bincount(places, users), strict=True))))
    return np.array([usual[name] for name in names], object)[places]
