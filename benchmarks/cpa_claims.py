"""How often the intervals and advice of `cpa` are right, in simulated accounts.

python -m benchmarks.cpa_claims [--runs 100]
"""

import argparse
from typing import NamedTuple

import numpy as np

import clicklift as cl

TARGET = 15


class World(NamedTuple):
    """Standard deviations are of the log cost. A typical ad's conversion costs the target."""

    ads: int = 20
    spend: float = 30  # of a typical ad's day
    spread: float = 0.5
    jitter: float = 0.1  # gone the next day
    walk: float = 0  # a day's lasting step
    delay: float = 0  # a conversion's mean, in days
    held_up: int = 0  # last days with no conversions reported yet
    fade: float = 0  # the first ad's fall in a day
    days: int = 28
    climb: float = 0  # every ad's rise in a day


WORLDS = {
    "No change": World(),
    "No change, small ads": World(spend=3),
    "No change, large ads": World(spend=500),
    "No change, 3 ads": World(ads=3),
    "Ads that are all alike": World(spread=0),
    "Lasting drift": World(walk=0.06),
    "Conversions take 3 days": World(delay=3),
    "The same, small ads": World(delay=3, spend=3),
    "The same, large ads": World(delay=3, spend=500),
    "Conversions take 7 days": World(delay=7),
    "The last 2 days are not in": World(held_up=2),
    "A large ad fades by 4% a day": World(spend=500, fade=0.04),
    "All costs climb by 1% a day": World(climb=0.01),
    "By 3% a day, large ads": World(spend=500, climb=0.03),
    "The same, and conversions take 2 days": World(spend=500, climb=0.03, delay=2),
    "By 5% a day, for three weeks": World(climb=0.05, days=21),
    "The same, with a lone ad": World(ads=1, spend=100, climb=0.05, days=21),
    "All costs fall by 4% a day": World(climb=-0.04),
}


def draw_account(world: World, rng: np.random.Generator) -> tuple[dict, np.ndarray]:
    """Return a report, and each ad's true cost in the next week. The last of several is new."""
    shape = world.days + 7, world.ads
    day, ad = np.indices(shape)
    logs = rng.normal(0, world.spread, world.ads) + rng.normal(0, world.walk, shape).cumsum(axis=0)
    yields = (
        np.exp(logs - (world.climb + world.fade * (ad == 0)) * day + world.climb * world.days)
        / TARGET
    )
    spend = world.spend * rng.lognormal(0, 0.7, world.ads) * rng.lognormal(0, 0.2, shape)
    age = np.maximum(world.days - 1 - day, 0)
    arrived = (age >= world.held_up) * -np.expm1(-(age + 1) / (world.delay + 1e-9))
    conversions = rng.poisson(spend * yields * arrived * rng.lognormal(0, world.jitter, shape))
    clicks = rng.poisson(spend * 2)
    report = {
        "ad": ad,
        "date": np.datetime64("2026-03-02") + day,
        "impressions": clicks * 50 + 1,
        "clicks": clicks,
        "spend": spend.round(2),
        "conversions": conversions,
    }
    past = (day < world.days) & ((ad < max(world.ads - 1, 1)) | (age < 5))
    report = {key: one.T[past.T] for key, one in report.items()}
    return report, 1 / yields[world.days :].mean(axis=0)


def claims(world: World, runs: int, seed: int = 0) -> dict[str, float]:
    rng, ads, accounts = np.random.default_rng(seed), [], []
    for _ in range(runs):
        report, costs = draw_account(world, rng)
        found = cl.cpa(report, by="ad", target=TARGET).ads
        median, low, high = found.column("cpa").T
        pause, keep = (found.where("action", action) for action in ("pause", "keep"))
        wrong = (pause & (costs < TARGET * 0.999)) | (keep & (costs > TARGET * 1.001))
        ads.append([(low <= costs) & (costs <= high), np.log(median / costs), pause | keep, wrong])
        accounts.append(found.where("fading", True).any())
    covered, errors, decided, wrong = np.concatenate(ads, axis=1)
    return {
        "Covered": covered.mean(),
        "Cost too high by": np.expm1(errors.mean()),
        "Decided": decided.mean(),
        "Of those, wrong": wrong.sum() / max(decided.sum(), 1),
        "Accounts with a fading ad": np.mean(accounts),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=100)
    runs = parser.parse_args().runs
    for place, (name, world) in enumerate(WORLDS.items()):
        found = claims(world, runs)
        if not place:
            print(f"| World | {' | '.join(found)} |\n|---|{'---|' * len(found)}")
        print(f"| {name} | {' | '.join(f'{one:z.0%}' for one in found.values())} |", flush=True)


if __name__ == "__main__":
    main()
