"""How many draws each kind of figure gets, and the estimate in a row of their quantiles."""

import math
from functools import lru_cache

from clicklift.data.arrays import Floats
from clicklift.data.estimates import Estimate, Range
from clicklift.lift.settings import Settings
from clicklift.stats.points import Points

_shared = lru_cache(maxsize=2)(Points)


def _fewest(settings: Settings) -> int:
    return max(256, round(100 / (1 - settings.level)))


def fine_points(settings: Settings) -> Points:
    """For the campaign and the assumption."""
    return _shared(max(settings.draws, _fewest(settings)), settings.seed)


def coarse_points(settings: Settings) -> Points:
    """For the smooth functions of two or three rates, which need fewer."""
    return _shared(max(settings.draws // 4, _fewest(settings)), settings.seed)


def points_for_many(settings: Settings, experiments: int) -> Points:
    """For many segments or days at once, so that their cost grows less than their number."""
    size = max(settings.draws // max(experiments, 1), settings.draws // 32, _fewest(settings) // 2)
    return Points(size, settings.seed)


def estimate(row: Floats) -> Estimate:
    return Estimate(*row.ravel().tolist())


def if_defined(row: Floats) -> Estimate | None:
    found = estimate(row)
    return None if math.isnan(found.low) else found


def bounds(row: Floats) -> Range:
    return Range(*row.ravel().tolist())
