"""The look at a warehouse's table: one small query, which answers for its first rows.

Each further question would be billed, on BigQuery for the whole of each column that it names.
"""

from collections.abc import Collection, Mapping, Sequence
from random import Random
from typing import NamedTuple, Self

from clicklift.engines.base import Reuse, Step
from clicklift.engines.columns import Column, Kind
from clicklift.parse.headers import fold
from clicklift.sources.labels import ID_RANGE, resembles_an_id
from clicklift.sources.veils import Veil

FEWEST_SHOWN = 10  # users who must share a value before anything names it

_SHAPED_CELLS, _FEWEST_SHAPED, _MOST_SHAPED = 10_000, 300, 1_000
_MANY_VALUES = 60  # a column with this many holds no kinds of event, statuses or currencies

Labels = dict[tuple[str | None, ...], int]  # rows by their labels, with None for a rare one


class Look(NamedTuple):
    veil: Veil
    columns: Sequence[Column]  # those of the labels
    labels: Labels
    complete: bool  # whether those are all of the table's rows
    shapes: Mapping[str, list[str]]  # by column: its texts, with stand-ins for masked ones
    words_only: Collection[str]  # the columns that have texts, none of which was masked
    share: float = 1  # of the rows that the shapes are from

    @property
    def suffices(self) -> bool:
        return self.complete or self.share == 1 or sum(self.labels.values()) >= _FEWEST_SHAPED

    def counted(self, columns: Sequence[Column]) -> dict[tuple[str, ...], int] | None:
        """Count the rows of each combination of labels, unless some of them are not known."""
        places = {column.sql: place for place, column in enumerate(self.columns)}
        if not all(column.sql in places for column in columns):
            return None
        found: dict[tuple[str, ...], int] = {}
        for labels, rows in self.labels.items():
            own = tuple(text for c in columns if (text := labels[places[c.sql]]) is not None)
            if len(own) < len(columns):
                return None
            found[own] = found.get(own, 0) + rows
        return found

    def has_labels(self, column: Column) -> bool:
        """Whether the first rows show that a column holds no ids."""
        if column not in self.columns:
            return column.sql in self.words_only
        return len(self.counted([column]) or ()) > (0 if self.complete else 1)

    def where(self, condition: str, columns: Sequence[Column]) -> Self:
        """Return the look at the rows that are known to meet a condition."""
        names = [column.sql for column in self.columns]
        if not all(column.sql in names for column in columns):
            return self._replace(labels={}, complete=False, share=0)
        local, combinations = self.veil.local, list(self.labels)
        rows = ", ".join(
            f"({number}, {', '.join(local.literal(text) if text else 'NULL' for text in texts)})"
            for number, texts in enumerate(combinations)
            if all(texts[names.index(column.sql)] is not None for column in columns)
        )
        table = f"(VALUES {rows}) AS labels(number, {', '.join(names)})"
        found = local.rows(f"SELECT number FROM {table} WHERE {condition}") if rows else []
        kept = {combinations[number]: self.labels[combinations[number]] for (number,) in found}
        complete = self.complete and self.counted(columns) is not None
        share = self.share * sum(kept.values()) / max(sum(self.labels.values()), 1)
        return self._replace(labels=kept, complete=complete, share=share)

    def stand_in(self, columns: Sequence[Column]) -> str:
        """Return a relation for the local engine, in which each column has all of its shapes."""
        texts = {column.sql: self.shapes.get(column.sql, [""]) for column in columns}
        named = ", ".join(
            f"nullif([{', '.join(map(self.veil.local.literal, own))}][1 + n % {len(own)}], '') "
            f"AS {name}"
            for name, own in texts.items()
        )
        return f"(SELECT {named} FROM range({max(map(len, texts.values()))}) AS numbers(n))"


def _label_steps(veil: Veil, labels: Sequence[Column], who: str | None) -> list[Step]:
    """A label that may leave starts with =, and any other is empty."""
    keys = [f"k{place}" for place in range(len(labels))]
    named = "".join(f", coalesce({c.text}, '') AS {k}" for c, k in zip(labels, keys, strict=True))
    users = "count(DISTINCT who)" if who else "count(*)"
    shared = ""
    for k in keys:  # a label that many share may still be an id, as that of who referred them
        doubt = resembles_an_id(veil, k) if who else "false"
        shared += f", CASE WHEN {doubt} THEN 0 ELSE max(users) OVER (PARTITION BY {k}) END"
        shared += f" AS {k}_users"
    shown = "".join(
        f", CASE WHEN {k}_users >= {FEWEST_SHOWN} OR {veil.is_word(k)} THEN '=' || {k} ELSE '' END "
        f"AS shown_{k}"
        for k in keys
    )
    grouped = (
        f"SELECT {', '.join(keys)}, count(*) AS n_rows, {users} AS users"
        f"{f', {ID_RANGE}' if who else ''} "
        f"FROM (SELECT {who or 0} AS who{named} FROM head) AS named GROUP BY {', '.join(keys)}"
    )
    return [
        Step("shared", f"SELECT *{shared} FROM ({grouped}) AS grouped"),
        Step("labels", f"SELECT n_rows{shown} FROM shared"),
    ]


