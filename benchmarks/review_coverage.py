"""How often a review's 90% intervals hold the truth, beside REML from PyMARE.

python -m benchmarks.review_coverage [STUDY ...] [--tables FOLDER]
"""

import argparse
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, special

import clicklift as cl
from clicklift.stats.experiments import Experiments
from clicklift.stats.log_lifts import Likelihood
from clicklift.stats.meta.cells import Cells
from clicklift.stats.meta.shapes import NORMAL

COUNTS = ["control_converters", "control_users", "treatment_converters", "treatment_users"]
RATE = 1e-3
Z = special.ndtri(0.95)
REPEATS = {3: 240, 10: 80, 40: 30, 400: 6}  # by the number of tests

# Log lifts, given each campaign's size over the typical one. None is among the fitted shapes.
TRUTHS = {
    "normal": lambda rng, size: rng.normal(0.08, 0.1, size.shape),
    "heavy tails": lambda rng, size: 0.05 + 0.05 * rng.standard_t(2.5, size.shape).clip(-40, 40),
    "skewed": lambda rng, size: np.log1p(rng.lognormal(np.log(0.06), 1.2, size.shape).clip(0, 20)),
    "large lift less": lambda rng, size: rng.gamma(2, 0.06, size.shape) * size**-0.4,
}
HARDER = {
    "30% idle": lambda rng, size: rng.exponential(0.15, size.shape) * (rng.random(len(size)) > 0.3),
    "60% idle": lambda rng, size: rng.exponential(0.2, size.shape) * (rng.random(len(size)) > 0.6),
    "skewed toward losses": lambda rng, size: 0.15 - rng.gamma(2, 0.05, size.shape),
    "80% idle": lambda rng, size: rng.gamma(3, 0.08, size.shape) * (rng.random(len(size)) > 0.8),
    "two kinds": lambda rng, size: rng.normal(0.02 + 0.2 * (rng.random(len(size)) > 0.65), 0.03),
    "a few harm": lambda rng, size: 0.08 - rng.lognormal(np.log(0.04), 1, size.shape).clip(0, 2),
}


def sizes(rng, tests):
    return np.exp(rng.uniform(-2, 2, tests))


def draw(rng, log_lifts, converters, uneven=False):
    """`converters` are an arm's at an even split."""
    share = rng.choice([0.8, 0.9, 0.95], len(log_lifts)) if uneven else 0.5
    n1 = np.round(2 * converters / RATE * share).astype(int)
    n0 = np.round(2 * converters / RATE).astype(int) - n1
    counts = rng.binomial(n0, RATE), n0, rng.binomial(n1, RATE * np.exp(log_lifts)), n1
    return {"test": np.arange(len(n0)), **dict(zip(COUNTS, counts, strict=True))}


def holds(intervals, truth):
    ends = np.asarray(intervals, float)
    return (ends[..., 1] <= truth) & (truth <= ends[..., 2])


def around(centre, variance):
    return centre[..., None] + np.sqrt(variance)[..., None] * [0, -Z, Z]


def log_ratios(table):
    x0, n0, x1, n1 = (np.asarray(table[key], float) for key in COUNTS)
    half = 0.5 * ((x0 == 0) | (x1 == 0))
    x0, n0, x1, n1 = x0 + half, n0 + 2 * half, x1 + half, n1 + 2 * half
    return np.log(x1 / n1 * n0 / x0), 1 / x1 - 1 / n1 + 1 / x0 - 1 / n0


def reml(table):
    """Return the centre, τ², and the usual intervals for each test and the next."""
    from pymare.estimators import VarianceBasedLikelihoodEstimator

    y, v = log_ratios(table)
    fit = VarianceBasedLikelihoodEstimator("REML").fit(y[:, None], v[:, None], np.ones((len(y), 1)))
    tau2 = fit.params_["tau2"].item()
    weights = 1 / (v + tau2)
    mu, variance = np.average(y, weights=weights), 1 / weights.sum()
    kept = tau2 * weights
    shrunk = around(mu + kept * (y - mu), kept * v + (1 - kept) ** 2 * variance)
    return mu, tau2, shrunk, around(mu, tau2 + variance)


