"""What a column's heading means, once its currency, unit and filler words are taken off."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from clicklift.ads.exports import vocabulary
from clicklift.parse.headers import fold

CODES = (
    "AED|ARS|AUD|BDT|BGN|BOB|BRL|BYN|CAD|CHF|CLP|CNY|COP|CRC|CZK|DKK|DZD|EGP|EUR|GBP|GTQ|HKD|HUF"
    "|IDR|ILS|INR|IQD|IRR|ISK|JOD|JPY|KES|KRW|KWD|KZT|LKR|MAD|MXN|MYR|NGN|NOK|NZD|PEN|PHP|PKR|PLN"
    "|PYG|QAR|RON|RSD|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|UYU|UZS|VND|ZAR"
)
SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "₽": "RUB", "руб": "RUB", "円": "JPY", "₫": "VND"}
SIGNS |= {"₩": "KRW", "R$": "BRL", "US$": "USD", "Rp": "IDR"}
SIGNS |= {"CA$": "CAD", "C$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD"}
SIGNS |= {"S$": "SGD", "MX$": "MXN", "NT$": "TWD"}
# Signs that several currencies share, or that are too short to be sought in a heading.
_MAY_BE = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU",
    "¥": "JPY CNY",
    "元": "CNY TWD",
    "KR": "SEK NOK DKK ISK",
    "R": "ZAR",
    "RS": "INR PKR LKR",
    "Р": "RUB",
    "ZŁ": "PLN",
    "KČ": "CZK",
}

_PREFIX = re.compile(r"^(?:metrics|segments|ad_group_ad|ad_group_criterion)[._]|^metric_", re.I)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_MICROS = re.compile(r"\b(?:in )?micros?(?: dollars?| currency)?\b", re.I)
_CURRENCY = re.compile(
    r"[(\[]\s*(?!ALL|UTC|SUM|AVG|CP[ACM]|CTR)([A-Z]{3})[)\]]"
    rf"|(?<=[ (\[])(?:in )?((?i:{CODES})\b|[A-Z]{{0,3}}[$£¥€₹₽₫₩]|[円元]|руб|Р\b)"
    r"|\b(?i:(?:in )?(?:local|account|adv|advertiser) currency)"
)
# Words that say how a figure was totalled or billed, or over which days, but not what it counts.
_FILLER = re.compile(
    r"\b(?:total|sum|of|no|num|number|count|paid|ads?|amount|local|net|served|delivered"
    r"|actual|campaign|line item|li|io"
    r"|\d+ days?|всего|шт|с ндс|с учетом ндс)\b|(?<=[a-z]) ?\d+ ?d$",
    re.I,
)


def _either(words: Sequence[str]) -> str:
    return f"(?:{'|'.join(words)})"


_NAME, _ID = _either(vocabulary.NAME_WORDS), _either(vocabulary.ID_WORDS)
_LEVELS = {
    level: re.compile(
        rf"(?:(?:{_NAME}|({_ID})){_either(vocabulary.LINKS)}?)?{_either(words)}(?:{_NAME}|({_ID}))?"
    )
    for level, words in vocabulary.LEVELS.items()
}


class Heading(NamedTuple):
    bare: str  # folded, without its unit
    core: str  # and without fillers
    words: str  # in lower case, parted by spaces
    currency: str
    micros: bool


@lru_cache(maxsize=4096)
def heading(name: str) -> Heading:
    """`Clicks (%)` is not `Clicks`, but `Cost (USD)` is `Cost`."""
    text = normalize("NFKC", name[:200]).replace("%", " percent").strip()
    words = _HUMP.sub(" ", _PREFIX.sub("", text))
    text, micros = _MICROS.subn("", words)
    unit = _CURRENCY.search(text)
    sign = (unit[1] or unit[2] or "") if unit else ""
    text = _CURRENCY.sub("", text)
    currency = SIGNS.get(sign, sign.upper())
    return Heading(fold(text), fold(_FILLER.sub("", text)), words.lower(), currency, bool(micros))


def same_currency(*currencies: str | None) -> bool:
    """Say whether codes or signs can all be one currency. One that is not stated can be any."""
    codes = [SIGNS.get(one, one.upper()) for one in currencies if one]
    meanings = [{one, *_MAY_BE.get(one, "").split()} for one in codes]
    return not meanings or bool(set.intersection(*meanings))


def ranked(header: Sequence[str], usual: Sequence[str]) -> list[tuple[int, int]]:
    """Return the rank and position of each column with a usual name, the best first."""
    ranks = {name: rank for rank, name in reversed(list(enumerate(usual)))}
    found = []
    for position, name in enumerate(map(heading, header)):
        if name.bare in ranks:
            found.append((ranks[name.bare], position))
        elif name.core in ranks:
            found.append((len(usual) + ranks[name.core], position))
    return sorted(found)


def positions(header: Sequence[str], usual: Sequence[str]) -> list[int]:
    return [position for _, position in ranked(header, usual)]


def best(header: Sequence[str], usual: Sequence[str]) -> list[int]:
    """Return the column with the best name, or all that tie for it."""
    found = ranked(header, usual)
    return [position for rank, position in found if rank == found[0][0]]


class Level(NamedTuple):
    """The columns that say which ad, keyword or campaign a row is of."""

    kind: str
    name: int | None
    id: int | None

    @property
    def columns(self) -> list[int]:
        return [one for one in (self.name, self.id) if one is not None]


def find_levels(header: Sequence[str]) -> list[Level]:
    """Return the levels that a header has, the finest first."""
    levels, bare = [], [heading(name).bare for name in header]
    for kind, pattern in _LEVELS.items():
        found = [
            (one, match) for one, name in enumerate(bare) if (match := pattern.fullmatch(name))
        ]
        # `Ad name` goes before `Ad`, and both before `Creative`.
        words = vocabulary.LEVELS[kind]
        found.sort(key=lambda x: (min(n for n, w in enumerate(words) if w in x[1][0]), -x[1].end()))
        name = next((one for one, match in found if not match.lastindex), None)
        id_ = next((one for one, match in found if match.lastindex), None)
        if found:
            levels.append(Level(kind, name, id_))
    return levels
