"""Adjustment for behaviour before entry."""

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from benchmarks import customers
from benchmarks.worlds import shares
from tests.lift.builders import status


def shoppers(users=3000, seed=0, lift=0.3):
    rng = np.random.default_rng(seed)
    before, revenue = customers.shop(rng, users, spread=0.6, rate=0.6, history=30)
    arm, seen, _ = customers.holdout(rng, revenue, lift=lift)
    arms = np.array(["control", "treatment"])[arm]
    return pd.DataFrame({"arm": arms, "converted": seen > 0, "revenue": seen, "past": before})


def two_kinds():
    """The treated happen to hold more of the loyal, and the ad does nothing."""
    rows = [
        {"arm": arm, "converted_before": loyal, "converted": did, "users": round(n * share)}
        for arm, sizes in (("control", (9000, 1000)), ("treatment", (8900, 1100)))
        for loyal, n, rate in zip((0, 1), sizes, (0.01, 0.8), strict=True)
        for did, share in ((1, rate), (0, 1 - rate))
    ]
    return pd.DataFrame(rows)


def test_two_kinds_of_user_give_the_post_stratified_answer():
    result = cl.analyze(two_kinds(), treatment_share=0.5)
    rate = 0.895 * 0.01 + 0.105 * 0.8
    left = 0.895 * 0.01 * 0.99 + 0.105 * 0.8 * 0.2
    effect, found = result.campaign.effect, result.adjustment
    assert effect.median == pytest.approx(0, abs=2e-5)
    assert effect.high - effect.low == pytest.approx(3.29 * np.sqrt(2 * left / 1e4), rel=0.02)
    assert result.rates.control.median == pytest.approx(rate, rel=0.002)
    assert found.variance_ratio == pytest.approx(left / (rate * (1 - rate)), rel=0.02)
    assert found.by == "converted_before"
    assert found.unadjusted.campaign.direction == 1
    assert f"worth {1 / found.variance_ratio - 1:.0%} more users" in str(result)


def test_no_adjust_gives_the_unadjusted_answer(command, tmp_path):
    shoppers().rename(columns={"past": "revenue_before"}).to_csv(path := tmp_path / "users.csv")
    result, plain = (
        command("analyze", path, "--json").json,
        command("analyze", path, "--no-adjust", "--json").json,
    )
    assert plain["adjustment"] is None
    assert result["adjustment"]["unadjusted"] == {
        key: plain[key] for key in ("campaign", "revenue")
    }
    assert result["adjustment"]["revenue_variance_ratio"] < 0.8


def test_a_saved_table_and_a_saved_result_give_the_same(tmp_path):
    cl.write_counts(counts := cl.read_users(shoppers(), covariate="past"), tmp_path / "counts.csv")
    result, again = cl.analyze(counts), cl.analyze(tmp_path / "counts.csv")
    assert again.revenue.capped.effect == pytest.approx(result.revenue.capped.effect)
    assert again.campaign.lift == pytest.approx(result.campaign.lift)
    result.save(tmp_path / "result.json")
    assert cl.load(tmp_path / "result.json").to_dict() == result.to_dict()


@pytest.mark.parametrize(
    "options",
    [
        {"users": 220, "split": 0.9, "lift": 0},
        {"users": 600, "split": np.repeat([0.1, 0.5, 0.9], 2), "covariate": "centred"},
    ],
)
def test_intervals_cover_and_claim_no_gain_from_nothing(options):
    found = shares(customers.adjusted, 80, **options)  # three standard errors are 10 points
    assert min(found["the lift"], found["revenue"], found["capped revenue"]) > 0.8
    assert options.get("lift") != 0 or found["revenue gain"] < 0.12


@pytest.mark.parametrize("covariate", ["history", "negative"])
def test_a_shop_with_huge_customers_gains_much(covariate):
    found = shares(customers.adjusted, 30, covariate=covariate, rate=1, history=20)
    assert found["revenue error"] < 0.6 * found["revenue error, unadjusted"]
    assert found["revenue width"] < 0.8


def test_a_useless_covariate_costs_nothing():
    found = shares(customers.adjusted, 30, users=220, covariate="useless")
    assert max(found["revenue width"], found["converters width"]) < 1.03


def test_a_covariate_within_one_band_does_as_well_as_regression():
    rng = np.random.default_rng(0)
    score, arm = rng.normal(95, 6, 4000), rng.integers(2, size=4000)
    revenue = 3 * score + 2 * arm + rng.normal(0, 10, 4000)
    found = cl.analyze(customers.counts_of(arm, score, revenue)).revenue.effect
    slopes = np.linalg.lstsq(np.column_stack([arm, score, np.ones(4000)]), revenue)[0]
    assert found.median == pytest.approx(slopes[0], abs=0.03)
    assert found.high - found.low == pytest.approx(3.29 * 10 * np.sqrt(4 / 4000), rel=0.06)


