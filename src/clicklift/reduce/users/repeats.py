"""Users that a table lists more than once. Every row is checked, by the id itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Ints
from clicklift.data.audit import AuditLine
from clicklift.data.checks import Check
from clicklift.engines.columns import Column, Kind
from clicklift.reduce.checks import (
    IMPLAUSIBLE,
    MOST_IN_BOTH_ARMS,
    same_share_p_value,
    share_of,
    status_of,
)
from clicklift.reduce.survey.rows import Rows
from clicklift.reduce.users.form import Form
from clicklift.sources.ids import Ids, ids, no_id, untidy
from clicklift.sources.tables import Table

_MOST_REPEATED = 0.01
_MOST_COMPARED = 20_000_000  # cells, where whole rows must stand in for ids
_UUID_BITS = 32 * 8
_TWICE = "The same export seems to be included more than once."


class Repeats(NamedTuple):
    checks: Sequence[Check] = ()
    lines: Sequence[AuditLine] = ()
    repeated: bool = False


class _Side(NamedTuple):
    """The control's rows, or the treated arms'."""

    no_id: int = 0
    repeats: int = 0
    converters: int = 0
    repeated_converters: int = 0
    most_rows: int = 0  # of one id
    is_numbered: int = 0  # whether the ids simply count the rows


def repeats(rows: Rows, form: Form, group_rows: Ints) -> Repeats:
    if form.id is None or "users" in form.columns:
        return Repeats(_without_ids(rows, group_rows))
    if _surely_differ(rows.table, form.id):
        return Repeats([Check("repeated_ids", "pass", "No id is listed twice.")])
    user = ids(rows.table, form.id, trim=True)
    if form.unit == form.id:
        return Repeats()
    control, treated, mixed = _count(rows, user)
    lines = [
        AuditLine("no_id", "Kept: rows with no id", "users", control.no_id, treated.no_id),
        AuditLine(
            "repeated_ids",
            "Kept: rows that repeat an id",
            "users",
            control.repeats,
            treated.repeats,
        ),
        AuditLine("both_arms", "Kept: ids that are in another arm too", "users", 0, 0, mixed),
    ]
    sizes = rows.sizes[0], sum(rows.sizes[1:])
    own_numbers = bool(control.is_numbered and treated.is_numbered)
    checks = [
        _within_arms(control, treated, sum(sizes)),
        *_across_arms(mixed, sum(sizes), own_numbers=own_numbers),
        *_no_ids((control.no_id, treated.no_id), sizes),
    ]
    return Repeats(checks, lines, repeated=bool(control.repeats + treated.repeats))


def _surely_differ(table: Table, column: Column) -> bool:
    """Clear a sound table in one quick scan. Ids that share a fingerprint prove nothing."""
    engine, text = table.engine, column.text
    if column.kind in (Kind.INTEGER, Kind.FLOAT):
        key, odd = ids(table, column, trim=False).sql, "false"
    elif column.is_uuid and column.kind is Kind.OTHER:  # it has only one spelling
        key, odd = engine.fingerprint(column.sql), "false"
    else:
        first = table.glance()
        [(shortest, longest, addresses)] = first.engine.rows(
            f"SELECT coalesce(min(bit_length({text})), 0) AS shortest, "
            f"coalesce(max(bit_length({text})), 0) AS longest, "
            f"count(CASE WHEN {text} LIKE '%@%' THEN 1 END) AS addresses FROM {first.sql}"
        )
        text = f"lower({text})" if addresses else text  # or each capital would be a doubt
        key, odd = engine.fingerprint(text), untidy(engine, text)
        if shortest == longest >= _UUID_BITS:  # only its case can hide a repeat of this length
            key = engine.fingerprint(f"lower({text})")
            odd = f"CASE WHEN bit_length({text}) <> {longest} THEN {odd} END"
    doubts = f"count(*) - count(DISTINCT {key}) + count(CASE WHEN {odd} THEN 1 END)"
    return engine.rows(f"SELECT {doubts} AS doubts FROM {table.sql}") == [(0,)]


def _count(rows: Rows, user: Ids) -> tuple[_Side, _Side, int]:
    """Return the control's figures, the treated arms', and the ids that are in a further arm."""
    nobody = no_id(user.sql, numeric=user.numeric)
    counted = (
        f"(SELECT CASE WHEN NOT ({nobody}) THEN {user.sql} END AS id, "
        f"{rows.arm} AS a, {rows.converted} AS y FROM {rows.table.sql}) AS one WHERE a IS NOT NULL"
    )
    each = f"(SELECT id, a, count(*) AS n, sum(y) AS y FROM {counted} GROUP BY id, a) AS person"
    number = "TRY_CAST(CAST(id AS STRING) AS DOUBLE)"
    figures = [
        "sum(CASE WHEN id IS NULL THEN n ELSE 0 END)",
        "sum(CASE WHEN id IS NULL THEN 0 ELSE n - 1 END)",
        "sum(y)",
        "sum(CASE WHEN id IS NULL OR y = 0 THEN 0 ELSE y - 1 END)",
        "max(CASE WHEN id IS NULL THEN 0 ELSE n END)",
        f"CASE WHEN min({number}) = 1 AND max({number}) = count(id) THEN 1 ELSE 0 END",
        "count(id)",
    ]
    selected = ", ".join(f"CAST({sql} AS BIGINT) AS f{i}" for i, sql in enumerate(figures))
    control, *treated = np.array(
        rows.table.engine.rows(f"SELECT {selected} FROM {each} GROUP BY a ORDER BY a")
    )
    [(distinct,)] = rows.table.engine.rows(f"SELECT count(DISTINCT id) AS n FROM {counted}")
    *sums, _, _, listed = np.sum(treated, axis=0).tolist()
    pooled = _Side._make([*sums, max(arm[4] for arm in treated), min(arm[5] for arm in treated)])
    return _Side._make(control[:-1].tolist()), pooled, int(control[-1]) + listed - distinct


def _within_arms(control: _Side, treated: _Side, rows: int) -> Check:
    if not (count := control.repeats + treated.repeats):
        return Check("repeated_ids", "pass", "No id is listed twice in an arm.")
    message = f"{share_of(count, rows, 'rows')} repeat an id in their arm. "
    most = max(control.most_rows, treated.most_rows)
    if 2 * count == rows - control.no_id - treated.no_id and most == 2:
        message += f"{_TWICE} "
    elif most > max(10, count / 3):
        message += f"One id has {most:,} rows, and may stand for many people. "
    message += (
        "Each row was counted as a user, which makes intervals too narrow. Give one row for each "
        "user, or read a row for each impression as a log, with --impressions."
    )
    # A row for each order repeats few users, but they are the ones who matter.
    again = control.repeated_converters + treated.repeated_converters
    share = max(count / rows, again / max(control.converters + treated.converters, 1))
    return Check("repeated_ids", status_of(share, warn=0, fail=_MOST_REPEATED), message)


def _across_arms(mixed: int, rows: int, *, own_numbers: bool) -> list[Check]:
    if not mixed:
        return []
    message = f"{share_of(mixed, rows, 'rows')} have an id that is in another arm too."
    if own_numbers:
        return [
            Check(
                "both_arms", "warn", f"{message} That is sound if each arm has its own numbering."
            )
        ]
    status = status_of(mixed / rows, warn=0, fail=MOST_IN_BOTH_ARMS)
    return [Check("both_arms", status, f"{message} List each user once, in their first arm.")]


def _no_ids(lacking: tuple[int, int], sizes: tuple[int, int]) -> list[Check]:
    if sum(lacking) <= max(2, _MOST_REPEATED * sum(sizes)):
        return []
    message = f"{share_of(sum(lacking), sum(sizes), 'rows')} have no id, and each counts as a user."
    if same_share_p_value(lacking, sizes) >= IMPLAUSIBLE:
        return [Check("missing_ids", "warn", f"{message} Some may be the same person.")]
    return [Check("missing_ids", "fail", f"{message} One arm has more than its share of them.")]


def _without_ids(rows: Rows, group_rows: Ints) -> list[Check]:
    """An export that is included twice still shows, if its rows all come in pairs."""
    table, copies = rows.table, int(np.gcd.reduce(group_rows))
    if copies > 1 and group_rows.sum() * len(table.columns) <= _MOST_COMPARED:
        whole_rows = ", ".join(column.text for column in table.columns)
        kinds = dict(
            table.engine.rows(
                f"SELECT n, count(*) AS kinds FROM (SELECT count(*) AS n FROM {table.sql} "
                f"GROUP BY {whole_rows}) AS alike GROUP BY n"
            )
        )
        copies, enough = int(np.gcd.reduce(list(kinds))), 4 if rows.users != "1" else 200
        if 1 < copies <= 3 and kinds.get(copies, 0) >= enough:
            return [Check("repeated_rows", "fail", f"Every row is there {copies} times. {_TWICE}")]
    message = "Users who are listed twice cannot be found without ids (--user-id)."
    if rows.users != "1":
        message = "Users who were counted twice cannot be found in a table of counts."
    return [Check("repeated_ids", "not_checked", message)]
