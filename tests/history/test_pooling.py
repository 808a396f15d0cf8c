"""A review's estimates, against independent computation and simulation with known truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats

import clicklift as cl
from benchmarks.review_coverage import HARDER
from clicklift.stats.experiments import Experiments
from clicklift.stats.log_lifts import Likelihood
from clicklift.stats.meta.cells import Cells
from clicklift.stats.meta.shapes import NORMAL, SHAPES
from clicklift.stats.meta.sizes import POWERS

ENDS = [0.5, 0.05, 0.95]


def holds(intervals, truth):
    ends = np.asarray(intervals)
    return (ends[..., 1] <= truth) & (truth <= ends[..., 2])


def log_lifts(review):
    return np.log1p([test.lift for test in review.tests])


def table_of(x0, n0, x1, n1):
    counts = np.broadcast_arrays(x0, n0, x1, n1)
    keys = "control_converters", "control_users", "treatment_converters", "treatment_users"
    return {"test": list(range(len(counts[0]))), **dict(zip(keys, counts, strict=True))}


def shaped(rng, size, tests):
    """Draw standard lifts, with one of the prior's shapes in each row."""
    shapes = np.array(SHAPES)[rng.choice(len(SHAPES), size, p=[one.weight for one in SHAPES])]
    h, g = np.maximum(shapes[:, :1], 1e-6), shapes[:, 1:2]

    def z(u):
        return np.sinh(g + h * u) - np.sinh(g)

    return z(rng.normal(size=(size, tests))) * 2.563 / (z(1.2816) - z(-1.2816))


def test_matches_importance_sampling_from_the_prior():
    x0, x1, size = np.array([20, 60, 5]), np.array([31, 57, 13]), 600_000
    rng = np.random.default_rng(0)
    mu, tau = rng.normal(0, 1, (size, 1)), rng.gamma(2, 0.15, (size, 1))
    theta = mu + tau * shaped(rng, size, 4)
    relative = (x0 + x1) / np.median(x0 + x1)
    relative = np.column_stack([np.tile(relative, (size, 1)), rng.choice(relative, size)])
    b = theta * relative ** -rng.choice(list(POWERS), (size, 1), p=list(POWERS.values()))
    weights = np.exp((x1 * b[:, :3] - (x0 + x1) * np.logaddexp(0, b[:, :3]) + 43).sum(axis=1))
    draws = np.column_stack([b, mu, tau])
    expected = np.quantile(draws, ENDS, axis=0, weights=weights, method="inverted_cdf").T

    review = cl.review(table_of(x0, 10**7, x1, 10**7))
    found = [*log_lifts(review), np.log1p(review.next_test), np.log1p(review.typical_lift)]
    error = abs([*found, review.spread] - expected) / (expected[:, 2:] - expected[:, 1:2])
    assert error.max() < 0.03


def test_many_alike_tests_match_a_fine_grid():
    """Here the spread's posterior has a long left tail and a steep right one."""
    x1 = np.round(1020 + 24 * special.ndtri((np.arange(40) + 0.5) / 40))
    b, mu = np.linspace(-0.4, 0.5, 901)[:, None, None], np.linspace(0, 0.08, 21)[:, None]
    tau = np.geomspace(0.001, 0.1, 30)
    fits = stats.binom.pmf(x1[:, None], 2000, special.expit(b.ravel()))
    priors, log_masses = [], []
    for h, g, weight in SHAPES:
        h, edges = max(h, 1e-6), b + np.array([-5e-4, 5e-4])[:, None, None, None]
        stretch = (np.sinh(g + 1.2816 * h) - np.sinh(g - 1.2816 * h)) / 2.563
        below = special.ndtr((np.arcsinh((edges - mu) / tau * stretch + np.sinh(g)) - g) / h)
        priors.append(np.diff(below, axis=0).reshape(len(b), -1))
        before = stats.norm.pdf(mu) * stats.gamma.pdf(tau, 2, scale=0.15) * tau * weight
        log_masses.append(np.log(before).ravel())
    evidence = fits @ (priors := np.hstack(priors))
    masses = special.softmax(np.concatenate(log_masses) + np.log(evidence).sum(axis=0))
    posteriors = (masses / evidence) @ priors.T * fits
    expected = np.array([np.interp(ENDS, row.cumsum(), b.ravel() + 5e-4) for row in posteriors])

    found = log_lifts(cl.review(table_of(2000 - x1, 10**8 + np.arange(40), x1, 10**8)))
    assert (abs(found - expected) / np.ptp(expected, axis=1, keepdims=True)).max() < 0.015


