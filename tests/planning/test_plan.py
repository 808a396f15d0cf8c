import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clicklift as cl
from clicklift.stats.campaign import prob_higher
from clicklift.stats.experiments import Experiments

CAMPAIGN_2 = {"conversion_rate": 8.4e-5, "lift": 0.1}


def simulated_counts(plan, tests):
    rng, rate = np.random.default_rng(1), plan.conversion_rate
    treated = rng.binomial(plan.users, plan.treatment_share, tests)
    control = plan.users - treated
    return Experiments.of(
        (rng.binomial(control, rate), control),
        (rng.binomial(treated, rate * (1 + plan.lift)), treated),
    )


@pytest.mark.parametrize("share", [0.5, 0.8, 0.95])
@pytest.mark.parametrize(
    ("rate", "lift"),
    [(1e-5, 0.1), (1e-5, 3), (1e-5, 10), (1e-3, 1), (0.2, 0.05), (0.2, 1), (0.01, -0.5)],
)
def test_tests_of_the_planned_size_detect_the_lift_80_percent_of_the_time(rate, lift, share):
    plan = cl.plan(conversion_rate=rate, lift=lift, treatment_share=share)
    counts = simulated_counts(plan, 4_000)
    positive = prob_higher(counts.p1, counts.p0)
    # Three points is more than four standard errors.
    assert np.mean(positive > 0.95 if lift > 0 else positive < 0.05) == pytest.approx(0.8, abs=0.03)


def test_power_is_that_of_analyze_itself():
    plan = cl.plan(conversion_rate=1e-4, lift=4, users=60_000, treatment_share=0.8)
    rng = np.random.default_rng(2)
    pairs = rng.binomial([12_000, 48_000], [1e-4, 5e-4], (3_000, 2))
    outcomes, times = np.unique(pairs, axis=0, return_counts=True)
    detected = [
        cl.analyze(
            cl.Counts(
                control_users=12_000,
                control_converters=control,
                treatment_users=48_000,
                treatment_converters=treated,
            )
        ).campaign.effect.low
        > 0
        for control, treated in outcomes
    ]
    assert np.average(detected, weights=times) == pytest.approx(plan.power, abs=0.03)


def test_many_events_need_the_textbook_number_of_users(command):
    found = command("plan", "--conversion-rate", 8.4e-5, "--lift", 0.1, "--json").json
    textbook = 2 * (1.644854 + 0.841621) ** 2 * (8.4e-5 + 9.24e-5) / 8.4e-6**2
    assert found["users"] == pytest.approx(textbook, rel=0.002)
    assert (found["schema"], found["lift"], found["checks"]) == (1, 0.1, [])
    assert found["power"] == pytest.approx(0.8, abs=0.001)


@given(st.floats(1e-6, 0.1), st.floats(0.02, 0.3), st.floats(0.05, 0.95), st.floats(0.5, 0.95))
def test_any_two_give_back_the_third(rate, lift, share, power):
    design = {"conversion_rate": rate, "treatment_share": share}
    users = cl.plan(**design, lift=lift, power=power).users
    assert power <= cl.plan(**design, lift=lift, users=users).power < power + 0.01
    assert cl.plan(**design, users=users, power=power).lift == pytest.approx(lift, rel=0.02)


def test_days_and_cost():
    size = {"users": 1_000_000, "treatment_share": 0.9, "daily_users": 30_000}
    plan = cl.plan(**CAMPAIGN_2, **size, cpm=4, frequency=3)
    assert plan.days == 34
    assert plan.cost == pytest.approx((10_800, 1_200, 12_000, 3))
    letters = cl.plan(**CAMPAIGN_2, **size, cost_per_user=0.5)
    assert (letters.cost.total, "Placebo" in str(letters)) == (450_000, False)
    assert cl.plan(**CAMPAIGN_2, days=28, daily_users=1_000).users == 28_000


def test_an_underpowered_plan_says_what_it_needs():
    (check,) = cl.plan(**CAMPAIGN_2, users=1_000_000).checks
    assert check.status == "warn"
    assert f"{cl.plan(**CAMPAIGN_2).users:,} users" in check.message


def test_no_size_answers_the_clicker_question_at_usual_click_rates():
    plan = cl.plan(**CAMPAIGN_2, users=23_000_000, click_rate=8.6e-4)
    with_ad = 1.1 * 10 * 8.4e-5 / (1 + 9 * 8.6e-4)
    assert plan.clickers.clicker_converters == pytest.approx(11_500_000 * 8.6e-4 * with_ad)
    assert plan.clickers.narrowest_range == pytest.approx((0, with_ad))
    assert "No size of test can show" in str(plan)


