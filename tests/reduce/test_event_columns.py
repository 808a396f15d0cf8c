"""Columns that change what a log's rows mean are used rightly, or refused by name.

Unless a test says otherwise, 10 of each arm's 100 users buy for 50.
"""

import pandas as pd
import pytest

import clicklift as cl
from clicklift.reduce.read import input_checks
from clicklift.reduce.saved import counts_csv

NOON, NEXT_DAY, LATER = (f"2026-03-0{day}T12:00:00Z" for day in (1, 2, 3))
USERS = [f"{arm}{n}" for arm in "ct" for n in range(100)]
ENTRIES = pd.DataFrame(
    {"user_id": USERS, "timestamp": NOON, "arm": ["control"] * 100 + ["treatment"] * 100}
)
TRUTH = (10, 100, 500), (10, 100, 500)


def bought(users, **columns):
    plain = {"timestamp": NEXT_DAY, "order_id": [f"o{user}" for user in users], "value": 50}
    return pd.DataFrame({"user_id": users, **plain, **columns})


ORDERS, OTHERS = bought(USERS[:10] + USERS[100:110]), bought(USERS[110:125])


def both(column, real, other):
    """The real orders, and 15 rows of other treated users that are none."""
    return pd.concat([ORDERS.assign(**{column: real}), OTHERS.assign(**{column: other})])


def read(conversions=ORDERS, impressions=ENTRIES, **options):
    return cl.read_events(impressions=impressions, conversions=conversions, **options)


def figures(counts):
    """Return each arm's converters, users and revenue."""
    cells, revenue = counts.cells, counts.cells.primary.amounts.get("revenue")
    columns = cells.primary.converters, cells.users, *([revenue.total] if revenue else [])
    return tuple(tuple(column[cells.arm == arm].sum() for column in columns) for arm in (0, 1))


def troubles(counts):
    return {c.name: c.status for c in input_checks(counts.audit, counts) if c.status != "pass"}


def by_arm(counts, rule):
    return [(line.control, line.treatment) for line in counts.audit.lines if line.rule == rule]


def test_harmless_columns_are_named_and_raise_nothing():
    orders = ORDERS.assign(
        estado=["SP", "RJ"] * 10,
        credited=["click", "view"] * 10,
        loyalty_status=["gold", "new"] * 10,
        landing_page=["checkout", "cart"] * 10,
        status="paid",
        currency=["usd", "USD"] * 10,
    )
    counts = read(orders, ENTRIES.assign(event_type=["ghost"] * 100 + ["impression"] * 100))
    assert (figures(counts), troubles(counts), counts.audit.notes) == (TRUTH, {}, ())
    assert counts.audit.unused_columns == (
        *("event_type", "estado", "credited", "loyalty_status", "landing_page"),
    )


@pytest.mark.parametrize(
    ("column", "real", "other"),
    [
        ("event_name", "purchase", "add_to_cart"),
        ("Conversion action", "Kauf", "Newsletter"),
        ("type", "purchase", "newsletter"),
        ("what", "Order Completed", "Product Added"),
    ],
)
def test_kinds_of_conversion_are_refused_until_one_is_chosen(column, real, other):
    with pytest.raises(cl.InputError, match=f"several kinds of event in '{column}'.*--event"):
        read(both(column, real, other))
    counts = read(both(column, real, other), event=real.lower())
    assert (figures(counts), troubles(counts)) == (TRUTH, {})
    assert by_arm(counts, "conversions_dropped") == [(0, 15)]
    assert read(both(column, real, other), where={column: [real, other]}).treatment_converters == 25


def test_a_click_far_down_the_impressions_is_seen():
    shown = pd.concat(
        [ENTRIES.assign(kind="impression")] * 251 + [ENTRIES[:1].assign(kind="click")]
    )
    with pytest.raises(cl.InputError, match="--impression-event 'impression'"):
        read(impressions=shown)
    assert by_arm(
        read(impressions=shown, impression_event="impression"), "impressions_dropped"
    ) == [(1, 0)]


def test_clicks_among_impressions_are_refused():
    with pytest.raises(cl.InputError, match="--click-event 'click'"):
        read(clicks=ENTRIES.assign(type=["click", "impression"] * 100))


