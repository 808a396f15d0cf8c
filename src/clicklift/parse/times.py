"""Units of time, and the flags that give a length, a zone or an order of dates."""

import datetime as dt
import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from typing import get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from clicklift.data.options import DateOrder
from clicklift.errors import InputError, did_you_mean

SECOND = 1_000_000
HOUR = 3_600 * SECOND
DAY = 24 * HOUR
# Within these years a number's size shows whether it counts seconds, or a part of one.
EARLIEST = 7_305 * DAY  # 1990
LATEST = 40_177 * DAY  # 2080
LONGEST_WINDOW = 3_660 * DAY
TIME_FIX = (
    "Use ISO times such as 2026-03-02T12:00:00Z, or epoch seconds, milliseconds or microseconds, "
    "from 1990 to 2079."
)
UNIX = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)

_CITIES = {"eastern": "new york", "central": "chicago", "mountain": "denver"}
_CITIES |= {"pacific": "los angeles", "alaska": "anchorage", "hawaii": "honolulu"}
_CITIES |= {"arizona": "phoenix", "edinburgh": "london", "osaka": "tokyo"}
_LONGEST = 100
_UNITS = {"w": 7 * DAY, "d": DAY, "h": HOUR, "m": 60 * SECOND, "s": SECOND}
_PART = re.compile(
    r"(\d{1,9}(?:\.\d{1,9})?) ?(w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?"
    r"|s(?:ec(?:ond)?s?)?) ?",
    re.ASCII,
)


def parse_duration(value: object, name: str = "--window") -> int:
    """Read `7d`, `36 hours`, `1d12h` or a timedelta as microseconds."""
    text = str(value).strip().casefold()
    parts = _PART.findall(text) if len(text) <= _LONGEST and not _PART.sub("", text) else []
    if isinstance(value, dt.timedelta):
        micros = value // dt.timedelta(microseconds=1)
    elif any(unit == "m" for _, unit in parts) and len(parts) == 1:
        raise InputError(f"{name} is {value!r}: minutes or months? Write 30min, or days as 30d.")
    elif parts:
        micros = int(sum(Decimal(number) * _UNITS[unit[0]] for number, unit in parts))
    else:
        raise InputError(f"{name} is {value!r}. Give a length with its unit, as 7d, 36h or 2w.")
    if not 0 < micros <= LONGEST_WINDOW:
        raise InputError(f"{name} is {value}. It must be above zero, and at most ten years.")
    return micros


@cache
def _zones() -> dict[str, str]:
    """Abbreviations such as EST name no place, so they do not say when the clocks change."""
    return {zone.casefold(): zone for zone in available_timezones() if "/" in zone}


def parse_zone(value: object) -> str:
    """Return a zone's IANA name, in its proper case."""
    name = str(value).strip()
    if name.upper() in ("UTC", "Z", "GMT", "ETC/UTC"):
        return "UTC"
    try:
        if "/" in name and name[0].isupper() and not name.isupper():
            return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        pass
    zones = _zones()
    if name.casefold() in zones:
        return zones[name.casefold()]
    hint = did_you_mean(name, zones.values())
    raise InputError(f"--timezone is {name!r}.{hint} Give a name such as America/New_York, or UTC.")


def zone_named(label: str) -> str | None:
    """Read a zone as a till labels it: `Eastern Time (US & Canada)`, `London` or `Asia/Tokyo`."""
    name = re.sub(r"^\(.*?\)| time\b.*", "", label.casefold()).strip()
    name = "/" + _CITIES.get(name, name).replace(" ", "_")
    return min((zone for key, zone in _zones().items() if f"/{key}".endswith(name)), default=None)


def _abbreviations(zone: str) -> dict[str, int]:
    """Return the offsets that a zone calls EST, EDT and so on, in winter and in summer."""
    times = [dt.datetime(2025, month, 1, tzinfo=ZoneInfo(zone)) for month in (1, 7)]
    return {str(t.tzname()).upper(): int(t.utcoffset().total_seconds()) * SECOND for t in times}  # type: ignore[union-attr]


@cache
def abbreviation_offset(name: str, usual: str) -> int | None:
    """Return what the usual zone means by an abbreviation, or else all zones that use it."""
    # Manila's PST and Havana's CDT need --timezone.
    american = {"PST": -8 * HOUR, "CDT": -5 * HOUR}
    if name in (near := american | _abbreviations(usual)):
        return near[name]
    offsets = {_abbreviations(zone).get(name) for zone in _zones().values()} - {None}
    return offsets.pop() if len(offsets) == 1 else None


def parse_order(value: str | None) -> DateOrder | None:
    orders: Iterable[DateOrder] = get_args(DateOrder)
    found = next((order for order in orders if order == str(value).casefold()), None)
    if value is not None and found is None:
        raise InputError(f"--date-order is {value!r}. Use dmy, mdy or ymd.")
    return found


def show_time(micros: int) -> str:
    time = UNIX + dt.timedelta(microseconds=micros)
    return time.isoformat().replace("+00:00", "Z")
