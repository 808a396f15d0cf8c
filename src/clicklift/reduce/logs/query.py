"""The reduction from logs to counts, written once in SQL that every engine runs.

The logs of entries become a row for each user, and those are counted. Clicks and conversions are
joined to their users apart, so a user who has none costs nothing more.
"""

from collections.abc import Sequence
from itertools import chain

from clicklift.data.cells import MAX_CELLS
from clicklift.engines.base import Engine, Reuse, Step
from clicklift.parse.times import DAY
from clicklift.reduce.logs.codes import (
    CELL,
    COSTS,
    IMPRESSION,
    Fate,
    Part,
    select,
    union,
)
from clicklift.reduce.logs.entries import FLAGS, Entries
from clicklift.reduce.logs.events import events, judged_events, with_constants
from clicklift.reduce.logs.outcomes import active_users, outcome_columns, outcomes
from clicklift.reduce.logs.rules import Reading, Rules

_TALLY = ("log", "metric", "arm", "fate", "n", "first_time", "last_time", "copies", "doubtful")


def _columns(entries: Entries) -> dict[Part, Sequence[str]]:
    reading = entries.reading
    users = ("fate", *entries.flags, "n", "others", "first_time", "last_time", "x", "x_squared")
    return {
        Part.USERS: (*reading.cell, *users, *entries.costs),
        Part.OUTCOMES: outcome_columns(reading),
        Part.EVENTS: _TALLY,
        Part.SHOWN: ("arm", "fate", "n", *reading.costs, *(reading.cell if reading.costs else ())),
    }


def _shown(entries: Entries) -> str:
    """Count each impression under its user's arm, and keep it if it comes before a counted
    user's window closes. Spend is charged by that share.
    """
    reading = entries.reading
    users = "members JOIN users ON member_of = id" if entries.units else "users"
    cell = "".join(f", {name}" for name in reading.cell[1:] if reading.costs)
    windows = (
        f"(SELECT {'member' if entries.units else 'id'} AS who, arm AS own{cell}, "
        f"CASE WHEN user_fate = {Fate.KEPT:d} THEN closes END AS closes FROM {users}) AS windows"
    )
    rows = f"checked_rows WHERE log = {IMPRESSION}" + " AND dropped = 0" * entries.filtered
    rows = f"(SELECT id, t, arm{', cost' * ('spend' in reading.costs)} FROM {rows}) AS shown"
    return select(
        f"{rows} LEFT JOIN {windows} ON id = who GROUP BY 1, 2{cell}",
        "coalesce(own, arm) AS arm",
        f"CASE WHEN t < closes THEN {Fate.KEPT:d} ELSE {Fate.AFTER_WINDOW:d} END AS fate{cell}",
        "count(*) AS n",
        *(f"sum({COSTS[name]}) AS {name}" for name in reading.costs),
    )


def _parts(engine: Engine, entries: Entries) -> dict[Part, str]:
    rules, named = entries.rules, "x" in entries.reading.entry.columns
    users = select(
        "users GROUP BY ALL",
        ", ".join([*entries.reading.cell, "user_fate AS fate", *entries.flags]),
        "count(*) AS n, min(entry) AS first_time, max(entry) AS last_time",
        f"{'CAST(sum(others) AS BIGINT)' if entries.units else 0} AS others",
        "sum(x) AS x, sum(x * x) AS x_squared" if named else "0 AS x, 0 AS x_squared",
        *(f"sum({name}) AS {name}" for name in entries.costs),
    )
    tallies = [
        select("entry_events", ", ".join(_TALLY)),
        select(
            f"judged_events GROUP BY log, metric, arm, fate, {engine.quotient('logged', DAY)}",
            "log, metric, arm, fate, CAST(sum(n) AS BIGINT), min(logged), max(logged)",
            "CAST(sum(n) - count(*) AS BIGINT), max(doubtful)",
        ),
    ]
    parts = {Part.USERS: users, Part.EVENTS: union(tallies)}
    parts[Part.OUTCOMES] = outcomes(engine, entries.reading, rules)
    if rules.window and entries.reading.counts_ads:
        parts[Part.SHOWN] = _shown(entries)
    return parts


def reduction(engine: Engine, reading: Reading, rules: Rules) -> tuple[str, list[Step]]:
    """Return the query and its steps. Its kinds of row have 0 in each other's columns."""
    entries = Entries(engine, reading, rules)
    steps = [*events(reading), *entries.people()]
    if rules.open_ended:
        times = (
            "(SELECT last_time AS t FROM entry_events "
            f"UNION ALL SELECT logged FROM {with_constants(reading, 'merged_events')} "
            "WHERE metric = 0) AS times"
        )
        steps.append(Step("horizon", select(times, "max(t) AS data_end"), Reuse.KEPT, one_row=True))
    steps += [*entries.users(), *judged_events(entries), active_users(reading)]
    columns = _columns(entries)
    names = dict.fromkeys(chain(CELL, FLAGS, *columns.values()))
    selects = []
    for part, sql in _parts(engine, entries).items():
        steps.append(Step(f"{part.name.lower()}_part", sql))
        own = [f"{f'coalesce({n}, 0)' if n in columns[part] else 0} AS {n}" for n in names]
        selects.append(f"SELECT {part:d} AS part, {', '.join(own)} FROM {steps[-1].name}")
    return "\nUNION ALL ".join(selects) + f"\nLIMIT {MAX_CELLS + 1}", steps
