"""The reduction's clicks and conversions: each one's place in its order, and its fate."""

from collections.abc import Iterator

from clicklift.engines.base import Engine, Reuse, Step
from clicklift.parse.times import DAY
from clicklift.reduce.logs.codes import (
    CLICK,
    CONVERSION,
    LOGS,
    OTHER_ARM,
    Fate,
    first_fate,
    flag,
    select,
    union,
)
from clicklift.reduce.logs.entries import Entries
from clicklift.reduce.logs.groupings import repeated
from clicklift.reduce.logs.identity import may_be_nobody
from clicklift.reduce.logs.rules import Reading, Rows
from clicklift.reduce.orders import lines
from clicklift.sources.ids import IdType, no_id, rounded, untidy
from clicklift.sources.instants import plausible

# The columns of a row, each with its value where the log lacks it.
ABSENT = lines.ABSENT | {"dropped": "0"}
_MERGED = {name: ABSENT[name] for name in ("dropped", "metric", "value")} | {"part": "0"}


def _varying(rows: Rows) -> set[str]:
    """Name the columns of a merged row that can differ in this log. Each one slows the query."""
    columns = rows.columns.keys()
    found = columns & {"dropped", "metric", "value", "item"}
    found |= {"part"} if columns & {"value", "refund", "standing", "order_id"} else set()
    return found | ({"logged"} if "order_id" in columns else set())


def _carried(reading: Reading) -> list[str]:
    varying = set().union(*map(_varying, reading.small))
    return [name for name in (*_MERGED, "logged") if name in varying]


def _checked(rows: Rows, id_type: IdType) -> Iterator[Step]:
    """Of a row that is dropped only its user matters, so the rest of it is emptied."""
    name, numbered = rows.log.name, "order_id" in rows.columns
    yield Step(f"raw_{name}", rows.select(id_type, ABSENT))
    order_id = f"CASE WHEN dropped = 0 AND NOT ({no_id('order_id')}) THEN order_id END"
    checked = select(
        f"raw_{name}",
        f"id AS who, dropped, metric, {lines.IS_REFUND} AS refund",
        f"CASE WHEN dropped = 0 AND {plausible('raw')} AND NOT unreadable THEN raw END AS t",
        *(f"CASE WHEN dropped = 0 THEN {one} END AS {one}" for one in ("value", "item")),
        f"{lines.OWN_STANDING} AS standing",
        f"{order_id if numbered else 'order_id'} AS order_id",
    )
    shared = Reuse.KEPT if rows.log.table.engine.remote else Reuse.STREAMED  # a scan may be billed
    yield Step(f"checked_{name}", checked, shared if numbered else Reuse.NONE)


def _merged(rows: Rows, carried: list[str]) -> str:
    """Rows with no order id may be many, and their copies become one."""
    name, keys = rows.log.name, sorted(_varying(rows) - {"logged"})
    part = first_fate([(lines.IS_VOID, Fate.CANCELLED), ("refund", Fate.REFUND)])
    plain = f"checked_{name}" + " WHERE order_id IS NULL" * ("order_id" in rows.columns)
    # Spark's optimizer fails on a union whose columns have no names, or repeat one another.
    absent = _MERGED | {"logged": "t + 0"}
    return select(
        f"(SELECT *, {part} AS part FROM {plain}) AS plain GROUP BY {', '.join(['who, t', *keys])}",
        f"{LOGS.index(name)} AS log, who, t, count(*) AS n",
        *(one if one in keys else f"{absent[one]} AS {one}" for one in carried),
    )


def _orders(reading: Reading) -> Iterator[Step]:
    """Yield `orders`. An order's first row is the order; another is a repeat or a further item."""
    columns = reading.logs["conversions"].columns
    who = f"CASE WHEN NOT ({reading.id_type.no_id('who')}) THEN who END"
    yield from lines.ranked_lines("checked_conversions", columns, who)
    engine = reading.logs["conversions"].log.table.engine
    part = first_fate(
        [
            *[(rounded(engine, "order_id"), Fate.UNREADABLE)] * (not reading.trimmed),
            ("void", Fate.CANCELLED),
            (lines.OF_ANOTHER, Fate.ORDER_OF_ANOTHER),
            (lines.is_repeat(columns), Fate.REPEATED),
            ("later", Fate.ITEM),
            ("refund", Fate.REFUND),
        ]
    )
    own = {"dropped": "0", "part": part, "logged": "t"}
    orders = select(
        "ranked_lines",
        f"{CONVERSION} AS log, who, {lines.ORDER_TIME} AS t, 1 AS n",
        *(f"{own.get(name, name)} AS {name}" for name in _carried(reading)),
    )
    yield Step("orders", orders)


