"""What a saved review tells the next test."""

import math
from itertools import pairwise
from os import PathLike
from typing import Annotated, Any, NamedTuple, Protocol, Self

from clicklift.data.estimates import Estimate
from clicklift.data.plain import FINITE, Mismatch, from_plain
from clicklift.data.saved import read_json
from clicklift.data.totals import ArmTotals
from clicklift.errors import InputError


class _Reviewed(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


HistorySource = str | PathLike[str] | _Reviewed  # a review, or its JSON

_NO_COINCIDENCE = 100  # converters
_SAVE_ONE = "Save one with: clicklift review tests.csv -o history.json"


class Sizes(NamedTuple):
    """Of the past campaigns, in treated converters."""

    least: float
    typical: float
    most: float


class SizeRule(NamedTuple):
    """A campaign's log lift is one of `log_lifts` times (its size / the typical) ** -power."""

    power: float
    chances: tuple[float, ...]  # of each of them together with this rule


class LiftPrior(NamedTuple):
    """The lifts to expect of the next test."""

    log_lifts: tuple[float, ...]  # rising
    rules: tuple[SizeRule, ...]
    sizes: Sizes


class PastCounts(NamedTuple):
    control_converters: int
    control_users: int
    treatment_converters: int
    treatment_users: int

    @classmethod
    def of(cls, totals: ArmTotals) -> Self:
        return cls._make(round(getattr(totals, key)) for key in cls._fields)

    @property
    def is_distinctive(self) -> bool:
        """Whether equal counts mean the same test. Small ones may match by chance."""
        x0, n0, x1, n1 = self
        return x0 + x1 >= _NO_COINCIDENCE or bool(n0 != n1 and n0 % 10 and n1 % 10)


class InHistory(NamedTuple):
    """A new test in the light of the past ones."""

    tests: int
    expected_lift: Estimate  # of a campaign of its size, before its result
    lift: Estimate
    incremental_converters: Estimate
    prob_positive: float | None  # None with `sequential`


class _Test(NamedTuple):
    name: str
    predicted: bool
    counts: PastCounts | None


class History(NamedTuple):
    """The keys of a review that other commands use."""

    prior: Annotated[LiftPrior, FINITE]
    tests: tuple[_Test, ...]

    @property
    def test_count(self) -> int:
        return sum(not test.predicted for test in self.tests)


def _fits_together(prior: LiftPrior) -> bool:
    chances = [chance for rule in prior.rules for chance in rule.chances]
    return (
        len(prior.log_lifts) > 2
        and all(-50 < low < high < 50 for low, high in pairwise(prior.log_lifts))
        and all(len(rule.chances) == len(prior.log_lifts) for rule in prior.rules)
        and all(0 <= rule.power <= 1 for rule in prior.rules)
        and abs(sum(chances) - 1) < 1e-3
        and min(chances) >= 0
        and 0 < prior.sizes.least <= prior.sizes.typical <= prior.sizes.most < math.inf
    )


def read_saved(source: HistorySource, role: str, fix: str) -> tuple[str, dict[str, Any]]:
    """Return a name for messages, and the plain form of a result or of the JSON that it saved."""
    if hasattr(source, "to_dict"):
        return role, source.to_dict()
    stored = read_json(name := str(source), fix)
    return name, stored if isinstance(stored, dict) else {}


def read_history(source: HistorySource) -> History:
    """Read a `Review`, or the JSON that one saved."""
    name, stored = read_saved(source, "history", _SAVE_ONE)
    if stored.get("kind") != "review":
        raise InputError(f"{name} is not a review. {_SAVE_ONE}")
    try:
        history: History = from_plain(History, stored)
    except Mismatch as error:
        raise InputError(f"{name} is damaged: {error}. {_SAVE_ONE}") from None
    if not _fits_together(history.prior):
        raise InputError(f"{name} is damaged: its prior does not fit together. {_SAVE_ONE}")
    return history
