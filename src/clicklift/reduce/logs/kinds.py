"""Kinds of event: choosing one from a log, and refusing a log that mixes them."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse.headers import fold, listed, quoted
from clicklift.parse.words import is_null
from clicklift.reduce.arms import as_texts, label_key
from clicklift.reduce.filters import (
    Condition,
    conditions,
    filters_of,
    has,
    kept_rows,
    values_asked_for,
)
from clicklift.reduce.logs.log import Log
from clicklift.reduce.logs.options import LogOptions
from clicklift.reduce.orders.statuses import undoing
from clicklift.reduce.orders.words import (
    INVOICES,
    KIND_NAMES,
    UNDOING,
    is_ledger,
    kind_of,
    kinds_of,
)
from clicklift.reduce.samples import Sample, among, sample_of
from clicklift.sources.tables import Table

MOST_KINDS = 500
_LIKELY_NAMES = (
    *("type", "kind", "name", "step", "stage", "funnelstep", "interaction"),
    *("typ", "tipo", "evento", "evenement", "ereignis", "accion", "aktion"),
)
# What a row of each log may be called. An assignment is often logged as an exposure.
_OWN = {"assignments": ("assignment", "impression"), "impressions": ("impression",)}
_OWN |= {"clicks": ("click",)}


def _flag(log: str) -> str:
    return "--event" if log == "conversions" else f"--{log.removesuffix('s')}-event"


def chosen_kinds(options: LogOptions) -> dict[str, list[str]]:
    """Return the names of events that the caller gave for each log."""
    found = {
        "assignments": as_texts(options.get("assignment_event")),
        "impressions": as_texts(options.get("impression_event")),
        "clicks": as_texts(options.get("click_event")),
        "conversions": as_texts(options.get("event")),
    }
    if len(set(map(label_key, found["conversions"]))) < len(found["conversions"]):
        raise InputError(f"--event names one kind twice: {listed(found['conversions'])}.")
    return {log: names for log, names in found.items() if names}


def _asked(column: Column, options: LogOptions) -> set[str]:
    return values_asked_for(column, filters_of(options.get("where")))


def _names_events(column: Column, values: Collection[str], log: str) -> bool:
    """Tell events from, say, the `click` and `view` that say how an order was credited."""
    if log == "conversions" and is_ledger(column.name, values):
        return True
    kinds = list(kinds_of(values).values())
    telling = {"purchase", "step", "refund"} if log == "conversions" else _OWN.get(log, kinds)
    likely = fold(column.name) in _LIKELY_NAMES or "purchase" in map(fold, values)
    return (likely or 2 * len(kinds) > len(values)) and any(kind in telling for kind in kinds)


def _kind_column(
    table: Table, sample: Sample, log: str, options: LogOptions, wanted: Sequence[str] = ()
) -> Column | None:
    """Find the column by the caller's name for it, by the events that it holds, or by its name."""
    if (chosen := options.get("event_column")) is not None and has(table, chosen):
        return table.require("--event-column", (), chosen)
    few = {c: values for c, values in sample.items() if len(values) <= 50}
    named = [c for n in KIND_NAMES if (c := table.find("--event-column", [n])) in few and c]
    # Where a user came from, and what was bought, may sound like events.
    other = re.compile("source|medium|channel|page|url|referr|product|item|campaign|status|bill")
    others = [c for c in few if not other.search(fold(c.name))]
    holding = [
        c for c in [*named, *others] if {*map(label_key, wanted)} & {*map(label_key, few[c])}
    ]
    telling = [c for c in [*named, *others] if _names_events(c, few[c], log)]
    return next(iter([*holding, *telling, *named]), None)


def _require_kind_column(
    table: Table, sample: Sample, log: str, options: LogOptions, wanted: Sequence[str]
) -> Column:
    return _kind_column(table, sample, log, options, wanted) or table.require(
        "--event-column", [*KIND_NAMES, "type", "name"], options.get("event_column")
    )


def _keeping(table: Table, column: Column, log: str, names: Sequence[str]) -> Condition:
    flag = f"{_flag(log)} {','.join(names)}"
    try:
        [[condition]] = conditions([table], {"where": {column.name: names}})
    except InputError as error:
        cause = str(error).removeprefix(f"--where {column.name}={','.join(names)}")
        raise InputError(flag + cause) from None
    return condition._replace(rule=f"{log}_other_event", flag=flag)


