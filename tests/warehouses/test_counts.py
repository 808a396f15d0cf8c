"""Warehouses count as the plain rules do, and as DuckDB does."""

import datetime as dt
import random
from dataclasses import replace

import pandas as pd
import pytest

import clicklift as cl
from clicklift.data.cells import MAX_SEGMENTS
from clicklift.reduce.saved import counts_csv
from clicklift.reduce.survey import screen
from tests.reduce import messy_logs
from tests.warehouses.servers import UNIX, Recorder

pytestmark = [pytest.mark.warehouse, pytest.mark.usefixtures("unrehearsed")]

SEEDS = {"postgres": [169, *range(8)], "clickhouse": [169, 8], "bigquery": [10, 11]}


def with_epochs(rows):
    def epoch(value):
        return (value - UNIX) // messy_logs.TICK if isinstance(value, dt.datetime) else value

    return [{name: epoch(value) for name, value in row.items()} for row in rows]


def of_rows_kept(audit):
    """Return the audit's lines, as if a filter had removed its events before they were read."""
    lines = {line.rule: line for line in audit.lines if not line.rule.endswith("_dropped")}
    for log in audit.logs:
        lines[f"{log}_read"] = audit.total(f"{log}_read") - audit.total(f"{log}_dropped")
    return lines


@pytest.mark.parametrize(("name", "seed"), [(n, seed) for n in SEEDS for seed in SEEDS[n]])
def test_messy_logs_follow_the_plain_rules(request, name, seed, tmp_path):
    warehouse, (logs, options) = request.getfixturevalue(name), messy_logs.make(seed)
    tables = {
        log: warehouse.load(log, with_epochs(rows) if (seed + len(log)) % 3 == 0 else rows)
        for log, rows in logs.items()
    }
    counts = cl.read_events(**tables, **options, database=warehouse.connection, dialect=name)
    assert messy_logs.observed(counts) == messy_logs.expected(logs, **options)
    local = cl.read_events(**messy_logs.write(logs, tmp_path, seed), **options)
    assert of_rows_kept(counts.audit) == of_rows_kept(local.audit)


def users(count=400):
    rng = random.Random(1)
    rows = []
    for number in range(count):
        converted, home = rng.random() < 0.3, number // 2
        rows.append(
            {
                "user_id": f"Person{number:04}",
                "arm": "Control" if home % 3 == 0 else "treatment",
                "converted": converted,
                "clicked": int(home % 3 > 0 and rng.random() < 0.2),
                "revenue": rng.choice([5.5, 20.0, None]) if converted else 0.0,
                "entry_day": UNIX + dt.timedelta(days=20_500, hours=rng.randrange(72)),
                "device": rng.choice(["o'brien\\", "%%s ${x} {0} :y`\n", "MÜNCHEN", None]),
                "country": rng.choice(["NO", "no ", "SE", "München"]),
                "household": 7_000_000 + home,
                "order_status": rng.choice(["paid", "paid", "cancelled"]) if converted else None,
                "email": f"p{number}@shop.test",
                "member_no": 1_700_000_000 + number + 1000 * (home % 3 == 0),
            }
        )
    return rows


CHOICES = [
    {"by": "device", "where": "country!=MÜNCHEN", "ignore": "household"},
    {"unit": "household", "strata": "country", "where": "user_id!=person0007"},
]


@pytest.mark.parametrize("options", CHOICES, ids=["segments", "units"])
def test_a_user_table_gives_duckdbs_counts_and_no_id_leaves(warehouse, options):
    rows = users()
    rows += rows[:3]
    recorder = Recorder(warehouse.connection)
    table = warehouse.load("people", rows)
    counts = cl.read_users(table, **options, database=recorder, dialect=warehouse.dialect)
    local = cl.read_users(pd.DataFrame(rows), **options)
    assert counts_csv(counts) == counts_csv(local)
    assert replace(counts.audit, sql="") == replace(local.audit, sql="")
    assert_no_ids(recorder, rows, "user_id", "email", "member_no", "household")


