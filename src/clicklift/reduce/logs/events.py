"""The reduction's clicks and conversions, with each row's place in its order."""

from collections.abc import Iterator, Mapping

from clicklift.engines.base import Reuse, Step
from clicklift.reduce.logs.codes import CONVERSION, LOGS, Fate, first_fate, select, union
from clicklift.reduce.logs.rules import Reading, Rows
from clicklift.reduce.orders import lines
from clicklift.sources.ids import no_id
from clicklift.sources.instants import plausible

# The columns of a row, each with its value where the log lacks it.
ABSENT = lines.ABSENT | {"dropped": "0"}


def _orders(columns: Mapping[str, str], numeric: bool) -> Iterator[Step]:
    """Yield `orders`. An order's first row is the order; another is a repeat or a further item."""
    who = f"CASE WHEN NOT ({no_id('who', numeric=numeric)}) THEN who END"
    yield from lines.ranked_lines("checked_conversions", columns, who)
    part = first_fate(
        [
            ("void", Fate.CANCELLED),
            (lines.OF_ANOTHER, Fate.ORDER_OF_ANOTHER),
            (lines.is_repeat(columns), Fate.REPEATED),
            ("later", Fate.ITEM),
            ("refund", Fate.REFUND),
        ]
    )
    orders = select(
        "ranked_lines",
        f"{CONVERSION} AS log, who, {lines.ORDER_TIME} AS t, t AS logged",
        f"0 AS dropped, metric, value, {part} AS part, 1 AS n",
    )
    yield Step("orders", orders)


def _checked(rows: Rows, numeric: bool) -> Iterator[Step]:
    """Of a row that is dropped only its user matters, so the rest of it is emptied."""
    name, numbered = rows.log.name, "order_id" in rows.columns
    yield Step(f"raw_{name}", rows.select(numeric, ABSENT))
    order_id = f"CASE WHEN dropped = 0 AND NOT ({no_id('order_id')}) THEN order_id END"
    checked = select(
        f"raw_{name}",
        f"id AS who, dropped, metric, {lines.IS_REFUND} AS refund",
        f"CASE WHEN dropped = 0 AND {plausible('raw')} AND NOT unreadable THEN raw END AS t",
        *(f"CASE WHEN dropped = 0 THEN {one} END AS {one}" for one in ("value", "item")),
        f"{lines.OWN_STANDING} AS standing",
        f"{order_id if numbered else 'order_id'} AS order_id",
    )
    yield Step(f"checked_{name}", checked, Reuse.STREAMED if numbered else Reuse.NONE)


def _merged(rows: Rows) -> str:
    """Rows with no order id may be many, and their copies become one. Each key slows that."""
    name, columns = rows.log.name, rows.columns.keys()
    part = first_fate([(lines.IS_VOID, Fate.CANCELLED), ("refund", Fate.REFUND)])
    keys = ["who", "t", *sorted(columns & {"dropped", "metric", "value", "item"})]
    keys += ["part"] * bool(columns & {"value", "refund", "standing"})
    own = {n: n if n in keys else ABSENT.get(n, 0) for n in ("dropped", "metric", "value", "part")}
    return select(
        f"(SELECT *, {part} AS part FROM checked_{name} WHERE order_id IS NULL) AS plain "
        f"GROUP BY {', '.join(keys)}",
        # Spark's optimizer fails on a union whose columns have no names, or repeat one another.
        f"{LOGS.index(name)} AS log, who, t, t + 0 AS logged",
        ", ".join(f"{sql} AS {column}" for column, sql in own.items()) + ", count(*) AS n",
    )


def events(reading: Reading) -> Iterator[Step]:
    """Yield `merged_events`. Each log is grouped apart: DuckDB spills a grouped union poorly."""
    for rows in reading.small:
        yield from _checked(rows, reading.numeric)
    parts = [_merged(rows) for rows in reading.small]
    if "order_id" in (columns := reading.logs["conversions"].columns):
        yield from _orders(columns, reading.numeric)
        parts.append(select("orders", "*"))
    yield Step("merged_events", union(parts), Reuse.KEPT)
