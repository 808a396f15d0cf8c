"""The rows that a survey looks at, and the plain queries that it asks of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Floats, Ints, Texts, factorize
from clicklift.engines.columns import Column, Kind
from clicklift.sources.ids import no_id
from clicklift.sources.tables import Table
from clicklift.sources.veils import greatest_number, told_apart

MOST_GROUPS = 500_000
_BANDS = 20


def no_unit(column: Column) -> str:
    """Return SQL that tells whether a row has no household or store. A store may be number 0."""
    return f"({no_id(column.text)} AND coalesce({column.text}, '') <> '0')"


def comparable(column: Column) -> str:
    """Return SQL that can be grouped by, which lists and maps cannot be on every engine."""
    return column.text if column.kind is Kind.OTHER else column.sql


def _ordered(column: Column) -> str:
    """Return SQL that has a least value, which PostgreSQL's booleans have not."""
    return column.text if column.kind is Kind.BOOLEAN else comparable(column)


def as_number(value: str) -> str:
    number = f"TRY_CAST({value} AS DOUBLE)"
    return f"CASE WHEN abs({number}) < 1e100 THEN {number} ELSE 0 END"


def normal_score(chi_square: float, degrees: float) -> float:
    """Return a chi-square as standard errors above its mean (Wilson and Hilferty)."""
    if degrees <= 0:
        return 0.0
    variance = 2 / (9 * degrees)
    return (math.cbrt(max(chi_square, 0) / degrees) - 1 + variance) / math.sqrt(variance)


class Groups(NamedTuple):
    """Users by one column's value, within the strata that are already compared."""

    value: Texts
    stratum: Ints
    users: Floats  # a column for each arm
    converters: Floats | None


class Units(NamedTuple):
    """A column's values, taken for units. Each array has an entry for each arm."""

    mixed: float  # the share of users whose unit is in several arms, where that is greatest
    units: Floats
    users: Floats
    user_squares: Floats
    converters: Floats
    scatter: Floats  # of the units' converters around what the arm's rate gives them


