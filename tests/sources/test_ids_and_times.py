"""One person has one id, and one instant has one time, however a file spells them."""

import datetime as dt
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import clicklift as cl
from clicklift.parse.dates import parse_time
from clicklift.parse.times import show_time
from clicklift.sources import tables
from tests.sources.test_event_files import IMPRESSIONS, conversions, first_conversion

UUID = "cd613e30-d8f1-4adf-91b7-584a2265b1f5"
LATER = "2026-03-03T12:00:00Z"


@pytest.fixture(autouse=True)
def _few_first_rows(monkeypatch):
    monkeypatch.setattr(tables, "HEAD_ROWS", 2)


def entries(*late):
    return pd.concat([IMPRESSIONS, IMPRESSIONS.iloc[[1] * len(late)].assign(user_id=late)])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (UUID, UUID.upper()),
        ("ab12" * 16, "AB12" * 16),
        ("7", "7.0"),
        ("7", "7.00 "),
        ("a@b.org", " A@b.org"),
    ],
)
def test_two_spellings_are_one_user(one, other):
    for shown in ([one, other], [other], [one]):
        counts = cl.read_events(
            impressions=entries(*shown), conversions=conversions(LATER, LATER, user=[one, other])
        )
        assert (counts.treatment_users, counts.treatment_converters) == (2, 1)


def test_other_ids_keep_their_case_and_their_zeros():
    alike = ["aB", "Ab", "x" * 40, "X" * 40, "12.10", "12.1", "007", "7", "1e5", "1E5"]
    counts = cl.read_events(impressions=entries(*alike), conversions=conversions(LATER))
    assert counts.treatment_users == 1 + len(alike)


def test_what_code_writes_for_no_id_is_nobody():
    words = ["undefined", "UNDEFINED", "[object Object]", "None", "NaN", "<NA>", "-1", "Guest"]
    bought = conversions(*[LATER] * (len(words) + 1), user=[*words, "1"])
    counts = cl.read_events(impressions=entries(*words), conversions=bought)
    assert (counts.treatment_users, counts.treatment_converters) == (1, 0)


@pytest.mark.parametrize(
    "late", ["1.23457E+18", "1,23457E+18", "1.2345678901234568E18", "12345678901234568.0"]
)
def test_a_late_id_that_lost_digits(late, tmp_path):
    with pytest.raises(cl.InputError, match=r"row 3.*dropped some of its digits"):
        cl.read_events(impressions=entries(late), conversions=conversions(LATER))
    for output in (None, tmp_path / "arms.csv"):
        with pytest.raises(cl.InputError, match="dropped some of its digits"):
            cl.assign(["1", "2", late], salt="s", output=output)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("late", ["1.23457E+18", " 12345678901234568.0"])
def test_lost_digits_are_found_where_ids_are_tidied(late):
    plain = {"impressions": entries("7"), "conversions": conversions(LATER)}
    orders = conversions(*[LATER] * 3, user=["1", "1", ""]).assign(order_id=["a", "b", late])
    traits = {"attributes": IMPRESSIONS[["user_id"]].assign(plan="basic"), "by": "plan"}
    for odd in (
        {"impressions": pd.concat([entries(UUID.upper())[::-1], entries(late)])},
        {"impressions": entries("7").assign(home=["a", "b", late]), "unit": "home"},
        {"impressions": entries(late).assign(home=["a", "b", "b"]), "unit": "home"},
        {"impressions": entries(late), **traits},
        {"impressions": entries(late), **traits, "where": "plan=basic"},
        {"conversions": orders},
        {"conversions": orders.assign(status=["paid", "paid", "cancelled"])},
    ):
        with pytest.raises(cl.InputError, match="dropped some of its digits"):
            cl.read_events(**plain | odd)
    table = entries(late).drop(columns="timestamp").assign(converted=0)
    for users, where in ((table, "plan=basic"), (table.assign(users=2), None)):
        with pytest.raises(cl.InputError, match="dropped some of its digits"):
            cl.read_users(users, **traits, where=where)


@pytest.mark.parametrize(
    ("user", "home"), [("8", "b "), ("8", "9.0"), (" 2", "b"), ("7.0", "9"), ("2", "b ")]
)
def test_a_late_spelling_makes_no_further_unit(user, home):
    shown = entries("7", user).assign(home=["a", "b", "9", home])
    counts = cl.read_events(impressions=shown, conversions=conversions(LATER), unit="home")
    assert (counts.treatment_users, counts.treatment_converters) == (2, 1)


