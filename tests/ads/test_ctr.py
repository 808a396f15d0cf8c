import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import clicklift as cl
from benchmarks.rate_coverage import rate_coverage

IMPRESSIONS = st.one_of(st.integers(0, 30), st.integers(0, 10**10))
ADS = st.lists(
    IMPRESSIONS.flatmap(lambda shown: st.tuples(st.integers(0, shown), st.just(shown))),
    min_size=1,
    max_size=5,
)


def of(ads, **options):
    clicks, impressions = zip(*ads, strict=True)
    return cl.ctr(clicks=clicks, impressions=impressions, **options)


def test_a_lone_ad_gets_jeffreys(command):
    found = command("ctr", "4/5", "--json").json
    assert found["prior"] == {"alpha": 0.5, "beta": 0.5}
    assert list(found["ads"][0]["rate"].values()) == pytest.approx(
        stats.beta.ppf([0.5, 0.05, 0.95], 4.5, 1.5)
    )


def test_best_and_beating_the_baseline_are_two_things(command):
    counts = "10/100", "15/100", "15/100"
    ads = command("ctr", *counts, "--prior", "0.5,0.5", "--baseline", 1, "--json").json["ads"]
    assert [ad["prob_best"] for ad in ads] == pytest.approx([0.05604, 0.47198, 0.47198], abs=1e-5)
    beats = pytest.approx(0.85752, abs=1e-5)
    assert [ad["prob_beats_baseline"] for ad in ads] == [None, beats, beats]


def test_expected_loss():
    losses = cl.ctr(["10/100", "20/100"], prior="uniform").ads.column("expected_loss")
    assert losses == pytest.approx([0.09852, 0.00048], abs=1e-5)


def test_a_lead_that_is_all_prior_is_no_verdict():
    result = cl.ctr(["0/100", "0/1000"], prior=(0.5, 0.5))
    assert result.ads[0].prob_best == pytest.approx(0.805, abs=1e-3)
    assert result.document().verdict.startswith("No clicks yet")
    assert cl.ctr(["0/1", "5/100000"], prior="jeffreys").best is None


def test_the_verdict_says_whether_the_data_separate_the_ads():
    assert "cannot separate" in cl.ctr(["10/100", "15/100"]).document().verdict
    result = cl.ctr(["old=100/1000", "new=150/1000"])
    assert result.best == "new"
    assert result.document().verdict.startswith("“new” has the best click rate")


def test_identical_ads_are_no_surer_than_their_sum():
    result, (low, high) = cl.ctr(["10/100"] * 4), stats.beta.ppf([0.05, 0.95], 40.5, 360.5)
    assert result.to_dict()["prior"] is None
    for ad in result.ads:
        assert ad.rate.median == pytest.approx(0.1, abs=0.002)
        assert ad.rate.low < low < high < ad.rate.high


def test_a_prior_by_mean_and_size():
    assert cl.ctr("2/10", prior_mean=0.25, prior_size=20).prior == (5, 15)


@pytest.mark.parametrize(("ads", "runs"), [(3, 400), (300, 15)])
def test_pooled_intervals_cover(ads, runs):
    error = np.sqrt(0.09 / 1200) * 1.3  # ads that share a prior err together
    assert rate_coverage(ads, 5, runs, np.random.default_rng(1)) == pytest.approx(
        0.9, abs=3 * error
    )


@pytest.mark.parametrize("prior", [None, (2, 30)])
def test_updating_gives_what_one_batch_would(prior):
    first = cl.ctr(["a=1/40", "b=9/60"], prior=prior, baseline="a")
    updated = first.update(clicks=[2, 0], impressions=[50, 10]).update(["c=4/90", "a=1/10"])
    batch = cl.ctr(["a=4/100", "b=9/70", "c=4/90"], prior=prior, baseline="a")
    assert updated.to_dict() == batch.to_dict()
    with pytest.raises(cl.InputError, match="for 1 ads, and the result has 2"):
        first.update("1/10")


def test_an_impossible_ad_in_a_report_is_named_and_the_rest_go_on(command, data):
    found = command("ctr", data / "exports" / "google-utf16.csv", "--json").json
    ads = {ad["name"]: ad for ad in found["ads"]}
    assert (ads["Mug"]["rate"], ads["Mug"]["prob_best"]) == (None, None)
    assert any("'Mug' (2/1)" in check["message"] for check in found["checks"])
    assert ads["Teapot"]["rate"] is not None
    assert ads["Teapot"]["prob_best"] is None


def test_swapped_columns_are_refused():
    with pytest.raises(cl.InputError, match="swapped"):
        cl.ctr({"clicks": [100, 200, 0], "impressions": [1, 2, 5]})