@dataclass(frozen=True, kw_only=True)
class Rows:
    """The users who were compared. The texts are SQL over `table`."""

    table: Table
    arm: str  # 0 for the control, then each treatment; NULL for a row that does not count
    sizes: Sequence[int]  # each arm's users
    converted: str | None = None  # 0 or 1, where the table has the outcome
    users: str = "1"  # how many the row stands for
    user: str | None = None  # the id, where one user may have several rows
    within: Sequence[Column] = ()  # the strata and days within which arms are compared

    def _people(self, value: str, keys: Sequence[str] = ()) -> str:
        """Return rows with the value `v`, the keys, the arm `a`, users `n` and outcome `y`."""
        named = "".join(f", {key} AS k{place}" for place, key in enumerate(keys))
        rows = (
            f"(SELECT {value} AS v{named}, {self.arm} AS a, {self.users} AS n, "
            f"{self.converted or 0} AS y, {self.user or 0} AS who FROM {self.table.sql}) AS one "
            "WHERE a IS NOT NULL AND y IS NOT NULL AND n > 0"
        )
        if self.user is None:
            return rows
        firsts = "".join(f", min(k{place}) AS k{place}" for place in range(len(keys)))
        each = f"SELECT v{firsts}, a, 1 AS n, max(y) AS y FROM {rows} GROUP BY who, v, a"
        return f"({each}) AS person WHERE n > 0"

    def groups(self, value: str) -> Groups | None:
        """Count by value and stratum, unless there are too many values."""
        keys = [f"k{place}" for place in range(len(self.within))]
        spelt = {k: f"coalesce(CAST({k} AS STRING), '')" for k in ("v", *keys)}
        spelt["v"] = told_apart(self.table.engine, spelt["v"])
        texts = ", ".join(f"{text} AS {k}_text" for k, text in spelt.items())
        found = self.table.engine.fetch(
            f"SELECT {texts}, a, CAST(sum(n) AS DOUBLE) AS users, "
            "CAST(sum(n * y) AS DOUBLE) AS converters "
            f"FROM {self._people(value, list(map(_ordered, self.within)))} "
            f"GROUP BY {', '.join(('v', *keys))}, a LIMIT {MOST_GROUPS + 1}"
        )
        if len(found["a"]) > MOST_GROUPS:
            return None
        cells, cell = factorize(zip(*(found[f"{k}_text"] for k in ("v", *keys)), strict=True))
        users, converters = np.zeros((2, len(cells), len(self.sizes)))
        np.add.at(users, (cell, found["a"]), found["users"])
        np.add.at(converters, (cell, found["a"]), found["converters"])
        return Groups(
            np.array([one[0] for one in cells], object),
            factorize(one[1:] for one in cells)[1],
            users,
            converters if self.converted else None,
        )

    def vary(self, columns: Sequence[Column]) -> list[bool]:
        """Say which columns have more than one value. This reads no other, so it is quick."""
        each = ", ".join(
            f"CASE WHEN min({v}) < max({v}) OR count({v}) BETWEEN 1 AND count(*) - 1 "
            f"THEN 1 ELSE 0 END AS v{place}"
            for place, v in enumerate(map(_ordered, columns))
        )
        return list(map(bool, self.table.engine.rows(f"SELECT {each} FROM {self.table.sql}")[0]))

    def leans(self, numbers: Sequence[str]) -> Floats:
        """Return how far the arms' means of each number differ, in standard errors. NULL is 0."""
        named = "".join(f", CAST({sql} AS DOUBLE) AS v{i}" for i, sql in enumerate(numbers))
        weight = "" if self.users == "1" else "n * "
        sums = "".join(
            f", coalesce(sum({weight}v{i}), 0) AS s{i}"
            f", coalesce(sum({weight}v{i} * v{i}), 0) AS q{i}"
            for i in range(len(numbers))
        )
        found = np.array(
            self.table.engine.rows(
                f"SELECT sum(n) AS m{sums} FROM (SELECT {self.arm} AS a, "
                f"CAST({self.users} AS DOUBLE) AS n{named} FROM {self.table.sql}) AS one "
                "WHERE a IS NOT NULL AND n > 0 GROUP BY a"
            )
        )
        size, totals, squares = found[:, :1], found[:, 1::2], found[:, 2::2].sum(axis=0)
        mean = totals.sum(axis=0) / size.sum()
        variance = squares / size.sum() - mean**2
        variance[variance <= 1e-12 * mean**2] = np.inf
        users = size * sum(self.sizes) / size.sum()  # a user's rows are not independent
        errors = np.sqrt(variance * (1 / users - 1 / users.sum()))
        return np.asarray(np.max(abs(totals / size - mean) / errors, axis=0))

    def units(self, value: str, empty: str) -> Units:
        """Sum over a column's values, of which there may be as many as users."""
        each = (
            "SELECT CASE WHEN min(a) = max(a) THEN min(a) ELSE -1 END AS side, "
            "CAST(sum(n) AS DOUBLE) AS m, CAST(sum(n * y) AS DOUBLE) AS c, "
            "CAST(sum(CASE WHEN a = 0 THEN n ELSE 0 END) AS DOUBLE) AS m0 "
            f"FROM {self._people(f'CASE WHEN NOT ({empty}) THEN {value} END')} "
            "AND v IS NOT NULL GROUP BY v"
        )
        sums = ", ".join(
            f"sum({term}) AS s{place}"
            for place, term in enumerate(["m / m", "m", "m * m", "c", "c * c", "m * c", "m0"])
        )
        table = np.zeros((len(self.sizes) + 1, 7))
        for side, *row in self.table.engine.rows(
            f"SELECT side, {sums} FROM ({each}) AS unit GROUP BY side"
        ):
            table[side] = row
        units, users, user_squares, converters, squares, products, _ = table[:-1].T
        rate = converters / np.maximum(users, 1)
        scatter = squares - 2 * rate * products + rate**2 * user_squares
        # Units of one user lie in one arm whatever was randomized, so only the others tell.
        apart = np.array([users[0] - units[0], (users - units)[1:].sum()])
        astride = np.array([table[-1, -1], table[-1, 1] - table[-1, -1]]) / 2
        mixed = float(np.max(astride / np.maximum(astride + apart, 1)))
        return Units(mixed, units, users, user_squares, converters, scatter)

    def bands(self, column: Column) -> str:
        """Return SQL that puts a column of many values in a few bands: by size, or else as one."""
        number = f"TRY_CAST(replace({column.text}, ',', '.') AS DOUBLE)"
        numbers = f"(SELECT {number} AS x FROM {self.table.head().sql}) AS numbers"
        ranked = (
            f"SELECT x, ntile({_BANDS}) OVER (ORDER BY x) AS band FROM {numbers} "
            "WHERE abs(x) < 1e100 AND x <> 0"
        )
        edge = greatest_number(self.table.engine, "x")
        tops = self.table.engine.rows(f"SELECT {edge} AS x FROM ({ranked}) AS ranked GROUP BY band")
        cases = "".join(
            f" WHEN {number} <= {top:.17e} THEN 'to {top}'" for (top,) in sorted(set(tops))[:-1]
        )
        empty = f"coalesce({column.text}, '') = '' OR {number} = 0"
        return f"CASE WHEN {empty} THEN ''{cases} ELSE 'more' END"
