"""Opening a list of ids, which may be a table, a bare column with no header, or a Python list."""

import math
import os
import re
from collections.abc import Generator
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

from clicklift.assignment.hashing import id_text_sql
from clicklift.data.checks import Check
from clicklift.engines.columns import Column
from clicklift.engines.dialects import Dialect
from clicklift.engines.local import LocalEngine, is_spark_frame
from clicklift.errors import InputError
from clicklift.parse.headers import fold, listed, quoted
from clicklift.reduce.names import is_email, platform_id
from clicklift.sources.frames import python_values
from clicklift.sources.ids import ID_NAMES, ids, padded, refuse_rounded, rounded
from clicklift.sources.opening import open_table
from clicklift.sources.paths import expand, named_paths
from clicklift.sources.tables import Table

ID_COLUMN = "user_id"
_FLAG = "--user-id"
_PEOPLE = ("account", "member", "household", "person", "subscriber", "contact", "external")
_NAMES = (
    *ID_NAMES,
    *(f"{word}_id" for word in _PEOPLE),
    *("id", "ids", "user_ids", "uuid", "guid", "idfa", "gaid", "maid", "hashed_email", "email"),
)
_NAMES_ALONE = {*map(fold, _NAMES), *_PEOPLE, "customer", "name", "username", "phone"}
# Words such as "user" and "ID" are also values, and would turn the rows above into a title.
_SURE_NAMES = {fold(name) for name in _NAMES if "_" in name}
_SURE_NAMES_ALONE = {*_SURE_NAMES, "id", "ids", "uid", "uuid", "guid"}
# One word with a digit or an @ in it, or a long hexadecimal one, names no column.
_PLAINLY_AN_ID = r"[^ 0-9@]*[0-9@][^ ]*|[a-fA-F]{8,}"
# But these do: user_id_v2, sha256_email.
_NAME_WITH_DIGITS = r"(?i)(?=.*(id|email|phone))(([a-z]+|v[0-9]|sha256|sha1|md5|ga4)([_-]|$)){2,}"
_FORMATTED_NUMBER = r"[0-9]+[.,]00?|[1-9][0-9]{0,2}([,.][0-9]{3})*"


class IdList(NamedTuple):
    table: Table
    column: Column
    id_sql: str  # the text that is hashed
    checks: tuple[Check, ...] = ()


def _trimmed_sql(column: Column) -> str:
    """Trimming takes half as long as hashing, so only ids that need it are trimmed."""
    text = column.text
    return f"CASE WHEN {padded(text)} THEN {id_text_sql(text)} ELSE nullif({text}, '') END"


class _Header(NamedTuple):
    """What the user said about the header."""

    user_id: str | None
    no_header: bool

    def is_header(self, row: list[str]) -> bool:
        cells = [fold(cell) for cell in row if cell]
        if self.no_header:
            return any(row)
        if self.user_id is not None:
            return fold(self.user_id) in cells
        return not (_SURE_NAMES_ALONE if len(cells) == 1 else _SURE_NAMES).isdisjoint(cells)

    def default_header(self, row: list[str]) -> list[str] | None:
        if not any(row[1:]) and self.user_id is None:
            is_id = re.fullmatch(_PLAINLY_AN_ID, row[0]) and not _is_name(row[0])
            return [ID_COLUMN] if self.no_header or is_id else None
        if self.no_header:
            raise InputError(
                f"The first row has several cells: {listed(row)}. Add a header row that calls "
                f"the ids {ID_COLUMN}."
            )
        return None


def _is_name(text: str) -> bool:
    """Say whether the first line of a one-column list surely names it."""
    return fold(text) in _NAMES_ALONE or re.fullmatch(_NAME_WITH_DIGITS, text) is not None


def open_ids(
    engine: LocalEngine, source: Any, user_id: str | None, *, no_header: bool, sheet: str | None
) -> IdList:
    if is_spark_frame(source):
        source = source.toArrow()
    if no_header and user_id is not None:
        raise InputError(f"{_FLAG} names a column, and --no-header says that none has a name.")
    if _is_bare_ids(source):
        return _open_bare_ids(engine, source)

    header = _Header(user_id, no_header)
    table = open_table(
        engine,
        source,
        header.is_header,
        "id_list",
        sheet=sheet,
        default_header=header.default_header,
    )
    if not table.untyped:
        return _with_ids(table, _id_column(table, user_id))
    table = _without_padding(table)
    column = _id_column(table, user_id)
    if user_id is None and len(table.columns) == 1 and not _is_name(column.name):
        return _with_first_line_settled(table, column)
    return _with_ids(table, column)