def test_every_measure_of_a_table_that_is_larger_than_the_surveys_sample(warehouse, monkeypatch):
    monkeypatch.setattr(screen, "SAMPLED_CELLS", 100)
    monkeypatch.setattr(screen, "_FEWEST_ROWS", 100)
    rows = [
        {name: row[name] for name in ("user_id", "arm", "converted", "revenue", "country")}
        | {"signed_up": row["clicked"], "ad_spend": 0.25 * (row["arm"] == "treatment")}
        | {"impressions": n % 4, "pre_revenue": n * 7 % 50 * 1.5}
        for n, row in enumerate(users())
    ]
    options = {"converted": ["converted", "signed_up"], "covariate": "pre_revenue"}
    table, local = warehouse.load("measured", rows), cl.read_users(pd.DataFrame(rows), **options)
    counts = cl.read_users(
        table, **options, database=warehouse.connection, dialect=warehouse.dialect
    )
    assert counts_csv(counts) == counts_csv(local)


def test_a_number_whose_square_is_too_small_for_a_double(postgres):
    rows = [
        {"arm": n % 2, "converted": n < 8, "revenue": float(n < 8), "score": 0.5 * (n % 3)}
        for n in range(40)
    ]
    rows[0] |= {"revenue": 1e-200, "score": 1e-200}
    table = postgres.load("tiny", rows)
    cells = cl.read_users(table, covariate="score", database=postgres.connection).cells
    assert cells.primary.amounts["revenue"].total.sum() == 7
    assert cells.covariate.total.sum() == sum(row["score"] for row in rows)


def entering(count, **columns):
    noon = UNIX + dt.timedelta(days=20_500, hours=12)
    return [
        {"user_id": f"u{n}", "timestamp": noon + dt.timedelta(seconds=n), "arm": n % 2}
        | {name: value(n) for name, value in columns.items()}
        for n in range(count)
    ]


def test_a_covariate_that_is_missing_at_entry_is_not_taken_from_a_later_row(warehouse):
    first = entering(8, score=lambda n: None if n < 4 else 1.0)
    later = [
        row | {"timestamp": row["timestamp"] + messy_logs.HOUR, "score": 50.0} for row in first
    ]
    counts = cl.read_events(
        impressions=warehouse.load("scored", first + later),
        conversions=warehouse.load("bought", later[:2]),
        covariate="score",
        database=warehouse.connection,
        dialect=warehouse.dialect,
    )
    assert counts.cells.covariate.total.sum() == 4


@pytest.mark.parametrize("warehouse", ["postgres", "clickhouse"], indirect=True)
def test_as_many_strata_as_files_may_have(warehouse):
    rows = entering(2 * MAX_SEGMENTS, store=lambda n: f"Store number {n // 2}")
    counts = cl.read_events(
        impressions=warehouse.load("visits", rows),
        conversions=warehouse.load("bought", rows[-2:]),
        strata="store",
        window="1s",
        end="2026-03-01",
        database=warehouse.connection,
    )
    assert len(set(counts.cells.strata["store"])) == MAX_SEGMENTS


def assert_no_ids(recorder, rows, *columns):
    returned = {str(value).lower().removesuffix(".0") for value in recorder.returned}
    assert len(recorder.returned) > 50
    assert not [row[c] for row in rows for c in columns if str(row[c]).lower() in returned]


