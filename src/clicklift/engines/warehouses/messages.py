"""A driver's error as a message that gives the cause and the fix, and no password."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from clicklift.engines.warehouses.connection import PASSWORD_VARIABLE
from clicklift.errors import ClickliftError

T = TypeVar("T")

_LONGEST = 400
_NO_TABLE = (
    r"(relation|table|schema|dataset|database|object|catalog) .*(does not exist|not found)"
    r"|UNKNOWN.(TABLE|DATABASE)|TABLE_OR_VIEW_NOT_FOUND|not found: (table|dataset)|table not found"
)
_BAD_VALUE = re.compile(
    "(?i)invalid|bad|cannot (parse|cast|convert)|not recognized|range|cast|pars"
)
_VALUE = re.compile(r"""(?<=: )(?!(ov|und)erflow$)[^:]*$|".*"|'.*'""")
_CAUSES = {
    "permission|privilege|access.denied|not authorized": (
        "Ask for the right to SELECT from it, or give a SELECT of the columns that you may read."
    ),
    _NO_TABLE: (
        "Check the name, and give its schema too, as ads.impressions. A name that was made in "
        'quotes needs them, also inside the shell\'s: \'"Ads"."Impressions"\'.'
    ),
    "encoding": "Connect with client_encoding=utf8, or give a SELECT that makes the text UTF-8.",
    "statement timeout|TIMEOUT_EXCEEDED|time limit": "Ask for more time, or select fewer rows.",
    "connection|socket|broken pipe|network|server closed|EOF": (
        "The connection was lost. Nothing was written; try again."
    ),
}


def attempt(work: Callable[[], T], explain: Callable[[Exception], ClickliftError]) -> T:
    """Even `from None` would keep the driver's error, which may quote a password or an id."""
    try:
        return work()
    except Exception as error:
        failure = error if isinstance(error, ClickliftError) else explain(error)
    failure.__context__ = None
    raise failure


def _cause(error: Exception, secrets: Sequence[str]) -> str:
    if isinstance(error, UnicodeError):
        return "a text does not fit the connection's encoding"
    error = getattr(error, "orig", None) or error  # SQLAlchemy wraps the driver's
    text = str(getattr(error, "message", None) or error)
    for secret in filter(None, secrets):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
    # Later lines quote the query, and so does ClickHouse's first.
    first = re.split(r"\n(?!\d|\s*Object|\s*invalid)| [Ii]n scope ", text.strip())[0]
    return " ".join(first.split()).rstrip(".") or type(error).__name__


def not_connected(error: Exception, database: object, secrets: Sequence[str]) -> ClickliftError:
    cause = _cause(error, secrets)[:_LONGEST]
    if hasattr(database, "closed"):
        fix = "Roll it back if a query of yours failed, or open another."
        return ClickliftError(f"Cannot use this connection: {cause}. {fix}")
    fix = "Check its host, port and name, and that the server is running."
    if re.search("(?i)password|authenticat|credential", cause):
        fix = f"Check the user, and give the password in {PASSWORD_VARIABLE}."
    return ClickliftError(f"Cannot connect to --database: {cause}. {fix}")


def explained(error: Exception, lead: str, sql: str, secrets: Sequence[str]) -> ClickliftError:
    """A server quotes the value that it cannot read, which may be an id. What we sent is none."""
    cause = _cause(error, secrets)
    if _BAD_VALUE.search(cause):
        cause = _VALUE.sub(lambda found: found[0] if found[0] in sql else "…", cause)
    fixes = [fix for sign, fix in _CAUSES.items() if re.search(sign, cause, re.IGNORECASE)]
    return ClickliftError(" ".join([f"{lead}: {cause[:_LONGEST]}.", *fixes[:1]]))
