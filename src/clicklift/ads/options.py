"""The keywords that `ctr`, `cpa`, `forecast` and `read_report` share.

Each key is documented once, by the class of this module that declares it.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypedDict

from clicklift.data.options import DateOrder
from clicklift.files import StrPath


class Array(Protocol):
    """A NumPy array, or a column of pandas, Polars or Arrow."""

    def __array__(self) -> Any: ...


# A number for each ad: in the ads' order, or by their names.
PerAd = Sequence[float] | Mapping[str, float] | Array


class ReportOptions(TypedDict, total=False):
    """Reading a report.

    Parameters
    ----------
    by
        The column, or columns, that name an ad. By default the finest level that the report has.
    date
        The column of dates, if it has no usual name.
    conversion_rows
        Where rows repeat for each attribution setting or conversion action, the one, or ones,
        whose conversions count.
    sheet
        The sheet, where a workbook has a report on several.
    decimal_mark
        The mark before decimals, where the file does not show it.
    date_order
        The order of day, month and year, where the file does not show it.
    """

    by: str | Sequence[str] | None
    date: str | None
    conversion_rows: str | Sequence[str] | None
    sheet: str | None
    decimal_mark: Literal[".", ","] | None
    date_order: DateOrder | None


class DataOptions(ReportOptions, total=False):
    """The ads' figures.

    With a report they name its columns. With none they are the numbers themselves.

    Parameters
    ----------
    clicks
        The column of clicks, if it has no usual name.
    impressions
        The column of impressions.
    spend
        The column of spend.
    names
        The ads' names, where numbers are given in Python.
    """

    clicks: str | float | PerAd | None
    impressions: str | float | PerAd | None
    spend: str | float | PerAd | None
    names: Sequence[object] | Array | None


class RateOptions(DataOptions, total=False):
    """What is believed before the data.

    Parameters
    ----------
    prior
        jeffreys, uniform, pooled, or a Beta's shapes, as 2,98. By default jeffreys for one ad, and
        pooled for several.
    prior_mean
        The click rate that you expect, as 0.02 for 2%. Goes with the prior's size.
    prior_size
        The number of impressions that this belief is worth.
    """

    prior: str | tuple[float, float] | None
    prior_mean: float | None
    prior_size: float | None


class ConversionOptions(TypedDict, total=False):
    """Conversions.

    Parameters
    ----------
    conversions
        The column of conversions, if it has no usual name or the report has several kinds.
    conversion_value
        The column of their value.
    """

    conversions: str | float | PerAd | None
    conversion_value: str | float | PerAd | None


class CountingOptions(TypedDict, total=False):
    """Which conversions count.

    Parameters
    ----------
    result
        Where Meta's results are of several kinds, the kind that matters, or a part of its name.
    conversion_lag
        The mean days from a click to its conversion, or 0 if none are still to come. By default it
        is learnt from the report.
    """

    result: str | None
    conversion_lag: float | None


class CostOptions(CountingOptions, ConversionOptions, DataOptions):
    """All that `cpa` takes about the ads."""


class OrderOptions(CountingOptions, total=False):
    """What to forecast.

    Parameters
    ----------
    next_spend
        The spend over all of the days: a total, shared among the running ads as in their last week,
        or a file with each ad's name and spend. By default last week's spend carries on.
    next_impressions
        In place of a spend: the impressions for each running ad, or a file with each ad's.
    days
        The days that they are spread over, 7 unless given. It matters where drift is learnt.
    cpc
        A fixed price for a click. By default the report's own price.
    cpm
        A fixed price for 1,000 impressions.
    budget
        Adds the chance that the total cost passes it.
    value_per_click
        What a click earns. Adds revenue and profit.
    """

    next_spend: float | StrPath | PerAd | None
    next_impressions: int | StrPath | PerAd | None
    days: int | None
    cpc: float | PerAd | None
    cpm: float | PerAd | None
    budget: float | None
    value_per_click: float | PerAd | None


class ForecastOptions(OrderOptions, ConversionOptions, RateOptions):
    """The order, and all that `ctr` takes about the ads."""
