"""A saved result's file, as plain values."""

import json
import math
from os import PathLike
from pathlib import Path
from typing import Any

from clicklift.errors import InputError

MAX_MEGABYTES = 200
MAX_VALUES = 10_000_000
SAVE_AGAIN = "Run the command that saved it again."


def _finite(text: str) -> float | str:
    """No result holds NaN or 1e999. Left as text, they are refused under their key's name."""
    return value if math.isfinite(value := float(text)) else text


def _whole(text: str) -> int | str:
    return int(text) if len(text) < 100 else text


def read_json(path: str | PathLike[str], fix: str) -> Any:
    """`fix` says which file to give, where this one is no JSON."""
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_MEGABYTES * 10**6 + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_MEGABYTES * 10**6 or sum(map(content.count, b",[{")) > MAX_VALUES:
        raise InputError(
            f"{path} is too large for a saved result, which holds up to {MAX_MEGABYTES} MB and "
            f"{MAX_VALUES:,} values. {fix}"
        )
    try:
        return json.loads(content, parse_float=_finite, parse_int=_whole, parse_constant=_finite)
    except json.JSONDecodeError as error:
        if error.doc.lstrip().startswith("{"):
            raise InputError(
                f"{path}, line {error.lineno}: the JSON is cut off or damaged. {SAVE_AGAIN}"
            ) from None
    except (ValueError, RecursionError):
        pass
    raise InputError(f"{path} is not JSON. {fix}")
