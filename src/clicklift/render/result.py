"""The displays and exports that every result has."""

import json
from abc import ABC, abstractmethod
from typing import Any

from clicklift.files import StrPath, replacing
from clicklift.render.document import Document
from clicklift.render.plain import SCHEMA, plain
from clicklift.render.terminal import for_stdout
from clicklift.values.checks import Check


class Result(ABC):
    """Subclasses are frozen dataclasses, with `repr=False`, whose fields are the JSON's keys."""

    checks: tuple[Check, ...]

    @abstractmethod
    def document(self) -> Document:
        """Describe this result for display."""

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {"schema": SCHEMA, **plain(self)}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def save(self, path: StrPath, *, command: str | None = None) -> None:
        """Write the format that the file's ending names. A report quotes `command`."""
        with replacing(path) as scratch:
            scratch.write_text(self.to_json() + "\n", encoding="utf-8")

    def __repr__(self) -> str:
        return for_stdout(self.document())
