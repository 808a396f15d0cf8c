"""The one grammar of dates and times, for logs, tables, ad reports and flags.

Its patterns see upper-case text, and Python, RE2 and Java read them alike.
"""

import datetime as dt
import re
from typing import NamedTuple

from clicklift.errors import InputError
from clicklift.parse.times import abbreviation_offset, parse_zone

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

    def clock_of(self, text: str) -> dt.time:
        """Return the time of day as it is written, or midnight."""
        hour, minute, second, fraction = (*self.fields(text)[3:], "0", "0", "0", "0")[:4]
        hours = int(hour)
        if self.twelve_hour:
            hours = hours % 12 + (12 if re.match(AFTERNOON, _tidy(text)) else 0)
        return dt.time(hours, int(minute), int(second), int(fraction.ljust(6, "0")))

    def offset_of(self, text: str) -> dt.timedelta:
        found = self.has_offset and re.search(f"{OFFSET}$", _tidy(text))
        sign, hours, minutes = found.groups("0") if found else ("+", "0", "0")
        return dt.timedelta(hours=int(sign + hours), minutes=int(sign + minutes))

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