@pytest.mark.parametrize(
    ("rates", "answerable"),
    [
        ({"lift": 0.1, "click_rate": 0.01, "baseline_ratio": 10}, False),
        ({"lift": 0.6, "click_rate": 0.2, "baseline_ratio": 50}, True),
        ({"lift": -0.1, "click_rate": 0.01, "baseline_ratio": 10}, False),
    ],
)
def test_the_clicker_outlook_is_what_analyze_gives_for_a_huge_test(rates, answerable):
    huge = {"conversion_rate": 0.002, "users": 10**13, **rates}
    outlook, found = cl.plan(**huge).clickers, cl.analyze(cl.simulate(**huge).counts).clickers
    ends = found.no_harm_effect_range if rates["lift"] > 0 else found.effect_range
    assert outlook.narrowest_range == pytest.approx(ends, rel=0.002)
    assert outlook.effect_range == pytest.approx(found.effect_range, rel=0.002)
    assert outlook.answerable is answerable


@pytest.mark.parametrize(
    "flags",
    [
        "--conversion-rate 0.2 --lift 0.5 --click-rate 0.05",
        "--conversion-rate 0.5 --lift 1 --click-rate 0.5",
        "--conversion-rate 0.01 --lift -1 --click-rate 0.01",
        "--conversion-rate 1e-9 --users 2 --lift 0.1 --click-rate 1e-9",
        "--conversion-rate 1e-300 --users 1e13 --lift 1e-300",
        "--conversion-rate 0.999 --users 1e13",
    ],
)
def test_extreme_plans_give_a_report(command, tmp_path, flags):
    finished = command("plan", *flags.split(), "--json", "-o", tmp_path / "plan.html")
    assert 0 <= finished.json["power"] <= 1
    assert "<svg" in (tmp_path / "plan.html").read_text("utf-8")


def test_the_chart_passes_through_the_plan():
    plan = cl.plan(**CAMPAIGN_2, users=5_000_000)
    chart = plan.document().sections[0].charts[0]()
    (curve,) = chart.curves
    assert curve.y[curve.x == plan.users] == plan.power
    assert curve.y[0] < 0.1 < 0.99 < curve.y[-1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("0.6 --lift 1", "from 0.6 to 1.2"),
        ("0.1 --lift -2", "from 0.1 to -0.1"),
        ("0.1 --lift 0", "no test can detect no change"),
        ("0.1 --lift 0.1 --users 100 --power 0.8", "any two decide the third"),
        ("0.1", "Give lift to find the users"),
        ("0.1 --power 0.9", "Give lift to find the users"),
        ("0 --lift 0.1", "between 0 and 1"),
        ("0.1 --lift 0.1 --power 80", "as 0.9 for 90%"),
        ("0.1 --lift 0.1 --power 0.05", "by chance alone"),
        ("0.1 --lift 0.1 --treatment-share 1", "between 0 and 1"),
        ("1e-9 --lift 1e-3", "more than 10,000,000,000,000 users"),
        ("0.9 --users 10", "even if every treated user converts"),
        ("0.1 --users 100 --days 7 --daily-users 10", "Leave one out"),
        ("0.1 --lift 0.1 --frequency 3", "without cpm"),
        ("0.1 --lift 0.1 --cpm -1", "at least 0"),
        ("0.1 --lift 0.1 --click-rate 0.01 --baseline-ratio 50", "baseline_ratio (now 50)"),
    ],
)
def test_an_impossible_plan_says_why(command, flags, message):
    finished = command("plan", "--conversion-rate", *flags.split())
    assert finished.status == 2
    assert message in finished.err


@pytest.mark.parametrize(
    ("rate", "lift", "share"), [(8.4e-5, 0.1, 0.5), (0.3, -0.2, 0.9), (0.001, 3, 0.5)]
)
def test_the_power_chart_follows_the_exact_power(rate, lift, share):
    options = {"conversion_rate": rate, "lift": lift, "treatment_share": share}
    [chart] = cl.plan(**options).document().charts()
    [curve] = chart.curves
    for users, drawn in zip(curve.x[::8], curve.y[::8], strict=True):
        assert drawn == pytest.approx(cl.plan(users=round(users), **options).power, abs=0.03)
