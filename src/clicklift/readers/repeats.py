"""Ids that a table lists more than once, as when it has a row for each impression."""

from clicklift.readers.columns.ids import no_id
from clicklift.readers.engines.base import Column
from clicklift.readers.tables import Table

_SAMPLED_ROWS = 200_000


def repeated_rows(table: Table, user: Column, arm: Column, rows: int) -> dict[str, int]:
    """Count, for each arm label, the rows that repeat an id. In a large table it is an estimate.

    The table is read again only if its first rows hold a repeat. They do when a user's rows are
    together or shuffled, but need not when whole copies of a large table follow one another.
    """
    somebody, one_in = f"NOT ({no_id(user.text)})", max(1, rows // _SAMPLED_ROWS)
    again = f"count(*) - count(DISTINCT {user.sql})"
    first = f"SELECT {again} AS n FROM {table.head().sql} WHERE {somebody}"
    if table.engine.rows(first) == [(0,)]:
        return {}
    # A sample by hash holds all of a user's rows or none, wherever they stand.
    found = table.engine.rows(
        f"SELECT coalesce({arm.text}, '') AS label, {again} AS n FROM {table.sql} "
        f"WHERE hash({user.text}) % {one_in} = 0 AND {somebody} GROUP BY {arm.sql}"
    )
    return {label: count * one_in for label, count in found}
