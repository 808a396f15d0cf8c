"""The conversions as orders."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from clicklift.data.checks import Check
from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse.headers import listed
from clicklift.reduce.filters import filters_of
from clicklift.reduce.logs.kinds import with_metrics
from clicklift.reduce.logs.log import Log
from clicklift.reduce.logs.options import LogOptions
from clicklift.reduce.orders.feed import Feed, first_rows
from clicklift.reduce.orders.items import Keys
from clicklift.reduce.orders.reading import order_columns
from clicklift.reduce.orders.values import any_amount


class Orders(NamedTuple):
    log: Log
    columns: Mapping[str, str]  # SQL for each that the log has of `events.ABSENT`
    unreadable: Mapping[Column, str]
    notes: Sequence[str]
    findings: Sequence[Check]
    one_currency: bool
    metrics: Sequence[str]
    in_money: bool  # whether behaviour before entry is revenue, or else a count


def _currency_checks(currencies: Sequence[str]) -> Iterator[Check]:
    if len(currencies) > 1:
        yield Check(
            "currencies",
            "warn",
            f"Orders are in {listed(currencies)}, which do not add up, so no revenue is "
            "given. Name a column in one currency with --revenue, as value_usd.",
        )


def plan_orders(log: Log, options: LogOptions, of_entries: Collection[Column]) -> Orders:
    """Decide what each row of the conversions is. They are few, so all of them are surveyed.

    In one table of events, the columns `of_entries` say nothing of an order.
    """
    assert log.time is not None
    keys = Keys(log.order_id, log.id, log.time)
    log = replace(
        log, conditions=[*first_rows(log.table, log.value, log.order_id), *log.conditions]
    )
    log, kinds, names = with_metrics(log, options)
    log = log.without_other_kinds()
    if "cancellation" in kinds and log.order_id is None:
        raise InputError(
            f"{log.table.name} has events that cancel an order, and no column that says which. "
            "Name it with --order-id, or leave those events out with --where."
        )
    sample = {column: log.sample[column] for column in log.free if column not in of_entries}
    feed = Feed(log.kept, sample, log.value, filters_of(options.get("where")))
    found = order_columns(feed, keys, kinds)
    one_currency = len(found.currencies) < 2
    valued = f"{kinds.get('metric', 0)} = 0 AND {found.sql.get('value')} > 0"
    return Orders(
        log.using(*found.used),
        found.sql,
        found.unreadable,
        found.notes,
        list(_currency_checks(found.currencies)),
        one_currency,
        [name.strip() for name in names] or ["conversions"],
        one_currency and log.value is not None and any_amount(log.kept, valued),
    )
