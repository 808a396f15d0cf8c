"""The rules from logs to counts, against their plain statement and against worked cases."""

import json
from dataclasses import replace

import duckdb
import pytest

import clicklift as cl
from clicklift.engines import duck
from clicklift.engines.base import Reuse
from clicklift.reduce.saved import counts_csv
from tests.reduce import messy_logs

ENTRIES = (
    "user_id,timestamp,arm\nc,2026-03-02T12:00:00Z,control\nt,2026-03-02T12:00:00Z,treatment\n"
)


@pytest.fixture
def read(tmp_path):
    def call(**arguments):
        for name, text in {"impressions": ENTRIES, **arguments}.items():
            if isinstance(text, str) and "\n" in text:
                arguments[name] = tmp_path / f"{name}.csv"
                arguments[name].write_text(text)
        return cl.read_events(**arguments)

    return call


@pytest.mark.parametrize("seed", [*range(30), 239, 276])
def test_messy_logs_follow_the_plain_rules(seed, tmp_path):
    logs, options = messy_logs.make(seed)
    counts = cl.read_events(**messy_logs.write(logs, tmp_path, seed), **options)
    assert messy_logs.observed(counts) == messy_logs.expected(logs, **options)
    for name, rows in logs.items():
        assert counts.audit.total(f"{name}_read") == len(rows)
    for ending in ("csv", "parquet"):
        cl.write_counts(counts, tmp_path / f"saved.{ending}")
        assert counts_csv(cl.read_users(tmp_path / f"saved.{ending}")) == counts_csv(counts)


@pytest.mark.parametrize("seed", [169, *range(40, 45)])
def test_one_pass_counts_as_shared_steps_do(seed, tmp_path, monkeypatch):
    logs, options = messy_logs.make(seed)
    paths = messy_logs.write(logs, tmp_path, seed)
    usual = cl.read_events(**paths, **options)
    monkeypatch.setattr(duck.Duck, "repeats_steps", True)
    counts = cl.read_events(**paths, **options)
    assert counts_csv(counts) == counts_csv(usual)
    assert replace(counts.audit, sql="") == replace(usual.audit, sql="")


@pytest.mark.parametrize("seed", range(3))
def test_segments_change_no_audit_count(seed, tmp_path):
    logs, options = messy_logs.make(seed)
    paths = messy_logs.write(logs, tmp_path, seed)
    whole, split = (cl.read_events(**paths, **options | {"by": by}) for by in (None, "device"))
    assert (whole, whole.audit.lines) == (split, split.audit.lines)


def test_one_user_for_each_rule(data, command):
    logs = data / "logs"
    wanted = json.loads((logs / "expected.json").read_text())
    names = ("impressions", "clicks", "conversions")
    flags = [part for name in names for part in (f"--{name}", logs / f"{name}.csv")]
    finished = command("counts", *flags, *wanted["flags"].split(), "--json")
    assert (finished.status, finished.json["counts"]) == (wanted["exit_status"], wanted["counts"])
    for arm, revenue in wanted["revenue"].items():
        assert sum(row["revenue"] for row in finished.json["table"] if row["arm"] == arm) == revenue
    lines = {
        line["rule"]: (line["control"], line["treatment"], line["no_arm"])
        for line in finished.json["audit"]["lines"]
    }
    assert lines["unfinished"] == (0, 1, 0)
    assert lines["both_arms"] == (1, 0, 0)
    assert lines["impressions_no_id"] == (1, 1, 0)
    assert lines["clicks_unmatched"] == lines["conversions_no_id"] == (0, 0, 1)
    assert lines["conversions_after_window"] == (1, 1, 0)


def test_simulated_logs_give_their_own_counts(tmp_path):
    truth = cl.simulate("logs", output=tmp_path, format="parquet", users=40_000, assignments=True)
    names = ("assignments", "impressions", "clicks", "conversions")
    assert cl.read_events(**{name: tmp_path / f"{name}*" for name in names}) == truth.counts


