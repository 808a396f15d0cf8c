"""The secondary metrics, and what adjustment gained."""

from dataclasses import replace

import numpy as np

from clicklift.data.counts import Counts
from clicklift.lift.design.comparison import Comparison
from clicklift.lift.design.covariate import predictions
from clicklift.lift.design.experiment import Design, design_of
from clicklift.lift.effect.arms import one_of_several
from clicklift.lift.effect.campaign import whole_campaign
from clicklift.lift.effect.revenue import revenue_of
from clicklift.lift.parts.effect import Adjustment, Campaign, Outcome, Revenue, Unadjusted
from clicklift.lift.settings import Settings


def outcomes(
    counts: Counts, campaign: Campaign, settings: Settings, *, adjust: bool
) -> tuple[Outcome, ...]:
    (first, _), *others = counts.cells.metrics.items()
    found = [Outcome(first, counts.totals, campaign)]
    for name, metric in others:
        alone = Counts.from_cells(
            replace(counts.cells, metrics={name: metric._replace(amounts={})})
        )
        design = design_of(alone, settings)
        if adjust:
            design = design.adjusted(predictions(alone.cells))
        found.append(Outcome(name, alone.totals, one_of_several(design, len(others), settings)))
    return tuple(found)


def _variance(comparison: Comparison) -> float:
    """Return that of the effect on the conversion rate."""
    found = comparison.experiments(None)
    arms = found.p0, found.p1
    return sum(float(np.sum(arm.observed * (1 - arm.observed) / arm.trials)) for arm in arms)


def _squared_widths(adjusted: Revenue | None, plain: Revenue | None) -> float | None:
    if adjusted is None or plain is None:
        return None
    new, old = (found.effect.high - found.effect.low for found in (adjusted, plain))
    return (new / old) ** 2 if old else 1.0


def adjustment_of(
    by: str, design: Design, plain: Design, revenue: Revenue | None, settings: Settings
) -> Adjustment:
    before = revenue_of(plain.comparison, settings, adjust=False)
    variance = _variance(plain.comparison)
    return Adjustment(
        by=by,
        variance_ratio=_variance(design.comparison) / variance if variance else 1.0,
        revenue_variance_ratio=_squared_widths(revenue, before),
        unadjusted=Unadjusted(whole_campaign(plain, settings), before),
    )
