"""One open log: the columns that play a part, and the conditions that its rows must meet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from clicklift.engines.columns import Column
from clicklift.reduce.filters import Condition, kept_rows
from clicklift.reduce.samples import Sample
from clicklift.sources.tables import HEAD_ROWS, Table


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
    set_aside: Sequence[tuple[Condition, int]] = ()  # and how many rows each took from `table`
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
        named += [condition.column for condition, _ in self.set_aside]
        return [column for column in self.free if column not in named]

    @property
    def steady(self) -> list[Column]:
        """The unused columns that seem to have one value, such as the campaign's id.

        They are watched as the log is reduced, where reading it again would be slow or billed.
        """
        is_costly = self.table.untyped or self.table.engine.remote
        return [column for column in self.unused if is_costly and len(self.sample[column]) <= 1]

    def using(self, *columns: Column | None) -> Self:
        return replace(self, others_used=[*self.others_used, *filter(None, columns)])

    def without_other_kinds(self) -> Self:
        """Set aside the events of kinds that were not chosen, if they are many.

        They are then only counted. To count them by arm would take most of the time.
        """
        log, engine = self, self.table.engine
        for test in self.conditions:
            if test.rule.endswith("other_event") and not engine.remote:
                counting = f"SELECT count(*) AS n FROM {log.table.sql} WHERE NOT {test.sql}"
                if (rows := engine.rows(counting)[0][0]) > HEAD_ROWS:
                    log = replace(
                        log,
                        table=kept_rows(log.table, [test]),
                        conditions=[other for other in log.conditions if other != test],
                        set_aside=[*log.set_aside, (test, rows)],
                    )
        return log
