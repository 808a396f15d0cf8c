"""The `ctr` command."""

from typing import Any

from clicklift.ads import ctr as library
from clicklift.ads.inputs import report_files
from clicklift.ads.options import DataOptions, RateOptions, ReportOptions
from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output


@flags_from(
    library.ctr,
    RateOptions,
    DataOptions,
    ReportOptions,
    first={"Which ad is best?": "by baseline level", "Output": "output"},
)
def ctr(*ads: str, output: Output = TO_TERMINAL, **options: Any) -> int:
    """Estimate each ad's click rate, its chance of being best, and the loss from choosing it.

    ```
    clicklift ctr 4/5
    clicklift ctr old=10/100 new=15/100 --baseline old
    clicklift ctr 'Ad report.csv' --by 'Ad name' -o ads.html
    ```

    Parameters
    ----------
    ads
        Counts as clicks/impressions, each with an optional name=; or an ad platform's exports.
    """
    output.check(report_files(ads))
    return output.emit(library.ctr(ads, **options))
