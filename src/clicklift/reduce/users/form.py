"""Which of a table's columns is which."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from clicklift.data.cells import MAX_CELLS
from clicklift.data.options import DateOrder
from clicklift.data.spreadsheet import restore
from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse.headers import fold, quoted
from clicklift.parse.layout import IsHeader
from clicklift.parse.times import parse_order
from clicklift.reduce.arms import MOST_LABELS, as_texts, label_key
from clicklift.reduce.days import as_day
from clicklift.reduce.filters import (
    Condition,
    conditions,
    experiment_column,
    first_named,
    ignored,
    kept_rows,
    require_ignored,
)
from clicklift.reduce.names import (
    BARE_COUNT,
    CONVERSION_COUNTS,
    CONVERTER_COUNTS,
    USUAL,
    has_id,
)
from clicklift.reduce.segments import (
    DERIVED,
    SAVED_OPTIONS,
    after_treatment,
    segment_columns,
    segment_values,
    strata_columns,
)
from clicklift.reduce.users.measures import Measures, find_measures
from clicklift.reduce.users.purchases import purchase_columns
from clicklift.reduce.users.query import DAYS
from clicklift.reduce.users.saved import saved_option
from clicklift.sources.ids import ID_NAMES
from clicklift.sources.tables import Table, has_columns

_PERHAPS_COUNT = re.compile(r"size|len|freq|total|0|f0|col\d+")
# One device, or one client of an agency, may be shared by many users.
_OWN_IDS = (*(name for name in ID_NAMES if name not in ("device_id", "client_id")), "id")
_FEWEST_GROUPS = 4
_WEIGHT = re.compile(r"weight|sampl(e|ing)(weight|rate|fraction|prob(ability)?)")
_MOST_WEIGHTS = 5  # with more values, a bare `weight` is a body's or a parcel's
_ORDERS_ELSEWHERE = (
    "If the orders are in another file, give that as --conversions, and this as --assignments."
)


@dataclass(frozen=True, kw_only=True)
class Form:
    """A table's columns by their part in the one table form, and how to read their labels."""

    columns: Mapping[str, Column]  # with no `converted`, those who have revenue converted
    measures: Measures
    segments: Mapping[str, Column | None]
    strata: Mapping[str, Column]
    # Not part of the counts, but grouped by so that the one pass shows what they hold.
    watched: Mapping[str, Column]
    conditions: Sequence[Condition]
    unused: Sequence[Column]
    id: Column | None
    unit: Column | None
    control_arm: str | None
    treatment_arms: Sequence[str]
    date_order: DateOrder | None
    revenue_named: bool
    protected: bool  # whether names were made safe for a spreadsheet
    notes: Sequence[str]


def header_test(chosen: Mapping[str, Any]) -> IsHeader:
    revenue = as_texts(chosen.get("revenue")) or USUAL["revenue"]
    counts = *CONVERTER_COUNTS, *CONVERSION_COUNTS
    outcomes = as_texts(chosen.get("converted")) or [*USUAL["converted"], *counts, *revenue]
    return has_columns(as_texts(chosen.get("arm")) or USUAL["arm"], outcomes)


def _parts(table: Table, chosen: Mapping[str, Any]) -> dict[str, Column]:
    found: dict[str, Column] = {}
    first, *further = as_texts(chosen.get("converted")) or [""]
    chosen = {**chosen, "converted": first or None}
    taken = {fold(chosen[part]) for part in USUAL if chosen.get(part)}
    taken |= set(map(fold, further)) - set(map(fold, USUAL["clicked"] + USUAL["exposed"]))
    for part, usual in USUAL.items():
        names = [name for name in usual if fold(name) not in taken] or [part]
        if part == "revenue_squared" and (revenue := chosen.get("revenue")):
            names = [f"{revenue}_squared"]
        if part == "impressions" and table.find(part, ["impressions_in_window"]) is None:
            continue  # alone, it is a user's own count
        look = table.require if part == "arm" else table.find
        column = look(f"--{part}", names, chosen.get(part))
        # Exposure may stand in for a click, but an outcome is never the arm.
        if column is not None and (column not in found.values() or chosen.get(part)):
            found[part] = column
    for part in ("converted", "clicked", "users"):
        if found.get(part) == found["arm"]:
            raise InputError(f"--arm and --{part} both name {quoted(found['arm'].name)}.")
    return found