def _with_first_line_settled(table: Table, column: Column) -> IdList:
    """A word above rows that are all plainly ids is their header. Among other words it is an id."""
    first = f"The first line, {quoted(column.name)}, was taken for"
    if _all_match(table, column, _PLAINLY_AN_ID):
        message = f"{first} the column's name. If it is an id, add --no-header."
    else:
        message = f"{first} an id. If it is the column's name, give it to {_FLAG}."
        line = f"SELECT {table.engine.literal(column.name)} AS {column.sql}"
        column = column._replace(name=ID_COLUMN)
        sql = f"({line} UNION ALL SELECT {column.sql} FROM {table.sql})"
        table = replace(table, sql=sql, columns=[column])
    return _with_ids(table, column)._replace(checks=(Check("header", "warn", message),))


def _without_padding(table: Table) -> Table:
    """Leave out the blank rows, and the nameless blank columns, that spreadsheets add."""

    def is_used(column: Column) -> bool:
        return bool(column.name) or _first(table, column, f"trim({column.text}) <> ''") is not None

    return replace(table.without_blank_rows(), columns=list(filter(is_used, table.columns)))


def _first(table: Table, column: Column, condition: str) -> str | None:
    found = table.engine.rows(f"SELECT {column.text} FROM {table.sql} WHERE {condition} LIMIT 1")
    return found[0][0] if found else None


def _all_match(table: Table, column: Column, pattern: str) -> bool:
    text = f"nullif(trim({column.text}), '')"
    return _first(table, column, f"NOT {table.engine.matches(text, pattern)}") is None


def _formatted(dialect: Dialect, text: str) -> str:
    marked = f"{text} LIKE '%.%' OR {text} LIKE '%,%'"
    return f"CASE WHEN {marked} THEN {dialect.matches(text, f' *({_FORMATTED_NUMBER}) *')} END"


def perhaps_altered(dialect: Dialect, text: str) -> str:
    """Return SQL that tells whether `refuse_altered` might refuse an id."""
    return f"{rounded(dialect, text)} OR {_formatted(dialect, text)}"


def refuse_altered(id_list: IdList) -> None:
    """A list saved as 417.0 or 1,417 would not get the arms that an ad server gives 417 or 1417."""
    table, column = id_list.table, id_list.column
    refuse_rounded(table, column)
    text = table.untyped and _first(table, column, _formatted(table.engine, column.text))
    if text and _all_match(table, column, f"[0-9]+|{_FORMATTED_NUMBER}"):
        fix = "The ids were formatted as numbers. Save them as plain digits, or as text."
        raise table.refusal(column, text, fix)


def input_files(source: Any) -> list[Path]:
    return [] if _is_bare_ids(source) else expand(named_paths(source) or [])


def _is_bare_ids(source: Any) -> bool:
    """A list of Path objects names files; any other list, array or Series holds ids."""
    if isinstance(source, list | tuple):
        return not any(isinstance(item, os.PathLike) for item in source[:1])
    if isinstance(source, range | Generator | map):
        return True
    return len(getattr(source, "shape", ())) == 1


def _open_bare_ids(engine: LocalEngine, values: Any) -> IdList:
    texts = [_as_text(position, value) for position, value in enumerate(python_values(values))]
    table = open_table(engine, {ID_COLUMN: texts}, any, "id_list")
    return _with_ids(replace(table, name="The list", locate=lambda *_: None), table.columns[0])


def _as_text(position: int, value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, bool) or not isinstance(value, str | Integral | UUID):
        raise InputError(f"The id at position {position} is {value!r}. Give text or whole numbers.")
    return str(value)


def _id_column(table: Table, chosen: str | None) -> Column:
    named = [column for column in table.columns if column.name]
    if chosen is None and len(named) == 1:
        return named[0]
    found = table.find(_FLAG, _NAMES, chosen) or platform_id(table)
    return found or table.require(_FLAG, [ID_COLUMN, *filter(is_email, table.header)])


def _with_ids(table: Table, column: Column) -> IdList:
    found = ids(table, column, trim=False)
    return IdList(table, column, found.text if found.numeric else _trimmed_sql(column))
