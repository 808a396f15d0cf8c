"""What the audit tells of a spend. It goes into the counts, since no audit is saved with them."""

from dataclasses import replace
from typing import Any

from clicklift.data.audit import RULES_OF_TIME, Audit
from clicklift.data.cells import Cells
from clicklift.data.counts import Counts
from clicklift.sources.amounts import steady


def audited(cells: Cells, audit: Audit, unseen_days: float = 0) -> Counts:
    def treated(*rules: str) -> int:
        return sum(x.treatment for x in audit.lines if x.unit == "users" and x.rule in rules)

    users = cells.users * (cells.arm > 0)
    counted, joined = int(users.sum()), treated("joined_to_unit")
    others = treated("where")
    if not (cells.has_windows and cells.impressions is not None):
        others += audit.total("unassigned")  # a window leaves out their ads already
    # Saved counts may be filtered again.
    before = 0 if cells.users_filtered_out is None else cells.users_filtered_out
    for_each = others / (counted + joined + treated(*RULES_OF_TIME))
    found = {
        "users_filtered_out": before + (users + before) * for_each,
        "users_unobserved": users * unseen_days,
        "users_joined": users * joined / counted,
    }
    totals: dict[str, Any] = {
        name: steady(1.0 * values) for name, values in found.items() if values.any()
    }
    return Counts.from_cells(replace(cells, **totals), audit)
