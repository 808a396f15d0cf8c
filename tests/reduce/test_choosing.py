"""--experiment, --where, --attributes, --entry-day, --strata and --unit, on user tables."""

import io
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from clicklift.reduce.read import input_checks
from clicklift.reduce.saved import counts_csv


def frame_of(text):
    return pd.read_csv(io.StringIO(text), dtype=str)


def tally(counts):
    return (
        (counts.control_converters, counts.control_users),
        (counts.treatment_converters, counts.treatment_users),
    )


def expected(frame):
    arms = (frame[frame.arm == arm].converted for arm in ("control", "treatment"))
    return tuple((arm.sum(), len(arm)) for arm in arms)


def statuses(counts):
    return {check.name: check.status for check in input_checks(counts.audit, counts)}


def users(size=600):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "user_id": np.arange(size) + 1,
            "arm": rng.choice(["control", "treatment"], size),
            "converted": rng.random(size) < 0.3,
            "is_bot": rng.random(size) < 0.1,
            "country": rng.choice(["NO", "FR", "Côte d'Ivoire", "a,b", None], size),
        }
    )


STACKED = frame_of("""experiment_id,arm,converted,users
jan,control,1,100
jan,control,0,9900
jan,treatment,1,900
jan,treatment,0,89100
feb,control,1,100
feb,control,0,49900
feb,treatment,1,100
feb,treatment,0,49900
""")


def test_stacked_tests_are_refused_until_one_is_picked():
    with pytest.raises(cl.InputError, match=r"'feb', 'jan'.*--experiment"):
        cl.read_users(STACKED)
    counts = cl.read_users(STACKED, experiment="JAN")
    assert tally(counts) == ((100, 10_000), (900, 90_000))
    assert counts.audit.total("experiment") == 100_000
    assert set(statuses(counts).values()) == {"pass", "not_checked"}
    pooled = cl.analyze(STACKED, strata="experiment_id")
    assert pooled.campaign.lift.median == pytest.approx(0, abs=0.01)


def test_a_column_of_tests_under_any_name():
    frame = STACKED.rename(columns={"experiment_id": "Prueba"})
    with pytest.raises(cl.InputError, match=r"\+114%.*\+0% within.*--strata Prueba"):
        cl.read_users(frame)
    assert (
        cl.read_users(frame, experiment="feb", experiment_column="prueba").control_users == 50_000
    )
    with pytest.raises(cl.InputError, match="--experiment-column"):
        cl.read_users(frame, experiment="feb")


def test_one_test_and_a_column_that_repeats_the_arm_are_read():
    assert cl.read_users(STACKED[:4]).control_users == 10_000
    assert cl.read_users(STACKED[:4].assign(experiment_id=STACKED.arm)).control_users == 10_000