@pytest.mark.parametrize("long", [False, True])
def test_one_table_of_events_gives_what_its_logs_do(tmp_path, command, monkeypatch, long):
    monkeypatch.setattr("clicklift.reduce.logs.columns._is_long_text", lambda table: long)
    clicks, shown = ORDERS[15:][["user_id", "timestamp"]], ENTRIES[100:160].drop(columns="arm")
    parts = {"joined": ENTRIES, "seen": shown, "tap": clicks, "paid": ORDERS, "browse": OTHERS}
    parts["joined"] = ENTRIES.assign(experiment="spring", is_bot=0)
    pd.concat(rows.assign(name=name) for name, rows in parts.items()).to_csv(
        tmp_path / "all.csv", index=False
    )
    finished = command(
        *("counts", "--events", tmp_path / "all.csv", "--assignment-event", "joined"),
        *("--impression-event", "seen", "--click-event", "tap", "--event", "paid"),
        *("--experiment", "spring", "--where", "is_bot=0"),
    )
    apart = read(impressions=shown, assignments=ENTRIES, clicks=clicks)
    assert finished.out == counts_csv(apart).replace(",conversions\n", ",paid\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"event": "purchse"}, "--event purchse: no row.*Did you mean 'purchase'"),
        ({"event": "purchase", "event_column": "kind"}, "no column 'kind'"),
        ({"click_event": "click"}, "needs --events or --clicks"),
        ({"where": "event!=x"}, "no row"),
        ({"impressions": None, "events": ORDERS}, "--impression-event or --assignment-event"),
    ],
)
def test_events_that_cannot_be_chosen(options, message):
    with pytest.raises(cl.InputError, match=message):
        read(both("event", "purchase", "visit"), **options)


@pytest.mark.parametrize(
    ("column", "real", "other"),
    [
        ("status", "completed", "cancelled"),
        ("Order Status", "wc-processing", "wc-failed"),
        ("outcome", "PAID", "Declined"),
        ("cancelled_at", None, LATER),
        ("is_cancelled", False, True),
        ("environment", "production", "sandbox"),
        ("refund_status", None, "refunded"),
        ("test_order", 0, 1),
    ],
)
def test_orders_that_did_not_stand_are_left_out_and_counted(column, real, other):
    counts = read(both(column, real, other))
    assert (figures(counts), troubles(counts)) == (TRUTH, {})
    assert by_arm(counts, "conversions_cancelled") == [(0, 15)]


@pytest.mark.parametrize(
    ("column", "real", "other"),
    [
        ("status", "paid", "pending"),
        ("status", 1, 4),
        ("status_code", 1, 9),
        ("estado", "A", "X"),
        ("is_test", 0, 1),
        ("duplicate", "no", "yes"),
        ("is_valid", "true", "false"),
        ("order_type", "web", "test"),
    ],
)
def test_an_unclear_status_is_refused_with_the_filter_that_settles_it(column, real, other):
    with pytest.raises(cl.InputError, match=f"--where '{column}!="):
        read(both(column, real, other))
    for where in (f"{column}!={other}", f"{column}={real}"):
        counts = read(both(column, real, other), where=where)
        assert (figures(counts), troubles(counts)) == (TRUTH, {})


@pytest.mark.parametrize(
    ("column", "real", "other"), [("tipo", "compra", "visita"), ("Art", "Kauf", "Warenkorb")]
)
def test_kinds_of_event_are_known_in_other_languages(column, real, other):
    with pytest.raises(cl.InputError, match=f"--event '{real}'"):
        read(both(column, real, other))


def test_a_cancellation_ends_an_order_and_a_failed_payment_does_not():
    history = [
        ORDERS.assign(status="failed", timestamp="2026-03-02T11:00:00Z"),
        both("status", "paid", "placed"),
        OTHERS.assign(status="cancelled", timestamp=LATER),
    ]
    assert figures(read(pd.concat(history))) == TRUTH
    events = [both("event", "purchase", "purchase"), OTHERS.assign(event="order_cancelled")]
    assert figures(read(pd.concat(events))) == TRUTH
    with pytest.raises(cl.InputError, match=r"cancel an order.*--order-id"):
        read(pd.concat(events).drop(columns="order_id"))


