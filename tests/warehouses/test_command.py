"""The command on PostgreSQL: what it prints, what it leaves behind, and what goes wrong."""

import _thread
import signal
import subprocess
import sys
import threading
import time

import pandas as pd
import pytest

import clicklift as cl
from tests.warehouses.servers import PASSWORD, free_port
from tests.warehouses.test_counts import users

pytestmark = [pytest.mark.warehouse, pytest.mark.usefixtures("unrehearsed")]

SLOW = "SELECT arm, converted FROM shop_users WHERE pg_sleep(60) IS NOT NULL"
SLEEPING = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
COLUMNS = ("user_id", "arm", "converted", "entry_day")


@pytest.fixture(scope="module")
def shop(postgres):
    postgres.load("shop_users", [{name: row[name] for name in COLUMNS} for row in users()])
    postgres.owner.execute(
        """CREATE SCHEMA "Ads"; GRANT USAGE ON SCHEMA "Ads" TO analyst;
        CREATE TABLE "Ads"."order" AS TABLE shop_users;
        CREATE TABLE payroll AS TABLE shop_users; REVOKE ALL ON payroll FROM analyst"""
    )
    return postgres


def test_no_password_or_person_reaches_any_output(shop, command, tmp_path, monkeypatch):
    outputs = [tmp_path / f"result.{ending}" for ending in ("html", "md", "json")]
    arguments = ["analyze", f"--database={shop.url}", "--where", "user_id!=Person0007"]
    arguments += ["select * from shop_users where user_id <> 'Person0008'"]
    arguments += [f"--output={path}" for path in outputs]
    monkeypatch.setattr(sys, "argv", ["clicklift", *arguments])
    finished = command(*arguments, "--show-sql", "--json")
    assert (
        finished.json["counts"]["control_users"] + finished.json["counts"]["treatment_users"] == 398
    )
    assert PASSWORD not in finished.err
    for text in (finished.out, *(path.read_text() for path in outputs)):
        assert PASSWORD not in text
        assert "person0" not in text.lower()
    shown = finished.err.partition("\nWrote")[0]
    assert shop.owner.execute(shown).fetchall()


def test_the_password_can_come_from_the_environment(shop, command, monkeypatch):
    arguments = "counts", '"Ads".Order', "--database", shop.url.replace(f":{PASSWORD}", "")
    assert "CLICKLIFT_DATABASE_PASSWORD" in command(*arguments).err
    monkeypatch.setenv("CLICKLIFT_DATABASE_PASSWORD", PASSWORD)
    assert command(*arguments).status == 0


def test_a_url_with_no_user_before_its_host_takes_that_password_too(shop, monkeypatch):
    monkeypatch.setenv("CLICKLIFT_DATABASE_PASSWORD", PASSWORD)
    url = shop.url.replace(f"analyst:{PASSWORD}@", "") + "?user=analyst"
    assert cl.read_users("shop_users", database=url).totals.users == 400