def test_a_table_of_groups_with_decimals_and_odd_names(warehouse):
    name = 'it\'s \\ "a"; --' if warehouse.dialect != "bigquery" else "a b-c %"
    groups = [
        {"Group": arm, "converted": y, "n": n, "cents": c, "squares": s, name: "a\\'"}
        for arm, y, n, c, s in [(0, 0, 900, 0, 0), (0, 1, 2, 30, 500), (1, 0, 800, 0, 0)]
    ]
    decimal = "NUMERIC" if warehouse.dialect == "bigquery" else "DECIMAL(12, 2)"
    query = (
        f"SELECT *, CAST(cents / 2 AS {decimal}) AS revenue, squares / 4 AS revenue_squared "
        f"FROM {warehouse.load('totals', groups)};"
    )
    counts = cl.read_users(query, by=name, database=warehouse.connection, dialect=warehouse.dialect)
    assert (counts.control_converters, counts.control_users, counts.treatment_users) == (
        2,
        902,
        800,
    )
    assert counts.cells.primary.amounts["revenue"].total.sum() == 15
    assert set(counts.cells.segments[name]) == {"a\\'"}


@pytest.mark.parametrize(
    ("name", "stored"), [*((name, list) for name in SEEDS), ("postgres", with_epochs)]
)
def test_events_far_outside_the_test_are_not_read(request, name, stored):
    warehouse, noon = request.getfixturevalue(name), UNIX + dt.timedelta(days=20_500, hours=12)
    entries = [
        {"user_id": arm[0], "timestamp": noon, "arm": arm} for arm in ("control", "treatment")
    ]
    events = [{"user_id": "t", "timestamp": noon + dt.timedelta(n)} for n in (-9, 1, 19)]
    logs = {"impressions": entries, "clicks": events, "conversions": events}
    counts = cl.read_events(
        **{log: warehouse.load(log, stored(rows)) for log, rows in logs.items()},
        start=noon,
        end=noon + dt.timedelta(5),
        database=warehouse.connection,
        dialect=name,
    )
    assert [counts.audit.total(f"{log}_read") for log in ("clicks", "conversions")] == [1, 2]
    assert (counts.clicker_converters, counts.cells.covariate.total.sum()) == (1, 1)


@pytest.mark.parametrize("time", ["toDateTime({}, 'UTC')", "toUInt64({}) * 1000", "{} + 0.5"])
def test_types_that_only_clickhouse_has(clickhouse, time):
    views = """SELECT MD5(toString(number)) AS user_id, toLowCardinality('web') AS os,
        CAST(number % 2 AS Enum8('control' = 0, 'treatment' = 1)) AS arm,
        toString(MD5(toString(number + 1))) AS trace, map('a', number) AS extra,
        toDateTime('2026-03-02 10:00:00', 'Europe/Paris') AS timestamp FROM numbers(100)"""
    sales = f"""SELECT MD5(toString(number)) AS user_id, toDecimal64(2.5, 2) AS value,
        {time.format("1772442000 + number - 10")} AS timestamp FROM numbers(30)"""
    logs = {"impressions": views, "conversions": sales}
    cells = cl.read_events(**logs, by="os", database=clickhouse.connection).cells
    assert (cells.users.sum(), cells.primary.amounts["revenue"].total.sum()) == (100, 20 * 2.5)


