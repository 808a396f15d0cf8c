"""Figures as words. Rounding happens here, for display only."""

import math
from enum import StrEnum

from clicklift.values.estimates import Estimate, Range

Value = Estimate | Range | float | str | None


class Unit(StrEnum):
    RATE = "rate"  # a rate, or a difference of rates: 8.67 per 100,000
    LIFT = "lift"  # a relative change: +7.2%
    SHARE = "share"
    PROBABILITY = "probability"
    COUNT = "count"
    MONEY = "money"
    RATIO = "ratio"
    NUMBER = "number"
    DATE = "date"
    TEXT = "text"


def digits(number: float, significant: int = 3, most_decimals: int = 6) -> str:
    """Write a number with separators and enough decimals to show its leading digits."""
    if number == 0:
        return "0"
    decimals = min(max(significant - 1 - math.floor(math.log10(abs(number))), 0), most_decimals)
    return f"{number:,.{decimals}f}"


def rate_scale(size: float) -> tuple[float, str]:
    """Return the multiplier and suffix under which rates of this size keep their digits."""
    if size >= 1e-3 or size == 0:
        return 100, "%"
    return (1e5, " per 100,000") if size >= 1e-6 else (1e6, " per million")


def _figure(number: float, unit: Unit, scale: float) -> str:
    match unit:
        case Unit.RATE:
            return digits(number * scale) + ("%" if scale == 100 else "")
        case Unit.LIFT:
            return f"{number:+,.1%}" if abs(number) < 1 else f"{number:+,.0%}"
        case Unit.SHARE:
            return f"{digits(number * 100, 2 if abs(number) < 0.1 else 3)}%"
        case Unit.PROBABILITY:
            return ">99.9%" if number > 0.999 else "<0.1%" if number < 0.001 else f"{number:.1%}"
        case Unit.COUNT:
            return f"{number:,.0f}" if abs(number) >= 1 or number == 0 else f"{number:.1f}"
        case Unit.MONEY:
            return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:,.2f}"
        case Unit.RATIO:
            return f"{digits(number)}×"
        case _:
            return digits(number)


def show(value: Value, unit: Unit) -> str:
    """Write one value, with its interval if it has one."""
    if value is None:
        return "withheld"
    if isinstance(value, str):
        return value
    numbers = value if isinstance(value, tuple) else (value,)
    size = max((abs(number) for number in numbers if math.isfinite(number)), default=0)
    scale, suffix = rate_scale(size) if unit is Unit.RATE else (1, "")
    suffix = suffix.strip("%")
    texts = [_figure(n, unit, scale) if math.isfinite(n) else "no limit" for n in numbers]
    if isinstance(value, Estimate):
        return f"{texts[0]}{suffix} ({texts[1]} to {texts[2]})"
    return " to ".join(texts) + suffix
