"""The users, lift or power of a test, given the other two."""

import datetime as dt
import math
from typing import Any

import numpy as np

from clicklift.data.checks import Check
from clicklift.data.history import HistorySource, read_history
from clicklift.data.options import (
    DEFAULT_LEVEL,
    MAX_COUNT,
    fraction,
    interval_level,
    number,
    positive,
    whole,
)
from clicklift.data.plain import plain
from clicklift.errors import InputError
from clicklift.parse.times import DAY, parse_duration
from clicklift.planning.assurance import assurance
from clicklift.planning.clickers import clickers_of
from clicklift.planning.from_result import read_earlier, settlement, users_to_settle
from clicklift.planning.result import USUAL_POWER, Cost, Plan, PowerAt
from clicklift.planning.sizing import Sizing, possible_power, solve, users_given
from clicklift.render.result import Result
from clicklift.render.units import Unit, percent, show
from clicklift.stats.world import split_users

_MOST_LOOKS = 1_000  # as in analyze
_USUAL_WINDOW = 7  # days
_USUAL: dict[str, Any] = {"treatment_share": 0.5, "level": DEFAULT_LEVEL}


def plan(
    *,
    conversion_rate: float | None = None,
    lift: float | None = None,
    users: int | None = None,
    power: float | None = None,
    treatment_share: float | None = None,
    level: float | None = None,
    daily_users: float | None = None,
    days: int | None = None,
    sequential: bool = False,
    window: str | dt.timedelta | None = None,
    variance_ratio: float | None = None,
    cpm: float | None = None,
    frequency: float | None = None,
    cost_per_user: float | None = None,
    click_rate: float | None = None,
    baseline_ratio: float | None = None,
    history: HistorySource | None = None,
    from_result: HistorySource | None = None,
    title: str | None = None,
    currency: str | None = None,
) -> Plan:
    """Find a test's users, lift or power, given the other two.

    A test detects the lift when the interval from `analyze` lies on the lift's side of zero.

    Parameters
    ----------
    conversion_rate
        The share of users who convert without the ad.
    lift
        The relative change to detect, as 0.1 for +10%. A negative one is harm.
    users
        Users in both arms together.
    power
        The chance of detecting the lift: 0.8, unless it is what is sought.
    treatment_share
        The share of users who are treated, 0.5 unless given.
    level
        The level that `analyze` will be run at, 0.9 unless given.
    daily_users
        New users a day, in both arms together. Adds the days that the test takes.
    days
        Days of entry. With the daily users, it stands for the users.
    sequential
        Plan for a look on every day, up to a planned end after the days.
    window
        With `sequential`: how long users take to convert, 7d unless given. The planned end leaves
        that long after the last day of entry.
    variance_ratio
        The share of the variance that adjusting for earlier behaviour should leave, as 0.7.
    cpm
        The price of 1,000 impressions. Adds the cost, with that of the placebo ads.
    frequency
        Impressions per user, 1 unless given.
    cost_per_user
        In place of `cpm`: what each treated user costs, such as the price of a letter.
    click_rate
        The share of treated users who click. Adds what the test can say about them.
    baseline_ratio
        How many times likelier clickers are to convert anyway, 10 unless given.
    history
        A saved review. Adds the chance of detecting anything, given what past tests lifted.
    from_result
        A result of `analyze`, or its JSON, which gives the rate and the design. Without a lift, the
        plan is for a test that settles that result, and the power is its chance of doing so.
    title, currency
        For the displays. See `Result.labelled`.

    Returns
    -------
    Plan
        `users`, `lift` and `power`, the converters to expect in each arm, and where the options
        allow, `days`, `cost`, `clickers`, `assurance` and `settlement`.

    Examples
    --------
    >>> cl.plan(conversion_rate=8.4e-5, lift=0.1).users
    30910000
    """
    given = {name: value for name, value in locals().items() if value is not None}
    earlier = None if from_result is None else read_earlier(from_result)
    inherited = {k: v for k, v in earlier.keywords.items() if v is not None} if earlier else {}
    settings = _USUAL | inherited | given
    sizing = _sizing(settings)
    _require_beside("frequency", "cpm", settings)
    _require_beside("baseline_ratio", "click_rate", settings)
    if not sequential:
        _require_beside("days", "daily_users", settings)
    planned_days = _planned_days(sizing.looks, window)
    if (daily_users := settings.get("daily_users")) is not None:
        daily_users = number(daily_users, "daily_users", low=1)
    users, settles = users_given(users, days, daily_users), None
    if earlier and lift is None and (earlier.next_test or users is None):
        if users is not None and power is not None:
            raise InputError("The test's size decides its chance of settling. Leave out power.")
        chance_wanted = power and possible_power(power, sizing.level)
        users, power = users or users_to_settle(earlier, sizing, chance_wanted), None
        settles = settlement(earlier, sizing, users, daily_users)
    solved_for, users, lift = solve(sizing, users, lift, power)
    control, treated = split_users(users, sizing.treatment_share)
    rate, power = sizing.conversion_rate, sizing.power(users, lift)
    chance = past = None
    if history is not None:
        chance, past = assurance(sizing, users, lift, read_history(history))
    for name, source in ("history", history), ("from_result", from_result):
        if source is not None:
            settings[name] = "a saved result" if isinstance(source, Result) else str(source)
    return Plan(
        title=title or (earlier.title if earlier else None),
        currency=currency or (earlier.currency if earlier else None),
        users=users,
        power=power,
        lift=lift,
        solved_for=solved_for,
        conversion_rate=rate,
        treatment_share=sizing.treatment_share,
        level=sizing.level,
        control_users=control,
        treatment_users=treated,
        control_converters=control * rate,
        treatment_converters=treated * rate * (1 + lift),
        incremental_converters=treated * rate * lift,
        days=sizing.looks if daily_users is None else math.ceil(users / daily_users - 1e-9),
        planned_days=planned_days,
        variance_ratio=sizing.variance_ratio,
        settlement=settles,
        cost=_cost(control, treated, cpm, frequency, cost_per_user),
        clickers=clickers_of(sizing, users, lift, click_rate, baseline_ratio),
        assurance=chance,
        history=past,
        checks=() if settles else _checks(sizing, lift, power, solved_for),
        settings=plain(settings),
        power_curve=_power_curve(sizing, users, lift, power),
    )