def _shape_steps(veil: Veil, columns: Sequence[Column]) -> list[Step]:
    rows = min(max(_SHAPED_CELLS // len(columns), _FEWEST_SHAPED), _MOST_SHAPED)
    named = ", ".join(f"{column.text} AS v{place}" for place, column in enumerate(columns))
    kinds = Kind.TEXT, Kind.OTHER, Kind.INTEGER
    sparse = [f"nullif({c.text}, '')" if c.kind in kinds else "" for c in columns]
    ends = {
        end: ", ".join(f"{end}({text or 'CAST(NULL AS STRING)'})" for text in sparse)
        for end in ("min", "max")
    }
    cases = " ".join(f"WHEN {place} THEN v{place}" for place in range(len(columns)))
    places = ", ".join(f"({n}, {veil.names_people(c):d})" for n, c in enumerate(columns))
    cells = (
        f"SELECT DISTINCT place, is_person, coalesce(CASE place {cases} END, '') AS v "
        f"FROM first_rows CROSS JOIN (VALUES {places}) AS places(place, is_person)"
    )
    few = f"is_person = 0 AND n_values < {_MANY_VALUES}"
    return [
        # A column that only converters fill may be empty in so few rows. Its two ends show it.
        Step(
            "first_rows",
            f"SELECT * FROM (SELECT {named} FROM head LIMIT {rows}) AS few "
            f"UNION ALL SELECT {ends['min']} FROM head UNION ALL SELECT {ends['max']} FROM head",
        ),
        Step(
            "cells",
            "SELECT *, count(*) OVER (PARTITION BY place) AS n_values, "
            f"row_number() OVER (PARTITION BY place ORDER BY v) AS nth FROM ({cells}) AS each_once",
        ),
        # Times are not masked, so only some of them are fetched.
        Step(
            "shapes",
            f"SELECT place, v, {veil.shown('v', few)} AS shape FROM cells "
            f"WHERE nth <= {_MANY_VALUES} OR NOT {veil.is_time('v')}",
        ),
    ]


def look_at(veil: Veil, table: str, columns: Sequence[Column], head_rows: int) -> Look:
    """Count the labels of the first rows, and fetch the shapes of all values in the very first."""
    engine = veil.engine
    labels = [
        c for c in columns if veil.labels.fullmatch(fold(c.name)) and not veil.names_people(c)
    ]
    shaped = [c for c in columns if fold(c.name) not in veil.ignored] or columns
    keys = [f"shown_k{place}" for place in range(len(labels))]
    read = dict.fromkeys(c.sql for c in (*shaped, *labels, *filter(veil.names_people, columns)))
    head = Step("head", f"SELECT {', '.join(read)} FROM {table} LIMIT {head_rows}", Reuse.KEPT)
    steps = [head, *_shape_steps(veil, shaped)]
    sql = (
        "SELECT place, shape, count(*) AS n, count(CASE WHEN v = shape THEN 1 END) AS plain"
        + "".join(f", '' AS {key}" for key in keys)
        + " FROM shapes GROUP BY place, shape"
    )
    if labels:
        steps += _label_steps(veil, labels, veil.who(columns))
        sql += (
            f" UNION ALL SELECT -1, '', CAST(sum(n_rows) AS BIGINT), 0, {', '.join(keys)} "
            f"FROM labels GROUP BY {', '.join(keys)}"
        )
    counts: Labels = {}
    shapes: dict[str, list[str]] = {}
    hidden, random = set(), Random(0)
    found = zip(*(values.tolist() for values in engine.fetch(sql, steps).values()), strict=True)
    for place, shape, count, plain, *texts in sorted(found):
        if place < 0:
            counts[tuple(text[1:] if text else None for text in texts)] = count
        elif plain == count:
            shapes.setdefault(shaped[place].sql, []).append(shape)
        else:
            hidden.add(shaped[place].sql)
            made = dict.fromkeys(_made_up(shape, random) for _ in range(3 * min(count, 40)))
            shapes.setdefault(shaped[place].sql, []).extend(list(made)[: min(count, _MANY_VALUES)])
    words_only = {name for name, texts in shapes.items() if any(texts)} - hidden
    complete = bool(labels) and sum(counts.values()) < head_rows
    return Look(veil, labels, counts, complete, shapes, words_only)


def _made_up(shape: str, random: Random) -> str:
    """Return a text of this shape. Its letters are those that make no word and fit a UUID."""
    choices = {"#": "23456789", "a": "bcd", "A": "BCD"}
    signs = "#" if "#" in shape else "aA"
    return "".join(random.choice(choices[sign]) if sign in signs else sign for sign in shape)
