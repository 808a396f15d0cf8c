"""The errors that users see. Each message gives the place, the value and the fix."""

import re
from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

_PASSWORD = re.compile(r"(://[^\s:/]*:)\S+(?=@)|([?&;](?:password|pwd|\w*token)=)[^\s&;']+", re.I)


def without_passwords(text: str) -> str:
    """A warehouse's URL may have been typed in the wrong place, and be quoted back."""
    return _PASSWORD.sub(r"\1\2***", text)


class ClickliftError(Exception):
    """Anything that clicklift refuses or cannot finish."""

    def __init__(self, message: str = "") -> None:
        super().__init__(without_passwords(message))


class InputError(ClickliftError, ValueError):
    """The data or an option cannot be used as given."""


def nearest(typed: str, choices: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    return next((by_folded[one] for one in get_close_matches(typed.casefold(), by_folded)), None)


def did_you_mean(typed: str, choices: Iterable[str]) -> str:
    """Return ` Did you mean 'x'?` for the nearest choice, or nothing."""
    found = nearest(typed, choices)
    return "" if found is None else f" Did you mean '{found}'?"


def import_extra(module: str, *, extra: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    package = module.partition(".")[0]
    if find_spec(package) is None:
        raise ClickliftError(
            f"This needs {package}. Install it with 'pip install {package}', "
            f"or install clicklift with its '{extra}' extra."
        )
    return import_module(module)