def test_a_normal_prior_gives_the_binomial_normal_likelihood():
    """This is the model of metafor's rma.glmm, here by quadrature."""
    x0, x1, ratio = np.array([3, 19, 0, 7]), np.array([0, 2, 4, 9]), np.array([1, 0.9, 2, 3])
    likelihood = Likelihood.of(Experiments.of((x0, 1e9), (x1, 1e9 * ratio)))
    cells = Cells.around(likelihood)
    fit = cells.fit(likelihood, np.ones((4, 1)))
    gaps = []
    for mu, tau in (-1.3, 0.8), (-0.5, 0.3), (0.4, 1.5):

        def joint(b, mu=mu, tau=tau):
            chance = special.expit(b + np.log(ratio))
            return stats.binom.pmf(x1, x0 + x1, chance) * stats.norm.pdf(b, mu, tau)

        b = np.linspace(-12, 12, 2001)
        ours = fit @ cells.priors(NORMAL, np.array(mu), np.array(tau))
        gaps.append(np.log(ours / integrate.trapezoid(joint(b[:, None]), b, axis=0)))
    assert np.ptp(gaps, axis=0).max() < 1e-3


@pytest.mark.parametrize(
    ("truth", "converters", "share"),
    [
        (lambda rng, size: rng.normal(0.1, 0.1, size.shape), 5, 0.9),
        (lambda rng, size: 0.05 * rng.standard_t(3, size.shape), 1000, 0.5),
        (lambda rng, size: rng.lognormal(-3, 1, size.shape) / np.sqrt(size), 300, 0.8),
    ],
    ids=["few converters", "heavy tails", "large campaigns lift less"],
)
def test_intervals_cover_and_shrinking_helps(truth, converters, share, draw):
    rng, covered, errors = np.random.default_rng(1), [], []
    for _ in range(16):
        size = np.exp(rng.uniform(-2, 2, 1060))
        b = truth(rng, size)
        review = cl.review(draw(rng, b[:60], converters * size[:60], share))
        raw = np.log1p([test.raw_lift.median for test in review.tests])
        shrunk, following = log_lifts(review), np.log1p(review.next_test)
        covered.append([holds(shrunk, b[:60]).mean(), holds(following, b[60:]).mean()])
        errors.append([np.std(shrunk[:, 0] - b[:60]), np.std(raw - b[:60])])
    assert np.mean(covered, axis=0).min() > 0.87
    assert np.less(*np.mean(errors, axis=0))


def test_the_typical_lift_of_many_skewed_tests_is_covered(draw):
    """Three campaigns in ten do nothing. The nearest shape alone covers about half the time."""
    rng, median = np.random.default_rng(1), 0.15 * np.log(0.7 / 0.5)
    lifts = rng.exponential(0.15, (12, 300)) * (rng.random((12, 300)) < 0.7)
    found = np.log1p([cl.review(draw(rng, b, 500)).typical_lift for b in lifts])
    assert holds(found, median).sum() >= 10
    assert (found[:, 1] > 0).all()


@pytest.mark.parametrize(
    ("world", "converters"), [("60% idle", 30), ("skewed toward losses", 1000)]
)
def test_the_typical_lift_is_covered_in_odd_shapes(draw, world, converters):
    rng, truth = np.random.default_rng(2), HARDER[world]
    median = np.median(truth(rng, np.ones(50_000)))
    tables = (draw(rng, truth(rng, np.ones(300)), converters) for _ in range(6))
    assert holds(np.log1p([cl.review(one).typical_lift for one in tables]), median).sum() >= 5


def test_many_tiny_tests_make_no_lift_from_nothing(draw):
    review = cl.review(draw(np.random.default_rng(2), np.zeros(2_000), 5, share=0.9))
    assert abs(review.typical_lift.median) < 0.04
    assert holds(review.typical_lift, 0)


