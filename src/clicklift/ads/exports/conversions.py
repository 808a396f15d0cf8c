"""A report's conversions and their value. What is doubtful is left out, and the reason is kept."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clicklift.ads.exports import vocabulary
from clicklift.ads.exports.columns import Chosen, Columns
from clicklift.ads.exports.figures import mark_for, read_amounts
from clicklift.ads.exports.grid import Grid
from clicklift.ads.exports.headings import best, heading, positions
from clicklift.ads.exports.money import MILLION, Spend, own_currency
from clicklift.ads.exports.vocabulary import ALL_CONVERSIONS, CONVERSIONS, KINDS, RESULTS
from clicklift.data.arrays import Bools, Floats
from clicklift.errors import InputError
from clicklift.parse.headers import find_column, listed, quoted
from clicklift.parse.words import is_null

_RATIO = re.compile(
    r"\b(?:rate|per|percent|cvr|cr|cp[aclr]|roas|avg|average|taxa|tasa|taux|цена)\b|率|単価|"
    r"^(?:cost|cust|kost|coût|value|conv\. value)\w* ?(?:/|por\b|pro\b|par\b)"
)
_OTHER_KIND = re.compile(r"^(?!.*\b(?:per|cost|value)\b).* conversions$")
_DISPLAY = re.compile("line item|insertion order|adv(?:ertiser)? currency")
_PAIRS = ((CONVERSIONS, vocabulary.VALUE), *KINDS, ALL_CONVERSIONS)


class Conversions(NamedTuple):
    counts: Floats | None = None  # of each row
    values: Floats | None = None
    column: str = ""
    kinds: Sequence[str] | None = None  # of each row, where the column is Meta's results
    problem: str = ""
    value_problem: str = ""

    def only(self, rows: Bools) -> "Conversions":
        """Count none in the other rows."""
        if rows.all() or self.counts is None:
            return self
        return self._replace(
            counts=self.counts * rows,
            values=None if self.values is None else self.values * rows,
            kinds=self.kinds and np.where(rows, self.kinds, "").tolist(),
        )


def _named(grid: Grid, name: str, flag: str) -> int:
    column = find_column(grid.header, chosen=name, flag=flag, source=grid.source)
    assert column is not None
    if _RATIO.search(heading(grid.header[column]).words):
        raise InputError(
            f"{grid.source}: {quoted(grid.header[column])} is a rate or a price, which cannot be "
            f"added up. Give {flag} a column of totals."
        )
    return column


def _usual_count(grid: Grid) -> int:
    """Return the platform's own column, or else the one kind of conversion that has any."""
    # `Orders, ₽` is money.
    header = ["" if heading(name).currency else name for name in grid.header]
    found = best(header, CONVERSIONS)
    if not found or positions(header, KINDS[-1][0]):
        found += [one for counts, _ in KINDS for one in best(header, counts)]
        # Conversions of some other kind make none of these plainly the one.
        others = [n for n, name in enumerate(header) if _OTHER_KIND.search(heading(name).words)]
        found += [one for one in others if found and one not in found]
    found = found or best(header, ALL_CONVERSIONS[0])
    if not found:
        raise InputError(
            f"{grid.source} has no conversions column. Export the report with its conversions, or "
            f"name their column with --conversions. Its columns are {listed(grid.header)}."
        )
    if len(found) > 1:
        # Pinterest's result is a list, as `[9]`.
        found = [one for one in found if not grid.columns[one][0].startswith("[")] or found
        filled = [one for one in found if re.search("[1-9]", "".join(grid.columns[one]))]
        found = filled or found[:1]
    if any(grid.columns[one] != grid.columns[found[0]] for one in found):
        raise InputError(
            f"{grid.source} has several kinds of conversion: "
            f"{listed([header[one] for one in found])}. Pick one with --conversions."
        )
    return found[0]


