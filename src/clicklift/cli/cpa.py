"""The `cpa` command."""

from typing import Any

from clicklift.ads import cpa as library
from clicklift.ads.inputs import report_files
from clicklift.ads.options import ConversionOptions, CountingOptions, DataOptions, ReportOptions
from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output
from clicklift.errors import InputError


@flags_from(
    library.cpa,
    ConversionOptions,
    CountingOptions,
    DataOptions,
    ReportOptions,
    first={
        "Which ads should I keep?": "target target_roas incrementality by level",
        "Output": "output",
    },
)
def cpa(*ads: str, output: Output = TO_TERMINAL, **options: Any) -> int:
    """Estimate each ad's cost per conversion and return on spend, and which to keep or pause.

    ```
    clicklift cpa 'Ad report.csv' --target 15 -o monday.html
    clicklift cpa 'Ad report.csv' --target-roas 3 --incrementality history.json
    ```

    Parameters
    ----------
    ads
        An ad platform's exports, best with a row for each ad and day.
    """
    if not ads:
        raise InputError("Give an ad platform's export, with spend and conversions.")
    output.check([*report_files(ads), options.get("incrementality", "")])
    return output.emit(library.cpa(ads, currency=output.currency, **options))
