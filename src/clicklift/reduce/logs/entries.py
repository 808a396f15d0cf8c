"""The reduction's first half: from the large logs to each user's arm, segment and window."""

from collections.abc import Iterator, Mapping, Sequence

from clicklift.engines.base import Engine, Reuse, Step
from clicklift.parse.times import DAY, EARLIEST, LATEST
from clicklift.reduce.bands import covariate_code
from clicklift.reduce.logs.codes import (
    ANY_TREATMENT,
    ARM_BITS,
    ASSIGNMENT,
    COSTS,
    IMPRESSION,
    LOGS,
    OTHER_ARM,
    UNREAD,
    Fate,
    first_fate,
    flag,
    select,
    union,
)
from clicklift.reduce.logs.rules import Reading, Rules, shared_type
from clicklift.reduce.logs.tally import tally
from clicklift.sources.ids import IdType, untidy

FLAGS = ("mixed", "shown_early", "cut", "after_end", "moved", "unlisted", "two_units")
_CODES = 1 << ARM_BITS
_SPECIAL = _CODES - OTHER_ARM
# Counted from mid-range, a time leaves room in 64 bits for a segment's code.
_MIDDLE = (EARLIEST + LATEST) // 2
# A time that is missing or wild becomes the nearest one that is not plausible.
_CLAMPED = f"least(greatest(raw, {EARLIEST - 1}), {LATEST})"

Aggregates = Mapping[str, tuple[str, str]]  # by name: a function, and what it reads


def _listed(columns: Aggregates) -> list[str]:
    return [f"{function}({value}) AS {name}" for name, (function, value) in columns.items()]


