"""Whether users were randomized together, by household or by store."""

import math
import shlex
from collections.abc import Sequence

import numpy as np

from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse.headers import quoted
from clicklift.reduce.survey import names
from clicklift.reduce.survey.rows import Rows, Units, no_unit, normal_score
from clicklift.reduce.survey.sketches import Sketch

_MOST_MIXED = 0.1
_BY_CHANCE = 1e-4  # at most, that users who share a value would all share an arm
_FEWEST_UNITS, _MOST_CREATIVES = 5, 500
_LARGE_UNIT = 100  # users


def refuse_units(rows: Rows, columns: Sequence[Column], sketches: Sequence[Sketch]) -> None:
    """Users who were randomized together are not independent, so intervals would be too narrow."""
    seen = {sketch.column for sketch in sketches if sketch.apart}
    found = []
    for column in columns:
        if column in seen and not names.is_about_the_ad(column.name):
            units = rows.units(column.text, no_unit(column))
            if _were_randomized(units, column.name, has_outcome=rows.converted is not None):
                found.append((int(units.units.sum()), column.name))
    if found:
        count, name = min(found)  # where households lie in stores, the stores were randomized
        flag = shlex.quote(name)
        message = (
            f"{rows.table.name}: each of the {count:,} values of {quoted(name)} lies in one arm, "
            "so its rows seem to have been randomized together. Counting each as a user would "
            f"overstate the evidence. Give --unit {flag}, or --ignore {flag} if users were "
            "randomized one by one."
        )
        if sum(rows.sizes) > _LARGE_UNIT * count:
            message += (
                " For whole stores or regions, give their sales by date to `clicklift geo analyze`."
            )
        raise InputError(message)


def _were_randomized(units: Units, name: str, *, has_outcome: bool) -> bool:
    """Tell households from creatives and hash buckets, which lie in one arm too."""
    together = units.users - units.units  # users who share a unit with an earlier one
    if units.mixed > _MOST_MIXED or not units.units.all():
        return False
    if together @ np.log(units.users / units.users.sum()) > math.log(_BY_CHANCE):
        return False
    if names.is_unit(name):
        return True
    if units.units[0] < 2 or not has_outcome:
        return bool(units.units.min() >= _FEWEST_UNITS)
    # Members of a real unit convert alike, in the control too, where no creative can differ.
    in_control = units.units.sum() > _MOST_CREATIVES or _alike(units, slice(1)) > 1.5
    return in_control and _alike(units, slice(None)) > 2.5


def _alike(units: Units, arms: slice) -> float:
    """Return by how many standard errors the units' conversions vary more than chance."""
    rate, effective = units.converters / units.users, units.users**2 / units.user_squares
    by_chance = rate * (1 - rate) * units.users * (1 - 1 / effective)
    degrees = np.minimum(effective - 1, units.converters)[arms].sum()
    inflation = units.scatter[arms].sum() / max(by_chance[arms].sum(), 1e-9)
    return normal_score(inflation * degrees, degrees) if inflation > 1.1 else 0
