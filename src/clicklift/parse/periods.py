"""The days that a table's rows cover, where each row is a week, a month or another period."""

import re
from collections.abc import Sequence

import numpy as np

_STARTS = re.compile(r"start|begin|commenc|first|from|\bw/?[bc]\b", re.IGNORECASE)
_ENDS = re.compile(r"(?<![a-z])(week|month|quarter|year|period)?end(ing|ed|s|date)?\b|\bw/?e\b")
_FRIDAY, _SATURDAY = 1, 2  # NumPy's day 0 is a Thursday
_MONTH = 30.44


def days_covered(dates: Sequence[str], start: str, heading: str) -> tuple[str, str]:
    """Return the first day of the row dated `start`, and the last day of the last row.

    `dates` rise evenly. They end their periods if their heading says so, or else if they are the
    ends of months, or the Fridays or Saturdays on which trade weeks end.
    """
    days, first = np.array(dates, "datetime64[D]"), np.datetime64(start, "D")
    gaps = np.diff(days).astype(int)
    step, last = round(float(np.median(gaps))), days[-1]
    in_weeks = not (gaps % 7).any()
    months = 0 if in_weeks or step < 28 else round(step / _MONTH)
    if in_weeks:
        usually_ends = last.astype(int) % 7 in (_FRIDAY, _SATURDAY)
    else:
        usually_ends = bool(((days + 1).astype("datetime64[M]") == days + 1).all())

    def moved(day: np.datetime64, periods: int) -> np.datetime64:
        month = day.astype("datetime64[M]")
        return (month + periods * months) + (day - month) if months else day + periods * step

    words = heading.lower().replace("_", " ")
    if not _STARTS.search(words) and (_ENDS.search(words) or usually_ends):
        return str(moved(first + 1, -1)), str(last)
    return str(first), str(moved(last, 1) - 1)