@pytest.mark.parametrize("event", [None, "purchase"])
@pytest.mark.parametrize("amounts", [{"value": None, "refund_value": 50}, {}, {"value": None}])
def test_a_refund_event_comes_off_and_converts_nobody(amounts, event):
    refunds = bought(["t0", "t50"], event_name="refund", timestamp=LATER, **amounts)
    counts = read(pd.concat([ORDERS.assign(event_name="purchase"), refunds]), event=event)
    assert (figures(counts), troubles(counts)) == (((10, 100, 500), (10, 100, 450)), {})


@pytest.mark.parametrize("column", ["currency", "paid_in"])
def test_currencies_are_never_added(column):
    orders = ORDERS.assign(**{column: ["USD", "JPY"] * 10}, value_usd=50, value=[50, 7500] * 10)
    counts = read(orders)
    assert (figures(counts), troubles(counts)) == (((10, 100), (10, 100)), {"currencies": "warn"})
    assert figures(read(orders, revenue="value_usd")) == TRUTH


@pytest.mark.parametrize(
    ("column", "values"),
    [("sku", [10, 20, 20]), ("artikel", [10, 20, 20]), (None, [10, 15, 25]), ("sku", [50, 50, 50])],
)
def test_items_add_up_while_repeats_and_a_repeated_total_count_once(column, values):
    items = [
        ORDERS.assign(value=v, **{column: f"A{n}"} if column else {}) for n, v in enumerate(values)
    ]
    counts = read(pd.concat(items * 2))
    assert (figures(counts), counts.cells.primary.amounts["orders"].total.sum()) == (TRUTH, 20)


def test_one_item_may_be_cancelled_while_the_rest_wait_to_be_shipped():
    items = [("A", 20, "shipped"), ("B", 30, "awaiting"), ("C", 99, "cancelled")]
    rows = [ORDERS.assign(sku=sku, value=value, shipping_status=x) for sku, value, x in items]
    assert figures(read(pd.concat(rows))) == TRUTH


def test_a_unit_price_is_multiplied_by_its_quantity():
    items = [ORDERS.assign(value=None, price=p, qty=n, sku=p) for p, n in ((10, 3), (20, 1))]
    assert figures(read(pd.concat(items), revenue="price")) == TRUTH


@pytest.mark.parametrize("options", [{}, {"where": "Financial Status!=voided"}])
def test_shopifys_export(tmp_path, options):
    text = (
        "Name,Email,Financial Status,Paid at,Fulfillment Status,Currency,Subtotal,Total,Created at,"
        "Lineitem quantity,Lineitem name,Lineitem price,Cancelled at,Refunded Amount,Device ID,Id\n"
    )
    placed = "2026-03-02 09:00:00 -0500"
    states = [("paid", "", 50, 0)] * 19 + [("partially_refunded", "", 80, 30)]
    states += [("voided", "", 50, 0), ("paid", placed, 50, 0), ("refunded", "", 50, 50)]
    buyers = [*ORDERS.user_id, "t50", "t51", "t52"]
    for n, (user, (status, cancelled, total, back)) in enumerate(zip(buyers, states, strict=True)):
        start = f"#{1001 + n},{user}@example.com"
        text += f"{start},{status},{placed},unfulfilled,USD,45,{total},{placed},1,Hat,15,"
        text += f"{cancelled},{back},,{n + 9000}\n{start},,,,,,,{placed},2,Sock,15,,,,\n"
    (tmp_path / "orders_export.csv").write_text(text)
    entries = ENTRIES.assign(user_id=ENTRIES.user_id + "@example.com")
    counts = read(tmp_path / "orders_export.csv", entries, **options)
    assert (figures(counts), troubles(counts)) == (TRUTH, {})


def test_an_analytics_export_counts_a_nested_transaction_once():
    sales = [("t0", "A", 40.0, 0), ("t0", "A", 40.0, 1), ("c0", "B", 30.0, 0), ("t1", "C", 20.0, 0)]
    rows = [
        {
            "event_timestamp": (1772452800 + 3600 * hour) * 10**6,
            "user_id": None,
            "user_pseudo_id": user,
            "ecommerce": {"transaction_id": order, "purchase_revenue": value},
        }
        for user, order, value, hour in sales
    ]
    assert figures(read(pd.DataFrame(rows))) == ((1, 100, 30), (2, 100, 60))