def test_dated_conversions_count_from_the_start_of_the_entry_day(read):
    counts = read(
        conversions="user_id,date\nc,2026-03-01\nt,2026-03-02\n",
        clicks="user_id,timestamp\nt,2026-03-02T12:00:05Z\n",
    )
    assert (counts.control_converters, counts.treatment_converters, counts.clickers) == (0, 1, 1)
    assert counts.cells.converted_before.tolist() == [True, False]
    assert "start of the day of entry" in counts.audit.notes[0]


@pytest.mark.parametrize(
    ("zone", "ending"), [("UTC", ""), ("Asia/Tokyo", ""), ("America/Lima", "Z")]
)
def test_conversions_all_at_midnight_are_dates(read, zone, ending):
    days = {"c": 1, "t": 2} | {f"x{n}": 3 for n in range(20)}
    rows = "".join(f"{user},2026-03-0{day}T00:00:00{ending}\n" for user, day in days.items())
    counts = read(conversions=f"user_id,timestamp\n{rows}", timezone=zone)
    assert (counts.control_converters, counts.treatment_converters) == (0, 1)
    assert counts.cells.converted_before.tolist() == [True, False]


def test_only_null_ids_are_nobody(read):
    ids = ["nine", "NA", "nana", "n/b", "00", "NULL", r"\N", "0"]
    counts = read(
        impressions=ENTRIES + "".join(f"{id},2026-03-02T12:00:00Z,control\n" for id in ids),
        conversions="user_id,timestamp\nNA,2026-03-03T12:00:00Z\nNA,2026-03-04T12:00:00Z\n",
    )
    assert (counts.control_users, counts.audit.total("impressions_no_id")) == (6, 3)
    assert "2 conversions have the id 'NA'" in counts.audit.notes[0]


@pytest.mark.parametrize(("ids", "converters"), [(["7.0", "", "0.0"], 1), (["7.0", "8"], 1)])
def test_ids_that_were_all_written_as_floats_still_match(read, ids, converters):
    counts = read(
        impressions=ENTRIES + "7,2026-03-02T12:00:00Z,control\n",
        conversions="user_id,time\n" + "".join(f"{id},2026-03-03T12:00:00Z\n" for id in ids),
    )
    assert counts.control_converters == converters


def test_a_time_cut_off_is_no_date(read):
    with pytest.raises(cl.InputError, match=r"line 3.*'2026-03-1'.*cut off"):
        read(conversions="user_id,time\nc,2026-03-13T12:00:00Z\nt,2026-03-1")


def test_choices_between_ids_and_dated_clicks_are_said(read):
    counts = read(
        conversions="user_id,user_pseudo_id,time\nx,t,2026-03-03T12:00:00Z\n",
        clicks="user_id,date\nt,2026-03-02\n",
    )
    assert counts.clicker_converters == 1
    assert "clicks have dates" in counts.audit.notes[0]
    assert "joined by 'user_pseudo_id'" in counts.audit.notes[1]


def test_assignments_of_the_holdout_alone_are_refused(read):
    with pytest.raises(cl.InputError, match="every user of both arms"):
        read(assignments=ENTRIES.replace("treatment", "control"), conversions="user_id,time\n")


def test_orders_count_once_and_refunds_come_off(read):
    counts = read(
        conversions="user_id,timestamp,value,order_id\n"
        "t,2026-03-03T00:00:01Z,50,a\nt,2026-03-03T00:09:00Z,50,a\nt,2026-03-04T00:00:01Z,-20,a\n"
        "t,2026-03-05T00:00:01Z,,b\nc,2026-03-04T00:00:01Z,-20,old\n"
    )
    revenue, orders = counts.cells.primary.amounts.values()
    assert (revenue.total.tolist(), orders.total.tolist()) == ([0, 30], [0, 2])
    assert (counts.control_converters, counts.audit.total("no_value")) == (0, 1)


