"""Charts in Matplotlib, for notebooks, slides and image files."""

import io
import warnings
from collections.abc import Sequence
from functools import cache
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox, ScaledTranslation

from clicklift.errors import InputError, did_you_mean
from clicklift.render.charts import Chart, Guide
from clicklift.render.document import Document
from clicklift.render.ruler import Ruler
from clicklift.render.scenes import GRID, INK, MUTED, Bar, Bars, Traces, stage
from clicklift.render.text import clean, wrap

_WIDTH = 8.0  # inches
_LINE, _PAD = 0.2, 0.12
_LEFT = _PAD / _WIDTH
_FAILED = "#a61b1b"
_MARKERS = "oDs^"
# Matplotlib's own font has no Chinese, Japanese or Korean. These come with the usual systems.
_WIDER_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
_DPI = {"png": 150, "svg": 72}
# Text in an SVG stays text, and the same result gives the same bytes. Hinting is slow.
_IMAGE_STYLE: dict[Any, str] = {
    "savefig.dpi": "figure",
    "svg.fonttype": "none",
    "svg.hashsalt": "clicklift",
    "text.hinting": "no_hinting",
}

Legend = list[tuple[Any, str]]


def plot(document: Document, name: str | Axes | None, ax: Any) -> Any:
    """Draw one chart and return its axes, or every chart and return their figure."""
    if isinstance(name, Axes):
        name, ax = None, name
    charts = _charts(document, name)
    if ax is not None:
        for chart, one in zip(charts, np.ravel(ax), strict=False):
            _draw_titled(stage(chart), one)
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
        (FigureCanvasAgg if kind == "png" else FigureCanvasSVG)(figure)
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


@cache
def _fallback_fonts() -> list[str]:
    return sorted(set(get_font_names()).intersection(_WIDER_FONTS))


def _text(size: float = 9, color: str = INK) -> dict[str, Any]:
    """Return the properties under which a text is drawn as typed, dollar signs and all."""
    family = [*mpl.rcParams["font.family"], *_fallback_fonts()]
    return {"size": size, "color": color, "family": family, "parse_math": False, "usetex": False}


def _lines(text: str, width: int) -> str:
    return "\n".join(wrap(text, width))


def _name(label: str) -> str:
    return "\n".join(wrap(label, 40)[:3])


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
        figure.text(_LEFT, 1 - _LINE * (at + 0.4) / total, line, **_text(10.5, colour))
    if not verdict:  # one chart, which the caller may go on to change
        figure.set_layout_engine(
            "constrained", rect=(0, 0, 1, 1 - heading / total), h_pad=_PAD, w_pad=_PAD
        )
        _draw_titled(scenes[0], figure.add_subplot(facecolor="white"))
        caption = _lines(scenes[0].description, 110)
        figure.supxlabel(caption, x=_LEFT, ha="left", **_text(color=MUTED))
        return
    figure.set_layout_engine("none")
    for scene, height, top in zip(scenes, heights, np.cumsum(heights[::-1])[::-1], strict=True):
        _panel(figure, scene, (top - height + _PAD) / total, (top - _PAD) / total)


def _panel(figure: Figure, scene: Bars | Traces, bottom: float, top: float) -> None:
    """Fit a chart between its title and its caption. A layout engine would take twice as long."""
    title = figure.text(_LEFT, top, _lines(scene.title, 75), va="top", weight="bold", **_text(11))
    caption = _lines(scene.description, 110)
    below = figure.text(_LEFT, bottom, caption, va="bottom", **_text(color=MUTED))
    pad = _PAD * figure.dpi
    room = Bbox.from_extents(
        pad,
        below.get_window_extent().y1 + pad,
        figure.bbox.x1 - pad,
        title.get_window_extent().y0 - pad,
    )
    to_shares = figure.transFigure.inverted()
    ax = figure.add_axes(room.transformed(to_shares).bounds, facecolor="white")
    _draw(scene, ax)
    # Drawn to fill the room, its words stick out by as much as it must shrink.
    overhang = (ax.get_tightbbox() or room).get_points() - room.get_points()
    ax.set_position(Bbox(room.get_points() - overhang).transformed(to_shares))
    if legend := ax.get_legend():
        legend.set_bbox_to_anchor((_LEFT, to_shares.transform(room.p0)[1]), figure.transFigure)
        legend.set_loc("lower left")


def _draw_titled(scene: Bars | Traces, ax: Axes) -> None:
    _draw(scene, ax)
    above_guides = 8 + 11 * len(scene.x_guides)
    ax.set_title(_lines(scene.title, 60), loc="left", pad=above_guides, weight="bold", **_text(11))


def _draw(scene: Bars | Traces, ax: Axes) -> None:
    _rule(ax, "x", scene.x)
    legend = _draw_bars(scene, ax) if isinstance(scene, Bars) else _draw_traces(scene, ax)
    for at, guide in enumerate(scene.x_guides):
        _draw_x_guide(guide, ax, scene.x, line=at)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(MUTED)
    ax.set_axisbelow(True)
    if legend:
        handles, labels = zip(*legend, strict=True)
        box = ax.legend(
            handles,
            ["-"] * len(labels),  # Matplotlib would drop a name that starts with an underscore
            loc="upper left",
            bbox_to_anchor=(0, 0),
            bbox_transform=ax.transAxes + ScaledTranslation(0, -0.45, ax.figure.dpi_scale_trans),
            ncols=3 if max(map(len, labels)) < 24 else 2,
            frameon=False,
            fontsize=9,
            borderaxespad=0,
        )
        for text, label in zip(box.get_texts(), labels, strict=True):
            text.set(text=_lines(label, 40), **_text())