@pytest.mark.parametrize(
    "columns",
    [
        {"date": "2026-03-01", "time": "13:00:00"},
        {"Order Date": "1 Mar 2026", "Order Time": "1:00 PM"},
        {"date": "20260301", "hour": "13:00"},
    ],
)
def test_a_date_and_a_time_in_two_columns(columns):
    early = OTHERS.assign(**columns | {list(columns)[1]: "11:00"})
    counts = read(pd.concat([ORDERS.assign(**columns), early]).drop(columns="timestamp"))
    assert (figures(counts), by_arm(counts, "conversions_before_entry")) == (TRUTH, [(0, 15)])


def test_dated_entries_keep_their_first_day():
    entries = ENTRIES.assign(timestamp="2026-03-02")
    assert figures(read(impressions=None, assignments=entries, end="2026-03-08")) == TRUTH


def test_conversions_mostly_without_an_id_fail_a_check():
    nameless = bought([""] * 380, order_id=range(1, 381))
    assert troubles(read(pd.concat([ORDERS, nameless]))) == {"missing_ids": "fail"}
    assert troubles(read(pd.concat([ORDERS, nameless]), where="user_id!=")) == {}


@pytest.mark.parametrize("entries_too", [True, False])
def test_ids_of_two_kinds_are_refused_until_one_is_chosen(entries_too):
    entries, orders = (rows.assign(anonymous_id="a" + rows.user_id) for rows in (ENTRIES, ORDERS))
    for rows in (orders, entries)[: 1 + entries_too]:
        rows.loc[1::2, "user_id"] = None
    with pytest.raises(cl.InputError, match=r"two kinds.*--user-id anonymous_id"):
        read(orders, entries)
    assert figures(read(orders, entries, user_id="anonymous_id")) == TRUTH


def test_the_id_that_every_log_has_is_used():
    entries = ENTRIES.rename(columns={"user_id": "anonymous_id"})
    assert figures(read(ORDERS.assign(anonymous_id=ORDERS.user_id, user_id=7), entries)) == TRUTH


def test_a_bare_serial_id_is_not_taken_for_the_users():
    entries = ENTRIES.assign(user_id=range(1, 201))
    orders = pd.DataFrame({"id": range(91, 111), "created_at": NEXT_DAY, "amount": 50})
    with pytest.raises(cl.InputError, match="'id' is most often the number of the order"):
        read(orders, entries)
    assert figures(read(orders, entries, user_id="id")) == TRUTH


@pytest.mark.parametrize(
    ("name", "arms", "found"),
    [
        ("undefined", 2, {"missing_ids"}),
        ("99999", 2, {"shared_id", "both_arms"}),
        ("9", 1, {"shared_id"}),
    ],
)
def test_one_id_that_stands_for_many_people(name, arms, found):
    entries = pd.concat([ENTRIES, ENTRIES[::100][:arms].assign(user_id=name)])
    orders = pd.concat([ORDERS, bought([name] * 40, order_id=range(1, 41))])
    assert troubles(read(orders, entries)).keys() == found
    assert figures(read(orders, entries, where=f"user_id!={name}")) == TRUTH


@pytest.mark.parametrize("stray", ["2036-01-01T00:00:00Z", "2026-05-01T00:00:00Z"])
@pytest.mark.parametrize("log", ["conversions", "impressions"])
def test_a_stray_date_does_not_move_the_end_of_the_data(log, stray):
    late = ENTRIES.assign(user_id="late" + ENTRIES.user_id, timestamp="2026-03-09T12:00:00Z")
    logs = {"impressions": pd.concat([ENTRIES, late]), "conversions": ORDERS}
    logs[log] = pd.concat([logs[log], logs[log][:1].assign(timestamp=stray)])
    counts = read(**logs, window="7d")
    assert figures(counts) == TRUTH
    assert stray in counts.audit.notes[0]


def test_a_stray_early_entry_enters_with_the_rest():
    entries = pd.concat([ENTRIES, ENTRIES[:1].assign(timestamp="2001-01-01T00:00:00Z")])
    counts = read(impressions=entries, window="2d", end="2026-03-08")
    assert (figures(counts), len(set(counts.cells.entry_day))) == (TRUTH, 1)


