"""Rows that repeat an ad's delivery for each attribution setting, action or the like."""

import numpy as np
import pandas as pd
import pytest

import clicklift as cl

FIGURES = ["Impr.", "Clicks", "Cost"]


@pytest.fixture(scope="module")
def plain():
    rng = np.random.default_rng(3)
    index = [["Kettle", "Mug"], ["2026-03-01", "2026-03-02", "2026-03-03"], ["phone", "desk"]]
    frame = pd.MultiIndex.from_product(index, names=["Ad", "Day", "Device"]).to_frame(index=False)
    frame["Impr."], frame["Clicks"] = rng.integers(900, 9000, 12), rng.integers(20, 90, 12)
    return frame.assign(Cost=rng.uniform(9, 90, 12).round(2), Conversions=rng.integers(2, 9, 12))


def repeated(plain, column, first, second, rows=slice(None)):
    """The second label has one conversion fewer in each row."""
    again = plain[rows].assign(**{column: second, "Conversions": plain.Conversions - 1})
    return pd.concat([plain.assign(**{column: first}), again]).sample(frac=1, random_state=0)


def totals(report):
    conversions = None if report.conversions is None else report.conversions.sum()
    figures = report.impressions, report.clicks, report.spend
    return pytest.approx([*(one.sum() for one in figures), conversions])


@pytest.mark.parametrize(
    "labels",
    [
        ("Attribution setting", "7-day click", "1-day click"),
        ("attribution_window", 7, 1),
        ("Attributionseinstellung", "7d", "1d"),
        ("Basis", "Data-driven", "Last click"),
    ],
)
@pytest.mark.parametrize("rows", [slice(None), slice(3)])
def test_settings_count_delivery_once_and_ask_whose_conversions_count(plain, labels, rows):
    frame = repeated(plain, *labels, rows)
    assert totals(cl.read_report(frame)) == [*plain[FIGURES].sum(), None]
    with pytest.raises(cl.InputError, match=f"which '{labels[0]}' counts, with --conversion-rows"):
        cl.cpa(frame)
    chosen = cl.read_report(frame, conversion_rows=labels[1])
    assert totals(chosen) == [*plain[FIGURES].sum(), plain.Conversions.sum()]
    assert chosen.dated.counts.sum(axis=1)[[1, 0, 2]] == pytest.approx(plain[FIGURES].sum())


def test_actions_add_up_and_one_of_them_keeps_all_of_the_spend(plain):
    frame = repeated(plain, "Conversion action", "Call", "Sale", slice(5))
    frame["Action id"] = (frame["Conversion action"] == "Call") + 7001
    calls, sales = plain.Conversions.sum(), plain.Conversions[:5].sum() - 5
    assert totals(cl.read_report(frame)) == [*plain[FIGURES].sum(), calls + sales]
    assert totals(cl.read_report(frame, conversion_rows="sale")) == [*plain[FIGURES].sum(), sales]
    with pytest.raises(cl.InputError, match=r"is 'Form'. Give one of .*'Sale'"):
        cl.read_report(frame, conversion_rows="Form")


def test_actions_within_settings(plain):
    frame = repeated(plain, "Conversion action", "Call", "Sale")
    frame = pd.concat([frame.assign(Model="First"), frame.assign(Model="Last", Conversions=2)])
    assert totals(cl.read_report(frame)) == [*plain[FIGURES].sum(), None]
    assert totals(cl.read_report(frame, conversion_rows="Last")) == [*plain[FIGURES].sum(), 48]
    assert totals(cl.read_report(frame, conversion_rows=["Last", "Call"])) == [
        *plain[FIGURES].sum(),
        24,
    ]


def test_conversions_that_repeat_too_count_once(plain):
    frame = pd.concat([plain.assign(Label="Brand"), plain.assign(Label="Spring")])
    assert totals(cl.read_report(frame)) == [*plain[FIGURES].sum(), plain.Conversions.sum()]


