"""The reduction from logs to counts, written once in SQL that every engine runs.

The large logs are read once, into a row for each user. Most users have no click and no conversion,
so they are only counted; the few events are joined to their users apart.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from clicklift.readers.columns.ids import no_id, padded
from clicklift.readers.columns.instants import plausible
from clicklift.readers.columns.times import DAY, EARLIEST, LATEST
from clicklift.readers.engines.base import Engine, Step
from clicklift.readers.logs.rows import ANY_TREATMENT, OTHER_ARM, UNREAD, Reading, Rows, Rules
from clicklift.values.cells import MAX_CELLS

# One minimum finds a user's first row and its arm: the arm's code rides in the time's low bits.
_ARM_BITS = 6
# The same with a segment's code, which needs a time counted from mid-range to fit in 64 bits.
_MIDDLE = (EARLIEST + LATEST) // 2
_ONE = "CAST(1 AS BIGINT)"

LOGS = ("assignments", "impressions", "clicks", "conversions")
SIDES = {"control": "arm = 0", "treatment": f"arm > 0 AND arm <> {OTHER_ARM}"}
_CLICK, _CONVERSION = LOGS.index("clicks"), LOGS.index("conversions")


class Part(IntEnum):
    """The kinds of row in the result."""

    USERS = 0  # every user, by what was known at entry
    OUTCOMES = 1  # those of them who clicked or converted
    EVENTS = 2


class Fate(IntEnum):
    """What became of a user or an event."""

    KEPT = 0
    NO_VALUE = 1
    REFUND = 2
    BEFORE_ENTRY = 3
    NO_ID = 4
    UNREADABLE = 5
    UNMATCHED = 6
    OTHER_ARM = 7
    BORN_LATE = 8
    UNFINISHED = 9
    USER_LEFT_OUT = 10
    REPEATED = 11
    ORDER_OF_ANOTHER = 12
    ON_ENTRY_DAY = 13
    AFTER_WINDOW = 14


def _select(columns: Sequence[str], rest: str) -> str:
    return "  SELECT " + ",\n    ".join(columns) + f"\n  FROM {rest}"


def _fate(cases: Sequence[tuple[str, Fate]]) -> str:
    whens = "".join(f"\n      WHEN {when} THEN {fate:d} /* {fate.name} */" for when, fate in cases)
    return f"CASE{whens}\n      ELSE {Fate.KEPT:d} END"


def _flag(condition: str) -> str:
    return f"CASE WHEN {condition} THEN 1 ELSE 0 END"


class Reduction:
    """Builds the query. A column that the options do not call for is never computed."""

    def __init__(self, engine: Engine, reading: Reading, rules: Rules) -> None:
        self.engine, self.reading, self.rules = engine, reading, rules
        self.large = [rows for name, rows in reading.logs.items() if name in LOGS[:_CLICK]]
        self.entry = self.large[0]
        self.numeric = all(rows.numeric_id for rows in self.large)
        self.numeric_join = all(rows.numeric_id for rows in reading.logs.values())
        self.exposure = len(self.large) == 2
        self.next_midnight = self.entry.dates or reading.logs["conversions"].dates
        self.open_ended = rules.window is not None and rules.end is None
        self.sides = SIDES | ({"no_arm": f"arm = {OTHER_ARM}"} if reading.other_arms else {})

    def _canonical(self, rows: Rows, numeric: bool, others: dict[str, str]) -> str:
        identity = rows.id if rows.numeric_id == numeric else f"CAST({rows.id} AS STRING)"
        columns = [
            f"{LOGS.index(rows.log.name)} AS log",
            f"{identity} AS id",
            f"{rows.time} AS raw",
        ]
        columns += [
            f"{rows.columns.get(name, absent)} AS {name}" for name, absent in others.items()
        ]
        return _select(columns, rows.source)

    def _people(self) -> Iterator[Step]:
        others = dict.fromkeys(self.entry.columns, "0")
        selects = [self._canonical(rows, self.numeric, others) for rows in self.large]
        yield Step("raw_rows", "\n  UNION ALL\n".join(selects))
        readable = plausible("raw") + (" AND segment IS NOT NULL" if "segment" in others else "")
        checked = [
            *("log", "id", *(name for name in others if name != "arm")),
            f"CASE WHEN {plausible('raw')} THEN raw ELSE {EARLIEST} END AS t",
            f"CASE WHEN {readable} THEN arm ELSE {UNREAD} END AS arm",
        ]
        yield Step("checked_rows", _select(checked, "raw_rows"))
        yield Step("people", _select(["id", *self._per_user()], "checked_rows GROUP BY id"), True)

    def _per_user(self) -> Iterator[str]:
        def first(value: str) -> str:
            return f"min(CASE WHEN log = 0 THEN {value} END)" if self.exposure else f"min({value})"

        yield f"{first(f't * {1 << _ARM_BITS} + arm')} AS first_row"
        yield f"bit_or({_ONE} << arm) AS arms_seen"
        if self.reading.segments:
            key = f"(t - {_MIDDLE}) * {len(self.reading.segments)} + segment"
            yield f"{first(key)} AS first_segment"
        if "born" in self.entry.columns:
            yield f"{first('born')} AS born"
        if self.exposure:
            yield "min(CASE WHEN log = 1 AND arm > 0 THEN t END) AS first_shown"
        if self.open_ended:
            yield "max(t) AS latest"
        for name, condition in self.tallies().items():
            yield f"count(CASE WHEN {condition} THEN 1 END) AS {name}"

    def tallies(self) -> dict[str, str]:
        """The large logs' rows, by the arm that each row names."""
        return {
            f"{rows.log.name}_{side}": f"log = {LOGS.index(rows.log.name)} AND " * self.exposure
            + arm
            for rows in self.large
            for side, arm in self.sides.items()
        }

    def _events(self) -> Iterator[Step]:
        others = {"value": "CAST(NULL AS DOUBLE)", "order_id": "''", "unreadable": "false"}
        logs = [rows for name, rows in self.reading.logs.items() if name in LOGS[_CLICK:]]
        selects = [self._canonical(rows, self.numeric_join, others) for rows in logs]
        yield Step("raw_events", "\n  UNION ALL\n".join(selects))
        checked = [
            "log, value, order_id, unreadable",
            f"CASE WHEN NOT ({no_id('id', numeric=self.numeric_join)}) THEN id END AS who",
            f"CASE WHEN {plausible('raw')} THEN raw END AS t",
            # An order counts once. A refund shares its order's id, so it is told by its whole row.
            "order_id IS NOT NULL AND coalesce(value >= 0, true) AS by_order",
        ]
        yield Step("checked_events", _select(checked, "raw_events"))
        same = ", ".join(
            f"CASE WHEN NOT by_order THEN {name} END" for name in ("who", "t", "value")
        )
        over = (
            f"OVER (PARTITION BY order_id, by_order, who IS NULL, {same}"
            " ORDER BY t, CAST(who AS STRING), value DESC NULLS LAST)"
        )
        kept = "log, who, t, value, unreadable"
        orders = [
            kept,
            f"row_number() {over} > 1 AS repeated",
            f"first_value(who) {over} <> who AS taken",
        ]
        selects = [_select(orders, f"checked_events WHERE log = {_CONVERSION}")]
        if "clicks" in self.reading.logs:
            selects.append(
                _select(
                    [kept, "false AS repeated, false AS taken"],
                    f"checked_events WHERE log = {_CLICK}",
                )
            )
        yield Step("events", "\n  UNION ALL\n".join(selects), True)
        if self.open_ended:
            both = "(SELECT max(latest) AS t FROM people UNION ALL SELECT max(t) FROM events)"
            yield Step("horizon", _select(["max(t) AS data_end"], both), True)

    def _placed(self, name: str, source: str) -> Iterator[Step]:
        """Give each row of `source` its user's arm, segment, window and fate."""
        rules, engine, clock = self.rules, self.engine, self.rules.clock
        seen = f"first_row >> {_ARM_BITS}"
        count = len(self.reading.segments)
        columns = [
            f"*, first_row & {(1 << _ARM_BITS) - 1} AS arm, {seen} AS seen",
            f"greatest({seen}, {rules.start}) AS entry" if rules.start else f"{seen} AS entry",
            f"(first_segment % {count} + {count}) % {count} AS segment"
            if count
            else "0 AS segment",
        ]
        yield Step(
            f"{name}_entered", _select(columns, source + " CROSS JOIN horizon" * self.open_ended)
        )
        day = clock.day(engine, "entry")
        opens = clock.instant(engine, f"({day} + 1) * {DAY}") if self.next_midnight else "entry"
        closes = f"{opens} + {rules.window}" if rules.window else str(rules.end or LATEST)
        columns = [f"*, {day} AS entry_day, {opens} AS opens, {closes} AS closes"]
        yield Step(f"{name}_timed", _select(columns, f"{name}_entered"))
        others = f"arms_seen - ({_ONE} << arm)"
        mixed = f"{others} <> 0"
        if self.exposure:
            mixed += f" AND (arm = 0 OR {others} <> {1 << ANY_TREATMENT})"
        columns = [
            f"*, {_fate(list(self._user_fates()))} AS user_fate",
            f"{_flag(mixed)} AS mixed",
            f"{_flag('first_shown < closes') if self.exposure else 0} AS exposed",
            f"{_flag('first_shown < seen') if self.exposure else 0} AS shown_early",
        ]
        yield Step(name, _select(columns, f"{name}_timed"))

    def _user_fates(self) -> Iterator[tuple[str, Fate]]:
        rules = self.rules
        yield no_id("id", numeric=self.numeric), Fate.NO_ID
        yield f"arms_seen >= {1 << UNREAD}", Fate.UNREADABLE
        if not (self.numeric or self.reading.trimmed):
            yield padded("id"), Fate.UNREADABLE
        yield "first_row IS NULL", Fate.UNMATCHED
        yield f"arm = {OTHER_ARM}", Fate.OTHER_ARM
        if "born" in self.entry.columns:
            yield f"born > {rules.start}", Fate.BORN_LATE
        if rules.window:
            yield f"closes > {rules.end or 'data_end'}", Fate.UNFINISHED
        elif rules.end:
            yield "opens >= closes", Fate.UNFINISHED

    def _event_fates(self) -> Iterator[tuple[str, Fate]]:
        clock = self.rules.clock
        midnight = clock.instant(self.engine, f"{clock.day(self.engine, 'seen')} * {DAY}")
        yield "who IS NULL", Fate.NO_ID
        yield "t IS NULL OR unreadable", Fate.UNREADABLE
        yield "first_row IS NULL", Fate.UNMATCHED
        yield f"user_fate <> {Fate.KEPT:d}", Fate.USER_LEFT_OUT
        yield "taken", Fate.ORDER_OF_ANOTHER
        yield "repeated", Fate.REPEATED
        yield "t >= closes", Fate.AFTER_WINDOW
        if clicks := self.reading.logs.get("clicks"):
            # A click follows an ad, so one dated on the day of entry came after it.
            since = clock.instant(self.engine, f"entry_day * {DAY}") if clicks.dates else "entry"
            yield f"log = {_CLICK} AND t < {since}", Fate.BEFORE_ENTRY
            yield f"log = {_CLICK}", Fate.KEPT
        yield f"t < {midnight if self.next_midnight else 'seen'}", Fate.BEFORE_ENTRY
        yield "t < opens", Fate.ON_ENTRY_DAY
        yield "value < 0", Fate.REFUND
        if self.reading.logs["conversions"].log.value:
            yield "value IS NULL", Fate.NO_VALUE

    def _outcomes(self) -> Iterator[Step]:
        identity = "id" if self.numeric == self.numeric_join else "CAST(id AS STRING)"
        yield Step("joined", _select(["*"], f"events LEFT JOIN people ON who = {identity}"))
        yield from self._placed("placed_events", "joined")
        columns = [
            "who, log, t, value, arm, segment, entry_day, exposed",
            f"{_fate(list(self._event_fates()))} AS fate",
        ]
        yield Step("judged_events", _select(columns, "placed_events"), True)
        order = f"log = {_CONVERSION} AND fate <= {Fate.NO_VALUE:d}"
        before = (
            f"log = {_CONVERSION} AND fate = {Fate.BEFORE_ENTRY:d} AND coalesce(value >= 0, true)"
        )
        revenue = f"sum(CASE WHEN fate <= {Fate.REFUND:d} THEN value END)"
        columns = [
            "who, arm, segment, entry_day, exposed",
            f"max({_flag(f'log = {_CLICK} AND fate = {Fate.KEPT:d}')}) AS clicked",
            f"max({_flag(before)}) AS converted_before",
            f"min(CASE WHEN {order} THEN t END) AS first_order",
            f"CAST(sum({_flag(order)}) AS DOUBLE) AS orders",
            f"greatest(coalesce({revenue}, 0), 0) AS revenue",
        ]
        rest = f"judged_events WHERE fate <= {Fate.BEFORE_ENTRY:d} GROUP BY ALL"
        yield Step("active_users", _select(columns, rest))

    def _results(self) -> dict[Part, tuple[str, dict[str, str]]]:
        """Each kind of row: what it is grouped from, and its columns."""
        cell = {name: name for name in ("arm", "segment", "entry_day", "exposed")}
        users = cell | {"fate": "user_fate", "mixed": "mixed", "shown_early": "shown_early"}
        users |= {name: f"CAST(sum({name}) AS BIGINT)" for name in self.tallies()}
        users |= {"n": "count(*)", "first_time": "min(entry)"}
        users["last_time"] = "max(data_end)" if self.open_ended else "max(entry)"
        outcomes = cell | {name: name for name in ("clicked", "converted_before")}
        outcomes |= {"conversion_day": self.rules.clock.day(self.engine, "first_order")}
        outcomes |= {"n": "count(*)"}
        for name in ("revenue", "orders"):
            outcomes |= {name: f"sum({name})", f"{name}_squared": f"sum({name} * {name})"}
        events = {"log": "log", "fate": "fate", "arm": f"coalesce(arm, {OTHER_ARM})"}
        events |= {"n": "count(*)", "first_time": "min(t)", "last_time": "max(t)"}
        return {
            Part.USERS: ("users", users),
            Part.OUTCOMES: ("active_users", outcomes),
            Part.EVENTS: ("judged_events", events),
        }

    def query(self) -> tuple[str, list[Step]]:
        """Return the query and its steps. Its three kinds of row have 0 in each other's columns."""
        steps = [*self._people(), *self._events(), *self._placed("users", "people")]
        steps += self._outcomes()
        results = self._results()
        names = dict.fromkeys(name for _, columns in results.values() for name in columns)
        selects = []
        for part, (source, columns) in results.items():
            step = f"{part.name.lower()}_grouped"
            grouped = [sql if sql == name else f"{sql} AS {name}_" for name, sql in columns.items()]
            steps.append(Step(step, _select(grouped, f"{source} GROUP BY ALL")))
            own = {
                name: f"coalesce({name}{'_' * (sql != name)}, 0)" for name, sql in columns.items()
            }
            padding = ", ".join(f"{own.get(name, 0)} AS {name}" for name in names)
            selects.append(f"SELECT {part:d} AS part, {padding} FROM {step}")
        return "\nUNION ALL ".join(selects) + f"\nLIMIT {MAX_CELLS + 1}", steps