def test_the_last_day_counts_to_its_local_midnight():
    times = ["2026-03-09T03:59:59Z", "2026-03-09T04:00:00Z"]  # on a day of 23 hours
    orders = pd.concat([ORDERS, bought(["t50", "t51"], timestamp=times)])
    counts = read(orders, last_day="2026-03-08", timezone="America/New_York")
    assert counts.treatment_converters == 11
    for wrong in {"last_day": "2026-03-08 12:00"}, {"last_day": "2026-03-08", "end": "2026-03-09"}:
        with pytest.raises(cl.InputError, match="either --last-day with a bare date"):
            read(**wrong)


def test_a_late_conversion_in_a_quiet_test_is_no_stray():
    late = bought(["t50"], timestamp="2026-05-01T00:00:00Z")
    assert read(pd.concat([ORDERS, late])).treatment_converters == 11


def test_spend_is_told_what_share_of_the_ads_the_windows_hold():
    again = [ENTRIES.assign(timestamp=f"2026-03-{day}T12:00:00Z") for day in ("09", "17", "25")]
    cells = read(impressions=pd.concat([ENTRIES, *again]), window="7d").cells
    treated = cells.arm == 1
    assert (cells.impressions[treated].sum(), cells.impressions_in_window[treated].sum()) == (
        400,
        100,
    )
    for end, cut in (("2026-03-08T12:00:00Z", 0), ("2026-03-09", 200)):
        cells = read(impressions=None, assignments=ENTRIES, window="7d", end=end).cells
        assert (cells.users_cut_by_window.sum(), cells.impressions) == (cut, None)


@pytest.mark.parametrize("unit", [None, "home"])
@pytest.mark.parametrize("rule", [{"window": "7d", "end": "2026-03-09"}, {"start": "2026-03-01"}])
def test_a_filter_is_judged_on_all_who_entered_a_ramp(rule, unit):
    waves = [("control", NOON, 800), ("treatment", NOON, 200)]
    waves += [("control", LATER, 200), ("treatment", LATER, 800)]
    homes = pd.DataFrame([wave[:2] for wave in waves for _ in range(wave[2])])
    homes = homes.set_axis(["arm", "timestamp"], axis=1).assign(home=homes.index + 1)
    homes["country"] = ["US" if n % 10 < 3 else "FR" for n in homes.index]
    entries = pd.concat([homes.assign(user_id=member + homes.home.astype(str)) for member in "ab"])
    if "start" in rule:
        entries["born"] = entries.timestamp.replace(NOON, "2026-02-01T12:00:00Z")
        rule = rule | {"birth": "born"}
    entries = entries if unit else entries.drop(columns="home")
    counts = read(bought(["a4", "a804"]), entries, where="country=FR", unit=unit, **rule)
    assert counts.treatment_users == (140 if unit else 280)
    [check] = [one for one in input_checks(counts.audit, counts) if one.name == "filter_balance"]
    assert check.status == "pass"
    assert "30% of the control and 30% of the treated" in check.message


@pytest.mark.parametrize(("bots", "found"), [((20, 22), {}), ((2, 40), {"filter_balance": "fail"})])
def test_a_filter_counts_the_users_that_it_drops_and_must_drop_them_evenly(bots, found):
    entries = ENTRIES.assign(is_bot=[n >= 100 - many for many in bots for n in range(100)])
    counts = read(impressions=pd.concat([entries, entries]), where="is_bot=0")
    assert figures(counts) == tuple((10, 100 - many, 500) for many in bots)
    assert (by_arm(counts, "where"), troubles(counts)) == ([bots], found)


def test_a_filter_that_moves_one_arms_entries_fails():
    early = ENTRIES[100:150].assign(timestamp="2026-02-27T12:00:00Z", device="desk")
    counts = read(
        impressions=pd.concat([ENTRIES.assign(device="phone"), early]), where="device=phone"
    )
    assert (figures(counts), troubles(counts)) == (TRUTH, {"entry_balance": "fail"})


def test_one_experiment_of_several():
    other = ENTRIES.assign(
        arm=["old", "new"] * 100, timestamp="2026-01-05T12:00:00Z", test_id="jan"
    )
    entries = pd.concat([other, ENTRIES.assign(test_id="spring")])
    with pytest.raises(cl.InputError, match="several tests in 'test_id'"):
        read(impressions=entries)
    counts = read(impressions=entries, experiment="spring")
    assert (figures(counts), troubles(counts)) == (TRUTH, {})
    assert counts.audit.total("impressions_dropped") == 200


