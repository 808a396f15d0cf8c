"""The posterior of θ's centre, spread and shape, and of the rule that scales it for each test."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from clicklift.data.arrays import Floats, Ints
from clicklift.stats.log_lifts import NEGLIGIBLE, Likelihood, Shrunk, posterior
from clicklift.stats.meta.cells import Cells, roughly
from clicklift.stats.meta.shapes import SHAPES, SKEWED, TOWARD_LOSSES, Shape

# Nodes of μ and of τ. A lone shape has the time for more, and no others to even out its errors.
_NODES, _NODES_OF_A_LONE_SHAPE = (20, 17), (40, 23)
_FINE_NODES = 191
_TAU_SCALE, _TAU_MOST = 0.15, 5.0
_FIRST_LOOK, _GROWTH = 300, 6  # the grids are first placed by a sample of the tests
_MOST_PASSES = 24
_HOPELESS = 30.0  # in log probability, even allowing for a coarse grid
_TESTS_AT_ONCE = 400
# Errors of the median, in spreads, below it and above: a skewed shape's own, and any shape's where
# noise hides the true one. Many idle campaigns beside a few good ones put it far below the mean.
_MISFIT, _HIDDEN = np.array([0.2, 0.08]), np.array([0.37, 0.12])
_BENDS = 12  # more steps would follow the noise
_SETTLING = 20  # tests; fewer leave many shapes open, which allows for that error already

Hyperprior = Callable[[Floats, Floats], Floats]  # the log density of μ and log τ
Span = tuple[float, float]


def spread_prior(log_tau: Floats) -> Floats:
    """τ ~ Gamma(2, scale 0.15)."""
    scaled = log_tau - np.log(_TAU_SCALE)
    return 2 * scaled - np.exp(scaled)


def vague(mu: Floats, log_tau: Floats) -> Floats:
    """μ ~ N(0, 1)."""
    return spread_prior(log_tau) - (mu**2 + np.log(2 * np.pi)) / 2


class Rule(NamedTuple):
    """One way to scale θ. A test whose scale is uncertain has several, equally likely."""

    scales: Floats  # one row a test
    weight: float


class _Nodes(NamedTuple):
    """One shape's grid of (τ, μ)."""

    shape: Shape
    mu_t: Floats
    log_tau: Floats
    priors: Floats  # node, cell
    log_mass: Floats  # rule, τ, μ


