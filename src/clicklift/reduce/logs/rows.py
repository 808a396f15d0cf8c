"""Each log as canonical rows: ids, small integer codes and epoch microseconds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from clicklift.data.cells import MAX_ARMS, MAX_SEGMENTS
from clicklift.engines.columns import Column, Kind
from clicklift.errors import InputError
from clicklift.parse import times
from clicklift.parse.headers import listed
from clicklift.reduce.arms import MOST_LABELS, Arms, MissingArm, choose_arms, usual_role
from clicklift.reduce.covariates import covariate_amount
from clicklift.reduce.filters import experiment_column, first_failed, require_one_experiment
from clicklift.reduce.logs.codes import ANY_TREATMENT, CLICK, LOGS, OTHER_ARM, UNREAD, flag
from clicklift.reduce.logs.columns import ASK_FOR_ASSIGNMENTS
from clicklift.reduce.logs.kinds import MOST_KINDS, kinds_seen
from clicklift.reduce.logs.log import Log
from clicklift.reduce.logs.orders import Orders
from clicklift.reduce.logs.plan import Plan
from clicklift.reduce.logs.pruning import pruned
from clicklift.reduce.logs.rules import Reading, Rows, Rules, Suspect
from clicklift.reduce.samples import among
from clicklift.reduce.segments import segment_name, segment_values, too_many
from clicklift.reduce.survey.rows import no_unit
from clicklift.sources.amounts import amount
from clicklift.sources.ids import IdType, ids, refuse_rounded
from clicklift.sources.instants import Clock, Instants, instants, plausible
from clicklift.sources.tables import Table

_ENOUGH_MIDNIGHTS = 20
_SEEN_OFTEN = 10
_PRIME = 1_000_000_007
_A_NUMBER = "Give a number."


def _instants(log: Log, column: Column, clock: Clock, thorough: bool) -> tuple[Instants, Suspect]:
    found = log.kept.settle(partial(instants, column=column, clock=clock), thorough=thorough)
    unreadable = f"NOT coalesce({plausible(f'({found.sql})')}, false)"
    return found, Suspect(column, unreadable, times.TIME_FIX)


def _ids(log: Log, thorough: bool) -> tuple[str, IdType]:
    if log.id.is_uuid and log.id.kind is Kind.OTHER:
        return log.id.sql, IdType.UUID
    found = ids(log.kept, log.id, trim=thorough)
    return found.sql, IdType.NUMBER if found.numeric else IdType.TEXT


def _plain_rows(log: Log, rules: Rules, thorough: bool) -> Rows:
    user, id_type = _ids(log, thorough)
    time, suspects = Instants(f"CAST({rules.start} AS BIGINT)", False), []
    if log.time is not None:
        time, suspect = _instants(log, log.time, rules.clock, thorough)
        suspects.append(suspect)
    return Rows(
        log=log,
        source=log.table.sql,
        id=user,
        id_type=id_type,
        time=time.sql,
        dates=time.dates,
        columns={"dropped": first_failed(log.conditions)} if log.conditions else {},
        suspects=suspects,
    )


def _labels(table: Table, column: Column) -> list[str]:
    return [text for (text,) in table.distinct([column], MOST_LABELS)]


def _arms(table: Table, column: Column, log: str, rules: Rules) -> tuple[Arms, dict[str, int]]:
    labels = _labels(table, column)
    if not labels:
        raise InputError(f"{table.name} has a header but no rows.")
    try:
        arms = choose_arms(
            labels,
            column=column.name,
            source=table.name,
            refuse=partial(table.refusal, column),
            control_arm=rules.control_arm,
            treatment_arms=rules.treatment_arms,
        )
    except MissingArm as error:
        raise InputError(f"{error} {ASK_FOR_ASSIGNMENTS}") from None
    codes = {label: arms.code(label) for label in labels}
    # `assign` leaves the arm empty for users who are not enrolled.
    other = OTHER_ARM if arms.picked or log == "assignments" else UNREAD
    return arms, {label: other if code is None else code for label, code in codes.items()}


def _shown_codes(table: Table, column: Column, arms: Arms) -> dict[str, int]:
    """Beside assignments, an impression's label says only which ad it was."""
    codes = {}
    for label in _labels(table, column):
        usual = {"control": 0, "treatment": ANY_TREATMENT}.get(usual_role(label, column.name) or "")
        unknown = OTHER_ARM if arms.picked else None
        options = (arms.code(label), usual, unknown if label.strip() else ANY_TREATMENT)
        code = next((code for code in options if code is not None), None)
        if code is None:
            raise table.refusal(column, label, f"The assignments' arms are {listed(arms.names)}.")
        codes[label] = code
    return codes


