"""--unit: the rows of each household or store become one user."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from clicklift.data.audit import AuditLine
from clicklift.data.cells import COSTS, Cells
from clicklift.engines.columns import Column, Kind
from clicklift.reduce.arms import Arms
from clicklift.reduce.merging import by_arm
from clicklift.reduce.survey.rows import Rows, no_unit
from clicklift.reduce.users.cells import cells_of
from clicklift.reduce.users.form import Form
from clicklift.reduce.users.groups import Groups
from clicklift.reduce.users.measures import Measures
from clicklift.reduce.users.purchases import Purchases
from clicklift.reduce.users.query import DAYS, is_flag
from clicklift.sources.ids import ids, no_id
from clicklift.sources.tables import Table

MIXED = "(mixed)"  # the segment of a unit whose members differ


def unit_key(table: Table, form: Form) -> str:
    """Return SQL for a row's unit. A user who has none is a unit of one."""
    assert form.unit
    alone = f"' ' || {form.id.text}" if form.id else "NULL"
    unit = ids(table, form.unit, trim=True).text
    return f"CASE WHEN {no_unit(form.unit)} THEN {alone} ELSE {unit} END"


def _with_one_covariate(rows: Rows, form: Form, counted: str, covariate: str) -> str:
    """A member may have a row for each order, and how many of those there are is an outcome.

    So only one of their rows keeps the covariate. With no id, rows that agree in it are one member.
    """
    member = f"'value ' || CAST({covariate} AS STRING)"
    if form.id:
        own = ids(rows.table, form.id, trim=True).text
        member = f"CASE WHEN {no_id(own)} THEN {member} ELSE 'id ' || {own} END"
    place = (
        f"row_number() OVER (PARTITION BY {rows.user}, {member} ORDER BY {covariate} NULLS LAST)"
    )
    return (
        f"(SELECT *, CASE WHEN {place} = 1 THEN {covariate} END AS member_covariate "
        f"FROM {rows.table.sql} WHERE {counted}) AS members"
    )


def as_units(
    groups: Groups, cells: Cells, rows: Rows, purchases: Purchases
) -> tuple[Cells, list[AuditLine]]:
    """A unit converted or clicked if any member did, and entered with its first.

    `cells` still has an entry for each of the `groups`, whose every value has been read.
    """
    form, key = groups.form, rows.user
    counted = f"{rows.arm} IS NOT NULL AND {rows.converted} IS NOT NULL AND {rows.users} > 0"
    assert form.unit
    rows.table.refuse_any(form.unit, f"{counted} AND {key} IS NULL", "Give every row its unit.")
    parts = {"arm": f"CASE WHEN min({rows.arm}) = max({rows.arm}) THEN min({rows.arm}) ELSE -1 END"}
    metrics = dict(zip(groups.metric_flags, cells.metrics, strict=False))
    stood = {}
    for part in filter(is_flag, groups.keys):
        yes = groups.as_sql(part, groups.flag(part, cells.arm).astype(int), "0")
        ended = purchases.cancelled.get(metrics.get(part, ""), "false")
        stood[part] = f"{yes} = 1 AND NOT ({ended})"
        parts[part] = f"max(CASE WHEN {stood[part]} THEN 1 ELSE 0 END)"
    bought, cancelled = stood["converted"], " OR ".join(purchases.cancelled.values()) or "false"
    for part in (part for part in DAYS if getattr(cells, part) is not None):
        days = groups.days(part)
        known = groups.only(~np.isnat(days))
        day = known.as_sql(part, np.array([f"'{day}'" for day in days[~np.isnat(days)]]))
        parts[part] = (
            f"min({day})" if part == "entry_day" else f"min(CASE WHEN {bought} THEN {day} END)"
        )
    for part in cells.primary.amounts:
        parts[part] = f"sum(CASE WHEN NOT ({cancelled}) THEN {groups.amounts[part].value} END)"
    parts |= {
        part: f"sum({groups.amounts[part].value})" for part in COSTS if part in groups.amounts
    }
    members = rows.table.sql
    if "covariate" in groups.amounts:
        members = _with_one_covariate(rows, form, counted, groups.amounts["covariate"].value)
        parts["covariate"] = "sum(member_covariate)"
    traits = {name: c for name, c in {**form.segments, **form.strata}.items() if c}
    for place, column in enumerate(traits.values()):
        text = f"coalesce({column.text}, '')"
        parts[f"trait{place}"] = (
            f"CASE WHEN min({text}) = max({text}) THEN min({text}) ELSE '{MIXED}' END"
        )
    selected = ", ".join(f"{sql} AS unit_{part}" for part, sql in parts.items())
    units = f"(SELECT {selected} FROM {members} WHERE {counted} GROUP BY {key})"

    def column_of(part: str, name: str) -> Column:
        kind = Kind.FLOAT if part in groups.amounts else Kind.OTHER
        return Column(name, f"unit_{part}", kind)

    def of_units(columns: Mapping[str, Column]) -> dict[str, Column]:
        return {part: column_of(part, c.name) for part, c in columns.items() if part in parts}

    made = {name: column_of(f"trait{place}", name) for place, name in enumerate(traits)}
    each = Groups(
        replace(groups.table, sql=units, columns=[], untyped=False),
        replace(
            form,
            columns=of_units(form.columns),
            measures=Measures(
                columns=of_units(form.measures.columns), guessed=form.measures.guessed - set(COSTS)
            ),
            segments={name: made.get(name) for name in form.segments},
            strata={name: made[name] for name in form.strata},
            watched={},
            conditions=(),
        ),
        thorough=True,
    )
    arm, count = each.read("arm", int, np.int64), each.users()
    arms = Arms(cells.arm_names, picked=False)
    joined = cells_of(each.only(arm >= 0), arms, arm[arm >= 0], count[arm >= 0])
    control, treated = np.subtract(by_arm(cells.users, cells.arm), by_arm(count, arm)).tolist()
    mixed = int(count[arm < 0].sum())
    return joined, [
        AuditLine(
            "joined_to_unit",
            f"Counted with another member of their {form.unit.name}",
            "users",
            control,
            treated,
        ),
        AuditLine(
            "unit_in_both_arms", "Left out: units in more than one arm", "users", 0, 0, mixed
        ),
    ]
