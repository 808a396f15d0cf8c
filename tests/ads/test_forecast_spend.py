import numpy as np
import pytest
from scipy import special, stats

import clicklift as cl
from benchmarks.cpa_backtest import backtest
from benchmarks.cpa_claims import World, draw_account
from clicklift.stats.rates.series import EventCounts
from clicklift.stats.rates.yields import Yields
from tests.ads.test_cpa import steady


@pytest.fixture(scope="module")
def frame():
    frame = steady({"Kettle, 007": 5, "dear": 50, "gone": 2}, days=21)
    frame.loc[frame.Ad == "dear", ["Cost (EUR)", "Conversions", "Conv. value"]] *= 3
    return frame[(frame.Ad != "gone") | (frame.Day < "2026-03-10")]


@pytest.fixture(scope="module")
def report(frame):
    return cl.read_report(frame)


def test_last_weeks_spend_carries_on(report):
    found = cl.forecast(report, conversion_lag=0)
    assert found.ads.column("next_spend").tolist() == [700, 2100, 0]
    assert (found.total.cost, found.currency) == ((2800,) * 3, "EUR")
    expected = {
        "impressions": 140_000,
        "clicks": 2800,
        "conversions": 182,
        "conversion_value": 7280,
    }
    for key, value in expected.items():
        assert getattr(found.total, key).median == pytest.approx(value, rel=0.03)
        assert np.median(found.draws[key]) == pytest.approx(value, rel=0.03)
        assert getattr(found.ads["gone"], key) == (0, 0, 0)
    assert {check.status for check in found.checks} == {"pass"}


@pytest.mark.parametrize(
    ("starts", "last"),
    [
        (["2026-03-02", "2026-03-09", "2026-03-16"], "2026-03-18"),
        (["2025-12-01", "2026-01-01", "2026-02-01"], "2026-02-09"),
        (["2025-12-01", "2026-01-01", "2026-02-01", "2026-03-01"], "2026-03-31"),
    ],
)
def test_last_weeks_pace_allows_for_the_length_of_the_last_period(starts, last):
    edges = np.array([*starts, np.datetime64(last) + 1], "datetime64[D]")
    days = np.diff(edges).astype(int)
    rows = {"Ad": ["a"] * len(days), "Reporting starts": starts, "Cost": 10 * days}
    rows |= {"Impr.": 1000 * days, "Clicks": 20 * days}
    found = cl.forecast(rows | {"Reporting ends": edges[1:] - 1})
    assert (found.total.next_spend, found.ads[0].unusual_plan) == (pytest.approx(70), False)
    warned = "last_period" in [check.name for check in cl.forecast(rows).checks]
    assert warned == (days[-1] < 31)


@pytest.mark.parametrize("unit", ["W", "M"])
def test_last_weeks_pace_holds_wherever_an_export_starts_and_ends(unit):
    rng = np.random.default_rng(0)
    for first, length in rng.integers([0, 8], [60, 25 if unit == "W" else 100], (25, 2)):
        days = np.datetime64("2026-01-01") + first + np.arange(length)
        _, starts, sizes = np.unique(days.astype(f"M8[{unit}]"), True, return_counts=True)
        rows = {"Ad": ["a"] * len(sizes), "Cost": 10 * sizes, "Clicks": 20 * sizes}
        rows |= {"Reporting starts": days[starts], "Reporting ends": days[starts + sizes - 1]}
        if len(sizes) > 1:
            found = cl.forecast(rows | {"Impr.": 1000 * sizes})
            assert found.total.next_spend == pytest.approx(70), sizes


@pytest.mark.parametrize("values", [2, [1, 3, 9]])
def test_a_value_per_click_gives_revenue_and_profit(report, values):
    """Each of the two running ads gets 1,400 clicks."""
    total = cl.forecast(report, next_spend=2800, value_per_click=values).total
    assert total.revenue.median == pytest.approx(5600, rel=0.03)
    assert total.profit == pytest.approx([one - 2800 for one in total.revenue])
    assert total.prob_profit == 1


def test_a_total_is_shared_and_a_far_plan_is_flagged(report):
    usual, far = (cl.forecast(report, next_spend=spend, days=14) for spend in (4000, 40_000))
    assert usual.ads.column("next_spend").tolist() == [1000, 3000, 0]
    assert [ad.unusual_plan for ad in (*usual.ads, *far.ads)] == [0, 0, 0, 1, 1, 0]
    assert "far from past spend" in far.verdict
    [caution], [check] = far.document().alerts, far.document().checks_that("warn")
    assert caution.message.startswith("Some ads would spend far more or less")
    assert repr(far).index("Some ads would") < repr(far).index(check.message[:30])
    assert far.total.clicks.low < 8 * usual.total.clicks.low


def test_stopped_ads_get_no_impressions_unless_named(report):
    found = cl.forecast(report, next_impressions=70_000, conversion_lag=0)
    assert found.ads.column("next_impressions").tolist() == [70_000, 70_000, 0]
    assert found.total.conversions.median == pytest.approx(182, rel=0.03)
    assert cl.forecast(report, next_impressions=[0, 0, 500]).ads["gone"].clicks.median == 10


