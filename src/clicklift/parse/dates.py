"""The one grammar of dates and times, for logs, tables, ad reports and flags.

Its patterns see upper-case text, and Python, RE2 and Java read them alike.
"""

import datetime as dt
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

from clicklift.errors import InputError
from clicklift.parse.times import (
    DAY,
    EARLIEST,
    LATEST,
    TIME_FIX,
    UNIX,
    DateOrder,
    abbreviation_offset,
    parse_zone,
)

ORDER_FIX = (
    "That is ambiguous: its day and month could be either way round, and no other row shows "
    "which. Give --date-order dmy or mdy, or write dates as 2026-03-04."
)
# How each month's name starts in English, then in German, Spanish, Portuguese, French, Italian
# and Dutch.
MONTH_STEMS = (
    *("JAN JÄN ENE GEN", "FEB FEV FÉV", "MAR MÄR MAER MAA MRT MRZ", "APR ABR AVR"),
    *("MAY MAI MAG MEI", "JUN JUIN GIU", "JUL JUIL LUG", "AUG AGO AOU AOÛ", "SEP SET"),
    *("OCT OKT OUT OTT", "NOV", "DEC DÉC DEZ DIC"),
)
MONTHS = {stem: month for month, stems in enumerate(MONTH_STEMS, 1) for stem in stems.split()}

_LETTER = "[A-ZÀ-Ý]"
_LEAD = rf"(?:{_LETTER}[-A-ZÀ-Ý]+\.?,? ){{0,2}}"  # a weekday, or `week of`
_NAME = rf"({'|'.join(MONTHS)}){_LETTER}*\.?"
_DAY = r"(\d\d?)(?:ST|ND|RD|TH|ER|º|°)?"
_MARK = "[-/. 年月년월] ?"
_GAP = "[-/.,]? ?(?:DEL? )?"
_YEAR, _SHORT_YEAR = r"(\d{4})", r"(\d\d)"
_COMPACT = rf"{_YEAR}(\d\d)(\d\d)"
# Analytics tools write an hour as 2026031514. As an epoch, that would be in the 2030s.
_BEFORE_HOUR = r"(20[0-4]\d)(0[1-9]|1[0-2])([0-3]\d)"
# Each date's pattern, and what its groups are. An empty order is the column's to settle.
_DATES = {
    rf"{_YEAR}{_MARK}(\d\d?){_MARK}(\d\d?)[.日일]?": "ymd",
    _COMPACT: "ymd",
    _BEFORE_HOUR: "ymd",
    rf"(\d\d?){_MARK}(\d\d?){_MARK}{_YEAR}": "",
    rf"(\d\d?){_MARK}(\d\d?){_MARK}{_SHORT_YEAR}": "",
    f"{_DAY}{_GAP}{_NAME}{_GAP}{_YEAR}": "dmy",
    f"{_DAY}{_GAP}{_NAME}{_GAP}{_SHORT_YEAR}": "dmy",
    f"{_NAME}{_GAP}{_DAY}[-/., ] ?{_YEAR}": "mdy",
    f"{_NAME}{_GAP}{_DAY}, {_SHORT_YEAR}": "mdy",
    f"{_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}": "ymd",
    rf"{_YEAR}[-/年] ?(\d\d?)月?": "ym",
    f"{_YEAR}{_GAP}{_NAME}": "ym",
    f"{_NAME}{_GAP}{_YEAR}": "my",
}
_THEN = "(?:[T ,]+| AT )"
_AFTER_HOUR = (r":(\d\d)", r":(\d\d):(\d\d)", r":(\d\d):(\d\d)[.,](\d{1,6})\d*")
_CLOCKS = (
    *(rf"{_THEN}(\d\d?){rest}" for rest in _AFTER_HOUR),
    *(f"{_THEN}(0?\\d|1[0-2]){rest}[ \u202f]?[AP]M" for rest in _AFTER_HOUR),
    r":(\d\d):(\d\d):(\d\d)",  # in web servers' logs
    r"T(\d\d)",
)
_OWN_CLOCKS = {
    _COMPACT: (*_CLOCKS, r"[T ]?(\d\d)(\d\d)(\d\d)"),
    _BEFORE_HOUR: (r"([01]\d|2[0-3])", r"[T ]?([01]\d|2[0-3])([0-5]\d)"),
}
_NO_CLOCK = r"(?: [-–] [^:]*\d\d| ?\([^0-9]+\))?"  # the end of a range, or a weekday
_ANY_CLOCK = rf"(?:{_THEN}\d\d?:\d\d.*|[ ,]+[^0-9]+)"
AFTERNOON = ".*[0-9][ \u202f]?PM.*"
_ZONE_AFTER = r"(?:\[.*\]| [A-Z]{2,5}| \(.*\))?"  # as Java, Go and JavaScript add it to an offset
OFFSET = r"([-+])([01]\d):?([0-5]\d)?" + _ZONE_AFTER
_ZONES = (
    "",
    r" ?(?:Z|UTC|GMT)(?:\[.*\])?",
    r" ?(?:UTC|GMT)?[-+][01]\d(?::?[0-5]\d)?" + _ZONE_AFTER,
)
# Their numbers would pass for a month: `Week 2026-10`, `FY 2026/03`, `Mar 9-15 2026`.
_PERIOD = r"\b(?:[CIK]?W|WKS?|WEEKS?|WOCHE|SEMAINE|SEMANA|Q|QTR|QUARTER|FY)\b"
_NO_DATE = re.compile(
    rf"{_PERIOD}\W*\d+\W+\d+|\d+\W+\d+ ?\({_PERIOD}\)"
    rf"|(?:{_PERIOD}|{_NAME}) \d\d?(?:[-/]| - | )\d\d? \d{{4}}"
)
_NAMED_ZONE = r" ([A-Z]+/[-+/\w]+|(?![AP]M)[A-Z]{2,5})"

