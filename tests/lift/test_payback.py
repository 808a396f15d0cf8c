"""Money by arm and by segment, and the choice of whom to treat."""

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from benchmarks.decisions import VALUE, analyzed, experiment
from tests.lift.builders import group, table

# Two segments pay at 0.15 a user and 10 a sale. Two more gain, but too little.
SEGMENTS = {
    "idle": ((40, 5000), (38, 5050)),
    "good": ((37, 5200), (146, 5300)),
    "best": ((90, 11_100), (322, 11_200)),
    "weak": ((80, 10_600), (122, 10_500)),
    "near": ((14, 1800), (36, 1750)),
}
PRICES = {"cost_per_user": 0.15, "value": 10}


def promotion(**per_user):
    rows = [
        row | {name: row["users"] * each.get(segment, 1) for name, each in per_user.items()}
        for segment, arms in SEGMENTS.items()
        for arm, seen in zip(("control", "treatment"), arms, strict=True)
        for row in group(arm, *seen, segment=segment)
    ]
    return table(rows)


def by_name(parts):
    return {part.name: part for part in parts}


@pytest.fixture(scope="module")
def result():
    return cl.analyze(promotion(), by="segment", currency="$", margin=1, **PRICES)


def test_each_segment_has_its_own_profit_and_they_add_up(result):
    for name, ((x0, n0), (x1, n1)) in SEGMENTS.items():
        error = 10 * np.sqrt(x1 + x0 * (n1 / n0) ** 2)
        profit = 10 * (x1 - x0 * n1 / n0) - 0.15 * n1 + np.array([0, -1.645, 1.645]) * error
        assert by_name(result.segments)[name].money.profit == pytest.approx(profit, abs=error / 10)
    total = sum(segment.money.profit.median for segment in result.segments)
    assert total == pytest.approx(result.money.profit.median)


def test_only_the_segments_that_pay_are_kept(result):
    actions = {segment.name: segment.decision.action for segment in result.segments}
    assert [actions[name] for name in SEGMENTS] == ["stop", "keep", "keep", "stop", "undecided"]
    assert {choice.segment for choice in result.policy.keep} == {"good", "best"}
    assert result.decision.action == "stop"
    assert result.decision.next_step.startswith("Run it only for 'best' and 'good'")
    own = sum(by_name(result.segments)[name].money.profit.median for name in ("good", "best"))
    assert 0.8 * own < result.policy.profit.median < own
    assert result.policy.spend == pytest.approx(0.15 * 16_500)


def test_without_a_margin_the_same_segments_are_advised_with_the_one_they_need(result):
    unsure = cl.analyze(promotion(), by="segment", **PRICES)
    spend, least = result.policy.spend, result.policy.profit.low
    assert unsure.policy == result.policy
    assert unsure.decision.next_step.startswith(
        f"Run it only for 'best' and 'good', and only if your margin is above "
        f"{spend / (spend + least):.1%}"
    )
    kept = [segment.name for segment in unsure.segments if segment.decision.action == "keep"]
    assert sorted(kept) == ["best", "good"]


def test_the_policy_is_shown_and_saved(result, tmp_path):
    result.save(tmp_path / "result.json")
    saved = cl.load(tmp_path / "result.json")
    assert (saved.policy, str(saved)) == (result.policy, str(result))
    assert "Of 5 segments: 2 keep, 2 stop, 1 undecided." in str(result)
    assert "segment_profit" in result.chart_names


@pytest.mark.parametrize(
    ("columns", "options", "shared_by"),
    [
        ({"ad_spend": {"best": 3}}, {}, "spend"),
        ({"ad_spend": {"best": 3}}, {"spend": 500}, "spend"),
        ({"impressions": {"best": 3}}, {"spend": 500}, "impressions"),
    ],
)
def test_spend_follows_a_column_or_the_impressions(columns, options, shared_by):
    found = cl.analyze(promotion(**columns), by="segment", value=10, **options)
    whole = 33_800 + 2 * 11_200  # the control's ads are not the campaign's
    assert (found.money.spend, found.money.shared_by) == (options.get("spend", whole), shared_by)
    best = by_name(found.segments)["best"].money.spend
    assert best == pytest.approx(found.money.spend * 3 * 11_200 / whole)


def test_a_column_of_no_costs_does_not_make_the_ads_free():
    assert cl.analyze(promotion().assign(ad_spend=0), value=10).money.spend is None


def test_spend_shared_by_users_says_so():
    found = cl.analyze(promotion(), by="segment", spend=5070, value=10)
    assert by_name(found.segments)["best"].money.spend == pytest.approx(0.15 * 11_200)
    assert found.segments[0].decision.reason.startswith("If all users cost the same")


