"""Shops' exports, in their own layouts, give a plain count of the same orders.

Each is read as a log of conversions, and as sales by region.
"""

import csv
import datetime as dt
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from clicklift.geo.reading import read_cells
from tests.reduce.test_event_columns import figures, troubles

ZONE = "America/New_York"


class Order(NamedTuple):
    number: int
    customer: int
    placed: dt.datetime
    prices: list[float]
    fate: str

    @property
    def total(self):
        return sum(self.prices)

    @property
    def back(self):
        return {"part": 4.5, "refunded": self.total}.get(self.fate, 0)

    @property
    def net(self):
        return 0 if self.fate in ("cancelled", "failed") else self.total - self.back

    @property
    def email(self):
        return f"{'Bb'[self.number % 2]}uyer{self.customer}@example.com"

    @property
    def state(self):
        return ["OH", "TX", "WA"][self.customer % 3]


FATES = ["paid"] * 3 + ["part", "refunded", "cancelled", "failed"]
# Late in the evening, so that the day in UTC is the next one. The first day is before the test.
ORDERS = [
    Order(
        1001 + n,
        n * 7 % 30,
        dt.datetime(2026, 3, 1 + n % 4, 22, n, tzinfo=ZoneInfo(ZONE)),
        [10.0 + n, 20.0, 20.0][: 1 + n % 5 % 3],
        FATES[n % 7],
    )
    for n in range(56)
]


def shopify(order):
    placed = f"{order.placed:%Y-%m-%d %H:%M:%S %z}"
    statuses = {"part": "partially_refunded", "refunded": "refunded", "failed": "voided"}
    first = {
        "Financial Status": statuses.get(order.fate, "paid"),
        "Fulfillment Status": ["fulfilled", "unfulfilled", "scheduled"][order.number % 3],
        "Currency": "USD",
        "Total": order.total,
        "Billing Province": order.state,
        "Cancelled at": placed if order.fate == "cancelled" else "",
        "Refunded Amount": order.back,
        "Location": "",
        "Device ID": "" if order.number % 9 else 3,
        "Id": 5_000_000 + order.number,
    }
    for n, price in enumerate(order.prices):
        sent = "restocked" if order.back and not n else ["pending", "fulfilled"][order.number % 2]
        yield {"Name": f"#{order.number}", "Email": order.email, "Created at": placed} | {
            "Lineitem quantity": 1,
            "Lineitem name": f"Record {n}",
            "Lineitem price": price,
            "Lineitem fulfillment status": sent,
            **({} if n else first),
        }


def woocommerce(order):
    for n, price in enumerate(order.prices):
        yield {
            "Order Number": order.number,
            "Order Status": {"paid": "Completed", "part": "Processing"}.get(order.fate, order.fate),
            "Order Date": f"{order.placed:%Y-%m-%d %H:%M}",
            "State Code (Billing)": order.state,
            "Email (Billing)": order.email,
            "Order Refund Amount": order.back,
            "Order Total Amount": order.total,
            "SKU": f"R{n}",
            "Item Cost": price,
        }


def webtoffee(order):
    parts = [order.back - 1, 1] if order.back else []
    yield {
        "order_id": order.number,
        "order_date": f"{order.placed:%Y-%m-%d %H:%M:%S}",
        "status": {"paid": "completed", "part": "processing"}.get(order.fate, order.fate),
        "order_total": order.total,
        "billing_email": order.email,
        "billing_state": order.state,
        "refund_items": ";".join(
            f"amount:{x}|reason:2 late; 1 torn|date:2026-04-01" for x in parts
        ),
    }


def stripe(order):
    statuses = {"cancelled": "Paid", "failed": "requires_payment_method"}
    yield {
        "id": f"ch_3Q{order.number}",
        "Created date (UTC)": f"{order.placed.astimezone(dt.UTC):%Y-%m-%d %H:%M:%S}",
        "Amount": order.total,
        "Amount Refunded": order.back,
        "Currency": "usd",
        "Mode": "Live",
        "Refunded date (UTC)": "2026-04-01 10:00:00" if order.back else "",
        "Status": statuses.get(order.fate, "Paid"),
        "Card Address State": order.state,
        "Card CVC Status": ["pass", "unavailable", "fail"][order.number % 3],
        "Customer ID": f"cus_{order.customer}x",
        "Customer Email": order.email,
        "Dispute Status": "lost" if order.fate == "cancelled" else "won" * (order.number % 2),
    }