EPOCH = r"\d{9,19}(?:[.,]\d{1,9})?"
# As R and Java write a double, in full. A spreadsheet's 1.77E+15 has lost digits.
EXPONENT = r"\d(?:\.\d{1,17})?(?:e\+|E)(?:0?[89]|1[0-5])"
SERIAL = r"\d{5}(?:[.,]\d+)?"  # a spreadsheet's days, and their fraction
WHOLE_SERIAL = r"\d{5}(?:[.,]0+)?"
SERIAL_OF_1970 = 25_569
_LONGEST = 100


class Spelling(NamedTuple):
    """One way to write a time, as patterns. Their groups are the date's, then the clock's."""

    date: str
    clock: str
    zone: str = ""

    @property
    def pattern(self) -> str:
        return _LEAD + self.date + self.clock + self.zone

    @property
    def order(self) -> str:
        return _DATES[self.date]

    @property
    def century(self) -> str:
        return "20" if _YEAR not in self.date and self.order != "ymd" else ""

    @property
    def has_clock(self) -> bool:
        return self.clock not in (_NO_CLOCK, _ANY_CLOCK)

    @property
    def twelve_hour(self) -> bool:
        return self.clock.endswith("[AP]M")

    @property
    def has_offset(self) -> bool:
        return self.zone == _ZONES[2]

    def fields(self, text: str) -> tuple[str, ...]:
        match = re.fullmatch(self.pattern, _tidy(text), re.ASCII)
        return match.groups() if match else ()

    def zone_of(self, usual: str) -> tuple[str, int]:
        """Return the clock's zone, and its abbreviation's offset. An error gives only the fix."""
        if self.zone in _ZONES:
            return "UTC" if self.zone else usual, 0
        name = self.zone.replace("\\", "").strip()
        if "/" not in name and (offset := abbreviation_offset(name, usual)) is not None:
            return "UTC", offset
        try:
            return parse_zone(name), 0
        except InputError:
            raise InputError(
                f"{name!r} is not the name of one time zone. Give --timezone a zone that uses it, "
                "as America/Chicago for CST, or write an offset such as -05:00."
            ) from None


def _tidy(text: str) -> str:
    return text.strip(" ").upper()


def spelling_of(text: str, *, any_clock: bool = False) -> Spelling | None:
    """Return how a time is written, unless it is a number or no time.

    With `any_clock` only the date is wanted, so the time after it need not be readable.
    """
    text = _tidy(text)
    if len(text) > _LONGEST or _NO_DATE.fullmatch(text):
        return None
    named = re.search(f"{_NAMED_ZONE}$", text, re.ASCII)
    zones = (*_ZONES, re.escape(named[0])) if named else _ZONES
    for date in (date for date in _DATES if re.match(_LEAD + date, text, re.ASCII)):
        options = [Spelling(date, _NO_CLOCK)]
        if len(_DATES[date]) != 2:  # a month has no time of day
            clocks = _OWN_CLOCKS.get(date, _CLOCKS)
            options += [Spelling(date, _ANY_CLOCK)] if any_clock else []
            options += [Spelling(date, clock, zone) for clock in clocks for zone in zones]
        if found := next((option for option in options if option.fields(text)), None):
            return found
    return None


