"""A document as plain text."""

from clicklift.render.document import Document
from clicklift.render.units import Unit, show
from clicklift.values.estimates import Estimate


def to_text(document: Document) -> str:
    lines = [document.verdict, ""]
    lines += [f"  {check.status}: {check.message}" for check in document.checks]
    for section in document.sections:
        lines += ["", section.title]
        lines += [f"  {r.label}: {show(r.value, r.unit)} {r.note}" for r in section.rows]
        for column in section.table.columns if section.table else ():
            values = [Estimate(*v) if getattr(v, "ndim", 0) else v for v in column.values[:5]]
            lines.append(f"  {column.label}: {[show(v, Unit(column.unit)) for v in values]}")
        lines += [f"  {note}" for note in section.notes]
    return "\n".join(lines)
