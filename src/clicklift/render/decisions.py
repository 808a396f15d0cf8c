"""A decision's reason and its cautions, in words for someone with no statistics."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from clicklift.data.checks import Check
from clicklift.data.decision import Decision, Doubt, Ruling, Stakes
from clicklift.data.estimates import Estimate
from clicklift.render.document import check_title
from clicklift.render.units import Unit, show, word

INVALID = Decision(
    "invalid",
    "The test failed a check of its data, so its figures cannot be trusted.",
    "Do not act on it. Ask your analyst to mend the cause, and to analyze again.",
)
ASK_THE_ANALYST = "Ask your analyst to read the checks below before you act."
CHECK_THE_MARGIN = (
    "Few goods have so high a margin: check yours, and add it, before you spend more."
)
A_MARGIN_MAY_DECIDE = "Add your margin: that may decide it."
TO_SETTLE: dict[Doubt | None, str] = {
    "no_value": "Add what a converter is worth, to decide.",
    "no_margin": "Add your margin, to decide.",
    "may_be_a_count": "Say whether the figures are money, or else what each one is worth.",
    "no_conversions": "Check that conversions are being recorded.",
    "split": "Ask your analyst what split was planned, and whether users were lost.",
    "scaled": "Ask for the control group's real size, or confirm the split.",
    "unlike": "Ask your analyst why the groups differed.",
    "value_change": "Analyze again with the data's own order values.",
    "unfinished": "Set a window for conversions, and decide once users have finished it.",
    "unplaced": "Analyze again with an end date in place of a window. If ads ran all along, their "
    "log will also do.",
    "others_spend": "Analyze again with the cost per user in place of the spend.",
    "unseen_days": "Analyze again with ads, spend and conversions that cover the same days.",
}
_BUT: dict[Doubt | None, str] = {
    "may_be_a_count": "that takes the figures for money, and they may be a count",
    "late_sales": "the sales that came just after the test may make up for that",
    "others_spend": "it may well have paid if the spend was for the others too",
    "unseen_days": "part of the spend may be from days for which no conversions were counted",
    "one_converter": "one converter more or less could change that",
    "one_user": "that rests on one customer, or very few, who spent far more than the rest",
    "split": "the groups' sizes are a little off a round split, and lost users could explain it",
    "scaled": "the control group's figures look scaled up, which would explain it",
    "unlike": "the groups differed before the test began, which could explain it",
    "value_change": "that takes all converters to be worth the same, and the data show otherwise",
    "unclaimed": "the number of buyers does not bear that out, so it may well be luck",
    "unfinished": "purchases are still coming in, and ads may only have changed when people buy",
    "one_arm": "its best arm alone may well pay",
    "other_segments": "beside the other segments' results that may well be luck",
}


def profit_label(margin: float | None) -> str:
    return "Profit" if margin else "Extra revenue less spend"


def rough(number: float, unit: Unit) -> str:
    """Write a sum or a count with no more digits than a sentence needs."""
    if unit is Unit.COUNT and abs(number) >= 2:
        return f"{number:,.0f}"
    return show(round(number) if abs(number) >= 100 else number, unit)


def _about(found: Estimate, unit: Unit, gained: str = "", lost: str = "") -> str:
    """Write the size of a gain or loss whose sign is said in words."""
    what = gained if found.median >= 0 else lost
    if found.median < 0:
        found = Estimate(-found.median, -found.high, -found.low)
    figure, per, interval = word(found, unit)
    return " ".join(filter(None, ["about", figure, per, what, f"(likely {interval})"]))


class Words(NamedTuple):
    """How to speak of one test's figures."""

    money: Unit
    things: str = "converters"
    thing: str = "converter"
    would: str = ""  # "would have ", of ads that were switched off

    def reason(self, one: Stakes, ruling: Ruling) -> str:
        """Finish the sentence that starts "The campaign"."""
        match ruling:
            case _, "no_conversions":
                return "has no conversions yet in either group, so nothing can be said of it"
            case _, "wide":
                return self._open(one)
            case _, "unplaced":
                return (
                    "has not been shown to pay, but may be charged for ads whose effect came too "
                    "late to be counted"
                )
            case "keep", _:
                return self.would + self._finding(one) + self._proviso(one, "so it pays if")
            case _, "no_value" | "no_margin":
                proviso = self._proviso(one, "but is sure to pay only if")
                return self.would + self._finding(one) + proviso
            case "stop", _:
                return self.would + self._finding(one)
        return f"{self.would or 'seems to have '}{self._finding(one)}, but {_BUT[ruling.doubt]}"

    def _finding(self, one: Stakes) -> str:
        """Say what an interval that leaves out zero shows."""
        if one.revenue is None:
            said = _about(one.extra, Unit.COUNT, f"extra {self.things}", f"fewer {self.things}")
            return f"brought {said}"
        brought = f"brought {_about(one.revenue, self.money, 'more revenue', 'less revenue')}"
        if one.profit is None:
            return brought
        spend, profit = rough(one.spend or 0, self.money), _about(one.profit, self.money)
        if one.side < 0:
            return f"lost {profit} on a spend of {spend}"
        if one.margin:
            return f"made a profit of {profit} on a spend of {spend}"
        return f"{brought} for a spend of {spend}"

    def _proviso(self, one: Stakes, pays_if: str) -> str:
        """Say what must hold for a gain to pay, by the low end of its interval."""
        if one.spend == 0:
            return "" if one.revenue else ", at no cost"
        if one.revenue is None and (each := one.cost_each):
            return f", {pays_if} each is worth more than {show(each.high, self.money)} in profit"
        if one.revenue is None:
            fewest = rough(one.extra.low, Unit.COUNT)
            return f", {pays_if} it cost less than the profit on {fewest} of them"
        if one.spend is None:
            most = rough(one.revenue.low * (one.margin or 1), self.money)
            return f", {pays_if} it cost less than {'' if one.margin else 'your margin on '}{most}"
        needed = show(one.spend / one.revenue.low, Unit.SHARE)
        return "" if one.margin else f", {pays_if} your margin is above {needed}"

    def _open(self, one: Stakes) -> str:
        spend = rough(one.spend or 0, self.money)
        low, high = (
            rough(abs(end), self.money if one.revenue else Unit.COUNT) for end in one.gain[1:]
        )
        if one.profit:
            return (
                f"may or may not have paid for its spend of {spend}: the result lies between a "
                f"loss of {low} and a {'profit' if one.margin else 'gain'} of {high}"
            )
        if one.revenue:
            did = "raised conversions, but " if one.extra.low > 0 else ""
            return f"{did}may have brought no extra revenue: between {low} less and {high} more"
        if one.spend and (each := one.cost_each) and 0 < each.low < math.inf:
            least = rough(each.low, self.money)
            return (
                f"may have done nothing for {spend}: each extra {self.thing} cost at least {least}"
            )
        return (
            f"may have done nothing: it brought between {low} fewer {self.things} and {high} more"
        )


def one_caution(found: Sequence[Check], plainly: Mapping[str, str], then: str = "") -> list[Check]:
    """Join some failures, or some warnings, in one notice. An unknown one is still named."""
    if not found:
        return []
    said = [plainly.get(one.name, f"The data have a flaw ({check_title(one)}).") for one in found]
    then = then if found[0].status == "warn" else ""
    return [Check("cautions", found[0].status, " ".join([*dict.fromkeys(said), then]).strip())]
