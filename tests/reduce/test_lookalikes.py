"""Ordinary columns that look like a shop's, and must not be read by its rules."""

import pandas as pd
import pytest

import clicklift as cl
from clicklift.geo.reading import read_cells
from tests.reduce.test_event_columns import ENTRIES, ORDERS, TRUTH, USERS, figures, read, troubles

HARMLESS = {
    "type": ["new", "returning"],
    "kind": ["single", "return"],
    "account_status": ["active", "blocked"],
    "onboarding": ["complete", "incomplete"],
    "cookies": ["accepted", "declined"],
    "promo": [None, "expired"],
    "is_multi_currency": [False, True],
    "currency_rate": [1, 2],
    "value_in_local_currency": [50, 70],
}
ADDRESSES = [f"{user}@example.com" for user in USERS]
SOME_ADDRESSES = [address if n % 3 else None for n, address in enumerate(ADDRESSES)]
OTHERS = [f"x{address}" for address in ADDRESSES]


def sales(**columns):
    return pd.DataFrame({"region": "OH", "date": "2026-03-02", "sales": [50, 30]} | columns)


def users(**columns):
    return ENTRIES.assign(revenue=([50] * 10 + [0] * 90) * 2, **columns).drop(columns="timestamp")


def test_in_logs():
    counts = read(ORDERS.assign(**{name: pair * 10 for name, pair in HARMLESS.items()}))
    assert (figures(counts), troubles(counts)) == (TRUTH, {})


def test_in_a_user_table():
    counts = cl.read_users(users(**{name: pair * 100 for name, pair in HARMLESS.items()}))
    assert (figures(counts), troubles(counts)) == (TRUTH, {})


def test_in_sales_by_region():
    assert read_cells(sales(**HARMLESS), {"sum_rows": True}).outcomes.sum() == 80


@pytest.mark.parametrize(
    ("columns", "outcome", "total"),
    [
        ({"type": ["sale", "return"]}, "sales", 20),
        ({"payment": ["succeeded", "blocked"]}, "sales", 50),
        ({"refunded": [None, "2026-03-04"]}, "sales", 50),
        (
            {"monetary_value": [50, 30], "refund_amount": [0, 10], "order_id": [1, 2]},
            "monetary_value",
            70,
        ),
        (
            {
                "subtotal": [50, 30],
                "order_id": 1,
                "sku": ["A", "B"],
                "item_status": ["shipped", "cancelled"],
            },
            "subtotal",
            50,
        ),
        ({"online_revenue": 80, "order_id": 1, "sku": ["A", "B"]}, "online_revenue", 80),
        ({"amount": [50, 30], "currency": "xof", "livemode": True}, "amount", 80),
    ],
)
def test_the_rules_hold_where_they_are_meant_to(columns, outcome, total):
    options = {"sum_rows": True, "outcome": outcome}
    assert read_cells(sales(**columns), options).outcomes.sum() == total


@pytest.mark.parametrize(
    ("columns", "total"),
    [
        ({"revenue": [5000, 3000], "refunds": [45, 31]}, 8000),
        ({"revenue": [50, 30], "refunds": [0, 30]}, 50),
        ({"revenue": [50, 30], "refunds": [0, 2.5]}, 77.5),
        ({"gross_sales": [50, 30], "refund_amount": 10}, 60),
        ({"new_customer_sales": [50, 30], "refund_amount": 10}, 80),
        ({"total_visits": [50, 30], "refund_amount": 10}, 80),
        ({"profit": [50, 30], "refund_amount": 10, "order_id": [1, 2]}, 80),
    ],
)
def test_only_money_comes_off_and_only_off_the_takings(columns, total):
    table = sales(region=["OH", "TX"], **columns)
    assert read_cells(table, {"outcome": next(iter(columns))}).outcomes.sum() == total


def test_an_unpaid_channel_is_not_dropped_unasked():
    with pytest.raises(cl.InputError, match="--ignore 'is_paid'"):
        read_cells(sales(is_paid=[1, 0]), {"sum_rows": True})
    assert read_cells(sales(is_paid=[1, 0]), {"sum_rows": True, "ignore": "is_paid"}).outcomes == 80


def test_a_refund_beside_no_revenue_shows_that_revenue_is_net():
    assert figures(cl.read_users(users(refund_amount=([5] * 10 + [50] + [0] * 89) * 2))) == TRUTH


@pytest.mark.parametrize(
    ("entries", "orders"),
    [
        ({"id": USERS, "stripe_customer_id": OTHERS}, {"user_id": USERS}),
        (
            {"email": ADDRESSES, "shopify_customer_id": range(1, 201)},
            {"email": ADDRESSES, "stripe_customer_id": USERS},
        ),
        ({"customer_id": ADDRESSES}, {"billing_email": OTHERS, "customer_id": ADDRESSES}),
        ({"email": ADDRESSES}, {"contact_email": OTHERS, "email": ADDRESSES}),
        ({"id": USERS, "email": SOME_ADDRESSES}, {"id": USERS, "email": ADDRESSES}),
    ],
)
def test_logs_are_joined_by_the_id_that_both_have(entries, orders):
    bought = pd.DataFrame(orders).iloc[[*range(10), *range(100, 110)]]
    counts = read(
        bought.assign(timestamp=ORDERS.timestamp[0], value=50),
        ENTRIES.drop(columns="user_id").assign(**entries),
    )
    assert figures(counts) == TRUTH


def test_a_stray_capital_makes_no_segment():
    cells = cl.read_users(users(tier=["GOLD", "tin"] + ["gold", "tin"] * 99), by="tier").cells
    assert cells.users[cells.segments["tier"] == "gold"].sum() == 100


def test_a_stray_capital_makes_no_segment_of_a_log():
    entries = ENTRIES.assign(tier=["GOLD", "tin"] + ["gold", "tin"] * 99)
    cells = cl.read_events(assignments=entries, conversions=ORDERS, by="tier").cells
    assert cells.users[cells.segments["tier"] == "gold"].sum() == 100


def test_an_ad_servers_line_item_is_no_part_of_an_order():
    leads = ORDERS.drop(columns="order_id").assign(line_item_name="Video", value=[100, None] * 10)
    assert figures(read(leads)) == TRUTH
