"""`analyze` on counts: the sampler against PyMC with nutpie, the command's start, and segments."""

import csv
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import clicklift as cl
from benchmarks.harness import CLICKLIFT, Comparison, Timing, python, race

TYPED = "--control 961/11432456 --treatment 1022/11339470 --clickers 8/9807".split()
QUANTILES = [0.5, 0.05, 0.95]
REFERENCE = Path(__file__).parent.parent / "tests/data/posterior-reference.csv"


def nutpie_sampler(counts: cl.Counts) -> Callable[[int], np.ndarray]:
    """Compile Eq. 3.2, with each rate without the ad written as a fraction of that with it."""
    import nutpie
    import pymc as pm

    jeffreys = pm.Beta.dist(0.5, 0.5)
    with pm.Model() as model:
        # The treated arm's rates take their conjugate form, which is the peer's best.
        users = np.array([counts.clickers, counts.treatment_users - counts.clickers])
        others = counts.treatment_converters - counts.clicker_converters
        converters = np.array([counts.clicker_converters, others])
        pi = pm.Beta("pi", *(users + 0.5))
        treated = pm.Beta("treated", converters + 0.5, users - converters + 0.5)
        untreated = pm.Uniform("fraction", shape=2) * treated
        pm.Potential("prior", (pm.logp(jeffreys, untreated) + pm.math.log(treated)).sum())
        p0 = pi * untreated[0] + (1 - pi) * untreated[1]
        pm.Binomial("control", counts.control_users, p0, observed=counts.control_converters)
        pm.Deterministic("effect", treated[0] - untreated[0])
    compiled = nutpie.compile_pymc_model(model)

    def quantiles(seed: int) -> np.ndarray:
        # Long chains, so that the peer's warm-up counts for little.
        trace = nutpie.sample(
            compiled, draws=20_000, chains=2, seed=seed, progress_bar=False, save_warmup=False
        )
        return np.quantile(trace.posterior["effect"], QUANTILES)

    return quantiles


def time_and_error(sampler: Callable, truth: np.ndarray, seeds: int) -> tuple[float, float]:
    sampler(seeds)
    seconds, errors = [], []
    for seed in range(seeds):
        start = time.perf_counter()
        errors.append(sampler(seed) - truth)
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), float(np.mean(np.square(errors)))


def against_nutpie() -> Comparison:
    counts = cl.example("campaign-2")

    def ours(seed: int) -> np.ndarray:
        result = cl.analyze(counts, assume="no-harm", seed=seed)
        return np.array(result.model.clickers.effect)

    # The truth is independent of both: 12 million weighted draws, confirmed by Gibbs sampling.
    with REFERENCE.open() as file:
        rows = {(row["name"], row["assume"]): row for row in csv.DictReader(file)}
    reference = rows["campaign-2", "no-harm"]
    truth = np.array([float(reference[f"clicker_effect_{100 * q:02.0f}"]) for q in QUANTILES])
    seconds, error = time_and_error(ours, truth, 200)
    peer_seconds, peer_error = time_and_error(nutpie_sampler(counts), truth, 60)
    return Comparison(
        "`cl.analyze`, no-harm, Campaign 2 (ratio: time × squared error)",
        Timing(seconds),
        "PyMC with nutpie, compiled",
        Timing(peer_seconds),
        target=500,
        ratio=peer_seconds * peer_error / (seconds * error),
    )


def segments(folder: Path, count: int) -> Comparison:
    table = folder / f"segments-{count}"
    cl.simulate("counts", output=table, users=100_000 * count, conversion_rate=1e-3, segments=count)
    counts, one = cl.read_users(table / "counts.csv", by="audience"), cl.example("campaign-2")
    ours, single = race(
        lambda: cl.analyze(counts), lambda: cl.analyze(one, assume="no-harm"), repeats=9
    )
    return Comparison(
        f"`cl.analyze`, {count:,} segments", ours, "one campaign, no-harm", single, 25 / count
    )


def run(folder: Path) -> Iterator[Comparison]:
    yield against_nutpie()
    analyze = [*CLICKLIFT, "analyze", *TYPED]
    imports, *commands = race(
        python("import numpy, scipy.special"),
        analyze,
        [*analyze, "--assume", "no-harm"],
        repeats=21,
    )
    for flags, timing in zip(("", ", no-harm"), commands, strict=True):
        yield Comparison(
            f"`analyze`, typed counts{flags}", timing, "importing NumPy and SciPy", imports, 0.5
        )
    (gibbs,) = race([*analyze, "--assume", "no-harm", "--method", "gibbs"])
    yield Comparison("`analyze --method gibbs`", gibbs)
    yield segments(folder, 500)
    yield segments(folder, 5_000)
