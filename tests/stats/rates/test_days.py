"""Day noise, changes and drift, on accounts that were made with known amounts of each."""

import numpy as np
import pytest
from scipy import special

from clicklift.stats.rates.belief import Belief
from clicklift.stats.rates.clock import WeeklyClock, likeliest_clock
from clicklift.stats.rates.daily import Daily, day_noise, lingering, without_days
from clicklift.stats.rates.drift import Outlook, Start, look_ahead
from clicklift.stats.rates.history import in_periods, price_scatter
from clicklift.stats.rates.mixture import Mixture
from clicklift.stats.rates.outliers import Tails
from clicklift.stats.rates.present import present
from clicklift.stats.rates.series import Noisy, Panel
from clicklift.stats.rates.totals import for_total


def daily(events, exposure=1e4):
    """Take a row an ad and a column a day."""
    ad, day = np.indices(events.shape).reshape(2, -1)
    exposure = np.broadcast_to(exposure, events.shape).ravel()
    return Daily.of(ad, 1000 + day, events.ravel(), exposure, len(events))


def panel(values, noise=1e-5):
    period, ad = np.indices(values.T.shape).reshape(2, -1)
    rows = Panel(ad, period, np.arange(values.shape[1], dtype=float), len(values))
    return rows, Noisy(values.T.ravel(), np.full(len(ad), noise))


@pytest.mark.parametrize("noise", [0, 0.2])
def test_day_noise_inflates_a_total_by_its_variance_over_that_of_chance(noise):
    rng = np.random.default_rng(0)
    counts = rng.poisson(100 * (1 + noise * rng.standard_normal((300, 60))).clip(0))
    found = day_noise(daily(counts), trials=False)
    assert found.usual == pytest.approx(noise**2, abs=0.002)
    assert found.inflation.mean() == pytest.approx(1 + 100 * noise**2, rel=0.08)


@pytest.mark.parametrize(("shown", "noise"), [([4000, 400, 400, 400], 0), ([900] * 4, 0.05)])
def test_day_noise_of_a_few_days_whose_chance_is_binomial(shown, noise):
    rng = np.random.default_rng(0)
    clicks = rng.binomial(shown, 0.5 * (1 + noise * rng.standard_normal((4000, 4))))
    found = day_noise(daily(clicks, shown), trials=True)
    assert found.usual == pytest.approx(noise**2, rel=0.08, abs=2e-5)
    if not noise:  # chance is taken off exactly, so a little more scatter is all noise
        more = day_noise(daily(2 * clicks - np.array(shown) / 2, shown), trials=True)
        shares = np.array(shown) / sum(shown)
        assert more.usual == pytest.approx(3 / sum(shown) / (shares @ shares), rel=0.08)


@pytest.mark.parametrize("memory", [0, 0.4])
def test_lingering_noise_inflates_a_sum_as_an_autoregression_does(memory):
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 0.15, (300, 60))
    for day in range(1, 60):
        noise[:, day] += memory * noise[:, day - 1]
    rows = daily(rng.poisson(3000 * np.exp(noise)))
    assert lingering(rows, rows.expected) == pytest.approx((1 + memory) / (1 - memory), rel=0.12)


def test_two_ads_month_cannot_show_that_noise_does_not_linger():
    noise = np.random.default_rng(0).normal(0, 0.15, (300, 28))
    many, two = (daily(3000 * np.exp(one)) for one in (noise, noise[:2]))
    assert lingering(many, many.expected) < 1.1 < 1.35 < lingering(two, two.expected)


def test_good_days_are_told_from_good_ads():
    days, exposure = np.array([1, 1, 1, 3, 3, 3]), np.full((40, 6), 1e4)
    exposure[:20, 4:] = 0  # these ads missed most of the good days
    rows = daily(1e-4 * days * exposure, exposure)
    events, usual = without_days(rows, rows.expected)
    assert events / usual / days[5 - rows.age] == pytest.approx(events[0] / usual[0], rel=0.03)


def test_a_steady_fade_is_measured_and_a_step_is_dated():
    rates = np.full((8, 28), 1000.0)
    rates[0] *= np.exp(-0.03 * np.arange(28))
    rates[1, 14:] *= 1.5
    rates[2, 7:14] *= 0.5  # and it came back
    now = present(daily(np.random.default_rng(0).poisson(rates), 1e5), trials=True)
    assert now.fading.tolist() == [True] + [False] * 7
    assert now.fall == pytest.approx([0.03] + [0] * 7, rel=0.1)
    assert (now.changed[[0, 1, 3]].tolist(), now.since[1]) == ([True, True, False], 1014)
    assert (now.events / now.exposure)[[1, 3, 4]] == pytest.approx([0.015, 0.01, 0.01], rel=0.03)


def test_two_huge_days_do_not_set_the_speed_of_a_fade():
    rng, shown = np.random.default_rng(0), np.full((8, 28), 1e5)
    rates = 0.01 * np.exp(rng.normal(0, 0.05, (8, 28)))
    rates[0] *= np.exp(-0.04 * np.arange(28))
    shown[0, [15, 19]], rates[0, [15, 19]] = 1e8, rates[0, 7:].mean()
    now = present(daily(rng.poisson(rates * shown), shown), trials=True)
    assert now.fall[0] == pytest.approx(0.04, rel=0.2)


