"""Choosing and starting an engine. Each loads on first use."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from clicklift.engines.base import Engine
from clicklift.engines.local import LocalEngine, is_spark_frame
from clicklift.errors import ClickliftError, InputError, did_you_mean, import_extra

EngineName = Literal["duckdb", "spark"]

LEAST_MEMORY = 100 * 10**6

_SIZE = re.compile(r"\s*(\d{1,15}(?:\.\d{1,6})?) ?([KMGT])(I?)B?\s*", re.ASCII | re.IGNORECASE)


def parse_size(text: str) -> int:
    """Read `512MB` or `1.5GiB` as bytes."""
    match = _SIZE.fullmatch(str(text))
    if match is None:
        raise InputError(f"--memory-limit is {text!r}. Give a size with its unit, as 4GB or 500MB.")
    step = 1024 if match[3] else 1000
    size = int(float(match[1]) * step ** ("KMGT".index(match[2].upper()) + 1))
    if not LEAST_MEMORY <= size < 10**15:
        raise InputError(f"--memory-limit is {text}. Give at least 100MB, and under 1000TB.")
    return size


def _wants_spark(engine: str | None, master: str | None, has_frame: bool) -> bool:
    name = engine and engine.casefold()
    if name not in (None, "duckdb", "spark"):
        hint = did_you_mean(str(engine), ["duckdb", "spark"])
        raise InputError(f"--engine is {engine!r}.{hint} Use duckdb or spark.")
    if name == "duckdb" and (master or has_frame):
        needs = "--master" if master else "A Spark DataFrame"
        raise InputError(f"{needs} needs the Spark engine. Leave out --engine duckdb.")
    return name == "spark" or bool(master) or has_frame


@contextmanager
def connect(
    engine: EngineName | None = None,
    *,
    master: str | None = None,
    memory_limit: str | None = None,
    sources: Sequence[Any] = (),
) -> Iterator[LocalEngine]:
    """Start an engine with a scratch folder, and remove both however the block ends."""
    for source in sources:
        if isinstance(running := getattr(source, "engine", None), LocalEngine):  # an open table
            yield running
            return
    memory = None if memory_limit is None else parse_size(memory_limit)
    frames = [source for source in sources if is_spark_frame(source)]
    try:
        scratch = TemporaryDirectory(prefix="clicklift-", ignore_cleanup_errors=True)
    except OSError as error:
        raise ClickliftError(f"Cannot make a scratch folder: {error}. Set TMPDIR.") from error
    with scratch as folder:
        started: LocalEngine
        if _wants_spark(engine, master, bool(frames)):
            from clicklift.engines.spark import Spark

            started = Spark(Path(folder), memory, master, frames)
        else:
            from clicklift.engines.duck import Duck

            started = Duck(Path(folder), memory)
        with closing(started), started.exits:
            yield started


@contextmanager
def engine_for(options: Mapping[str, Any], sources: Sequence[Any]) -> Iterator[Engine]:
    """Start the engine, or reach the warehouse, that the caller's options name."""
    for source in sources:
        if isinstance(running := getattr(source, "engine", None), Engine):  # an open table
            yield running
            return
    local = {name: options.get(name) for name in ("engine", "master", "memory_limit")}
    if options.get("database") is None:
        if options.get("dialect") is not None:
            raise InputError("--dialect is for a warehouse. Give its URL with --database.")
        with connect(**local, sources=sources) as engine:
            yield engine
        return
    for name in (name for name in (*local, "sheet") if options.get(name) is not None):
        raise InputError(f"--{name.replace('_', '-')} is for files. Leave it out with --database.")
    import_extra("sqlglot", extra="sql")
    from clicklift.engines.warehouses.engine import Warehouse

    with ExitStack() as exits:
        yield Warehouse(options["database"], options.get("dialect"), exits)
