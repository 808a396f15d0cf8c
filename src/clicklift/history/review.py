"""From many tests to what they show together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from clicklift.ads.exports.headings import same_currency
from clicklift.data.options import DEFAULT_LEVEL, Source, check_keywords, interval_level
from clicklift.errors import InputError
from clicklift.history.checks import checks_of
from clicklift.history.describe.outline import verdict
from clicklift.history.evidence import Evidence, evidence_of
from clicklift.history.figures import Group, LeftOut
from clicklift.history.fit import Fit
from clicklift.history.metrics import metric_checks
from clicklift.history.reading.dispatch import read_entries
from clicklift.history.reading.entry import Entry
from clicklift.history.repeats import repeat_checks
from clicklift.history.result import Review
from clicklift.history.rows import Groups, rows_for
from clicklift.parse.headers import quoted, some_of
from clicklift.reduce.read import ReadingOptions
from clicklift.stats.meta.lifts import prob_highest
from clicklift.stats.quantiles import interval_probabilities

MAX_GROUPS = 100


def review(
    data: Source = None,
    *,
    level: float = DEFAULT_LEVEL,
    as_given: bool = False,
    title: str | None = None,
    currency: str | None = None,
    **reading: Unpack[ReadingOptions],
) -> Review:
    """Learn from many tests: the typical lift, which wins were luck, and what clicks say of lift.

    Parameters
    ----------
    data
        A table with a row for each test; saved results; results or `Counts`, in a list or by
        name; or a user table with an experiment column. Leave it out to give logs by keyword.
    level
        The level of every interval.
    as_given
        Take the results for separate tests of one metric, where their users or their metrics' names
        suggest otherwise.
    title, currency
        For the displays. See `Result.labelled`.
    **reading
        `by`, a label of each test whose groups are compared, such as its channel. For a user
        table or logs, also the options of `read_users` or `read_events`.

    Returns
    -------
    Review
        `typical_lift`, `next_test`, each of the `tests` and more. `plan` and `analyze` take it as
        their `history`, and `export` writes a media-mix model's calibration input.

    Examples
    --------
    >>> tests = {
    ...     "test": ["spring", "summer", "autumn"],
    ...     "control_converters": [310, 95, 1200],
    ...     "control_users": [300_000, 80_000, 900_000],
    ...     "treatment_converters": [352, 131, 1265],
    ...     "treatment_users": [300_000, 80_000, 900_000],
    ... }
    >>> summer = cl.review(tests).tests[1]
    >>> round(summer.raw_lift.median, 2), round(summer.lift.median, 2)
    (0.38, 0.3)
    """
    check_keywords(reading, ReadingOptions, ["level", "as_given", "title", "currency"])
    options: dict[str, Any] = {name: one for name, one in reading.items() if one is not None}
    level, by = interval_level(level), _one_label(options.pop("by", None))
    entries = read_entries(data, by, options)
    left_out = tuple(LeftOut(one.name, one.failure) for one in entries if one.failure)
    entries = [one for one in entries if not one.failure]
    named = {one.currency.upper() for one in entries if one.currency}
    currencies = named | {sign for one in entries for sign in one.signs if sign}
    mixed = [] if same_currency(*currencies) else sorted(currencies)
    if mixed:
        entries = [one.without_money() for one in entries]
    evidence = _enough_tests(entries, left_out)
    doubts = metric_checks(entries, as_given=as_given)
    doubts += repeat_checks(evidence.entries, as_given=as_given)
    whole = Fit.of(evidence, interval_probabilities(level))
    groups = _by_group(whole, by) if by else {}
    tests = tuple(rows_for(entries, whole, groups))
    result = Review(
        **vars(whole.findings(whole.claims)),
        title=title,
        currency=currency or (None if mixed else max(sorted(named), key=str.isalpha, default=None)),
        verdict="",
        checks=(*doubts, *checks_of(whole.tests, tests, left_out, mixed)),
        level=level,
        by=by,
        groups=_compared(whole, groups) if by else None,
        left_out=left_out,
        tests=tests,
        prior=whole.lifts.prior(),
    )
    return replace(result, verdict=verdict(result))


def _one_label(by: str | Sequence[str] | None) -> str | None:
    if by is None or isinstance(by, str):
        return by
    if len(by) > 1:
        raise InputError("--by takes one label here. To cross two, join them in one column.")
    return by[0] if by else None


def _enough_tests(entries: Sequence[Entry], left_out: Sequence[LeftOut]) -> Evidence:
    usable = [one for one in entries if one.tested]
    if len(usable) < 2:
        found = f"only {quoted(usable[0].name)}" if usable else "none"
        failed = some_of([f"{name} ({reason})" for name, reason in left_out])
        raise InputError(
            f"A review needs at least two tests with a control, and there is {found}."
            + (f" Left out: {failed}." if left_out else "")
            + " For one test, use analyze."
        )
    tests = evidence_of(usable)
    if not tests.likelihood.converters.any():
        raise InputError("No test has a converter, so there is nothing to learn yet.")
    return tests


def _by_group(whole: Fit, by: str) -> Groups:
    labels = np.array([one.group for one in whole.tests.entries], object)
    if len(names := dict.fromkeys(labels.tolist())) > MAX_GROUPS:
        raise InputError(
            f"--by {quoted(by)} gives {len(names):,} groups, and the limit is {MAX_GROUPS}. Use a "
            "label that many tests share, such as the channel."
        )
    if len(names) == 1:
        return dict.fromkeys(names, whole)
    prior = whole.lifts.prior_of_a_group()
    return {
        name: Fit.of(whole.tests.take(labels == name), whole.probabilities, prior) for name in names
    }


def _compared(whole: Fit, groups: Groups) -> tuple[Group, ...]:
    chances = prob_highest([fit.lifts for fit in groups.values()]).tolist()
    return tuple(
        Group(**vars(fit.findings(whole.claims)), name=str(name), prob_highest=chance)
        for (name, fit), chance in zip(groups.items(), chances, strict=True)
    )
