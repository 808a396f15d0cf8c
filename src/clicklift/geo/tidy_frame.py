"""A pandas frame with nothing to tidy, for which starting an engine would be most of the work."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from clicklift.engines.columns import Column, Kind
from clicklift.geo.cells import Cells, grid_of
from clicklift.geo.columns import Form, find_form
from clicklift.geo.options import PanelOptions
from clicklift.sources.tables import Table

_NEED_NO_ENGINE = {"region", "date", "outcome", "exclude", "first_day", "gaps"}
_DATE = re.compile(r"(19|20)\d\d-\d\d-\d\d")


def read_tidy(frame: Any, options: PanelOptions) -> Cells | None:
    """Read one number for each region and date. Leave all else, and every error, to the engine."""
    if not type(frame).__module__.startswith("pandas") or {*options} - _NEED_NO_ENGINE:
        return None
    with suppress(ValueError, TypeError):
        if frame.shape[1:] == (3,) and not any(frame.index.names) and frame.notna().all(axis=None):
            return _cells(frame, options)
    return None


def _cells(frame: Any, options: PanelOptions) -> Cells | None:
    unopened: Any = None
    columns = [Column(str(name), str(at), Kind.TEXT) for at, name in enumerate(frame)]
    table = Table(engine=unopened, name="", sql="", columns=columns, locate=unopened)
    if not isinstance(form := find_form(table, options), Form) or not form.outcome:
        return None
    region, date, outcome = (frame.iloc[:, int(one.sql)] for one in form[:3] if one)
    (region_at, names), (date_at, dates) = region.factorize(), date.factorize()
    if not (
        names.inferred_type in ("string", "integer")
        and all(map(_DATE.fullmatch, dates.astype(str)))
        and outcome.dtype in (float, int)
        and outcome.abs().max() < 1e15
    ):
        return None
    days = np.array(dates.astype(str), "datetime64[D]")[date_at]
    grid = grid_of("The regions table", np.array(names.astype(str), object)[region_at], days)
    if (rows := grid.sums(np.ones(len(days)))).max() > 1 or grid.regions == [""]:
        return None
    sums = np.where(rows, grid.sums(outcome.to_numpy(float)), np.nan)
    name, dated = form.outcome.name.strip(), form.date.name
    return Cells("The regions table", grid.regions, grid.dates, sums, name, date_column=dated)
