"""Columns of times, as SQL for epoch microseconds. A value that does not fit gives NULL."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clicklift.data.options import DateOrder
from clicklift.engines.base import Engine
from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError
from clicklift.parse import dates
from clicklift.parse.days import refuse_swapped
from clicklift.parse.headers import quoted
from clicklift.parse.spellings import AFTERNOON, MONTH_STEMS, MONTHS, OFFSET, Spelling, spelling_of
from clicklift.parse.times import DAY, EARLIEST, HOUR, LATEST
from clicklift.sources.tables import MOST_SHAPES, Table

_ISO_ZONE = r"Z| UTC| ?[-+][01]\d(?::?\d\d)?"
_ISO = re.compile(rf"\d{{4}}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?({_ISO_ZONE})?")
_CUT_DATE = re.compile(r"\d{4}-\d\d?(-\d)?")
_IN_UTC = re.compile(r"(?<![a-z])(utc|gmt)\W*$", re.IGNORECASE)
_ISO_LENGTH = len("2026-03-02T12:00:00")
_MOST_SPELLINGS = 50


class Clock(NamedTuple):
    """How to read times that leave their zone, or the order of their date, unsaid."""

    zone: str = "UTC"
    order: DateOrder | None = None

    def instant(self, engine: Engine, local: str) -> str:
        return local if self.zone == "UTC" else engine.to_utc(local, self.zone)

    def local(self, engine: Engine, instant: str) -> str:
        return instant if self.zone == "UTC" else engine.to_local(instant, self.zone)

    def day(self, engine: Engine, instant: str) -> str:
        """The local date, as days since 1970."""
        return engine.quotient(self.local(engine, instant), DAY)


class Instants(NamedTuple):
    sql: str  # may be outside the years that `plausible` allows
    dates: bool  # whether some have no time of day


def plausible(micros: str) -> str:
    return f"{micros} BETWEEN {EARLIEST} AND {LATEST - 1}"


def _epoch(engine: Engine, column: Column, digits: int) -> str:
    """Read seconds (9 or 10 digits), or their thousandths, millionths or billionths."""
    power = min((digits - 8) // 3, 3)
    if column.kind is Kind.INTEGER:
        number, scale = f"CAST({column.sql} AS BIGINT)", 1000 ** abs(2 - power)
        micros = engine.quotient(number, scale) if power == 3 else f"{number} * {scale}"
        most = LATEST * scale if power == 3 else LATEST // scale
        return f"CASE WHEN {column.sql} BETWEEN 0 AND {most} THEN {micros} END"
    if power == 3:
        return engine.quotient(f"TRY_CAST({column.sql} AS BIGINT)", 1000)
    # A double holds microseconds exactly until the year 2255.
    number = column.text if column.kind is Kind.OTHER else column.sql
    scaled = f"TRY_CAST({number} AS DOUBLE) * {1000 ** (2 - power)}"
    return f"CAST(floor(least(greatest({scaled}, 0), {LATEST}) + 0.5) AS BIGINT)"


def _serial(engine: Engine, column: Column, clock: Clock, *, whole: bool) -> str:
    days = f"TRY_CAST(replace({column.text}, ',', '.') AS DOUBLE) - {dates.SERIAL_OF_1970}"
    local = f"CAST(floor(({days}) * {DAY // 1000} + 0.5) AS BIGINT) * 1000"
    serial = engine.matches(f"trim({column.text})", dates.WHOLE_SERIAL if whole else dates.SERIAL)
    return f"CASE WHEN {serial} THEN {clock.instant(engine, local)} END"


def _iso_text(engine: Engine, text: str, spelling: Spelling, order: str, seen: list[str]) -> str:
    """Rewrite a time as ISO text. Of months' names, this knows English and those `seen`."""
    date = {"d": "1"} | {field: f"\\{place}" for place, field in enumerate(order, 1)}
    clocks = {4: r" \4:00:00", 5: r" \4:\5:00", 6: r" \4:\5:\6", 7: r" \4:\5:\6.\7"}
    template = f"{spelling.century}{date['y']}-{date['m']}-{date['d']}"
    template += clocks.get(len(spelling.fields(seen[0])), "")
    iso = engine.substitute(text, f"^{spelling.pattern}$", template)
    if stems := {field for one in seen for field in spelling.fields(one) if field in MONTHS}:
        for stem in sorted(stems | {names[:3] for names in MONTH_STEMS}):
            iso = f"replace({iso}, '{stem}', '{MONTHS[stem]}')"
    return iso


