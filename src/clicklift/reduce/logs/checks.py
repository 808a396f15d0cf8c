"""The health checks on what reading logs found."""

import datetime as dt
import math
from collections.abc import Iterator

from clicklift.data.audit import Audit
from clicklift.data.checks import Check, Status
from clicklift.data.counts import Counts
from clicklift.reduce.checks import (
    MOST_IN_BOTH_ARMS,
    missing_values,
    same_share_p_value,
    share_of,
    status_of,
    worst_of,
)

_FEW_EVENTS = 10  # fewer than this can all be strays
_FAR_OFF = dt.timedelta(days=14)
_FEWEST_UNMATCHED = 3


def _both_arms(audit: Audit, counts: Counts) -> Check:
    mixed, users = audit.total("both_arms"), counts.totals.users
    status = status_of(mixed / users, warn=MOST_IN_BOTH_ARMS / 10, fail=MOST_IN_BOTH_ARMS)
    message = f"{share_of(mixed, users, 'users')} were seen in more than one arm."
    if mixed:
        arm = "assigned" if "assignments" in audit.logs else "first"
        message += f" They stay in their {arm} arm, which pulls the effect toward zero."
    if status == "fail":
        message += " Above 1% the arms are mixed: check how users were split, and the ids."
    return Check("both_arms", status, message)


def _attributed_feed(counts: Counts) -> Check:
    """A platform's feed holds only the conversions that it credits to its ads."""
    share = counts.treatment_users / counts.totals.users
    expected = counts.treatment_converters * (1 - share) / share
    # The chance of so empty a control if the ad did nothing. Mixed-up ids may leave it a few.
    chance = share**counts.treatment_converters
    status: Status = "pass"
    if counts.control_converters <= 0.02 * expected:
        status = "fail" if chance < 0.001 else "warn" if chance < 0.05 else "pass"
    if status == "pass":
        return Check("attributed_feed", status, "The conversions do not look attributed.")
    return Check(
        "attributed_feed",
        status,
        f"The control has {counts.control_converters:,} converters against "
        f"{counts.treatment_converters:,} treated ones. The conversions were probably attributed "
        "by the ad platform, which sees none in the control. Use your own full feed of orders.",
    )


def _rows(audit: Audit, log: str) -> int:
    return audit.total(f"{log}_read") - audit.total(f"{log}_dropped")


def _strays(audit: Audit, counts: Counts) -> dict[str, tuple[int, int]]:
    """Return, for each log, how many match no user in the test, and out of how many."""
    found = {}
    for log in ("clicks", "conversions"):
        rows, nameless = _rows(audit, log), audit.total(f"{log}_no_id")
        strays = audit.total(f"{log}_unmatched")
        found[log] = (rows, rows) if nameless == rows else (strays, rows - nameless)
    if counts.cells.exposed is not None:
        strays, exposed = audit.total("unassigned"), counts.cells.users[counts.cells.exposed].sum()
        found["users shown an ad"] = strays, strays + int(exposed)
    return found


def _unmatched_ids(audit: Audit, counts: Counts) -> Check:
    statuses: list[Status] = []
    parts = []
    for log, (strays, rows) in _strays(audit, counts).items():
        if not strays:
            continue
        # A log may cover more than the test, and a shop's mostly does. That does no harm, so only
        # one that next to no user is in shows that the ids differ.
        warn, fail = (0.9, 0.9999) if log == "conversions" else (0.1, 0.99)
        fail = fail if rows >= _FEWEST_UNMATCHED else math.inf
        statuses.append(status_of(strays / rows, warn=warn, fail=fail))
        parts.append(share_of(strays, rows, log))
    if not parts:
        return Check("unmatched_ids", "pass", "Every id in the logs belongs to a user in the test.")
    worst = worst_of(statuses)
    fix = " Check that all logs use the same kind of id, spelled alike (--user-id)."
    if worst == "warn":
        fix = f" That is harmless if the logs cover more than the test.{fix}"
    message = f"{' and '.join(parts)} match no user in the test."
    return Check("unmatched_ids", worst, message if worst == "pass" else message + fix)


