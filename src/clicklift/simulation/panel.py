"""Daily sales by region, with ads switched on in some regions for the last days."""

import numpy as np

from clicklift.simulation.scenario import FIRST_DAY, Scenario
from clicklift.simulation.sheets import Sheet
from clicklift.simulation.truth import PanelTruth

HISTORY_DAYS = 364
TREATED_SHARE = 0.3  # of the regions
RETURN_ON_SPEND = 3.0  # at a lift of 20%
_DAILY_ORDERS, _ORDER_VALUE = 300, 40.0
# Standard deviations on the log scale.
_SIZE_SPREAD, _DAILY_NOISE, _DAILY_DRIFT, _SHARED_NOISE = 0.8, 0.05, 0.003, 0.08


def draw_panel(scenario: Scenario, rng: np.random.Generator) -> tuple[PanelTruth, Sheet]:
    """Regions share the weekdays and the shocks, but each has its own season and drift.

    The test starts on `FIRST_DAY`.
    """
    regions, lift = scenario.regions, scenario.stated_lift()
    shape = HISTORY_DAYS + scenario.days, regions
    day, region = np.indices(shape)
    season = np.sin(2 * np.pi * day / 365) * rng.normal(0.15, 0.03, regions)
    shared = rng.normal(0, 0.1, 7)[day % 7] + rng.normal(0, _SHARED_NOISE, (shape[0], 1))
    own = rng.normal(0, _DAILY_NOISE, shape) + rng.normal(0, _DAILY_DRIFT, shape).cumsum(axis=0)
    sizes = _DAILY_ORDERS * np.exp(rng.normal(0, _SIZE_SPREAD, regions))
    usual = _ORDER_VALUE * rng.poisson(sizes * np.exp(season + shared + own))
    treated = rng.permutation(regions) < max(round(TREATED_SHARE * regions), 1)
    with_ads = treated & (day >= HISTORY_DAYS)
    spend = (with_ads * sizes * _ORDER_VALUE * 0.2 / RETURN_ON_SPEND).round(2)
    arrays = {
        "day": day - HISTORY_DAYS,
        "number": region + 1,
        "revenue": (usual * (1 + lift * with_ads)).round(2),
        "spend": spend,
        "treated": np.broadcast_to(treated, shape),
    }
    name = f"region-%0{len(str(regions))}d"
    columns = [
        f"printf('{name}', number) AS region",
        f"DATE '{FIRST_DAY}' + day::INTEGER AS date",
        "revenue",
        "spend",
        "CASE WHEN treated THEN 'treatment' ELSE 'control' END AS arm",
    ]
    names = [name % (number + 1) for number in np.flatnonzero(treated)]
    truth = PanelTruth(lift, float(lift * usual[with_ads].sum()), float(spend.sum()), names)
    return truth, Sheet("regions", columns, {key: values.ravel() for key, values in arrays.items()})
