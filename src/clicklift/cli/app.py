"""The `clicklift` command."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from clicklift.errors import ClickliftError
from clicklift.render.text import clean
from clicklift.version import __version__

BAD_INPUT = 2
INTERRUPTED = 130

_HELP = """What your ads caused, and how much of it came through clicks.

Start with `clicklift analyze --example campaign-2`."""
_COMMANDS = {
    "analyze": "Estimate what a campaign caused, from counts, a user table or logs.",
    "counts": "Reduce logs or a user table to a small counts table.",
    "ctr": "Estimate ads' click rates, and which ad is best.",
    "forecast": "Forecast the clicks and cost of the next impressions.",
    "plan": "Find the users, lift or power of a test.",
    "assign": "Put ids into arms by a salted hash.",
    "simulate": "Write an experiment whose truth is known.",
    "validate": "Repeat the paper's validation study (its Figure 2).",
    "calibrate": "Measure each estimate's bias, coverage and width at your own rates.",
}


def _app(chosen: Sequence[str]) -> App:
    app = App(
        name="clicklift",
        help=_HELP,
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for position, (name, summary) in enumerate(_COMMANDS.items()):
        # A summary lists a command without importing it, but would hide its own longer help.
        listing = None if name in chosen else summary
        app.command(f"clicklift.cli.{name}:{name}", name=name, help=listing, sort_key=position)
    return app


def _complain(message: object) -> None:
    # A message may quote a file's text, which must not steer the terminal.
    print("clicklift:", "\n".join(map(clean, str(message).split("\n"))), file=sys.stderr)


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    try:
        app = _app(arguments[:1])
        return int(app(list(arguments), exit_on_error=False, print_error=False) or 0)
    except (ClickliftError, CycloptsError, OSError) as error:
        _complain(error)
    except MemoryError:
        _complain("There is not enough memory for this. Use fewer draws, segments or ads.")
    except KeyboardInterrupt:
        _complain("Stopped.")
        return INTERRUPTED
    return BAD_INPUT


def main() -> None:
    # Our matrices are small, so BLAS threads would only spin on the engine's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage; collecting among them slows each start.
    gc.set_threshold(100_000)
    # Being told to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
