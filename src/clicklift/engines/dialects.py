"""The SQL that engines spell differently. Times are epoch microseconds."""

import datetime as dt
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping

from clicklift.engines.columns import Column, Kind
from clicklift.parse.times import DAY, HOUR, UNIX


def moment_text(micros: int, kind: Kind) -> str:
    time = UNIX + dt.timedelta(microseconds=micros)
    return f"{time:%Y-%m-%d}" if kind is Kind.DATE else f"{time:%Y-%m-%d %H:%M:%S.%f}"


class Dialect(ABC):
    name_quote = '"'
    local_time_type, instant_type = "TIMESTAMP", "TIMESTAMPTZ"

    def identifier(self, name: str) -> str:
        quote = self.name_quote
        return quote + name.replace(quote, quote * 2) + quote

    def lookup(self, value: str, results: Mapping[str, object], otherwise: object = "NULL") -> str:
        """Return SQL that maps a few texts to SQL results."""
        cases = [f"WHEN {self.literal(text)} THEN {result}" for text, result in results.items()]
        return f"CASE {value} {' '.join(cases)} ELSE {otherwise} END" if cases else str(otherwise)

    def equals(self, column: Column, text: str) -> str:
        """Whether a column's text is this one. Numbers and booleans are compared as they are."""
        if not text:
            return (
                f"coalesce({column.text}, '') = ''"
                if column.kind is Kind.OTHER
                else f"{column.sql} IS NULL"
            )
        if column.kind in (Kind.INTEGER, Kind.BOOLEAN):
            return f"{column.sql} = {text}"
        return f"{column.text} = {self.literal(text)}"

    def is_among(self, text: str, words: Iterable[str]) -> str:
        """Whether a text is one of these lower-case words, whatever its case or padding."""
        return f"lower(trim({text})) IN ({', '.join(map(self.literal, sorted(words)))})"

    def says(self, text: str, answers: Iterable[str]) -> str:
        """Whether a text is one of these words for yes or no. A decimal's 1.00 is 1."""
        whole = self.substitute(text, "^ *([01])[.,]0+ *$", r"\1")
        marked = f"{text} LIKE '%.0%' OR {text} LIKE '%,0%'"
        return self.is_among(f"CASE WHEN {marked} THEN {whole} ELSE {text} END", answers)

    def moment(self, micros: int, kind: Kind) -> str:
        """A constant date or time. Comparing a column with one lets an engine skip partitions."""
        text = moment_text(micros, kind)
        if kind is Kind.INSTANT:
            return f"{self.instant_type} '{text}+00:00'"
        return f"{'DATE' if kind is Kind.DATE else self.local_time_type} '{text}'"

    @abstractmethod
    def literal(self, text: str) -> str: ...

    @abstractmethod
    def quotient(self, number: str, divisor: int) -> str: ...

    @abstractmethod
    def matches(self, text: str, pattern: str) -> str:
        """Whether the whole text matches."""

    @abstractmethod
    def substitute(self, text: str, pattern: str, template: str) -> str:
        r"""Replace every match. The template names groups as \1."""

    @abstractmethod
    def micros(self, value: str, kind: Kind) -> str:
        """A date, a time or zoneless ISO text as microseconds, taking no zone for UTC."""

    @abstractmethod
    def to_utc(self, local: str, zone: str) -> str:
        """A clock time's instant. Where clocks went back, the later of the two."""

    @abstractmethod
    def to_local(self, instant: str, zone: str) -> str: ...

    def ascii_lower(self, text: str) -> str:
        """The text with A to Z in lower case, and perhaps other letters too."""
        return f"lower({text})"

    def fingerprint(self, text: str) -> str:
        """A value that is quicker to count than the text. Different texts may share one."""
        return text

    def small_key(self, value: str) -> str:
        """A truth or a number below 128, in the form that is quickest to group by."""
        return value

    def unquote(self, text: str) -> str:
        """Undo the %20 of an address. A plus sign stays."""
        return f"url_decode({text})"

    def iso_micros(self, text: str, *, zoned: bool) -> str | None:
        """A quick reading of ISO times, if the engine has one. A time with no zone is in UTC.

        Unless `zoned`, a time that has a zone gives NULL.
        """
        return None


