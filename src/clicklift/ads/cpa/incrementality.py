"""From claimed conversions to caused ones, by a number, a saved review or a regional test."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import special

from clicklift.ads.cpa.findings import Incrementality
from clicklift.ads.exports.headings import same_currency
from clicklift.ads.inputs import is_path
from clicklift.data.arrays import Floats
from clicklift.data.checks import Check
from clicklift.data.estimates import Estimate
from clicklift.data.history import read_saved
from clicklift.data.options import number, parse_number
from clicklift.data.plain import FINITE, Mismatch, from_plain
from clicklift.errors import InputError
from clicklift.parse.periods import days_covered
from clicklift.stats.rates.daily import Daily
from clicklift.stats.rates.ledger import recent

_GIVE = "Give a factor such as 0.6, or the JSON of 'clicklift review' or 'clicklift geo analyze'."
_SCORES = special.ndtri((np.arange(200) + 0.5) / 200)
_ENOUGH = 30  # conversions
_LEAST, _MOST = 1e-6, 10  # caused for each one claimed
_OF_CLICKERS = Check(
    "incrementality",
    "warn",
    "The review's factor is for converters who clicked. If this report also credits views, it "
    "claims more than those, and the true costs are higher than these. Add the platform's claims "
    "to the review's tests, as a column 'attributed'.",
)


class Claims(NamedTuple):
    """What the platform claims, by ad and date."""

    conversions: Daily
    value: Daily | None
    currency: str | None

    def rate(self, first: str, last: str, *, of_value: bool) -> float:
        """Return the claims for a unit of spend on these dates, or else lately."""
        if (daily := self.value if of_value else self.conversions) is None:
            return 0
        days = (daily.last_day - daily.age).astype("datetime64[D]").astype(str)
        during = (days >= first) & (days <= last)
        enough = self.conversions.events[during].sum() >= _ENOUGH
        daily = daily.take(during if enough else recent(self.conversions))
        return float(daily.events.sum() / daily.exposure.sum())


class Factor(NamedTuple):
    summary: Incrementality
    values: Floats  # equally likely
    checks: tuple[Check, ...] = ()


class _Saved(NamedTuple):
    level: float
    checks: tuple[Check, ...]


class _Claimed(NamedTuple):
    claimed_by: Literal["clicks", "platform"]
    new_campaign_factor: Estimate


class _Review(NamedTuple):
    clicks: _Claimed | None
    platform: _Claimed | None


class _Period(NamedTuple):
    date: str


class _Table(NamedTuple):
    date_column: str = ""


class _Regional(NamedTuple):
    incremental: Estimate | None
    spend: float | None
    value: float | None
    start: str
    last_day: str
    currency: str | None = None
    may_be_a_count: bool = False
    series: tuple[_Period, ...] = ()
    data: _Table = _Table()

    @property
    def days(self) -> tuple[str, str]:
        """The test's first and last day. Its own dates label rows, which may be weeks."""
        dates = [*(period.date for period in self.series[:-1]), self.last_day]
        if len(dates) < 2:
            return self.start, self.last_day
        try:
            return days_covered(dates, self.start, self.data.date_column)
        except ValueError:
            raise Mismatch("a date is no date") from None


def _spread(factor: Estimate, level: float) -> Floats:
    """Each side is normal, or log-normal where that gives it the longer tail."""
    (median, low, high), steps = factor, _SCORES / special.ndtri((1 + level) / 2)
    below = median * (median / low) ** steps if low > 0 else median + (median - low) * steps
    above = median * (high / median) ** steps if low > 0 else median + (high - median) * steps
    return np.where(steps < 0, below, above)


def _of_review(review: _Review, name: str) -> Incrementality:
    if (claims := review.platform or review.clicks) is None:
        raise InputError(
            f"{name} has no incrementality factor. Give at least two of its tests a column "
            "'attributed', with the conversions that the platform claimed, and review them again."
        )
    return Incrementality("review", claims.new_campaign_factor, claims.claimed_by)


def _of_regions(test: _Regional, name: str, claims: Claims) -> Incrementality:
    """Set what the test's spend caused beside what the platform claims for as much spend."""
    if test.incremental is None or not test.spend:
        raise InputError(f"{name} has no spend. Run 'clicklift geo analyze' again with --spend.")
    if test.may_be_a_count:
        raise InputError(
            f"{name} does not say whether its outcome is money or a count. Run 'clicklift geo "
            "analyze' again with --value: the revenue from each one, or 1 for money."
        )
    if not same_currency(test.currency, claims.currency):
        raise InputError(f"{name} is in {test.currency}, and the report in {claims.currency}.")
    claimed = claims.rate(*test.days, of_value=test.value == 1)
    if not claimed:
        raise InputError(
            f"{name} measures revenue, and the report has no value of conversions to set beside "
            "it. Name one with --conversion-value, or analyze the test on its conversions."
        )
    factor = Estimate(*(end / test.spend / claimed for end in test.incremental))
    if factor.median > _MOST:
        raise InputError(
            f"{name} found {factor.median:,.3g} times what the platform claims for the same spend, "
            "so they cannot count the same thing. If the test's outcome is revenue, analyze it "
            "with --value 1."
        )
    return Incrementality("geo", factor)


def _as_number(source: Any) -> float | None:
    if hasattr(source, "to_dict") or hasattr(source, "__fspath__"):
        return None
    if isinstance(source, str):
        if is_path(source):
            return None
        source = parse_number(source, "incrementality")
    if not _LEAST <= number(source, "incrementality") <= _MOST:
        raise InputError(
            f"incrementality is {source:g}. Give the conversions caused for each one claimed, "
            "above zero, as 0.6 for 60%."
        )
    return float(source)


def read_factor(source: Any, claims: Claims) -> Factor:
    if (given := _as_number(source)) is not None:
        return Factor(Incrementality("given", Estimate(given, given, given)), np.array([given]))
    name, stored = read_saved(source, "The incrementality", _GIVE)
    if stored.get("kind") not in ("review", "geo-analyze"):
        raise InputError(f"{name} is no review or regional test. {_GIVE}")
    try:
        saved = from_plain(_Saved, stored, null=FINITE)
        if failed := [check for check in saved.checks if check.status == "fail"]:
            raise InputError(f"{name} failed a check, so it gives no factor: {failed[0].message}")
        if stored["kind"] == "review":
            found = _of_review(from_plain(_Review, stored), name)
        else:
            found = _of_regions(from_plain(_Regional, stored), name, claims)
    except Mismatch as error:
        raise InputError(f"{name} is damaged: {error}. {_GIVE}") from None
    median, low, high = found.factor
    if not (-math.inf < low <= median <= high < math.inf and 0 < saved.level < 1):
        raise InputError(f"{name} puts no bounds on what the ads cause, so it gives no factor.")
    checks = (_OF_CLICKERS,) if found.claimed_by == "clicks" else ()
    return Factor(found, _spread(found.factor, saved.level), checks)
