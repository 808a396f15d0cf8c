"""What a written date or time means: the order of its day and month, its date and its instant."""

import datetime as dt
import re
from collections.abc import Iterable
from decimal import Decimal
from zoneinfo import ZoneInfo

from clicklift.data.options import DateOrder
from clicklift.errors import InputError
from clicklift.parse.spellings import MONTHS, Spelling, spelling_of
from clicklift.parse.times import DAY, EARLIEST, LATEST, TIME_FIX, UNIX

ORDER_FIX = (
    "That is ambiguous: its day and month could be either way round, and no other row shows "
    "which. Give --date-order dmy or mdy, or write dates as 2026-03-04."
)
EPOCH = r"\d{9,19}(?:[.,]\d{1,9})?"
# As R and Java write a double, in full. A spreadsheet's 1.77E+15 has lost digits.
EXPONENT = r"\d(?:\.\d{1,17})?(?:e\+|E)(?:0?[89]|1[0-5])"
SERIAL = r"\d{5}(?:[.,]\d+)?"  # a spreadsheet's days, and their fraction
WHOLE_SERIAL = r"\d{5}(?:[.,]0+)?"
SERIAL_OF_1970 = 25_569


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
    if max(second) > 12 >= max(first):
        return "mdy"
    if max(first) == 31 and len(first) > 27:  # as years, they would run from about 2001 to 2031
        return "dmy"
    # Perhaps these are days, after a short year: they vary, or 26/01/01 would be in 2001.
    if max(third) < 100 and (max(third) - min(third) > 1 or max(third) < 13 < min(first)):
        return None
    if all(re.search(r"\d\. ?\d\d?\. ?\d", text) for text in unsure):
        return "dmy"
    if max(first) > 12:
        # 26/03/15 is as likely in 2026 as in 2015.
        unlike_a_year = len(third) > 1 or max(first) > max(third)
        return None if len(first) == 1 and max(third) < 32 and unlike_a_year else "dmy"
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
    if serial := serial_time(text):
        return serial, zone
    if not (spelling := spelling_of(text)):
        raise InputError(TIME_FIX)
    date = written_date(text, spelling, order or settle_order([text]))
    time = dt.datetime.combine(date, spelling.clock_of(text)) - spelling.offset_of(text)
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
