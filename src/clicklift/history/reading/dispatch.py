"""From whatever the caller has to a list of tests."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any

from clicklift.data.counts import Counts
from clicklift.data.options import flag_name
from clicklift.errors import InputError
from clicklift.history.reading.columns import is_table_of_tests
from clicklift.history.reading.entry import MAX_TESTS, Entry
from clicklift.history.reading.table import read_table, refuse_too_many
from clicklift.parse.headers import quoted
from clicklift.reduce.logs.options import LOG_NAMES
from clicklift.reduce.users.form import header_test
from clicklift.render.result import Result
from clicklift.sources.opening import open_rows
from clicklift.sources.paths import expand, is_address, named_paths

_FOR_ANY_TABLE = ("sheet", "date_order", "where")


def _files(names: Sequence[str]) -> list[Path]:
    """Unlike the parts of one table, a file that is named twice would be a test counted twice."""
    files: dict[Path, Path] = {}
    for path in (path for name in names for path in expand([name])):
        if path.resolve() in files:
            raise InputError(f"{path} is given twice. Give each result or table once.")
        files[path.resolve()] = path
    return list(files.values())


def _refuse_options(reading: Mapping[str, Any], allowed: Sequence[str] = ()) -> None:
    for name in reading:
        if name not in allowed:
            raise InputError(f"{flag_name(name)} is for a user table or logs. Leave it out.")


def _objects(data: Any) -> dict[str, Counts | Result] | None:
    """Return results or counts by name, if that is what the data are."""
    if isinstance(data, Counts | Result):
        data = [data]
    if isinstance(data, list | tuple):
        data = {f"test {number}": one for number, one in enumerate(data, 1)}
    if isinstance(data, Mapping) and all(isinstance(x, Counts | Result) for x in data.values()):
        return {str(name): one for name, one in data.items()}
    return None


def _may_list_tests(source: Any) -> bool:
    """Look at a frame or at Parquet, whose rows may be too many to fetch. Text is judged later."""
    if isinstance(source, Mapping) or hasattr(source, "iloc"):
        name, header = "the frame", list(map(str, source))
        rows = max((len(one) for _, one in source.items() if isinstance(one, Sized)), default=0)
    elif (names := named_paths(source)) and not any(
        name.lower().endswith(".parquet") or is_address(name) for name in names
    ):
        return True
    else:
        from clicklift.engines.connect import connect
        from clicklift.sources.opening import open_table

        with connect(sources=[source]) as engine:
            table = open_table(engine, source, is_table_of_tests)
            [(rows,)] = engine.rows(f"SELECT count(*) AS n FROM {table.head().sql}")
            name, header = table.name, table.header
    if lists_tests := is_table_of_tests(header):
        refuse_too_many(name, rows)
    return lists_tests


def _tables(source: Any, by: str | None, reading: Mapping[str, Any]) -> Iterator[Entry]:
    """Read tables of tests, or else a user table."""
    if _may_list_tests(source):
        has_users = header_test(reading)
        parts = open_rows(
            source, lambda row: is_table_of_tests(row) or has_users(row), reading.get("sheet")
        )
        for number, rows in enumerate(parts):
            if not number and not is_table_of_tests(rows.header) and has_users(rows.header):
                break
            _refuse_options(reading, _FOR_ANY_TABLE)
            yield from read_table(rows, by, reading)
        else:
            return
    from clicklift.history.reading.experiments import read_experiments

    yield from read_experiments(source, by, reading)


def _read(data: Any, by: str | None, reading: Mapping[str, Any]) -> Iterator[Entry]:
    if any(name in reading for name in LOG_NAMES) or (reading.get("database") is not None and data):
        from clicklift.history.reading.experiments import read_experiments

        yield from read_experiments(data, by, reading)
    elif data is None:
        raise InputError(
            "There is nothing to review. Give a table of tests, saved results, a user table, or "
            "logs. To try it out: clicklift simulate tests -o tests.csv"
        )
    elif (objects := _objects(data)) is not None:
        from clicklift.history.reading.analyzed import from_objects

        _refuse_options({**reading, **({} if by is None else {"by": by})})
        yield from from_objects(objects)
    elif (names := named_paths(data)) is None or any(map(is_address, names)):
        yield from _tables(data, by, reading)
    else:
        files = _files(names)
        saved = [path for path in files if path.suffix.lower() == ".json"]
        if tables := [path for path in files if path.suffix.lower() != ".json"]:
            yield from _tables(tables, by, reading)
        else:
            _refuse_options(reading)
        if saved:
            from clicklift.history.reading.analyzed import from_files

            yield from from_files(saved, by)


def read_entries(data: Any, by: str | None, reading: Mapping[str, Any]) -> list[Entry]:
    tests: dict[str, Entry] = {}
    for test in _read(data, by, reading):
        if (first := tests.setdefault(test.name.casefold(), test)) is not test:
            raise InputError(
                f"{test.place}: the name {quoted(test.name)} is also that of {first.place}. Keep "
                "one row for each test, its last. Arms of one test need a name each."
            )
        if len(tests) > MAX_TESTS:
            raise InputError(f"{test.place}: a review holds at most {MAX_TESTS:,} tests.")
    return list(tests.values())
