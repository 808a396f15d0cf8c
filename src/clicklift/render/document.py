"""What a result says, apart from how it looks. Every display is drawn from one Document."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from clicklift.data.checks import Check, Status
from clicklift.data.decision import Decision
from clicklift.render.charts import Chart
from clicklift.render.units import Unit, Value, percent
from clicklift.version import __version__


class Row(NamedTuple):
    """One figure. `key` is its dotted path in the JSON; a withheld value is None, with a note."""

    key: str
    label: str
    value: Value
    unit: Unit
    note: str = ""


class Column(NamedTuple):
    """One value an item. Estimates may also come as an (n, 3) array of median, low and high."""

    key: str
    label: str
    values: Any
    unit: Unit
    shown: bool = True  # if not, only CSV and pandas hold it


class Table(NamedTuple):
    """Items such as ads or segments. Displays show the first ones; CSV and pandas hold all."""

    key: str  # what the items are, in the plural
    columns: Sequence[Column]  # the first names the item
    order: Any = None  # positions of the items in display order, if not as given
    whole: bool = False  # not cut to its top, short of the limit on every display


@dataclass(frozen=True)
class Section:
    """A titled part of the answer. Charts are built only by the displays that draw them."""

    title: str
    rows: Sequence[Row] = ()
    table: Table | None = None
    notes: Sequence[str] = ()
    charts: Sequence[Callable[[], Chart]] = ()
    in_terminal: bool = True
    lead: str = ""  # the section's answer, in a sentence that a reader could repeat
    folded: bool = False  # for the analyst: closed in the report, and after the rest everywhere


@dataclass(frozen=True, kw_only=True)
class Document:
    """The answer and its main figures, then the sections in reading order, then the checks."""

    title: str
    verdict: str
    decision: Decision | None = None  # if there is one, it comes before the verdict
    subject: str | None = None  # the user's own title
    facts: Sequence[str] = ()  # a few words each: the dates, and what was counted
    checks: Sequence[Check]
    # Those that bear on the answer, in a lead's words. By default, every failure and warning.
    cautions: Sequence[Check] | None = None
    sections: Sequence[Section]
    headline: Sequence[Row] = ()  # the three or four rows that decide the verdict
    level: float | None = None  # of the intervals
    settings: Mapping[str, object] = field(default_factory=dict)  # the options that reproduce it
    records: Table | None = None  # what CSV and pandas hold, if not one line a figure

    def checks_that(self, *statuses: Status) -> list[Check]:
        """List the checks with these statuses, in the order of the statuses."""
        return [check for status in statuses for check in self.checks if check.status == status]

    @property
    def alerts(self) -> Sequence[Check]:
        """The checks that stand beside the answer."""
        return self.checks_that("fail", "warn") if self.cautions is None else self.cautions

    @property
    def answer(self) -> str:
        """The sentence that every display opens with."""
        if self.decision is None:
            return self.verdict
        return f"{self.decision.action.capitalize()}. {self.decision.reason}"

    @property
    def after_answer(self) -> list[str]:
        """The sentences that stand behind a decision."""
        if self.decision is None:
            return []
        verdict = "" if self.verdict in self.decision.reason else self.verdict
        return [sentence for sentence in (verdict, self.decision.next_step) if sentence]

    def parts(self, *, folded: bool) -> list[Section]:
        return [section for section in self.sections if section.folded == folded]

    def headline_apart_from(self, sections: Sequence[Section]) -> list[Row]:
        """List the headline rows that these sections do not repeat."""
        keys = {row.key for section in sections for row in section.rows}
        return [row for row in self.headline if row.key not in keys]

    def charts(self) -> list[Chart]:
        return [build() for section in self.sections for build in section.charts]

    @property
    def stated_settings(self) -> list[tuple[str, str]]:
        """The version, and each option that has a value: what gives the same result again."""
        settings = {"version": f"clicklift {__version__}", **self.settings}
        return [
            (name, _as_typed(value))
            for name, value in settings.items()
            if value is not None and value is not False and str(value) not in ("", "()", "[]")
        ]

    @property
    def level_note(self) -> str:
        if not self.level:
            return ""
        often = percent(self.level)
        return f"Ranges allow for chance: each holds the true figure about {often} of the time."


FOR_THE_ANALYST = "For the analyst"
STATUS_WORDS: Mapping[Status, str] = {
    "fail": "Failed",
    "warn": "Warning",
    "not_checked": "Not checked",
    "pass": "Passed",
}


def check_title(check: Check) -> str:
    return check.name.replace("_", " ")


def _as_typed(value: object) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(_as_typed, value))
    return f"{value:.15g}" if isinstance(value, float) else str(value)
