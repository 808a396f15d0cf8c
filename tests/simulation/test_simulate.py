import json
import shlex
from math import sqrt

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clicklift as cl
from clicklift.simulation import logs
from clicklift.simulation.scenario import Scenario, ScenarioOptions
from clicklift.stats.world import World

EVERYTHING = {
    "users": 6_000,
    "conversion_rate": 0.03,
    "click_rate": 0.05,
    "ramp_from": 0.1,
    "segments": 3,
    "value": 80,
    "converted_before": True,
}
HUGE = 10**12


def rows(query):
    return duckdb.connect().execute(query).fetchall()


def assert_binomial(events, trials, rate):
    assert abs(events - trials * rate) < 4 * sqrt(trials * rate * (1 - rate))


@pytest.mark.parametrize(
    ("lifts", "clicker_lift", "non_clicker_lift"),
    [
        ({}, 0.2, 0.2),
        ({"lift": 0}, 0, 0),
        ({"lift": -0.3}, -0.3, -0.3),
        ({"lift": 0.1, "non_clicker_lift": 0}, 0.1 * 1.08 / 0.1, 0),
        ({"lift": 0.1, "clicker_lift": 0}, 0, 0.1 * 1.08 / 0.98),
        ({"clicker_lift": 2, "non_clicker_lift": -0.5}, 2, -0.5),
    ],
)
def test_counts_follow_the_rates_asked_for(lifts, clicker_lift, non_clicker_lift):
    result = cl.simulate(users=HUGE, treatment_share=0.8, **lifts)
    counts, base = result.counts, 0.01 / (0.02 * 5 + 0.98)
    assert counts.control_users + counts.treatment_users == HUGE
    assert_binomial(counts.treatment_users, HUGE, 0.8)
    assert_binomial(counts.control_converters, counts.control_users, 0.01)
    assert_binomial(counts.clickers, counts.treatment_users, 0.02)
    assert_binomial(counts.clicker_converters, counts.clickers, 5 * base * (1 + clicker_lift))
    assert_binomial(
        counts.treatment_converters - counts.clicker_converters,
        counts.treatment_users - counts.clickers,
        base * (1 + non_clicker_lift),
    )
    assert result.truth.clickers["lift"] == pytest.approx(clicker_lift)
    assert_binomial(
        counts.treatment_converters,
        counts.treatment_users,
        0.01 * (1 + result.truth.campaign["lift"]),
    )


@given(st.floats(0.01, 0.5), st.floats(0.1, 10), st.floats(-0.01, 0.5), st.floats(-0.1, 0.1))
def test_groups_add_up_to_the_campaign(click_rate, ratio, lift, clicker_lift):
    world = World.from_lifts(
        conversion_rate=1e-3,
        click_rate=click_rate,
        baseline_ratio=ratio,
        lift=lift / 10,
        clicker_lift=clicker_lift / 10,
    )
    assert world.campaign.control_rate == pytest.approx(1e-3)
    assert world.campaign.lift == pytest.approx(lift / 10, abs=1e-11)
    assert world.baseline_ratio == pytest.approx(ratio)


def test_counts_vary_between_seeds_as_binomials_do():
    counts = [cl.simulate(seed=seed, days=2).counts for seed in range(300)]
    converters = [one.control_converters for one in counts]
    assert np.var(converters) == pytest.approx(200_000 * 0.005 * 0.995, rel=4 * sqrt(2 / 300))