@pytest.mark.parametrize("query", ["password=x@127.0.0.1", "password=x&127.0.0.1=y"])
def test_no_part_of_a_password_is_taken_for_another_thing(shop, query):
    url = shop.url.replace(f":{PASSWORD}", "") + f"?{query}"
    with pytest.raises(cl.ClickliftError, match=r"authentication failed|invalid conn") as caught:
        cl.read_users("shop_users", database=url)
    assert "127.0.0.1" not in str(caught.value).replace('at "127.0.0.1"', "")
    assert caught.value.__context__ is None


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1", "WIN1252"])
def test_a_database_that_is_not_in_utf_8(shop, encoding):
    import psycopg

    name = encoding.lower()
    shop.owner.execute(f"CREATE DATABASE {name} TEMPLATE template0 LOCALE 'C' ENCODING {encoding}")
    url = shop.url.removesuffix("postgres") + name
    rows = """SELECT 'é' || n AS user_id, n % 2 AS arm, true AS converted, '£2.50' AS revenue,
        CASE WHEN n <= 50 THEN 'PAYÉE' ELSE 'ANNULÉE' END AS status,
        CASE WHEN n <= 40 THEN 'Köln' ELSE 'Zürich' END AS city FROM generate_series(1, 52) AS n"""
    with psycopg.connect(url) as own:
        before = own.info.encoding
        for database in url, own:
            cells = cl.read_users(rows, by="city", database=database).cells
            assert set(cells.segments["city"]) == {"Köln", "Zürich"}
            assert cells.primary.amounts["revenue"].total.sum() == 50 * 2.5
        assert own.info.encoding == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["shop_user"],
            'cannot read shop_user: relation "shop_user" does not exist. Check the name',
        ),
        (["payroll"], "Ask for the right to SELECT"),
        (["SELECT arm, converted, 'Infinity'::float AS revenue FROM shop_users"], "is 'Infinity'"),
        (["users.csv"], "Files and frames cannot be mixed"),
        (["SELECT 1; SELECT 2"], "several statements"),
        (["SELECT * FROM shop_users) AS x, (SELECT 1"], "bracket that has no partner"),
        (["SELECT 'a FROM shop_users"], "never closed"),
        (["SELECT arms FROM shop_users"], 'column "arms" does not exist'),
        (["SELECT *, arm FROM shop_users"], "two columns named 'arm'"),
        (["shop_users; SELECT 1"], 'relation "shop_users; SELECT 1" does not exist'),
        (["SELECT * FROM shop_users WHERE false"], "no rows"),
        (["shop_users", "--memory-limit", "1GB"], "--memory-limit is for files"),
        (["shop_users", "--dialect", "postgress"], "Did you mean 'postgres'"),
        (["Ads.order"], "A name that was made in quotes needs them"),
        (["shop_users", "--by", "arm.os"], "SELECT *, arm->>'os' AS os FROM"),
        (["shop_users", "--arm", "user_id"], "no id leaves the warehouse"),
        (["shop_users", "--where", "arm=x' OR '1'='1"], "no row of shop_users has"),
        (
            [
                *("--impressions", "SELECT user_id, arm, entry_day::text AS time FROM shop_users"),
                *("--conversions", "SELECT user_id, entry_day AS time FROM shop_users"),
            ],
            "'time' is text. On a warehouse",
        ),
    ],
)
def test_bad_input_gets_a_clear_message(shop, command, arguments, message):
    finished = command("counts", "--database", shop.url, *arguments)
    assert (finished.status, finished.out) == (2, "")
    assert message in finished.err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (PASSWORD, f"{PASSWORD}x", "Check the user"),
        (PASSWORD, f"x@{PASSWORD}", "%40"),
        ("://", ":/", "is not a URL"),
        ("postgresql", "postgresql+pg8000", "no driver"),
        ("postgresql", "snowflake", "pip install 'snowflake-sqlalchemy'"),
        ("postgresql", "mysql", "The dialects are postgres, "),
    ],
)
def test_a_bad_url_is_not_quoted(shop, command, old, new, message):
    error = command("counts", "shop_users", "--database", shop.url.replace(old, new)).err
    assert message in error
    assert PASSWORD not in error


def test_text_that_does_not_fit_the_encoding(clickhouse):
    rows = "SELECT number % 2 AS arm, 1 AS converted, unhex('FC') AS city FROM numbers(50)"
    with pytest.raises(cl.ClickliftError, match="makes the text UTF-8"):
        cl.read_users(rows, by="city", database=clickhouse.connection)


def test_a_server_that_is_down(command):
    url = f"postgresql://ana:{PASSWORD}@127.0.0.1:{free_port()}/shop"
    assert "that the server is running" in command("counts", "t", "--database", url).err


@pytest.mark.parametrize(("autocommit", "row"), [(False, "dict_row"), (True, "namedtuple_row")])
def test_a_lent_connection_is_left_as_it_was(shop, autocommit, row):
    import psycopg

    settings = "SELECT name, setting FROM pg_settings ORDER BY name"
    factory = getattr(psycopg.rows, row)
    with psycopg.connect(shop.url, autocommit=autocommit, row_factory=factory) as own:
        before = own.execute(settings).fetchall()
        own.commit()
        assert cl.read_users("shop_users", database=own).totals.users == 400
        assert own.info.transaction_status.name == "IDLE"
        assert own.execute(settings).fetchall() == before


def test_an_open_transaction_survives_an_error_and_is_not_committed(shop):
    import sqlalchemy

    engine = sqlalchemy.create_engine(
        shop.url.replace("analyst", "owner").replace(":", "+psycopg:", 1)
    )
    assert cl.read_users("shop_users", database=engine).totals.users == 400
    with engine.connect() as own:
        own.exec_driver_sql("CREATE TABLE draft AS SELECT * FROM shop_users LIMIT 300")
        with pytest.raises(cl.ClickliftError, match="does not exist"):
            cl.read_users("drift", database=own)
        assert cl.analyze("draft", database=own).counts.users == 300
        assert own.exec_driver_sql("DELETE FROM draft").rowcount == 300
        assert shop.owner.execute("SELECT to_regclass('draft')").fetchall() == [(None,)]
        assert cl.read_users("shop_users", database=own.connection).totals.users == 400
        with pytest.raises(sqlalchemy.exc.DataError):
            own.exec_driver_sql("SELECT 1 / 0")
        with pytest.raises(cl.ClickliftError, match="Roll it back"):
            cl.read_users("shop_users", database=own)
    engine.dispose()


@pytest.fixture
def running(shop):
    """The command, in the middle of a long query."""
    command = [sys.executable, "-m", "clicklift", "counts", "--database", shop.url, SLOW]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not shop.owner.execute(f"SELECT 1 {SLEEPING}").fetchall():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        yield process
        process.kill()


