"""How often a table is asked about, and which of its partitions are read."""

import pytest

import clicklift as cl
from clicklift.reduce.filters import conditions, kept_rows
from clicklift.reduce.warehouses import started
from clicklift.sources.opening import open_table
from tests.warehouses.servers import Recorder

pytestmark = [pytest.mark.warehouse, pytest.mark.usefixtures("unrehearsed")]

LOGS = {"impressions": "views", "conversions": "buys"}


@pytest.fixture(scope="module")
def large(postgres):
    postgres.owner.execute(
        """CREATE TABLE views AS SELECT md5((n % 2000)::text)::uuid AS user_id, n % 2 AS arm,
            to_timestamp(1772400000 + 99 * n) AS timestamp FROM generate_series(1, 6000) AS n;
        CREATE TABLE buys AS SELECT user_id, timestamp + interval '1 hour' AS timestamp,
            9.5 AS value FROM views LIMIT 100;
        CREATE TABLE device_views AS SELECT *, 'os' || ascii(user_id::text) % 3 AS os FROM views;
        CREATE TABLE campaign_views AS SELECT *, 'c7' AS placement, 31 AS seat FROM views;
        CREATE TABLE stream AS SELECT *, 'impression' AS event, NULL::numeric AS value FROM views
            UNION ALL SELECT user_id, NULL, timestamp, 'purchase', value FROM buys ORDER BY 3;
        CREATE TABLE home_views AS SELECT upper(user_id::text) AS user_id, arm, timestamp,
            left(user_id::text, 2) || arm AS home FROM views;
        CREATE TABLE receipts AS SELECT user_id, timestamp + interval '1 hour' AS timestamp,
            9.5 AS value, md5(timestamp::text) AS order_id FROM views;
        CREATE TABLE paid_receipts AS SELECT *, 'paid' AS status, 'EUR' AS currency FROM receipts;
        CREATE TABLE members AS SELECT DISTINCT user_id, arm, os,
            user_id::text < '1' AS converted FROM device_views"""
    )
    return postgres


@pytest.mark.parametrize(
    ("options", "table", "most"),
    [
        (LOGS, "views", 2),
        (LOGS | {"window": "1d"}, "views", 2),
        (LOGS | {"impressions": "device_views", "by": "os"}, "device_views", 2),
        (LOGS | {"impressions": "device_views", "where": "os=OS1"}, "device_views", 2),
        (LOGS | {"impressions": "device_views"}, "device_views", 5),  # which is surveyed
        (LOGS | {"impressions": "campaign_views"}, "campaign_views", 2),
        (LOGS, "buys", 4),
        ({"events": "stream", "impression_event": "impression"}, "stream", 7),
        ({"source": "members", "by": "os", "where": "os!=os1"}, "members", 3),
    ],
)
def test_a_table_is_asked_only_so_often(large, monkeypatch, options, table, most):
    monkeypatch.setattr("clicklift.sources.tables.HEAD_ROWS", 1_500)
    recorder, read = (
        Recorder(large.connection),
        cl.read_users if "source" in options else cl.read_events,
    )
    read(**options, database=recorder, dialect="postgres")
    schema, *asked = (sql for sql in recorder.asked if f'"{table}"' in sql)
    assert schema.endswith("LIMIT 0")
    assert 1 <= len(asked) <= most


@pytest.mark.parametrize(
    ("options", "table", "passes"),
    [
        (LOGS, "views", 2),
        (LOGS | {"window": "1d"}, "views", 1),
        (LOGS | {"impressions": "home_views", "unit": "home"}, "home_views", 2),
        (LOGS | {"attributes": "members", "by": "os"}, "views", 2),
        (LOGS | {"conversions": "receipts"}, "receipts", 1),
        (LOGS | {"conversions": "paid_receipts", "window": "1d"}, "paid_receipts", 2),
    ],
)
def test_a_log_is_read_through_once_or_twice(large, monkeypatch, options, table, passes):
    monkeypatch.setattr("clicklift.sources.tables.HEAD_ROWS", 600)
    owner = large.owner
    read = "SELECT seq_tup_read FROM pg_stat_xact_user_tables WHERE relname = %s"
    with owner.transaction():
        [(before,)] = owner.execute(read, [table])
        cl.read_events(**options, database=owner)
        [(after,)] = owner.execute(read, [table])
    assert (after - before) // 6000 == passes


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"window": "1d"},
        {"window": "1d", "end": "2026-03-06"},
        {"by": "os", "spend": 100},
        {"window": "1d", "spend": 100},
        {"unit": "home"},
        {"unit": "home", "window": "1d", "spend": 100, "by": "os"},
    ],
)
def test_clickhouse_reads_the_impressions_twice(clickhouse, options):
    cursor = clickhouse.owner.cursor()
    for name, rows in (("views", 6000), ("buys", 100)):
        cursor.execute(
            f"""CREATE OR REPLACE TABLE {name} ENGINE = MergeTree ORDER BY timestamp AS
            SELECT 'u' || toString(number % 2000) AS user_id, number % 2 AS arm,
                if(number % 5 < 2, 'ios', 'web') AS os, number % 500 AS home,
                toDateTime(1772400000 + 99 * number, 'UTC') AS timestamp FROM numbers({rows})"""
        )
    recorder = Recorder(clickhouse.connection)
    ignored = [] if "unit" in options else ["home"]
    cl.analyze(**LOGS, **options, ignore=ignored, database=recorder, dialect="clickhouse")
    plans = []
    for sql in (sql for sql in recorder.asked if "clicklift_checked_rows" in sql):
        cursor.execute(f"EXPLAIN {sql}")
        plans += [line for (line,) in cursor.fetchall()]
    assert sum("ReadFromMergeTree (default.views)" in line for line in plans) == 2


