"""A regional test's design: treated regions drawn at random, and the lift that they can show."""

from typing import Unpack

import numpy as np

from clicklift.data import options as check
from clicklift.data.checks import Check
from clicklift.data.options import DEFAULT_LEVEL, DEFAULT_SEED, Source
from clicklift.errors import InputError
from clicklift.geo.checks import dominance_check, history_check
from clicklift.geo.columns import is_money
from clicklift.geo.figures import Length
from clicklift.geo.names import named, pick_regions
from clicklift.geo.options import PanelOptions, Regions, checked_settings
from clicklift.geo.panel import Panel, data_of, make_panel
from clicklift.geo.reading import read_cells
from clicklift.geo.results import GeoPlan
from clicklift.parse.headers import quoted
from clicklift.stats.regions import design
from clicklift.stats.regions.forecast import Backtest

_USUAL_WEEKS = (2, 4, 6, 8)
_NEAR = 0.2  # how far, as a part of the wanted share, the drawn one may lie from it


def geo_plan(
    source: Source,
    *,
    weeks: int = 4,
    share: float = 0.3,
    never_treat: Regions = None,
    roas: float | None = None,
    value: float | None = None,
    power: float = 0.8,
    level: float = DEFAULT_LEVEL,
    seed: int = DEFAULT_SEED,
    title: str | None = None,
    currency: str | None = None,
    **options: Unpack[PanelOptions],
) -> GeoPlan:
    """Draw the regions to treat, at random from among sets that the other regions predict well.

    Parameters
    ----------
    source
        Past outcomes by region and date, or orders with a region column. Any file or frame that
        `read_users` takes.
    weeks
        The test's planned length.
    share
        The treated regions' share of the outcome.
    never_treat
        A region that may only be a control. Several may be given.
    roas
        The revenue that you expect from each unit of spend. The plan then gives the spend needed.
    value
        The revenue from each unit of the outcome, where that is a count.
    power
        The wanted chance of detecting the lift.
    level
        The level of the test's interval.
    seed
        Makes the draw. Trying seeds until you like the regions is choosing them.
    title, currency
        For the displays. See `Result.labelled`.

    Returns
    -------
    GeoPlan
        The `treated` regions, their `share`, and the detectable lift at several `lengths`. Save it
        as JSON, since `geo_analyze` needs it.

    Examples
    --------
    >>> sales = {"date": [f"{2000 + year}" for year in range(20)]}
    >>> sales |= {f"r{n}": [100 + year * n % 23 for year in range(20)] for n in range(1, 21)}
    >>> len(cl.geo_plan(sales, weeks=52).treated)
    6
    """
    settings = checked_settings(locals())
    weeks, share = check.whole(weeks, "weeks", low=1, high=520), check.fraction(share, "share")
    power = check.number(check.fraction(power, "power"), "power", low=0.5, high=0.99)
    level = check.number(check.interval_level(level), "level", high=0.99)
    rng = np.random.default_rng(check.random_seed(seed))
    roas = None if roas is None else check.positive(roas, "roas")
    value = None if value is None else check.positive(value, "value")

    cells = read_cells(source, options)
    if roas and not value and not is_money(cells.outcome):
        raise InputError(
            f"--roas needs revenue, and {quoted(cells.outcome)} may be a count. Give --value, the "
            "revenue from each, or --value 1 if it is money."
        )
    barred = pick_regions(never_treat, "--never-treat", cells.regions, cells.source)
    panel = make_panel(cells, options)
    calendar, history = panel.calendar, panel.history
    sizes = history.sum(axis=0) / history.sum()
    small = design.eligible_regions(sizes, share)
    eligible = small & ~np.isin(panel.regions, barred)
    sets = design.candidates(sizes, eligible, share, level, rng)
    if len(sets) < design.fewest_sets(level):
        raise InputError(
            f"{cells.source} has too few regions for a draw: the {eligible.sum()} that can be "
            f"treated make {len(sets)} sets near a share of {share:.0%}, and a draw needs "
            f"{design.fewest_sets(level)}. Use more and smaller regions, or a share nearer 50%."
            + cells.other_places
        )
    planned = calendar.periods_in(weeks)
    usual = map(calendar.periods_in, _USUAL_WEEKS) if calendar.days_apart < 20 else (1, 2, 3)
    periods = sorted({planned, *(count for count in usual if count <= panel.start // 4)})
    backtests = {count: Backtest(history, count, calendar.step) for count in periods}
    draws = design.good_sets(backtests[planned].model(), sets, level)
    treated = rng.choice(draws)
    lifts = design.detectable_lifts(
        backtests[planned], list(backtests.values()), sets, level, power
    )
    rate = float(history[-13 * calendar.step :, treated].sum(axis=1).mean())
    lengths = [
        Length(
            calendar.weeks_in(count),
            count,
            lift,
            rate * count,
            roas and lift * rate * count * (value or 1) / roas,
        )
        for count, lift in zip(periods, lifts, strict=True)
    ]
    drawn = float(sizes[treated].sum())
    checks = [*panel.checks, history_check(panel, planned), dominance_check(panel)]
    checks.append(_share_check(panel, drawn, share, sizes[eligible].sum(), panel.names(~small)))
    return GeoPlan(
        treated=panel.names(treated),
        share=drawn,
        weeks=calendar.weeks_in(planned),
        lengths=lengths,
        regions=panel.regions,
        sizes=sizes.tolist(),
        last_day=str(calendar.dates[-1]),
        data=data_of(cells, panel),
        level=level,
        power=power,
        roas=roas,
        settings=settings,
        checks=tuple(checks),
        title=title,
        currency=currency,
        draws=[(one + np.uint8(ord("0"))).tobytes().decode() for one in draws],
    )


def _share_check(panel: Panel, drawn: float, wanted: float, room: float, large: list[str]) -> Check:
    found = f"The treated regions have {drawn:.1%} of the outcome, and {wanted:.1%} was wanted."
    too_large = f" {named(large)} cannot be treated, being larger than that." if large else ""
    if abs(drawn - wanted) <= _NEAR * min(wanted, 1 - wanted):
        return Check("share", "pass", found + too_large)
    why = (
        f"Those that can be treated have {room:.0%} in all, and a draw needs many different sets."
        if room < 1 - 1e-9
        else f"Too few sets of these {len(panel.regions)} regions come nearer."
    )
    return Check("share", "warn", f"The wanted share cannot be met. {found}{too_large} {why}")
