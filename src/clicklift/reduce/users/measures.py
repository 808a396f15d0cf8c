"""The columns beyond one outcome: further metrics, a covariate, and the ads' cost and number."""

import csv
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse.headers import fold, listed, quoted
from clicklift.reduce.arms import as_texts
from clicklift.reduce.covariates import usual_covariate
from clicklift.reduce.names import USUAL_COSTS
from clicklift.reduce.segments import SAVED_MEASURE
from clicklift.reduce.users.saved import saved_option
from clicklift.sources.tables import Table

MAX_METRICS = 20
FLAG_OF = {
    "covariate": "--covariate",
    "spend": "--spend-column",
    "ads_shown": "--impressions-column",
}
_SAVED_AMOUNT = re.compile(r"(metric\d+_)?(revenue|orders)")
_PERHAPS_COST = re.compile(r"(total|campaign|marketing)?(cost|spend|spent)s?(usd|eur|gbp)?")


class Unusable(InputError):
    """What is wrong with a measure's column. One that nobody asked for is then left out."""

    def __init__(self, part: str, message: str) -> None:
        super().__init__(message)
        self.part = part


@dataclass(frozen=True, kw_only=True)
class Measures:
    """A further metric's part is `metric2`, and so on. A saved sum's part is its name."""

    columns: Mapping[str, Column] = field(default_factory=dict)
    guessed: frozenset[str] = frozenset()  # the parts that no flag named
    metrics: Sequence[str] = ()  # the names of all, where they are not those of columns
    saved_covariate: tuple[str, bool] | None = None  # its name, and whether it was asked for

    @property
    def guesses(self) -> dict[str, Column]:
        return {part: column for part, column in self.columns.items() if part in self.guessed}

    def without(self, part: str) -> Self:
        return replace(self, columns={p: c for p, c in self.columns.items() if p != part})

    def notes(self, unused: Sequence[Column]) -> list[str]:
        """Say what was taken for granted, and name a column that may be the ads' cost."""
        meanings = {"covariate": "behaviour before entry", "spend": "what the ads cost"}
        notes = [
            f"{quoted(self.columns[part].name)} was taken for {meaning}. --ignore undoes that."
            for part, meaning in meanings.items()
            if part in self.guesses
        ]
        likely = [column.name for column in unused if _PERHAPS_COST.fullmatch(fold(column.name))]
        if likely and "spend" not in self.columns:
            notes.append(
                f"{quoted(likely[0])} was not used. Name it with --spend-column if it is what the "
                "ads cost, or with --revenue if it is what customers paid."
            )
        return notes


def find_measures(
    table: Table,
    taken: Mapping[str, Column],
    free: Sequence[Column],
    traits: Sequence[Column],
    chosen: Mapping[str, Any],
) -> Measures:
    """`taken` has the columns of the other parts, and `free` and `traits` the unused ones."""
    saved = _saved(table, taken, free, chosen) if "users" in taken else Measures()
    columns, guessed = dict(saved.columns), set()
    further = as_texts(chosen.get("converted"))[1:]
    if len(further) >= MAX_METRICS:
        raise InputError(f"--converted is given too often. The limit is {MAX_METRICS} metrics.")
    named = {f"metric{n}": ("--converted", name) for n, name in enumerate(further, 2)}
    for part, flag in FLAG_OF.items():
        name = chosen.get(flag[2:].replace("-", "_"))
        if name is not None and not (part == "covariate" and saved.saved_covariate):
            named[part] = flag, name
    for part, (flag, name) in named.items():
        column = table.require(flag, (), name)
        _refuse_second_use(table, flag, column, {**taken, **columns})
        columns[part] = column
    if "covariate" in columns and "users" in taken:
        raise InputError(
            f"{table.name}: a row stands for many users, which hides how each one's outcome goes "
            f"with {quoted(chosen['covariate'])}. --covariate needs a row for each user."
        )
    free = [column for column in free if column not in columns.values()]
    by_name = {fold(column.name): column for column in reversed(free)}
    for part, names in USUAL_COSTS.items():
        found = [by_name[name] for name in map(fold, names) if name in by_name]
        if found and part not in columns:
            columns[part] = found[0]
            guessed.add(part)
    wants_covariate = "covariate" not in columns and "users" not in taken
    if wants_covariate and (earlier := usual_covariate(table, [*free, *traits])):
        columns["covariate"] = earlier
        guessed.add("covariate")
    return replace(saved, columns=columns, guessed=frozenset(guessed))


def _refuse_second_use(
    table: Table, flag: str, column: Column, taken: Mapping[str, Column]
) -> None:
    # Exposure or a click may be a metric too, and a purchase before entry is a covariate.
    allowed = {"--converted": ("clicked", "exposed"), "--covariate": ("converted_before",)}
    for part in (p for p, c in taken.items() if c == column and p not in allowed.get(flag, ())):
        role = "a metric" if part.startswith(("metric", "converted")) else f"the {part} column"
        fix = " It must be a number known before entry." if flag == "--covariate" else ""
        raise InputError(f"{table.name}: {flag} {quoted(column.name)} is already {role}.{fix}")


def _saved(
    table: Table, taken: Collection[str], free: Sequence[Column], chosen: Mapping[str, Any]
) -> Measures:
    """Find the measures of a table that `write_counts` saved."""
    by_name = {re.sub(r"\W+", "_", column.name.strip().lower()): column for column in free}
    parts = {"ad_spend_sum": "spend"}
    columns = {
        parts.get(name, name): c for name, c in by_name.items() if SAVED_MEASURE.fullmatch(name)
    }
    metrics = next(csv.reader([saved_option(table, "metric_names") or ""]))
    needed = [f"metric{n}_converters" for n in range(2, len(metrics) + 1)]
    covariate = None
    if (name := saved_option(table, "covariate_name")) is not None:
        asked = chosen.get("covariate")
        if asked is not None and fold(asked) != fold(name):
            raise InputError(
                f"{table.name} was saved with the covariate {quoted(name)}. For another, make the "
                "counts again from the data."
            )
        covariate = name, asked is not None or saved_option(table, "covariate_named") == "1"
        sums = [*needed, *filter(_SAVED_AMOUNT.fullmatch, [*columns, *taken])]
        needed += ["covariate_band", "covariate_sum", "covariate_squared"]
        needed += [f"{one}_by_covariate" for one in sums]
    needed += ["metric_names"] if "metric2_converters" in columns and not metrics[1:] else []
    needed += ["covariate_name"] if "covariate_band" in columns and not covariate else []
    if lacking := [one for one in needed if one not in columns]:
        raise InputError(f"{table.name} is a saved counts table, but lacks {listed(lacking)}.")
    return Measures(columns=columns, metrics=metrics, saved_covariate=covariate)
