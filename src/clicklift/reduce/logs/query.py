"""The reduction from logs to counts, written once in SQL that every engine runs.

The logs of entries become a row for each user, and those are counted. Clicks and conversions are
joined to their users apart, so a user who has none costs nothing more.
"""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from clicklift.data.cells import MAX_CELLS
from clicklift.engines.base import Engine, Fetched, Reuse, Step
from clicklift.parse.times import DAY
from clicklift.reduce.logs.codes import CELL, COSTS, IMPRESSION, Fate, Part, select
from clicklift.reduce.logs.entries import FLAGS, Entries
from clicklift.reduce.logs.events import events, judged_events, with_constants
from clicklift.reduce.logs.groupings import Grouping, as_they_are, repeated, together
from clicklift.reduce.logs.outcomes import active_users, outcomes
from clicklift.reduce.logs.rules import Reading, Rules

_TALLY = ("log", "metric", "arm", "fate", "n", "first_time", "last_time", "copies", "doubtful")
_TELLING = f"fate <= {Fate.BEFORE_ENTRY:d}"


class _Rows(NamedTuple):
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


def _counted(entries: Entries) -> tuple[list[Step], list[_Rows]]:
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
            rows.append(_Rows(part, steps[-1].name, grouping.columns))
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
    return steps, [_Rows("serves", "parts", last.columns.keys() - {"serves"})]


def _shown(entries: Entries) -> tuple[Step, _Rows]:
    """Count each impression under its user's arm, and keep it if it comes before a counted
    user's window closes. Spend is charged by that share.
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
    fate = f"CASE WHEN t < closes THEN {Fate.KEPT:d} ELSE {Fate.AFTER_WINDOW:d} END"
    shown = Grouping(
        {"arm": "coalesce(own, arm)", "fate": fate, **as_they_are(cell)},
        {"n": "count(*)", **{name: f"sum({COSTS[name]})" for name in reading.costs}},
    )
    step = Step("shown_part", shown.of(f"{rows} LEFT JOIN {windows} ON id = who"))
    return step, _Rows(Part.SHOWN, step.name, shown.columns)


def _result(parts: Sequence[_Rows], names: Sequence[str]) -> str:
    """The kinds of row have 0 in each other's columns."""
    selects = []
    for part, step, columns in parts:
        own = [f"{f'coalesce({name}, 0)' if name in columns else 0} AS {name}" for name in names]
        selects.append(f"SELECT {part} AS part, {', '.join(own)} FROM {step}")
    return "\nUNION ALL ".join(selects) + f"\nLIMIT {MAX_CELLS + 1}"


def reduced(engine: Engine, reading: Reading, rules: Rules) -> tuple[Fetched, str]:
    """Run the reduction, and return its rows and its SQL."""
    entries = Entries(engine, reading, rules)
    early = [*events(reading), *entries.people()]
    counting, parts = _counted(entries)
    late = [*entries.users(), *judged_events(entries), *counting]
    if rules.window and reading.counts_ads:
        step, rows = _shown(entries)
        late, parts = [*late, step], [*parts, rows]
    tally = _Rows(Part.EVENTS, "entry_events", [*_TALLY, *entries.stamps])
    names = sorted({*CELL, *FLAGS, *chain(*(rows.columns for rows in (tally, *parts)))} - {"day"})
    if rules.open_ended:
        source = f"{with_constants(reading, 'merged_events')} WHERE metric = 0"
        early.append(Step("last_event", select(source, "max(logged) AS last_time")))
        if engine.repeats_steps:
            return _in_two_queries(engine, early, late, [tally], parts, names)
        times = "SELECT last_time FROM entry_events UNION ALL SELECT last_time FROM last_event"
        horizon = select(f"({times}) AS times", "max(last_time) AS data_end")
        early.append(Step("horizon", horizon, Reuse.KEPT))
    query = _result([tally, *parts], names), [*early, *late]
    return engine.fetch(*query), engine.script(*query)


def _in_two_queries(
    engine: Engine,
    early: Sequence[Step],
    late: Sequence[Step],
    tallies: Sequence[_Rows],
    parts: Sequence[_Rows],
    names: Sequence[str],
) -> tuple[Fetched, str]:
    """Tally the logs first, so that the end of the data is a constant, and costs no more reads."""
    first = _result([*tallies, _Rows(Part.END, "last_event", ["last_time"])], names), early
    tallied = engine.fetch(*first)
    horizon = Step("horizon", f"SELECT CAST({tallied['last_time'].max()} AS BIGINT) AS data_end")
    second = _result(parts, names), [*early, horizon, *late]
    counted = engine.fetch(*second)
    found = {name: np.r_[tallied[name], counted[name]] for name in tallied}
    return found, f"{engine.script(*first)}\n{engine.script(*second)}"
