"""The one way in. Any source opens as a table in an engine, or as rows in memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from clicklift.engines.base import Engine
from clicklift.engines.columns import Column, Kind, columns_of
from clicklift.engines.connect import connect
from clicklift.engines.local import Csv, LocalEngine, Malformed, Scan
from clicklift.engines.progress import progress
from clicklift.errors import InputError
from clicklift.parse.layout import IsHeader, column_keys, require_narrow, require_same_columns
from clicklift.sources.formats import File, files_of
from clicklift.sources.frames import frame_rows, restore_midnights
from clicklift.sources.json_lines import as_parquet
from clicklift.sources.paths import is_address, named_paths, remote_files
from clicklift.sources.rows import Rows
from clicklift.sources.scanning import check, scannable
from clicklift.sources.tables import Table
from clicklift.sources.text import TextFile
from clicklift.sources.union import folder_keys, union_view
from clicklift.sources.warehouses import warehouse_table
from clicklift.sources.workbook import read_workbook

MAX_QUERIED_CELLS = 10_000_000  # in memory
_MOST_UNNAMED = 100  # columns after the last that has a name
_QUERIED = ("Parquet", "JSON")  # only an engine reads these

DefaultHeader = Callable[[list[str]], list[str] | None]


def open_table(
    engine: Engine,
    source: Any,
    is_header: IsHeader,
    view: str = "source",
    *,
    sheet: str | None = None,
    default_header: DefaultHeader = lambda row: None,
) -> Table:
    """Open paths, patterns, folders or a frame. Text files give text columns, never guessed types.

    `is_header` tells the header from title rows, and `view` is the table's name in SQL. Where the
    row that was found is data, `default_header` returns the names that its file lacks.
    """
    if isinstance(source, Table):
        return source
    if not isinstance(engine, LocalEngine):
        return warehouse_table(engine, source, view)
    names = named_paths(source)
    if names is None:
        return _frame_table(engine, source, view)
    name = names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"
    if any(map(is_address, names)):
        if len(names) > 1:
            raise InputError(f"{name}: give one address, with a pattern if need be.")
        scan = engine.scan_addresses(remote_files(engine, name))
        return _typed_table(engine, view, name, [scan], folder_keys(scan.files))
    files = files_of(names, engine.exits)
    if typed := next((file for file in files if file.format in _QUERIED), None):
        for other in (file for file in files if file.format != typed.format):
            raise InputError(
                f"{typed.name} is {typed.format} and {other.name} is not. Give one kind of file."
            )
        return _parquet_table(engine, view, name, _as_parquet(engine, files))
    parts = [_file_rows(file, is_header, sheet) for file in files]
    for part in parts:
        restore_midnights(part.cells)
        if header := default_header(part.header):
            part.supply_header(header)
    return _text_table(engine, view, name, parts, saved=True)


def _frame_table(engine: LocalEngine, source: Any, view: str) -> Table:
    name = f"The {view.removesuffix('_table')} table"
    if isinstance(source, Mapping):
        return _text_table(engine, view, name, [frame_rows(name, source)], saved=False)
    return _typed_table(engine, view, name, [engine.scan_frame(source)])


def open_rows(source: Any, is_header: IsHeader, sheet: str | None = None) -> Iterator[Rows]:
    """Open each file of a small source, such as a report. Text needs no engine."""
    for rows in _parts(source, is_header, sheet):
        rows.lenient = True
        yield rows


def _parts(source: Any, is_header: IsHeader, sheet: str | None) -> Iterator[Rows]:
    names = named_paths(source)
    if names is None:
        yield frame_rows("the frame", source)
        return
    for address in filter(is_address, names):
        raise InputError(f"{address} is not on this machine. Download it.")
    with ExitStack() as exits:
        for file in files_of(names, exits):
            if sheet is not None and file.format != "workbook":
                raise InputError(f"--sheet is for .xlsx workbooks, and {file.name} is not one.")
            if file.format in _QUERIED:
                yield _queried_rows(file)
            else:
                yield _file_rows(file, is_header, sheet)


def _file_rows(file: File, is_header: IsHeader, sheet: str | None) -> Rows:
    if file.format == "workbook":
        rows = read_workbook(file.name, file.path, is_header, sheet)
    else:
        rows = TextFile(file.name, file.path, is_header)
    rows.header_is_sure = len(rows.header) > 1 or is_header(rows.header)
    return rows


def _as_parquet(engine: LocalEngine, files: Sequence[File]) -> Mapping[str, Path]:
    paths = {file.name: file.path for file in files}
    return as_parquet(engine, paths) if files[0].format == "JSON" else paths


def _queried_rows(file: File) -> Rows:
    name = file.name
    with connect() as engine:
        table = _parquet_table(engine, "report", name, _as_parquet(engine, [file]))
        [(length,)] = engine.rows(f"SELECT count(*) AS n FROM {table.sql}")
        if length * len(table.columns) > MAX_QUERIED_CELLS:
            raise InputError(
                f"{name} has over {MAX_QUERIED_CELLS:,} cells. Export fewer columns or days."
            )
        texts = ", ".join(f"coalesce({c.text}, '') AS {c.sql}" for c in table.columns)
        cells = engine.rows(f"SELECT {texts} FROM {table.sql}")
    rows = Rows(name, table.header, list(map(list, cells)))
    rows.decimal_mark = "."
    return rows


def _typed_table(
    engine: LocalEngine, view: str, name: str, scans: Sequence[Scan], folders: Sequence[str] = ()
) -> Table:
    require_narrow(name, scans[0].columns)
    sql, columns = union_view(engine, view, scans, folders)

    def locate(column: Column, text: str) -> str | None:
        row = engine.first_row(sql, column.text, text)
        return f"{name}, row {row:,}" if row else None

    return Table(engine=engine, name=name, sql=sql, columns=columns, locate=locate)


def _parquet_table(engine: LocalEngine, view: str, name: str, files: Mapping[str, Path]) -> Table:
    scans = engine.scan_parquet(list(files.values()))
    table = _typed_table(engine, view, name, scans, folder_keys(list(files)))

    def locate(column: Column, text: str) -> str | None:
        for label, path in files.items():
            one = _parquet_table(engine, "suspect", label, {label: path})
            for same in (other for other in one.columns if other.name == column.name):
                if place := one.locate(same, text):
                    return place
        return None

    return replace(table, locate=locate) if len(files) > 1 else table


def _text_table(
    engine: LocalEngine, view: str, name: str, parts: Sequence[Rows], *, saved: bool
) -> Table:
    """Put rows of text under one view. Those that were `saved` in a file are tidied."""
    require_narrow(parts[0].name, parts[0].header)
    require_same_columns({part.name: part.header for part in parts})
    columns = columns_of([Column(name, "", Kind.TEXT) for name in parts[0].header])
    by_key = dict(zip(column_keys(parts[0].header), columns, strict=True))
    placed = [(part, [by_key[key] for key in column_keys(part.header)]) for part in parts]
    files: dict[Csv, list[Path]] = {}
    with progress("Checking"):
        for part, order in placed:
            csv, path = scannable(part, tuple(c.sql for c in order), engine, tidy=saved)
            files.setdefault(csv, []).append(path)
    engine.exits.enter_context(_naming_the_line(parts))
    # A spreadsheet may save all its 16,384 columns, and each would slow every query.
    named = max((n for n, column in enumerate(columns, 1) if column.name), default=0)
    columns = columns[: named + _MOST_UNNAMED]
    scans = []
    for csv, paths in files.items():
        scan = engine.scan_csv(csv, paths)
        found = {column.name: column.sql for column in scan.columns}
        scans.append(scan._replace(columns=[c._replace(sql=found[c.sql]) for c in columns]))
    # A lone text file is no partitioned table, wherever it lies.
    folders = folder_keys([part.name for part in parts]) if len(parts) > 1 else []
    sql, columns = union_view(engine, view, scans, folders)
    return Table(
        engine=engine,
        name=name,
        sql=sql,
        columns=columns,
        locate=partial(_locate, placed),
        untyped=saved,
        # Where semicolons or tabs part the cells, 1.234 may well be a thousand and more.
        decimal_mark="." if all(part.delimiter == "," for part in parts) else None,
    )


@contextmanager
def _naming_the_line(parts: Sequence[Rows]) -> Iterator[None]:
    """An engine that cannot parse a file knows only the line of its copy, if any."""
    try:
        yield
    except Malformed:
        for part in parts:
            check(part)
        raise


def _locate(placed: Sequence[tuple[Rows, list[Column]]], column: Column, text: str) -> str | None:
    wanted = text.strip()
    with progress("Finding the line"):
        for part, order in (one for one in placed if column in one[1]):  # or it is a folder's
            position = order.index(column)
            for line, cells in part.records(wanted):
                found = len(cells) > position and cells[position].strip() == wanted
                if found and "".join(cells).strip():
                    return part.place(line)
    return None
