"""Spark, for data that lives on a cluster. A caller's session keeps its settings."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from uuid import uuid4

import numpy as np

from clicklift.engines.base import Fetched, Reuse, Step
from clicklift.engines.columns import Column, Kind, typed_column
from clicklift.engines.dialects import SparkDialect
from clicklift.engines.duck import Duck, is_named
from clicklift.engines.local import Csv, LocalEngine, Scan, is_spark_frame
from clicklift.engines.progress import progress
from clicklift.engines.spark_session import (
    explained,
    find_session,
    start_session,
    without_notices,
)
from clicklift.parse.layout import MAX_LINE

_KINDS = {
    "string": Kind.TEXT,
    "boolean": Kind.BOOLEAN,
    "date": Kind.DATE,
    "timestamp": Kind.INSTANT,
    "timestamp_ntz": Kind.LOCAL_TIME,
    **dict.fromkeys(["float", "double"], Kind.FLOAT),
    **dict.fromkeys(["tinyint", "smallint", "int", "bigint"], Kind.INTEGER),
}
_CSV = {"mode": "FAILFAST", "escape": '"', "columnPruning": False, "maxCharsPerColumn": MAX_LINE}


def _is_local(session: Any) -> bool:
    """A checkpoint is quickest, but it is lost with its executor, so a cluster caches instead."""
    return bool(session.conf.get("spark.master", "").startswith("local"))


def _without_plan(frame: Any) -> Any:
    """Spark plans even a cached step again at each use, which can take minutes.

    Its rows as an RDD have no plan, and can still be made again. Spark Connect has no RDDs.
    """
    from pyspark.sql import DataFrame

    if type(frame).__module__.startswith("pyspark.sql.connect"):
        return frame
    session, rows = frame.sparkSession, frame._jdf
    return DataFrame(session._jsparkSession.createDataFrame(rows.rdd(), rows.schema()), session)


class Spark(SparkDialect, LocalEngine):
    def __init__(
        self, folder: Path, memory: int | None, master: str | None, frames: Sequence[Any]
    ) -> None:
        super().__init__(folder, memory)
        found = find_session(frames, master, memory)
        self._owned = found is None
        self.session = found or start_session(folder, master, memory)
        self._prefix = f"clicklift_{uuid4().hex[:8]}_"
        self._views: dict[str, str] = {}

    def close(self) -> None:
        # After Ctrl-C or a crash, the JVM may be gone already.
        with suppress(Exception):
            if self._owned:
                self.session.stop()
            for view in () if self._owned else self._views:
                self.session.catalog.dropTempView(view)

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            with progress("Reading on Spark"), without_notices():
                yield
        except Exception as error:
            if type(error).__module__.partition(".")[0] not in ("py4j", "pyspark"):
                raise
            raise explained(error) from error

    def _reader(self) -> Any:
        """A session may skip the files that it cannot read. And it would read store=007 as 7."""
        return self.session.read.options(
            ignoreCorruptFiles=False, ignoreMissingFiles=False, recursiveFileLookup=True
        )

    def _view(self, name: str, frame: Any, about: str) -> str:
        frame.createOrReplaceTempView(self._prefix + name)
        self._views[self._prefix + name] = about
        return self._prefix + name

    def _statements(self, sql: str, steps: Sequence[Step]) -> Iterator[tuple[Step | None, str]]:
        """Spark computes a WITH part anew at each use, so a kept step becomes a cached view."""
        parts: list[str] = []
        for step in steps:
            if kept := step.reuse is Reuse.KEPT:
                yield step, f"WITH {', '.join(parts)}\n{step.sql}" if parts else step.sql
            body = f"SELECT * FROM {self._prefix}{step.name}" if kept else f"\n{step.sql}\n"
            parts.append(f"{step.name} AS ({body})")
        yield None, f"WITH {', '.join(parts)}\n{sql}" if parts else sql

    def fetch(self, sql: str, steps: Sequence[Step] = ()) -> Fetched:
        from pyspark.errors import PySparkException

        cached = []
        with self._running():
            try:
                for step, statement in self._statements(sql, steps):
                    frame = self.session.sql(statement)
                    if step is not None and _is_local(self.session):
                        self._view(step.name, frame.localCheckpoint(), "")
                    elif step is not None:
                        frame = _without_plan(frame)
                        # Databricks serverless forbids a cache. The step is then computed again.
                        with suppress(PySparkException):
                            cached.append(frame.persist())
                        self._view(step.name, frame, "")
                rows = frame.collect()
            finally:
                with suppress(Exception):
                    for one in reversed(cached):
                        one.unpersist()
        return {
            name: np.array([row[position] for row in rows], object if kind == "string" else None)
            for position, (name, kind) in enumerate(frame.dtypes)
        }

    def script(self, sql: str, steps: Sequence[Step] = ()) -> str:
        lines = [f"-- {view}: {about}" for view, about in self._views.items() if about]
        for step, statement in self._statements(sql, steps):
            cache = f"CACHE TABLE {self._prefix}{step.name} AS\n" if step else ""
            lines.append(f"{cache}{statement};")
        return "\n".join(lines)

    def view(self, name: str, select: str) -> str:
        with self._running():
            return self._view(name, self.session.sql(select), " ".join(select.splitlines()))

    def _leaves(self, name: str, sql: str, kind: Any) -> Iterator[Column]:
        for field in getattr(kind, "fields", ()):
            inner = f"{sql}.{self.identifier(field.name)}"
            yield from self._leaves(f"{name}.{field.name}", inner, field.dataType)
        if not getattr(kind, "fields", ()):
            yield typed_column(name, sql, kind.simpleString(), _KINDS)

    def _scan(self, frame: Any, files: Sequence[object] = ()) -> Scan:
        fields = frame.schema.fields
        names = [f"f{position}" for position in range(len(fields))]
        columns = [
            leaf
            for field, sql in zip(fields, names, strict=True)
            for leaf in self._leaves(field.name, sql, field.dataType)
        ]
        if files:
            frame, names = frame.select("*", "_metadata.file_path"), [*names, "path"]
        about = _about(files) if files else "the caller's DataFrame"
        view = self._view(f"scan_{len(self._views)}", frame.toDF(*names), about)
        return Scan(view, columns, list(map(str, files)), self.unquote("path"))

    def _visible(self, path: Path) -> str:
        """Hadoop expands patterns, cannot read a name with a colon, and skips _names silently."""
        if path.name[0] in "._" or ":" in path.name:
            link = self.scratch(path.suffix, path)
            link.symlink_to(path.absolute())
            path = link
        return _escaped(f"file://{os.path.abspath(path)}")  # noqa: PTH100

    def scan_csv(self, csv: Csv, paths: Sequence[Path]) -> Scan:
        with self._running():
            reader = self._reader().schema(", ".join(f"{name} STRING" for name in csv.names))
            reader.options(sep=csv.delimiter, header=True, multiLine=csv.multiline, **_CSV)
            return self._scan(reader.csv(list(map(self._visible, paths))), paths)

    def _from_nanos(self, column: Column, fields: dict[str, str]) -> Column:
        """Spark gives times in nanoseconds as whole numbers."""
        if column.kind is not Kind.INTEGER or not is_named(column, fields):
            return column
        micros = self.quotient(column.sql, 1000)
        if is_named(column, [name for name in fields if "isAdjustedToUTC=1" in fields[name]]):
            return column._replace(sql=f"timestamp_micros({micros})", kind=Kind.INSTANT)
        local = f"(TIMESTAMP_NTZ '1970-01-01 00:00:00' + INTERVAL '0.000001' SECOND * {micros})"
        return column._replace(sql=local, kind=Kind.LOCAL_TIME)

    def scan_parquet(self, paths: Sequence[Path]) -> list[Scan]:
        with closing(Duck(self.folder)) as duck:
            schemas = duck.parquet_schemas(paths)
        scans = []
        for schema, alike in schemas.items():
            with self._running():
                scan = self._scan(self._reader().parquet(*map(self._visible, alike)), alike)
            nanos = {name: about for name, _, about, _ in schema if "NANOS=NanoSeconds" in about}
            scans.append(scan._replace(columns=[self._from_nanos(c, nanos) for c in scan.columns]))
        return scans

    def list_address(self, address: str) -> list[str]:
        with self._running():
            try:
                found = self._reader().format("binaryFile").load(address).inputFiles()
            except Exception as error:
                if "PATH_NOT_FOUND" not in str(error):
                    raise
                found = []
        return sorted(map(unquote, found))

    def scan_addresses(self, files: Sequence[str]) -> Scan:
        with self._running():
            exact = list(map(_escaped, files))
            if re.search(r"\.[ct]sv(\.gz)?$", files[0], re.IGNORECASE):
                separator = "\t" if ".tsv" in files[0].lower() else ","
                # Nobody has looked through these files for a line break inside quotes.
                options = {"header": True, "enforceSchema": False, "multiLine": True, **_CSV}
                return self._scan(
                    self._reader().options(sep=separator, **options).csv(exact), files
                )
            return self._scan(self._reader().option("mergeSchema", True).parquet(*exact), files)

    def scan_frame(self, frame: Any) -> Scan:
        if is_spark_frame(frame):
            with self._running():
                return self._scan(frame)
        # Any other frame is on this machine already, and Parquet keeps its types.
        copy = self.scratch(".parquet")
        with closing(Duck(self.folder)) as duck:
            source, columns, *_ = duck.scan_frame(frame)
            plain = ", ".join(
                f"{column.text if column.kind is Kind.OTHER else column.sql} AS f{position}"
                for position, column in enumerate(columns)
            )
            duck.rows(f"COPY (SELECT {plain} FROM {source}) TO {duck.literal(str(copy))}")
        [scan] = self.scan_parquet([copy])
        named = [s._replace(name=c.name) for c, s in zip(columns, scan.columns, strict=True)]
        return Scan(scan.source, named)


def _escaped(address: str) -> str:
    return re.sub(r"([\\{}\[\]*?])", r"\\\1", address)


def _about(paths: Sequence[object]) -> str:
    return ascii(str(paths[0])) + f" and {len(paths) - 1} more" * (len(paths) > 1)
