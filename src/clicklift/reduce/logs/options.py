"""The options for reading logs. Each is both a keyword and a flag."""

import datetime as dt
from collections.abc import Mapping
from typing import Any

from clicklift.data.options import Source
from clicklift.errors import InputError
from clicklift.parse.dates import parse_time
from clicklift.parse.times import DAY, parse_order
from clicklift.reduce.options import ChoiceOptions, ColumnOptions, EngineOptions, Names

Time = str | int | dt.date | dt.datetime | None
LOG_NAMES = ("impressions", "assignments", "clicks", "conversions", "events")


class LogOptions(ColumnOptions, ChoiceOptions, EngineOptions, total=False):
    """Logs.

    Parameters
    ----------
    impressions
        Log of user_id, timestamp and arm: files, a folder or a pattern.
    assignments
        Log of user_id, arm and timestamp, for a holdout whose control sees nothing.
    clicks
        Log of user_id and timestamp.
    conversions
        Your own unattributed log of user_id, timestamp, and perhaps value and order_id.
    events
        One log of every kind of event, from which the others are taken.
    event
        The kind of event that is a conversion, as purchase. Each further one is a secondary metric.
    impression_event
        The kind of event that is an impression, or several.
    assignment_event
        The kind of event that is an assignment, or several.
    click_event
        The kind of event that is a click, or several.
    event_column
        The column that names each row's kind of event.
    window
        How long after entry events count, as 7d or 36h. Default: to the end of the data.
    start
        When the test began. No window opens before it, and cookies born later are left out.
    last_day
        The last date to count. Default: that of the latest event.
    end
        In place of the last day: the first instant not to count. A bare date is that day's start.
    timezone
        The zone of times that have none, and of entry days, as Europe/Paris. Default: UTC.
    timestamp
        The time column. Give several where the logs differ.
    order_id
        The conversions' order column.
    birth
        The column of when each cookie was born. It needs a start.
    """

    impressions: Source
    assignments: Source
    clicks: Source
    conversions: Source
    events: Source
    event: Names
    impression_event: Names
    assignment_event: Names
    click_event: Names
    event_column: str | None
    window: str | dt.timedelta | None
    start: Time
    last_day: str | dt.date | None
    end: Time
    timezone: str | dt.tzinfo | None
    timestamp: Names
    order_id: str | None
    birth: str | None


def end_of(options: Mapping[str, Any]) -> Time:
    """Return `end`, or else the day after `last_day`."""
    if (last_day := options.get("last_day")) is None:
        return options.get("end")
    micros = parse_time(last_day, "--last-day", "UTC", parse_order(options.get("date_order")))
    if micros % DAY or options.get("end") is not None:
        raise InputError("Give either --last-day with a bare date, or --end.")
    return dt.date(1970, 1, 2) + dt.timedelta(microseconds=micros)
