"""The small integers that stand for logs, arms and fates in the reduction, and its SQL phrases."""

from collections.abc import Iterable
from enum import IntEnum

LOGS = ("assignments", "impressions", "clicks", "conversions")
ASSIGNMENT, IMPRESSION, CLICK, CONVERSION = range(len(LOGS))

# An arm's code is its position, the control's being 0. These three come after any real arm.
ARM_BITS = 6
OTHER_ARM, ANY_TREATMENT, UNREAD = 61, 62, 63

# What is known of a user at entry, or by then.
CELL = ("arm", "entry_day", "segment", "exposed", "known_band")
# What an impression adds to each of the counts' costs.
COSTS = {"spend": "cost", "ads_shown": "CAST(1 AS DOUBLE)"}


class Part(IntEnum):
    """The kinds of row in the result."""

    USERS = 0  # every user, by what was known at entry
    OUTCOMES = 1  # those of them who clicked or converted
    EVENTS = 2  # every row of every log
    SHOWN = 3  # with a window, the impressions, by whether they lie inside one
    END = 4  # the last event's time, where it is asked for first


class Fate(IntEnum):
    """What became of a user or an event. Events up to BEFORE_ENTRY tell something of their user."""

    KEPT = 0
    NO_VALUE = 1
    ITEM = 2  # an order's further row, which adds only its value
    REFUND = 3
    BEFORE_ENTRY = 4
    NO_ID = 5
    UNREADABLE = 6
    UNMATCHED = 7
    OTHER_ARM = 8
    BORN_LATE = 9
    UNFINISHED = 10
    USER_LEFT_OUT = 11
    CANCELLED = 12
    REPEATED = 13
    ORDER_OF_ANOTHER = 14
    ON_ENTRY_DAY = 15
    AFTER_WINDOW = 16
    DROPPED = 20  # plus the number, from 1, of the log's first condition that it fails


def select(source: str, *columns: str) -> str:
    return "  SELECT " + ",\n    ".join(columns) + f"\n  FROM {source}"


def union(selects: Iterable[str]) -> str:
    return "\n  UNION ALL\n".join(selects)


def first_fate(cases: Iterable[tuple[str, Fate]], number: str = "dropped") -> str:
    """`number` is the column that says which condition dropped a row."""
    whens = ""
    for when, fate in cases:
        code = f"{fate:d} + {number}" if fate is Fate.DROPPED else f"{fate:d}"
        whens += f"\n      WHEN {when} THEN {code} /* {fate.name} */"
    return f"CASE{whens}\n      ELSE {Fate.KEPT:d} END"


def flag(condition: str) -> str:
    return f"CASE WHEN {condition} THEN 1 ELSE 0 END"
