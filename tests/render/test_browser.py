"""Open each kind of report in Chromium, on a phone, on a desktop and in print."""

import csv
import shutil

import pytest

import clicklift as cl
from tests.render.samples import AWKWARD_NAMES, CHECKS, sample

pytestmark = pytest.mark.browser

COMMANDS = {
    "campaign": "analyze --example campaign-2 --assume no-harm --spend 40000 --value 120",
    "failed check": "analyze --example campaign-1 --treatment-share 0.9",
    "no conversions": "analyze --control 0/100 --treatment 0/1000 --clickers 0/5",
    "none in control": "analyze --control 0/1000 --treatment 10/1000 --clickers 3/20 --spend 50",
    "500 segments": "analyze segments/counts.csv --by audience --spend 5000",
    "logs": "analyze --impressions logs/impressions.csv --clicks logs/clicks.csv "
    "--conversions logs/conversions.csv --sequential",
    "one ad": "ctr 4/5",
    "awkward ads": "ctr awkward.csv",
    "forecast": "forecast ads/report.csv --next-impressions 50000 --days 7 --budget 9000",
    "plan": "plan --conversion-rate 1e-6 --lift 0.01 --daily-users 1000000 --cpm 2",
    "simulate": "simulate --segments 3",
    "assign": "assign awkward.csv --salt s --user-id Clicks --enrolled-share 0.5",
    "validate": "validate --experiments 10",
    "calibrate": "calibrate --experiments 20",
}
VIEWS = [("screen", 390), ("screen", 700), ("screen", 1280), ("print", 690)]
FAULTS = """() => {
  const faults = [];
  const page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push("the page scrolls sideways");
  for (const element of document.querySelectorAll(".cl-figure b")) {
    if (/^[^ ]+$/.test(element.textContent) && element.getClientRects().length > 1)
      faults.push(`${element.textContent} is broken in two`);
  }
  for (const axis of document.querySelectorAll(".cl-x")) {
    const boxes = [...axis.children].map(tick => tick.getBoundingClientRect());
    if (boxes.some((box, at) => at && box.left < boxes[at - 1].right))
      faults.push(`ticks overlap: ${axis.innerText}`);
  }
  for (const element of document.querySelectorAll("figure *")) {
    if (parseFloat(getComputedStyle(element).fontSize) < 11) faults.push("a chart's text is tiny");
  }
  const word = document.body.innerText.match(/\\b(nan|NaN|inf|Infinity|None)\\b/);
  return word ? [...faults, `the page says ${word[0]}`] : faults;
}"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    cl.simulate("counts", output=folder / "segments", segments=500, users=5_000_000, value=80)
    cl.simulate("logs", output=folder / "logs", users=20_000)
    cl.simulate("report", output=folder / "ads")
    with (folder / "awkward.csv").open("w", encoding="utf-8", newline="") as file:
        ads = [(name, 10 + at, 1000) for at, name in enumerate(AWKWARD_NAMES)]
        csv.writer(file).writerows([("Ad name", "Clicks", "Impressions"), *ads])
    return folder


def assert_sound(browser, path):
    assert path.stat().st_size < 1_000_000
    page, events = browser.new_page(), []
    for kind in ("request", "console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(getattr(event, "url", event)))
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    for media, width in VIEWS:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(FAULTS) == [], (media, width)
    assert events == [path.as_uri()]
    assert page.locator("script").count() == 0
    assert page.get_by_role("img", name=".").count() == page.locator("figure").count()
    page.close()


@pytest.mark.parametrize("kind", COMMANDS)
def test_each_report_is_sound(kind, browser, inputs, command, tmp_path, monkeypatch):
    monkeypatch.chdir(inputs)
    finished = command(*COMMANDS[kind].split(), "-o", tmp_path / "report.html")
    assert finished.status == (kind == "failed check"), finished.err
    assert_sound(browser, tmp_path / "report.html")


def test_every_kind_of_mark_is_sound(browser, tmp_path):
    sample(AWKWARD_NAMES, CHECKS).save(tmp_path / "report.html")
    assert_sound(browser, tmp_path / "report.html")


def test_a_table_stays_a_table_on_a_phone_if_it_fits(browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.set_content(cl.calibrate(experiments=10).to_html())
    overview, *worlds = page.locator("thead").all()
    assert not overview.is_visible()
    assert any(world.is_visible() for world in worlds)


def test_a_mark_lies_at_its_value_on_the_axis(browser):
    page = browser.new_page()
    page.set_content(sample().to_html())
    chart = page.locator("figure").first
    ticks = (chart.locator(".cl-x").get_by_text(text, exact=True) for text in ("0", "+100"))
    zero, hundred = (box["x"] + box["width"] / 2 for box in (tick.bounding_box() for tick in ticks))
    dot = chart.locator(".cl-shape").first.bounding_box()
    assert (dot["x"] + dot["width"] / 2 - zero) / (hundred - zero) == pytest.approx(0.73, abs=0.01)


def test_a_notebook_keeps_its_own_styles(browser):
    notebook = "<div id='own'><h1>a</h1><p><b>b</b></p><table><tr><td>c</table><svg></svg></div>"
    styles = """[document.body, ...document.querySelectorAll('#own *')].map(element => {
      const style = getComputedStyle(element);
      return [style.font, style.color, style.margin, style.boxSizing, style.overflow];
    })"""
    page = browser.new_page()
    page.set_content(notebook)
    before = page.evaluate(styles)
    page.set_content(notebook + sample()._repr_html_())
    assert page.evaluate(styles) == before
    selectors = """[...document.styleSheets[0].cssRules]
      .flatMap(rule => rule.selectorText ? [rule] : [...rule.cssRules])
      .map(rule => rule.selectorText)"""
    assert all(selector.startswith(".clicklift") for selector in page.evaluate(selectors))
