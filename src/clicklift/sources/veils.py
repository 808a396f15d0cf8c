"""No id may leave a warehouse, so what may be one is masked there, before it is fetched.

Of any column, only times and words that clicklift already knows leave as they are. A column of
labels, such as arms or segments, leaves whole if users share its values.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from clicklift.engines.base import Engine
from clicklift.engines.columns import Column, Kind
from clicklift.parse.headers import fold
from clicklift.parse.words import NO, NULLS, YES

_PERSON = re.compile(
    r"id|(user|anonymous|pseudo|cookie|customer|visitor|client|device)+id|uid|user|cookie"
    r"|phone(number)?|(user|first|last|full)name|ip(address)?"
)
# `sent_email` is a yes or a no, and `sent_to_email` an address.
_ANSWER = "is|has|(sent|opened|clicked|received|got|saw|optin|optout)(email|phone)$|(smart|i)phone$"
_ADDRESS = re.compile(rf"(?!{_ANSWER}).*(email(address|hash)?|phone(number)?)")
_ZONE = "Z|UTC|[-+][0-9:]{2,5}|(Africa|America|Asia|Australia|Europe|Pacific)/[A-Za-z_/]+"
_CLOCK = rf"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([aApP][mM]|{_ZONE})?"
_YEAR, _MONTH = r"(19|20)\d\d", "([Jj]an|[Ff]eb|[Mm]a[ry]|[Aa]pr|[Jj]u[nl]|[Aa]ug|[Ss]ep|[Oo]ct"
_MONTH += "|[Nn]ov|[Dd]ec)[a-z]{0,6}"
_DATE = (
    rf"{_YEAR}[-/.][01]?\d[-/.][0-3]?\d|[0-3]?\d[-/. ]([0-3]?\d|{_MONTH})[-/. ]{_YEAR}"
    rf"|{_MONTH} [0-3]?\d, {_YEAR}"
)
_TIME = f"{_CLOCK}|({_DATE})([T ,]+{_CLOCK})?"
_NUMBERED_TIME = r"(20\d{6}(\d{6})?|[45]\d{4}|1\d{9}(\d{3}){0,3})([.]\d+)?"
_SIGNS = "([-+() ./:,'’\u00a0\u202f$€£¥₹₩₺₽%]|−)*"
_UNIT = "([A-Z]{3}|kr|zł|Kč|Ft|Fr|lei|Rs|Rp|R|US|CA|AU|NZ)[.]?"
_AMOUNT = rf"{_SIGNS}({_UNIT}[$ ])?({_SIGNS}\d)+{_SIGNS}( {_UNIT})?"
_ACCENTS = {"a": "á|à|â|ã|ä", "e": "é|è|ê", "i": "í|ì", "o": "ó|ò|ô|ö", "u": "ú|ù|ü", "c": "ç"}
_LONGEST_SHAPE = 100


def masked(engine: Engine, text: str) -> str:
    """Return SQL for a text's shape, as `aaaa@aaaa.aaa` or `$##.##`, unless it is a time.

    A number that may be a time keeps three digits, which say the season.
    """
    digits = engine.substitute(text, "[0-9]", "#")
    letters = [engine.substitute(text, "[^-+@./: ]", letter) for letter in "aA"]
    mantissa = engine.substitute(digits, "^.|[eE].*", "")
    scientific = f"{mantissa} || {engine.substitute(text, '^[^eE]+', '')}"
    shapes = {
        f"{_TIME}|-?([Ii]nfinity|inf)": text,
        _NUMBERED_TIME: f"substr({text}, 1, 3) || substr({digits}, 4)",
        r"-?\d([.,]\d+[eE][-+]?|[eE][-+])\d\d?": f"substr({text}, 1, 1) || {scientific}",
        rf"{_SIGNS}0[.,]\d+{_SIGNS}": engine.substitute(digits, "#([.,]#)", r"0\1"),
        _AMOUNT: digits,
    }
    cases = " ".join(f"WHEN {engine.matches(text, k)} THEN {sql}" for k, sql in shapes.items())
    words = f"CASE WHEN {text} = lower({text}) THEN {letters[0]} ELSE {letters[1]} END"
    return f"CASE {cases} ELSE substr({words}, 1, {_LONGEST_SHAPE}) END"


@dataclass(frozen=True, kw_only=True)
class Veil:
    """What may leave one warehouse. Names are folded."""

    engine: Engine
    local: Engine  # for questions that what has left can answer
    words: str  # a pattern for the folded values by which columns are recognised
    events: Collection[str]  # that the caller named
    ids: Collection[str]  # the columns that the caller says hold ids
    labels: re.Pattern[str]  # for the columns whose values are needed
    keys: re.Pattern[str]  # for those, and others whose values must be told apart
    counts: re.Pattern[str]  # for a column of how many users a row stands for
    ignored: Collection[str]

    def names_people(self, column: Column) -> bool:
        name = fold(column.name)
        address = column.kind in (Kind.TEXT, Kind.OTHER) and _ADDRESS.fullmatch(name)
        named = name in self.ids or _PERSON.fullmatch(name) or address
        return bool(named) and column.kind is not Kind.BOOLEAN

    def who(self, columns: Sequence[Column]) -> str | None:
        """Return SQL for a row's user, if a column names one. Rows with none are one user."""
        people = sorted(
            filter(self.names_people, columns), key=lambda c: fold(c.name) not in self.ids
        )
        people = [c for c in people if fold(c.name) != "id"] or people  # it may be the row's
        each = "".join(f"nullif({column.text}, ''), " for column in people)
        return f"coalesce({each}'')" if people else None

    def are_counts(self, columns: Sequence[Column]) -> bool:
        """Whether these are the columns of a table whose rows are groups of users already."""
        names = [fold(c.name) for c in columns if self.names_people(c)]
        return set(names) <= {"id"} and any(self.counts.fullmatch(fold(c.name)) for c in columns)

    def is_word(self, text: str) -> str:
        """Return SQL for whether a text is one that clicklift knew before it asked."""
        engine = self.engine
        folded = engine.substitute(f"lower({text})", "[-_ .:]", "")
        for letter, accented in _ACCENTS.items():
            # PostgreSQL's C locale lowers only A to Z.
            folded = engine.substitute(folded, f"{accented}|{accented.upper()}", letter)
        listed = engine.says(text, {*NULLS, *YES, *NO, *self.events})
        return (
            f"CASE WHEN {listed} THEN true WHEN {engine.matches(text, '[^0-9]{1,40}')} "
            f"THEN {engine.matches(folded, self.words)} ELSE false END"
        )

    def shown(self, text: str, with_words: str) -> str:
        """Return SQL for a text of any column, which keeps known words where `with_words`."""
        return (
            f"CASE WHEN {self.engine.is_among(text, NULLS)} THEN {text} "
            f"WHEN {with_words} AND {self.is_word(text)} THEN {text} "
            f"ELSE {masked(self.engine, text)} END"
        )

    def is_time(self, text: str) -> str:
        return self.engine.matches(text, _TIME)


def if_time(engine: Engine, columns: Sequence[Column], place: str, text: str) -> str:
    """Return SQL for a text, or on a warehouse for its shape unless it is a time."""
    return masked(engine, text) if engine.remote else text


def told_apart(engine: Engine, text: str) -> str:
    """Return SQL for a group's text, where only nothing and no need be known by name."""
    if not engine.remote:
        return text
    number = f"'value ' || CAST(dense_rank() OVER (ORDER BY {text}) AS STRING)"
    return f"CASE WHEN {engine.is_among(text, NULLS | NO)} THEN {text} ELSE {number} END"


def greatest_number(engine: Engine, number: str) -> str:
    """Return SQL for the end of a band, or on a warehouse for a number near it that is no id."""
    if not engine.remote:
        return f"max({number})"
    mean = f"avg({number})"
    return f"CASE WHEN abs({mean}) < 100 THEN {mean} ELSE floor({mean} / 10) * 10 + 0.5 END"
