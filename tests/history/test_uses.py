"""A review put to work: in plans, in analyses, and in media-mix models."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import clicklift as cl


@pytest.fixture(scope="module")
def history(draw):
    """So many precise tests that the next one's log lift is all but N(0.05, 0.04²)."""
    b = stats.norm.ppf((np.arange(300) + 0.5) / 300, 0.05, 0.04)
    return cl.review(draw(np.random.default_rng(0), b, 1e5, rate=0.01))


@pytest.mark.parametrize("users", [60_000, 600_000])
def test_assurance_is_the_share_of_such_tests_that_detect_their_lift(users, history):
    plan = cl.plan(conversion_rate=0.01, users=users, lift=0.1, history=history)
    rng = np.random.default_rng(1)
    b = rng.normal(0.05, 0.04, 100_000)
    x0, x1 = rng.binomial(users // 2, 0.01, b.size), rng.binomial(users // 2, 0.01 * np.exp(b))
    detected = np.sign(b) * (x1 - x0) / np.sqrt(0.99 * (x0 + x1)) > 1.645
    assert plan.assurance == pytest.approx(detected.mean(), abs=0.01)
    assert plan.history.prob_detects_gain == pytest.approx((detected & (b > 0)).mean(), abs=0.01)
    assert plan.history.prob_as_large == pytest.approx((b > np.log(1.1)).mean(), abs=0.01)
    assert plan.power == cl.plan(conversion_rate=0.01, users=users, lift=0.1).power


def test_analyze_adds_the_normal_posterior_and_keeps_its_verdict(history, tmp_path, command):
    history.save(path := tmp_path / "history.json")
    alone = command("analyze", "--example", "campaign-2", "--json").json
    found = command("analyze", "--example", "campaign-2", "--history", path, "--json").json
    seen, precisions = np.log(1022 / 961 * 11432456 / 11339470), [1 / (1 / 961 + 1 / 1022), 625]
    expected = stats.norm.ppf(
        [0.5, 0.05, 0.95], np.average([seen, 0.05], weights=precisions), sum(precisions) ** -0.5
    )
    assert np.log1p(list(found["history"]["lift"].values())) == pytest.approx(expected, abs=0.003)
    assert found | {"history": None} == alone


def test_a_test_is_not_read_in_its_own_light(history):
    with pytest.raises(cl.InputError, match="in the history already, as 't3'"):
        cl.analyze(cl.Counts(**history.tests[3].counts._asdict()), history=history)


def test_what_is_not_a_whole_review_is_refused(history, tmp_path, command):
    stored, path = history.to_dict(), tmp_path / "history.json"
    cut = stored | {"prior": stored["prior"] | {"log_lifts": [0.0, 1.0, 2.0]}}
    for text, message in (
        ("test,control_users", "not JSON"),
        ('{"kind": "plan"}', "not a review"),
        (json.dumps(stored | {"prior": None}), "damaged"),
        (json.dumps(cut), "damaged"),
    ):
        path.write_text(text)
        assert (
            message
            in command("plan", "--conversion-rate", 0.01, "--lift", 0.1, "--history", path).err
        )


def exported(command, path, *options):
    finished = command("review", path, "-o", "lift.csv", "--export", *options)
    assert finished.status == 0, finished.err
    return pd.read_csv("lift.csv"), finished.err


def test_pymc_marketing_gets_gains_per_week_with_a_loss_averaged_in(tests_csv, command):
    table, said = exported(command, tests_csv(), "pymc-marketing")
    assert list(table) == ["channel", "x", "delta_x", "delta_y", "sigma"]
    assert table.channel.tolist() == ["search", "social", "social"]
    assert table.delta_x.tolist() == [(4000 + 3000) / 4, 7000 / 4, 1000]
    assert table.delta_y.tolist() == pytest.approx([(200 - 20) * 50 / 4, 190 * 40 / 4, 10 * 40])
    variances = np.array([2200 + 780, 1000 + 81 * 90, 510])
    assert table.sigma.tolist() == pytest.approx(np.sqrt(variances) * [50 / 4, 10, 40], rel=0.01)
    assert "average of b, a" in said
    daily, _ = exported(command, "tests.csv", "pymc-marketing", "--period-days", 1)
    assert daily.delta_y.tolist() == pytest.approx(table.delta_y / 7)


def test_a_channel_with_no_gain_is_left_out_by_name(tests_csv, command):
    table, said = exported(command, tests_csv("b,search", "b,video"), "pymc-marketing")
    assert "video" not in set(table.channel)
    assert "takes only gains: b." in said


def test_meridian_gets_returns_and_no_clear_loss(tests_csv, command):
    table, said = exported(
        command, tests_csv(",260,", ",150,"), "meridian", "--outcome", "conversions"
    )
    assert table.iloc[1].to_dict() == {
        "channel_name": "search",
        "point_estimates": pytest.approx(-20 / 3000),
        "standard_errors": pytest.approx(np.sqrt(780) / 3000, rel=0.01),
        "experiment_kpi_types": "non_revenue",
        "experiment_total_spends": 3000,
        "experiment_start_dates": "2026-02-02",
        "experiment_end_dates": "2026-02-15",
    }
    assert len(table) == 3
    assert "clear loss: d." in said


def test_robyn_gets_every_test(tests_csv, command):
    table, said = exported(command, tests_csv("search", "paid search"), "robyn")
    assert table.iloc[1].to_dict() == {
        "channel": "paid_search",
        "liftStartDate": "2026-02-02",
        "liftEndDate": "2026-02-15",
        "liftAbs": pytest.approx(-1000),
        "spend": 3000,
        "confidence": pytest.approx(stats.chi2.cdf(20**2 / 780, 1), abs=0.005),
        "metric": "revenue",
        "calibration_scope": "immediate",
    }
    assert "never below zero: b." in said


def test_an_export_that_lacks_a_figure_or_would_replace_its_input_writes_nothing(
    tests_csv, command
):
    path = tests_csv(",3000,", ",,")
    assert (
        "spend, which these lack: b."
        in command("review", path, "--export", "robyn", "-o", "lift.csv").err
    )
    assert "also an input" in command("review", path, "--export", "robyn", "-o", path).err
    assert [file.name for file in Path().iterdir()] == [path]
