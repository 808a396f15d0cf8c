"""The warnings that bear on the answer, in a lead's words. Their own messages are for analysts."""

from collections.abc import Sequence

from clicklift.data.checks import Check
from clicklift.render.document import check_title

# These warn of what the figures already allow for, or of an ad that has no figures.
_NO_BEARING = ("no_impressions", "no_spend", "planned_rows", "repeated_rows")
# A limit of the data, which no analyst can remove.
_LIMITS = {
    "click_count": "There are very few clicks, so these figures are rough.",
    "conversion_count": "There are very few conversions, so these costs are rough.",
    "drift": "The report shows too little of how ads change over time, so real results may well "
    "fall outside these ranges.",
    "plan": "Some ads would spend far more or less than they have before, and may not do as well.",
    "restarted": "The plan gives money to ads that have stopped, whose figures are old.",
}
_FLAWS = {
    "ad_names": "The report does not clearly say which rows belong to which ad.",
    "blank_cells": "Some figures are missing from the report, and were taken as zero.",
    "clicks_above_impressions": "Some ads have more clicks than impressions, and are left out.",
    "conversions_above_clicks": "The platform claims more conversions than clicks, so it may be "
    "counting people who only saw an ad.",
    "currency": "The report's spend could not be used, so there are no costs.",
    "dates": "The report's dates could not be read, so some of these ads may have stopped.",
    "incrementality": "The ads may cause fewer conversions than this allows for, and so cost more.",
    "kinds_of_result": "The ads aim at different kinds of result, and the totals are for only one.",
    "last_period": "The report may end in the middle of a week or month, so a week's spend may be "
    "higher than it says here.",
    "late_conversions": "The last days have few conversions. These figures assume that more are "
    "still to come. If none are, the ads have got worse.",
    "running_totals": "The report's figures may be running totals, which would count each day many "
    "times.",
    "total_rows": "A row of the report may be either an ad or a total of other ads.",
    "update": "The earlier dates were lost, so some of these ads may have stopped.",
}


def cautions(checks: Sequence[Check]) -> list[Check]:
    """Join the warnings in one notice. An unknown one is still named."""
    found = [one for one in checks if one.status == "warn" and one.name not in _NO_BEARING]
    words = _LIMITS | _FLAWS
    said = [words.get(one.name, f"The report has a flaw ({check_title(one)}).") for one in found]
    if any(one.name not in _LIMITS for one in found):
        said.append("Ask your analyst to read the checks below before you act.")
    return [Check("cautions", "warn", " ".join(dict.fromkeys(said)))] if said else []
