"""The `clicklift` command."""

import gc
import os
import re
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cyclopts import (
    App,
    CycloptsError,
    Group,
    MissingArgumentError,
    Parameter,
    Token,
    UnknownOptionError,
    convert,
)

from clicklift.data.options import flag_name, keyword_name, option_hint, parse_number, parse_whole
from clicklift.errors import ClickliftError, without_passwords
from clicklift.render.text import clean
from clicklift.version import __version__

BAD_INPUT = 2
INTERRUPTED = 130

_HELP = """What your ads caused, and how much of it came through clicks.

Start with `clicklift analyze --example campaign-2`."""
_COMMANDS = {
    "What did my ads cause?": {
        "analyze": "Estimate what a campaign caused, from counts, a user table or logs.",
        "geo": "Plan and analyze a test that switches ads on or off by region.",
        "review": "Learn from many tests: the typical lift, and what clicks say of it.",
    },
    "Which ads should I keep?": {
        "cpa": "Estimate ads' cost per conversion, and which to keep or pause.",
        "ctr": "Estimate ads' click rates, and which ad is best.",
        "forecast": "Forecast clicks, conversions and cost from a spend or from impressions.",
    },
    "How do I set up a test?": {
        "plan": "Find the users, lift or power of a test.",
        "assign": "Put ids into arms by a salted hash.",
    },
    "How do I keep and share results?": {
        "counts": "Reduce logs or a user table to a small counts table.",
        "show": "Display a saved result, or convert it.",
    },
    "Can I trust the answers?": {
        "simulate": "Write an experiment whose truth is known.",
        "calibrate": "Measure each estimate's bias, coverage and width at your own rates.",
        "validate": "Repeat the paper's validation study (its Figure 2).",
    },
}


def _as_typed(kind: Any, tokens: Sequence[Token]) -> Any:
    """Cyclopts alone would round 2.5 to 2, and refuse 20,000,000 and 10%."""
    if kind in (int, float):
        parse = parse_whole if kind is int else parse_number
        return parse(tokens[0].value, "it")
    return convert(kind, tokens)


def _with_negative_percentages(arguments: Sequence[str]) -> list[str]:
    """Attach -10% to its flag, since alone it passes for a flag itself."""
    joined: list[str] = []
    for argument in arguments:
        if joined and re.fullmatch(r"-[\d.]+%", argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def _app(chosen: Sequence[str]) -> App:
    app = App(
        name="clicklift",
        help=_HELP,
        version=__version__,
        default_parameter=Parameter(negative=(), converter=_as_typed),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    app["--help"].group = app["--version"].group = Group("Help", sort_key=len(_COMMANDS))
    for place, (question, commands) in enumerate(_COMMANDS.items()):
        group = Group(question, sort_key=place)
        for position, (name, summary) in enumerate(commands.items()):
            # A summary lists a command without importing it, but would hide its own longer help.
            listing = None if name in chosen else summary
            path = f"clicklift.cli.{name}:{name}"
            app.command(path, name=name, help=listing, group=group, sort_key=position)
    return app


def _unknown(error: UnknownOptionError) -> str:
    typed = (error.token.keyword or error.token.value).partition("=")[0]
    flags = [name for argument in error.argument_collection for name in argument.names]
    known = [keyword_name(flag) for flag in flags if flag.startswith("--")]
    return f"Unknown option: {typed}.{option_hint(keyword_name(typed), known, flag_name)}"


def _missing(error: MissingArgumentError) -> str:
    """Cyclopts says of an absent flag that it "requires an argument"."""
    if error.keyword or not error.argument:
        return str(error)
    return f"{error.argument.name} is missing. See --help for what to give."


def _complain(message: object) -> None:
    # A message may quote a file's text, which must not steer the terminal.
    lines = without_passwords(str(message)).split("\n")
    print("clicklift:", "\n".join(map(clean, lines)), file=sys.stderr)


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    try:
        app = _app(arguments[:1])
        return int(
            app(_with_negative_percentages(arguments), exit_on_error=False, print_error=False) or 0
        )
    except UnknownOptionError as error:
        _complain(_unknown(error))
    except MissingArgumentError as error:
        _complain(_missing(error))
    except (ClickliftError, CycloptsError, OSError) as error:
        _complain(error)
    except MemoryError:
        _complain("There is not enough memory for this. Use fewer draws, segments or ads.")
    except KeyboardInterrupt:
        _complain("Stopped.")
        return INTERRUPTED
    return BAD_INPUT


def _defer_numpy_tools() -> None:
    """SciPy touches every part of NumPy. These two, which nothing runs, are a sixth of a start."""
    import lazy_loader
    import numpy as np

    for name in "f2py", "testing":
        setattr(np, name, lazy_loader.load(f"numpy.{name}", suppress_warning=True))


def _skip_matplotlib_help() -> None:
    """Matplotlib spends a third of its import writing docstrings, which a command never shows."""
    from matplotlib import artist

    artist.kwdoc = lambda artist: ""


def main() -> None:
    # Our matrices are small, so BLAS threads would only spin on the engine's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage; collecting among them slows each start.
    gc.set_threshold(1_000_000)
    _defer_numpy_tools()
    if any(argument.lower().endswith((".png", ".svg")) for argument in sys.argv):
        _skip_matplotlib_help()
    # Being told to stop cleans up as Ctrl-C does.
    for name in "SIGTERM", "SIGHUP", "SIGQUIT":
        # Windows has only the first, and nohup ignores a hang-up.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    # A scheduler may start us with standard output closed.
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
    status = run(sys.argv[1:])
    # Searching every module for garbage on the way out would add a tenth to a short run.
    gc.freeze()
    sys.exit(status)