@pytest.mark.parametrize(
    "dropped", [["Setting"], ["Device"], ["Day", "Device"], ["Impr.", "Clicks"]]
)
def test_repeats_are_seen_whatever_else_is_left_out(plain, dropped):
    frame = repeated(plain, "Setting", "Long", "Short").drop(columns=dropped)
    if "Setting" in dropped:
        assert totals(cl.read_report(frame)) == [*plain[FIGURES].sum(), None]
    else:
        found = cl.cpa(frame, conversion_rows="Long").totals
        assert found[2:4] == pytest.approx((plain.Cost.sum(), plain.Conversions.sum()))


def test_a_setting_with_no_delivery_of_its_own_is_not_added_unasked(plain):
    frame = repeated(plain, "Attribution setting", "7-day click", "1-day view")
    frame.loc[frame["Attribution setting"] == "1-day view", FIGURES] = 0
    assert totals(cl.read_report(frame)) == [*plain[FIGURES].sum(), None]
    both = cl.read_report(frame, conversion_rows=["7-day click", "1-day view"])
    assert totals(both) == [*plain[FIGURES].sum(), 2 * plain.Conversions.sum() - 12]


def test_settings_with_their_own_delivery_are_a_plain_breakdown(plain):
    report = cl.read_report(plain.rename(columns={"Device": "Attribution setting"}))
    assert totals(report) == [*plain[FIGURES].sum(), plain.Conversions.sum()]
    assert [check.status for check in report.checks] == ["pass"]


def test_ads_under_an_unusual_heading(plain, command, tmp_path):
    phones = plain[plain.Device == "phone"].drop(columns="Device").rename(columns={"Ad": "Motiv"})
    repeated(phones, "Attribution", "Long", "Short").to_csv(tmp_path / "a.csv", index=False)
    found = command("cpa", tmp_path / "a.csv", "--conversion-rows", "long", "--json").json
    spends = {ad["name"]: ad["spend"] for ad in found["ads"]}
    assert spends == pytest.approx(phones.groupby("Motiv").Cost.sum().to_dict())


def test_a_stray_space_hides_no_repeat(plain):
    frame = repeated(plain, "Attribution", "Long", "Short")
    frame["Device"] += np.where(frame.Attribution == "Long", "\xa0", "")
    assert totals(cl.read_report(frame)) == [*plain[FIGURES].sum(), None]


def test_rows_that_name_no_ad_are_not_counted_twice(plain):
    frame = repeated(plain, "Attribution", "Long", "Short").drop(columns=["Ad", "Device"])
    with pytest.raises(cl.InputError, match="repeats its rows"):
        cl.read_report(frame)


def test_tiny_rows_that_are_alike_by_chance_still_count(plain):
    tiny = plain.assign(Ad="Spoon", **{"Impr.": 2, "Clicks": 0, "Cost": 0.01})
    whole = pd.concat([plain, tiny], ignore_index=True)
    for dropped in [], ["Device"]:
        frame = repeated(whole, "Basis", "Long", "Short").drop(columns=dropped)
        assert totals(cl.read_report(frame)) == [*whole[FIGURES].sum(), None]


@pytest.mark.parametrize("dropped", [[], ["Ad"], ["Site"], ["Ad", "Site"]])
def test_so_many_rows_that_most_have_an_equal_are_no_repeats(dropped):
    rng = np.random.default_rng(0)
    shown = rng.integers(100, 200, 1500)
    rows = {"Ad": "Kettle", "Site": [f"site {n}" for n in range(1500)], "Impr.": shown}
    frame = pd.DataFrame(rows | {"Clicks": rng.binomial(shown, 0.01), "Cost": shown / 100})
    assert totals(cl.read_report(frame.drop(columns=dropped))) == [*frame[FIGURES].sum(), None]


