"""Opening the logs, and finding their columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from clicklift.engines.base import Engine
from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError
from clicklift.parse.headers import fold, quoted
from clicklift.parse.layout import IsHeader
from clicklift.parse.times import zone_named
from clicklift.parse.words import is_null
from clicklift.reduce.arms import ARM_NAMES, as_texts
from clicklift.reduce.filters import first_named, has, ignored
from clicklift.reduce.logs.codes import LOGS
from clicklift.reduce.logs.identity import id_columns
from clicklift.reduce.logs.kinds import chosen_kinds, split_events
from clicklift.reduce.logs.log import Log
from clicklift.reduce.logs.options import LOG_NAMES, LogOptions
from clicklift.reduce.names import AD_COST_NAMES, is_email
from clicklift.reduce.orders.feed import (
    ORDER_TIME_NAMES,
    TOTAL_NAMES,
    in_any_currency,
    order_column,
)
from clicklift.reduce.samples import Sample, sample_of
from clicklift.sources.ids import ID_NAMES
from clicklift.sources.opening import open_table
from clicklift.sources.tables import HEAD_ROWS, Table, has_columns
from clicklift.sources.writing import parsed_once

TIME_NAMES = (
    *("timestamp", "event_timestamp", "event time", "time", "datetime", "ts", "event datetime"),
    *("impression time", "click time", "conversion time", "order time", "assigned at"),
    *("assignment time", "created at", "date", "event date", "order date", "conversion date"),
)
_VALUE_NAMES = (
    *("value", "revenue", "total revenue", "purchase_revenue", "order value", "conversion value"),
    *("event_value_in_usd", "purchase_revenue_in_usd", "amount", *TOTAL_NAMES),
)
_OF_CUSTOMERS = ("first name", "last name", "total spent", "total spend", "orders count")
_BIRTH_NAMES = (
    *("birth", "born", "cookie birth", "cookie born", "birth time", "cookie birth time"),
    *("born at", "cookie created", "cookie created at"),
)
_MOST_ZONES = 50
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d([.,]\d+)?)?\s?([ap]m)?\s?(Z|UTC|[-+][\d:]+)?", re.IGNORECASE)
ASK_FOR_ASSIGNMENTS = (
    "Users who saw an ad cannot be compared with everyone held out: they are the more active "
    "ones. Give --assignments, with every user of both arms."
)


def log_sources(options: LogOptions) -> dict[str, Any]:
    """Return each source that the caller gave, once they are seen to be enough."""
    sources = {name: source for name in LOG_NAMES if (source := options.get(name)) is not None}
    named = chosen_kinds(options)
    logs = {*sources, *named, "conversions"} if "events" in sources else set(sources)
    if "conversions" not in logs or not logs & {"impressions", "assignments"}:
        raise InputError(
            "--events needs --impression-event or --assignment-event, to say how users enter."
            if "events" in sources
            else "Logs need --conversions, and --impressions or --assignments."
        )
    if options.get("spend_column") is not None and "impressions" not in logs:
        raise InputError("--spend-column is a column of the impressions. Give --impressions.")
    for log in named.keys() - logs:
        raise InputError(f"--{log.removesuffix('s')}-event needs --events or --{log}.")
    if "events" in sources and logs <= sources.keys():
        raise InputError("Nothing is taken from --events. Name its kinds, as --click-event click.")
    return sources


def _date_and_clock(time: Column, sample: Sample) -> tuple[Column, Column] | None:
    """Return the two columns that hold a date and its time of day, if `time` is one of them."""

    def is_clock(column: Column) -> bool:
        return bool(sample[column]) and all(_CLOCK.fullmatch(v.strip()) for v in sample[column])

    def stem(column: Column) -> str:
        return re.sub("timeofday|timestamp|time|date|day|hour|clock", "", fold(column.name))

    if is_clock(time):
        dates = [c for c in sample if re.search("date|day$", fold(c.name)) and not is_clock(c)]
        dates = [c for c in dates if stem(c) == stem(time)] or dates
        return (dates[0], time) if len(dates) == 1 else None
    clocks = [c for c in sample if stem(c) in ("", stem(time)) and is_clock(c)]
    dated = all(re.fullmatch("[^:]*([T ]00:00:00)?", text) for text in sample[time])
    epochs = any(re.match(r"\d{9}|.*\d[eE]\+?\d", text) for text in sample[time])
    return (time, clocks[0]) if clocks and dated and not epochs else None


def _zone(log: Log, column: Column, given: object) -> str:
    """Return SQL for each row's zone, as it would follow a time. `given` stands in if need be."""
    zones = {}
    for (label,) in log.table.distinct([column], _MOST_ZONES):
        if zone := zone_named(label):
            zones[label] = log.table.engine.literal(f" {zone}")
        elif not (given or is_null(label)):
            fix = "Give that zone's name with --timezone, as America/New_York."
            raise log.table.refusal(column, label, fix)
    return log.table.engine.lookup(column.text, zones, "''")


