"""A DB-API connection: opened from a URL or lent by the caller, and left as it was found."""

import os
import re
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
    "client_encoding": "UTF8",  # by default it is the database's, which may be ASCII
    "datestyle": "ISO",
    "extra_float_digits": "1",
    "jit": "off",  # compiling our query takes longer than running it
    "enable_nestloop": "off",  # it guesses that a step has three rows, where it has millions
    "enable_mergejoin": "off",  # with ample work_mem it would sort all users to meet a few events
}
_UNTIL_ROLLBACK = "SELECT current_setting('server_encoding')" + "".join(
    f", set_config('{name}', '{value}', true) AS {name}"
    for name, value in _POSTGRES_SETTINGS.items()
)
_URL_QUERY = re.compile(r"(?<=\w)/[^/?@]*\?\w+=.*", re.DOTALL)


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


def _discard_if_lost(pooled: Any) -> None:
    """Or SQLAlchemy logs a traceback as it takes the connection back."""
    try:
        pooled.dialect.do_rollback(pooled.connection)
    except Exception:
        pooled.invalidate()


class Connection:
    def __init__(self, exits: ExitStack) -> None:
        self.exits = exits
        self.secrets: list[str] = []
        self._encoding = "UTF8"  # in which the database stores text

    def open(self, database: Any, dialect: str | None) -> None:
        """Take a URL, a SQLAlchemy engine or connection, or a DB-API connection."""
        given = None if dialect is None else spelling_named(dialect)
        if isinstance(database, str) or hasattr(database, "drivername"):
            database = self._engine(database, given)
        database = getattr(database, "dbapi_connection", database)  # lent by SQLAlchemy's pool
        if hasattr(database, "cursor"):
            self.spelling, self._raw = given or _spelling_of(database), database
        elif hasattr(database, "engine"):
            self.spelling = given or spelling_named(database.dialect.name, "The kind of --database")
            if database.engine is database:
                database = self.exits.enter_context(database.connect())
                self.exits.callback(_discard_if_lost, database)
            self._raw = database.connection.dbapi_connection
        else:
            raise InputError(
                f"database is a {type(database).__name__}. Give a URL, a SQLAlchemy engine or an "
                "open DB-API connection."
            )
        self.exits.enter_context(self._undone())

    def _engine(self, address: Any, given: Spelling | None) -> Any:
        sqlalchemy = import_extra("sqlalchemy", extra="sql")
        if isinstance(address, str):  # or what follows an @ in the query is taken for the host
            address = _URL_QUERY.sub(lambda found: found[0].replace("@", "%40"), address)
        try:
            url = sqlalchemy.make_url(address)
        except (sqlalchemy.exc.ArgumentError, ValueError):
            raise InputError(_URL_FIX) from None
        # The rest of a password may be taken for the host, and a NUL hides the host.
        if "@" in f"{url.host}{url.database}" or "\0" in f"{url.password}":
            raise InputError(_URL_FIX)
        spelling = given or spelling_named(url.get_backend_name(), "The kind of --database")
        if (url.username or spelling is POSTGRES) and not url.password:
            url = url.set(password=os.environ.get(PASSWORD_VARIABLE))
        texts = [text for name, some in url.normalized_query.items() for text in (name, *some)]
        self.secrets = [url.password or "", *(text for text in texts if len(text) > 11)]
        if "password" in texts:  # an & in it starts what looks like another option
            self.secrets += texts[texts.index("password") + 1 :]
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        if url.drivername.startswith("postgresql+psycopg"):
            url = url.update_query_dict({"client_encoding": "utf8"})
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
                    self._encoding = answer_to(_UNTIL_ROLLBACK, self._raw).rows[0][0]
                yield
            finally:
                with suppress(Exception):  # the connection may be lost
                    for statement in after if before else ():
                        cursor.execute(statement)
                    if not before:
                        self._raw.rollback()

    def _storable(self, sql: str) -> str:
        """PostgreSQL refuses a letter that it cannot store. Its stand-in matches no row either."""
        if not re.fullmatch(r"LATIN\d+|WIN\d+", self._encoding):
            return sql
        codec = self._encoding.replace("WIN", "cp")
        return "".join(letter if letter.encode(codec, "ignore") else "\x1a" for letter in sql)

    def run(self, sql: str) -> Answer:
        with progress(f"Reading on {self.spelling.title}"):
            return answer_to(self._storable(sql), self._raw)