def chosen_id(table: Table, chosen: Mapping[str, Any]) -> Column | None:
    """Return the first column that --user-id names. The others may be the attributes'."""
    names = as_texts(chosen.get("user_id"))
    own = first_named(table, names)
    if not own and (not names or chosen.get("attributes") is not None):
        return None
    return table.require("--user-id", (), own or names[0])


def refuse_unnamed_count(table: Table, form: Form, *, all_differ: bool) -> None:
    """Rows that all differ and end in a whole number come from a GROUP BY, and are not users."""
    *others, last = table.columns
    used = {column.sql for column in table.columns} - {column.sql for column in form.unused}
    if "users" in form.columns or last.sql in used or form.id or form.unit or has_id(table):
        return
    if not all_differ and _PERHAPS_COUNT.fullmatch(fold(last.name)):
        alike = f"GROUP BY {', '.join(column.sql for column in others)} HAVING count(*) > 1 LIMIT 1"
        all_differ = not table.engine.rows(f"SELECT count(*) AS n FROM {table.head().sql} {alike}")
    if not all_differ:
        return
    found = table.glance().distinct([last], MAX_CELLS)
    texts = {text.strip() for (text,) in found}
    counted = all(re.fullmatch(r"[1-9][\d,]*(\.0+)?", text) for text in texts)
    if counted and len(texts) > 1 and sum(found.values()) >= _FEWEST_GROUPS:
        raise InputError(
            f"{table.name} has one row for each combination of its values, so "
            f"{quoted(last.name)} seems to count their users. If so, name it with --users. If "
            "each row is one user, add a 'user_id' column."
        )


def _take_count(table: Table, columns: dict[str, Column], unused: Sequence[Column]) -> list[str]:
    counts = [c.name for c in unused if BARE_COUNT.fullmatch(fold(c.name))]
    if "users" in columns or not counts:
        return []
    columns["users"] = table.require("--users", counts)
    return [f"Each row stands for as many users as its {quoted(counts[0])} says."]


def _refuse_weights(table: Table, unused: Sequence[Column]) -> None:
    """A sample that kept every converter, and only some of the rest, has other rates."""
    for column in (c for c in unused if _WEIGHT.fullmatch(fold(c.name))):
        weights = len(table.glance().distinct([column], _MOST_WEIGHTS))
        if weights > 1 and (weights <= _MOST_WEIGHTS or fold(column.name) != "weight"):
            raise InputError(
                f"{table.name}: {quoted(column.name)} suggests that users were sampled unevenly, "
                "which would change the rates. Give every user. If it counts each row's users, "
                f"name it with --users. Otherwise give --ignore {quoted(column.name)}."
            )


def _outcome_notes(
    table: Table, columns: Mapping[str, Column], unused: Sequence[Column]
) -> Iterator[str]:
    if "converted" not in columns:
        if "revenue" not in columns or "users" in columns:  # a sum hides how many paid
            try:
                table.require("--converted", USUAL["converted"])
            except InputError as error:
                raise InputError(f"{error} {_ORDERS_ELSEWHERE}") from None
        yield f"Users count as converters if their {quoted(columns['revenue'].name)} is over 0."
    if "clicked" not in columns and (clicks := [c for c in unused if fold(c.name) == "clicks"]):
        yield f"{quoted(clicks[0].name)} was not used. --clicked names a yes/no column."


