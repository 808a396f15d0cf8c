"""Results count once, and bring their money and their metric as they were."""

import math
import re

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


def warnings(results, **options):
    return {check.name: check.message for check in cl.review(results, **options).checks}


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
    last, so_far = (
        cl.analyze(table),
        table.assign(converted=table.converted & (table.index % 3 > 0)),
    )
    early = [table.entry_day <= f"2026-03-0{day}" for day in (2, 3, 7)]
    for look in so_far, so_far[early[2]], *(table[rows] for rows in early):
        results = {"last": last, "early": cl.analyze(look)}
        with pytest.raises(cl.InputError, match="'early' seems to be an earlier look at 'last'"):
            cl.review(results)
    assert "early and last" in warnings(results, as_given=True)["repeated_tests"]
    for beside in other, *(other[rows] for rows in early):
        assert "repeated_tests" not in warnings([last, cl.analyze(beside)])
    with pytest.raises(cl.InputError, match="earlier look"):
        cl.review([cl.analyze(rows.drop(columns="entry_day")) for rows in (table, so_far)])


def test_a_look_is_warned_of_where_a_later_export_has_lost_a_few_users(tmp_path):
    table = users(1)
    early = cl.analyze(table[table.entry_day <= "2026-03-07"])
    erased = table.index[table.entry_day == "2026-03-02"][:1]
    assert "repeated_tests" in warnings([early, typed(100), cl.analyze(table.drop(erased))])
    # A refund has taken a converter from one arm, while the other has gained one.
    undated = [cl.analyze(control=(x, 9013), treatment=(y, 8982)) for x, y in ((70, 95), (69, 96))]
    assert "repeated_tests" in warnings(undated)
    early.save(tmp_path / "early.json")
    saved = (tmp_path / "early.json").read_text()
    (tmp_path / "early.json").write_text(re.sub(r',\s*"control_users": \d+(?=\s*})', "", saved))
    old = cl.load(tmp_path / "early.json")
    assert old.daily[0].control_users is None
    assert "repeated_tests" in warnings([old, cl.analyze(table)])


def test_two_mailings_of_a_planned_size_on_one_day_are_not_refused():
    def mailing(every):
        arm = ["control"] * 1000 + ["treatment"] * 1000
        converted = [place % every == 0 for place in range(2000)]
        return cl.analyze({"arm": arm, "converted": converted, "entry_day": ["2026-03-02"] * 2000})

    assert "repeated_tests" in warnings([mailing(10), mailing(7)])


@pytest.mark.parametrize(
    "names",
    [
        "signed_up signups website_signups",
        "registered registrations",
        "subscribed subscriptions subscribers",
        "donated donations",
        "booked placed_order order_completed online_purchases",
        "installed installs",
    ],
)
def test_forms_of_one_word_are_one_metric(names):
    results = [
        cl.analyze(users(split).rename(columns={"converted": name}), converted=name)
        for split, name in enumerate(names.split(), 1)
    ]
    assert "metrics" not in warnings(results)


def test_a_look_at_logs_is_refused():
    times = pd.Timestamp("2026-03-02 09:00:07") + pd.to_timedelta(range(3001), "min")
    entries = users(1).assign(user_id=range(1, 3002), timestamp=times)
    logs = {
        "assignments": entries[["user_id", "arm", "timestamp"]],
        "conversions": entries.loc[entries.converted, ["user_id", "timestamp"]],
    }
    logs["conversions"] = logs["conversions"].assign(
        timestamp=times.shift(5, "h")[entries.converted]
    )
    for early in {"end": "2026-03-02 17:00"}, {"end": "2026-03-04 09:00", "window": "12h"}:
        with pytest.raises(cl.InputError, match="earlier look"):
            cl.review([cl.analyze(**logs), cl.analyze(**logs, **early)])


def test_an_earlier_look_at_regions_is_refused():
    panel = long(wide(8))
    dates = panel["date"].astype(str)
    looks = [
        cl.geo_analyze(x, start=START, treated=TREATED) for x in (panel, panel[dates < dates.max()])
    ]
    with pytest.raises(cl.InputError, match="'test 2' seems to be an earlier look"):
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


def test_results_of_unlike_metrics_are_refused(tmp_path):
    def of(split, name):
        return cl.analyze(users(split).rename(columns={"converted": name}), converted=name)

    results = {"a": of(1, "ordered"), "b": of(2, "added_to_cart")}
    with pytest.raises(cl.InputError, match="'added_to_cart' in b"):
        cl.review(results)
    assert "metrics" in warnings(results, as_given=True)
    assert "metrics" not in warnings([typed(100), results["a"], of(2, "Purchased")])
    assert "metrics" not in warnings([results["b"], of(1, "AddToCart")])
    entries = users(1)[["arm"]].assign(user_id=range(1, 3002), timestamp="2026-03-02 09:00")
    events = entries[["user_id"]][::5].assign(timestamp="2026-03-03 09:00")
    events["event_name"] = np.where(events.index % 2, "visit", "purchase")
    bought = cl.analyze(assignments=entries, conversions=events, event="purchase")
    assert "metrics" not in warnings([typed(100), bought])
    visits = cl.read_events(assignments=entries, conversions=events[events.index % 2 > 0])
    cl.write_counts(visits, tmp_path / "visits.csv")
    with pytest.raises(cl.InputError, match="'visit' in test 2"):
        cl.review([typed(100), cl.analyze(tmp_path / "visits.csv")])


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
