"""Defaults and validation for the options that several commands share."""

import math
import re
from collections.abc import Callable, Collection
from decimal import Decimal
from numbers import Real
from typing import Annotated, Any, Literal

from clicklift.errors import InputError, did_you_mean, nearest

DateOrder = Literal["dmy", "mdy", "ymd"]
Source = Annotated[Any, "files, a folder, a pattern or a frame"]

DEFAULT_LEVEL = 0.9
DEFAULT_SEED = 0
JEFFREYS = (0.5, 0.5)
NAMED_PRIORS = {"jeffreys": JEFFREYS, "uniform": (1.0, 1.0)}
MAX_COUNT = 10**13

_GROUPED = r"[1-9]\d{0,2}(?:,\d{3})+|\d+(?:_\d+)*"
_COUNT = rf"{_GROUPED}|\d+(?:\.\d+)?[eE]\+?\d{{1,2}}|\d+\.0{{1,2}}"
_NUMBER = re.compile(
    rf"([-+]?(?:{_GROUPED}|(?=\.\d))(?:\.\d*)?(?:[eE][-+]?\d{{1,3}})?) ?(%)?", re.ASCII
)
_RATIO = re.compile(rf"\s*({_COUNT})\s*/\s*({_COUNT})\s*", re.ASCII)
# Options that play one part in different commands. The nearest spelling would mislead.
_COUNTERPARTS = (
    ("treatment_share", "share"),
    ("days", "weeks", "planned_days"),
    ("date", "entry_day", "timestamp"),
    ("orders", "conversions"),
    ("converted", "outcome", "conversions"),
    ("revenue", "outcome", "conversion_value"),
)


def flag_name(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def keyword_name(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")


def option_hint(typed: str, known: Collection[str], show: Callable[[str], str]) -> str:
    """Guess the keyword that was meant, by its part in other commands or else by its spelling."""
    if typed == "end" and "last_day" in known:
        return f" Did you mean {show('last_day')}? That date counts: give the day before the end."
    alike = (one for names in _COUNTERPARTS if typed in names for one in names if one in known)
    meant = next(alike, None) or nearest(typed, known)
    return f" Did you mean {show(meant)}?" if meant else ""


def check_keywords(given: Collection[str], declared: Any, others: Collection[str] = ()) -> None:
    """Refuse what Python would, if the TypedDict's keys stood in the signature with `others`."""
    known = [*declared.__annotations__, *others]
    if unknown := [name for name in given if name not in known]:
        hint = option_hint(unknown[0], known, repr)
        raise InputError(f"There is no option '{unknown[0]}'.{hint}")
    if missing := declared.__required_keys__ - set(given):
        raise InputError(f"Give {min(missing)}.")


def number(value: Any, name: str, *, low: float = -math.inf, high: float = math.inf) -> float:
    """Return a finite number within [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise InputError(f"{name} is {value!r}. Give a number.")
    if not math.isfinite(value):
        raise InputError(f"{name} is {value}. Give a finite number.")
    if not low <= float(value) <= high:
        limit = f"at least {low:,.15g}" if float(value) < low else f"at most {high:,.15g}"
        raise InputError(f"{name} is {value}. It must be {limit}.")
    return float(value)


def positive(value: Any, name: str) -> float:
    """Return a finite number above zero."""
    if number(value, name) <= 0:
        raise InputError(f"{name} is {value}. It must be above zero.")
    return float(value)


def fraction(value: Any, name: str) -> float:
    """Return a number strictly between 0 and 1."""
    if not 0 < number(value, name) < 1:
        raise InputError(f"{name} is {value}. Give a fraction between 0 and 1, as 0.9 for 90%.")
    return float(value)


def whole(value: Any, name: str, *, low: int = 0, high: int = MAX_COUNT) -> int:
    """Return a count. A fractional value is refused, never rounded."""
    number(value, name, low=low, high=high)
    if value != int(value):
        raise InputError(f"{name} is {value}. Give a whole number.")
    return int(value)


def choice(value: Any, name: str, choices: Collection[str]) -> str:
    """Return the choice that was meant, whatever its letter case and word separators."""
    typed = re.sub(r"[ _]", "-", str(value).strip().lower())
    if typed not in choices:
        raise InputError(
            f"{name} is {value!r}.{did_you_mean(typed, choices)} "
            f"The choices are {', '.join(choices)}."
        )
    return typed


def interval_level(value: Any) -> float:
    """Return a level whose tails the estimators can resolve."""
    return number(fraction(value, "level"), "level", low=0.5, high=0.999)


def random_seed(value: Any) -> int:
    """Return a seed that NumPy accepts."""
    return whole(value, "seed", high=2**63)


def beta_prior(value: Any) -> tuple[float, float]:
    """Return the two shapes of a Beta prior, from a pair, a name or the text `A,B`."""
    if isinstance(value, str) and value.strip().isalpha():
        return NAMED_PRIORS[choice(value, "prior", NAMED_PRIORS)]
    try:
        alpha, beta = (float(x) for x in (value.split(",") if isinstance(value, str) else value))
    except (TypeError, ValueError):
        raise InputError(f"prior is {value!r}. Give two numbers, as 0.5,0.5.") from None
    return positive(alpha, "The prior's first shape"), positive(beta, "The prior's second shape")


def parse_whole(text: str, name: str) -> int:
    """Read a count as people type it: 20000000, 20,000,000 or 2e7."""
    if not re.fullmatch(rf"-?(?:{_COUNT})", text.strip(), re.ASCII):
        raise InputError(f"{name} is {text!r}. Give a whole number.")
    return whole(Decimal(text.replace(",", "")), name, low=-(2**63), high=2**63)


def parse_number(text: str, name: str) -> float:
    """Read a number as people type it: 0.1, 10%, 8.4e-5 or 40,000."""
    match = _NUMBER.fullmatch(text.strip())
    if match is None:
        raise InputError(f"{name} is {text!r}. Give a finite number, with a point for decimals.")
    return float(Decimal(match[1].replace(",", "")).scaleb(-2 if match[2] else 0))


def parse_ratio(text: str, name: str) -> tuple[int, int]:
    """Read `X/N` as events and trials."""
    match = _RATIO.fullmatch(text)
    if match is None:
        raise InputError(f"{name} is {text!r}. Give two whole counts, events/trials, as 8/9807.")
    events, trials = (whole(parse_whole(part, name), name) for part in match.groups())
    if events > trials:
        raise InputError(
            f"{name} is {text}: {events:,} events in only {trials:,} trials. "
            "Put the events first, as 8/9807."
        )
    return events, trials
