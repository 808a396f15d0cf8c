"""Ids into arms."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from clicklift.errors import InputError
from clicklift.files import StrPath, check_destination, replacing
from clicklift.planning.assignment import Assignment
from clicklift.planning.hashing import Rule, identifier
from clicklift.planning.id_lists import (
    ID_COLUMN,
    IdList,
    input_files,
    may_be_rounded,
    open_ids,
    text_id_sql,
)
from clicklift.planning.writing import ENDINGS, STREAMING_MEMORY, copy_to
from clicklift.readers.columns.ids import refuse_rounded
from clicklift.readers.engines import connect
from clicklift.readers.headers import fold, quoted
from clicklift.readers.opening import open_table
from clicklift.values.arrays import Texts
from clicklift.values.checks import Check

_NOT_ENROLLED, _NO_ID = "not enrolled", "no id"


def assign(
    ids: Any = None,
    *,
    salt: str,
    treatment_share: float = 0.5,
    enrolled_share: float = 1.0,
    user_id: str | None = None,
    no_header: bool = False,
    output: StrPath | None = None,
    memory_limit: str | None = None,
) -> Assignment:
    """Put each id into an arm, the same on every machine and in every release.

    Parameters
    ----------
    ids
        A list, array or Series of ids; a CSV, .csv.gz, Parquet or .xlsx file, or a pattern; or a
        pandas, Polars, Arrow or DuckDB table. Leave it out to get only the result's `sql()`.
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
    output
        A .csv, .csv.gz or .parquet file for the input's columns and `arm`. Without it, the
        result's `arms` holds the arms in row order.
    memory_limit
        The most memory for the engine, as 4GB. Very wide tables may need more than the default.
    """
    rule = Rule(salt, treatment_share, enrolled_share)
    result = Assignment(
        salt=rule.salt,
        treatment_share=rule.treatment_share,
        enrolled_share=rule.enrolled_share,
        user_id=user_id or ID_COLUMN,
    )
    if ids is None:
        if output is not None:
            raise InputError(f"There are no ids to write to {output}. Name a file of ids.")
        return result
    if output is not None:
        _check_output(output, ids)
    with connect(memory_limit=memory_limit or STREAMING_MEMORY) as engine:
        id_list = open_ids(engine, ids, user_id, no_header=no_header)
        if output is None:
            arms, tally = _fetch(id_list, rule)
        else:
            with replacing(output) as scratch:
                arms, tally = None, _write(id_list, rule, scratch)
    return replace(
        result,
        user_id=id_list.column.name,
        control_users=tally["control"],
        treatment_users=tally["treatment"],
        not_enrolled=tally[_NOT_ENROLLED],
        no_id=tally[_NO_ID],
        checks=(_id_check(tally[_NO_ID], id_list.column.name),),
        arms=arms,
    )


def _check_output(output: StrPath, ids: Any) -> None:
    if not Path(output).resolve().name.lower().endswith(ENDINGS):
        raise InputError(f"Cannot write {output}. End its name with one of {', '.join(ENDINGS)}.")
    check_destination(output, input_files(ids))


def _assigned_sql(id_list: IdList, rule: Rule) -> str:
    digest = rule.digest_sql(id_list.id_sql, "duckdb")
    digests = f"SELECT *, {digest} AS digest FROM {id_list.table.sql}"
    return f"(SELECT *, {rule.arm_sql('digest')} AS arm FROM ({digests}))"


def _fetch(id_list: IdList, rule: Rule) -> tuple[Texts, Counter[str]]:
    refuse_rounded(id_list.table, id_list.column)
    left_out = f"CASE WHEN {id_list.id_sql} IS NULL THEN '{_NO_ID}' ELSE '{_NOT_ENROLLED}' END"
    query = f"SELECT coalesce(arm, {left_out}) AS outcome FROM {_assigned_sql(id_list, rule)}"
    arms = id_list.table.engine.fetch(query)["outcome"].astype(object)
    tally = _require_ids(Counter(arms.tolist()), id_list)
    arms[np.isin(arms, [_NOT_ENROLLED, _NO_ID])] = None
    return arms, tally


def _write(id_list: IdList, rule: Rule, path: Path) -> Counter[str]:
    table = id_list.table
    if taken := [name for name in table.header if fold(name) == "arm"]:
        raise InputError(
            f"{table.name} already has a column {quoted(taken[0])}. Rename or remove it, so that "
            "the new arms cannot be taken for the old."
        )
    kept = [
        f"{column.sql} AS {identifier(column.name or f'column_{number}', 'duckdb')}"
        for number, column in enumerate(table.columns, 1)
    ]
    copy_to(
        table.engine, f"SELECT {', '.join(kept)}, arm FROM {_assigned_sql(id_list, rule)}", path
    )
    # Counting in the new file is quicker than hashing twice, and shows that it reads back.
    written = open_table(table.engine, path, lambda row: row[-1:] == ["arm"], "written")
    ids, arm = written.columns[table.columns.index(id_list.column)], written.columns[-1]
    [(rows, assigned, treated, with_id, suspects)] = table.engine.rows(
        f"SELECT count(*), count({arm.sql}), count(*) FILTER ({arm.sql} = 'treatment'), "
        f"count(coalesce({arm.sql}, {text_id_sql(ids)})), "
        f"count(*) FILTER ({may_be_rounded(ids)}) FROM {written.sql}"
    )
    if suspects:
        refuse_rounded(id_list.table, id_list.column)
    tally = Counter({_NOT_ENROLLED: with_id - assigned, _NO_ID: rows - with_id})
    tally.update(treatment=treated, control=assigned - treated)
    return _require_ids(tally, id_list)


def _require_ids(tally: Counter[str], id_list: IdList) -> Counter[str]:
    if tally.total() == tally[_NO_ID]:
        raise InputError(f"{id_list.table.name} has no ids under {quoted(id_list.column.name)}.")
    return tally


def _id_check(missing: int, column: str) -> Check:
    if missing:
        message = f"{quoted(column)} is empty in {missing:,} of the rows, which get no arm."
        return Check("missing_ids", "warn", message)
    return Check("missing_ids", "pass", "Every row has an id.")
