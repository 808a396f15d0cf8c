"""From a table of users to counts, with an audit of how it was read."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from clicklift.data.audit import Audit, AuditLine
from clicklift.data.cells import Cells
from clicklift.data.counts import Counts
from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError
from clicklift.parse.headers import fold, quoted
from clicklift.reduce.arms import Arms
from clicklift.reduce.attributes import unmatched_line
from clicklift.reduce.filters import ignored, require_one_experiment
from clicklift.reduce.merging import by_arm, merged
from clicklift.reduce.names import NOT_OF_USERS
from clicklift.reduce.spending import audited
from clicklift.reduce.survey.findings import survey
from clicklift.reduce.survey.rows import Rows, normal_score
from clicklift.reduce.users.cells import cells_of
from clicklift.reduce.users.form import Form, refuse_unnamed_count
from clicklift.reduce.users.groups import Groups
from clicklift.reduce.users.measures import Unusable
from clicklift.reduce.users.purchases import real_purchases
from clicklift.reduce.users.repeats import repeats
from clicklift.reduce.users.saved import saved_failures
from clicklift.reduce.users.totals import without_totals
from clicklift.reduce.users.units import as_units, unit_key
from clicklift.sources.tables import Table


def reduce_table(table: Table, form: Form, options: Mapping[str, Any], thorough: bool) -> Counts:
    """Return a table's counts. Unless `thorough`, its first rows show how values are written."""
    try:
        return _reduced(table, form, options, thorough)
    except Unusable as error:
        part, problem = error.part, str(error)
    if (column := form.measures.guesses.get(part)) is None:
        raise InputError(problem)
    notes = [f"{quoted(column.name)} was not used. {problem}"] if problem else []
    without = replace(
        form,
        measures=form.measures.without(part),
        unused=[*form.unused, column],
        notes=[*form.notes, *notes],
    )
    return reduce_table(table, without, options, thorough)


def _reduced(table: Table, form: Form, options: Mapping[str, Any], thorough: bool) -> Counts:
    read = Groups(table.without_blank_rows() if thorough else table, form, thorough)
    refuse_unnamed_count(table, form, all_differ=read.all_differ)
    read = without_totals(read)
    groups = _chosen(read, options)
    (arms, arm), users = groups.arms(), groups.users()
    left_out = int(users[arm < 0].sum())
    lines = [
        *_dropped(read, arms),
        AuditLine("other_arm", "Left out: in no arm that was picked", "users", 0, 0, left_out),
    ]
    groups = groups.only(arm >= 0)
    cells = cells_of(groups, arms, arm[arm >= 0], users[arm >= 0])
    if "converted" not in form.columns and cells.converted.all():
        groups.notes.append(_everyone_paid(table, form))
    rows = _rows(groups, cells)
    purchases = real_purchases(table, cells, groups.found, groups.keys)
    cells = purchases.cells
    lines += [*purchases.lines, *_lacking(groups, cells)]
    ids = repeats(rows, form, groups.found["n"])
    if form.unit:
        rows = replace(rows, user=unit_key(rows.table, form), users=f"least({rows.users}, 1)")
        cells, unit_lines = as_units(groups, cells, rows, purchases)
        lines += unit_lines
    elif form.id and ids.repeated:
        rows = replace(rows, user=form.id.sql)
    cells = merged(cells, table.name)
    unused = [column for column in form.unused if column.name not in purchases.used]
    # In rows that come in pairs, every column would seem to go with the arm.
    doubled = any(check.name == "repeated_rows" for check in ids.checks)
    surveyed = [] if doubled else [*unused, *_uneven_covariate(form, cells)]
    found = survey(replace(rows, sizes=_sizes(cells)), surveyed, options)
    if column := found.stratum:
        within = replace(
            form,
            strata={**form.strata, column.name: column},
            unused=[other for other in form.unused if other.name != column.name],
            notes=[*form.notes, found.note],
        )
        return reduce_table(table, within, options, thorough)
    filtered_by = [test.column for test in form.conditions]
    audit = Audit(
        lines=tuple(line for line in (*lines, *ids.lines) if line.total),
        notes=tuple(
            dict.fromkeys(
                [
                    *groups.notes,
                    *form.measures.notes([c for c in unused if not ignored(c, options)]),
                ]
            )
        ),
        unused_columns=tuple(c.name for c in unused if c.name.strip() and c not in filtered_by),
        findings=(*saved_failures(table), *ids.checks, *purchases.checks, *found.checks),
        sql=table.engine.script(groups.sql),
    )
    return audited(cells, audit)


