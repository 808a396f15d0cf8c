"""Words that the plan and the analysis share."""

from collections.abc import Sequence

from clicklift.data.checks import Check
from clicklift.geo.figures import Data, Figures
from clicklift.parse.headers import counted
from clicklift.render.decisions import ASK_THE_ANALYST, one_caution
from clicklift.render.units import Unit

_IN_PLAIN_WORDS = {
    "arms": "Some regions are not in the group that the table puts them in.",
    "control_spend": "The spend does not clearly set the tested regions apart from the others.",
    "controls": "One of the comparison regions had an unusual spell, which moves the result.",
    "design": "The test did not fully follow its plan.",
    "dominant_region": "One region is far larger than the others, and may not behave as they do.",
    "early_spend": "The ads seem to have started before the test's first day.",
    "empty_amounts": "Some orders have no amount.",
    "empty_spend": "Some of the spend is missing from the table.",
    "extreme_values": "Some figures are far larger than any before the test.",
    "fit": "Even before the test, the other regions were a poor guide to the tested ones.",
    "gaps": "Some regions have no figures for some dates.",
    "history": "There is little history to show how the regions usually move.",
    "last_day": "The table runs on after the test seems to have ended, and that part is left out.",
    "missing_dates": "Some dates are missing for every region.",
    "no_region": "Some sales belong to no region, and are left out.",
    "share": "The regions to treat are a larger or smaller part of the whole than was wanted.",
    "spend": "Some of the test's dates have no figures, so only part of the spend is counted.",
    "steady_regions": "Some regions start or stop having sales partway through.",
    "value": "The figures look like money already, and yet were multiplied by a value.",
}


def outcome_name(data: Data) -> str:
    """The column's name, where it can stand in a sentence."""
    name = data.outcome.replace("_", " ").lower()
    if name in ("total", "amount", "value"):
        return "revenue"
    return name if 2 < len(name) <= 30 else "outcome"


def outcome_unit(result: Figures) -> Unit:
    return result.money_unit if result.roas and result.value == 1 else Unit.COUNT


def data_notes(data: Data) -> list[str]:
    notes = [f"The history is {counted(data.history, data.unit)} from {data.first_day}."]
    if data.summed_rows:
        notes.append(
            f"{data.summed_rows:,} rows were added up by region and date. A region with no row on "
            "a date had none."
        )
    return notes + [f"Left out: {', '.join(data.left_out)}."] * bool(data.left_out)


def cautions(checks: Sequence[Check]) -> list[Check]:
    """Word the failures, or else the warnings. Their own messages are for analysts."""
    failed, warned = ([one for one in checks if one.status == x] for x in ("fail", "warn"))
    return one_caution(failed or warned, _IN_PLAIN_WORDS, ASK_THE_ANALYST)
