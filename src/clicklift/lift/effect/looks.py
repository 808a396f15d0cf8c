"""The test as it stood at the end of each day, and what looking every day costs."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Bools, Days, Floats
from clicklift.errors import InputError
from clicklift.lift.design.comparison import Comparison
from clicklift.lift.parts.effect import Campaign, Day, Look
from clicklift.lift.points import estimate, points_for_many
from clicklift.lift.settings import Looks, Settings
from clicklift.stats.adjustment import Correction, Weighted, corrections, telling
from clicklift.stats.campaign import contrast, with_ends
from clicklift.stats.experiments import Rate
from clicklift.stats.planned import boundaries, bounds_at, progress
from clicklift.stats.prediction import Moments
from clicklift.stats.sequential import Bounds, information, sequential_bounds
from clicklift.stats.strata import on_the_treated, weighted

_MOST_LOOKS = 400
_MOST_CELLS = 200_000  # looks times strata; past it, looks are spaced more than a day apart


class Course(NamedTuple):
    """One entry a look. The two rates are as they count in the estimates."""

    days: Days
    first_day: np.datetime64
    wait: int  # days from then until any user could be counted
    control: Rate
    treatment: Rate
    observed: Rate  # both arms together
    control_users: Floats


def _spaced(first: np.datetime64, last: np.datetime64, strata: int) -> Days:
    """Return evenly spaced days that end on the last."""
    days = int((last - first).astype(int)) + 1
    step = -(-days // min(_MOST_LOOKS, max(_MOST_CELLS // strata, 2)))
    return last - np.arange(0, days, step)[::-1].astype("timedelta64[D]")


def course_of(
    comparison: Comparison, planned_days: int | None, last_day: np.datetime64 | None
) -> Course | None:
    """A table with no conversion day counts each conversion on its user's entry day.

    `last_day` is how far the data are known to reach, which quiet days would hide.
    """
    cells = comparison.cells
    if (entered := cells.entry_day) is None:
        return None
    converted = entered if cells.conversion_day is None else np.fmax(cells.conversion_day, entered)
    first_day, wait = entered.min(), 0
    planned_end = first_day + np.timedelta64((planned_days or 1) - 1, "D")
    if planned_days and cells.has_windows:
        # Earlier looks saw a user only once their window had closed, and spent their error on that.
        # The slowest conversion shows the window's length, which the counts do not hold.
        room = max(planned_end, converted.max()) - entered.max()
        wait = int(min((converted - entered).max(), room).astype(int))
        entered = converted = entered + wait
    strata = int(comparison.stratum.max()) + 1
    looks = _spaced(entered.min(), converted.max(), strata)
    if last_day is not None and looks[-1] < planned_end <= last_day:
        looks = np.append(looks, planned_end)
    on_entry, on_conversion = (
        np.searchsorted(looks, days) * strata + comparison.stratum for days in (entered, converted)
    )

    def so_far(values: Floats, *, outcome: bool) -> Floats:
        new = np.bincount(on_conversion if outcome else on_entry, values, len(looks) * strata)
        return new.reshape(len(looks), strata).cumsum(axis=0)

    arms = cells.arm == 0, comparison.treated
    counted = [
        Rate(
            so_far(cells.primary.converters * arm, outcome=True),
            so_far(cells.users * arm, outcome=False),
        )
        for arm in arms
    ]
    weights = on_the_treated(*counted)
    rates = list(map(weighted, counted, weights))
    if (moments := comparison.predictions.get("converters")) is not None:

        def of(arm: Bools, weight: Floats) -> Weighted:
            sums = [
                so_far(values * arm, outcome=name not in ("users", "g", "gg"))
                for name, values in moments._asdict().items()
            ]
            once, twice = (
                Moments._make((x * w).sum(axis=1) for x in sums) for w in (weight, weight**2)
            )
            return Weighted(once, twice)

        g, users = (so_far(values, outcome=False) for values in (moments.g, moments.users))
        expected = (g / np.maximum(users, 1) * counted[1].trials * weights.treatment).sum(axis=1)
        control, treatment = map(of, arms, weights)
        found = corrections(control, treatment, expected, telling(*rates, of_rates=True))
        rates = list(map(Correction.applied, found, rates))
    observed, control_users = Rate(*np.sum(counted, axis=(0, 3))), counted[0].trials.sum(axis=1)
    return Course(looks, first_day, wait, rates[0], rates[1], observed, control_users)


def with_looks(settings: Settings, course: Course | None) -> Settings:
    """Add the looks that a test with a planned end has had."""
    if (planned := settings.planned_days) is None:
        return settings
    if course is None:
        raise InputError(
            "--planned-days needs to know which day the test is on, and these data have no dates. "
            "Give logs, or a table with --entry-day, or use --sequential alone."
        )
    day = (course.days - course.first_day).astype(int) + 1
    if day[-1] > planned:
        end = course.first_day + np.timedelta64(planned - 1, "D")
        raise InputError(
            f"The data run to day {day[-1]} ({course.days[-1]}), past the planned end on day "
            f"{planned} ({end}). The test was over then, and a later look would not keep its error "
            f"rate. Leave out what came later: for logs, add --last-day {end}."
        )
    known = information(course.control, course.treatment)
    elapsed = (day - course.wait) / (planned - course.wait)
    looks = Looks(int(day[-1]), tuple(elapsed.tolist()), tuple(known.tolist()))
    return replace(settings, looks=looks)


@lru_cache(maxsize=8)
def planned_z(looks: Looks, level: float) -> Floats:
    elapsed, known = np.array(looks.elapsed), np.array(looks.information)
    return boundaries(progress(elapsed, known), known, level)


def look_bounds(control: Rate, treatment: Rate, level: float, settings: Settings) -> Bounds:
    """Return today's intervals, in a test that is looked at every day."""
    if settings.looks is None:
        return sequential_bounds(control, treatment, level)
    return bounds_at(control, treatment, planned_z(settings.looks, level)[-1:], settings.prior)


def day_by_day(course: Course, campaign: Campaign, settings: Settings) -> tuple[Day, ...]:
    days, _, _, p0, p1, (converters, users), control_users = course
    found = contrast(p1, p0, points_for_many(settings, len(days)), settings.level, settings.prior)
    # The last look is the headline's, and should not differ from it by Monte Carlo error.
    found.effect[-1], found.lift[-1] = campaign.effect, campaign.lift
    if settings.looks:
        valid = bounds_at(p0, p1, planned_z(settings.looks, settings.level), settings.prior)
    else:
        valid = sequential_bounds(p0, p1, settings.level)
    effect, lift = with_ends(found.effect, valid.effect), with_ends(found.lift, valid.lift)
    return tuple(
        Day(
            str(days[i]),
            round(users[i]),
            round(converters[i]),
            estimate(effect[i]),
            estimate(lift[i]),
            round(control_users[i]),
        )
        for i in np.flatnonzero(p1.trials)
    )


def todays_look(settings: Settings) -> Look | None:
    looks, planned = settings.looks, settings.planned_days
    if looks is None or planned is None:
        return None
    z = float(planned_z(looks, settings.level)[-1])
    return Look(looks.day, planned, z)
