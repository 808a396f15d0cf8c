"""What to do about a campaign, and what holds a decision back."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clicklift as cl
from benchmarks.decisions import VALUE, analyzed, experiment
from tests.lift.builders import any_counts, counts, group, table
from tests.lift.test_money import buyers

GAIN = counts((1000, 10**5), (1400, 10**5))  # 400 extra, from 320 to 480
HARM = counts((1400, 10**5), (1000, 10**5))
LEVEL = counts((1000, 10**5), (1020, 10**5))


@pytest.mark.parametrize(
    ("data", "options", "action", "words"),
    [
        (GAIN, {"spend": 1000, "value": 20, "margin": 0.5}, "keep", "profit of about 2,999"),
        (GAIN, {"spend": 9000, "value": 20, "margin": 0.5}, "stop", "lost about 5,001"),
        (GAIN, {"spend": 4000, "value": 20, "margin": 0.5}, "undecided", "may or may not"),
        (GAIN, {"cost_per_user": 0.032, "value": 20}, "keep", "margin is above 50."),
        (GAIN, {"spend": 3200}, "undecided", "each is worth more than 10.0"),
        (GAIN, {"spend": 0}, "keep", "at no cost"),
        (GAIN, {"value": 20, "margin": 0.5}, "keep", "cost less than 3,199"),
        (GAIN, {}, "keep", "less than the profit on 320 of them"),
        (HARM, {}, "stop", "400 fewer"),
        (HARM, {"spend": 10}, "stop", "400 fewer"),
        (LEVEL, {}, "undecided", "may have done nothing"),
        (LEVEL, {"spend": 9400}, "undecided", "each extra converter cost at least 100"),
        (counts((1, 900), (0, 900)), {"spend": 9}, "undecided", "may have done nothing"),
        (LEVEL, {"spend": 9000, "value": 20}, "stop", "lost about 8,600"),
        (counts((0, 10**5), (0, 10**5)), {"spend": 900, "value": 1}, "undecided", "no conversions"),
        (GAIN, {"spend": 1, "value": 20, "treatment_share": 0.9}, "invalid", "failed a check"),
    ],
)
def test_the_action_and_its_reason(data, options, action, words):
    decision = cl.analyze(data, **options).decision
    assert decision.action == action
    assert words in decision.reason


def test_an_unclear_effect_can_be_a_clear_loss(command):
    flags = "--example campaign-2 --spend 40000 --value 80 --currency $".split()
    assert command("analyze", *flags).out.startswith("Stop. The campaign lost about $34,")


def test_a_currency_given_later_reaches_the_reasons(tmp_path):
    cl.analyze(GAIN, spend=9000, value=20).save(tmp_path / "result.json")
    later = cl.load(tmp_path / "result.json").labelled(currency="EUR")
    assert later.decision == cl.analyze(GAIN, spend=9000, value=20, currency="EUR").decision
    assert "9,000 EUR" in later.decision.reason


def test_without_a_cost_the_result_names_the_spend_that_it_justifies():
    result = cl.analyze(GAIN, value=20, margin=0.25)
    assert result.justified_spend == pytest.approx(np.array([400, 320, 480]) * 5, rel=0.01)
    low = result.justified_spend.low
    for spend, action in (low * 0.99, "keep"), (low * 1.01, "undecided"):
        assert cl.analyze(GAIN, value=20, margin=0.25, spend=spend).decision.action == action


def shop(control, treatment, users=10**5):
    return table(
        buyers("control", users, control, "revenue"),
        buyers("treatment", users, treatment, "revenue"),
    )


def test_revenue_a_little_above_spend_needs_a_margin():
    data = shop({50: 1000}, {50: 3000})  # 100,000 more
    assert cl.analyze(data, spend=80_000).decision.action == "undecided"
    assert cl.analyze(data, spend=80_000, margin=0.3).decision.action == "stop"
    assert cl.analyze(data, spend=80_000, margin=1).decision.action == "keep"
    assert "margin is above 21" in cl.analyze(data, spend=20_000).decision.reason


def test_a_typed_value_is_taken_at_its_word_and_a_rare_margin_is_pointed_out():
    """The interval of revenue starts at 32,000."""
    for spend, is_rare in (21_000, False), (30_000, True):
        action, reason, step = cl.analyze(GAIN, spend=spend, value=100).decision
        assert (action, "so it pays if your margin is above" in reason) == ("keep", True)
        assert step.startswith("Few goods have so high a margin") == is_rare
    assert cl.analyze(GAIN, spend=30_000, value=100, margin=0.5).decision.action != "keep"


@pytest.mark.parametrize(
    ("times", "lean", "action"), [(1.3, 1, "undecided"), (0.75, -1, "undecided"), (2, 1, "keep")]
)
def test_revenue_that_only_leans_decides_nothing(times, lean, action):
    result = cl.analyze(shop({5: 900, 455: 100}, {5 * times: 900, 455 * times: 100}))
    assert (result.revenue.lean, result.decision.action) == (lean, action)
    assert ("revenue leans" in result.verdict) == (action == "undecided")


def test_a_discount_that_buys_conversions_is_not_kept():
    data = shop({50: 1000}, {35: 1200})
    assert cl.analyze(data).decision.action == "stop"
    fixed = cl.analyze(data, value=50, spend=1000)
    assert (fixed.money.direction, fixed.decision.action) == (1, "undecided")


def test_arms_that_differed_before_the_test_decide_nothing():
    random, arm = np.random.default_rng(3), np.repeat([0, 1], 3000)
    users = pd.DataFrame(
        {
            "arm": np.where(arm, "treatment", "control"),
            "converted": random.random(6000) < 0.1 + 0.1 * arm,
            "pre_revenue": random.exponential(10 + 5 * arm),
        }
    )
    assert "differed before" in cl.analyze(users).decision.reason
    assert cl.analyze(users.drop(columns="pre_revenue")).decision.action == "keep"


def test_a_gain_must_clear_zero_by_two_thirds_of_a_converter():
    least = cl.analyze(GAIN).campaign.incremental_converters.low
    for room, action in (0.6, "undecided"), (0.7, "keep"):
        assert cl.analyze(GAIN, spend=least - room, value=1, margin=1).decision.action == action


def test_an_arm_that_does_harm_is_stopped_without_a_cost():
    data = table(*(group(*arm, 10**5) for arm in (("control", 1000), ("a", 700), ("b", 1300))))
    arms = cl.analyze(data, control_arm="control").arms
    assert [arm.decision.action for arm in arms] == ["stop", "keep"]


def test_three_huge_orders_hold_back_all_but_a_loss_that_the_spend_makes_sure():
    usual, lucky = {50: 1000}, {50: 1000, 10**5: 3}
    for data in shop(usual, lucky), shop(lucky, usual):
        assert "rests on one customer" in cl.analyze(data, spend=10, margin=1).decision.reason
        assert cl.analyze(data, spend=10**6, margin=1).decision.action == "stop"


def test_a_few_huge_orders_decide_nothing():
    result = cl.analyze(shop({50: 1000}, {50: 1000, 10**5: 1}), spend=10, margin=1)
    assert result.decision.action == "undecided"


@pytest.mark.parametrize(("spend", "action"), [(200, "keep"), (500, "undecided"), (2000, "stop")])
def test_lost_users_bind_only_what_they_could_explain(spend, action):
    """The gain of 700 is about 460 at an even split."""
    data = counts((5000, 500_000), (5450, 475_250))
    assert cl.analyze(data, spend=spend, value=1, margin=1).decision.action == action
    planned = cl.analyze(data, spend=500, value=1, margin=1, treatment_share=0.4873)
    assert planned.decision.action == "keep"


def test_lost_users_count_in_full_beside_a_small_control():
    """Of a gain of at least 1,480, the users missing from a split of 90% could explain 450."""
    data = counts((1000, 100_000), (10_500, 855_000))
    for spend, action in (900, "keep"), (1200, "undecided"):
        assert cl.analyze(data, spend=spend, value=1, margin=1).decision.action == action


def test_one_converter_holds_back_a_gain_but_not_a_sure_loss():
    data = counts((0, 2000), (230, 198_000))
    assert cl.analyze(data).rests_on_one_converter
    assert cl.analyze(data).decision.action == "undecided"
    assert cl.analyze(data, spend=10_000, value=1).decision.action == "stop"


def test_a_small_arm_with_no_converter_yet_is_not_stopped():
    """It lost its spend this time, but would pay with the one converter that chance withheld."""
    result = cl.analyze(counts((5, 2500), (0, 280)), spend=0.5, value=1)
    assert (result.money.direction, result.decision.action) == (-1, "undecided")


@pytest.fixture
def logs():
    """Everyone enters on one day, and the ad brings 80 more orders on the next."""
    users = [(f"{arm[0]}{i}", arm) for arm in ("control", "treatment") for i in range(1000)]
    entries = pd.DataFrame(users, columns=["user_id", "arm"]).assign(timestamp="2026-03-01 09:00")
    people = [f"c{i}" for i in range(20)] + [f"t{i}" for i in range(100)]
    orders = pd.DataFrame({"user_id": people, "timestamp": "2026-03-02 12:00"})
    return {"assignments": entries, "conversions": orders, "end": "2026-03-10", "value": 10}


def test_daily_looks_decide_only_on_finished_windows(logs):
    early = cl.analyze(**logs, sequential=True).decision
    assert (early.action, early.reason[:7]) == ("undecided", "So far,")
    assert cl.analyze(**logs, sequential=True, window="3d").decision.action == "keep"


def test_a_floor_under_the_return_can_keep_but_not_stop(logs):
    actions = [cl.analyze(**logs, window="3d", spend=x).decision.action for x in (100, 9000)]
    assert actions == ["keep", "undecided"]
    assert cl.analyze(**logs, spend=9000).decision.action == "stop"


def test_a_rollout_decides_for_a_stated_share():
    data = table(
        group("control", 500, 50_000, entry_day="2026-03-01"),
        group("treatment", 700, 50_000, entry_day="2026-03-01"),
        group("control", 2, 200, entry_day="2026-03-02"),
        group("treatment", 2000, 200_000, entry_day="2026-03-02"),
    )
    result = cl.analyze(data, cost_per_user=0.01, value=10, margin=1)
    assert result.decision.reason.startswith(f"Among the {result.scope.share:.1%} of treated")
    assert result.money.spend == pytest.approx(2500 * result.scope.share)


@settings(max_examples=30)
@given(any_counts(), st.sampled_from([None, 0, 50]), st.sampled_from([None, 3]))
def test_no_decision_is_bolder_than_its_interval(data, spend, value):
    result = cl.analyze(data, spend=spend, value=value, draws=256)
    figure = (result.money and result.money.profit) or result.campaign.incremental_converters
    action, reason, step = result.decision
    assert {"keep": figure.low > 0, "stop": figure.high < 0}.get(action, True)
    assert not {"withheld", "unbounded", "nan", "inf"} & set(f"{reason} {step}".split())


@pytest.mark.parametrize(
    ("users", "rate", "lift", "skew"),
    [
        ((2500, 2500), 0.002, 1, 0),
        ((2500, 2500), 0.002, 1, 1.2),
        ((2500, 22_500), 0.002, 0.5, 1.2),
        ((10_000, 10_000), 0.02, 0.2, 0),
    ],
)
@pytest.mark.parametrize(("arms", "segments", "runs"), [(1, 1, 100), (2, 1, 25), (1, 100, 3)])
def test_at_break_even_few_are_kept_or_stopped(users, rate, lift, skew, arms, segments, runs):
    random, said = np.random.default_rng(4), Counter()
    sizes = np.tile([users[0], *[users[1]] * arms], (segments, 1))
    for _ in range(runs):
        data = experiment(random, sizes, [rate, *[rate * (1 + lift)] * arms], skew)
        result = analyzed(data, skew, rate * lift * VALUE)
        said.update(x.decision.action for x in result.arms or result.segments or [result])
    most = 0.05 + 2 * np.sqrt(0.05 * 0.95 / said.total())
    assert max(said["keep"], said["stop"]) <= most * said.total()


def test_the_advised_test_usually_settles_it():
    """Lifts are drawn from the first test's posterior, and the advised test is run."""
    random, first = np.random.default_rng(5), cl.analyze(LEVEL)
    users, settled = first.next_test.users // 2, []
    assert f"{first.next_test.users:,} more users" in first.decision.next_step
    for p0, p1 in random.beta([1000.5, 1020.5], [99_000.5, 98_980.5], (250, 2)):
        again = counts(*((random.binomial(users, p), users) for p in (p0, p1)))
        settled.append(cl.analyze(again, draws=256).decision.action != "undecided")
    assert np.mean(settled) == pytest.approx(0.8, abs=0.06)


