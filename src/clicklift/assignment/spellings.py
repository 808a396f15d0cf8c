"""Ids that the hash tells apart, and that `analyze` takes for one user."""

from collections.abc import Iterator

from clicklift.assignment.hashing import Rule
from clicklift.assignment.id_lists import IdList
from clicklift.data.checks import Check
from clicklift.engines.columns import Kind
from clicklift.reduce.checks import MOST_IN_BOTH_ARMS, share_of, status_of
from clicklift.sources.ids import ids

_OTHER_SPACES = (9, 160, 8203)  # a tab, a no-break space and one with no width


def may_be_respelled(text: str) -> str:
    """Return an aggregate that clears, at little cost, a list that is written in one way."""
    spaces = " OR ".join(f"contains({text}, chr({code}))" for code in _OTHER_SPACES)
    cases = f"bool_or({text} <> lower({text})) AND bool_or({text} <> upper({text}))"
    return f"coalesce(({cases}) OR bool_or({spaces}), false)"


def respelled_checks(id_list: IdList, rule: Rule, rows: int) -> Iterator[Check]:
    """Find the users whose spellings got different arms. Only respelled ids are grouped."""
    table, column, hashed = id_list.table, id_list.column, id_list.id_sql
    if column.kind in (Kind.INTEGER, Kind.FLOAT):
        return
    spaces = table.engine.literal(" " + "".join(map(chr, _OTHER_SPACES)))
    bare = column._replace(sql=f"trim({column.text}, {spaces})", kind=Kind.TEXT)
    user = ids(table, bare, trim=True).sql
    spelled = (
        f"(SELECT {column.text} AS written, {hashed} AS hashed, {user} AS who FROM {table.sql})"
    )
    arm = rule.arm_sql(rule.digest_sql("hashed", "duckdb"))
    [(users, example)] = table.engine.rows(
        "SELECT count(*), coalesce(min(example), '') FROM ("
        f"SELECT min(written) FILTER (hashed <> who) AS example FROM {spelled} "
        f"WHERE who IN (SELECT who FROM {spelled} WHERE hashed <> who) "
        f"GROUP BY who HAVING count(DISTINCT coalesce({arm}, '')) > 1)"
    )
    if users:
        yield Check(
            "both_arms",
            status_of(users / rows, warn=0, fail=MOST_IN_BOTH_ARMS),
            f"{share_of(users, rows, 'ids')} are listed again in another letter case or with other "
            f"spaces, and got another arm there, as in {table.cell(column, example)}. Keep one "
            "spelling of each, and assign them again before the test starts.",
        )