def test_a_precise_outlier_stands_among_tiny_lifts(draw):
    b = np.append(np.random.default_rng(3).normal(0, 0.001, 60), 0.4)
    review = cl.review(draw(np.random.default_rng(3), b, 2e6, rate=0.1))
    assert review.tests[-1].lift == pytest.approx(review.tests[-1].raw_lift, abs=2e-4)
    assert review.spread.median < 0.003


@pytest.mark.parametrize(
    "counts", [(3, 1000, 0, 4000), (961, 11432456, 1022, 11339470), (40, 90, 70, 95)]
)
def test_a_raw_lift_is_that_of_analyze(counts):
    table = table_of(*zip(counts, (10, 1000, 12, 1000), strict=True))
    alone = cl.Counts(**{key: int(column[0]) for key, column in table.items() if key != "test"})
    ours, theirs = np.log1p([cl.review(table).tests[0].raw_lift, cl.analyze(alone).campaign.lift])
    assert ours == pytest.approx(theirs, abs=0.025 * np.ptp(theirs))


def test_totals_are_plain_sums(tests_csv, command):
    found = command("review", tests_csv(), "--json").json
    variances = np.array([2200, 780, 1000 + 81 * 90, 510])
    caused, values = np.array([200, -20, 190, 10]), np.array([50, 50, 40, 40])

    def interval(total, variance):
        return pytest.approx(total + np.sqrt(variance) * special.ndtri(ENDS), rel=0.01)

    assert list(found["incremental_converters"].values()) == interval(380, variances.sum())
    money = found["money"]
    revenue = list(money["incremental_revenue"].values())
    assert revenue == interval(caused @ values, variances @ values**2)
    assert money["roas"]["median"] == pytest.approx(17_000 / 15_000)
    assert money["cost_per_incremental_converter"]["median"] == pytest.approx(15_000 / 380)


def test_groups_are_pooled_apart(draw):
    rng, channel = np.random.default_rng(4), np.arange(30) % 2
    table = draw(rng, rng.normal(0.3 * channel, 0.03), 500)
    review = cl.review(table | {"channel": np.array(["search", "video"])[channel]}, by="Channel")
    search, video = review.groups
    assert holds(np.log1p([search.typical_lift, video.typical_lift]), [0, 0.3]).all()
    assert search.next_test.high < video.next_test.low
    assert video.prob_highest > 0.99
    assert "highest in video" in str(review)
    parts = search.incremental_converters.median + video.incremental_converters.median
    assert parts == pytest.approx(review.incremental_converters.median)


def test_a_group_of_one_matches_importance_sampling_from_the_prior_that_the_whole_gives(draw):
    rng, size, one_deviation = np.random.default_rng(4), 400_000, 0.6827
    table = draw(rng, rng.normal(0.2, 0.1, 9), [500] * 8 + [2])
    review = cl.review(table | {"channel": [*"aaaaaaaab"]}, by="channel", level=one_deviation)
    centre, log_spread = np.log1p(review.typical_lift), np.log(review.spread)
    unsure = [np.ptp(centre) / 2, review.spread.median, 0.4], [np.ptp(log_spread) / 2, 1]
    near = rng.normal([centre[0], log_spread[0]], list(map(np.linalg.norm, unsure)), (size, 2))
    anywhere = np.column_stack([rng.normal(size=size), np.log(rng.gamma(2, 0.15, size))])
    mu, log_tau = np.where(rng.random((size, 1)) < 0.5, near, anywhere).T
    b = mu + np.exp(log_tau) * shaped(rng, size, 1)[:, 0]
    x0, n0, x1, n1 = review.tests[-1].counts
    weights = stats.binom.pmf(x1, x0 + x1, special.expit(b + np.log(n1 / n0)))
    ends = special.ndtr([0, -1, 1])
    expected = np.quantile([mu, log_tau], ends, axis=1, weights=weights, method="inverted_cdf").T
    group = review.groups[1]
    found = np.array([np.log1p(group.typical_lift), np.log(group.spread)])
    assert (abs(found - expected) / np.ptp(expected, axis=1, keepdims=True)).max() < 0.02


