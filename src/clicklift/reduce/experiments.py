"""Every test in a user table or in logs. Each file is parsed once."""

import glob
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from clicklift.data.counts import Counts
from clicklift.engines.columns import Column
from clicklift.engines.duck import Duck
from clicklift.errors import InputError
from clicklift.reduce.arms import as_texts, label_key
from clicklift.reduce.filters import experiment_column
from clicklift.reduce.logs.options import LOG_NAMES
from clicklift.reduce.logs.read import read_events
from clicklift.reduce.read import read_counts
from clicklift.reduce.rehearsal import rehearse_logs, rehearse_users
from clicklift.reduce.users.form import header_test
from clicklift.reduce.users.read import read_users
from clicklift.reduce.warehouses import started
from clicklift.sources.ids import ID_NAMES
from clicklift.sources.opening import open_table
from clicklift.sources.tables import Table, has_columns
from clicklift.sources.writing import parsed_once

MAX_EXPERIMENTS = 1_000
_PILES = 97  # DuckDB keeps 100 files open
_USERS = "users"
_ENTRIES = (_USERS, "assignments", "impressions")  # every row of these belongs to one test


class _Tests:
    """A table of many tests. In DuckDB it is copied into piles, so a query reads about one test."""

    def __init__(self, table: Table, column: Column, options: Mapping[str, Any]) -> None:
        self.column, self.table, self.piled = column, table, False
        if isinstance(engine := table.engine, Duck):
            folder = str(engine.scratch(""))
            # Its usual threshold holds back gigabytes.
            engine.connection.execute("SET partitioned_write_flush_threshold = 100000")
            # Numbering the rows keeps them in order, so every run sees the same first ones.
            [(self.piled,)] = engine.rows(
                f"COPY (SELECT *, row_number() OVER () AS place, {_pile(column.text)} AS pile "
                f"FROM {table.sql}) TO {engine.literal(folder)} "
                "(FORMAT parquet, PARTITION_BY pile, ROW_GROUP_SIZE 32768)"
            )
            if self.piled:
                files = engine.literal(f"{glob.escape(folder)}/*/*.parquet")
                piles = f"read_parquet({files}, hive_partitioning = true, can_have_nan = true)"
                self.table = replace(table, sql=piles)
        self.spellings = _spellings(self.table, options)

    def rows_of(self, name: str) -> Table:
        table, texts = self.table, self.spellings.get(label_key(name), ())
        kept = " OR ".join(table.engine.equals(self.column, text) for text in texts) or "false"
        if self.piled and texts:
            piles = ", ".join(_pile(table.engine.literal(text)) for text in texts)
            kept = f"pile IN ({piles}) AND ({kept})"
        columns = ", ".join(column.sql for column in table.columns)
        return replace(table, sql=f"(SELECT {columns} FROM {table.sql} WHERE {kept})")


def _pile(text: str) -> str:
    return f"(hash({text}) % {_PILES})::BIGINT"


def _spellings(table: Table, options: Mapping[str, Any]) -> Mapping[str, list[str]]:
    column = experiment_column(table, options) or table.require(
        "--experiment-column", ["experiment"], options.get("experiment_column")
    )
    texts = [text for (text,) in table.distinct([column], MAX_EXPERIMENTS)]
    if len(texts) > MAX_EXPERIMENTS:
        raise InputError(
            f"{table.name} holds over {MAX_EXPERIMENTS:,} tests. Give a table with a row for each."
        )
    spellings = defaultdict(list)
    for text in filter(str.strip, texts):
        spellings[label_key(text)].append(text)
    return spellings


def read_each(source: Any, options: Mapping[str, Any]) -> Iterator[tuple[str, Counts | InputError]]:
    """Reduce each test as --experiment would, or give the reason why it cannot be."""
    sources = {_USERS: source} | {name: options.get(name) for name in (*LOG_NAMES, "attributes")}
    sources = {name: one for name, one in sources.items() if one is not None}
    has_ids = has_columns([*as_texts(options.get("user_id")), *ID_NAMES, "id"])
    rehearse = partial(rehearse_logs, read_events)
    if _USERS in sources:
        rehearse = partial(rehearse_users, read_users)
    with started(options, list(sources.values()), rehearse) as engine:
        split, shared = dict[str, _Tests](), dict[str, Table]()
        first = next(key for key in (*_ENTRIES, *sources) if key in sources)
        for key, one in sources.items():
            is_header = header_test(options) if key == _USERS else has_ids
            view = "user_table" if key == _USERS else key
            table = open_table(engine, one, is_header, view, sheet=options.get("sheet"))
            if key in _ENTRIES and (column := experiment_column(table, options)):
                split[key] = _Tests(table, column, options)
            else:
                shared[key] = parsed_once(table)
        spellings = split[first].spellings if first in split else _spellings(shared[first], options)
        for name in sorted(max(map(str.strip, texts)) for texts in spellings.values()):
            own = shared | {key: tests.rows_of(name) for key, tests in split.items()}
            users = own.pop(_USERS, None)
            try:
                yield name, read_counts(users, {**options, **own, "experiment": name})
            except InputError as error:
                yield name, error
