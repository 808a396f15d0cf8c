"""The same cells, through a table of users, a log and an ad report."""

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from clicklift.parse.days import read_days
from clicklift.parse.words import NULLS
from clicklift.sources import tables

NO_ONE = pd.DataFrame({"user_id": ["nobody"], "timestamp": ["2026-03-02 12:00:00"]})


def two_arms(cells, name):
    rows = [(arm, cell) for cell in cells for arm in ("control", "test")]
    frame = pd.DataFrame(rows, columns=["arm", name])
    return frame.assign(user_id=[f"u{row}" for row in frame.index])


def names(days):
    return sorted(set(np.asarray(days).astype("datetime64[D]").astype(str)))


def in_table(cells, **options):
    table = two_arms(cells, "entry_day").assign(converted=0)
    return names(cl.read_users(table, **options).cells.entry_day)


def in_log(cells, **options):
    log = two_arms(cells, "timestamp")
    bought = log.assign(timestamp="2027-01-01 12:00:00").drop(columns="arm")
    return names(cl.read_events(impressions=log, conversions=bought, **options).cells.entry_day)


def report(cells):
    return pd.DataFrame({"Day": cells, "Ad": "A", "Impressions": 100, "Clicks": 3})


def in_report(cells, **options):
    return names(cl.read_report(report(cells), date="Day", **options).dated[1])


READERS = pytest.mark.parametrize("read", [in_table, in_log, in_report])
MARCH = ["2026-03-02", "2026-03-03", "2026-03-04"]


@READERS
@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["2026/3/2", "20260303", "2026年3月4日"], MARCH),
        (["2. März 2026", "mar., 3 de marzo de 2026", "Wed, March 4th, 2026"], MARCH),
        (["02-Mar-26", "03MAR2026", "2026-mrt-04"], MARCH),
        (["02.03.2026", "3. 3. 2026", "04.03.2026 23:30"], MARCH),
        (["46083", "46084.5", "46085,99"], MARCH),
        (["1772409600", "1772562600000", "1772668799"], MARCH),
        (["2026-03-02 - 2026-03-08", "3 Mar 2026 – 9 Mar 2026", "2026-03-04 (Wed)"], MARCH),
        (["3/2/2026", "3/3/2026", "3/4/2026"], MARCH),
        (["2/3/26", "3/3/26", "4/3/26"], MARCH),
        (["03/03/2026"], ["2026-03-03"]),
        (["03.04.2026", "03.13.2026"], ["2026-03-04", "2026-03-13"]),
        (["03/04/2026", "13/04/2026"], ["2026-04-03", "2026-04-13"]),
        (["2026-03", "août 2026", "2026 Dec"], ["2026-03-01", "2026-08-01", "2026-12-01"]),
    ],
)
def test_a_spelling_is_the_same_day_everywhere(read, cells, days):
    assert read(cells) == days


@READERS
@pytest.mark.parametrize(
    "cells",
    [
        ["03/04/2026"],
        ["03/04/2026", "03/05/2026"],
        ["03/02/2026", "03/05/2026", "03/09/2026"],
        ["01/02/2026", "01/03/2026", "01/04/2026"],
    ],
)
def test_an_ambiguous_date_is_refused_everywhere(read, cells):
    with pytest.raises(cl.InputError, match=r"ambiguous.*--date-order"):
        read(cells)
    assert read(cells, date_order="mdy")[0] == f"2026-{cells[0][:2]}-{cells[0][3:5]}"


@READERS
@pytest.mark.parametrize(
    "cell", ["Mar 15 14:10:00", "3/15 14:10:00", "Mar 9 - Mar 15", "2026-Q1", "2026-W10", "Mar-26"]
)
def test_what_is_no_date_is_refused_everywhere(read, cell):
    with pytest.raises(cl.InputError, match=cell):
        read([cell])


@READERS
def test_months_after_a_short_year_are_not_in_2001(read):
    with pytest.raises(cl.InputError, match="--date-order"):
        read(["25-12-01", "26-01-01"])
    assert read(["25-12-01", "26-01-01"], date_order="ymd") == ["2025-12-01", "2026-01-01"]


@pytest.mark.parametrize("written", ["%d/%m/%y", "%m/%d/%y"])
def test_several_short_years_show_their_order(written):
    days = np.arange("2019-01-03", "2023-01-01", 11, dtype="datetime64[D]")
    texts = [day.strftime(written) for day in days.tolist()]
    assert read_days(texts, str, None).tolist() == days.astype(int).tolist()


