"""Revenue as an outcome, and several metrics."""

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from benchmarks import customers
from benchmarks.worlds import shares

USERS = 20_000


def baskets(growth=0.0, lift=0.0, sigma=0.5):
    """Both arms have the same buyers, but for the treated arm's extra and larger baskets."""
    values = np.random.default_rng(0).lognormal(3.5, sigma, round(600 * (1 + lift)))
    arms = values[:600], values * (1 + growth)
    revenue = np.concatenate([np.pad(arm, (0, USERS - len(arm))) for arm in arms])
    return pd.DataFrame({"arm": np.repeat(["control", "treatment"], USERS), "revenue": revenue})


def test_arm_and_revenue_are_enough_and_agree_with_welch():
    frame = baskets(growth=0.4)
    result, arms = cl.analyze(frame), frame.groupby("arm").revenue
    found, (before, after) = result.revenue, arms.mean()
    reach = 1.645 * np.sqrt((arms.var() / USERS).sum())
    assert found.effect.median == pytest.approx(after - before)
    assert found.effect.high - found.effect.low == pytest.approx(2 * reach, rel=0.02)
    assert found.lift.median == pytest.approx(0.4)
    assert found.incremental == pytest.approx([x * USERS for x in found.effect])
    assert result.campaign.direction == 0
    assert result.verdict.startswith("The campaign raised revenue")


@pytest.mark.parametrize("scale", [0.003, 1, 37])
def test_capped_revenue_is_exact_at_a_cap_near_the_98th_percentile(scale):
    frame = baskets(growth=0.1, sigma=1.5).eval("revenue = revenue * @scale")
    capped = cl.analyze(frame).revenue.capped
    before, after = frame.revenue.clip(upper=capped.cap).groupby(frame.arm).mean()
    assert capped.effect.median == pytest.approx(after - before)
    assert 0.7 < capped.cap / frame.revenue[frame.revenue > 0].quantile(0.98) < 1.4


def test_equal_orders_are_not_cut_by_the_cap():
    frame = baskets(lift=0.2)
    found = cl.analyze(frame.assign(revenue=(frame.revenue > 0) * 41.5)).revenue
    assert (found.capped.cap, found.capped.effect) == (50, found.effect)


def test_a_huge_customer_does_not_hide_larger_baskets():
    frame = baskets(growth=0.5)
    frame.loc[USERS, "revenue"] = 100_000
    result = cl.analyze(frame)
    assert result.revenue.effect.low < 0 < result.revenue.capped.effect.low
    assert (
        f"raised revenue: counting each user up to {result.revenue.capped.cap:.0f}"
        in result.verdict
    )


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"growth": 0.06, "sigma": 0.1}, "Converters spent 6.0% more each"),
        ({"growth": -0.5, "lift": 0.3}, "Yet revenue fell"),
        ({}, "Inconclusive"),
    ],
)
def test_the_verdict_tells_what_baskets_did(options, said):
    verdict = cl.analyze(baskets(**options)).verdict
    assert said in verdict
    assert options == {} or "Inconclusive" not in verdict


def test_lost_users_do_not_pass_for_more_revenue():
    frame = pd.concat([baskets(growth=0.01, sigma=0.01)] * 3)
    assert cl.analyze(frame.iloc[:-3000]).revenue.direction == 0


def test_a_second_try_adds_few_false_gains():
    assert shares(customers.baskets, 100, users=3000)["any gain"] < 0.12


def funnel():
    luck = np.random.default_rng(0).random(USERS)
    arm = np.arange(USERS) % 2
    steps = {"bought": 0.02, "cart": 0.1 + 0.03 * arm, "visit": 0.3 + 0.1 * arm, "never": 0}
    frame = pd.DataFrame({name: luck < rate for name, rate in steps.items()})
    return frame.assign(arm=np.array(["control", "treatment"])[arm])


def test_the_first_metric_decides_and_the_others_share_one_error_rate():
    result = cl.analyze(funnel(), converted=["bought", "cart", "visit"])
    first, cart, _ = result.metrics
    assert (first.name, first.campaign) == ("bought", result.campaign)
    assert result.verdict == cl.analyze(funnel(), converted="bought").verdict
    alone = cl.analyze(funnel(), converted="cart", level=0.9**0.5)
    assert (cart.counts, cart.campaign.lift) == (alone.counts, alone.campaign.lift)
    assert "secondary" in str(result)


def test_a_metric_that_never_occurs_is_refused():
    with pytest.raises(cl.InputError, match="'never'"):
        cl.analyze(funnel(), converted=["bought", "never"])


@pytest.mark.parametrize(("errors", "named"), [(2.75, False), (2.85, True)])
def test_baskets_are_a_third_try_with_a_twentieth_of_the_error_rate(errors, named):
    """The normal limit for a two-sided 0.5% is 2.81."""
    orders = np.repeat([0, 40, 60], [3600, 200, 200])
    more = (orders > 0) * errors * 10 * np.sqrt(2 / 400)
    users = {
        "arm": np.repeat(["control", "treatment"], 4000),
        "revenue": np.r_[orders, orders + more],
    }
    assert bool(cl.analyze(pd.DataFrame(users)).revenue.per_converter_change) == named
    watched = cl.analyze(pd.DataFrame(users), sequential=True).revenue
    assert watched.per_converter_change is None  # daily looks ask for more
    assert watched.lift.median == pytest.approx(more.sum() / orders.sum())