def events(reading: Reading) -> Iterator[Step]:
    """Yield `merged_events`. Each log is grouped apart: DuckDB spills a grouped union poorly."""
    for rows in reading.small:
        yield from _checked(rows, reading.id_type)
    parts = [_merged(rows, _carried(reading)) for rows in reading.small]
    if "order_id" in reading.logs["conversions"].columns:
        yield from _orders(reading)
        parts.append(select("orders", "*"))
    yield Step("merged_events", union(parts), Reuse.KEPT)


def _with_constants(reading: Reading, source: str) -> str:
    """Return merged events, or a join of them, with the columns that they did not carry."""
    absent, carried = _MERGED | {"logged": "t"}, _carried(reading)
    added = [f"{sql} AS {name}" for name, sql in absent.items() if name not in carried]
    return f"(SELECT {', '.join(['*', *added])} FROM {source}) AS whole"


def last_event(engine: Engine, reading: Reading) -> Step:
    source = _with_constants(reading, "merged_events")
    if engine.repeats_steps:  # merging them again would read the orders twice
        each = (select(f"checked_{rows.log.name}", "t AS logged, metric") for rows in reading.small)
        source = f"({union(each)}) AS each_log"
    return Step("last_event", select(f"{source} WHERE metric = 0", "max(logged) AS last_time"))


def _fates(entries: Entries) -> Iterator[tuple[str, Fate]]:
    engine, reading, rules = entries.engine, entries.reading, entries.rules
    yield "dropped > 0", Fate.DROPPED
    if "order_id" in reading.logs["conversions"].columns:
        yield f"part = {Fate.UNREADABLE:d}", Fate.UNREADABLE
    # An id that matches a user's was checked with that user, so only the others are looked at.
    yield f"CASE WHEN arm IS NULL THEN {reading.id_type.no_id('who')} END", Fate.NO_ID
    yield f"t IS NULL AND part <> {Fate.CANCELLED:d}", Fate.UNREADABLE
    if reading.id_type is IdType.TEXT and not reading.trimmed:
        yield f"CASE WHEN arm IS NULL THEN {untidy(engine, 'who')} END", Fate.UNREADABLE
    yield "arm IS NULL", Fate.UNMATCHED
    yield f"user_fate <> {Fate.KEPT:d}", Fate.USER_LEFT_OUT
    for fate in (Fate.CANCELLED, Fate.ORDER_OF_ANOTHER, Fate.REPEATED):
        yield f"part = {fate:d}", fate
    yield "t >= closes", Fate.AFTER_WINDOW
    if clicks := reading.logs.get("clicks"):
        # A click follows an ad, so one dated on the day of entry came after it.
        since = rules.clock.instant(engine, f"entry_day * {DAY}") if clicks.dates else "entry"
        yield f"log = {CLICK} AND t < {since}", Fate.BEFORE_ENTRY
        yield f"log = {CLICK}", Fate.KEPT
    yield "t < cutoff", Fate.BEFORE_ENTRY
    yield "t < opens", Fate.ON_ENTRY_DAY
    for fate in (Fate.REFUND, Fate.ITEM):
        yield f"part = {fate:d}", fate
    if reading.logs["conversions"].log.value:
        yield "value IS NULL", Fate.NO_VALUE


def judged_events(entries: Entries) -> Iterator[Step]:
    """Yield `judged_events`: each event with its fate, beside its user or its user's unit.

    Where steps are repeated it also has each row of `users`, with no `log`, to be counted.
    """
    reading, source, of_users = entries.reading, "merged_events", ["mixed"]
    match = f"{entries.id_type.cast('member' if entries.units else 'id', reading.id_type)} = who"
    if entries.units and not entries.keeps_members:
        yield Step("member_events", select(f"members RIGHT JOIN {source} ON {match}", "*"))
        source, match = "member_events", "id = member_of"
    joined = f"users RIGHT JOIN {source} ON {match}"
    if entries.engine.repeats_steps:
        twice = repeated("users", "meets", (0, 1))
        twice += " WHERE meets = 0 OR leads_id" * entries.keeps_rows
        yield Step("users_twice", select(twice, "*"))
        yield Step("events_once", select(source, "*, 1 AS met"))
        joined = f"users_twice FULL JOIN events_once ON {match} AND meets = met"
        joined += " WHERE meets = 0 OR met = 1"
        of_users = ["entry", "user_fate", "others", *entries.flags, *entries.costs, *entries.leads]
        of_users += ["closes", *entries.shown] * entries.keeps_rows
    doubtful = flag(may_be_nobody(entries.engine, "who")) if reading.id_type is IdType.TEXT else 0
    judged = select(
        _with_constants(reading, joined),
        f"id AS whose, log, metric, t, logged, value, part, n, cutoff, x, {', '.join(of_users)}",
        f"coalesce(arm, {OTHER_ARM}) AS arm, {', '.join(reading.cell[1:])}, {doubtful} AS doubtful",
        f"{first_fate(_fates(entries))} AS fate",
    )
    yield Step("judged_events", judged, Reuse.KEPT)