def square(order):
    """Only payments that went through are listed, and a refund is a row of its own."""
    if not order.net:
        return
    row = {
        "Date": f"{order.placed:%Y-%m-%d}",
        "Time": f"{order.placed:%H:%M:%S}",
        "Time Zone": "Eastern Time (US & Canada)",
        "Item": "Record",
        "Qty": "1.0",
        "Transaction ID": f"T{order.number}",
        "Event Type": "Payment",
        "Location": order.state,
        "Customer ID": f"SQ{order.customer}",
    }
    for n, price in enumerate(order.prices):  # the second and third are often exactly alike
        sleeve = n if order.number % 3 else min(n, 1)
        yield row | {"Modifiers Applied": f"Sleeve {sleeve}", "Net Sales": f"${price:.2f}"}
    if order.back:
        yield row | {"Event Type": "Refund", "Net Sales": f"-${order.back:.2f}"}


EMAILS = [f"buyer{n}@example.com" for n in range(30)]
SIGNED_UP = {"First Name": "Sam", "Created At": "2025-06-01 10:00:00"}
SHOPS = {
    shopify: ({"Customer ID": range(900, 930), "Email": EMAILS}, "Billing Province"),
    woocommerce: ({"Email": EMAILS, "Klaviyo ID": range(30), **SIGNED_UP}, "State Code (Billing)"),
    webtoffee: ({"Email": EMAILS}, "billing_state"),
    stripe: ({"Email Address": EMAILS}, "Card Address State"),
    square: ({"Email Address": EMAILS, "Square Customer ID": [f"SQ{n}" for n in range(30)]}, None),
}


