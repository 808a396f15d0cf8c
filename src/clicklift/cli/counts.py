"""`clicklift counts`."""

import io
import sys
from dataclasses import replace
from typing import Any

from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output, printing, status_of
from clicklift.cli.sources import ShowSql, input_files, show_query
from clicklift.data.audit import Audit
from clicklift.files import check_destination
from clicklift.lift.reduced import Reduced, SavedTable
from clicklift.reduce.read import READING_GROUPS, input_checks, read_counts
from clicklift.reduce.saved import counts_csv, table_columns, write_counts
from clicklift.render.text import clean
from clicklift.sources.writing import table_ending


@flags_from(
    *READING_GROUPS,
    first={
        "Output": "output show_sql",
        "If you have logs, not a table": "impressions assignments conversions clicks window "
        "start last_day",
    },
)
def counts(
    *tables: str, output: Output = TO_TERMINAL, show_sql: ShowSql = False, **options: Any
) -> int:
    """Reduce logs or a user table to a small counts table.

    Analysing that table gives the same estimates, so the large data is read only once.

    ```
    clicklift counts users.parquet --by device -o counts.csv
    clicklift counts --impressions imp.csv --conversions orders.csv --window 7d -o counts.csv
    ```

    Parameters
    ----------
    tables
        A user table: files, a folder or a pattern.
    output.output
        Write the table to a .csv, .csv.gz or .parquet file, not to standard output; or the JSON
        to a .json file. May be repeated.
    output.json
        Print the totals, checks, audit and table as JSON.
    """
    inputs = input_files(tables, options)
    reports = tuple(path for path in output.output if path.suffix.lower() == ".json")
    summary = replace(output, output=reports)
    summary.check(inputs)
    files = [path for path in output.output if path not in reports]
    for path in files:
        check_destination(path, inputs)
        table_ending(path)
    found = read_counts(tables or None, options)
    audit = found.audit or Audit()
    if show_sql:
        show_query(audit)
    for path in files:
        write_counts(found, path)
        print(f"Wrote {clean(path)}", file=sys.stderr)
    checks = tuple(input_checks(audit, found))
    table = SavedTable(table_columns(found))
    result = Reduced(
        checks, found.totals, audit, table, title=output.title, currency=output.currency
    )
    if output.output or output.json:
        return summary.emit(result)
    print(result, file=sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a table is UTF-8 in any locale
        sys.stdout.reconfigure(encoding="utf-8")
    with printing():
        print(counts_csv(found), end="")
    return status_of(result)
