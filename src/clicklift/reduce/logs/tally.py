"""The audit's count of the large logs' rows, which needs no grouping by user."""

from collections.abc import Iterator

from clicklift.engines.base import Engine, Reuse, Step
from clicklift.parse.times import DAY
from clicklift.reduce.logs.codes import IMPRESSION, LOGS, UNREAD, Fate, first_fate, flag, select
from clicklift.reduce.logs.rules import Reading, Rules
from clicklift.sources.instants import plausible

STAMPS = {"least_stamp": "min", "greatest_stamp": "max"}  # of the steady columns' values


def stamps_of(reading: Reading) -> dict[str, str]:
    return STAMPS if "stamp" in reading.entry.columns else {}


def tally(engine: Engine, reading: Reading, rules: Rules) -> Iterator[Step]:
    """Yield `entry_events`, which counts `checked_rows` by their log, arm and fate."""
    stamps = stamps_of(reading)
    late = rules.end and reading.counts_ads
    keys = {
        "late": engine.small_key(f"t >= {rules.end}") if late else None,
        "log": "log" if reading.exposure else None,
        "nobody": engine.small_key("nobody"),
        "code": engine.small_key("arm"),
        "dropped": "dropped" if reading.filtered else None,
        # Only by the days can a stray date be told from the end of the data.
        "day": engine.quotient("t", DAY) if rules.open_ended else None,
    }
    after_end = flag(f"soonest >= {rules.end}") if late else 0
    counted = select(
        f"checked_rows GROUP BY {', '.join(filter(None, keys.values()))}",
        f"{keys['log'] or LOGS.index(reading.entry.log.name)} AS log, {keys['nobody']} AS nameless",
        f"{keys['code']} AS code",
        f"{keys['dropped'] or 0} AS dropped, count(*) AS n, min(t) AS soonest",
        "max(t) AS latest",
        *(f"{end}(stamp) AS {name}" for name, end in stamps.items()),
    )
    yield Step("counted_rows", counted)
    readable = f"code <> {UNREAD} AND {plausible('soonest')} AND {plausible('latest')}"
    fates = [
        ("dropped > 0", Fate.DROPPED),
        ("nameless", Fate.NO_ID),
        (f"NOT ({readable})", Fate.UNREADABLE),
    ]
    if late and not rules.window:
        fates.append((f"log = {IMPRESSION} AND soonest >= {rules.end}", Fate.AFTER_WINDOW))
    tallied = select(
        "counted_rows",
        "log, 0 AS metric, code AS arm, n, 0 AS first_time",
        f"0 AS copies, 0 AS doubtful, {after_end} AS after_end",
        f"CASE WHEN dropped = 0 AND {plausible('latest')} THEN latest END AS last_time",
        f"{first_fate(fates)} AS fate",
        *stamps,
    )
    yield Step("entry_events", tallied, Reuse.KEPT)
