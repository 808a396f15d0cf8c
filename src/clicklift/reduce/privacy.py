"""Nothing that is sent on may name a person."""

import re
from dataclasses import replace

import numpy as np

from clicklift.data.arrays import factorize
from clicklift.data.audit import Audit
from clicklift.data.counts import Counts
from clicklift.parse.headers import fold
from clicklift.sources.ids import ID_NAMES
from clicklift.sources.looks import FEWEST_SHOWN

POOLED = "(small segments)"
_PERSONAL = re.compile(r".*(mail|phone|household|(user|first|last|full)name).*|name|ip(address)?")


def may_be_personal(column: str, values: str) -> bool:
    name = fold(column)
    return "@" in values or name in map(fold, (*ID_NAMES, "id")) or bool(_PERSONAL.fullmatch(name))


def without_handfuls(counts: Counts) -> Counts:
    """Pool the segments of a handful of users, whose names and outcomes could be a person's."""
    cells = counts.cells
    if not cells.segments:
        return counts
    segment = factorize(zip(*cells.segments.values(), strict=True))[1]
    is_small = np.bincount(segment, cells.users) < FEWEST_SHOWN
    if not is_small.any():
        return counts
    pooled = {name: np.where(is_small[segment], POOLED, v) for name, v in cells.segments.items()}
    note = f"Segments of under {FEWEST_SHOWN} users, pooled as {POOLED}: {is_small.sum():,}."
    audit = counts.audit or Audit()
    return Counts.from_cells(
        replace(cells, segments=pooled), replace(audit, notes=(*audit.notes, note))
    )
