"""What happened to the input on its way to counts."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class AuditLine(NamedTuple):
    """How many users or events one rule touched."""

    rule: str  # a stable snake_case name
    description: str
    unit: Literal["users", "events"]
    control: int
    treatment: int
    no_arm: int = 0


@dataclass(frozen=True, kw_only=True)
class Audit:
    """Aggregates only: no user id is ever kept here."""

    lines: tuple[AuditLine, ...] = ()
    notes: tuple[str, ...] = ()  # what a reader should know about how the input was read
    sql: str = field(default="", repr=False, metadata={"json": False})
