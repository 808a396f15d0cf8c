"""An axis's limits and ticks, which the report and Matplotlib share."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clicklift.data.arrays import Floats
from clicklift.render.charts import Axis
from clicklift.render.units import Scale, Unit, scale_for

_MOST_TICKS = 6  # about as many as fit across a phone
_MARGIN = 0.04
_REACH = 2.5  # how far, in spans of the core, an axis follows an outlying end
_LARGE = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
_DAY_STEPS = (1, 2, 3, 7, 14, 28, 56, 91, 182, 364)


class Tick(NamedTuple):
    at: float
    label: str


class Ruler(NamedTuple):
    title: str
    low: float
    high: float
    log: bool
    ticks: list[Tick]
    scale: Scale

    def clip(self, values: ArrayLike) -> Floats:
        return np.clip(as_numbers(values), self.low, self.high)

    def fraction(self, values: ArrayLike) -> Floats:
        """Place values between 0 at the low limit and 1 at the high one."""
        low, high = _stretch(np.array([self.low, self.high]), self.log)
        placed: Floats = (_stretch(self.clip(values), self.log) - low) / (high - low)
        return placed

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high


def as_numbers(values: ArrayLike) -> Floats:
    """Return floats. Dates become days since 1970, as Matplotlib also counts them."""
    array = np.asarray(values)
    if array.dtype.kind == "M":
        return (array.astype("datetime64[D]") - np.datetime64(0, "D")) / np.timedelta64(1, "D")
    return array.astype(float)


def _stretch(values: Floats, log: bool) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log10(values) if log else values


def fit(axis: Axis, core: ArrayLike, ends: ArrayLike = (), *, margin: float = _MARGIN) -> Ruler:
    """Fit an axis to all of `core`, and to `ends` unless they would squash the core flat."""
    inner, outer = (_stretch(as_numbers(values), axis.log) for values in (core, ends))
    inner, outer = inner[np.isfinite(inner)], outer[np.isfinite(outer)]
    every = np.concatenate([inner, outer]) if inner.size + outer.size else np.array([0.0, 1.0])
    low, high = float(every.min()), float(every.max())
    if inner.size and (span := float(np.ptp(inner))):
        low = low if low >= inner.min() - _REACH * span else float(inner.min()) - span / 2
        high = high if high <= inner.max() + _REACH * span else float(inner.max()) + span / 2
    if high - low > 1e-9 * (1 if axis.log else abs(high)):
        room = margin * (high - low)
    else:
        room = 1 if axis.unit is Unit.DATE or axis.log or high == 0 else abs(high) / 10
    low, high = low - room, high + room
    return _ticked(axis, *((10**low, 10**high) if axis.log else (low, high)))


def _ticked(axis: Axis, low: float, high: float) -> Ruler:
    if axis.unit is Unit.DATE:
        return Ruler(axis.label, low, high, False, _day_ticks(low, high), Scale())
    whole = axis.unit is Unit.COUNT and high - low >= 1
    if axis.log and high / low >= 8:
        values = _log_ticks(low, high)
    else:
        values = _even_ticks(low, high, least_step=1 if whole else 0)
    scale = scale_for(axis.unit, max(abs(low), abs(high)))
    large = max(abs(low), abs(high)) * scale.times >= 1e4
    labels = [_label(value * scale.times, axis.unit, scale.sign, short=large) for value in values]
    thinning = 2 if len(labels) > 4 and len(labels) * (max(map(len, labels)) + 1) > 38 else 1
    first = values.index(0) % thinning if 0 in values else 0
    ticks = list(map(Tick, values, labels))[first::thinning]
    title = ", ".join(filter(None, [axis.label, scale.per, scale.before]))
    return Ruler(title, low, high, axis.log, ticks, scale)


def _even_ticks(low: float, high: float, least_step: float) -> list[float]:
    rough = max((high - low) / (_MOST_TICKS + 1.5), least_step)
    decade = 10.0 ** math.floor(math.log10(rough))
    steps = (decade * times for times in (1, 2, 2.5, 5, 10))
    step = next(step for step in steps if step >= rough and not (least_step and step % 1))
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _log_ticks(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for leads in ((1, 2, 5), (1, 3), (1,)):
        values = [
            v for power in powers for lead in leads if low <= (v := lead * 10.0**power) <= high
        ]
        if len(values) <= _MOST_TICKS:
            break
    return values[:: math.ceil(len(values) / _MOST_TICKS)]


def _day_ticks(low: float, high: float) -> list[Tick]:
    rough = (high - low) / (_MOST_TICKS - 1)
    step = next((step for step in _DAY_STEPS if step >= rough), math.ceil(rough))
    days = range(math.ceil(low), math.floor(high) + 1, step)
    dates = [np.datetime64(day, "D").item() for day in days]
    labels = [f"{date.day} {date:%b}" if step < 91 else f"{date:%b %Y}" for date in dates]
    return list(map(Tick, days, labels))


def _label(number: float, unit: Unit, sign: str, *, short: bool) -> str:
    size, letter = next(((s, name) for s, name in _LARGE if short and abs(number) >= s), (1, ""))
    if size == 1e3 and round(number) % 100:
        size, letter = 1, ""
    plus = "+" if unit in (Unit.LIFT, Unit.EFFECT) and number > 0 else ""
    return f"{plus}{number / size:z,.12g}{letter}{sign}".replace("-", "−")
