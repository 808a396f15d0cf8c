"""What `ctr` finds, as plain data, and the order in which its ads are shown."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from clicklift.ads.result import Density, Items, Prior, PriorSource
from clicklift.data.arrays import Ints
from clicklift.data.checks import Check
from clicklift.data.estimates import Estimate

_CUTS = (10, 20, 25, 200)  # the lengths to which displays cut a list
_MOST_CLICKS = 0.8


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


def by_proof(ads: Items[Ad]) -> Ints:
    """Put running ads first, in order of the rate that each has proved: its interval's low end."""
    low = np.nan_to_num(ads.column("rate")[:, 1], nan=-1)
    # An ad with no clicks has only the prior's word.
    return np.argsort(
        4 * ads.where("running", False) + 2 * (ads.column("clicks") == 0) - low, kind="stable"
    )


def contenders(ads: Items[Ad], most: int) -> Ints:
    """Return the ads with the best chances of being best.

    Ties go by proof, and an ad with no clicks does not lead.
    """
    chances, low = ads.column("prob_best").round(3), ads.column("rate")[:, 1]
    merit = np.nan_to_num(chances + 2 * (ads.column("clicks") > 0) + low / 1000, nan=-1)
    merit[ads.where("running", False)] = -0.5
    enough = np.flatnonzero(merit >= np.sort(merit)[-most:][0])
    return enough[np.argsort(-merit[enough], kind="stable")][:most]


def listed(ads: Items[Ad]) -> Ints:
    """Order by proof, but so that a list cut short keeps the ads that hold most of the clicks."""
    order, clicks = by_proof(ads), ads.column("clicks")
    largest = np.argsort(-clicks, kind="stable")[: _CUTS[-1]]
    largest = largest[clicks[largest].cumsum() - clicks[largest] < _MOST_CLICKS * clicks.sum()]
    leader, page = contenders(ads, 1), np.full(len(ads), len(_CUTS))
    for number, cut in reversed(list(enumerate(_CUTS))):
        if len(ads) > max(cut, _CUTS[1]):
            wanted = np.concatenate([leader, order[: cut // 5], largest, order[:cut]])
            page[list(dict.fromkeys(wanted.tolist()))[:cut]] = number
    return order[np.argsort(page[order], kind="stable")]
