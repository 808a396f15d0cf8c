"""A population as a counts table or a user table."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clicklift.simulation.past_orders import draw_past_orders
from clicklift.simulation.population import (
    CLICKED,
    CONVERTED,
    CONVERTED_BEFORE,
    KINDS,
    TREATED,
    Population,
)
from clicklift.simulation.scenario import FIRST_DAY, Scenario

SEGMENT_COLUMN = "audience"
# Multiplying by a number that shares no factor with the modulus scatters ids and repeats none.
USER_ID = "'u' || (1000000000 + person::BIGINT * 5562305899 % 9000000000) AS user_id"
ARM = f"CASE WHEN cell & {TREATED} > 0 THEN 'treatment' ELSE 'control' END AS arm"


class Sheet(NamedTuple):
    """One file to write: SQL expressions over arrays that hold all of its randomness."""

    name: str
    columns: list[str]
    arrays: Mapping[str, NDArray[Any]]


def segment_names(scenario: Scenario) -> list[str]:
    width = len(str(scenario.segments))
    return [f"{SEGMENT_COLUMN}-{n:0{width}}" for n in range(1, scenario.segments + 1)]


def segment_columns(scenario: Scenario) -> list[str]:
    if scenario.segments == 1:
        return []
    return [
        f"{segment_names(scenario)}[1 + cell // {KINDS} % {scenario.segments}] AS {SEGMENT_COLUMN}"
    ]


def counts_table(population: Population, rng: np.random.Generator) -> Iterator[Sheet]:
    scenario, users = population.scenario, population.users.ravel()
    cells = np.arange(users.size)
    if scenario.ramp_from is None:
        cells %= scenario.segments * KINDS
    rows = np.unique(cells[users > 0])
    arrays: dict[str, NDArray[Any]] = {"cell": rows, "users": np.bincount(cells, users)[rows]}
    columns = [*_cell_columns(scenario), "users::BIGINT AS users"]
    if population.cents is not None:
        converters = np.repeat(cells[1::2], users[1::2])
        for name, power in (("revenue", 1), ("revenue_squared", 2)):
            sums = np.bincount(converters, (population.cents / 100) ** power, users.size)
            arrays[name] = sums[rows].round(2 * power)
            columns.append(name)
    yield Sheet("counts", columns, arrays)


def user_table(population: Population, rng: np.random.Generator) -> Iterator[Sheet]:
    cells = population.in_entry_order(rng)
    arrays: dict[str, NDArray[Any]] = {
        "person": np.arange(cells.size, dtype=np.uint32),
        "cell": cells,
    }
    columns = [USER_ID, *_cell_columns(population.scenario)]
    if population.cents is not None:
        arrays["revenue"] = np.zeros(cells.size)
        arrays["revenue"][population.converters(cells)] = population.cents / 100
        columns.append("revenue")
    if population.scenario.customers:
        orders, cents = draw_past_orders(population, cells, rng)
        name = "orders_before" if cents is None else "revenue_before"
        arrays[name] = orders if cents is None else orders * cents / 100
        columns.append(name)
    yield Sheet("users", columns, arrays)


def _cell_columns(scenario: Scenario) -> list[str]:
    flags = {"clicked": CLICKED, "converted": CONVERTED}
    if scenario.converted_before:
        flags["converted_before"] = CONVERTED_BEFORE
    columns = [ARM, *segment_columns(scenario)]
    if scenario.ramp_from is not None:
        day = f"(cell // {scenario.segments * KINDS})::INTEGER"
        columns.append(f"DATE '{FIRST_DAY}' + {day} AS entry_day")
    return columns + [f"(cell & {bit} > 0)::TINYINT AS {name}" for name, bit in flags.items()]
