"""What a reader needs to get the same result again."""

from clicklift.render.document import Document
from clicklift.render.text import clean
from clicklift.version import __version__

_LONGEST_COMMAND = 20_000  # a shell may have expanded a glob to thousands of files


def command_line(command: str) -> str:
    return clean(command, _LONGEST_COMMAND)


def _as_typed(value: object) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(_as_typed, value))
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def settings_of(document: Document) -> list[tuple[str, str]]:
    """List the version, and each option that has a value, by its keyword."""
    settings = {"version": f"clicklift {__version__}", **document.settings}
    return [
        (name, _as_typed(value))
        for name, value in settings.items()
        if value is not None and value is not False and str(value) not in ("", "()", "[]")
    ]
