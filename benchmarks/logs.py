"""Logs of 15 million impressions with real ids, beside what an analyst would write.

Each peer groups impressions by user, joins clicks and conversions after entry, and counts. They
make no audit and no checks. The DuckDB query must give our counts before anything is timed.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CLICKLIFT, Comparison, python, race

IMPRESSIONS = 15_000_000
IDS = {
    "UUIDs": "CAST(CAST(md5(CAST(u AS TEXT)) AS UUID) AS TEXT)",
    "64-character ids": "sha256(CAST(u AS TEXT))",
}
FUNNEL = ["purchase", "checkout", "add_to_cart", "view_item", "page_view"]

COPY = """import duckdb; duckdb.sql("SET enable_progress_bar = false; COPY ({rows}) TO '{path}'")"""
DUCKDB = """
import duckdb
print(duckdb.sql('''
    WITH users AS (
        SELECT user_id, min(timestamp) AS entry, arg_min(arm, timestamp) AS arm
        FROM '{folder}/impressions*.{format}' GROUP BY user_id),
    clicks AS (SELECT user_id, max(timestamp) AS t FROM '{folder}/clicks.{format}' GROUP BY 1),
    orders AS (SELECT user_id, max(timestamp) AS t FROM '{folder}/conversions.{format}' GROUP BY 1)
    SELECT count(*), count(*) FILTER (orders.t >= entry), count(*) FILTER (clicks.t >= entry)
    FROM users LEFT JOIN clicks USING (user_id) LEFT JOIN orders USING (user_id)
    GROUP BY arm ORDER BY arm''').fetchall())
"""
POLARS = """
import polars as pl
def last(name):
    log = pl.scan_parquet(f'{folder}/{{name}}.parquet')
    return log.group_by('user_id').agg(pl.col('timestamp').max().alias(name))
users = pl.scan_parquet('{folder}/impressions*.parquet').group_by('user_id').agg(
    pl.col('timestamp').min(), pl.col('arm').first())
for name in ('clicks', 'conversions'):
    users = users.join(last(name), on='user_id', how='left')
after = [(pl.col(name) >= pl.col('timestamp')).sum() for name in ('conversions', 'clicks')]
print(users.group_by('arm').agg(pl.len(), *after).sort('arm').drop('arm')
      .collect(engine='streaming').rows())
"""
PANDAS = """
import glob, pandas as pd
log = pd.read_parquet(sorted(glob.glob('{folder}/impressions*.parquet')))
users = log.groupby('user_id', sort=False).agg(entry=('timestamp', 'min'), arm=('arm', 'first'))
for name in ('conversions', 'clicks'):
    last = pd.read_parquet(f'{folder}/{{name}}.parquet').groupby('user_id').timestamp.max()
    users[name] = last.reindex(users.index) >= users.entry
print(users.groupby('arm').agg({{'entry': 'size', 'conversions': 'sum', 'clicks': 'sum'}}))
"""


def analyze(logs: Path, format: str = "parquet", *flags: str) -> list[str]:
    return [
        *CLICKLIFT,
        "analyze",
        *("--impressions", f"{logs}/impressions*.{format}"),
        *("--clicks", f"{logs}/clicks.{format}"),
        *("--conversions", f"{logs}/conversions.{format}"),
        *flags,
    ]


def require_same_counts(ours: list[str], peer: list[str]) -> None:
    counts = json.loads(subprocess.check_output([*ours, "--json"]))["counts"]
    printed = subprocess.check_output(peer, text=True)
    treated = [counts[name] for name in ("treatment_users", "treatment_converters", "clickers")]
    if str(tuple(treated)) not in printed:
        raise AssertionError(f"We count {counts}, and the peer {printed}")


def written(folder: Path, impressions: int, ids: str = "UUIDs", events: int = 0) -> Path:
    """Return a folder of logs over 28 days. A user's rows lie far apart, as real ones do."""
    logs = folder / f"logs-{impressions}-{events}-{ids.replace(' ', '-')}"
    logs.mkdir(exist_ok=True)
    few = impressions // 500
    sizes = {"impressions": impressions, "clicks": few, "conversions": events or few}
    for name, rows in sizes.items():
        more = {
            "impressions": "if(u % 5 = 0, 'control', 'treatment') AS arm",
            "conversions": "" if events else "hash(n) % 200 AS value, 'o' || n AS order_id",
        }.get(name, "")
        copy(
            f"SELECT {IDS[ids]} AS user_id, "
            f"make_timestamptz(1772409600000000 + n * {28 * 86_400_000_000 // rows}) AS timestamp, "
            f"{more} FROM (SELECT n, hash(md5(n || '{name}')) % {impressions // 3} AS u "
            f"FROM range({rows}) AS numbers(n))",
            logs / f"{name}.parquet",
        )
    return logs


def copy(rows: str, path: Path) -> None:
    if not path.exists():
        subprocess.check_call(python(COPY.format(rows=rows, path=path)))