def report(title, heading, rows):
    print(f"\n{title}\n\n| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    for row in rows:
        cells = (f"{x:.1%}" if isinstance(x, float) else str(x) for x in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def lifts(rng, options):
    cells = {}
    for cell in product(REPEATS, (5, 50, 1000), TRUTHS, (False, True)):
        tests, converters, name, uneven = cell
        found = []
        for _ in range(max(round(REPEATS[tests] * options.effort), 2)):
            size = sizes(rng, tests)
            b, new = TRUTHS[name](rng, size), TRUTHS[name](rng, sizes(rng, 2000))
            table = draw(rng, b, converters * size, uneven)
            review = cl.review(table)
            ours = np.log1p([test.lift for test in review.tests])
            raw = np.log1p([test.raw_lift.median for test in review.tests])
            typical = TRUTHS[name](rng, np.full(20_000, np.median(size)))
            *_, shrunk, following = reml(table)
            caused = (table["treatment_users"] * RATE * np.expm1(b)).sum()
            covered = (
                holds(ours, b),
                holds(shrunk, b),
                holds(np.log1p(review.next_test), new),
                holds(following, new),
                holds(np.log1p(review.typical_lift), np.median(typical)),
                holds(review.incremental_converters, caused),
                (ours[:, 0] - b) ** 2,
                (raw - b) ** 2,
            )
            found.append([np.mean(one) for one in covered])
        *shares, error, raw_error = np.mean(found, axis=0)
        cells[cell] = [*shares, np.sqrt(error / raw_error)]
    heading = ["Shrunk", "REML", "Next test", "REML", "Typical", "Total", "Error over raw"]
    rows = []
    for place, label in enumerate(("{} tests", "{} converters", "{}", "uneven: {}")):
        for value in dict.fromkeys(cell[place] for cell in cells):
            figures = np.mean([row for cell, row in cells.items() if cell[place] == value], axis=0)
            rows.append([label.format(value), *figures[:-1], f"{figures[-1]:.2f}"])
    report("Coverage", ["Worlds", *heading], rows)
    worst = sorted(cells, key=lambda cell: min(cells[cell][0], cells[cell][2]))[:8]
    report("The worst worlds", ["World", *heading[:4]], ([c, *cells[c][:4]] for c in worst))


def typical(rng, options):
    """Each review gives only one typical lift, so hundreds of tests need repeats of their own."""
    rows = []
    for name, truth in (TRUTHS | HARDER).items():
        found = []
        for repeat in range(round(120 * options.effort)):
            size = sizes(rng, 400)
            table = draw(rng, truth(rng, size), (5, 50, 1000)[repeat % 3] * size, repeat % 2)
            median = np.median(truth(rng, np.full(50_000, np.median(size))))
            ends = np.log1p(cl.review(table).typical_lift)
            found.append([holds(ends, median), np.ptp(ends)])
        covered, width = np.mean(found, axis=0)
        rows.append([name, covered, f"{width:.3f}"])
    report("The typical lift of 400 tests", ["True lifts", "Covered", "Width"], rows)


def clicks(rng, options):
    """In the first three worlds a claim says nothing of the lift. In the last it is the cause."""
    rows = []
    worlds = "normal", "skewed", "large lift less", "clicks predict"
    for name, tests, converters in product(worlds, (4, 10, 40), (30, 1000)):
        found = []
        for _ in range(round(options.effort * (100 if tests < 40 else 40))):
            size = sizes(rng, tests + 3)
            shares = special.expit(rng.normal(-2, 0.8, tests + 3))
            if name in TRUTHS:
                b = TRUTHS[name](rng, size)
            else:
                b = -np.log1p(-shares * rng.lognormal(np.log(0.6), 0.3, tests + 3).clip(0, 1.2))
            table = draw(rng, b, converters * size)
            table["clicker_converters"] = rng.binomial(table["treatment_converters"], shares)
            table["control_converters"][tests:] = table["control_users"][tests:] = 0
            if not (review := cl.review(table)).clicks:
                continue
            baseline = table["treatment_users"] * RATE
            caused, claimed = baseline * np.expm1(b), baseline * np.exp(b) * shares
            predicted = [test.incremental_converters for test in review.tests[tests:]]
            figures = (
                review.clicks.predict_lift == "yes",
                review.clicks.predict_lift == "no",
                holds(review.clicks.factor, caused[:tests].sum() / claimed[:tests].sum()),
                holds(review.clicks.new_campaign_factor, (caused / claimed)[tests:]),
                holds(predicted, caused[tests:]),
            )
            found.append([np.mean(one) for one in figures])
        rows.append([name, tests, converters, *np.mean(found, axis=0)])
    heading = ["Says yes", "Says no", "Factor", "New campaign's", "Predicted converters"]
    report("Clicks", ["World", "Tests", "Converters", *heading], rows)


def designs(rng, options):
    """Channels that differ in centre and spread, and arms that share a thin control."""
    rows = []
    for tests, converters in product((3, 12), (30, 1000)):
        found = []
        centres, spreads = np.array([0.02, 0.1, 0.35]), np.array([0.02, 0.06, 0.2])
        for _ in range(round(100 * options.effort)):
            channel = np.arange(3 * tests) % 3
            b = rng.normal(centres[channel], spreads[channel])
            table = draw(rng, b, converters * sizes(rng, len(b)))
            review = cl.review(table | {"channel": channel}, by="channel")
            typical = np.log1p([group.typical_lift for group in review.groups])
            following = np.log1p([group.next_test for group in review.groups])
            shrunk = holds(np.log1p([test.lift for test in review.tests]), b).reshape(-1, 3)
            new = holds(following, rng.normal(centres, spreads, (500, 3)))
            found.append([holds(typical, centres), shrunk.mean(axis=0), new.mean(axis=0)])
        rows.append([f"3 channels of {tests}, the worst", converters, *np.mean(found, 0).min(1)])
    for controls, arms, converters in product((1, 8), (4,), (30, 1000)):
        found = []
        for _ in range(round(200 * options.effort)):
            b = rng.normal(0.1, 0.05, controls * arms)
            table = draw(rng, b, converters * sizes(rng, controls).repeat(arms), uneven=True)
            for key in COUNTS[:2]:
                table[key] = table[key][::arms].repeat(arms)
            review = cl.review(table | {"control_name": np.arange(controls).repeat(arms)})
            covered = (
                holds(np.log1p(review.typical_lift), 0.1),
                holds(np.log1p([test.lift for test in review.tests]), b),
                holds(np.log1p(review.next_test), rng.normal(0.1, 0.05, 500)),
            )
            found.append([np.mean(one) for one in covered])
        rows.append([f"{controls} controls with {arms} arms", converters, *np.mean(found, axis=0)])
    report("Designs", ["World", "Converters", "Typical", "Shrunk", "Next test"], rows)


def most_likely_normal(table):
    """Maximise the review's own likelihood under a normal prior, as metafor's rma.glmm does.

    That model takes every conversion for a rare one, hence the larger arms.
    """
    x0, n0, x1, n1 = (table[key] for key in COUNTS)
    likelihood = Likelihood.of(Experiments.of((x0, 1e6 * n0), (x1, 1e6 * n1)))
    cells = Cells.around(likelihood)
    fit = cells.fit(likelihood, np.ones((len(table), 1))).astype(float)

    def loss(point):
        return -np.log(fit @ cells.priors(NORMAL, point[:1], abs(point[1:]))[0]).sum()

    mu, tau = optimize.minimize(loss, [-0.5, 0.5], method="Nelder-Mead").x
    return mu, abs(tau)


def halves(rng, table):
    """Deal each arm's users into two halves at random."""
    first, second = table[["test"]].copy(), table[["test"]].copy()
    for converters, users in COUNTS[:2], COUNTS[2:]:
        half = rng.binomial(table[converters], 0.5)
        first[converters], first[users] = (
            half,
            half + rng.binomial(table[users] - table[converters], 0.5),
        )
        for key in converters, users:
            second[key] = table[key] - first[key]
    return first, second


def real(rng, options):
    fits, splits = [], []
    for path in sorted(options.tables.glob("*.csv")):
        table = pd.read_csv(path)
        fits.append(
            [path.stem, *(f"{x:.4f}" for x in (*most_likely_normal(table), *reml(table)[:2]))]
        )
        if table[COUNTS[0]].min() < 100:
            continue
        found = defaultdict(list)
        for _ in range(round(40 * options.effort)):
            first, second = halves(rng, table)
            (seen, noise), (later, later_noise) = log_ratios(first), log_ratios(second)
            ours = np.log1p([test.lift for test in cl.review(first).tests])
            for name, ends in (
                ("ours", ours),
                ("REML", reml(first)[2]),
                ("raw", around(seen, noise)),
            ):
                variance = ((ends[:, 2] - ends[:, 1]) / (2 * Z)) ** 2 + later_noise
                error = ((ends[:, 0] - later) ** 2 / later_noise).mean()
                found[name].append([holds(around(ends[:, 0], variance), later).mean(), error])
        for name, rows in found.items():
            covers, error = np.mean(rows, axis=0)
            splits.append([path.stem, name, covers, f"{error:.2f}"])
    report("A normal prior", ["Table", "μ", "τ", "REML's μ", "REML's τ²"], fits)
    report(
        "One half predicts the other", ["Table", "By", "Covers", "Squared error over noise"], splits
    )


def main():
    studies = {study.__name__: study for study in (lifts, typical, clicks, designs, real)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"any of {', '.join(studies)}")
    parser.add_argument("--tables", type=Path, help="a folder of real tables of tests")
    parser.add_argument("--effort", type=float, default=1, help="times the usual repeats")
    options = parser.parse_args()
    for name in options.studies or [name for name in studies if name != "real" or options.tables]:
        studies[name](np.random.default_rng(0), options)


if __name__ == "__main__":
    main()
