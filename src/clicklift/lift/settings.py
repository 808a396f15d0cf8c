"""The options of one analysis, checked before any data are read."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, Self, get_args

from clicklift.data import options
from clicklift.data.estimates import Range
from clicklift.data.plain import UNSAVED
from clicklift.errors import InputError
from clicklift.lift.lift_study import pair, reach

Assume = Literal["no-harm", "positive-selection", "click-only", "equal-lift", "stable-ratio"]
Method = Literal["exact", "gibbs"]

DEFAULT_DRAWS = 16_384
GIBBS_DRAWS = 20_000
MAX_DRAWS = 2_000_000
MAX_GIBBS_DRAWS = 400_000
MAX_PLANNED_DAYS = 1_000
MEANINGS = {
    "no-harm": "The ad harms neither clickers nor non-clickers.",
    "positive-selection": (
        "The ad harms neither group, and clickers were at least as likely to convert anyway."
    ),
    "click-only": "The ad works only through clicks.",
    "equal-lift": "Clickers and non-clickers have the same relative lift.",
    "stable-ratio": (
        "Without the ad, clickers would have out-converted non-clickers by the same ratio as "
        "before entry."
    ),
}
_GIBBS_ASSUMPTIONS = ("no-harm", "positive-selection")


class Looks(NamedTuple):
    """The days so far of a test with a planned end."""

    day: int  # the last of them
    elapsed: tuple[float, ...]  # as shares of the planned days on which users can be counted
    information: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The keywords of `analyze`, in their canonical form."""

    assume: str | None
    baseline_ratio: float | Range | None
    method: str
    prior: tuple[float, float]
    level: float
    draws: int
    seed: int
    treatment_share: float | None
    sequential: bool
    spend: float | dict[str, float] | None
    value: float | None
    margin: float | None
    target: tuple[str, ...]
    cost_per_user: float | None = None
    scaled_control: tuple[float, float] | None = None
    reached: float | tuple[float, float] | None = None
    planned_days: int | None = None
    adjust: bool = True
    # No keyword: the data fill it in, for every estimate that must allow for those looks.
    looks: Looks | None = field(default=None, compare=False, repr=False, metadata=UNSAVED)

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        """Take the keywords as the caller gave them, among any other names."""
        values = {one.name: given[one.name] for one in fields(cls) if one.compare}
        for name, check in _CHECKS.items():
            if values[name] is not None or name in _NEEDED:
                values[name] = check(values[name])
        gibbs = values["method"] == "gibbs"
        if values["draws"] is None:
            values["draws"] = GIBBS_DRAWS if gibbs else DEFAULT_DRAWS
        most = MAX_GIBBS_DRAWS if gibbs else MAX_DRAWS
        values["draws"] = options.whole(values["draws"], "draws", low=100, high=most)
        return cls(**values)

    def __post_init__(self) -> None:
        if self.assume is not None and self.baseline_ratio is not None:
            raise InputError("Give --assume or --baseline-ratio, not both. Each stands alone.")
        if self.method == "gibbs" and self.assume not in _GIBBS_ASSUMPTIONS:
            raise InputError("--method gibbs needs --assume no-harm or positive-selection.")
        if self.planned_days is not None and not self.sequential:
            raise InputError(
                "--planned-days is the end of a test with daily looks. Add --sequential."
            )
        if self.spend is not None and self.cost_per_user is not None:
            raise InputError("Give --spend or --cost-per-user, not both. Each is the whole cost.")

    @property
    def wants_model(self) -> bool:
        return self.assume is not None or self.baseline_ratio is not None


def _margin(value: Any) -> float:
    if options.positive(value, "margin") > 1:
        raise InputError(f"margin is {value:g}. Give a fraction, as 0.3 for 30%.")
    return float(value)


def _spend(value: Any) -> float | dict[str, float]:
    if isinstance(value, Mapping) and value:
        return {
            str(arm): options.number(spend, f"The spend of '{arm}'", low=0, high=1e18)
            for arm, spend in value.items()
        }
    return options.number(value, "spend", low=0, high=1e18)


def _target(value: Any) -> tuple[str, ...]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(str, value))
    return () if value is None else (str(value),)


def _prior(value: Any) -> tuple[float, float]:
    a, b = options.beta_prior(value)
    for shape in a, b:
        options.number(shape, "A shape of the prior", low=0.1, high=1e9)
    return a, b


def _ratio(value: Any) -> float | Range:
    """Read `5`, `2..8` or a pair."""
    parts = value.split("..") if isinstance(value, str) else value
    try:
        ends = [float(part) for part in (parts if isinstance(parts, Iterable) else [parts])]
    except (TypeError, ValueError):
        ends = []
    if len(ends) not in (1, 2) or ends[0] > ends[-1] or (isinstance(value, str) and "..." in value):
        raise InputError(
            f"baseline_ratio is {value!r}. Give a number, as 5, or a rising interval, as 2..8."
        )
    for end in ends:
        options.number(end, "baseline_ratio", low=1e-6, high=1e9)
    return ends[0] if ends[0] == ends[-1] else Range(*ends)


_CHECKS: dict[str, Callable[[Any], object]] = {
    "assume": lambda value: options.choice(value, "assume", get_args(Assume)),
    "baseline_ratio": _ratio,
    "method": lambda value: options.choice(value, "method", get_args(Method)),
    "prior": _prior,
    "level": options.interval_level,
    "seed": options.random_seed,
    "treatment_share": lambda value: options.fraction(value, "treatment_share"),
    "sequential": bool,
    "spend": _spend,
    "cost_per_user": lambda value: options.number(value, "cost_per_user", low=0, high=1e12),
    "scaled_control": lambda value: pair(value, "--scaled-control"),
    "reached": reach,
    "planned_days": lambda value: options.whole(
        value, "planned_days", low=1, high=MAX_PLANNED_DAYS
    ),
    "adjust": lambda value: value is None or bool(value),
    "value": lambda value: options.number(options.positive(value, "value"), "value", high=1e18),
    "margin": _margin,
    "target": _target,
}
# These cannot stay None.
_NEEDED = ("method", "prior", "level", "seed", "sequential", "target", "adjust")
