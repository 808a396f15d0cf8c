"""Which column names the user in each log."""

import shlex
from collections.abc import Iterator, Mapping, Sequence

from clicklift.data.audit import Audit
from clicklift.engines.columns import Column
from clicklift.engines.dialects import Dialect
from clicklift.errors import InputError
from clicklift.parse.headers import fold, listed, quoted
from clicklift.parse.words import NO_ID, NULLS
from clicklift.reduce.filters import first_named, has
from clicklift.reduce.logs.log import Log
from clicklift.reduce.names import is_email, platform_id
from clicklift.reduce.orders.feed import order_column
from clicklift.reduce.samples import Sample
from clicklift.sources.ids import ID_NAMES, no_id
from clicklift.sources.tables import Table

_FLAG = "--user-id"
_FEWEST_NAMELESS = {"assignments": 0.01, "impressions": 0.01, "conversions": 0.05}


def _usual(table: Table, sample: Sample) -> dict[str, Column]:
    """Return the columns that have a usual name for an id, the ones that seem empty last."""
    found = {name: column for name in ID_NAMES if (column := table.find(_FLAG, [name]))}
    if not found and (column := platform_id(table)):
        return {"customer_id": column}
    return dict(sorted(found.items(), key=lambda pair: not sample[pair[1]]))


def _email(table: Table, sample: Sample) -> Column | None:
    """Return the fullest column of addresses. A guest has a billing address, and no account's."""
    named = [column for column in table.columns if is_email(column.name)]
    return max(named, key=lambda column: len(sample[column]), default=None)


def id_columns(
    tables: Mapping[str, Table], samples: Mapping[str, Sample], chosen: Sequence[str]
) -> dict[str, Column]:
    """Each log takes a chosen name, or else the entry log's, or else a usual one."""
    usual = {log: _usual(table, samples[log]) for log, table in tables.items()}
    filled = {log: [name for name, c in usual[log].items() if samples[log][c]] for log in tables}
    emails = {log: _email(table, samples[log]) for log, table in tables.items()}
    entry, *later = tables

    def find(log: str, likely: Sequence[Column | None]) -> Column:
        names = [column.name for column in (*likely, *usual[log].values()) if column]
        return tables[log].require(
            _FLAG, [*names, "user_id", "id"], first_named(tables[log], chosen)
        )

    shared = [usual[entry][n] for n in filled[entry] if all(n in own for own in filled.values())]
    # A shop's `Device ID` is its till.
    only_addresses = not (usual[entry] or has(tables[entry], "id")) or (
        all(emails.values()) and any(set(filled[log]) <= {"device_id"} for log in later)
    )
    # Where the caller names the ids of a later log, the entries' are of that kind.
    by_address = any(map(is_email, chosen)) if chosen and usual[entry] else only_addresses
    own = [] if chosen and by_address else shared
    found = {entry: find(entry, [*own, emails[entry] if by_address else None])}
    has_addresses = any("@" in text for text in samples[entry][found[entry]])
    for log in later:
        # Any id may be called user_id, so that name says nothing of its kind.
        name = found[entry].name
        alike = None if fold(name) in ("id", "userid") else tables[log].find(_FLAG, [name])
        found[log] = find(log, [emails[log] if has_addresses else None, alike])
    for log, column in found.items():
        if log != "assignments" and fold(column.name) == "id" and "id" not in map(fold, chosen):
            _refuse_own_id(tables[log], column, samples[log], found)
    return found


def _refuse_own_id(table: Table, column: Column, sample: Sample, ids: Mapping[str, Column]) -> None:
    """Serial numbers match users' ids by accident. Other wrong ids match nobody, which shows."""
    serial = all(text.strip().replace(".", "").isdecimal() for text in sample[column])
    named = [one.name for one in ids.values() if fold(one.name) != "id"]
    person = any(map(is_email, table.header)) or has(table, "customer")
    if serial and (named or person) and not order_column(table):
        raise InputError(
            f"{table.name} has no 'user_id' column, and {quoted(column.name)} is most often the "
            f"number of the order or the event. Name the user's column with {_FLAG}, even if it is "
            f"that one. Its columns are {listed(table.header)}."
        )


def _kinds_of_id(log: Log) -> dict[str, Column]:
    email = _email(log.table, log.sample)
    return _usual(log.table, log.sample) | ({"email": email} if email else {})


def refuse_two_kinds(logs: Mapping[str, Log], audit: Audit) -> None:
    """Rows that lack this id may have another, and the ad may be why a user logs in."""
    entry, orders = next(iter(logs.values())), logs["conversions"]
    for log in (entry, orders):
        nameless, rows = audit.total(f"{log.name}_no_id"), audit.total(f"{log.name}_read")
        if nameless <= _FEWEST_NAMELESS[log.name] * rows:
            continue
        at_entry, in_orders = _kinds_of_id(entry), _kinds_of_id(orders)
        for kind in (kind for kind in at_entry if kind in in_orders):
            other = (at_entry if log is entry else in_orders)[kind]
            known = f"({no_id(log.id.text)}) AND NOT ({no_id(other.text)})"
            [(count,)] = log.table.engine.rows(
                f"SELECT count(*) AS n FROM {log.kept.sql} WHERE {known}"
            )
            if count > _FEWEST_NAMELESS[log.name] * rows:
                flags = (f"{_FLAG} {shlex.quote(c.name)}" for c in (at_entry[kind], entry.id))
                raise InputError(
                    f"{log.table.name} has ids of two kinds: {count:,} of {rows:,} rows have no "
                    f"{quoted(log.id.name)} but have {quoted(other.name)}. Say which of them "
                    f"users were split by: {', or '.join(flags)}."
                )


def may_be_nobody(dialect: Dialect, text: str) -> str:
    """Return SQL for whether an id is a word such as NA, which may also be someone's."""
    words = sorted(NULLS - NO_ID)
    among = f"lower({text}) IN ({', '.join(map(dialect.literal, words))})"
    return f"CASE WHEN bit_length({text}) <= {8 * max(map(len, words))} THEN {among} END"


def id_notes(log: Log, doubtful: bool) -> Iterator[str]:
    """Name the choices about ids that a reader may not expect."""
    if fold(log.id.name) == "userpseudoid" and has(log.table, "user_id"):
        yield f"The {log.name} were joined by {quoted(log.id.name)}. --user-id picks another id."
    if log.name == "conversions" and doubtful:
        for text, rows in log.table.engine.rows(
            f"SELECT {log.id.text} AS id, count(*) AS n FROM {log.kept.sql} "
            f"WHERE {may_be_nobody(log.table.engine, log.id.text)} "
            "GROUP BY 1 HAVING count(*) > 1 ORDER BY 1"
        ):
            yield (
                f"{rows:,} conversions have the id {quoted(text)}, which was taken for one user. "
                "If it stands for nobody, leave it empty."
            )
