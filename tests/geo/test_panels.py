"""Every form of a panel gives one answer, and a gap is never silently a zero."""

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from tests.geo.panels import START, TREATED, long, message, statuses, wide

TABLE = wide(regions=8, history=56, lift=0.1)


def analyze(source, **options):
    return cl.geo_analyze(source, **{"start": START, "treated": TREATED} | options)


@pytest.fixture(scope="module")
def clean():
    return analyze(long(TABLE))


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.drop(index=40).sample(frac=1, random_state=0),
        lambda rows: rows.assign(date=pd.to_datetime(rows.date), revenue=rows.revenue.astype(int)),
        lambda rows: rows.assign(region=rows.region.mask(rows.index == 0, " AUSTIN"))[::-1],
    ],
)
def test_a_tidy_frame_reads_the_same_without_an_engine(change, monkeypatch):
    rows = change(long(TABLE))
    expected = analyze(rows, engine="duckdb").to_dict()
    del expected["settings"]["engine"]
    monkeypatch.delattr("duckdb.connect")
    assert analyze(rows).to_dict() == expected


def orders():
    """Each day's sales as several orders, through the day in Tokyo."""
    rows, rng = long(TABLE), np.random.default_rng(0)
    rows["parts"] = rng.integers(1, 9, len(rows))
    rows = rows.loc[rows.index.repeat(rows.parts)].reset_index(drop=True)
    hours = pd.to_timedelta(rng.integers(0, 24 * 60, len(rows)), unit="min")
    times = (pd.to_datetime(rows.date) + hours).dt.tz_localize("Asia/Tokyo").dt.tz_convert("UTC")
    return rows.assign(revenue=rows.revenue / rows.parts, created_at=times).drop(columns="parts")


def as_european(table):
    return table.set_axis(pd.to_datetime(table.index).strftime("%d.%m.%Y")).rename_axis("Date")


