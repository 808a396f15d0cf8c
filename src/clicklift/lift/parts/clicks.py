"""The effect split between clickers and non-clickers."""

from dataclasses import dataclass

from clicklift.data.estimates import Estimate, Range
from clicklift.lift.parts.effect import (
    UnboundedAbove,
)


@dataclass(frozen=True)
class RatioCurve:
    """The clicker effect at each of some baseline ratios."""

    ratios: tuple[float, ...]
    effect_median: tuple[float, ...]
    effect_low: tuple[float, ...]
    effect_high: tuple[float, ...]


@dataclass(frozen=True)
class Group:
    """Ranges for one group. Those that assume no harm are None where the data contradict it."""

    effect_range: Range
    no_harm_effect_range: Range | None
    no_harm_attribution_range: Range | None
    no_harm_incremental_converters_range: Range | None


@dataclass(frozen=True)
class Clickers(Group):
    no_harm_share_range: Range | None  # of the incremental converters
    break_even_ratio: UnboundedAbove | None


@dataclass(frozen=True)
class Difference:
    effect: Estimate
    lift: Estimate
    welch: "Difference | None" = None  # with method gibbs only, to reproduce the paper


@dataclass(frozen=True)
class Naive:
    """Figures that are often reported as effects, and are not. None where a group is empty."""

    clickers_vs_non_clickers: Difference | None
    clickers_vs_control: Difference | None
    click_attribution: float | None


@dataclass(frozen=True)
class Effects:
    """For an interval of baseline ratios, each median is NaN and the ends hold for all of it."""

    effect: Estimate
    lift: Estimate
    attribution: Estimate | None
    share: Estimate  # of the incremental converters


@dataclass(frozen=True)
class OtherPrior:
    prior: tuple[float, float]
    clicker_effect: Estimate
    non_clicker_effect: Estimate


@dataclass(frozen=True, kw_only=True)
class Model:
    assume: str
    meaning: str
    method: str
    clickers: Effects
    non_clickers: Effects
    baseline_ratio: Estimate  # stated, measured or implied
    prob_clickers_gain_more: float | None  # only where one ratio was stated or measured
    other_priors: tuple[OtherPrior, ...]
    effective_size: float
    monte_carlo_error: float | None  # exact: over an interval's width
    r_hat: float | None  # gibbs
