"""The `assign` command."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from cyclopts import Parameter

from clicklift.assignment import assign as library
from clicklift.assignment.hashing import Dialect
from clicklift.assignment.id_lists import input_files
from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output, printing, status_of
from clicklift.errors import InputError
from clicklift.render.text import clean


@flags_from(
    library.assign,
    first={"The split": "salt treatment_share enrolled_share", "Output": "output show_sql engine"},
)
def assign(
    *ids: Path,
    output: Output = TO_TERMINAL,
    show_sql: Annotated[bool, Parameter(alias="--sql", show_default=False)] = False,
    engine: Annotated[Dialect, Parameter(metavar="NAME")] = "duckdb",
    **options: Any,
) -> int:
    """Put ids into arms by a salted hash, the same on every machine and in every release.

    It writes the input's columns and `arm`, which is empty for an id that is not enrolled.

    ```
    clicklift assign ids.csv --salt spring-test --treatment-share 0.9 -o arms.csv
    clicklift assign --salt spring-test --treatment-share 0.9 --show-sql --engine spark
    ```

    Parameters
    ----------
    ids
        CSV, Parquet, JSON Lines or .xlsx files, a pattern, or - for standard input.
    output.output
        A .csv, .csv.gz, .tsv or .parquet file for the rows, which otherwise go to standard output.
        A .json, .md, .html, .png or .svg file gets the counts. May be repeated.
    output.json
        Print the counts and the SQL as JSON, instead of the rows.
    show_sql
        Print the same rule as an SQL expression, instead of the rows.
    engine
        The engine that --show-sql writes for.
    """
    if not (ids or show_sql or output.json):
        raise InputError("Name a file of ids, or ask for the rule alone with --show-sql.")
    if engine != "duckdb" and not show_sql:
        raise InputError("--engine is for --show-sql. To assign in Spark, run that SQL there.")
    table, summary = output.apart_from_data()
    summary.check(input_files(ids))
    # Rows pass through a file, so that a fault late in the input prints none of them.
    with TemporaryDirectory(prefix="clicklift-") as folder:
        rows = Path(folder, "arms.csv")
        result = library.assign(ids or None, output=table or (rows if ids else None), **options)
        if table:
            print(f"Wrote {clean(table)}", file=sys.stderr)
        if output.json or (table and not show_sql):
            return summary.emit(result)
        summary.save(result)
        with printing():
            if show_sql:
                print(result.sql(engine))
            else:
                _print_rows(rows)
    if ids:
        print(result, file=sys.stderr)
    return status_of(result)


def _print_rows(path: Path) -> None:
    with path.open("rb") as file:
        if sys.stdout.isatty():
            for line in file:
                print(clean(line.decode().rstrip("\n"), sys.maxsize))
        else:
            sys.stdout.buffer.writelines(iter(lambda: file.read(1 << 20), b""))
