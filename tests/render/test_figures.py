from dataclasses import replace
from xml.etree import ElementTree

import matplotlib as mpl
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter

from clicklift.errors import InputError
from tests.render.samples import AWKWARD_NAMES, CHECKS, sample


@pytest.fixture(autouse=True)
def no_windows():
    mpl.use("agg")
    yield
    pyplot.close("all")


def test_plot_gives_every_chart_or_the_one_named():
    result = sample()
    assert len(result.plot().axes) == len(result.chart_names) == 5
    assert result.plot("ratio").get_xscale() == "log"


def test_plot_draws_the_true_numbers_in_the_axes_given():
    ax = Figure().add_subplot()
    assert sample().plot(ax=ax) is ax
    assert list(ax.lines[0].get_xdata()) == [2.6e-4, 1.2e-3]
    assert pyplot.get_fignums() == []


def test_axes_may_come_first_or_several_at_once():
    first, *others = Figure().subplots(3)
    assert sample().plot(first) is first
    assert sample().plot(ax=others) is others
    assert first.get_title("left") == others[0].get_title("left") != ""
    assert others[1].get_xscale() == "log"


def test_an_unknown_chart_lists_the_known_ones():
    with pytest.raises(InputError, match=r"Did you mean 'ratio'.*contrasts, ratio"):
        sample().plot("ratios")


def test_an_image_keeps_names_as_text_and_matplotlib_as_it_was(tmp_path):
    before = dict(mpl.rcParams)
    sample(AWKWARD_NAMES[2:], CHECKS).save(tmp_path / "charts.svg")
    texts = [
        text.strip() for text in ElementTree.parse(tmp_path / "charts.svg").getroot().itertext()
    ]
    assert texts.count(r"$5 off, $\frac{") == 2  # beside its interval, and in a legend
    assert texts.count("_private www.example.com") == 2
    assert "Failed check: The split is 49%, not the planned 90%." in texts
    assert "The effect is zero at 10×." in texts
    assert dict(mpl.rcParams) == before


def test_a_png_has_its_text_where_matplotlib_would_draw_it(tmp_path, monkeypatch):
    def ink():
        with mpl.rc_context({"savefig.bbox": "tight"}):
            sample().save(tmp_path / "charts.png")
        return gaussian_filter(1 - pyplot.imread(tmp_path / "charts.png")[:600, :, 0], 3)

    ours = ink()
    monkeypatch.setattr("clicklift.render.figures.PngCanvas", FigureCanvasAgg)
    assert abs(ours - ink()).sum() < 0.1 * ours.sum()


def test_a_result_with_no_chart_leaves_an_earlier_image_whole(tmp_path):
    result, path = sample(), tmp_path / "charts.png"
    path.write_text("earlier")
    with pytest.raises(InputError, match="no chart"):
        replace(result, shown=replace(result.shown, sections=[])).save(path)
    assert path.read_text() == "earlier"
