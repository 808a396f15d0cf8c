"""Remake the table in docs/coverage.md: how often each interval and claim is right, by world.

python -m benchmarks.coverage [--runs 400]
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import customers, rate_coverage, worlds

PAGE = Path(__file__).parents[1] / "docs/coverage.md"
RAMP = np.repeat([0.1, 0.5], 7)
LIFT, GAIN = ("lift",), ("plain gain",)
ROLLOUT = "incremental converters", "the total", "gain found"
ODD = "its lift", "its effect", "it wins"
REVENUE = "incremental revenue", "said not to pay"
ADJUSTED = "the lift", "revenue", "capped revenue"
WIDTHS = "converters width", "revenue width"


def case(world, weight, shown=None, **options):
    """Run a world `weight` times the usual number, and show these of its findings, or all."""
    return world, options, shown, weight


WORLDS = {
    "A lift of 10%, 1,000 converters": case(worlds.steady, 5, (*LIFT, "doubted split")),
    "No effect, 10 converters": case(worlds.steady, 5, LIFT + GAIN, lift=0, size=0.01),
    "No effect, a 1% holdout that expects 2 converters": case(
        worlds.steady, 5, LIFT + GAIN, lift=0, size=0.2, split=0.99
    ),
    "A ramp from 10% to 50% treated": case(worlds.steady, 2, (*LIFT, "doubted split"), split=RAMP),
    "No effect, 5% of idle treated users lost": case(worlds.lost_users, 5, GAIN),
    "The same in a ramp": case(worlds.lost_users, 2, GAIN, split=RAMP),
    "The same with 5,000 users, of whom 10% convert": case(
        worlds.lost_users, 5, GAIN, size=0.005, rate=0.1
    ),
    "As many users with none lost, and a lift of 21%": case(
        worlds.steady, 2, (*GAIN, "doubted split"), size=5e-4, rate=0.1, lift=0.21
    ),
    "Five arms with no effect": case(worlds.null_arms, 2),
    "+40% for a week at 50% treated, then nothing for three at 99%": case(
        worlds.rollout, 2, ROLLOUT
    ),
    "The same with five times the users": case(worlds.rollout, 2, ROLLOUT, size=5),
    "The same rollout with a steady +40%": case(worlds.rollout, 1, ROLLOUT, late=0.4),
    "An idle segment, 10 converters an arm, among nine at +30%": case(worlds.odd_segment, 1.5, ODD),
    "A segment at -20%, 30 converters an arm, among them": case(
        worlds.odd_segment, 1.5, ODD, lift=-0.2, size=3
    ),
    "20 segments whose log lifts spread by 0.15": case(
        worlds.spread_segments, 0.5, ("a segment's lift",)
    ),
    "20 segments with no effect": case(worlds.spread_segments, 1, centre=0, spread=0),
    "Three idle segments, eight looks": case(worlds.watched_segments, 0.3),
    "No effect, 28 daily looks": case(worlds.watched, 1),
    "The same through a ramp from 10% to 50% to 99%": case(
        worlds.watched, 1, split=np.repeat([0.1, 0.5, 0.99], [7, 7, 14])
    ),
    "No effect, log-normal orders (sigma 1.5), eight looks": case(worlds.watched_revenue, 0.5),
    "Log-normal orders (sigma 1.5), 230 converters, break-even": case(
        worlds.orders, 3, REVENUE, sigma=1.5
    ),
    "The same with sigma 1 and 23 converters": case(worlds.orders, 3, REVENUE, size=0.1),
    "690 converters, of whom one in 500 spends 200 times as much": case(
        worlds.orders, 3, REVENUE, whales=0.002, size=3
    ),
    "The same with 230 converters and a lift of 100%": case(
        worlds.orders, 3, REVENUE, whales=0.002, size=0.77, lift=1
    ),
    "A return of 2, a quarter of the ads inside the windows": case(worlds.short_window, 3),
    "The same with no impressions log": case(worlds.short_window, 1, logged=False),
    "Clickers 8 times as likely to convert, and lifted by 300%": case(worlds.clickers, 1, lift=3),
    "No effect, 28 daily looks up to a planned end": case(worlds.planned, 3),
    "The same with 45 converters and a ramp from 10% to 50%": case(
        worlds.planned, 2, size=0.04, split=np.repeat([0.1, 0.5], 14)
    ),
    "Adjusted: a shop with a few huge customers, 40 converters": case(
        customers.adjusted, 2, ADJUSTED, users=220
    ),
    "The same shop in a ramp from 10% to 50%": case(
        customers.adjusted, 2, ADJUSTED, users=220, split=RAMP
    ),
    "The same shop with 90% treated and no effect": case(
        customers.adjusted, 3, (*ADJUSTED, "revenue gain", "any gain"), users=210, split=0.9, lift=0
    ),
    "The same shop with a covariate that predicts nothing": case(
        customers.adjusted, 1, WIDTHS, users=220, covariate="useless"
    ),
    "Adjusted: 550 converters, 99% treated, a covariate of both signs": case(
        customers.adjusted, 2, ADJUSTED, users=3000, split=0.99, covariate="centred"
    ),
    "Adjusted: two arms and three segments": case(customers.adjusted_parts, 1),
    "Adjusted: the ad moves only clickers": case(customers.adjusted_clickers, 0.5),
    "Adjusted: seven daily looks up to a planned end": case(
        customers.adjusted_looks, 0.4, users=3000, split=(0.5,) * 7, lift=0.2
    ),
    "No effect on conversions or baskets": case(customers.baskets, 3, ("any gain",), users=5000),
    "Five metrics with no effect": case(customers.funnel, 2),
}
CLAIMS = {
    "width": "The last interval's width, over one look's",
    "converters width": "The width for conversions, over the unadjusted",
    "revenue width": "The width for revenue, over the unadjusted",
    "revenue gain": "Revenue's interval shows a gain",
    "any gain": "A gain is claimed in conversions or revenue",
    "some secondary gains": "Some secondary metric shows a gain",
    "plain gain": "A gain is claimed with no condition",
    "doubted split": "The sound split is doubted",
    "some arm gains": "Some arm shows a gain",
    "gain found": "The gain is found",
    "it wins": "It shows a gain",
    "some segment wins": "Some segment shows a gain",
    "said to differ": "They are said to differ",
    "some segment ever wins": "Some segment ever shows a gain",
    "ever said to differ": "They are ever said to differ",
    "said not to pay": "It is said not to pay",
}


def rows(runs: int) -> Iterator[tuple[str, str, float, int]]:
    for name, (world, options, shown, weight) in WORLDS.items():
        trials = round(runs * weight)
        found = worlds.shares(world, trials, **options)
        for finding in shown or found:
            yield name, CLAIMS.get(finding, f"Covers {finding}"), found[finding], trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=400)
    runs = parser.parse_args().runs
    forecasts = [
        (world, f"Covers, in {figure}", *rest)
        for world, figure, *rest in rate_coverage.rows(runs // 2)
    ]
    lines, last = ["| World | What is counted | Share | Trials |", "|---|---|---|---|"], None
    for world, figure, share, trials in *rows(runs), *forecasts:
        lines.append(f"| {world if world != last else ''} | {figure} | {share:.1%} | {trials:,} |")
        last = world
    table = "\n".join(lines) + "\n"
    page = re.sub(r"(?m)(^\|.*\n)+", lambda _: table, PAGE.read_text("utf-8"), count=1)
    PAGE.write_text(page, "utf-8")
    print(table)


if __name__ == "__main__":
    main()
