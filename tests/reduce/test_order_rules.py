"""One small table for each rule on orders. Logs share the rules, and regions read them quickest."""

import numpy as np
import pandas as pd
import pytest

from clicklift.geo.reading import read_cells

LATER = ["2026-03-02", "2026-03-03", "2026-03-04"]
TWO_ITEMS = {"order_id": 1, "sku": ["A", "B"]}
RULES = {
    "a refund's row may say refunded": (
        {"order_id": 1, "total": [50, -20], "status": ["paid", "refunded"]},
        {},
        30,
    ),
    "equal refunds on two days both come off": (
        {"order_id": 1, "total": [50, -10, -10], "date": LATER},
        {},
        30,
    ),
    "a later row with another value is no item": (
        {"order_id": 1, "total": [30, 45], "date": LATER[:2]},
        {},
        30,
    ),
    "a failed order's currency does not matter": (
        {"total": [30, 900], "status": ["paid", "failed"], "currency": ["USD", "JPY"]},
        {},
        30,
    ),
    "a flag that is asked for counts": (
        {"total": [10, 20], "is_cancelled": [0, 1]},
        {"where": "is_cancelled=0,1"},
        30,
    ),
    "a filter that drops a value asks for none": (
        {"total": [30, 5, 7], "cancelled_at": [None, *LATER[:2]]},
        {"where": f"cancelled_at!={LATER[0]}"},
        30,
    ),
    "a status that is asked for counts": (
        {"total": [10, 20], "status": ["paid", "returned"]},
        {"where": "status=paid,returned"},
        30,
    ),
    "a refund that failed ends no order": (
        {"total": [10, 20], "refund_status": [None, "failed"]},
        {"where": "refund_status!="},
        20,
    ),
    "a cancellation far down the file": (
        {"total": [0.125] * 400 + [99], "cancelled": [None] * 400 + [LATER[0]]},
        {},
        50,
    ),
    "an empty column says nothing of payment": ({"total": [10, 20], "paid": None}, {}, 30),
    "a refund may be written below zero": ({"total": [50], "refund_amount": -20}, {}, 30),
    "a refund may have a row with no value": (
        {"total": [50, None], "refund_amount": [None, 20]},
        {},
        30,
    ),
    "a price with no quantity is for one": (
        {"price": [10, 10], "qty": [2, None]},
        {"outcome": "price"},
        30,
    ),
    "one odd order does not make the totals items": (
        {"order_id": np.repeat(range(1, 13), 2), "sku": ["A", "B"] * 12, "total": [5] * 23 + [0.5]},
        {},
        60.5,
    ),
    "items of one price add up": (TWO_ITEMS | {"line_total": 15}, {"outcome": "line_total"}, 30),
    "a refunded item leaves the rest": (
        TWO_ITEMS | {"total": [30, 20], "refunded": [0, 20]},
        {},
        30,
    ),
    "shops may number their own orders": (
        {"order_id": 1, "total": [10, 20], "region": ["OH", "TX"]},
        {"sum_rows": True},
        30,
    ),
    "items that are alike add up on request": (
        {"order_id": 1, "total": [15, 15]},
        {"sum_rows": True},
        30,
    ),
    "a refund is no further order": (
        {"order_id": [1, 2, 1], "event": ["purchase", "purchase", "refund"]},
        {"outcome": "order_id"},
        2,
    ),
}


@pytest.mark.parametrize("rule", RULES)
def test_rule(rule):
    columns, options, total = RULES[rule]
    orders = pd.DataFrame({"region": "OH", "date": LATER[0]} | columns)
    if "order_id" not in columns:
        orders["order_id"] = orders.index + 1
    assert np.nansum(read_cells(orders, options).outcomes) == total


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"amount": [5000, 4000], "amount_refunded": [0, 1000], "currency": "usd"}, {}),
        ({"amount": [50, 30], "currency": "jpy"}, {}),
        ({"amount": [50.0, 30.0], "currency": "usd"}, {}),
        ({"total_price": [50, 40], "current_total_price": [50, 30], "refunded": [0, 10]}, {}),
        ({"total": [50, 40], "amount_refunded": [0, 10], "status": ["paid", "refunded"]}, {}),
        ({"net_sales": [50, 30], "refund_amount": [0, 10]}, {}),
        ({"value_usd": [50, 40], "refund_value": [0, 1500], "refund_value_usd": [0, 10]}, {}),
        ({"amazon-order-id": [1, 2], "item-price": [50, 30], "qty": 2}, {"outcome": "item-price"}),
        ({"value": [50, 40, 10], "metric": ["Placed Order"] * 2 + ["Refunded Order"]}, {}),
    ],
)
def test_customers_keep_goods_for_80(columns, options):
    orders = pd.DataFrame(columns).assign(region="OH", date=LATER[0], livemode=True)
    assert read_cells(orders, options | {"sum_rows": True}).outcomes.sum() == 80
