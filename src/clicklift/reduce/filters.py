"""--where and --experiment, as conditions in SQL. Their values are text, and never SQL."""

import csv
import datetime as dt
import re
import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple
from unicodedata import normalize

from clicklift.data.audit import AuditLine, Unit
from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError, did_you_mean
from clicklift.parse.headers import fold, listed, quoted
from clicklift.parse.words import NO, NULLS, YES
from clicklift.reduce.arms import ARM_NAMES, as_texts, label_key
from clicklift.reduce.privacy import may_be_personal
from clicklift.sources.looks import FEWEST_SHOWN
from clicklift.sources.tables import Table

EXPERIMENT_NAMES = (
    *(
        f"{test} {label}"
        for test in ("experiment", "test", "exp", "ab test", "study")
        for label in ("id", "name", "key")
    ),
    *("experiment", "ab test", "study", "test", "flag key", "feature flag"),
)
_WHERE = re.compile(r"([^<>]+?)\s*(!=|==?)(.*)", re.DOTALL)
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d\d?)?", re.ASCII)
_MOST_VALUES = 1_000


class Filter(NamedTuple):
    column: str
    values: Sequence[str]
    keeps: bool  # or else it drops the rows that have these values

    def __str__(self) -> str:
        return f"--where {self.column}{'=' if self.keeps else '!='}{','.join(self.values)}"


class Condition(NamedTuple):
    """One filter on one table. `sql` is true for the rows that stay, and never NULL."""

    rule: str  # in the audit. Only `where` should drop the arms evenly.
    flag: str  # as it was typed
    column: Column
    sql: str

    def line(self, unit: Unit, control: int, treatment: int, no_arm: int = 0) -> AuditLine:
        """Count what it dropped. The audit is sent on, so it omits values that may be people."""
        values = self.flag.count(",") + 1
        is_few = "!=" in self.flag and control + treatment + no_arm < FEWEST_SHOWN * values
        is_private = is_few or values > FEWEST_SHOWN or may_be_personal(self.column.name, self.flag)
        flag = f"--where on {quoted(self.column.name)}" if is_private else self.flag
        return AuditLine(self.rule, f"Left out by {flag}", unit, control, treatment, no_arm)


def filters_of(where: Any) -> list[Filter]:
    """Read `COLUMN=A,B` and `COLUMN!=A,B`, or a mapping from columns to the values to keep."""
    if isinstance(where, Mapping):
        return [Filter(str(name), as_texts(kept) or [""], True) for name, kept in where.items()]
    found = []
    for text in as_texts(where):
        if not (match := _WHERE.fullmatch(text.strip())):
            raise InputError(
                f"--where is {quoted(text)}. Give COLUMN=A,B to keep rows, or COLUMN!=A,B to drop "
                "them. The values are text: there is no < or >."
            )
        values = next(csv.reader([re.sub(r"[\r\n]", " ", match[3])], skipinitialspace=True))
        found.append(Filter(match[1], [v.strip() for v in values] or [""], match[2] != "!="))
    return found


def values_asked_for(column: Column, filters: Sequence[Filter]) -> set[str]:
    """Return the values that --where keeps by name, which the caller has thereby judged."""
    own = [one for one in filters if one.keeps and fold(one.column) == fold(column.name)]
    return {label_key(value) for one in own for value in one.values}


def has(table: Table, name: str) -> bool:
    return name in table.header or (bool(fold(name)) and fold(name) in map(fold, table.header))


def first_named(table: Table, given: object) -> str | None:
    """Where a flag is repeated for several inputs, each takes the first name that it has."""
    return next((name for name in as_texts(given) if has(table, name)), None)


def column_names(table: Table, given: object) -> list[str]:
    """Take one name or several. `a,b` names two columns, unless one column has that name."""
    return [
        name for one in as_texts(given) for name in ([one] if has(table, one) else one.split(","))
    ]


def ignored(column: Column, options: Mapping[str, Any]) -> bool:
    given = as_texts(options.get("ignore"))
    return fold(column.name) in {fold(part) for name in given for part in (name, *name.split(","))}


def without_ignored(table: Table, options: Mapping[str, Any]) -> Table:
    return replace(table, columns=[c for c in table.columns if not ignored(c, options)])