def test_an_impressions_log_places_its_costs_inside_the_windows():
    """Each user sees an ad at entry, and those in the north another after their window."""
    users = pd.DataFrame(
        {"user_id": f"{arm}{place}{i}", "arm": arm, "region": place}
        for arm in ("control", "treatment")
        for place in ("north", "south")
        for i in range(50)
    )
    first = users.assign(timestamp="2026-03-01 12:00", cost=np.where(users.region == "north", 3, 1))
    late = users[users.region == "north"].assign(timestamp="2026-03-20 12:00", cost=10)
    orders = pd.DataFrame({"user_id": users.user_id[::3], "timestamp": "2026-03-02", "value": 9})
    logs = {"impressions": pd.concat([first, late]), "conversions": orders, "by": "region"}
    for window, north in (None, 650), ("7d", 150):
        found = cl.analyze(**logs, window=window)
        assert [one.money.spend for one in found.segments] == pytest.approx([north, 50])
        assert found.money.whole_spend == pytest.approx(north + 50)


def emails(path):
    rows = table(
        *(
            group(arm, x, 10**4, sex=sex)
            for sex, converters in (("m", (100, 300, 100)), ("w", (100, 110, 260)))
            for arm, x in zip(("control", "Men's", "Women's"), converters, strict=True)
        )
    )
    rows.to_csv(path / "emails.csv", index=False)
    return path / "emails.csv"


def test_each_arm_is_set_against_its_own_spend(tmp_path, command):
    flags = "--control-arm", "control", "--value", 10, "--spend", "men's=500", "--spend"
    found = command("analyze", emails(tmp_path), *flags, "Women's=4,000", "--json").json
    assert [arm["money"]["profit"]["median"] for arm in found["arms"]] == pytest.approx(
        [1600, -2400], abs=3
    )
    assert [arm["decision"]["action"] for arm in found["arms"]] == ["keep", "stop"]
    assert found["money"]["spend"] == 4500
    assert "Keep 'Men's'." in found["decision"]["next_step"]


def test_each_segment_gets_the_arm_that_pays_there(tmp_path):
    found = cl.analyze(
        emails(tmp_path), control_arm="control", by="sex", value=10, cost_per_user=0.05
    )
    assert [(c.segment, c.arm) for c in found.policy.keep] == [("m", "Men's"), ("w", "Women's")]
    assert found.policy.profit.median == pytest.approx(2 * (2000 + 1600) - 2000, rel=0.02)


@pytest.mark.parametrize(
    ("spends", "words"),
    [
        (["Men's=5"], "nothing for 'Women's'"),
        (["Men's=5", "Womens=1"], "Did you mean"),
        (["Men's=5", "Women's=1", "control=3"], "names the control"),
        (["5", "Men's=1"], "once for the whole campaign"),
        (["Men's=5", "Women's=-1"], "at least 0"),
        (["Men's=five"], "Give a finite number"),
    ],
)
def test_a_spend_that_fits_no_arm_is_refused(spends, words, tmp_path, command):
    flags = [f"--spend={spend}" for spend in spends]
    done = command("analyze", emails(tmp_path), "--control-arm", "control", *flags)
    assert done.status == 2
    assert words in done.err


def test_two_costs_are_refused():
    with pytest.raises(cl.InputError, match="not both"):
        cl.analyze(promotion(), spend=1, cost_per_user=1)


def test_a_failed_test_gets_no_policy():
    found = cl.analyze(promotion(), by="segment", treatment_share=0.9, **PRICES)
    assert {one.decision.action for one in (found, *found.segments)} == {"invalid"}
    assert found.policy is None


def test_one_segment_that_pays_among_many_is_found():
    lifts = np.r_[2, np.zeros(199)]
    data = experiment(np.random.default_rng(6), 5000, 0.01 * np.c_[np.ones(200), 1 + lifts])
    found = analyzed(data, 0, 0.3 * 0.01 * VALUE)
    assert found.decision.next_step.startswith("Run it only for s '0': ")


def test_choosing_among_equals_earns_nothing():
    """Every segment breaks even, so the winners' own profits are all luck."""
    random, ours, winners = np.random.default_rng(7), [], []
    for _ in range(20):
        data = experiment(random, np.full((40, 2), 5000), [0.01, 0.013])
        found = analyzed(data, 0, 0.003 * VALUE)
        ours.append(found.policy.profit.median)
        winners.append(sum(max(one.money.profit.median, 0) for one in found.segments))
    assert abs(np.mean(ours)) < 3 * np.std(ours) / np.sqrt(20) < np.mean(winners) / 3


def test_a_control_with_no_converter_still_widens_the_policys_interval():
    data = table(
        group("control", 0, 5000, segment="new"),
        group("treatment", 200, 5000, segment="new"),
        *(group(arm, 50, 5000, segment="old") for arm in ("control", "treatment")),
    )
    policy = cl.analyze(data, by="segment", cost_per_user=0.01, value=1, margin=1).policy
    # The control is taken to expect 50: half way from its own none to the segment's 100.
    reach = np.subtract(policy.profit[1:], policy.profit.median)
    assert reach == pytest.approx(np.array([-1.645, 1.645]) * 250**0.5, rel=0.03)


def test_luck_lowers_the_policys_interval_far_more_than_it_widens_it():
    data = experiment(np.random.default_rng(1), np.full((40, 2), 5000), [0.01, 0.013])
    found = analyzed(data, 0, 0.003 * VALUE)
    own = sum(by_name(found.segments)[one.segment].money.profit.median for one in found.policy.keep)
    assert found.policy.profit.low < 0 < found.policy.profit.high < own
