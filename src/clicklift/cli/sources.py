"""What `counts` and `analyze` share: the files that they read, and the query that they ran."""

import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from clicklift.data.audit import Audit
from clicklift.reduce.logs.options import LOG_NAMES
from clicklift.sources.paths import expand

ShowSql = Annotated[
    bool, Parameter(help="Print the query that was run, on standard error.", show_default=False)
]

_CONTROL_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def input_files(tables: Sequence[str], options: Mapping[str, Any]) -> list[Path]:
    if "database" in options:
        return []
    sources = (*LOG_NAMES, "attributes")
    return expand([*tables, *(path for name in sources for path in options.get(name, ()))])


def show_query(audit: Audit) -> None:
    """Print the SQL. It quotes the data's labels, which must not steer the terminal."""
    print(_CONTROL_CODE.sub("\ufffd", audit.sql), file=sys.stderr)
