"""What your ads caused, and how much of it came through clicks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clicklift.version import __version__ as __version__

if TYPE_CHECKING:
    from clicklift.analysis.analyze import analyze as analyze
    from clicklift.analysis.examples import example as example
    from clicklift.errors import ClickliftError as ClickliftError
    from clicklift.errors import InputError as InputError
    from clicklift.planning.assign import assign as assign
    from clicklift.planning.calibrate import calibrate as calibrate
    from clicklift.planning.plan import plan as plan
    from clicklift.planning.simulate import simulate as simulate
    from clicklift.planning.validate import validate as validate
    from clicklift.rates.ctr import ctr as ctr
    from clicklift.rates.forecast import forecast as forecast
    from clicklift.readers.events import read_events as read_events
    from clicklift.readers.reports import read_report as read_report
    from clicklift.readers.saved import write_counts as write_counts
    from clicklift.readers.users import read_users as read_users
    from clicklift.values.counts import Counts as Counts
    from clicklift.values.estimates import Estimate as Estimate
    from clicklift.values.estimates import Range as Range

# Each name loads on first use, so a command pays only for the libraries that it needs.
_HOMES = {
    "ClickliftError": "errors",
    "Counts": "values.counts",
    "Estimate": "values.estimates",
    "InputError": "errors",
    "Range": "values.estimates",
    "analyze": "analysis.analyze",
    "assign": "planning.assign",
    "calibrate": "planning.calibrate",
    "ctr": "rates.ctr",
    "example": "analysis.examples",
    "forecast": "rates.forecast",
    "plan": "planning.plan",
    "read_events": "readers.events",
    "read_report": "readers.reports",
    "read_users": "readers.users",
    "simulate": "planning.simulate",
    "validate": "planning.validate",
    "write_counts": "readers.saved",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'clicklift' has no attribute {name!r}")
    return getattr(import_module(f"clicklift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
