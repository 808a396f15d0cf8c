"""An open table: its columns, the values in them, and the place of a bad one."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from clicklift.engines.base import Engine, Fetched
from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse.headers import find_column, fold, only_one, quoted
from clicklift.parse.layout import IsHeader

HEAD_ROWS = 50_000
MOST_SHAPES = 400

# Structs whose fields describe the row as a whole.
_GENERAL = {
    *("properties", "eventproperties", "props", "params", "eventparams", "attributes", "traits"),
    *("data", "payload", "context", "meta", "metadata", "details", "event", "user", "experiment"),
    *("test", "assignment", "outcome", "outcomes", "metrics", "result", "ecommerce", "order"),
    *("purchase", "transaction", "conversion"),
}

T = TypeVar("T")
Locate = Callable[[Column, str], str | None]


class Doubt(Exception):
    """A later row broke what the first rows suggested. Read again, surveying every row."""


@dataclass(frozen=True, kw_only=True)
class Table:
    """A view in an engine. `name` is for messages, and `sql` can follow FROM."""

    engine: Engine
    name: str
    sql: str
    columns: Sequence[Column]
    locate: Locate  # where a column first holds a text, as `users.csv, line 8`
    untyped: bool = False  # every value is text, as a person or a spreadsheet wrote it
    decimal_mark: str | None = "."  # where a column's own values do not show it
    partial: bool = False

    @property
    def header(self) -> list[str]:
        return [column.name for column in self.columns]

    def _nested(self, names: Sequence[str], flag: str) -> Column | None:
        """Return the nested column whose last name is one of these, in order of preference."""
        nested = [column for column in self.columns if "." in column.name]
        for name in (name for name in names if fold(name) not in ("", "id")):
            found = [c for c in nested if fold(c.name.split(".")[-1]) == fold(name)]
            # One word may mean anything: `shipping.amount` is no order's value.
            general = [c for c in found if fold(c.name.split(".")[-2]) in _GENERAL]
            if found := general or (found if re.search("[ _]", name) else []):
                positions = list(map(self.columns.index, found))
                return self.columns[only_one(self.header, positions, flag, self.name)]
        return None

    def find(self, flag: str, usual: Sequence[str], chosen: str | None = None) -> Column | None:
        """Return the chosen column, or else one with a usual name if there is one."""
        position = find_column(
            self.header, chosen=chosen, usual=usual, flag=flag, source=self.name, required=False
        )
        return self._nested(usual, flag) if position is None else self.columns[position]

    def require(self, flag: str, usual: Sequence[str], chosen: str | None = None) -> Column:
        if column := self.find(flag, usual, chosen):
            return column
        position = find_column(self.header, chosen=chosen, usual=usual, flag=flag, source=self.name)
        return self.columns[position or 0]

    def head(self) -> Self:
        return replace(self, sql=f"(SELECT * FROM {self.sql} LIMIT {HEAD_ROWS})", partial=True)

    def glance(self) -> "Table":
        """Return the first rows, to see how each column's values are written.

        A warehouse's are stand-ins of the same shapes, in an engine on this machine.
        """
        return self.head()

    def where(self, condition: str, columns: Sequence[Column]) -> Self:
        """Return the rows that meet a condition, which reads these columns."""
        return replace(self, sql=f"(SELECT * FROM {self.sql} WHERE {condition})")

    def joined(self, join: str) -> Self:
        """Return the rows with a join's columns. The join must keep each row once."""
        return replace(self, sql=f"(SELECT * FROM {self.sql} AS entered {join})")

    def has_row(self, condition: str, columns: Sequence[Column]) -> bool:
        """The search ends at the first row that meets the condition."""
        return bool(self.engine.rows(f"SELECT 1 AS one FROM {self.sql} WHERE {condition} LIMIT 1"))

    def without_blank_rows(self) -> Self:
        # The comparison settles most rows, and is much quicker than trim.
        filled = " OR ".join(f"{c.text} >= '!' OR trim({c.text}) <> ''" for c in self.columns)
        return replace(self, sql=f"(SELECT * FROM {self.sql} WHERE {filled})")

    def settle(self, decide: Callable[[Self], T], *, thorough: bool) -> T:
        """Decide how to read a column from the first rows, or from all if those leave it open.

        The query must still check each row against the decision, and raise `Doubt`.
        """
        if not thorough:
            with suppress(InputError):
                return decide(self.head())
        return decide(self)

    def distinct(self, columns: Sequence[Column], most: int) -> dict[tuple[str, ...], int]:
        """Count the rows of each combination of values. Over `most` are cut off at `most` + 1."""
        keys = ", ".join(dict.fromkeys(column.sql for column in columns))
        texts = ", ".join(f"coalesce({c.text}, '') AS v{i}" for i, c in enumerate(columns))
        found = self.engine.rows(
            f"SELECT {texts}, count(*) AS n FROM {self.sql} GROUP BY {keys} LIMIT {most + 1}"
        )
        return {tuple(row[:-1]): row[-1] for row in found}

    def sample(self, rows: int) -> Fetched:
        """Return each column's texts in the first rows. A warehouse gives stand-ins for most."""
        texts = ", ".join(f"coalesce({c.text}, '') AS v{n}" for n, c in enumerate(self.columns))
        return self.engine.fetch(f"SELECT {texts} FROM {self.sql} LIMIT {rows}")

    def partitions(self, column: Column) -> Sequence[str]:
        """Return the texts of a column that have a partition each, where an engine needs them."""
        return ()

    def shown(self, text: str) -> str:
        """Return SQL for a text as it may be fetched. A warehouse masks it."""
        return text

    def refuse_ids(self, columns: Iterable[Column]) -> None:
        """On a warehouse, refuse columns whose names say that they hold ids."""

    def require_labels(self, columns: Iterable[Column]) -> None:
        """On a warehouse, make sure that these columns hold no ids, before a query fetches them."""

    def spellings(self, column: Column) -> list[str]:
        """Return the least and the greatest value of each shape that the column's texts have."""
        texts = f"SELECT coalesce({column.text}, '') AS v, count(*) AS n FROM {self.sql} GROUP BY 1"
        found = self.engine.rows(
            f"SELECT {self.shown('low')} AS least, {self.shown('high')} AS greatest FROM ("
            f"SELECT min(v) AS low, max(v) AS high FROM ({texts}) AS texts "
            f"GROUP BY {shape_sql('v')} ORDER BY sum(n), 1 LIMIT {MOST_SHAPES}) AS ends"
        )
        return sorted({text for pair in found for text in pair})

    def cell(self, column: Column, text: str) -> str:
        """Start a message about a value, as `users.csv, line 8: 'converted'`."""
        place = None if self.partial else self.locate(column, text)
        return f"{place or self.name}: {quoted(column.name)}"

    def refusal(self, column: Column, text: str, fix: str) -> InputError:
        shown = quoted(text) if text.strip() else "empty"
        return InputError(f"{self.cell(column, text)} is {shown}. {fix}")

    def refuse_any(self, column: Column, condition: str, fix: str) -> None:
        """Refuse the column's value in a row that meets a condition, if one does."""
        bad = f"SELECT coalesce({column.text}, '') AS v FROM {self.sql} WHERE {condition} LIMIT 1"
        for (text,) in self.engine.rows(f"SELECT {self.shown('v')} AS shown FROM ({bad}) AS bad"):
            raise self.refusal(column, text, fix)


def has_columns(*parts: Sequence[str]) -> IsHeader:
    """A row is the header if it has one of the names of each part."""
    wanted = [set(map(fold, names)) for names in parts]
    return lambda row: all(not names.isdisjoint(map(fold, row)) for names in wanted)


def shape_sql(text: str) -> str:
    """A text with every digit made a 1: `12.50` and `99.99` have the same shape."""
    return f"translate({text}, '023456789', '111111111')"


def shape(text: str) -> str:
    return text.translate(str.maketrans("023456789", "111111111"))


def with_second_look(read: Callable[[bool], T]) -> T:
    """Read trusting the first rows, and once more, thoroughly, if they misled."""
    try:
        return read(False)
    except Doubt:
        return read(True)