@pytest.mark.parametrize("assignments", [False, True])
def test_one_seed_is_one_experiment_in_every_form(tmp_path, monkeypatch, assignments):
    monkeypatch.setattr(logs, "USERS_PER_FILE", 2_500)
    cl.simulate("counts", output=tmp_path / "counts", **EVERYTHING)
    cl.simulate("users", output=tmp_path / "users", **EVERYTHING)
    cl.simulate("logs", output=tmp_path, assignments=assignments, **EVERYTHING)
    keys = "arm, audience, entry_day, clicked, converted, converted_before"
    totals = f"""SELECT {keys}, count(*), sum(revenue)::DECIMAL(18, 2),
        sum(revenue * revenue)::DECIMAL(18, 4) FROM {{}} GROUP BY ALL ORDER BY ALL"""
    entries = "assignments" if assignments else "impressions"
    joined = f"""(
        WITH entry AS (SELECT user_id, arm, audience, min(timestamp) AS entered
                       FROM '{tmp_path}/{entries}-*.csv' GROUP BY ALL)
        SELECT user_id, arm, audience, entered::DATE AS entry_day,
            count(*) FILTER (click.timestamp > entered) AS clicks, (clicks > 0)::INT AS clicked,
            count(*) FILTER (sale.timestamp > entered) AS converted,
            count(*) FILTER (sale.timestamp < entered) AS converted_before,
            coalesce(sum(sale.value) FILTER (sale.timestamp > entered), 0) AS revenue
        FROM entry LEFT JOIN '{tmp_path}/clicks.csv' AS click USING (user_id)
        LEFT JOIN '{tmp_path}/conversions.csv' AS sale USING (user_id)
        GROUP BY user_id, arm, audience, entered)"""
    expected = rows(f"""SELECT {keys}, users, revenue::DECIMAL(18, 2),
        revenue_squared::DECIMAL(18, 4) FROM '{tmp_path}/counts/counts.csv' ORDER BY ALL""")
    assert rows(totals.format(f"'{tmp_path}/users/users.csv'")) == expected
    assert rows(totals.format(joined)) == expected
    arms = rows(f"SELECT DISTINCT arm FROM '{tmp_path}/impressions-*.csv'")
    assert len(arms) == (1 if assignments else 2)


def test_impressions_come_in_order_of_time_three_a_user(tmp_path):
    cl.simulate("logs", output=tmp_path, users=3_000, format="parquet")
    ids, times = zip(
        *rows(f"SELECT user_id, timestamp FROM '{tmp_path}/impressions.parquet'"), strict=True
    )
    assert (len(ids), len(set(ids))) == (9_000, 3_000)
    assert list(times) == sorted(times)
    assert np.mean(np.array(ids[1:]) == np.array(ids[:-1])) < 0.01


@pytest.mark.parametrize("format", ["csv", "csv.gz", "parquet"])
@pytest.mark.parametrize("form", ["counts", "users", "logs"])
def test_the_printed_command_reads_the_simulated_counts(command, tmp_path, form, format):
    folder = tmp_path / "it's [a] $test"
    flags = ["--users", 4_000, "--segments", 2, "--value", 50, "--converted-before"]
    printed = command("simulate", form, "-o", folder, "--format", format, *flags).out
    truth = json.loads((folder / "truth.json").read_text())
    assert printed.strip().endswith(truth["command"])
    analysis = command(*shlex.split(truth["command"])[1:], "--json")
    assert (analysis.status, analysis.json["counts"]) == (0, truth["counts"])


def test_without_a_folder_the_command_holds_the_counts(command):
    simulated = command("simulate", "--json").json
    analysis = command(*shlex.split(simulated["command"])[1:], "--json").json
    assert analysis["counts"] == simulated["counts"]


def test_a_ramp_misleads_pooling_and_not_analyze(tmp_path):
    result = cl.simulate(output=tmp_path, users=10**9, lift=0, ramp_from=0.1)
    pooled = cl.analyze(result.counts).campaign.lift.median
    assert pooled == pytest.approx((0.7 / 0.6) / (2.3 / 1.4) - 1, abs=0.003)
    within_days = cl.analyze(cl.read_users(tmp_path / "counts.csv")).campaign.lift
    assert within_days.median == pytest.approx(0, abs=0.003)
    assert_binomial(result.counts.treatment_converters, result.counts.treatment_users, 0.01)


def test_segments_and_earlier_conversions_follow_their_truth(tmp_path):
    result = cl.simulate(output=tmp_path, users=HUGE, segments=3, baseline_ratio_before=2)
    assert [segment.lift for segment in result.truth.segments] == pytest.approx([0, 0.2, 0.4])
    treated = f"FROM '{tmp_path}/counts.csv' WHERE arm = 'treatment'"
    rates = rows(
        f"SELECT weighted_avg(converted, users) {treated} GROUP BY audience ORDER BY audience"
    )
    assert np.ravel(rates) == pytest.approx([0.010, 0.012, 0.014], rel=1e-3)
    before = f"SELECT weighted_avg(converted_before, users) {treated} GROUP BY clicked ORDER BY 1"
    others, clickers = np.ravel(rows(before))
    assert clickers / others == pytest.approx(2, rel=1e-3)


def test_order_values_have_the_mean_asked_for(tmp_path):
    cl.simulate(output=tmp_path, users=10**7, value=80)
    [(mean,)] = rows(f"SELECT sum(revenue) / sum(users * converted) FROM '{tmp_path}/counts.csv'")
    assert mean == pytest.approx(80, rel=4 * sqrt((np.e - 1) / 110_000))


