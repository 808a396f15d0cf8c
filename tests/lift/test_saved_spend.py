"""A spend is charged alike from the data and from their saved counts."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import clicklift as cl

START, USERS = pd.Timestamp("2026-03-02"), 1200
CHOICES = {
    "where": "device=phone",
    "window": "4d",
    "end": "2026-03-10",
    "by": "country",
    "unit": "home",
}


def logs(last_order=20, *, homes=False):
    """Users enter over ten days. The treated see an ad then, and three more after twelve days."""
    rng = np.random.default_rng(0)
    home = np.arange(USERS) // (1 + homes)
    users = pd.DataFrame(
        {
            "user_id": np.arange(USERS) + 1,
            "timestamp": START + pd.to_timedelta(rng.uniform(0, 10, USERS)[home], "D"),
            "arm": rng.choice(["control", "treatment"], USERS)[home],
            "device": rng.choice(["phone", "desk"], USERS)[home],
            "country": rng.choice(["FR", "DE"], USERS)[home],
            "home": home + 1,
        }
    )
    shown = users.loc[users.arm == "treatment", ["user_id", "timestamp"]]
    later = shown.assign(timestamp=shown.timestamp + pd.Timedelta("12D"))
    orders = users.loc[rng.random(USERS) < 0.2 + 0.2 * (users.arm == "treatment"), shown.columns]
    orders["timestamp"] += pd.to_timedelta(rng.uniform(0, 2, len(orders)), "D")
    orders = orders[orders.timestamp < START + pd.Timedelta(last_order, "D")]
    impressions = pd.concat([shown, later, later, later])
    return {"assignments": users, "impressions": impressions, "conversions": orders}


@settings(max_examples=2, deadline=None)
@example({"where"}, False, 20, "spend")
@example({"end", "unit"}, True, 4, "cost_per_user")
@given(
    st.sets(st.sampled_from(sorted(CHOICES))),
    st.booleans(),
    st.sampled_from([4, 20]),
    st.sampled_from(["spend", "cost_per_user"]),
)
def test_saved_counts_decide_as_their_data_do(tmp_path_factory, chosen, shown, last_order, cost):
    reading = logs(last_order, homes="unit" in chosen) | {name: CHOICES[name] for name in chosen}
    reading["impressions"] = reading["impressions"] if shown else None
    money = {cost: 1500 if cost == "spend" else 3, "value": 10, "margin": 1}
    path = tmp_path_factory.mktemp("saved") / "counts.csv"
    cl.write_counts(cl.read_events(**reading), path)
    live, saved = cl.analyze(**reading, **money), cl.analyze(path, **money)
    assert saved.money.spend == pytest.approx(live.money.spend)
    assert saved.decision.action == live.decision.action
    if not live.failures:
        assert (saved.decision, saved.verdict) == (live.decision, live.verdict)
        for ours, theirs in zip(saved.segments or (), live.segments or (), strict=True):
            assert ours.decision == theirs.decision


def test_a_failed_check_is_saved(tmp_path):
    table = logs()["assignments"][["user_id", "arm"]].assign(converted=np.arange(USERS) % 5 == 0)
    table["opened"] = (table.arm == "treatment") | (table.user_id % 2 > 0)
    cl.write_counts(cl.read_users(table, where="opened=true"), tmp_path / "counts.csv")
    [failed] = cl.analyze(tmp_path / "counts.csv").failures
    assert failed.name == "filter_balance"


def test_a_filter_leaves_its_doubt_before_or_after_saving(tmp_path):
    data, money = logs(), {"spend": 1000, "value": 10, "margin": 1}
    table = data["assignments"][["user_id", "arm", "device"]]
    table = table.assign(converted=table.user_id.isin(data["conversions"].user_id))
    treated = table[table.arm == "treatment"]
    cl.write_counts(cl.read_users(table, where="device=phone"), tmp_path / "phones.csv")
    cl.write_counts(cl.read_users(table, by="device"), tmp_path / "all.csv")
    for result in (
        cl.analyze(tmp_path / "phones.csv", **money),
        cl.analyze(tmp_path / "all.csv", where="device=phone", **money),
    ):
        assert result.money.kept_share == pytest.approx((treated.device == "phone").mean())
        assert result.money.profit.high < 0
        assert result.decision.action == "undecided"


@pytest.mark.parametrize("window", [None, "2d"])
@pytest.mark.parametrize("shown", [True, False])
def test_logs_that_run_past_the_end_cost_what_logs_that_stop_there_do(window, shown):
    data = {name: log for name, log in logs().items() if shown or name != "impressions"}
    cut = {name: log[log.timestamp < "2026-03-10"] for name, log in data.items()}
    whole, stopped = (
        cl.analyze(**one, last_day="2026-03-09", window=window, spend=1000, value=10)
        for one in (data, cut)
    )
    assert whole.money.roas == pytest.approx(stopped.money.roas)
    assert window or whole.money.spend == pytest.approx(1000)
    paid = data["impressions"] if shown else data["assignments"].query("arm == 'treatment'")
    assert whole.money.share_after_end == pytest.approx((paid.timestamp >= "2026-03-10").mean())
    assert stopped.money.share_after_end is None
    assert "taken to stop when the test ended" in whole.verdict


@pytest.mark.parametrize("window", [None, "2d"])
def test_late_ads_count_as_late_though_they_name_no_user(window):
    data = logs()
    ads = data["impressions"]
    late = ads.timestamp >= "2026-03-10"
    data["impressions"] = ads.assign(user_id=ads.user_id.astype(str).mask(late, ""))
    result = cl.analyze(**data, last_day="2026-03-09", window=window, spend=1000, value=10)
    assert result.money.share_after_end == pytest.approx(late.mean())
