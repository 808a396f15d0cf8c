"""How far the data reach. A test with a planned end may be over though its last days were quiet."""

import datetime as dt
import time
from collections.abc import Mapping
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from clicklift.data.counts import Counts
from clicklift.errors import InputError
from clicklift.parse.dates import parse_time
from clicklift.parse.times import SECOND, parse_order, parse_zone
from clicklift.reduce.logs.options import end_of


def last_day_of(counts: Counts, reading: Mapping[str, Any]) -> np.datetime64 | None:
    """Go by `end`, or else by when the logs' windows closed."""
    spans = counts.audit.spans if counts.audit else ()
    closed = next((span.last for span in spans if span.name == "windows"), None)
    if (end := end_of(reading) or closed) is None:
        return None
    zone = parse_zone(reading.get("timezone", "UTC"))
    seconds = parse_time(end, "--end", zone, parse_order(reading.get("date_order"))) / SECOND
    day = np.datetime64(dt.datetime.fromtimestamp(seconds - 1e-3, ZoneInfo(zone)).date())
    dated = counts.cells.entry_day, counts.cells.conversion_day
    if closed is None and any((days > day).any() for days in dated if days is not None):
        raise InputError(
            f"The data run past {day}, and --last-day and --end cut only logs. For a table they "
            "say when the data end."
        )
    # An end that was set in advance must not make every day's look the last.
    return day if seconds <= time.time() else None
