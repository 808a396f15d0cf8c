"""A column for each region, or for each date."""

import re
from functools import partial

import numpy as np

from clicklift.data.arrays import Texts
from clicklift.errors import InputError
from clicklift.geo.cells import (
    MOST_CELLS,
    MOST_REGIONS,
    Cells,
    clock_of,
    date_text,
    days_of,
    grid_of,
    shows_currency,
    too_large,
)
from clicklift.geo.columns import WideForm
from clicklift.geo.options import PanelOptions
from clicklift.parse.headers import listed, quoted
from clicklift.parse.numbers import read_numbers
from clicklift.parse.words import is_null
from clicklift.sources.tables import Table


def read_wide(table: Table, form: WideForm, options: PanelOptions) -> Cells:
    clock = clock_of(options)
    if form.by_date and len(form.others) > 2 * MOST_REGIONS:  # some may prove to be remarks
        raise too_large(table.name)
    if table.engine.remote:
        _require_totals(table, form)
    texts = ", ".join(f"coalesce({one.text}, '') AS v{at}" for at, one in enumerate(form.others))
    keys, *columns = table.engine.fetch(
        f"SELECT {date_text(table, form.key, clock)} AS k, {texts} FROM {table.sql} "
        f"LIMIT {MOST_CELLS // len(form.others) + 1}"
    ).values()
    if len(keys) * len(columns) > MOST_CELLS:
        raise too_large(table.name)
    kept = [at for at, cells in enumerate(columns) if not _is_remarks(cells)]
    if len(kept) > 2:
        form = form._replace(others=[form.others[at] for at in kept])
        columns = [columns[at] for at in kept]
    width = len(columns)
    headings = np.array([one.name for one in form.others], dtype=object)
    if form.by_date:
        names = np.repeat(headings, len(keys))
        days = np.tile(days_of(keys, clock, partial(table.refusal, form.key)), width)
    else:
        names = np.tile(keys, width)
        days = np.repeat(days_of(headings, clock, partial(_bad_heading, table)), len(keys))
    grid = grid_of(table.name, names, days)
    rows = grid.sums(np.ones(len(days)))
    if rows.max() > 1 and not options.get("sum_rows"):
        day, region = np.argwhere(rows > 1)[0]
        raise InputError(
            f"{table.name} has {quoted(grid.regions[region])} more than once on {grid.dates[day]}. "
            "Remove the repeats. If one column holds the regions and another the outcome, name "
            f"them with --region and --outcome. Its columns are {listed(table.header)}."
        )
    cells = np.concatenate(columns).tolist()
    values = read_numbers(
        cells,
        place=lambda at: table.cell(form.others[at // len(keys)], cells[at]),
        mark=table.decimal_mark,
    )
    outcomes = grid.known(np.nan_to_num(values), 1.0 - np.isnan(values))
    return Cells(
        table.name,
        grid.regions,
        grid.dates,
        outcomes,
        has_currency=shows_currency(cells[: len(keys)]),
        date_column=form.key.name if form.by_date else "",
    )


def _require_totals(table: Table, form: WideForm) -> None:
    """Every cell is about to leave the warehouse, so its rows must not be users or orders."""
    table.refuse_ids([form.key, *form.others])
    repeats = f"SELECT count(*) - count(DISTINCT {form.key.text}) AS n FROM {table.sql}"
    if table.engine.rows(repeats) != [(0,)]:
        raise InputError(
            f"{table.name} has several rows for one {quoted(form.key.name)}. Name its columns with "
            f"--region and --outcome, or add them up in a SELECT. It has {listed(table.header)}."
        )


def _is_remarks(cells: Texts) -> bool:
    """Words, and never a figure. A region whose cells are all empty is still a region."""
    return not any(re.search(r"\d", cell) for cell in cells) and not all(map(is_null, cells))


def _bad_heading(table: Table, text: str, fix: str) -> InputError:
    return InputError(f"{table.name} has a column for each date, and one is {quoted(text)}. {fix}")