def require_ignored(table: Table, options: Mapping[str, Any]) -> None:
    for name in column_names(table, options.get("ignore")):
        table.require("--ignore", (), name)


def experiment_column(table: Table, options: Mapping[str, Any]) -> Column | None:
    """Return the column that says which test a row belongs to, if this table has one."""
    if (chosen := options.get("experiment_column")) is not None:
        return table.require("--experiment-column", (), chosen) if has(table, chosen) else None
    arm = fold(options.get("arm") or "")
    return table.find("--experiment-column", [n for n in EXPERIMENT_NAMES if fold(n) != arm])


def require_one_experiment(
    table: Table, column: Column, pairs: Collection[tuple[str, ...]], options: Mapping[str, Any]
) -> None:
    """Take the experiment column's and the arm column's texts. A test has at least two arms."""
    arms = Counter(test for test, _ in {tuple(map(label_key, pair)) for pair in pairs})
    tests = sorted({test.strip() for test, _ in pairs if arms[label_key(test)] > 1})
    keys = set(map(label_key, tests))
    is_flag = keys <= YES | NO and fold(column.name) == "test"  # marks test accounts
    settled = fold(column.name) in map(fold, as_texts(options.get("strata")))
    if len(keys) > 1 and not (is_flag or settled or ignored(column, options)):
        raise InputError(
            f"{table.name} holds several tests in {quoted(column.name)}: {listed(tests)}. Pick one "
            f"with --experiment, or give --strata {shlex.quote(column.name)} to pool them."
        )


def conditions(tables: Sequence[Table], options: Mapping[str, Any]) -> list[list[Condition]]:
    """Return each table's conditions. A filter applies to every table that has its column."""
    found: list[list[Condition]] = [[] for _ in tables]
    for rule, flag, chosen, columns in _applied(tables, options):
        tests = {place: _any_of(tables[place], c, chosen.values) for place, c in columns.items()}
        for value in chosen.values:
            _require_value([(tables[place], c) for place, c in columns.items()], value, flag)
        for place, test in tests.items():
            sql = test if chosen.keeps else f"(NOT {test})"
            found[place].append(Condition(rule, flag, columns[place], sql))
    return found


def first_failed(tests: Sequence[Condition]) -> str:
    """Return SQL for the number, from 1, of the first condition that drops a row, or else 0."""
    cases = " ".join(f"WHEN NOT {test.sql} THEN {n}" for n, test in enumerate(tests, 1))
    return f"CASE {cases} ELSE 0 END" if tests else "0"


def kept_rows(table: Table, tests: Sequence[Condition]) -> Table:
    kept = " AND ".join(test.sql for test in tests)
    return table.where(kept, [test.column for test in tests]) if tests else table


def within_experiment(table: Table, options: Mapping[str, Any]) -> tuple[Table, list[str]]:
    """Spare a warehouse the other tests' rows, and return a note that the audit lacks them."""
    if not table.engine.remote or options.get("experiment") is None:
        return table, []
    [tests] = conditions([table], {**options, "where": None})
    return kept_rows(table, tests), ["The rows that --experiment leaves out were not read."]


def _applied(
    tables: Sequence[Table], options: Mapping[str, Any]
) -> Iterator[tuple[str, str, Filter, dict[int, Column]]]:
    if (name := options.get("experiment")) is not None:
        columns = {n: c for n, t in enumerate(tables) if (c := experiment_column(t, options))}
        if not columns:
            tables[0].require(
                "--experiment-column", ["experiment"], options.get("experiment_column")
            )
        yield "experiment", f"--experiment {name}", Filter("", [str(name).strip()], True), columns
    planned = [*as_texts(options.get("strata")), *as_texts(options.get("entry_day"))]
    planned += as_texts(options.get("arm")) or ARM_NAMES[:2]
    for chosen in filters_of(options.get("where")):
        columns = {
            place: table.require("--where", (), chosen.column)
            for place, table in enumerate(tables)
            if has(table, chosen.column)
        }
        if not columns:
            names = list(dict.fromkeys(name for table in tables for name in table.header))
            raise InputError(
                f"{chosen}: there is no column {quoted(chosen.column)}."
                f"{did_you_mean(chosen.column, names)} The columns are {listed(names)}."
            )
        rule = "where_planned" if fold(chosen.column) in map(fold, planned) else "where"
        yield rule, str(chosen), chosen, columns