def test_quiet_hours_of_ads_that_each_have_one_setting_are_no_repeats():
    rng = np.random.default_rng(0)
    shown = rng.integers(0, 3, 48)
    rows = {"Ad": ["A", "B"] * 24, "Attribution": ["Long", "Short"] * 24, "Hour of day": range(48)}
    rows |= {"Impr.": shown, "Clicks": 0, "Cost": shown * rng.uniform(size=48), "Conversions": 1}
    frame = pd.DataFrame(rows)
    assert totals(cl.read_report(frame)) == [*frame[FIGURES].sum(), 48]


@pytest.mark.parametrize(("column", "times"), [("Basis", 1), ("Device", 2)])
def test_round_figures_repeat_unless_the_column_parts_the_audience(read, column, times):
    rows = "Kettle,4000,70,40,A", "Kettle,4000,70,40,B", "Mug,2000,20,20,A", "Mug,2000,20,20,B"
    report = read(f"Ad,Impr.,Clicks,Cost,{column}", *rows)
    assert totals(report) == [6000 * times, 90 * times, 60 * times, None]


def test_an_ads_whole_spend_on_each_of_its_rows_is_not_added_up(plain):
    joined = plain.assign(Cost=plain.groupby(["Ad", "Day"]).Cost.transform("sum").round(2))
    report = cl.read_report(joined)
    assert (report.spend, report.clicks.sum()) == (None, plain.Clicks.sum())
    with pytest.raises(cl.InputError, match="whole spend over again"):
        cl.cpa(joined)
    assert cl.read_report(plain.assign(Cost=12.5)).spend.sum() == 150


@pytest.mark.parametrize(
    ("whole", "digits", "ads"),
    [
        (["Ad", "Day"], 0, ["Kettle", "Mug"]),
        (["Ad", "Day"], -1, ["Kettle", "Mug"]),
        (["Ad", "Day"], 2, ["Mug"]),
        (["Ad", "Day", "Zone"], 2, ["Kettle", "Mug"]),
        (["Campaign", "Day", "Zone", "Motif"], 2, ["Kettle", "Mug"]),
    ],
)
def test_nor_is_it_if_round_or_of_some_ads_or_along_one_column_of_several(
    plain, whole, digits, ads
):
    south = plain.assign(Zone="south", **{one: plain[one] * 2 + 1 for one in FIGURES})
    frame = pd.concat([plain.assign(Zone="north"), south], ignore_index=True)
    frame = frame.rename(columns={"Device": "Motif"}).assign(Campaign="Spring")
    assert cl.read_report(frame).spend.sum() == pytest.approx(frame.Cost.sum())
    summed = frame.groupby(whole).Cost.transform("sum").round(digits)
    joined = frame.assign(Cost=summed.where(frame.Ad.isin(ads), frame.Cost))
    assert "whole spend over again" in cl.read_report(joined).spend_problem


def test_equal_flat_fees_count_once_their_column_is_named(read):
    rows = "Mug,Herald,900,9,500", "Mug,Post,700,5,500", "Mug,Courier,1800,7,500"
    lines = "Ad,Paper,Impr.,Clicks,Cost", *rows
    assert "name the column with --spend" in read(*lines).spend_problem
    assert read(*lines, spend="Cost").spend.sum() == 1500


def test_each_setting_may_have_its_own_total(read):
    rows = "Kettle,4000,70,40", "Mug,2000,20,20", "Total,6000,90,60"
    lines = [f"{row},{setting}" for row in rows for setting in ("Long", "Short")]
    assert totals(read("Ad,Impr.,Clicks,Cost,Attribution", *lines)) == [6000, 90, 60, None]


def test_ads_may_each_pay_one_fee_or_an_even_share(plain):
    frame = plain.assign(Campaign="Spring")
    fees = frame.assign(Cost=np.where(frame.Day == frame.Day[0], 299, 49.99))
    assert cl.read_report(fees).spend.sum() == pytest.approx(fees.Cost.sum())
    shares = frame.assign(Cost=frame.groupby(["Day", "Device"]).Cost.transform("mean").round(2))
    assert "--spend" in cl.read_report(shares).spend_problem
    assert cl.read_report(shares, spend="Cost").spend.sum() == pytest.approx(shares.Cost.sum())