FORMS = {
    "wide": lambda: TABLE.assign(Remarks="checked").reset_index().to_csv(index=False),
    "wide, with totals": lambda: (
        pd.concat([TABLE, TABLE.sum().to_frame("Total").T])
        .assign(Nation=lambda table: table.sum(axis=1))
        .to_csv(index_label="Day")
    ),
    "a column a date": lambda: TABLE.T.to_csv(),
    "european": lambda: "Umsatz\n\n" + as_european(TABLE).to_csv(sep=";", decimal=","),
    "shuffled, in two cases": lambda: (
        long(TABLE)
        .sample(frac=1, random_state=0)
        .assign(region=lambda rows: rows.region.where(rows.date < START, rows.region.str.upper()))
        .to_csv(index=False)
    ),
    "money": lambda: long(TABLE.map("${:,.2f}".format)).to_csv(index=False),
    "orders by date": lambda: orders().drop(columns="created_at").to_csv(index=False),
    "orders by id": lambda: orders().drop(columns="created_at").to_csv(index_label="Order ID"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_answer(form, clean, tmp_path):
    (file := tmp_path / "sales.csv").write_text(FORMS[form]())
    result = analyze(file)
    assert result.incremental == pytest.approx(clean.incremental)
    assert statuses(result) == {}


@pytest.mark.parametrize("engine", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def test_orders_fall_on_the_days_of_their_zone(engine, clean, tmp_path):
    rows = orders().drop(columns="date")
    rows.to_csv(tmp_path / "orders.csv", index=False)
    rows.to_parquet(tmp_path / "orders.parquet", coerce_timestamps="us")
    TABLE.to_csv(tmp_path / "wide.csv")
    for name in ("orders.csv", "orders.parquet", "wide.csv"):
        result = analyze(tmp_path / name, timezone="Asia/Tokyo", engine=engine)
        assert result.incremental == pytest.approx(clean.incremental)


def test_midnights_of_any_zone_keep_their_dates(clean):
    rows = long(TABLE)
    rows["date"] = pd.to_datetime(rows.date).dt.tz_localize("Europe/Berlin")
    assert analyze(rows).incremental == pytest.approx(clean.incremental)


def test_an_arm_column_names_the_treated_regions(clean):
    rows = long(TABLE)
    rows["group"] = np.where(rows.region.isin(TREATED), "Test", "Control")
    assert analyze(rows, treated=None).lift == clean.lift
    assert "'Chicago' as treated" in message(analyze(rows, treated=TREATED[:2]), "arms")


@pytest.mark.parametrize(("freq", "unit"), [("7D", "week"), ("30D", "month"), ("B", "day")])
def test_coarser_dates_and_closed_weekends_have_no_gaps(freq, unit):
    result = analyze(long(wide(history=40, test=5, freq=freq, lift=0.2)))
    assert (result.data.unit, result.periods, statuses(result)) == (unit, 5, {})
    assert result.lift.median == pytest.approx(0.2, abs=0.04)


def lacking(region, first, last=None, value=np.nan):
    table = TABLE.copy()
    table.loc[first : last or first, region] = value
    return long(table)


def test_a_small_gap_is_estimated_and_named(clean):
    result = analyze(lacking("Austin", "2026-02-20"))
    assert "'Austin' on 2026-02-20" in message(result, "gaps")
    assert result.lift.median == pytest.approx(clean.lift.median, abs=0.002)


def test_a_gap_that_could_sway_the_answer_is_refused(clean):
    rows = lacking("Town 1", "2026-03-05")
    with pytest.raises(cl.InputError, match="no 'revenue' for 'Town 1' on 2026-03-05"):
        analyze(rows)
    assert analyze(rows, gaps="zero").lift == analyze(lacking("Town 1", "2026-03-05", value=0)).lift
    assert analyze(rows, gaps="estimate").lift.median == pytest.approx(clean.lift.median, abs=0.002)


def test_a_missing_day_is_left_out_with_its_spend():
    result = analyze(long(TABLE.drop(index="2026-03-05")), spend=1400)
    assert "2026-03-05" in message(result, "missing_dates")
    assert (result.periods, result.spend) == (13, pytest.approx(1300))


@pytest.mark.parametrize("value", [np.nan, 0])
@pytest.mark.parametrize("days", [("2026-01-05", "2026-01-20"), ("2026-03-07", "2026-03-15")])
def test_a_control_that_appears_or_vanishes_is_left_out(days, value):
    result = analyze(lacking("Town 1", *days, value))
    assert f"'Town 1' has no outcome from {days[0]} to {days[1]}" in message(
        result, "steady_regions"
    )
    assert result.lift == analyze(long(TABLE), exclude="Town 1").lift


def test_a_few_days_of_zeros_in_a_busy_region_are_no_effect():
    assert "Town 1" in analyze(lacking("Town 1", "2026-03-05", "2026-03-07", 0)).data.left_out
    assert analyze(lacking("Austin", "2026-03-13", "2026-03-15", 0)).decision.action == "invalid"


def test_a_treated_region_that_appears_late_is_refused():
    with pytest.raises(cl.InputError, match="--first-day 2026-01-21"):
        analyze(lacking("Austin", "2026-01-05", "2026-01-20"))


def test_a_last_day_that_has_just_begun_closes_no_region():
    table = TABLE.copy()
    table.iloc[-1] = [0] * 7 + [20]
    assert statuses(analyze(long(table))) == {}


def test_small_regions_may_have_empty_days():
    counts = TABLE.map(lambda sales: sales / 2000).apply(np.random.default_rng(0).poisson)
    assert "steady_regions" not in statuses(analyze(long(counts)))


def test_rows_with_no_region_are_no_control(clean):
    result = analyze(long(TABLE.assign(**{"(not set)": TABLE.Austin})))
    assert (statuses(result), result.lift) == ({"no_region": "warn"}, clean.lift)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda rows: pd.concat([rows, rows[9:10]]), "2 rows for 'Boston' on 2026-01-06"),
        (lambda rows: pd.concat([rows, rows]), "2 rows for 'Austin' on 2026-01-05"),
        (lambda rows: rows.astype(str).replace({"2026-01-06": "Tue"}), "line 10: 'date' is 'Tue'"),
        (lambda rows: rows.replace({"2026-01-06": "9999-12-31"}), "line 10: .* 1900 to 2099"),
        (lambda rows: rows.assign(revenue=["much", *rows.revenue[1:]]), "line 2: 'revenue'"),
        (lambda rows: rows.rename(columns={"region": "filiale"}), "Name it with --region"),
        (lambda rows: rows.assign(currency=["EUR", "USD"] * 280), "mixes 'EUR', 'USD'"),
        (lambda rows: rows.assign(order_id=rows.index // 2), "So is another row's"),
        (lambda rows: rows[:0], "no rows"),
    ],
)
def test_a_bad_table_is_refused(damage, said, tmp_path):
    damage(long(TABLE)).to_csv(file := tmp_path / "sales.csv", index=False)
    with pytest.raises(cl.InputError, match=said):
        analyze(file)


def test_a_lone_date_far_from_the_rest_is_no_part_of_the_test(clean):
    rows = long(TABLE).assign(order_id=lambda rows: rows.index)
    early, late = (rows[:1].assign(date=day, order_id=-7) for day in ("1970-01-01", "2099-12-31"))
    assert analyze(pd.concat([early, rows])).lift == clean.lift
    with pytest.raises(cl.InputError, match=r"to 2099-12-31.*--last-day"):
        analyze(pd.concat([rows, late]))
    assert analyze(pd.concat([rows, late]), last_day=rows.date.max()).lift == clean.lift


def test_a_currency_in_a_heading_hides_no_column(clean):
    rows = long(TABLE).rename(columns={"revenue": "Revenue (EUR)"})
    spend = 10.0 * (rows.region.isin(TREATED) & (rows.date >= START))
    result = analyze(rows.assign(**{"Amount spent (EUR)": spend}))
    assert (result.lift, result.spend, result.value) == (clean.lift, 3 * 14 * 10, 1)
    with pytest.raises(cl.InputError, match="one currency"):
        analyze(rows.assign(spend_usd=spend))


def test_a_total_with_no_date_is_left_out(clean, tmp_path):
    (path := tmp_path / "sales.csv").write_text(long(TABLE).to_csv(index=False) + ",Total,99999\n")
    assert analyze(path).lift == pytest.approx(clean.lift)


def test_orders_that_did_not_stand_are_left_out(clean):
    paid = long(TABLE).assign(status="Paid")
    void = paid[paid.region.isin(TREATED) & (paid.date >= START)].assign(status="Cancelled")
    orders = pd.concat([paid, void])
    result = analyze(orders.assign(order_id=range(len(orders))))
    assert result.lift == pytest.approx(clean.lift)
    assert message(result, "order_status").startswith("42 cancelled")


def test_an_unclear_status_is_settled_as_in_logs(clean):
    paid = long(TABLE).assign(status="paid")
    rows = pd.concat([paid, paid[paid.region == "Austin"].assign(status="pending")])
    with pytest.raises(cl.InputError, match="--where 'status!=pending'"):
        analyze(rows)
    assert analyze(rows, where="status!=pending").lift == clean.lift
    assert analyze(rows, ignore="status", sum_rows=True).actual > clean.actual


def test_a_days_sum_has_refunds_but_no_status(clean):
    rows = long(TABLE).assign(cancelled=[0, 1] * 280, status=["open", "refit"] * 280)
    rows = rows.assign(revenue=rows.revenue + rows.index, refund_amount=rows.index)
    assert analyze(rows).incremental == pytest.approx(clean.incremental)
    counted = long(TABLE).rename(columns={"revenue": "orders"}).assign(refund_amount=rows.index)
    assert analyze(counted).actual == clean.actual


@pytest.mark.parametrize(
    ("name", "written", "more", "action"),
    [
        ("sales", "{:.0f}", {}, "undecided"),
        ("Total", "{:.0f}", {}, "undecided"),
        ("sales", "${:.0f}", {}, "stop"),
        ("sales", "{:.0f}", {"currency": "EUR"}, "stop"),
        ("Sales (EUR)", "{:.0f}", {}, "stop"),
        ("revenue", "{:.0f}", {}, "stop"),
    ],
)
def test_whole_numbers_are_money_only_if_the_table_says_so(name, written, more, action):
    rows = long(TABLE.map(written.format)).rename(columns={"revenue": name}).assign(**more)
    assert analyze(rows, spend=1e6).decision.action == action


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("event", ["Refunded Order", "Cancelled Order"])
def test_an_event_undoes_its_order(event, numbered, clean):
    paid = long(TABLE).assign(event="Placed Order")
    more = paid[paid.region == "Austin"].assign(revenue=70.0).rename(lambda row: row + 1000)
    rows = pd.concat([paid, more, more.assign(event=event)])
    rows = rows.assign(order_id=rows.index + 1) if numbered else rows
    assert analyze(rows, sum_rows=not numbered).incremental == pytest.approx(clean.incremental)


def test_a_weekend_is_no_date(clean):
    rows = long(TABLE).rename(columns={"date": "day"})
    assert analyze(rows.assign(weekend=False)).lift == clean.lift
    assert analyze(rows.rename(columns={"day": "weekend"})).lift == clean.lift


def test_large_regions_lead_to_the_column_of_smaller_ones():
    rows = long(TABLE).rename(columns={"region": "city"}).assign(region="South")
    for options in {}, {"sum_rows": True}:
        with pytest.raises(cl.InputError, match="--region can name 'city'"):
            cl.geo_plan(rows, **options)
