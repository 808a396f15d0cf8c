"""Each user's orders from before the test, drawn to fit what the user then did."""

from typing import NamedTuple

import numpy as np

from clicklift.data.arrays import Ints
from clicklift.simulation.population import (
    CONVERTED,
    ORDER_VALUE_SIGMA,
    CellNumbers,
    Population,
    cell_rates,
)
from clicklift.stats.customers import PAST_ORDERS, past_order_chances

_SAME_BASKET = 0.9  # the correlation of a customer's log order values, then and now


class PastOrders(NamedTuple):
    """One entry a user."""

    orders: Ints
    cents: Ints | None  # of each of the user's orders


def draw_past_orders(
    population: Population, cells: CellNumbers, rng: np.random.Generator
) -> PastOrders:
    scenario = population.scenario
    rates, rate = np.unique_inverse(cell_rates(scenario))
    below = past_order_chances(rates, scenario.customers).cumsum(axis=2)
    below = below[rate, np.arange(len(rate)) & CONVERTED]
    luck = rng.random(cells.size)
    orders = PAST_ORDERS[sum(luck > limits[cells] for limits in below.T[:-1])]
    if population.cents is None or scenario.value is None:
        return PastOrders(orders, None)
    centre = np.log(100 * scenario.value) - ORDER_VALUE_SIGMA**2 / 2
    logs, converters = rng.normal(0, ORDER_VALUE_SIGMA, cells.size), population.converters(cells)
    logs[converters] *= np.sqrt(1 - _SAME_BASKET**2)
    logs[converters] += _SAME_BASKET * (np.log(np.maximum(population.cents, 0.5)) - centre)
    return PastOrders(orders, np.ceil(np.exp(centre + logs)).astype(np.int64))
