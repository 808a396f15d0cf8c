"""Options that name one of a few things."""

from collections.abc import Collection
from typing import Any

from clicklift.errors import InputError, did_you_mean


def choice(value: Any, name: str, choices: Collection[str]) -> str:
    """Return a value that is one of the choices."""
    if not isinstance(value, str) or value not in choices:
        hint = did_you_mean(str(value), choices)
        raise InputError(f"{name} is {value!r}. Use one of {', '.join(choices)}.{hint}")
    return value