def _date_problems(audit: Audit) -> Iterator[tuple[Status, str]]:
    spans = {span.name: span.times for span in audit.spans}
    opens, closes = spans["windows"]
    for log in (log for log in ("clicks", "conversions") if log in audit.logs):
        if log not in spans:
            yield "warn", f"The {log} log has no rows."
            continue
        first, last = spans[log]
        ranges = (
            f"The {log} run from {first:%Y-%m-%d} to {last:%Y-%m-%d}, and the users' windows "
            f"from {opens:%Y-%m-%d} to {closes:%Y-%m-%d}."
        )
        # Rare events leave gaps by chance, so a gap must be long against their spacing.
        rows = _rows(audit, log)
        spacing = (last - first) / max(rows - 1, 1)
        gap = max(first - opens, closes - last if log == "conversions" else dt.timedelta())
        if last < opens or first > closes:
            sure = rows >= _FEW_EVENTS or max(opens - last, first - closes) > _FAR_OFF
            yield "fail" if sure else "warn", f"{ranges} They do not overlap: check the export."
        elif gap > max(dt.timedelta(days=2), _FEW_EVENTS * spacing) and first < last:
            yield "warn", f"{ranges} Some may be missing: check the export, or set --end."


def _date_overlap(audit: Audit) -> Check:
    problems = list(_date_problems(audit))
    message = " ".join(text for _, text in problems) or "The logs cover the same dates."
    return Check("date_overlap", worst_of(status for status, _ in problems), message)


def unseen_days(audit: Audit) -> float:
    """Return the share of the test's days that the conversions' log seems to miss."""
    spans = {span.name: span.times for span in audit.spans}
    if "conversions" not in spans or _date_overlap(audit).status != "warn":
        return 0
    (opens, closes), (first, last) = spans["windows"], spans["conversions"]
    seen = (min(last, closes) - max(first, opens)) / max(closes - opens, dt.timedelta(1))
    return 1 - max(seen, 0)


def _order_ids(audit: Audit) -> list[Check]:
    shared = audit.total("conversions_order_of_another")
    if not shared:
        return []
    rows = _rows(audit, "conversions")
    status = status_of(shared / rows, warn=0.01, fail=0.2 if shared >= _FEW_EVENTS else math.inf)
    message = (
        f"{share_of(shared, rows, 'conversions')} repeat another user's order id, and were left "
        "out. If each user's orders are numbered apart, name a unique column with --order-id."
    )
    return [Check("order_ids", status, message)]


def _missing_ids(audit: Audit) -> Iterator[Check]:
    nameless, rows = audit.total("conversions_no_id"), _rows(audit, "conversions")
    if not _FEW_EVENTS <= nameless < rows or nameless / rows <= 0.1:
        return
    yield Check(
        "missing_ids",
        status_of(nameless / rows, warn=0.1, fail=0.8),
        f"{share_of(nameless, rows, 'conversions')} have no user id, and count for neither arm. If "
        "users in the test made them, the extra conversions and all money are too low, perhaps "
        f"{rows / (rows - nameless):.2g} times. If they did not, leave them out with --where, as "
        "'user_id!='.",
    )


def _shared_id(audit: Audit) -> Iterator[Check]:
    mixed = audit.total("busiest_id_in_both_arms")
    if most := mixed or audit.total("busiest_id"):
        yield Check(
            "shared_id",
            "fail" if mixed else "warn",
            f"One id has {share_of(most, audit.total('conversions_counted'), 'conversions')}"
            f"{', and was seen in more than one arm' * bool(mixed)}. If it stands for many people, "
            "such as every guest, leave it out with --where, as 'user_id!=ID'.",
        )


def _moved_entries(audit: Audit, counts: Counts) -> Iterator[Check]:
    """A user enters at the first row that is kept, and the ad may bring such a row about."""
    users = counts.control_users, counts.treatment_users
    for line in (line for line in audit.lines if line.rule == "entry_moved"):
        if same_share_p_value((line.control, line.treatment), users) < 0.001:
            control = share_of(line.control, users[0], "control users")
            treated = share_of(line.treatment, users[1], "treated ones")
            yield Check(
                "entry_balance",
                "fail",
                f"--where dropped the first row of {control} and {treated}, who entered later. "
                "That is more uneven than chance. Filter only on what the ad cannot change.",
            )


def log_checks(audit: Audit, counts: Counts) -> list[Check]:
    return [
        _both_arms(audit, counts),
        _attributed_feed(counts),
        _unmatched_ids(audit, counts),
        _date_overlap(audit),
        *_order_ids(audit),
        *_missing_ids(audit),
        *_shared_id(audit),
        *_moved_entries(audit, counts),
        *missing_values(audit),
    ]
