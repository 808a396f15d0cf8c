"""The rules of `cpa` at their edges, on undated ads whose Gammas are known."""

import numpy as np
import pytest

import clicklift as cl
from tests.ads.test_cpa import regional, steady

ADS = {"spend": [3000, 3000, 3000], "conversions": [600, 200, 60]}


@pytest.mark.parametrize("aim", ["target", "target_roas"])
@pytest.mark.parametrize("factor", [None, 0.5])
def test_advice_changes_where_the_target_leaves_the_interval(aim, factor):
    options = ADS | {"conversion_value": [24_000, 8000, 2400], "incrementality": factor}
    key = ("incremental_" if factor else "") + ("cpa" if aim == "target" else "roas")
    median, low, high = getattr(cl.cpa(**options).ads[1], key)
    found = [
        cl.cpa(**options, **{aim: one}).ads[1]
        for one in (0.99 * low, 1.01 * low, median, 0.99 * high, 1.01 * high)
    ][:: 1 if aim == "target" else -1]
    assert [ad.action for ad in found] == ["pause", *["undecided"] * 3, "keep"]
    chances = [ad.prob_meets_target for ad in found]
    assert chances == pytest.approx([0.05, 0.05, 0.5, 0.95, 0.95], abs=0.012)
    assert [ad.spend_to_decide for ad in found[::2]] == [None] * 3
    assert found[2].overspend.median == pytest.approx(0, abs=1e-6)


def test_overspend_and_groups_follow_from_the_costs():
    found = cl.cpa(**ADS, target=15)
    for ad in found.ads:
        assert ad.overspend == pytest.approx(3000 * (1 - 15 / np.array(ad.cpa)))
    assert [(key, group.ads) for key, group in found.actions.items()] == [
        ("pause", 1),
        ("keep", 1),
        ("undecided", 1),
    ]
    assert found.actions["keep"].cpa == pytest.approx(found.ads[0].cpa)
    assert found.now.cpa.median == pytest.approx(9000 / 860, rel=0.02)
    assert found.now.conversions.median == pytest.approx(860, rel=0.02)


@pytest.mark.parametrize(("factor", "allowed"), [(None, 10), (0.5, 5)])
def test_an_ad_is_paused_once_it_could_have_afforded_a_conversion(factor, allowed):
    def new_ad(spend):
        others = {"spend": [spend, *[9000] * 30], "conversions": [0, *[30] * 30]}
        return cl.cpa(**others, target=10, incrementality=factor).ads[0]

    early, late = new_ad(allowed - 1), new_ad(allowed + 1)
    assert (early.action, late.action) == ("undecided", "pause")
    assert early.spend_to_decide == pytest.approx(1)


@pytest.mark.parametrize(("cost", "action"), [(25, "pause"), (8, "keep")])
def test_the_spend_to_decide_is_about_enough_and_no_more(cost, action):
    def judged(spend):
        return cl.cpa(spend=spend, conversions=spend / cost, target=15).ads[0]

    enough = 4 * cost + judged(4 * cost).spend_to_decide
    assert (judged(0.6 * enough).action, judged(1.4 * enough).action) == ("undecided", action)


def test_only_a_clear_leader_with_a_conversion_is_best():
    assert cl.cpa(**ADS).best == "ad 1"
    assert cl.cpa(spend=[3000, 3000], conversions=[220, 200]).best is None


def test_few_conversions_and_those_with_no_spend_are_flagged():
    def warned(**figures):
        return [check.name for check in cl.cpa(**figures).checks if check.status == "warn"]

    assert warned(spend=[90, 90, 0], conversions=[5, 5, 0]) == []
    assert warned(spend=[90, 90, 0], conversions=[4, 4, 1]) == ["conversion_count", "no_spend"]
    assert warned(spend=90, conversions=12, clicks=11) == ["conversions_above_clicks"]


def test_a_factor_above_zero_is_log_normal(tmp_path):
    caused = {"median": 50, "low": 25, "high": 100}
    test = regional(tmp_path, incremental=caused)
    ad = cl.cpa(spend=10**6, conversions=10**5, incrementality=test).ads[0]
    spread = np.hypot(np.log(2), np.log(ad.cpa.high / ad.cpa.low) / 2)
    assert ad.incremental_cpa == pytest.approx(20 * np.exp([0, -spread, spread]), rel=0.04)


@pytest.mark.parametrize(
    ("heading", "dates"),
    [("week", ["2026-03-02", "2026-03-09"]), ("week ending", ["2026-03-08", "2026-03-15"])],
)
def test_a_weekly_test_is_set_beside_the_claims_of_all_its_days(tmp_path, heading, dates):
    frame = steady({"a": 10}, days=21)
    frame["Conversions"] = np.arange(1.0, 22)  # 105 in the first fortnight, for 1,400
    saved = {"start": dates[0], "last_day": dates[1], "data": {"date_column": heading}}
    test = regional(tmp_path, series=[{"date": one} for one in dates], **saved)
    found = cl.cpa(frame, incrementality=test, conversion_lag=0)
    assert found.incrementality.factor.median == pytest.approx(0.05 / (105 / 1400))


def test_a_silent_end_is_flagged_and_a_short_lag_only_noted():
    frame = steady({"a": 10, "b": 10}, spend=1000, days=14)
    silent = frame.assign(Conversions=frame.Conversions * (frame.Day < "2026-03-14"))
    [flagged], [noted] = (
        [check for check in cl.cpa(one, conversion_lag=lag).checks if "late" in check.name]
        for one, lag in ((silent, None), (frame, 1))
    )
    assert (flagged.status, noted.status) == ("warn", "pass")
    assert "The last 2 days had next to none" in flagged.message


@pytest.mark.parametrize(("limit", "most"), [("MOST_ADS", 1), ("MOST_AD_DAYS", 5)])
def test_too_large_an_account_is_refused(monkeypatch, limit, most):
    monkeypatch.setattr(f"clicklift.ads.models.conversions.{limit}", most)
    report = cl.read_report(steady({"a": 10, "b": 10}, days=3).drop(columns="Conversions"))
    for question in cl.cpa, cl.forecast, lambda data: cl.forecast(data, next_impressions=9):
        with pytest.raises(cl.InputError, match=f"the limit is {most}"):
            question(report)
