"""Flag types that several commands share."""

from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter, Token

from clicklift.values.options import parse_whole


def _whole(_: object, tokens: Sequence[Token]) -> int:
    return parse_whole(tokens[0].value, tokens[0].keyword or "The count")


# Cyclopts would round 2.5 to 2, and refuse 20,000,000.
Whole = Annotated[int, Parameter(converter=_whole)]
OptionalWhole = Annotated[int | None, Parameter(converter=_whole)]
