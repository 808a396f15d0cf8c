"""What `cpa` finds, as plain data."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from clicklift.ads.result import Action, Cost, Items
from clicklift.data.checks import Check
from clicklift.data.estimates import Estimate


class CostTotals(NamedTuple):
    """Of the whole report. Conversions and their value are of the kind that matters."""

    clicks: int | None
    impressions: int | None
    spend: float
    conversions: float
    conversion_value: float | None


class AdCost(NamedTuple):
    """What cannot be estimated, or was not asked, is None."""

    name: str
    clicks: int | None
    impressions: int | None
    spend: float
    conversions: float
    conversion_value: float | None
    result_kind: str | None
    raw_conversion_rate: float | None
    raw_cpa: float | None
    raw_roas: float | None
    conversion_rate: Estimate | None  # for each click
    cpa: Cost
    roas: Estimate | None
    incremental_cpa: Cost
    incremental_roas: Estimate | None
    running: bool | None  # these three need dates
    fading: bool | None
    last_week_spend: float | None
    prob_meets_target: float | None
    action: Action | None  # None for a stopped ad
    spend_to_decide: float | None  # None for an undecided ad that is too near the target to tell
    overspend: Estimate | None  # see `Group`


class Group(NamedTuple):
    """Some running ads together, in a week like their last. With no dates, over the report."""

    ads: int
    spend: float
    conversions: Estimate  # as the platform will claim them
    cpa: Cost
    roas: Estimate | None
    incremental_cpa: Cost
    incremental_roas: Estimate | None
    overspend: Estimate | None  # the spend, less what the target allows for what it brings


class Incrementality(NamedTuple):
    """Conversions caused, for each one claimed."""

    source: Literal["given", "review", "geo"]
    factor: Estimate
    claimed_by: Literal["clicks", "platform"] = "platform"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class CostFindings:
    level: float
    target: float | None
    target_roas: float | None
    basis: Literal["attributed", "incremental"]  # of the advice
    incrementality: Incrementality | None
    counted: str  # the column of conversions, or the kind of result
    first_day: str | None
    last_day: str | None
    conversion_lag: float | None  # as stated
    conversions_to_come: float
    totals: CostTotals
    now: Group  # all running ads
    actions: dict[str, Group]  # for each action that some ad has
    best: str | None  # named only where the data separate it from the other running ads
    checks: tuple[Check, ...]
    ads: Items[AdCost]
