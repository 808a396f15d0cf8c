"""A warehouse's table. One look answers for its first rows, and no id is fetched."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from clicklift.engines.base import Fetched
from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError
from clicklift.parse.headers import fold, listed, quoted
from clicklift.sources import tables
from clicklift.sources.labels import MAY_BE_IDS, Labelled
from clicklift.sources.looks import Look, look_at
from clicklift.sources.tables import Table
from clicklift.sources.veils import Veil

_FILE = re.compile(r"\S+\.(csv|tsv|gz|parquet|xlsx|jsonl)|\S*/\S*", re.IGNORECASE)
_LEAST_SHARE = 0.25  # of a table's rows, for its sample to stand for theirs


class _Part(NamedTuple):
    """Says that the look at another relation may serve this one too."""

    sql: str
    whole: "WarehouseTable"
    condition: str | None = None  # that picks its rows, or else the two begin alike
    columns: Sequence[Column] = ()  # that the condition reads


@dataclass(frozen=True, kw_only=True)
class WarehouseTable(Table):
    veil: Veil
    looks: dict[str, Look]  # by relation
    view: str  # all the rows that it had
    opened: Sequence[Column]  # all that it had, though `columns` may now leave some out
    part: _Part | None = None

    def find(self, flag: str, usual: Sequence[str], chosen: str | None = None) -> Column | None:
        outer, dot, field = (chosen or "").partition(".")
        if dot and chosen not in self.header and fold(outer) in map(fold, self.header):
            raise InputError(
                f"{self.name}: a field of {quoted(outer)} is no column in a warehouse ({flag}). "
                f"Give a SELECT that names it. On PostgreSQL: SELECT *, {outer}->>'{field}' AS "
                f"{fold(field)} FROM ..."
            )
        return super().find(flag, usual, chosen)

    def head(self) -> Self:
        head = super().head()
        return replace(head, part=_Part(head.sql, self))

    def where(self, condition: str, columns: Sequence[Column]) -> Self:
        kept = super().where(condition, columns)
        return replace(kept, part=_Part(kept.sql, self, condition, columns))

    def joined(self, join: str) -> Self:
        """A LIMIT after a join may not keep the warehouse from reading the whole table."""
        whole, first = super().joined(join), Table.joined(self.head(), join)
        return replace(whole, part=_Part(whole.sql, replace(first, partial=False, part=None)))

    def _look(self, least_share: float = 0) -> Look:
        if (part := self.part) and part.sql == self.sql:
            look = part.whole._look(least_share)
            own = look.where(part.condition, part.columns) if part.condition else look
            if own.suffices and own.share >= least_share:
                return own
        if self.sql not in self.looks:
            columns = list({c.sql: c for c in (*self.opened, *self.columns)}.values())
            self.looks[self.sql] = look_at(self.veil, self.sql, columns, tables.HEAD_ROWS)
        return self.looks[self.sql]

    def glance(self) -> Table:
        return Table(
            engine=self.veil.local,
            name=self.name,
            sql=self._look().stand_in(self.columns),
            columns=self.columns,
            locate=self.locate,
            partial=True,
        )

    def sample(self, rows: int) -> Fetched:
        shapes = self._look(_LEAST_SHARE).shapes
        return {column.sql: np.array(shapes.get(column.sql, []), object) for column in self.columns}

    def distinct(self, columns: Sequence[Column], most: int) -> dict[tuple[str, ...], int]:
        """What the look cannot tell of the first rows is asked of all, as it soon would be."""
        self.refuse_ids(columns)
        look = self._look()
        found = look.counted(columns) if self.partial or look.complete else None
        if found is None:
            rows = self.part.whole if self.part and self.partial else self
            labelled = Labelled(self.veil, rows.sql, self.view, self.opened)
            found, withheld = labelled.counted(columns, most)
            if withheld:
                raise self._withheld(withheld[0])
        return dict(list(found.items())[: most + 1])

    def _withheld(self, column: Column) -> InputError:
        message = (
            f"{self.name}: some values of {quoted(column.name)} belong to one user each or are "
            "users' ids, and no id leaves the warehouse. Choose another column, or mend or group "
            "its values in a SELECT."
        )
        people = [one.name for one in self.opened if self.veil.names_people(one)]
        if people and not any("user" in fold(name) for name in people):
            message += f" If {listed(people)} names no users, leave it out there."
        return InputError(message)

    def has_row(self, condition: str, columns: Sequence[Column]) -> bool:
        seen = self._look().where(condition, columns).labels
        return bool(seen) or super().has_row(condition, columns)

    def refuse_ids(self, columns: Iterable[Column]) -> None:
        for column in filter(self.veil.names_people, columns):
            raise InputError(
                f"{self.name}: {quoted(column.name)} names people, and no id leaves the warehouse. "
                "Choose another column, or if it is no id, rename it in a SELECT."
            )

    def require_labels(self, columns: Iterable[Column]) -> None:
        for column in columns:
            self.refuse_ids([column])
            if column not in self.columns or column.kind not in MAY_BE_IDS:
                continue
            if not (self.veil.are_counts(self.opened) or self._look().has_labels(column)):
                self.distinct([column], 0)

    def partitions(self, column: Column) -> Sequence[str]:
        warehouse: Any = self.engine
        is_label = column.kind is Kind.TEXT and not self.veil.names_people(column)
        return warehouse.partitions(column.name) if is_label else ()

    def shown(self, text: str) -> str:
        return text if self.veil.are_counts(self.opened) else self.veil.shown(text, "true")

    def spellings(self, column: Column) -> list[str]:
        if self.partial and column in self.columns:
            return self.glance().spellings(column)
        return sorted({text.replace("#", "1") for text in super().spellings(column)})


def warehouse_table(warehouse: Any, source: Any, view: str) -> Table:
    part = view.removesuffix("_table")
    text, *more = source if isinstance(source, list | tuple) and source else [source]
    if more or not isinstance(text, str) or not text.strip() or _FILE.fullmatch(text):
        raise InputError(
            f"With --database, give the {part} table as one table's name, or as one SELECT in "
            "quotes. Files and frames cannot be mixed with a warehouse's tables."
        )
    name = f"the {part} query" if warehouse.is_query(text) else text.strip()
    sql, columns = warehouse.open(text, view, name)
    return WarehouseTable(
        engine=warehouse,
        name=name,
        sql=sql,
        columns=columns,
        locate=lambda *_: None,
        veil=warehouse.veil,
        looks={},
        view=sql,
        opened=columns,
    )