def test_assignments_with_no_times_enter_at_the_start(read):
    logs = {
        "assignments": "user_id,arm\nc,control\nt,treatment\nunseen,treatment\nunenrolled,\n",
        "impressions": "user_id,timestamp\nt,2026-03-05T12:00:00Z\nstray,2026-03-05T12:00:00Z\n",
        "conversions": "user_id,timestamp\nt,2026-03-03T12:00:00Z\n",
    }
    with pytest.raises(cl.InputError, match="--start"):
        read(**logs)
    counts = read(**logs, start="2026-03-02")
    assert (counts.treatment_users, counts.treatment_converters) == (2, 1)
    assert counts.cells.users[counts.cells.exposed].sum() == 1
    assert [counts.audit.total(rule) for rule in ("other_arm", "unassigned")] == [1, 1]


@pytest.mark.parametrize(
    "impressions",
    ["user_id,timestamp\nt,2026-03-02T12:00:00Z\n", ENTRIES.replace("control", "treatment")],
)
def test_exposed_users_against_everyone_is_refused(read, impressions):
    with pytest.raises(cl.InputError, match="Give --assignments"):
        read(impressions=impressions, conversions="user_id,timestamp\n")


def test_picked_arms_leave_out_users_who_entered_another(read):
    more = "v,2026-03-02T12:00:00Z,video\nv,2026-03-03T12:00:00Z,treatment\n"
    counts = read(
        impressions=ENTRIES + more, conversions="user_id,timestamp\n", treatment_arm="treatment"
    )
    assert (counts.treatment_users, counts.audit.total("other_arm")) == (1, 1)


def test_forty_arms_are_kept_apart(read):
    rows = "".join(f"u{n},2026-03-02T12:00:00Z,ad {n}\n" for n in range(39))
    mixed = "u38,2026-03-03T12:00:00Z,ad 9\n"
    counts = read(
        impressions=ENTRIES + rows + mixed, conversions="user_id,time\n", control_arm="control"
    )
    assert (len(counts.cells.arm_names), counts.audit.total("both_arms")) == (41, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": "30d"}, "window is finished by 2026-03-03T12:00:00Z"),
        ({"start": "2027-01-01"}, "after the latest event"),
        (
            {"impressions": "user_id,time,arm\n0,1772452800,0\n,1772452800,1\n"},
            "no row with a user id",
        ),
        ({"by": "creative"}, "the ad can change it"),
        ({"by": "arm"}, "the ad can change it"),
        ({"by": "shop"}, "only in the conversions"),
        ({"birth": "timestamp"}, "needs --start"),
        ({"user_id": "usr"}, "no column 'usr'"),
        ({"start": "2026-03-05", "end": "2026-03-04"}, "must be after"),
    ],
)
def test_options_that_cannot_work_are_refused(read, options, message):
    with pytest.raises(cl.InputError, match=message):
        read(conversions="user_id,timestamp,shop\nt,2026-03-03T12:00:00Z,a\n", **options)


@pytest.mark.spark
def test_every_choice_at_once_on_spark(tmp_path):
    logs, options = messy_logs.make(169)
    assert all(options.get(name) for name in ("where", "unit", "event", "window"))
    counts = cl.read_events(**messy_logs.write(logs, tmp_path, 169), **options, engine="spark")
    assert messy_logs.observed(counts) == messy_logs.expected(logs, **options)


FUNNEL = (
    "user_id,timestamp,event,value,order_id\n"
    "t,2026-02-01T10:00:00Z,purchase,40,a\nt,2026-03-03T10:00:00Z,refund,40,a\n"
    "t,2026-03-03T11:00:00Z,checkout,70,b\nt,2026-03-03T12:00:00Z,purchase,70,b\n"
    "c,2026-03-04T12:00:00Z,checkout,,c\n"
)


