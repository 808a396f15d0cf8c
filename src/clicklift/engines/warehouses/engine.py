"""A warehouse as an engine. It makes nothing there: a source is written into each query."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clicklift.engines.base import Engine, Fetched, Reuse, Step
from clicklift.engines.columns import Column, Kind, columns_of
from clicklift.engines.dialects import moment_text
from clicklift.engines.warehouses.connection import Connection
from clicklift.engines.warehouses.cursors import Answer
from clicklift.engines.warehouses.messages import attempt, explained, not_connected
from clicklift.engines.warehouses.spellings import POSTGRES, SNOWFLAKE
from clicklift.engines.warehouses.translation import PREFIX, Source, Translator
from clicklift.errors import InputError
from clicklift.parse.headers import fold
from clicklift.parse.times import HOUR

_QUERY = re.compile(r"(\s|\(|--[^\n]*\n|/\*.*?\*/)*+(select|with)(?![\w.$])\s*\S", re.I | re.S)
_PART = re.compile(r'"((?:[^"]|"")+)"(?=\.|$)|`([^`]+)`(?=\.|$)|([^.]+)')
_FOLDS = {"LOWERCASE": str.lower, "UPPERCASE": str.upper}
_LIST_PARTITIONS = """SELECT DISTINCT pg_get_expr(part.relpartbound, part.oid)
FROM pg_partitioned_table JOIN pg_attribute ON attrelid = partrelid AND attnum = partattrs[0]
JOIN pg_inherits ON inhparent = partrelid JOIN pg_class AS part ON part.oid = inhrelid
WHERE partstrat = 'l' AND attname = ({}) LIMIT 1000"""
_UUID = "2950"
_DECIMAL = re.compile(r"(?i)1700|(Nullable\()?((big)?numeric|decimal)(\(\d+, ?[1-9]\d*\))?\)?")
_KEY = re.compile("(?i)(id|key|no|number)$")
_SINGLE = re.compile("700|real|.*Float32.*")


class Warehouse(Engine):
    remote = True

    def __init__(self, database: Any, dialect: str | None, exits: ExitStack) -> None:
        self._connection = Connection(exits)
        attempt(
            lambda: self._connection.open(database, dialect),
            lambda error: not_connected(error, database, self._connection.secrets),
        )
        self.spelling = self._connection.spelling
        self.repeats_steps, self.bills_once = self.spelling.repeats_steps, self.spelling.bills_once
        self._translator = Translator(self.spelling)
        self._sources: dict[str, Source] = {}
        self._answers: dict[str, Answer] = {}  # each query may be billed

    def _run(self, sql: str, lead: str) -> Answer:
        if sql not in self._answers:
            self._answers[sql] = attempt(
                lambda: self._connection.run(sql),
                lambda error: explained(error, lead, sql, self._connection.secrets),
            )
        return self._answers[sql]

    def is_query(self, source: str) -> bool:
        return bool(_QUERY.match(source))

    def _table(self, name: str) -> str:
        """Quote each part of a name, in the case that SQL would give it."""
        dialect, parts = self._translator.dialect, list[str]()
        for double, back, bare in _PART.findall(name.strip()):
            if re.fullmatch(r"[\w$]+", bare) and dialect.normalization_strategy.name in _FOLDS:
                bare = _FOLDS[dialect.normalization_strategy.name](bare)
            parts += back.split(".") if back else [bare or double.replace('""', '"')]
        return ".".join(map(self._translator.identifier, parts))

    def _typed(self, name: str, type_name: Any, *about: Any) -> Column:
        """Take a column as DB-API describes it, and return SQL that reads it as one of ours."""
        spelling, type_name, scale = self.spelling, str(type_name), [*about, *[None] * 4][3]
        kinds, templates = spelling.kinds, spelling.templates
        kind = next((k for k in kinds if re.fullmatch(kinds[k], type_name, re.I)), Kind.OTHER)
        own = Column(name, f"own.{self._translator.identifier(name)}", kind)
        is_person = self.veil.names_people(own)
        # Only users are grouped by a uuid. PostgreSQL has no min(uuid), which labels would need.
        if spelling is POSTGRES and type_name == _UUID and is_person:
            return own._replace(is_uuid=True)
        # A decimal is an amount, unless it may be an id or a label that a double would round.
        is_decimal = _DECIMAL.fullmatch(type_name) and scale != 0
        if is_decimal or (spelling is SNOWFLAKE and kind is Kind.INTEGER and scale):
            if not (is_person or _KEY.search(name) or self.veil.keys.fullmatch(fold(name))):
                return Column(name, templates["read_decimal"].format(own.sql), Kind.FLOAT)
            kind = Kind.OTHER
        sql = templates.get(f"read_{kind.name.lower()}", "{0}").format(own.sql)
        # ClickHouse's strings may be binary. Testing a label would keep its partitions from being
        # skipped.
        is_label = self.veil.labels.fullmatch(fold(name)) and "Fixed" not in type_name
        if "String" in type_name and not is_label:
            sql = templates.get("read_bytes", "{0}").format(sql)
        if kind is Kind.BOOLEAN and "read_boolean" in templates:
            kind = Kind.TEXT
        return Column(name, sql, kind, 2**24 if _SINGLE.fullmatch(type_name) else 2**53)

    def open(self, source: str, view: str, about: str) -> tuple[str, list[Column]]:
        """Take a table's name or a SELECT. Return what can follow FROM, and its columns."""
        if self.is_query(source):
            relation = f"(\n{self._translator.require_one_select(source, about)}\n) AS own"
        else:
            relation = f"{self._table(source)} AS own"
        probe = (self.spelling.describe or "SELECT * FROM {0} LIMIT 0").format(relation)
        answer = self._run(probe, f"{self.spelling.title} cannot read {about}")
        found = [self._typed(*c) for c in (answer.rows if self.spelling.describe else answer[0])]
        names, columns = [column.name for column in found], columns_of(found)
        for name in (name for name in names if names.count(name) > 1):
            raise InputError(f"{about} has two columns named {name!r}. Select only one of them.")
        named = ", ".join(
            f"{own.sql} AS {self._translator.identifier(column.sql)}"
            for own, column in zip(found, columns, strict=True)
        )
        view = f"{view}_{len(self._sources)}"
        self._sources[view] = Source(f"(SELECT {named} FROM {relation})", [c.sql for c in columns])
        return view, columns

    def partitions(self, column: str) -> list[str]:
        """Return the texts by which PostgreSQL splits any table on a column of this name."""
        if self.spelling is not POSTGRES:
            return []
        sql = _LIST_PARTITIONS.format(self.native(f"SELECT {self.literal(column)}"))
        bounds = " ".join(bound for (bound,) in self._run(sql, "Cannot list partitions").rows)
        return sorted({text.replace("''", "'") for text in re.findall("'((?:[^']|'')*)'", bounds)})

    def native(self, sql: str) -> str:
        """Translate SQL that reads no source."""
        return self._translator.translated(sql, {})[0]

    def _translated(self, sql: str, steps: Sequence[Step], pretty: bool) -> tuple[str, list[str]]:
        parts = [self._step(step, steps) for step in steps]
        whole = f"WITH {', '.join(parts)}\n{sql}" if parts else sql
        return self._translator.translated(whole, self._sources, pretty=pretty)

    def _step(self, step: Step, steps: Sequence[Step]) -> str:
        if self.spelling is not POSTGRES:
            return f"{step.name} AS ({step.sql})"
        # Without OFFSET, PostgreSQL would compute a column again wherever it is named.
        readers = sum(bool(re.search(rf"\b{step.name}\b", other.sql)) for other in steps)
        is_kept = step.reuse is Reuse.KEPT or (step.reuse is Reuse.STREAMED and readers > 2)
        kept = "MATERIALIZED" if is_kept else "NOT MATERIALIZED"
        fence = "" if step.reuse is Reuse.STREAMED else " OFFSET 0"
        return f"{step.name} AS {kept} ({step.sql}{fence})"

    def fetch(self, sql: str, steps: Sequence[Step] = ()) -> Fetched:
        text, names = self._translated(sql, steps, pretty=False)
        rows = self._run(text, f"{self.spelling.title} could not finish").rows
        return {name: _array([row[place] for row in rows]) for place, name in enumerate(names)}

    def script(self, sql: str, steps: Sequence[Step] = ()) -> str:
        return self._translated(sql, steps, pretty=True)[0] + ";"

    def literal(self, text: str) -> str:
        if "\0" in text:
            raise InputError(f"{text!r} holds a NUL character, which a warehouse cannot be sent.")
        return "'" + text.replace("'", "''") + "'"

    def ascii_lower(self, text: str) -> str:
        return f"{PREFIX}ascii_lower({text})"

    def quotient(self, number: str, divisor: int) -> str:
        return f"{PREFIX}quotient({number}, {divisor})"

    def matches(self, text: str, pattern: str) -> str:
        whole = f"^({pattern})$".replace("(?:", "(")  # POSIX has only the one kind of group
        return f"{PREFIX}matches({text}, {self.literal(whole)})"

    def substitute(self, text: str, pattern: str, template: str) -> str:
        template = re.sub(r"\\(\d)", self.spelling.group, template)
        return f"{PREFIX}substitute({text}, {self.literal(pattern)}, {self.literal(template)})"

    def micros(self, value: str, kind: Kind) -> str:
        return f"{PREFIX}micros_{kind.name.lower()}({value})"

    def moment(self, micros: int, kind: Kind) -> str:
        text = moment_text(micros, kind)
        return f"{PREFIX}moment_{kind.name.lower()}('{text}', '{text}+00:00')"

    def _shifted(self, way: str, time: str, zone: str) -> str:
        return f"{PREFIX}{way}({time}, {self.literal(zone)})"

    def to_utc(self, local: str, zone: str) -> str:
        either = self._shifted("to_utc", local, zone)
        if self.spelling is POSTGRES:
            return either
        later = f"{self._shifted('to_utc', f'{local} + {3 * HOUR}', zone)} - {3 * HOUR}"
        return f"CASE WHEN {self.to_local(later, zone)} = {local} THEN {later} ELSE {either} END"

    def to_local(self, instant: str, zone: str) -> str:
        return self._shifted("to_local", instant, zone)


def _array(values: Sequence[Any]) -> NDArray[Any]:
    """Drivers give a sum of whole numbers as a Decimal."""
    plain = [(int(v) if v == int(v) else float(v)) if isinstance(v, Decimal) else v for v in values]
    return np.array(plain, object if any(isinstance(v, str) for v in plain) else None)
