"""A regional test's money and decision, by the rule and in the words that `analyze` uses."""

from clicklift.data.decision import Decision, Doubt, Stakes, scaled
from clicklift.data.estimates import Estimate
from clicklift.geo.figures import Figures
from clicklift.geo.wording import outcome_name
from clicklift.render.decisions import (
    A_MARGIN_MAY_DECIDE,
    CHECK_THE_MARGIN,
    INVALID,
    TO_SETTLE,
    Words,
)

_TO_SETTLE: dict[Doubt | None, str] = TO_SETTLE | {
    "wide": "Plan a new test, longer or larger.",
    "no_value": "Add what each one is worth, to decide.",
    "late_sales": "Analyze again with a later last day, to count them.",
}


def stakes(result: Figures, extra: Estimate) -> Stakes:
    revenue = scaled(extra, result.value) if result.value else None
    return Stakes(extra, revenue, result.spend, result.margin, value_given=result.value != 1)


def _next_step(result: Figures, one: Stakes, doubt: Doubt | None) -> str:
    if one.extra.high < 0:
        now, meant = ("off", "on") if result.went_dark else ("on", "off")
        return (
            f"This takes the ads to have been switched {now} in the tested regions. If they were "
            f"switched {meant}, ask your analyst to analyze again."
        )
    if doubt == "wide" and result.may_be_a_count and result.spend:
        return _TO_SETTLE["may_be_a_count"]
    if doubt == "wide" and one.spend and not (one.revenue and one.margin):
        worth = "Add what each one is worth: that may decide it."
        first = A_MARGIN_MAY_DECIDE if one.revenue else worth
        return f"{first} If not, plan a new test, longer or larger."
    if one.spend is None and not doubt:
        missing = "" if one.revenue else ", and what each one is worth"
        return f"Add the spend{missing}, to see whether it paid."
    return _TO_SETTLE.get(doubt, CHECK_THE_MARGIN if one.side > 0 and one.needs_high_margin else "")


def decide(result: Figures) -> Decision:
    """The intervals decide, unless the dates after the test make up for a loss."""
    if result.incremental is None:
        return INVALID
    one = stakes(result, result.incremental)
    with_late = stakes(result, scaled(result.incremental, 1, -result.late_incremental))
    ruling = one.ruling("late_sales" if one.side < 0 <= with_late.side else None)
    # A count is worth more than its number, so a gain stands either way, and so does harm.
    if result.may_be_a_count and result.spend and ruling.action != "keep" and one.extra.high >= 0:
        ruling = one.ruling("may_be_a_count")
    would = "would have " if result.went_dark else ""
    reason = Words(result.money_unit, outcome_name(result.data), "one", would).reason(one, ruling)
    who = "Where it was switched off, the campaign" if result.went_dark else "The campaign"
    return Decision(ruling.action, f"{who} {reason}.", _next_step(result, one, ruling.doubt))
