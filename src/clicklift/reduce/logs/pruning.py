"""Sparing a warehouse the rows, and so the partitions, that cannot change the answer."""

from collections.abc import Iterator
from dataclasses import replace

from clicklift.engines.columns import Kind
from clicklift.parse.times import DAY
from clicklift.reduce.logs.rules import Rows, Rules

_MARGIN = 2 * DAY  # more than any zone, or a bare date, can move a time


def _bounds(rows: Rows, rules: Rules) -> Iterator[str]:
    """Compare the log's own column with constants."""
    engine, time, name = rows.log.table.engine, rows.log.time, rows.log.name
    if not (time and time.kind in (Kind.INSTANT, Kind.LOCAL_TIME, Kind.DATE)):
        return
    # Earlier entries enter at the start, and earlier conversions are the users' past.
    if rules.start and name == "clicks":
        yield f"{time.sql} >= {engine.moment(rules.start - _MARGIN, time.kind)}"
    if name in ("assignments", "impressions"):
        needs_later = rules.for_spend
    else:  # a later row may cancel an order, or add an item to it
        columns = rows.columns.keys()
        needs_later = "order_id" in columns and bool(columns & {"standing", "item", "refund"})
    if rules.end and not needs_later:
        yield f"{time.sql} <= {engine.moment(rules.end + _MARGIN, time.kind)}"


def pruned(rows: Rows, rules: Rules, *, is_entry: bool) -> Rows:
    if not rows.log.table.engine.remote:
        return rows
    # The users whom --where drops must be counted, to see that it dropped both arms alike.
    tests = [c for c in rows.log.conditions if not (is_entry and c.rule.startswith("where"))]
    skipped = {test.sql: f"that {test.flag.split()[0]} leaves out" for test in tests}
    if (bounds := " AND ".join(_bounds(rows, rules))) and rows.log.time:
        # Rows with no time stay, to be refused.
        skipped[f"({bounds} OR {rows.log.time.sql} IS NULL)"] = "over two days outside the test"
    if not skipped:
        return rows
    source = f"{rows.source} WHERE {' AND '.join(skipped)}"
    return replace(rows, source=source, skipped=tuple(dict.fromkeys(skipped.values())))