def _with_whole_time(log: Log, names: LogOptions, *, alone: bool) -> Log:
    """`alone` says that no other log has times, so `--start` is by this one's clock."""
    if log.time is None or not (parts := _date_and_clock(log.time, log.sample)):
        return log
    (date, clock), table = parts, log.table
    day = table.engine.substitute(date.text, "[T ]00:00:00$", "")
    day = table.engine.substitute(day, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3")
    sql = f"trim({day} || ' ' || coalesce({clock.text}, ''))"
    zone = next((c for c in log.free if fold(c.name) == "timezone"), None)
    bare = not any(re.search(r"Z|UTC|[-+]", text) for text in log.sample[clock])
    if zone and bare and (names.get("timezone") or not alone):
        sql = f"({sql} || {_zone(log, zone, names.get('timezone'))})"
        log = log.using(zone)
    whole = Column(f"{date.name} and {clock.name}", sql, Kind.TEXT)
    located = replace(table, locate=lambda c, text: None if c == whole else table.locate(c, text))
    return replace(log, table=located, time=whole).using(date, clock)


def _time_names(log: str, table: Table) -> Sequence[str]:
    if log == "conversions":
        return (*TIME_NAMES, *ORDER_TIME_NAMES)
    # A list of customers says when each signed up or last bought, and not when the test began.
    if log == "assignments" and any(has(table, name) for name in _OF_CUSTOMERS):
        return [name for name in TIME_NAMES if not re.search("created|order|conversion", name)]
    return TIME_NAMES


def _parts(name: str, table: Table, names: LogOptions, *, entry: bool) -> dict[str, Any]:
    look = table.find if name == "assignments" else table.require
    chosen = first_named(table, names.get("timestamp"))
    found = {"time": look("--timestamp", _time_names(name, table), chosen)}
    if name == "conversions":
        values = [*_VALUE_NAMES, *in_any_currency(table, _VALUE_NAMES)]
        values += ["unit price"] if has(table, "quantity") else []
        found["value"] = table.find("--revenue", values, names.get("revenue"))
        found["order_id"] = order_column(table, names.get("order_id"))
    elif entry:
        found["birth"] = table.find("--birth", _BIRTH_NAMES, names.get("birth"))
        if name == "impressions" and not table.find("--arm", ARM_NAMES, names.get("arm")):
            raise InputError(
                f"{table.name} has no 'arm' column. If the control saw placebo or ghost ads, name "
                f"the column with --arm. If it saw nothing: {ASK_FOR_ASSIGNMENTS}"
            )
        found["arm"] = table.require("--arm", ARM_NAMES, names.get("arm"))
    elif name == "impressions":
        found["arm"] = table.find("--arm", ARM_NAMES, first_named(table, names.get("arm")))
    if name == "impressions":
        cost = table.find("--spend-column", AD_COST_NAMES, names.get("spend_column"))
        found["cost"] = None if cost is None or ignored(cost, names) else cost
    return found


def _is_long_text(table: Table) -> bool:
    """Each search of it for a rare kind of event would parse every row."""
    counting = f"SELECT count(*) AS n FROM {table.head().sql}"
    return table.untyped and table.engine.rows(counting) == [(HEAD_ROWS,)]


def header_test(names: LogOptions) -> IsHeader:
    has_id = has_columns([*as_texts(names.get("user_id")), *ID_NAMES, "id"])
    times = *as_texts(names.get("timestamp")), *TIME_NAMES, *ORDER_TIME_NAMES
    has_other = has_columns([*times, *as_texts(names.get("arm")), *ARM_NAMES])
    return lambda row: has_other(row) and (has_id(row) or any(map(is_email, row)))


def open_logs(engine: Engine, sources: Mapping[str, Any], names: LogOptions) -> dict[str, Log]:
    """Open each log. The first is the one through which users enter."""
    is_header = header_test(names)
    tables = {
        name: open_table(engine, source, is_header, name, sheet=names.get("sheet"))
        for name, source in sources.items()
    }
    taken: dict[str, Table] = {}
    kind = None
    if events := tables.pop("events", None):
        wanted = dict.fromkeys([*chosen_kinds(names), "conversions"])
        events = parsed_once(events) if _is_long_text(events) else events
        taken, kind = split_events(events, [log for log in wanted if log not in tables], names)
    # Each further column of the conversions may be surveyed whole.
    if (orders := tables.get("conversions")) and len(orders.columns) > 2 and _is_long_text(orders):
        tables["conversions"] = parsed_once(orders)
    tables = {name: table for name in LOGS if (table := (tables | taken).get(name))}
    entry = next(iter(tables))
    for flag, chosen in (
        ("--user-id", as_texts(names.get("user_id")) * (names.get("attributes") is None)),
        ("--timestamp", as_texts(names.get("timestamp"))),
        ("--ignore", as_texts(names.get("ignore")) * (names.get("attributes") is None)),
        ("--event-column", as_texts(names.get("event_column"))),
    ):
        for name in chosen:
            if not any(has(table, name) for table in tables.values()):
                tables[entry].require(flag, (), name)
    samples = {name: sample_of(table) for name, table in tables.items()}
    ids = id_columns(tables, samples, as_texts(names.get("user_id")))
    logs: dict[str, Log] = {}
    for name, table in tables.items():
        parts = _parts(name, table, names, entry=name == entry)
        parts["ignored"] = [column for column in table.columns if ignored(column, names)]
        log = Log(name=name, table=table, sample=samples[name], id=ids[name], **parts)
        alone = name != entry and logs[entry].time is None and len(tables) == 2
        logs[name] = _with_whole_time(log, names, alone=alone)
        if name in taken and name != "conversions":
            logs[name] = logs[name].using(kind)
    return logs


def require_at_entry(logs: Mapping[str, Log], flag: str, names: Sequence[str]) -> None:
    """Traits come from the log of entries, since only it has a row for everyone."""
    entry, *later = logs.values()
    for name in (name for name in names if not has(entry.table, name)):
        for log in (log for log in later if has(log.table, name)):
            raise InputError(
                f"{flag} {quoted(name)} is only in the {log.name}, which come after treatment and "
                f"which most users lack. It must be a column of the {entry.name}, or of "
                "--attributes."
            )
