"""A GROUP BY as data, so that several can be made in one pass over their rows."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from clicklift.reduce.logs.codes import Part, select


class Grouping(NamedTuple):
    """Each key and each aggregate by its name."""

    keys: Mapping[str, str]
    aggregates: Mapping[str, str]

    @property
    def columns(self) -> dict[str, str]:
        return {**self.keys, **self.aggregates}

    def of(self, source: str) -> str:
        named = (f"{sql} AS {name}" for name, sql in self.columns.items())
        places = [place for place, sql in enumerate(self.keys.values(), 1) if not sql.isdecimal()]
        return select(f"{source} GROUP BY {', '.join(map(str, places))}", *named)

    def again(self) -> "Grouping":
        """Return a grouping that leaves this one's rows as they are."""
        return Grouping(as_they_are(self.keys), {name: f"max({name})" for name in self.aggregates})


def as_they_are(names: Iterable[str]) -> dict[str, str]:
    return {name: name for name in names}


def together(groupings: Mapping[Part, Grouping]) -> Grouping:
    """Return one grouping that treats each row as the one that its `serves` names."""

    def chosen(each: Mapping[Part, Mapping[str, str]]) -> dict[str, str]:
        cases: dict[str, str] = {}
        for part, columns in each.items():
            for name, sql in columns.items():
                cases[name] = f"{cases.get(name, 'CASE')} WHEN serves = {part:d} THEN {sql}"
        return {name: f"{case} END" for name, case in cases.items()}

    keys = chosen({part: one.keys for part, one in groupings.items()})
    aggregates = chosen({part: one.aggregates for part, one in groupings.items()})
    return Grouping({"serves": "serves", **keys}, aggregates)


def repeated(source: str, name: str, numbers: Iterable[int]) -> str:
    """Return a join that has each row once for each number."""
    listed = " UNION ALL ".join(f"SELECT {number:d} AS {name}" for number in numbers)
    return f"{source} CROSS JOIN ({listed}) AS {name}_numbers"
