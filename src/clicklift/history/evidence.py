"""The tests that have a control, as the arrays that the statistics take."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from clicklift.data.arrays import Bools, Floats, Ints, factorize
from clicklift.data.estimates import Estimate
from clicklift.errors import InputError
from clicklift.history.reading.entry import UNKNOWN, Entry
from clicklift.parse.headers import quoted
from clicklift.stats.experiments import Experiments
from clicklift.stats.log_lifts import Likelihood
from clicklift.stats.meta.controls import chance_of_twins, counted_as, same_controls
from clicklift.stats.meta.evidence import from_estimates, raw_log_lifts, sizes_of
from clicklift.stats.meta.totals import Amounts

# A result with no counts, such as a regional test's, gets a likelihood as even as these give.
_STAND_IN = (1e4, 1e9, 1e4, 1e9, 1)
_UNLIKELY = 0.02
_NO_ESTIMATE = Estimate(UNKNOWN, UNKNOWN, UNKNOWN)


def column(tests: Sequence[Entry], key: str) -> Floats:
    return np.array([getattr(test, key) for test in tests], float)


class Evidence(NamedTuple):
    entries: Sequence[Entry]
    counts: Experiments
    has_counts: Bools
    likelihood: Likelihood
    as_counted: Bools  # where the counts alone give the estimate
    controls: Ints  # equal where it is shared
    converters: Amounts  # incremental; NaN where unknown
    revenue: Amounts

    def take(self, rows: Bools) -> Self:
        def part(arrays: tuple[Floats, ...]) -> list[Floats]:
            return [array[rows] for array in arrays]

        return type(self)(
            [test for test, kept in zip(self.entries, rows.tolist(), strict=True) if kept],
            self.counts.take(rows),
            self.has_counts[rows],
            Likelihood._make(part(self.likelihood)),
            self.as_counted[rows],
            self.controls[rows],
            Amounts._make(part(self.converters)),
            Amounts._make(part(self.revenue)),
        )

    def total(self, amounts: Amounts, rows: Bools, probabilities: Floats) -> Floats:
        """Add up these rows of the converters or of the revenue."""
        chosen = Amounts._make(part[rows] for part in amounts)
        return chosen.total(self.controls[rows], probabilities)

    @property
    def sizes(self) -> Floats:
        return np.where(self.has_counts, sizes_of(self.counts), np.nan)

    @property
    def counted(self) -> Floats:
        return counted_as(self.likelihood, self.controls)

    def raw_log_lifts(self, probabilities: Floats) -> Floats:
        found = raw_log_lifts(self.counts, probabilities)
        others = Likelihood._make(column[~self.as_counted] for column in self.likelihood)
        found[~self.as_counted] = others.jeffreys(probabilities)
        return found


def _controls(tests: Sequence[Entry], counts: Floats) -> Ints:
    if any(test.control for test in tests):
        keys = ((test.control or "", "" if test.control else test.name) for test in tests)
        return factorize(keys)[1]
    return same_controls(counts[:, 0], counts[:, 1])


def _refuse_repeats(tests: Sequence[Entry], counts: Floats) -> None:
    """In a table, many tests of one planned size do come out alike by chance."""
    alike = defaultdict(list)
    for row, test in enumerate(tests):
        alike[test.counts or (test.own and test.own.lift)].append(row)
    for first_row, *later in alike.values():
        first, others = tests[first_row], [tests[row] for row in later if not tests[row].control]
        if not others:
            continue
        test = next((one for one in others if one.own), others[0])
        distinctive = test.counts and test.counts.is_distinctive
        if test.own or (distinctive and chance_of_twins(counts, first_row) < _UNLIKELY):
            raise InputError(
                f"{test.place}: {quoted(test.name)} has the same figures as {quoted(first.name)} "
                f"({first.place}), so one test is given twice. Leave one out."
                + ("" if test.own else " If they are two arms, add a control_name column.")
            )


def _own(tests: Sequence[Entry], key: str) -> Floats:
    return np.array([(test.own and getattr(test.own, key)) or _NO_ESTIMATE for test in tests])


def evidence_of(tests: Sequence[Entry]) -> Evidence:
    observed = np.array([test.counts or (UNKNOWN,) * 4 for test in tests], float)
    _refuse_repeats(tests, observed)
    controls = _controls(tests, observed)
    rows = [test.compared or ((*test.counts, 1) if test.counts else _STAND_IN) for test in tests]
    x0, n0, x1, n1, stands_for = np.array(rows, float).T
    counts = Experiments.of((x0, n0), (x1, n1), stands_for=stands_for)
    has_counts = np.array([test.counts is not None for test in tests])
    likelihood, as_counted = Likelihood.of(counts), np.ones(len(tests), bool)
    converters = Amounts.converters(counts)
    values = column(tests, "value")
    revenue = Amounts._make(part * values for part in converters)
    if (saved := np.array([test.own is not None for test in tests])).any():
        levels = np.array([test.own.level if test.own else UNKNOWN for test in tests])
        posterior = np.where([bool(x.own and x.own.always_valid) for x in tests], np.nan, levels)
        found = from_estimates(_own(tests, "lift")[saved], posterior[saved], counts.take(saved))
        for whole, part in zip(likelihood, found.likelihood, strict=True):
            whole[saved] = part
        as_counted[saved] = found.as_counted
        shares = converters
        own = np.where(as_counted[:, None], np.nan, _own(tests, "incremental_converters"))
        converters = shares.matching(own, levels)
        converters.estimate[~has_counts] = np.nan
        valued = ~np.isnan(values)
        from_orders = shares._replace(estimate=values).matching(
            _own(tests, "incremental_revenue"), levels
        )
        revenue = Amounts._make(
            np.where(valued, part * values, other)
            for part, other in zip(converters, from_orders, strict=True)
        )
    return Evidence(
        tests, counts, has_counts, likelihood, as_counted, controls, converters, revenue
    )
