"""Run the benchmarks, and print their table as Markdown."""

import argparse
import compileall
from importlib import import_module
from pathlib import Path
from tempfile import gettempdir

from benchmarks.harness import Comparison, Timing

NAMES = "analyze tables logs warehouse scaling rates geo review planning reports".split()


def shown(timing: Timing | None) -> str:
    if timing is None:
        return ""
    seconds = timing.seconds
    time = f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
    return time if timing.peak_mb is None else f"{time}, {timing.peak_mb:,.0f} MB"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×"


def line(found: Comparison) -> str:
    ratio = found.ratio or (found.peer and found.peer.seconds / found.ours.seconds)
    speed = target = ""
    if ratio:
        speed = f"{times(ratio)} faster" if ratio >= 1 else f"{times(1 / ratio)} as long"
    if ratio and found.target:
        target = times(found.target) if found.target >= 1 else f"within {times(1 / found.target)}"
        target += "" if ratio >= found.target else ", **missed**"
    cells = found.work, shown(found.ours), found.peer_name, shown(found.peer), speed, target
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}")
    parser.add_argument("--folder", type=Path, default=Path(gettempdir(), "clicklift-benchmarks"))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    # As pip does for the peers. Python may be set not to keep what it compiles of a checkout.
    compileall.compile_dir(Path(__file__).parents[1] / "src", quiet=1)
    print("| Work | clicklift | Peer or baseline | Its time | Result | Target |")
    print("|---|---|---|---|---|---|", flush=True)
    for name in arguments.names or NAMES:
        for found in import_module(f"benchmarks.{name}").run(arguments.folder):
            print(line(found), flush=True)


main()