def test_daily_looks_at_the_first_test_do_not_enlarge_the_next():
    data = counts((1000, 10**5), (1060, 10**5))
    once, watched = (cl.analyze(data, sequential=x).next_test for x in (False, True))
    assert watched.score == pytest.approx(once.score, rel=0.03)


def test_the_next_test_has_days_and_a_cost():
    days = pd.date_range("2026-03-01", periods=10).astype(str)
    data = table(
        *(
            group(arm, x, 10**4, entry_day=day)
            for day in days
            for arm, x in (("A", 100), ("B", 107))
        )
    )
    test = cl.analyze(data, control_arm="A", spend=100, value=50, margin=1).next_test
    assert (test.days, test.cost) == pytest.approx((test.users / 20_000, test.users / 2000), 0.05)
    assert test.affordable


def test_a_list_that_entered_at_once_sets_no_pace_for_the_next_test():
    arms = ("control", 1000), ("treatment", 1070)
    data = table(*(group(arm, x, 10**5, entry_day="2026-03-01") for arm, x in arms))
    result = cl.analyze(data, spend=100, value=50, margin=1)
    assert result.next_test.days is None
    assert " days" not in result.decision.next_step
    assert cl.plan(from_result=result).days is None


def test_a_result_pinned_at_break_even_is_not_worth_settling():
    result = cl.analyze(counts((10**4, 10**6), (2 * 10**4, 10**6)), spend=10**4, value=1, margin=1)
    assert result.decision.next_step.startswith("No affordable test")


