"""What the health checks on user tables and on logs share."""

import math
from collections.abc import Iterable

from clicklift.data.audit import RULES_OF_TIME, Audit
from clicklift.data.checks import Check, Status
from clicklift.data.counts import Counts

MOST_IN_BOTH_ARMS = 0.01
IMPLAUSIBLE = 0.001  # a sound test fails a check at this p-value once in 1,000 times


def status_of(share: float, *, warn: float, fail: float) -> Status:
    return "fail" if share > fail else "warn" if share > warn else "pass"


def worst_of(statuses: Iterable[Status]) -> Status:
    order: list[Status] = ["pass", "warn", "fail"]
    return max(statuses, key=order.index, default="pass")


def share_of(part: int, whole: int, what: str) -> str:
    return f"{part:,} of {whole:,} {what} ({100 * part / whole:.3g}%)"


def missing_values(audit: Audit) -> list[Check]:
    missing = audit.total("no_value")
    message = (
        f"{missing:,} conversions have no value and add no revenue, so revenue is understated."
    )
    return [Check("missing_values", "warn", message)] if missing else []


def same_share_p_value(parts: tuple[int, int], wholes: tuple[int, int]) -> float:
    """Test whether a part is the same share of both arms, by the likelihood ratio."""
    share, deviance = sum(parts) / sum(wholes), 0.0
    for part, whole in zip(parts, wholes, strict=True):
        for seen, expected in (part, whole * share), (whole - part, whole * (1 - share)):
            deviance += 2 * seen * math.log(seen / expected) if seen else 0
    return math.erfc(math.sqrt(max(deviance, 0) / 2))


def _evenly(name: str, what: str, parts: tuple[int, int], wholes: tuple[int, int]) -> Check:
    control, treated = (
        f"{100 * part / max(whole, 1):.3g}%" for part, whole in zip(parts, wholes, strict=True)
    )
    found = f"{what}: {control} of the control and {treated} of the treated users."
    even = same_share_p_value(parts, wholes) >= IMPLAUSIBLE
    return Check(name, "pass" if even else "fail", found)


def choice_checks(audit: Audit, counts: Counts) -> list[Check]:
    """Whom a filter drops, and who has attributes, must not depend on the arm."""
    checks, kept = [], (counts.control_users, counts.treatment_users)
    for line in (line for line in audit.lines if line.rule == "joined_to_unit"):
        kept = kept[0] + line.control, kept[1] + line.treatment
    users = kept
    # The filters came first, so they also saw those whom the rules of time then left out.
    for line in (line for line in audit.lines if line.rule in RULES_OF_TIME):
        users = users[0] + line.control, users[1] + line.treatment
    # A user counts against the first filter that drops them, so each one saw the later ones' too.
    for line in reversed([x for x in audit.lines if x.rule == "where" and x.unit == "users"]):
        dropped = line.control, line.treatment
        users = users[0] + line.control, users[1] + line.treatment
        check = _evenly("filter_balance", line.description, dropped, users)
        advice = (
            " That is more uneven than chance, so the arms may no longer be alike. Filter only on "
            "what was known before entry. If this column set the split, give it to --strata too."
        )
        checks.append(
            check if check.status == "pass" else check._replace(message=check.message + advice)
        )
    # One check stands for them all.
    checks = [check for check in checks if check.status == "fail"][-1:] or checks[-1:]
    for line in (line for line in audit.lines if line.rule == "no_attributes"):
        lacking = line.control, line.treatment
        check = _evenly("attributes_matched", "Not in the attributes", lacking, kept)
        if check.status == "fail":
            advice = " The ad may decide who is listed. Give attributes from before the test."
            check = check._replace(message=check.message + advice)
        elif sum(lacking) > sum(kept) / 2:
            check = check._replace(status="warn")
        checks.append(check)
    return checks


def unit_checks(audit: Audit, counts: Counts) -> list[Check]:
    checks = []
    if mixed := audit.total("unit_in_both_arms"):
        units = counts.totals.users + mixed
        message = (
            f"{share_of(mixed, units, 'units')} have members in more than one arm, and were left "
            "out. If there are many, --unit is not what was randomized."
        )
        status = status_of(mixed / units, warn=0, fail=MOST_IN_BOTH_ARMS)
        checks.append(Check("unit_in_both_arms", status, message))
    converters = counts.control_converters + counts.treatment_converters
    if audit.total("joined_to_unit") and converters > 0.9 * counts.totals.users:
        message = (
            "Nearly every unit has a member who converted, so conversions cannot tell the arms "
            "apart. Compare revenue, or give each unit's daily sales to `clicklift geo analyze`."
        )
        checks.append(Check("large_units", "fail", message))
    return checks
