"""What each rule touched, from the reduction's rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from clicklift.data.arrays import Bools
from clicklift.data.audit import Audit, AuditLine, Span
from clicklift.data.checks import Check
from clicklift.engines.base import Fetched
from clicklift.parse.headers import quoted
from clicklift.parse.times import DAY, show_time
from clicklift.reduce.attributes import unmatched_line
from clicklift.reduce.logs.codes import CLICK, LOGS, OTHER_ARM, UNREAD, Fate
from clicklift.reduce.logs.identity import id_notes
from clicklift.reduce.logs.log import Log
from clicklift.reduce.logs.results import Results

_USERS_LEFT_OUT = {
    Fate.UNMATCHED: ("unassigned", "shown an ad but never assigned"),
    Fate.OTHER_ARM: ("other_arm", "in no arm that is compared"),
    Fate.BORN_LATE: ("born_late", "cookie born after the start"),
    Fate.UNFINISHED: ("unfinished", "window passes the end"),
}
_USERS_KEPT = {
    "mixed": ("both_arms", "seen in more than one arm"),
    "shown_early": ("shown_before_assignment", "shown the ad before assignment"),
    "moved": ("entry_moved", "entered later, as --where dropped their first row"),
}
_EVENT_FATES = {
    Fate.NO_ID: "with no user id",
    Fate.UNMATCHED: "of users not in the test",
    Fate.USER_LEFT_OUT: "of users left out",
    Fate.CANCELLED: "cancelled, failed or for tests",
    Fate.REPEATED: "repeating an order",
    Fate.ORDER_OF_ANOTHER: "with another user's order id",
    Fate.BEFORE_ENTRY: "before entry",
    Fate.ON_ENTRY_DAY: "between entry and the window",
    Fate.AFTER_WINDOW: "after the window",
    Fate.ITEM: "that are an order's further items",
    Fate.REFUND: "that are refunds",
}
# One id with this many orders, this share of them all and this many times the other buyers' mean.
_CROWD_ORDERS, _CROWD_SHARE, _CROWD_RATIO = 10, 0.1, 10


def _by_arm(rows: Fetched, chosen: Bools) -> tuple[int, int, int]:
    arm, count = rows["arm"][chosen], rows["n"][chosen]
    control, no_arm = (
        int(count[arm == 0].sum()),
        int(count[np.isin(arm, (OTHER_ARM, UNREAD))].sum()),
    )
    return control, int(count.sum()) - control - no_arm, no_arm


def _user_lines(results: Results) -> Iterator[AuditLine]:
    users = results.users
    for number, condition in enumerate(results.plan.entry.conditions, 1):
        yield condition.line("users", *_by_arm(users, users["fate"] == Fate.DROPPED + number))
    # A filter drops a unit's members one by one, so the other rules count members too.
    members = users | {"n": users["n"] + users["others"]}
    for fate, (rule, description) in _USERS_LEFT_OUT.items():
        sums = _by_arm(members, users["fate"] == fate)
        sums = (0, 0, sum(sums)) if fate is Fate.UNMATCHED else sums
        yield AuditLine(rule, f"Left out: {description}", "users", *sums)
    for flag, (rule, description) in _USERS_KEPT.items():
        sums = _by_arm(users, results.kept & (users[flag] > 0))
        yield AuditLine(rule, f"Kept: {description}", "users", *sums)
    if unit := results.plan.entry.unit:
        sums = _by_arm(users | {"n": users["others"]}, results.kept)
        description = f"Counted with another member of their {unit.name}"
        yield AuditLine("joined_to_unit", description, "users", *sums)
    yield unmatched_line(*_by_arm(users, results.kept & (users["unlisted"] > 0))[:2])


def _event_lines(results: Results, log: Log) -> Iterator[AuditLine]:
    events, name = results.events, log.name
    fates, own = events["fate"], events["log"] == LOGS.index(name)

    def line(rule: str, description: str, chosen: Bools) -> AuditLine:
        sums = _by_arm(events, own & chosen)
        return AuditLine(rule, f"{name.capitalize()} {description}", "events", *sums)

    rest = results.other_metrics
    others = _by_arm(rest, rest["log"] == LOGS.index(name))
    aside = 0, 0, sum(rows for _, rows in log.set_aside)
    read = map(sum, zip(_by_arm(events, own), others, aside, strict=True))
    yield AuditLine(f"{name}_read", f"{name.capitalize()} read", "events", *read)
    yield AuditLine(f"{name}_dropped", "Events of the other metrics", "events", *others)
    dropped = [(condition, (0, 0, rows)) for condition, rows in log.set_aside]
    for number, condition in enumerate(log.conditions, 1):
        dropped.append((condition, _by_arm(events, own & (fates == Fate.DROPPED + number))))
    for condition, sums in dropped:
        # The condition words its own line, since its values may be people.
        words = condition.line("events", *sums).description
        yield AuditLine(f"{name}_dropped", f"{name.capitalize()} l{words[1:]}", "events", *sums)
    for fate, description in _EVENT_FATES.items():
        yield line(f"{name}_{fate.name.lower()}", description, fates == fate)
    if name in LOGS[CLICK:]:
        yield line(f"{name}_counted", "in a window", fates <= Fate.NO_VALUE)
    if results.valued:
        yield line("no_value", "in a window, with no value", fates == Fate.NO_VALUE)


def _crowd_lines(results: Results) -> Iterator[AuditLine]:
    """Count the orders of an id that has too many for one person."""
    outcomes = results.outcomes
    orders, buyers = outcomes["orders_0"].sum(), outcomes["converters_0"].sum()
    if results.plan.entry.unit or buyers < 2:
        return
    row = np.argmax(outcomes["most_orders"])
    most = int(outcomes["most_orders"][row])
    usual = (orders - most) / (buyers - 1)
    if most >= max(_CROWD_ORDERS, _CROWD_SHARE * orders, _CROWD_RATIO * usual):
        rule = "busiest_id_in_both_arms" if outcomes["mixed"][row] else "busiest_id"
        sums = (0, most) if outcomes["arm"][row] else (most, 0)
        yield AuditLine(rule, "Conversions of the id that has most", "events", *sums)


def _spans(results: Results) -> Iterator[Span]:
    rules, users, events = results.rules, results.users, results.events
    closes = rules.end or results.data_end
    if rules.window:
        last_day = int(users["entry_day"][results.kept].max())
        closes = min(closes, (last_day + 1) * DAY + rules.window)
    opens = int(users["first_time"][results.kept].min())
    yield Span("windows", show_time(opens), show_time(closes))
    for log in ("clicks", "conversions"):
        own = (events["log"] == LOGS.index(log)) & (events["first_time"] > 0)
        if own.any():
            first, last = events["first_time"][own], events["last_time"][own]
            yield Span(log, show_time(int(first.min())), show_time(int(last.max())))


def _time_notes(results: Results) -> Iterator[str]:
    rules, logs, entry = results.rules, results.reading.logs, results.plan.entry
    if rules.open_ended:
        yield f"The data was taken to end at its latest event, {show_time(results.data_end)}."
    if rules.stray_end and rules.end:
        yield (
            f"The data was taken to end at {show_time(rules.end)}. A few rows are dated far later, "
            f"up to {show_time(results.data_end)}, and do not count. --end sets another end."
        )
    if rules.first_entry:
        yield (
            "A few users' first rows are dated far before the rest. They were taken to enter when "
            f"the test began, {show_time(rules.first_entry)}. --start sets another start."
        )
    if results.reading.whole_days:
        dated = entry.name if logs[entry.name].dates else "conversions"
        yield (
            f"The {dated} have no time of day. In both arms, each window opens at the start of the "
            "day of entry: what came before the ad cancels, though it makes the lift look smaller."
        )
    if "clicks" in logs and logs["clicks"].dates:
        yield "The clicks have dates with no time of day. Those on the day of entry count."
    if entry.time is None:
        yield "The assignments have no times, so everyone enters at the start."
    if entry.birth is not None and rules.start is None:
        yield f"{quoted(entry.birth.name)} was not used: that needs --start."


def _notes(results: Results) -> Iterator[str]:
    plan = results.plan
    yield from _time_notes(results)
    for log in plan.logs.values():
        yield from id_notes(log, bool(results.events["doubtful"].any()))
    for name, rows in results.reading.logs.items():
        if rows.skipped:
            yield f"The {name} {' or '.join(rows.skipped)} could not count, and were not read."
    yield from plan.notes
    if "spend" in results.reading.costs and (
        spend := results.users["spend"].sum() + results.shown["spend"].sum()
    ):
        cost = plan.logs["impressions"].cost
        assert cost is not None
        yield (
            f"{quoted(cost.name)} was taken for what each impression cost, {spend:,.2f} in all. "
            "If it is a price for a thousand, or in millionths, give the true total with --spend."
        )
    if not results.reading.banded:
        yield "There are too many groups to cap revenue, or to adjust for behaviour before entry."
    if results.no_values and (value := plan.orders.log.value):
        yield f"Revenue was not used: {quoted(value.name)} is empty for every conversion."


def audit_of(results: Results, sql: str, findings: Sequence[Check]) -> Audit:
    plan, lines = results.plan, list(_user_lines(results))
    for log in plan.logs.values():
        lines += _event_lines(results, log)
    return Audit(
        lines=tuple(line for line in [*lines, *_crowd_lines(results)] if line.total),
        notes=tuple(_notes(results)),
        logs=tuple(plan.logs),
        spans=tuple(_spans(results)),
        unused_columns=plan.unused_columns,
        findings=(*plan.orders.findings, *findings),
        sql=sql,
    )