def test_a_long_name_does_not_drown_the_advice():
    data = table(
        *(
            group(arm, x, 10_000, place=name)
            for name, treated in (("a" * 3000 + "z", 300), ("b", 100))
            for arm, x in (("control", 100), ("treatment", treated))
        )
    )
    result = cl.analyze(data, by="place", spend=2000, value=20, margin=0.5)
    assert "az': that would earn" in result.decision.next_step
    assert "a" * 160 not in result.to_markdown()


def test_a_loss_that_rests_on_the_spend_of_dropped_users_is_undecided():
    """In each of four countries, 400 extra converters bring 8,000."""
    rows = [("control", 1000), ("treatment", 1400)]
    data = pd.DataFrame(
        [(country, arm, 10**5, converters) for country in "ABCD" for arm, converters in rows],
        columns=["country", "arm", "users", "converters"],
    )

    def decision(**cost):
        return cl.analyze(data, where="country=A", value=20, margin=1, **cost).decision

    doubted = decision(spend=4 * 4000)
    assert (doubted.action, "the 25.0% of treated users" in doubted.reason) == ("undecided", True)
    assert decision(spend=4 * 12_000).action == "stop"
    assert decision(spend=4000).action == "keep"
    assert decision(cost_per_user=0.16).action == "stop"


