"""Logs in PostgreSQL, beside the query that an analyst would write there, with no audit.

It starts Debian's server on loopback, with its default settings.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CLICKLIFT, Comparison, python, race
from benchmarks.logs import require_same_counts
from tests.warehouses.servers import Postgres, postgres_server

IMPRESSIONS = 3_000_000

# Each user has a UUID, as text, and three impressions that lie far apart.
TABLES = """
CREATE TABLE impressions AS
SELECT md5(u::text)::uuid::text AS user_id,
    timestamptz '2026-03-02 00:00Z' + n * interval '14 days' / {rows} AS timestamp,
    CASE WHEN u % 5 = 0 THEN 'control' ELSE 'treatment' END AS arm
FROM generate_series(1, {rows}) AS n, LATERAL (SELECT n % ({rows} / 3) AS u) AS person;
CREATE TABLE clicks AS SELECT user_id, timestamp + interval '1 minute' AS timestamp
FROM impressions WHERE arm = 'treatment' AND abs(hashtext(timestamp::text)) % 300 = 0;
CREATE TABLE conversions AS SELECT user_id, timestamp + interval '1 hour' AS timestamp
FROM impressions WHERE abs(hashtext(timestamp::text)) % 301 = 0
"""
PLAIN = """
WITH users AS (
    SELECT user_id, min(timestamp) AS entry, min(arm) AS arm FROM impressions GROUP BY user_id),
clicked AS (SELECT user_id, max(timestamp) AS t FROM clicks GROUP BY 1),
orders AS (SELECT user_id, max(timestamp) AS t FROM conversions GROUP BY 1)
SELECT count(*), count(*) FILTER (WHERE orders.t >= entry),
    count(*) FILTER (WHERE clicked.t >= entry)
FROM users LEFT JOIN clicked USING (user_id) LEFT JOIN orders USING (user_id)
GROUP BY arm ORDER BY arm
"""


def fill(server: Postgres, rows: int) -> None:
    server.owner.execute(TABLES.format(rows=rows))
    server.owner.execute("VACUUM ANALYZE")


def run(folder: Path) -> Iterator[Comparison]:
    with postgres_server() as port:
        fill(server := Postgres(port), IMPRESSIONS)
        logs = [f"--{name}={name}" for name in re.findall(r"CREATE TABLE (\w+)", TABLES)]
        ours = [*CLICKLIFT, "analyze", "--database", server.url, *logs]
        plain = python(
            f"import psycopg; print(psycopg.connect({server.url!r}).execute({PLAIN!r}).fetchall())"
        )
        require_same_counts(ours, plain)
        mine, theirs = race(ours, plain)
        yield Comparison("3M impressions in PostgreSQL, UUIDs", mine, "plain query", theirs, 0.9)
