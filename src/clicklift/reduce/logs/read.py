"""From impression, click and conversion logs to counts."""

from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np

from clicklift.data.cells import MAX_CELLS, Cells
from clicklift.data.counts import Counts
from clicklift.data.options import check_keywords
from clicklift.engines.base import Engine
from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError
from clicklift.reduce.logs.audit import audit_of
from clicklift.reduce.logs.checks import unseen_days
from clicklift.reduce.logs.codes import OTHER_ARM, Fate
from clicklift.reduce.logs.columns import log_sources
from clicklift.reduce.logs.identity import refuse_two_kinds
from clicklift.reduce.logs.options import LogOptions
from clicklift.reduce.logs.plan import Plan, plan_logs
from clicklift.reduce.logs.query import reduced
from clicklift.reduce.logs.results import Results
from clicklift.reduce.logs.rows import plan_reading
from clicklift.reduce.logs.rules import Reading, Rules
from clicklift.reduce.logs.strays import without_strays
from clicklift.reduce.merging import merged, require_few
from clicklift.reduce.rehearsal import rehearse_logs
from clicklift.reduce.spending import audited
from clicklift.reduce.survey.findings import survey
from clicklift.reduce.survey.rows import Rows
from clicklift.reduce.warehouses import started
from clicklift.sources.ids import no_id
from clicklift.sources.tables import Doubt, with_second_look


def read_events(**options: Unpack[LogOptions]) -> Counts:
    """Reduce logs to counts, with an audit of what each rule left out.

    Who is included, when they enter, their window and their segment depend only on what the arm
    cannot change.

    Parameters
    ----------
    **options
        The flags of `clicklift counts` for logs, as keywords: `conversions`, `impressions` or
        `assignments`, or `events`, and the others of `LogOptions`.
        Each log is anything that `read_users` takes.

    Returns
    -------
    Counts
        For `analyze` or `write_counts`. Its `audit` counts what each rule touched.

    Examples
    --------
    >>> _ = cl.simulate("logs", output="logs", users=1000)
    >>> counts = cl.read_events(
    ...     impressions="logs/impressions.csv", conversions="logs/conversions.csv"
    ... )
    >>> counts.audit.total("impressions_read")
    3000
    """
    check_keywords(options, LogOptions)
    return reduce_logs(options)


def reduce_logs(options: LogOptions, *, for_spend: bool = True) -> Counts:
    sources, rules = log_sources(options), Rules.of(options)
    given = [*sources.values(), options.get("attributes")]
    with started(options, given, partial(rehearse_logs, read_events)) as engine:
        plan = plan_logs(engine, sources, options)
        for_spend |= any(log.cost for log in plan.logs.values())
        return _counts(engine, plan, replace(rules, for_spend=for_spend))


def _counts(engine: Engine, plan: Plan, rules: Rules) -> Counts:
    results, query = with_second_look(partial(_reduce, engine, plan, rules))
    cells = results.with_arm_totals(merged(results.cells(), plan.entry.table.name))
    rows = _entries(results, cells)
    found = survey(rows, plan.entry.unused, plan.options, results.constant_columns)
    if found.stratum:
        return _counts(engine, plan.within(found.stratum, found.note), rules)
    audit = audit_of(results, query, found.checks)
    if plan.options.get("user_id") is None:
        refuse_two_kinds(plan.logs, audit)
    return audited(cells, audit, unseen_days(audit))


def _entries(results: Results, cells: Cells) -> Rows:
    """Return the entry log as the survey of its unused columns reads it."""
    entry = results.reading.entry
    table, arm = entry.log.kept, entry.columns["arm"]
    somebody = f"NOT ({no_id(entry.log.id.text)})"
    day = Column("entry_day", results.rules.clock.day(table.engine, entry.time), Kind.INTEGER)
    unit = entry.columns.get("unit")
    return Rows(
        table=table,
        arm=f"CASE WHEN {arm} < {OTHER_ARM} AND {somebody} THEN {arm} END",
        sizes=np.bincount(cells.arm, cells.users).astype(int).tolist(),
        user=f"coalesce({unit}, CAST({entry.id} AS STRING))" if unit else entry.id,
        within=[day, *results.plan.strata.values()],
    )


def _reduce(engine: Engine, plan: Plan, rules: Rules, thorough: bool) -> tuple[Results, str]:
    reading = plan_reading(plan, rules, thorough)
    results, query = _run(engine, plan, reading, rules)
    if (mended := without_strays(rules, results.users, results.events)) != rules:
        results, query = _run(engine, plan, reading, mended)
    results.require_users(plan.entry.table.name)
    return results, query


def _run(engine: Engine, plan: Plan, reading: Reading, rules: Rules) -> tuple[Results, str]:
    found, query = reduced(engine, reading, rules)
    source = plan.entry.table.name
    if (found["fate"] == Fate.UNREADABLE).any():
        if not reading.trimmed:
            raise Doubt
        for rows in reversed(reading.logs.values()):
            rows.refuse_unreadable()
        raise InputError(f"{source} changed while it was read. Try again once it is complete.")
    if len(found["n"]) > MAX_CELLS and reading.banded:
        return _run(engine, plan, reading._replace(banded=False), rules)
    require_few(len(found["n"]), source)
    return Results(plan, reading, rules, found), query
