"""A document as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Sequence

from clicklift.data.checks import Check
from clicklift.render.document import (
    FOR_THE_ANALYST,
    STATUS_WORDS,
    Document,
    Row,
    Section,
    check_title,
)
from clicklift.render.grid import to_grid
from clicklift.render.text import LONGEST_COMMAND, clean
from clicklift.render.units import show

_LONGEST_WHOLE_TABLE, _TOP = 50, 25
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Markup anywhere; an underscore at a word's edge; a bare address; a list's marker at the start.
_MARKUP = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_MARKER = re.compile(r"^(\d*)([-+.)])(?= |$|--)")


def _escape(text: object) -> str:
    marked = _MARKUP.sub(r"\\\g<0>", clean(text).strip())
    return _MARKER.sub(r"\1\\\2", marked).translate(_ENTITIES)


def to_markdown(document: Document, command: str | None = None) -> str:
    blocks = [
        f"# {_escape(document.subject or document.title)}",
        _escape(" · ".join(document.facts)),
        f"**{_escape(document.answer)}**",
        *map(_escape, document.after_answer),
        *(f"> **{STATUS_WORDS[one.status]}.** {_escape(one.message)}" for one in document.alerts),
        _rows(document.headline),
        _escape(document.level_note),
        *(block for section in document.parts(folded=False) for block in _section(section, "##")),
        f"## {FOR_THE_ANALYST}",
        *(block for section in document.parts(folded=True) for block in _section(section, "###")),
        "### Checks" if document.checks else "",
        "\n".join(f"- {_check(check)}" for check in document.checks_that(*STATUS_WORDS)),
        "### How this was made",
        f"    {clean(command, LONGEST_COMMAND)}" if command else "",
        "\n".join(
            f"- {_escape(name)}: {_escape(value)}" for name, value in document.stated_settings
        ),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _check(check: Check) -> str:
    title = f"{STATUS_WORDS[check.status]}: {_escape(check_title(check))}."
    return f"**{title}** {_escape(check.message)}"


def _section(section: Section, heading: str) -> list[str]:
    blocks = [_escape(section.lead), _rows(section.rows)]
    if section.table:
        grid = to_grid(section.table, _LONGEST_WHOLE_TABLE, _TOP)
        headings = [(column.title, column.numeric) for column in grid.columns]
        blocks += [_table(headings, grid.rows), _escape(grid.rest("The CSV and JSON hold all."))]
    blocks += map(_escape, section.notes)
    return [f"{heading} {_escape(section.title)}", *blocks] if any(blocks) else []


def _rows(rows: Sequence[Row]) -> str:
    headings = ["Figure", "Value", "Note"][: 3 if any(row.note for row in rows) else 2]
    lines = [(row.label, show(row.value, row.unit), row.note)[: len(headings)] for row in rows]
    return _table([(heading, False) for heading in headings], lines) if rows else ""


def _table(headings: Sequence[tuple[str, bool]], rows: Iterable[Sequence[object]]) -> str:
    lines = [
        [_escape(heading) for heading, _ in headings],
        ["---:" if numeric else ":---" for _, numeric in headings],
        *([_escape(cell) for cell in row] for row in rows),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
