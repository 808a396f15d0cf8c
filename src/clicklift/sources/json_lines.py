"""JSON Lines, or one array of objects, as Parquet of text that every engine reads alike."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from clicklift.engines.base import Engine
from clicklift.engines.local import LocalEngine
from clicklift.errors import InputError
from clicklift.sources.packing import is_packed, pieces

MAX_FIELDS = 5_000
MAX_DEPTH = 100
_LONG_FILE = 10**7  # bytes
_ONE_A_LINE = "Give one JSON object a line"

Keys = tuple[str, ...]


def _leaves(shape: Any, above: Keys = ()) -> Iterator[tuple[Keys, bool]]:
    """Yield each field, and whether it has a value."""
    if len(above) > MAX_DEPTH:
        raise RecursionError
    if isinstance(shape, dict):
        for key, value in shape.items():
            yield from _leaves(value, (*above, key))
    else:
        yield above, shape not in ("NULL", ["NULL"])  # PHP writes an empty object as []


def _find_leaves(engine: Engine, name: str, source: str, leaves: dict[Keys, bool]) -> None:
    try:
        for (shape,) in sorted(engine.rows(f"SELECT DISTINCT json_structure(json) FROM {source}")):
            for keys, filled in _leaves(json.loads(shape)):
                leaves[keys] = filled or leaves.get(keys, False)
    except InputError as error:
        near = "".join(f", near line {n}" for n in re.findall(r"in line (\d+)", str(error)))
        if "maximum_object_size" in str(error):
            raise InputError(f"{name} has an object of over 16 MB. {_ONE_A_LINE}.") from error
        raise InputError(f"{name} is not valid JSON{near}. Is it cut off?") from error
    except RecursionError:
        raise InputError(f"{name} nests over {MAX_DEPTH} deep. Is it a table?") from None
    if () in leaves or not 0 < len(leaves) <= MAX_FIELDS:
        raise InputError(
            f"{name} is not a table. {_ONE_A_LINE}, with at most {MAX_FIELDS:,} fields among "
            "them all."
        )


def _pointer(keys: Keys) -> str:
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)


def as_parquet(engine: LocalEngine, files: Mapping[str, Path]) -> dict[str, Path]:
    """Return each file's copy, with a column for every field that any row of any file has."""
    from clicklift.engines.duck import Duck

    with closing(Duck(engine.folder, engine.memory)) as duck:
        sources, leaves = {}, dict[Keys, bool]()
        for name, path in files.items():
            if is_packed(path):  # DuckDB would not notice that it is damaged
                with (plain := engine.scratch(".json")).open("wb") as stream:
                    stream.writelines(pieces(name, path))
                path = plain
            source = sources[name] = duck.json_objects(path)
            if path.stat().st_size > _LONG_FILE:  # with ids for keys, it is refused early
                _find_leaves(duck, name, f"(FROM {source} LIMIT {4 * MAX_FIELDS})", leaves)
            _find_leaves(duck, name, source, leaves)
        # An object is a leaf too where it is null. A plain value in its place must not be lost.
        objects = {keys[:depth] for keys in leaves for depth in range(len(keys))}
        fields = [keys for keys, filled in leaves.items() if filled or keys not in objects]
        pointers = ", ".join(duck.literal(_pointer(keys)) for keys in fields)
        columns = ", ".join(
            f"cells[{position}] AS {duck.identifier('.'.join(keys) or ' ')}"
            for position, keys in enumerate(fields, 1)
        )
        copies = {name: engine.scratch(".parquet", Path(name)) for name in files}
        for name, copy in copies.items():
            cells = f"SELECT json_extract_string(json, [{pointers}]) AS cells FROM {sources[name]}"
            duck.rows(f"COPY (SELECT {columns} FROM ({cells})) TO {duck.literal(str(copy))}")
    return copies