def _chosen(read: Groups, options: Mapping[str, Any]) -> Groups:
    groups = read.only(read.chosen)
    if not len(groups.found["n"]):
        flags = " ".join(test.flag for test in read.form.conditions)
        raise InputError(f"No row of {read.table.name} is left by {flags}.")
    if "experiment" in groups.keys:
        pairs = set(zip(groups.found["experiment"], groups.found["arm"], strict=True))
        require_one_experiment(read.table, groups.keys["experiment"], pairs, options)
    return groups


def _everyone_paid(table: Table, form: Form) -> str:
    """Revenue alone on every row is often a list of orders, or a summary, and not of users."""
    for column in (c for c in form.unused if NOT_OF_USERS.fullmatch(fold(c.name))):
        raise InputError(
            f"{table.name} has revenue on every row, and the column {quoted(column.name)}, so its "
            "rows do not seem to be users. List those who bought nothing too, or name the number "
            "of each row's users with --users. Orders can be read as a log, with --conversions."
        )
    return "Every user has revenue. Check that those who bought nothing were not left out."


def _uneven_covariate(form: Form, cells: Cells) -> list[Column]:
    """A covariate that nobody asked for may have set the split, like any other column."""
    if (column := form.measures.guesses.get("covariate")) is None:
        return []
    band = cells.band_codes[0]
    users = np.zeros((band.max() + 1, len(cells.arm_names)))
    np.add.at(users, (band, cells.arm), cells.users)
    even = np.outer(users.sum(axis=1), users.sum(axis=0)) / users.sum()
    degrees = (users.shape[0] - 1) * (users.shape[1] - 1)
    return [column] if normal_score(((users - even) ** 2 / even).sum(), degrees) > 2 else []


def _sizes(cells: Cells) -> list[int]:
    return [int(cells.users[cells.arm == arm].sum()) for arm in range(len(cells.arm_names))]


def _dropped(read: Groups, arms: Arms) -> Iterator[AuditLine]:
    for number, test in enumerate(read.form.conditions, 1):
        groups = read.only(read.found["dropped_by"] == str(number))
        codes = {text: arms.code(read.name(text)) for text in set(groups.found["arm"])}
        arm = np.array([-1 if codes[text] is None else codes[text] for text in groups.found["arm"]])
        users = groups.users()
        yield test.line("users", *by_arm(users, arm), int(users[arm < 0].sum()))


def _lacking(groups: Groups, cells: Cells) -> Iterator[AuditLine]:
    found = groups.found
    if "unmatched" in found:
        yield unmatched_line(*by_arm(cells.users * (found["unmatched"] == "true"), cells.arm))
    if "revenue" in cells.primary.amounts:
        # In a funnel, only those who reach its end have paid.
        paid = np.min([metric.converters for metric in cells.metrics.values()], axis=0)
        blank = found["revenue_blank"] * paid // found["n"]
        description = "Converters with no revenue given, taken as 0"
        yield AuditLine("no_value", description, "users", *by_arm(blank, cells.arm))


def _rows(groups: Groups, cells: Cells) -> Rows:
    """Say in SQL how the rows were read, for the queries that look at them again."""
    form, users = groups.form, "1"
    if "users" in form.columns:
        column, each = form.columns["users"], groups.users() // groups.found["n"]
        spelt = groups.read("users", lambda text: not text.isdecimal(), bool)  # as 1,234
        spelt &= column.kind is Kind.TEXT
        users = groups.only(spelt).as_sql("users", each[spelt], f"TRY_CAST({column.sql} AS DOUBLE)")
    traits = [form.columns.get("entry_day"), *form.strata.values()]
    return Rows(
        table=groups.chosen_rows,
        arm=groups.as_sql("arm", cells.arm),
        sizes=_sizes(cells),
        converted=groups.as_sql("converted", groups.flag("converted", cells.arm).astype(int)),
        users=users,
        within=[column for column in traits if column],
    )
