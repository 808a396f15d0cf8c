"""What exports suffer on their way gives the clean result, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from tests.geo.panels import START, TREATED, long, wide

FIGURES = ["Impr.", "Clicks", "Cost"]
DAYS = [f"2026-03-{day:02}" for day in range(1, 22)]


@pytest.fixture(scope="module")
def ads():
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([["Kettle", "Mug"], DAYS], names=["Ad", "Day"])
    figures = rng.integers(900, 9000, 42), rng.integers(20, 90, 42), rng.uniform(9, 90, 42).round(2)
    return pd.DataFrame(dict(zip(FIGURES, figures, strict=True)), rows).reset_index()


def warnings(result):
    return {check.name: check.status for check in result.checks if check.status in ("warn", "fail")}


def half_swapped(day):
    """What an American spreadsheet makes of a date that has its day first."""
    year, month, day = day.split("-")
    return f"{year}-{day}-{month}" if day < "13" else f"{day}/{month}/{year}"


def by_region(rows):
    return cl.geo_analyze(rows, treated=TREATED, start=START)


@pytest.mark.parametrize("column", ["Day", "Device"])
def test_each_ads_subtotal_may_stand_below_all_the_ads(ads, column):
    totals = ads.groupby("Ad", as_index=False)[FIGURES].sum().assign(**{column: "Total"})
    report = cl.read_report(pd.concat([ads.assign(Device="Phone"), totals]))
    assert (report.spend.sum(), warnings(report)) == (pytest.approx(ads.Cost.sum()), {})


def test_exports_that_were_pasted_together_with_revised_days_are_refused(ads):
    later = ads[ads.Day > DAYS[9]].assign(**{"Impr.": ads["Impr."] + 3, "Cost": ads.Cost + 0.02})
    with pytest.raises(cl.InputError, match="day twice"):
        cl.read_report(pd.concat([ads[ads.Day < DAYS[13]], later]))


def test_a_far_date_stops_no_ad(ads):
    report = cl.read_report(pd.concat([ads, ads[:1].assign(Day="2062-03-01")]))
    assert "'2062-03-01', long after" in report.date_problem


def test_swapped_days_and_months(ads):
    assert "swapped" in cl.read_report(ads.assign(Day=ads.Day.map(half_swapped))).date_problem
    sales = long(wide())
    with pytest.raises(cl.InputError, match="swapped"):
        by_region(sales.assign(date=sales.date.map(half_swapped)))
    entries = {"user_id": range(1, 22), "arm": [0, 1, 1] * 7}
    orders = {"user_id": range(1, 22), "date": list(map(half_swapped, DAYS))}
    with pytest.raises(cl.InputError, match="2026-12-03, which seems to be 2026-03-12"):
        cl.read_events(assignments=entries, conversions=orders, start=DAYS[0])


def test_running_totals(ads):
    report = cl.read_report(ads.assign(**ads.groupby("Ad")[FIGURES].cumsum()))
    assert warnings(report) == {"running_totals": "warn"}
    with pytest.raises(cl.InputError, match="running total"):
        by_region(long(wide().cumsum()))


@pytest.mark.parametrize(("days", "status"), [(1, "fail"), (14, "warn")])
def test_a_region_whose_decimal_point_slipped(days, status):
    sales = wide()
    sales.loc[sales.index[-days:], TREATED[0]] *= 100
    assert warnings(by_region(long(sales)))["extreme_values"] == status


def test_a_placeholder_for_no_revenue_is_refused():
    with pytest.raises(cl.InputError, match="a revenue of -999"):
        cl.read_users({"arm": [0, 1] * 15, "revenue": [50, -999, -999] * 10})


def test_negative_revenue_and_sampling_weights():
    users = {"user_id": range(1, 41), "arm": [0, 1] * 20, "converted": [0, 0, 1, 1] * 10}
    counts = cl.read_users(users | {"revenue": [0, 0, -5, -9] * 10})
    assert [check.name for check in counts.audit.findings if check.status == "warn"] == [
        "negative_revenue"
    ]
    users["sample_weight"] = [10, 10, 1, 1] * 10
    with pytest.raises(cl.InputError, match="sampled unevenly"):
        cl.read_users(users)
    assert cl.read_users(users, ignore="sample_weight").totals.users == 40
