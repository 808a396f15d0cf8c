"""What a review reads, and what it refuses."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from tests.geo.panels import START, TREATED, long, wide


def counts(x0, n0, x1, n1):
    return cl.Counts(
        control_converters=x0, control_users=n0, treatment_converters=x1, treatment_users=n1
    )


ROWS = {
    "a": (1000, 100000, 1200, 100000),
    "b": (400, 50000, 380, 50000),
    "c": (90, 20000, 1000, 180000),
    "d": (250, 60000, 260, 60000),
}


def figures(review):
    each = [[*test.lift, *test.incremental_converters] for test in review.tests]
    return np.concatenate(
        [review.typical_lift, review.next_test, review.incremental_converters, *each]
    )


@pytest.mark.parametrize(
    ("changes", "more"),
    [
        ((",", ";", "100000", "100.000", "1200", "1.200"), ""),
        (("100000", '"100,000"', ",4000,", ',"$4,000.00",'), ""),
        (
            (
                "test,",
                "Q1 lift tests\n\nTest Name,",
                "control_users",
                "Holdout Users",
                "\n",
                "\r\n",
            ),
            "",
        ),
        (("2026-01-05", "5/1/2026", "2026-01-18", "18/1/2026"), ",,,\n"),
        (("b,search", "b, Search."), ""),
        ((), "Total,,1740,230000,2840,390000,550,15000,,,\n"),
        ((), "Average,,435,57500,710,97500,138,3750,45,,\n"),
        ((), "Grand total,,,,,,,15000,,,\n"),
        (("c,social", "Search total,,1400,150000,1580,150000\nc,social"), ""),
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_result(changes, more, tests_csv):
    clean = cl.review(tests_csv())
    assert [check.status for check in clean.checks] == ["pass"]
    assert cl.review(tests_csv(*changes, more=more)).to_dict() == clean.to_dict()


@pytest.mark.parametrize("separator", [",", " | "])
def test_a_table_pasted_from_markdown(separator, tests_csv, tmp_path):
    header, *rows = Path(tests_csv()).read_text().replace(",", separator).splitlines()
    rule = ["---|---:"] * ("|" in separator)
    (path := tmp_path / "a.md").write_text("\n".join(["```csv", header, *rule, *rows, "```"]))
    assert figures(cl.review(path)) == pytest.approx(figures(cl.review(tests_csv())))


def test_frames_parquet_and_objects_agree(tests_csv):
    expected, frame = figures(cl.review(tests_csv())), pd.read_csv("tests.csv")
    frame.to_parquet("tests.parquet")
    objects = {name: counts(*row) for name, row in ROWS.items()}
    for data in frame, "tests.parquet", objects, [cl.analyze(one) for one in objects.values()]:
        assert figures(cl.review(data)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("changes", "more", "message"),
    [
        (("b,search", "A,search"), "", "line 3: the name 'A' is also that of tests.csv, line 2"),
        ((), "e,search,400,50000,380,50000\n", "'e' has the same figures as 'b'"),
        (("400,50000", "50000,400"), "", "line 3: 'control_converters' is '50000'. That is more"),
        ((",300,", ",1300,"), "", "line 2: 'clicker_converters' is '1300'. That is more"),
        (("400,50000", ",50000"), "", "line 3: 'control_converters' is empty"),
        (("400,50000", "400.5,50000"), "", "Give a whole number"),
        (("380,50000", "0,0"), "", "needs users in both arms"),
        ((",3000,", ",-3000,"), "", "'spend' is '-3000'. It cannot be negative"),
        ((",3000,", ",lots,"), "", "'spend' is 'lots'"),
        (("2026-02-15", "2026-01-15"), "", "before the start"),
        (("treatment_users", "treatment_usrs"), "", "Did you mean 'treatment_usrs'?"),
        (("b,search", ",search"), "", "Give each test a name"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(changes, more, message, tests_csv, command):
    finished = command("review", tests_csv(*changes, more=more))
    assert finished.status == 2
    assert message in finished.err


def test_too_many_tests_are_refused_before_they_are_read(tmp_path):
    table = pd.DataFrame({"test": range(40_001), "control_users": "never read"})
    table.to_csv(tmp_path / "long.csv", index=False)
    table.to_parquet(tmp_path / "long.parquet")
    for data in table, tmp_path / "long.csv", tmp_path / "long.parquet":
        with pytest.raises(cl.InputError, match="at most 20,000 tests"):
            cl.review(data)


def test_one_test_is_refused():
    with pytest.raises(cl.InputError, match=r"at least two tests .* only 'a'"):
        cl.review({"a": counts(*ROWS["a"])})


def test_a_collection_of_winners_is_warned_of():
    winners = [counts(100 + n, 10_000, 150 + 3 * n, 10_000) for n in range(8)]
    (check,) = cl.review(winners).checks
    assert (check.name, check.status) == ("all_tests_given", "warn")


def test_failed_rows_are_left_out_and_named(tests_csv):
    frame = pd.read_csv(tests_csv())
    marked = frame.assign(treatment_share=[0.5, 0.5, 0.8, None], status=["", "Invalid", "done", ""])
    review = cl.review(marked)
    assert [name for name, _ in review.left_out] == ["b", "c"]
    assert figures(review) == pytest.approx(figures(cl.review(frame.iloc[[0, 3]])))
    assert "c (failed sample ratio)" in review.checks[0].message


def test_a_test_that_failed_to_win_stays(tests_csv):
    frame = pd.read_csv(tests_csv()).assign(status=["Won", "Failed", "Won", "Failed"])
    assert cl.review(frame).test_count == 4


def test_where_keeps_some_tests(tests_csv, command):
    for where in "channel=Social", "test!=a,b":
        assert [test.name for test in cl.review(tests_csv(), where=where).tests] == ["c", "d"]
    assert (
        "no row of tests.csv has 'vidoe'"
        in command("review", "tests.csv", "--where", "channel=vidoe").err
    )


def test_money_in_two_currencies_is_not_added(tests_csv):
    review = cl.review(pd.read_csv(tests_csv()).assign(currency=["EUR", "EUR", "JPY", "EUR"]))
    assert review.money is None
    assert "EUR, JPY" in review.checks[0].message


@pytest.mark.parametrize(
    ("columns", "currency"),
    [
        ({"currency": ["$", "USD", "usd", "US$"]}, "USD"),
        ({"currency": ["€", "EUR", "n/a", None]}, "EUR"),
        ({"currency": "CAD", "value": ["$50", "$50", "$40", "$40"]}, "CAD"),
        ({"currency": "$"}, "$"),
    ],
)
def test_a_sign_and_its_code_are_one_currency(columns, currency, tests_csv):
    review = cl.review(pd.read_csv(tests_csv()).assign(**columns))
    assert (review.currency, review.money.spend) == (currency, 15_000)
    assert cl.review(tests_csv("spend,value", "Spend ($),Value (USD)")).currency == "USD"


@pytest.mark.parametrize(
    "columns",
    [
        {"currency": ["$", "USD", "CAD", "$"]},
        {"currency": ["$", "EUR", "$", "$"]},
        {"spend": "$4000", "value": "€50"},
        {"spend": "£4000", "currency": "USD"},
    ],
)
def test_signs_that_cannot_be_one_currency_give_no_money(columns, tests_csv):
    review = cl.review(pd.read_csv(tests_csv()).assign(**columns))
    assert (review.currency, review.money, review.checks[0].name) == (None, None, "currencies")


def test_the_report_opens_with_warnings_in_plain_words(tests_csv):
    table = pd.read_csv(tests_csv()).assign(metric=["visit", "order"] * 2, control_name="one")
    opening, checks = cl.review(table, as_given=True).to_html().split("<summary>Checks")
    assert "The tests may count different things" in opening
    for for_the_analyst in "taken to count one thing", "independent ones":
        assert for_the_analyst in checks
        assert for_the_analyst not in opening


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, row in ROWS.items():
        Path(folder := "search" if name < "c" else "social").mkdir(exist_ok=True)
        cl.analyze(counts(*row), spend=1000, value=50).save(f"{folder}/{name}.json")


def test_saved_results_are_grouped_by_folder_and_failed_ones_named(saved, command):
    cl.analyze(counts(10, 5000, 90, 7000), treatment_share=0.5).save("social/lost.json")
    found = command("review", "search", "social/*.json", "--by", "folder", "--json").json
    assert found["left_out"] == [{"name": "lost", "reason": "failed sample ratio"}]
    assert [(one["name"], one["test_count"]) for one in found["groups"]] == [
        ("search", 2),
        ("social", 2),
    ]
    assert found["money"]["roas"]["median"] == pytest.approx(380 * 50 / 4000)


def test_the_same_result_twice_is_refused(saved, command):
    assert "given twice" in command("review", "search", "search/a.json").err
    cl.analyze(counts(*ROWS["a"]), level=0.95).save("again.json")
    assert "'again' has the same figures as 'a'" in command("review", "search", "again.json").err
    cl.plan(conversion_rate=0.01, lift=0.1).save("plan.json")
    assert "plan.json is the result of 'plan'" in command("review", "search", "plan.json").err


def test_a_ramped_result_brings_its_estimate_and_not_its_pooled_counts(saved):
    ramp = {
        "entry_day": np.repeat(["2026-03-02", "2026-03-03"], 4),
        "arm": ["control", "control", "treatment", "treatment"] * 2,
        "converted": [1, 0] * 4,
        "users": [900, 89_100, 100, 9_900, 2_500, 47_500, 2_500, 47_500],
    }
    (own := cl.analyze(ramp)).save("search/ramp.json")
    test = cl.review("search").tests[-1]
    assert test.counts.treatment_converters / test.counts.treatment_users > 1.7 * 3_400 / 140_000
    assert test.raw_lift == own.campaign.lift
    assert abs(test.lift.median) < 0.02
    assert test.raw_incremental_converters.median == pytest.approx(0, abs=1)


def test_an_estimate_that_its_counts_do_not_give_is_taken_as_it_stands(saved):
    """An adjustment moves and narrows the lift, as here."""
    stored = json.loads(Path("search/b.json").read_text())
    stored["campaign"]["lift"] = {"median": 0.02, "low": 0.01, "high": 0.03}
    stored["campaign"]["incremental_converters"] = {"median": 8, "low": 4, "high": 12}
    Path("search/b.json").write_text(json.dumps(stored))
    review = cl.review(["search", "social"], level=0.95)
    assert review.tests[1].raw_lift == pytest.approx((0.02, 0.0081, 0.0319), abs=2e-4)
    assert review.tests[1].lift == pytest.approx(review.tests[1].raw_lift, abs=1e-3)
    assert review.incremental_converters.median == pytest.approx(408)


def test_a_regional_test_joins_by_its_lift_alone(saved):
    rng, days = np.random.default_rng(0), pd.date_range("2026-01-05", periods=120)
    sales = rng.normal(1000, 20, (12, 120))
    sales[:3, -14:] *= 1.1
    panel = pd.DataFrame(
        {"region": np.arange(12).repeat(120), "date": np.tile(days, 12), "sales": sales.ravel()}
    )
    own = cl.geo_analyze(panel, start=str(days[-14].date()), treated=["0", "1", "2"], spend=2000)
    own.save("social/regions.json")
    review = cl.review(["search", "social"])
    assert review.tests[-1].raw_lift == own.lift
    assert review.tests[-1].lift == pytest.approx(own.lift, abs=0.003)
    assert review.tests[-1].incremental_converters is None
    assert review.checks[-1].name == "chosen_regions"
    assert review.incremental_converters.median == pytest.approx(380)
    assert review.money.incremental_revenue.median == pytest.approx(19_000 + own.incremental.median)


@pytest.mark.parametrize(
    ("heading", "last", "step", "first_day", "last_day"),
    [
        ("week", "2026-03-09", "7D", "2026-03-02", "2026-03-15"),
        ("Week Ending", "2026-03-15", "7D", "2026-03-02", "2026-03-15"),
        ("date", "2026-03-14", "7D", "2026-03-01", "2026-03-14"),
        ("week_start", "2026-03-14", "7D", "2026-03-07", "2026-03-20"),
        ("date", "2026-03-16", "14D", "2026-03-02", "2026-03-29"),
        ("period", "2026-03-02", "28D", "2026-02-02", "2026-03-29"),
        ("month", "2026-02-01", "MS", "2026-01-01", "2026-02-28"),
        ("month", "2026-03-31", "ME", "2026-02-01", "2026-03-31"),
        ("quarter", "2026-04-01", "QS", "2026-01-01", "2026-06-30"),
        ("year", "2024-01-01", "YS", "2023-01-01", "2024-12-31"),
        ("date", "2026-03-13", "B", "2026-03-12", "2026-03-13"),
    ],
)
def test_a_regional_test_runs_from_the_first_day_of_its_rows_to_the_last(
    heading, last, step, first_day, last_day, tmp_path
):
    dates = pd.date_range(end=last, periods=30, freq=step).astype(str)
    sales = np.random.default_rng(0).normal(1000, 10, (30, 8))
    sales[-2:, 0] += 200
    table = {heading: dates.tolist()} | {f"r{n}": sales[:, n] for n in range(8)}
    own = cl.geo_analyze(table, start=dates[-2], treated="r0", spend=100)
    test = cl.review([own, counts(*ROWS["a"])]).tests[0]
    assert (test.start, test.end) == (first_day, last_day)


def stacked():
    rows = [
        (name, "search" if name < "c" else "social", arm, converted, users)
        for name, (x0, n0, x1, n1) in ROWS.items()
        for arm, x, n in (("control", x0, n0), ("treatment", x1, n1))
        for converted, users in ((1, x), (0, n - x))
    ]
    return pd.DataFrame(rows, columns=["experiment", "channel", "arm", "converted", "users"])


def test_a_user_table_gives_each_experiment_and_names_one_with_no_control(tests_csv):
    expected, table = cl.review(tests_csv(), by="channel"), stacked()
    table.loc[len(table)] = "rollout", "social", "treatment", 1, 500
    table.to_csv("users.csv", index=False)
    review = cl.review("users.csv", by="channel")
    assert figures(review) == pytest.approx(figures(expected))
    assert [name for name, _ in review.left_out] == ["rollout"]


def test_a_test_is_gathered_from_all_its_spellings_and_types(tests_csv, tmp_path):
    table, expected = stacked(), figures(cl.review(tests_csv()))
    respelled = table.experiment.where(table.converted == 1, table.experiment.str.upper() + " ")
    for names in respelled, table.experiment.map(ord) / 2:
        assert figures(cl.review(table.assign(experiment=names))) == pytest.approx(expected)
    table[:0].to_csv(tmp_path / "empty.csv", index=False)
    with pytest.raises(cl.InputError, match=r"no rows|there is none"):
        cl.review(tmp_path / "empty.csv")


def test_logs_give_what_analyze_does_where_users_are_in_several_tests(tmp_path):
    rng, users = np.random.default_rng(1), np.arange(1, 3001)
    entries = pd.concat(
        pd.DataFrame(
            {"user_id": users, "experiment": name, "timestamp": f"{day} 09:00"}
            | {"arm": rng.choice(["control", "treatment"], len(users))}
        )
        for name, day in (("jan", "2026-01-05"), ("feb", "2026-02-02"))
    )
    times = pd.Timestamp("2026-01-06") + pd.to_timedelta(rng.uniform(0, 50, 600), "D").round("s")
    orders = pd.DataFrame({"user_id": rng.choice(users, 600), "timestamp": times})
    logs = {"assignments": tmp_path / "entries.csv", "conversions": tmp_path / "orders.csv"}
    for table, path in zip((entries, orders), logs.values(), strict=True):
        table.to_csv(path, index=False)
    tests = cl.review(window="14d", **logs).tests
    assert [test.name for test in tests] == ["feb", "jan"]
    for test in tests:
        assert test.raw_lift == cl.analyze(experiment=test.name, window="14d", **logs).campaign.lift


def test_a_review_loads_again_and_shows_names_as_text(tests_csv, command):
    path = tests_csv("b,search", "=<b>x,search", more="new,video,,,500,,80\n")
    outputs = "-o history.json -o review.html -o review.csv -o review.md".split()
    printed = command("review", path, "--by", "channel", "--currency", "EUR", *outputs).out
    assert command("show", "history.json").out == printed
    assert "<b>x" not in Path("review.html").read_text()
    assert "\n'=<b>x," in Path("review.csv").read_text()
    cl.load("history.json").plot("forest").figure.savefig("forest.svg")
    assert "&lt;b&gt;x" in Path("forest.svg").read_text()
    assert cl.load("history.json").chart_names == [
        "groups",
        "clicks_factor",
        "clicks_caused",
        "forest",
    ]


def test_simulated_tests_are_reviewed_near_their_truth(tmp_path):
    truth = cl.simulate("tests", output=tmp_path / "tests.csv", tests=60, lift=0.1).truth
    review = cl.review(tmp_path / "tests.csv", level=0.99)
    for found, true in (
        (review.typical_lift, 0.1),
        (review.spread, 0.1),
        (review.incremental_converters, truth.incremental_converters),
        (review.clicks.factor, truth.factor),
    ):
        assert found.low < true < found.high


def test_a_total_may_leave_out_the_campaigns_with_no_control(tests_csv):
    untested = "e,social,,,500,,90,900,40,,\n"
    clean = cl.review(tests_csv(more=untested))
    total = "All tests,,1740,230000,2840,390000,550,15000,,,\n"
    assert cl.review(tests_csv(more=untested + total)).to_dict() == clean.to_dict()


def test_money_is_found_under_a_heading_with_its_currency(tests_csv):
    clean = cl.review(tests_csv())
    found = cl.review(tests_csv("spend,value", "Amount spent (EUR),Value (EUR)"))
    assert (found.money, found.currency) == (clean.money, "EUR")
    with pytest.raises(cl.InputError, match="one currency"):
        cl.review(tests_csv("spend,value", "Spend (USD),Value (EUR)"))


def test_a_total_in_the_column_of_values_is_refused(tests_csv):
    table = pd.read_csv(tests_csv())
    table["value"] *= table.treatment_converters
    with pytest.raises(cl.InputError, match="looks like a total"):
        cl.review(table)
    assert cl.review(table.rename(columns={"value": "value_per_converter"})).money.roas


@pytest.mark.parametrize(
    "marks",
    [
        {"Valid": ["No", "yes", "", "yes"]},
        {"exclude": ["TRUE", "", "", "false"]},
        {"treatment_share": ["80%", "50%", "0.9", ""]},
    ],
)
def test_a_test_that_is_marked_in_other_words_is_left_out(marks, tests_csv):
    review = cl.review(pd.read_csv(tests_csv()).assign(**marks))
    assert [name for name, _ in review.left_out] == ["a"]


def test_unlike_metrics_are_refused(tests_csv):
    table = pd.read_csv(tests_csv()).assign(metric=["visit", "Visit", "order", "order"])
    with pytest.raises(cl.InputError, match="unlike things"):
        cl.review(table)
    assert len(cl.review(table, where="metric=visit").checks) == 1


@pytest.mark.parametrize(
    "damage",
    [{"last_day": "x"}, {"level": 0}, {"lift": {"median": 0.1, "low": 0.2, "high": 0}}],
)
def test_a_damaged_regional_result_is_refused(damage, tests_csv):
    table = tests_csv()
    saved = cl.geo_analyze(long(wide(8)), start=START, treated=TREATED).to_dict()
    Path("geo.json").write_text(json.dumps(saved | damage))
    with pytest.raises(cl.InputError, match="damaged"):
        cl.review([table, "geo.json"])
