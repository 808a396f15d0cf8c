"""One chart, drawn in a Matplotlib Axes."""

from functools import cache
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation, Transform

from clicklift.render.charts import Guide
from clicklift.render.ruler import Ruler
from clicklift.render.scenes import GRID, INK, MUTED, Bar, Bars, Traces
from clicklift.render.text import wrap

_MARKERS = "oDs^"
# Matplotlib's own font has no Chinese, Japanese or Korean. These come with the usual systems.
_WIDER_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")

Legend = list[tuple[Any, str]]


@cache
def _fallback_fonts() -> list[str]:
    return sorted(set(get_font_names()).intersection(_WIDER_FONTS))


def lettering(size: float = 9, color: str = INK) -> dict[str, Any]:
    """Return the properties under which a text is drawn as typed, dollar signs and all."""
    family = [*mpl.rcParams["font.family"], *_fallback_fonts()]
    return {"size": size, "color": color, "family": family, "parse_math": False, "usetex": False}


def in_lines(text: str, width: int) -> str:
    return "\n".join(wrap(text, width))


def draw_titled(scene: Bars | Traces, ax: Axes) -> None:
    draw(scene, ax)
    above_guides = 8 + 11 * len(scene.x_guides)
    ax.set_title(
        in_lines(scene.title, 60), loc="left", pad=above_guides, weight="bold", **lettering(11)
    )


def draw(scene: Bars | Traces, ax: Axes) -> None:
    _rule(ax, "x", scene.x)
    # To place a label itself, even an empty one, Matplotlib measures every tick again.
    ax.xaxis.set_label_coords(0.5, 0, _below(ax, 0.26))
    if isinstance(scene, Bars):
        ax.yaxis.set_label_coords(0, 0.5)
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
            bbox_transform=_below(ax, 0.45),
            ncols=3 if max(map(len, labels)) < 24 else 2,
            frameon=False,
            fontsize=9,
            borderaxespad=0,
        )
        for text, label in zip(box.get_texts(), labels, strict=True):
            text.set(text=in_lines(label, 40), **lettering())


def _below(ax: Axes, inches: float) -> Transform:
    return ax.transAxes + ScaledTranslation(0, -inches, ax.figure.dpi_scale_trans)


def _rule(ax: Axes, side: str, ruler: Ruler) -> None:
    ax.set(**{f"{side}scale": "log" if ruler.log else "linear"})
    axis = ax.xaxis if side == "x" else ax.yaxis
    places, labels = [tick.at for tick in ruler.ticks], [tick.label for tick in ruler.ticks]
    axis.set_ticks(places, labels, **lettering(color=MUTED))
    axis.set_ticks([], minor=True)
    axis.set_tick_params(length=0, pad=5)
    axis.set_label_text(in_lines(ruler.title, 70 if side == "x" else 36), **lettering(color=MUTED))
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
        **lettering(8.5),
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
            **lettering(8.5),
        )
    names = ["\n".join(wrap(bar.label, 40)[:3]) for bar in scene.bars]
    ax.set_yticks(range(len(names)), names, **lettering())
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
        ax.text(
            1, guide.at, guide.label, transform=place, ha="right", va="bottom", **lettering(8.5)
        )
    for point, marker in zip(scene.points, cycle(_MARKERS), strict=False):
        [dot] = ax.plot(point.x, point.y, marker, color=INK, mec="white", markersize=8, zorder=4)
        legend.append((dot, point.label))
    return legend
