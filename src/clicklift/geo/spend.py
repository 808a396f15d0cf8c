"""The spend that the test added or saved, from the table's own column."""

from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.data.checks import Check
from clicklift.geo.cells import Cells
from clicklift.geo.columns import is_money
from clicklift.geo.panel import LEAST_WEEKS, Panel
from clicklift.parse.headers import quoted

_NOTABLE, _SPOILT = 0.1, 0.5  # the controls' change in spend for their size, over the treated's
_OVER = 0.05  # of the usual spend in the test, below which a change has ended


class Spend(NamedTuple):
    amount: float | None
    checks: list[Check]
    periods: int | None = None  # for which it stayed changed, where the column shows that


def spend_in_test(cells: Cells, panel: Panel, given: float | None, *, went_dark: bool) -> Spend:
    """The treated regions' change in spend, less the change that the controls saw too."""
    if cells.spend is None or not np.nansum(cells.spend):
        return Spend(None, [])
    dates, start = panel.calendar.dates, panel.start
    periods = len(dates) - start
    places = {region: at for at, region in enumerate(cells.regions)}
    table = cells.spend[:, [places[region] for region in panel.regions]]
    recent = min(max(periods, LEAST_WEEKS * panel.calendar.step), start)
    in_test = (cells.dates >= dates[start]) & (cells.dates <= dates[-1])
    earlier = (cells.dates >= dates[start - recent]) & (cells.dates < dates[start])
    during = np.nansum(table[in_test], axis=0)
    before = np.nansum(table[earlier], axis=0) * periods / recent
    treated, control = panel.treated, ~panel.treated
    sales = panel.outcomes[start:, treated].sum() if is_money(cells.outcome) else np.inf
    if during[treated].sum() > sales and _is_repeated(table[in_test][:, treated]):
        message = (
            f"{quoted(cells.spend_column)} repeats its amounts, and adds up to more than all of "
            "the treated regions' sales. It may be a total that stands on every row, so it is not "
            "used. Give the test's spend with --spend."
        )
        return Spend(None, [Check("control_spend", "warn", message)])
    sizes = before if before[treated].sum() and before[control].sum() else panel.history.sum(axis=0)
    sign, ratio = -1 if went_dark else 1, sizes[treated].sum() / sizes[control].sum()
    change = (during - before) * sign
    own, shared = float(change[treated].sum()), float(change[control].sum() * ratio)
    daily = np.nan_to_num(table[np.isin(cells.dates, dates[start:])]) - before / periods
    extra = daily @ np.where(treated, sign, -sign * ratio)
    lasted = _lasted(extra, before[treated].sum() / periods, panel.calendar.step)
    if given and extra[:lasted].sum() < (1 - _NOTABLE) * given:
        lasted = None  # the column lacks some of the test's ads, which may have run longer
    moves = [f"{before[one].sum():,.0f} to {during[one].sum():,.0f}" for one in (treated, control)]
    figures = (
        f"{quoted(cells.spend_column)} went from {moves[0]} in the treated regions, and from "
        f"{moves[1]} in the controls, over as long a time."
    )
    if max(abs(own), abs(shared)) <= _NOTABLE * before[treated].sum():
        message = f"The spend column shows little change at --start, so it is not used. {figures}"
        return Spend(None, [Check("control_spend", "warn", message)], lasted)
    checks = [_contrast(own, shared, figures, went_dark=went_dark)]
    blank = np.isnan(table) & ~np.isnan(cells.outcomes[:, [places[one] for one in panel.regions]])
    if not went_dark and not cells.summed_rows and (count := blank[in_test][:, treated].sum()):
        message = (
            f"Spend is empty in {count:,} of the treated regions' rows in the test: taken as 0."
        )
        checks.append(Check("empty_spend", "warn", message))
    if not before[control].sum() and not went_dark and 0 < before[treated].sum() < own:
        first = cells.dates[earlier][np.nansum(table[earlier][:, treated], axis=1) > 0][0]
        if first > dates[start - recent]:
            message = f"The treated regions' spend began on {first}, before --start. Is it right?"
            checks.append(Check("early_spend", "warn", message))
    return Spend(own - shared if own > shared else None, checks, lasted)


def _lasted(extra: Floats, before: float, week: int) -> int | None:
    """Count the periods after which the extra spend is next to nothing."""
    usual = extra[extra > 0] @ extra[extra > 0] / (extra[extra > 0].sum() or 1)
    above = extra - _OVER * (usual + before)
    periods = int(above.cumsum().argmax()) + 1
    # Spend that is booked in lumps, or that only wavers, does not show when the ads ran.
    steady = (above[:periods] > _NOTABLE * before).sum() > max(periods, week, 2) / 2
    return periods if steady else None


def _is_repeated(spend: Floats) -> bool:
    """Whether it is the same in every region, or on every date."""
    amounts = np.ma.masked_invalid(spend)
    return any(spend.shape[axis] > 1 and not amounts.ptp(axis).any() for axis in (0, 1))


def _contrast(own: float, shared: float, figures: str, *, went_dark: bool) -> Check:
    """Both changes are for regions of the treated ones' size, in the test's direction."""
    name, way = "control_spend", "fall" if went_dark else "rise"
    if own - shared <= _SPOILT * abs(own):
        other = "leave out --went-dark" if went_dark else "give --went-dark"
        fix = f"If the ads went the other way, {other}. Else check --start and the regions."
        return Check(
            name, "fail", f"Spend did not {way} mainly in the treated regions. {figures} {fix}"
        )
    if shared > _NOTABLE * own:
        effect = "The lift is only that of the difference, and so is the spend that is counted."
        return Check(name, "warn", f"The controls' spend changed too. {figures} {effect}")
    return Check(name, "pass", figures)
