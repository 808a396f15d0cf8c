import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import clicklift as cl
from benchmarks.cpa_claims import World, claims, draw_account

WANTED = [0.5, 0.05, 0.95]


def steady(costs, spend=100, days=28):
    """Each ad's conversions are exactly its spend over its cost, fractions and all."""
    dates = pd.date_range("2026-03-02", periods=days)
    rows = [
        (name, date, 10_000, 200, spend, spend / cost, 40 * spend / cost)
        for name, cost in costs.items()
        for date in dates
    ]
    columns = "Ad", "Day", "Impr.", "Clicks", "Cost (EUR)", "Conversions", "Conv. value"
    return pd.DataFrame(rows, columns=columns)


@pytest.fixture(scope="module")
def report():
    frame = steady({"cheap": 5, "near": 15, "dear": 50, "gone": 2})
    return frame[(frame.Ad != "gone") | (frame.Day < "2026-03-14")]


@pytest.fixture(scope="module")
def result(report):
    return cl.cpa(report, target=15, conversion_lag=0)


def test_figures_and_advice(result):
    ads = result.ads
    assert [ad.action for ad in ads] == ["keep", "undecided", "pause", None]
    assert [ad.running for ad in ads] == [True, True, True, False]
    assert (result.best, result.currency, result.basis) == ("cheap", "EUR", "attributed")
    for ad, cost in zip(ads, (5, 15, 50, 2), strict=True):
        assert (ad.raw_cpa, ad.raw_roas) == pytest.approx((cost, 40 / cost))
        assert ad.cpa.median == pytest.approx(cost, rel=0.07)
        assert ad.roas.median == pytest.approx(40 / cost, rel=0.07)
        assert ad.conversion_rate.median == pytest.approx(0.5 / cost, rel=0.07)
    assert (result.first_day, result.last_day) == ("2026-03-02", "2026-03-29")
    paused = result.actions["pause"]
    assert (paused.ads, paused.spend, result.now.spend) == (1, 700, 2100)
    assert paused.overspend.median == pytest.approx(700 - 14 * 15, rel=0.05)
    assert result.verdict.startswith("Pause 1 ad and keep 1; 1 is undecided.")
    assert "attributed by the platform" in result.verdict


def test_a_lone_undated_ad_is_a_gamma_with_room_for_drift():
    found = cl.cpa(clicks=900, impressions=50_000, spend=600, conversions=40, target=20).ads[0]
    shape = 1 / (1 / 40.5 + 0.2**2)
    expected = stats.gamma(shape, scale=40.5 / 600 / shape)
    assert found.cpa == pytest.approx(1 / expected.ppf([0.5, 0.95, 0.05]), rel=0.03)
    assert found.prob_meets_target == pytest.approx(expected.sf(1 / 20), abs=0.02)


def test_small_ads_are_pooled_and_a_clear_outlier_is_not():
    conversions = [2, 200, *np.random.default_rng(0).poisson(50, 300)]
    spend = [2, 1000, *[1000] * 300]
    ads = cl.cpa(
        clicks=np.array(spend) * 2, impressions=10**5, spend=spend, conversions=conversions
    ).ads
    assert (ads[0].raw_cpa, ads[0].cpa.median > 8) == (1, True)
    assert ads[1].cpa.median == pytest.approx(5, rel=0.08)


def test_an_ad_is_not_judged_on_the_others_record_alone():
    frame = steady(dict.fromkeys("abcdefgh", 60))
    new = frame.tail(1).assign(Ad="new", Clicks=4, Conversions=0, **{"Cost (EUR)": 2})
    for target in 10, 900:
        ad = cl.cpa(pd.concat([frame, new]), target=target, conversion_lag=0).ads["new"]
        assert (ad.action, abs(ad.prob_meets_target - 0.5) > 0.45) == ("undecided", True)
        assert ad.spend_to_decide > 0


def test_the_spend_to_decide_does_decide():
    def judged(spend):
        counts = {"clicks": [3000, round(3 * spend)], "impressions": 10**5}
        counts |= {"spend": [1000, spend], "conversions": [100, spend / 30]}
        return cl.cpa(**counts, target=15).ads[1]

    more = judged(120).spend_to_decide
    assert (judged(120).action, judged(120 + 1.2 * more).action) == ("undecided", "pause")


@pytest.mark.parametrize("world", [World(12), World(12, spend=300, delay=3), World(12, held_up=2)])
def test_intervals_cover_and_late_conversions_do_no_harm(world):
    found = claims(world, runs=8)
    assert found["Covered"] > 0.85
    assert abs(found["Cost too high by"]) < 0.1
    assert found["Of those, wrong"] <= 0.05
    assert found["Decided"] > 0.3
    assert found["Accounts with a fading ad"] <= 1 / 8