def test_files_depend_on_the_seed_and_not_on_threads(tmp_path, monkeypatch):
    def written(seed, threads):
        def connect(*arguments, real=duckdb.connect, **keywords):
            return real(*arguments, **keywords).execute(f"SET threads = {threads}")

        with monkeypatch.context() as patch:
            patch.setattr(duckdb, "connect", connect)
            return cl.simulate("logs", output=tmp_path, users=150_000, seed=seed).files

    assert written(1, threads=1) == written(1, threads=8) != written(2, threads=1)


@pytest.mark.parametrize("drift", [0, 0.1])
def test_a_report_drifts_as_asked(command, tmp_path, drift):
    result = cl.simulate("report", output=tmp_path, ads=100, daily_impressions=1e9, drift=drift)
    cells = np.array(
        rows(f"SELECT clicks, impressions FROM '{tmp_path}/report.csv' ORDER BY ad, date")
    )
    clicks, impressions = cells.T.reshape(2, 100, 14)
    steps = np.diff(np.log(clicks / (impressions - clicks)))
    assert steps.std() == pytest.approx(drift, rel=4 / sqrt(2 * steps.size), abs=0.002)
    true_rates = [ad.rate for ad in result.truth.ads]
    assert clicks.sum(axis=1) / impressions.sum(axis=1) == pytest.approx(true_rates, rel=2e-3)
    ads = command(*shlex.split(result.command)[1:], "--json").json["ads"]
    assert {ad["name"] for ad in ads} == {ad.name for ad in result.truth.ads}


def test_a_second_run_replaces_only_the_first_ones_files(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "USERS_PER_FILE", 100)
    (tmp_path / "notes.txt").write_text("mine")
    cl.simulate("logs", output=tmp_path, users=300)
    cl.simulate("logs", output=tmp_path, users=200)
    assert sorted(path.stem for path in tmp_path.iterdir()) == [
        *("clicks", "conversions", "impressions-001", "impressions-002", "notes", "truth")
    ]


