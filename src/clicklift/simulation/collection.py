"""A team's past tests: a row for each, with sizes, lifts and claims that differ."""

import numpy as np

from clicklift.data.arrays import Floats
from clicklift.errors import InputError
from clicklift.simulation.scenario import FIRST_DAY, Scenario
from clicklift.simulation.sheets import Sheet
from clicklift.simulation.truth import CollectionTruth, OneTruth

CHANNELS = "search", "social", "display"
# Standard deviations between tests, on the log scale.
SIZE_SPREAD, CLAIM_SPREAD, PRICE_SPREAD = 0.8, 0.5, 0.3
CLAIMED_SHARE = 0.3  # of the treated converters, whatever the lift
_MOST_CLAIMED = 0.9
_COST_PER_CONVERTER = 5.0  # for each who would convert without the ad
_TYPICAL_VALUE = 50.0
_WEEKS = 104  # a test starts each week, and then they start over


def draw_tests(scenario: Scenario, rng: np.random.Generator) -> tuple[CollectionTruth, Sheet]:
    count, rate = scenario.tests, scenario.conversion_rate
    typical = scenario.stated_lift()

    def between_tests(spread: float) -> Floats:
        return np.exp(rng.normal(0, spread, count))

    lifts = (1 + typical) * between_tests(scenario.lift_spread) - 1
    if rate * (1 + lifts.max()) > 1:
        raise InputError(
            "Some test's rate would pass 1. Lower conversion_rate, lift or lift_spread."
        )
    users = np.ceil(scenario.users * between_tests(SIZE_SPREAD)).astype(np.int64) + 1
    treated = rng.binomial(users, scenario.treatment_share).clip(1, users - 1)
    converters = rng.binomial(treated, rate * (1 + lifts))
    shares = np.minimum(CLAIMED_SHARE * between_tests(CLAIM_SPREAD), _MOST_CLAIMED)
    value = scenario.value or _TYPICAL_VALUE
    arrays = {
        "control_converters": rng.binomial(users - treated, rate),
        "control_users": users - treated,
        "treatment_converters": converters,
        "treatment_users": treated,
        "clicker_converters": rng.binomial(converters, shares),
        "spend": (treated * rate * _COST_PER_CONVERTER * between_tests(PRICE_SPREAD)).round(2),
    }
    name = f"test-%0{len(str(count))}d"
    start = f"DATE '{FIRST_DAY}' + (number % {_WEEKS} * 7)::INTEGER"
    columns = [
        f"printf('{name}', number + 1) AS test",
        f"{list(CHANNELS)}[1 + number % {len(CHANNELS)}] AS channel",
        *arrays,
        f"{value!r}::DOUBLE AS value",
        f"{start} AS start",
        f'{start} + {scenario.days - 1} AS "end"',
    ]
    caused = treated * rate * lifts
    total, claimed = float(caused.sum()), float((treated * rate * (1 + lifts) * shares).sum())
    names = (name % place for place in range(1, count + 1))
    each = list(map(OneTruth, names, lifts.tolist(), caused.tolist()))
    truth = CollectionTruth(typical, total, total / claimed if claimed else np.nan, each)
    return truth, Sheet("tests", columns, {**arrays, "number": np.arange(count)})
