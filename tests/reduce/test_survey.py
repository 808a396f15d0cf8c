"""No column that would change the answer passes in silence, and no other is remarked on."""

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from benchmarks import unused_columns as study
from clicklift.reduce.survey import findings, screen, sketches

RAMP = pd.DataFrame(
    {
        "assignment_date": ["2026-11-26"] * 4 + ["2026-11-27"] * 4,
        "arm": ["control", "control", "treatment", "treatment"] * 2,
        "converted": [1, 0] * 4,
        "users": [180, 89_820, 20, 9_980, 300, 49_700, 300, 49_700],
    }
)


def made(kind, size=20_000):
    return kind(np.random.default_rng(0), size)


@pytest.mark.parametrize(
    ("name", "days"),
    [
        ("assignment_date", ["2026-11-26", "2026-11-27"]),
        ("Zuweisung", ["26.11.2026 09:15", "27.11.2026 10:00"]),
        ("登録", [20261126, 20261127]),
    ],
)
def test_a_ramp_needs_no_flag(name, days):
    frame = RAMP.drop(columns="assignment_date").assign(**{name: np.repeat(days, 4)})
    result = cl.analyze(frame)
    assert result.campaign.lift.median == pytest.approx(0, abs=0.01)
    assert name in result.audit.notes[0]
    assert cl.analyze(frame, ignore=name).campaign.lift.median == pytest.approx(0.556, abs=0.01)


def test_households_are_refused_until_they_are_the_unit():
    homes = pd.DataFrame({"household_id": range(200), "arm": [0] * 100 + [1] * 100})
    homes["converted"] = homes.index % 100 < 10 + 5 * homes.arm
    frame = homes.loc[homes.index.repeat(4)].assign(user_id=range(1, 801))
    with pytest.raises(cl.InputError, match=r"200 values.*--unit household_id"):
        cl.read_users(frame)
    counts = cl.read_users(frame, unit="household_id")
    assert counts == cl.read_users(homes)
    assert cl.analyze(counts).campaign.lift.low < 0
    assert cl.read_users(frame, ignore="household_id").totals.users == 800


@pytest.mark.parametrize("kind", study.MEANINGFUL)
def test_meaningful_columns_are_found_without_their_names(kind):
    assert study.outcome(made(kind)) == ("used" if kind is study.ramp else "refused")


@pytest.mark.parametrize("kind", study.HARMLESS)
def test_other_columns_are_left_alone(kind):
    assert study.outcome(made(kind, 5_000)) == "left"


@pytest.mark.parametrize("order", ["x", "arm"])
@pytest.mark.parametrize("kind", [study.ramp, study.waves])
def test_the_sample_need_not_reach_the_change(kind, order, monkeypatch):
    monkeypatch.setattr(screen, "SAMPLED_CELLS", 1_000)
    assert study.outcome(made(kind, 70_000).sort_values([order, "x"])) in ("used", "refused")


@pytest.mark.parametrize("by_arm", [False, True])
@pytest.mark.parametrize(
    ("shares", "late", "budget"),
    [
        (
            [0.5, 0.5, 0.9],
            lambda part, mix: np.where(part == 2, "FR", np.where(mix, "US", "UK")),
            0,
        ),
        ([0.5, 0.1, 0.9], lambda part, mix: part, 0),
        ([0.5, 0.1, 0.9], lambda part, mix: study.DAY + 2 * part + mix, 0),
        ([0.5, 0.1, 0.9], lambda part, mix: 2 * part + mix, 10**6),
    ],
)
def test_a_split_that_changes_after_the_first_rows(shares, late, budget, by_arm, monkeypatch):
    """In all but the first, those rows have the split of the whole table."""
    monkeypatch.setattr(screen, "SAMPLED_CELLS", 1_000)
    monkeypatch.setattr(screen, "_MOST_CELLS_UNASKED", budget)
    rng, part = np.random.default_rng(1), np.repeat([0, 1, 2], [50_000, 8_000, 8_000])
    x = late(part, rng.integers(0, 2, len(part)))
    frame = study.table(rng, np.array(shares)[part], 0.01 + 0.1 * (part == 2), x=x)
    frame = frame.sort_values("arm", kind="stable") if by_arm else frame
    assert study.outcome(frame) in ("used", "refused")