def test_the_order_of_many_tests_does_not_matter(draw):
    """The grids are first placed by a sixth of the tests, and here six kinds take turns."""
    rng = np.random.default_rng(9)
    table = pd.DataFrame(draw(rng, rng.normal(0.15 * (np.arange(330) % 6 == 0), 0.05), 2000, 0.95))
    given, shuffled = (cl.review(one) for one in (table, table.sample(frac=1, random_state=0)))
    assert given.typical_lift == pytest.approx(tuple(shuffled.typical_lift), abs=5e-4)
    assert given.spread == pytest.approx(tuple(shuffled.spread), abs=5e-4)


def test_precise_tests_with_a_thin_control_give_the_normal_answer():
    b = 0.002 * special.ndtri((np.arange(60) + 0.5) / 60)
    x1 = np.round(99e7 * np.exp(b))
    review = cl.review(table_of(10**7, 10**10 + np.arange(60), x1, 99 * 10**10))
    assert review.spread.median == pytest.approx(0.002, rel=0.1)
    assert np.ptp(review.typical_lift) == pytest.approx(3.29 * 0.002 / np.sqrt(60), rel=0.15)


def test_tests_of_ten_users_an_arm_are_read():
    review = cl.review(table_of([2, 5, 0], 10, [4, 5, 3], [10, 10, 9]))
    assert all(holds(test.raw_lift, test.lift.median) for test in review.tests)


def test_a_lucky_win_is_named():
    x0 = 1000 + 7 * np.arange(30)
    x1 = x0 + np.resize([25, -25], 30)
    review = cl.review(table_of([*x0, 30], 10**6, [*x1, 47], 10**6))
    assert [test.name for test in review.tests if test.lucky] == ["30"]
    assert "may have been luck: 30." in " ".join(str(review).split())


def test_arms_that_share_a_thin_control_are_hardly_more_than_one_test():
    x1 = 1000 + 11 * np.arange(8)
    shared = cl.review(table_of(100, 10_000, x1, 90_000))
    apart = cl.review(table_of(100, 10_000 + np.arange(8), x1, 90_000))
    assert {test.shares_control_with for test in shared.tests} == {"0", "1"}
    assert not any(test.shares_control_with for test in apart.tests)
    total = shared.incremental_converters
    deviation = np.sqrt(x1.sum() + (8 * 9) ** 2 * 100)
    assert total.high - total.median == pytest.approx(1.645 * deviation, rel=0.01)
    assert (
        np.ptp(shared.typical_lift) > np.ptp(shared.tests[0].raw_lift) > np.ptp(apart.typical_lift)
    )
    assert np.ptp(shared.tests[0].lift) > 0.85 * np.ptp(shared.tests[0].raw_lift)


@pytest.mark.parametrize("at_random", [False, True])
def test_small_tests_of_one_size_match_by_chance_and_stay_independent(at_random):
    rng = np.random.default_rng(5)
    x0, x1 = rng.poisson(5, (2, 400))
    n0 = rng.binomial(10_000, 0.5, 400) if at_random else 5_000
    assert {test.counts_as for test in cl.review(table_of(x0, n0, x1, 10_000 - n0)).tests} == {1}


def test_one_shared_control_is_found_among_tests_of_nearly_one_size():
    rng = np.random.default_rng(5)
    x0, x1 = rng.poisson(100, (2, 20))
    n0 = 10**5 + np.arange(20)
    x0[1], n0[1] = x0[0], n0[0]
    tests = cl.review(table_of(x0, n0, x1, 10**5)).tests
    assert [test.shares_control_with for test in tests] == ["1", "0"] + [None] * 18


def test_a_repeated_row_is_found_among_tests_of_one_size():
    x0, x1 = np.random.default_rng(5).poisson(1000, (2, 15))
    with pytest.raises(cl.InputError, match="'15' has the same figures as '0'"):
        cl.review(table_of([*x0, x0[0]], 10**5, [*x1, x1[0]], 10**5))


def claims_of(rng, draw, b, shares, converters=1000):
    table = draw(rng, b, converters)
    return table | {"clicker_converters": rng.binomial(table["treatment_converters"], shares)}