@pytest.mark.parametrize(
    "text",
    [
        'Ad name,Spend\n"Kettle, 007",1200.50\n',
        '"Kettle, 007",1200.50\ndear,0\n',
        "Plan\n\nKampagne;Anzeige;Budget\nx;Kettle,  007;1.200,50 €\nx;dear;\n;Total;1.200,50 €\n",
    ],
)
def test_a_plan_from_a_file(frame, command, tmp_path, text):
    frame.to_csv(tmp_path / "ads.csv", index=False)
    (tmp_path / "plan.csv").write_text(text, encoding="utf-8")
    found = command(
        "forecast", tmp_path / "ads.csv", "--next-spend", tmp_path / "plan.csv", "--json"
    )
    assert [ad["next_spend"] for ad in found.json["ads"]] == [1200.5, 0, 0]


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("Ad,Spend (USD)\ndear,500", "is in USD, and the report is in EUR"),
        ("dear,$500", r"is in \$, and the report is in EUR"),
        ("Ad,Budget,Währung\ndear,500,CHF", "is in CHF"),
        ("Ad,Budget,Unit\ndear,500,EUR\ngone,0,GBP", "is in EUR and GBP"),
        ("Ad,Monthly budget\ndear,500", "all of the 7 days"),
        ("Ad,Spend per day\ndear,500", "all of the 7 days"),
        ("Ad,Weekly spend (EUR)\ndear,500", None),
        ("Ad,cost_micros\ndear,500000000", None),
    ],
)
def test_a_plan_is_in_the_reports_money_and_for_the_forecasts_days(report, tmp_path, text, refusal):
    (plan := tmp_path / "plan.csv").write_text(text + "\n", encoding="utf-8")
    if refusal:
        with pytest.raises(cl.InputError, match=refusal):
            cl.forecast(report, next_spend=plan)
    else:
        assert cl.forecast(report, next_spend=plan).total.next_spend == 500


@pytest.mark.parametrize("question", [cl.ctr, cl.cpa, cl.forecast])
def test_money_is_not_given_another_currencys_name(report, question):
    with pytest.raises(cl.InputError, match="spend is in EUR"):
        question(report, currency="$")


def test_a_plan_of_impressions(report, tmp_path):
    (plan := tmp_path / "plan.csv").write_text('Ad,Impressions\ngone,"5,000"\n', encoding="utf-8")
    found = cl.forecast(report, next_impressions=plan)
    assert found.ads.column("next_impressions").tolist() == [0, 0, 5000]
    with pytest.raises(cl.InputError, match="plainly the plan"):
        cl.forecast(report, next_spend=plan)


def test_a_plan_may_name_ads_in_another_case(report, tmp_path):
    (plan := tmp_path / "plan.csv").write_text("Spend,Ad\n500,DEAR\n", encoding="utf-8")
    assert cl.forecast(report, next_spend=plan).ads.column("next_spend").tolist() == [0, 500, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"next_spend": {"daer": 5}}, "no such ad.*dear"),
        ({"next_spend": -5}, "at least 0"),
        ({"next_spend": "plan.csv"}, "plan's file"),
        ({"next_spend": 5, "next_impressions": 5}, "not both"),
        ({"budget": 500}, "give --next-spend"),
    ],
)
def test_a_bad_plan(report, options, message):
    with pytest.raises(cl.InputError, match=message):
        cl.forecast(report, **options)


def test_counts_are_negative_binomial():
    means, variances = np.array([0.02, 0.7, 3, 40, 150]), np.array([2, 0.5, 0.01, 0.2, 1e-4])
    found = Yields(means, variances, 0 * means, 0 * means, 1 + 0 * means)
    wanted = np.array([0.5, 0.05, 0.95])
    expected = stats.nbinom.ppf(wanted[:, None], 1 / variances, 1 / (1 + means * variances))
    assert found.count_quantiles(wanted).tolist() == expected.T.tolist()


def test_a_day_is_scored_as_a_negative_binomial():
    events, variances = np.array([0.0, 1, 7, 900]), np.geomspace(1e-4, 5, 9)[:, None]
    level, variance, score = EventCounts(events, np.ones(4)).update(np.log(3), variances)
    exact = stats.nbinom.logpmf(events, 1 / variances, 1 / (1 + 3 * variances))
    assert score == pytest.approx(exact + special.gammaln(events + 1), abs=0.02)
    assert np.exp(level) == pytest.approx((1 / variances + events) / (1 / variances / 3 + 1))
    assert 1 / variance == pytest.approx(1 / variances + events)


def test_the_backtest_of_a_drifting_account():
    rows, _ = draw_account(World(60, spend=5, walk=0.06, days=35), np.random.default_rng(0))
    found = backtest(cl.read_report(rows, by="ad"), step=14)
    ours, _, raw = found["deviance"].sum(axis=0)
    assert ours < raw
    assert found["conversions"][:, 0].mean() > 0.85
    assert 0.82 < found["clicks"][:, 0].mean() < 0.98


def test_an_amount_given_as_the_spend_points_to_the_right_flag(frame):
    with pytest.raises(cl.InputError, match="To forecast an amount, give --next-spend"):
        cl.forecast(frame, spend="2500")
