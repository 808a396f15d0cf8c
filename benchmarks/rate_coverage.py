"""How often the 90% intervals of `ctr` and `forecast` hold the truth, in simulated worlds.

python -m benchmarks.rate_coverage [--runs 200]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

import clicklift as cl
from benchmarks.backtest import score_forecast, scored


class World(NamedTuple):
    """Standard deviations are a day's, of the rate's logit. Prices drift half as much."""

    ads: int
    history: int = 14
    days: int = 7
    walk: float = 0  # an ad's own, and lasting
    jitter: float = 0  # an ad's own, and gone the next day
    shared_walk: float = 0
    per_click: bool = True
    weekly_jump: float = 0  # an ad's own, lasting, and on the first day of each week
    shared_jump: float = 0
    weekend: float = 0  # shared, on two days in seven
    memory: float = 0  # the share of an ad's passing effect that is left the next day
    fade: float = 0  # the first ad's fall in a day
    impressions: int = 3000  # of a typical ad's day


WORLDS = {
    "No drift": World(30),
    "Lasting drift": World(30, walk=0.07),
    "Lasting drift, 3 ads": World(3, walk=0.07),
    "Shared drift alone": World(30, jitter=0.1, shared_walk=0.06),
    "Shared drift alone, 4 ads": World(4, jitter=0.05, shared_walk=0.08),
    "Own and shared drift": World(30, walk=0.05, jitter=0.1, shared_walk=0.05),
    "Own and shared drift, from 4 days for 3": World(
        30, 4, 3, walk=0.05, jitter=0.1, shared_walk=0.05
    ),
    "Own and shared drift, paid by impression": World(30, 14, 7, 0.05, 0.1, 0.05, per_click=False),
    "Weekly jumps": World(30, weekly_jump=0.2),
    "Weekly jumps, 3 ads": World(3, weekly_jump=0.2),
    "Shared weekly jumps, from 28 days": World(30, 28, jitter=0.05, shared_jump=0.2),
}


def rate_coverage(ads: int, shape: float, runs: int, rng: np.random.Generator) -> float:
    """Rates are Beta with a mean of 2%, and ads get about 1,000 impressions each."""
    found = []
    for _ in range(runs):
        rates = rng.beta(shape, 49 * shape, ads)
        impressions = 1 + rng.lognormal(np.log(1000), 1, ads).astype(int)
        result = cl.ctr(clicks=rng.binomial(impressions, rates), impressions=impressions)
        found.append(scored(result.ads.column("rate"), rates)[:, 0])
    return float(np.mean(found))


def outlier_coverage(ads: int, impressions: int, rate: float, runs: int, seed: int = 0) -> float:
    """The first ad has this rate, and the others 2%."""
    rng, rates = np.random.default_rng(seed), np.append(rate, np.full(ads - 1, 0.02))
    results = (
        cl.ctr(clicks=rng.binomial(impressions, rates), impressions=impressions)
        for _ in range(runs)
    )
    return float(np.mean([scored(result.ads[0].rate, rate)[0, 0] for result in results]))


def draw_days(world: World, rng: np.random.Generator, spread: float = 0.4) -> np.ndarray:
    """Return clicks, impressions and spend by day and ad."""
    shape = world.history + world.days, world.ads

    def drift() -> np.ndarray:
        steps = rng.normal(0, world.walk, shape) + rng.normal(0, world.shared_walk, (shape[0], 1))
        if world.weekly_jump or world.shared_jump:
            steps[::7] += rng.normal(0, world.weekly_jump, steps[::7].shape)
            steps[::7] += rng.normal(0, world.shared_jump, (len(steps[::7]), 1))
        passing = rng.normal(0, world.jitter, shape)
        for day in range(1, shape[0]):
            passing[day] = (
                world.memory * passing[day - 1] + passing[day] * (1 - world.memory**2) ** 0.5
            )
        return steps.cumsum(axis=0) + passing

    day = np.arange(shape[0])[:, None]
    logits = logit(0.02) + rng.normal(0, spread, world.ads) + drift()
    logits += world.weekend * (day % 7 > 4) - world.fade * day * (np.arange(world.ads) == 0)
    rates = expit(logits)
    impressions = 1 + rng.poisson(rng.lognormal(np.log(world.impressions), 1, world.ads), shape)
    clicks = rng.binomial(impressions, rates)
    prices = 0.5 * np.exp(rng.normal(0, 0.2, world.ads) + drift() / 2)
    return np.array(
        [clicks, impressions, prices * (clicks if world.per_click else impressions / 50)]
    )


def forecast_coverage(
    world: World, runs: int, rng: np.random.Generator, *, textbook: bool = False
) -> dict[tuple, float]:
    found = defaultdict(list)
    day, ad = np.indices((world.history, world.ads)).reshape(2, -1)
    for _ in range(runs):
        counts = draw_days(world, rng)
        past = dict(zip(("clicks", "impressions", "spend"), counts[:, day, ad], strict=True))
        future = counts[:, world.history :].sum(axis=1)
        for key, scores in score_forecast(
            past | {"ad": ad, "day": day}, future, world.days, textbook=textbook
        ):
            found[key].append(scores[:, 0])
    return {key: float(np.mean(covered)) for key, covered in found.items()}


def rows(runs: int = 200) -> Iterator[tuple[str, str, float, int]]:
    """Yield a world, a figure, the share of its intervals that covered, and their number."""
    rng, rate = np.random.default_rng(0), "`ctr`: an ad's rate"
    for ads, shape in (3, 10), (30, 100), (30, 2), (300, 10):
        repeats = max(10 * runs // ads, 1)
        world = f"{ads} ads that differ by {shape**-0.5:.0%}"
        yield world, rate, rate_coverage(ads, shape, repeats, rng), ads * repeats
    for ads, odd in (300, 0.04), (300, 0.01), (10, 0.04):
        world = f"An ad at {odd:.0%} among {ads - 1} at 2%, with 3,000 impressions each"
        yield world, "`ctr`: that ad's rate", outlier_coverage(ads, 3000, odd, runs), runs
    runs //= 2  # a forecast costs far more
    for name, world in WORLDS.items():
        found = forecast_coverage(world, runs, np.random.default_rng(0))
        for (scope, key, _), covered in found.items():
            whose, trials = ("total", runs) if scope == "total" else ("an ad's", runs * world.ads)
            yield name, f"`forecast`: {whose} {key}", covered, trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200)
    for world, figure, covered, trials in rows(parser.parse_args().runs):
        print(f"| {world} | {figure} | {covered:.1%} of {trials:,} |", flush=True)


if __name__ == "__main__":
    main()