class Entries:
    """Grouping by user takes most of the time, in step with the bytes kept for each. So one
    minimum finds both the first time and its arm, and nothing else is kept unless it is needed.
    """

    def __init__(self, engine: Engine, reading: Reading, rules: Rules) -> None:
        self.engine, self.reading, self.rules = engine, reading, rules
        self.id_type = shared_type(reading.large)
        self.entry_log = LOGS.index(reading.entry.log.name)
        self.filtered = reading.filtered
        self.units = "unit" in reading.entry.columns
        self.costs = [] if rules.window else reading.costs  # or else they are summed by window
        self.counts_shown = bool(rules.window) and reading.counts_ads
        # Where a join would read the logs again, rows are kept beside their group's figures.
        # That is slower, since it sorts them.
        self.keeps_rows = self.counts_shown and engine.repeats_steps
        self.keeps_members = self.units and engine.repeats_steps
        self.leads = ["leads_unit"] if self.keeps_members else ["leads_id"] * self.keeps_rows

    def _bit(self, arm: object) -> str:
        """An arm's bit in a set of arms. The special codes wrap round to the lowest bits."""
        width = "INT" if len(self.reading.arms.names) + _SPECIAL < 31 else "BIGINT"
        return f"(CAST(1 AS {width}) << (({arm} + {_SPECIAL}) & {_CODES - 1}))"

    def people(self) -> Iterator[Step]:
        """Yield `entry_events`, which tallies the logs' rows, and `people`.

        That has a row for each user or unit. Where it keeps more, `leads` marks one of them.
        """
        others = {name: "0" for rows in self.reading.large for name in rows.columns}
        others |= {"unit": "NULL"} if self.units else {}
        raw = union(rows.select(self.id_type, others) for rows in self.reading.large)
        arm = "arm"
        if "segment" in others:
            arm = f"CASE WHEN segment IS NULL{' AND dropped = 0' * self.filtered} THEN {UNREAD}"
            arm += " ELSE arm END"
        checked = select(
            f"(\n{raw}\n  ) AS raw_rows",
            ", ".join(["log", "id", *(name for name in others if name != "arm")]),
            f"{self.id_type.no_id('id')} AS nobody",
            f"{_CLAMPED} AS t",
            f"{arm} AS arm",
        )
        yield Step("checked_rows", checked, Reuse.STREAMED)
        yield from tally(self.engine, self.reading, self.rules)
        # A user whose rows --where drops is counted. One of another test was never in this one.
        wheres = [
            f" OR (log = {self.entry_log} AND dropped = {number})"
            for number, condition in enumerate(self.reading.entry.log.conditions, 1)
            if condition.rule.startswith("where")
        ]
        rows = "NOT nobody" + f" AND (dropped = 0{''.join(wheres)})" * self.filtered
        columns = dict(self._per_user())
        source = f"checked_rows WHERE {rows}"
        if "x" in others and self.reading.trimmed:  # the covariate may change from row to row
            order = ", ".join([*(["dropped"] * self.filtered), "log, t, x NULLS LAST"])
            first = f"first_value(x) OVER (PARTITION BY id ORDER BY {order}) AS x"
            rest = ", ".join(["log, id, t", *(name for name in others if name != "x")])
            yield Step(source := "first_values", select(f"checked_rows WHERE {rows}", rest, first))
        if self.keeps_rows:
            own = [f"{sql} AS {name}" for name, sql in self.shown.items()]
            people = select(source, "id", *own, *self._beside(columns, "id", "leads_id"))
        else:
            people = select(f"{source} GROUP BY id", "id", *_listed(columns))
        if not self.units:
            yield Step("people", people)
        else:
            yield Step("each_id", people, Reuse.KEPT)
            yield from self._units({name: function for name, (function, _) in columns.items()})

    @property
    def shown(self) -> dict[str, str]:
        """The columns of `checked_rows` by which an impression is counted, under new names."""
        is_ad = f"log = {IMPRESSION}" + " AND dropped = 0" * self.filtered
        own = {"shown_at": f"CASE WHEN {is_ad} THEN t END", "shown_arm": "arm"}
        return own | ({"cost": "cost"} if "spend" in self.reading.costs else {})

    @property
    def row_columns(self) -> list[str]:
        """The columns of `people` that are a row's own, and not its user's or its unit's."""
        return [*["member"] * self.keeps_members, *["leads_id", *self.shown] * self.keeps_rows]

    def _beside(self, columns: Aggregates, key: str, leads: str) -> Iterator[str]:
        """Put a group's aggregates beside each of its rows, and mark one of those rows."""
        over = f"OVER (PARTITION BY {key})"
        yield f"row_number() OVER (PARTITION BY {key} ORDER BY {key}) = 1 AS {leads}"
        for name, (function, value) in columns.items():
            terms = [f"{function}({value}) {over}"]
            if function == "bit_or":  # BigQuery has it only for a GROUP BY
                bits = range(len(self.reading.arms.names) + _SPECIAL)
                terms = [f"max(({value}) & {1 << bit}) {over}" for bit in bits]
            yield f"{' + '.join(terms)} AS {name}"

    def _units(self, functions: Mapping[str, str]) -> Iterator[Step]:
        """Yield `members`, and `people` with each unit's figures. A user with none is one alone."""
        unit = "coalesce('unit ' || unit, 'user ' || CAST(id AS STRING))"
        once = "CASE WHEN leads_id THEN {} END" if self.keeps_rows else "{}"
        columns = {name: (function, name) for name, function in functions.items()}
        columns |= {name: ("sum", once.format(name)) for name in ("x", "most_x") if name in columns}
        columns["ids"] = ("count", once.format(1))
        columns |= {"untidy": ("max", flag(self._untidy))} if self._untidy else {}
        own = f"id AS member, {unit} AS member_of"
        if self.keeps_members:
            yield Step("members", select("each_id", "*", own))
            each = *self.row_columns, *self._beside(columns, "member_of", "leads_unit")
            yield Step("people", select("members", "member_of AS id", *each))
        else:
            yield Step("members", select("each_id", own))
            yield Step("people", select("each_id GROUP BY 1", f"{unit} AS id", *_listed(columns)))

    def _per_user(self) -> Iterator[tuple[str, tuple[str, str]]]:
        """Yield each column of `people`, with the aggregate that makes it and what that reads."""
        columns = self.reading.entry.columns
        kept = ["dropped = 0"] * self.filtered
        entering = [f"log = {ASSIGNMENT}"] * self.reading.exposure + kept

        def only(tests: Sequence[str], value: str) -> str:
            return f"CASE WHEN {' AND '.join(tests)} THEN {value} END" if tests else value

        yield "first_row", ("min", only(entering, f"t * {_CODES} + arm"))
        # What was shown after the end, as when a winner goes out to everyone, mixes no arms.
        in_time = [f"t < {self.rules.end}"] if self.rules.end else []
        yield "arms_seen", ("bit_or", only(kept + in_time, self._bit("arm")))
        if count := len(self.reading.traits):
            yield "first_segment", ("min", only(entering, f"(t - {_MIDDLE}) * {count} + segment"))
        for name in ("born", "no_attributes", "unit", "x"):
            if name in columns:
                yield name, ("min", only(entering, name))
        if "x" in columns:
            yield "most_x", ("max", only(entering, "coalesce(x, 1e200)"))
        if self.units:
            yield "last_unit", ("max", only(entering, "unit"))
        if self.reading.exposure:
            yield "first_shown", ("min", only([f"log = {IMPRESSION}", "arm > 0", *kept], "t"))
        paid = [f"log = {IMPRESSION}"] * self.reading.exposure + kept + in_time
        for name in self.costs:
            yield name, ("sum", only(paid, COSTS[name]))
        if "dropped" in columns:
            first = f"CASE WHEN t < {EARLIEST} THEN {LATEST} ELSE t END * {_CODES} + arm"
            yield "first_dropped", ("min", only(["dropped > 0"], first))
            yield "dropped_by", ("min", "nullif(dropped, 0)")

    @property
    def flags(self) -> dict[str, str]:
        """The tests for those of FLAGS that can be true. Each one slows the counting of users."""
        rules, exposure, columns = self.rules, self.reading.exposure, self.reading.entry.columns
        others = f"arms_seen - {self._bit('arm')}"
        unless = f" AND (arm = 0 OR {others} <> {self._bit(ANY_TREATMENT)})"
        tests = {
            "mixed": f"{others} <> 0{unless * exposure}",
            "shown_early": exposure and "first_shown < seen",
            "cut": rules.window and f"closes < {rules.end or 'data_end'}",
            "after_end": rules.end and self.reading.for_spend and f"entry >= {rules.end}",
            "moved": "dropped" in columns and "first_dropped < first_row",
            "unlisted": "no_attributes" in columns and "no_attributes > 0",
            "two_units": self.units and "unit <> last_unit",
        }
        return {name: str(test) for name, test in tests.items() if test}

    def users(self) -> Iterator[Step]:
        """Yield `users`, who are `people` with their windows and fates."""
        rules, clock, exposure = self.rules, self.rules.clock, self.reading.exposure
        columns, count = self.reading.entry.columns, len(self.reading.traits)
        segment = f"(first_segment % {count} + {count}) % {count}" if count else "0"
        seen, row = f"first_row >> {ARM_BITS}", "first_row"
        if rules.first_entry:
            seen = f"greatest({seen}, {rules.first_entry})"
        earliest = seen
        if "dropped" in columns:
            row = "coalesce(first_row, first_dropped)"
            # An ad in a row that was dropped may have had its effect already.
            earliest = f"least({seen}, coalesce(first_dropped >> {ARM_BITS}, {LATEST}))"
        entry = f"greatest({seen}, {rules.start})" if rules.start else seen
        entered = select(
            "people" + " CROSS JOIN horizon" * rules.open_ended,
            f"*, {row} & {_CODES - 1} AS arm, {seen} AS seen, {entry} AS entry",
            f"{segment} AS segment, {earliest} AS earliest",
        )
        yield Step("entered", entered)
        day, opens = clock.day(self.engine, "entry"), "entry"
        cutoff = "earliest"  # before which the user can have seen no ad
        if self.reading.whole_days:
            cutoff = clock.instant(self.engine, f"{clock.day(self.engine, cutoff)} * {DAY}")
            # What came before the ad that day is alike in both arms, and so cancels.
            opens = clock.instant(self.engine, f"{day} * {DAY}")
            if rules.start and not self.reading.logs["conversions"].dates:
                opens = f"greatest({opens}, {rules.start})"
        closes = f"{opens} + {rules.window}" if rules.window else str(rules.end or LATEST)
        timed = select(
            "entered", f"*, {day} AS entry_day", f"{opens} AS opens", f"{closes} AS closes"
        )
        yield Step("timed", timed)
        plain = "id", "arm", "entry", "entry_day", *self.costs, *self.row_columns, *self.leads
        own = {name: name for name in plain} | {
            "segment": "segment" if count else "0",
            "opens": "entry" if opens == "entry" else "opens",
            "closes": "closes" if rules.window else closes,
            "cutoff": "entry" if cutoff == "earliest" and earliest == entry else cutoff,
            "others": "ids - 1" if self.units else "0",
            "x": "x" if "x" in columns else "0",
            "known_band": covariate_code("x") if "x" in columns else "0",
            "user_fate": first_fate(self._fates(), "dropped_by"),
            "exposed": flag("first_shown < closes") if exposure else "0",
            **{name: flag(test) for name, test in self.flags.items()},
        }
        # What is the same for everyone, or the same as their entry, need not be kept for each.
        later = {n: sql for n, sql in own.items() if sql.isdecimal() or n != sql == "entry"}
        kept = (f"{sql} AS {name}" for name, sql in own.items() if name not in later)
        yield Step("kept_users", select("timed", *kept), Reuse.KEPT)
        rest = ", ".join(f"{sql} AS {name}" for name, sql in later.items())
        yield Step("users", select("kept_users", "*", rest) if rest else select("kept_users", "*"))

    @property
    def _untidy(self) -> str:
        """Whether a user's id or unit has another spelling, so that every row must be tidied."""
        tests = [untidy(self.engine, "id")] * (self.id_type is IdType.TEXT)
        tests += [untidy(self.engine, "unit"), "unit <> last_unit"] * self.units
        return "" if self.reading.trimmed else " OR ".join(tests)

    def _fates(self) -> Iterator[tuple[str, Fate]]:
        rules = self.rules
        if doubt := self._untidy:
            yield "untidy > 0" if self.units else doubt, Fate.UNREADABLE
        if "x" in self.reading.entry.columns and not self.reading.trimmed:
            yield "x <> most_x", Fate.UNREADABLE
        if "dropped" in self.reading.entry.columns:
            yield "first_row IS NULL AND dropped_by > 0", Fate.DROPPED
        yield "first_row IS NULL", Fate.UNMATCHED
        yield f"arm = {OTHER_ARM}", Fate.OTHER_ARM
        if "born" in self.reading.entry.columns:
            yield f"born > {rules.start}", Fate.BORN_LATE
        if rules.window:
            yield f"closes > {rules.end or 'data_end'}", Fate.UNFINISHED
        elif rules.end:
            yield "entry >= closes", Fate.UNFINISHED