def test_a_late_formatted_id_gets_no_arm(tmp_path):
    (tmp_path / "ids.csv").write_text("user_id\n1001\n1002\n1003\n1004.0\n")
    with pytest.raises(cl.InputError, match=r"line 5.*formatted as numbers"):
        cl.assign(tmp_path / "ids.csv", salt="s", output=tmp_path / "arms.csv")


def test_32_bit_floats_hold_only_short_ids(tmp_path):
    long = np.float32([100_000_001, 100_000_002])
    IMPRESSIONS.assign(user_id=long).to_parquet(tmp_path / "a.parquet")
    IMPRESSIONS.assign(user_id=[1.0, 2.0]).to_parquet(tmp_path / "b.parquet")
    for source in (IMPRESSIONS.assign(user_id=long), tmp_path, {**IMPRESSIONS, "user_id": long}):
        with pytest.raises(cl.InputError, match="dropped some of its digits"):
            cl.read_events(impressions=source, conversions=conversions(LATER))
    for ids in (long, pd.Series(long), pl.Series(long), pa.table({"id": long})):
        with pytest.raises(cl.InputError, match="dropped some of its digits"):
            cl.assign(ids, salt="s")
    short = cl.assign(np.float32(range(1, 30)), salt="s")
    assert list(short.arms) == list(cl.assign(range(1, 30), salt="s").arms)


@pytest.mark.parametrize(
    ("ending", "zone"),
    [
        *(("14:30:00 EDT", "UTC"), ("10:30:00 PST", "UTC"), ("19:30 CET", "Asia/Tokyo")),
        *(("12:30:00 CST", "America/Chicago"), ("14:30:00.000 America/New_York", "UTC")),
        *(("14:30:00 -0400 EDT", "UTC"), ("14:30:00 GMT-0400 (Eastern Daylight Time)", "UTC")),
        *(("18:30:00Z[UTC]", "Asia/Tokyo"), ("11:30:00 US/Pacific", "UTC")),
    ],
)
def test_times_that_end_in_a_zone(ending, zone):
    text = f"2026-03-15 {ending}"
    assert first_conversion(conversions(text), timezone=zone) == "2026-03-15T18:30:00Z"
    assert show_time(parse_time(text, "--end", zone)) == "2026-03-15T18:30:00Z"


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo"])
@pytest.mark.parametrize("late", ["10:30:00.000 -0800", "22:00:00 +03:30", "19:30:00+01"])
def test_an_offset_after_a_space_however_the_first_rows_are_written(late, zone):
    first = "2026-03-20 10:00:00 -0700"
    bought = conversions(first, first, f"2026-03-15 {late}", user="2")
    assert first_conversion(bought, timezone=zone) == "2026-03-15T18:30:00Z"


def test_an_abbreviation_of_several_zones_needs_one():
    bought = conversions("2026-03-15 05:30:00 IST")
    with pytest.raises(cl.InputError, match=r"'IST'.*--timezone"):
        first_conversion(bought)
    assert first_conversion(bought, timezone="Asia/Kolkata") == "2026-03-15T00:00:00Z"


@pytest.mark.parametrize("serial", [False, True])
def test_a_cell_at_midnight_is_a_time(tmp_path, serial):
    times = [dt.datetime(2026, 3, 2, 9), dt.datetime(2026, 3, 3)]
    bought = conversions(*([46083.375, 46084] if serial else times), user=["1", "2"])
    bought.to_excel(tmp_path / "orders.xlsx", index=False)
    counts = cl.read_events(impressions=IMPRESSIONS, conversions=tmp_path / "orders.xlsx")
    # The first order came three hours before its user's entry.
    assert (counts.control_converters, counts.treatment_converters) == (0, 1)
    assert counts.cells.converted_before.sum() == 1


@pytest.mark.skipif(sys.platform == "win32", reason="has no hang-up")
def test_a_hang_up_leaves_no_copy(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", "clicklift", "counts", "-"],
        stdin=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not list(tmp_path.glob("*/piped")):
            time.sleep(0.02)
        process.send_signal(signal.SIGHUP)
        process.communicate(timeout=60)
        assert process.returncode == 130
    assert not list(tmp_path.iterdir())
