"""A report's spend: its currency, and whether it is written in millionths."""

import re
from typing import NamedTuple

from clicklift.ads.exports.columns import Columns
from clicklift.ads.exports.figures import read_amounts
from clicklift.ads.exports.grid import Grid
from clicklift.ads.exports.headings import CODES, SIGNS, heading
from clicklift.data.arrays import Floats
from clicklift.parse.headers import listed, quoted
from clicklift.parse.numbers import readings
from clicklift.parse.words import is_null

MILLION = 1e6
_CODE = re.compile(CODES)
_SMALL_UNITS = {"VND", "IDR", "IRR", "KRW", "COP", "UZS", "PYG", "IQD", "CLP", "ARS", "NGN"}
_LARGE_UNITS = {"USD", "EUR", "GBP", "CAD", "AUD", "CHF", "NZD", "$"}
_MICRO_APIS = {"swipes", "ecpm"}  # Snapchat's and Reddit's, whose `spend` names no unit
# Above both of these, for a click and an impression, a price is real only in tiny units.
_DEAREST = 30_000, 50


class Spend(NamedTuple):
    values: Floats | None = None  # of each row
    currency: str = ""
    problem: str = ""  # why a column of spend was left out
    micros: bool = False


def own_currency(grid: Grid, column: int) -> str:
    """Return the currency in a column's heading, or else in its first figure."""
    figure = next((cell for cell in grid.columns[column] if not is_null(cell)), "")
    sign = readings(figure).unit.rstrip(".")
    return heading(grid.header[column]).currency or SIGNS.get(sign, sign.upper())


def row_currencies(grid: Grid, column: int | None, names: list[int]) -> list[str]:
    """A column of currency codes is known by its cells, whatever its heading."""
    coded = (
        cells
        for position, cells in enumerate(grid.columns)
        if position not in names and all(map(_CODE.fullmatch, (cells[0], cells[-1])))
    )
    cells: list[str] = next(coded, []) if column is None else grid.columns[column]
    return sorted({cell.strip().upper() for cell in set(cells) if not is_null(cell)})


def _too_dear(values: Floats, counts: Floats, currency: str) -> tuple[bool, bool]:
    """Say whether whole amounts come to more for a click, and for an impression, than is real."""
    scale = 1_000 if currency in _SMALL_UNITS else 1
    dear = values.sum() > counts.sum(axis=1).clip(1) * scale * _DEAREST
    whole = not (values % 1).any()
    return bool(dear[0] and whole), bool(dear[1] and whole)


def _in_doubt(name: str, price: str) -> Spend:
    return Spend(
        problem=f"{quoted(name)} comes to {price}, so it may be in millionths. If it is, rename it "
        f"{quoted(name + ' micros')}. If it is not, name its currency, as "
        f"{quoted(name + ' (VND)')}, or write it with cents."
    )


def read_spend(
    grid: Grid, columns: Columns, mark: str | None, counts: Floats, *, named: bool
) -> Spend:
    if columns.spend is None:
        return Spend()
    name = grid.header[columns.spend]
    own = own_currency(grid, columns.spend)
    currencies = row_currencies(grid, columns.currency, columns.names)
    if named and (heading(name).currency or "converted" in heading(name).words):
        currencies = []
    if len(currencies) > 1:
        return Spend(problem=f"it is in several currencies ({listed(currencies)}).")
    currency = own if len(own) == 3 or not currencies else currencies[0]
    values = read_amounts(grid, columns.spend, mark)
    if heading(name).micros:
        return Spend(values / MILLION, currency, micros=True)
    if not columns.counts:  # so no price shows the unit
        if currency or (values % 1).any() or values.mean() < MILLION / 10:
            return Spend(values, currency)
        return _in_doubt(name, f"{values.mean():,.0f} a row")
    by_click, by_impression = _too_dear(values, counts, currency)
    if len(columns.counts) == 1:
        by_click = by_impression = by_impression if columns.clicks is None else by_click
    known = (by_click and currency in _LARGE_UNITS) or (
        name == "spend" and _MICRO_APIS & {*grid.header}
    )
    if by_impression and known:
        return Spend(values / MILLION, currency, micros=True)
    if not (by_impression and by_click):
        return Spend(values, currency)
    row, unit = (1, "an impression") if columns.clicks is None else (0, "a click")
    return _in_doubt(name, f"{values.sum() / max(counts[row].sum(), 1):,.0f} {unit}")