def split_events(
    table: Table, logs: Sequence[str], options: LogOptions
) -> tuple[dict[str, Table], Column]:
    """Take logs from one table. The conversions get every row that no other log does."""
    chosen = chosen_kinds(options)
    wanted = [name for names in chosen.values() for name in names]
    if len(set(map(label_key, wanted))) < len(wanted) and "assignments" not in chosen:
        raise InputError(f"One kind of event is given for two logs: {listed(wanted)}.")
    column = _require_kind_column(table, sample_of(table), "events", options, wanted)
    tests = {x: _keeping(table, column, x, chosen[x]) for x in logs if x != "conversions"}
    rest = [test._replace(sql=f"NOT {test.sql}") for test in tests.values()]
    return {log: kept_rows(table, [tests[log]] if log in tests else rest) for log in logs}, column


def _mixed(log: Log, column: Column, names: Collection[str]) -> InputError:
    shown = sorted({name.strip() for name in names})
    own = _OWN.get(log.name, ("purchase",))
    likely = next((name for name in shown if kind_of(name) in own), shown[0])
    return InputError(
        f"{log.table.name} holds several kinds of event in {quoted(column.name)}: "
        f"{listed(shown)}. Say which are the {log.name}, as {_flag(log.name)} {quoted(likely)}. "
        f"To count several as one, list them: --where {column.name}=A,B. If these are no events, "
        f"give --ignore {quoted(column.name)}."
    )


def with_one_kind(log: Log, options: LogOptions) -> tuple[Log, Column | None]:
    """Keep the chosen kind of a log's rows. Return the column of kinds if none was chosen."""
    sample = {column: log.sample[column] for column in log.free}
    if names := chosen_kinds(options).get(log.name):
        column = _require_kind_column(log.table, sample, log.name, options, names)
        condition = _keeping(log.table, column, log.name, names)
        return replace(log, conditions=[*log.conditions, condition]).using(column), None
    found = _kind_column(log.table, sample, log.name, options)
    return (log, None) if found is None or _asked(found, options) else (log, found)


def kinds_seen(table: Table, log: Log, column: Column) -> list[str]:
    """Return the texts in a column of kinds, unless some are plainly another log's."""
    texts = [text for (text,) in table.distinct([column], MOST_KINDS)]
    kinds = {kind_of(text) for text in texts if not is_null(text)}
    if len(kinds) > 1 and kinds - {None, *_OWN[log.name]}:
        raise _mixed(log, column, [text for text in texts if not is_null(text)])
    return texts


def with_metrics(log: Log, options: LogOptions) -> tuple[Log, Mapping[str, str], list[str]]:
    """Keep the chosen kinds of conversion, and the events that undo one.

    Return SQL for each of UNDOING, and with several kinds for a row's `metric`, from 0. Then the
    metrics' names, where the events tell them.
    """
    names = chosen_kinds(options).get(log.name, [])
    sample = {column: log.sample[column] for column in log.free}
    find = _require_kind_column if names else _kind_column
    if (column := find(log.table, sample, log.name, options, names)) is None:
        return log, {}, []
    texts = [text for (text,) in log.kept.distinct([column], MOST_KINDS)]
    # A refund undoes a purchase, not a visit, and may itself be what is counted.
    kinds = [kind_of(name) for name in names] or [None]
    bought = [kinds.index(kind) for kind in ("purchase", None) if kind in kinds]
    undoers = [kind for kind in UNDOING if bought and kind not in kinds]
    undone = [text for text, kind in kinds_of(texts).items() if kind in undoers]
    tests = {}
    if names:
        chosen = [_keeping(log.table, column, log.name, [name]) for name in names]
        either = " OR ".join([*(one.sql for one in chosen), among(log.table, column, undone)])
        kept = chosen[0]._replace(flag=" ".join(one.flag for one in chosen), sql=f"({either})")
        log = replace(log, conditions=[*log.conditions, kept])
        if len(names) > 1:
            cases = " ".join(f"WHEN {one.sql} THEN {n}" for n, one in enumerate(chosen))
            tests["metric"] = f"CASE {cases} ELSE {bought[0] if bought else 0} END"
    else:
        others = {
            label_key(text): text.strip() or "(empty)" for text in texts if text not in undone
        }
        all_invoices = {*map(fold, others.values())} <= INVOICES
        if len(others) > 1 and not all_invoices and others.keys() - _asked(column, options):
            raise _mixed(log, column, others.values())
        if not others:
            undone = []
        elif _asked(column, options) or all(map(kind_of, others.values())):
            names = [" or ".join(sorted(others.values()))]
    return log.using(column), tests | undoing(log.table, column, undone), names
