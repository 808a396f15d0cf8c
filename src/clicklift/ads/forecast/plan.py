"""What a forecast is asked about."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, NamedTuple, Self

import numpy as np

from clicklift.ads.exports.report import AdReport
from clicklift.ads.inputs import amounts, counts, for_each_ad, is_by_name, is_path
from clicklift.ads.options import OrderOptions
from clicklift.data.arrays import Bools, Floats
from clicklift.data.options import number, parse_number, parse_whole, whole
from clicklift.errors import InputError

DEFAULT_DAYS, MAX_DAYS = 7, 366


def _volume(options: OrderOptions, key: str, report: AdReport) -> Any:
    """Turn a command line's text into a number, and a plan by names into an array."""
    given: Any = options.get(key)
    if isinstance(given, str) and not is_path(given):
        return (parse_number if key == "next_spend" else parse_whole)(given, key)
    if isinstance(given, str | PathLike):
        from clicklift.ads.forecast.plan_file import read_plan

        return read_plan(given, key, report, _days(options))
    if key == "next_spend" and is_by_name(given):
        from clicklift.ads.forecast.plan_file import by_position

        plan = [(str(name), amount) for name, amount in given.items()]
        return by_position(plan, report.names, key)
    return given


def _days(options: OrderOptions) -> int:
    days = options.get("days")
    return DEFAULT_DAYS if days is None else whole(days, "days", low=1, high=MAX_DAYS)


def _money(options: OrderOptions, key: str, names: Sequence[str]) -> Floats | None:
    values = options.get(key)
    return None if values is None else for_each_ad(values, key, names, amounts)


class Order(NamedTuple):
    """Impressions to buy. The arrays have a value for each ad."""

    impressions: Floats
    days: int
    cpc: Floats | None
    cpm: Floats | None
    budget: float | None
    value_per_click: Floats | None
    alike: bool  # one number was given, for every running ad

    @classmethod
    def of(cls, report: AdReport, options: OrderOptions) -> Self:
        if options.get("cpc") is not None and options.get("cpm") is not None:
            raise InputError("Give --cpc or --cpm, but not both: an ad is paid for in one way.")
        if options.get("next_spend") is not None:
            raise InputError("Give --next-spend or --next-impressions, but not both.")
        given, names = _volume(options, "next_impressions", report), report.names
        budget = options.get("budget")
        return cls(
            for_each_ad(given, "next_impressions", names, counts),
            _days(options),
            _money(options, "cpc", names),
            _money(options, "cpm", names),
            None if budget is None else number(budget, "budget", low=0),
            _money(options, "value_per_click", names),
            not (is_by_name(given) or np.ndim(given)),
        )

    def of_ads(self, chosen: Bools) -> "Order":
        arrays = {key: one[chosen] for key, one in self._asdict().items() if hasattr(one, "shape")}
        return self._replace(**arrays)


class Spending(NamedTuple):
    """Money to spend: a total, an amount for each ad, or with neither, as much as last week."""

    total: float | None
    each: Floats | None
    days: int
    value_per_click: Floats | None

    @classmethod
    def of(cls, report: AdReport, options: OrderOptions) -> Self:
        for key in "cpc", "cpm", "budget":
            if options.get(key) is not None:
                raise InputError(
                    f"--{key} needs --next-impressions. To forecast from money at the report's own "
                    "prices, give --next-spend alone."
                )
        given, names = _volume(options, "next_spend", report), report.names
        total = each = None
        if np.isscalar(given) or not (given is None or hasattr(given, "__len__")):
            total = amounts(given, "next_spend").item()
        elif given is not None:
            each = for_each_ad(given, "next_spend", names, amounts)
        return cls(total, each, _days(options), _money(options, "value_per_click", names))
