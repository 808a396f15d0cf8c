"""Saved results, read back."""

from importlib import import_module
from typing import Any, NamedTuple

from clicklift.data.plain import SCHEMA, Mismatch
from clicklift.data.saved import SAVE_AGAIN, read_json
from clicklift.errors import InputError
from clicklift.files import StrPath
from clicklift.render.result import Result

_SAVE_ONE = "Give a file that a command wrote with -o result.json or --json."


class _Home(NamedTuple):
    module: str  # imported only for a file of its kind
    name: str
    telling_key: str | None = None  # release 0.1 wrote no "kind"


_HOMES = {
    "analyze": _Home("lift.result", "Analysis", "campaign"),
    "counts": _Home("lift.reduced", "Reduced", "table"),
    "review": _Home("history.result", "Review"),
    "ctr": _Home("ads.ctr", "ClickRates", "totals"),
    "cpa": _Home("ads.cpa", "Costs"),
    "forecast": _Home("ads.forecast", "Forecast", "total"),
    "plan": _Home("planning.result", "Plan", "solved_for"),
    "assign": _Home("assignment.result", "Assignment", "salt"),
    "simulate": _Home("simulation.result", "Simulation", "truth"),
    "validate": _Home("studies.paper_figure", "Validation", "assume"),
    "calibrate": _Home("studies.method_scores", "Calibration", "worlds"),
    "geo-plan": _Home("geo.results", "GeoPlan"),
    "geo-analyze": _Home("geo.results", "GeoAnalysis"),
}


def load(path: StrPath) -> Result:
    """Read a result that was saved as JSON, by this release or an earlier one.

    Parameters
    ----------
    path
        A file from `result.save("result.json")`, `-o result.json` or `--json`.

    Returns
    -------
    Result
        The class that was saved, such as `Analysis` or `Plan`, with every figure and display.
        Nothing is estimated again. Its `kind` names the command that gave it.

    Examples
    --------
    >>> cl.plan(conversion_rate=0.01, lift=0.1, users=200_000).save("plan.json")
    >>> saved = cl.load("plan.json")
    >>> saved.kind, saved.users
    ('plan', 200000)
    """
    stored = read_json(path, _SAVE_ONE)
    home = _home(stored, path)
    result_class: type[Result] = getattr(import_module(f"clicklift.{home.module}"), home.name)
    try:
        result = result_class.from_dict(stored)
        # Values of the right types may still not fit together. Find that out now.
        result.document().charts()
    except (Mismatch, InputError) as error:
        raise InputError(f"{path} is damaged: {str(error).rstrip('.')}. {SAVE_AGAIN}") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged: its figures do not fit together. {SAVE_AGAIN}"
        ) from error
    return result


def _home(stored: Any, path: StrPath) -> _Home:
    if not isinstance(stored, dict) or type(stored.get("schema")) is not int:
        raise InputError(f"{path} is not a clicklift result: it has no schema number. {_SAVE_ONE}")
    if stored["schema"] > SCHEMA:
        raise InputError(
            f"{path} has schema {stored['schema']}, and this release reads up to {SCHEMA}. "
            "Upgrade clicklift."
        )
    if "kind" not in stored:
        for home in _HOMES.values():
            if home.telling_key in stored:
                return home
        raise InputError(f"{path} is not a clicklift result: it has no 'kind'. {_SAVE_ONE}")
    if (kind := str(stored["kind"])) not in _HOMES:
        raise InputError(
            f"{path}: 'kind' is {kind[:40]!r}, and this release reads {', '.join(_HOMES)}. "
            "If a later release wrote it, upgrade clicklift."
        )
    return _HOMES[kind]
