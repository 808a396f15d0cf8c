"""What a plan takes from an earlier result, and the size of test that would settle it."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

from clicklift.data.decision import Decision
from clicklift.data.estimates import Estimate
from clicklift.data.history import HistorySource, read_saved
from clicklift.data.options import MAX_COUNT
from clicklift.data.plain import FINITE, Mismatch, from_plain
from clicklift.data.totals import ArmTotals
from clicklift.errors import InputError
from clicklift.planning.parts import Settlement, Size
from clicklift.planning.sizing import Sizing
from clicklift.stats.power import settling_chances, times_as_large

_SAVE_ONE = "Save one with: clicklift analyze ... -o result.json"
_SHOWN = 0.5, 0.65, 0.8, 0.9


class Open(NamedTuple):
    """The result's own advice."""

    question: str
    chance: float
    users: int
    times: float
    affordable: bool | None
    score: float
    days: int | None
    cost: float | None


class _Settings(NamedTuple):
    level: float


class _Rates(NamedTuple):
    control: Estimate


class _Adjustment(NamedTuple):
    variance_ratio: float


class _Scope(NamedTuple):
    share: float


@dataclass(frozen=True, kw_only=True)
class Earlier:
    """The keys of a saved analysis that a plan reads."""

    counts: ArmTotals
    settings: _Settings
    rates: _Rates | None = None
    adjustment: _Adjustment | None = None
    scope: _Scope | None = None
    decision: Decision | None = None
    next_test: Annotated[Open | None, FINITE] = None
    title: str | None = None
    currency: str | None = None

    @property
    def treated(self) -> float:
        """The treated users whom its figures speak for."""
        return self.counts.treatment_users * (self.scope.share if self.scope else 1)

    @property
    def keywords(self) -> dict[str, Any]:
        """The options of `plan` for a test like it."""
        counts, test = self.counts, self.next_test
        observed = (counts.control_converters + 0.5) / (counts.control_users + 1)
        return {
            "conversion_rate": self.rates.control.median if self.rates else observed,
            "treatment_share": self.treated / (self.treated + counts.control_users),
            "level": self.settings.level,
            "variance_ratio": self.adjustment and min(self.adjustment.variance_ratio, 1),
            "daily_users": max(test.users / test.days, 1) if test and test.days else None,
        }

    def question(self) -> Open:
        if self.next_test:
            return self.next_test
        said = "was saved without a decision, so analyze its data again"
        if self.decision:
            action, _, step = self.decision
            said = f"is '{action}', and more users would not change that. {step}".rstrip(" .")
        raise InputError(f"The result {said}. To plan another test like it, add --lift or --users.")


def read_earlier(source: HistorySource) -> Earlier:
    name, stored = read_saved(source, "from_result", _SAVE_ONE)
    if stored.get("kind", "analyze") != "analyze" or "campaign" not in stored:
        raise InputError(f"{name} is not a result of analyze. {_SAVE_ONE}")
    try:
        found: Earlier = from_plain(Earlier, stored)
    except Mismatch as error:
        raise InputError(f"{name} is no whole result of analyze: {error}. {_SAVE_ONE}") from None
    test = found.next_test
    sizes = [found.counts.control_users, found.treated, *((test.users, test.times) if test else ())]
    if not all(0 < size < math.inf for size in sizes):
        raise InputError(f"{name} is damaged: its counts do not fit together. {_SAVE_ONE}")
    if found.decision and found.decision.action == "invalid":
        raise InputError(f"{name} failed a check, so no plan can rest on it. Mend that test first.")
    return found


def _equal_size(earlier: Earlier, sizing: Sizing) -> float:
    """Return the users with whom the planned design is as precise as the earlier test was."""
    test, was = earlier.question(), earlier.keywords
    before, now = (s * (1 - s) for s in (was["treatment_share"], sizing.treatment_share))
    ratio: float = sizing.variance_ratio / (was["variance_ratio"] or 1)
    return test.users / test.times * ratio * before / now * sizing.price_of_looks


def users_to_settle(earlier: Earlier, sizing: Sizing, chance: float | None) -> int:
    test = earlier.question()
    times = times_as_large(test.score, chance or test.chance, sizing.level)
    return min(max(round(float(f"{times * _equal_size(earlier, sizing):.2g}")), 2), MAX_COUNT)


def settlement(earlier: Earlier, sizing: Sizing, users: int, daily: float | None) -> Settlement:
    test = earlier.question()
    advised = test.users * earlier.keywords["treatment_share"]

    def size(users: int) -> Size:
        times = np.array(users / _equal_size(earlier, sizing))
        gain, loss = map(float, settling_chances(test.score, times, sizing.level))
        treated = users * sizing.treatment_share
        cost = test.cost and float(f"{test.cost * treated / advised:.2g}")
        return Size(
            users, gain + loss, gain, math.ceil(users / daily - 1e-9) if daily else None, cost
        )

    return Settlement(
        question=test.question,
        planned=size(users),
        others=tuple(size(users_to_settle(earlier, sizing, chance)) for chance in _SHOWN),
        affordable=test.affordable if users == test.users else None,
    )
