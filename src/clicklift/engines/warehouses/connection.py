"""A DB-API connection: opened from a URL or lent by the caller, and left as it was found."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from clicklift.engines.progress import progress
from clicklift.engines.warehouses.cursors import Answer, answer_to, modules_of
from clicklift.engines.warehouses.spellings import POSTGRES, SPELLINGS, Spelling
from clicklift.errors import ClickliftError, InputError, did_you_mean, import_extra

PASSWORD_VARIABLE = "CLICKLIFT_DATABASE_PASSWORD"

_URL_FIX = (
    "--database is not a URL such as postgresql://ana@host/shop. Write a password's @ as %40, or "
    f"put the password in {PASSWORD_VARIABLE}."
)
_POSTGRES_SETTINGS = {
    "transaction_read_only": "on",
    "datestyle": "ISO",
    "extra_float_digits": "1",
    "jit": "off",  # compiling our query takes longer than running it
    "enable_nestloop": "off",  # it guesses that a step has three rows, where it has millions
}
_UNTIL_ROLLBACK = "SELECT " + ", ".join(
    f"set_config('{name}', '{value}', true)" for name, value in _POSTGRES_SETTINGS.items()
)


def spelling_named(name: str, flag: str = "--dialect") -> Spelling:
    for spelling in SPELLINGS:
        if str(name).strip().lower() in spelling.names:
            return spelling
    known = [spelling.names[0] for spelling in SPELLINGS]
    raise InputError(
        f"{flag} is {name!r}.{did_you_mean(str(name), known)} The dialects are {', '.join(known)}."
    )


def _spelling_of(connection: Any) -> Spelling:
    for spelling in SPELLINGS:
        if modules_of(connection).intersection(spelling.names):
            return spelling
    known = ", ".join(spelling.names[0] for spelling in SPELLINGS)
    raise InputError(f"Say which SQL this connection speaks, with dialect= one of {known}.")


class Connection:
    def __init__(self, exits: ExitStack) -> None:
        self.exits = exits
        self.secrets: list[str] = []

    def open(self, database: Any, dialect: str | None) -> None:
        """Take a URL, a SQLAlchemy engine or connection, or a DB-API connection."""
        given = None if dialect is None else spelling_named(dialect)
        if isinstance(database, str) or hasattr(database, "drivername"):
            database = self._engine(database, given)
        if hasattr(database, "cursor"):
            self.spelling, self._raw = given or _spelling_of(database), database
        elif hasattr(database, "engine"):
            self.spelling = given or spelling_named(database.dialect.name, "The kind of --database")
            if database.engine is database:
                database = self.exits.enter_context(database.connect())
            self._raw = database.connection.dbapi_connection
        else:
            raise InputError(
                f"database is a {type(database).__name__}. Give a URL, a SQLAlchemy engine or an "
                "open DB-API connection."
            )
        self.exits.enter_context(self._undone())

    def _engine(self, address: Any, given: Spelling | None) -> Any:
        sqlalchemy = import_extra("sqlalchemy", extra="sql")
        try:
            url = sqlalchemy.make_url(address)
        except (sqlalchemy.exc.ArgumentError, ValueError):
            raise InputError(_URL_FIX) from None
        if "@" in f"{url.host}{url.database}":  # the rest of a password, taken for the host
            raise InputError(_URL_FIX)
        if (
            url.username
            and url.password is None
            and (password := os.environ.get(PASSWORD_VARIABLE))
        ):
            url = url.set(password=password)
        values = [value for some in url.normalized_query.values() for value in some]
        self.secrets = [url.password or "", *(value for value in values if len(value) > 11)]
        self.secrets += url.normalized_query.get("password", ())
        spelling = given or spelling_named(url.get_backend_name(), "The kind of --database")
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        try:
            return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
        except (ImportError, sqlalchemy.exc.NoSuchModuleError):
            packages = " ".join(f"'{name}'" for name in spelling.driver.split())
            raise ClickliftError(
                f"There is no driver for {url.drivername}://. Install the one that it names. For "
                f"{spelling.title}, the usual one is: pip install {packages}"
            ) from None

    @contextmanager
    def _undone(self) -> Iterator[None]:
        """On PostgreSQL a SELECT opens a transaction, and a failed one spoils the caller's."""
        info = getattr(self._raw, "info", None)
        own = getattr(self._raw, "in_transaction", getattr(self._raw, "_in_transaction", None))
        status = getattr(info, "transaction_status", own)
        # Redshift has no savepoints.
        if status is None or (status and self.spelling is not POSTGRES):
            yield
            return
        before = ["SAVEPOINT clicklift"] if status else ["BEGIN"] * self._raw.autocommit
        after = ["ROLLBACK TO clicklift", "RELEASE clicklift"] if status else ["ROLLBACK"]
        with closing(self._raw.cursor()) as cursor:
            for statement in before:
                cursor.execute(statement)
            try:
                if self.spelling is POSTGRES:
                    cursor.execute(_UNTIL_ROLLBACK)
                yield
            finally:
                with suppress(Exception):  # the connection may be lost
                    for statement in after if before else ():
                        cursor.execute(statement)
                    if not before:
                        self._raw.rollback()

    def run(self, sql: str) -> Answer:
        with progress(f"Reading on {self.spelling.title}"):
            return answer_to(sql, self._raw)