@pytest.mark.parametrize("delay", [0, 2])
def test_climbing_costs_do_not_pass_for_late_conversions(delay):
    found = claims(World(spend=500, climb=0.03, delay=delay), runs=6)
    assert found["Covered"] > 0.85
    assert found["Of those, wrong"] <= 0.05


def test_fast_climbing_costs_are_followed():
    found = claims(World(spend=500, climb=0.05, days=21), runs=5)
    assert found["Covered"] > 0.85
    assert found["Cost too high by"] > -0.17  # the last day's cost is 18% below next week's


def test_a_wild_week_leaves_costs_of_a_usable_size():
    frame = steady({"a": 10, "b": 20, "c": 15})
    frame.loc[frame.Day.between("2026-03-15", "2026-03-20"), "Conversions"] *= 200
    median, low, high = cl.cpa(frame, conversion_lag=0).ads["a"].cpa
    assert low < 10 < high < 200 * median < 200 * 50


def test_a_stated_lag_is_undone():
    frame = steady({"a": 10, "b": 10}, spend=1000)
    age = (frame.Day.max() - frame.Day).dt.days
    frame["Conversions"] *= 1 - np.exp(-(age + 0.5) / 4)
    found = cl.cpa(frame, conversion_lag=4)
    assert found.now.cpa.median == pytest.approx(10, rel=0.02)
    assert found.conversions_to_come == pytest.approx(5600 - frame.Conversions.sum(), rel=0.02)
    assert cl.cpa(frame, conversion_lag=0).now.cpa.median > 20


def test_a_fading_ad_is_named_and_costed_as_it_is_now():
    report, costs = draw_account(World(8, spend=2000, fade=0.05), np.random.default_rng(1))
    found = cl.cpa(report, by="ad")
    assert [ad.name for ad in found.ads if ad.fading] == ["0"]
    assert "“0” is fading" in found.verdict
    assert found.ads[0].raw_cpa < found.ads[0].cpa.low < costs[0] < found.ads[0].cpa.high


def test_old_tracking_does_not_blur_the_present():
    frame = steady({"a": 10, "b": 30}, days=90)
    whole = frame.assign(Conversions=frame.Conversions * np.where(frame.Day.dt.month == 3, 50, 1))
    found, clean = (cl.cpa(one, conversion_lag=0).ads.column("cpa") for one in (whole, frame))
    assert found == pytest.approx(clean)


def test_conversions_on_a_day_without_spend_count():
    frame = steady({"a": 10, "b": 10})
    frame["Conversions"] *= 2 * (frame.index % 2)
    frame.loc[frame.index % 2 == 1, "Cost (EUR)"] = 0
    assert cl.cpa(frame, conversion_lag=0).now.cpa.median == pytest.approx(5, rel=0.03)


def test_kinds_of_result_stay_apart():
    frame = steady({"buy": 20, "also": 25, "none": np.inf, "seen": 0.01})
    kinds = {"buy": "actions:purchase", "also": "actions:purchase", "none": "", "seen": "reach"}
    frame = frame.drop(columns="Conv. value").rename(columns={"Conversions": "Results"})
    frame["Result indicator"] = frame.Ad.map(kinds)
    with pytest.raises(cl.InputError, match=r"several kinds.*--result"):
        cl.cpa(frame, target=40)
    found = cl.cpa(frame, target=40, result="purchase")
    assert [ad.action for ad in found.ads] == ["keep", "keep", "pause", None]
    assert found.ads["seen"].cpa.median == pytest.approx(0.01, rel=0.05)
    assert found.totals.conversions == pytest.approx(140 + 112)
    assert cl.forecast(frame).total.conversions.median == pytest.approx(63, rel=0.12)


def test_a_factor_scales_the_cost_and_changes_the_advice(report, result):
    found = cl.cpa(report, target=15, incrementality=0.2, conversion_lag=0)
    assert found.ads[0].cpa == result.ads[0].cpa
    assert found.ads[0].incremental_cpa == pytest.approx(np.array(result.ads[0].cpa) / 0.2)
    assert found.ads[0].incremental_roas == pytest.approx(np.array(result.ads[0].roas) * 0.2)
    assert (found.ads[0].action, found.basis) == ("pause", "incremental")


def regional(tmp_path, **changes):
    saved = {"kind": "geo-analyze", "level": 0.9, "checks": [], "spend": 1000, "value": None}
    saved |= {"incremental": {"median": 50, "low": -10, "high": 110}}
    path = tmp_path / "geo.json"
    path.write_text(json.dumps(saved | {"start": "2025-01-06", "last_day": "2025-02-02"} | changes))
    return path


