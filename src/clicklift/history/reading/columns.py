"""The columns of a table of tests: their names, and their cells as values."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import chain

import numpy as np

from clicklift.ads.exports.grid import Grid
from clicklift.ads.exports.headings import heading, same_currency
from clicklift.ads.exports.money import own_currency
from clicklift.data.arrays import Bools, Floats
from clicklift.data.options import MAX_COUNT, DateOrder
from clicklift.data.spreadsheet import restore
from clicklift.errors import InputError, did_you_mean
from clicklift.parse.days import read_days
from clicklift.parse.headers import find_column, fold, listed, quoted
from clicklift.parse.numbers import decimal_mark, read_numbers
from clicklift.parse.words import NO, YES, is_null

ARMS = {"control": ("control", "holdout"), "treatment": ("treatment", "treated", "test")}
COUNTS = {
    f"{arm}_{what}": [name for word in words for name in (f"{word}_{what}", f"{what}_{word}")]
    for arm, words in ARMS.items()
    for what in ("converters", "users")
}
_FIGURES = {
    **COUNTS,
    "clicker_converters": ["clicker_converters"],
    "attributed": ["attributed", "attributed_converters", "attributed_conversions"],
    "spend": ["spend", "cost", "amount_spent", "ad_spend", "media_spend", "total_spend"],
    "value": ["value", "value_per_converter", "revenue_per_converter"],
    "treatment_share": ["treatment_share"],
}
_COLUMNS = {
    "test": ["test", "test_name", "experiment", "name", "test_id", "study", "campaign"],
    **_FIGURES,
    "start": ["start", "start_date"],
    "end": ["end", "end_date"],
    "channel": ["channel"],
    "currency": ["currency", "currency_code"],
    "control": ["control_name", "control_id"],
    "failed": ["failed", "invalid", "exclude", "excluded", "is_invalid", "is_excluded"],
    "valid": ["valid", "is_valid", "include", "included"],
    "metric": ["metric", "metric_name", "kpi"],
    "status": ["status"],
}
_MONEY = "spend", "value"
_COUNT_NAMES = {fold(name) for names in COUNTS.values() for name in names}


def is_table_of_tests(header: Sequence[str]) -> bool:
    return not _COUNT_NAMES.isdisjoint(map(fold, header))


def _positions(grid: Grid) -> dict[str, int]:
    found, bare = {}, [heading(name).bare for name in grid.header]  # `Spend (EUR)` is `spend`
    for key, names in _COLUMNS.items():
        header = bare if key in _MONEY else grid.header
        place = find_column(
            header, chosen=None, usual=names, flag=key, source=grid.source, required=False
        )
        if place is not None:
            found[key] = place
    others = [name for place, name in enumerate(grid.header) if place not in found.values()]
    for key in "test", *COUNTS:
        if key not in found:
            raise InputError(
                f"{grid.source} has no {quoted(key)} column.{did_you_mean(key, others)} A table of "
                f"tests has test, {', '.join(COUNTS)}. Its columns are {listed(grid.header)}."
            )
    return found


class Columns:
    """The columns that a review knows, by their usual names."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.at = grid, _positions(grid)
        self.rows = len(grid.lines)

    def cells(self, key: str) -> list[str]:
        return self.grid.columns[self.at[key]] if key in self.at else [""] * self.rows

    def texts(self, key: str) -> list[str | None]:
        if key not in self.at:
            return [None] * self.rows
        return [restore(cell.strip()) or None for cell in self.cells(key)]

    def currencies(self) -> list[str | None]:
        """The code in the headings of the money, or else each row's own, or else their sign."""
        headings = [self.grid.header[self.at[key]] for key in _MONEY if key in self.at]
        named = {heading(name).currency for name in headings} - {""}
        if not same_currency(*named):
            raise InputError(f"{self.grid.source} has {listed(headings)}. Use one currency.")
        code = next(filter(str.isalpha, named), None)
        owns = (None if is_null(own or "") else own for own in self.texts("currency"))
        return [code or own or min(named, default=None) for own in owns]

    def signs(self) -> tuple[str, ...]:
        return tuple(own_currency(self.grid, self.at[key]) for key in _MONEY if key in self.at)

    def answers(self, key: str, wanted: Collection[str]) -> list[bool]:
        words = [cell.strip().casefold() for cell in self.cells(key)]
        unclear = {word for word in set(words) if word not in YES | NO and not is_null(word)}
        self.refuse(key, np.array([word in unclear for word in words]), "Use yes or no.")
        return [word in wanted and not is_null(word) for word in words]

    def refuse(self, key: str, wrong: Bools, fix: str) -> None:
        for row in np.flatnonzero(wrong)[:1]:
            cell = self.cells(key)[row]
            shown = quoted(cell) if cell.strip() else "empty"
            raise InputError(f"{self.grid.place(row, self.at[key])} is {shown}. {fix}")

    def figures(self) -> dict[str, Floats]:
        mark = self.grid.mark or decimal_mark(chain.from_iterable(map(self.cells, _FIGURES)))
        counts = "".join(chain.from_iterable(map(self.cells, COUNTS)))
        # Counts are whole, so a mark in one parts the thousands.
        mark = mark or ("." if "," in counts else "," if "." in counts else None)
        found = {key: np.full(self.rows, np.nan) for key in _FIGURES}
        for key in _FIGURES.keys() & self.at.keys():
            place = partial(self.grid.place, column=self.at[key])
            cells, scales = self.cells(key), np.ones(self.rows)
            if key == "treatment_share":
                scales[["%" in cell for cell in cells]] = 100
                cells = [cell.replace("%", "") for cell in cells]
            found[key] = read_numbers(cells, place=place, mark=mark) / scales
        for key, values in found.items():
            self.refuse(key, values < 0, "It cannot be negative.")
            self.refuse(key, values > MAX_COUNT, f"The limit is {MAX_COUNT:,}.")
        return found

    def days(self, order: DateOrder | None) -> tuple[list[str | None], list[str | None]]:
        """Read the starts and the ends. Both together show the order of day and month."""
        cells = [*self.cells("start"), *self.cells("end")]
        filled = [at for at, cell in enumerate(cells) if cell and not is_null(cell)]

        def place(position: int) -> str:
            is_end, row = divmod(filled[position], self.rows)
            return self.grid.place(row, self.at["end" if is_end else "start"])

        found = np.full(len(cells), None)
        days = read_days([cells[at] for at in filled], place, order)
        found[filled] = days.astype("datetime64[D]").astype(str).tolist()
        return found[: self.rows].tolist(), found[self.rows :].tolist()