def _written(
    table: Table, column: Column, spelling: Spelling, seen: list[str], clock: Clock
) -> str:
    engine, text = table.engine, f"upper(trim({column.text}))"
    try:
        zone, ahead = spelling.zone_of(clock.zone)
    except InputError as error:
        raise table.refusal(column, seen[0], str(error)) from None
    if not (order := spelling.order or clock.order):
        raise table.refusal(column, seen[0], dates.ORDER_FIX)
    micros = engine.micros(_iso_text(engine, text, spelling, order, seen), Kind.TEXT)
    if spelling.twelve_hour:
        noon = engine.matches(text, r"[^:]*[T ,]12:.*")
        after = engine.matches(text, AFTERNOON)
        micros = f"{micros} + {12 * HOUR} * (CAST({after} AS BIGINT) - CAST({noon} AS BIGINT))"
    if spelling.has_offset:
        for template, unit in ((r"\1 0\2", HOUR), (r"\1 0\3", HOUR // 60)):
            part = engine.substitute(text, f"^.*{OFFSET}$", template)
            micros = f"{micros} - TRY_CAST(replace({part}, ' ', '') AS BIGINT) * {unit}"
    fits = engine.matches(text, spelling.pattern)
    return f"CASE WHEN {fits} THEN {Clock(zone).instant(engine, micros)} - ({ahead}) END"


def _date_order(table: Table, column: Column) -> DateOrder | None:
    # Cut at the hour, the texts are few, and the pattern costs little.
    hours = f"(SELECT DISTINCT split_part({column.text}, ':', 1) AS h FROM {table.sql}) AS hours"
    date = table.engine.substitute("h", r"^[^0-9]*(\d+[^0-9]+\d+[^0-9]+\d+).*$", r"\1")
    unsure = table.engine.matches("v", r"\d\d?[^0-9].*")
    found = table.engine.rows(
        f"SELECT DISTINCT v FROM (SELECT {date} AS v FROM {hours}) WHERE {unsure} "
        f"LIMIT {100 * MOST_SHAPES}"
    )
    return dates.settle_order([text for (text,) in found], complete=not table.partial)


def _quick_iso(table: Table, column: Column, texts: Sequence[str], clock: Clock) -> str | None:
    """Most logs hold ISO text, which an engine reads ten times as fast as through a pattern."""
    found = [match for text in texts if (match := _ISO.fullmatch(text))]
    naive = table.engine.iso_micros(column.text, zoned=False)
    if naive is None or not found or len(found) < len(texts):
        return None
    micros, joined = clock.instant(table.engine, naive), column.text
    zones = {match[2] for match in found} - {None}
    # Snowflake and Shopify put a space before the offset, which a cast does not take.
    for gap in sorted({zone[:2] for zone in zones} & {" +", " -"}):
        joined = f"replace({joined}, '{gap}', '{gap[1]}')"
    zoned = table.engine.iso_micros(joined, zoned=True)
    if zones and clock.zone == "UTC":
        # An engine would pick a meaning for an abbreviation, such as CST or IST.
        micros = f"CASE WHEN {column.text} NOT LIKE '%T' THEN {zoned} END"
    elif zones:
        any_zone = table.engine.matches(column.text, f".{{{_ISO_LENGTH}}}[.0-9]*(?:{_ISO_ZONE})")
        has_zone = f"{column.text} LIKE '%Z'" if zones == {"Z"} else any_zone
        micros = f"CASE WHEN {has_zone} THEN {zoned} ELSE {micros} END"
    # Anything shorter is a date, or is cut off.
    return f"CASE WHEN bit_length({column.text}) >= {8 * _ISO_LENGTH} THEN {micros} END"


def _spellings(table: Table, column: Column, texts: Sequence[str]) -> dict[Spelling, list[str]]:
    """Group the written times by their spelling."""
    spellings: dict[Spelling, list[str]] = {}
    for text in texts:
        if spelling := spelling_of(text):
            spellings.setdefault(spelling, []).append(text)
    for cut in filter(_CUT_DATE.fullmatch, texts):
        month = cut.count("-") == 1
        if any(one.has_clock or (month and "d" in one.order) for one in spellings):
            raise table.refusal(column, cut, "Other rows say more. Is the file cut off?")
    if len(spellings) > _MOST_SPELLINGS:
        fix = f"The times have over {_MOST_SPELLINGS} forms or zones. Write them all in UTC."
        raise table.refusal(column, texts[-1], fix)
    return spellings


def _untyped(table: Table, column: Column) -> InputError:
    """Most warehouses stop at a text that is no date, or take it in the session's zone."""
    kind = "text" if column.kind is Kind.TEXT else "no timestamp"
    return InputError(
        f"{table.name}: {quoted(column.name)} is {kind}. On a warehouse, a time must be one column "
        "of timestamps, dates or epoch numbers. Give a SELECT that converts it, and keeps its "
        "zone if it has one. On PostgreSQL that is SELECT *, CAST(... AS TIMESTAMPTZ) AS timestamp "
        "FROM ..., or AS TIMESTAMP for texts with no zone."
    )


def _surveyed(table: Table, column: Column, clock: Clock) -> Instants:
    texts = [text for text in table.spellings(column) if text.strip()]
    if quick := _quick_iso(table, column, texts, clock):
        return Instants(quick, False)
    spellings = _spellings(table, column, texts)
    if spellings and table.engine.remote:
        raise _untyped(table, column)
    if clock.order is None and not all(spelling.order for spelling in spellings):
        clock = clock._replace(order=_date_order(table, column))
    ways = [_written(table, column, *spelled, clock) for spelled in spellings.items()]
    dated = not all(spelling.has_clock for spelling in spellings)
    numbers = [text.strip() for text in texts if spelling_of(text) is None]
    if any(map(dates.serial_time, numbers)):
        # A shape's least and greatest may both be whole, as 46083.0 is.
        timed = table.engine.matches(column.text, r" *\d{5}[.,]\d*[1-9]\d* *")
        whole = not table.engine.rows(f"SELECT 1 AS timed FROM {table.sql} WHERE {timed} LIMIT 1")
        ways.append(_serial(table.engine, column, clock, whole=whole))
        dated = dated or whole
    for text in numbers:
        double = column.kind is Kind.FLOAT or re.fullmatch(dates.EXPONENT, text, re.ASCII)
        if double and 1e8 < abs(float(text)) < 1e19:
            text = f"{float(text):.0f}"
        if re.fullmatch(dates.EPOCH, text, re.ASCII):
            ways.append(_epoch(table.engine, column, len(re.split("[.,]", text)[0])))
    ways = list(dict.fromkeys(ways)) or ["CAST(NULL AS BIGINT)"]
    each = ", ".join(f"CASE WHEN {plausible(f'({way})')} THEN {way} END" for way in ways)
    sql = ways[0] if len(ways) == 1 else f"coalesce({each})"
    # A spreadsheet leaves as text the dates that it cannot read in its own order.
    if len(ways) > 1 and not all(spelling.order for spelling in spellings):
        day = clock.day(table.engine, sql)
        found = table.engine.rows(f"SELECT DISTINCT {day} AS d FROM {table.sql}")
        days = np.array([one for (one,) in found], dtype="datetime64[D]")
        refuse_swapped(days, f"{table.name}: {quoted(column.name)}")
    return Instants(sql, dated)


def instants(table: Table, column: Column, clock: Clock) -> Instants:
    """Decide how to read a column of times, from its type or from the ways it is written."""
    engine = table.engine
    # A heading such as `Created (UTC)` gives the zone of its times. Bare dates stay as they are.
    if clock.zone != "UTC" and _IN_UTC.search(column.name):
        universal = instants(table, column, clock._replace(zone="UTC"))
        if not universal.dates:
            return universal
    if column.kind is Kind.INSTANT:
        return Instants(engine.micros(column.sql, column.kind), False)
    if column.kind in (Kind.DATE, Kind.LOCAL_TIME):
        local = engine.micros(column.sql, column.kind)
        return Instants(clock.instant(engine, local), column.kind is Kind.DATE)
    if engine.remote and column.kind is Kind.TEXT:
        raise _untyped(table, column)
    return _surveyed(table, column, clock)
