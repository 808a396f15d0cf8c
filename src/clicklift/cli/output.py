"""The flags and the exit status that commands share."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self

from cyclopts import Parameter

from clicklift.data.labels import Labels
from clicklift.errors import ClickliftError, InputError
from clicklift.files import StrPath, check_destination
from clicklift.render.result import ENDINGS, Result, ending_of
from clicklift.render.text import clean

CHECK_FAILED = 1


@Parameter(name="*", show_default=False)
@dataclass(frozen=True, kw_only=True)
class Output:
    """Where a result goes.

    Parameters
    ----------
    output
        Also write a file: .html, .md, .csv, .json, .png or .svg. May be repeated.
    json
        Print JSON instead of text.
    title
        A name for this result, shown in every display.
    currency
        The currency that the money is in, as EUR or $. Nothing is converted.
    """

    output: Annotated[tuple[Path, ...], Parameter(alias="-o", metavar="FILE")] = ()
    json: bool = False
    title: Annotated[str | None, Parameter(metavar="TEXT")] = None
    currency: Annotated[str | None, Parameter(metavar="TEXT")] = None

    def check(self, inputs: Iterable[StrPath] = ()) -> None:
        """Refuse an unusable destination. Call this before any long work."""
        Labels(title=self.title, currency=self.currency)
        sources = list(inputs)
        for path in self.output:
            ending_of(path)
            check_destination(path, sources)

    def apart_from_data(self) -> tuple[Path | None, Self]:
        """Tell the one destination of a command's data from those of its result."""
        endings = set(ENDINGS) - {".csv"}
        reports = tuple(path for path in self.output if path.suffix.lower() in endings)
        data = [path for path in self.output if path not in reports]
        if len(data) > 1:
            raise InputError(f"The data go to one place, and -o names {data[0]} and {data[1]}.")
        return next(iter(data), None), replace(self, output=reports)

    def save(self, result: Result) -> None:
        result = result.labelled(title=self.title, currency=self.currency)
        for path in self.output:
            result.save(path, command=command_for_reports(sys.argv[1:]))
            print(f"Wrote {clean(path)}", file=sys.stderr)

    def emit(self, result: Result) -> int:
        """Write and print a result, and return the exit status."""
        result = result.labelled(title=self.title, currency=self.currency)
        self.save(result)
        text = result.to_json() if self.json else str(result)
        with printing():
            print(text)
        return status_of(result)


TO_TERMINAL = Output()


def command_for_reports(arguments: Sequence[str]) -> str:
    """A report is sent on. So it omits a warehouse's address, and whatever may name a person."""
    shown = ["clicklift"]
    for argument in arguments:
        flag, value = re.findall(r"(?s)^(--[\w-]+=)?(.*)", argument)[0]
        option = flag.removesuffix("=") or shown[-1]
        if option == "--database":
            value = re.sub(r"(?s)^([\w+]+://)?.*", r"\1…", value, count=1)
        elif option == "--where":
            value = re.sub(r"(?s)=.*", "=…", value)
        elif re.search(r"(?is)\bselect\b.*\bfrom\s", value) and option != "--title":
            value = "SELECT …"
        shown.append(flag + value)
    return shlex.join(shown)


def status_of(result: Result) -> int:
    return CHECK_FAILED if any(check.status == "fail" for check in result.checks) else 0


@contextmanager
def printing() -> Iterator[None]:
    """Write to standard output, where a closed pipe is no fault and a full disk is one message."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Python flushes again as it exits, and would report the same fault with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` has seen enough
            raise ClickliftError(f"Cannot print the result: {error.strerror}.") from error
