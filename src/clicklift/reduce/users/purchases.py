"""Columns that say what a user's purchase was: its status, its refunds and its currency."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Bools
from clicklift.data.audit import AuditLine
from clicklift.data.cells import Cells, Metric
from clicklift.data.checks import Check
from clicklift.engines.base import Fetched
from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError
from clicklift.parse.days import NO_DAY
from clicklift.parse.headers import listed, quoted
from clicklift.parse.words import is_null
from clicklift.reduce.merging import by_arm
from clicklift.reduce.orders import words
from clicklift.reduce.orders.feed import Feed
from clicklift.reduce.orders.statuses import (
    MOST_STATUSES,
    Standing,
    cancelling_columns,
    only_a_part,
    standings,
)
from clicklift.reduce.orders.values import any_amount, currencies_among, currency_column, values
from clicklift.reduce.samples import Sample, among, short_name
from clicklift.sources.tables import Table

_MOST_NEGATIVE = 0.1
_FEWEST_ALIKE = 10  # users
_MOST_READ = 30  # in a wider table, such columns are known by their names alone


class Purchases(NamedTuple):
    cells: Cells
    cancelled: Mapping[str, str]  # by metric, in SQL: whether a row's conversion did not stand
    used: Sequence[str]
    lines: Sequence[AuditLine]
    checks: Sequence[Check]


class PurchaseColumns(NamedTuple):
    watched: Mapping[str, Column]  # to group by, under `currency` or keys that start with `status`
    revenue: Column | None  # net of refunds
    used: Sequence[Column]
    notes: Sequence[str]


def purchase_columns(
    table: Table, unused: Sequence[Column], revenue: Column | None, *, grouped: bool
) -> PurchaseColumns:
    """Refunds cannot come off the revenue of `grouped` users, since its squares would change."""
    texts = [column for column in unused if column.kind in (Kind.TEXT, Kind.OTHER)]
    feed = Feed(table, {column: set() for column in unused}, revenue)
    named = [*feed.named(words.CANCELLED_NAME), *feed.named(words.PAID_NAME)]
    named += [*feed.named(words.UNREAD_REFUND_NAME), *feed.named(words.CURRENCY_NAME)]
    if read := list(dict.fromkeys([*named, *(texts if len(texts) <= _MOST_READ else ())])):
        feed = feed._replace(sample={**feed.sample, **_ends(table.glance(), read, named)})
    tests = cancelling_columns(feed)
    statuses = [
        column
        for column, ends in feed.sample.items()
        if words.STATUS_NAME.fullmatch(short_name(column)) or any(map(words.status_of, ends))
        if column not in tests
    ]
    currency, used, notes = currency_column(feed), [], []
    refunds = {column: feed.sample[column] for column in feed.named(words.REFUND_NAME)}
    if revenue and refunds and not grouped:
        worth = values(feed._replace(sample=refunds))
        notes, used = worth.notes, [column for column in worth.unreadable if column != revenue]
        if used and any_amount(table, f"{worth.beyond_refunds} < 0 OR {worth.net} < 0"):
            notes = [f"{quoted(used.pop().name)} can exceed the revenue, which was taken for net."]
        elif worth.all_refunded:
            revenue = Column(revenue.name, f"({worth.net})", Kind.FLOAT)
            tests[used[0]] = worth.all_refunded
            if part := worth.partly_refunded:
                statuses = [_unless(column, only_a_part(column, part)) for column in statuses]
    statuses += [
        Column(column.name, f"CASE WHEN {test} THEN 'cancelled' END", Kind.TEXT)
        for column, test in tests.items()
    ]
    watched = {f"status{place}": column for place, column in enumerate(statuses)}
    return PurchaseColumns(
        watched | ({"currency": currency} if currency else {}), revenue, used, notes
    )


def _unless(column: Column, test: str) -> Column:
    return Column(column.name, f"CASE WHEN NOT ({test}) THEN {column.text} END", Kind.TEXT)


def _ends(table: Table, columns: Sequence[Column], named: Sequence[Column]) -> Sample:
    """Return the least and the greatest value of each column that is `named`, or has few.

    Converters may be too rare for a sample of rows to hold one.
    """

    def end(column: Column, which: str) -> str:
        return f"coalesce({which}(nullif({column.text}, '')), '')"

    figures = ", ".join(
        f"count(DISTINCT {c.text}) AS n{i}, {end(c, 'min')} AS least{i}, "
        f"{end(c, 'max')} AS greatest{i}"
        for i, c in enumerate(columns)
    )
    [row] = table.engine.rows(f"SELECT {figures} FROM {table.sql}")
    return {
        column: {text for text in row[3 * i + 1 : 3 * i + 3] if not is_null(text)}
        for i, column in enumerate(columns)
        if row[3 * i] <= MOST_STATUSES or column in named
    }


def real_purchases(
    table: Table, cells: Cells, found: Fetched, keys: Mapping[str, Column]
) -> Purchases:
    """`cells` has an entry for each group that was `found`."""
    tests: dict[str, str] = {}
    used, lines, checks = [], [], []
    for key in (key for key in keys if key.startswith("status")):
        # In a funnel, an order's status is about the narrowest step that has all such rows.
        for name in sorted(cells.metrics, key=lambda name: cells.metrics[name].converters.sum()):
            converters = cells.metrics[name].converters
            # A value that others have too is about the account, such as a cancelled subscription.
            own = set(found[key][converters > 0]) - set(found[key][converters == 0])
            judged, _ = standings(keys[key], own)
            ended = [text for text in judged if judged[text] >= Standing.FAILED]
            if not ended:
                continue
            these = np.isin(found[key], ended)
            lost = by_arm(converters * these, cells.arm)
            description = (
                f"Not counted as converters: cancelled or failed, by {quoted(keys[key].name)}"
            )
            lines.append(AuditLine("cancelled", description, "users", *lost))
            test = among(table, keys[key], ended)
            tests[name] = f"{tests[name]} OR {test}" if name in tests else test
            used.append(keys[key].name)
            cells = _without_conversions(cells, name, these)
            break
    if "currency" in keys and "revenue" in cells.primary.amounts:
        amounts, column = dict(cells.primary.amounts), keys["currency"].name
        if len(codes := currencies_among(found["currency"][amounts.pop("revenue").total != 0])) > 1:
            message = (
                f"Revenue was not used: {quoted(column)} holds {listed(codes)}. "
                "Convert it to one currency. If it is in one already, name that column in --ignore."
            )
            checks.append(Check("currencies", "warn", message))
            used.append(column)
            products = {k: v for k, v in cells.primary.with_covariate.items() if k != "revenue"}
            cells = _with_first(cells, Metric(cells.primary.converters, amounts, products))
            cells = replace(cells, revenue_band=None)
    _refuse_placeholder(table, cells)
    return Purchases(cells, tests, used, lines, [*checks, *_negative_revenue(cells)])


def _refuse_placeholder(table: Table, cells: Cells) -> None:
    """A -999 for no purchase would add 999 to the worth of every extra converter."""
    if (sums := cells.primary.amounts.get("revenue")) is None:
        return
    idle = cells.users * ~cells.converted
    these = (idle > 0) & (sums.total < 0)
    if (users := idle @ these) < max(idle.sum() / 2, _FEWEST_ALIKE) or cells.arm[these].all():
        return
    mean = sums.total @ these / users
    if sums.squares @ these / users < 1.01 * mean**2:
        raise InputError(
            f"{table.name}: most users who did not convert have a revenue of {mean:.3g}, which "
            "seems to stand for none. Make it 0, or leave it empty."
        )


def _negative_revenue(cells: Cells) -> Iterator[Check]:
    """Refunds can leave a few users below zero, but not so much of the revenue."""
    if "revenue" in cells.primary.amounts:
        total = cells.primary.amounts["revenue"].total
        if (share := -total[total < 0].sum() / (np.abs(total).sum() or 1)) > _MOST_NEGATIVE:
            yield Check(
                "negative_revenue",
                "warn",
                f"{share:.0%} of the revenue is negative, and was taken for money given back. If "
                "a minus sign marks a payment, or a figure such as -999 means none, correct it.",
            )


def _with_first(cells: Cells, metric: Metric) -> Cells:
    return replace(cells, metrics={**cells.metrics, next(iter(cells.metrics)): metric})


def _without_conversions(cells: Cells, name: str, these: Bools) -> Cells:
    """Take these groups' conversions from one metric, and their amounts from the first."""
    first, kept = cells.primary, cells.primary.regrouped(lambda column: column * ~these)
    if cells.revenue_band is not None:
        cells = replace(cells, revenue_band=cells.revenue_band * ~these)
    if cells.metrics[name] is not first:
        its_own = {k: v for k, v in first.with_covariate.items() if k == "converters"}
        kept = Metric(first.converters, kept.amounts, {**kept.with_covariate, **its_own})
        further = cells.metrics[name].regrouped(lambda column: column * ~these)
        cells = replace(cells, metrics={**cells.metrics, name: further})
    elif cells.conversion_day is not None:
        cells = replace(cells, conversion_day=np.where(these, NO_DAY, cells.conversion_day))
    return _with_first(cells, kept)
