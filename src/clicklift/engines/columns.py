"""The columns of a relation, typed as far as reading them differs."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    """A column's type, as far as reading it differs."""

    TEXT = auto()
    INTEGER = auto()
    FLOAT = auto()
    BOOLEAN = auto()
    DATE = auto()
    LOCAL_TIME = auto()  # with no zone
    INSTANT = auto()
    OTHER = auto()  # read through its text


class Column(NamedTuple):
    """A column as its owner named it, and under a name that needs no quoting in any engine."""

    name: str
    sql: str
    kind: Kind
    exact_below: int = 2**53  # of a float: larger whole numbers are rounded
    is_uuid: bool = False  # of its own type, which is quicker to group by than its text

    @property
    def text(self) -> str:
        return self.sql if self.kind is Kind.TEXT else f"CAST({self.sql} AS STRING)"


def columns_of(columns: Sequence[Column]) -> list[Column]:
    """Give columns their plain names in SQL."""
    return [
        column._replace(sql=f"c{position}_{re.sub('[^a-z0-9]+', '_', column.name.lower())[:30]}")
        for position, column in enumerate(columns)
    ]


def typed_column(name: str, sql: str, type_name: str, kinds: Mapping[str, Kind]) -> Column:
    column = Column(name, sql, kinds.get(type_name, Kind.OTHER), is_uuid=type_name == "UUID")
    return column._replace(exact_below=2**24) if type_name.lower() == "float" else column