@pytest.mark.parametrize("later_wave", ["1", "2", ""])
def test_a_logs_column_may_stop_being_constant(later_wave, tmp_path):
    late = np.arange(4_000) >= 2_000
    arm = np.random.default_rng(0).random(4_000) < np.where(late, 0.9, 0.5)
    log = pd.DataFrame({"user_id": np.arange(4_000) + 1, "timestamp": "2026-03-02 12:00"})
    log[::50].to_csv(orders := tmp_path / "orders.csv", index=False)
    log = log.assign(arm=arm * 1, seat="s1", wave=np.where(late, later_wave, "1"))
    log.to_csv(shown := tmp_path / "shown.csv", index=False)
    if later_wave == "1":
        findings = cl.read_events(impressions=shown, conversions=orders).audit.findings
        assert [(one.name, one.status) for one in findings] == [("unused_columns", "pass")]
    else:
        with pytest.raises(cl.InputError, match="--strata wave"):
            cl.read_events(impressions=shown, conversions=orders)


@pytest.mark.parametrize("name", ["last_seen", "x"])
def test_a_time_that_the_ad_delays_is_no_day_of_entry(name):
    rng = np.random.default_rng(0)
    frame = study.table(rng, 0.5, 0.02, x=np.zeros(20_000))
    seconds = 86_400 * (7 * rng.random(len(frame)) + frame.arm * rng.random(len(frame)))
    times = pd.Timestamp(study.DAY) + pd.to_timedelta(seconds, "s")
    assert study.outcome(frame.drop(columns="x").assign(**{name: times})) == "left"


def test_a_column_is_found_among_more_than_one_query_takes(monkeypatch):
    monkeypatch.setattr(sketches, "_MOST_COLUMNS", 2)
    frame = made(study.members, 5_000)
    noise = {name: np.random.default_rng(n).integers(0, 3, 5_000) for n, name in enumerate("abcd")}
    with pytest.raises(cl.InputError, match="changes with 'x'"):
        cl.read_users(frame.drop(columns="x").assign(**noise, x=frame.x))


def test_a_table_too_wide_to_survey_says_so_and_has_its_ends_checked(monkeypatch):
    monkeypatch.setattr(findings, "_MOST_COLUMNS", 3)
    monkeypatch.setattr(findings, "_AT_EACH_END", 1)
    frame = made(study.members, 5_000)
    wide = frame.drop(columns="x").assign(a=0, b=0, c=0, d=0)
    assert "The middle 2 columns were not checked" in str(cl.analyze(wide))
    with pytest.raises(cl.InputError, match="changes with 'x'"):
        cl.read_users(wide.assign(x=frame.x))


def test_the_attributes_are_surveyed_too():
    frame = made(study.members, 5_000).assign(user_id=range(1, 5_001))
    traits, rest = frame[["user_id", "x"]], frame.drop(columns="x")
    with pytest.raises(cl.InputError, match="--strata x"):
        cl.read_users(rest, attributes=traits)
    assert cl.read_users(rest, attributes=traits, ignore="x").audit.unused_columns == ("x",)


