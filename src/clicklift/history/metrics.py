"""Whether the tests count the same thing. A result names it after its column or its event."""

import re
from collections.abc import Sequence

from clicklift.data.checks import Check
from clicklift.errors import InputError
from clicklift.history.reading.entry import Entry
from clicklift.parse.headers import fold, quoted, some_of
from clicklift.reduce.orders.words import kind_of

_BEFORE = r"is|has|did|made|placed|completed|website|web|online"
_AROUND = (
    rf"({_BEFORE}|app|n|num|total|net|gross)?(%s)"
    r"(placed|made|completed?|value|amount|count|flag|usd|eur|gbp)?(\d+d)?"
)
_ENDING = r"(r?ation|ption|ion|ing|ered|er|be[dr]?|ated?|ed|e)?s?"
_UNNAMED = r"conver(ted|ters?|t|sions?)|outcome|y|kpi|metric|value|amount|total|response|target"
_PURCHASE = (
    r"purchase[drs]*|order(s|ed)?|bought|buy(ers?)?|transactions?|book(ed|ings?)|sales?"
    r"|revenue|gmv|turnover|units"
)


def _kind(name: str) -> str | None:
    """Return what all names of one thing share, or None for a name that says nothing."""
    if re.fullmatch(_AROUND % _UNNAMED, key := fold(name)):
        return None
    if re.fullmatch(_AROUND % _PURCHASE, key) or kind_of(name) == "purchase":
        return "purchase"
    # "signed_up" and "signups" are one thing, as are "registered" and "registrations".
    return re.sub(rf"^({_BEFORE})|{_ENDING}$|ed", "", key)


def metric_checks(tests: Sequence[Entry], *, as_given: bool) -> list[Check]:
    first = {one.metric: one for one in reversed(tests) if one.metric}
    kinds = {name: _kind(name) for name in first}
    named = set(kinds.values()) - {None}
    # A conversion with no name is most often a purchase, and seldom a step on the way to one.
    unnamed = None in kinds.values() and named - {"purchase"}
    steps = any(kind_of(name) in ("step", "click") for name in first)
    if len(named) < 2 and not unnamed:
        return []
    found = some_of([f"{quoted(name)} in {first[name].name}" for name in sorted(first)])
    if (len(named) > 1 or steps) and not as_given:
        raise InputError(
            f"The tests count unlike things ({found}), whose lifts and converters do not add up. "
            "Review one metric at a time: for a table, with --where. If these are names for one "
            "thing, give --as-given."
        )
    return [Check("metrics", "warn", f"The tests were taken to count one thing: {found}.")]
