"""Ids that a table lists more than once, as when it has a row for each impression."""

from clicklift.readers.columns.ids import no_id
from clicklift.readers.engines.base import Column
from clicklift.readers.tables import Table

_SAMPLED_ROWS = 200_000


def _repeats(table: Table, user: Column, arm: Column, one_in: int = 1) -> dict[str, int]:
    # A sample by hash holds all of a user's rows or none, wherever they stand.
    rows = (
        f"SELECT {arm.sql} AS arm, count(*) - 1 AS again FROM {table.sql} "
        f"WHERE hash({user.text}) % {one_in} = 0 AND NOT ({no_id(user.text)}) "
        f"GROUP BY {arm.sql}, {user.sql} HAVING count(*) > 1"
    )
    found = table.engine.rows(
        "SELECT coalesce(CAST(arm AS STRING), '') AS label, CAST(sum(again) AS BIGINT) AS n "
        f"FROM ({rows}) GROUP BY 1"
    )
    return {label: count * one_in for label, count in found}


def repeated_rows(table: Table, user: Column, arm: Column, rows: int) -> dict[str, int]:
    """Count, for each arm label, the rows that repeat an id. In a large table it is an estimate.

    The table is read again only if its first rows hold a repeat. They do when a user's rows are
    together or shuffled, but need not when whole copies of a large table follow one another.
    """
    if not _repeats(table.head(), user, arm):
        return {}
    return _repeats(table, user, arm, max(1, rows // _SAMPLED_ROWS))