def _sizing(settings: dict[str, Any]) -> Sizing:
    if "conversion_rate" not in settings:
        raise InputError("Give --conversion-rate, or --from with the result of an earlier test.")
    looks = None
    if settings["sequential"]:
        if "days" not in settings:
            raise InputError("--sequential needs --days, the number of days on which users enter.")
        looks = whole(settings["days"], "days", low=1, high=_MOST_LOOKS)
    return Sizing(
        fraction(settings["conversion_rate"], "conversion_rate"),
        fraction(settings["treatment_share"], "treatment_share"),
        interval_level(settings["level"]),
        number(settings.get("variance_ratio", 1), "variance_ratio", low=0.01, high=1),
        looks,
    )


def _planned_days(entry_days: int | None, window: object) -> int | None:
    """Leave the last users time to convert, since analyze refuses what comes after the end."""
    if entry_days is None:
        if window is not None:
            raise InputError("window has no use without sequential. Give both, or neither.")
        return None
    wait = _USUAL_WINDOW if window is None else math.ceil(parse_duration(window) / DAY)
    return whole(entry_days + wait, "days plus the window", low=1, high=_MOST_LOOKS)


def _require_beside(option: str, needed: str, given: dict[str, object]) -> None:
    if option in given and needed not in given:
        raise InputError(f"{option} has no use without {needed}. Give both, or neither.")


def _power_curve(sizing: Sizing, users: int, lift: float, power: float) -> tuple[PowerAt, ...]:
    """Whatever the planned size, the curve shows the whole climb."""
    needed = sizing.textbook_users(lift, USUAL_POWER)
    low, high = np.clip([min(users, needed) / 10, max(users, needed) * 4], 2, MAX_COUNT)
    # Among a handful of converters power moves in jumps, which only close sizes can follow.
    smaller_arm = min(sizing.treatment_share, 1 - sizing.treatment_share)
    smooth_from = max(2 / sizing.conversion_rate, 10) / smaller_arm
    steps = [low]
    while steps[-1] < high:
        steps.append(min(steps[-1] * (1.15 if steps[-1] < smooth_from else 2.5), high))
    sizes = sorted({users, *(round(float(f"{size:.2g}")) for size in steps)})
    return tuple(PowerAt(n, power if n == users else sizing.power_to_draw(n, lift)) for n in sizes)


def _cost(
    control: int, treated: int, cpm: float | None, frequency: float | None, each: float | None
) -> Cost | None:
    if each is not None:
        if cpm is not None:
            raise InputError("Give --cpm or --cost-per-user, but not both.")
        total = treated * number(each, "cost_per_user", low=0)
        return Cost(total, 0.0, total, None)
    if cpm is None:
        return None
    frequency = 1.0 if frequency is None else positive(frequency, "frequency")
    per_user = number(cpm, "cpm", low=0) * frequency / 1000
    return Cost(treated * per_user, control * per_user, (treated + control) * per_user, frequency)


def _checks(sizing: Sizing, lift: float, power: float, solved_for: str) -> tuple[Check, ...]:
    checks = []
    if solved_for == "power" and power < USUAL_POWER:
        message = f"{show(1 - power, Unit.PROBABILITY)} of such tests miss this lift."
        try:
            needed = sizing.users_for(lift, USUAL_POWER)
        except InputError:
            message += " No test of any real size finds it reliably."
        else:
            message += f" To find it in {percent(USUAL_POWER)}, use {needed:,} users."
        checks.append(Check("low_power", "warn", message))
    if solved_for != "power" and lift >= 2:
        message = (
            f"This test can detect only a lift of {show(lift, Unit.LIFT)}, which few ads reach."
        )
        hint = " A lift is a fraction: 0.1 is +10%." if solved_for == "users" else ""
        checks.append(Check("large_lift", "warn", message + hint))
    return tuple(checks)
