"""DuckDB, the embedded engine. It always runs on a connection of its own."""

import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from clicklift.engines.base import Fetched, Reuse, Step
from clicklift.engines.columns import Column, Kind, typed_column
from clicklift.engines.dialects import DuckDialect
from clicklift.engines.frames import plain_pandas, with_known_types
from clicklift.engines.local import Csv, LocalEngine, Malformed, Scan
from clicklift.engines.progress import progress
from clicklift.errors import ClickliftError, InputError
from clicklift.parse.layout import MAX_LINE, require_narrow

# On one or two threads DuckDB groups in one large hash table. From three it works in partitions
# that fit the processor's cache, which takes a third less time even on two cores.
_LEAST_THREADS = 3
_POLL_SECONDS = 0.1

_PATH = "clicklift_path"
_UNREADABLE = (duckdb.InvalidInputException, duckdb.IOException, UnicodeDecodeError)
_KINDS = {
    "VARCHAR": Kind.TEXT,
    "BOOLEAN": Kind.BOOLEAN,
    "DATE": Kind.DATE,
    **dict.fromkeys(["FLOAT", "DOUBLE"], Kind.FLOAT),
    **dict.fromkeys(["TINYINT", "SMALLINT", "INTEGER", "BIGINT"], Kind.INTEGER),
    **dict.fromkeys(["UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT"], Kind.INTEGER),
    **dict.fromkeys(["TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"], Kind.LOCAL_TIME),
    **dict.fromkeys(["TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS"], Kind.INSTANT),
}

# Each Parquet field's name, physical type, logical type and number of children.
Schema = tuple[tuple[str, str | None, str, int | None], ...]


