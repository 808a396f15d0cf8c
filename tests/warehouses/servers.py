"""Three warehouses that run on this machine. Each takes tables, and lends a DB-API connection."""

import datetime as dt
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

PASSWORD = "s3cret-Pa55"
UNIX = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)


def type_of(values):
    """Name a column's type: text, int, float, bool, date, local or instant."""
    known = [value for value in values if value is not None] or [""]
    if isinstance(known[0], dt.datetime):
        return "instant" if known[0].tzinfo else "local"
    if any(isinstance(value, float) for value in known):
        return "float"
    return {str: "text", int: "int", bool: "bool", dt.date: "date"}[type(known[0])]


def types_of(rows):
    return {name: type_of([row[name] for row in rows]) for name in rows[0]}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def postgres_server():
    """Run Debian's PostgreSQL on loopback, and yield its port. It refuses to run as root."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()
    with TemporaryDirectory(prefix="postgres-") as folder:

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        run("initdb", "-N", "-U", "owner", "-A", "md5", "--pwfile=password", "--locale=C.UTF-8")
        settings = f"-p {port} -h 127.0.0.1 -k '' -F -c timezone=Asia/Kolkata"
        run("pg_ctl", "-w", "-l", "log", "-o", settings, "start")
        try:
            yield port
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


class Postgres:
    """The analyst may only read, and has dates written in the German way."""

    dialect = "postgres"

    def __init__(self, port):
        import psycopg

        self.url = f"postgresql://analyst:{PASSWORD}@127.0.0.1:{port}/postgres"
        self.owner = psycopg.connect(self.url.replace("analyst", "owner"), autocommit=True)
        self.owner.execute(
            f"""CREATE ROLE analyst LOGIN PASSWORD '{PASSWORD}';
            ALTER ROLE analyst SET default_transaction_read_only = on;
            ALTER ROLE analyst SET datestyle = 'German';
            REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC;
            ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO analyst"""
        )
        self.connection = psycopg.connect(self.url)

    def load(self, name, rows):
        names = {"int": "bigint", "instant": "timestamptz", "local": "timestamp"}
        columns = ", ".join(
            f'"{column.replace(chr(34), 2 * chr(34))}" {names.get(kind, kind)}'
            for column, kind in types_of(rows).items()
        )
        self.owner.execute(f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({columns})")
        with self.owner.cursor().copy(f"COPY {name} FROM STDIN") as copy:
            for row in rows:
                copy.write_row([row[column] for column in rows[0]])
        return name


class ClickHouse:
    """The analyst may only read, and may change no setting."""

    dialect = "clickhouse"

    def __init__(self):
        from chdb import dbapi

        self.owner, self.connection = dbapi.connect(), dbapi.connect()
        self.connection.cursor().execute("SET session_timezone = 'Asia/Kolkata', readonly = 1")

    def load(self, name, rows):
        """A column with no NULL is not Nullable, as is usual there."""
        names = {"text": "String", "int": "Int64", "float": "Float64", "bool": "Bool"}
        names |= {"date": "Date", "instant": "DateTime64(6, 'UTC')"}
        columns = []
        for column, kind in types_of(rows).items():
            nullable = "Nullable({})" if any(row[column] is None for row in rows) else "{}"
            columns.append(f"`{column.encode('unicode_escape').decode()}` {nullable}")
            columns[-1] = columns[-1].replace("{}", names[kind])
        values = ", ".join(
            f"({', '.join(self._constant(row[c]) for c in rows[0])})" for row in rows
        )
        cursor = self.owner.cursor()
        cursor.execute(f"CREATE OR REPLACE TABLE {name} ({', '.join(columns)}) ENGINE = Memory")
        cursor.execute(f"INSERT INTO {name} VALUES {values}")
        return name

    def _constant(self, value):
        if isinstance(value, dt.datetime):
            value = f"{value.astimezone(dt.UTC):%Y-%m-%d %H:%M:%S.%f}"
        if isinstance(value, str | dt.date):
            return "'" + "".join(f"\\x{byte:02x}" for byte in str(value).encode()) + "'"
        return "NULL" if value is None else str(value).lower()


class GoogleSql:
    """BigQuery's dialect on its reference evaluator, behind the little of DB-API that we use."""

    dialect = "bigquery"

    def __init__(self):
        from zetasql import types
        from zetasql.core import ZetaSqlLocalService, wasm_client

        # It is compiled from WebAssembly at each start, which takes a minute with the optimizer.
        config = wasm_client.Config()
        config.cranelift_opt_level, config.cache = "none", True
        with patch.object(wasm_client, "Config", lambda: config):
            self.types, self.service = types, ZetaSqlLocalService.get_instance()
        self.language = types.LanguageOptions.maximum_features()
        self.language.product_mode = types.ProductMode.PRODUCT_EXTERNAL
        self.connection, self.tables, self.contents = self, {}, {}

    def _cell(self, value, kind):
        from google.protobuf.timestamp_pb2 import Timestamp

        if value is None:
            return self.types.Value()
        if kind == "instant":
            (time := Timestamp()).FromDatetime(value)
            return self.types.Value(timestamp_value=time)
        if kind == "date":
            return self.types.Value(date_value=(value - UNIX.date()).days)
        field = {"text": "string", "int": "int64", "float": "double"}.get(kind, kind)
        return self.types.Value(**{f"{field}_value": value})

    def load(self, name, rows):
        from zetasql.api import TableBuilder

        names = {"text": "STRING", "int": "INT64", "float": "DOUBLE", "instant": "TIMESTAMP"}
        table, kinds, types = TableBuilder(name), types_of(rows), self.types
        for column, kind in kinds.items():
            table.add_column(column, types.TypeKind[f"TYPE_{names.get(kind, kind.upper())}"])
        cells = [[self._cell(row[c], kind) for c, kind in kinds.items()] for row in rows]
        data = types.TableData(row=[types.TableData.Row(cell=row) for row in cells])
        self.tables[name], self.contents[name] = table.build(), types.TableContent(table_data=data)
        return name

    def cursor(self):
        return self

    def execute(self, sql):
        from zetasql.api import CatalogBuilder

        types, named = self.types, [name for name in self.tables if name in sql]
        catalog = CatalogBuilder("shop").with_builtin_functions(
            types.ZetaSQLBuiltinFunctionOptions(language_options=self.language)
        )
        for name in named:
            catalog.add_table(self.tables[name])
        answer = self.service.evaluate_query(
            sql=sql,
            options=types.AnalyzerOptions(language_options=self.language),
            simple_catalog=catalog.build(),
            table_content={name: self.contents[name] for name in named},
        ).to_proto()
        self.description = [
            (c.name, types.TypeKind(c.type.type_kind).name[5:]) for c in answer.prepared.columns
        ]
        self.rows = [
            [next((value for _, value in cell.ListFields()), None) for cell in row.cell]
            for row in answer.content.table_data.row
        ]

    def fetchall(self):
        return self.rows

    def close(self):
        pass


class Recorder:
    """A connection that keeps all that it is asked, and all that it returns."""

    def __init__(self, inner, asked=None, returned=None):
        self.inner = inner
        self.asked, self.returned = ([] if x is None else x for x in (asked, returned))

    def __getattr__(self, name):
        assert name not in ("fetchone", "fetchmany"), "this would go unrecorded"
        return getattr(self.inner, name)

    def cursor(self):
        return Recorder(self.inner.cursor(), self.asked, self.returned)

    def execute(self, sql):
        self.asked.append(sql)
        self.inner.execute(sql)

    def fetchall(self):
        rows = self.inner.fetchall()
        self.returned.extend(value for row in rows for value in row)
        return rows