def test_any_kind_of_whole_number_is_taken():
    result = cl.ctr(clicks=[Decimal("2"), 2.0], impressions=np.array([1.5e9, 1.5e9]))
    assert result.totals == (4, 3_000_000_000, None)
    series = pd.Series({"x": 1, "y": 2})
    assert cl.ctr(clicks=series, impressions=series[::-1] * 10).ads["y"].impressions == 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clicks": 2.5, "impressions": 10}, "clicks is 2.5"),
        ({"clicks": [1, -1], "impressions": 10}, r"clicks\[1\] is -1"),
        ({"clicks": [1, np.nan], "impressions": 10}, "finite"),
        ({"clicks": True, "impressions": 10}, "Give a number"),
        ({"clicks": 1979, "impressions": 243}, "1,979 clicks in only 243"),
        ({"clicks": [1, 2], "impressions": [9, 9, 9]}, "3 values for 2 ads"),
        ({"clicks": [], "impressions": []}, "a number for each ad"),
        ({"clicks": 1}, "both clicks and impressions"),
    ],
)
def test_bad_numbers_are_refused(options, message):
    with pytest.raises(cl.InputError, match=message):
        cl.ctr(**options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["1979/243"], "1979/243"),
        (["2/1"], "2/1"),
        (["2.5/10"], "2.5/10"),
        (["4", "5"], "'4'"),
        (["4/5", "four/5"], "'four/5'"),
        ([], "Give counts"),
        (["4/5", "--by", "Ad"], "--by is for reports"),
        (["4/5", "--prior", "0,1"], "above zero"),
        (["4/5", "--prior-mean", "0.1"], "go together"),
        (["4/5", "--prior", "1,1", "--prior-mean", "0.1", "--prior-size", "9"], "not both"),
        (["old=1/5", "new=2/5", "--baseline", "olde"], "Did you mean 'old'"),
    ],
)
def test_bad_arguments_are_refused(command, arguments, message):
    finished = command("ctr", *arguments)
    assert (finished.status, message in finished.err) == (2, True), finished.err


@given(ADS, st.sampled_from([None, "jeffreys"]))
def test_intervals_are_ordered_and_nest_and_the_json_is_strict(ads, prior):
    inner, outer = (of(ads, prior=prior, level=level) for level in (0.8, 0.95))
    for narrow, wide in zip(inner.ads.column("rate"), outer.ads.column("rate"), strict=True):
        ends = [0, wide[1], narrow[1], narrow[0], narrow[2], wide[2], 1]
        assert np.diff(ends).min() >= -1e-15
    chances = [ad.prob_best for ad in outer.ads if ad.impressions]
    assert sum(chances) == pytest.approx(min(len(chances), 1))
    assert "NaN" not in outer.to_json()
    assert outer.document().verdict in str(outer).replace("\n", " ")


@given(ADS)
def test_the_order_of_the_ads_changes_nothing(ads):
    forward, backward = of(ads).ads, of(ads[::-1]).ads
    for key in "rate", "prob_best":
        np.testing.assert_allclose(forward.column(key), backward.column(key)[::-1], atol=1e-5)


@pytest.mark.parametrize("counts", [["4/5"], ["0/0"], ["0/9", "0/90"], ["5/5", "0/0", "1/1000000"]])
def test_charts_have_finite_curves(counts):
    charts = {chart.name: chart for chart in cl.ctr(counts).document().charts()}
    assert all(np.isfinite(curve.y).all() for curve in charts["posterior"].curves)
    assert ("ranking" in charts) == (len(counts) > 1)


def test_a_long_list_prints_its_top_and_saves_all():
    result = cl.ctr(clicks=np.arange(3000) % 50, impressions=1000)
    assert len(str(result).splitlines()) < 50
    assert len(result.to_pandas()) == len(result.to_dict()["ads"]) == 3000
    assert len(result.to_html()) < 300_000


def test_typed_counts_load_no_engine_or_plotting():
    code = (
        "import sys; from clicklift.cli.app import run; run(['ctr', '4/5', '1/9']);"
        "run(['forecast', '4/5', '--next-impressions', '9']);"
        "sys.exit(len({'duckdb', 'matplotlib', 'pandas', 'scipy.stats'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("baseline", "name"), [(0, "ad 1"), (1, "ad 2"), (-1, "ad 3"), ("1", "ad 1"), ("2/9", "ad 2")]
)
def test_a_baseline_can_be_a_position_or_the_counts(baseline, name):
    assert cl.ctr(["1/9", "2/9", "3/9"], baseline=baseline).baseline == name


def test_an_id_is_a_name_before_it_is_a_position():
    assert cl.ctr(clicks=[1, 2], impressions=9, names=[1, 2], baseline=1).baseline == "1"


def test_counts_by_name_are_matched_by_name():
    ads = cl.ctr(clicks={"a": 1, "b": 2}, impressions={"b": 20, "a": 10}).ads
    assert [ad[:3] for ad in ads] == [("a", 1, 10), ("b", 2, 20)]


def test_a_page_says_once_what_was_read():
    rates = cl.ctr({"ad": ["a", "b"], "clicks": [1, 2], "impressions": [9, 9]})
    for result in rates, rates.forecast(next_impressions=10):
        for text in result.to_html(), str(result), result.to_json():
            assert text.count("Read 2 ads") == 1


def test_a_mistyped_prior_suggests_the_name():
    with pytest.raises(cl.InputError, match="Did you mean 'jeffreys'"):
        cl.ctr("4/5", prior="jefreys")


def test_a_long_name_leaves_room_for_the_answer():
    names = ["long " * 200 + "name", "short"]
    result = cl.ctr({"ad": names, "clicks": [140, 100], "impressions": [10_000, 10_000]})
    assert len(result.verdict) < 400
