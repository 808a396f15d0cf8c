"""Forecasts, plans and budgets among a report's actual rows."""

import numpy as np
import pytest

import clicklift as cl

REAL = "2026-03-01,Mug,4113,71,40.17", "2026-03-02,Mug,3920,64,38.62"
OTHER = "2026-03-02,Mug,5000,80,50.00", "2026-03-03,Mug,5200,83,52.00"


def sheet(name, real, other):
    rows = [f"{row},{real}" for row in REAL] + [f"{row},{other}" for row in OTHER]
    return f"Date,Ad,Impressions,Clicks,Cost,{name}", *rows


@pytest.mark.parametrize(
    "labels",
    [
        ("Type", "Actual", "Forecast"),
        ("Whatever", "ACTUALS", "Budget 2026"),
        ("Scenario", "Actual", "Stretch"),
        ("Art", "Ist", "Plan"),
        ("Note", "Bank holiday", "Forecast"),
        ("Tipo", "Real", "Presupuesto"),
        ("Concepto", "Real", "Presupuesto"),
        ("Line", "Delivered", "Target"),
        ("Note", "", "Revised forecast Q3"),
        ("Version", "", "Budget"),
        ("Status", "Completed", "Planned"),
        ("is_forecast", "0", "1"),
        ("Actual?", "yes", "no"),
    ],
)
def test_rows_that_did_not_happen_are_left_out(read, labels):
    report = read(*sheet(*labels), "Total,,18233,298,180.79,")
    assert (report.clicks.sum(), report.spend.sum()) == (135, pytest.approx(78.79))
    assert report.period == "2026-03-01 to 2026-03-02"
    assert f"2 rows whose '{labels[0]}' is '{labels[2]}'" in report.checks[-1].message


@pytest.mark.parametrize(
    "labels",
    [
        ("Range", "Premium", "Budget"),
        ("Type", "Walmart", "Target"),
        ("Cost type", "Estimated", "Estimated"),
        ("Budget", "0", "1"),
        ("Budgeted", "no", "yes"),
        ("Reported", "yes", "no"),
        ("Retailer", "Real", "Target"),
        ("Audience", "Lookalike", "Predicted"),
        ("Site section", "Radar", "Forecast"),
        ("Campaign", "Spring", "Summer (planned)"),
        ("Periodo", "Anterior", "Actual"),
    ],
)
def test_the_same_words_in_other_senses_stay(read, labels):
    assert read(*sheet(*labels)).clicks.sum() == 298


def test_an_ad_may_be_called_forecast_but_not_marked_as_one(read):
    rows = "weather,900,9", "forecast,700,5", "weather (projected),1000,10.5"
    assert read("Keyword,Impr.,Clicks", *rows).names == ["weather", "forecast"]


def test_a_label_that_starts_far_down_a_long_sheet(read):
    rows = [f"Ad {n},{900 + n},9,{'Forecast' * (n >= 400)}" for n in range(450)]
    assert len(read("Ad,Impr.,Clicks,Note", *rows)) == 400


def test_a_plan_alone_is_refused(read):
    with pytest.raises(cl.InputError, match="only rows whose 'Type' is 'Forecast'"):
        read(*sheet("Type", "Forecast", "Forecast"))


def test_rows_dated_in_the_future_are_left_out():
    days = np.datetime64("today") + np.array([-2, -1, 0, 3, 4])
    rows = {"Date": days, "Ad": ["Mug"] * 5, "Impr.": [911, 874, 310, 900, 900]}
    result = cl.ctr(rows | {"Clicks": [9, 7, 2, 20, 20]})
    assert result.totals[:2] == (18, 2095)
    assert any("2 rows dated in the future" in check.message for check in result.checks)
    parts = [{key: one[part] for key, one in rows.items()} for part in (slice(3), slice(3, 5))]
    with pytest.raises(cl.InputError, match="Report 2 is dated wholly in the future"):
        cl.ctr([part | {"Clicks": part["Impr."]} for part in parts])
