"""Results as the dicts, lists and finite numbers of strict JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

SCHEMA = 1
_LONGEST_INDENTED = 200_000


def plain(value: Any) -> Any:
    """Convert a value. Dataclass fields marked `metadata={"json": False}` are left out."""
    if isinstance(value, float):
        return float(value) + 0.0 if math.isfinite(value) else None  # the sum clears a -0.0
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, np.generic | np.ndarray):
        return plain(value.tolist())
    if hasattr(value, "_fields"):
        return dict(zip(value._fields, map(plain, value), strict=True))
    if is_dataclass(value):
        names = [field.name for field in fields(value) if field.metadata.get("json", True)]
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, Sequence) else str(value)


def to_json(data: Mapping[str, Any]) -> str:
    """Write strict JSON, indented only while a person might read it, as that is much slower."""
    text = json.dumps(data, allow_nan=False, check_circular=False)
    return json.dumps(data, indent=2) if len(text) <= _LONGEST_INDENTED else text