def test_metrics_that_share_an_order_id_are_counted_apart(read):
    metrics = read(conversions=FUNNEL, event=["checkout", "purchase"]).cells.metrics
    assert {name: one.converters.tolist() for name, one in metrics.items()} == {
        "checkout": [1, 1],
        "purchase": [0, 1],
    }
    assert [one.amounts["revenue"].total.sum() for one in metrics.values()] == [70, 30]


def test_a_refund_after_entry_leaves_the_past_alone(read):
    past = read(conversions=FUNNEL, event="purchase").cells.covariate
    assert (past.name, past.total.tolist()) == ("revenue before entry", [0, 40])
    past = read(conversions=FUNNEL.replace("40", "").replace("70", ""), event="purchase")
    assert past.cells.covariate.name == "orders before entry"
    assert past.cells.covariate.total.tolist() == [0, 1]


def test_a_covariate_may_be_an_attribute(read):
    counts = read(
        conversions=FUNNEL, event="purchase", attributes="user_id,ltv\nc,3\nt,9\n", covariate="ltv"
    )
    assert counts.cells.covariate.total.tolist() == [3, 9]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"event": ["purchase", "chekout"]}, "--event chekout: no row.*'checkout'"),
        ({"event": ["purchase", "Purchase"]}, "twice"),
        ({"covariate": "value"}, "only in the conversions"),
        ({"covariate": "arm"}, "column of arms"),
        ({"covariate": "tier", "attributes": "user_id,tier\nc,gold\nt,tin\n"}, "takes a number"),
    ],
)
def test_metrics_and_covariates_that_cannot_work_are_refused(read, options, message):
    with pytest.raises(cl.InputError, match=message):
        read(conversions=FUNNEL, **{"event": "purchase"} | options)


@pytest.mark.parametrize("span", [{"end": "2026-03-08"}, {"window": "3d"}])
def test_each_segment_has_its_users_impressions_and_their_cost(read, span):
    counts = read(
        impressions="user_id,date,arm,area,cost\nc,2026-03-02,control,n,9\n"
        "t,2026-03-02,treatment,n,0.5\nt,2026-03-03,treatment,s,0.25\nt,2026-03-09,treatment,s,7\n"
        "u,2026-03-02,treatment,n,1\nv,2026-03-02,treatment,s,2\nw,2026-03-02,treatment,s,\n",
        conversions="user_id,date\nt,2026-03-04\n",
        by="area",
        **span,
    )
    cells = counts.cells
    parts = [(cells.arm > 0) & (cells.segments["area"] == area) for area in "ns"]
    assert [cells.spend[part].sum() for part in parts] == [1.75, 2]
    assert [cells.ads_shown[part].sum() for part in parts] == [3, 2]


def test_steps_that_take_turns_for_want_of_memory_count_alike(tmp_path, monkeypatch):
    with_steps = duck._with

    def too_large(sql, steps):
        if any(step.reuse is Reuse.STREAMED for step in steps):
            raise duckdb.OutOfMemoryException
        return with_steps(sql, steps)

    monkeypatch.setattr(duck, "_with", too_large)
    monkeypatch.setattr(duck.Duck, "script", lambda *_: "")
    logs, options = messy_logs.make(169)
    counts = cl.read_events(**messy_logs.write(logs, tmp_path, 169), **options)
    assert messy_logs.observed(counts) == messy_logs.expected(logs, **options)


@pytest.mark.parametrize(
    "late",
    [" t,2026-03-03T12:00:00Z", "t,2026-03-03T12:00:00Z\nt,2026-03-03T12:00:00Z", "t,2026-03-02"],
)
def test_a_late_conversion_written_in_another_way_counts_once(read, monkeypatch, late):
    monkeypatch.setattr("clicklift.sources.tables.HEAD_ROWS", 2)
    counts = read(conversions="user_id,time\n" + "c,2026-03-04T12:00:00Z\n" * 3 + f"{late}\n")
    assert counts.cells.primary.amounts["orders"].total.tolist() == [1, 1]


