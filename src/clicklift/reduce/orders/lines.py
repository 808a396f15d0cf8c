"""Each row's part in its order: the order itself, a further item, a repeat or a refund."""

from collections.abc import Collection, Iterator, Sequence

from clicklift.engines.base import Step
from clicklift.reduce.orders.statuses import Standing

# The columns of a row, each with its value where the table lacks it.
ABSENT = {
    "value": "CAST(NULL AS DOUBLE)",
    "order_id": "CAST(NULL AS STRING)",
    "item": "''",
    "refund": "false",
    "standing": f"{Standing.UNSAID:d}",
    "unreadable": "false",
    "metric": "0",
}
IS_REFUND = "(refund OR coalesce(value < 0, false))"
# A refund's own row may say `refunded`, while the rest of its order stands.
OWN_STANDING = f"CASE WHEN {IS_REFUND} THEN {Standing.UNSAID:d} ELSE standing END"
IS_VOID = f"standing >= {Standing.FAILED:d}"


def _with_twins(row: str, copy: str) -> Iterator[Step]:
    """Rows that are alike are items, unless their order was exported again.

    Exports that overlap repeat whole runs of orders. A lone order whose every row is repeated is
    judged by the others: only a till that writes twins has orders with some rows repeated.
    """
    yield Step(
        "alike_lines",
        f"  SELECT *, {copy}, count(*) OVER (PARTITION BY {row}) AS alike,\n"
        "    dense_rank() OVER (ORDER BY t, order_id) AS turn\n  FROM order_rows",
    )
    own = "OVER (PARTITION BY order_id, metric, void, refund)"
    yield Step(
        "whole_orders",
        f"  SELECT *, min(alike) {own} AS fewest, max(alike) {own} AS most,\n"
        f"    count(*) {own} AS own_rows\n  FROM alike_lines",
    )
    twins, mixed, doubled = (
        f"sum(CASE WHEN {more} THEN 1e0 / own_rows ELSE 0 END) OVER ()"
        for more in ("most > fewest", "own_rows > most", "own_rows = most AND most > 1")
    )
    # Two each of several items is rare, unless twins are common. Two of one item is a usual order,
    # unless the till has had many chances to write other twins.
    lone = (
        f"(own_rows > most AND {twins} <= {mixed} / 10)\n"
        f"      OR ({twins} = 0 AND {doubled} <= 1.5 + {mixed} / 20)"
    )
    # Each order is paired with the one before and the one after. Redshift has no RANGE frame.
    runs = ", ".join(
        f"CASE WHEN min(turn) {pair} < max(turn) {pair} THEN min(alike) {pair} ELSE 1 END"
        for pair in (f"OVER (PARTITION BY turn {sign} turn % 2)" for sign in "-+")
    )
    exports = f"greatest({runs},\n    CASE WHEN {lone} THEN fewest ELSE 1 END)"
    yield Step("order_lines", f"  SELECT *, {exports} AS exports\n  FROM whole_orders")


def ranked_lines(
    source: str, columns: Collection[str], who: str = "who", carried: Sequence[str] = ()
) -> Iterator[Step]:
    """Yield `ranked_lines`, from the rows of `source` that have an order id.

    It has a time `t` and the columns of ABSENT, of which the table itself has `columns`.
    """
    # A cancellation is carried to its order's other rows, and an order's value to a bare refund.
    order = "OVER (PARTITION BY metric, order_id)"
    value, void = "value", "false"
    if "refund" in columns:
        value = f"CASE WHEN refund THEN coalesce(value, -abs(max(value) {order})) ELSE value END"
    if "standing" in columns:
        ended = f"standing = {Standing.UNSAID:d} AND max(standing) {order} = {Standing.CANCELLED:d}"
        void = f"({IS_VOID} OR ({ended}))"
    kept = ", ".join(["metric, t, item, refund, order_id", *carried])
    yield Step(
        "order_rows",
        f"  SELECT {kept}, {value} AS value, {void} AS void,\n    {who} AS payer\n"
        f"  FROM {source} WHERE order_id IS NOT NULL",
    )
    # A refund shares its order's id, so it is told from a repeat by its whole row.
    row = "order_id, metric, void, refund, payer, value, item, CASE WHEN refund THEN t END"
    copy = f"row_number() OVER (PARTITION BY {row} ORDER BY t) AS copy_number"
    if "twins" in columns:
        yield from _with_twins(row, copy)
    else:
        yield Step("order_lines", f"  SELECT *, {copy}\n  FROM order_rows")
    order = (
        "OVER (PARTITION BY order_id, metric, void ORDER BY refund, payer IS NULL,\n"
        "      t, CAST(payer AS STRING), value DESC NULLS LAST, copy_number)"
    )
    # A refund may name its order and no customer.
    buyer = f"first_value(payer) {order}"
    yield Step(
        "ranked_lines",
        f"  SELECT *, NOT refund AND row_number() {order} > 1 AS later,\n    {buyer} AS buyer,\n"
        f"    CASE WHEN refund AND payer IS NULL THEN {buyer} ELSE payer END AS who,\n"
        f"    first_value(t) {order} AS ordered\n  FROM order_lines",
    )


# Tests on `ranked_lines`. A row that is not `void`, `later` or a `refund` is the order.
OF_ANOTHER = "NOT refund AND buyer <> who"
ORDER_TIME = "CASE WHEN later AND t IS NOT NULL THEN ordered ELSE t END"


def is_repeat(columns: Collection[str]) -> str:
    """With nothing to name its item, a later row with another value is the order, corrected."""
    item = "value IS NOT NULL" + ("" if "item" in columns else " AND t = ordered")
    copy = "(copy_number - 1) * exports >= alike" if "twins" in columns else "copy_number > 1"
    return f"{copy} OR (later AND NOT ({item}))"
