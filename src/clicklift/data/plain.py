"""Results to and from the dicts, lists and finite numbers of strict JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

SCHEMA = 1
UNSAVED = {"saved": False}  # a dataclass field's metadata, to keep it out of JSON
_LONGEST_INDENTED = 200_000
# JSON has one null for what is unbounded and what is unknown. `Annotated[..., math.inf]` marks a
# figure that can only be unbounded above, and `Annotated[..., FINITE]` figures that are never null.
FINITE = 0.0
MAY_BE_NULL = None  # undoes FINITE for a part
_NULL_ENDS = {"low": -math.inf, "high": math.inf}


class Mismatch(ValueError):
    """Stored data do not have the form of the class that should hold them."""


@cache
def _saved_fields(kind: Any) -> tuple[str, ...]:
    if is_dataclass(kind):
        return tuple(field.name for field in fields(kind) if field.metadata != UNSAVED)
    return getattr(kind, "_fields", ())


@cache
def _hints(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def plain(value: Any) -> Any:
    """Convert a value. A class with a form of its own has `to_plain` and `from_plain`."""
    if isinstance(value, float):
        return float(value) + 0.0 if math.isfinite(value) else None  # the sum clears a -0.0
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, np.generic | np.ndarray):
        return plain(value.tolist())
    if hasattr(value, "to_plain"):
        return value.to_plain()
    if names := _saved_fields(value.__class__):
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, Sequence) else str(value)


def from_plain(kind: Any, stored: Any, key: str = "", null: float | None = None) -> Any:
    """Undo `plain`, by the type hints of `kind`. A missing key takes its field's default."""
    if type(stored) is kind:
        return stored
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return from_plain(inner[0], stored, key, inner[1])
    if origin in (Union, UnionType):
        return None if stored is None and NoneType in inner else _any_of(inner, stored, key, null)
    if hasattr(origin or kind, "from_plain"):
        return (origin or kind).from_plain(stored, *inner)
    if isinstance(stored, dict) and _saved_fields(kind):
        return _record(kind, stored, key, null)
    if isinstance(stored, dict) and origin is dict:
        return {
            name: from_plain(inner[1], item, f"{key}.{name}", null) for name, item in stored.items()
        }
    if isinstance(stored, list) and origin in (list, tuple):
        return origin(from_plain(inner[0], item, key, null) for item in stored)
    if stored is None and kind is float and null != FINITE:
        return null or _NULL_ENDS.get(key.rpartition(".")[2], math.nan)
    if _is_instance(stored, kind):
        return stored
    raise Mismatch(f"'{key.removeprefix('.')}' is {json.dumps(stored, default=str)[:40]}")


def _is_instance(stored: Any, kind: Any) -> bool:
    if get_origin(kind) is Literal:
        return stored in get_args(kind)
    return kind in (Any, object) or (kind is float and type(stored) is int)


def _any_of(kinds: Sequence[Any], stored: Any, key: str, null: float | None) -> Any:
    kind, *others = (kind for kind in kinds if kind is not NoneType)
    try:
        return from_plain(kind, stored, key, null)
    except Mismatch:
        if not others:
            raise
        return _any_of(others, stored, key, null)


def _record(kind: Any, stored: dict[str, Any], key: str, null: float | None) -> Any:
    values = {
        name: from_plain(_hints(kind)[name], stored[name], f"{key}.{name}", null)
        for name in _saved_fields(kind)
        if name in stored
    }
    try:
        return kind(**values)
    except TypeError:
        missing = next(name for name in _saved_fields(kind) if name not in stored)
        raise Mismatch(f"'{f'{key}.{missing}'.removeprefix('.')}' is missing") from None


def to_json(data: Mapping[str, Any]) -> str:
    """Write strict JSON, indented only while a person might read it, as that is much slower."""
    text = json.dumps(data, allow_nan=False, check_circular=False)
    return json.dumps(data, indent=2) if len(text) <= _LONGEST_INDENTED else text