def _with_arm(rows: Rows, column: Column, codes: dict[str, int]) -> Rows:
    engine = rows.log.table.engine
    known = {text: code for text, code in codes.items() if code != UNREAD}
    if column.kind is Kind.TEXT:
        value = f"coalesce({column.sql}, '')" if "" in known else column.sql
        arm = engine.lookup(value, known, UNREAD)
    else:  # comparing in the column's own type saves turning every row into text
        own = [f"WHEN {engine.equals(column, text)} THEN {code}" for text, code in known.items()]
        arm = f"CASE {' '.join(own)} ELSE {UNREAD} END" if own else str(UNREAD)
    suspect = Suspect(column, f"{arm} = {UNREAD}", "Every row needs an arm.")
    return replace(rows, columns={**rows.columns, "arm": arm}, suspects=[*rows.suspects, suspect])


def _with_read(rows: Rows, name: str, value: str, suspect: Suspect) -> Rows:
    """Add a column to a large log. A row in which it cannot be read gets no arm."""
    arm = f"CASE WHEN {suspect.condition} THEN {UNREAD} ELSE {rows.columns['arm']} END"
    columns = {**rows.columns, "arm": arm, name: value}
    return replace(rows, columns=columns, suspects=[*rows.suspects, suspect])


def _with_birth(rows: Rows, column: Column, rules: Rules, thorough: bool) -> Rows:
    born, suspect = _instants(rows.log, column, rules.clock, thorough)
    unreadable = f"{suspect.condition} AND coalesce(trim({column.text}), '') <> ''"
    return _with_read(rows, "born", born.sql, suspect._replace(condition=unreadable))


def _with_segments(
    rows: Rows, columns: Sequence[Column], thorough: bool
) -> tuple[Rows, list[tuple[str, ...]]]:
    table, literal = rows.log.kept, rows.log.table.engine.literal
    values = segment_values(table.head(), columns)
    # Rare values in the first rows promise more of them, and a lone one a sorted file.
    if thorough or len(values) < 2 or min(values.values()) < _SEEN_OFTEN:
        values = segment_values(table, columns)
    names = sorted({tuple(map(segment_name, texts)) for texts in values})
    if len(names) > MAX_SEGMENTS:
        raise too_many([column.name for column in columns], table.name, f"{len(names):,}")
    codes = {name: code for code, name in enumerate(names)}
    listing = ", ".join(
        f"({', '.join(map(literal, texts))}, {codes[tuple(map(segment_name, texts))]})"
        for texts in values
    )
    keys = [f"v{position}" for position in range(len(columns))]
    match = " AND ".join(
        f"coalesce({c.text}, '') = {k}" for c, k in zip(columns, keys, strict=True)
    )
    source = f"{rows.source} LEFT JOIN (VALUES {listing}) known({', '.join(keys)}, code) ON {match}"
    return replace(rows, source=source, columns={**rows.columns, "segment": "code"}), names


def _with_known(rows: Rows, column: Column, seen: Sequence[str]) -> Rows:
    """A value that the first rows lack calls for a look at them all."""
    if len(seen) > MOST_KINDS:
        return rows
    known = among(rows.log.table, column, seen)
    arm = f"CASE WHEN {known} THEN {rows.columns['arm']} ELSE {UNREAD} END"
    return replace(rows, columns={**rows.columns, "arm": arm})


def _values_seen(plan: Plan, thorough: bool) -> Iterator[tuple[str, Column, list[str]]]:
    """Refuse a log of several tests or kinds of event. Yield what only its first rows showed."""
    for name, log in plan.logs.items():
        whole = thorough or name == "clicks"
        table, seen = log.kept if whole else log.kept.head(), {}
        if column := plan.kinds.get(name):
            seen[column] = kinds_seen(table, log, column)
        column = experiment_column(log.table, plan.options)
        if name in LOGS[:CLICK] and column and column in log.unused:
            pairs = table.distinct([column, log.arm or column], MOST_KINDS * MAX_ARMS)
            seen[column] = list({test for test, _ in pairs})
            # Impressions with no arm cannot show that each test has two.
            either = [(test, arm) for test in seen[column] if test for arm in "ab"]
            require_one_experiment(table, column, pairs if log.arm else either, plan.options)
        yield from ((name, column, texts) for column, texts in seen.items() if not whole)