def test_full_width_digits_and_numpy_floats_are_numbers():
    for cells in (["１，２００．５", "2"], [np.float64(1200.5), np.float64(2)]):
        users = {"arm": ["control", "test"], "converted": [1, 1], "revenue": cells}
        assert cl.read_users(users).cells.primary.amounts["revenue"].total.tolist() == [1200.5, 2]


def test_a_lone_ambiguous_date_stops_a_forecast_but_not_click_rates():
    assert cl.ctr(report(["03/04/2026"])).totals.clicks == 3
    with pytest.raises(cl.InputError, match="--date-order"):
        cl.forecast(report(["03/04/2026"]), next_impressions=10)


def test_a_logs_first_rows_settle_no_order_that_later_rows_unsettle(monkeypatch):
    monkeypatch.setattr(tables, "HEAD_ROWS", 2)
    assert in_log(["03/03/2026", "03/04/2026", "03/05/2026"])[-1] == "2026-03-05"


@pytest.mark.parametrize("read", [in_table, in_report])
def test_epochs_of_local_midnights_are_those_days(read):
    days = pd.date_range("2026-03-28", periods=4, tz="Europe/London")
    assert read([str(int(day.timestamp())) for day in days]) == [str(d.date()) for d in days]


@pytest.mark.parametrize("zone", ["IST", "Mars/Olympus"])
def test_what_names_no_one_zone_is_refused_where_the_hour_matters(zone):
    cells = [f"2026-03-02 12:00:00 {zone}"]
    with pytest.raises(cl.InputError, match=f"'{zone.upper()}' is not the name of one time zone"):
        in_log(cells)
    assert in_table(cells) == in_report(cells) == ["2026-03-02"]


def test_every_null_word_is_an_empty_number_everywhere():
    cells = [*(word.upper() for word in sorted(NULLS)), "2.5"]
    users = two_arms(cells, "revenue").assign(converted=1, timestamp="2026-03-02 12:00:00")
    log = users[["user_id", "arm", "timestamp"]]
    bought = users[["user_id", "revenue", "timestamp"]]
    for counts in (cl.read_users(users), cl.read_events(impressions=log, conversions=bought)):
        assert counts.cells.primary.amounts["revenue"].total.sum() == 5
    ads = pd.DataFrame({"Ad": "A", "Impressions": 9, "Clicks": 1, "Cost": cells})
    assert cl.read_report(ads, by="Ad").spend.sum() == 2.5


def test_a_null_word_that_may_be_a_name_stays_one():
    users = two_arms(["NA", "none", r"\N", ""], "region").assign(converted=0)
    assert set(cl.read_users(users, by="region").cells.segments["region"]) == {
        *("NA", "none", "(empty)")
    }
    log = pd.DataFrame({"user_id": ["NA", "none", "0", "(not set)", r"\N", "NULL", "a"]})
    log = log.assign(arm=[*["test"] * 6, "control"], timestamp="2026-03-02 12:00:00")
    assert cl.read_events(impressions=log, conversions=NO_ONE).treatment_users == 1  # NA alone


def test_an_abbreviation_is_refused_after_the_first_rows_too(monkeypatch):
    monkeypatch.setattr(tables, "HEAD_ROWS", 2)
    with pytest.raises(cl.InputError, match="'IST' is not the name"):
        in_log(["2026-03-02T12:00:00Z", "2026-03-02 12:00:00 IST"])


@READERS
@pytest.mark.parametrize("cell", ["Mar 9-15 2026", "Week 2026-10", "KW 10/11 2026", "FY 2026/03"])
def test_a_range_or_a_week_is_not_taken_for_a_month(read, cell):
    with pytest.raises(cl.InputError, match=cell):
        read([cell], date_order="mdy")


@READERS
@pytest.mark.parametrize("cells", [[2026030200, 2026030423], ["202603020000", "202603042359"]])
def test_a_date_with_its_hour_is_no_epoch(read, cells):
    assert read(cells) == ["2026-03-02", "2026-03-04"]


def test_a_late_fraction_is_not_read_as_thousands(monkeypatch):
    monkeypatch.setattr(tables, "HEAD_ROWS", 2)
    users = two_arms(["7,604", "0,230"], "revenue").assign(converted=1)
    assert cl.read_users(users).cells.primary.amounts["revenue"].total.sum() == pytest.approx(
        15.668
    )