@pytest.mark.parametrize("value", ["0", "false"])
@pytest.mark.parametrize(
    "written",
    [(False, True), (0, 1), (0.0, 1.0), ("0.0", "1.0"), ("No", "Yes"), (" FALSE", "TRUE")],
)
def test_no_is_no_however_it_is_written(value, written):
    frame = users()
    counts = cl.read_users(
        frame.assign(is_bot=[written[x] for x in frame.is_bot]), where=f"Is Bot={value}"
    )
    assert tally(counts) == expected(frame[~frame.is_bot])


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("country=no, fr", {"NO", "FR"}),
        ("country!=NO", {"FR", "Côte d'Ivoire", "a,b", ""}),
        ("""country=CÔTE D'IVOIRE,"a,b",""", {"Côte d'Ivoire", "a,b", ""}),
        (["country!=", "country!=FR"], {"NO", "Côte d'Ivoire", "a,b"}),
        ({"country": ["FR"]}, {"FR"}),
    ],
)
def test_where_keeps_the_rows_that_pandas_keeps(where, kept):
    frame = users()
    stays = frame.country.fillna("").isin(kept)
    counts = cl.read_users(frame, where=where)
    assert tally(counts) == expected(frame[stays])
    lines = counts.audit.lines
    dropped = sum(line.control for line in lines), sum(line.treatment for line in lines)
    assert dropped == tuple(size for _, size in expected(frame[~stays]))
    assert statuses(counts)["filter_balance"] == "pass"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "contry=FR"}, "Did you mean 'country'"),
        ({"where": "country!=FRA"}, "Did you mean 'FR'"),
        ({"where": "country=x' OR '1'='1"}, "no row"),
        ({"where": "user_id>=3"}, "no < or >"),
        ({"where": ["country=FR", "country=NO"]}, "No row .* is left"),
        ({"strata": "converted"}, "the ad can change it"),
        ({"unit": "arm"}, "must name a household"),
        ({"ignore": "contry"}, "Did you mean 'country'"),
        ({"attributes": {"user_id": ["x"], "tier": ["a"]}, "by": "tier"}, "No id"),
        ({"attributes": {"user_id": [1, 1], "tier": ["a", "b"]}, "by": "tier"}, "more than one"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(cl.InputError, match=message):
        cl.read_users(users(), **options)


def test_rows_that_are_dropped_need_not_be_readable():
    text = "arm,converted,revenue,bot\ncontrol,0,,0\ntreatment,1,5,0\nQA,maybe,lots,1\n"
    counts = cl.read_users(frame_of(text), where="bot=0")
    assert (tally(counts), counts.audit.lines[0].no_arm) == (((0, 1), (1, 1)), 1)


def test_a_filter_that_drops_the_arms_unevenly_fails():
    frame = users().assign(is_bot=lambda f: f.is_bot & (f.arm == "treatment"))
    assert statuses(cl.read_users(frame, where="is_bot=0"))["filter_balance"] == "fail"
    assert "filter_balance" not in statuses(cl.read_users(frame, where="is_bot=0", strata="is_bot"))


def without(counts, total):
    return counts_csv(cl.Counts.from_cells(replace(counts.cells, **{total: None})))


def test_attributes_join_like_pandas():
    frame = users()
    traits = frame[["user_id", "country", "is_bot"]][:550].assign(age=1, converted=True)
    listed = (
        pd.concat([traits, traits[:7]])
        .astype({"user_id": str})
        .rename(columns={"user_id": "member"})
    )
    counts = cl.read_users(
        frame[["user_id", "arm", "converted"]],
        attributes=listed,
        user_id=["user_id", "member"],
        by="country",
        where="is_bot!=1",
    )
    joined = frame[["user_id", "arm", "converted"]].merge(traits.iloc[:, :3], how="left")
    by_hand = cl.read_users(joined[joined.is_bot.ne(True)], by="country")
    assert without(counts, "users_filtered_out") == counts_csv(by_hand)
    assert counts.audit.total("no_attributes") == 50
    assert counts.audit.unused_columns == ("age", "converted")
    assert "read once: 7" in counts.audit.notes[0]


def test_attributes_that_one_arm_lacks_fail():
    frame = users()
    traits = frame[frame.converted | (frame.arm == "treatment")][["user_id"]].assign(tier="a")
    assert (
        statuses(cl.read_users(frame, attributes=traits, by="tier"))["attributes_matched"] == "fail"
    )


@pytest.mark.parametrize(
    "written",
    [
        lambda times: times,
        lambda times: times.strftime("%d/%m/%Y %H:%M"),
        lambda times: times.as_unit("ms").astype("int64"),
    ],
)
def test_an_entry_day_of_any_name_and_spelling(written):
    times = pd.date_range("2026-03-14", periods=600, freq="7min")
    cells = cl.read_users(users().assign(enrolled=written(times)), entry_day="enrolled").cells
    days = pd.Series(cells.users).groupby(cells.entry_day.astype(str)).sum()
    assert days.to_dict() == times.strftime("%Y-%m-%d").value_counts().to_dict()


def test_strata_are_saved(tmp_path):
    counts = cl.read_users(users(), strata=["country", "is_bot"], by="country")
    cl.write_counts(counts, tmp_path / "counts.csv")
    again = cl.read_users(tmp_path / "counts.csv")
    assert (list(again.cells.strata), list(again.cells.segments)) == (
        ["country", "is_bot"],
        ["country"],
    )
    assert (counts_csv(again), again.audit.unused_columns) == (counts_csv(counts), ())


def homes():
    rng, frame = np.random.default_rng(1), users()
    home = rng.integers(0, 300, len(frame))
    return frame.assign(
        home=home,
        arm=np.where(home % 2, "control", "treatment"),
        clicked=rng.random(len(frame)) < 0.2,
        revenue=frame.converted * rng.integers(1, 99, len(frame)),
        entry_day=pd.Timestamp("2026-03-02") + pd.to_timedelta(rng.integers(0, 3, len(frame)), "D"),
    )


def test_a_units_rows_become_one_user_as_in_pandas():
    frame = homes()
    by_hand = frame.groupby("home").agg(
        arm=("arm", "first"),
        converted=("converted", "max"),
        clicked=("clicked", "max"),
        revenue=("revenue", "sum"),
        entry_day=("entry_day", "min"),
        is_bot=("is_bot", lambda x: str(x.iloc[0]).lower() if x.nunique() == 1 else "(mixed)"),
    )
    counts = cl.read_users(frame, unit="home", by="is_bot")
    assert without(counts, "users_joined") == counts_csv(cl.read_users(by_hand, by="is_bot"))
    assert counts.audit.total("joined_to_unit") == len(frame) - len(by_hand)


def test_a_user_with_no_unit_is_their_own():
    frame = homes().assign(home=lambda frame: frame.home.where(frame.index >= 100))
    assert cl.read_users(frame, unit="home").totals.users == 100 + frame.home.nunique()
    with pytest.raises(cl.InputError, match="'home' is empty"):
        cl.read_users(frame.drop(columns="user_id"), unit="home")


def test_a_unit_converts_with_its_first_member_and_with_no_ids_sums_what_differs():
    days = [None, "2026-03-05", "2026-03-03", "2026-03-04"]
    rows = {"arm": [0, 1, 1, 1], "converted": [0, 1, 1, 1], "home": list("abbb")}
    cells = cl.read_users(
        rows | {"conversion_day": days, "pre_revenue": [1, 5, 5, 7]}, unit="home"
    ).cells
    assert (str(cells.conversion_day[-1]), cells.covariate.total[-1]) == ("2026-03-03", 12)


def test_no_is_only_norway_among_countries():
    rows = {"arm": [0, 1] * 3, "converted": [0] * 6, "country": ["NO", "NO", "F", "F", "SE", "SE"]}
    assert cl.read_users(rows, where="country=no").totals.users == 2


def test_a_filter_is_judged_on_the_users_before_it():
    rows = {"arm": [0, 0, 1, 1], "converted": [0] * 4, "bot": [0, 1] * 2, "users": [90, 10, 70, 30]}
    counts = cl.read_users(rows, where="bot=0")
    [check] = [one for one in input_checks(counts.audit, counts) if one.name == "filter_balance"]
    assert "10% of the control and 30% of the treated" in check.message


def test_units_in_both_arms_fail():
    counts = cl.read_users(homes().assign(arm=users().arm), unit="home")
    assert statuses(counts)["unit_in_both_arms"] == "fail"


def test_units_so_large_that_all_convert_fail():
    counts = cl.read_users(homes().assign(home=lambda frame: frame.home % 10), unit="home")
    assert statuses(counts)["large_units"] == "fail"


GROUPED = "arm,converted,users\ncontrol,0,900\ncontrol,1,100\ntreatment,0,880\ntreatment,1,120\n"


@pytest.mark.parametrize(
    "totals",
    [
        "Total,,2000",
        "Gesamtergebnis,2,2000",
        "合計,220,2000",
        "control,,1000\ntreatment,,1000\n,,2000",
    ],
)
def test_totals_under_a_grouped_table(totals, tmp_path):
    (tmp_path / "t.csv").write_text(f"{GROUPED}{totals}\n", encoding="utf-8")
    assert tally(cl.read_users(tmp_path / "t.csv")) == ((100, 1000), (120, 1000))


def test_a_total_that_does_not_add_up_is_refused():
    with pytest.raises(cl.InputError, match="Total"):
        cl.read_users(frame_of(f"{GROUPED}Total,,2500\n"))


def test_addresses_are_no_segments_even_if_half_are_empty():
    frame = users().assign(email=[f"p{i}@example.com" if i % 2 else "" for i in range(600)])
    with pytest.raises(cl.InputError, match="too fine") as error:
        cl.read_users(frame, by="email")
    assert "@" not in str(error.value)
    with pytest.raises(cl.InputError) as error:
        cl.read_users(frame, where="email=p1@example.org")
    assert "example.com" not in str(error.value)


def test_results_do_not_name_a_handful_of_users(tmp_path):
    firms = [f"firm{i // 3}" if i < 60 else "ab"[i % 2] for i in range(600)]
    result = cl.analyze(users().assign(employer=firms), by="employer")
    sizes = {segment.name: segment.counts.users for segment in result.segments}
    assert sizes == {"a": 270, "b": 270, "(small segments)": 60}
    for name in "r.json", "r.md":
        result.save(tmp_path / name)
        assert "firm1" not in (tmp_path / name).read_text(encoding="utf-8")


def test_the_audit_does_not_name_whom_a_filter_dropped():
    frame = users().assign(login=[f"p{i}" for i in range(600)])
    lines = cl.read_users(frame, where=["login!=p1,p2", "is_bot!=1"]).audit.lines
    descriptions = [line.description for line in lines]
    assert descriptions == ["Left out by --where on 'login'", "Left out by --where is_bot!=1"]


@pytest.mark.parametrize("places", ["", ".00"])
def test_long_ids_that_one_double_would_hold_stay_apart(places):
    first = 120_210_000_000_000_001
    table = pd.DataFrame(
        {"arm": n % 2, "converted": n < 9, "campaign": Decimal(f"{first + (n % 8 < 2)}{places}")}
        for n in range(80)
    )
    assert cl.read_users(table, where=f"campaign={first}").totals.users == 60
    assert cl.read_users(table, where=f"campaign!={first}").totals.users == 20
    with pytest.raises(cl.InputError, match="no row"):
        cl.read_users(table, where=f"campaign={first + 4}")


def test_another_tests_refunds_do_not_say_how_to_read_this_ones():
    table = pd.DataFrame(
        {
            "experiment": test,
            "arm": n % 2,
            "converted": 1,
            "revenue": 100.0,
            "refunded_amount": back,
        }
        for test, back in (("a", 40.0), ("b", 150.0))
        for n in range(10)
    )
    counts = cl.read_users(table, experiment="a")
    assert counts.cells.primary.amounts["revenue"].total.sum() == 600


def test_a_user_whom_the_attributes_give_no_day_of_entry():
    table = pd.DataFrame({"user_id": range(1, 9), "arm": [0, 1] * 4, "converted": 0})
    traits = pd.DataFrame({"user_id": range(2, 9), "joined": pd.Timestamp("2026-03-02 10:00")})
    with pytest.raises(cl.InputError, match="'joined' is empty"):
        cl.read_users(table, attributes=traits, entry_day="joined")