def _with_user_columns(rows: Rows, thorough: bool) -> Rows:
    log, columns = rows.log, dict(rows.columns)
    if log.unit is not None:
        text = ids(log.kept, log.unit, trim=thorough).text
        columns["unit"] = f"CASE WHEN NOT {no_unit(log.unit)} THEN {text} END"
    if log.no_attributes is not None:
        columns["no_attributes"] = flag(log.no_attributes)
    if steady := log.steady:
        columns["stamp"] = " + ".join(
            f"{place} * CAST(hash(coalesce({column.text}, '')) % {_PRIME} AS BIGINT)"
            for place, column in enumerate(steady, 1)
        )
    rows = replace(rows, columns=columns)
    if log.covariate is None:
        return rows
    known = log.kept.settle(partial(covariate_amount, column=log.covariate), thorough=thorough)
    return _with_read(rows, "x", known.value, Suspect(log.covariate, known.unreadable, _A_NUMBER))


def _with_cost(rows: Rows, column: Column, thorough: bool) -> Rows:
    cost = rows.log.kept.settle(partial(amount, column=column), thorough=thorough)
    return _with_read(rows, "cost", cost.value, Suspect(column, cost.unreadable, _A_NUMBER))


def _with_orders(rows: Rows, orders: Orders, thorough: bool) -> Rows:
    if thorough and rows.log.order_id:
        refuse_rounded(rows.log.kept, rows.log.order_id)
    suspects = [Suspect(column, test, _A_NUMBER) for column, test in orders.unreadable.items()]
    columns = {**rows.columns, **orders.columns}
    return replace(rows, columns=columns, suspects=[*rows.suspects, *suspects])


def _with_midnights_as_dates(rows: Rows, clock: Clock) -> Rows:
    """Many tools turn a date into a time at midnight, in UTC or in their own zone."""
    engine, day = rows.log.table.engine, times.DAY
    if rows.dates:
        return rows
    metric = rows.columns.get("metric", 0)
    own = f"SELECT {rows.time} AS t FROM {rows.log.kept.sql} WHERE {metric} = 0"
    timed = f"SELECT t FROM ({own}) AS own WHERE {plausible('t')}"
    for source in (f"{timed} LIMIT {_ENOUGH_MIDNIGHTS}", timed):  # the first few mostly settle it
        [(count, universal, local)] = engine.rows(
            f"SELECT count(*) AS n, count(nullif(t % {day}, 0)) AS universal, "
            f"count(nullif({clock.local(engine, 't')} % {day}, 0)) AS zoned "
            f"FROM ({source}) AS times"
        )
        if count < _ENOUGH_MIDNIGHTS or (universal and local):
            return rows
    time = clock.instant(engine, rows.time) if local else rows.time
    if local and "metric" in rows.columns:  # the other events may have times of day
        time = f"CASE WHEN ({rows.time}) % {day} = 0 THEN {time} ELSE {rows.time} END"
    return replace(rows, dates=True, time=time)


def plan_reading(plan: Plan, rules: Rules, thorough: bool) -> Reading:
    """Decide how to read every column."""
    found = {name: _plain_rows(log, rules, thorough) for name, log in plan.logs.items()}
    entry = plan.entry
    assert entry.arm is not None
    if entry.conditions and not entry.kept.head().distinct([entry.arm], 0):
        flags = " and ".join(condition.flag for condition in entry.conditions)
        raise InputError(f"No row of {entry.table.name} is left after {flags}.")
    seen = list(_values_seen(plan, thorough))
    choose = partial(_arms, column=entry.arm, log=entry.name, rules=rules)
    arms, codes = entry.kept.settle(choose, thorough=thorough)
    rows = _with_user_columns(_with_arm(found[entry.name], entry.arm, codes), thorough)
    if entry.birth is not None and rules.start is not None:
        rows = _with_birth(rows, entry.birth, rules, thorough)
    traits = plan.traits
    found[entry.name], names = _with_segments(rows, traits, thorough) if traits else (rows, [])
    if (shown := plan.logs.get("impressions", entry)) is not entry:
        rows = found["impressions"]
        found["impressions"] = replace(rows, columns={**rows.columns, "arm": str(ANY_TREATMENT)})
        if shown.arm is not None:
            choose_shown = partial(_shown_codes, column=shown.arm, arms=arms)
            shown_codes = shown.kept.settle(choose_shown, thorough=thorough)
            found["impressions"] = _with_arm(rows, shown.arm, shown_codes)
    if shown.cost is not None:
        found["impressions"] = _with_cost(found["impressions"], shown.cost, thorough)
    for name, column, texts in seen:
        found[name] = _with_known(found[name], column, texts)
    orders = _with_orders(found["conversions"], plan.orders, thorough)
    found["conversions"] = _with_midnights_as_dates(orders, rules.clock)
    found = {name: pruned(rows, rules, is_entry=name == entry.name) for name, rows in found.items()}
    return Reading(found, arms, names, thorough, plan.orders, rules.for_spend)
