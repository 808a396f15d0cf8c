"""What happened to the input on its way to counts."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from clicklift.data.checks import Check
from clicklift.data.plain import UNSAVED

Unit = Literal["users", "events"]
RULES_OF_TIME = "unfinished", "born_late"  # they leave users out after the filters have run


class AuditLine(NamedTuple):
    """How many users or events one rule touched."""

    rule: str  # a stable snake_case name
    description: str
    unit: Unit
    control: int
    treatment: int
    no_arm: int = 0

    @property
    def total(self) -> int:
        return self.control + self.treatment + self.no_arm


class Span(NamedTuple):
    """When a log's rows fall, or the users' windows, as ISO times in UTC."""

    name: str
    first: str
    last: str

    @property
    def times(self) -> tuple[dt.datetime, dt.datetime]:
        return dt.datetime.fromisoformat(self.first), dt.datetime.fromisoformat(self.last)


@dataclass(frozen=True, kw_only=True)
class Audit:
    """Aggregates only: no user id is ever kept here. A rule that touched nothing has no line."""

    lines: tuple[AuditLine, ...] = ()
    notes: tuple[str, ...] = ()  # what a reader should know about how the input was read
    logs: tuple[str, ...] = ()  # the logs that were read, if any
    spans: tuple[Span, ...] = ()
    unused_columns: tuple[str, ...] = ()
    # Checks that only the reading could make. A result lists them with its others.
    findings: tuple[Check, ...] = field(default=(), metadata=UNSAVED)
    sql: str = field(default="", repr=False, metadata=UNSAVED)

    def total(self, rule: str) -> int:
        return sum(line.total for line in self.lines if line.rule == rule)