@pytest.mark.parametrize("cut_by", ["end", "export"])
def test_a_loss_that_rests_on_days_with_no_conversions_is_no_stop(cut_by):
    """On each of 20 days every user sees an ad, and 50 treated users pay 10 because of it."""
    days = pd.date_range("2026-03-02", periods=20)
    users = pd.DataFrame({"user_id": range(1, 4001), "arm": ["control", "treatment"] * 2000})
    ads = users.merge(pd.DataFrame({"timestamp": days + pd.Timedelta("1h")}), how="cross")
    buyers = np.r_[np.arange(1, 4001, 4), np.arange(2, 4001, 2)]
    orders = pd.DataFrame({"user_id": buyers, "value": 10})
    orders["timestamp"] = days[np.arange(3000) % 20] + pd.Timedelta("2h")

    def decision(spend, counted):
        end = days[0] + pd.Timedelta(days=counted)
        cut = {"end": end} if cut_by == "end" else {"conversions": orders[orders.timestamp < end]}
        logs = {"impressions": ads, "conversions": orders} | cut
        return cl.analyze(**logs, spend=spend, margin=1).decision

    # The ads bring 10,000 in all, and a quarter of it in the first five days.
    assert decision(6000, counted=20).action == "keep"
    doubted = decision(6000, counted=5)
    assert (doubted.action, "no conversions were counted" in doubted.reason) == ("undecided", True)
    assert decision(30_000, counted=5).action == "stop"
