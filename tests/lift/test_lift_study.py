"""A platform's lift study gives what the same experiment's raw counts give."""

import pytest

import clicklift as cl
from tests.lift.builders import counts, group, status, table

RAW = counts((37, 10_007), (430, 90_011))
SCALED = 37 * 90_011 / 10_007


@pytest.mark.parametrize("scaled", [SCALED, round(SCALED, 2), round(SCALED)])
def test_scaling_is_undone(scaled):
    money = {"spend": 900, "value": 10}
    study = cl.analyze(treatment=(430, 90_011), scaled_control=(scaled, 10_007), **money)
    raw = cl.analyze(RAW, **money)
    assert study.campaign.lift == pytest.approx(raw.campaign.lift, abs=1e-4)
    assert study.money.profit == pytest.approx(raw.money.profit, abs=0.1)
    assert study.decision.action == raw.decision.action == "undecided"


def test_typed_counts_are_keywords_too():
    assert cl.analyze(control="37/10,007", treatment=(430, 90_011)) == cl.analyze(RAW)
    typed = cl.analyze(control="961/11432456", treatment="1022/11339470", clickers=(8, 9807))
    assert typed.clickers == cl.analyze(cl.example("campaign-2")).clickers
    with pytest.raises(cl.InputError, match="use control_arm"):
        cl.analyze(RAW, control="A")


def test_reach_gives_the_effect_on_those_reached(command, tmp_path):
    study = "analyze", "--treatment", "430/90,011", "--scaled-control", f"{SCALED}/10007", "--json"
    raw = table(
        group("control", 37, 10_007, exposed=0),
        group("treatment", 130, 45_011, exposed=0),
        group("treatment", 300, 45_000, exposed=1),
    )
    exposed = cl.analyze(raw).to_dict()["exposed"]
    both = command(*study, "--reached", "300/45000").json["exposed"]
    assert both["lift"] == pytest.approx(exposed["lift"], rel=1e-4)
    # The platforms' own figure: the extra converters over those whom the reached would have had.
    assert both["lift"]["median"] == pytest.approx((430 - SCALED) / (300 - 430 + SCALED), rel=0.03)
    alone = command(*study, "--reached", "45,000", "-o", tmp_path / "study.json").json["exposed"]
    assert alone["effect"] == pytest.approx(exposed["effect"], abs=2e-5)
    assert "45,000 users" in str(cl.load(tmp_path / "study.json"))


def test_fractional_converters_count_as_they_are():
    study = cl.analyze(treatment="430.5/90000", scaled_control="337.05/10000")
    seen = study.compared
    assert (seen.treatment_converters, seen.control_converters) == pytest.approx((430.5, 37.45))


@pytest.mark.parametrize("control", [(333, 90_011), (333, 10_007)])
def test_a_scaled_control_typed_as_counts_decides_nothing(control):
    typed = counts(control, (430, 90_011))
    result = cl.analyze(typed)
    assert result.campaign.direction
    assert (status(result, "scaled_control"), result.decision.action) == ("warn", "undecided")
    share = 90_011 / (90_011 + control[1])
    assert cl.analyze(typed, treatment_share=share).decision.action in ("keep", "stop")


@pytest.mark.parametrize("data", [RAW, counts((333, 90_000), (430, 90_000))])
def test_ordinary_counts_get_no_warning(data):
    assert "scaled_control" not in [check.name for check in cl.analyze(data).checks]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--treatment 430/90011 --control 332.8/90011", "give it as --scaled-control"),
        ("--scaled-control 332.8/10007", "needs both"),
        ("--treatment 430/90011 --scaled-control 332.8", "Give converters/users"),
        ("--treatment 430/90011 --scaled-control 332.8/0", "no users"),
        ("--treatment 90011/430 --scaled-control 332.8/10007", "converters first"),
        ("--treatment 430/90011 --scaled-control 3/10 --control 3/10", "--reached alone"),
        ("--treatment 430/90011 --scaled-control 333/10007 --reached 1e6", "more than the 90,011"),
        ("--treatment 430/90011 --scaled-control 333/10007 --reached 500/600", "more than its"),
        ("--treatment 430/90011 --scaled-control 333/10007 --reached 60%", "converters/users"),
    ],
)
def test_figures_that_cannot_be_a_study_are_refused(flags, words, command):
    done = command("analyze", *flags.split())
    assert done.status == 2
    assert words in done.err
