"""From a path, a pattern or a folder to the files that it names."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path
from typing import Any

from clicklift.engines.local import LocalEngine
from clicklift.errors import InputError, did_you_mean
from clicklift.sources.lakes import current, refuse_remote_lake

STANDARD_INPUT = "-"
MAX_FILES = 200_000

# What warehouses and jobs leave beside their data, and what a job has not finished writing.
_MARKER = re.compile(
    r"_SUCCESS|_(common_)?metadata|_(committed|started)_.*|.*(\.crc|\.metadata|_\$folder\$)"
    r"|.*manifest(\.json)?|.*[-0-9a-f]{36}-manifest\.csv|.*\._COPYING_|~\$.*\.xls.|Thumbs\.db"
)
_NO_DATA = {"_temporary", "_delta_log", "_spark_metadata", "__MACOSX"}


def named_paths(source: Any) -> list[str] | None:
    """Return the paths or patterns that a source consists of, or None for a frame."""
    parts = source if isinstance(source, list | tuple) else [source]
    if parts and all(isinstance(part, str | os.PathLike) for part in parts):
        return [os.fspath(part) for part in parts]
    return None


def is_address(name: str) -> bool:
    return "://" in name


def _is_hidden(name: str) -> bool:
    """As in Hadoop, _date=2026-03-02 is a partition."""
    return name[0] == "." or (name[0] == "_" and "=" not in name)


def _inside(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        if path.is_file() and not any(map(_is_hidden, path.relative_to(folder).parts)):
            yield path


def _is_meant(folder: Path, pattern: Path) -> bool:
    """A wildcard enters no hidden folder, unless it is itself written as _part*."""
    spelled = list(filter(_is_hidden, pattern.parts))
    hidden = filter(_is_hidden, folder.parts)
    return all(any(name == one or fnmatch(name, one) for one in spelled) for name in hidden)


def _is_data(file: Path) -> bool:
    return not _MARKER.fullmatch(file.name) and _NO_DATA.isdisjoint(file.parts)


def _matching(pattern: Path) -> Iterator[Path]:
    for match in map(Path, glob.iglob(str(pattern), recursive=True)):  # noqa: PTH207
        if _is_meant(match if match.is_dir() else match.parent, pattern):
            yield from _inside(match) if match.is_dir() else [match]


def remote_files(engine: LocalEngine, address: str) -> list[str]:
    files = engine.list_address(address)
    refuse_remote_lake(engine, address)
    files = [file for file in files if _is_data(Path(file))]
    if files := [file for file in files if _is_meant(Path(file).parent, Path(address))]:
        return files
    raise InputError(f"{address} matches no file. Check the folder and the pattern.")


def _expand(name: str) -> list[Path]:
    if name == STANDARD_INPUT:
        return [Path("/dev/stdin")]
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (an unknown ~user stays as typed)
    if name and os.path.exists(path):  # noqa: PTH110 (a name too long is no error)
        files = _inside(path) if path.is_dir() else iter([path])
    elif glob.escape(name) != name:
        files = _matching(path)
    else:
        beside = glob.glob("*", root_dir=path.parent)  # noqa: PTH207
        raise InputError(f"There is no file {name}.{did_you_mean(path.name, beside)}")
    found = sorted(islice(files, MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise InputError(f"{name} has over {MAX_FILES:,} files. Name fewer, or merge them.")
    if not found:
        raise InputError(f"{name} matches no file. Check the folder and the pattern.")
    return found


def expand(names: Sequence[str]) -> list[Path]:
    """Return each file once. A name that exists is never taken for a pattern."""
    files = [file for name in names if not is_address(name) for file in _expand(name)]
    files = list({file.resolve(): file for file in files}.values())
    # A shell may have expanded the pattern, so these are left out wherever there are others.
    live = current(list(filter(_is_data, files)) or files)
    if files and not live:
        raise InputError(f"{files[0]} is not in the latest version of its Delta table.")
    return live
