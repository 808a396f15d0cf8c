"""The one table form: a row for each user, or for each group of users."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from clicklift.data.audit import Audit
from clicklift.data.counts import Counts
from clicklift.data.options import Source, check_keywords
from clicklift.engines.columns import Column, Kind
from clicklift.reduce.attributes import Joined, with_attributes
from clicklift.reduce.filters import within_experiment
from clicklift.reduce.rehearsal import rehearse_users
from clicklift.reduce.users.form import chosen_id, find_form, header_test
from clicklift.reduce.users.options import TableOptions
from clicklift.reduce.users.results import reduce_table
from clicklift.reduce.users.tallies import unfolded
from clicklift.reduce.warehouses import started
from clicklift.sources.ids import ID_NAMES
from clicklift.sources.opening import open_table
from clicklift.sources.tables import with_second_look


def read_users(source: Source, **options: Unpack[TableOptions]) -> Counts:
    """Reduce a table of users to counts. Its rows never leave the engine.

    Parameters
    ----------
    source
        A CSV, Parquet, JSON Lines or .xlsx file; a pattern, a folder or a list of them; a dict of
        columns; or a pandas, Polars, Arrow, DuckDB or Spark table.
    **options
        The flags of `clicklift counts` for a table, as keywords: `by`, `control_arm`, `converted`
        and the others of `TableOptions`.

    Returns
    -------
    Counts
        For `analyze` or `write_counts`, with an audit of how the table was read.

    Examples
    --------
    >>> _ = cl.simulate("users", output="users.csv", users=1000)
    >>> cl.read_users("users.csv").totals.users
    1000
    """
    check_keywords(options, TableOptions)
    attributes = options.get("attributes")
    with started(options, [source, attributes], partial(rehearse_users, read_users)) as engine:
        table = open_table(
            engine, source, header_test(options), "user_table", sheet=options.get("sheet")
        )
        if attributes is None:
            return _read(Joined(table), options)
        user = chosen_id(table, options) or table.require("--user-id", [*ID_NAMES, "id"])
        return _read(with_attributes(engine, table, user, options), options)


def _read(joined: Joined, options: Mapping[str, Any]) -> Counts:
    table, skipped = within_experiment(joined.table, options)
    table, options, notes = unfolded(table, options)
    form = find_form(table, options, joined.others)
    form = replace(form, notes=[*skipped, *notes, *form.notes, *joined.notes])
    if options.get("attributes") is not None:
        unmatched = Column("", f"CASE WHEN {joined.unmatched} THEN 'true' END", Kind.TEXT)
        form = replace(form, watched={**form.watched, "unmatched": unmatched})
    counts = with_second_look(partial(reduce_table, table, form, options))
    audit = counts.audit or Audit()
    seen = {column.name for column in joined.others}
    unused = (*audit.unused_columns, *(name for name in joined.unused if name not in seen))
    return Counts.from_cells(counts.cells, replace(audit, unused_columns=unused))
