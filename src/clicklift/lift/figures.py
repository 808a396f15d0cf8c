"""All that an analysis found, and all that its displays need."""

from dataclasses import dataclass

from clicklift.data.audit import Audit
from clicklift.data.checks import Check
from clicklift.data.decision import Decision
from clicklift.data.estimates import Estimate
from clicklift.data.history import InHistory
from clicklift.data.totals import ArmTotals
from clicklift.lift.parts.clicks import Clickers, Group, Model, Naive, RatioCurve
from clicklift.lift.parts.effect import (
    Adjustment,
    Campaign,
    Compared,
    Day,
    Exposed,
    Look,
    Outcome,
    Rates,
    Revenue,
    Scope,
    SplitDoubt,
)
from clicklift.lift.parts.groups import Arm, Policy, Segment, SegmentsDiffer, Targeting
from clicklift.lift.parts.money import Money, NextTest
from clicklift.lift.settings import Settings

_ABOUT_THE_MODEL = "assumption", "sampler"


@dataclass(frozen=True, kw_only=True, repr=False)
class Figures:
    """A part is None where the input or the options do not provide for it.

    The fields after `settings` are also None in results that release 0.1 saved.
    """

    verdict: str  # the answer in a sentence, and then its conditions
    checks: tuple[Check, ...]
    counts: ArmTotals
    campaign: Campaign
    click_rate: Estimate | None
    clickers: Clickers | None
    non_clickers: Group | None
    naive: Naive | None
    model: Model | None
    money: Money | None
    incremental_orders: Estimate | None
    exposed: Exposed | None
    arms: tuple[Arm, ...] | None
    segments: tuple[Segment, ...] | None
    segments_differ: SegmentsDiffer | None
    targeting: Targeting | None
    daily: tuple[Day, ...] | None
    audit: Audit | None
    settings: Settings
    columns: tuple[str, ...] | None = None  # the optional ones that the counts table had
    compared: Compared | None = None
    rates: Rates | None = None
    effect_by_ratio: RatioCurve | None = None
    split_doubt: SplitDoubt | None = None
    scope: Scope | None = None
    rests_on_one_converter: bool | None = None
    finished_windows: bool | None = None  # only users whose --window had closed are counted
    history: InHistory | None = None
    decision: Decision | None = None
    justified_spend: Estimate | None = None  # the extra revenue's margin, where no cost is known
    policy: Policy | None = None
    next_test: NextTest | None = None
    lost_shares: tuple[float, float] | None = None  # the false lifts that lost users could make
    metrics: tuple[Outcome, ...] | None = None  # the first is the one described above
    revenue: Revenue | None = None
    adjustment: Adjustment | None = None
    look: Look | None = None

    @property
    def evidence(self) -> Compared | ArmTotals:
        """The converters as they count in the estimates, or else as they were observed."""
        return self.compared or self.counts

    @property
    def has_conversions(self) -> bool:
        return bool(self.evidence.control_converters or self.evidence.treatment_converters)

    @property
    def failures(self) -> list[Check]:
        """The failed checks that spoil the campaign's own figures."""
        failed = (check for check in self.checks if check.status == "fail")
        return [check for check in failed if check.name not in _ABOUT_THE_MODEL]

    def warns(self, name: str) -> bool:
        return any((check.name, check.status) == (name, "warn") for check in self.checks)

    @property
    def running(self) -> bool:
        """Whether it is looked at daily, and has not reached a planned end."""
        return self.settings.sequential and not (self.look and self.look.is_last)
