"""Rows of a pacing sheet that never happened: forecasts, plans and budgets among the actuals."""

import re
from collections.abc import Iterator

import numpy as np

from clicklift.ads.exports import vocabulary
from clicklift.ads.exports.columns import Columns
from clicklift.ads.exports.grid import Grid
from clicklift.ads.exports.headings import heading
from clicklift.ads.exports.totals.labels import kind_of
from clicklift.data.arrays import Bools, Ints
from clicklift.errors import InputError
from clicklift.parse.headers import counted, fold, listed, quoted
from clicklift.parse.words import NO, YES, is_null

_MOST_LABELS = 30


def _label(words: tuple[str, ...]) -> re.Pattern[str]:
    """Match a folded label, which may have a version or a period: `Revised forecast Q3`."""
    extra = (
        r"(?:\d|[qhv]\d|fy|[ymq]td|re|is|media|original|revised|latest|rolling|annual|monthly"
        r"|base|low|high|best|worst|case|data|spend|values?|flag)*"
    )
    return re.compile(f"{extra}(?:{'|'.join(words)})s?{extra}")


_ACTUAL, _PLANNED = _label(vocabulary.ACTUAL), _label(vocabulary.PLANNED)
_MAYBE_PLANNED = _label(vocabulary.PLANNED + vocabulary.MAYBE_PLANNED)
_BRACKETED = re.compile(r"[(\[]([^()\[\]]+)[)\]]\s*$")


def _marked(cells: set[str], *, of_dates: bool) -> set[str]:
    """`Mugs (projected)` is a forecast beside `Mugs`. Alone, it is an ad that kept its name."""
    notes = [x for x in map(_BRACKETED.search, cells) if x and _PLANNED.fullmatch(fold(x[1]))]
    bare = {fold(_BRACKETED.sub("", one)) for one in cells - {x.string for x in notes} if notes}
    return {x.string for x in notes if of_dates or fold(x.string[: x.start()]) in bare}


def _planned_labels(name: str, cells: set[str], *, of_ads: bool, of_dates: bool) -> set[str]:
    """`Budget` may be a range of goods and `Target` a shop, unless they stand beside `Actual`."""
    marked = _marked(cells, of_dates=of_dates)
    if len(cells) > _MOST_LABELS:
        return marked
    labels = {one: fold(one) for one in cells if not is_null(one) and kind_of(one) is None}
    actual, sure, maybe = (
        {one for one, label in labels.items() if words.fullmatch(label)}
        for words in (_ACTUAL, _PLANNED, _MAYBE_PLANNED)
    )
    of_scenarios = vocabulary.SCENARIO.fullmatch(heading(name).words)
    of_subjects = of_ads or vocabulary.SUBJECT.search(fold(name))
    # `Real` and `Target` are both shops.
    if not (sure or of_scenarios) and (of_subjects or labels.keys() - actual - maybe):
        actual = {one for one in actual if labels[one] not in vocabulary.MAYBE_ACTUAL}
    if of_ads:
        return marked | (maybe if actual else set())
    if set(labels.values()) <= YES | NO:
        flag = fold(name)
        if flag.removeprefix("is") in (*vocabulary.MAYBE_ACTUAL, "budgeted"):
            return set()
        answers = YES if _PLANNED.fullmatch(flag) else NO if _ACTUAL.fullmatch(flag) else ()
        found = {one for one, label in labels.items() if label in answers}
        return found if found != cells else set()
    if actual and (maybe or (of_scenarios and {"actual", "actuals"} & {*labels.values()})):
        return labels.keys() - actual  # a variance or last year's figure did not happen either
    if maybe == cells:
        return sure if of_scenarios else set()
    if maybe == labels.keys():
        return marked | (maybe if of_scenarios else sure)
    # `Predicted` may be one audience among others, and `Forecast` a page of a site.
    return marked if of_subjects else marked | sure


def _labelled(grid: Grid, columns: Columns) -> Iterator[tuple[Bools, str]]:
    for column, (name, cells) in enumerate(zip(grid.header, grid.columns, strict=True)):
        # Figures are packed, and so is a label that is blank in the first rows.
        telling = vocabulary.SCENARIO.fullmatch(heading(name).words) or any(
            words.fullmatch(fold(one))
            for one in (name, *cells[-1:])
            for words in (_ACTUAL, _PLANNED)
        )
        if column in columns.figures or not (isinstance(cells, list) or telling):
            continue
        of_ads = column in columns.names or (column in columns.by and not telling)
        labels = _planned_labels(name, set(cells), of_ads=of_ads, of_dates=column == columns.date)
        if labels:
            rows = np.fromiter(map(labels.__contains__, cells), bool, len(cells))
            yield rows, f"whose {quoted(name)} is {listed(sorted(labels))}"


def without_plans(grid: Grid, columns: Columns) -> tuple[Grid, str]:
    """Leave out the rows that a label calls planned, and say so."""
    if not (found := list(_labelled(grid, columns))):
        return grid, ""
    rows, which = np.any([one for one, _ in found], axis=0), " or ".join(why for _, why in found)
    if rows.all():
        raise InputError(
            f"{grid.source} has only rows {which}. Give a report of what really happened."
        )
    return grid.keep(~rows), (
        f"Left out {counted(rows.sum(), 'row')} {which}, as not actual. To count such rows, "
        "change that label."
    )


def until_today(days: Ints) -> tuple[Bools, str]:
    """Mark the rows whose day has begun somewhere. If none has, the dates are only made up."""
    past = days <= np.datetime64("today").astype(int) + 1
    if past.all() or not past.any():
        return np.ones(len(days), bool), ""
    first = np.datetime64(int(days[~past].min()), "D")
    return past, f"Left out {counted((~past).sum(), 'row')} dated in the future, from {first}."
