"""Several metrics, revenue alone, a covariate and the ads' cost, from a table and its counts."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clicklift as cl
from benchmarks import unused_columns as study
from benchmarks.customers import covariate_band, revenue_band
from clicklift.engines.connect import connect
from clicklift.reduce import bands
from clicklift.reduce.covariates import covariate_rank
from clicklift.reduce.saved import counts_csv
from tests.reduce.test_survey import made

FUNNEL = {"converted": ["purchase", "visit"], "revenue": "paid"}


def customers(size=600, seed=0):
    rng = np.random.default_rng(seed)
    earlier = (rng.random(size) < 0.6) * rng.lognormal(3, 1.5, size).round(2)
    visit = rng.random(size) < 0.5
    purchase = visit & (rng.random(size) < 0.2 + 0.3 * (earlier > 20))
    treated = np.arange(size) % 2
    return pd.DataFrame(
        {
            "user_id": np.arange(size) + 1,
            "arm": np.where(treated, "treatment", "control"),
            "device": rng.choice(["phone", "desk"], size),
            "visit": visit.astype(int),
            "purchase": purchase.astype(int),
            "paid": purchase * rng.lognormal(3, 1, size).round(2),
            "pre_revenue": np.where(rng.random(size) < 0.05, np.nan, earlier - 3 * (earlier > 90)),
            "ad_cost": treated * rng.random(size).round(3),
            "impressions": treated * rng.integers(0, 9, size),
        }
    )


def same_sums(cells, frame):
    """Compare every measure with pandas, group by group."""
    x, y = frame.pre_revenue.fillna(0), frame.paid
    keys = {"arm": frame.arm != "control", "purchase": frame.purchase > 0}
    keys |= {"x": covariate_band(frame.pre_revenue.to_numpy()), "y": revenue_band(y.to_numpy())}
    sums = {"n": 1, "visit": frame.visit, "y1": y, "y2": y * y, "x1": x, "x2": x * x, "xy": x * y}
    sums |= {"xp": x * frame.purchase, "xv": x * frame.visit}
    sums |= {"cost": frame.ad_cost, "ads": frame.impressions}
    bought, visited, earlier = cells.primary, cells.metrics["visit"], cells.covariate
    ours = [cells.arm > 0, cells.converted, earlier.band, cells.revenue_band, cells.users]
    ours += [visited.converters, *bought.amounts["revenue"], earlier.total, earlier.squares]
    ours += [bought.with_covariate["revenue"], bought.with_covariate["converters"]]
    ours += [visited.with_covariate["converters"], cells.spend, cells.ads_shown]
    found, expected = (
        pd.DataFrame(columns).groupby(list(keys), dropna=False).sum()
        for columns in (dict(zip(keys | sums, ours, strict=True)), keys | sums)
    )
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-9)


@pytest.mark.parametrize("saved_as", [None, {}, {"sep": ";", "decimal": ","}])
def test_every_sum_is_that_of_pandas(saved_as, tmp_path):
    source = frame = customers()
    if saved_as is not None:
        frame.to_csv(source := tmp_path / "users.csv", index=False, **saved_as)
    counts = cl.read_users(source, by="device", **FUNNEL)
    assert list(counts.cells.metrics) == ["purchase", "visit"]
    assert counts.cells.covariate[:2] == ("pre_revenue", False)
    assert "'pre_revenue' was taken for behaviour before entry" in counts.audit.notes[0]
    same_sums(counts.cells, frame)


def test_the_bands_in_sql_are_those_of_numpy():
    edges = np.append(
        10 ** (np.arange(-60, 90) / 6), np.outer(range(1, 10), 10.0 ** np.arange(-7, 12))
    )
    values = np.r_[0, edges, -edges, edges * (1 - 1e-7), edges * (1 + 1e-7), edges * (1 - 1e-15)]
    with connect() as engine:
        engine.connection.register("numbers", pd.DataFrame({"v": [*values, None]}))
        codes = f"{bands.covariate_code('v')} AS x, {bands.revenue_code('v')} AS y"
        found = engine.fetch(f"SELECT {codes} FROM numbers")
    expected = [*covariate_band(values), np.nan]
    np.testing.assert_allclose(bands.covariate_bands(found["x"]), expected, rtol=1e-11)
    np.testing.assert_allclose(bands.revenue_bands(found["y"]), [*revenue_band(values), 0])


@settings(max_examples=6)
@given(
    seed=st.integers(0, 99),
    dropped=st.sets(st.sampled_from(["pre_revenue", "ad_cost", "impressions"])),
    options=st.fixed_dictionaries(
        {"converted": st.sampled_from([None, "purchase", ["visit", "purchase"]])},
        optional={"by": st.just("device"), "covariate": st.just("= earlier, in €")},
    ),
    ending=st.sampled_from(["csv", "parquet"]),
)
def test_a_saved_table_gives_the_same_answer(tmp_path_factory, seed, dropped, options, ending):
    frame = customers(seed=seed)
    frame = frame.assign(**{"= earlier, in €": frame.pre_revenue / 999 - 0.01})
    counts = cl.read_users(frame.drop(columns=list(dropped)), revenue="paid", **options)
    cl.write_counts(counts, path := tmp_path_factory.mktemp("saved") / f"counts.{ending}")
    saved = cl.read_users(path)
    assert counts_csv(saved) == counts_csv(counts)
    assert not saved.audit.notes + saved.audit.unused_columns
    first, again = (cl.analyze(one, draws=1024).to_dict() for one in (counts, saved))
    of_reading = ("audit", "checks")
    assert {**first, **dict.fromkeys(of_reading)} == {**again, **dict.fromkeys(of_reading)}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda table: table.drop(columns="revenue_by_covariate"), "lacks 'revenue_by_covariate'"),
        (lambda table: table.rename(columns=str.upper).iloc[:, :-3], "lacks 'metric_names', 'cov"),
        (lambda table: table.assign(revenue_floor=5), "does not fit the revenue"),
        (lambda table: table.assign(metric2_converters=999), "at most the row's users"),
    ],
)
def test_a_damaged_saved_table_is_refused(damage, message, tmp_path):
    cl.write_counts(cl.read_users(customers(), **FUNNEL), tmp_path / "counts.csv")
    with pytest.raises(cl.InputError, match=message):
        cl.read_users(damage(pd.read_csv(tmp_path / "counts.csv")))


def test_arm_and_revenue_are_enough(tmp_path):
    path = tmp_path / "users.csv"
    path.write_text(
        'Export\narm,revenue\ncontrol,\ncontrol,"1,200.50"\n,\ntest,0\ntest,5\ntest,7\n'
    )
    counts = cl.read_users(path)
    assert (counts.control_converters, counts.treatment_converters) == (1, 2)
    assert counts.cells.primary.amounts["revenue"].total.sum() == 1212.5
    with pytest.raises(cl.InputError, match="no 'converted' column"):
        cl.read_users({"arm": ["control", "test"], "revenue": [5, 9], "users": [10, 10]})


def test_a_list_of_orders_is_no_table_of_users():
    orders = {"arm": [0, 0, 1, 1], "revenue": [5, 9, 4, 20]}
    assert "Every user has revenue" in cl.read_users(orders).audit.notes[-1]
    with pytest.raises(cl.InputError, match="'order_id', so its rows do not seem to be users"):
        cl.read_users(orders | {"order_id": [1, 2, 3, 4]})


def covariate_among(**columns):
    counts = cl.read_users({"arm": [0, 1], "converted": [0, 1], **columns})
    return counts.cells.covariate and counts.cells.covariate.name


def test_only_a_name_that_plainly_means_before_entry_is_taken():
    before = (
        "pre_revenue|revenue_before|Prior Spend|spend_90d_before|history|prior_90d_orders|PreSpend"
        "|pre_period_revenue|revenue_before_test|past_purchases|n_visits_pre|baseline_revenue_usd"
        "|spend in the 30 days before entry|revenue_prior_to_test|purchased_before"
    ).split("|")
    after = (
        "revenue_before_tax|pre_tax_revenue|pre_discount_amount|value_before_purchase|pre_orders"
        "|visits_before_purchase|days_before_purchase|before_order_count|pre_purchase_visits"
        "|spend_past_30d|previous_month_spend|spend_last_90d|lifetime_revenue|post_revenue|prepaid"
        "|pre_order_value|premium_revenue|presales|history_segment|revenue_90d|pre_post_spend"
        "|pre_conversion_count|pre_purchase_amount"
    ).split("|")
    assert [name for name in before if covariate_rank(name, []) is None] == []
    assert [name for name in after if covariate_rank(name, []) is not None] == []
    assert covariate_among(orders=[0, 1], pre_orders=[1, 2]) == "pre_orders"
    assert covariate_among(pre_visits=[1, 2], pre_spend=[1, 2], history=["a", "b"]) == "pre_spend"
    assert covariate_among(pre_spend=[1, 2], users=[5, 9]) is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariate": "device"}, "'device' is .* a number known before entry"),
        ({"covariate": "joined"}, "'joined' holds dates"),
        ({"covariate": "endless"}, "'endless' is 'inf'"),
        ({"covariate": "paid"}, "'paid' is already the revenue column"),
        ({"covariate": "visit"}, "'visit' is already a metric"),
        ({"covariate": "pre_revenu"}, "Did you mean 'pre_revenue'"),
        ({"covariate": "pre_revenue", "users": "one"}, "needs a row for each user"),
        ({"converted": ["purchase", "never"]}, "no user has a yes in 'never'"),
        ({"converted": ["purchase", "Purchase"]}, "already a metric"),
        ({"converted": ["purchase", "device"]}, "Use 0/1"),
        ({"by": "visit"}, "not fixed before a user enters"),
        ({"spend_column": "paid"}, "already the revenue column"),
        ({"spend_column": "owed"}, "'owed' cannot be negative"),
    ],
)
def test_bad_measures_get_a_message(options, message):
    odd = {"joined": pd.Timestamp("2026-03-02"), "endless": np.inf, "never": 0, "owed": -1}
    with pytest.raises(cl.InputError, match=message):
        cl.read_users(customers(60).assign(one=1, **odd), **FUNNEL | options)


def test_a_guessed_column_never_stops_the_reading():
    frame = customers().assign(ad_cost=5000.0, impressions="many")
    frame.loc[7, "pre_revenue"] = np.inf
    counts = cl.read_users(frame, **FUNNEL)
    assert counts.cells.covariate is counts.cells.spend is counts.cells.ads_shown is None
    assert sum("was not used" in note for note in counts.audit.notes) == 3
    assert cl.read_users(frame, spend_column="ad_cost", **FUNNEL).cells.spend.sum() == 3e6


@pytest.mark.parametrize("scale", [0.001, 1, 150])
def test_the_unit_of_money_changes_no_decision(scale):
    frame = customers()[["arm", "purchase", "paid", "ad_cost"]]
    frame = frame.assign(paid=frame.paid * scale, ad_cost=frame.ad_cost * 12 * scale)
    flat = frame.assign(ad_cost=6 * scale * (frame.arm == "treatment"))
    for table, money in (
        (frame, {"revenue": "paid"}),
        (flat, {"revenue": "paid"}),
        (frame.drop(columns="paid"), {"value": 30 * scale}),
    ):
        result = cl.analyze(table, converted="purchase", margin=0.3, **money)
        assert result.decision.action == "stop"
        assert result.money.spend == pytest.approx(table.ad_cost.sum())
    total = frame.assign(ad_cost=frame.ad_cost.sum())
    assert cl.read_users(total, converted="purchase", revenue="paid").cells.spend is None


@pytest.mark.parametrize("revenue", [None, "paid"])
def test_a_cost_that_may_be_a_total_or_a_price_is_asked_about(revenue):
    with pytest.raises(cl.InputError, match=r"150\.00 a user.*--spend-column.*--ignore"):
        cl.read_users(customers().assign(ad_cost=150), converted="purchase", revenue=revenue)


def test_a_guessed_covariate_that_set_the_split_is_refused():
    frame = made(study.members, 5_000).rename(columns={"x": "purchased_before"})
    with pytest.raises(cl.InputError, match="--strata purchased_before"):
        cl.read_users(frame)
    assert cl.read_users(frame, strata="purchased_before").cells.covariate is None


def test_spend_is_not_taken_for_the_ads_cost():
    counts = cl.read_users(customers().rename(columns={"ad_cost": "spend"}), converted="purchase")
    assert counts.cells.spend is None
    assert "'spend' was not used. Name it with --spend-column" in counts.audit.notes[-1]


@pytest.mark.parametrize(
    ("cost", "total"),
    [([0, 0, 0.5, 0.5], 1), ([0, 20, 0, 20], None), ([0, 0, 0, 20], None), ([5] * 4, None)],
)
def test_a_bare_cost_is_the_ads_if_it_goes_with_them_and_not_with_purchases(cost, total):
    counts = cl.read_users({"arm": [0, 0, 1, 1], "converted": [0, 1, 0, 1], "cost": cost})
    assert (total and counts.cells.spend.sum(), counts.cells.spend is None) == (total, not total)
    assert ["--spend-column" in note for note in counts.audit.notes] == [not total]


@pytest.mark.parametrize(("cost", "total"), [([0, 0, 90, 10], 100), ([0, 0, 100, 100], None)])
def test_a_total_on_each_row_of_a_grouped_table_is_not_added_up(cost, total):
    table = {"arm": [0, 0, 1, 1], "converted": [0, 1, 0, 1], "users": [95, 5, 90, 10]}
    spend = cl.read_users(table | {"ad_spend": cost}).cells.spend
    assert (spend if spend is None else spend.sum()) == total


@pytest.mark.parametrize("named", [None, "pre_revenue"])
def test_a_covariate_may_be_among_the_attributes(named):
    frame = customers()
    traits = frame[["user_id", "pre_revenue"]].dropna()
    rest = frame.drop(columns="pre_revenue")
    counts = cl.read_users(rest, attributes=traits, covariate=named, **FUNNEL)
    same_sums(counts.cells, frame)
    assert counts.audit.unused_columns == ("device",)


def test_a_unit_has_its_members_measures_however_many_rows_they_have():
    frame = customers().assign(home=lambda f: f.index // 6 * 2 + f.index % 2)
    frame["pre_revenue"] = frame.pre_revenue.round(-2)  # so that members agree in it
    again = frame[frame.purchase > 0].assign(ad_cost=0.0, impressions=0)  # a second order
    rows = pd.concat([frame, again]).groupby(["home", "arm"])
    homes = rows[["paid", "ad_cost", "impressions"]].sum().join(rows[["visit", "purchase"]].max())
    homes["pre_revenue"] = frame.groupby(["home", "arm"]).pre_revenue.sum(min_count=1)
    same_sums(cl.read_users(rows.obj, unit="home", **FUNNEL).cells, homes.reset_index())


@pytest.mark.parametrize("unit", [None, "user_id"])
@pytest.mark.parametrize("metrics", [["purchase", "visit"], ["visit", "purchase"]])
def test_a_cancelled_order_is_still_a_visit(metrics, unit):
    frame = customers()
    ended = (frame.purchase > 0) & (frame.index % 3 == 0)
    options = {"converted": metrics, "revenue": "paid", "unit": unit}
    marked = frame.assign(order_status=np.where(ended, "cancelled", ""))
    frame.loc[ended, ["purchase", "paid"]] = 0
    assert counts_csv(cl.read_users(marked, **options)) == counts_csv(
        cl.read_users(frame, **options)
    )