def _spellings(table: Table, column: Column, value: str) -> set[str]:
    """Return the texts that mean this value. 0 is also 0.0 and false, but 7 is not 007."""
    key = label_key(value)
    keys = {key, value.strip(), value.lower(), normalize("NFD", value.lower())}
    if key in YES | NO:
        seen = {label_key(text) for (text,) in table.glance().distinct([column], _MOST_VALUES)}
        if seen <= YES | NO | NULLS:  # elsewhere, `no` may be Norway
            keys |= YES if key in YES else NO
    for whole in [one for one in keys if re.fullmatch(r"-?\d+", one)]:
        keys |= {f"{whole}{mark}{zeros}" for mark in ".," for zeros in ("0", "00")}
    if re.fullmatch(r"\d{4}-\d\d-\d\d", key):
        is_typed = column.kind in (Kind.LOCAL_TIME, Kind.INSTANT)  # ClickHouse writes every digit
        fractions = ["", *[f".{'0' * digits}" for digits in (3, 6, 9)] * is_typed]
        keys |= {f"{key} 00:00:00{fraction}" for fraction in fractions}
    return keys | {"nan"} if not key and column.kind is Kind.FLOAT else keys


def _is_day(text: str) -> bool:
    with suppress(ValueError):
        return str(dt.date.fromisoformat(text)) == text
    return False


def _as_numbers(column: Column, keys: Sequence[str]) -> Iterator[str]:
    """Yield tests that a column has one of these numbers. As doubles, long ids would be alike."""
    numbers = list(filter(_NUMBER.fullmatch, keys))
    long = {key for key in numbers if "e" not in key and abs(float(key)) >= 2**53}
    if short := [key for key in numbers if key not in long]:
        yield f"TRY_CAST({column.text} AS DOUBLE) IN ({', '.join(short)})"
    yield from (f"{column.text} LIKE '{key}.0%'" for key in sorted(long) if "." not in key)


def _any_of(table: Table, column: Column, values: Sequence[str]) -> str:
    """A column is compared as it is wherever it can be, so that an engine skips partitions."""
    keys = sorted({key for value in values for key in _spellings(table, column, value)})
    numbers = ", ".join(key for key in keys if _NUMBER.fullmatch(key))
    if column.kind is Kind.INTEGER and numbers and "" not in keys:
        numbers = re.sub(r"\.0+\b", "", numbers)
        return f"({column.sql} IN ({numbers}) AND {column.sql} IS NOT NULL)"
    if column.kind is Kind.DATE and all(map(_is_day, values)):
        days = ", ".join(f"DATE '{value}'" for value in values)
        return f"({column.sql} IN ({days}) AND {column.sql} IS NOT NULL)"
    texts = ", ".join(f"lower({table.engine.literal(key)})" for key in keys)
    test = f"lower(trim(coalesce({column.text}, ''))) IN ({texts})"
    if column.kind in (Kind.FLOAT, Kind.OTHER):
        test += "".join(f" OR coalesce({one}, false)" for one in _as_numbers(column, keys))
    # That finds every spelling, but skips no partition. Naming the unwanted ones does.
    others = [x for x in table.partitions(column) if x.isascii() and x.strip().lower() not in keys]
    if others:
        unwanted = ", ".join(map(table.engine.literal, others))
        test += f" AND ({column.sql} NOT IN ({unwanted}) OR {column.sql} IS NULL)"
    return f"({test})"


def _require_value(places: Sequence[tuple[Table, Column]], value: str, flag: str) -> None:
    """A value that no row has is most likely mistyped. The search ends at the first that does."""
    for table, column in places:
        test = _any_of(table, column, [value])
        if table.has_row(test, [column]):
            return
    (table, column), rows = places[0], {}
    with suppress(InputError):  # a warehouse withholds ids
        rows = table.distinct([column], _MOST_VALUES)
    few = len(rows) <= FEWEST_SHOWN
    names = sorted(text for (text,), count in rows.items() if few or count >= FEWEST_SHOWN)
    raise InputError(
        f"{flag}: no row of {table.name} has {quoted(value)} in {quoted(column.name)}."
        + did_you_mean(value, names)
        + (f" Its values are {listed(names)}." if listed(names) else "")
    )