def test_attributes_give_segments_strata_filters_and_units():
    traits = pd.DataFrame(
        {
            "user_id": USERS,
            "tier": ["gold", "gold", "basic", "basic"] * 50,
            "home": [n // 2 for n in range(200)],
            "age": 30,
        }
    )
    counts = read(attributes=traits[:-4], by="tier", strata="tier")
    gold = counts.cells.segments["tier"] == "gold"
    assert (figures(counts), counts.cells.users[gold].sum()) == (TRUTH, 98)
    assert counts.cells.strata["tier"].tolist() == counts.cells.segments["tier"].tolist()
    assert (by_arm(counts, "no_attributes"), counts.audit.unused_columns) == (
        [(0, 4)],
        ("home", "age"),
    )
    assert figures(read(attributes=traits, where="tier=gold")) == ((6, 50, 300),) * 2
    assert figures(read(attributes=traits, unit="home")) == ((5, 50, 500),) * 2


def test_a_user_in_two_units_is_refused():
    with pytest.raises(cl.InputError, match="more than one 'store'"):
        read(
            impressions=pd.concat([ENTRIES.assign(store=1), ENTRIES.assign(store=2)]), unit="store"
        )


def test_households_that_were_randomized_together_are_refused():
    entries = pd.concat([ENTRIES.assign(household_id=[n // 5 for n in range(200)])] * 2)
    with pytest.raises(cl.InputError, match="--unit household_id"):
        read(impressions=entries)
    counts = read(impressions=entries, unit="household_id")
    assert (figures(counts), by_arm(counts, "joined_to_unit")) == (((2, 20, 500),) * 2, [(80, 80)])


def test_a_column_that_set_the_split_is_refused_until_it_is_a_stratum():
    waves = {(1, "control"): 900, (1, "treatment"): 100, (2, "control"): 100, (2, "treatment"): 900}
    rows = [key for key, users in waves.items() for _ in range(users)]
    entries = pd.DataFrame(rows, columns=["wave", "arm"]).assign(user_id=range(1, 2001), time=NOON)
    orders = bought(entries.user_id[1000::5])
    with pytest.raises(cl.InputError, match="--strata wave"):
        read(orders, entries)
    assert set(read(orders, entries, strata="wave").cells.strata["wave"]) == {"1", "2"}


def test_a_mistyped_column_to_ignore_is_refused():
    with pytest.raises(cl.InputError, match="no column 'stauts'"):
        read(both("status", "paid", "cancelled"), ignore="stauts")


def test_an_ignored_column_is_left_alone():
    counts = read(both("status", "paid", "cancelled"), ignore="status")
    assert (counts.treatment_converters, counts.audit.unused_columns) == (25, ("status",))


def test_a_later_log_need_not_name_the_test():
    entries = pd.concat(
        ENTRIES.assign(experiment=name, user_id=ENTRIES.user_id + end)
        for name, end in (("spring", ""), ("fall", "x"))
    )
    orders = pd.concat([ORDERS.assign(experiment=["spring", ""] * 10), OTHERS])
    orders = orders.fillna({"experiment": "fall"})
    assert figures(read(orders, entries, experiment="spring")) == TRUTH


def test_a_filter_on_a_column_of_dates():
    orders = both("shipped", pd.Timestamp("2026-03-02").date(), pd.Timestamp("2026-03-03").date())
    assert figures(read(orders, where="shipped=2026-03-02")) == TRUTH
    with pytest.raises(cl.InputError, match="has '2026-02-30'"):
        read(orders, where="shipped=2026-02-30")


def test_a_ramp_is_found_by_a_date_that_is_not_the_logs_time():
    """The ad does nothing, but the later users convert more and are mostly treated."""
    groups = [(1, 0, 8000, 400), (1, 1, 2000, 100), (2, 0, 2000, 400), (2, 1, 8000, 1600)]
    rows = pd.DataFrame(
        [
            (f"2026-02-0{day}", arm, n < buyers)
            for day, arm, size, buyers in groups
            for n in range(size)
        ],
        columns=["assigned_date", "arm", "buys"],
    ).sample(frac=1, random_state=0)
    rows = rows.assign(user_id=range(1, len(rows) + 1), timestamp=NOON)
    orders = bought(rows.user_id[rows.pop("buys")].tolist())
    result = cl.analyze(impressions=rows, conversions=orders)
    assert result.campaign.lift.median == pytest.approx(0, abs=0.005)
