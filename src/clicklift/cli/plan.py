"""The `plan` command."""

from typing import Annotated, Any

from cyclopts import Parameter

from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output
from clicklift.planning import plan as library


@flags_from(
    library.plan,
    first={
        "The test": "conversion_rate lift users power treatment_share level",
        "How long will it take?": "daily_users days window sequential",
        "What will it cost?": "cpm frequency cost_per_user",
        "What do earlier tests say?": "from_result history variance_ratio",
        "What can it say of clickers?": "click_rate baseline_ratio",
        "Output": "output",
    },
)
def plan(
    *,
    from_result: Annotated[
        str | None, Parameter(["--from", "--from-result"], metavar="FILE")
    ] = None,
    output: Output = TO_TERMINAL,
    **options: Any,
) -> int:
    """Find a test's users, lift or power, given the other two.

    A test detects the lift when the interval from `analyze` lies on the lift's side of zero.

    ```
    clicklift plan --conversion-rate 8.4e-5 --lift 0.1
    clicklift plan --conversion-rate 0.002 --daily-users 50000 --days 28 --cpm 4
    clicklift plan --from result.json
    ```

    Parameters
    ----------
    from_result
        The JSON of analyze, which gives the rate and the design. Without a lift, the plan is for a
        test that settles that result, and the power is its chance of doing so.
    """
    output.check(filter(None, [options.get("history"), from_result]))
    return output.emit(library.plan(from_result=from_result, **options))
