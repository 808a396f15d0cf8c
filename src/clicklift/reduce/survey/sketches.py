"""What a sample of the rows shows of each column."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from clicklift.engines.base import Reuse, Step
from clicklift.engines.columns import Column
from clicklift.reduce.days import are_times
from clicklift.reduce.survey.rows import Rows, as_number, normal_score
from clicklift.sources.ids import no_id
from clicklift.sources.veils import if_time

_MOST_COLUMNS = 500  # in one query, whose planning grows with their square
_MOST_ARMS = 8  # later ones are screened as one
_MOST_VALUES_EACH = 1.2  # a user's trait has one value, give or take


class Sketch(NamedTuple):
    """What a sample shows of one column."""

    column: Column
    values: int
    users: float
    is_time: bool
    lean: float  # how far the arms differ in it, in standard errors
    apart: bool  # users who share a value nearly always share an arm
    may_be_id: bool  # the sample has too few such users to tell
    same_sizes: bool  # every value has as many users as every other, in each arm

    def stands_out(self, least: float) -> bool:
        return self.lean > least or self.apart or self.same_sizes

    @property
    def has_many_values(self) -> bool:
        return self.values > min(2_000, max(50, self.users / 5))


def _sample(rows: Rows, columns: Sequence[Column], size: int, typical: bool) -> str:
    """Take the first rows, or else the first of each arm, in proportion to the arms."""
    named = "".join(f", {column.sql} AS v{place}" for place, column in enumerate(columns))
    counted = (
        f"SELECT * FROM (SELECT {rows.arm} AS a, CAST({rows.users} AS DOUBLE) AS n, "
        f"{rows.converted or 0} AS y, {rows.user or 0} AS who{named} FROM {rows.table.sql}) AS one "
        "WHERE n > 0 AND y IS NOT NULL AND a"
    )
    if typical and rows.users == "1":
        return f"{counted} IS NOT NULL LIMIT {size}"
    # Where a row stands for many users, a small arm has as many rows as a large one.
    shares = [users / sum(rows.sizes) if rows.users == "1" else 1 for users in rows.sizes]
    return " UNION ALL ".join(
        f"({counted} = {arm} LIMIT {math.ceil(size * share)})" for arm, share in enumerate(shares)
    )


def _one_below_another(count: int) -> str:
    """Return each sampled cell as a row. One place past the columns is empty, and counts users.

    A union of the columns would say the same, but takes longer to plan than to run.
    """
    base = math.isqrt(count) + 1
    digits = " UNION ALL ".join(f"SELECT {digit} AS digit" for digit in range(base))
    places = (
        f"SELECT high.digit * {base} + low.digit AS place, high.digit AS tens "
        f"FROM ({digits}) AS high CROSS JOIN ({digits}) AS low"
    )
    each = [f"WHEN {place} THEN CAST(v{place} AS STRING)" for place in range(count)]
    cases = " ".join(  # in two steps, since a CASE tries its branches one by one
        f"WHEN {start // base} THEN CASE place {' '.join(each[start : start + base])} END"
        for start in range(0, count, base)
    )
    return (
        f"SELECT place, CASE tens {cases} END AS v, a, n, who "
        f"FROM sampled CROSS JOIN ({places}) AS places WHERE place <= {count}"
    )


def sketched(
    rows: Rows, columns: Sequence[Column], size: int, typical: bool
) -> tuple[list[Sketch], bool]:
    """Return a sketch of each column that users keep one value of, and whether all were read."""
    batches = [
        _sketched_together(rows, columns[start : start + _MOST_COLUMNS], size, typical)
        for start in range(0, len(columns), _MOST_COLUMNS)
    ]
    return [sketch for found, _ in batches for sketch in found], batches[0][1]


def _sketched_together(
    rows: Rows, columns: Sequence[Column], size: int, typical: bool
) -> tuple[list[Sketch], bool]:
    cells = _one_below_another(len(columns))
    if rows.user:
        cells = f"SELECT DISTINCT * FROM ({cells}) AS repeated"
    arms = range(min(len(rows.sizes), _MOST_ARMS))
    by_arm = ", ".join(
        f"sum(CASE WHEN least(a, {arms[-1]}) = {arm} THEN n ELSE 0 END) AS m{arm}" for arm in arms
    )
    is_value = (
        f"CASE WHEN m < 2 THEN 0 WHEN v <> '0' AND {no_id('v')} OR v IS NULL THEN 0 ELSE 1 END"
    )
    sums = {
        "pairs": "m * (m - 1) * is_value",
        "mixed": "m0 * (m - m0) * is_value",
        "x": "x * m",
        "x0": "x * m0",
    }
    sums |= {"xx": "x * x * m", "mm": "m * m", "fractions": "x - floor(x)"}
    for arm in arms:
        sums |= {f"users{arm}": f"m{arm}", f"squares{arm}": f"m{arm} * m{arm} / m"}
    least, greatest = (
        if_time(rows.table.engine, columns, "place", f"coalesce({end}, '')")
        for end in ("min(nullif(v, ''))", "max(v)")
    )
    found = rows.table.engine.fetch(
        "SELECT place, count(*) AS n_values, sum(n_rows) AS n_rows, "
        f"{least} AS least, {greatest} AS greatest, "
        + ", ".join(f"CAST(sum({sql}) AS DOUBLE) AS {name}_sum" for name, sql in sums.items())
        + f" FROM (SELECT *, {is_value} AS is_value FROM by_value) AS judged "
        "GROUP BY place ORDER BY place",
        [
            Step("sampled", _sample(rows, columns, size, typical), Reuse.KEPT),
            Step(
                "by_value",
                f"SELECT place, v, {as_number('v')} AS x, count(*) AS n_rows, sum(n) AS m, "
                f"{by_arm} FROM ({cells}) AS cells GROUP BY place, v",
            ),
        ],
    )
    *sketches, everyone = (
        {name.removesuffix("_sum"): values[row] for name, values in found.items()}
        for row in range(len(found["place"]))
    )
    whole = bool(sum(everyone[f"users{arm}"] for arm in arms) >= sum(rows.sizes))
    return [
        _sketch(column, one, len(arms), whole)
        for column, one in zip(columns, sketches, strict=True)
        if one["n_rows"] <= _MOST_VALUES_EACH * everyone["n_rows"]
    ], whole


def _sketch(column: Column, sums: dict[str, Any], arms: int, whole: bool) -> Sketch:
    users, squares = (
        np.array([sums[f"{name}{arm}"] for arm in range(arms)]) for name in ("users", "squares")
    )
    total, share = users.sum(), users[0] / users.sum()
    chi_square = total * ((squares / np.maximum(users, 1)).sum() - 1)
    lean = normal_score(chi_square, (sums["n_values"] - 1) * (arms - 1))
    spread = (sums["xx"] - sums["x"] ** 2 / total) * share * (1 - share)
    if spread > 1e-12 * sums["xx"]:  # a steady rise with a number, which may have no value twice
        lean = max(lean, abs(sums["x0"] - share * sums["x"]) / math.sqrt(spread))
    by_chance = sums["pairs"] * share * (1 - share)  # pairs with one value and different arms
    apart = sums["mixed"] <= by_chance / 4
    return Sketch(
        column,
        int(sums["n_values"]),
        float(total),
        is_time=are_times(sums["least"], sums["greatest"]),
        lean=float(lean),
        apart=bool(apart and by_chance >= 2),
        same_sizes=bool(
            whole
            and 1 < sums["n_values"] < total / 100
            and chi_square < 1e-14 * total
            and math.isclose(sums["mm"] * sums["n_values"], total**2, rel_tol=1e-14)
        ),
        may_be_id=bool(by_chance < 2 and not sums["fractions"]),
    )
