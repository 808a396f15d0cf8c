"""A document's charts as a Matplotlib figure, for notebooks, slides and image files."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from clicklift.errors import InputError, did_you_mean
from clicklift.render.charts import Chart
from clicklift.render.document import Document
from clicklift.render.marks import draw, draw_titled, in_lines, lettering
from clicklift.render.pixels import PngCanvas
from clicklift.render.scenes import INK, MUTED, Bars, Traces, stage
from clicklift.render.text import clean, wrap

_WIDTH = 8.0  # inches
_LINE, _PAD = 0.2, 0.12
_LEFT = _PAD / _WIDTH
_FAILED = "#a61b1b"
_DPI = {"png": 150, "svg": 72}
# Text in an SVG stays text, and the same result gives the same bytes. Hinting is slow.
_IMAGE_STYLE: dict[Any, Any] = {
    "axes.titley": 1,
    "savefig.bbox": "standard",
    "savefig.dpi": "figure",
    "svg.fonttype": "none",
    "svg.hashsalt": "clicklift",
    "text.hinting": "no_hinting",
}


def plot(document: Document, name: str | Axes | None, ax: Any) -> Any:
    """Draw one chart and return its axes, or every chart and return their figure."""
    if isinstance(name, Axes):
        name, ax = None, name
    charts = _charts(document, name)
    if ax is not None:
        for chart, one in zip(charts, np.ravel(ax), strict=False):
            draw_titled(stage(chart), one)
        return ax
    from matplotlib import pyplot

    figure = pyplot.figure()
    _fill(figure, charts, document, verdict=name is None)
    return figure if name is None else figure.axes[0]


def to_image(document: Document, kind: str) -> bytes:
    """Return every chart, under the verdict, as one PNG or SVG."""
    image, charts = io.BytesIO(), _charts(document, None)
    with mpl.rc_context(_IMAGE_STYLE):
        # On its final canvas and resolution, each text is measured once.
        figure = Figure(dpi=_DPI[kind])
        (PngCanvas if kind == "png" else FigureCanvasSVG)(figure)
        about = {"Title": clean(document.title), "Description": clean(document.answer)}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            _fill(figure, charts, document, verdict=True)
            packing: dict[str, Any] = {"pil_kwargs": {"compress_level": 3}} if kind == "png" else {}
            figure.savefig(image, format=kind, metadata={**about, "Date": None}, **packing)
    return image.getvalue()


def _charts(document: Document, name: str | None) -> list[Chart]:
    charts = document.charts()
    if not charts:
        raise InputError("This result has no chart. Its figures are in the text, CSV and JSON.")
    names = [chart.name for chart in charts]
    if name is not None and name not in names:
        raise InputError(
            f"There is no chart named {name!r}.{did_you_mean(str(name), names)} "
            f"This result has: {', '.join(names)}."
        )
    return [chart for chart in charts if name in (None, chart.name)]


def _height(scene: Bars | Traces) -> float:
    if isinstance(scene, Bars):
        marks = 0.42 * len(scene.bars) + 0.2
    else:  # with room for a long legend
        marks = 2.3 + _LINE * sum(len(wrap(one.label, 40)) for one in scene.traces) / 2
    return marks + 1.5 + _LINE * len(wrap(scene.description, 110))


def _fill(figure: Figure, charts: Sequence[Chart], document: Document, *, verdict: bool) -> None:
    """Stack the charts. A picture travels alone, so it carries the checks that failed."""
    scenes = [stage(chart) for chart in charts]
    notices = [(f"Failed check: {c.message}", _FAILED) for c in document.checks_that("fail")]
    subject = f"{document.subject}: " if document.subject else ""
    notices += [(f"{subject}{document.answer} {document.level_note}", INK)] * verdict
    lines = [(line, colour) for text, colour in notices for line in wrap(clean(text), 92)]
    heights = [_height(scene) for scene in scenes]
    heading = _LINE * (len(lines) + 1) if lines else 0
    total = heading + sum(heights)
    figure.set(size_inches=(_WIDTH, total), facecolor="white")
    for at, (line, colour) in enumerate(lines, start=1):
        figure.text(_LEFT, 1 - _LINE * (at + 0.4) / total, line, **lettering(10.5, colour))
    if not verdict:  # one chart, which the caller may go on to change
        figure.set_layout_engine(
            "constrained", rect=(0, 0, 1, 1 - heading / total), h_pad=_PAD, w_pad=_PAD
        )
        draw_titled(scenes[0], figure.add_subplot(facecolor="white"))
        caption = in_lines(scenes[0].description, 110)
        figure.supxlabel(caption, x=_LEFT, ha="left", **lettering(color=MUTED))
        return
    figure.set_layout_engine("none")
    for scene, height, top in zip(scenes, heights, np.cumsum(heights[::-1])[::-1], strict=True):
        _panel(figure, scene, (top - height + _PAD) / total, (top - _PAD) / total)


def _panel(figure: Figure, scene: Bars | Traces, bottom: float, top: float) -> None:
    """Fit a chart between its title and its caption. A layout engine would measure it twice."""
    title = figure.text(
        _LEFT, top, in_lines(scene.title, 75), va="top", weight="bold", **lettering(11)
    )
    caption = in_lines(scene.description, 110)
    below = figure.text(_LEFT, bottom, caption, va="bottom", **lettering(color=MUTED))
    pad = _PAD * figure.dpi
    room = Bbox.from_extents(
        pad,
        below.get_window_extent().y1 + pad,
        figure.bbox.x1 - pad,
        title.get_window_extent().y0 - pad,
    )
    to_shares = figure.transFigure.inverted()
    ax = figure.add_axes(room.transformed(to_shares).bounds, facecolor="white")
    draw(scene, ax)
    # Drawn to fill the room, its words stick out by as much as it must shrink.
    overhang = (ax.get_tightbbox() or room).get_points() - room.get_points()
    ax.set_position(Bbox(room.get_points() - overhang).transformed(to_shares))
    if legend := ax.get_legend():
        legend.set_bbox_to_anchor((_LEFT, to_shares.transform(room.p0)[1]), figure.transFigure)
        legend.set_loc("lower left")
