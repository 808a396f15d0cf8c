"""One open log: the columns that play a part, and the conditions that its rows must meet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from clicklift.engines.columns import Column
from clicklift.reduce.filters import Condition, kept_rows
from clicklift.reduce.samples import Sample
from clicklift.sources.tables import Table


@dataclass(frozen=True, kw_only=True)
class Log:
    name: str
    table: Table
    sample: Sample  # the first rows' values, which tell what a column holds
    id: Column
    time: Column | None  # only assignments may lack it
    arm: Column | None = None
    birth: Column | None = None
    value: Column | None = None
    order_id: Column | None = None
    unit: Column | None = None
    covariate: Column | None = None
    cost: Column | None = None
    conditions: Sequence[Condition] = ()
    others_used: Sequence[Column] = ()
    ignored: Sequence[Column] = ()
    no_attributes: str | None = None  # SQL for whether a row's user lacks them

    @property
    def kept(self) -> Table:
        """The rows that meet every condition."""
        return kept_rows(self.table, self.conditions)

    @property
    def free(self) -> list[Column]:
        """The columns that play no part, though a condition may name them."""
        parts = [self.id, self.time, self.arm, self.birth, self.value, self.order_id, self.unit]
        taken = {*parts, self.covariate, self.cost, *self.others_used, *self.ignored}
        return [column for column in self.sample if column not in taken]

    @property
    def unused(self) -> list[Column]:
        named = [condition.column for condition in self.conditions]
        return [column for column in self.free if column not in named]

    def using(self, *columns: Column | None) -> Self:
        return replace(self, others_used=[*self.others_used, *filter(None, columns)])
