"""Counts that are typed as converters over users, in place of data."""

import re
from typing import Any

from clicklift.data.counts import Counts
from clicklift.data.options import parse_ratio
from clicklift.errors import InputError
from clicklift.lift.lift_study import study_counts
from clicklift.lift.settings import Settings


def _text(ratio: Any) -> str:
    return "/".join(map(str, ratio)) if isinstance(ratio, list | tuple) else str(ratio)


def data_or_typed(
    data: Any, control: Any, treatment: Any, clickers: Any, settings: Settings
) -> Any:
    """Return the counts that were typed, or else the data as they were given."""
    scaled = settings.scaled_control
    if scaled is None and isinstance(settings.reached, tuple):
        raise InputError("--reached takes converters/users only with --scaled-control.")
    if all(one is None for one in (control, treatment, clickers, scaled)):
        return data
    if data is not None:
        raise InputError(
            "control and treatment give counts, in place of other data. To name the arms of a "
            "table, use control_arm and treatment_arm."
        )
    if scaled is not None:
        if control is not None or clickers is not None:
            raise InputError("--scaled-control goes with --treatment and --reached alone.")
        return study_counts(treatment, scaled, settings.reached)
    if control is None or treatment is None:
        missing = "--control" if control is None else "--treatment"
        raise InputError(f"{missing} is missing. Give both arms, each as converters/users.")
    if re.match(r"\s*[\d,]+\.\d*[1-9]\d*\s*/", _text(control)):
        raise InputError(
            f"--control is {control}, which is not a whole count. If a platform scaled it "
            "up to the treated arm, give it as --scaled-control, over the control's real size."
        )
    x0, n0 = parse_ratio(_text(control), "--control")
    x1, n1 = parse_ratio(_text(treatment), "--treatment")
    clicks = None if clickers is None else parse_ratio(_text(clickers), "--clickers")
    return Counts(
        control_converters=x0,
        control_users=n0,
        treatment_converters=x1,
        treatment_users=n1,
        clicker_converters=clicks and clicks[0],
        clickers=clicks and clicks[1],
    )
