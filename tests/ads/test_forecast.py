import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import clicklift as cl
from benchmarks.rate_coverage import World, draw_days, forecast_coverage
from clicklift.stats.rates import totals

WANTED = [0.5, 0.05, 0.95]
DRIFTING = World(12, walk=0.05, jitter=0.1, shared_walk=0.05)


def daily(world=DRIFTING, seed=0):
    counts = draw_days(world, np.random.default_rng(seed))
    day, ad = np.indices((world.history, world.ads)).reshape(2, -1)
    columns = dict(zip(("clicks", "impressions", "cost"), counts[:, day, ad], strict=True))
    return pd.DataFrame(columns | {"ad": ad, "date": np.datetime64("2026-03-02") + day})


@pytest.fixture
def few_draws(monkeypatch):
    """Only totals are drawn. These many give their coverage to a fraction of a point."""
    monkeypatch.setattr(totals, "_DRAWS", 1024)
    monkeypatch.setattr(totals, "_DRAWS_OF_FEW", 1024)


def width(estimate):
    return (estimate.high - estimate.low) / estimate.median


def test_click_noise_is_in_the_interval(command):
    found = command(
        "forecast", "20/20000", "--next-impressions", "1,000", "--cpc", 2, "--json"
    ).json
    assert (
        found["total"]["clicks"] == found["ads"][0]["clicks"] == {"median": 1, "low": 0, "high": 3}
    )
    assert found["total"]["cost"] == {"median": 2, "low": 0, "high": 6}
    assert found["checks"][0]["message"].startswith("Drift is left out")


@pytest.mark.parametrize(
    ("clicks", "shown", "coming"),
    [(2, 10, 10_000), (0, 50, 3), (5, 5, 40), (900, 10**5, 10**5), (1, 2, 1)],
)
def test_a_lone_ad_is_the_beta_binomial(clicks, shown, coming):
    right = stats.betabinom(coming, clicks + 0.5, shown - clicks + 0.5)
    budget = 0.35 * right.ppf(0.7)
    total = (
        cl.ctr(clicks=clicks, impressions=shown)
        .forecast(next_impressions=coming, cpc=0.35, budget=budget, value_per_click=0.1)
        .total
    )
    if coming > 1:  # for one impression the median is a tie
        assert total.clicks == tuple(right.ppf(WANTED))
    assert total.cost == pytest.approx(0.35 * np.array(total.clicks))
    assert total.profit == pytest.approx(-0.25 * np.array(total.clicks)[[0, 2, 1]])
    assert total.prob_over_budget == pytest.approx(right.sf(right.ppf(0.7)), abs=0.005)


def test_very_many_clicks_follow_the_rate_itself():
    clicks = cl.forecast("20/1000", next_impressions=10**10).total.clicks
    assert clicks == pytest.approx(1e10 * stats.beta.ppf(WANTED, 20.5, 980.5), rel=1e-4)


@pytest.mark.parametrize("count", [3, 80])
def test_totals_and_pooled_ads_agree_with_plain_simulation(count):
    rng, size = np.random.default_rng(0), 20_000
    shown, prices = rng.integers(100, 2000, count), rng.uniform(0.1, 2, count)
    rates = cl.ctr(clicks=rng.binomial(shown, rng.beta(8, 400, count)), impressions=shown)
    result = rates.forecast(next_impressions=5000, cpc=prices, value_per_click=1.0)
    weights, a, b = rates._fit.rates
    component = rng.choice(len(weights), size, p=weights)
    clicks = rng.binomial(5000, rng.beta(a[component], b[component]))
    for found, draws in (
        (result.total.clicks, clicks.sum(axis=1)),
        (result.total.cost, clicks @ prices),
        (result.total.profit, clicks @ (1 - prices)),
        (result.ads[1].clicks, clicks[:, 1]),
    ):
        assert found == pytest.approx(np.quantile(draws, WANTED), abs=0.09 * draws.std() + 0.5)


def test_at_a_cpm_only_the_revenue_is_uncertain():
    result = cl.forecast(
        ["2/10", "3/10"], next_impressions=2000, cpm=5, budget=20, value_per_click=1
    )
    assert result.total.cost == pytest.approx((20, 20, 20))
    assert result.total.prob_over_budget == 0
    assert result.ads[0].profit == pytest.approx(np.array(result.ads[0].clicks) - 10)


