"""Each test's own figures, and the predicted ones of each campaign that had no control."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.data.estimates import Estimate
from clicklift.errors import InputError
from clicklift.history.figures import ReviewedTest
from clicklift.history.fit import Fit, estimate
from clicklift.history.reading.entry import Entry
from clicklift.parse.headers import quoted
from clicklift.stats.meta.evidence import converters_caused

Groups = Mapping[str | None, Fit]


def rows_for(entries: Sequence[Entry], whole: Fit, groups: Groups) -> Iterator[ReviewedTest]:
    tested = _tested(whole, groups)
    for one in entries:
        if one.tested:
            yield next(tested)
        else:
            lift, caused = _predicted(one, [groups.get(one.group, whole), whole])
            yield ReviewedTest(
                predicted=True, lift=lift, incremental_converters=caused, **_as_given(one)
            )


def _as_given(one: Entry) -> dict[str, Any]:
    figures = "treatment_converters", "clicker_converters", "attributed", "spend"
    known = {key: value for key in figures if not math.isnan(value := getattr(one, key))}
    return dict(
        known, name=one.name, group=one.group, start=one.start, end=one.end, channel=one.channel
    )


def _estimates(rows: Floats) -> list[Estimate | None]:
    return [None if math.isnan(row[0]) else Estimate(*row) for row in rows.tolist()]


def _tested(whole: Fit, groups: Groups) -> Iterator[ReviewedTest]:
    tests, wanted = whole.tests, whole.probabilities
    labels = np.array([one.group for one in tests.entries], object)
    shrunk = np.empty((len(labels), 3))
    for name, fit in (groups or {None: whole}).items():
        shrunk[labels == name] = fit.lifts.pool.shrunk(wanted).log_lifts
    caused = np.where(tests.has_counts[:, None], converters_caused(tests.counts, shrunk), np.nan)
    raw = np.expm1(tests.raw_log_lifts(wanted))
    for row, one in zip(raw, tests.entries, strict=True):
        if one.own and math.isclose(one.own.level, wanted[2] - wanted[1]):
            row[:] = one.own.lift
    columns = (
        np.expm1(shrunk),
        caused,
        raw,
        tests.converters.each(wanted),
        tests.revenue.each(wanted),
    )
    sharing = defaultdict(list)
    for one, control in zip(tests.entries, controls := tests.controls.tolist(), strict=True):
        sharing[control].append(one.name)
    for one, control, counted, lift, caused_here, raw_lift, converters, revenue in zip(
        tests.entries, controls, tests.counted.tolist(), *map(_estimates, columns), strict=True
    ):
        yield ReviewedTest(
            predicted=False,
            lift=lift,
            incremental_converters=caused_here,
            raw_lift=raw_lift,
            raw_incremental_converters=converters,
            raw_incremental_revenue=revenue,
            counts=one.counts,
            shares_control_with=next((x for x in sharing[control] if x != one.name), None),
            counts_as=counted,
            spend_unplaced=one.spend_unplaced,
            **_as_given(one),
        )


def _predicted(campaign: Entry, fits: Sequence[Fit]) -> tuple[Estimate | None, Estimate]:
    """Return a lift and incremental converters, by the first fit that knows its claim."""
    converters, wanted = np.array([campaign.treatment_converters]), fits[0].probabilities
    usable = (
        (claimed, claim)
        for fit in fits
        for key, claimed in fit.claims.items()
        if not math.isnan(claim := getattr(campaign, key))
    )
    claimed, claim = next(usable, (None, 0))
    if math.isnan(campaign.treatment_converters):
        if claimed is None:
            raise InputError(
                f"{campaign.place}: {quoted(campaign.name)} has only a claim, and fewer than two "
                "tests have one of that kind. Give its treatment_converters, or the tests' claims."
            )
        return None, estimate(claim * np.array(claimed.summary.new_campaign_factor))
    if claimed is None:
        b = fits[0].lifts.untested(converters, wanted)[0]
    else:
        b = claimed.fit.untested(np.array([claim]), converters, wanted)[0]
    return estimate(np.expm1(b)), estimate(-converters * np.expm1(-b))