def test_a_column_that_only_follows_the_entry_day_is_left_alone():
    frame = made(study.ramp).assign(version=lambda frame: frame.x.dt.day // 4)
    counts = cl.read_users(frame, entry_day="x")
    assert (counts.cells.strata, counts.audit.unused_columns) == ({}, ("version",))


def test_an_arm_that_joins_late_is_found():
    rng = np.random.default_rng(0)
    late = np.arange(20_000) >= 10_000
    arm = np.where(
        rng.random(20_000) < 0.5, "control", np.where(late & (rng.random(20_000) < 0.5), "b", "a")
    )
    frame = pd.DataFrame({"arm": arm, "converted": rng.random(20_000) < 0.02 + 0.04 * late})
    with pytest.raises(cl.InputError, match="--strata wave"):
        cl.read_users(frame.assign(wave=late + 1))


def orders(**columns):
    rows = {"arm": [0, 0, 1, 1, 1], "converted": [0, 1, 0, 1, 1], "revenue": [0, 50, 0, 50, 70]}
    return pd.DataFrame(rows | columns)


@pytest.mark.parametrize(
    "column",
    [
        {"order_status": ["", "paid", "", "paid", "Cancelled"]},
        {"Zustand": [None, "bezahlt", None, "bezahlt", "storniert"]},
        {"cancelled_at": [None, None, None, None, "2026-03-02"]},
        {"cancelled": [None, None, None, None, "2026-03-02"]},
        {"is_paid": [None, True, None, True, False]},
        {"payment_status": ["", "paid", "", "pending", "failed"]},
        {"refund_amount": [0, 0, 0, 0, 70]},
    ],
)
def test_a_cancelled_order_is_no_conversion(column):
    counts = cl.read_users(orders(**column))
    assert (counts.treatment_converters, counts.treatment_users) == (1, 3)
    assert counts.cells.primary.amounts["revenue"].total.sum() == 100
    assert counts.audit.total("cancelled") == 1
    assert cl.read_users(orders(**column), ignore=list(column)).treatment_converters == 2


@pytest.mark.parametrize(
    ("columns", "revenue"),
    [
        (
            {"refunded": [0, 0, 0, 20, 0], "refunded_at": [None, None, None, "2026-03-02", None]},
            150,
        ),
        ({"refund_amount": [0, 0, 0, 20, 0], "status": ["", "paid", "", "refunded", "paid"]}, 150),
        ({"refunds": [0, 0, 0, 19.5, 0]}, 150.5),
        ({"refunds": [0, 0, 0, 2, 0]}, 170),
        ({"refund_amount": [30, 0, 0, 0, 0]}, 170),
    ],
)
def test_a_refund_of_part_comes_off_a_users_revenue(columns, revenue):
    counts = cl.read_users(orders(**columns))
    assert counts.treatment_converters == 2
    assert counts.cells.primary.amounts["revenue"].total.sum() == revenue
    assert f"'{next(iter(columns))}'" in counts.audit.notes[0]


def test_revenue_that_is_less_than_its_refund_is_net_already():
    counts = cl.read_users(orders(refund_amount=[0, 10, 0, 80, 0]))
    assert (counts.treatment_converters, counts.cells.primary.amounts["revenue"].total.sum()) == (
        2,
        170,
    )


def test_refunds_leave_a_grouped_tables_sums_alone():
    frame = orders(users=1, revenue_squared=[0, 2500, 0, 2500, 4900], refunded=[0, 0, 0, 20, 0])
    counts = cl.read_users(frame)
    assert counts.cells.primary.amounts["revenue"].total.sum() == 170
    assert counts.audit.unused_columns == ("refunded",)


def test_a_cancelled_account_may_have_converted():
    frame = orders(status=["cancelled", "active", "active", "active", "cancelled"])
    assert cl.read_users(frame).treatment_converters == 2


def test_revenue_is_not_added_across_currencies():
    frame = orders(Währung=["", "EUR", "", "EUR", "JPY"])
    counts = cl.read_users(frame)
    assert (counts.treatment_converters, counts.cells.primary.amounts) == (2, {})
    assert "'EUR', 'JPY'" in counts.audit.findings[-1].message
    converted = frame.rename(columns={"revenue": "revenue_eur"})
    assert "revenue" in cl.read_users(converted, revenue="revenue_eur").cells.primary.amounts


@pytest.mark.parametrize(("name", "control"), [("metric", 10_000), ("Kennzahl", 9_973)])
def test_stacked_metrics_are_refused(name, control):
    rows = [
        (metric, arm, converted, count if converted else size - count)
        for metric, count in (("purchase", 100), ("visit", 900))
        for arm, size in enumerate([control, 10_000])
        for converted in (0, 1)
    ]
    frame = pd.DataFrame(rows, columns=[name, "arm", "converted", "users"])
    with pytest.raises(cl.InputError, match=f"--where {name}=VALUE"):
        cl.read_users(frame)
    assert cl.read_users(frame, where=f"{name}=purchase").control_users == control


def test_a_column_that_is_filtered_by_is_still_surveyed():
    frame = made(study.countries)
    with pytest.raises(cl.InputError, match="--strata x"):
        cl.read_users(frame, where="x!=h")


def test_counts_with_separators_weigh_what_they_say():
    frame = RAMP.assign(users=RAMP.users.map("{:,}".format))
    assert "+56% regardless of it, and +0% within" in cl.read_users(frame).audit.notes[0]