def test_a_rollout_after_the_end_mixes_no_arms(read):
    impressions = ENTRIES + "c,2026-03-20T12:00:00Z,treatment\n"
    logs = {"impressions": impressions, "conversions": "user_id,timestamp\nt,2026-03-03T10:00Z\n"}
    assert read(**logs).audit.total("both_arms") == 1
    assert read(**logs, end="2026-03-16").audit.total("both_arms") == 0


@pytest.mark.parametrize(
    "native", [["impressions"], ["conversions"], ["impressions", "conversions"]]
)
def test_uuids_of_their_own_type_count_as_their_text_does(tmp_path, native):
    users = "CASE n % 50 WHEN 0 THEN repeat('0', 32) WHEN 1 THEN NULL ELSE md5((n % 400)::TEXT) END"
    more = {
        "impressions": "if(n % 4 = 2, 'control', 'treatment') AS arm",
        "conversions": "n AS value",
    }

    def counts(typed):
        for log, rows in (("impressions", 900), ("conversions", 150)):
            user = f"({users})::UUID" + "::TEXT" * (log not in typed)
            time = f"TIMESTAMP '2026-03-02 09:00' + to_minutes(n * {20_000 // rows} % 7001)"
            duckdb.sql(
                f"SELECT {user} AS user_id, {time} AS timestamp, {more[log]} "
                f"FROM range({rows}) AS numbers(n)"
            ).to_parquet(str(tmp_path / f"{log}.parquet"))
        return cl.read_events(**{log: tmp_path / f"{log}.parquet" for log in more})

    found, as_text = counts(native), counts([])
    assert (counts_csv(found), found.audit.lines) == (counts_csv(as_text), as_text.audit.lines)
    assert (found.totals.users, found.audit.total("impressions_no_id")) == (384, 36)


def test_many_events_of_other_kinds_are_counted_with_no_arm(read, monkeypatch):
    kinds = [
        "t,2026-03-03T10:00Z,purchase",
        *(f"c,2026-03-03T10:0{n}Z,page_view" for n in range(9)),
    ]
    logs = {"conversions": "\n".join(["user_id,timestamp,event", *kinds]), "event": "purchase"}
    few = read(**logs)
    monkeypatch.setattr("clicklift.reduce.logs.log.HEAD_ROWS", 5)
    many = read(**logs)
    assert (counts_csv(many), many.audit.unused_columns) == (counts_csv(few), ())
    for counts, sums in ((few, (9, 0, 0)), (many, (0, 0, 9))):
        [line] = [line for line in counts.audit.lines if line.rule == "conversions_dropped"]
        assert (line.control, line.treatment, line.no_arm) == sums
        assert counts.audit.total("conversions_read") == 10


@pytest.mark.parametrize("seed", [1, 2, 4])
def test_what_is_spared_without_a_spend_changes_no_estimate(seed, tmp_path):
    logs, options = messy_logs.make(seed)
    options = messy_logs.write(logs, tmp_path, seed) | options | {"window": "2d", "by": "device"}
    direct, saved = cl.analyze(**options), cl.analyze(cl.read_events(**options))
    assert direct.to_json() == saved.to_json()


@pytest.mark.parametrize("zeros", [".0", ".00", ",000000000"])
@pytest.mark.parametrize(("column", "bad"), [("is_cancelled", 1), ("is_paid", 0), ("is_refund", 1)])
def test_a_yes_or_no_may_have_decimals(read, column, bad, zeros):
    rows = [f'{user},2026-03-03T10:00Z,"{n}{zeros}"' for user, n in (("c", bad), ("t", 1 - bad))]
    counts = read(conversions="\n".join([f"user_id,timestamp,{column}", *rows]))
    assert (counts.control_converters, counts.treatment_converters) == (0, 1)
