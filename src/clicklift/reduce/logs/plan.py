"""What the caller's choices, and the logs' other columns, make of each log."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from clicklift.engines.base import Engine
from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse.headers import quoted
from clicklift.reduce.arms import as_texts
from clicklift.reduce.attributes import with_attributes
from clicklift.reduce.filters import Condition, conditions
from clicklift.reduce.logs.columns import open_logs, require_at_entry
from clicklift.reduce.logs.kinds import with_one_kind
from clicklift.reduce.logs.log import Log
from clicklift.reduce.logs.options import LogOptions
from clicklift.reduce.logs.orders import Orders, plan_orders
from clicklift.reduce.segments import segment_columns, strata_columns
from clicklift.sources.tables import Table


class Plan(NamedTuple):
    logs: dict[str, Log]  # the first is the one through which users enter
    options: LogOptions
    orders: Orders
    kinds: Mapping[str, Column]  # by log: a column of kinds of event, of which none was chosen
    segments: Mapping[str, Column | None]
    strata: Mapping[str, Column]
    notes: Sequence[str]
    unused_attributes: Sequence[str]

    @property
    def entry(self) -> Log:
        return next(iter(self.logs.values()))

    @property
    def traits(self) -> list[Column]:
        """The columns that are read from each user's first row."""
        return list(dict.fromkeys(filter(None, [*self.segments.values(), *self.strata.values()])))

    def within(self, column: Column, note: str) -> "Plan":
        """Return the plan with one more column among its strata."""
        logs = self.logs | {self.entry.name: self.entry.using(column)}
        strata = {**self.strata, column.name: column}
        return self._replace(logs=logs, strata=strata, notes=[*self.notes, note])

    @property
    def unused_columns(self) -> tuple[str, ...]:
        """Name the columns that play no part in any log."""
        logs = self.logs.values()
        idle = {log.name: dict.fromkeys([*log.unused, *log.ignored]) for log in logs}
        used = {c.name for log in logs for c in log.table.columns if c not in idle[log.name]}
        names = [*(c.name for columns in idle.values() for c in columns), *self.unused_attributes]
        return tuple(dict.fromkeys(name for name in names if name.strip() and name not in used))


def _filled(column: Column) -> str:
    return f"coalesce({column.text}, '') <> ''"


def _is_filled(table: Table, column: Column) -> bool:
    return bool(
        table.engine.rows(f"SELECT 1 AS one FROM {table.sql} WHERE {_filled(column)} LIMIT 1")
    )


def _or_unsaid(test: Condition) -> Condition:
    return test._replace(sql=f"({test.sql} OR NOT {_filled(test.column)})")


def _covariate(entry: Log, name: str | None) -> Column | None:
    column = None if name is None else entry.table.require("--covariate", (), name)
    if column and column in (entry.arm, entry.id, entry.time):
        raise InputError(
            f"--covariate {quoted(column.name)} is the column of arms, ids or times. Name a number "
            "known before entry, such as earlier spending."
        )
    return column


def plan_logs(engine: Engine, sources: Mapping[str, Any], options: LogOptions) -> Plan:
    logs = open_logs(engine, sources, options)
    entry = next(iter(logs.values()))
    if entry.time is None and options.get("start") is None:
        raise InputError(
            f"{entry.table.name} has no 'timestamp' column. Name it with --timestamp, or give "
            "--start if everyone was assigned before the campaign began."
        )
    joined = with_attributes(engine, entry.table, entry.id, options, is_log=True)
    if options.get("attributes") is not None:
        entry = logs[entry.name] = replace(
            entry, table=joined.table, no_attributes=joined.unmatched
        )
    by, strata, unit = (as_texts(options.get(name)) for name in ("by", "strata", "unit"))
    for name in ("by", "strata", "unit", "covariate"):
        require_at_entry(logs, f"--{name}", as_texts(options.get(name)))
    segments = segment_columns(entry.table, by, [entry.arm])
    splitting = strata_columns(entry.table, strata, [entry.arm])
    logs[entry.name] = replace(
        entry.using(*segments.values(), *splitting.values()),
        unit=entry.table.require("--unit", (), unit[0]) if unit else None,
        covariate=_covariate(entry, options.get("covariate")),
    )
    kinds: dict[str, Column] = {}
    tests = conditions([log.table for log in logs.values()], options)
    for name, own in zip(logs, tests, strict=True):
        log = logs[name]
        if name not in sources:  # in one table of events, each kind fills only its own columns
            own = [test for test in own if _is_filled(log.table, test.column)]
        if name != entry.name:  # a later event need not say which test it belongs to
            own = [_or_unsaid(test) if test.rule == "experiment" else test for test in own]
        logs[name] = replace(log, conditions=own)
        # A log that was taken from --events has one kind already.
        if name != "conversions" and name in sources:
            logs[name], column = with_one_kind(logs[name], options)
            kinds |= {name: column} if column else {}
    is_shared = sources.keys().isdisjoint([entry.name, "conversions"])
    orders = plan_orders(
        logs["conversions"], options, [entry.arm] if entry.arm and is_shared else []
    )
    logs["conversions"] = orders.log
    notes = [*joined.notes, *orders.notes]
    return Plan(logs, options, orders, kinds, segments, splitting, notes, joined.unused)