class DuckDialect(Dialect):
    def fingerprint(self, text: str) -> str:
        return f"hash({text})"

    def small_key(self, value: str) -> str:
        return f"CAST({value} AS TINYINT)"  # counted in an array, with no hashing

    def literal(self, text: str) -> str:
        quoted = "'" + text.replace("'", "''") + "'"
        return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else quoted

    def quotient(self, number: str, divisor: int) -> str:
        return f"(({number}) // {divisor})"

    def matches(self, text: str, pattern: str) -> str:
        return f"regexp_full_match({text}, {self.literal(pattern)})"

    def substitute(self, text: str, pattern: str, template: str) -> str:
        return f"regexp_replace({text}, {self.literal(pattern)}, {self.literal(template)}, 'g')"

    def micros(self, value: str, kind: Kind) -> str:
        types = {Kind.TEXT: "TIMESTAMP", Kind.INSTANT: "TIMESTAMPTZ"}
        return f"epoch_us({f'TRY_CAST({value} AS {types[kind]})' if kind in types else value})"

    def iso_micros(self, text: str, *, zoned: bool) -> str:
        # A cast to TIMESTAMP would drop an offset unseen. With a Z added, it fails.
        time = text if zoned else f"{text} || 'Z'"
        return f"epoch_us(TRY_CAST({time} AS TIMESTAMPTZ))"

    def to_utc(self, local: str, zone: str) -> str:
        return f"epoch_us(timezone({self.literal(zone)}, make_timestamp({local})))"

    def to_local(self, instant: str, zone: str) -> str:
        return f"epoch_us(timezone({self.literal(zone)}, make_timestamptz({instant})))"


class SparkDialect(Dialect):
    name_quote = "`"
    local_time_type, instant_type = "TIMESTAMP_NTZ", "TIMESTAMP"

    def literal(self, text: str) -> str:
        """Spark gives a backslash a meaning, and expands ${x} even inside a literal."""
        return "'" + re.sub(r"[\\'$\x00-\x1f]", lambda found: f"\\u{ord(found[0]):04x}", text) + "'"

    def quotient(self, number: str, divisor: int) -> str:
        return f"(({number}) DIV {divisor})"

    def matches(self, text: str, pattern: str) -> str:
        return f"({text} RLIKE {self.literal(f'^(?:{pattern})$')})"

    def substitute(self, text: str, pattern: str, template: str) -> str:
        java = self.literal(template.replace("\\", "$"))
        return f"regexp_replace({text}, {self.literal(pattern)}, {java})"

    def unquote(self, text: str) -> str:
        return f"coalesce(try_url_decode(replace({text}, '+', '%2B')), {text})"

    def micros(self, value: str, kind: Kind) -> str:
        if kind is Kind.INSTANT:
            return f"unix_micros({value})"
        if kind is Kind.DATE:
            return f"(unix_date({value}) * {DAY})"
        # Any cast to TIMESTAMP would bring in the session's zone.
        local = f"TRY_CAST({value} AS TIMESTAMP_NTZ)" if kind is Kind.TEXT else value
        seconds = f"CAST({local} - TIMESTAMP_NTZ '1970-01-01 00:00:00' AS DECIMAL(20, 6))"
        return f"CAST({seconds} * 1000000 AS BIGINT)"

    def to_utc(self, local: str, zone: str) -> str:
        def earlier(clock: str) -> str:
            return f"unix_micros(to_utc_timestamp(timestamp_micros({clock}), {self.literal(zone)}))"

        later = f"{earlier(f'{local} + {3 * HOUR}')} - {3 * HOUR}"
        return f"if({self.to_local(later, zone)} = {local}, {later}, {earlier(local)})"

    def to_local(self, instant: str, zone: str) -> str:
        return f"unix_micros(from_utc_timestamp(timestamp_micros({instant}), {self.literal(zone)}))"
