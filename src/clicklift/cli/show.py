"""The `show` command."""

from pathlib import Path

from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output
from clicklift.loading import load


@flags_from(first={"Output": "output"})
def show(file: Path, /, *, output: Output = TO_TERMINAL) -> int:
    """Display a saved result, or convert it. Nothing is estimated again.

    ```
    clicklift show result.json
    clicklift show result.json -o report.html -o chart.png
    ```

    Parameters
    ----------
    file
        JSON that any command wrote with -o or --json, in this release or an earlier one.
    """
    output.check([file.expanduser()])
    return output.emit(load(file))
