"""The reduction's last steps, which count the users, their events and their impressions."""

from collections.abc import Collection
from typing import NamedTuple

from clicklift.engines.base import Engine, Step
from clicklift.parse.times import DAY
from clicklift.reduce.logs.codes import COSTS, Fate, Part, flag
from clicklift.reduce.logs.entries import Entries
from clicklift.reduce.logs.groupings import Grouping, as_they_are, repeated, together
from clicklift.reduce.logs.outcomes import active_users, outcomes

_TELLING = f"fate <= {Fate.BEFORE_ENTRY:d}"


class Origin(NamedTuple):
    """A step whose rows go into the result."""

    part: Part | str  # or the column that names each row's
    step: str
    columns: Collection[str]


Counting = tuple[list[Step], list[Origin]]


def _users(entries: Entries) -> Grouping:
    named = "x" in entries.reading.entry.columns
    return Grouping(
        as_they_are([*entries.reading.cell, *entries.flags]) | {"fate": "user_fate"},
        {
            "n": "count(*)",
            "first_time": "min(entry)",
            "last_time": "max(entry)",
            "others": "CAST(sum(others) AS BIGINT)" if entries.units else "0",
            "x": "sum(x)" if named else "0",
            "x_squared": "sum(x * x)" if named else "0",
            **{name: f"sum({name})" for name in entries.costs},
        },
    )


def _tally(engine: Engine) -> Grouping:
    return Grouping(
        as_they_are(["log", "metric", "arm", "fate"]) | {"day": engine.quotient("logged", DAY)},
        {
            "n": "CAST(sum(n) AS BIGINT)",
            "first_time": "min(logged)",
            "last_time": "max(logged)",
            "copies": "CAST(sum(n) - count(*) AS BIGINT)",
            "doubtful": "max(doubtful)",
        },
    )


def _shown(entries: Entries) -> Grouping:
    """Count each impression under its user's arm, and keep it if it comes before a counted
    user's window closes. Spend is charged by that share of those before the end.
    """
    reading, end = entries.reading, entries.rules.end
    inside = f"user_fate = {Fate.KEPT:d} AND shown_at < closes"
    keys = {
        "arm": f"CASE WHEN user_fate = {Fate.UNMATCHED:d} THEN shown_arm ELSE arm END",
        "fate": f"CASE WHEN {inside} THEN {Fate.KEPT:d} ELSE {Fate.AFTER_WINDOW:d} END",
        "after_end": flag(f"shown_at >= {end}") if end else "0",
        **as_they_are(reading.cell[1:] if reading.costs else []),
    }
    return Grouping(keys, {"n": "count(*)", **{n: f"sum({COSTS[n]})" for n in reading.costs}})


def _apart(entries: Entries, first: dict[Part, Grouping], summed: Grouping) -> Counting:
    """Each part has a step of its own."""
    own = ", ".join(f"{sql} AS {name}" for name, sql in entries.shown.items())
    ads = f"(SELECT id AS who, {own} FROM checked_rows) AS ads"
    users = "users ON who = id"
    if entries.units:
        users = "members ON who = member JOIN users ON member_of = id"
    sources = {
        Part.USERS: "users",
        Part.EVENTS: "judged_events",
        Part.OUTCOMES: "active_users",
        Part.SHOWN: f"{ads} JOIN {users} WHERE shown_at IS NOT NULL",
    }
    steps = [Step("active_users", first[Part.OUTCOMES].of(f"judged_events WHERE {_TELLING}"))]
    origins = []
    for part, grouping in (first | {Part.OUTCOMES: summed}).items():
        steps.append(Step(f"{part.name.lower()}_part", grouping.of(sources[part])))
        origins.append(Origin(part, steps[-1].name, grouping.columns))
    return steps, origins


def _in_one_pass(entries: Entries, first: dict[Part, Grouping], summed: Grouping) -> Counting:
    """Each use of the users would read the logs again, so the parts share their rows."""
    tests = {
        Part.USERS: " AND ".join(["log IS NULL", *entries.leads]),
        Part.EVENTS: "log IS NOT NULL",
        Part.OUTCOMES: f"log IS NOT NULL AND {_TELLING}",
        Part.SHOWN: "log IS NULL AND shown_at IS NOT NULL",
    }
    served = " OR ".join(f"(serves = {part:d} AND {tests[part]})" for part in first)
    source = f"{repeated('judged_events', 'serves', first)} WHERE {served}"
    last = together({part: one.again() for part, one in first.items()} | {Part.OUTCOMES: summed})
    steps = [Step("grouped", together(first).of(source)), Step("parts", last.of("grouped"))]
    return steps, [Origin("serves", "parts", last.columns.keys() - {"serves"})]


def counted(entries: Entries) -> Counting:
    """Count the users, their events, their outcomes and the impressions in their windows."""
    engine, reading = entries.engine, entries.reading
    first = {
        Part.USERS: _users(entries),
        Part.EVENTS: _tally(engine),
        Part.OUTCOMES: active_users(reading),
    }
    if entries.counts_shown:
        first[Part.SHOWN] = _shown(entries)
    form = _in_one_pass if engine.repeats_steps else _apart
    return form(entries, first, outcomes(engine, reading, entries.rules))
