"""The rules that the caller chose, and how each log is to be read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple, Self

from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse import times
from clicklift.parse.dates import parse_time
from clicklift.reduce.arms import Arms, as_texts
from clicklift.reduce.logs.codes import CELL, CLICK, LOGS, select
from clicklift.reduce.logs.log import Log
from clicklift.reduce.logs.options import LogOptions, end_of
from clicklift.reduce.logs.orders import Orders
from clicklift.sources.ids import IdType
from clicklift.sources.instants import Clock


@dataclass(frozen=True, kw_only=True)
class Rules:
    window: int | None
    start: int | None
    end: int | None
    clock: Clock
    control_arm: str | None
    treatment_arms: Sequence[str]
    for_spend: bool = True  # or else what serves only to share out a spend is not counted
    # Set where stray dates were found.
    first_entry: int | None = None
    stray_end: bool = False

    @classmethod
    def of(cls, options: LogOptions) -> Self:
        zone = times.parse_zone(options.get("timezone") or "UTC")
        clock = Clock(zone, times.parse_order(options.get("date_order")))
        window, start, end = options.get("window"), options.get("start"), end_of(options)
        rules = cls(
            window=None if window is None else times.parse_duration(window),
            start=None if start is None else parse_time(start, "--start", *clock),
            end=None if end is None else parse_time(end, "--end", *clock),
            clock=clock,
            control_arm=next(iter(as_texts(options.get("control_arm"))), None),
            treatment_arms=as_texts(options.get("treatment_arm")),
        )
        if rules.start and rules.end and rules.end <= rules.start:
            raise InputError(f"The test's end ({end}) must be after --start ({start}).")
        if options.get("birth") is not None and start is None:
            raise InputError("--birth needs --start, to tell which cookies were born too late.")
        return rules

    @property
    def open_ended(self) -> bool:
        """Whether windows must finish by the latest event, which is yet to be found."""
        return self.window is not None and self.end is None


class Suspect(NamedTuple):
    """A way in which a row can be unreadable."""

    column: Column
    condition: str
    fix: str


@dataclass(frozen=True, kw_only=True)
class Rows:
    """SQL for one log's canonical columns, over `source`."""

    log: Log
    source: str
    id: str
    id_type: IdType
    time: str
    dates: bool
    columns: Mapping[str, str]
    suspects: Sequence[Suspect]
    skipped: Sequence[str] = ()  # in words, the rows that `source` leaves unread

    def select(self, id_type: IdType, others: Mapping[str, str]) -> str:
        """Select the id, the time and some other columns, each with its value if it is absent."""
        return select(
            self.source,
            f"{LOGS.index(self.log.name)} AS log, {self.id_type.cast(self.id, id_type)} AS id",
            f"{self.time} AS raw",
            *(f"{self.columns.get(name, absent)} AS {name}" for name, absent in others.items()),
        )

    def refuse_unreadable(self) -> None:
        somebody = f"NOT ({self.id_type.no_id(self.id)})"
        for column, condition, fix in self.suspects:
            self.log.kept.refuse_any(column, f"({condition}) AND {somebody}", fix)


def shared_type(logs: Iterable[Rows]) -> IdType:
    first, *others = {rows.id_type for rows in logs}
    return IdType.TEXT if others else first


class Reading(NamedTuple):
    logs: dict[str, Rows]  # the first is the one through which users enter
    arms: Arms
    traits: list[tuple[str, ...]]  # the values of the segments and strata, by code
    trimmed: bool
    orders: Orders
    for_spend: bool
    banded: bool = True  # whether groups are split by their revenue, and by that before entry

    @property
    def large(self) -> list[Rows]:
        return [rows for name, rows in self.logs.items() if name in LOGS[:CLICK]]

    @property
    def small(self) -> list[Rows]:
        return [rows for name, rows in self.logs.items() if name in LOGS[CLICK:]]

    @property
    def entry(self) -> Rows:
        return self.large[0]

    @property
    def exposure(self) -> bool:
        return len(self.large) == 2

    @property
    def filtered(self) -> bool:
        return any(rows.log.conditions for rows in self.large)

    @property
    def id_type(self) -> IdType:
        return shared_type(self.logs.values())

    @property
    def cell(self) -> list[str]:
        """Those of CELL that vary. Each key slows the grouping."""
        varies = True, True, self.traits, self.exposure, "x" in self.entry.columns
        return list(compress(CELL, varies))

    @property
    def counts_ads(self) -> bool:
        """Whether a spend is to be shared out by the impressions."""
        return self.for_spend and "impressions" in self.logs

    @property
    def costs(self) -> list[str]:
        """Those of COSTS to keep for each user. One arm with no segments has no spend to share."""
        shown = self.logs.get("impressions")
        if shown and "cost" in shown.columns:
            return ["spend", "ads_shown"]
        is_shared = self.traits or len(self.arms.names) > 2
        return ["ads_shown"] if self.counts_ads and is_shared else []

    @property
    def whole_days(self) -> bool:
        """Whether the order of events on the day of entry is unknown."""
        return self.entry.dates or self.logs["conversions"].dates
