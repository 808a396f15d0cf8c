from math import inf, isnan

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from clicklift.render.charts import Axis
from clicklift.render.ruler import fit
from clicklift.render.scenes import stage
from clicklift.render.units import Unit
from tests.render.samples import contrasts, days, sample

SIZES = st.floats(-12, 13).map(lambda power: 10**power)
UNITS = [Unit.RATE, Unit.EFFECT, Unit.LIFT, Unit.COUNT, Unit.MONEY, Unit.RATIO]


@settings(max_examples=300)
@given(st.lists(SIZES, min_size=1, max_size=3), st.sampled_from(UNITS), st.booleans())
@example([1.0, 1 + 2e-14], Unit.RATE, True)
def test_an_axis_holds_its_values_under_distinct_ticks(values, unit, log):
    ruler = fit(Axis("x", unit, log), [*values, inf])
    assert all(map(ruler.holds, values))
    assert 1 <= len({tick.label for tick in ruler.ticks}) == len(ruler.ticks) <= 8


@pytest.mark.parametrize(
    ("unit", "ends", "title", "labels"),
    [
        (Unit.LIFT, [-0.04, 0.16], "x", "0% +5% +10% +15%"),
        (Unit.RATE, [0, 9e-5], "x, per 100,000", "0 2 4 6 8"),
        (Unit.COUNT, [0, 2], "x", "0 1 2"),
        (Unit.MONEY, [-40_000, 45_000], "x", "−40k −20k 0 20k 40k"),
    ],
)
def test_ticks_are_round_and_in_the_unit(unit, ends, title, labels):
    ruler = fit(Axis("x", unit), ends)
    assert (ruler.title, " ".join(tick.label for tick in ruler.ticks)) == (title, labels)


def test_an_end_that_is_cut_off_gets_an_arrow_and_keeps_its_figure():
    naive, wide, _, open_above, past_the_end, withheld = stage(contrasts()).bars
    assert (naive.low, naive.mark, naive.high) == (2.6e-4, 7.3e-4, 1.2e-3)
    assert (wide.runs_lower, wide.runs_higher, str(wide.wording)) == (True, False, "-9,900 to +140")
    assert open_above.runs_higher
    assert past_the_end.runs_higher
    assert isnan(past_the_end.mark)
    assert isnan(withheld.low)


def test_the_first_days_do_not_flatten_the_rest():
    scene = stage(days())
    assert 0.15 < scene.y.high < 1
    assert [tick.label for tick in scene.x.ticks][:2] == ["1 Mar", "8 Mar"]


def test_a_chart_says_when_it_is_cut():
    ranking = sample([str(number) for number in range(40)]).document().charts()[3]
    assert stage(ranking).description.endswith("The first 30 of 40 are drawn.")