def settle_order(texts: Iterable[str], *, complete: bool = True) -> DateOrder | None:
    """Return the one order of day and month that these dates show.

    Unless they are `complete`, later dates may follow, so only proof counts.
    """
    unsure = {
        text: tuple(map(int, spelling.fields(text)[:3]))
        for text in texts
        if (spelling := spelling_of(text, any_clock=True)) and not spelling.order
    }
    if not unsure:
        return None
    first, second, third = (set(place) for place in zip(*unsure.values(), strict=True))
    if max(third) < 100 and max(third) - min(third) > 1:  # perhaps days, after a short year
        return None
    if all(re.search(r"\d\. ?\d\d?\. ?\d", text) for text in unsure):
        return "dmy"
    if max(first) > 12:
        # 26/03/15 is as likely in 2026 as in 2015.
        unlike_a_year = len(third) > 1 or max(first) > max(third)
        return None if len(first) == 1 and max(third) < 32 and unlike_a_year else "dmy"
    if max(second) > 12:
        return "mdy"
    if not complete:
        return None
    if all(one == other for one, other, _ in unsure.values()) or _is_run(first, second, third):
        return "dmy"
    return "mdy" if _is_run(second, first, third) else None


def is_ambiguous(text: str) -> bool:
    """Whether a date that stands alone leaves the order of its day and month open."""
    spelling = spelling_of(text, any_clock=True)
    return bool(spelling and not spelling.order and not settle_order([text]))


def _is_run(days: set[int], months: set[int], years: set[int]) -> bool:
    """Whether the dates lie in one month, three days running.

    The other way round they would all fall on one day of the month, as only the 1st often does.
    """
    running = any({day + 1, day + 2} <= days for day in days)
    return running and len(months) == len(years) == 1 and months != {1}


def written_date(text: str, spelling: Spelling, order: DateOrder | None) -> dt.date:
    """Return the date of a time, or a month's first. One not in the calendar raises ValueError."""
    if not (meanings := spelling.order or order):
        raise InputError(ORDER_FIX)
    parts = dict(zip(meanings, spelling.fields(text), strict=False))
    year, month = spelling.century + parts["y"], MONTHS.get(parts["m"], parts["m"])
    return dt.date.fromisoformat(f"{year}-{month:0>2}-{parts.get('d', 1):0>2}")


def epoch_micros(text: str) -> int | None:
    """Read epoch seconds, or their thousandths, millionths or billionths."""
    if not re.fullmatch(f"{EPOCH}|{EXPONENT}", text, re.ASCII) or spelling_of(text):
        return None
    scaled = (int(Decimal(text.replace(",", ".")) * 1000**power / 1000) for power in range(4))
    return next((micros for micros in scaled if EARLIEST <= micros < LATEST), None)


def serial_time(text: str) -> dt.datetime | None:
    """Read a spreadsheet's serial number, which is good to a millisecond."""
    if not re.fullmatch(SERIAL, text, re.ASCII):
        return None
    micros = round((float(text.replace(",", ".")) - SERIAL_OF_1970) * DAY, -3)
    return UNIX.replace(tzinfo=None) + dt.timedelta(microseconds=micros)


def _written_time(text: str, zone: str, order: DateOrder | None) -> tuple[dt.datetime, str]:
    """Return a time on the clock, and the zone of that clock."""
    spelling = spelling_of(text)
    if serial := serial_time(text):
        return serial, zone
    if spelling is None:
        raise InputError(TIME_FIX)
    hour, minute, second, fraction = (*spelling.fields(text)[3:], "0", "0", "0", "0")[:4]
    hours = int(hour)
    if spelling.twelve_hour:
        hours = hours % 12 + (12 if re.match(AFTERNOON, _tidy(text)) else 0)
    clock = dt.time(hours, int(minute), int(second), int(fraction.ljust(6, "0")))
    time = dt.datetime.combine(written_date(text, spelling, order or settle_order([text])), clock)
    if spelling.has_offset and (offset := re.search(f"{OFFSET}$", text)):
        sign, hour, minute = offset.groups("0")
        time -= dt.timedelta(hours=int(sign + hour), minutes=int(sign + minute))
    zone, ahead = spelling.zone_of(zone)
    return time - dt.timedelta(microseconds=ahead), zone


def parse_time(value: object, name: str, zone: str = "UTC", order: DateOrder | None = None) -> int:
    """Read text, a date, a datetime or a number as epoch microseconds."""
    text, fix = str(value).strip(), TIME_FIX
    try:
        if (micros := epoch_micros(text)) is None:
            time, zone = _written_time(text, zone, order)
            # Where the clocks change, take the later of the two instants, as the engines do.
            both = (time.replace(tzinfo=ZoneInfo(zone), fold=f) for f in (0, 1))
            micros = max(one - UNIX for one in both) // dt.timedelta(microseconds=1)
        if EARLIEST <= micros < LATEST:
            return micros
    except InputError as error:
        fix = str(error)
    except (ValueError, OverflowError):
        pass
    raise InputError(f"{name} is {str(value)!r}. {fix}")
