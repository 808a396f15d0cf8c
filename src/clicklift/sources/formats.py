"""What each named file holds, as its content shows."""

import re
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from clicklift.errors import InputError
from clicklift.sources.packing import first_piece
from clicklift.sources.paths import expand

Format = Literal["Parquet", "JSON", "workbook", "text"]

_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*+\[?\s*+\{\s*+"')
# One worker's share, as Spark, Redshift, Snowflake, Hive and BigQuery name it.
_PART = re.compile(r"part-(\w-)?\d{5}|\d{4}_part_\d|^data_\d+_\d+_\d|^00\d{4}_\d|0{6}\d{6}")


class File(NamedTuple):
    name: str  # in messages
    path: Path
    format: Format
    empty: bool


def files_of(names: Sequence[str], exits: ExitStack) -> list[File]:
    """Return the files that hold data. An empty one among them may be an export that failed."""
    files = [_file(str(path), _rereadable(path, exits)) for path in expand(names)]
    filled = [file for file in files if not file.empty]
    folders = {file.path.parent for file in filled}
    for file in (file for file in files if filled and file.empty):
        # An unload leaves an empty part for each worker that had no rows.
        if not (_PART.search(file.path.name) and file.path.parent in folders):
            raise InputError(
                f"{file.name} is empty, and the other files are not. If its export failed, run "
                "it again. If there was nothing to export, delete the file."
            )
    return filled or files


def _rereadable(path: Path, exits: ExitStack) -> Path:
    """A pipe can be read only once, so it is copied."""
    if path.is_file() and str(path) != "/dev/stdin":
        return path
    try:
        copy = Path(exits.enter_context(TemporaryDirectory(prefix="clicklift-")), "piped")
        with path.open("rb") as pipe, copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    return copy


def _file(name: str, path: Path) -> File:
    start, ending = first_piece(name, path), path.suffix.lower()
    kind: Format = "JSON" if _JSON_START.match(start) else "text"
    if ending in {".zip", ".ods", ".numbers", ".pdf"}:
        raise InputError(f"Cannot read {name}. Unpack it or save it as .xlsx or CSV.")
    if ending == ".parquet" or start.startswith(b"PAR1"):
        kind = "Parquet"
    elif kind == "text" and (ending in {".xlsx", ".xlsm"} or start.startswith(b"PK\x03\x04")):
        kind = "workbook"
    elif start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"Cannot read {name}, an .xls workbook. Save it as .xlsx or CSV.")
    return File(name, path, kind, empty=not start.strip())
