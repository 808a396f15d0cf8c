"""The `geo` commands."""

from typing import Any

from cyclopts import App

from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output
from clicklift.cli.sources import input_files
from clicklift.errors import InputError
from clicklift.geo.analyze import geo_analyze
from clicklift.geo.options import PanelOptions
from clicklift.geo.plan import geo_plan
from clicklift.reduce.options import EngineOptions

geo = App(name="geo", help="Plan and analyze a test that switches ads on or off by region.")


def _checked(
    tables: tuple[str, ...], options: dict[str, Any], output: Output, *others: str
) -> tuple[str, ...]:
    if not tables:
        raise InputError("Give a table of outcomes by region and date.")
    output.check([*input_files(tables, options), *others])
    return tables


@geo.command(sort_key=0)
@flags_from(
    geo_plan,
    PanelOptions,
    EngineOptions,
    first={
        "The test": "weeks share never_treat",
        "What must I spend?": "roas value",
        "Output": "output",
        "The statistics": "power level seed",
    },
)
def plan(*tables: str, output: Output = TO_TERMINAL, **options: Any) -> int:
    """Draw the regions to treat, and find the lift that the test can detect.

    ```
    clicklift geo plan history.csv --weeks 4 --share 0.3 --roas 2 -o design.json
    ```

    Parameters
    ----------
    tables
        Past outcomes by region and date, or orders: CSV, Parquet, JSON Lines or .xlsx files.
    """
    return output.emit(geo_plan(_checked(tables, options, output), **options))


@geo.command(sort_key=1)
@flags_from(
    geo_analyze,
    PanelOptions,
    EngineOptions,
    first={
        "The test": "start design treated last_day went_dark",
        "Did it pay?": "spend value margin",
        "Output": "output",
        "The statistics": "level seed",
    },
)
def analyze(*tables: str, output: Output = TO_TERMINAL, **options: Any) -> int:
    """Estimate what ads caused in the regions where they were switched on or off.

    ```
    clicklift geo analyze sales.csv --start 2026-03-02 --design design.json --spend 40000
    clicklift geo analyze sales.csv --start 2026-03-02 --treated chicago --treated portland
    ```

    Parameters
    ----------
    tables
        Outcomes by region and date, or orders, from before the test to its end.
    """
    source = _checked(tables, options, output, *filter(None, [options.get("design")]))
    return output.emit(geo_analyze(source, currency=output.currency, **options))
