"""Columns of days, in tables of users and in ad reports."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np

from clicklift.data.arrays import Days, Ints
from clicklift.data.options import DateOrder
from clicklift.errors import InputError
from clicklift.parse import dates
from clicklift.parse.headers import quoted
from clicklift.parse.spellings import spelling_of
from clicklift.parse.times import DAY, EARLIEST, HOUR, LATEST
from clicklift.parse.words import is_null

NO_DAY = np.datetime64("NaT", "D")
_DAY_NUMBER = re.compile(r"(?:day ?)?(\d{1,4})(?:[.,]0+)?", re.ASCII | re.IGNORECASE)
_FEWEST_SWAPPED = 3
_FIX = "Write dates as 2026-03-02."


def day_reader(texts: Iterable[str], order: DateOrder | None) -> Callable[[str], np.datetime64]:
    """Return what reads these texts, given what they show together. Its errors give only the fix.

    A day's number, such as 3, is that many days into 1970.
    """
    distinct = {text.strip() for text in texts}
    order = order or dates.settle_order(distinct)
    # Epochs at one time of day, summer time aside, are some zone's midnights: take the nearest day.
    shift = DAY // 2 - 1
    clocks = [(micros + shift) % DAY for micros in map(dates.epoch_micros, distinct) if micros]
    if len(clocks) < 2 or max(clocks) - min(clocks) > HOUR:
        shift = 0

    def read(text: str) -> np.datetime64:
        text = text.strip()
        if is_null(text):
            return NO_DAY
        if number := _DAY_NUMBER.fullmatch(text):
            return np.datetime64(int(number[1]), "D")
        if micros := dates.epoch_micros(text):
            return np.datetime64((micros + shift) // DAY, "D")
        if time := dates.serial_time(text):
            return np.datetime64(time.date(), "D")
        if spelling := spelling_of(text, any_clock=True):
            if not (spelling.order or order):
                raise InputError(dates.ORDER_FIX)
            with suppress(ValueError):
                return np.datetime64(dates.written_date(text, spelling, order), "D")
        raise InputError(_FIX)

    return read


def refuse_swapped(days: Days, place: str) -> None:
    """A spreadsheet set for another country swaps day and month wherever it can, up to the 12th."""
    dated = np.unique(days[~np.isnat(days)])
    months, years = dated.astype("datetime64[M]"), dated.astype("datetime64[Y]")
    day, month = (dated - months).astype(int), (months - years).astype(int)
    swapped = (years + day.astype("timedelta64[M]")).astype("datetime64[D]") + month
    mended = np.where(day < 12, swapped, dated)
    if min((mended != dated).sum(), (day >= 12).sum()) < _FEWEST_SWAPPED:
        return
    # Swapped back, they are a run of days, and as written they are scattered.
    span = np.ptp(mended).astype(int) + 1
    if len(dated) > 0.7 * span and np.ptp(dated).astype(int) > 1.3 * span:
        at = np.abs(dated - mended).argmax()
        raise InputError(
            f"{place} has {dated[at]}, which seems to be {mended[at]}. A spreadsheet may have "
            "swapped day and month in the dates up to the 12th. Export the file again, and use it "
            "without saving it from a spreadsheet."
        )


def read_days(cells: Sequence[str], place: Callable[[int], str], order: DateOrder | None) -> Ints:
    """Read a column in which every row needs a recent day, as days since 1970."""
    days = dict.fromkeys(cells, 0)
    read = day_reader(days, order)
    for cell in days:
        try:
            days[cell] = int(read(cell).astype(np.int64))
            if not (EARLIEST <= days[cell] * DAY < LATEST or _DAY_NUMBER.fullmatch(cell.strip())):
                raise InputError(_FIX)
        except InputError as error:
            raise InputError(f"{place(cells.index(cell))} is {quoted(cell)}. {error}") from None
    return np.fromiter(map(days.__getitem__, cells), np.int64, len(cells))
