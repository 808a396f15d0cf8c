"""The `calibrate` command."""

from typing import Any

from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output
from clicklift.studies import calibrate as library


@flags_from(
    library.calibrate,
    first={
        "Your test": "users conversion_rate lift treatment_share click_rate baseline_ratio",
        "Output": "output",
    },
)
def calibrate(*, output: Output = TO_TERMINAL, **options: Any) -> int:
    """Measure each estimate's bias, coverage and width at your own rates.

    The defaults are near the paper's second campaign.

    ```
    clicklift calibrate --users 2000000 --conversion-rate 0.002 --lift 0.1 --click-rate 0.01
    ```
    """
    output.check()
    return output.emit(library.calibrate(**options))
