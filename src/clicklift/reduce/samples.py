"""The first rows' values, which tell what a column holds where its name does not."""

from collections.abc import Iterable, Mapping

from clicklift.engines.columns import Column
from clicklift.parse.headers import fold
from clicklift.parse.words import is_null
from clicklift.sources.tables import Table

SAMPLE_ROWS = 300

Sample = Mapping[Column, set[str]]


def sample_of(table: Table) -> Sample:
    """Return each column's values in the first rows. Few are read, since a log may be wide."""
    found = table.sample(SAMPLE_ROWS)
    return {
        column: {text for text in set(values) if not is_null(text)}
        for column, values in zip(table.columns, found.values(), strict=True)
    }


def short_name(column: Column) -> str:
    """Return a column's folded name, without the structs that hold it."""
    return fold(column.name.rpartition(".")[2])


def among(table: Table, column: Column, texts: Iterable[str]) -> str:
    """Return SQL for whether a column has one of these texts, exactly as written."""
    listing = ", ".join(map(table.engine.literal, sorted(texts)))
    return f"coalesce({column.text}, '') IN ({listing})" if listing else "false"