def test_a_report_gives_each_ad_its_own_price_and_a_clickless_one_the_average():
    report = {"ad": list("abc"), "clicks": [10, 30, 0], "impressions": [99] * 3, "cost": [5, 60, 0]}
    ads = cl.forecast(report, next_impressions={"c": 100, "b": 200, "a": 300}).ads
    assert [ad.cost.high / ad.clicks.high for ad in ads] == pytest.approx([0.5, 2, 65 / 40])
    assert [ad.next_impressions for ad in ads] == [300, 200, 100]


def test_with_no_price_the_cost_is_null(command):
    found = command("forecast", "2/10", "--next-impressions", 100, "--json").json
    assert (found["total"]["cost"], found["ads"][0]["cost"]) == (None, None)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--budget", 5], "needs a cost"),
        (["--cpc", 1, "--cpm", 1], "not both"),
        (["--cpc=-1"], "cpc is -1"),
        (["--cpc", "nan"], "finite"),
        (["--days", 0], "days is 0"),
    ],
)
def test_bad_options_are_refused(command, flags, message):
    finished = command("forecast", "2/10", "--next-impressions", 100, *flags)
    assert (finished.status, message in finished.err) == (2, True), finished.err


@pytest.mark.parametrize(
    "world",
    [World(20, jitter=0.2), World(20, walk=0.07), World(20, 4, 3, 0.05, 0.1, 0.05)],
    ids=["passing", "lasting", "four days"],
)
@pytest.mark.usefixtures("few_draws")
def test_intervals_cover_under_drift_where_the_textbook_does_not(world):
    found = forecast_coverage(world, 25, np.random.default_rng(0), textbook=True)
    for key in "clicks", "cost":
        # 500 ads give an error of 1.3 points, and ads of one run err together.
        # Passing drift cannot rule out a shared step, whose room goes unused.
        assert 0.85 < found["each ad", key, "clicklift"] < (0.97 if world.walk else 0.99)
    assert found["each ad", "clicks", "textbook"] < 0.75


def test_shared_drift_does_not_average_out_of_a_total():
    own, shared = (
        cl.forecast(daily(World(60, history=28, **{kind: 0.08})), next_impressions=10**5)
        for kind in ("walk", "shared_walk")
    )
    spread = 2 * 1.645 * 0.08 * np.sqrt(8 * 15 / 42)
    assert width(shared.total.clicks) == pytest.approx(spread, rel=0.45)  # 27 steps show its size
    assert width(own.total.clicks) < spread / 2


def test_a_longer_horizon_is_less_sure():
    report = cl.read_report(daily(World(12, walk=0.1)))
    soon, late = (cl.forecast(report, next_impressions=10**5, days=days) for days in (3, 28))
    assert width(late.ads[0].clicks) > 1.5 * width(soon.ads[0].clicks)


def test_the_forecast_starts_from_the_latest_rate_and_price():
    days = np.arange(20)
    clicks = np.where(days < 14, 2000, 1000)
    report = {"ad": ["a"] * 20, "day": days, "impressions": [10**5] * 20, "clicks": clicks}
    total = cl.forecast(
        report | {"cost": clicks * (1 + (days >= 10))}, next_impressions=10**5
    ).total
    assert (total.clicks.median, total.cost.median) == pytest.approx((1000, 2000), rel=0.06)


def test_the_steadier_price_is_the_one_used():
    for per_click, source in (True, "report_cpc"), (False, "report_cpm"):
        report = daily(World(12, jitter=0.1, per_click=per_click))
        assert cl.forecast(report, next_impressions=1000).price_source == source


def test_a_drifting_prices_intervals_agree_with_the_draws():
    result = cl.forecast(
        daily(DRIFTING._replace(ads=1)), next_impressions=10**5, value_per_click=0.7
    )
    for key in "clicks", "cost", "profit":
        draws = result.draws[key]
        right = np.quantile(draws, WANTED)
        assert getattr(result.total, key) == pytest.approx(right, abs=0.15 * draws.std())