class Pool(NamedTuple):
    likelihood: Likelihood
    rules: Sequence[Rule]
    cells: Cells
    alive: Ints  # the rules that the tests leave any chance
    fits: Floats  # rule that is alive, test, cell
    nodes: list[_Nodes]  # their masses add up to 1

    def next_test(self) -> Floats:
        """Return the chance of each rule (row) and cell for a new test."""
        masses = np.zeros((len(self.rules), len(self.cells.t)))
        for one in self.nodes:
            masses[self.alive] += np.exp(one.log_mass).reshape(len(self.alive), -1) @ one.priors
        return masses / masses.sum()

    def centre(self, probabilities: Floats) -> Floats:
        parts = [(one.mu_t, np.exp(one.log_mass).sum(axis=(0, 1))) for one in self.nodes]
        return self.cells.grid.at(_quantiles_of_parts(parts, probabilities))

    def typical(self, probabilities: Floats) -> Floats:
        """Return the centre, with room for lifts that no shape quite fits.

        Noisy tests show their mean, and the shape says how far from it the median lies. Many
        tests settle on the nearest shape, so its error stays while the centre's own shrinks.
        """
        squares = {x.shape: np.exp(x.log_mass + 2 * x.log_tau[:, None]).sum() for x in self.nodes}
        whole, noise = sum(squares.values()), roughly(self.likelihood)[1]
        skewed = sum(squares.get(shape, 0) for shape in SKEWED), squares.get(TOWARD_LOSSES, 0)
        hidden = np.mean(noise / (noise + whole)) ** 2
        settled = 1 / (1 + _SETTLING / len(noise))
        below, above = np.sqrt(settled * (_MISFIT**2 * skewed + (_HIDDEN * hidden) ** 2 * whole))
        found, z = self.centre(np.append(0.5, probabilities)), special.ndtri(probabilities)
        pull = settled * self._pull()
        misfit = z * np.hypot(np.where(z < 0, below, above), pull * (z * pull > 0))
        return np.asarray(found[0] + np.sign(z) * np.hypot(found[1:] - found[0], misfit))

    def _pull(self) -> float:
        """Return how far the median moves once the tests may bend the shape, by steps of EM."""
        masses = self.next_test()[self.alive]
        rule = masses.sum(axis=1).argmax()
        fits, fitted = self.fits[rule].astype(float), masses[rule] / masses[rule].sum()
        bent = fitted
        for _ in range(_BENDS):
            bent = bent * (1 / (fits @ bent) @ fits) / len(fits)
        before, after = (
            np.interp(0.5, x.cumsum() - x / 2, self.cells.thetas) for x in (fitted, bent)
        )
        return float(after - before)

    def spread(self, probabilities: Floats) -> Floats:
        parts = [(one.log_tau, np.exp(one.log_mass).sum(axis=(0, 2))) for one in self.nodes]
        return np.exp(_quantiles_of_parts(parts, probabilities))

    def shrunk(self, probabilities: Floats) -> Shrunk:
        """Return each test's own posterior. Every rule must give it a single scale."""
        starts = range(0, self.fits.shape[1], _TESTS_AT_ONCE)
        parts = [self._shrunk(slice(at, at + _TESTS_AT_ONCE), probabilities) for at in starts]
        return Shrunk(*map(np.concatenate, zip(*parts, strict=True)))

    def _shrunk(self, rows: slice, probabilities: Floats) -> Shrunk:
        grid, t = self.cells
        fits = self.fits[:, rows]
        # Dividing the nodes' masses by a test's evidence leaves the prior that the others give it.
        masses = np.full(fits.shape, 1e-300)
        for one in self.nodes:
            chances = np.exp(one.log_mass).reshape(len(self.alive), 1, -1)
            masses += (chances / (fits @ one.priors.T)) @ one.priors
        log_densities = np.log(masses / np.cosh(t))
        scales = [self.rules[rule].scales[rows] for rule in self.alive]

        def prior(b: Floats) -> Floats:
            pairs = zip(log_densities, scales, strict=True)
            return np.sum([np.exp(_along_rows(logs, t, grid.t(b / s))) / s for logs, s in pairs], 0)

        likelihood = Likelihood._make(column[rows] for column in self.likelihood)
        return posterior(likelihood, grid, t, prior, probabilities)


def _along_rows(values: Floats, t: Floats, wanted: Floats) -> Floats:
    """Interpolate each row of `values`, known at the uniform `t`, at that row of `wanted`."""
    place = ((wanted - t[0]) / (t[1] - t[0])).clip(0, len(t) - 1.000001)
    before = place.astype(np.intp)
    place -= before
    before += np.arange(len(values))[:, None] * len(t)
    first = values.take(before)
    return first + place * (values.take(before + 1) - first)


def _quantiles_of_parts(parts: Sequence[tuple[Floats, Floats]], probabilities: Floats) -> Floats:
    """Mix masses that lie on different uniform nodes. Between nodes, their log is a parabola."""
    fine = [np.linspace(nodes[0], nodes[-1], _FINE_NODES) for nodes, _ in parts]
    places = np.unique(fine)
    below = np.zeros(len(places))
    for own, (nodes, masses) in zip(fine, parts, strict=True):
        logs, along = np.log(masses), np.linspace(0, len(nodes) - 1, _FINE_NODES) % 1
        bend = np.interp(own, nodes[1:-1], np.diff(logs, 2).clip(-NEGLIGIBLE, 0))
        density = np.exp(np.interp(own, nodes, logs) - bend * along * (1 - along) / 2)
        cumulative = np.append(0, (density[1:] + density[:-1]).cumsum())
        below += np.interp(places, own, cumulative / cumulative[-1]) * masses.sum()
    return np.interp(probabilities, below, places)


def _refocused(nodes: Floats, log_mass: Floats, limits: Span) -> tuple[Span, bool]:
    """Return the stretch that holds the mass, and whether these nodes already suit it."""
    first, last = np.flatnonzero(log_mass > log_mass.max() - NEGLIGIBLE)[[0, -1]]
    step, whole = nodes[1] - nodes[0], nodes[-1] - nodes[0]
    low = max(nodes[first] - (step if first else whole / 3), limits[0])
    high = min(nodes[last] + (step if last < len(nodes) - 1 else whole / 3), limits[1])
    # Mass that is cut off matters only where there is a fair amount of it.
    cut = log_mass[[0, -1]] > log_mass.max() - 0.7 * NEGLIGIBLE
    spills = (cut & [low < nodes[0], high > nodes[-1]]).any()
    return (low, high), not spills and high - low > 0.65 * whole


