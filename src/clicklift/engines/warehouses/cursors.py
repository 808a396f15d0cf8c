"""Running a query so that Ctrl-C cancels it on the server. DB-API has no way, so drivers differ."""

import socket
import struct
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from threading import Thread
from typing import Any, NamedTuple
from uuid import uuid4

_POLL_SECONDS, _CANCEL_SECONDS = 0.1, 10
_CANCEL_REQUEST = struct.pack("!ii", 16, 80877102)  # in PostgreSQL's protocol


class Answer(NamedTuple):
    description: Sequence[Any]
    rows: Sequence[Any]


class _Query:
    """For psycopg, psycopg2, Trino and Databricks, which have a `cancel`."""

    def __init__(self, connection: Any) -> None:
        self.connection, self.cursor = connection, connection.cursor()

    def answer(self, sql: str) -> Answer:
        self.cursor.execute(sql)
        rows = self.cursor.fetchall()
        plain = [tuple(row.values() if isinstance(row, dict) else row) for row in rows]
        return Answer(self.cursor.description or (), plain)

    def cancel(self) -> None:
        (self.cursor if hasattr(self.cursor, "cancel") else self.connection).cancel()

    def run(self, sql: str) -> Answer:
        """Ask on another thread, so that this one is free to cancel."""
        outcome: list[Answer | Exception] = []

        def work() -> None:
            try:
                outcome.append(self.answer(sql))
            except Exception as error:
                outcome.append(error)

        worker = Thread(target=work, daemon=True)
        try:
            worker.start()
            while not outcome:
                worker.join(_POLL_SECONDS)
        except KeyboardInterrupt:
            # A request to cancel is lost if it arrives before the query.
            deadline = time.monotonic() + _CANCEL_SECONDS
            while not outcome and time.monotonic() < deadline:
                with suppress(Exception):
                    self.cancel()
                time.sleep(_POLL_SECONDS)
            raise
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]


class _OnThisThread(_Query):
    """For drivers that catch Ctrl-C themselves, which only the main thread gets."""

    def run(self, sql: str) -> Answer:
        return self.answer(sql)


class _PostgresProtocol(_Query):
    """For drivers that keep the server's key for cancelling, but never send it."""

    def cancel(self) -> None:
        with socket.create_connection(self.connection._usock.getpeername()[:2], 5) as server:
            server.sendall(_CANCEL_REQUEST + self.connection._backend_key_data)


class _ClickHouseHttp(_Query):
    def answer(self, sql: str) -> Answer:
        self._id = uuid4()
        found = self.connection.client.query(sql, settings={"query_id": str(self._id)})
        return Answer((), found.result_rows)

    def cancel(self) -> None:
        # A session runs one query at a time.
        kill = f"KILL QUERY WHERE query_id = '{self._id}'"
        self.connection.client.command(kill, settings={"session_id": str(uuid4())})


class _Embedded(_Query):
    def cancel(self) -> None:
        self.connection.interrupt()


class _BigQueryJob(_Query):
    """Its cursor shows the job only once it has ended."""

    def answer(self, sql: str) -> Answer:
        self._job = self.connection._client.query(sql)
        rows = self._job.result()
        types = [(f.name, "ARRAY" if f.mode == "REPEATED" else f.field_type) for f in rows.schema]
        return Answer(types, [tuple(row) for row in rows])

    def cancel(self) -> None:
        self._job.cancel()


_BY_MODULE = {
    "snowflake": _OnThisThread,
    "clickhouse_driver": _OnThisThread,
    "redshift_connector": _PostgresProtocol,
    "pg8000": _PostgresProtocol,
    "clickhouse_connect": _ClickHouseHttp,
    "chdb": _Embedded,
    "bigquery": _BigQueryJob,
}


def modules_of(connection: Any) -> set[str]:
    return {part for kind in type(connection).__mro__ for part in kind.__module__.split(".")}


def answer_to(sql: str, connection: Any) -> Answer:
    drivers = modules_of(connection) & _BY_MODULE.keys()
    query = (_BY_MODULE[drivers.pop()] if drivers else _Query)(connection)
    with closing(query.cursor):
        return query.run(sql)