@pytest.mark.parametrize(("own", "shared", "passing"), [(0.05, 0, 0), (0, 0.05, 0.1)])
def test_drift_is_learnt_and_its_shared_part_told_apart(own, shared, passing):
    rng = np.random.default_rng(0)
    steps = rng.normal(0, own, (30, 60)) + shared * rng.choice([-1, 1], 60)
    levels = steps.cumsum(axis=1) + rng.normal(0, 0.3, (30, 1))
    rows, seen = panel(levels + rng.normal(0, passing, levels.shape))
    found = look_ahead(rows, seen, Start(0.0, np.ones(30), 0.1), 7, 1)
    ahead = np.minimum.outer(*[np.arange(1, 8)] * 2).mean()
    assert found.whole.mean == pytest.approx(levels[:, -1], abs=0.07)
    assert np.median(found.to_come) == pytest.approx(own**2 * ahead + passing**2 / 7, rel=0.4)
    assert found.shared.variance == pytest.approx([shared**2 * ahead], abs=0.003)


def test_a_shared_trend_is_mostly_carried_on():
    noise = np.random.default_rng(0).normal(0, 0.1, (30, 28))
    found = look_ahead(*panel(0.04 * np.arange(28) + noise), Start(0.0, np.ones(30), 0.1), 7, 1)
    assert 0.04 * 29 < found.whole.mean.mean() < 0.04 * 31  # the week's mean is that of day 31


def test_shared_jumps_amid_each_ads_own_noise_leave_room_for_the_next():
    jumps = np.repeat([0, 0.3, 0, -0.3, 0, 0.3], 7)
    rows, seen = panel(jumps + np.random.default_rng(0).normal(0, 0.15, (30, 42)))
    found = look_ahead(rows, seen, Start(0.0, np.ones(30), 0.1), 7, 1)
    assert found.shared.variance == pytest.approx([0.3**2], rel=0.3)


def test_weekly_jumps_are_found_and_weigh_most_just_before_the_next():
    steps = np.random.default_rng(0).normal(0, 0.3, (20, 28)) * (np.arange(28) % 7 == 3)
    clock = likeliest_clock(*panel(steps.cumsum(axis=1)))
    assert clock == WeeklyClock(3)
    daily_drift = np.minimum.outer(*[np.arange(1, 8)] * 2).mean()
    assert clock.stretch(2, 7) == pytest.approx(7 / daily_drift, rel=0.01)
    assert clock.stretch(3, 7) == pytest.approx(7 / 49 / daily_drift, abs=0.01)


def test_a_fall_may_go_on_for_the_mean_of_the_days_to_come():
    still = Outlook(Belief.certain(np.zeros(1)), Belief.certain(np.zeros(1)))
    assert still.falling(np.array([0.02]), 7).own.variance == pytest.approx((0.02 * 4) ** 2)


def test_in_a_total_doubt_about_the_variances_averages_out():
    own = Belief(np.zeros(25), np.full(25, 0.04), np.ones(25))
    found = for_total(Outlook(own, Belief.certain(np.zeros(1))), np.full(25, 3)).own
    assert found.doubt == pytest.approx(1 / 5)
    assert found.mean_variance == pytest.approx(0.04 * np.exp(0.5), rel=0.001)


def test_beliefs_add_and_read_as_rates():
    first, second = (Belief(*np.array([one]).T) for one in ([-3, 0.03, 0], [-1, 0.01, 0]))
    assert np.ravel(first.plus(second)) == pytest.approx([-4, 0.04, 0], abs=1e-6)
    mean, variance = first.plus(second).as_rates().moments()
    assert [*mean, *variance / mean**2] == pytest.approx([special.expit(-4), 0.04], rel=0.05)


def test_the_scatter_of_single_prices_shows_in_small_days():
    rng = np.random.default_rng(0)
    units = rng.choice([2, 200], (40, 30))
    rows, seen = panel(rng.normal(0, np.sqrt(0.2 / units + 0.001)))
    assert 0.1 < price_scatter(rows, seen.values, units.T.ravel()) < 0.4


def test_the_oldest_periods_are_taken_together():
    days = 7 * np.arange(125)
    rows, sums, period = in_periods(0 * days, days, np.ones((1, 125)), 1)
    assert (period, sums[0, :2].tolist(), rows.times[:2].tolist()) == (7, [6, 1], [2.5, 6])


def test_two_days_show_no_change_however_unlike():
    rows = daily(np.array([[100, 100, 100, 100], [1, 1, 900, 100]]), [[1e4] * 4, [0, 0, 1e4, 1e4]])
    rows = rows._replace(age=rows.age * 7)
    assert present(rows, trials=True).changed.tolist() == [False, False]


def test_an_odd_ads_one_prior_shrinks_it_as_far_as_its_two_do():
    tails, shown = Tails(1, 49, np.array([0, 0.3, 1])), np.full(3, 500.0)
    means, _ = tails.given(Mixture.single(20, 980), shown / 10, shown).moments()
    sizes = tails.prior_sizes(1000, shown)
    assert (0.02 * sizes + 50) / (sizes + 500) == pytest.approx(means)
