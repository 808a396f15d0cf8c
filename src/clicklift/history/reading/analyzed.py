"""Tests that were analysed already. Each brings its own estimate, never its pooled counts."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from clicklift.data.checks import Check
from clicklift.data.counts import Counts
from clicklift.data.estimates import Estimate
from clicklift.data.history import PastCounts
from clicklift.errors import InputError
from clicklift.geo.results import GeoAnalysis
from clicklift.history.reading.entry import UNKNOWN, Entry, Own, has_odd_sizes
from clicklift.lift.analyze import analyze
from clicklift.lift.result import Analysis
from clicklift.loading import load
from clicklift.parse.headers import fold, quoted
from clicklift.parse.periods import days_covered
from clicklift.render.document import check_title
from clicklift.render.result import Result

MAX_FILES = 5_000


def _failure(failed: Sequence[Check]) -> str | None:
    return f"failed {', '.join(map(check_title, failed))}" if failed else None


def _metric(result: Analysis) -> str | None:
    name = result.metrics[0].name if result.metrics else None
    return "purchases" if result.revenue and name in ("converted", "conversions") else name


def _marks(result: Analysis, counts: PastCounts) -> Iterator[object]:
    if has_odd_sizes(counts) and not result.daily:
        yield counts[1::2]
    for first in (result.daily or ())[:1]:
        yield first.day, first.users, first.control_users
    # A look on the first day has only some of that day's users, but the same first one.
    for span in result.audit.spans if result.audit else ():
        if span.name == "windows" and not span.first.rstrip("Z").endswith(":00"):
            yield span.first


def _from_analysis(name: str, place: str, result: Analysis) -> Entry:
    campaign, money, settings = result.campaign, result.money, result.settings
    evidence = result.evidence
    stands_for = result.compared.stands_for if result.compared else 1
    claimed = None if result.counts.clickers is None else evidence.clicker_converters
    counts, daily = PastCounts.of(result.counts), result.daily or ()
    revenue = result.revenue.incremental if result.revenue else None
    return Entry(
        name,
        place,
        counts=counts,
        own=Own(
            campaign.lift,
            settings.level,
            settings.sequential,
            campaign.incremental_converters,
            money.incremental_revenue if money else revenue,
        ),
        compared=(*(getattr(evidence, key) for key in PastCounts._fields), stands_for),
        treatment_converters=evidence.treatment_converters * stands_for,
        clicker_converters=UNKNOWN if claimed is None else claimed * stands_for,
        spend=UNKNOWN if money is None or money.spend is None else money.spend,
        spend_unplaced=bool(money and money.spend_unplaced),
        value=settings.value or UNKNOWN,
        currency=result.currency,
        start=daily[0].day if daily else None,
        end=daily[-1].day if daily else None,
        metric=_metric(result),
        failure=_failure(result.failures),
        arms=tuple(PastCounts.of(arm.counts) for arm in result.arms or ()),
        marks=tuple(_marks(result, counts)),
        daily=daily,
    )


def _from_regions(name: str, place: str, result: GeoAnalysis) -> Entry:
    """Its outcome is not converters, so it adds to the lifts and the revenue alone."""
    if result.lift is None or result.decision.action == "invalid":
        failed = [check for check in result.checks if check.status == "fail"]
        return Entry(name, place, failure=_failure(failed) or "it has no lift")
    if result.lift.low <= -1 or math.isinf(result.lift.high):
        return Entry(name, place, failure="its interval has no limit")
    dates = [period.date for period in result.series[:-1]]
    try:
        start, end = days_covered([*dates, result.last_day], result.start, result.data.date_column)
    except ValueError:
        raise InputError(f"{place} is damaged: a date is no date. Save it again.") from None
    revenue = None
    if result.incremental and result.value and not result.may_be_a_count:
        revenue = Estimate(*(figure * result.value for figure in result.incremental))
    return Entry(
        name,
        place,
        own=Own(result.lift, result.level, incremental_revenue=revenue),
        spend=result.spend or UNKNOWN,
        currency=result.currency,
        start=start,
        end=end,
        randomized=result.basis == "randomized",
        metric=result.data.outcome,
        marks=((result.start, *sorted(result.treated)),),
    )


def _sound(test: Entry) -> Entry:
    """A damaged interval would weigh without limit."""
    if own := test.own:
        median, low, high = own.lift
        if low > median or median > high or not 0 < own.level < 1 or test.spend < 0:
            raise InputError(
                f"{test.place} is damaged: its figures do not fit together. Save it again."
            )
    return test


def from_result(name: str, place: str, result: Result) -> Entry:
    if isinstance(result, Analysis):
        return _sound(_from_analysis(name, place, result))
    if isinstance(result, GeoAnalysis):
        return _sound(_from_regions(name, place, result))
    raise InputError(
        f"{place} is the result of {quoted(result.kind)}, which is not a test. Give results of "
        "analyze or geo analyze."
    )


def from_files(paths: Sequence[Path], by: str | None) -> list[Entry]:
    """Name each test after its file, with the folder where files have the same name."""
    if by is not None and fold(by) != "folder":
        raise InputError(
            f"--by is {quoted(by)}, and saved results have no columns. Keep each group's results "
            "in a folder of its own, and give --by folder."
        )
    if len(paths) > MAX_FILES:
        raise InputError(
            f"There are {len(paths):,} saved results, and the limit is {MAX_FILES:,}. Give a table "
            "with a row for each test."
        )
    stems = Counter(path.stem for path in paths)
    return [
        from_result(
            path.stem if stems[path.stem] == 1 else path.with_suffix("").as_posix(),
            str(path),
            load(path),
        )._replace(group=by and path.absolute().parent.name)
        for path in paths
    ]


def from_objects(objects: Mapping[str, Counts | Result]) -> Iterator[Entry]:
    for name, one in objects.items():
        yield from_result(name, quoted(name), analyze(one) if isinstance(one, Counts) else one)
