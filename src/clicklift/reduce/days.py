"""Columns of times, cut to their days so that they can be grouped."""

import re
from dataclasses import replace

from clicklift.engines.columns import Column, Kind
from clicklift.parse import dates
from clicklift.parse.spellings import spelling_of
from clicklift.parse.times import DAY, HOUR
from clicklift.parse.words import is_null
from clicklift.sources.tables import Table

_TIMES = (Kind.LOCAL_TIME, Kind.INSTANT)
_NO_TIME = re.compile(r"-?\d{1,4}(\.\d+)?(e-\d+)?|\D*\d?\d?")  # spares wide tables the full grammar
_SERIALS = (40_000, 55_000)  # a spreadsheet's numbers for 2009 to 2050
_LONGEST_TEST = 1_000  # days. Numbers that lie further apart are ids or postcodes.


def are_times(least: str, greatest: str) -> bool:
    """Tell dates and times from other values, by the two ends of a column."""
    ends = [end.strip().replace("#", "1") for end in (least, greatest)]  # a warehouse masks digits
    if any(map(_NO_TIME.fullmatch, ends)):
        return False
    if all(spelling_of(end, any_clock=True) for end in ends):
        return True
    if all(re.fullmatch(dates.SERIAL, end) for end in ends):
        first, last = (int(end[:5]) for end in ends)
        return _SERIALS[0] <= first <= last < min(_SERIALS[1], first + _LONGEST_TEST)
    start, end = map(dates.epoch_micros, ends)
    return bool(start and end and abs(end - start) < _LONGEST_TEST * DAY)


def as_day(table: Table, column: Column) -> Column:
    """Return a column whose values are the same all day. Any other is returned as it is."""
    engine = table.engine
    if column.kind in _TIMES:
        day = engine.quotient(engine.micros(column.sql, column.kind), DAY)
        return column._replace(sql=f"(DATE '1970-01-01' + CAST({day} AS INT))", kind=Kind.DATE)
    first = replace(table, columns=list(dict.fromkeys([*table.columns, column]))).glance()
    texts = sorted(text.strip() for (text,) in first.distinct([column], 100))
    texts = [text for text in texts if not is_null(text)]
    if not texts or not are_times(texts[0], texts[-1]):
        return column
    if any(":" in text for text in texts):
        sql = engine.substitute(column.text, r"([T ,]+| at )\d\d?:\d\d.*", "")
    elif re.fullmatch(dates.SERIAL, texts[0]):
        sql = engine.substitute(column.text, r"^ *(\d{5})[.,]\d+ *$", r"\1")
    elif clocks := [
        (micros + DAY // 2) % DAY for micros in map(dates.epoch_micros, texts) if micros
    ]:
        if max(clocks) - min(clocks) <= HOUR:  # some zone's midnights
            return column
        epoch = f"TRY_CAST({column.text} AS DOUBLE)"
        cases = " ".join(  # nanoseconds first, and seconds last
            f"WHEN {epoch} >= 1e{8 + zeros} THEN floor({epoch} / 86400e{zeros})"
            for zeros in (9, 6, 3, 0)
        )
        day = f"TRY_CAST(CASE {cases} END AS INT)"
        sql = f"coalesce(CAST(DATE '1970-01-01' + {day} AS STRING), {column.text})"
    else:
        return column
    return column._replace(sql=sql, kind=Kind.TEXT)