def find_form(table: Table, chosen: Mapping[str, Any], traits: Sequence[Column] = ()) -> Form:
    """Find every column. Those of `traits` can be a covariate, or else are unused."""
    control_arm = next(iter(as_texts(chosen.get("control_arm"))), None)
    by, treatment_arms = as_texts(chosen.get("by")), as_texts(chosen.get("treatment_arm"))
    saved_by, saved_control = saved_option(table, "by"), saved_option(table, "control_arm")
    saved_names = next(csv.reader([saved_by])) if saved_by else []
    saved_strata = next(csv.reader([saved_option(table, "strata_by") or ""]))
    protected = bool(table.untyped and (saved_by or saved_control or saved_strata))
    if protected:
        table = replace(table, columns=[c._replace(name=restore(c.name)) for c in table.columns])
    segment_names = {fold(name) for name in saved_names + saved_strata} - set(DERIVED)
    require_ignored(replace(table, columns=[*table.columns, *traits]), chosen)
    free = [c for c in table.columns if not (fold(c.name) in segment_names or ignored(c, chosen))]
    rest = replace(table, columns=free)
    columns = _parts(rest, chosen)
    segments = segment_columns(table, by or saved_names, columns.values())
    strata_names = [*saved_strata, *as_texts(chosen.get("strata"))]
    strata = strata_columns(table, strata_names, columns.values())
    used = {column.name for column in columns.values()} | {*segments, *strata}
    unused = [c for c in rest.columns if c.name not in used]
    usual_ids = (c for name in _OWN_IDS for c in unused if fold(c.name) == fold(name))
    user = chosen_id(table, chosen) or next(usual_ids, None)
    notes = [] if user or has_id(rest) else _take_count(rest, columns, unused)
    notes += _outcome_notes(rest, columns, unused)
    heeded = [column for column in traits if not ignored(column, chosen)]
    measures = find_measures(table, columns, unused, heeded, chosen)
    for part, column in measures.columns.items():
        if part != "covariate" and column.name in {*segments, *strata}:
            raise after_treatment(column.name)
    unused = [column for column in unused if column not in measures.columns.values()]
    _refuse_weights(table, [c for c in unused if c != columns.get("users")])
    if named := [column for column in segments.values() if column]:
        segment_values(table.head(), named)
    if strata:
        segment_values(table.head(), list(strata.values()), "--strata")
    if saved_control and control_arm is None and not treatment_arms:
        # The arms were checked when the table was saved, however alike their names are.
        labels = [text for (text,) in table.distinct([columns["arm"]], MOST_LABELS)]
        labels = [restore(text.strip()) if protected else text for text in labels if text.strip()]
        treatment_arms = [text for text in labels if label_key(text) != label_key(saved_control)]
    unit = table.require("--unit", (), chosen["unit"]) if chosen.get("unit") else None
    if unit in columns.values():
        raise InputError(f"--unit {quoted(chosen['unit'])} must name a household, a store or such.")
    [tests] = conditions([table], chosen)
    watched = (
        {"experiment": experiment_column(rest, chosen)} if chosen.get("experiment") is None else {}
    )
    kept = kept_rows(table, tests)
    bought = purchase_columns(
        kept, [c for c in unused if c != user], columns.get("revenue"), grouped="users" in columns
    )
    watched |= bought.watched
    columns |= {"revenue": bought.revenue} if bought.revenue else {}
    used |= {column.name for column in bought.used}
    used |= {c.name for c in (user, unit, columns.get("users"), *measures.columns.values()) if c}
    used |= {
        c.name
        for c in table.columns
        if "users" in columns and fold(c.name) in map(fold, SAVED_OPTIONS)
    }
    return Form(
        columns={part: as_day(table, c) if part in DAYS else c for part, c in columns.items()},
        watched={part: column for part, column in watched.items() if column},
        conditions=tests,
        unused=[column for column in (*table.columns, *traits) if column.name not in used],
        measures=measures,
        unit=unit,
        segments=segments,
        strata=strata,
        id=user,
        control_arm=saved_control if control_arm is None else control_arm,
        treatment_arms=treatment_arms,
        date_order=parse_order(chosen.get("date_order")),
        revenue_named=chosen.get("revenue") is not None,
        protected=protected,
        notes=[*notes, *bought.notes],
    )