def _rule(ax: Axes, side: str, ruler: Ruler) -> None:
    ax.set(**{f"{side}scale": "log" if ruler.log else "linear"})
    axis = ax.xaxis if side == "x" else ax.yaxis
    places, labels = [tick.at for tick in ruler.ticks], [tick.label for tick in ruler.ticks]
    axis.set_ticks(places, labels, **_text(color=MUTED))
    axis.set_ticks([], minor=True)
    axis.set_tick_params(length=0, pad=5)
    axis.set_label_text(_lines(ruler.title, 70 if side == "x" else 36), **_text(color=MUTED))
    axis.grid(color=GRID)
    ax.set(**{f"{side}lim": (ruler.low, ruler.high)})


def _draw_x_guide(guide: Guide, ax: Axes, ruler: Ruler, line: int) -> None:
    ax.axvline(guide.at, color=INK, linewidth=0.9, dashes=(4, 3))
    on_left = ruler.fraction(guide.at) <= 0.5
    stem = {"arrowstyle": "-", "color": MUTED, "lw": 0.5, "relpos": (0 if on_left else 1, 0)}
    ax.annotate(
        guide.label,
        (guide.at, 1),
        xycoords=("data", "axes fraction"),
        xytext=(0, 3 + 11 * line),
        textcoords="offset points",
        ha="left" if on_left else "right",
        arrowprops=stem if line else None,
        **_text(8.5),
    )


def _dot(bar: Bar) -> dict[str, Any]:
    face = "white" if bar.hollow else bar.colour
    return {"color": bar.colour, "marker": "D" if bar.role == "assumed" else "o", "mfc": face}


def _stroke(bar: Bar) -> dict[str, Any]:
    width, alpha = (9, 0.55) if bar.is_range else (2.2, 1)
    return {"color": bar.colour, "linewidth": width, "alpha": alpha, "solid_capstyle": "butt"}


def _draw_bars(scene: Bars, ax: Axes) -> Legend:
    beside: dict[str, Any] = {"color": INK, "marker": "x", "markersize": 5, "linestyle": ""}
    for at, bar in enumerate(scene.bars):
        ax.plot([bar.low, bar.high], [at, at], **_stroke(bar))
        ax.plot(bar.mark, at, markersize=7, mew=1.6, **_dot(bar))
        if scene.beside_label:
            ax.plot(bar.beside, at, **beside)
        for runs, end, arrow in (
            (bar.runs_lower, scene.x.low, "<"),
            (bar.runs_higher, scene.x.high, ">"),
        ):
            if runs:
                ax.plot(end, at, marker=arrow, markersize=9, color=bar.colour, clip_on=False)
        ax.annotate(
            f"{bar.wording.figure}\n{bar.wording.interval}".strip(),
            (1, at),
            xycoords=("axes fraction", "data"),
            xytext=(10, 0),
            textcoords="offset points",
            va="center",
            **_text(8.5),
        )
    ax.set_yticks(range(len(scene.bars)), [_name(bar.label) for bar in scene.bars], **_text())
    ax.tick_params(axis="y", length=0, pad=8)
    ax.set_ylim(max(len(scene.bars), 1) - 0.5, -0.5)
    legend: Legend = [
        (Line2D([], [], **(_stroke(bar) if bar.is_range else _dot(bar))), words)
        for words, bar in scene.meanings
    ]
    return legend + [(Line2D([], [], **beside), scene.beside_label)] * bool(scene.beside_label)


def _draw_traces(scene: Traces, ax: Axes) -> Legend:
    _rule(ax, "y", scene.y)
    legend: Legend = []
    for label, (colour, dashes), x, y, band in scene.traces:
        drawn: list[Artist] = []
        if band:
            low, high = map(scene.y.clip, band)
            drawn.append(ax.fill_between(x, low, high, color=colour, alpha=0.13, linewidth=0))
        if y is not None:
            marker = "o" if np.isfinite(y).sum() == 1 else ""
            drawn += ax.plot(x, y, color=colour, lw=1.8, linestyle=(0, dashes), marker=marker)
        legend += [(tuple(drawn), label)] * bool(label and drawn)
    for guide in scene.y_guides:
        ax.axhline(guide.at, color=INK, linewidth=0.9, dashes=(4, 3))
        place = ax.get_yaxis_transform()
        ax.text(1, guide.at, guide.label, transform=place, ha="right", va="bottom", **_text(8.5))
    for point, marker in zip(scene.points, cycle(_MARKERS), strict=False):
        [dot] = ax.plot(point.x, point.y, marker, color=INK, mec="white", markersize=8, zorder=4)
        legend.append((dot, point.label))
    return legend
