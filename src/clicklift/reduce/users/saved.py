"""The texts that a saved counts table repeats on every row."""

from clicklift.data.checks import Check
from clicklift.data.spreadsheet import restore
from clicklift.errors import InputError
from clicklift.parse.headers import listed, quoted
from clicklift.sources.tables import Table


def saved_option(table: Table, name: str) -> str | None:
    """Return the text that a saved table repeats in the column of this name, if it has one."""
    column = table.find(name, [name])
    if column is None or table.find("--users", ["users"]) is None:
        return None
    values = sorted({text.strip() for (text,) in table.distinct([column], 10)} - {""})
    if len(values) > 1:
        raise InputError(
            f"{table.name}: {quoted(column.name)} holds {listed(values)}. "
            "Tables that are read together must have been saved with the same options."
        )
    return (restore(values[0]) if table.untyped else values[0]) if values else None


def saved_failures(table: Table) -> list[Check]:
    message = (
        "The data behind these counts failed this check. `clicklift counts` says why: mend the "
        "data, and save the counts again."
    )
    names = (saved_option(table, "failed_checks") or "").split()
    return [Check(name, "fail", message) for name in names]
