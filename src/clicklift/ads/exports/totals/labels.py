"""What a row's label suggests: an ad, or a sum of ads."""

import re
from enum import Enum, auto

import numpy as np

from clicklift.ads.exports.grid import Grid
from clicklift.ads.exports.vocabulary import LEVELS
from clicklift.data.arrays import Bools
from clicklift.errors import InputError
from clicklift.parse.headers import fold, listed, quoted

_OTHER_WORDS = (
    "合計|小計|総計|全体|合计|总计|小计|總計"
    "|汇总|總和|합계|총계|소계|итого?|всего|общий итог|усього|разом"
    "|razem|łącznie|(?:genel )?toplam|celkem|összesen|yhteensä|i alt|tổng(?: cộng| số)?|jumlah"
    "|σύνολο|รวม(?:ทั้งหมด)?|الإجمالي|المجموع|סה.כ|कुल|ukupno|общо"
)
_WORD = (
    r"(?:grand |sub-?|sous-|report )?tota(?:l|ls|le|li|les|is|ux|al|lt)|(?:zwischen|gesamt)?summe"
    rf"|(?:ins)?gesamt(?:ergebnis|wert)?|eindtotaal|summa|suma|{_OTHER_WORDS}"
)
_ALL = "All Alle Todos Todas Todo Tous Toutes Tout Tutti Tutte Все すべて 全部 所有 전체 Semua Tümü"
ALL = frozenset(spell(word) for word in _ALL.split() for spell in (str, str.lower, str.upper))
# Looking for each of these in all the labels at once is far quicker than matching each label.
_HINTS = re.findall(
    r"\w{2,}", f"tota sum gesamt overall sult ergebn average 結果 结果 成果 {_OTHER_WORDS}"
)
_LEVELS = {word for words in LEVELS.values() for word in words}
# Meta's and Microsoft's labels, which do not start with the word.
_SUMMARY = re.compile(
    r"(?:results from|ergebnisse (?:aus|von)|resultados de|résultats (?:de|pour)) \d+ .+"
    r"|(?:overall|account|filtered|search|content|audience(?: ads)?|deleted items) total"
    r"|[全共]? ?\d+ ?[件条則个].*(?:結果|结果|成果)",
    re.I,
)
_LABEL = re.compile(rf"(?:{_WORD})(?:\s*(?P<stop>[:：(–—-])\s*|\s+|$)(?P<rest>.*)", re.I | re.S)
_ENDING = re.compile(rf".+\s(?:{_WORD})", re.I | re.S)
# Matched against the folded rest of a label.
_WHOLE = re.compile(
    r"(?:of|for|de|da|do|del|all|alle|\d+|filtered|enabled|removed|deleted|other|your|but|the)*"
    r"(?:accounts?|campaigns?|ads|adgroups|adsets|keywords|searchterms|results|rows|all|general"
    r"|geral|konto|kampagnen|anzeigen|cuenta|campanas|anuncios|conta|campanhas|compte|campagnes?"
    r"|annonces)(?:inyourcurrentview)?"
)
_SCOPE = re.compile(
    r"(?:search|display|video|shopping|app|smart|performancemax|demandgen|discovery|experiments)"
    r"(?:network|partners)?|(?:allbut|allenabled|filtered|other).*|\w+netzwerk|rede?de\w+|reseau\w+"
    r"|(?:alle|tod[ao]s|toutes|tous)\w*(?:kampagnen|anzeigen|campa(?:n|nh|gn)[ae]s|ann?[uo]nc)\w*"
)
_CAMPAIGN_LEVEL = re.compile(r"campaign|kampagne|campana|campanha|campagne")
_AD_LEVEL = re.compile(r"(?:product|video|productcollection)?ad|(?:produkt)?anzeige|an[nu].*")


class Label(Enum):
    """The clearest come first."""

    WHOLE = auto()  # Total: Account
    WORDED = auto()  # Total Care, or Kettles Total
    PREFIXED = auto()  # Total: Something, or Summary
    ALL = auto()  # a pivot table's All
    BARE = auto()  # Total
    NAMELESS = auto()
    MEAN = auto()  # Average


def hinted(labels: set[str]) -> set[str]:
    """Return the labels that are worth a closer look."""
    text = "\n".join(labels).lower()
    hints = [hint for hint in _HINTS if hint in text]
    found = (
        {label for label in labels if any(map(label.lower().__contains__, hints))}
        if hints
        else set()
    )
    return found | (labels & ALL)


def kind_of(cell: str) -> Label | None:
    text = cell.strip()
    if text in ALL:
        return Label.ALL
    if text.casefold() in ("sum", "summary", "overall"):
        return Label.PREFIXED
    if text.casefold() == "average":
        return Label.MEAN
    if _SUMMARY.fullmatch(text):
        return Label.WHOLE
    if label := _LABEL.fullmatch(text):
        rest = fold(label["rest"])
        scope = _SCOPE.fullmatch(rest) or rest in _LEVELS
        if _WHOLE.fullmatch(rest) or (label["stop"] in (":", "：", "(") and scope):
            return Label.WHOLE
        return Label.BARE if not rest else Label.PREFIXED if label["stop"] else Label.WORDED
    return Label.WORDED if _ENDING.fullmatch(text) else None


def names_everything(label: str) -> bool:
    """Say whether a label reads as `All campaigns` does."""
    first, _, rest = label.partition(" ")
    return first in ALL and fold(rest) in _LEVELS


def coarser_levels(labels: set[str]) -> set[str]:
    """Where a column says of which level each row is, return all but the finest."""
    if len(labels) > len(LEVELS):
        return set()
    found = [{one for one in labels if fold(one) in words} for words in LEVELS.values()]
    return set().union(*[level for level in found if level][1:])


def other_levels(grid: Grid, column: int) -> Bools | None:
    """A bulk sheet lists the same clicks by campaign, ad group, ad and keyword. Keep the ads'."""
    levels = {cell: fold(cell) for cell in set(grid.columns[column])}
    if len(levels) < 2 or not any(map(_CAMPAIGN_LEVEL.fullmatch, levels.values())):
        return None
    ads = [cell for cell, level in levels.items() if _AD_LEVEL.fullmatch(level)]
    if not ads:
        raise InputError(
            f"{grid.source}: {quoted(grid.header[column])} has {listed(sorted(levels))}, which "
            "count the same clicks more than once. Keep the rows of one of them."
        )
    return ~np.isin(grid.columns[column], ads)
