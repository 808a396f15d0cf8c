"""Which segments to treat, with which arm, and what that would earn."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats
from clicklift.data.estimates import Estimate
from clicklift.lift.design.comparison import Comparison, each_arm
from clicklift.lift.money.costs import Costs
from clicklift.lift.money.profit import Arms, orders_of
from clicklift.lift.parts.groups import Choice, Policy, Segment
from clicklift.lift.parts.money import Money
from clicklift.lift.settings import Settings
from clicklift.stats.amounts import Amounts
from clicklift.stats.policy import Options, choose, flattery


def _side_by_side(arms: Sequence[Amounts], margin: float) -> Amounts:
    columns = zip(*(np.broadcast_arrays(*arm) for arm in arms), strict=True)
    users, converters, total, squares, kept = map(np.column_stack, columns)
    return Amounts(np.maximum(users, 1e-9), converters, total * margin, squares * margin**2, kept)


def _options(comparison: Comparison, costs: Costs, settings: Settings) -> tuple[Options, Floats]:
    """Return what each arm does in each segment, and the users whom it treated there."""
    arms = each_arm(comparison)
    pairs = [pair for arm in arms if (pair := _takings(arm, settings))]
    control, treated = (_side_by_side(x, settings.margin or 1) for x in zip(*pairs, strict=True))
    users = np.column_stack([arm.experiments(None).all_treated for arm in arms])
    spend = np.column_stack([arm.sum(costs.charged * arm.treated) for arm in arms])
    tried = users > 0
    # A segment's own few orders say little of their size, so it borrows one from the whole.
    both = Amounts._make(
        np.sum(mine + theirs / len(arms), axis=1, keepdims=True)
        for mine, theirs in zip(treated, control, strict=True)
    )
    buyers = max(both.converters.sum(), 1)
    square = (both.squares + both.squares.sum() / buyers) / (both.converters + 1)
    baseline = (np.abs(both.total) + np.sqrt(both.squares.sum() / buyers)) / (both.users + 1)

    def variance(arm: Amounts) -> Floats:
        # Half way to the segment's own rate, since a small arm that saw nothing is not sure of it.
        buyers = (arm.converters + arm.users * both.converters / both.users) / 2 + 0.5
        squares = np.maximum(arm.squares, buyers * square) - arm.total**2 / (arm.users + 1)
        return np.asarray(tried * arm.kept * squares / arm.users**2)

    options = Options(
        gain=treated.total / treated.users - control.total / control.users,
        cost=np.where(tried, spend / np.maximum(users, 1e-9), np.inf),
        own_variance=variance(treated) + 1e-12 * baseline**2,
        control_variance=variance(control).max(axis=1, keepdims=True),
        baseline=baseline,
    )
    return options, users


def policy_of(
    segments: Sequence[Segment],
    comparison: Comparison,
    whole: Money,
    costs: Costs,
    settings: Settings,
    look_level: float,
) -> Policy | None:
    """Return None without a profit to choose by, or where only a floor under it is known."""
    profits = [one.money.profit if one.money else None for one in segments]
    if whole.profit is None or whole.spend_unplaced or sum(map(bool, profits)) < 2:
        return None
    if not comparison.cells.primary.converters.any():
        return None
    options, tested = _options(comparison, costs, settings)
    arm, users = choose(options), tested.sum(axis=1)
    kept, names = np.flatnonzero(arm >= 0).tolist(), comparison.cells.arm_names[1:]
    treated = (arm[:, None] == np.arange(len(names))) * users[:, None]
    cost = np.where(tested > 0, options.cost, 0)
    if len(names) == 1:  # as the segments' own table has it
        seen = sum(profit.median for i in kept if (profit := profits[i]))
    else:
        seen = float((treated * (options.gain - cost)).sum())
    z = float(special.ndtri((1 + look_level) / 2))
    profit, gain = Estimate(0, 0, 0), Estimate(*(-whole.profit[end] for end in (0, 2, 1)))
    if np.array_equal(treated, tested):
        profit, gain = whole.profit, profit
    elif len(kept):
        luck = flattery(options, users, settings.seed)

        def around(estimate: float, users: Floats) -> Estimate:
            # The luck is itself known only to about a third, in simulation.
            reach = z * (options.variance_of(users) + (luck / 3) ** 2) ** 0.5
            return Estimate(estimate - luck, estimate - luck - reach, estimate - luck + reach)

        profit, gain = around(seen, treated), around(seen - whole.profit.median, treated - tested)
    return Policy(
        keep=tuple(
            Choice(segments[i].name, names[arm[i]] if len(names) > 1 else None) for i in kept
        ),
        share_of_users=float(treated.sum() / users.sum()),
        spend=float((treated * cost).sum()),
        profit=profit,
        profit_as_tested=whole.profit,
        gain=gain,
    )


def _takings(comparison: Comparison, settings: Settings) -> Arms | None:
    """Return each part's revenue, in the control and the treated arm."""
    if (value := settings.value) is None:
        return orders_of(comparison)
    parts = comparison.experiments(None)
    control, treated = (Amounts(n, x, x * value, x * value**2) for x, n in (parts.p0, parts.p1))
    return control, treated
