"""What some tests show together: all of a review's, or one group's."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple, Self

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.data.estimates import Estimate
from clicklift.history import figures
from clicklift.history.evidence import Evidence, column
from clicklift.stats.meta.claims import ClaimsFit, fit_claims
from clicklift.stats.meta.lifts import LiftsFit, fit_lifts
from clicklift.stats.meta.pool import Hyperprior, vague
from clicklift.stats.meta.totals import past_factor

_CLAIMANTS: dict[str, Literal["clicks", "platform"]] = {
    "clicker_converters": "clicks",
    "attributed": "platform",
}
_CONVINCING = 5.0  # Bayes factor, either way


def estimate(row: Floats) -> Estimate:
    return Estimate(*row.tolist())


class Claimed(NamedTuple):
    fit: ClaimsFit
    summary: figures.Claims


def _answer(odds: float) -> figures.Answer:
    return "yes" if odds > _CONVINCING else "no" if odds < 1 / _CONVINCING else "cannot_tell"


def _claimed(tests: Evidence, key: str, probabilities: Floats) -> Claimed | None:
    known = ~np.isnan(claims := column(tests.entries, key))
    if known.sum() < 2 or not (total := float(claims[known].sum())):
        return None
    tests = tests.take(known)
    converters = column(tests.entries, "treatment_converters")
    fit = fit_claims(tests.likelihood, tests.sizes, tests.counted, claims[known], converters)
    past = estimate(past_factor(tests.converters, tests.controls, total, probabilities))
    median, low, high = fit.new_factor(probabilities).tolist()
    odds = fit.odds_that_they_predict
    summary = figures.Claims(
        claimed_by=_CLAIMANTS[key],
        tests=len(converters),
        claimed=total,
        incremental_converters=estimate(tests.converters.total(tests.controls, probabilities)),
        factor=past,
        # One new campaign is never better known than all the past ones together.
        new_campaign_factor=Estimate(median, min(low, past.low), max(high, past.high)),
        predict_lift=_answer(odds),
        bayes_factor=odds,
    )
    return Claimed(fit, summary)


def _spending(tests: Evidence, probabilities: Floats) -> figures.Spending | None:
    spend = column(tests.entries, "spend")
    paid = ~np.isnan(spend + tests.converters.estimate)
    valued = ~np.isnan(spend + tests.revenue.estimate)
    if not (paid | valued).any():
        return None
    cost = revenue = roas = None
    unplaced = column(tests.entries, "spend_unplaced") > 0
    total, valued_spend = float(spend[paid].sum()), float(spend[valued].sum())
    if paid.any():
        median, fewest, most = tests.total(tests.converters, paid, probabilities).tolist()
        cost = Estimate(*(total / x if x > 0 else math.inf for x in (median, most, fewest)))
        if unplaced[paid].any():
            cost = cost._replace(low=0.0)
    if valued.any():
        found = tests.total(tests.revenue, valued, probabilities)
        revenue, roas = estimate(found), estimate(found / valued_spend) if valued_spend else None
        if roas and unplaced[valued].any():
            roas = roas._replace(high=math.inf)
    return figures.Spending(
        tests=int(paid.sum()),
        spend=total,
        cost_per_incremental_converter=cost,
        valued_tests=int(valued.sum()),
        valued_spend=valued_spend,
        incremental_revenue=revenue,
        roas=roas,
        spend_unplaced=bool(unplaced[paid | valued].any()),
    )


class Fit(NamedTuple):
    tests: Evidence
    lifts: LiftsFit
    claims: dict[str, Claimed]  # by the column of claims
    probabilities: Floats

    @classmethod
    def of(cls, tests: Evidence, probabilities: Floats, hyperprior: Hyperprior = vague) -> Self:
        lifts = fit_lifts(tests.likelihood, tests.sizes, tests.counted, hyperprior)
        claims = {
            key: found for key in _CLAIMANTS if (found := _claimed(tests, key, probabilities))
        }
        return cls(tests, lifts, claims, probabilities)

    def findings(self, claimants: Iterable[str]) -> figures.Findings:
        """`claimants` are the whole review's, so that a group's stand under the same keys."""
        tests, lifts, wanted = self.tests, self.lifts, self.probabilities
        claimed = [self.claims[key].summary if key in self.claims else None for key in claimants]
        clicks, platform, *_ = *claimed, None, None
        total = tests.total(tests.converters, tests.has_counts, wanted)
        valued = ~np.isnan(tests.revenue.estimate)
        revenue = tests.total(tests.revenue, valued, wanted)
        return figures.Findings(
            test_count=len(tests.entries),
            typical_lift=estimate(np.expm1(lifts.pool.typical(wanted))),
            spread=estimate(lifts.pool.spread(wanted)),
            next_test=estimate(np.expm1(lifts.next_test(wanted))),
            prob_next_positive=lifts.prob_next_positive(),
            prob_large_lift_less=lifts.prob_large_lift_less(),
            incremental_converters=estimate(total) if tests.has_counts.any() else None,
            money=_spending(tests, wanted),
            clicks=clicks,
            platform=platform,
            incremental_revenue=estimate(revenue) if valued.any() else None,
            revenue_tests=int(valued.sum()),
        )