def variant(logs: Path, name: str, format: str = "parquet", **more: str) -> Path:
    """Return a copy of the logs, with more columns for those that are named."""
    (target := logs.with_name(f"{logs.name}-{name}")).mkdir(exist_ok=True)
    for log in ("impressions", "clicks", "conversions"):
        copy(
            f"SELECT *, {more.get(log, '')} FROM '{logs}/{log}.parquet'", target / f"{log}.{format}"
        )
    return target


def resaved(logs: Path, name: str, title: str = "", encoding: str = "utf-8") -> Path:
    target = logs.with_name(f"{logs.name}-{name}")
    if not target.exists():
        shutil.copytree(logs, target)
        text = (logs / "impressions.csv").read_text("utf-8")
        (target / "impressions.csv").write_text(title + text, encoding)
    return target


def peer(logs: Path, code: str = DUCKDB, format: str = "parquet") -> list[str]:
    return python(code.format(folder=logs, format=format))


def against_duckdb(folder: Path, size: int) -> Iterator[Comparison]:
    for ids in IDS:
        for events, target in ((0, 1.2), (size, 0.9)):
            logs = written(folder, size, ids, events)
            require_same_counts(analyze(logs), peer(logs))
            ours, theirs = race(analyze(logs), peer(logs))
            work = f"analyze, {size / 1e6:g}M impressions{' and as many events' * bool(events)}"
            yield Comparison(f"{work}, {ids}", ours, "plain DuckDB query", theirs, target)
    logs = written(folder, rows := size * 4 // 15, events=rows)
    capped, free = race(analyze(logs, "parquet", "--memory-limit", "300MB"), analyze(logs))
    work = f"analyze, {rows / 1e6:g}M impressions and as many events, --memory-limit 300MB"
    yield Comparison(work, capped, "with no limit", free)


def with_options(folder: Path, size: int) -> Iterator[Comparison]:
    logs, work = written(folder, size), f"analyze, {size / 1e6:g}M impressions, UUIDs"
    rich = variant(logs, "rich", impressions="'list ' || hash(user_id) % 20 AS audience")
    plain, windowed, charged, by, by_polars = race(
        analyze(logs),
        analyze(logs, "parquet", "--window", "7d"),
        analyze(logs, "parquet", "--window", "7d", "--spend", "40000"),
        analyze(rich, "parquet", "--by", "audience", "--spend", "40000"),
        peer(logs, POLARS),
    )
    yield Comparison(work, plain, "Polars streaming", by_polars, 2.0)
    yield Comparison(work, plain, "pandas", race(peer(logs, PANDAS), repeats=1)[0], 5.0)
    yield Comparison(f"{work}, --window 7d", windowed, "with no window", plain, 1 / 1.5)
    yield Comparison(f"{work}, --window and --spend", charged, "without them", plain, 1 / 1.5)
    yield Comparison(f"{work}, --by and --spend", by, "without them", plain, 1 / 1.5)

    # Each step of the funnel has twice the events of the next.
    step = f"{FUNNEL}[1 + CAST(floor(log2(1 + hash(timestamp) % 31)) AS INT)] AS event"
    logs = variant(written(folder, size, events=size // 5), "funnel", conversions=step)
    one, five = race(
        *(analyze(logs, "parquet", *(f"--event={x}" for x in FUNNEL[:n])) for n in (1, 5))
    )
    yield Comparison(f"{work}, five metrics in a fifth as many events", five, "one", one, 1 / 1.5)


def with_other_files(folder: Path, size: int) -> Iterator[Comparison]:
    logs, work = written(folder, size), f"analyze, {size / 1e6:g}M impressions"
    traits = ", ".join(
        f"CAST(hash(user_id, {n}) % {3 + n % 20} AS {'TINYINT' if n % 2 else 'TEXT'}) AS trait_{n}"
        for n in range(197)
    )
    wide, narrow = race(analyze(variant(logs, "wide", impressions=traits)), analyze(logs))
    yield Comparison(f"{work}, 200 columns", wide, "3 columns", narrow, 1 / 1.5)

    logs = variant(logs, "text", "csv", impressions="'été' AS season")
    plain, theirs, windows, titled = race(
        analyze(logs, "csv"),
        peer(logs, format="csv"),
        analyze(resaved(logs, "windows", encoding="cp1252"), "csv"),
        analyze(resaved(logs, "titled", title="Impressions in March\n\n"), "csv"),
    )
    yield Comparison(f"{work}, csv", plain, "plain DuckDB query", theirs, 1.0)
    yield Comparison(f"{work}, Windows-1252", windows, "UTF-8", plain, 1 / 1.5)
    yield Comparison(f"{work}, a title row", titled, "no title", plain, 1 / 1.5)


def run(folder: Path) -> Iterator[Comparison]:
    yield from against_duckdb(folder, IMPRESSIONS)
    yield from with_options(folder, IMPRESSIONS)
    yield from with_other_files(folder, IMPRESSIONS // 5)
