"""Plans with daily looks, with adjustment, and from an earlier result."""

import numpy as np
import pytest

import clicklift as cl
from clicklift.stats.planned import boundaries
from tests.lift.builders import counts

UNDECIDED = counts((1000, 10**5), (1040, 10**5))
MONEY = {"spend": 500, "value": 50, "margin": 0.4, "currency": "EUR"}


@pytest.mark.parametrize(("rate", "lift", "days"), [(0.01, 0.1, 28), (0.001, 0.5, 7)])
def test_daily_looks_find_the_lift_as_often_as_planned(rate, lift, days):
    plan = cl.plan(conversion_rate=rate, lift=lift, sequential=True, days=days)
    assert 1.03 < plan.users / cl.plan(conversion_rate=rate, lift=lift).users < 1.12
    daily = np.random.default_rng(1).binomial(
        plan.users // (2 * days), [[[rate]], [[rate * (1 + lift)]]], (2, 6000, days)
    )
    control, treated = daily.cumsum(axis=2)
    z = (treated - control) / np.sqrt(np.maximum(treated + control, 1) * (1 - rate))
    elapsed = np.arange(1, days + 1) / days
    found = (z > boundaries(elapsed, elapsed, 0.9)).any(axis=1)
    assert found.mean() == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(("window", "planned"), [(None, 35), ("14d", 42), ("36 hours", 30)])
def test_the_planned_end_leaves_the_last_users_time_to_convert(window, planned):
    plan = cl.plan(conversion_rate=0.01, lift=0.1, sequential=True, days=28, window=window)
    assert (plan.days, plan.planned_days) == (28, planned)
    assert f"--planned-days {planned}" in " ".join(str(plan).split())


def test_adjustment_saves_its_share_of_the_users():
    options = {"conversion_rate": 0.01, "lift": 0.1}
    plan = cl.plan(**options, variance_ratio=0.6)
    assert plan.users == pytest.approx(0.6 * cl.plan(**options).users, rel=0.002)
    assert plan.control_converters == pytest.approx(plan.users * 0.005)


def test_a_plan_from_a_result_agrees_with_its_advice(tmp_path, command):
    result = cl.analyze(UNDECIDED, **MONEY)
    result.save(tmp_path / "result.json")
    done = command("plan", "--from", tmp_path / "result.json", "-o", tmp_path / "plan.json")
    plan, advice = cl.load(tmp_path / "plan.json"), result.next_test
    assert (plan.users, plan.settlement.planned.cost) == (advice.users, advice.cost)
    assert f"{advice.cost:,.0f} EUR" in done.out.splitlines()[0]
    assert cl.plan(from_result=result).settlement == plan.settlement


@pytest.mark.parametrize("options", [{"users": 400_000}, {"power": 0.7, "treatment_share": 0.8}])
def test_the_chance_of_settling_is_over_the_posterior(options):
    plan = cl.plan(from_result=cl.analyze(UNDECIDED, **MONEY), **options)
    random, sizes = np.random.default_rng(2), np.array([plan.control_users, plan.treatment_users])
    rates = random.binomial(sizes, random.beta([1000, 1040], [99_000, 98_960], (8000, 2))) / sizes
    profit = (rates[:, 1] - rates[:, 0]) * 20 - 500 / 10**5
    z = profit / (20 * np.sqrt((rates * (1 - rates) / sizes).sum(axis=1)))
    found = plan.settlement.planned
    assert (found.chance, found.prob_keep) == pytest.approx(
        (np.mean(abs(z) > 1.645), np.mean(z > 1.645)), abs=0.02
    )


def test_with_a_lift_the_result_only_lends_its_rate_and_split():
    plan = cl.plan(from_result=cl.analyze(counts((100, 10**4), (2000, 9 * 10**4))), lift=0.2)
    usual = cl.plan(conversion_rate=0.01, treatment_share=0.9, lift=0.2)
    assert (plan.users, plan.settlement) == (pytest.approx(usual.users, rel=0.01), None)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"from_result": cl.analyze(UNDECIDED, spend=10**6, value=1)}, "is 'stop'"),
        ({"from_result": cl.analyze(UNDECIDED, treatment_share=0.9)}, "failed a check"),
        ({"from_result": cl.plan(conversion_rate=0.1, lift=1)}, "not a result of analyze"),
        ({"from_result": "no-such.json"}, "Cannot read"),
        ({"lift": 0.1}, "--conversion-rate"),
        ({"conversion_rate": 0.1, "lift": 1, "sequential": True}, "needs --days"),
        ({"conversion_rate": 0.1, "lift": 1, "window": "7d"}, "without sequential"),
        ({"conversion_rate": 0.1, "lift": 1, "variance_ratio": 70}, "at most 1"),
    ],
)
def test_what_no_plan_can_rest_on_is_refused(options, words):
    with pytest.raises(cl.InputError, match=words):
        cl.plan(**options)


def test_the_other_sizes_settle_it_with_the_chances_that_they_were_made_for():
    others = cl.plan(from_result=cl.analyze(cl.example("campaign-2"))).settlement.others
    assert [size.chance for size in others] == pytest.approx([0.5, 0.65, 0.8, 0.9], abs=0.01)
