"""The tie between a test's users, its lift and its power, and finding any one of them."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from clicklift.data.arrays import Floats
from clicklift.data.options import MAX_COUNT, fraction, number, whole
from clicklift.errors import InputError
from clicklift.planning.result import USUAL_POWER, Sought
from clicklift.render.units import percent
from clicklift.stats.planned import boundaries, chance_of_crossing
from clicklift.stats.power import detection_chance
from clicklift.stats.world import split_users

_KNOTS = np.array([-2, 0, 1, 2, 3, 4, 5.5])  # the last look's expected z
_MANY_CONVERTERS = 50


@lru_cache(maxsize=8)
def _scores(days: int, level: float) -> Floats:
    """Return power's normal score at each knot, between which it is nearly a line."""
    elapsed = np.arange(1, days + 1) / days
    z = boundaries(elapsed, elapsed, level)
    powers = [chance_of_crossing(z, elapsed, float(knot)) for knot in _KNOTS]
    return np.asarray(ndtri(np.clip(powers, 1e-12, 1 - 1e-12)))


def _with_looks(power: float, days: int, level: float) -> float:
    """Turn the power of one look at the end into that of daily looks."""
    last = float(ndtri(np.clip(power, 1e-12, 1 - 1e-12)))
    lost = _KNOTS - ndtri((1 + level) / 2) - _scores(days, level)
    return float(ndtr(last - np.interp(last + ndtri((1 + level) / 2), _KNOTS, lost)))


def _price_of_looks(days: int, level: float) -> float:
    """Return the users needed for 80% power, over those that one look needs."""
    needed = np.interp(ndtri(0.8), _scores(days, level), _KNOTS)
    return float(needed / (ndtri((1 + level) / 2) + ndtri(0.8))) ** 2


class Sizing(NamedTuple):
    """What stays fixed while one of users, lift and power is sought."""

    conversion_rate: float
    treatment_share: float
    level: float
    variance_ratio: float = 1
    looks: int | None = None  # one a day, up to a planned end

    @property
    def price_of_looks(self) -> float:
        return _price_of_looks(self.looks, self.level) if self.looks else 1

    def arms(self, users: int) -> tuple[int, int]:
        """Return the users whom the control and the treated arm are worth, once adjusted."""
        return split_users(round(users / self.variance_ratio), self.treatment_share)

    def _looking(self, power: float) -> float:
        return _with_looks(power, self.looks, self.level) if self.looks else power

    def power(self, users: int, lift: float) -> float:
        (control, treated), rate = self.arms(users), self.conversion_rate
        once = detection_chance(control, rate, treated, min(rate * (1 + lift), 1), self.level)
        return self._looking(once)

    def power_to_draw(self, users: int, lift: float) -> float:
        """With many converters the arcsine formula is within a point, and far quicker."""
        control, treated = self.arms(users)
        rates = self.conversion_rate, min(self.conversion_rate * (1 + lift), 1)
        if min(control, treated) * min(*rates, 1 - max(rates)) < _MANY_CONVERTERS:
            return self.power(users, lift)
        before, after = (2 * math.asin(math.sqrt(rate)) for rate in rates)
        score = abs(after - before) / math.sqrt(1 / control + 1 / treated)
        return self._looking(float(ndtr(score - ndtri((1 + self.level) / 2))))

    def users_for(self, lift: float, power: float) -> int:
        guess = self.textbook_users(lift, power)
        users = _least(
            lambda users: self.power(math.ceil(users), lift) >= power,
            guess,
            2,
            MAX_COUNT,
            whole=True,
        )
        if users is None:
            raise InputError(
                f"A lift of {lift:g} at a conversion rate of {self.conversion_rate:g} needs more "
                f"than {MAX_COUNT:,} users. Plan for a larger lift, or a more common conversion."
            )
        return int(users)

    def lift_for(self, users: int, power: float) -> float:
        guess = self._textbook_lift(power) / math.sqrt(users)
        most = 1 / self.conversion_rate - 1
        lift = _least(lambda lift: self.power(users, lift) >= power, guess, most * 1e-20, most)
        if lift is None:
            raise InputError(
                f"With {users:,} users no lift is detected {power:.0%} of the time, even if every "
                "treated user converts. Plan for more users."
            )
        return lift

    def textbook_users(self, lift: float, power: float) -> float:
        return min(self._textbook_lift(power) / abs(lift), MAX_COUNT) ** 2

    def _textbook_lift(self, power: float) -> float:
        """Return the normal formula's detectable lift for one user, to start a search from."""
        rate, share = self.conversion_rate, self.treatment_share
        z = float(ndtri((1 + self.level) / 2) + ndtri(power))
        return z * math.sqrt(self.variance_ratio * (1 - rate) / rate / share / (1 - share))


def _least(
    suffices: Callable[[float], bool], guess: float, low: float, high: float, *, whole: bool = False
) -> float | None:
    """Find the least number of four digits that suffices, or None if even `high` does not."""

    def tidy(value: float) -> float:
        rounded = float(f"{value:.4g}")
        return min(max(round(rounded) if whole else rounded, low), high)

    enough, step = tidy(min(guess, high)), 1.1
    too_few = None
    while not suffices(enough):
        if enough == high:
            return None
        too_few, enough, step = enough, tidy(enough * step), step**2
    while too_few is None:
        if enough == low:
            return low
        if suffices(smaller := tidy(enough / step)):
            enough, step = smaller, step**2
        else:
            too_few = smaller
    while too_few < (middle := tidy(math.sqrt(too_few * enough))) < enough:
        too_few, enough = (too_few, middle) if suffices(middle) else (middle, enough)
    return enough


def users_given(users: int | None, days: int | None, daily_users: float | None) -> int | None:
    if days is not None and daily_users is not None:
        if users is not None:
            raise InputError("users and days both set the test's size. Leave one out.")
        return whole(whole(days, "days", low=1) * daily_users // 1, "days × daily_users", low=2)
    return None if users is None else whole(users, "users", low=2)


def solve(
    sizing: Sizing, users: int | None, lift: float | None, power: float | None
) -> tuple[Sought, int, float]:
    """Return what was sought, the users and the lift."""
    if users is not None and lift is not None:
        if power is not None:
            raise InputError(
                "users, lift and power are all given, and any two decide the third. "
                "Leave out the one that you want to find."
            )
        return "power", users, _possible_lift(lift, sizing.conversion_rate)
    power = possible_power(USUAL_POWER if power is None else power, sizing.level)
    if lift is not None:
        lift = _possible_lift(lift, sizing.conversion_rate)
        return "users", sizing.users_for(lift, power), lift
    if users is not None:
        return "lift", users, sizing.lift_for(users, power)
    raise InputError("Give lift to find the users, users to find the lift, or both for the power.")


def _possible_lift(lift: float, rate: float) -> float:
    if number(lift, "lift") == 0:
        raise InputError(
            "lift is 0, and no test can detect no change. Give the smallest lift that would "
            "matter, as 0.1 for +10%."
        )
    if not 0 <= (lifted := rate * (1 + float(lift))) <= 1:
        raise InputError(
            f"A lift of {lift} takes the conversion rate from {rate:g} to {lifted:g}, and a rate "
            "lies between 0 and 1. Give the lift as a fraction, as 0.1 for +10%."
        )
    return float(lift)


def possible_power(power: float, level: float) -> float:
    by_chance = (1 - level) / 2
    if fraction(power, "power") <= by_chance + 1e-9:
        raise InputError(
            f"power is {power}, and {percent(by_chance)} of tests show a gain by chance alone. "
            "Ask for more, as 0.8."
        )
    return number(power, "power", high=0.9999)
