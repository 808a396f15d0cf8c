"""What the results of `ctr`, `cpa` and `forecast` have in common."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, Generic, Literal, NamedTuple, Self, TypeVar, overload

import numpy as np

from clicklift.data.arrays import Bools, Floats
from clicklift.data.estimates import Estimate
from clicklift.data.plain import FINITE, Mismatch, from_plain, plain
from clicklift.errors import did_you_mean
from clicklift.render.result import Result

PriorSource = Literal["jeffreys", "pooled", "given"]
Item = TypeVar("Item")
Action = Literal["keep", "pause", "undecided"]
Cost = Annotated[Estimate | None, np.inf]  # of something that may never come


def spread_over(values: Floats, chosen: Bools) -> Floats:
    """Put the chosen ads' values in their places among all ads, with NaN for the others."""
    whole = np.full((len(chosen), *values.shape[1:]), np.nan)
    whole[chosen] = values
    return whole


def _plain(column: Any, count: int) -> list[Any]:
    """List a column's values, with None for NaN and a dict for each estimate."""
    if column is None:
        return [None] * count
    if not isinstance(column, np.ndarray):
        return list(column)
    if column.ndim == 1:
        return [value if value == value else None for value in column.tolist()]
    rows = column.tolist()
    return [{"median": m, "low": low, "high": high} if m == m else None for m, low, high in rows]


def _column(kind: Any, values: list[Any], key: str) -> Any:
    """Undo `_plain`. One value of each type is checked, as checking them all would take seconds."""
    for sample in {type(value): value for value in values}.values():
        from_plain(kind, sample, key, FINITE)
    if kind in (str, str | None, bool | None, Action | None):
        return values
    if kind == int | None:  # a count that every ad has, or none
        return None if None in values else np.array(values, np.int64)
    if kind == Cost:
        values = [one and {k: np.inf if x is None else x for k, x in one.items()} for one in values]
    if kind in (Estimate | None, Cost):
        unknown = dict.fromkeys(Estimate._fields, np.nan)
        rows = [unknown if value is None else value for value in values]
        ends = [_column(float, [row.get(end) for row in rows], f"{key}.{end}") for end in unknown]
        return np.column_stack(ends)
    return np.array(values, np.int64 if kind is int else float)


class Items(Generic[Item]):
    """The ads, in the order given. Take one by position or by name, or a whole `column`.

    They are held as columns, so that 100,000 ads cost no more than their arrays.
    """

    def __init__(self, item: Callable[..., Item], columns: Mapping[str, Any]) -> None:
        self._item, self._columns = item, columns
        self.names: Sequence[str] = columns["name"]

    def column(self, key: str) -> Any:
        """Return one value for all ads. Estimates come as rows of median, low and high."""
        return self._columns[key]

    def has(self, key: str) -> bool:
        """Say whether any ad has this value."""
        column = self._columns.get(key)
        if isinstance(column, np.ndarray):
            return bool((column == column).any())
        return any(value is not None for value in column or ())

    def where(self, key: str, value: object) -> Bools:
        """Mark the ads with this value. A column that the result lacks holds None."""
        return np.broadcast_to(np.asarray(self._columns.get(key), object) == value, len(self))

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Item]:
        return (self[position] for position in range(len(self)))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @overload
    def __getitem__(self, which: int | str) -> Item: ...
    @overload
    def __getitem__(self, which: slice) -> list[Item]: ...
    def __getitem__(self, which: int | str | slice) -> Item | list[Item]:
        if isinstance(which, slice):
            return [self[position] for position in range(len(self))[which]]
        if isinstance(which, str) and which not in self._positions:
            raise KeyError(f"There is no ad {which!r}.{did_you_mean(which, self.names[:1000])}")
        position = self._positions[which] if isinstance(which, str) else range(len(self))[which]
        values = {
            key: None if column is None else _plain(column[position : position + 1], 1)[0]
            for key, column in self._columns.items()
        }
        return self._item(
            **{
                key: Estimate(**one) if isinstance(one, dict) else one
                for key, one in values.items()
            }
        )

    def __repr__(self) -> str:
        more = f", and {len(self) - 3:,} more" if len(self) > 3 else ""
        return f"[{', '.join(map(repr, self[:3]))}{more}]"

    def to_plain(self) -> list[dict[str, Any]]:
        lists = [_plain(column, len(self)) for column in self._columns.values()]
        for values, column in zip(lists, self._columns.values(), strict=True):
            if isinstance(column, np.ndarray) and column.ndim > 1:
                for ad in np.flatnonzero(np.isinf(column).any(axis=1)):
                    values[ad] = plain(values[ad])
        return [dict(zip(self._columns, row, strict=True)) for row in zip(*lists, strict=True)]

    @classmethod
    def from_plain(cls, stored: Any, item: Any) -> Self:
        if not (stored and isinstance(stored, list) and all(type(row) is dict for row in stored)):
            raise Mismatch("'ads' is not a list of ads")
        columns = {}
        for key, kind in item.__annotations__.items():
            values = [row[key] for row in stored if key in row]
            if len(values) == len(stored):
                columns[key] = _column(kind, values, f"ads.{key}")
            elif values or key not in item._field_defaults:
                raise Mismatch(f"'ads.{key}' is missing")
        return cls(item, columns)


class Prior(NamedTuple):
    """The shapes of a Beta."""

    alpha: float
    beta: float


class Density(NamedTuple):
    """A curve to draw: heights at even steps from `start` to `stop`."""

    start: float
    stop: float
    heights: tuple[float, ...]

    @classmethod
    def of(cls, x: Floats, heights: Floats) -> Self:
        """Keep five digits of the peak, which is more than a chart can show."""
        decimals = 4 - int(np.floor(np.log10(max(heights.max(), 1e-300))))
        return cls(float(x[0]), float(x[-1]), tuple(heights.round(decimals).tolist()))

    def points(self) -> tuple[Floats, Floats]:
        return np.linspace(self.start, self.stop, len(self.heights)), np.array(self.heights)


class AdsResult(Result):
    finite = True

    @property
    @abstractmethod
    def verdict(self) -> str:
        """The answer in words."""

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"verdict": self.verdict}
