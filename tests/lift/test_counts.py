"""Small inputs that are easy to get wrong, and properties that hold for any counts."""

import json
import re
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clicklift as cl
from clicklift.stats.splits import split_p_value
from tests.lift.builders import any_counts, counts, status

ASSUMPTIONS = "no-harm", "positive-selection", "click-only", "equal-lift"
HARMFUL = counts((1300, 11_432_456), (1022, 11_339_470), (8, 9807))


@pytest.mark.parametrize(
    ("control", "treatment", "prob_positive"),
    [((0, 1000), (10, 1000), 0.99984), ((1, 10), (4, 5), 0.99687), ((0, 100), (0, 1000), 0.1952)],
)
def test_known_probabilities(control, treatment, prob_positive):
    result = cl.analyze(counts(control, treatment))
    assert result.campaign.prob_positive == pytest.approx(prob_positive, abs=2e-5)
    assert -1 <= result.campaign.lift.low < result.campaign.lift.high < np.inf


def test_the_prior_alone_gives_no_verdict_and_contradicts_nothing():
    nothing = cl.analyze(counts((0, 100), (0, 10**9), (0, 50)), assume="no-harm")
    assert nothing.verdict.startswith("No conversions yet")
    assert status(nothing, "assumption") == "pass"
    assert cl.analyze(counts((0, 10), (10, 10**6))).verdict.startswith("Inconclusive")


def test_probability_and_interval_agree_at_the_edge():
    campaign = cl.example("campaign-1")
    edge = 2 * cl.analyze(campaign).campaign.prob_positive - 1
    for seed in range(5):
        assert cl.analyze(campaign, level=edge - 1e-6, seed=seed).campaign.lift.low > 0
        assert cl.analyze(campaign, level=edge + 1e-6, seed=seed).campaign.lift.low <= 0


def test_sample_ratio():
    unequal = counts((5, 500), (95, 9500))
    assert status(cl.analyze(unequal), "sample_ratio") == "not_checked"
    assert status(cl.analyze(unequal, treatment_share=0.95), "sample_ratio") == "pass"
    wrong = cl.analyze(unequal, treatment_share=0.9)
    assert status(wrong, "sample_ratio") == "fail"
    assert wrong.verdict.startswith("Do not rely")
    assert split_p_value(2, 0, 0.5) == pytest.approx(0.5)


def test_an_empty_arm_is_refused():
    with pytest.raises(cl.InputError, match="control arm has no users"):
        cl.analyze(counts((0, 0), (1, 2)))


def test_counts_may_be_any_whole_numbers():
    assert counts((Decimal(2), 10.0), (np.int32(2), np.uint64(10))) == counts((2, 10), (2, 10))


@pytest.mark.parametrize(
    ("arms", "named"),
    [
        (((2.5, 10), (1, 10)), "2.5"),
        (((1979, 243), (1, 10)), "1,979"),
        (((-1, 10), (1, 10)), "-1"),
        (((1, 10), (float("nan"), 10)), "nan"),
        (((1, 10), (1, 10), (2, 5)), "clicker_converters is 2"),
        (((1, 10), (9, 10), (1, 5)), "8 converters among 5 non-clickers"),
    ],
)
def test_impossible_counts_are_refused(arms, named):
    with pytest.raises(cl.InputError, match=named):
        counts(*arms)


def test_a_harmful_campaign_withholds_what_assumes_no_harm():
    default, assumed = cl.analyze(HARMFUL), cl.analyze(HARMFUL, assume="no-harm")
    assert (status(default, "no_harm"), status(assumed, "assumption")) == ("warn", "fail")
    assert assumed.model is None
    assert default.clickers.no_harm_effect_range is None
    assert default.clickers.effect_range.low < 0 < default.clickers.effect_range.high
    assert assumed.campaign == default.campaign
    assert assumed.verdict.startswith("The campaign lowered conversions")


def test_a_doubted_assumption_warns():
    result = cl.analyze(counts((1130, 11_432_456), (1022, 11_339_470), (8, 9807)), assume="no-harm")
    assert status(result, "assumption") == "warn"
    assert result.model.non_clickers.effect.low > 0


def test_a_prior_that_leaves_no_room_withholds_the_model():
    result = cl.analyze(
        counts((0, 2), (35, 319_091), (23, 24)), assume="equal-lift", prior=(50, 50)
    )
    assert (result.model, status(result, "sampler")) == (None, "fail")


def test_attribution_is_the_lift_seen_from_the_treated_arm():
    campaign = cl.analyze(counts((500, 10**6), (100, 10**6))).campaign
    assert campaign.attribution == pytest.approx([x / (1 + x) for x in campaign.lift])


def test_no_converting_clicker_gives_no_claim_for_clickers():
    result = cl.analyze(counts((100, 10**6), (105, 10**6), (0, 20)), baseline_ratio=2)
    assert (result.clickers.break_even_ratio, result.model.prob_clickers_gain_more) == (None, None)


