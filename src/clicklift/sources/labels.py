"""All of a warehouse's labels in some columns, which it sends only if none of them is an id."""

from collections.abc import Collection, Sequence
from typing import Any

from clicklift.engines.columns import Column, Kind
from clicklift.sources.ids import no_id
from clicklift.sources.veils import Veil

MAY_BE_IDS = (Kind.TEXT, Kind.INTEGER, Kind.FLOAT, Kind.OTHER)

_MOST_LABELS = 100_000
_FEWEST_LONE, _MOST_LONE = 5, 2 / 3  # of a column's values, that each belong to one user
_SHORTEST_ID = 5  # a shorter label may equal an id by chance


def _grouped(table: str, who: str | None, columns: Sequence[Column]) -> str:
    """Count the rows of each combination, beside the range of its users' ids."""
    texts = ", ".join(f"coalesce({c.text}, '') AS k{place}" for place, c in enumerate(columns))
    keys = ", ".join(dict.fromkeys(column.sql for column in columns))
    if not who:
        return f"SELECT {texts}, count(*) AS n FROM {table} GROUP BY {keys}"
    return (
        f"SELECT {texts}, count(*) AS n, min(who) AS low, max(who) AS high, "
        "min(nullif(who, '')) AS low_id, min(nullif(bit_length(who), 0)) AS fewest_bits, "
        f"max(bit_length(who)) AS most_bits FROM (SELECT *, {who} AS who FROM {table}) AS named "
        f"GROUP BY {keys}"
    )


def _may_be_anyones(veil: Veil, k: str) -> str:
    """Whether a label lies among the ids, by its order and its length.

    Where users and shops are both numbered, a shop's number is some user's by chance.
    """
    number = veil.engine.matches(k, f"[0-9]{{{_SHORTEST_ID},}}")
    numbered = f"max(CASE WHEN {number} AND low < high THEN 1 ELSE 0 END) OVER () = 1"
    return (
        f"{k} BETWEEN min(low_id) OVER () AND max(high) OVER () "
        f"AND bit_length({k}) BETWEEN min(fewest_bits) OVER () AND max(most_bits) OVER () "
        f"AND NOT ({number} AND {numbered}) AND NOT ({no_id(k)})"
    )


def _query(
    veil: Veil,
    table: str,
    every: Sequence[Column],
    columns: Sequence[Column],
    compared: Collection[Column],
) -> str:
    """A label that may leave starts with =. Those of `compared` are looked up among all ids."""
    who = veil.who(every)
    source, weighed, judged = f"({_grouped(table, who, columns)}) AS grouped", "", ""
    for place, column in enumerate(columns):
        k, own = f"k{place}", f"OVER (PARTITION BY k{place})"
        alone = f"min(low) {own} = max(high) {own}" if who else f"sum(n) {own} = 1"
        is_safe = column.kind not in MAY_BE_IDS or veil.are_counts(every)
        known = "true" if is_safe else f"{veil.is_word(k)} OR {veil.is_time(k)}"
        is_id = veil.engine.matches(k, " *[^@ ]+@[^@ ]+[.][A-Za-z]+ *")
        if who:
            anyones = _may_be_anyones(veil, k)
            if column in compared:
                everyone = f"SELECT DISTINCT {who} AS {k}_id FROM {table}"
                source += f" LEFT JOIN ({everyone}) AS {k}_ids ON {k} = {k}_id"
                anyones += f" AND {k}_id IS NOT NULL"
            is_id += f" OR (length({k}) >= {_SHORTEST_ID} AND ({k} = low OR ({anyones})))"
        weighed += (
            f", CAST(1 AS DOUBLE) / count(*) {own} AS {k}_weight, "
            f"CASE WHEN {alone} AND NOT ({known}) THEN CASE WHEN {is_id} THEN 2 ELSE 1 END "
            f"ELSE 0 END AS {k}_lone"
        )
        lone = f"sum({k}_lone * {k}_weight) OVER ()"
        judged += (
            f", CASE WHEN max({k}_lone) OVER () = 2 THEN '' "
            f"WHEN {lone} < {_FEWEST_LONE - 0.5} OR {lone} <= {_MOST_LONE:.2f} * "
            f"sum({k}_weight) OVER () THEN '=' || {k} ELSE '' END AS shown_{k}"
        )
    return f"SELECT n{judged} FROM (SELECT *{weighed} FROM {source}) AS weighed"


def shared_labels(
    veil: Veil, table: str, every: Sequence[Column], columns: Sequence[Column], most: int
) -> tuple[dict[tuple[str, ...], int], list[Column]]:
    """Count all rows by their labels in `columns`, which are among `every` one of the table's.

    Also return the columns that were withheld: most of their values are one user's each, or one
    such value is an address or some user's id.
    """
    limit = f"LIMIT {max(most, _MOST_LABELS) + 1}"  # the same query then serves most questions

    def ask(compared: Collection[Column]) -> tuple[list[tuple[Any, ...]], list[Column]]:
        found = veil.engine.rows(f"{_query(veil, table, every, columns, compared)} {limit}")
        return found, [c for place, c in enumerate(columns, 1) if found and not found[0][place]]

    found, withheld = ask(())
    if withheld:  # to look labels up among the ids takes a further pass, so it waits for a doubt
        found, withheld = ask(withheld)
    return {tuple(text[1:] for text in texts): rows for rows, *texts in found[: most + 1]}, withheld
