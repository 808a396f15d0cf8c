"""Writing counts in the one table form, so that reading the file gives the same counts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clicklift.data.cells import Cells
from clicklift.data.counts import Counts
from clicklift.files import StrPath, replacing
from clicklift.reduce.arms import usual_role
from clicklift.reduce.merging import KEYS
from clicklift.reduce.read import input_checks
from clicklift.sources.writing import csv_line, csv_text, table_ending, write_columns


def table_columns(counts: Counts) -> dict[str, NDArray[Any]]:
    """Return the table's columns. Where they alone would not read back, others repeat flags."""
    cells = counts.cells
    columns = {"arm": np.array(cells.arm_names, object)[cells.arm]}
    traits = cells.segments | cells.strata
    columns |= {name: values for name, values in traits.items() if name not in KEYS}
    for name in (*KEYS, "users"):
        if (values := getattr(cells, name)) is not None:
            columns[name] = values.astype(np.int8) if values.dtype == bool else values
    columns |= _measures(cells) | cells.arm_totals
    options = _options(cells)
    checks = input_checks(counts.audit, counts) if counts.audit else ()
    if failed := [check.name for check in checks if check.status == "fail"]:
        options["failed_checks"] = " ".join(failed)
    return columns | {name: np.full(len(cells.arm), text, object) for name, text in options.items()}


def _measures(cells: Cells) -> dict[str, NDArray[Any]]:
    columns: dict[str, Any] = {}
    for number, metric in enumerate(cells.metrics.values(), 1):
        own: dict[str, Any] = {"converters": metric.converters}
        for name, sums in metric.amounts.items():
            own |= {name: sums.total, f"{name}_squared": sums.squares}
        own |= {f"{name}_by_covariate": sums for name, sums in metric.with_covariate.items()}
        if number == 1:  # `converted` says who its converters are
            columns |= {name: sums for name, sums in own.items() if "converters" not in name}
            columns["revenue_floor"] = cells.revenue_band
        else:
            columns |= {f"metric{number}_{name}": sums for name, sums in own.items()}
    if x := cells.covariate:
        columns |= {"covariate_band": x.band, "covariate_sum": x.total}
        columns["covariate_squared"] = x.squares
    columns |= {"ad_spend_sum": cells.spend, "ads_shown": cells.ads_shown}
    return {name: column for name, column in columns.items() if column is not None}


def _options(cells: Cells) -> dict[str, str]:
    options = {}
    if [usual_role(name, "arm") for name in cells.arm_names] != ["control", "treatment"]:
        options["control_arm"] = cells.arm_names[0]
    metrics = () if list(cells.metrics) == ["converted"] else cells.metrics
    lists = {"by": cells.segments, "strata_by": cells.strata, "metric_names": metrics}
    options |= {option: csv_line(names) for option, names in lists.items() if names}
    if x := cells.covariate:
        options |= {"covariate_name": x.name, "covariate_named": f"{x.named:d}"}
    return options


def counts_csv(counts: Counts) -> str:
    return csv_text(table_columns(counts))


def write_counts(counts: Counts, path: StrPath) -> None:
    """Save counts as .csv, .csv.gz or .parquet. `read_users` reads them back with no options.

    Returns
    -------
    None
        The file is replaced only once the new one is complete.

    Examples
    --------
    >>> cl.write_counts(cl.example("campaign-1"), "counts.csv")
    >>> cl.read_users("counts.csv") == cl.example("campaign-1")
    True
    """
    table_ending(path)
    with replacing(path) as scratch:
        write_columns(table_columns(counts), scratch)
