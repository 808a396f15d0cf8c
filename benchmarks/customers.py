"""Simulated tests on customers with a history, for `benchmarks.coverage` and the tests.

A shop returns each customer's revenue before entry, and during the test if treated. The control's
purchases are thinned, so the lift is known.
"""

import numpy as np

import clicklift as cl
from benchmarks.worlds import FIRST_DAY, analyze, holds
from clicklift.data.cells import BAND_SLACK, Cells, Covariate, Metric, Sums


def covariate_band(values):
    """Round toward zero to a power of 10^(1/6), keeping the sign. 0 and NaN stay as they are."""
    size = np.where(values == 0, 1, np.abs(values))
    return np.asarray(np.sign(values) * 10 ** (np.floor(6 * np.log10(size) + BAND_SLACK) / 6))


def revenue_band(values):
    """Round down to one significant digit, so that a cap is a round number. A loss is 0."""
    unit = 10 ** np.floor(np.log10(np.maximum(values, 1e-6)) + BAND_SLACK)
    return np.asarray(np.floor(np.maximum(values, 0) / unit + BAND_SLACK) * unit)


def shop(rng, users, spread=1.2, rate=0.25, history=10):
    """Customers differ in how often they buy, and by `spread` in how much. A few are huge."""
    often = rng.gamma(0.8, rate / 0.8, users)
    size = rng.lognormal(3, spread, users) * (1 + often) ** 0.7

    def spent(periods):
        orders = rng.poisson(often * periods)
        return (size * rng.gamma(3 * orders, 1 / 3)).round(2)

    return spent(history), spent(1)


def counts_of(arm, before, revenue, day=None, segment=None, clicked=None, **more) -> cl.Counts:
    """Take one entry a user. `more` are further yes/no metrics."""
    x, band = np.nan_to_num(before), covariate_band(before)
    keys = [arm, band, revenue_band(revenue), revenue > 0, day, segment, clicked]
    code = np.zeros(len(arm), np.int64)
    for key in (key for key in keys if key is not None):
        code = code * 1000 + np.unique(key, return_inverse=True)[1]
    _, first, cell = np.unique(code, return_index=True, return_inverse=True)

    def add(values):
        return np.bincount(cell, values)

    def metric(did, **amounts):
        sums = {name: Sums(add(y), add(y * y)) for name, y in amounts.items()}
        crossed = {name: add(x * y) for name, y in {"converters": did, **amounts}.items()}
        return Metric(add(did).astype(np.int64), sums, crossed)

    cells = Cells(
        arm_names=("control", *(f"arm {i + 1}" for i in range(arm.max()))),
        arm=arm[first].astype(np.int64),
        segments={} if segment is None else {"segment": segment[first].astype(str).astype(object)},
        entry_day=None if day is None else FIRST_DAY + day[first],
        clicked=None if clicked is None else clicked[first],
        revenue_band=revenue_band(revenue)[first],
        covariate=Covariate("before", False, band[first], add(x), add(x * x)),
        users=np.bincount(cell),
        metrics={"converted": metric(revenue > 0, revenue=revenue)}
        | {name: metric(did) for name, did in more.items()},
    )
    return cl.Counts.from_cells(cells)


def holdout(rng, treated_revenue, split=0.5, lift=0.2):
    """Return each customer's arm, revenue and entry day. `split` may change by day."""
    users = len(treated_revenue)
    day = rng.integers(np.size(split), size=users)
    arm = (rng.random(users) < np.atleast_1d(split)[day]).astype(np.int64)
    kept = (arm > 0) | (rng.random(users) < 1 / (1 + lift))
    return arm, treated_revenue * kept, day if np.size(split) > 1 else None


COVARIATES = {
    "history": lambda rng, before: before,
    "useless": lambda rng, before: rng.permutation(before),
    "negative": lambda rng, before: -before,
    "centred": lambda rng, before: before - before.mean(),
    "narrow": lambda rng, before: 600 + 10 * np.log1p(before),
    "patchy": lambda rng, before: np.where(rng.random(len(before)) < 0.3, np.nan, before),
}