class _Stream:
    """A frame seen only as an Arrow stream, which needs no pyarrow and no shared connection."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__()


class Duck(DuckDialect, LocalEngine):
    def __init__(self, folder: Path, memory: int | None = None) -> None:
        super().__init__(folder, memory)
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            # Our joins put the small side on the right. A CSV's size would be guessed at 42 rows.
            "disabled_optimizers": "join_order,build_side_probe_side",
            "enable_external_file_cache": False,
            "temp_directory": str(folder / "spill"),
            # Typed by a sample, a late 0.6 in a column of whole numbers would be rounded.
            "pandas_analyze_sample": 2**40,
        }
        if memory is not None:
            settings["memory_limit"] = f"{memory}B"
        self.connection = duckdb.connect(config=settings)
        self.connection.execute(
            "SET TimeZone = 'UTC'; SET Calendar = 'gregorian';"
            "SET parquet_metadata_cache = true;"  # or each query parses a wide file's footer again
            "SET python_enable_replacements = false"
        )
        # Track progress, and leave drawing it to us. A notebook with no widgets refuses both.
        with suppress(duckdb.InvalidInputException):
            self.connection.execute("SET enable_progress_bar_print = false")
            self.connection.execute("SET enable_progress_bar = true")
        [(threads,)] = self.connection.execute("SELECT current_setting('threads')").fetchall()
        self.connection.execute(f"SET threads = {max(threads, _LEAST_THREADS)}")
        self._views: dict[str, str] = {}
        self._frames = 0

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Show progress, stop on Ctrl-C, and turn DuckDB's errors into ours."""
        try:
            with progress("Reading", self.connection.query_progress):
                yield
        except (KeyboardInterrupt, RuntimeError, duckdb.InterruptException) as error:
            if isinstance(error, RuntimeError) and "interrupted" not in str(error):
                raise
            self.connection.interrupt()
            raise KeyboardInterrupt from None
        except (duckdb.Error, MemoryError, UnicodeDecodeError) as error:
            raise _explained(error, self.folder) from error

    def fetch(self, sql: str, steps: Sequence[Step] = ()) -> Fetched:
        """DuckDB sees Ctrl-C only between tasks, and one task can be a whole scan. So the query
        runs on another thread, while this one stays free to interrupt it.
        """
        with self.running(), ThreadPoolExecutor(1) as pool:
            query = pool.submit(self._answer, sql, steps)
            try:
                while wait([query], _POLL_SECONDS).not_done:
                    pass
            finally:
                while not query.done():
                    self.connection.interrupt()
                    wait([query], _POLL_SECONDS)
            return query.result()

    def _answer(self, sql: str, steps: Sequence[Step]) -> Fetched:
        """One query runs its steps at once, which is quickest. Short of memory they must take
        turns, each writing a table that can spill.
        """
        run = self.connection.execute
        try:
            return run(_with(sql, steps)).fetchnumpy()
        except duckdb.OutOfMemoryException:
            if not steps:
                raise
        done: list[Step] = []
        run("BEGIN; SET preserve_insertion_order = false")
        try:
            for step in steps:
                if step.reuse is not Reuse.NONE:
                    run(f"CREATE TEMP TABLE kept_{step.name} AS {_with(step.sql, done)}")
                    step = Step(step.name, f"FROM kept_{step.name}")
                done.append(step)
            return run(_with(sql, done)).fetchnumpy()
        finally:
            run("ROLLBACK; RESET preserve_insertion_order")

    def script(self, sql: str, steps: Sequence[Step] = ()) -> str:
        return ";\n".join(["SET TimeZone = 'UTC'", *self._views.values(), _with(sql, steps)]) + ";"

    def view(self, name: str, select: str) -> str:
        self._views[name] = f"CREATE OR REPLACE VIEW {name} AS\n{select}"
        with self.running():
            self.connection.execute(self._views[name])
        return name

    def _leaves(self, fields: Iterable[tuple[str, Any]], above: str = "") -> Iterator[Column]:
        for name, kind in fields:
            sql = (
                f"struct_extract({above}, {self.literal(name)})" if above else self.identifier(name)
            )
            if kind.id == "struct" and kind.children and all(key for key, _ in kind.children):
                for leaf in self._leaves(kind.children, sql):
                    yield leaf._replace(name=f"{name}.{leaf.name}")
            elif name != _PATH:
                yield typed_column(name, sql, str(kind), _KINDS)

    def _scan(self, source: str, paths: Sequence[Path] = ()) -> Scan:
        with self.running():
            rows = self.connection.sql(f"FROM {source}")
            columns = list(self._leaves(zip(rows.columns, rows.types, strict=True)))
        return Scan(source, columns, list(map(str, paths)), _PATH)

    def _list(self, paths: Sequence[Path]) -> str:
        """DuckDB expands patterns itself, and would open r1.csv for r[1].csv."""
        return f"[{', '.join(self.literal(glob.escape(str(p.absolute()))) for p in paths)}]"

    def scan_csv(self, csv: Csv, paths: Sequence[Path]) -> Scan:
        types = ", ".join(f"'{name}': 'VARCHAR'" for name in csv.names)
        source = (
            f"read_csv({self._list(paths)}, auto_detect = false, header = true, "
            f"delim = {self.literal(csv.delimiter)}, quote = '\"', escape = '\"', "
            f"compression = '{'gzip' if csv.zipped else 'none'}', strict_mode = true, "
            f"max_line_size = {4 * MAX_LINE}, buffer_size = {16 * MAX_LINE}, "
            f"parallel = {str(not csv.multiline).lower()}, filename = '{_PATH}', "
            f"hive_partitioning = false, columns = {{{types}}})"
        )
        return Scan(source, [Column(name, name, Kind.TEXT) for name in csv.names], path=_PATH)

    def json_objects(self, path: Path) -> str:
        options = "format = 'auto', compression = 'none', hive_partitioning = false"
        return f"read_json_objects({self._list([path])}, {options})"

    def parquet_schemas(self, paths: Sequence[Path]) -> dict[Schema, list[Path]]:
        """Group files by their schema. An empty part may have any, and is left out."""
        given = {str(path.absolute()): path for path in paths}
        fields: dict[str, list[Any]] = {}
        with self.running():
            for file, *field in self.connection.execute(
                "SELECT file_name, name, type, concat(logical_type, converted_type), num_children "
                f"FROM parquet_schema({self._list(paths)})"
            ).fetchall():
                fields.setdefault(file, []).append(tuple(field))
        for file, found in fields.items():  # before a scan, which is slow to plan for so many
            require_narrow(str(given.get(file, file)), [one for one in found if not one[-1]])
        if len(set(map(tuple, fields.values()))) > 1:
            filled = f"SELECT file_name FROM parquet_file_metadata({self._list(paths)})"
            fields = {f: fields[f] for (f,) in self.rows(f"{filled} WHERE num_rows > 0")} or fields
        schemas: dict[Schema, list[Path]] = {}
        for file, path in given.items():
            if file in fields:
                schemas.setdefault(tuple(fields[file][1:]), []).append(path)
        return schemas

    def scan_parquet(self, paths: Sequence[Path]) -> list[Scan]:
        scans = []
        for schema, alike in self.parquet_schemas(paths).items():
            # A file's least and greatest values leave NaN out, and would prove that there is none.
            options = f"filename = '{_PATH}', hive_partitioning = false, can_have_nan = true"
            scan = self._scan(f"read_parquet({self._list(alike)}, {options})", alike)
            # Spark and Hive write instants as INT96, which DuckDB takes for times with no zone.
            instants = {name for name, stored, *_ in schema if stored == "INT96"}
            columns = [
                column._replace(kind=Kind.INSTANT)
                if column.kind is Kind.LOCAL_TIME and is_named(column, instants)
                else column
                for column in scan.columns
            ]
            scans.append(scan._replace(columns=columns))
        return scans

    def _register(self, frame: Any) -> str:
        self._frames += 1
        native = type(frame).__module__.startswith(("pandas", "pyarrow"))
        self.connection.register(f"frame_{self._frames}", frame if native else _Stream(frame))
        return f"frame_{self._frames}"

    def _is_known(self, frame: Any) -> bool:
        with suppress(duckdb.NotImplementedException):
            return bool(self._register(frame))
        return False

    def scan_frame(self, frame: Any) -> Scan:
        library = type(frame).__module__.partition(".")[0]
        if library == "polars" and hasattr(frame, "lazy"):
            frame = frame.lazy().collect()
            frame = frame.cast({n: str for n, kind in frame.schema.items() if str(kind) == "Null"})
        if library == "pandas":
            frame = plain_pandas(frame)
        elif not hasattr(frame, "__arrow_c_stream__") and library != "pyarrow":
            raise InputError(
                f"Cannot read a {type(frame).__name__}. Give a path, or a pandas, Polars, Arrow, "
                "DuckDB or Spark table."
            )
        in_memory = library in ("pandas", "polars") or hasattr(frame, "nbytes")
        with self.running():
            if in_memory and library != "pandas" and not self._is_known(frame):
                frame = with_known_types(frame, self._is_known)
            source = self._register(frame)
            if not in_memory:
                # A reader can be read only once, and a relation would run its query each time.
                self.connection.execute(f"CREATE TEMP TABLE {source}_rows AS FROM {source}")
                source += "_rows"
        return self._scan(source)

    def first_row(self, source: str, text: str, wanted: str) -> int | None:
        numbered = f"SELECT row_number() OVER () AS n, coalesce({text}, '') AS v FROM {source}"
        found = self.rows(f"SELECT n FROM ({numbered}) WHERE v = {self.literal(wanted)} LIMIT 1")
        return found[0][0] if found else None