@pytest.mark.parametrize(
    ("kind", "wanted", "other", "where"),
    [
        ("text", "' Us'", "'DE'", "key=US"),
        ("varchar(9)", "'it''s'", "'it'", "key=IT'S"),
        ("int", "7", "8", "key=7"),
        ("date", "'2026-03-02'", "'2026-03-03'", "key=2026-03-02"),
    ],
)
def test_a_filter_skips_partitions_and_finds_every_spelling(postgres, kind, wanted, other, where):
    owner = postgres.owner
    with owner.transaction(force_rollback=True):
        owner.execute(
            f"""CREATE TABLE split (key {kind}) PARTITION BY LIST (key);
            CREATE TABLE wanted PARTITION OF split FOR VALUES IN ({wanted});
            CREATE TABLE other PARTITION OF split FOR VALUES IN ({other});
            INSERT INTO split VALUES ({wanted}), ({other})"""
        )
        with started({"database": owner}, [], lambda _: None) as engine:
            table = open_table(engine, "SELECT * FROM split", any)
            kept = kept_rows(table, conditions([table], {"where": where})[0])
            sql = engine.script(f"SELECT count(*) AS n FROM {kept.sql}")
        assert owner.execute(sql).fetchall() == [(1,)]
        assert "other" not in str(owner.execute(f"EXPLAIN {sql}").fetchall())


@pytest.mark.parametrize("where", ["store=7", "store!=7", "day=2026-03-02", "open=yes", "fee=1.50"])
def test_the_look_answers_for_a_filter_of_any_type(postgres, where):
    source = """SELECT n % 2 AS arm, n < 9 AS converted, 7 + half AS store, half = 0 AS open,
        DATE '2026-03-02' + half AS day, 1.5 + half AS fee
        FROM (SELECT n, n / 2 % 2 AS half FROM generate_series(0, 79) AS n) AS numbers"""
    recorder = Recorder(postgres.connection)
    options = {"where": where, "database": recorder, "dialect": "postgres"}
    assert cl.read_users(source, **options).totals.users == 40
    assert not [sql for sql in recorder.asked if sql.endswith("LIMIT 1")]


def test_a_user_tables_other_tests_are_not_read(postgres):
    rows = [{"experiment": f"t{n % 3}", "arm": n % 2, "converted": n < 9} for n in range(90)]
    table = postgres.load("three_tests", rows)
    counts = cl.read_users(table, experiment="T1", database=postgres.connection)
    assert (counts.totals.users, counts.audit.total("experiment")) == (30, 0)
    assert "The rows that --experiment leaves out were not read." in counts.audit.notes


@pytest.mark.parametrize("kind", ["LowCardinality(String)", "Nullable(String)"])
@pytest.mark.parametrize(("where", "rows"), [("key=US", 2), ("key=us,DE", 3), ("key!=US", 4)])
def test_clickhouse_skips_partitions_too(clickhouse, kind, where, rows):
    cursor = clickhouse.owner.cursor()
    cursor.execute(
        f"""CREATE OR REPLACE TABLE split (key {kind}, n Int8) ENGINE = MergeTree PARTITION BY key
        ORDER BY n SETTINGS allow_nullable_key = 1"""
    )
    cursor.execute("INSERT INTO split (key) VALUES (' Us'), ('us'), ('DE'), ('SE'), ('FI'), (NULL)")
    with started({"database": clickhouse.connection, "where": where}, [], lambda _: None) as engine:
        table = open_table(engine, "split", any)
        kept = kept_rows(table, conditions([table], {"where": where})[0])
        sql = f"SELECT count(*) AS n, sum({table.columns[1].sql}) AS total FROM {kept.sql}"
        assert engine.rows(sql) == [(rows, 0)]
        cursor.execute(f"EXPLAIN ESTIMATE {engine.script(sql)}")
    assert cursor.fetchall()[0][3] == rows
