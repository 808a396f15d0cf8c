"""The reduction from logs to counts, written once in SQL that every engine runs.

The logs of entries become a row for each user, and those are counted. Clicks and conversions are
joined to their users apart, so a user who has none costs nothing more.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from clicklift.data.cells import MAX_CELLS
from clicklift.engines.base import Engine, Fetched, Reuse, Step
from clicklift.reduce.logs.codes import CELL, Part, select
from clicklift.reduce.logs.entries import FLAGS, Entries
from clicklift.reduce.logs.events import events, judged_events, last_event
from clicklift.reduce.logs.parts import Origin, counted
from clicklift.reduce.logs.rules import Reading, Rules
from clicklift.reduce.logs.tally import stamps_of

_TALLY = ("log", "metric", "arm", "fate", "n", "first_time", "last_time", "copies", "doubtful")
_TIMES = "(SELECT last_time FROM entry_events UNION ALL SELECT last_time FROM last_event) AS times"


def _result(origins: Sequence[Origin], names: Sequence[str]) -> str:
    """The kinds of row have 0 in each other's columns."""
    selects = []
    for part, step, columns in origins:
        own = [f"{f'coalesce({name}, 0)' if name in columns else 0} AS {name}" for name in names]
        selects.append(f"SELECT {part} AS part, {', '.join(own)} FROM {step}")
    return "\nUNION ALL ".join(selects) + f"\nLIMIT {MAX_CELLS + 1}"


def reduced(engine: Engine, reading: Reading, rules: Rules) -> tuple[Fetched, str]:
    """Run the reduction, and return its rows and its SQL."""
    entries = Entries(engine, reading, rules)
    tally = Origin(Part.EVENTS, "entry_events", [*_TALLY, "after_end", *stamps_of(reading)])
    counting, origins = counted(entries)
    names = sorted({*CELL, *FLAGS, *chain(*(one.columns for one in (tally, *origins)))} - {"day"})
    steps, answers, scripts = [*events(reading), *entries.people()], [], []

    def run(wanted: Sequence[Origin]) -> None:
        answers.append(engine.fetch(sql := _result(wanted, names), steps))
        scripts.append(engine.script(sql, steps))

    if rules.open_ended:
        steps.append(last_event(engine, reading))
        horizon = select(_TIMES, "max(last_time) AS data_end")
        if engine.repeats_steps and not engine.bills_once:
            # Tallied first, the end of the data is a constant, and costs no further read.
            run([tally, Origin(Part.END, "last_event", ["last_time"])])
            horizon = f"SELECT CAST({answers[0]['last_time'].max()} AS BIGINT) AS data_end"
        steps.append(Step("horizon", horizon, Reuse.KEPT))
    steps += [*entries.users(), *judged_events(entries), *counting]
    run(origins if answers else [tally, *origins])
    found = {name: np.concatenate([answer[name] for answer in answers]) for name in answers[0]}
    return found, "\n".join(scripts)
