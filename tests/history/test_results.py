"""Results count once, and bring their money and their metric as they were."""

import math

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from tests.geo.panels import START, TREATED, long, wide


def users(split, arms=("treatment",)):
    """The same users and purchases each time, split by this seed."""
    rng, size = np.random.default_rng(0), 3001
    days = pd.Timestamp("2026-03-02") + pd.to_timedelta(rng.integers(10, size=size), "D")
    table = pd.DataFrame({"entry_day": days.astype(str), "converted": rng.random(size) < 0.2})
    return table.assign(arm=np.random.default_rng(split).choice(["control", *arms], size))


def typed(converters, **options):
    return cl.analyze(control=(converters, 10_000), treatment=(2 * converters, 10_000), **options)


def warnings(results):
    return {check.name: check.message for check in cl.review(results).checks}


def test_a_pool_is_refused_beside_its_arms(tests_csv):
    table = users(1, ["video", "banner"])
    arms = {name: cl.analyze(table, treatment_arm=name) for name in ("video", "banner")}
    assert warnings(arms).keys() == {"all_tests_given", "shared_controls"}
    with pytest.raises(cl.InputError, match="'video' is an arm of 'both'"):
        cl.review({"both": cl.analyze(table), "video": arms["video"]})
    rows = "x,,70,9013,80,9021\ny,,70,9013,95,8982\nxy,,70,9013,175,18003\n"
    with pytest.raises(cl.InputError, match=r"'y' .* is an arm of 'xy'"):
        cl.review(tests_csv(more=rows))


def test_an_earlier_look_is_refused_and_another_test_of_the_same_users_is_not():
    table, other = users(1), users(2)
    last, early = cl.analyze(table), table.entry_day < "2026-03-08"
    so_far = table.converted & (table.index % 3 > 0)
    for look in table[early], table.assign(converted=so_far):
        with pytest.raises(cl.InputError, match="'early' is an earlier look at 'last'"):
            cl.review({"last": last, "early": cl.analyze(look)})
    assert "repeated_tests" not in warnings([last, cl.analyze(other)])
    for unsure in other[early], table.assign(converted=so_far)[early]:
        assert "b and a" in warnings({"a": last, "b": cl.analyze(unsure)})["repeated_tests"]


def test_an_earlier_look_at_regions_is_refused():
    panel = long(wide(8))
    dates = panel["date"].astype(str)
    looks = [
        cl.geo_analyze(x, start=START, treated=TREATED) for x in (panel, panel[dates < dates.max()])
    ]
    with pytest.raises(cl.InputError, match="another look"):
        cl.review(looks)


def test_a_return_with_no_upper_end_keeps_none(tmp_path):
    entries = users(1)[["arm"]].assign(user_id=range(1, 3002), timestamp="2026-03-02 09:00")
    bought = entries[entries.index % np.where(entries.arm == "control", 9, 5) == 0]
    times = np.where(bought.index % 4, "2026-03-03 09:00", "2026-03-20 09:00")
    orders = bought[["user_id"]].assign(timestamp=times)
    cut = cl.analyze(assignments=entries, conversions=orders, window="2d", spend=9000, value=10)
    assert cut.money.roas.high == math.inf
    whole = typed(100, spend=1000, value=10)
    (tmp_path / "video").mkdir()
    cut.save(tmp_path / "video/cut.json")
    whole.save(tmp_path / "video/whole.json")
    cl.review(tmp_path / "video", by="folder").save(tmp_path / "review.json")
    review = cl.load(tmp_path / "review.json")
    revenue = cut.money.incremental_revenue.median + 1000
    assert review.money.roas.median == pytest.approx(revenue / 10_000, rel=0.01)
    assert review.money.roas.high == math.inf
    assert review.money.cost_per_incremental_converter.low == 0
    assert "did not pay" not in review.to_html()
    notes = review.export("pymc-marketing", tmp_path / "lift.csv")
    assert "not counted: cut." in " ".join(notes)
    assert pd.read_csv(tmp_path / "lift.csv").delta_x.tolist() == [1000]


def test_results_of_unlike_metrics_are_named():
    def of(split, name):
        return cl.analyze(users(split).rename(columns={"converted": name}), converted=name)

    assert "visit in b" in warnings({"a": typed(100), "b": of(1, "visit")})["metrics"]
    assert "metrics" not in warnings([typed(100), of(1, "Purchased")])
    entries = users(1)[["arm"]].assign(user_id=range(1, 3002), timestamp="2026-03-02 09:00")
    events = entries[["user_id"]][::5].assign(timestamp="2026-03-03 09:00")
    events["event_name"] = np.where(events.index % 2, "visit", "purchase")
    for event in "visit", "purchase":
        logged = cl.analyze(assignments=entries, conversions=events, event=event)
        assert ("metrics" in warnings([typed(100), logged])) == (event == "visit")


def test_revenue_counts_with_no_spend_and_each_spend_stands_by_its_figures():
    table = users(1).assign(revenue=lambda rows: rows.converted * (20.0 + rows.index % 7))
    free = cl.analyze(table)
    review = cl.review([free, typed(100, spend=700, value=10), typed(50, spend=200)])
    own = free.revenue.incremental.median
    assert review.tests[0].raw_incremental_revenue.median == pytest.approx(own)
    assert review.incremental_revenue.median == pytest.approx(own + 1000)
    assert review.money.roas.median == pytest.approx(1000 / 700)
    text = " ".join(str(review).split())
    for row in "Spend of 2 tests 900", "behind the revenue 700", "revenue of 1 test 1,000":
        assert row in text
    assert "Extra revenue of 2 tests" in text
