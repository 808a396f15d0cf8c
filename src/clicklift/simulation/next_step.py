"""The files of a simulation, and the command that reads them."""

import glob
import os
from pathlib import Path

from clicklift.data.counts import Counts
from clicklift.simulation.logs import USERS_PER_FILE
from clicklift.simulation.scenario import FIRST_DAY, Form, Format, Scenario
from clicklift.simulation.sheets import SEGMENT_COLUMN


def file_patterns(form: Form, format: Format, scenario: Scenario) -> dict[str, str]:
    """Return the name or glob of each table or log."""
    if form != "logs":
        return {form: f"{form}.{format}"}
    parts = "-*" if scenario.users > USERS_PER_FILE else ""
    long_logs = ["assignments", "impressions"] if scenario.assignments else ["impressions"]
    return {name: f"{name}{parts}.{format}" for name in long_logs} | {
        name: f"{name}.{format}" for name in ("clicks", "conversions")
    }


def arguments(
    scenario: Scenario, counts: Counts | None, folder: Path | None, patterns: dict[str, str]
) -> list[str]:
    """Return the arguments of the command that reads this simulation."""
    planned = ["--treatment-share", str(scenario.treatment_share)]
    planned = planned if scenario.ramp_from is None else []
    if folder is None:
        assert counts is not None
        return [
            "analyze",
            *("--control", f"{counts.control_converters}/{counts.control_users}"),
            *("--treatment", f"{counts.treatment_converters}/{counts.treatment_users}"),
            *("--clickers", f"{counts.clicker_converters}/{counts.clickers}"),
            *planned,
        ]
    place = f".{os.sep}{folder}" if str(folder).startswith("-") else str(folder)
    paths = {
        name: f"{glob.escape(place) if '*' in pattern else place}{os.sep}{pattern}"
        for name, pattern in patterns.items()
    }
    if "report" in paths:
        return ["cpa" if scenario.conversions_per_click else "ctr", paths["report"]]
    if "tests" in paths:
        return ["review", paths["tests"]]
    if "regions" in paths:
        return ["geo", "analyze", paths["regions"], "--start", str(FIRST_DAY)]
    flagged = [word for name, path in paths.items() for word in (f"--{name}", path)]
    by = ["--by", SEGMENT_COLUMN] if scenario.segments > 1 else []
    return ["analyze", *(flagged if len(paths) > 1 else paths.values()), *by, *planned]