def is_named(column: Column, fields: Collection[str]) -> bool:
    """Parquet lists a nested field by its last name alone."""
    return column.name in fields or column.name.rpartition(".")[2] in fields


def _explained(error: Exception, folder: Path) -> Exception:
    text = str(error)
    cause = text.partition("\n")[0][:400]
    if "max_temp_directory_size" in text or str(folder / "spill") in text:
        return ClickliftError(
            f"There is no room left in {folder.parent} for the engine's spill files. "
            "Free some, set TMPDIR to a larger disk, or raise --memory-limit."
        )
    if isinstance(error, duckdb.IOException) and re.search("(?i)not write|write failed", cause):
        number = re.search(r'"errno":"(\d+)"', text)
        return OSError(int(number[1]), os.strerror(int(number[1]))) if number else OSError(cause)
    if isinstance(error, duckdb.OutOfMemoryException | MemoryError):
        return ClickliftError("The engine ran out of memory. Raise --memory-limit.")
    if not isinstance(error, _UNREADABLE) and "Parallel CSV Reader" not in text:
        return ClickliftError(f"DuckDB could not finish: {cause}")
    file = next((line for line in text.splitlines() if line.startswith("  file = ")), "")
    kind = Malformed if re.search("CSV|(?i:gzip|unicode)", text) else InputError
    return kind(f"Cannot read the data: {cause}{file}. Is a file cut off or damaged?")


def _with(sql: str, steps: Sequence[Step]) -> str:
    parts = [
        f"{step.name} AS {'NOT ' * (step.reuse is Reuse.NONE)}MATERIALIZED (\n{step.sql}\n)"
        for step in steps
    ]
    return "WITH " + ",\n".join(parts) + "\n" + sql if parts else sql
