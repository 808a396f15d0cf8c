"""User ids. They stay text, so 007 is not 7; whole numbers stay numbers, which is the same."""

from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from clicklift.engines.columns import Column, Kind
from clicklift.engines.dialects import Dialect
from clicklift.parse.words import NO_ID
from clicklift.sources.tables import Table

ID_NAMES = (
    *("user_pseudo_id", "user_id", "user", "uid", "cookie_id", "cookie", "customer_id"),
    *("visitor_id", "client_id", "device_id", "anonymous_id"),
)
_NIL_UUID = "00000000-0000-0000-0000-000000000000"
_ALSO_NOBODY = {_NIL_UUID, "0" * 32, "[object Object]"}
_LOST_DIGITS = "A spreadsheet or a float has dropped some of its digits. Export the ids as text."
# With an exponent, as 1.23457E+18, or too long for the double that its .0 betrays.
_ROUNDED = r" *-?(\d([.,]\d+)?[eE]\+\d+|\d\.\d+[eE]\d\d?|(9\d{15}|\d{17,})\.0) *"
_WHOLE = r"-?\d+\.0+"  # pandas writes whole numbers so when one is missing
_HEXADECIMAL = r"\{?[-0-9a-fA-F]{32,}\}?"  # a UUID or a hash
_EMAIL = r"[^@ ]+@[^@ ]+\.[A-Za-z]+"


class Ids(NamedTuple):
    sql: str
    numeric: bool

    @property
    def text(self) -> str:
        return f"CAST({self.sql} AS STRING)" if self.numeric else self.sql


class IdType(Enum):
    """How ids are held while they are grouped and joined. Only text can be spelled in two ways."""

    TEXT = auto()
    NUMBER = auto()
    UUID = auto()

    def no_id(self, value: str) -> str:
        if self is IdType.UUID:
            return f"coalesce({value} = '{_NIL_UUID}', true)"
        return no_id(value, numeric=self is IdType.NUMBER)

    def cast(self, value: str, wanted: "IdType") -> str:
        return value if self is wanted else f"CAST({value} AS STRING)"


def no_id(value: str, *, numeric: bool = False) -> str:
    """Return SQL that tells whether an id stands for nobody."""
    if numeric:
        return f"coalesce({value} = 0 OR {value} = -1, true)"
    if not value.isidentifier():  # a long expression must not be repeated for each word
        return _is_among(value, {word.lower() for word in NO_ID | _ALSO_NOBODY})
    # This runs on every row. Equality is quick, where `lower` and a long IN list are not.
    spelled = {one for word in NO_ID for one in (word, word.upper(), word.title())}
    long = sorted((w for w in spelled | _ALSO_NOBODY if len(w) > 4), key=lambda w: (len(w), w))
    cases = [
        f"WHEN {8 * length} THEN " + " OR ".join(f"{value} = '{word}'" for word in words)
        for length, words in groupby(long, len)
    ]
    return (
        # Most real ids are longer than any word, and are settled at once.
        f"CASE WHEN bit_length({value}) > {8 * max(len(w) for w in long if w[0] != '0')} "
        f"AND {value} NOT LIKE '0000%' THEN false WHEN bit_length({value}) > 32 "
        f"THEN CASE bit_length({value}) {' '.join(cases)} ELSE false END "
        f"ELSE {_is_among(value, {word for word in NO_ID if len(word) <= 4})} END"
    )


def _is_among(value: str, words: set[str]) -> str:
    """The engines quote a backslash differently."""
    listed = ", ".join(f"'{word}'" for word in sorted(words)).replace("\\", "' || chr(92) || '")
    return f"coalesce(lower({value}) IN ({listed}), true)"


def padded(value: str) -> str:
    return f"({value} LIKE ' %' OR {value} LIKE '% ')"


def rounded(dialect: Dialect, text: str) -> str:
    marked = f"{text} LIKE '%+%' OR {text} LIKE '%.%'"
    return f"CASE WHEN {marked} THEN {dialect.matches(text, _ROUNDED)} ELSE false END"


def _caseless(dialect: Dialect, text: str) -> str:
    """Whether an id has capitals that mean nothing. Each test spares most ids the next."""
    return (
        f"CASE WHEN {text} LIKE '%@%' "
        f"THEN {text} <> lower({text}) AND {dialect.matches(text, _EMAIL)} "
        f"WHEN bit_length({text}) < 256 OR {text} = {dialect.ascii_lower(text)} THEN false "
        f"ELSE {dialect.matches(text, _HEXADECIMAL)} END"
    )


def _tidied(dialect: Dialect, text: str) -> str:
    """Spell each id in one way: no outer spaces, 7 for 7.0, and a UUID in lower case.

    One that has lost digits stays `rounded`.
    """

    def spelled(bare: str) -> str:
        whole = f"{dialect.matches(bare, _WHOLE)} AND NOT {dialect.matches(bare, _ROUNDED)}"
        whole = f"CASE WHEN {bare} LIKE '%.0%' THEN {whole} END"
        return (
            f"CASE WHEN {_caseless(dialect, bare)} THEN lower({bare}) "
            f"WHEN {whole} THEN {dialect.substitute(bare, '[.]0+$', '')} ELSE {bare} END"
        )

    # Trimming is slow, so only ids that need it are trimmed.
    return f"CASE WHEN {padded(text)} THEN {spelled(f'trim({text})')} ELSE {spelled(text)} END"


def untidy(dialect: Dialect, text: str) -> str:
    """Return SQL that tells whether an id has lost digits, or has another spelling."""
    number = dialect.matches(text, f"{_ROUNDED}|{_WHOLE}")
    return (
        f"CASE WHEN {padded(text)} OR {_caseless(dialect, text)} THEN true "
        f"WHEN {text} LIKE '%+%' OR {text} LIKE '%.%' THEN {number} ELSE false END"
    )


def tidy_ids(table: Table, column: Column) -> Ids:
    """Tidy every row's id. To spare a pass, the caller must look out for `rounded` texts."""
    if column.kind is Kind.INTEGER:
        return Ids(column.sql, True)
    if column.kind is Kind.FLOAT:
        number = f"CASE WHEN NOT isnan({column.sql}) THEN {column.sql} END"
        inexact = f"abs({number}) >= {column.exact_below} OR {number} <> floor({number})"
        table.refuse_any(column, inexact, _LOST_DIGITS)
        return Ids(f"CAST({number} AS BIGINT)", True)
    return Ids(_tidied(table.engine, column.text), False)


def ids(table: Table, column: Column, *, trim: bool) -> Ids:
    """Decide how to read ids. With `trim`, every row is checked and tidied.

    Without it, the query must look out for `untidy` ones, and then read again with it.
    """
    if trim:
        refuse_rounded(table, column)
    elif column.kind not in (Kind.INTEGER, Kind.FLOAT):
        first = table.glance()
        odd = f"SELECT 1 AS odd FROM {first.sql} WHERE {untidy(first.engine, column.text)}"
        if not first.engine.rows(f"{odd} LIMIT 1"):
            return Ids(column.text, False)
    return tidy_ids(table, column)


def refuse_rounded(table: Table, column: Column) -> None:
    """Refuse an id such as 1.23457E+18, in any row."""
    if column.kind not in (Kind.INTEGER, Kind.FLOAT):
        table.refuse_any(column, rounded(table.engine, column.text), _LOST_DIGITS)
