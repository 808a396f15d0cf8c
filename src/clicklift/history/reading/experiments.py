"""The tests in a user table or in logs, told apart by an experiment column."""

from collections.abc import Iterator, Mapping
from typing import Any

from clicklift.data.counts import Counts
from clicklift.errors import InputError
from clicklift.history.reading.analyzed import from_result
from clicklift.history.reading.entry import Entry
from clicklift.lift.analyze import analyze
from clicklift.parse.headers import listed, quoted
from clicklift.reduce.experiments import read_each


def _group(name: str, counts: Counts, by: str | None) -> str | None:
    if by is None:
        return None
    values = sorted({str(x) for column in counts.cells.segments.values() for x in column.tolist()})
    if len(values) != 1:
        raise InputError(
            f"--by {quoted(by)} must be the same throughout a test, as its channel is, and "
            f"{quoted(name)} has {listed(values)}. For the segments of one test, use analyze."
        )
    return values[0]


def read_experiments(source: Any, by: str | None, reading: Mapping[str, Any]) -> Iterator[Entry]:
    """Analyze each one, so that it is compared and checked as it would be on its own."""
    if "experiment" in reading:
        raise InputError("--experiment picks one test, and a review reads all. Use --where.")
    found = dict(read_each(source, {**reading, "by": by} if by else reading))
    refusals = [one for one in found.values() if isinstance(one, InputError)]
    if refusals and len(refusals) == len(found):  # the fault lies with the options or the file
        raise refusals[0]
    for name, counts in found.items():
        place = f"The test {quoted(name)}"
        if isinstance(counts, InputError):
            yield Entry(name, place, failure=str(counts).rstrip("."))
        else:
            test = from_result(name, place, analyze(counts))
            # The experiment column has said that they are different tests.
            yield test._replace(group=_group(name, counts, by), marks=())
