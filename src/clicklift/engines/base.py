"""What a reduction needs of an engine: a dialect, and the rows of a query."""

from abc import abstractmethod
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from numpy.typing import NDArray

from clicklift.engines.dialects import Dialect

Fetched = dict[str, NDArray[Any]]


class Reuse(Enum):
    """How a step serves the steps that read it."""

    NONE = auto()
    STREAMED = auto()  # too large to keep: fed to all at once, or else read again
    KEPT = auto()


class Step(NamedTuple):
    """A named part of a query."""

    name: str
    sql: str
    reuse: Reuse = Reuse.NONE


class Engine(Dialect):
    remote = False  # a warehouse: each query may be billed, and no id may be fetched
    repeats_steps = False  # it computes a step again at each use, whatever its `reuse`
    bills_once = False  # for a query, however often that reads a table
    veil: Any = None  # of a warehouse: what may leave it, as `sources.veils.Veil`

    @abstractmethod
    def fetch(self, sql: str, steps: Sequence[Step] = ()) -> Fetched:
        """Run a query and return its columns, which must hold no NULL."""

    @abstractmethod
    def script(self, sql: str, steps: Sequence[Step] = ()) -> str:
        """Return what `fetch` runs, with the views that it reads."""

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return list(zip(*(column.tolist() for column in self.fetch(sql).values()), strict=True))