def test_a_prior_that_outweighs_the_clickers_warns():
    assert status(cl.analyze(cl.example("campaign-2"), prior=(10, 100_000)), "prior") == "warn"


def test_a_prior_may_be_named():
    assert (
        cl.analyze(HARMFUL, prior="Uniform").campaign == cl.analyze(HARMFUL, prior=(1, 1)).campaign
    )


def test_one_clicker_does_not_contradict_click_only():
    result = cl.analyze(counts((10**5, 10**6), (10**5, 10**6), (0, 1)), assume="click-only")
    assert status(result, "assumption") == "pass"


def test_a_stated_ratio_matches_its_closed_form():
    large = counts((6 * 10**8, 10**10), (14 * 10**8, 10**10), (10**9, 2 * 10**9))
    model = cl.analyze(large, baseline_ratio=2).model
    assert model.clickers.effect.median == pytest.approx(0.5 - 0.1, abs=1e-4)
    assert model.non_clickers.effect.median == pytest.approx(0, abs=1e-4)
    assert model.prob_clickers_gain_more > 0.999
    equal = cl.analyze(large, assume="equal-lift").model
    assert equal.clickers.lift.median == pytest.approx(14 / 6 - 1, abs=1e-3)
    assert equal.prob_clickers_gain_more is None


def test_an_interval_of_ratios_holds_each_ratio_in_it():
    campaign = cl.example("campaign-2")
    found = cl.analyze(campaign, baseline_ratio="2..8").to_dict()["model"]["clickers"]["effect"]
    assert found["median"] is None
    for ratio in 2, 5, 8:
        _, low, high = cl.analyze(campaign, baseline_ratio=ratio).model.clickers.effect
        assert found["low"] - 1e-5 <= low < high <= found["high"] + 1e-5


def test_other_priors_are_what_those_priors_give():
    campaign = cl.example("campaign-2")
    for other in cl.analyze(campaign, assume="no-harm").model.other_priors:
        rerun = cl.analyze(campaign, assume="no-harm", prior=other.prior).model.clickers.effect
        assert other.clicker_effect == pytest.approx(rerun, abs=0.03 * (rerun.high - rerun.low))


@pytest.mark.parametrize("options", [{}, {"assume": "no-harm"}])
def test_draws_give_the_reported_interval(options):
    result = cl.analyze(cl.example("campaign-2"), draws=10_000, **options)
    name, reported = (
        ("clicker_effect", result.model.clickers) if options else ("effect", result.campaign)
    )
    draws = result.draws()[name]
    assert draws.shape == (10_000,)
    width = reported.effect.high - reported.effect.low
    assert np.quantile(draws, [0.5, 0.05, 0.95]) == pytest.approx(reported.effect, abs=0.02 * width)


@pytest.mark.arviz
def test_draws_export_to_arviz():
    import arviz

    result = cl.analyze(cl.example("campaign-2"), assume="no-harm", method="gibbs", draws=8000)
    sizes = arviz.ess(result.to_arviz())
    assert float(sizes["clicker_effect"]) == pytest.approx(result.model.effective_size, rel=0.1)


def intervals(value):
    if isinstance(value, dict) and "low" in value:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from intervals(item)


@given(any_counts(), st.sampled_from([None, *ASSUMPTIONS]), st.booleans())
def test_any_counts_give_ordered_answers_in_strict_json(data, assume, sequential):
    result = cl.analyze(data, assume=assume, sequential=sequential, spend=100, value=3)
    figures = json.loads(result.to_json(), parse_constant=pytest.fail)
    for found in intervals(figures):
        ends = [found[key] for key in ("low", "median", "high") if found.get(key) is not None]
        assert ends == sorted(ends)
    assert np.isfinite(result.campaign.effect).all()
    assert result.campaign.lift.low >= -1
    assert result.model is None or np.isfinite(result.model.clickers.effect).all()
    assert not re.search(r"\b(inf|nan)\b", str(result))


@given(any_counts())
def test_swapping_the_arms_flips_the_effect(data):
    control = data.control_converters, data.control_users
    treatment = data.treatment_converters, data.treatment_users
    one, other = (
        cl.analyze(counts(*arms)).campaign for arms in ((control, treatment), (treatment, control))
    )
    median, low, high = one.effect
    assert other.effect == pytest.approx((-median, -high, -low), abs=0.01 * (high - low))
    assert one.prob_positive + other.prob_positive == pytest.approx(1, abs=1e-5)


@given(any_counts())
def test_intervals_nest_by_level(data):
    narrow, wide = (cl.analyze(data, level=level).to_dict() for level in (0.8, 0.95))
    for inner, outer in zip(intervals(narrow), intervals(wide), strict=True):
        if None not in (inner["low"], inner["high"], outer["low"], outer["high"]):
            assert outer["low"] <= inner["low"] <= inner["high"] <= outer["high"]