def test_a_regional_test_carries_its_doubt(tmp_path):
    frame = steady({"a": 10, "b": 10})
    found = cl.cpa(frame, target=15, incrementality=regional(tmp_path), conversion_lag=0)
    assert found.incrementality.factor == pytest.approx((0.5, -0.1, 1.1))
    ad, rng = found.ads[0], np.random.default_rng(0)
    claimed = rng.lognormal(
        np.log(1 / ad.cpa.median), np.log(ad.cpa.high / ad.cpa.low) / 3.29, 10**5
    )
    caused = claimed * rng.normal(0.5, 0.6 / 1.645, 10**5)
    assert ad.incremental_cpa[:2] == pytest.approx(1 / np.quantile(caused, [0.5, 0.95]), rel=0.03)
    assert (ad.incremental_cpa.high, ad.action) == (np.inf, "undecided")
    assert ad.prob_meets_target == pytest.approx(np.mean(caused > 1 / 15), abs=0.01)
    found.save(tmp_path / "costs.json")
    assert cl.load(tmp_path / "costs.json").ads[0] == ad
    revenue = cl.cpa(frame, incrementality=regional(tmp_path, value=1, spend=25), conversion_lag=0)
    assert revenue.incrementality.factor.median == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"spend": None}, "no spend"),
        ({"spend": 1}, "cannot count the same thing"),
        ({"currency": "USD"}, "is in USD, and the report in EUR"),
        ({"kind": "ctr"}, "no review or regional test"),
        ({"level": "high"}, "damaged"),
        ({"checks": [{"name": "fit", "status": "fail", "message": "Poor."}]}, "failed a check"),
    ],
)
def test_an_unusable_test_is_refused(tmp_path, changes, message):
    with pytest.raises(cl.InputError, match=message):
        cl.cpa(steady({"a": 10}, days=3), incrementality=regional(tmp_path, **changes))


@pytest.mark.parametrize("claim", ["attributed", "clicker_converters"])
def test_a_review_gives_its_factor_for_a_new_campaign(report, claim):
    tests = {"name": list("abc"), "control_users": [10**5] * 3, "treatment_users": [10**5] * 3}
    tests |= {"control_converters": [1000] * 3, "treatment_converters": [1200, 1300, 1150]}
    review = cl.review(pd.DataFrame(tests | {claim: [400, 500, 350]}))
    found = cl.cpa(report, incrementality=review)
    assert found.incrementality.factor == (review.platform or review.clicks).new_campaign_factor
    warned = "incrementality" in [check.name for check in found.checks]
    assert warned == (claim == "clicker_converters")
    assert found.now.incremental_cpa.high > found.now.cpa.high / found.incrementality.factor.median


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f.drop(columns="Conversions"), {}, "no conversions column"),
        (lambda f: f.assign(Conversions=0), {}, "No ad that ran has any conversions"),
        (lambda f: f.assign(**{"Cost (EUR)": -1}), {}, "cannot be negative"),
        (lambda f: f.drop(columns="Cost (EUR)"), {}, "no spend"),
        (lambda f: f.drop(columns="Conv. value"), {"target_roas": 2}, "needs the value"),
        (lambda f: f, {"target": 0}, "above zero"),
        (lambda f: f, {"target": 9, "target_roas": 2}, "not both"),
        (lambda f: f, {"incrementality": 60}, "0.6 for 60%"),
        (lambda f: f, {"result": "lead"}, "is for Meta's results"),
    ],
)
def test_bad_input(change, options, message):
    with pytest.raises(cl.InputError, match=message):
        cl.cpa(change(steady({"a": 10}, days=3)), **options)


def test_views_convert_too():
    found = cl.cpa(steady({"a": 0.25, "b": 0.25}), conversion_lag=0)
    assert found.ads[0].conversion_rate.median == pytest.approx(2, rel=0.02)
    assert "conversions_above_clicks" in [check.name for check in found.checks]


def test_the_command_saves_what_it_shows(report, command, tmp_path):
    path, saved = tmp_path / "ads.csv", tmp_path / "costs.json"
    report.drop(columns="Conv. value").to_csv(path, index=False)
    shown = command("cpa", path, "--target", 15, "--incrementality", "90%", "-o", saved)
    assert shown.out.index("Pause: 1 ad") < shown.out.index("Keep: 1 ad")
    assert command("show", saved).out == shown.out
    assert cl.load(saved).incrementality.factor.median == 0.9
    assert command("cpa", path, "--incrementality", saved, "-o", saved).status == 2


def test_no_history_is_steady_enough_to_rule_out_a_move_next_week():
    found = cl.cpa(steady({"near": 14, "cheap": 10}, spend=1e5), target=15, conversion_lag=0)
    assert [ad.action for ad in found.ads] == ["undecided", "keep"]
    _, low, high = found.ads[0].cpa
    assert np.log(high / low) / 3.29 == pytest.approx(0.15, rel=0.05)


def test_a_target_return_in_percent_does_not_pause_every_ad(report):
    with pytest.raises(cl.InputError, match="For 300%, give 3"):
        cl.cpa(report, target_roas=300)
