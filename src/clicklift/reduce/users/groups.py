"""The groups of a table of users, and their values: labels, yes and no, numbers and days."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from clicklift.data.arrays import Bools, Days, Floats, Ints, factorize
from clicklift.data.cells import AMOUNTS, ARM_TOTALS, Sums
from clicklift.data.options import MAX_COUNT
from clicklift.data.spreadsheet import restore
from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError
from clicklift.parse.days import NO_DAY, day_reader
from clicklift.parse.headers import quoted
from clicklift.parse.words import NO, NULLS, YES
from clicklift.reduce.arms import Arms, choose_arms, label_key
from clicklift.reduce.covariates import covariate_amount
from clicklift.reduce.filters import first_failed, kept_rows
from clicklift.reduce.merging import require_few
from clicklift.reduce.users.form import Form
from clicklift.reduce.users.measures import Unusable
from clicklift.reduce.users.query import DAYS, UNSEEN, group_query, is_flag
from clicklift.sources.amounts import Amount, amount, whole_numbers
from clicklift.sources.tables import Doubt, Table

_SUMMED = (*AMOUNTS, *(f"{name}_squared" for name in AMOUNTS), *ARM_TOTALS)
_YES_NO_FIX = "Use 0/1, true/false or yes/no."
_COUNTED_FIX = (
    " A row with a number of users has one outcome for all of them: give converters and the "
    "others a row each. If this column counts the row's converters, call it 'converters'."
)


@contextmanager
def _blaming(part: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise Unusable(part, str(error)) from None


class Groups:
    """The engine's groups. Each distinct value is read once, and a bad one is traced to its row."""

    def __init__(self, table: Table, form: Form, thorough: bool) -> None:
        """Make the one pass. Unless `thorough`, the first rows show how values are written."""
        self.table, self.form, self.notes = table, form, list(form.notes)
        self.columns = columns = {**form.columns, **form.measures.columns}
        summed = [p for p in columns if p in _SUMMED or (p not in form.columns and not is_flag(p))]
        self.amounts = {
            part: self._amount(part, thorough)
            for part in summed
            if part not in _SUMMED or part.removesuffix("_squared") in columns
        }
        keys = {part: column for part, column in columns.items() if part not in summed}
        if "converted" not in keys:
            paid = f"(CASE WHEN {self.amounts['revenue'].value} > 0 THEN 1 ELSE 0 END)"
            keys["converted"] = Column("converted", paid, Kind.INTEGER)
        keys |= {f"by{i}": column for i, column in enumerate(form.segments.values()) if column}
        keys |= {f"in{i}": column for i, column in enumerate(form.strata.values())}
        self.keys = keys = keys | dict(form.watched)
        table.refuse_ids(form.columns.values())
        table.require_labels(keys.values())
        if form.conditions:
            keys["dropped_by"] = Column("", first_failed(form.conditions), Kind.INTEGER)
        self.sql = group_query(table, keys, self.amounts, thorough=thorough)
        self.found = found = table.engine.fetch(self.sql)
        if not len(found["n"]):
            raise InputError(f"{table.name} has a header but no rows.")
        found.setdefault("dropped_by", np.full(len(found["n"]), "0", object))
        unread = [part for part in self.amounts if found[f"{part}_unread"][self.chosen].any()]
        no_outcome = found["converted"] == ("" if "converted" in columns else "0")
        blank = ((found["arm"] == "") & no_outcome).any()
        if not thorough and (unread or blank or any((found[key] == UNSEEN).any() for key in keys)):
            raise Doubt
        for part in unread:
            with _blaming(part):
                unreadable = self.amounts[part].unreadable
                self.chosen_rows.refuse_any(columns[part], unreadable, "Give a number.")
        with _blaming("covariate"):
            require_few(len(found["n"]), table.name)

    def _amount(self, part: str, thorough: bool) -> Amount:
        read = covariate_amount if part == "covariate" else amount
        with _blaming(part):
            decide = partial(read, column=self.columns[part])
            return self.chosen_rows.settle(decide, thorough=thorough)

    @property
    def all_differ(self) -> bool:
        """Whether no two rows have the same keys. Bands would set a small table's rows apart."""
        rows = zip(*(self.found[part] for part in self.keys), strict=True)
        return bool((self.found["n"] == 1).all()) and len(set(rows)) == len(self.found["n"])

    @property
    def metric_flags(self) -> list[str]:
        """The parts that say who converted, for each metric that has a yes/no column."""
        return ["converted", *(part for part in self.keys if part.startswith("metric"))]

    def total(self, part: str) -> Floats:
        return self.found[part].astype(float)

    @property
    def chosen(self) -> Bools:
        """The groups that --where and --experiment keep."""
        return np.asarray(self.found["dropped_by"] == "0")

    @property
    def chosen_rows(self) -> Table:
        return kept_rows(self.table, self.form.conditions)

    def only(self, these: Bools) -> Self:
        some = copy(self)
        some.found = {part: column[these] for part, column in self.found.items()}
        return some

    def as_sql(self, part: str, values: NDArray[Any], otherwise: str = "NULL") -> str:
        """Return SQL that gives each row the value that its group's text was read as."""
        column, read = self.keys[part], dict(zip(self.found[part], values.tolist(), strict=True))
        cases = " ".join(
            f"WHEN {self.table.engine.equals(column, text)} THEN {value}"
            for text, value in sorted(read.items())
            if text
        )
        return f"CASE {cases} ELSE {otherwise} END" if cases else otherwise

    def refusal(self, part: str, text: str, fix: str) -> InputError:
        return self.table.refusal(self.keys[part], text, fix)

    def name(self, text: str) -> str:
        return restore(text.strip()) if self.form.protected else text

    def read(self, part: str, read_one: Callable[[str], Any], dtype: Any) -> NDArray[Any]:
        texts, positions = factorize(self.found[part])
        return np.array([read_one(text) for text in texts], dtype)[positions]

    def arms(self) -> tuple[Arms, Ints]:
        """Return the arms, and each group's, which is -1 where it is left out."""
        written = {self.name(text): text for text in set(self.found["arm"].tolist())}
        arms = choose_arms(
            written,
            column=self.keys["arm"].name,
            source=self.table.name,
            refuse=lambda label, fix: self.refusal("arm", written[label], fix),
            control_arm=self.form.control_arm,
            treatment_arms=self.form.treatment_arms,
        )

        def code(text: str) -> int:
            found = arms.code(self.name(text))
            if found is None and not arms.picked:
                fix = (
                    "To leave such rows out, pick the arms with --control-arm and --treatment-arm."
                )
                raise self.refusal("arm", text, f"Every user needs an arm. {fix}")
            return -1 if found is None else found

        return arms, self.read("arm", code, np.int64)

    def users(self) -> Ints:
        if "users" not in self.keys:
            return self.found["n"].astype(np.int64)
        texts, positions = factorize(self.found["users"])
        each = whole_numbers(texts, lambda row: self.table.cell(self.keys["users"], texts[row]))
        for row in np.flatnonzero(~((each >= 0) & (each <= MAX_COUNT) & (each % 1 == 0))):
            raise self.refusal("users", texts[row], "Give a whole number of users, 0 or more.")
        users = each[positions] * self.found["n"]
        if users.sum() > MAX_COUNT:
            raise InputError(f"{self.table.name} has over {MAX_COUNT:,} users. Check --users.")
        return np.asarray(users, np.int64)

    def flag(self, part: str, arm: Ints) -> Bools:
        def read_one(text: str) -> int:
            key = label_key(text)
            if key not in YES | NO | NULLS:
                fix = _YES_NO_FIX
                if "users" in self.keys and key.isdecimal():
                    fix += _COUNTED_FIX
                raise self.refusal(part, text, fix)
            return 1 if key in YES else 0 if key in NO else -1

        values = self.read(part, read_one, np.int8)
        # Where the control saw no ad, it is usual to leave its clicks and exposure empty.
        excused = (arm == 0) & (part in ("clicked", "exposed"))
        for row in np.flatnonzero((values < 0) & ~excused):
            fix = f"{_YES_NO_FIX} If empty means no, fill in 0."
            raise self.refusal(part, self.found[part][row], fix)
        return np.asarray(values > 0)

    def days(self, part: str) -> Days:
        # Both day columns come from one program, so either can show the order of their dates.
        both = {text for day in DAYS if day in self.keys for text in self.found[day].tolist()}
        read_day = day_reader(both, self.form.date_order)

        def read_one(text: str) -> np.datetime64:
            try:
                return read_day(text)
            except InputError as error:
                raise self.refusal(part, text, str(error)) from None

        return self.read(part, read_one, NO_DAY.dtype)

    def sums(self, part: str, users: Ints) -> Sums | None:
        """Return sums of per-user totals and of their squares, or None if those are unknown."""
        sums, name = self.total(part), quoted(self.columns[part].name)
        if (self.found[f"{part}_blank"] == self.found["n"]).all():
            return None
        squared = f"{part}_squared"
        if squared in self.found:
            squares = self.total(squared)
            if (squares * users < 0.99 * sums**2 - users).any():
                raise InputError(
                    f"{self.table.name}: {quoted(self.columns[squared].name)} is too small "
                    f"for {name}. It must be the sum of each user's total squared."
                )
            return Sums(sums, squares)
        if not ((users != self.found["n"]) & (self.found[f"{part}_own"] > 0)).any():
            return Sums(sums, self.total(f"{part}_own"))
        lack = (
            f"{name} is summed over many users, which hides how much they differ. Add the column "
            f"{quoted(self.columns[part].name + '_squared')}, the sum of each user's total "
            "squared."
        )
        if part == "revenue" and self.form.revenue_named:
            raise InputError(f"{self.table.name}: {lack}")
        self.notes.append(f"{part.capitalize()} was not used: {lack}")
        return None
