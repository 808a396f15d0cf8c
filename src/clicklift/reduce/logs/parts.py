"""The reduction's last steps, which count the users, their events and their impressions."""

from collections.abc import Collection
from typing import NamedTuple

from clicklift.engines.base import Engine, Step
from clicklift.parse.times import DAY
from clicklift.reduce.logs.codes import COSTS, IMPRESSION, Fate, Part
from clicklift.reduce.logs.entries import Entries
from clicklift.reduce.logs.groupings import Grouping, as_they_are, repeated, together
from clicklift.reduce.logs.outcomes import active_users, outcomes

_TELLING = f"fate <= {Fate.BEFORE_ENTRY:d}"


class Origin(NamedTuple):
    """A step whose rows go into the result."""

    part: Part | str  # or the column that names each row's
    step: str
    columns: Collection[str]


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


def counted(entries: Entries) -> tuple[list[Step], list[Origin]]:
    """Count the users, their events and their outcomes."""
    engine, reading = entries.engine, entries.reading
    users, tally, active = _users(entries), _tally(engine), active_users(reading)
    summed = outcomes(engine, reading, entries.rules)
    if not engine.repeats_steps:
        parts = {
            Part.USERS: (users, "users"),
            Part.EVENTS: (tally, "judged_events"),
            Part.OUTCOMES: (summed, "active_users"),
        }
        steps = [Step("active_users", active.of(f"judged_events WHERE {_TELLING}"))]
        rows = []
        for part, (grouping, source) in parts.items():
            steps.append(Step(f"{part.name.lower()}_part", grouping.of(source)))
            rows.append(Origin(part, steps[-1].name, grouping.columns))
        return steps, rows
    # Each use of the users would read the logs again, so the three share one pass.
    first = {Part.USERS: users, Part.EVENTS: tally, Part.OUTCOMES: active}
    last = together({Part.USERS: users.again(), Part.EVENTS: tally.again(), Part.OUTCOMES: summed})
    source = (
        f"{repeated('judged_events', 'serves', first)} "
        f"WHERE CASE WHEN log IS NULL THEN serves = {Part.USERS:d} "
        f"ELSE serves = {Part.EVENTS:d} OR (serves = {Part.OUTCOMES:d} AND {_TELLING}) END"
    )
    steps = [Step("grouped", together(first).of(source)), Step("parts", last.of("grouped"))]
    return steps, [Origin("serves", "parts", last.columns.keys() - {"serves"})]


def shown_in_windows(entries: Entries) -> tuple[Step, Origin]:
    """Count each impression under its user's arm, and keep it if it comes before a counted
    user's window closes. Spend is charged by that share of those before the end.
    """
    reading = entries.reading
    users = "members JOIN users ON member_of = id" if entries.units else "users"
    cell = reading.cell[1:] if reading.costs else []
    listed = "".join(f", {name}" for name in cell)
    windows = (
        f"(SELECT {'member' if entries.units else 'id'} AS who, arm AS own{listed}, "
        f"CASE WHEN user_fate = {Fate.KEPT:d} THEN closes END AS closes FROM {users}) AS windows"
    )
    rows = f"checked_rows WHERE log = {IMPRESSION}" + " AND dropped = 0" * entries.filtered
    rows = f"(SELECT id, t, arm{', cost' * ('spend' in reading.costs)} FROM {rows}) AS shown"
    end = entries.rules.end
    late = f" WHEN t >= {end} THEN {Fate.UNFINISHED:d}" if end else ""
    fate = f"CASE WHEN t < closes THEN {Fate.KEPT:d}{late} ELSE {Fate.AFTER_WINDOW:d} END"
    shown = Grouping(
        {"arm": "coalesce(own, arm)", "fate": fate, **as_they_are(cell)},
        {"n": "count(*)", **{name: f"sum({COSTS[name]})" for name in reading.costs}},
    )
    step = Step("shown_part", shown.of(f"{rows} LEFT JOIN {windows} ON id = who"))
    return step, Origin(Part.SHOWN, step.name, shown.columns)
