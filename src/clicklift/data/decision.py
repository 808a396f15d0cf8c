"""What to do about a campaign, an arm, a segment or a regional test."""

from typing import Literal, NamedTuple

from clicklift.data.estimates import Estimate

Action = Literal["keep", "stop", "undecided", "invalid"]


class Decision(NamedTuple):
    """An action, with its reason in one plain sentence."""

    action: Action
    reason: str
    next_step: str = ""  # a sentence too, where the action alone does not say it


def scaled(found: Estimate, times: float, less: float = 0) -> Estimate:
    return Estimate(*(value * times - less for value in found))
