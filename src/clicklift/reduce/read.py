"""From whichever the caller has, a user table or logs, to counts."""

from collections.abc import Mapping
from typing import Any, cast

from clicklift.data.audit import Audit
from clicklift.data.checks import Check
from clicklift.data.counts import Counts
from clicklift.data.options import flag_name
from clicklift.errors import InputError
from clicklift.reduce.checks import choice_checks, missing_values, unit_checks
from clicklift.reduce.logs.checks import log_checks
from clicklift.reduce.logs.options import LOG_NAMES, LogOptions
from clicklift.reduce.options import ChoiceOptions, ColumnOptions, EngineOptions
from clicklift.reduce.users.options import TableOptions


class ReadingOptions(TableOptions, LogOptions, total=False):
    """The options of `read_users` and of `read_events`."""


# In the order of the command's help.
READING_GROUPS = (ColumnOptions, ChoiceOptions, TableOptions, LogOptions, EngineOptions)


def read_counts(table: Any, options: Mapping[str, Any], *, for_spend: bool = True) -> Counts:
    """Reduce the table, or else the logs that the options name. The engines load only now.

    Unless the counts are `for_spend`, the logs are spared the work of sharing one out.
    """
    has_logs = any(name in options for name in LOG_NAMES)
    if table is not None and options.keys() & LOG_NAMES == {"conversions"}:
        raise InputError(
            "A user table has its own outcomes. To join a list of users and their arms to "
            "--conversions, give the list as --assignments."
        )
    if has_logs == (table is not None):
        raise InputError(
            "Give either a user table, or logs with --conversions and --impressions or "
            "--assignments."
        )
    known = (LogOptions if has_logs else TableOptions).__optional_keys__
    if others := [name for name in options if name not in known]:
        kind = "a user table" if has_logs else "logs"
        raise InputError(f"{flag_name(others[0])} is for {kind} only.")
    if has_logs:
        from clicklift.reduce.logs.read import reduce_logs

        return reduce_logs(cast(LogOptions, options), for_spend=for_spend)
    from clicklift.reduce.users.read import read_users

    return read_users(table, **options)


def input_checks(audit: Audit, counts: Counts) -> list[Check]:
    """Judge what reading the input found."""
    own = log_checks(audit, counts) if audit.logs else missing_values(audit)
    return [*own, *choice_checks(audit, counts), *unit_checks(audit, counts), *audit.findings]
