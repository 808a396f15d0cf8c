"""The `validate` command."""

from typing import Any

from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output
from clicklift.studies import validate as library


@flags_from(
    library.validate,
    first={"The study": "experiments users assume level seed", "Output": "output"},
)
def validate(*, output: Output = TO_TERMINAL, **options: Any) -> int:
    """Repeat the paper's validation study (its Figure 2), with the truth marked.

    ```
    clicklift validate -o figure-2.html
    ```
    """
    output.check()
    return output.emit(library.validate(**options))
