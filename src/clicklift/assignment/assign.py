"""Ids into arms."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from clicklift.assignment.hashing import Rule, id_text_sql
from clicklift.assignment.id_lists import (
    ID_COLUMN,
    IdList,
    input_files,
    open_ids,
    perhaps_altered,
    refuse_altered,
)
from clicklift.assignment.result import Assignment
from clicklift.assignment.spellings import may_be_respelled, respelled_checks
from clicklift.data.arrays import Texts
from clicklift.data.checks import Check
from clicklift.engines.base import Engine
from clicklift.engines.columns import Column, Kind
from clicklift.engines.connect import connect
from clicklift.engines.local import LocalEngine
from clicklift.errors import InputError
from clicklift.files import StrPath, check_destination, replacing
from clicklift.parse.headers import fold, quoted
from clicklift.sources.opening import open_table
from clicklift.sources.writing import STREAMING_MEMORY, table_ending, write_query

_NOT_ENROLLED, _NO_ID = "not enrolled", "no id"
_MARKED, _VARIED = "marked", "varied"
# Narrower than in reports, since +4917, -Nx3 and @ann are real ids, and can run nothing.
_RUNNABLE = r"\s*(=|[-+@].*([A-Za-z][0-9]*\s*\(|[|!]))"


def assign(
    ids: Any = None,
    *,
    salt: str,
    treatment_share: float = 0.5,
    enrolled_share: float = 1.0,
    user_id: str | None = None,
    no_header: bool = False,
    sheet: str | None = None,
    output: StrPath | None = None,
    memory_limit: str | None = None,
) -> Assignment:
    """Put each id into an arm, the same on every machine and in every release.

    Parameters
    ----------
    ids
        A list, array or Series of ids, or anything that `read_users` takes. Leave it out to get
        only the result's `sql()`.
    salt
        Text that names the test. Another salt gives independent arms.
    treatment_share
        The share of enrolled ids that are treated. Changing it moves ids between arms.
    enrolled_share
        The share of ids that enter the test. Raising it moves no one.
    user_id
        The id column, where its name is not a usual one.
    no_header
        The file is a bare list, whose first line is an id although it reads like a name.
    sheet
        The sheet, where a workbook has ids on several.
    output
        A .csv, .csv.gz, .tsv or .parquet file for the input's columns and `arm`. Without it,
        the result's `arms` holds the arms in row order.
    memory_limit
        The most memory for the engine, as 4GB. Very wide tables may need more than the default.

    Returns
    -------
    Assignment
        How many rows went to each arm, the `arms` themselves, and the rule as `sql()`.

    Examples
    --------
    >>> cl.assign(["ann", "bo", "cy"], salt="spring-test").arms.tolist()
    ['treatment', 'treatment', 'treatment']
    """
    rule = Rule(salt, treatment_share, enrolled_share)
    result = Assignment(
        salt=rule.salt,
        treatment_share=rule.treatment_share,
        enrolled_share=rule.enrolled_share,
        user_id=user_id or ID_COLUMN,
        control_users=0,
        treatment_users=0,
        not_enrolled=0,
        no_id=0,
        checks=(),
    )
    if ids is None:
        if output is not None:
            raise InputError(f"There are no ids to write to {output}. Name a file of ids.")
        return result
    if output is not None:
        table_ending(Path(output).resolve())
        check_destination(output, input_files(ids))
    with connect(memory_limit=memory_limit or STREAMING_MEMORY) as engine:
        id_list = open_ids(engine, ids, user_id, no_header=no_header, sheet=sheet)
        if output is None:
            arms, tally = _fetch(id_list, rule)
        else:
            with replacing(output) as scratch:
                arms, tally = None, _write(engine, id_list, rule, scratch)
        checks = [*id_list.checks, *_checks(tally, quoted(id_list.column.name))]
        if output is None or tally[_VARIED]:
            checks += respelled_checks(
                id_list, rule, tally["control"] + tally["treatment"] + tally[_NOT_ENROLLED]
            )
    return replace(
        result,
        user_id=id_list.column.name,
        control_users=tally["control"],
        treatment_users=tally["treatment"],
        not_enrolled=tally[_NOT_ENROLLED],
        no_id=tally[_NO_ID],
        checks=tuple(checks),
        arms=arms,
    )


def _assigned_sql(id_list: IdList, rule: Rule) -> str:
    digest = rule.digest_sql(id_list.id_sql, "duckdb")
    digests = f"SELECT *, {digest} AS digest FROM {id_list.table.sql}"
    return f"(SELECT *, {rule.arm_sql('digest')} AS arm FROM ({digests}))"


def _fetch(id_list: IdList, rule: Rule) -> tuple[Texts, Counter[str]]:
    refuse_altered(id_list)
    left_out = f"CASE WHEN {id_list.id_sql} IS NULL THEN '{_NO_ID}' ELSE '{_NOT_ENROLLED}' END"
    query = f"SELECT coalesce(arm, {left_out}) AS outcome FROM {_assigned_sql(id_list, rule)}"
    arms = id_list.table.engine.fetch(query)["outcome"].astype(object)
    tally = _require_ids(Counter(arms.tolist()), id_list)
    arms[np.isin(arms, [_NOT_ENROLLED, _NO_ID])] = None
    return arms, tally


def _write(engine: LocalEngine, id_list: IdList, rule: Rule, path: Path) -> Counter[str]:
    table = id_list.table
    if taken := [name for name in table.header if fold(name) == "arm"]:
        raise InputError(
            f"{table.name} already has a column {quoted(taken[0])}. Rename or remove it, so that "
            "the new arms cannot be taken for the old."
        )
    as_text = path.suffix.lower() != ".parquet"
    kept = [
        _kept_sql(column, column.name or f"column_{number}", engine, as_text=as_text)
        for number, column in enumerate(table.columns, 1)
    ]
    write_query(engine, f"SELECT {', '.join(kept)}, arm FROM {_assigned_sql(id_list, rule)}", path)
    return _count_written(engine, id_list, path)


def _count_written(engine: LocalEngine, id_list: IdList, path: Path) -> Counter[str]:
    """Counting in the new file is quicker than hashing twice, and shows that it reads back."""
    table = id_list.table
    written = open_table(engine, path, lambda row: row[-1:] == ["arm"], "written")
    ids = written.columns[table.columns.index(id_list.column)]
    arm = written.columns[len(table.columns)].sql
    is_odd = varies = "false"
    if ids.kind is Kind.TEXT:  # perhaps it starts with an apostrophe
        is_odd = f"{ids.sql} < '(' OR {perhaps_altered(engine, ids.sql)}"
        varies = may_be_respelled(ids.sql)
    [(rows, assigned, treated, not_enrolled, odd, varied)] = engine.rows(
        f"SELECT count(*), count({arm}), count(CASE WHEN {arm} = 'treatment' THEN true END), "
        f"count(CASE WHEN {arm} IS NULL THEN {id_text_sql(ids.sql)} END), "
        f"count(CASE WHEN {is_odd} THEN true END), {varies} FROM {written.sql}"
    )
    tally = Counter({_NOT_ENROLLED: not_enrolled, _NO_ID: rows - assigned - not_enrolled})
    tally.update(treatment=treated, control=assigned - treated)
    _require_ids(tally, id_list)
    tally[_VARIED] = varied
    if odd:
        refuse_altered(id_list)
    if odd and written.untyped:
        is_marked = _is_runnable(id_list.column.text, engine)
        [(tally[_MARKED],)] = engine.rows(f"SELECT count(*) FROM {table.sql} WHERE {is_marked}")
    return tally


def _is_runnable(text: str, engine: Engine) -> str:
    """The comparisons clear ids that start with a digit or a letter, far quicker than a pattern."""
    pattern = engine.literal(f"(?s)^{_RUNNABLE}")
    start = f"{text} < 'A' AND ({text} < '0' OR {text} >= '=')"
    return f"CASE WHEN {start} THEN regexp_matches({text}, {pattern}) END"


def _kept_sql(column: Column, name: str, engine: Engine, *, as_text: bool) -> str:
    """Copy a column. In a text file, a formula gets an apostrophe, so no spreadsheet runs it."""
    cell = column.sql
    if as_text and column.kind in (Kind.TEXT, Kind.OTHER):
        text = column.text
        cell = f"CASE WHEN {_is_runnable(text, engine)} THEN chr(39) || {text} ELSE {text} END"
    if as_text and re.match(_RUNNABLE, name, re.DOTALL):
        name = f"'{name}"
    return f"{cell} AS {engine.identifier(name)}"


def _require_ids(tally: Counter[str], id_list: IdList) -> Counter[str]:
    if tally.total() == tally[_NO_ID]:
        raise InputError(f"{id_list.table.name} has no ids under {quoted(id_list.column.name)}.")
    return tally


def _checks(tally: Counter[str], column: str) -> Iterator[Check]:
    if missing := tally[_NO_ID]:
        message = f"{column} is empty in {missing:,} of the rows, which get no arm."
        yield Check("missing_ids", "warn", message)
    else:
        yield Check("missing_ids", "pass", "Every row has an id.")
    if marked := tally[_MARKED]:
        message = (
            f"{column} would run as a spreadsheet formula in {marked:,} of the rows, so it has an "
            "apostrophe in front there. To keep every id exactly, write .parquet."
        )
        yield Check("formula_ids", "warn", message)