def test_ctrl_c_cancels_the_query(shop, running):
    running.send_signal(signal.SIGTERM)  # handled as Ctrl-C is, which a background job ignores
    assert (running.stderr.read(), running.wait()) == ("clicklift: Stopped.\n", 130)
    assert not shop.owner.execute(f"SELECT 1 {SLEEPING}").fetchall()


def test_ctrl_c_stops_embedded_clickhouse(clickhouse):
    endless = "SELECT number % 2 AS arm, 1 AS converted FROM numbers(300000000000)"
    cursor = clickhouse.owner.cursor()

    def is_running():
        cursor.execute("SELECT count() FROM system.processes WHERE read_rows > 1000000")
        return cursor.fetchall()[0][0]

    def press():
        while not is_running():
            time.sleep(0.1)
        _thread.interrupt_main()

    threading.Thread(target=press, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        cl.read_users(endless, database=clickhouse.connection)
    assert not is_running()


def test_a_lost_connection(shop, running):
    shop.owner.execute(f"SELECT pg_terminate_backend(pid) {SLEEPING}")
    [message] = running.stderr.read().splitlines()
    assert message.endswith("The connection was lost. Nothing was written; try again.")
    assert running.wait() == 2


def test_a_review_reads_each_test(postgres, command, tmp_path):
    rows = [
        {"experiment": f"test {n % 3}", "arm": row["arm"], "converted": row["converted"]}
        for n, row in enumerate(users(900))
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "tests.csv", index=False)
    table = postgres.load("tests", rows)
    remote = command("review", table, "--database", postgres.url, "--json").json
    assert PASSWORD not in str(remote)
    assert remote["tests"] == command("review", tmp_path / "tests.csv", "--json").json["tests"]


def test_types_that_only_a_database_has(shop):
    shop.owner.execute(
        """CREATE TYPE side AS ENUM ('control', 'treatment');
        CREATE TABLE visits AS SELECT md5(n::text)::uuid AS user_id, '{1}'::int[] AS tags,
            (enum_range(NULL::side))[n % 2 + 1] AS arm, '{}'::json AS extra, 'ab'::char(5) AS shop,
            timestamp '2026-07-01 01:00' AS timestamp FROM generate_series(1, 100) AS n;
        CREATE TABLE sales AS SELECT upper(user_id::text)::varchar AS user_id,
            1234.5::money AS value,
            extract(epoch FROM timestamptz '2026-06-30 23:30Z') AS timestamp FROM visits LIMIT 30"""
    )
    logs = {"impressions": "visits", "conversions": "sales", "database": shop.url, "by": "shop"}
    # The sales follow entry only where clocks are two hours ahead, as in Paris in summer.
    for zone, revenue in ("Europe/Paris", 30 * 1234.5), ("Europe/London", 0):
        cells = cl.read_events(**logs, timezone=zone).cells
        assert (cells.users.sum(), cells.primary.amounts["revenue"].total.sum()) == (100, revenue)


def test_regional_sales(postgres, command, tmp_path):
    days = pd.date_range("2026-01-01", periods=120)
    rows = [
        {"region": f"r{n}", "date": day.date(), "outcome": 100.0 * n + (day.day * n * 7) % 23}
        for n in range(1, 13)
        for day in days
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "sales.csv", index=False)
    flags = "--start 2026-04-10 --treated r3 --treated r8 --json".split()
    remote = command(
        "geo", "analyze", postgres.load("sales", rows), "--database", postgres.url, *flags
    )
    local = command("geo", "analyze", tmp_path / "sales.csv", *flags)
    assert PASSWORD not in remote.out + remote.err
    assert remote.json["lift"] == local.json["lift"]


@pytest.mark.parametrize(("options", "most"), [({}, 2), ({"window": "1h"}, 2)])
def test_a_large_log_is_read_only_so_often(shop, monkeypatch, options, most):
    monkeypatch.setattr("clicklift.sources.tables.HEAD_ROWS", 100)
    with shop.owner.transaction(force_rollback=True):
        shop.owner.execute(
            """CREATE TABLE long_log AS SELECT 'u' || n % 5000 AS user_id, n % 2 AS arm,
            to_timestamp(1772400000 + n) AS timestamp FROM generate_series(1, 20000) AS n"""
        )
        few = "SELECT 'u1' AS user_id, to_timestamp(1772400100) AS timestamp"
        cl.read_events(impressions="long_log", conversions=few, database=shop.owner, **options)
        tally = "SELECT seq_tup_read FROM pg_stat_xact_user_tables WHERE relname = 'long_log'"
        [(rows,)] = shop.owner.execute(tally)
    assert 20_000 <= rows <= most * 20_000 + 1_000
