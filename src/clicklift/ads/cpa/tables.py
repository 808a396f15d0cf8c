"""Tables of some ads and their costs."""

from typing import Any

import numpy as np

from clicklift.ads.cpa.findings import CostFindings
from clicklift.ads.wording import marked
from clicklift.data.arrays import Bools, Ints
from clicklift.render.document import Column, Table
from clicklift.render.grid import MOST_ITEMS
from clicklift.render.units import Unit


def unit_of(key: str, money: Unit) -> Unit:
    if key.endswith("roas"):
        return Unit.RATIO
    if key.endswith(("cpa", "spend", "value", "spend_to_decide")):
        return money
    others = {"prob_meets_target": Unit.PROBABILITY, "clicks": Unit.COUNT}
    others |= {"impressions": Unit.COUNT, "conversions": Unit.COUNT}
    return Unit.RATE if key.endswith("rate") else others.get(key, Unit.TEXT)


def largest_first(result: CostFindings, ads: Bools) -> Ints:
    spend = result.ads.column("spend")
    recent = np.nan_to_num(result.ads.column("last_week_spend"))
    order = np.lexsort((-spend, -recent))
    return order[ads[order]]


def _is_missing(cell: Any) -> bool:
    return cell is None or not np.all(cell == cell)


def table_of(result: CostFindings, money: Unit, order: Ints, labels: dict[str, str]) -> Table:
    """Tabulate some ads. A figure that an ad cannot have is a dash."""

    def cells(key: str, most: int | None = None) -> list[Any]:
        column = result.ads.column(key)
        return [column[ad] for ad in order[:most].tolist()]

    states = (cells(key) for key in ("name", "running", "fading") if result.last_day)
    names = list(map(marked, *states)) if result.last_day else cells("name")
    columns = [Column("name", "Ad", names, Unit.TEXT)]
    for key, label in labels.items():
        if key == "spend_to_decide" or result.ads.has(key):
            blank = "too close" if key == "spend_to_decide" else "–"
            values = [blank if _is_missing(one) else one for one in cells(key, MOST_ITEMS)]
            columns.append(Column(key, label, values, unit_of(key, money)))
    return Table("ads", columns)
