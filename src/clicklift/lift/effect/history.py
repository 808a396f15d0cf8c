"""A test's lift in the light of past tests. It stands beside the verdict, and never changes it."""

import numpy as np

from clicklift.data.history import History, InHistory, PastCounts
from clicklift.errors import InputError
from clicklift.lift.design.experiment import experiment_of
from clicklift.lift.figures import Figures
from clicklift.lift.points import estimate
from clicklift.parse.headers import quoted
from clicklift.stats.meta.evidence import converters_caused, from_estimates, sizes_of
from clicklift.stats.meta.outlook import Outlook
from clicklift.stats.quantiles import interval_probabilities


def in_history(result: Figures, history: History) -> InHistory | None:
    """Update what the past tests expect of a campaign of this size by the test's own estimate."""
    if result.compared is None or result.failures:
        return None
    compared, own, settings = experiment_of(result.compared), result.campaign, result.settings
    totals = PastCounts.of(result.counts)
    for past in history.tests:
        if past.counts == totals and totals.is_distinctive:
            raise InputError(
                f"This test is in the history already, as {quoted(past.name)}, and would count "
                "twice. That review shows its shrunk lift. Leave out --history."
            )
    wanted = interval_probabilities(settings.level)
    level = np.array([np.nan if settings.sequential else settings.level])
    likelihood = from_estimates(np.array([own.lift]), level, compared).likelihood
    outlook, scales = Outlook.saved(history.prior, sizes_of(compared).item())
    found = outlook.updated(likelihood, scales, wanted)
    return InHistory(
        tests=history.test_count,
        expected_lift=estimate(np.expm1(outlook.log_lifts(scales, wanted))),
        lift=estimate(np.expm1(found.log_lifts)),
        incremental_converters=estimate(converters_caused(compared, found.log_lifts)),
        prob_positive=None if settings.sequential else found.prob_positive.item(),
    )
