"""What `ctr` finds, as plain data."""

from dataclasses import dataclass, field
from typing import NamedTuple

from clicklift.ads.items import Items
from clicklift.ads.result import Density, Prior, PriorSource
from clicklift.data.checks import Check
from clicklift.data.estimates import Estimate


class Totals(NamedTuple):
    clicks: int
    impressions: int
    spend: float | None


class Ad(NamedTuple):
    """What cannot be estimated is None, and the result's checks say why."""

    name: str
    clicks: int
    impressions: int
    spend: float | None
    raw_rate: float | None
    rate: Estimate | None
    prob_best: float | None
    expected_loss: float | None  # in click rate, from choosing this ad and not the best
    prob_beats_baseline: float | None = None
    # These need a report with dates.
    running: bool | None = None
    fading: bool | None = None
    rate_since: str | None = None  # where the rate has changed, the first date that counts


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class RateFindings:
    """The fields with defaults are missing from files that release 0.1 saved."""

    level: float
    prior: Prior | None
    prior_source: PriorSource
    totals: Totals
    best: str | None  # named only where the data separate it from the rest
    baseline: str | None
    checks: tuple[Check, ...]
    ads: Items[Ad]
    prior_stated: bool | None = None  # if so, it stays when more ads come
    dated: bool | None = None  # whether the report had dates, from which a forecast learns drift
    period: str | None = None  # its first and last date
    prior_density: Density | None = None
    densities: dict[str, Density] = field(default_factory=dict)  # of the leading ads, by name
