"""From each ad's yield to its cost, its return, and what to do about it."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from clicklift.ads.cpa.findings import Group
from clicklift.ads.exports.report import AdReport
from clicklift.ads.models.conversions import (
    Converting,
)
from clicklift.data.arrays import Bools, Floats
from clicklift.data.estimates import Estimate
from clicklift.stats.quantiles import interval_probabilities
from clicklift.stats.rates.yields import Yields

ACTIONS = "pause", "keep", "undecided"
_FLIPPED = [0, 2, 1]  # the median, and the ends changed over


class Question(NamedTuple):
    level: float
    target: float | None
    target_roas: float | None
    incrementality: Any
    currency: str | None

    @property
    def bar(self) -> float | None:
        """The least yield that meets the target, in conversions or in value."""
        return 1 / self.target if self.target else self.target_roas


class Returns(NamedTuple):
    """For each unit of spend."""

    conversions: Yields
    value: Yields | None
    factors: Floats | None
    question: Question

    @property
    def judged(self) -> Yields:
        return self.value if self.value and self.question.target_roas else self.conversions

    def together(self, spend: Floats) -> "Returns":
        shares = spend / spend.sum()
        value = self.value and self.value.times(shares).total()
        return self._replace(conversions=self.conversions.times(shares).total(), value=value)

    def figures(self, spend: Floats) -> dict[str, Floats | None]:
        wanted, bar = interval_probabilities(self.question.level), self.question.bar
        found: dict[str, Floats | None] = {"incremental_cpa": None, "incremental_roas": None}
        bases = {"": None} | ({} if self.factors is None else {"incremental_": self.factors})
        for prefix, factors in bases.items():
            converts = self.conversions.quantiles(wanted, factors)
            earns = None if self.value is None else self.value.quantiles(wanted, factors)
            costs = 1 / np.maximum(converts, 1e-100)
            found[f"{prefix}cpa"] = np.where(converts > 1e-100, costs, np.inf)[:, _FLIPPED]
            found[f"{prefix}roas"] = earns
        judged = earns if earns is not None and self.question.target_roas else converts
        over = None if bar is None else spend[:, None] * (1 - judged[:, _FLIPPED] / bar)
        return found | {"overspend": over}

    def group(self, spend: Floats, ads: Bools) -> Group:
        whole, total = self.together(spend * ads), spend[ads].sum(keepdims=True)
        counts = whole.conversions.times(total)
        figures = whole.figures(total)
        figures["conversions"] = counts.count_quantiles(interval_probabilities(self.question.level))
        found: dict[str, Any] = {
            key: None if one is None else Estimate(*one[0].tolist()) for key, one in figures.items()
        }
        return Group(ads=int(ads.sum()), spend=round(total.item(), 6), **found)


def advise(returns: Returns, bar: float, found: Converting, conversions: Floats) -> dict[str, Any]:
    """The interval decides, once an ad has some record of its own."""
    factors = np.ones(1) if returns.factors is None else returns.factors
    judged, sure = returns.judged, (1 + returns.question.level) / 2
    chances, factor = judged.chance_above(bar, factors), max(float(np.median(factors)), 1e-9)
    # An ad is not paused for the others' faults before it could have afforded one conversion.
    untried = judged.mean / returns.conversions.mean * factor / bar - found.settled
    decided = [(chances <= 1 - sure) & (untried <= 0), (chances >= sure) & (conversions > 0)]
    gap = np.log(judged.quantiles(np.array([0.5]))[:, 0] * factor / bar + 1e-300)
    doubt = np.log(np.maximum(factors, factor / 20)).var()
    room = (gap / special.ndtri(sure)) ** 2 - judged.floor - doubt
    learnable = np.maximum(judged.variance - judged.floor, 1e-9)
    lumps = np.maximum(1 / np.where(room > 0, room, np.nan) - 1 / learnable, 0) * judged.lump
    least = np.where((gap < 0) & (untried > 0), untried, 1 / returns.conversions.mean)
    needed = np.where(chances <= 1 - sure, untried, np.maximum(lumps / judged.mean, least))
    return {
        "prob_meets_target": chances,
        "action": np.select(decided, ACTIONS[:2], "undecided"),
        "spend_to_decide": np.where(np.any(decided, axis=0), np.nan, needed),
    }


def best_ad(report: AdReport, returns: Returns, rivals: Bools) -> str | None:
    ads, judged = np.flatnonzero(rivals), returns.judged.take(rivals)
    if len(ads) < 2 or report.conversions is None:
        return None
    leader = int(judged.quantiles(np.array([0.05]))[:, 0].argmax())
    clear = judged.chance_best(leader) >= (1 + returns.question.level) / 2
    return report.names[ads[leader]] if clear and report.conversions[ads[leader]] else None
