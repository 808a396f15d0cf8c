"""Timing, shared by every benchmark."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

CLICKLIFT = [str(Path(sys.executable).with_name("clicklift"))]


class Timing(NamedTuple):
    seconds: float
    peak_mb: float | None = None


class Comparison(NamedTuple):
    """One line of the table. The ratio is the peer's time over ours, unless it is given."""

    work: str
    ours: Timing
    peer_name: str = ""
    peer: Timing | None = None
    target: float | None = None  # the least ratio that we accept; 0.5 is "within 2x"
    ratio: float | None = None


def python(code: str) -> list[str]:
    return [sys.executable, "-c", code]


# A child's peak memory starts from its parent's, so a small process launches and measures it.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def _run_process(command: list[str]) -> Timing:
    printed = subprocess.check_output([*python(_LAUNCHER), *map(str, command)])
    return Timing(*map(float, printed.split()))


def _run_call(call: Callable[[], object]) -> Timing:
    start = time.perf_counter()
    call()
    return Timing(time.perf_counter() - start)


def race(*entrants: list[str] | Callable[[], object], repeats: int = 3) -> list[Timing]:
    """Time whole processes or calls in turn, so that all meet the same load, and take medians."""
    rounds = [
        [_run_call(entrant) if callable(entrant) else _run_process(entrant) for entrant in entrants]
        for _ in range(repeats)
    ]
    return [
        Timing(median(run.seconds for run in runs), runs[-1].peak_mb)
        for runs in zip(*rounds, strict=True)
    ]
