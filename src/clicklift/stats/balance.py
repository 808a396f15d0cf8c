"""Whether the arms differ on a number known before entry, by more than chance."""

import numpy as np
from scipy import special

from clicklift.data.arrays import Bools, Floats, Ints
from clicklift.data.cells import BANDS_PER_TEN, Covariate

_NEARLY_NORMAL = 20  # users whom the smaller arm expects in a class


def balance_p_value(x: Covariate, users: Ints, treated: Bools, stratum: Ints) -> float:
    """Compare, within strata, who has a number, who passes each band's edge, and the mean rank.

    `users` is 0 outside the two arms. The mean itself would be at the mercy of one huge customer.
    """
    edges, band = np.unique(x.band, return_inverse=True)
    n = np.maximum(np.bincount(stratum, users), 1)
    share = np.bincount(stratum, users * treated) / n
    lean, noise = treated - share[stratum], share * (1 - share) * n / np.maximum(n - 1, 1)

    def normal(total: Floats, squares: Floats, step: float = 0, least: float = 0) -> float:
        """`least` is a variance under which a few users would decide the test."""
        within = np.bincount(stratum, squares) - np.bincount(stratum, total) ** 2 / n
        if (variance := within @ noise) <= max(least, 1e-6 * squares.sum()):
            return 1.0
        return float(2 * special.ndtr((step / 2 - abs(total @ lean)) / np.sqrt(variance)))

    def of_class(inside: Bools) -> float:
        counted = min(users * inside, users * ~inside, key=np.sum)
        size, seen, expected = counted.sum(), counted @ treated, counted @ share[stratum]
        if min(expected, size - expected) >= _NEARLY_NORMAL:
            return normal(1.0 * counted, 1.0 * counted, step=1)
        chance = expected / max(size, 1)
        fewer = special.betainc(size - seen, seen + 1, 1 - chance) if seen < size else 1
        more = special.betainc(seen, size - seen + 1, chance) if seen else 1
        return float(2 * min(fewer, more))

    known = ~np.isnan(x.band)
    p_values = [of_class(known & (band >= cut)) for cut in range(1, (~np.isnan(edges)).sum())]
    if not known.all():
        p_values.append(of_class(known))
    # Within a band the rank grows evenly with the number, so a narrow range still shows a shift.
    growth = 10 ** (1 / BANDS_PER_TEN) - 1
    width = np.where(known & (x.band != 0), np.abs(x.band) * growth, np.inf)
    base, ours = (band - np.sign(np.nan_to_num(x.band)) / growth) * known, users > 0
    total, squares = x.total / width * ours, x.squares / width**2 * ours
    total, squares = base * users + total, base**2 * users + 2 * base * total + squares
    apart = np.abs(total[ours] / users[ours] - total.sum() / users.sum()).max()
    enough = (users * np.isfinite(width)) @ noise[stratum] >= _NEARLY_NORMAL
    ranks = normal(total, squares, least=_NEARLY_NORMAL / 4 * apart**2) if enough else 1.0
    return min(1.0, 2 * ranks, *(2 * len(p_values) * p for p in p_values))