class _Search(NamedTuple):
    cells: Cells
    hyperprior: Hyperprior
    fits: Floats  # rule, test, cell
    counted: Floats
    rule_weights: Floats
    node_counts: tuple[int, int]

    @property
    def limits(self) -> tuple[Span, Span]:
        least_tau = min(self.cells.grid.scale, _TAU_SCALE) / 100
        return tuple(self.cells.t[[0, -1]]), (np.log(least_tau), np.log(_TAU_MOST))

    def weigh(self, shape: Shape, mu_span: Span, tau_span: Span) -> _Nodes:
        mu_count, tau_count = self.node_counts
        mu_t, log_tau = np.linspace(*mu_span, mu_count), np.linspace(*tau_span, tau_count)
        mu = self.cells.grid.at(mu_t)
        mu_steps = self.cells.grid.scale * np.cosh(mu_t) * (mu_t[1] - mu_t[0])
        # No prior may be narrower than the gaps between its neighbours.
        tau = np.maximum(np.exp(log_tau)[:, None], mu_steps / 2)
        priors = self.cells.priors(shape, mu, tau).reshape(tau.size, -1)
        evidence = np.array([self.counted @ np.log(fit @ priors.T) for fit in self.fits])
        before = self.hyperprior(mu, log_tau[:, None]) + np.log(
            mu_steps * (log_tau[1] - log_tau[0])
        )
        weights = np.log(self.rule_weights * shape.weight)[:, None, None]
        return _Nodes(
            shape, mu_t, log_tau, priors, evidence.reshape(-1, *tau.shape) + before + weights
        )

    def zoom(self, shape: Shape, spans: tuple[Span, Span]) -> tuple[_Nodes, tuple[Span, Span]]:
        """Move and narrow one shape's grid until it lies on the posterior."""
        for _ in range(_MOST_PASSES):
            nodes = self.weigh(shape, *spans)
            best = nodes.log_mass.max(axis=0)
            mu_span, mu_suits = _refocused(nodes.mu_t, best.max(axis=0), self.limits[0])
            tau_span, tau_suits = _refocused(nodes.log_tau, best.max(axis=1), self.limits[1])
            spans = mu_span, tau_span
            if mu_suits and tau_suits:
                break
        return nodes, spans


def pool(
    likelihood: Likelihood,
    rules: Sequence[Rule],
    counted: Floats,
    hyperprior: Hyperprior = vague,
    shapes: Sequence[Shape] = SHAPES,
) -> Pool:
    """Fit the tests, each of which counts as `counted` independent ones."""
    cells, tests = Cells.around(likelihood), len(counted)
    alive, weights = np.arange(len(rules)), np.array([rule.weight for rule in rules])
    spans = dict[Shape, tuple[Span, Span]]()
    node_counts = _NODES if len(shapes) > 1 else _NODES_OF_A_LONE_SHAPE
    stride = _GROWTH ** max(int(np.ceil(np.log(tests / _FIRST_LOOK) / np.log(_GROWTH))), 0)
    # Every nth row would be one kind of test alone, where kinds take turns.
    by_lift = np.argsort(roughly(likelihood)[0][:, 0])
    while stride:
        rows = np.sort(by_lift[stride // 2 :: stride])
        sample = Likelihood._make(column[rows] for column in likelihood)
        fits = np.array([cells.fit(sample, rules[at].scales[rows]) for at in alive.tolist()])
        search = _Search(cells, hyperprior, fits, counted[rows], weights[alive], node_counts)
        nodes, last = [], search.limits
        for shape in shapes:
            found, last = search.zoom(shape, spans.get(shape, last))
            nodes.append(found)
            spans[shape] = last
        best = np.array([one.log_mass.max(axis=(1, 2)) for one in nodes])
        hopeful = best > best.max() - (_HOPELESS if stride > 1 else 1.5 * NEGLIGIBLE)
        kept = hopeful.any(axis=0)
        alive, fits = alive[kept], fits[kept]
        nodes = [one for one, row in zip(nodes, hopeful, strict=True) if row.any()]
        shapes, stride = [one.shape for one in nodes], stride // _GROWTH
    total = special.logsumexp([one.log_mass[kept] for one in nodes])
    nodes = [one._replace(log_mass=np.maximum(one.log_mass[kept] - total, -300)) for one in nodes]
    return Pool(likelihood, rules, cells, alive, fits, nodes)