def test_row_order_and_splitting_the_file_change_nothing(tmp_path):
    report = daily()
    whole = cl.forecast(report, next_impressions=5000)
    shuffled = report.sample(frac=1, random_state=0)
    shuffled[:70].to_csv(tmp_path / "a.csv", index=False)
    shuffled[70:].to_csv(tmp_path / "b.csv", index=False)
    for other in (
        cl.forecast([tmp_path / "a.csv", tmp_path / "b.csv"], next_impressions=5000),
        cl.ctr(shuffled[:70]).update(shuffled[70:]).forecast(next_impressions=5000),
    ):
        assert other.total.cost == pytest.approx(whole.total.cost)
        for ad in whole.ads:
            assert other.ads[ad.name].cost == pytest.approx(ad.cost)


def test_weekly_rows_and_long_histories_work():
    report = daily(World(3, history=210, jitter=0.1))
    weekly = report.groupby(["ad", pd.Grouper(key="date", freq="7D")]).sum().reset_index()
    by_day, by_week = (cl.forecast(one, next_impressions=10**5).total for one in (report, weekly))
    assert by_week.clicks == pytest.approx(by_day.clicks, rel=0.1)


ROW = st.tuples(
    st.sampled_from("abc"),
    st.integers(1, 4),
    st.sampled_from([(0, 0), (0, 7), (1, 1), (2, 1), (3, 900), (10**6, 10**9)]),
    st.sampled_from([0, 0.01, 5000]),
)


@settings(max_examples=30)
@given(st.lists(ROW, max_size=8))
def test_any_report_gives_ordered_nested_intervals(rows):
    ad, day, counts, cost = zip(("z", 1, (1, 50), 0.5), *rows, strict=True)
    clicks, shown = zip(*counts, strict=True)
    rates = cl.ctr({"ad": ad, "day": day, "clicks": clicks, "impressions": shown, "cost": cost})
    inner, outer = (
        rates.forecast(next_impressions=2000, value_per_click=1, level=level)
        for level in (0.8, 0.95)
    )
    for narrow, wide in zip([inner.total, *inner.ads], [outer.total, *outer.ads], strict=True):
        for key in ("clicks", "cost", "profit") if narrow.clicks else ():
            (middle, low, high), (_, lowest, highest) = getattr(narrow, key), getattr(wide, key)
            assert np.diff([lowest, low, middle, high, highest]).min() > -1e-9
        assert not wide.clicks or (wide.cost.low >= 0 and wide.clicks.high <= wide.next_impressions)
    assert "NaN" not in outer.to_json()
    assert outer.chart_names


def test_a_history_with_no_drift_adds_little_to_the_beta_binomial():
    report = daily(World(30, history=28))
    still, plain = (
        cl.forecast(one, next_impressions=20_000) for one in (report, report.drop(columns="date"))
    )
    ratios = [width(one.clicks) / width(plain.ads[one.name].clicks) for one in still.ads]
    assert 0.98 < np.median(ratios) < 1.1
    assert width(still.total.clicks) < 1.7 * width(plain.total.clicks)


@pytest.mark.parametrize(
    ("world", "scope"),
    [(World(20, weekly_jump=0.2), "each ad"), (World(8, jitter=0.1, shared_walk=0.06), "total")],
    ids=["weekly jumps", "shared drift"],
)
@pytest.mark.usefixtures("few_draws")
def test_intervals_cover_where_a_calm_history_misleads(world, scope):
    runs, least = (8, 0.83) if scope == "each ad" else (20, 0.76)  # two errors below 90%
    assert (
        forecast_coverage(world, runs, np.random.default_rng(0))[scope, "clicks", "clicklift"]
        > least
    )


def test_a_fading_ads_forecast_has_room_for_the_fade_to_go_on():
    day = np.arange(28)
    clicks = np.rint(4000 * 0.96**day)
    report = {"ad": ["a"] * 21, "day": day[:21], "clicks": clicks[:21], "impressions": [10**5] * 21}
    assert cl.forecast(report, next_impressions=7 * 10**5).total.clicks.low < clicks[21:].sum()


def test_the_verdict_is_saved_and_says_what_it_rests_on(command):
    flags = "--next-impressions", 100, "--cpc", 1, "--budget", 5, "--currency", "$", "--json"
    verdict = command("forecast", "2/10", *flags).json["verdict"]
    assert ", if nothing changes. The risk of going over the budget of $5" in verdict