@pytest.mark.parametrize("name", ["users.csv", "truth.json"])
@pytest.mark.parametrize("simulated_before", [False, True])
def test_a_file_that_someone_wrote_or_edited_is_kept(command, tmp_path, name, simulated_before):
    if simulated_before:
        cl.simulate("users", output=tmp_path, users=10)
    (tmp_path / name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    finished = command("simulate", "users", "-o", tmp_path, "--users", 20)
    assert (finished.status, "is in the way" in finished.err) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_interrupted_run_leaves_the_earlier_one_whole(tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    cl.simulate("logs", output=tmp_path, users=100)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(logs, "_conversions", interrupt)
    with pytest.raises(KeyboardInterrupt):
        cl.simulate("logs", output=tmp_path, users=200)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("form", ["counts", "users", "logs"])
def test_a_test_with_no_events_is_written(tmp_path, form):
    result = cl.simulate(
        form, output=tmp_path, users=2, conversion_rate=1e-9, click_rate=1e-9, value=1
    )
    assert result.counts.treatment_converters == 0
    assert all(
        (tmp_path / file.name).read_text().count("\n") == file.rows + 1 for file in result.files
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("logs", "Name a folder"),
        ("--conversion-rate 0.5 --baseline-ratio 5", "conversion rate 2.31 without the ad"),
        ("--lift -2", "at least -1"),
        ("--lift 0.1 --clicker-lift 0 --non-clicker-lift 0", "Leave one out"),
        ("--lift -0.6 --segments 2", "Lower segment_spread"),
        ("--clicker-lift 0 --baseline-ratio 1e300", "less extreme"),
        ("--users 1", "at least 2"),
        ("--users 2.5", "2.5"),
        ("users -o out --users 1000000000", "at most 200,000,000"),
        ("--users 1000000000000 --value 1", "Lower users"),
        ("--segments 5000 --days 300", "Lower segments or days"),
        ("report -o out --ads 1000000", "Lower ads or days"),
        ("report -o out --lift 0", "not an ad report"),
        ("--drift 0.2", "describes an ad report"),
        ("--assignments", "the form 'logs'"),
        ("--reach 0.5", "the form 'logs'"),
        ("logs -o out --reach 0.01", "above click_rate"),
        ("logs -o logs.csv", "Name a folder"),
        ("-o a -o b", "one place"),
        ("--click-rate nan", "finite"),
        ("-o taken", "is a file"),
    ],
)
def test_bad_input_is_refused_with_the_reason(command, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taken").write_text("")
    finished = command("simulate", *flags.split())
    assert finished.status == 2
    assert message in finished.err
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


@pytest.mark.parametrize(
    "flags",
    ["--conversion-rate 0.2", "--conversion-rate 0.8", "--conversion-rate 0", "--click-rate 0"],
)
def test_any_rates_go_into_analyze(command, flags):
    simulated = command("simulate", *flags.split(), "--json").json
    counts, truth = simulated["counts"], simulated["truth"]
    rate = counts["control_converters"] / counts["control_users"]
    assert rate == pytest.approx(truth["campaign"]["control_rate"], abs=0.005)
    assert command(*shlex.split(simulated["command"])[1:], "--json").json["counts"] == counts


def test_one_file_may_be_named_and_leaves_its_neighbours(command, tmp_path):
    names = ["a[1].csv", "b.parquet"]
    for name in [*names, *names]:
        result = command("simulate", "users", "--users", 900, "-o", tmp_path / name, "--json").json
        assert (
            command(*shlex.split(result["command"])[1:], "--json").json["counts"]
            == result["counts"]
        )
    assert {path.name for path in tmp_path.iterdir()} == {
        *names,
        *(f"{n}.truth.json" for n in names),
    }


def test_the_truth_may_be_saved_as_a_report_or_a_chart(command, tmp_path):
    command("simulate", "--lift", 0.31, "-o", tmp_path / "a.json", "-o", tmp_path / "a.svg")
    assert json.loads((tmp_path / "a.json").read_text())["truth"]["campaign"]["lift"] == 0.31
    assert "+31.0%" in (tmp_path / "a.svg").read_text("utf-8")


def test_the_unreached_never_click_and_convert_as_without_the_ad(command, tmp_path):
    rates = {"conversion_rate": 0.1, "baseline_ratio": 1, "lift": 0.5}
    result = cl.simulate("logs", output=tmp_path, format="parquet", reach=0.2, **rates)
    logs = {
        name: f"(SELECT user_id FROM '{tmp_path}/{name}.parquet')"
        for name in ("impressions", "clicks", "conversions")
    }
    [(unreached, clickers, converters)] = rows(
        f"""SELECT count(*), countif(user_id IN {logs["clicks"]}),
        countif(user_id IN {logs["conversions"]}) FROM '{tmp_path}/assignments.parquet'
        WHERE arm = 'treatment' AND user_id NOT IN {logs["impressions"]}"""
    )
    assert_binomial(unreached, result.counts.treatment_users, 0.8)
    assert_binomial(converters, unreached, 0.1)
    assert (clickers, result.truth.exposed["effect"]) == (0, pytest.approx(0.25))
    exposed = command(*shlex.split(result.command)[1:], "--json").json["exposed"]
    assert exposed["effect"]["median"] == pytest.approx(0.25, abs=4 * 0.0074)
    with pytest.raises(cl.InputError, match="too small to give"):
        cl.simulate("logs", output=tmp_path, reach=0.03, **rates)


def test_a_mistyped_keyword_suggests_the_right_one():
    with pytest.raises(cl.InputError, match="Did you mean 'click_rate'"):
        cl.simulate(clickrate=0.1)


def test_the_typed_keywords_are_the_scenario():
    assert ScenarioOptions.__annotations__ == Scenario.__annotations__


def test_the_printed_command_finds_the_regions_true_lift(tmp_path, command):
    drawn = cl.simulate("regions", output=tmp_path / "sales.csv", regions=20, lift=0.3)
    found = command(*shlex.split(drawn.command)[1:], "--level", 0.99, "--json").json
    assert found["treated"] == drawn.truth.treated
    assert found["lift"]["low"] < 0.3 < found["lift"]["high"]
    assert cl.load(tmp_path / "sales.csv.truth.json").truth == drawn.truth


def test_a_report_with_conversions_gives_their_cost(tmp_path):
    made = cl.simulate("report", output=tmp_path / "ads.csv", conversions_per_click=0.2)
    totals = cl.cpa(tmp_path / "ads.csv").totals
    assert made.command.startswith("clicklift cpa")
    error = (0.2 * 0.8 / totals.clicks) ** 0.5
    assert totals.conversions / totals.clicks == pytest.approx(0.2, abs=3 * error)
