"""Daily looks at a test with a planned end."""

from operator import itemgetter

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from benchmarks import customers, decisions, worlds

PLAN = {"sequential": True, "planned_days": 28}


def days(count, pace=0):
    converters = np.rint(40 * np.arange(1, count + 1) ** pace * np.array([[1], [1.1]])).astype(int)
    return worlds.table(converters, np.full((2, count), 100_000))


def width(found):
    return found.high - found.low


@pytest.mark.parametrize("pace", [0, 1, 2])
def test_the_last_interval_is_little_wider_than_one_look(pace):
    result, once = cl.analyze(days(28, pace), **PLAN), cl.analyze(days(28, pace))
    assert 1.08 < width(result.campaign.lift) / width(once.campaign.lift) < 1.15
    assert result.campaign.prob_positive is None
    assert "the test is over" in result.verdict


def test_an_earlier_look_is_what_the_last_one_shows_for_that_day():
    early, last = cl.analyze(days(14), **PLAN), cl.analyze(days(28), **PLAN)
    assert early.campaign.lift[1:] == pytest.approx(last.daily[13].lift[1:])
    assert (early.look.day, early.look.z) == (14, pytest.approx(2.67, abs=0.01))
    assert "day 14 of the 28" in early.verdict


def test_the_truth_is_seldom_missed_on_any_day():
    found = worlds.shares(worlds.planned, 100, split=np.repeat([0.1, 0.5], 4), size=0.5, lift=0.2)
    assert found["the lift on every day"] > 0.81  # three standard errors


def test_arms_segments_and_money_are_widened_as_the_campaign_is():
    rng = np.random.default_rng(0)
    before, revenue = customers.shop(rng, 20_000, spread=0.3)
    arm, day, segment = (rng.integers(count, size=20_000) for count in (3, 14, 2))
    counts = customers.counts_of(arm, before, revenue, day, segment)
    result, once = (worlds.analyze(counts, spend=10, **options) for options in (PLAN, {}))

    def widths(one):
        found = one.campaign.effect, one.segments[0].raw.effect, one.money.profit
        return np.array([width(x) for x in (*found, one.revenue.capped.effect)])

    assert widths(result) / widths(once) == pytest.approx([result.look.z / 1.645] * 4, rel=0.03)
    assert width(result.arms[0].campaign.effect) > 1.4 * width(once.arms[0].campaign.effect)


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        (days(30), PLAN, r"day 30 \(2026-03-31\), past the planned end on day 28 \(2026-03-29\)"),
        (days(1), PLAN, "no dates"),
        (days(5), {"planned_days": 28}, "Add --sequential"),
        (days(5), PLAN | {"planned_days": 0}, "planned_days"),
    ],
)
def test_a_look_that_the_plan_does_not_cover_is_refused(counts, options, message):
    with pytest.raises(cl.InputError, match=message):
        cl.analyze(counts, **options)


def quiet_ending():
    """Users enter for a week of 2024, and the last of them converts on day 8."""
    users = pd.DataFrame({"user_id": range(2800), "arm": ["control", "treatment"] * 1400})
    users["timestamp"] = pd.Timestamp("2024-03-01 12:00") + pd.to_timedelta(users.index % 7, "D")
    buyers = users[(users.index % 50 == 0) | (users.index % 20 == 1)]
    orders = buyers.drop(columns="arm").assign(timestamp=buyers.timestamp + pd.Timedelta("1D"))
    return users, orders


def test_a_test_whose_last_days_were_quiet_can_end():
    (users, orders), plan = quiet_ending(), {"sequential": True, "planned_days": 10}
    counts = cl.read_events(impressions=users, conversions=orders)
    running, ended = (cl.analyze(counts, end=f"2024-03-{day}", **plan) for day in (10, 11))
    assert (running.look.day, running.decision.action) == (8, "undecided")
    assert "give --last-day" in running.verdict
    assert (ended.look.day, ended.decision.action) == (10, "keep")
    assert cl.analyze(counts, last_day="2024-03-10", **plan).look == ended.look
    late_ad = users[:1].assign(timestamp=pd.Timestamp("2024-03-10 15:00"))
    by_itself = cl.analyze(impressions=pd.concat([users, late_ad]), conversions=orders, **plan)
    assert (by_itself.look, by_itself.campaign) == (ended.look, ended.campaign)


def test_an_end_cuts_no_table_and_counts_only_once_it_has_come(monkeypatch):
    with pytest.raises(cl.InputError, match="cut only logs"):
        cl.analyze(days(14), end="2026-03-10", **PLAN)
    for today, day in ("2026-03-20", 14), ("2026-04-01", 28):
        monkeypatch.setattr("time.time", pd.Timestamp(today).timestamp)
        assert cl.analyze(days(14), end="2026-03-30", **PLAN).look.day == day


def test_looks_at_finished_windows_spend_no_more_than_the_error_allowed():
    """Each day's z is taken from that day's own analysis, and tried on paths with no effect."""
    rng, window = np.random.default_rng(0), 8
    cells, z = decisions.dated(rng, [0.5] * 7, 2000, 0, 0, window), []
    for last in worlds.FIRST_DAY + np.arange(7):
        closed = np.flatnonzero(cells.entry_day <= last)
        counts = cl.Counts.from_cells(cells.regrouped(closed, itemgetter(closed)))
        result = worlds.analyze(counts, sequential=True, planned_days=14)
        z.append(result.look.z)
    known = np.linspace(1.5, 0.5, 7)  # as the world's baseline falls
    paths = (rng.normal(size=(40_000, 7)) * known**0.5).cumsum(axis=1) / known.cumsum() ** 0.5
    assert (np.abs(paths) > z).any(axis=1).mean() == pytest.approx(0.1, abs=0.005)
    assert (result.look.day, z[-1] < 1.15 * 1.645) == (14, True)
    assert result.document().facts[0] == "2026-03-02 to 2026-03-15"
