"""The first sentence, the verdict, the intervals and the JSON never tell different stories."""

import json
import re

import pytest

import clicklift as cl
from tests.lift.varied import varied_test

SIDES = {"keep": 1, "stop": -1}


def side(interval):
    return (interval.low > 0) - (interval.high < 0)


def check_figures(result):
    campaign, money = result.campaign, result.money
    for found in campaign.effect, campaign.lift, campaign.incremental_converters:
        assert found.low <= found.median <= found.high
    assert side(campaign.effect) == side(campaign.lift) == side(campaign.incremental_converters)
    if campaign.direction and campaign.prob_positive is not None:
        assert campaign.direction * (2 * campaign.prob_positive - 1) > result.settings.level
    if result.revenue and result.revenue.lift:
        assert side(result.revenue.lift) == side(result.revenue.incremental)
    if money and money.roas:
        even = 1 / (money.margin or 1)
        assert side(money.profit) == (money.roas.low > even) - (money.roas.high < even)
    if money and result.revenue and result.settings.value is None:
        assert money.incremental_revenue == pytest.approx(result.revenue.incremental)


def check_against_interval(part, campaign):
    money, (action, reason, _) = part.money, part.decision
    figure = money and (money.profit or money.incremental_revenue)
    figure = figure or (getattr(part, "revenue", None) and part.revenue.incremental)
    if action in SIDES:
        assert side(figure or campaign.incremental_converters) == SIDES[action]
        assert not re.search("may |seems|only if|but ", reason)
    if action == "keep" and (needed := re.search(r"margin is above ([\d.]+)%", reason)):
        assert float(needed[1]) == pytest.approx(100 / money.roas.low, abs=0.06)
    assert not re.search(r"withheld|unbounded|\bnan\b|\binf\b|--", " ".join(part.decision))


def check_against_verdict(result):
    action, verdict, spend = result.decision.action, result.verdict, result.settings.spend
    assert (action == "invalid") == verdict.startswith("Do not rely")
    if action == "keep":
        assert re.search("^The campaign raised|revenue rose", verdict)
        assert not re.search("did not pay|lost money|revenue fell|revenue leans down", verdict) or (
            result.settings.value
        )
    if action == "stop" and not spend:
        assert re.search("^The campaign lowered|revenue fell", verdict)
    if action == "stop":
        assert not re.search("likely it made a profit|likely its extra revenue passed", verdict)
    if SIDES.get(action) == result.campaign.direction and (action == "keep" or not spend):
        assert not re.search(
            "Do not act|This holds only if|The payback holds only|wait for", verdict
        )


def check_advice(result):
    action, _, step = result.decision
    assert result.next_test is None or action == "undecided"
    assert "end the test now" not in step or action in SIDES
    if result.policy:
        kept = {choice.segment for choice in result.policy.keep}
        for one in result.segments:
            assert one.decision.action != ("stop" if one.name in kept else "keep")


def check_all(seed):
    counts, options = varied_test(seed)
    result = cl.analyze(counts, **options)
    check_figures(result)
    check_against_interval(result, result.campaign)
    for arm in result.arms or ():
        check_against_interval(arm, arm.campaign)
    for segment in result.segments or ():
        check_against_interval(segment, segment.raw)
    check_against_verdict(result)
    check_advice(result)
    loaded = cl.Analysis.from_dict(json.loads(result.to_json()))
    action, reason, _ = result.decision
    assert loaded.document().answer == f"{action.capitalize()}. {reason}"
    assert loaded.labelled(currency="$").decision.action == action


@pytest.mark.parametrize("seed", [*range(36), 141, 192, 236, 248])
def test_no_sentence_is_surer_than_another(seed):
    check_all(seed)
