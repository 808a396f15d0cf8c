"""The clickers' ranges, worked out from the counts that a planned test should give."""

from clicklift.data.estimates import Estimate, Range
from clicklift.data.options import (
    DEFAULT_SEED,
    fraction,
)
from clicklift.planning.parts import ClickerOutlook
from clicklift.planning.sizing import Sizing
from clicklift.stats.experiments import Experiments
from clicklift.stats.points import Points
from clicklift.stats.ranges import break_even_ratio, effect_ranges
from clicklift.stats.world import World, split_users, usual_baseline_ratio

_DRAWS = 4096


def _outlook(world: World, control: int, treated: int, level: float) -> ClickerOutlook:
    whole, group = world.campaign, world.clickers
    clickers = round(treated * group.size)
    clicker_converters = round(clickers * group.treatment_rate)
    other_converters = round((treated - clickers) * world.non_clickers.treatment_rate)
    expected = Experiments.of(
        (round(control * whole.control_rate), control),
        (clicker_converters + other_converters, treated),
        (clicker_converters, clickers),
    )
    points = Points(_DRAWS, DEFAULT_SEED)
    ranges = effect_ranges(expected, points, level).clickers
    narrowest = _narrowest_range(world)
    return ClickerOutlook(
        click_rate=group.size,
        baseline_ratio=world.baseline_ratio,
        clickers=treated * group.size,
        clicker_converters=treated * group.size * group.treatment_rate,
        effect=group.effect,
        effect_range=Range(*ranges.effect[0].tolist()),
        no_harm_effect_range=Range(*ranges.no_harm_effect[0].tolist()) if whole.lift > 0 else None,
        narrowest_range=narrowest,
        break_even_ratio=Estimate(*break_even_ratio(expected, points, level)[0].tolist()),
        answerable=narrowest.low > 0 or narrowest.high < 0,
    )


def _narrowest_range(world: World) -> Range:
    """Return the bounds that remain when all four measurable rates are known exactly."""
    whole, (share, _, rate) = world.campaign, world.clickers
    low = rate - min(whole.control_rate / share, 1)
    high = rate - max(whole.control_rate - 1 + share, 0) / share
    if whole.lift < 0:
        return Range(low, high)
    return Range(max(low, 0), min(high, whole.effect / share))


def clickers_of(
    sizing: Sizing, users: int, lift: float, click_rate: float | None, ratio: float | None
) -> ClickerOutlook | None:
    if click_rate is None:
        return None
    rate = sizing.conversion_rate
    world = World.from_lifts(
        conversion_rate=rate,
        click_rate=fraction(click_rate, "click_rate"),
        baseline_ratio=usual_baseline_ratio(rate * max(1 + lift, 1)) if ratio is None else ratio,
        lift=lift,
    )
    return _outlook(world, *split_users(users, sizing.treatment_share), sizing.level)