def _require_plain(grid: Grid, column: int, counts: Floats, chosen: Chosen) -> None:
    name = heading(grid.header[column])
    fractions = counts[counts % 1 > 0]
    rate = len(fractions) and (name.bare == "conversion" or len(fractions) > 4 > 4 * counts.max())
    if rate or own_currency(grid, column):
        doubt = "may be a rate or an amount. If it is a count"
    elif name.core in RESULTS and not positions(grid.header, vocabulary.RESULT_KIND):
        doubt = "can mean something else in each row. If all are conversions of one kind"
    elif "actiontype" in (heading(one).bare for one in grid.header) and not chosen.conversion_rows:
        doubt = "is split by kind of action. Pick one with --conversion-rows, or to add all up"
    else:
        return
    named = quoted(grid.header[column])
    raise InputError(f"{grid.source}: {named} {doubt}, give --conversions {named}.")


def _usual_value(
    grid: Grid, columns: Columns, counted: int, spend: Spend, kinds: Sequence[str] | None
) -> int:
    """Return the value that goes with the count: purchases' value is not that of leads."""
    name = grid.header[counted]
    usual = next((values for counts, values in _PAIRS if positions([name], counts)), ())
    named, (purchases, worth) = [one for one in set(kinds or ()) if not is_null(one)], KINDS[0]
    if named and len(positions(named, purchases)) == len(named):  # every result is a purchase
        usual += worth
    priced = [
        one
        for one in positions(grid.header, [heading(name).core])
        if one != counted and own_currency(grid, one)
    ]
    own = [heading(name).bare + ending for ending in ("value", "conversionvalue")]
    found = priced or [one for one in best(grid.header, (*own, *usual)) if one != columns.spend]
    # A display platform's revenue is its own, and so the advertiser's cost.
    if any(_DISPLAY.search(heading(one).words) for one in grid.header):
        found = [one for one in found if heading(grid.header[one]).core != "revenue"]
    if len(found) != 1:
        raise InputError(
            f"{grid.source} has no column that is plainly the value of {quoted(name)}. "
            "Name one with --conversion-value."
        )
    currency = own_currency(grid, found[0])
    local = ["local" in heading(grid.header[one]).words for one in (*found, columns.spend or 0)]
    if spend.currency and (
        (len(currency) == 3 and currency != spend.currency) or local == [True, False]
    ):
        raise InputError(
            f"{grid.source}: {quoted(grid.header[found[0]])} may not be in {spend.currency}, as "
            "the spend is. Name columns of one currency with --spend and --conversion-value."
        )
    return found[0]


def _values(grid: Grid, column: int, mark: str | None, spend: Spend) -> Floats:
    """Some APIs give the value in millionths too, and it is then on the scale of the raw spend."""
    values = read_amounts(grid, column, mark, signed=True)
    alike = spend.micros and spend.values is not None and values.sum() > 1e4 * spend.values.sum()
    return values / MILLION if heading(grid.header[column]).micros or alike else values


def read_conversions(
    grid: Grid, columns: Columns, chosen: Chosen, mark: str | None, spend: Spend
) -> Conversions:
    """Click rates need none of this, so only a column that the user named can stop the reading."""
    worth = None
    if chosen.conversion_value:
        worth = _named(grid, chosen.conversion_value, "--conversion-value")
    try:
        named = chosen.conversions
        column = _named(grid, named, "--conversions") if named else _usual_count(grid)
        counts = read_amounts(grid, column, mark or mark_for(grid, columns, column))
        if not named:
            _require_plain(grid, column, counts, chosen)
    except InputError as error:
        if chosen.conversions:
            raise
        return Conversions(problem=str(error), value_problem=str(error))
    found = Conversions(counts, column=grid.header[column])
    if heading(found.column).core in RESULTS:
        kinds = positions(grid.header, vocabulary.RESULT_KIND)
        found = found._replace(kinds=grid.columns[kinds[0]] if kinds else None)
    if spend.problem:
        return found._replace(value_problem=f"Money is left out: {spend.problem}")
    try:
        worth = _usual_value(grid, columns, column, spend, found.kinds) if worth is None else worth
        values = _values(grid, worth, mark or mark_for(grid, columns, worth), spend)
    except InputError as error:
        if chosen.conversion_value:
            raise
        return found._replace(value_problem=str(error))
    if counts.any() and not values.any():
        return found._replace(value_problem=f"{quoted(grid.header[worth])} is empty or all zero.")
    return found._replace(values=values)
