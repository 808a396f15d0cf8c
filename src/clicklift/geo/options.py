"""The options for reading outcomes by region and date. Each is both a keyword and a flag."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal

from clicklift.data.options import DateOrder, check_keywords
from clicklift.data.plain import plain
from clicklift.reduce.filters import filters_of
from clicklift.reduce.options import EngineOptions, Names
from clicklift.reduce.privacy import may_be_personal

Regions = str | int | Sequence[str] | Sequence[int] | None
Day = str | int | date


class PanelOptions(EngineOptions, total=False):
    """The table.

    Parameters
    ----------
    region
        The column of regions.
    date
        The column of dates, or of each order's time.
    outcome
        The column of sales, or of whatever the ads should raise.
    spend_column
        The column of ad spend.
    where
        Keep the rows with COLUMN=A,B, or drop them with COLUMN!=A,B. Several may be given.
    ignore
        A column to leave unused whatever it holds, such as a status that is not the order's.
    exclude
        A region to leave out altogether. Several may be given.
    first_day
        Leave out the history before this date.
    sum_rows
        Add up the rows of each region and date, as for orders.
    gaps
        What a region's missing date means. Without this, only small gaps are estimated.
    date_order
        How to read 03/04/2026, where the data do not show it.
    timezone
        The zone whose midnights part orders into days, UTC unless given.
    sheet
        The sheet, where a workbook has such a table on several.
    """

    region: str | None
    date: str | None
    outcome: str | None
    spend_column: str | None
    where: Names | Mapping[str, Any]
    ignore: Names
    exclude: Regions
    first_day: Day | None
    sum_rows: bool
    gaps: Literal["zero", "estimate"] | None
    date_order: DateOrder | None
    timezone: str | None
    sheet: str | None


def checked_settings(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse unknown keywords, and return the arguments that reproduce a result, as plain data."""
    check_keywords(arguments["options"], PanelOptions, arguments)
    given = {**arguments, **arguments["options"]}
    for name in ("source", "options", "title", "currency"):
        del given[name]
    given["database"] = None  # it may hold a password
    if any(may_be_personal(one.column, str(one)) for one in filters_of(given.get("where"))):
        given["where"] = None
    given["design"] = str(design) if isinstance(design := given.get("design"), str | Path) else None
    return {name: plain(value) for name, value in given.items() if value is not None}
