"""Reports that have spend and conversions, but no clicks or no impressions."""

import pytest

import clicklift as cl
from tests.ads.test_cpa import steady

ROWS = ["Kettle,410.33,51", "Mug,395.33,8", "Teapot,120.33,19"]


@pytest.fixture(scope="module")
def frame():
    return steady({"cheap": 5, "dear": 50}, days=8)


@pytest.mark.parametrize("lacking", [["Impr."], ["Clicks"], ["Impr.", "Clicks"]])
def test_costs_and_forecasts_are_those_of_the_whole_report(frame, lacking, tmp_path):
    part = frame.drop(columns=lacking)
    whole, found = (cl.cpa(one, target=15, conversion_lag=0) for one in (frame, part))
    assert found.ads.column("cpa") == pytest.approx(whole.ads.column("cpa"))
    assert found.verdict == whole.verdict
    assert {check.status for check in found.checks} == {"pass"}
    forecast = cl.forecast(part, conversion_lag=0)
    assert forecast.total.conversions.median == pytest.approx(700 / 5 + 700 / 50, rel=0.03)
    for result, total in (found, found.totals), (forecast, forecast.total):
        for figures in total, result.ads[0]:
            assert (figures.clicks is None) == ("Clicks" in lacking)
            assert (figures.impressions is None) == ("Impr." in lacking)
        result.save(tmp_path / "saved.json")
        assert cl.load(tmp_path / "saved.json").to_html() == result.to_html()
    assert (found.ads[0].conversion_rate is None) == ("Clicks" in lacking)
    for needs_both in cl.ctr, lambda data: cl.forecast(data, next_impressions=100):
        with pytest.raises(cl.InputError, match=r"has no (clicks|impressions) column"):
            needs_both(part)


@pytest.mark.parametrize(
    "lines",
    [
        ["Campaign,Cost,Conversions", *ROWS, "Total: Account,926.00,78"],
        ["Campaign,Cost,Conversions", *ROWS, "Kokku,926.00,78"],
        ["Campaign,Cost,Conversions", ",926.00,", *ROWS],
        ["Spend,Leads", "926.00,78", "", "Campaign,Spend,Leads", *ROWS],
        ["Campaign,Cost,Conversions", *ROWS, *ROWS],
        ["Campaign,cost_micros,Conversions", *(row.replace(".33", "330000") for row in ROWS)],
    ],
)
def test_totals_and_copies_are_known_without_counts(lines, tmp_path):
    (path := tmp_path / "ads.csv").write_text("\n".join(lines) + "\n")
    assert cl.cpa(path).totals == (None, None, 925.99, 78, None)


def test_large_whole_amounts_are_never_taken_for_millionths():
    table = {"Ad": ["A", "B"], "Conversions": [9000, 700]}
    assert cl.cpa(table | {"Cost (USD)": [4_100_000, 950_000]}).totals.spend == 5_050_000
    with pytest.raises(cl.InputError, match="may be in millionths"):
        cl.cpa(table | {"Cost": [4_100_000, 950_000]})


def test_files_are_added_unless_they_overlap(frame):
    first, second = frame[frame.Day < "2026-03-06"], frame[frame.Day >= "2026-03-06"]
    bare = first.drop(columns=["Impr.", "Clicks"])
    found = cl.cpa([bare, second])
    assert (found.totals[:3], found.ads[0].raw_conversion_rate) == ((None, None, 1600), None)
    with pytest.raises(cl.InputError, match="would count twice"):
        cl.cpa([bare, first])


def test_typed_spend_and_conversions_will_do():
    found = cl.cpa(spend={"A": 600, "B": 600}, conversions={"B": 12, "A": 90}, target=15)
    assert [(ad.name, ad.clicks, ad.action) for ad in found.ads] == [
        ("A", None, "keep"),
        ("B", None, "pause"),
    ]


@pytest.mark.parametrize(
    ("column", "what"), [("Cost (EUR)", "spend"), ("Conversions", "conversions")]
)
def test_what_is_still_needed_is_named(frame, column, what):
    with pytest.raises(cl.InputError, match=f"has no {what} column"):
        cl.cpa(frame.drop(columns=["Clicks", column]))


def test_a_blank_spend_beside_conversions_is_flagged():
    found = cl.cpa({"Ad": ["A", "A"], "Cost": ["40.50", ""], "Conversions": [9, 12]})
    assert "blank_cells" in [check.name for check in found.checks]


def test_subtotals_that_were_summed_before_rounding_are_left_out():
    rows = {"Campaign": list("XXXYYY"), "Ad": ["", "a", "b", "", "c", "d"]}
    rows |= {"Cost": [20.67, 10.33, 10.33, 61.11, 30.56, 30.56]}
    found = cl.cpa(rows | {"Conversions": [3.5, 1.5, 2, 9, 4, 5]})
    assert (found.ads.names, found.totals.spend) == (list("abcd"), 81.78)
