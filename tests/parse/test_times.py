import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clicklift import InputError
from clicklift.engines.connect import parse_size
from clicklift.parse.dates import parse_time
from clicklift.parse.times import DAY, HOUR, parse_duration, parse_zone
from tests.reduce.messy_logs import SPELLINGS

INSTANT = 1773599400 * 10**6


@pytest.mark.parametrize("value", [*SPELLINGS, dt.datetime(2026, 3, 15, 14, 30), 1773599400])
def test_spellings_of_one_instant(value):
    assert parse_time(value, "--end", "America/New_York") == INSTANT


@given(st.datetimes(dt.datetime(1991, 1, 1), dt.datetime(2079, 1, 1)), st.integers(-720, 840))
def test_iso_times_agree_with_the_standard_library(time, minutes):
    time = time.replace(tzinfo=dt.timezone(dt.timedelta(minutes=minutes)))
    since = time - dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
    assert parse_time(time.isoformat(), "--end") == since // dt.timedelta(microseconds=1)


@pytest.mark.parametrize(
    ("value", "micros"),
    [
        *(("7d", 7 * DAY), ("7 Days", 7 * DAY), ("1w", 7 * DAY), ("1.5d", 36 * HOUR)),
        *(("1d12h", 36 * HOUR), ("90min", 1.5 * HOUR), ("1h 30m", 1.5 * HOUR)),
        (dt.timedelta(hours=2), 2 * HOUR),
    ],
)
def test_durations(value, micros):
    assert parse_duration(value) == micros


@pytest.mark.parametrize(
    "value",
    ["7", 7, "", "0d", "-1d", "1m", "1 month", "1,5d", "1e3d", "٧d", "9999d", "1.2.3d", "d"],
)
def test_unclear_durations_are_refused(value):
    with pytest.raises(InputError, match="--window"):
        parse_duration(value)


@given(st.text("0123456789-/.:,+ TZdhmwGBAPMR\0²", max_size=28))
@pytest.mark.parametrize("parse", [parse_duration, parse_size, lambda text: parse_time(text, "x")])
def test_any_text_is_read_or_refused(parse, text):
    try:
        outcome = parse(text)
    except InputError as error:
        outcome = len(str(error))
    assert outcome > 0


def test_a_twelve_hour_clock_stops_at_twelve():
    with pytest.raises(InputError, match="--end"):
        parse_time("3/19/26 26:30 pm", "--end")


def test_zones():
    assert parse_zone("america/new_york") == "America/New_York"
    with pytest.raises(InputError, match="Did you mean 'Europe/Paris'"):
        parse_zone("Europe/Pariss")
    with pytest.raises(InputError, match="--timezone"):
        parse_zone("EST")


def test_a_point_in_a_clock_is_not_a_fraction_of_a_second():
    with pytest.raises(InputError, match="--end"):
        parse_time("2026-03-08 14.30", "--end")