def test_partitions_that_cannot_change_the_answer_are_not_read(postgres):
    postgres.owner.execute(
        """CREATE TABLE served (user_id int, arm int, experiment text, timestamp timestamptz)
            PARTITION BY LIST (experiment);
        CREATE TABLE served_autumn PARTITION OF served FOR VALUES IN ('autumn');
        CREATE TABLE served_spring PARTITION OF served FOR VALUES IN ('spring')
            PARTITION BY RANGE (timestamp);
        CREATE TABLE served_march PARTITION OF served_spring
            FOR VALUES FROM ('2026-03-01') TO ('2026-04-01');
        CREATE TABLE served_april PARTITION OF served_spring
            FOR VALUES FROM ('2026-04-01') TO ('2026-05-01');
        INSERT INTO served SELECT n, n % 2, test, day::timestamptz + n * interval '1 minute'
        FROM (VALUES ('spring', '2026-03-02 09:00Z', 1), ('spring', '2026-04-09 09:00Z', 401),
            ('autumn', '2026-03-02 09:00Z', 801)) AS waves(test, day, first),
            generate_series(first, first + 399) AS n;
        CREATE TABLE paid AS SELECT user_id, timestamp + interval '1 hour' AS timestamp FROM served
        WHERE user_id % 7 = 0"""
    )
    logs = {"impressions": "served", "conversions": "paid", "database": postgres.connection}
    logs |= {"experiment": "spring", "end": "2026-03-16"}

    def read_by(result):
        plan = str(postgres.owner.execute(f"EXPLAIN {result.audit.sql}").fetchall())
        return [name for name in ("autumn", "march", "april") if f"served_{name}" in plan]

    free, paid = cl.analyze(**logs), cl.analyze(**logs, spend=100, value=9)
    assert (read_by(free), read_by(paid)) == (["march"], ["march", "april"])
    assert free.campaign == paid.campaign
    # Half the users came after the end. They take none of the spend, and are read to say so.
    assert (free.counts.users, paid.money.spend, paid.money.share_after_end) == (400, 100, 0.5)


@pytest.mark.parametrize(
    "amounts",
    [
        ["1.234,50 €", "0,125 €", "N/A"],
        ["0,125", "0,250", "-"],
        ["US$12", "US$1,200.50", "(3.00)"],
        ["1 205,25 kr", "12,5 kr", ""],
        ["CHF 1'200.50", "1.5E-3", "2.25e2"],
    ],
)
def test_masked_amounts_are_read_as_a_files_are(postgres, amounts):
    rows = [
        {"user_id": f"u{n}", "arm": n % 2, "converted": 1, "revenue": amounts[n % 3]}
        for n in range(6)
    ]
    counts = cl.read_users(postgres.load("paid", rows), database=postgres.connection)
    assert counts_csv(counts) == counts_csv(cl.read_users(pd.DataFrame(rows)))


def test_a_status_that_only_late_converters_have_is_found_by_its_words(postgres):
    rows = [
        {"arm": n % 2, "converted": n >= 2_000, "c7": None if n < 2_000 else "Payée"}
        for n in range(2_010)
    ]
    rows[-1]["c7"] = "Annulée"
    counts = cl.read_users(postgres.load("late", rows), database=postgres.connection)
    assert (counts.control_converters, counts.treatment_converters) == (5, 4)


@pytest.mark.parametrize("city", ["münchen", "ÎLE-de-Ré", "Нижний Новгород"])
def test_a_filter_ignores_case_in_the_c_locale(postgres, city):
    import psycopg

    cities = [city, city.lower(), city.upper(), city.title(), city.swapcase(), "munchen", "Köln"]
    rows = ", ".join(f"({arm}, 0, '{name}')" for arm in (0, 1) for name in cities)
    source = f"SELECT * FROM (VALUES {rows}) AS people (arm, converted, city)"
    postgres.owner.execute("DROP DATABASE IF EXISTS plain")
    postgres.owner.execute("CREATE DATABASE plain TEMPLATE template0 LOCALE 'C' ENCODING 'UTF8'")
    with psycopg.connect(postgres.url, dbname="plain") as connection:
        for sign, kept in ("=", 10), ("!=", 4):
            counts = cl.read_users(source, where=f"city{sign}{city}", database=connection)
            assert counts.totals.users == kept


def test_costs_in_yen_are_told_from_a_total(warehouse):
    rows = [{"arm": n % 2, "converted": n < 9, "ad_spend": n % 2 * (300.0 + n)} for n in range(60)]
    options = {"database": warehouse.connection, "dialect": warehouse.dialect}
    counts = cl.read_users(warehouse.load("yen", rows), **options)
    assert counts.cells.spend.sum() == sum(row["ad_spend"] for row in rows)
    with pytest.raises(cl.InputError, match="--spend-column"):
        cl.read_users(warehouse.load("yen", [row | {"ad_spend": 900.0} for row in rows]), **options)
