"""A warehouse reads orders as DuckDB does: by region, and beside a user's revenue."""

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from clicklift.geo.reading import read_cells
from tests.reduce.test_event_columns import figures
from tests.reduce.test_shops import ORDERS
from tests.warehouses.servers import Recorder

pytestmark = [pytest.mark.warehouse, pytest.mark.usefixtures("unrehearsed")]


@pytest.mark.parametrize("value", ["order_total", "item_value"])
def test_sales_by_region_leave_out_what_did_not_stand(warehouse, value):
    rows = [
        {
            "order_id": order.number,
            "region": order.state,
            "created_at": order.placed,
            "status": "failed" if order.fate == "failed" else "paid",
            "cancelled_at": order.placed if order.fate == "cancelled" else None,
            "sku": f"R{n}",
            value: order.total if value == "order_total" else price,
            "refunded": float(order.back if value == "order_total" else min(order.back, price)),
        }
        for order in (*ORDERS, *ORDERS[:5])
        for n, price in enumerate(order.prices)
        if value == "order_total" or order.fate != "part"
    ]
    options = {"database": warehouse.connection, "dialect": warehouse.dialect, "outcome": value}
    cells = read_cells(warehouse.load("sold", rows), options)
    local = read_cells(pd.DataFrame(rows), {"outcome": value})
    truth = sum(x.net for x in ORDERS if value == "order_total" or x.fate != "part")
    assert np.nansum(cells.outcomes) == truth
    np.testing.assert_array_equal(cells.outcomes, local.outcomes)


def test_twin_items_and_listed_refunds(warehouse):
    rows = [
        {"order_id": order.number, "region": order.state, "created_at": order.placed}
        | {"sku": "R", "gross_sales": price}
        | {"refund_items": "" if n else "amount:1.5|reason:|date:x;amount:2|reason:3|date:y"}
        for order in ORDERS
        for n, price in enumerate(order.prices)
    ]
    day = sorted({order.placed.date() for order in ORDERS})[1]
    rows += [row for row in rows if row["created_at"].date() == day]  # two exports overlap
    recorder = Recorder(warehouse.connection)
    options = {"database": recorder, "dialect": warehouse.dialect}
    cells = read_cells(warehouse.load("tills", rows), options | {"outcome": "gross_sales"})
    assert np.nansum(cells.outcomes) == sum(order.total - 3.5 for order in ORDERS)
    assert not any("RANGE BETWEEN" in sql for sql in recorder.asked)  # which Redshift lacks


@pytest.mark.parametrize("apart", [False, True])
def test_a_flag_marks_a_refunds_own_row_or_its_orders(warehouse, apart):
    rows = []
    for order in ORDERS:
        row = {"order_id": order.number, "region": order.state, "created_at": order.placed}
        rows += [row | {"total": 50.0, "refund_amount": 0.0, "is_refund": 0}] * apart
        rows += [row | {"total": 4.0 if apart else 50.0, "refund_amount": 4.0, "is_refund": 1}]
    options = {"database": warehouse.connection, "dialect": warehouse.dialect}
    cells = read_cells(warehouse.load(f"flagged_{apart:d}", rows), options)
    assert np.nansum(cells.outcomes) == 46 * len(ORDERS)


@pytest.mark.parametrize("unit", [None, "home"])
def test_a_user_tables_refunds_come_off(warehouse, unit):
    rows = [
        {"user_id": n + 1, "arm": n % 2, "converted": 1, "revenue": order.total}
        | {"refunded": float(order.back), "pre_revenue": 10.0}
        | ({"home": n // 4 * 2 + n % 2} if unit else {})
        for n, order in enumerate(ORDERS)
    ]
    options = {"database": warehouse.connection, "dialect": warehouse.dialect, "unit": unit}
    counts = cl.read_users(warehouse.load("buyers", rows), **options)
    assert [arm[2] for arm in figures(counts)] == [
        sum(order.total - order.back for order in ORDERS[arm::2]) for arm in (0, 1)
    ]
    assert counts.cells.covariate.total.sum() == 10 * len(ORDERS)
