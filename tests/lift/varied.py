"""Seeded tests of many kinds, most of them near a boundary, where sentences may disagree."""

import numpy as np

from benchmarks import customers

SPLITS = 0.5, 0.5, 0.9, 0.2, (0.5,) * 5, (0.1, 0.5, 0.5, 0.9), (0.5, 0.99, 0.99)


def varied_test(seed):
    """Return the counts of a small shop's test, and the options to analyze them with."""
    rng = np.random.default_rng(seed)

    def pick(*values):
        return values[rng.integers(len(values))]

    users, split = pick(300, 2000, 6000), pick(*SPLITS)
    before, revenue = customers.shop(rng, users, pick(0.1, 0.5, 1.2), pick(0.03, 0.25, 0.25))
    arm, revenue, day = customers.holdout(rng, revenue, split, lift=0)
    error = 2 / np.sqrt(1 + np.count_nonzero(revenue))
    lift, baskets = np.exp(error * pick(-3, 0, 0, 2, 4, 8)), np.exp(error * pick(-4, 0, 0, 3, 5))
    revenue *= rng.random(users) < np.where(arm, lift, 1) / max(lift, 1)
    revenue *= np.where(arm, baskets, 1)
    revenue[rng.integers(users)] += pick(0, 0, 0, 0, 3 * revenue.sum())
    kept = (rng.random(users) > pick(0, 0, 0, 0.08)) | (arm == 0) | (revenue > 0)
    columns = (
        arm * rng.integers(1, pick(2, 2, 2, 3), users),
        before * pick(0, 1),
        revenue,
        day,
        pick(None, None, rng.integers(3, size=users)),
        pick(None, None, (arm > 0) & (rng.random(users) < 0.1)),
    )
    counts = customers.counts_of(*(x if x is None else x[kept] for x in columns))
    at_stake = (1 + revenue @ arm) * error
    options = {
        "spend": pick(None, None, None, 0, *(at_stake * np.array([0.1, 1, 3, 10])).tolist()),
        "value": pick(None, None, (1 + revenue.sum()) / (1 + np.count_nonzero(revenue))),
        "margin": pick(None, None, 0.4, 1) if revenue.any() else None,
        "level": pick(0.9, 0.9, 0.9, 0.8, 0.95),
        "treatment_share": pick(*[None] * 6, np.mean(split)),
        "draws": 512,
    }
    looks = pick(None, None, 0, len(split), 2 * len(split)) if day is not None else None
    return counts, options | {"sequential": looks is not None, "planned_days": looks or None}
