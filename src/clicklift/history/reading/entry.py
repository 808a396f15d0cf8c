"""A test or a campaign as it was given, whatever it was read from."""

import math
from typing import NamedTuple, Self

from clicklift.data.estimates import Estimate
from clicklift.data.history import PastCounts
from clicklift.lift.parts.effect import Day

MAX_TESTS = 20_000
UNKNOWN = math.nan


def has_odd_sizes(counts: PastCounts) -> bool:
    """Whether another test is unlikely to have arms of these sizes, by plan or by chance."""
    n0, n1 = counts[1::2]
    return bool(n0 % 10 and n1 % 10 and abs(n0 - n1) > 1 and n0 + n1 > 1_000)


class Own(NamedTuple):
    """A result's own figures."""

    lift: Estimate
    level: float
    always_valid: bool = False
    incremental_converters: Estimate | None = None
    incremental_revenue: Estimate | None = None


class Entry(NamedTuple):
    """A row has `counts`, and a result has `own` figures. With neither, there was no control."""

    name: str
    place: str  # starts a message
    counts: PastCounts | None = None
    own: Own | None = None
    # Converters and users of each arm as they were compared, and the treated that each stands for.
    compared: tuple[float, ...] | None = None
    treatment_converters: float = UNKNOWN
    clicker_converters: float = UNKNOWN
    attributed: float = UNKNOWN
    spend: float = UNKNOWN
    spend_unplaced: bool = False  # some unknown part of it had effects that were not measured
    value: float = UNKNOWN
    currency: str | None = None
    signs: tuple[str, ...] = ()  # of currencies, written on the figures
    start: str | None = None
    end: str | None = None
    group: str | None = None
    channel: str | None = None
    control: str | None = None  # its name, where the table names the controls
    metric: str | None = None
    randomized: bool = True
    failure: str | None = None
    # What shows that two results hold one test.
    arms: tuple[PastCounts, ...] = ()
    marks: tuple[object, ...] = ()  # each is the same at every look, and in few other tests
    daily: tuple[Day, ...] = ()

    @property
    def tested(self) -> bool:
        return self.counts is not None or self.own is not None

    def without_money(self) -> Self:
        own = self.own and self.own._replace(incremental_revenue=None)
        return self._replace(spend=UNKNOWN, value=UNKNOWN, own=own)
