"""A panel's dates: how they are read, how far apart they are, and which are missing."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Days
from clicklift.data.options import DateOrder
from clicklift.errors import InputError
from clicklift.parse.days import day_reader

_ISO = re.compile(r"(?:19|20)\d\d-\d\d-\d\d( 00:00:00)?", re.ASCII)
_YEAR = re.compile(r"((?:19|20)\d\d)(?:\.0+)?", re.ASCII)
DAYS_IN = {"day": 1, "week": 7, "fortnight": 14, "month": 30.44, "quarter": 91.3, "year": 365.25}
_FIRST, _END = np.datetime64("1900-01-01"), np.datetime64("2100-01-01")
_FIX = "Write dates as 2026-03-02."


def date_reader(texts: Sequence[str], order: DateOrder | None) -> Callable[[str], np.datetime64]:
    """Return what reads these dates or years. Its errors give only the fix."""
    # ISO dates need no survey, which would be a tenth of a run.
    read_day = day_reader([text for text in texts if not _ISO.fullmatch(text)], order)

    def read(text: str) -> np.datetime64:
        if _ISO.fullmatch(text):
            with suppress(ValueError):
                return np.datetime64(text[:10], "D")
        if year := _YEAR.fullmatch(text.strip()):
            return np.datetime64(year[1], "D")
        # A bare 3 could be a day, a week or a month.
        if re.fullmatch(r"\D*\d{0,4}(\.0+)?\s*", text) and not re.search(r"\d{4}", text):
            raise InputError(_FIX)
        if not _FIRST <= (day := read_day(text)) < _END:
            raise InputError("Dates must lie from 1900 to 2099. Is it a placeholder?")
        return day

    return read


def option_day(value: object, flag: str, order: DateOrder | None) -> np.datetime64:
    try:
        return date_reader([str(value)], order)(str(value))
    except InputError as error:
        raise InputError(f"{flag} is {str(value)!r}. {error}") from None


class Calendar(NamedTuple):
    dates: Days

    @property
    def days_apart(self) -> float:
        return float(np.median(np.diff(self.dates).astype(int))) if len(self.dates) > 1 else 1

    @property
    def unit(self) -> str:
        fits = (name for name, days in DAYS_IN.items() if abs(self.days_apart / days - 1) < 0.05)
        return next(fits, "period")

    @property
    def weekdays(self) -> list[int]:
        """The days of the week on which the business is usually open, with Thursday as 0."""
        counts = np.bincount(self.dates.astype(int) % 7, minlength=7)
        return list(np.flatnonzero(counts > counts.max() / 2))

    @property
    def step(self) -> int:
        """The periods in a week of daily data, and otherwise 1."""
        return len(self.weekdays) if self.unit == "day" else 1

    def periods_in(self, weeks: int) -> int:
        return (
            weeks * self.step if self.unit == "day" else max(round(7 * weeks / self.days_apart), 1)
        )

    def weeks_in(self, periods: int) -> int:
        return round(periods / self.step if self.unit == "day" else periods * self.days_apart / 7)

    def missing(self) -> Days:
        """The dates that the spacing calls for, and that are not there."""
        if self.unit == "day":
            absent: Days = np.setdiff1d(np.arange(self.dates[0], self.dates[-1]), self.dates)
            return absent[np.isin(absent.astype(int) % 7, self.weekdays)]
        lacking = np.round(np.diff(self.dates).astype(int) / self.days_apart).astype(int) - 1
        found = [
            self.dates[at] + round(number * self.days_apart)
            for at in np.flatnonzero(lacking > 0)
            for number in range(1, lacking[at] + 1)
        ]
        return np.array(found, dtype="datetime64[D]")

    def first_period(self, start: np.datetime64, source: str) -> int:
        """The position of a test's first period."""
        first, last = self.dates[0], self.dates[-1]
        if not first < start <= last:
            raise InputError(
                f"--start is {start}, and {source} runs from {first} to {last}. "
                "It must hold the weeks before the test, and the test itself."
            )
        position = int(np.searchsorted(self.dates, start))
        if self.unit != "day" and self.dates[position] != start:
            # Nothing shows whether a row's date begins its period or ends it.
            raise InputError(
                f"--start is {start}, and {source} has a row for each {self.unit}, such as "
                f"{self.dates[position - 1]} and {self.dates[position]}. Give the date of the "
                f"first {self.unit} in which the ads changed, as the table has it."
            )
        return position
