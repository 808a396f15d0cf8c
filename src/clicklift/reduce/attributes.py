"""--attributes: a table with a row for each user, whose columns join those of another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from clicklift.data.audit import AuditLine
from clicklift.engines.base import Engine
from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse.headers import quoted
from clicklift.reduce.arms import as_texts
from clicklift.reduce.filters import column_names, filters_of, has
from clicklift.reduce.survey.rows import comparable
from clicklift.sources.ids import ID_NAMES, ids, no_id, refuse_rounded, tidy_ids
from clicklift.sources.opening import open_table
from clicklift.sources.tables import Table, has_columns

_NAMING_OPTIONS = ("by", "strata", "unit", "entry_day", "experiment_column", "covariate")


class Joined(NamedTuple):
    table: Table  # with every row that it had, and the attributes that the options name
    unmatched: str = "false"  # SQL: whether a row's user has no attributes
    unused: Sequence[str] = ()  # the attributes' other columns
    notes: Sequence[str] = ()
    others: Sequence[Column] = ()  # those of `unused` that the table's SQL can give too


def unmatched_line(control: int, treatment: int) -> AuditLine:
    description = "Not in the attributes, so theirs are empty"
    return AuditLine("no_attributes", description, "users", control, treatment)


def with_attributes(
    engine: Engine, table: Table, user: Column, options: Mapping[str, Any], *, is_log: bool = False
) -> Joined:
    """Add the columns that the options name and the table lacks, by its column of ids."""
    if options.get("attributes") is None:
        return Joined(table)
    names = [*as_texts(options.get("user_id")), user.name, *ID_NAMES, "id"]
    traits = open_table(engine, options["attributes"], has_columns(names), "attributes")
    key = traits.require("--user-id", names)
    columns = _wanted(table, traits, options)
    # An id that lost digits has no attributes. A log's counting finds it, unless a filter hides it.
    if not is_log or options.get("where") or options.get("experiment") is not None:
        refuse_rounded(table, user)
    ours, theirs = tidy_ids(table, user), ids(traits, key, trim=True)
    numeric = ours.numeric and theirs.numeric
    left, right = (ours.sql, theirs.sql) if numeric else (ours.text, theirs.text)
    others = [c for c in traits.columns if c not in (key, *columns) and not has(table, c.name)]
    listed = "".join(f", {comparable(c)} AS a{c.sql}" for c in (*columns, *others))
    listing = f"(SELECT {right} AS attribute_id{listed} FROM {traits.sql}) AS listing"
    rows = f"{listing} WHERE NOT ({no_id('attribute_id', numeric=numeric)})"
    repeats = _repeats(traits, rows, columns)
    each = f"SELECT * FROM {rows}"
    if repeats:  # the other columns may differ between a user's rows
        kept = "".join(f", a{column.sql}" for column in columns)
        each, others = f"SELECT DISTINCT attribute_id{kept} FROM {rows}", []
    join = f"LEFT JOIN ({each}) AS traits ON {left} = attribute_id"
    if not any(
        engine.rows(f"SELECT 1 AS found FROM {sql} WHERE attribute_id IS NOT NULL LIMIT 1")
        for sql in (table.head().joined(join).sql, table.joined(join).sql)
    ):
        refuse_rounded(table, user)
        raise InputError(
            f"No id in {quoted(user.name)} of {table.name} is in {quoted(key.name)} of "
            f"{traits.name} (--attributes). Name the columns that match with --user-id."
        )
    added = {column._replace(sql=f"a{column.sql}"): column for column in (*columns, *others)}

    def locate(column: Column, text: str) -> str | None:
        if column in added:
            return traits.locate(added[column], text)
        # One of theirs that was cut to its days is in neither table.
        return table.locate(column, text) if has(table, column.name) else None

    named = [*table.columns, *list(added)[: len(columns)]]
    # A user table's unused attributes are surveyed, so a warehouse's look must cover them.
    wider = replace(table, columns=named if is_log else [*table.columns, *added]).joined(join)
    return Joined(
        replace(wider, columns=named, locate=locate),
        "(attribute_id IS NULL)",
        [column.name for column in traits.columns if column not in (key, *columns)],
        [f"Rows of the attributes that repeat a user, read once: {repeats:,}."] if repeats else [],
        list(added)[len(columns) :],
    )


def _wanted(table: Table, traits: Table, options: Mapping[str, Any]) -> list[Column]:
    names = [name for flag in _NAMING_OPTIONS for name in column_names(traits, options.get(flag))]
    names += [chosen.column for chosen in filters_of(options.get("where"))]
    found = [
        traits.require("--attributes", (), name)
        for name in names
        if has(traits, name) and not has(table, name)
    ]
    return list(dict.fromkeys(found))


def _repeats(traits: Table, rows: str, columns: Sequence[Column]) -> int:
    """Count the rows that repeat a user. Which of two values held at entry cannot be told."""
    counts = "count(*) AS n, count(DISTINCT attribute_id) AS users"
    [(total, users)] = traits.engine.rows(f"SELECT {counts} FROM {rows}")
    for column in columns if total > users else ():
        pairs = f"(SELECT DISTINCT attribute_id, a{column.sql} FROM {rows}) AS pairs"
        [(count,)] = traits.engine.rows(f"SELECT count(*) AS n FROM {pairs}")
        if count > users:
            raise InputError(
                f"{traits.name} (--attributes) gives some users more than one "
                f"{quoted(column.name)}: {count:,} values for {users:,} users. Keep one row for "
                "each user, as they were before the test."
            )
    return int(total - users)
