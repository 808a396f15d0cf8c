"""Columns whose types each engine treats in its own way."""

import datetime as dt
import random

import pandas as pd
import pytest

import clicklift as cl
from clicklift.geo.reading import read_cells
from tests.warehouses.servers import UNIX

pytestmark = [
    pytest.mark.warehouse,
    pytest.mark.usefixtures("unrehearsed"),
    pytest.mark.parametrize("warehouse", ["postgres", "clickhouse"], indirect=True),
]

LONG = 120_210_000_000_000_001
MIDNIGHT = UNIX + dt.timedelta(days=20_500)


def users(count=400, **columns):
    return [
        {"user_id": f"u{n}", "arm": n % 2, "converted": int(n < 40)}
        | {name: value(n) for name, value in columns.items()}
        for n in range(count)
    ]


@pytest.mark.parametrize("kind", ["DECIMAL(20, 0)", "DECIMAL(38, 9)"])
def test_long_ids_of_tests_stay_apart(warehouse, kind):
    table = warehouse.load("two_tests", users(code=lambda n: LONG + (n % 8 < 2)))
    query = f"SELECT arm, converted, CAST(code AS {kind}) AS experiment FROM {table}"
    counts = cl.read_users(query, experiment=str(LONG), database=warehouse.connection)
    assert counts.totals.users == 300
    with pytest.raises(cl.InputError, match="holds several tests"):
        cl.read_users(query, database=warehouse.connection)


def test_a_day_picks_its_midnight(warehouse):
    table = warehouse.load("waves", users(wave=lambda n: MIDNIGHT + dt.timedelta(n % 8 < 2)))
    if warehouse.dialect == "postgres":
        table = f"SELECT arm, converted, wave AT TIME ZONE 'UTC' AS wave FROM {table}"
    counts = cl.read_users(table, where=f"wave={MIDNIGHT.date()}", database=warehouse.connection)
    assert counts.totals.users == 300


@pytest.mark.parametrize("spelled", [dt.datetime.date, dt.datetime.isoformat])
def test_a_date_among_the_unused_attributes_is_surveyed(warehouse, spelled):
    traits = [
        {"user_id": f"u{n}", "tier": "ab"[n % 8 < 2]}
        | {"signed_up": spelled(MIDNIGHT + dt.timedelta(hours=n * 7))}
        for n in range(400)
    ]
    counts = cl.read_users(
        warehouse.load("people", users()),
        attributes=warehouse.load("traits", traits),
        by="tier",
        database=warehouse.connection,
    )
    local = cl.read_users(pd.DataFrame(users()), attributes=pd.DataFrame(traits), by="tier")
    assert (counts, counts.audit.findings) == (local, local.audit.findings)


def test_a_column_is_surveyed_within_strata_of_yes_and_no(warehouse):
    rng = random.Random(1)
    rows = users(
        2000, is_new=lambda n: n % 3 == 0, cohort=lambda n: rng.choice("ab" + "bb" * (n % 2))
    )
    rows.append(rows[0])
    counts = cl.read_users(
        warehouse.load("people", rows), strata="is_new", database=warehouse.connection
    )
    assert (
        counts.audit.findings == cl.read_users(pd.DataFrame(rows), strata="is_new").audit.findings
    )


@pytest.mark.parametrize("client", [42, None])
def test_an_id_that_is_the_same_throughout_names_no_users(warehouse, client):
    rows = [
        {"region": f"City {n % 8}", "date": MIDNIGHT.date() + dt.timedelta(n // 8)}
        | {"revenue": 1.5, "client_id": client}
        for n in range(80)
    ]
    cells = read_cells(warehouse.load("daily", rows), {"database": warehouse.connection})
    assert (len(cells.regions), cells.outcomes.sum()) == (8, 120)


def test_a_yes_or_no_about_email_is_no_address(warehouse):
    table = warehouse.load("mailed", users(opened_email=lambda n: "yes" if n < 6 else "no"))
    counts = cl.read_users(table, converted="opened_email", database=warehouse.connection)
    assert (counts.control_converters, counts.treatment_converters) == (3, 3)


@pytest.mark.parametrize("name", ["sent_to_email", "optional_phone"])
def test_an_address_whose_name_begins_like_an_answer_names_people(warehouse, name):
    table = warehouse.load("mailed", users(**{name: lambda n: f"contact {n % 3}"}))
    with pytest.raises(cl.InputError, match="names people"):
        cl.read_users(table, by=name, database=warehouse.connection)
