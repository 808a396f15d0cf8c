"""What stands around the decision: the test's facts, its main figures and its cautions."""

import math
from collections.abc import Iterator
from datetime import date, timedelta

from clicklift.data.checks import Check
from clicklift.lift.describe.pieces import (
    row,
)
from clicklift.lift.figures import Figures
from clicklift.render.decisions import ASK_THE_ANALYST, one_caution, profit_label
from clicklift.render.document import Row
from clicklift.render.text import mention
from clicklift.render.units import Unit, show

_PLAIN_NAMES = "converted", "conversion", "conversions"
_FEW = 10
# These warn only of the split by clicks, or of a flaw that the estimates already allow for.
_NO_BEARING = ("no_harm", "assumption", "sampler", "thin_control", "one_arm_days", "one_arm_strata")
_IN_PLAIN_WORDS = {
    "attributed_feed": "The conversions seem to be only those that the ad platform claims.",
    "balance_before_entry": "One group was already converting more before the test began.",
    "both_arms": "Some users were in both groups.",
    "control_clicks": "Some of the control group clicked, and so may have seen the campaign.",
    "control_exposure": "Some of the control group saw an ad, which may have been the campaign's.",
    "covariate": "The groups seem to have differed before the test began.",
    "date_overlap": "The records do not all cover the days of the test.",
    "few_events": "Very few users converted in one of the groups, so these figures are rough.",
    "missing_ids": "Many records do not say whose they are.",
    "negative_revenue": "Much of the revenue is negative.",
    "one_arm_days": "The two groups were never in the test on the same day.",
    "one_arm_strata": "The two groups are different kinds of user.",
    "prior": "These figures lean on a starting belief that the analyst chose, as well as the test.",
    "repeated_ids": "Some users are listed more than once.",
    "sample_ratio": "The groups are not the sizes that were planned, so users were lost or added.",
    "scaled_control": "The control group's figures look scaled up, as in a platform's report. If "
    "so, this result is too sure.",
    "segment_splits": "The share of users who were held back differs from segment to segment.",
    "unmatched_ids": "Many records match no user in the test.",
    "unused_columns": "The data have a column that was not used, and that may change the answer.",
}


def _dates(result: Figures) -> str:
    spans = result.audit.spans if result.audit else ()
    days = [end[:10] for span in spans if span.name == "windows" for end in (span.first, span.last)]
    days = [day.day for day in result.daily or ()] or days
    if result.look and result.daily:  # the first look may have waited for a window to close
        days.insert(0, str(date.fromisoformat(days[-1]) - timedelta(result.look.day - 1)))
    return " to ".join(dict.fromkeys([days[0], days[-1]])) if days else ""


def facts(result: Figures) -> list[str]:
    name = result.metrics[0].name if result.metrics else "converted"
    counted = "who converted" if name.casefold() in _PLAIN_NAMES else f"with {mention(name)}"
    day = result.look and f"day {result.look.day} of {result.look.planned_days}"
    found = _dates(result), day, f"{result.counts.users:,} users", f"counting those {counted}"
    return [fact for fact in found if fact]


def _rate_rows(result: Figures) -> Iterator[Row]:
    for arm, label in ("treatment", "with the campaign"), ("control", "in the control group"):
        (converters, users), (weighted, among) = (
            (getattr(counts, f"{arm}_converters"), getattr(counts, f"{arm}_users"))
            for counts in (result.counts, result.evidence)
        )
        rate, note = weighted / among, f"{converters:,} of {users:,} users"
        note += " held back" if arm == "control" else ""
        if result.adjustment:
            note += "; the rate allows for how they behaved before"
        elif not math.isclose(rate, converters / users, rel_tol=0.005):
            note += "; the rate is weighted so that the groups match"
        yield Row(f"{arm}_rate", f"Converted {label}", rate, Unit.RATE, note)


def _money_row(result: Figures, unit: Unit) -> Iterator[Row]:
    money = result.money
    if money and money.spend is not None:
        spend, cost = show(money.spend, unit), money.cost_per_incremental_converter
        if money.whole_spend and spend != (whole := show(money.whole_spend, unit)):
            spend += f", the part of {whole} whose effect was measured"
        if money.profit:
            label = profit_label(money.margin)
            yield row(result, "money.profit", label, unit, f"after spending {spend}")
        elif cost and math.isfinite(cost.median):
            key, label = "money.cost_per_incremental_converter", "Cost per extra converter"
            yield Row(key, label, cost, unit, f"from a spend of {spend}")
        else:
            yield row(result, "money.spend", "Spend", unit)
    elif worth := result.justified_spend:
        label = "Margin on the extra revenue" if result.settings.margin else "Extra revenue"
        yield Row("justified_spend", label, worth, unit, "before the campaign's cost")


def headline(result: Figures, unit: Unit) -> list[Row]:
    if not result.has_conversions:
        return list(_rate_rows(result))
    extra, note = result.campaign.incremental_converters, "users who converted only because of it"
    return [
        *_money_row(result, unit),
        Row("campaign.incremental_converters", "Extra converters", extra, Unit.COUNT, note),
        *_rate_rows(result),
    ]


def _bears(check: Check, result: Figures) -> bool:
    if check.name == "few_events":  # which also speaks of clickers
        arms = [arm.counts.treatment_converters for arm in result.arms or ()]
        evidence = result.evidence
        return round(min(evidence.control_converters, evidence.treatment_converters, *arms)) < _FEW
    return check.name not in _NO_BEARING


def cautions(result: Figures) -> list[Check]:
    """Word the checks that bear on the decision. Their own messages are for analysts."""
    found = result.failures or [
        check for check in result.checks if check.status == "warn" and _bears(check, result)
    ]
    only_few = all(check.name == "few_events" for check in found)
    return one_caution(found, _IN_PLAIN_WORDS, "" if only_few else ASK_THE_ANALYST)
