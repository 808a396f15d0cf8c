"""The one table form: its columns, labels and values."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import clicklift as cl
from benchmarks.customers import revenue_band
from clicklift.reduce.saved import counts_csv
from clicklift.sources import tables


def per_user(seed=0, size=400):
    rng = np.random.default_rng(seed)
    converted = rng.random(size) < 0.2
    return pd.DataFrame(
        {
            "user_id": np.arange(size),
            "arm": rng.choice(["control", "treatment"], size),
            "device": rng.choice(["phone", "desk", None], size),
            "entry_day": pd.Timestamp("2026-03-02")
            + pd.to_timedelta(rng.integers(0, 3, size), "D"),
            "clicked": rng.integers(0, 2, size),
            "converted": converted,
            "revenue": np.where(converted, rng.lognormal(3, 1, size).round(2), np.nan),
        }
    )


@pytest.fixture
def read(tmp_path):
    def call(text, **options):
        (tmp_path / "users.csv").write_text(text, encoding="utf-8")
        return cl.read_users(tmp_path / "users.csv", **options)

    return call


def labelled(*labels, column="arm"):
    return f"{column},converted\n" + "".join(f"{label},0\n" for label in labels)


def test_counts_are_those_of_pandas():
    frame = per_user()
    counts = cl.read_users(frame, by="device")
    control, treated = (frame[frame.arm == arm] for arm in ("control", "treatment"))
    assert counts == cl.Counts(
        control_users=len(control),
        control_converters=control.converted.sum(),
        treatment_users=len(treated),
        treatment_converters=treated.converted.sum(),
        clickers=treated.clicked.sum(),
        clicker_converters=(treated.clicked * treated.converted).sum(),
    )
    cells = counts.cells
    assert cells.primary.amounts["revenue"].squares.sum() == pytest.approx((frame.revenue**2).sum())
    assert cells.users[cells.segments["device"] == "(empty)"].sum() == frame.device.isna().sum()


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        pa.table,
        lambda frame: pa.table(frame).to_reader(),
        lambda frame: duckdb.connect().from_df(frame),
        lambda frame: frame.astype({"arm": "category", "clicked": "Int8", "converted": float}),
        lambda frame: frame.set_index("arm"),
    ],
)
def test_every_kind_of_frame(convert):
    assert counts_csv(cl.read_users(convert(per_user()))) == counts_csv(cl.read_users(per_user()))


@pytest.mark.parametrize("seed", range(3))
def test_order_splitting_and_aggregation_change_nothing(seed, tmp_path):
    frame = per_user(seed)
    shuffled = frame.sample(frac=1, random_state=seed)
    shuffled[:150].to_csv(tmp_path / "a.csv", index=False)
    shuffled[150:][frame.columns[::-1]].to_csv(tmp_path / "b.csv.gz", index=False, sep=";")
    frame.to_parquet(tmp_path / "parts", partition_cols=["arm"])
    grouped = (
        frame.assign(users=1, revenue_squared=frame.revenue**2)
        .assign(revenue_floor=revenue_band(frame.revenue.fillna(0).to_numpy()))
        .groupby(
            ["arm", "device", "entry_day", "clicked", "converted", "revenue_floor"], dropna=False
        )
        .sum()
    )
    sources = (frame, tmp_path / "*.csv*", tmp_path / "parts", grouped.drop(columns="user_id"))
    assert len({counts_csv(cl.read_users(source, by="device")) for source in sources}) == 1


@pytest.mark.parametrize(
    ("text", "options", "names"),
    [
        (labelled("ad", "PSA", column="Test Group"), {}, ("PSA", "ad")),
        (labelled(1, 0, "1.0", column="treatment"), {}, ("0", "1")),
        (labelled("true", "false", column="is_control"), {}, ("true", "false")),
        (labelled("WAHR", "FALSCH", column="treated"), {}, ("FALSCH", "WAHR")),
        (labelled("Holdout", "holdout ", "video"), {}, ("Holdout", "video")),
        (labelled("test_b", "control", "test_a"), {}, ("control", "test_a", "test_b")),
        (labelled("video", "control", "banner"), {}, ("control", "banner", "video")),
        (labelled("NA", "EU"), {"control_arm": "NA"}, ("NA", "EU")),
        (labelled("b", "none", "a"), {"control_arm": "NONE"}, ("none", "a", "b")),
        (labelled("control", "caf\u00e9", "cafe\u0301"), {}, ("control", "cafe\u0301")),
        (labelled("A", "B"), {"treatment_arm": "A"}, ("B", "A")),
        (labelled(2, 1, 3), {"control_arm": 2, "treatment_arm": [3]}, ("2", "3")),
    ],
)
def test_labels(read, text, options, names):
    assert read(text, **options).cells.arm_names == names


def test_rows_of_arms_not_picked_are_counted(read):
    counts = read(
        labelled("no", "men", "women", "women", ""), control_arm="no", treatment_arm="men"
    )
    assert (counts.treatment_users, counts.audit.total("other_arm")) == (1, 3)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (labelled("control", "treatment", "treatmnet"), {}, "line 4.*Did you mean 'treatment'"),
        (labelled("control", "treatment", "treatmnet"), {"control_arm": "control"}, "mistyped"),
        (labelled("control", "contorl"), {}, "mistyped"),
        (labelled("control", "treatment", "banana"), {}, "line 4: 'arm' is 'banana'"),
        (labelled("control", "treatment", "t"), {}, "line 4: 'arm' is 't'"),
        (labelled("control", "video", "unknown"), {}, "line 4: 'arm' is 'unknown'"),
        (labelled("a", "b", "NA"), {"control_arm": "a"}, "line 4: 'arm' is 'NA'.*needs an arm"),
        (labelled("a", "b", r"\N"), {"control_arm": "a"}, "line 4.*needs an arm"),
        (labelled(0, 1, 2), {}, "line 4: 'arm' is '2'"),
        (labelled("control", "treatment", ""), {}, "line 4: 'arm' is empty"),
        (labelled("A", "B"), {}, "--control-arm"),
        (labelled("holdout", "placebo", "ad"), {}, "--control-arm"),
        (labelled("control"), {}, "no users in the treatment arm"),
        (labelled("treatment"), {}, "no users in the control arm"),
        (labelled("none", "men"), {"control_arm": "non"}, "Did you mean 'none'"),
        (labelled(*range(60)), {"control_arm": 0}, "over 50 labels"),
        ("arm,converted,users\ncontrol,0,0\ntest,0,5\n", {}, "no users in the control arm"),
        ("arm,converted\ncontrol,0\ntest,maybe\n", {}, "line 3: 'converted' is 'maybe'. Use 0/1"),
        ("arm,converted\ncontrol,0\ntest,0.6\n", {}, "line 3: 'converted' is '0.6'"),
        ("arm,converted\ncontrol,0\ntest,\n", {}, "line 3: 'converted' is empty"),
        ("arm,converted,users\ncontrol,12,900\ntest,1,9\n", {}, "a row each"),
        ("arm,converted,users\ncontrol,0,2.5\ntest,1,9\n", {}, "line 2: 'users' is '2.5'"),
        ("arm,converted,users\ncontrol,0,-2\ntest,1,9\n", {}, "line 2: 'users' is '-2'"),
        ("arm,converted,users\ncontrol,0,\ntest,1,9\n", {}, "line 2: 'users' is empty"),
        ("arm,converted,revenue\ncontrol,0,0\ntest,1,lots\n", {}, "line 3: 'revenue' is 'lots'"),
        ("arm,converted,revenue\ncontrol,0,0\ntest,1,inf\n", {}, "line 3: 'revenue' is 'inf'"),
        ("arm;converted;revenue\ncontrol;0;0\ntest;1;1.234\n", {}, "ambiguous"),
        ("arm,converted,entry_day\ncontrol,0,03/04/26\ntest,1,04/04/26\n", {}, "--date-order"),
        ("arm,converted,entry_day\ncontrol,0,2026-03-02\ntest,1,\n", {}, "line 3: 'entry_day'"),
        ("arm,convertd\ncontrol,0\n", {}, "Did you mean 'convertd'"),
        ("arm,converted\n", {}, "no rows"),
        ("", {}, "is empty"),
    ],
)
def test_bad_input(read, text, options, message):
    with pytest.raises(cl.InputError, match=message):
        read(text, **options)


def test_a_late_fraction_in_a_frame_is_not_rounded():
    frame = pd.DataFrame(
        {"arm": [0, 1] * 5000, "converted": pd.Series([0] * 9999 + [0.6], dtype=object)}
    )
    with pytest.raises(cl.InputError, match=r"row 10,000: 'converted' is '0\.6'"):
        cl.read_users(frame)


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        (['"1,500"', "20"], 1520),
        (["1.500", "20"], 1520),
        (["1.5e9", "1.5e9"], 3 * 10**9),
        (["2.0", "1 000"], 1002),
    ],
)
def test_spellings_of_users(read, cells, total):
    text = "arm,converted,users\ncontrol,0,1\n" + "".join(f"test,0,{cell}\n" for cell in cells)
    assert read(text).treatment_users == total


def test_an_unnamed_count_stands_for_users_unless_there_are_ids(read):
    assert read("arm,converted,count(*)\ncontrol,0,7\ntest,0,5\n").control_users == 7
    assert read("user_id,arm,converted,count\na,control,0,7\nb,test,0,5\n").control_users == 1


@pytest.mark.parametrize(
    "cells",
    [["1234,5", "0,25"], ["1.234,50 €", "0,25 €"], ["$1,234.50", "$.25"], ["1240", "(5.25)", "--"]],
)
def test_spellings_of_revenue_that_show_only_late(read, cells, monkeypatch):
    monkeypatch.setattr(tables, "HEAD_ROWS", 2)
    text = "arm;converted;spend\n" + "control;0;0\n" * 3 + "".join(f"test;1;{c}\n" for c in cells)
    assert read(text, revenue="spend").cells.primary.amounts["revenue"].total.sum() == 1234.75


def test_labels_that_show_only_late(read, monkeypatch):
    monkeypatch.setattr(tables, "HEAD_ROWS", 2)
    start = "arm,converted\ncontrol,0\ntest,0\n"
    assert read(start + "Test,yes\ntest,1\n").treatment_converters == 2
    with pytest.raises(cl.InputError, match=r"line 4: 'converted' is '0\.6'"):
        read(start + "test,0.6\n")


def test_summed_revenue_needs_its_squares(read):
    text = "arm,converted,users,revenue\ncontrol,0,90,0\ntest,1,10,500\n"
    counts = read(text)
    assert counts.cells.primary.amounts == {}
    assert "revenue_squared" in counts.audit.notes[0]
    with pytest.raises(cl.InputError, match="revenue_squared"):
        read(text, revenue="revenue")
    with pytest.raises(cl.InputError, match="too small"):
        read("arm,converted,users,revenue,revenue_squared\ncontrol,0,9,0,0\ntest,1,10,500,500\n")
    assert (
        read(text.replace(",10,", ",1,")).cells.primary.amounts["revenue"].squares.sum() == 500**2
    )


def test_the_control_may_leave_clicks_empty(read):
    assert read("arm,clicked,converted\ncontrol,NA,0\ntest,yes,0\n").clickers == 1


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("user_id", "a value per user"),
        ("score", "400 segments"),
        ("clicked", "the ad can change it"),
        ("revenue", "the ad can change it"),
        ("devise", "Did you mean 'device'"),
    ],
)
def test_columns_that_are_no_segment(by, message):
    with pytest.raises(cl.InputError, match=message):
        cl.read_users(per_user().assign(score=np.arange(400) / 7), by=by)


@pytest.mark.parametrize(
    "days", [("02.03.2026", "14.03.2026"), ("3/2/26", "3/14/26"), ("46083", "20260314")]
)
def test_spellings_of_days(read, days):
    cells = read("arm,converted,entry_day\ncontrol,0,{}\ntest,0,{}\n".format(*days)).cells
    assert cells.entry_day.astype(str).tolist() == ["2026-03-02", "2026-03-14"]


def test_bands_from_pandas_are_segments():
    frame = per_user().assign(month=pd.Period("2026-03"))
    frame["band"] = pd.cut(frame.user_id, [0, 200, 400])
    segments = cl.read_users(frame, by=["band", "month"]).cells.segments
    assert set(segments["band"]) == {"(0, 200]", "(200, 400]", "(empty)"}
    assert set(segments["month"]) == {"2026-03"}
    assert frame.band[1] == pd.Interval(0, 200)


def test_several_segment_columns():
    cells = cl.read_users(per_user(), by="device,Entry Day").cells
    assert list(cells.segments) == ["device", "entry_day"]
    assert set(cells.segments["entry_day"]) == {"2026-03-02", "2026-03-03", "2026-03-04"}


GROUPS = "control,0,90\ncontrol,1,3\ntest,0,80\ntest,1,7\n"


@pytest.mark.parametrize("name", ["count(1)", "COUNT(DISTINCT USER_ID)", "total_users", "user_cnt"])
def test_names_that_warehouses_give_a_count(read, name):
    assert read(f"arm,converted,{name}\n{GROUPS}").control_users == 93


@pytest.mark.parametrize("name", ["f0_", "_col2", "Freq", "size", "people"])
def test_groups_are_never_taken_for_users(read, name):
    text = f"arm,converted,{name}\n{GROUPS}"
    with pytest.raises(cl.InputError, match=f"'{name}' seems to count.*--users"):
        read(text)
    assert read(text, users=name).control_users == 93


def test_a_pandas_group_by_over_more_columns_is_not_taken_for_users():
    frame = per_user()
    with pytest.raises(cl.InputError, match="'0' seems to count"):
        cl.read_users(frame.groupby(["device", "arm", "converted"]).size())
    sized = frame[["arm", "converted"]].assign(size=frame.clicked + 1)
    assert cl.read_users(sized).cells.users.sum() == len(frame)


@pytest.mark.parametrize("null", [r"\N", r"\\N", "NULL"])
def test_nulls_as_warehouses_write_them(read, null):
    counts = read(
        "arm,clicked,converted,conversion_day,revenue\n"
        f"control,{null},f,{null},{null}\ntest,t,t,2026-03-02,2.500000\n"
    )
    assert (counts.clickers, counts.cells.primary.amounts["revenue"].total.sum()) == (1, 2.5)


def test_a_warehouses_null_is_the_empty_segment(read):
    counts = read("arm,converted,city\ncontrol,0,\\N\ntest,0,\n", by="city")
    assert set(counts.cells.segments["city"]) == {"(empty)"}


def test_an_unused_column_of_clicks_is_named(read):
    assert "--clicked" in read("arm,clicks,converted\ncontrol,0,0\ntest,3,0\n").audit.notes[0]


def test_a_value_per_user_is_no_segment_in_a_small_table():
    with pytest.raises(cl.InputError, match="12 segments"):
        cl.read_users(per_user(size=12).assign(email=list("abcdefghijkl")), by="email")
