"""A document as one HTML page, or as a fragment for a notebook.

Charts are SVG marks placed in percent among ordinary text, so a phone narrows them and keeps
their words at reading size, which a scaled picture cannot do.
"""

import math
import re
from functools import cache

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from clicklift.data.arrays import Floats
from clicklift.render.document import FOR_THE_ANALYST, STATUS_WORDS, Document, check_title
from clicklift.render.grid import WordedColumn, WordedTable, to_grid
from clicklift.render.ruler import Ruler
from clicklift.render.scenes import Bars, Traces, stage
from clicklift.render.text import LONGEST_COMMAND, clean, columns
from clicklift.render.units import word

_FLAG = re.compile(r"(?<![^ (])--[a-z][a-z-]{1,24}\b")
# A browser would break a date at its hyphens, or part a number from its minus.
_WHOLE = re.compile(r"\b\d{4}-\d\d-\d\d\b|(?<![^ (])-[^\s\d&<-]{0,3}\d[\d,.]*%?")
_HYPHEN_AS_MINUS = re.compile(r"(?<![\w.%-])-(?=[^\s\d-]{0,3}\d)")
# In pixels, by report.css: beside a column of short names, a phone has this much room left.
_ROOM, _GAP, _LETTER, _SMALL_LETTER = 260, 14, 7.8, 6.4
_SHORT_NAME = 24


def to_html(document: Document, command: str | None = None) -> str:
    """Return a whole page, which loads nothing and runs nothing."""
    return _render("page.html", document, command)


def to_fragment(document: Document) -> str:
    """Return the report as one element, whose styles reach nothing outside it."""
    return _render("report.html", document, None)


def _render(template: str, document: Document, command: str | None) -> str:
    return (
        _environment()
        .get_template(template)
        .render(
            document=document, command=command and Markup.escape(clean(command, LONGEST_COMMAND))
        )
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else clean(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        FOR_THE_ANALYST=FOR_THE_ANALYST,
        STATUS_WORDS=STATUS_WORDS,
        across=lambda ruler, value: f"{100 * ruler.fraction(value):.2f}%",
        down=lambda ruler, value: f"{100 - 100 * ruler.fraction(value):.2f}%",
        area_path=_area_path,
        check_title=check_title,
        fits_a_phone=_fits_a_phone,
        line_path=_line_path,
        stage=stage,
        to_grid=to_grid,
        word=word,
    )
    environment.filters.update(
        minus=lambda text: Markup(_HYPHEN_AS_MINUS.sub("−", _whole(text))),
        prose=_prose,
        whole=_whole,
        width=columns,
    )
    environment.tests.update(bars=lambda scene: isinstance(scene, Bars), finite=math.isfinite)
    return environment


def _whole(text: str) -> Markup:
    """Escape a text, and keep each date and negative number in it on one line."""
    escaped = str(Markup.escape(clean(text)))
    return Markup(_WHOLE.sub(r'<span class="cl-whole">\g<0></span>', escaped))


def _prose(text: str) -> Markup:
    """Also set a sentence's flags as code."""
    return Markup(_FLAG.sub(r"<code>\g<0></code>", str(_whole(text))))


def _fits_a_phone(grid: WordedTable) -> bool:
    """Say whether a table can keep its columns there, which is far shorter than a card an item."""

    def width(column: WordedColumn) -> float:
        large = [*column.heading.split(), *(cell.figure for cell in column.cells)]
        small = [column.per, *(end for cell in column.cells for end in cell.interval.split())]
        return max(_LETTER * max(map(columns, large)), _SMALL_LETTER * max(map(len, small)))

    names, *others = grid.columns
    short = all(columns(cell.figure) <= _SHORT_NAME for cell in names.cells)
    return short and sum(width(column) + _GAP for column in others) <= _ROOM


def _runs(drawn: Floats) -> list[Floats]:
    """Split lines of coordinates into the stretches that have no gap."""
    known = ~np.isnan(drawn).any(axis=1)
    stretches = np.split(drawn, np.flatnonzero(np.diff(known)) + 1)
    return [stretch for stretch in stretches if not np.isnan(stretch).any() and len(stretch)]


def _coordinates(x: Floats, y: Floats) -> str:
    pairs = zip((1000 * x).tolist(), (1000 - 1000 * y).tolist(), strict=True)
    return " ".join(f"{across:.1f},{down:.0f}" for across, down in pairs)


def _beyond(ruler: Ruler, values: Floats) -> Floats:
    """Place values so that a line which leaves the chart is cut off, not bent along its edge."""
    return ruler.fraction(values) + 0.02 * (values > ruler.high) - 0.02 * (values < ruler.low)


def _line_path(scene: Traces, x: Floats, y: Floats) -> Markup:
    runs = _runs(np.column_stack([scene.x.fraction(x), _beyond(scene.y, y)]))
    return Markup("".join(f"M{_coordinates(*run.T)}h0" for run in runs))


def _area_path(scene: Traces, x: Floats, band: tuple[Floats, Floats]) -> Markup:
    runs = _runs(np.column_stack([scene.x.fraction(x), *map(scene.y.fraction, band)]))
    edges = ((_coordinates(*run.T[[0, 1]]), _coordinates(*run[::-1].T[[0, 2]])) for run in runs)
    return Markup("".join(f"M{there} {back}Z" for there, back in edges))