def test_arms_segments_money_days_and_clickers_follow_the_adjustment():
    rng, frame = np.random.default_rng(1), shoppers(9000)
    treated = frame.arm == "treatment"
    frame = frame.assign(
        arm=frame.arm.where(~treated, rng.choice(["a", "b"], 9000)),
        clicked=treated & (rng.random(9000) < 0.5),
        device=rng.choice(["phone", "desk"], 9000),
        entry_day=np.datetime64("2026-03-02") + rng.integers(4, size=9000),
    )
    counts = cl.read_users(frame, covariate="past", by="device")
    result, plain = (cl.analyze(counts, spend=100, adjust=on, draws=2048) for on in (True, False))

    def widths(one):
        found = [one.arms[0].campaign.effect, one.segments[1].raw.effect, one.daily[1].effect]
        found += [one.money.profit, one.arms[1].money.profit, one.segments[0].money.profit]
        return np.array([x.high - x.low for x in found])

    assert (widths(result) < 0.96 * widths(plain)).all()
    assert result.money.incremental_revenue == pytest.approx(result.revenue.incremental)
    assert result.money.spend == pytest.approx(plain.money.spend)
    assert (result.naive, result.counts) == (plain.naive, plain.counts)
    most = result.clickers.no_harm_incremental_converters_range.high
    assert most == pytest.approx(result.campaign.incremental_converters.high, rel=0.02)


BAD = {
    "empty for 70%": lambda f: f.past.where(np.arange(len(f)) % 10 < 3),
    "the outcome itself": lambda f: f.revenue * 1.2,
    "outcome itself": lambda f: f.converted * 1.0,
    "or was measured after": lambda f: f.past + f.revenue,
    "measured after it": lambda f: f.past.where(f.past > 0, np.where(f.converted, 0, np.nan)),
    "the same for every user": lambda f: 7.0,
    "arms differ on": lambda f: f.past * np.where(f.arm == "control", 1, 2),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_covariate_is_refused_if_named_and_passed_over_if_only_found(message):
    frame = shoppers(6000)
    frame.loc[::4, "past"] = 0
    frame = frame.assign(spend_before=BAD[message](frame)).drop(columns="past")
    with pytest.raises(cl.InputError, match=message):
        cl.analyze(frame, covariate="spend_before")
    result = cl.analyze(frame, draws=1024)
    assert result.adjustment is None
    assert result.campaign == cl.analyze(frame, adjust=False, draws=1024).campaign
    if message == "arms differ on":
        assert status(result, "covariate") == "warn"
        assert "differed before entry" in result.verdict


def test_a_covariate_of_text_is_refused():
    with pytest.raises(cl.InputError, match="tier"):
        cl.analyze(shoppers(200).assign(tier="gold"), covariate="tier")


def test_simulated_customers_are_alike_in_both_forms_and_worth_adjusting_for(tmp_path):
    options = {"users": 20_000, "conversion_rate": 0.05, "customers": 0.3, "value": 40}
    cl.simulate("users", output=tmp_path / "users.csv", **options)
    cl.simulate("logs", output=tmp_path / "logs", **options)
    frame = pd.read_csv(tmp_path / "users.csv")
    past = (frame.revenue_before > 0).groupby(frame.arm).mean()
    assert past.tolist() == pytest.approx([0.3, 0.3], abs=0.014)
    logs = {name: tmp_path / f"logs/{name}.csv" for name in ("impressions", "conversions")}
    ratios = [x.adjustment.variance_ratio for x in (cl.analyze(frame), cl.analyze(**logs))]
    assert ratios[0] == pytest.approx(ratios[1], abs=0.01)
    assert ratios[0] < 0.8
    with pytest.raises(cl.InputError, match="'users' or 'logs'"):
        cl.simulate(customers=0.3)


def test_calibration_shows_what_customers_with_a_past_gain():
    study = cl.calibrate(
        users=20_000, conversion_rate=0.05, customers=0.3, world="no-effect", experiments=100
    )
    scores = {score.method: score for score in study.worlds[0].methods}
    assert scores["campaign"].width < 0.9 * scores["unadjusted"].width
    assert min(scores["campaign"].coverage, scores["range"].coverage) > 0.81
    assert "Campaign, unadjusted" in str(study)


def test_the_unit_of_money_does_not_matter(tmp_path):
    rng = np.random.default_rng(3)
    before, revenue = customers.shop(rng, 8000)
    arm, seen, _ = customers.holdout(rng, revenue)

    def counts(rate):
        return cl.read_users({"arm": arm, "revenue": seen * rate, "pre_revenue": before * rate})

    def figures(source, rate=1):
        found = cl.analyze(source).revenue
        return np.r_[found.effect, found.capped.effect, found.capped.cap] / rate

    dollars = figures(usual := counts(1))
    for rate in 100, 1e-4:
        assert figures(counts(rate), rate) == pytest.approx(dollars, rel=1e-6)
    near = pytest.approx(dollars[:3], abs=0.05 * (dollars[2] - dollars[1]))
    assert figures(counts(1.37), 1.37)[:3] == near
    # Counts may have been saved with bands that are powers of two.
    cl.write_counts(usual, tmp_path / "counts.csv")
    saved = pd.read_csv(tmp_path / "counts.csv")
    saved.loc[saved.covariate_band > 0, "covariate_band"] = 2 ** (
        np.log2(saved.covariate_band[saved.covariate_band > 0]) // 1
    )
    assert figures(saved)[:3] == near
