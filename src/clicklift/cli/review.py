"""The `review` command."""

import sys
from typing import Annotated, Any

from cyclopts import Parameter

from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output
from clicklift.cli.sources import input_files
from clicklift.errors import InputError
from clicklift.files import check_destination
from clicklift.history import review as library
from clicklift.history.export import Model, Outcome
from clicklift.reduce.read import READING_GROUPS
from clicklift.render.text import clean


@flags_from(
    library.review,
    *READING_GROUPS,
    first={
        "The review": "by level as_given",
        "Output": "output",
        "For a media-mix model": "export outcome period_days",
    },
)
def review(
    *sources: str,
    by: str | None = None,
    export: Annotated[Model | None, Parameter(metavar="MODEL")] = None,
    outcome: Annotated[Outcome | None, Parameter(metavar="NAME")] = None,
    period_days: int | None = None,
    output: Output = TO_TERMINAL,
    **options: Any,
) -> int:
    """Learn from many tests: the typical lift, which wins were luck, and what clicks say of lift.

    ```
    clicklift review tests.csv --by channel -o history.json -o review.html
    clicklift review q1/*.json
    clicklift review tests.csv --export pymc-marketing -o lift.csv
    ```

    Parameters
    ----------
    sources
        A table with test, control_converters, control_users, treatment_converters and
        treatment_users; saved results; or a user table with an experiment column.
    by
        A label of each test, such as channel, whose groups are compared. For saved results: folder.
    export
        Write this model's calibration input to the .csv that -o names.
    outcome
        What that model predicts. It is revenue if every test has a value.
    period_days
        For pymc-marketing, the days in a row of the model's data: 7 unless given.
    """
    if export is None and (outcome, period_days) != (None, None):
        raise InputError("--outcome and --period-days are for --export.")
    table, reports = output.apart_from_data() if export else (None, output)
    if export and table is None:
        raise InputError("--export writes a table. Name it, as -o lift.csv.")
    reports.check(inputs := input_files(sources, options))
    if table:
        check_destination(table, inputs)
    result = library.review(sources or None, by=by, **options)
    if export and table:
        notes = result.export(export, table, outcome=outcome, period_days=period_days)
        print(
            f"Wrote {clean(table)}",
            *(clean(note, sys.maxsize) for note in notes),
            sep="\n  ",
            file=sys.stderr,
        )
    return reports.emit(result)
