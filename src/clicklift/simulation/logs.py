"""A population as the logs that an ad server and a shop would write, in order of time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clicklift.data.arrays import Bools, Floats, Ints
from clicklift.simulation.past_orders import PastOrders, draw_past_orders
from clicklift.simulation.population import (
    CLICKED,
    CONVERTED_BEFORE,
    TREATED,
    CellNumbers,
    Population,
    having,
    order_cents,
    unreached_chances,
)
from clicklift.simulation.scenario import FIRST_DAY, Scenario
from clicklift.simulation.sheets import ARM, USER_ID, Sheet, segment_columns

IMPRESSIONS_PER_USER = 3
USERS_PER_FILE = 1_000_000
DAYS_TO_CONVERT = 7
DAYS_OF_HISTORY = 180

_SECOND = 1_000_000
_DAY = 86_400 * _SECOND
_TIMESTAMP = "make_timestamp(micros) AS timestamp"


@dataclass(frozen=True)
class _Arrivals:
    """Users, numbered in order of entry."""

    cells: CellNumbers
    day_starts: Ints

    def time(self, people: Ints, later: Floats | float = 0.0) -> Ints:
        """Return entry times in epoch microseconds. `later`, up to 1, nears the next entry."""
        midnights = (FIRST_DAY.astype(np.int64) + np.arange(self.day_starts.size)) * _DAY
        places = people + (0.1 + 0.8 * later)
        return np.asarray(np.interp(places, self.day_starts, midnights), dtype=np.int64)

    def blocks(self) -> Iterator[tuple[str, Ints]]:
        """Yield each file's users, with the ending of its name."""
        for number, start in enumerate(range(0, self.cells.size, USERS_PER_FILE), 1):
            ending = f"-{number:03}" if self.cells.size > USERS_PER_FILE else ""
            yield ending, np.arange(start, min(start + USERS_PER_FILE, self.cells.size))


def logs(population: Population, rng: np.random.Generator) -> Iterator[Sheet]:
    scenario = population.scenario
    arrivals = _Arrivals(population.in_entry_order(rng), population.day_starts())
    past = draw_past_orders(population, arrivals.cells, rng) if scenario.customers else None
    entry_columns = [USER_ID, _TIMESTAMP, ARM, *segment_columns(scenario)]
    shown_ads = _shown_ads(scenario, arrivals.cells, rng) if scenario.assignments else None
    for ending, people in arrivals.blocks():
        impressions = _impressions(arrivals, people, rng)
        if shown_ads is not None:
            cells = arrivals.cells[people].astype(np.int64)
            entries = {"person": people, "micros": arrivals.time(people), "cell": cells}
            yield Sheet(f"assignments{ending}", entry_columns, entries)
            shown = shown_ads[impressions["person"]]
            impressions = {name: values[shown] for name, values in impressions.items()}
        yield Sheet(f"impressions{ending}", entry_columns, impressions)
    clickers = having(arrivals.cells, CLICKED)
    times = arrivals.time(clickers) + rng.integers(_SECOND, 30 * _SECOND, clickers.size)
    yield _in_order_of_time("clicks", [USER_ID, _TIMESTAMP], person=clickers, micros=times)
    yield _conversions(population, arrivals, past, rng)


def _shown_ads(scenario: Scenario, cells: CellNumbers, rng: np.random.Generator) -> Bools:
    """Say which users of a plain holdout see the ad."""
    shown: Bools = cells & TREATED > 0
    if scenario.reach < 1:
        shown &= rng.random(cells.size, np.float32) >= unreached_chances(scenario)[cells]
    return shown


def _impressions(arrivals: _Arrivals, people: Ints, rng: np.random.Generator) -> dict[str, Ints]:
    """Follow each user's first impression by repeats for users who have already entered."""
    repeats = IMPRESSIONS_PER_USER - 1
    viewers = np.empty((people.size, IMPRESSIONS_PER_USER), dtype=np.int64)
    times = np.empty_like(viewers)
    viewers[:, 0], times[:, 0] = people, arrivals.time(people)
    for repeat in range(repeats):
        viewers[:, repeat + 1] = rng.random(people.size) * (people + 1)
        times[:, repeat + 1] = arrivals.time(people, (repeat + rng.random(people.size)) / repeats)
    cells = arrivals.cells[viewers.ravel()].astype(np.int64)
    return {"person": viewers.ravel(), "micros": times.ravel(), "cell": cells}


def _conversions(
    population: Population, arrivals: _Arrivals, past: PastOrders | None, rng: np.random.Generator
) -> Sheet:
    after, before = population.converters(arrivals.cells), having(arrivals.cells, CONVERTED_BEFORE)
    if past is not None:
        before = np.repeat(np.arange(arrivals.cells.size), past.orders)
    waits = 60 * _SECOND + rng.beta(1, 4, after.size) * (DAYS_TO_CONVERT * _DAY - 120 * _SECOND)
    leads = rng.integers(
        _SECOND, (DAYS_OF_HISTORY if past else DAYS_TO_CONVERT) * _DAY, before.size
    )
    people = np.concatenate([after, before])
    times = arrivals.time(people) + np.concatenate([waits.astype(np.int64), -leads])
    columns, arrays = [USER_ID, _TIMESTAMP], {"person": people, "micros": times}
    if population.cents is not None and population.scenario.value is not None:
        earlier = order_cents(population.scenario.value, before.size, rng)
        if past is not None and past.cents is not None:
            earlier = past.cents[before]
        arrays["cents"] = np.concatenate([population.cents, earlier])
        columns.append("cents / 100 AS value")
    return _in_order_of_time("conversions", columns, **arrays)


def _in_order_of_time(name: str, columns: list[str], **arrays: Ints) -> Sheet:
    order = np.argsort(arrays["micros"], kind="stable")
    return Sheet(name, columns, {key: values[order] for key, values in arrays.items()})
