"""Which column names the user in each log."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

from clicklift.data.audit import Audit
from clicklift.engines.columns import Column
from clicklift.engines.dialects import Dialect
from clicklift.errors import InputError
from clicklift.parse.headers import fold, listed, quoted
from clicklift.parse.words import NO_ID, NULLS, is_null
from clicklift.reduce.filters import first_named, has
from clicklift.reduce.logs.log import Log
from clicklift.reduce.names import has_id, is_email, platform_id
from clicklift.reduce.orders.feed import order_column
from clicklift.reduce.samples import SAMPLE_ROWS, Sample
from clicklift.sources.ids import ID_NAMES, no_id
from clicklift.sources.tables import Table

_FLAG = "--user-id"
_RESPELLED = re.compile(r"""'\d+|="\d+"|\d{1,3}(,\d{3})+""")
_FEWEST_NAMELESS = {"assignments": 0.01, "impressions": 0.01, "conversions": 0.05}


def _usual(table: Table, sample: Sample) -> dict[str, Column]:
    """Return the columns that have a usual name for an id, the ones that seem empty last."""
    found = {name: column for name in ID_NAMES if (column := table.find(_FLAG, [name]))}
    return dict(sorted(found.items(), key=lambda pair: not sample[pair[1]]))


def _fullest(table: Table, columns: Sequence[Column]) -> Column | None:
    """Return the first of the columns that are filled most often in the first rows."""
    if len(columns) < 2:
        return next(iter(columns), None)
    found = replace(table, columns=columns).sample(SAMPLE_ROWS).values()
    blanks = [sum(map(is_null, texts)) for texts in found]
    return columns[blanks.index(min(blanks))]


def _email(table: Table, like: str = "email") -> Column | None:
    """A guest has a billing address, and no account's."""
    named = [column for column in table.columns if is_email(column.name)]
    return _fullest(table, sorted(named, key=lambda column: fold(column.name) != fold(like)))


def _entry_id(tables: Mapping[str, Table], samples: Mapping[str, Sample]) -> Column | None:
    """Return the entries' column of a kind of id that every log has, if there is one."""
    usual = [_usual(table, samples[log]) for log, table in tables.items()]
    filled = [
        [name for name, column in own.items() if samples[log][column]]
        for log, own in zip(tables, usual, strict=True)
    ]
    if shared := [name for name in filled[0] if all(name in own for own in filled)]:
        return usual[0][shared[0]]
    entry, *later = tables.values()
    email, bare = _email(entry), entry.find(_FLAG, ["id"])
    addressed = email and all(any(map(is_email, table.header)) for table in later)
    if not (usual[0] or bare):
        by_number = not addressed and any("customer_id" in own for own in filled[1:])
        return (platform_id(entry) if by_number else None) or email
    # A shop's `Device ID` is its till.
    if not (email and addressed and any(set(own) <= {"device_id"} for own in filled[1:])):
        return None
    # A later log's `id` may be the order's, and is trusted only where some users lack an address.
    both = bare and not usual[0] and all(has(t, "id") and not order_column(t) for t in later)
    return _fullest(entry, [email, bare]) if both and bare else email


def id_columns(
    tables: Mapping[str, Table], samples: Mapping[str, Sample], chosen: Sequence[str]
) -> dict[str, Column]:
    """Each log takes a chosen name, or else the entry log's, or else a usual one."""

    def find(log: str, *likely: Column | None) -> Column:
        table = tables[log]
        columns = (*likely, *_usual(table, samples[log]).values())
        names = [*(column.name for column in columns if column), "user_id", "id"]
        return table.require(_FLAG, names, first_named(table, chosen))

    entry, *later = tables
    table, likely = tables[entry], _entry_id(tables, samples)
    # Where the caller names the ids of a later log, the entries' are of that kind.
    if any(map(is_email, chosen)):
        likely = _email(table)
    elif chosen and likely and is_email(likely.name):
        likely = next(iter(_usual(table, samples[entry]).values()), platform_id(table) or likely)
    found = {entry: find(entry, likely, None if has_id(table) else platform_id(table))}
    name = found[entry].name
    has_addresses = any("@" in text for text in samples[entry][found[entry]])
    for log in later:
        table = tables[log]
        # Any id may be called user_id, so that name says nothing of its kind.
        own_kind = fold(name) not in ("id", "userid") and not (has_addresses and is_email(name))
        found[log] = find(
            log,
            table.find(_FLAG, [name]) if own_kind else None,
            _email(table, name) if has_addresses else None,
            None if _usual(table, samples[log]) else platform_id(table),
        )
    for log, column in found.items():
        if log != "assignments" and fold(column.name) == "id" and "id" not in map(fold, chosen):
            _refuse_own_id(tables[log], column, samples[log], found)
    for one, other in permutations(found, 2):
        _refuse_respelled(tables[one], found[one], samples[one], samples[other][found[other]])
    return found


def _refuse_respelled(table: Table, column: Column, sample: Sample, others: set[str]) -> None:
    """Such ids would match nobody, while the rest of their log still did."""
    own, width = sample[column], max(map(len, others), default=0)
    if width < 4 or not all(map(str.isdecimal, others)):
        return
    padded = min(map(len, others)) == width and min(others)[0] == "0" and min(own or "0")[0] != "0"
    for text in sorted(own):
        if _RESPELLED.fullmatch(text) or (padded and text.isdecimal() and len(text) < width):
            raise InputError(
                f"{table.name} and another log spell {quoted(column.name)} differently, so their "
                "users would not match. Has a spreadsheet dropped leading zeros, or added commas "
                "or quotes? Export the ids again, as text."
            )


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
    email = _email(log.table)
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
