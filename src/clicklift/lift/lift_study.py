"""A platform's own lift study, whose control is reported scaled up to the treated arm.

Scaling multiplies the control's converters by treated users over control users. It changes no rate
and adds no evidence, so it is undone here, and the study is then an ordinary experiment.
"""

from typing import Any

import numpy as np

from clicklift.data import options
from clicklift.data.cells import Cells, Metric
from clicklift.data.checks import Check
from clicklift.data.counts import Counts
from clicklift.errors import InputError

_MANY_USERS = 10_000  # chance then gives equal arms in under 1% of tests
_MANY_CONVERTERS = 20
_SMALL_CONTROL = 4  # times smaller, so that the ads would have cut conversions by 60% or more
_PEOPLE = Check(
    "counts_people",
    "not_checked",
    "The study's figures are taken as people who converted. If they count purchases, and people "
    "buy more than once, the intervals are too narrow.",
)


Pair = tuple[float, float]


def _count(value: Any, name: str) -> float:
    found = options.parse_number(value, name) if isinstance(value, str) else value
    return options.number(found, name, low=0, high=options.MAX_COUNT)


def pair(value: Any, name: str) -> Pair:
    """Read converters and users, from `X/N` or two numbers. The converters may be fractional."""
    parts = value.split("/") if isinstance(value, str) else value
    if not isinstance(parts, list | tuple) or len(parts) != 2 or "%" in str(value):
        raise InputError(f"{name} is {value!r}. Give converters/users, as 412.5/90000.")
    converters, users = (_count(part, name) for part in parts)
    if users < 1:
        raise InputError(f"{name} is {value!r}, which has no users. Give converters/users.")
    return converters, float(round(users))


def reach(value: Any) -> float | Pair:
    """Read the users reached, alone or after their converters."""
    if isinstance(value, list | tuple) or "/" in str(value) or "%" in str(value):
        return pair(value, "--reached")
    return options.number(_count(value, "--reached"), "--reached", low=1)


def _no_more(part: float, whole: float, what: str, than: str) -> None:
    if part > whole:
        raise InputError(
            f"The lift study has {part:,.10g} {what}, more than its {whole:,.10g} {than}. Give "
            "converters first, and the whole treated arm, reached or not, as --treatment."
        )


def _unscaled(scaled: float, factor: float) -> float:
    """Return the control's own converters: a whole number, if rounding alone hides one."""
    nearest = round(scaled / factor)
    return nearest if scaled % 1 == 0 and abs(nearest * factor - scaled) <= 0.5 else scaled / factor


def study_counts(treatment: Any, scaled_control: Pair, reached: float | Pair | None) -> Counts:
    """Return the counts behind a lift study."""
    if treatment is None:
        raise InputError("A lift study needs both --treatment and --scaled-control.")
    (x1, n1), (scaled, n0) = pair(treatment, "--treatment"), scaled_control
    _no_more(x1, n1, "treated converters", "treated users")
    _no_more(scaled, n1, "scaled control converters", "treated users")
    rows = [(0, _unscaled(scaled, n1 / n0), n0), (1, x1, n1)]
    exposed = None
    if isinstance(reached, tuple):
        x, n = reached
        _no_more(n, n1, "reached users", "treated users")
        _no_more(x, min(x1, n), "reached converters", "treated converters or reached users")
        _no_more(x1 - x, n1 - n, "converters who were not reached", "users who were not")
        rows[1:], exposed = [(1, x1 - x, n1 - n), (1, x, n)], np.array([False, False, True])
    arm, converters, users = np.array(rows).T
    cells = Cells(
        arm_names=("control", "treatment"),
        arm=arm.astype(np.int64),
        exposed=exposed,
        users=users.astype(np.int64),
        metrics={"converted": Metric(converters.round(6))},
    )
    return Counts.from_cells(cells)


def _sign_of_scaling(counts: Counts) -> str | None:
    """Name what gives away a scaled control among typed counts."""
    (x0, n0), (x1, n1) = (
        (counts.control_converters, counts.control_users),
        (counts.treatment_converters, counts.treatment_users),
    )
    # Round sizes were more likely chosen, or made up, than copied from a report.
    if n0 == n1 >= _MANY_USERS and n0 % 100:
        return f"Both arms have exactly {n0:,} users."
    if n1 > _SMALL_CONTROL * n0 and x0 >= _MANY_CONVERTERS and 0.6 < x1 / x0 < 1.6:
        return "The control is far smaller, and yet has about as many converters."
    return None


def study_checks(counts: Counts, *, scaled: bool, split_given: bool) -> list[Check]:
    """Say what a study's figures are taken for, or warn where one was typed as plain counts."""
    if scaled:
        return [_PEOPLE]
    if counts.audit or split_given or not (sign := _sign_of_scaling(counts)):
        return []
    message = (
        f"{sign} If the control was scaled up, as in a platform's lift study, this result is "
        "wrong: give it as --scaled-control, over its real size. If not, give --treatment-share."
    )
    return [Check("scaled_control", "warn", message)]