def test_clicks_that_cause_the_lift_predict_it(draw):
    rng = np.random.default_rng(6)
    shares = np.append(rng.uniform(0.05, 0.6, 24), [0.1, 0.5])
    b = -np.log1p(-0.5 * shares)
    table = claims_of(rng, draw, b, shares, 3000)
    table["control_converters"][24:] = table["control_users"][24:] = 0
    review = cl.review(table)
    assert review.clicks.predict_lift == "yes"
    assert review.clicks.factor.median == pytest.approx(0.5, abs=0.05)
    assert review.clicks.new_campaign_factor.low < review.clicks.factor.low
    assert review.clicks.new_campaign_factor.high > review.clicks.factor.high
    assert [test.predicted for test in review.tests] == [False] * 24 + [True] * 2
    predicted = [test.incremental_converters.median for test in review.tests[24:]]
    assert predicted == pytest.approx(0.5 * table["clicker_converters"][24:], rel=0.2)


@pytest.mark.parametrize(("times", "slack"), [(1, 0.08), (8, 0.15)], ids=["clicks", "overclaimed"])
def test_a_new_campaigns_factor_spreads_as_the_past_ones_do(times, slack, draw):
    rng, scores = np.random.default_rng(6), special.ndtri((np.arange(60) + 0.5) / 60)
    shares, factors = rng.permutation(0.2 * np.exp(0.3 * scores)), 0.3 + 0.04 * scores
    table = draw(rng, -np.log1p(-factors * shares), 1e6, rate=0.01)
    claims = times * shares * table["treatment_converters"]
    found = cl.review(table | {"attributed": claims}).clicks.new_campaign_factor
    assert times * np.array(found) == pytest.approx(0.3 + 0.04 * special.ndtri(ENDS), rel=slack)


def test_a_small_campaigns_chance_claims_are_not_taken_at_their_word(draw):
    rng = np.random.default_rng(6)
    shares = rng.beta(20, 80, 30)
    table = claims_of(rng, draw, -np.log1p(-0.5 * shares), shares, 1e5)
    campaign = {"test": "new", "treatment_converters": 10, "clicker_converters": 6}
    lift = cl.review(pd.concat([pd.DataFrame(table), pd.DataFrame([campaign])])).tests[-1].lift
    share = stats.beta.ppf(ENDS, 20 + 6, 80 + 4)
    assert lift == pytest.approx(1 / (1 - 0.5 * share) - 1, rel=0.12)


def test_claims_that_only_follow_size_seldom_pass_for_predictions(draw):
    rng, answers, covered = np.random.default_rng(7), [], []
    for _ in range(40):
        b, shares = rng.normal(0.15, 0.08, 8), rng.uniform(0.05, 0.5, 8)
        table = claims_of(rng, draw, b, shares, rng.lognormal(6, 1.5, 8))
        clicks, baseline = cl.review(table).clicks, table["treatment_users"]
        answers.append(clicks.predict_lift)
        covered.append(
            holds(clicks.factor, baseline @ np.expm1(b) / (baseline @ (np.exp(b) * shares)))
        )
    assert answers.count("yes") <= 2
    assert "cannot_tell" in answers
    assert sum(covered) >= 32


def test_the_factor_matches_draws_of_its_three_sums():
    table = table_of([300, 100], 10**7, [380, 130], 10**7) | {"clicker_converters": [9, 5]}
    others, control, clickers = np.random.default_rng(8).gamma([496, 400, 14.5], size=(10**5, 3)).T
    expected = np.quantile(1 + (others - control) / clickers, ENDS)
    assert cl.review(table).clicks.factor == pytest.approx(expected, abs=0.12)


def test_a_platform_may_claim_more_than_converted_and_a_claim_alone_is_predicted(tests_csv):
    path = tests_csv(
        "clicker_converters", "attributed", ",300,", ",2450.5,", more="e,search,,,,,200\n"
    )
    review = cl.review(path)
    assert (review.clicks.claimed_by, review.platform) == ("platform", None)
    assert review.clicks.factor.median == pytest.approx(380 / 2700.5, abs=0.005)
    assert review.tests[-1].lift is None
    expected = 200 * np.array(review.clicks.new_campaign_factor)
    assert review.tests[-1].incremental_converters == pytest.approx(expected)
