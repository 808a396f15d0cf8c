"""The `forecast` command."""

from typing import Any

from clicklift.ads import forecast as library
from clicklift.ads.inputs import report_files
from clicklift.ads.options import (
    ConversionOptions,
    CountingOptions,
    DataOptions,
    OrderOptions,
    RateOptions,
    ReportOptions,
)
from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output


@flags_from(
    OrderOptions,
    library.forecast,
    ConversionOptions,
    CountingOptions,
    RateOptions,
    DataOptions,
    ReportOptions,
    first={
        "What to forecast": "next_spend next_impressions days budget cpc cpm value_per_click",
        "Output": "output",
        "The statistics": "level seed",
    },
)
def forecast(*ads: str, output: Output = TO_TERMINAL, **options: Any) -> int:
    """Forecast what the next spend or impressions will bring, for each ad and in total.

    A report with a row for each ad and day shows how rates and prices drift, and the forecast
    allows for that.

    ```
    clicklift forecast 'Ad report.csv' --next-spend 2500
    clicklift forecast 2/10 --next-impressions 10000 --cpc 0.35
    clicklift forecast 'Ad report.csv' --next-impressions 50000 --days 7 --budget 2000
    ```

    Parameters
    ----------
    ads
        Counts as clicks/impressions, each with an optional name=; or an ad platform's exports.
    """
    plans = options.get("next_spend", ""), options.get("next_impressions", "")
    output.check([*report_files(ads), *plans])
    return output.emit(library.forecast(ads, **options))
