"""Adding reports together, unless they repeat each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clicklift.ads.exports.grid import numbered
from clicklift.ads.exports.headings import same_currency
from clicklift.ads.exports.report import REVISED, TELLING, AdReport, Dated, kinds_by_ad
from clicklift.data.checks import Check
from clicklift.errors import InputError
from clicklift.parse.headers import fold, listed


def added(reports: Sequence[AdReport]) -> AdReport:
    """Add counts by name. Other figures are kept only if all the reports have them alike."""
    names, ads = numbered([name for report in reports for name in report.names])

    def each(key: str) -> list[Any]:
        return [getattr(report, key) for report in reports]

    def first(key: str) -> str:
        return next(filter(None, each(key)), "")

    def joined(key: str, problem: str = "") -> Any:
        return None if problem or any(one is None for one in each(key)) else np.hstack(each(key))

    def summed(key: str, problem: str = "") -> Any:
        values = joined(key, problem)
        return None if values is None else np.bincount(ads, values).astype(values.dtype)

    checks, money, unlike = [check for report in reports for check in report.checks], "", ""
    currencies = sorted(set(each("currency")) - {""})
    if not same_currency(*currencies):
        money = f"Spend is left out: it is in several currencies ({listed(currencies)})."
        checks.append(Check("currency", "warn", money))
    if len(columns := {fold(one): one for one in each("conversions_column") if one}) > 1:
        kinds = listed(list(columns.values()))
        unlike = f"The reports count different things: {kinds}. Pick one with --conversions."
    lacks = frozenset[str]().union(*each("lacks"))
    dated, results = None, joined("result_kinds")
    if all(each("dated")):
        places = np.split(ads, np.cumsum(list(map(len, reports)))[:-1])
        moved = (one._replace(ad=at[one.ad]) for one, at in zip(each("dated"), places, strict=True))
        dated = Dated(*map(np.hstack, zip(*moved, strict=True)))
        dated.counts[:2] *= [["clicks" not in lacks], ["impressions" not in lacks]]
    return AdReport(
        names=names,
        named=reports[0].named,
        clicks=summed("clicks") * ("clicks" not in lacks),
        impressions=summed("impressions") * ("impressions" not in lacks),
        spend=summed("spend", money),
        dated=dated,
        last_day=None if None in each("last_day") else max(each("last_day")),
        period_days=None if {None, 1} & {*each("period_days")} else max(each("period_days")),
        date_problem=first("date_problem"),
        checks=tuple(dict.fromkeys(checks)),
        currency="" if money else first("currency"),
        spend_problem=first("spend_problem") or money,
        conversions=summed("conversions", unlike),
        conversion_value=summed("conversion_value", unlike or money),
        dated_conversions=joined("dated_conversions", unlike),
        dated_value=joined("dated_value", unlike or money),
        conversions_column=reports[0].conversions_column,
        result_kinds=None if results is None else kinds_by_ad(results.tolist(), ads),
        conversions_problem=first("conversions_problem") or unlike,
        value_problem=first("value_problem") or unlike or money,
        lacks=lacks,
    )


def _figures(report: AdReport, *, by_day: bool, by_spend: bool) -> dict[tuple[str, int], Any]:
    """Return the clicks and the size of each ad, or of each ad and day."""
    totals: Any = [report.clicks, report.impressions, report.spend]
    whole = np.arange(len(report)), np.zeros(len(report), np.int64), totals
    ad, day, counts = report.dated if report.dated and by_day else whole
    first, span = day.min(), np.ptp(day) + 1
    keys, rows = np.unique(ad * span + (day - first), return_inverse=True)
    sizes = 100 * counts[2] if by_spend else counts[1]
    sums = zip(
        np.bincount(rows, counts[0]).tolist(), np.bincount(rows, sizes).tolist(), strict=True
    )
    names = map(report.names.__getitem__, (keys // span).tolist())
    return dict(zip(zip(names, (keys % span + first).tolist(), strict=True), sums, strict=True))


def refuse_overlap(reports: Sequence[AdReport]) -> None:
    """Refuse reports that repeat each other. Another placement would have other figures, and
    about the same days.
    """
    by_day = all(report.dated for report in reports)
    by_spend = any("impressions" in report.lacks for report in reports)
    by_spend &= all(report.spend is not None for report in reports)
    # Without days, a steady ad's next week is as close.
    leeway = REVISED * by_day
    seen: dict[tuple[str, int], list[tuple[float, ...]]] = {}
    for position, report in enumerate(reports, 1):
        figures = _figures(report, by_day=by_day, by_spend=by_spend)
        found = {key: x for key, x in figures.items() if x[1] >= TELLING}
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
        for key, sums in found.items():
            seen.setdefault(key, []).append(sums)


def _meet_at_an_end(days: set[int], others: set[int]) -> bool:
    """One export often ends on a part of the day on which the next begins."""
    return len(days & others) == 1 < min(len(days), len(others))
