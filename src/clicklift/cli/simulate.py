"""The `simulate` command."""

from typing import Any

from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output
from clicklift.simulation import simulate as library
from clicklift.simulation.scenario import Form, ScenarioOptions


@flags_from(
    library.simulate,
    ScenarioOptions,
    first={
        "The experiment": "users conversion_rate lift treatment_share days segments value seed",
        "Output": "output format",
        "Its clickers": "click_rate baseline_ratio clicker_lift non_clicker_lift",
        "For an ad report": "ads daily_impressions drift cpc conversions_per_click",
        "For many tests, or regions": "tests lift_spread regions",
    },
)
def simulate(form: Form = "counts", *, output: Output = TO_TERMINAL, **options: Any) -> int:
    """Write an experiment whose truth is known, and print the command that reads it.

    ```
    clicklift simulate logs -o demo
    clicklift simulate users -o no-effect --lift 0 --users 1000000 --format parquet
    ```

    Parameters
    ----------
    form
        A counts table, a row per user, raw logs, a report with a row per ad and day, a row
        per test, or daily sales by region.
    output.output
        The folder to write in, with truth.json, or one .csv, .csv.gz or .parquet file. Without
        it, counts are only printed. A .json, .md, .html, .png or .svg file gets the truth.
    """
    data, summary = output.apart_from_data()
    summary.check()
    result = library.simulate(form, output=data, **options)
    return summary.emit(result)
