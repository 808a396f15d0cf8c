"""A review's charts."""

from collections.abc import Sequence

from clicklift.data.estimates import Estimate
from clicklift.history.describe.words import CLAIMANTS
from clicklift.history.figures import Claims, Figures, Group, ReviewedTest
from clicklift.render.charts import Axis, Chart, Guide, Interval, IntervalChart
from clicklift.render.units import Unit, show

_TESTS_DRAWN, _CLAIMS_DRAWN = 60, 15
_LIFT = Axis("Lift", Unit.LIFT)
_NO_EFFECT = Guide(0, "No effect")


def _spread_over(ranked: Sequence[ReviewedTest], most: int) -> tuple[Sequence[ReviewedTest], str]:
    """Pick evenly from first to last, since the extremes alone would hide what is usual."""
    if len(ranked) <= most:
        return ranked, ""
    picked = [ranked[round(step * (len(ranked) - 1) / (most - 1))] for step in range(most)]
    return picked, f" These are {most} of the {len(ranked):,}, spaced evenly from first to last."


def forest(review: Figures, ranked: Sequence[ReviewedTest]) -> Chart:
    tests, which = _spread_over(ranked, _TESTS_DRAWN)
    return IntervalChart(
        name="forest",
        title="Lift by test",
        description=f"Each test's shrunk lift, beside the raw one that it showed alone.{which}",
        axis=_LIFT,
        intervals=[
            *(
                Interval(test.name, test.lift, beside=test.raw_lift.median)
                for test in tests
                if test.lift and test.raw_lift
            ),
            Interval("Typical lift", review.typical_lift, "context"),
            Interval("The next test", review.next_test, "context"),
        ],
        guides=[_NO_EFFECT],
        beside_label="Raw lift",
        most=len(tests) + 2,
    )


def groups(review: Figures, ranked: Sequence[Group]) -> Chart:
    return IntervalChart(
        name="groups",
        title=f"Typical lift by {review.by}",
        description="Each group's lift for a campaign of its usual size.",
        axis=_LIFT,
        intervals=[Interval(group.name, group.typical_lift) for group in ranked],
        guides=[_NO_EFFECT],
    )


def factors(key: str, claims: Claims) -> Chart:
    who = CLAIMANTS[claims.claimed_by]
    return IntervalChart(
        name=f"{key}_factor",
        title=f"Converters caused for each one that {who} claimed",
        description=(
            f"The factor was {show(claims.factor, Unit.RATIO)} in these tests together, and is "
            f"{show(claims.new_campaign_factor, Unit.RATIO)} for one new campaign."
        ),
        axis=Axis("Incrementality factor", Unit.RATIO),
        intervals=[
            Interval("These tests together", claims.factor),
            Interval("One new campaign", claims.new_campaign_factor),
        ],
        guides=[_NO_EFFECT, Guide(1, "As claimed")],
    )


def caused(review: Figures, key: str, claims: Claims) -> Chart:
    """Shares put tests of any size on one axis. They are raw, so that no model shapes them."""
    column = "clicker_converters" if claims.claimed_by == "clicks" else "attributed"
    intervals = [
        Interval(
            test.name,
            Estimate(*(1 - 1 / max(1 + lift, 1e-9) for lift in test.raw_lift)),
            beside=claim / test.treatment_converters,
        )
        for test in sorted(review.tests, key=lambda test: -(test.treatment_converters or 0))
        if test.raw_lift
        and test.treatment_converters
        and (claim := getattr(test, column)) is not None
    ]
    ranked = sorted(intervals[:_CLAIMS_DRAWN], key=lambda one: -(one.beside or 0))
    which = f" These are the {len(ranked)} largest tests." if len(ranked) < len(intervals) else ""
    who = CLAIMANTS[claims.claimed_by]
    return IntervalChart(
        name=f"{key}_caused",
        title=f"Caused, against what {who} claimed",
        description=(
            "The share of each test's converters that its ads caused, from the largest claim "
            f"down.{which}"
        ),
        axis=Axis("Share of the treated converters", Unit.SHARE),
        intervals=ranked,
        guides=[_NO_EFFECT],
        beside_label=f"Claimed by {who}",
    )
