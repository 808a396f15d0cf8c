"""How time grows from 3 to 30 million impressions, on both engines. Spark needs Java."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Comparison, Timing, race
from benchmarks.logs import analyze
from benchmarks.tables import simulated


def run(folder: Path) -> Iterator[Comparison]:
    small, large = (
        simulated(folder, "logs", users=users, format="parquet") for users in (10**6, 10**7)
    )
    for engine, repeats in (("duckdb", 3), ("spark", 1)):
        commands = (analyze(logs, "parquet", "--engine", engine) for logs in (small, large))
        few, many = race(*commands, repeats=repeats)
        if engine == "spark":  # the peak would be Python's alone, without the JVM's
            few, many = Timing(few.seconds), Timing(many.seconds)
        yield Comparison(f"analyze, 3M impressions, {engine}", few)
        # Ten times the data may take ten times as long, and a little more once caches are full.
        yield Comparison(f"analyze, 30M impressions, {engine}", many, "3M impressions", few, 1 / 12)