def adjusted(rng, users=2000, split=0.5, lift=0.2, covariate="history", source=shop, **kind):
    before, revenue = source(rng, users, **kind)
    arm, seen, day = holdout(rng, revenue, split, lift)
    result = analyze(counts_of(arm, COVARIATES[covariate](rng, before), seen, day))
    found, plain = result.revenue, result.adjustment and result.adjustment.unadjusted
    plain, caused = plain or result, lift / (1 + lift)
    truths = {"converters": (revenue > 0).mean() * caused, "revenue": revenue.mean() * caused}
    findings = {
        "the lift": holds(result.campaign.lift, lift),
        "revenue": holds(found.effect, truths["revenue"]),
        "capped revenue": holds(
            found.capped.effect, np.minimum(revenue, found.capped.cap).mean() * caused
        ),
        "revenue gain": found.effect.low > 0,
        "any gain": max(result.campaign.direction, found.direction) > 0,
    }
    for name, part in ("converters", "campaign"), ("revenue", "revenue"):
        new, old = (getattr(one, part).effect for one in (result, plain))
        findings[f"{name} width"] = (new.high - new.low) / (old.high - old.low)
        findings[f"{name} error"] = (new.median - truths[name]) ** 2
        findings[f"{name} error, unadjusted"] = (old.median - truths[name]) ** 2
    return findings


def adjusted_parts(rng, users=6000, lift=0.3):
    """Two arms and three segments, of which one holds the better customers."""
    before, revenue = shop(rng, users, rate=0.6, history=30)
    arm, seen, _ = holdout(rng, revenue, 2 / 3, lift)
    arm *= rng.integers(1, 3, users)
    segment = np.where(
        before > np.median(before), rng.integers(3, size=users), rng.integers(2, size=users)
    )
    result = analyze(counts_of(arm, before, seen, segment=segment))
    caused = revenue.mean() * lift / (1 + lift) * np.bincount(arm)[1:]
    earned = [one.money.incremental_revenue for one in result.arms]
    return {
        "all arms' lifts": all(holds(one.campaign.lift, lift) for one in result.arms),
        "all arms' revenue": all(map(holds, earned, caused)),
        "a segment's own lift": np.mean([holds(one.raw.lift, lift) for one in result.segments]),
    }


def adjusted_clickers(rng, users=6000, lift=0.5):
    """Good customers click more, and the ad moves only clickers."""
    before, revenue = shop(rng, users, rate=0.6, history=30)
    clicks = rng.random(users) < np.where(before > np.median(before), 0.15, 0.05)
    arm, thinned, _ = holdout(rng, revenue, lift=lift)
    seen, clicked = np.where(clicks, thinned, revenue), clicks & (arm > 0)
    result = analyze(counts_of(arm, before, seen, clicked=clicked))
    effect, found = (revenue[clicks] > 0).mean() * lift / (1 + lift), result.clickers
    return {
        "the clicker effect's range, if no harm": bool(found.no_harm_effect_range)
        and holds(found.no_harm_effect_range, effect),
        "the non-clickers' range": holds(result.non_clickers.effect_range, 0),
    }


def adjusted_looks(rng, users=6000, split=(0.5,) * 14, lift=0.0):
    """Each day's data are analyzed on that day, up to a planned end."""
    before, revenue = shop(rng, users, rate=0.6, history=30)
    arm, seen, day = holdout(rng, revenue, split, lift)
    segment, options = rng.integers(2, size=users), {"sequential": True, "planned_days": len(split)}
    results = [
        analyze(counts_of(*(x[day <= last] for x in (arm, before, seen, day, segment))), **options)
        for last in range(len(split))
    ]
    return {
        "the lift on every day": all(holds(one.campaign.lift, lift) for one in results),
        "revenue's lift on every day": all(holds(one.revenue.lift, lift) for one in results),
        "a segment's own lift on every day": all(
            holds(x.segments[0].raw.lift, lift) for x in results
        ),
    }


def baskets(rng, users=20_000, growth=0.0, sigma=0.8):
    """One user in 25 converts, with the ad or without. It may make their baskets grow."""
    arm = rng.integers(2, size=users)
    revenue = (rng.random(users) < 0.04) * rng.lognormal(3.5, sigma, users) * (1 + growth * arm)
    verdict = analyze(counts_of(arm, np.zeros(users), revenue)).verdict
    return {"any gain": "campaign raised" in verdict, "inconclusive": "Inconclusive" in verdict}


def funnel(rng, users=4000):
    """The ad changes none of five metrics."""
    arm, luck = rng.integers(2, size=users), rng.random((5, users))
    others = {f"step {i}": luck[i] < 0.1 * i for i in range(1, 5)}
    result = analyze(counts_of(arm, np.zeros(users), 1.0 * (luck[0] < 0.05), **others))
    return {"some secondary gains": any(x.campaign.lift.low > 0 for x in result.metrics[1:])}
