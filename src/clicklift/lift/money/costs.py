"""What each group of users cost, and which part of that the comparison answers for."""

from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Floats, Ints
from clicklift.data.cells import Cells
from clicklift.errors import InputError, did_you_mean
from clicklift.lift.design.comparison import Comparison
from clicklift.lift.settings import Settings

_FEW = 0.05  # of the users or ads


class Cost(NamedTuple):
    """The spend on some treated users."""

    whole: float
    charged: float  # the part whose effect can be seen
    shared_by: str | None
    in_windows: float | None  # the share of their impressions that fell inside their windows
    unplaced: bool  # windows were cut, and no impressions show that share
    kept_share: float | None  # of the treated users, where a typed spend may have been for all
    days_seen: float  # the share of days for which the conversions are known
    after_end: float | None  # the share of the ads that came later, where a spend is typed
    per_unit: bool  # a cost per user is charged once for several


class Costs(NamedTuple):
    """The spend on each cell. Only sums over whole arms and segments mean anything."""

    cells: Cells
    whole: Floats
    charged: Floats
    shared_by: str | None  # how it was shared within an arm; None if each user's cost was given
    typed: bool

    def by_part(self, comparison: Comparison) -> list[Cost]:
        totals = {
            name: float(total[comparison.treated].sum())
            for name, total in self.cells.arm_totals.items()
        }
        inside, shown = totals.get("impressions_in_window"), totals.get("impressions")
        in_windows = inside / shown if inside and shown else None
        cut = bool(totals.get("users_cut_by_window"))
        users = float(self.cells.users @ comparison.treated)
        others = totals.get("users_filtered_out", 0) / users
        kept = 1 / (1 + others) if self.typed and others > _FEW else None
        seen = 1 - totals.get("users_unobserved", 0) / users
        later = totals.get("users_after_end", 0) / users
        after_end = later if self.typed and later > _FEW else None
        per_unit = self.shared_by is None and "users_joined" in totals
        sums = (comparison.sum(x * comparison.treated).tolist() for x in (self.whole, self.charged))
        return [
            Cost(
                whole,
                charged,
                self.shared_by,
                in_windows if whole else None,
                cut and whole > 0,
                kept,
                seen,
                after_end,
                per_unit,
            )
            for whole, charged in zip(*sums, strict=True)
        ]


def _by_arm(cells: Cells, values: Floats | Ints | None) -> Floats:
    """Total each treatment arm. The control's ads are the price of the test, not the campaign's."""
    weights = np.zeros(len(cells.arm)) if values is None else values * (cells.arm > 0)
    return np.bincount(cells.arm, weights, len(cells.arm_names)).astype(float)


def _over(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, np.inf)


def _named(spend: dict[str, float], cells: Cells) -> Floats:
    control, *arms = cells.arm_names
    found = {}
    for typed, amount in spend.items():
        alike = [arm for arm in cells.arm_names if arm.casefold() == typed.strip().casefold()]
        arm = typed if typed in cells.arm_names or not alike else alike[0]
        if arm == control and amount:
            raise InputError(
                f"--spend names the control, '{control}'. Its ads are the price of the test, not "
                "of the campaign: leave it out."
            )
        if arm not in cells.arm_names or arm in found:
            raise InputError(
                f"--spend names '{typed}', which is no further arm.{did_you_mean(typed, arms)} "
                f"The treatment arms are: {', '.join(arms)}."
            )
        found[arm] = amount
    if missing := [arm for arm in arms if arm not in found]:
        raise InputError(f"--spend has nothing for '{missing[0]}'. Give each arm's, even if 0.")
    return np.array([0, *(found[arm] for arm in arms)], dtype=float)


def _shares(cells: Cells, settings: Settings) -> tuple[str | None, Floats | Ints]:
    """Return the best measure of where the money went."""
    if settings.cost_per_user is not None:
        return None, cells.users
    for name, measure in ("spend", cells.spend), ("impressions", cells.ads_shown):
        if measure is not None and _by_arm(cells, measure).sum() > 0:
            return name, measure
    return "users", cells.users


def costs_of(comparison: Comparison, settings: Settings) -> Costs | None:
    """Return None where nothing tells the cost."""
    cells, spend = comparison.cells, settings.spend
    shared_by, measure = _shares(cells, settings)
    if spend is None and shared_by not in (None, "spend"):
        return None
    counted, measured = _by_arm(cells, cells.users), _by_arm(cells, measure)
    entered = counted + _by_arm(cells, cells.users_left_out)
    shown, inside = _by_arm(cells, cells.impressions), _by_arm(cells, cells.impressions_in_window)
    seen = np.where(inside > 0, _over(inside, shown), _over(counted, entered))
    # What each arm cost in all, from a measure that covers only its counted users.
    in_all = _over(measured * entered, counted)
    if inside.any() and shared_by in ("spend", "impressions") and cells.ads_shown is not None:
        in_all = _over(measured * shown, _by_arm(cells, cells.ads_shown))
    elif inside.any() and shared_by == "users":
        in_all = shown
    if isinstance(spend, dict):
        whole = _named(spend, cells)
    elif spend is not None:
        whole = spend * (in_all / in_all.sum())
    elif settings.cost_per_user is not None:
        whole = settings.cost_per_user * entered
    else:  # the column says what the counted ads cost, and the rest could only be guessed
        whole, seen = measured, np.ones_like(seen)
    # An arm that the measure misses shares its spend by users.
    within = np.where(measured[cells.arm] > 0, measure, cells.users)
    each = whole[cells.arm] * _over(within, _by_arm(cells, within)[cells.arm])
    return Costs(cells, each, each * seen[cells.arm] * comparison.in_scope, shared_by, bool(spend))
