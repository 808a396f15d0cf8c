"""Sparing a warehouse the rows, and so the partitions, that cannot change the answer."""

from dataclasses import replace

from clicklift.engines.columns import Column, Kind
from clicklift.engines.dialects import Dialect
from clicklift.parse.times import DAY, EARLIEST, LATEST
from clicklift.reduce.logs.rules import Rows, Rules

_MARGIN = 2 * DAY  # more than any zone, or a bare date, can move a time


def _within(dialect: Dialect, time: Column, first: int | None, last: int | None) -> str:
    if time.kind is not Kind.INTEGER:
        ends = [(sign, end) for sign, end in ((">=", first), ("<=", last)) if end]
        return " AND ".join(f"{time.sql} {s} {dialect.moment(end, time.kind)}" for s, end in ends)
    # Epochs in seconds, and in their thousandths and so on, lie in ranges that do not meet.
    gaps = [(EARLIEST, first), (last, LATEST)]
    return " AND ".join(
        f"({time.sql} <= {low * 1000 // nanos} OR {time.sql} >= {high * 1000 // nanos})"
        for low, high in gaps
        if low and high
        for nanos in (10**9, 10**6, 10**3, 1)
    )


def _bounds(rows: Rows, rules: Rules) -> str:
    """Compare the log's own column with constants."""
    engine, time, name = rows.log.table.engine, rows.log.time, rows.log.name
    if not (time and time.kind in (Kind.INSTANT, Kind.LOCAL_TIME, Kind.DATE, Kind.INTEGER)):
        return ""
    # Earlier entries enter at the start, and earlier conversions are the users' past.
    first = rules.start - _MARGIN if rules.start and name == "clicks" else None
    if name in ("assignments", "impressions"):
        needs_later = rules.for_spend
    else:  # a later row may cancel an order, or add an item to it
        columns = rows.columns.keys()
        needs_later = "order_id" in columns and bool(columns & {"standing", "item", "refund"})
    last = rules.end + _MARGIN if rules.end and not needs_later else None
    return _within(engine, time, first, last)


def pruned(rows: Rows, rules: Rules, *, is_entry: bool) -> Rows:
    if not rows.log.table.engine.remote:
        return rows
    # The users whom --where drops must be counted, to see that it dropped both arms alike.
    tests = [c for c in rows.log.conditions if not (is_entry and c.rule.startswith("where"))]
    skipped = {test.sql: f"that {test.flag.split()[0]} leaves out" for test in tests}
    if (bounds := _bounds(rows, rules)) and rows.log.time:
        # Rows with no time stay, to be refused.
        skipped[f"({bounds} OR {rows.log.time.sql} IS NULL)"] = "over two days outside the test"
    if not skipped:
        return rows
    source = f"{rows.source} WHERE {' AND '.join(skipped)}"
    return replace(rows, source=source, skipped=tuple(dict.fromkeys(skipped.values())))
