"""All of a warehouse's labels in some columns, which it sends only if none of them is an id."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from clicklift.engines.columns import Column, Kind
from clicklift.sources.ids import no_id
from clicklift.sources.veils import Veil

MAY_BE_IDS = (Kind.TEXT, Kind.INTEGER, Kind.FLOAT, Kind.OTHER)
# For a group of rows, each of which has its user in `who`.
ID_RANGE = (
    "min(who) AS low, max(who) AS high, min(nullif(who, '')) AS low_id, "
    "min(nullif(bit_length(who), 0)) AS fewest_bits, max(bit_length(who)) AS most_bits"
)

_MOST_LABELS = 100_000
_FEWEST_LONE, _MOST_LONE = 5, 2 / 3  # of a column's values, that each belong to one user
_SHORTEST_ID = 5  # a shorter label may equal an id by chance
_LONGEST_CODE = 8  # and so may a number of this length, such as a postcode or a date


def resembles_an_id(veil: Veil, label: str, alone: str = "false") -> str:
    """Whether a label lies within the groups' ID_RANGE, by its order and its length.

    A plain word is no id if users share it, nor a short number if they share one like it.
    """
    matches, bare = veil.engine.matches, f"trim({label})"
    is_code = matches(bare, f"[0-9]{{1,{_LONGEST_CODE}}}")
    digits = f"max(CASE WHEN {is_code} AND low < high THEN length({bare}) ELSE 0 END) OVER ()"
    return (
        f"length({bare}) >= {_SHORTEST_ID} AND NOT ({no_id(bare)}) "
        f"AND {bare} BETWEEN min(low_id) OVER () AND max(high) OVER () "
        f"AND bit_length({bare}) BETWEEN min(fewest_bits) OVER () AND max(most_bits) OVER () "
        f"AND CASE WHEN {is_code} THEN length({bare}) > {digits} + 1 "
        f"ELSE {alone} OR {matches(bare, '.*[0-9@].*')} END"
    )


class Labelled(NamedTuple):
    """Some rows of a table."""

    veil: Veil
    rows: str
    table: str
    every: Sequence[Column]  # of the table's

    def _grouped(self, columns: Sequence[Column]) -> str:
        """Count the rows of each combination, and see if a label is one of its own row's ids."""
        who, people = self.veil.who(self.every), list(filter(self.veil.names_people, self.every))
        each = [f"coalesce({c.text}, '') AS k{place}" for place, c in enumerate(columns)]
        for place, column in enumerate(columns if who else ()):
            is_own = " OR ".join(f"{column.text} = {person.text}" for person in people)
            each.append(f"max(CASE WHEN {is_own} THEN 1 ELSE 0 END) AS k{place}_own")
        return (
            f"SELECT {', '.join([*each, *[ID_RANGE] * bool(who)])}, count(*) AS n "
            f"FROM (SELECT *, {who or 0} AS who FROM {self.rows}) AS named "
            f"GROUP BY {', '.join(dict.fromkeys(column.sql for column in columns))}"
        )

    def _query(self, columns: Sequence[Column], compared: Collection[Column]) -> str:
        """A label that may leave starts with =. Those of `compared` are looked up among all ids."""
        veil, who = self.veil, self.veil.who(self.every)
        source, weighed, judged = f"({self._grouped(columns)}) AS grouped", "", ""
        for place, column in enumerate(columns):
            k, own = f"k{place}", f"OVER (PARTITION BY k{place})"
            alone = f"sum(n) {own} = 1"
            if who:  # unless it has one value throughout, as the advertiser's own id does
                alone = (
                    f"CASE WHEN min(low) OVER () = max(high) OVER () THEN {alone} "
                    f"ELSE min(low) {own} = max(high) {own} END"
                )
            is_safe = column.kind not in MAY_BE_IDS or veil.are_counts(self.every)
            known = "true" if is_safe else f"{veil.is_word(k)} OR {veil.is_time(k)}"
            is_own = veil.engine.matches(k, " *[^@ ]+@[^@ ]+[.][A-Za-z]+ *")
            is_own += f" OR ({k}_own = 1 AND length({k}) >= {_SHORTEST_ID})" if who else ""
            anyones = resembles_an_id(veil, k, alone) if who else "false"
            if who and column in compared:
                everyone = f"SELECT DISTINCT {who} AS {k}_id FROM {self.table}"
                source += f" LEFT JOIN ({everyone}) AS {k}_ids ON trim({k}) = {k}_id"
                anyones += f" AND {k}_id IS NOT NULL"
            weighed += (
                f", CAST(1 AS DOUBLE) / count(*) {own} AS {k}_weight, "
                f"CASE WHEN {known} THEN 0 WHEN ({anyones}) OR ({alone} AND ({is_own})) THEN 2 "
                f"WHEN {alone} THEN 1 ELSE 0 END AS {k}_lone"
            )
            lone = f"sum({k}_lone * {k}_weight) OVER ()"
            judged += (
                f", CASE WHEN max({k}_lone) OVER () = 2 THEN '' "
                f"WHEN {lone} < {_FEWEST_LONE - 0.5} OR {lone} <= {_MOST_LONE:.2f} * "
                f"sum({k}_weight) OVER () THEN '=' || {k} ELSE '' END AS shown_{k}"
            )
        return f"SELECT n{judged} FROM (SELECT *{weighed} FROM {source}) AS weighed"

    def counted(
        self, columns: Sequence[Column], most: int
    ) -> tuple[dict[tuple[str, ...], int], list[Column]]:
        """Count the rows by their labels in `columns`.

        Also return the columns that were withheld: most of their values are one user's each, or
        one is an address or some user's id.
        """
        limit = f"LIMIT {max(most, _MOST_LABELS) + 1}"  # the same query then serves most questions

        def ask(compared: Collection[Column]) -> tuple[list[tuple[Any, ...]], list[Column]]:
            found = self.veil.engine.rows(f"{self._query(columns, compared)} {limit}")
            return found, [c for place, c in enumerate(columns, 1) if found and not found[0][place]]

        found, withheld = ask(())
        if withheld:  # looking labels up among the ids takes a further pass, so it awaits a doubt
            found, withheld = ask(withheld)
        return {tuple(x[1:] for x in texts): rows for rows, *texts in found[: most + 1]}, withheld
