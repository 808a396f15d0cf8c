"""A design: its draw, its figures, and its use in the analysis."""

import json

import numpy as np
import pytest

import clicklift as cl
from tests.geo.panels import START, long, message, statuses, wide

TABLE = wide(history=126)
HISTORY = long(TABLE[:126])


@pytest.fixture(scope="module")
def plan():
    return cl.geo_plan(HISTORY, weeks=2, roas=2, exclude="Town 0", never_treat="Town 1")


def test_a_plan_gives_its_share_and_the_spend_for_each_length(plan):
    sizes = TABLE[:126].drop(columns="Town 0").sum()
    assert plan.share == pytest.approx(sizes[plan.treated].sum() / sizes.sum())
    assert plan.share == pytest.approx(0.3, abs=0.02)
    assert (statuses(plan), [length.weeks for length in plan.lengths]) == ({}, [2, 4])
    usual = TABLE[35:126][plan.treated].mean().sum()
    for length in plan.lengths:
        assert length.spend == pytest.approx(length.detectable_lift * usual * 7 * length.weeks / 2)
    assert len(set(plan.draws)) == 200
    assert {draw[plan.regions.index("Town 1")] for draw in plan.draws} == {"0"}


def test_the_seed_makes_the_draw():
    first, again, other = (cl.geo_plan(HISTORY, seed=seed).treated for seed in (1, 1, 2))
    assert first == again != other


def test_a_saved_design_is_analyzed_as_randomized(plan, command, tmp_path):
    plan.save(design := tmp_path / "design.json")
    assert cl.load(design) == plan
    long(wide(history=126, lift=0.1, treated=plan.treated)).to_csv(file := tmp_path / "sales.csv")
    arguments = "geo", "analyze", file, "--start", START, "--design", design
    found = command(*arguments, "--json").json
    assert (found["basis"], found["treated"]) == ("randomized", plan.treated)
    assert 0.07 < found["lift"]["low"] < found["lift"]["median"] < found["lift"]["high"] < 0.13
    assert found["data"]["left_out"] == ["Town 0"]
    assert {check["status"] for check in found["checks"]} == {"pass"}
    assert "is also an input" in command(*arguments, "-o", design).err


def test_a_design_holds_only_as_it_was_drawn(plan, tmp_path):
    rows = long(TABLE)
    assert cl.geo_analyze(rows, start=START, design=plan, exclude=plan.treated[0]).basis == "chosen"
    with pytest.raises(cl.InputError, match=r"made for other regions.*'Town 5'"):
        cl.geo_analyze(rows[rows.region != "Town 5"], start=START, design=plan)
    with pytest.raises(cl.InputError, match="differs from the design"):
        cl.geo_analyze(rows, start=START, design=plan, treated=plan.treated[1:])
    edited = plan.to_dict() | {"treated": [*plan.treated[1:], "Town 1"]}
    (file := tmp_path / "design.json").write_text(json.dumps(edited))
    with pytest.raises(cl.InputError, match="not among the design's draws"):
        cl.geo_analyze(rows, start=START, design=file)


def test_a_share_that_cannot_be_met_is_named():
    table = TABLE[:126].assign(Austin=TABLE.Austin * 200)
    plan = cl.geo_plan(long(table))
    assert statuses(plan) == {"dominant_region": "warn", "share": "warn"}
    assert "cannot be met" in message(plan, "share")
    assert "'Austin' cannot be treated" in message(plan, "share")
    assert "Austin" not in plan.treated


@pytest.mark.parametrize(
    ("rows", "options", "said"),
    [
        (long(TABLE.iloc[:, :4]), {}, "too few regions for a draw"),
        (HISTORY, {"never_treat": list(TABLE)}, "too few regions for a draw"),
        (HISTORY, {"share": 30}, "between 0 and 1"),
        (HISTORY, {"exclude": "Bostn"}, "Did you mean 'Boston'"),
        (HISTORY.rename(columns={"revenue": "orders"}), {"roas": 2}, "Give --value"),
    ],
)
def test_a_plan_that_cannot_be_made_is_refused(rows, options, said):
    with pytest.raises(cl.InputError, match=said):
        cl.geo_plan(rows, **options)


def test_a_lift_out_of_any_ads_reach_is_no_promise():
    table = wide(test=1)
    plan = cl.geo_plan(table * np.random.default_rng(0).lognormal(0, 2, table.shape), weeks=1)
    assert 1 < plan.lengths[0].detectable_lift < np.inf
    assert "expect no answer: in 1 week it takes a lift of" in " ".join(str(plan).split())
