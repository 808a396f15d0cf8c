"""Delta, Iceberg and Hudi tables, whose folders also hold files that are no longer in them."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from clicklift.engines.local import LocalEngine
from clicklift.errors import InputError

_RECORDS = {
    "a Delta table": "_delta_log/*.json",
    "a Hudi table": ".hoodie/hoodie.properties",
    "an Iceberg table": "metadata/*.metadata.json",
}


def _refusal(table: object, kind: str) -> InputError:
    return InputError(
        f"{table} is {kind}, and its files may hold rows that were deleted or replaced. "
        "Read it with its own library and pass the frame, or export it as Parquet."
    )


def _delta_files(root: Path) -> set[Path]:
    """Replay a Delta table's log, and return the files of its latest version."""
    commits = sorted(root.glob(f"_delta_log/{'[0-9]' * 20}.json"))
    if not commits or int(commits[-1].stem) != len(commits) - 1:
        raise _refusal(root, "a Delta table whose log lacks its early commits")
    live: dict[str, Any] = {}
    settings: dict[str, str] = {}
    try:
        for commit in commits:
            actions = list(map(json.loads, commit.read_bytes().strip().splitlines()))
            for action in actions:
                settings = action.get("metaData", {}).get("configuration", settings) or {}
                live.pop(action.get("remove", {}).get("path"), None)
            live |= {action["add"]["path"]: action["add"] for action in actions if "add" in action}
    except (ValueError, KeyError, AttributeError) as error:
        raise _refusal(root, "a Delta table whose log is damaged") from error
    if settings.get("delta.columnMapping.mode", "none") != "none":
        raise _refusal(root, "a Delta table with column mapping")
    if any(added.get("deletionVector") for added in live.values()):
        raise _refusal(root, "a Delta table with deletion vectors")
    files = {root / unquote(path) for path in live}
    if absent := sorted(file for file in files if not file.is_file()):
        raise InputError(f"The log of the Delta table {root} lists {absent[0]}, which is missing.")
    return files


def refuse_remote_lake(engine: LocalEngine, address: str) -> None:
    """Look for a table's own records above the address's first pattern, partition or data."""
    root = re.sub(r"(/[^/]*[*?{=\[].*|/data)*/*$", "", address, count=1)
    for kind, pattern in _RECORDS.items():
        if engine.list_address(f"{root}/{pattern}"):
            raise _refusal(root, kind)


def current(files: Sequence[Path]) -> list[Path]:
    """Leave out the files that a Delta table has dropped, however they were named."""
    folders = {folder: folder.resolve() for folder in {file.parent for file in files}}
    places = {file: folders[file.parent] / file.name for file in files}
    for root in {root for folder in folders.values() for root in (folder, *folder.parents)}:
        if (root / ".hoodie").is_dir():
            raise _refusal(root, "a Hudi table")
        if root.name in ("data", "metadata") and any(root.parent.glob("metadata/*.metadata.json")):
            raise _refusal(root.parent, "an Iceberg table")
        if (root / "_delta_log").is_dir():
            live = _delta_files(root)
            places = {f: at for f, at in places.items() if at in live or root not in at.parents}
    return list(places)
