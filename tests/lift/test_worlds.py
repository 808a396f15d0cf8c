"""Each claim, in the simulated world where it is most often false."""

import numpy as np
import pytest

from benchmarks import worlds
from benchmarks.worlds import shares

RAMP = np.repeat([0.1, 0.5], 4)


def slack(share, runs):
    """Two and a half standard errors."""
    return 2.5 * (share * (1 - share) / runs) ** 0.5


@pytest.mark.parametrize("logged", [True, False])
def test_a_short_window_is_not_charged_for_later_ads(logged):
    found = shares(worlds.short_window, 150, logged=logged)
    assert found["return on spend"] >= 0.9 - slack(0.9, 150)
    assert found["said not to pay"] == 0


@pytest.mark.parametrize(("lift", "size", "wins"), [(0, 1, 0.1), (-0.2, 3, 0.02)])
def test_gainers_do_not_make_a_winner_of_an_odd_segment(lift, size, wins):
    found = shares(worlds.odd_segment, 70, lift=lift, size=size)
    assert min(found["its lift"], found["its effect"]) >= 0.89 - slack(0.89, 70)
    assert found["it wins"] <= wins + slack(wins, 70)


def test_a_segment_that_truly_stands_out_still_wins():
    assert shares(worlds.odd_segment, 10, lift=2, others=0, size=5, count=20)["it wins"] == 1


@pytest.mark.parametrize(
    "world",
    [
        {},
        {"size": 10},
        {"lost": 0.2, "size": 0.05},
        {"lost": 0.1, "split": 0.9},
        {"split": RAMP},
        {"lost": 0.1, "split": 0.9, "arms": 2},
    ],
    ids=["half", "larger", "a fifth", "holdout", "ramp", "two arms"],
)
def test_lost_users_make_no_plain_claim(world):
    assert shares(worlds.lost_users, 100, **world)["plain gain"] <= 0.05 + slack(0.05, 100)


@pytest.mark.parametrize("split", [0.5, 0.85, 0.45, RAMP], ids=["half", "85%", "45%", "ramp"])
def test_a_sound_split_is_not_doubted(split):
    found = shares(worlds.steady, 80, split=split, lift=0.15)
    assert found["doubted split"] <= 0.025 + slack(0.025, 80)
    assert found["plain gain"] > 0.35


@pytest.mark.parametrize(("split", "size"), [(0.99, 0.2), (0.01, 0.017)])
def test_a_small_arm_with_few_converters_makes_no_more_false_gains(split, size):
    found = shares(worlds.steady, 300, split=split, size=size, lift=0)
    assert found["plain gain"] <= 0.05 + slack(0.05, 300)


def test_five_idle_arms_seldom_give_a_winner():
    assert shares(worlds.null_arms, 150)["some arm gains"] <= 0.04 + slack(0.04, 150)


def test_idle_segments_seldom_win_under_repeated_looks():
    found = shares(worlds.watched_segments, 25, looks=5)
    assert max(found.values()) <= 0.02 + slack(0.02, 25)


def test_a_rollout_neither_stretches_nor_drowns_an_early_gain():
    found = shares(worlds.rollout, 100, size=5)
    assert min(found["incremental converters"], found["the total"]) >= 0.9 - slack(0.9, 100)
    assert found["gain found"] >= 0.95


def test_a_ramp_to_a_holdout_of_a_tenth_still_speaks_for_everyone():
    users = worlds.dealt(np.random.default_rng(0), 1e5, np.repeat([0.1, 0.5, 0.9], 7))
    result = worlds.analyze(worlds.table(users * [[10], [15]] // 1000, users))
    assert result.scope is None
    assert result.campaign.incremental_converters.median == pytest.approx(5250, rel=0.01)


def test_daily_looks_hold_through_a_ramp_and_a_rollout():
    split = np.repeat([0.1, 0.5, 0.99], 7)
    assert shares(worlds.watched, 50, split=split)["the lift on every day"] >= 0.9


def test_revenue_with_a_few_huge_orders_is_covered():
    found = shares(worlds.orders, 200, whales=0.002, size=3)
    assert found["incremental revenue"] >= 0.9 - slack(0.9, 200)
    assert shares(worlds.orders, 100, sigma=0.7)["rests on one user"] <= 0.01


def test_a_small_test_claims_plainly_only_what_a_hinted_loss_cannot_explain():
    """The treated arm is short by 1.5 standard errors. At an even split, 283 is no clear gain."""
    for converters, plain in (283, False), (300, True):
        result = worlds.analyze(worlds.table([250, converters], [2500, 2395]))
        assert (result.campaign.direction, worlds.plain_gain(result)) == (1, plain)
