"""Ids that the hash tells apart, and that `analyze` takes for one user."""

from collections.abc import Iterator

from clicklift.assignment.hashing import Rule
from clicklift.assignment.id_lists import IdList
from clicklift.data.checks import Check
from clicklift.engines.columns import Kind
from clicklift.reduce.checks import MOST_IN_BOTH_ARMS, share_of, status_of
from clicklift.sources.ids import untidy

_OTHER_SPACES = "\t\N{NO-BREAK SPACE}\N{ZERO WIDTH SPACE}"


def _has_other_spaces(text: str) -> str:
    return " OR ".join(f"contains({text}, '{space}')" for space in _OTHER_SPACES)


def may_be_respelled(text: str) -> str:
    """Return an aggregate that clears, at little cost, a list that is written in one way."""
    cases = f"bool_or({text} <> lower({text})) AND bool_or({text} <> upper({text}))"
    return f"coalesce(({cases}) OR bool_or({_has_other_spaces(text)}), false)"


def respelled_checks(id_list: IdList, rule: Rule, rows: int) -> Iterator[Check]:
    """Find the users whose spellings got different arms. Only respelled repeats are hashed."""
    table, column = id_list.table, id_list.column
    if column.kind in (Kind.INTEGER, Kind.FLOAT):
        return
    trimmed = f"trim(hashed, ' {_OTHER_SPACES}')"
    bare = f"CASE WHEN {_has_other_spaces('hashed')} THEN {trimmed} ELSE hashed END"
    spelled = (
        f"(SELECT *, {bare} AS bare "
        f"FROM (SELECT {column.text} AS written, {id_list.id_sql} AS hashed FROM {table.sql}))"
    )
    arm = rule.arm_sql(rule.digest_sql("hashed", "duckdb"))
    key = table.engine.fingerprint("lower(bare)")
    split = (
        "SELECT min(written) AS example, min(bare) AS capitals, max(bare) AS plain "
        f"FROM {spelled} WHERE {key} IN (SELECT {key} FROM {spelled} GROUP BY 1 "
        "HAVING count(*) > 1 AND bool_or(lower(bare) <> hashed)) "
        f"GROUP BY lower(bare) HAVING count(DISTINCT coalesce({arm}, '')) > 1"
    )
    # Case means nothing in an address or a UUID, and may in any other id.
    [(users, example)] = table.engine.rows(
        f"SELECT count(*), coalesce(min(example), '') FROM ({split}) "
        f"WHERE capitals = plain OR {untidy(table.engine, 'capitals')}"
    )
    if users:
        yield Check(
            "both_arms",
            status_of(users / rows, warn=0, fail=MOST_IN_BOTH_ARMS),
            f"{share_of(users, rows, 'ids')} are listed again in another letter case or with other "
            f"spaces, and got another arm there, as in {table.cell(column, example)}. Keep one "
            "spelling of each, and assign them again before the test starts.",
        )