def export(shop, folder):
    """The last day's orders are there twice, as where two exports overlap."""
    again = [] if shop is stripe else ORDERS[3::4]
    rows = [row for order in (*ORDERS, *again) for row in shop(order)]
    with (path := folder / "orders.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.mark.parametrize("shop", SHOPS)
def test_a_holdout_from_a_list_of_customers_and_an_export(shop, tmp_path):
    cl.assign(pd.DataFrame(SHOPS[shop][0]), salt="spring", output=tmp_path / "arms.csv")
    arms = pd.read_csv(tmp_path / "arms.csv").arm
    logs = {"assignments": tmp_path / "arms.csv", "conversions": export(shop, tmp_path)}
    counts = cl.read_events(**logs, start="2026-03-02", timezone=ZONE)
    truth = []
    for arm in ("control", "treatment"):
        own = [
            one for one in ORDERS if arms[one.customer] == arm and one.placed.day > 1 and one.net
        ]
        buyers = len({order.customer for order in own})
        truth.append((buyers, sum(arms == arm), sum(order.net for order in own)))
    assert (figures(counts), troubles(counts)) == (tuple(truth), {})
    assert counts.cells.converted_before.any()


@pytest.mark.parametrize("shop", SHOPS)
def test_sales_by_region_from_an_export(shop, tmp_path):
    options = {"region": SHOPS[shop][1], "timezone": ZONE}
    cells, truth = read_cells(export(shop, tmp_path), options), np.zeros((4, 3))
    for order in ORDERS:
        truth[order.placed.day - 1, order.customer % 3] += order.net
    assert (cells.regions, str(cells.dates[0])) == (["OH", "TX", "WA"], "2026-03-01")
    assert np.nan_to_num(cells.outcomes) == pytest.approx(truth)


@pytest.mark.parametrize(
    ("outcome", "truth"), [("Order Total Amount", "net"), ("Order Number", "")]
)
def test_sum_rows_never_adds_an_order_to_itself(outcome, truth, tmp_path):
    options = {"region": "State Code (Billing)", "outcome": outcome, "sum_rows": True}
    cells = read_cells(export(woocommerce, tmp_path), options)
    assert np.nansum(cells.outcomes) == sum(getattr(one, truth, 1) for one in ORDERS if one.net)


@pytest.mark.parametrize(
    ("baskets", "revenue"),
    [
        (["ab", "a", "bcbc", "c"], 12),  # exported twice
        (["ab", "a", "cc", "b"], 9),
        (["aab", "a", "cc", "b"], 13),  # this till writes twins
        (["aa", "b", "cc", "ab", "bb", "a"], 18),  # a café, where few buy several things
        (["aab", "a", "bcbc", "b"], 17),
        (["aab", *["ab"] * 20, "bcbc", "b"], 71),
    ],
)
def test_a_lone_order_that_was_exported_twice_counts_once(baskets, revenue):
    rows = [
        {"customer_id": "x", "Transaction ID": f"T{n}", "timestamp": f"2026-03-02 10:{n:02}"}
        | {"Item": item, "Qty": 1, "Net Sales": " abc".index(item)}
        for n, basket in enumerate(baskets)
        for item in basket
    ]
    entries = {"customer_id": ["x", "y"], "arm": [0, 1]}
    counts = cl.read_events(assignments=entries, conversions=pd.DataFrame(rows), start="2026-03-01")
    assert figures(counts)[0] == (1, 1, revenue)


def test_an_order_is_the_same_with_and_without_its_sign():
    orders = {
        "order_id": ["#5000", "#5001", "#5002", "5000", "5001", "5002"],
        "customer_id": ["x"] * 6,
        "region": ["OH", "OH", "TX"] * 2,
        "date": ["2026-03-02"] * 3 + ["2026-03-03"] * 3,
        "status": ["paid"] * 3 + ["cancelled", "paid", "paid"],
        "total": [10, 20, 40] * 2,
    }
    entries = {"customer_id": ["x", "y"], "arm": [0, 1]}
    counts = cl.read_events(assignments=entries, conversions=orders, start="2026-03-01")
    assert figures(counts)[0] == (1, 1, 60)
    assert np.nansum(read_cells(pd.DataFrame(orders), {}).outcomes) == 60


@pytest.mark.parametrize(
    "refund",
    [
        {"customer_id": ["x", "x", None], "total": [10, 20, -4]},
        {"is_refund": [0, 0, 1]},
        {"is_refund": [None, 0.0, 1.0]},
        {"is_refund": [0, 0, 1], "refund_amount": [0, 0, 4]},
        {"document_type": ["Sales Receipt", "Invoice", "Credit Memo"]},
        {"Belegart": ["Rechnung", "Rechnung", "Gutschrift"]},
        {"entry": ["Invoice", "Invoice", "Credit Note"]},
        {"document_type": ["Invoice", "Invoice", "Credit Note"], "order_id": ["1", "2", "CN2"]},
    ],
)
def test_a_refunds_own_row_comes_off(refund):
    orders = {"order_id": ["#1", "#2", "2"], "customer_id": ["x"] * 3, "total": [10, 20, 4]}
    orders |= {"date": ["2026-03-02", "2026-03-02", "2026-03-03"], **refund}
    entries = {"customer_id": ["x", "y"], "arm": [0, 1]}
    counts = cl.read_events(assignments=entries, conversions=orders, start="2026-03-01")
    assert figures(counts)[0] == (1, 1, 26)


@pytest.mark.parametrize(
    ("more", "revenue"),
    [
        ({"is_refund": [0, 1, 1], "refund_amount": [0, 5, 40]}, 25),
        ({"is_refund": [0, 0, 1], "refund_amount": [0, 0, 40]}, 30),
        ({"type": ["invoice", "card", "paypal"]}, 70),
        ({"type": ["Invoice", "Sales Receipt", "Invoice"]}, 70),
        ({"Zahlungsart": ["Rechnung", "Gutschrift", "Vorkasse"]}, 70),
        ({"payment_method": ["Invoice", "Credit note", "Invoice"]}, 70),
    ],
)
def test_an_orders_own_row_is_not_taken_for_a_refund(more, revenue):
    orders = {"order_id": [1, 2, 3], "customer_id": ["x"] * 3, "total": [10, 20, 40]}
    orders |= {"date": ["2026-03-02"] * 3}
    logs = {"assignments": {"customer_id": ["x", "y"], "arm": [0, 1]}, "start": "2026-03-01"}
    assert figures(cl.read_events(conversions=orders | more, **logs))[0] == (1, 1, revenue)


@pytest.mark.parametrize("others", [["Quote", "Invoice"], ["Cash", "Credit Note"]])
def test_a_ledgers_other_documents_are_asked_about(others):
    orders = {"customer_id": ["x"] * 3, "total": [10, 20, 40], "date": ["2026-03-02"] * 3}
    logs = {"assignments": {"customer_id": ["x", "y"], "arm": [0, 1]}, "start": "2026-03-01"}
    with pytest.raises(cl.InputError, match="several kinds"):
        cl.read_events(conversions=orders | {"document_type": ["Invoice", *others]}, **logs)


def test_a_tills_times_are_in_the_zone_that_it_names():
    entries = {"customer_id": ["a", "b"], "arm": [0, 1], "time": ["2026-03-02T12:00:00Z"] * 2}
    orders = {"Customer ID": ["a", "b"], "Date": ["2026-03-02"] * 2, "Time": ["8:30 AM", "8:30 PM"]}
    zones = ["Eastern Time (US & Canada)", "Sydney"]  # at 13:30 and at 9:30 in UTC
    counts = cl.read_events(assignments=entries, conversions=orders | {"Time Zone": zones})
    assert figures(counts) == ((1, 1), (0, 1))
    with pytest.raises(cl.InputError, match=r"'Time Zone' is 'Home'.*--timezone"):
        cl.read_events(assignments=entries, conversions=orders | {"Time Zone": ["Home"] * 2})


@pytest.mark.parametrize("spelling", ["{}", "{:,}", "'{:05}", '="{:05}"'])
def test_ids_that_a_spreadsheet_rewrote_in_one_log_are_refused(spelling):
    numbers = range(9_980, 10_020)
    entries = {"customer_id": [f"{n:05}" for n in numbers], "arm": [0, 1] * 20}
    orders = {"customer_id": list(map(spelling.format, numbers)), "date": ["2026-03-02"] * 40}
    with pytest.raises(cl.InputError, match="a spreadsheet"):
        cl.read_events(assignments=entries, conversions=orders, start="2026-03-01")


def test_no_refund_comes_off_a_count(tmp_path):
    rows = pd.read_csv(export(webtoffee, tmp_path)).query("status == 'processing'").assign(units=9)
    cells = read_cells(rows, {"region": "billing_state", "outcome": "units"})
    assert np.nansum(cells.outcomes) == 9 * rows.order_id.nunique()


def test_the_buyers_region_is_asked_for_and_not_the_tills(tmp_path):
    with pytest.raises(cl.InputError, match=r"--region .* 'Billing Province', 'Location'"):
        read_cells(export(shopify, tmp_path), {})


def test_guests_are_joined_by_their_billing_address():
    customers = pd.DataFrame({"customer_id": range(1, 31), "Email": EMAILS, "arm": [0, 1] * 15})
    orders = customers.drop(columns=["Email", "arm"]).assign(date="2026-03-02")
    orders = orders.assign(customer_email=EMAILS, billing_email=EMAILS)
    orders.loc[:9, ["customer_id", "customer_email"]] = 0, ""
    logs = {"assignments": customers, "conversions": orders, "start": "2026-03-01"}
    with pytest.raises(cl.InputError, match=r"two kinds.*--user-id Email"):
        cl.read_events(**logs)
    assert figures(cl.read_events(**logs, user_id="Email")) == ((15, 15), (15, 15))


def test_a_list_of_arms_is_pointed_to_its_flag():
    customers = {"email": EMAILS, "arm": [0, 1] * 15}
    for options in ({}, {"conversions": "orders.csv"}):
        with pytest.raises(cl.InputError, match="as --assignments"):
            cl.analyze(pd.DataFrame(customers), **options)


def test_a_customers_signing_up_is_no_entry():
    customers = pd.DataFrame({"email": EMAILS, "arm": [0, 1] * 15, **SIGNED_UP})
    with pytest.raises(cl.InputError, match="give --start"):
        cl.read_events(
            assignments=customers, conversions={"email": EMAILS, "date": ["2026-03-02"] * 30}
        )


def test_units_sold_by_region_from_rows_of_which_only_the_first_has_an_address(tmp_path):
    options = {"region": "Billing Province", "outcome": "Lineitem quantity"}
    cells = read_cells(export(shopify, tmp_path), options)
    truth = [
        sum(len(x.prices) for x in ORDERS if x.net and x.state == one) for one in cells.regions
    ]
    assert np.nansum(cells.outcomes, axis=0).tolist() == truth
    assert cells.regions == ["OH", "TX", "WA"]
