"""Reports, images and exports, beside Matplotlib drawing as many empty charts."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import clicklift as cl
from benchmarks.harness import CLICKLIFT, Comparison, python, race
from clicklift.render.result import Result

WITHIN = 1 / 1.5
EMPTY_CHARTS = """
import io
from matplotlib.figure import Figure
for _ in range({count}):
    figure = Figure()
    figure.add_subplot()
    figure.savefig(io.BytesIO(), format={kind!r})
"""


def _whole_command(work: str, arguments: list[str], result: Result, path: Path) -> Comparison:
    """Time the whole process, start-up and estimates included."""
    count, is_report = len(result.chart_names), path.suffix == ".html"
    peer = python(EMPTY_CHARTS.format(count=count, kind="svg" if is_report else path.suffix[1:]))
    ours, theirs = race([*CLICKLIFT, *arguments, "-o", str(path)], peer, repeats=5)
    name = f"importing Matplotlib and drawing {count} empty charts"
    return Comparison(work, ours, name, theirs, WITHIN)


def _in_python(work: str, result: Result) -> Comparison:
    count = len(result.chart_names)
    peer = partial(exec, EMPTY_CHARTS.format(count=count, kind="svg"), {})
    ours, theirs = race(result.to_html, peer, repeats=5)
    return Comparison(work, ours, f"Matplotlib drawing {count} empty charts", theirs, WITHIN)


def _many_ads() -> Iterator[Comparison]:
    random = np.random.default_rng(0)
    impressions = random.integers(100, 100_000, 100_000)
    clicks = random.binomial(impressions, random.beta(20, 2000, impressions.size))
    result = cl.ctr(clicks=clicks, impressions=impressions)
    frame = result.to_pandas()
    yield _in_python("to_html, 100,000 ads", result)
    ours, theirs = race(result.to_csv, lambda: frame.to_csv(io.StringIO()))
    yield Comparison("to_csv, 100,000 ads", ours, "pandas writing the same table", theirs)
    yield Comparison("to_json, 100,000 ads", *race(result.to_json))


def run(folder: Path) -> Iterator[Comparison]:
    arguments = [
        "analyze",
        "--example=campaign-2",
        "--assume=no-harm",
        "--spend=4e4",
        "--value=120",
    ]
    campaign = cl.analyze(cl.example("campaign-2"), assume="no-harm", spend=4e4, value=120)
    for ending in (".html", ".png", ".svg"):
        path = folder / f"campaign{ending}"
        yield _whole_command(f"analyze -o {ending}, Campaign 2", arguments, campaign, path)
    yield _in_python("to_html, Campaign 2", campaign)

    rate = cl.ctr(clicks=4, impressions=5)
    yield _whole_command("ctr -o .html, one ad", ["ctr", "4/5"], rate, folder / "ad.html")

    cl.simulate("counts", output=folder / "report-segments", segments=500, users=5_000_000)
    segments = cl.analyze(cl.read_users(folder / "report-segments" / "counts.csv", by="audience"))
    yield _in_python("to_html, 500 segments", segments)
    yield from _many_ads()
