"""The displays show the result's own figures, and only the notes that apply."""

import html
import math
import re
from dataclasses import replace
from operator import attrgetter

import numpy as np
import pytest

import clicklift as cl
from clicklift.data.checks import Check
from tests.lift.builders import counts, group, table

NOT_IN_JSON = "segments.users", "treatment_rate", "control_rate"
GAIN = counts((1000, 10**5), (2400, 2 * 10**5), (100, 2000))
UNCLEAR = counts((1000, 10**5), (1020, 10**5), (30, 2000))
NO_CLICKER_CONVERTED = counts((1000, 10**5), (1200, 10**5), (0, 20))


def text(data, **options):
    return html.unescape(cl.analyze(data, **options).to_markdown())


@pytest.fixture(scope="module")
def everything():
    """Two days, segments and treatment arms, with clicks, exposure and orders."""
    data = table(
        *(
            group(arm, x * size, n * size, clicked=click, exposed=seen, place=place, entry_day=day)
            for day in ("2026-03-02", "2026-03-03")
            for place, size, clicks in (("north", 1, 3), ("south", 2, 1))
            for arm, click, seen, x, n in (
                ("control", 0, 0, 300, 30_000),
                *((arm, 0, 0, 100, 10_000) for arm in "ab"),
                *((arm, 1, 1, 20 * clicks, 500 * clicks) for arm in "ab"),
                ("a", 0, 1, 130, 10_000 - 500 * clicks),
                ("b", 0, 1, 100, 10_000 - 500 * clicks),
            )
        )
    )
    converters = data.users * data.converted
    return data.assign(
        orders=2 * converters,
        orders_squared=5 * converters,
        revenue=30 * converters,
        revenue_squared=1000 * converters,
    )


@pytest.fixture(scope="module")
def result(everything):
    options = {"spend": 4000, "margin": 0.4, "baseline_ratio": 2}
    return cl.analyze(everything, control_arm="control", by="place", **options)


def test_each_line_of_the_table_is_the_figure_that_its_key_names(result):
    lines = result.to_pandas()
    for line in lines.itertuples():
        owner, key = result, line.key
        if key.startswith(("checks.", "model.other_priors.")) or key in NOT_IN_JSON:
            continue
        if line.unit == "text" or key.startswith("chosen segments"):
            continue
        if line.item:
            items, key = key.split(".", 1)
            (owner,) = (one for one in getattr(result, items) if one.name == line.item)
        shown = [x for x in (line.value, line.low, line.high) if not math.isnan(x)]
        figure = [x for x in np.ravel(attrgetter(key)(owner)) if not math.isnan(x)]
        assert shown == (figure[:1] if key == "model.baseline_ratio" else figure), line.key
    parts = {key.split(".")[0] for key in lines.key}
    assert parts >= {"money", "arms", "exposed", "model", "naive", "segments", "targeting"}
    assert parts >= {"incremental_orders", "clickers", "non_clickers", "click_rate"}
    assert lines[lines.key == "segments.users"].value.tolist() == [140_000, 280_000]


def test_the_notes_beside_the_figures(result):
    lines = result.to_pandas()
    notes = dict(zip(lines.key, lines.note, strict=True))
    assert notes["counts.control_converters"] == "of 180,000 users"
    assert notes["counts.treatment_converters"] == "of 240,000 users"
    assert notes["click_rate"] == "10,000 clickers, of whom 400 converted"
    assert notes["exposed.share"] == "120,000 users"
    assert notes["money.profit"] == "after spending 4,000"
    claimed = lines[lines.key.str.startswith("money.click_attribution")]
    assert claimed.value.tolist() == pytest.approx([12_000, 3, 800, 10])
    assert notes["model.baseline_ratio"].startswith("as stated; break-even is")
    assert notes["model.clickers.attribution"] == "of treated converters"
    assert notes["model.clickers.share"] == "of the extra converters"


def test_the_page_puts_its_charts_into_words(result):
    page = html.unescape(result.to_html())
    for words in (
        f"The lift is {result.campaign.lift.median:+.1%}",
        "It needs 10,000 to cover its spend, at your margin.",
        "Counting clicks would claim 12,000.",
        "with luck allowed for, beside the lift as observed.",
        "on each day up to 2026-03-03",
        "At the stated baseline ratio",
        "At the stated ratio",
        "The arms are compared within entry days",
        "they count on the day of entry",
        "The segments that click most are: north.",
        f"keeps {result.targeting.share_kept.median:.1%} of the gain",
        "A gain is clear in 2 of 2 segments",
    ):
        assert words in page


@pytest.mark.parametrize(
    ("words", "said", "unsaid"),
    [
        ("has no upper limit", (UNCLEAR, {"spend": 9}), (GAIN, {"spend": 9})),
        ("is no cost per extra", (counts((9, 99), (5, 99)), {"spend": 9}), (UNCLEAR, {"spend": 9})),
        ("No revenue was read", (GAIN, {"spend": 9}), (GAIN, {"value": 9})),
        (
            "Profit needs the campaign's cost",
            (GAIN, {"value": 9}),
            (GAIN, {"value": 9, "spend": 9}),
        ),
        ("stay valid however often", (GAIN, {"sequential": True}), (GAIN, {})),
        ("was not stopped because", (GAIN, {}), (GAIN, {"sequential": True})),
        ("forces both effects above", (GAIN, {"assume": "no-harm"}), (GAIN, {"baseline_ratio": 2})),
        ("implied by the assumption", (GAIN, {"assume": "no-harm"}), (GAIN, {"baseline_ratio": 2})),
        ("who may be none", (UNCLEAR, {"baseline_ratio": 2}), (GAIN, {"baseline_ratio": 2})),
        (
            "No clicker converted",
            (NO_CLICKER_CONVERTED, {"baseline_ratio": 2}),
            (GAIN, {"baseline_ratio": 2}),
        ),
        ("Clickers less the control", (GAIN, {}), (NO_CLICKER_CONVERTED, {})),
        ("no treated user converted", (counts((9, 99), (0, 99)), {}), (GAIN, {})),
        ("one arm has no converters", (counts((0, 99), (9, 99)), {}), (GAIN, {})),
        ("the data contradict no-harm", (counts((90, 999), (9, 999), (1, 9)), {}), (GAIN, {})),
        (
            "however likely they were",
            (counts((10, 10**4), (500, 10**4), (490, 900)), {}),
            (GAIN, {}),
        ),
        ("Clickers' share, if no harm", (GAIN, {}), (cl.example("campaign-2"), {})),
    ],
)
def test_a_note_appears_only_where_it_applies(words, said, unsaid):
    assert words in text(said[0], **said[1])
    assert words not in text(unsaid[0], **unsaid[1])


def test_the_break_even_ratio_is_put_into_words():
    """Of the control's 1%, clickers would hold 0.05% and the rest 0.95%, over 99% of the users."""
    assert "less than about 5.2 times as likely" in text(GAIN)


def test_segments_are_listed_from_the_highest_lift(result):
    report = result.to_markdown()
    assert 0 < report.index("| north |") < report.index("| south |")


def test_a_ratio_is_named_in_its_check():
    assert "do not contradict the baseline ratio" in text(GAIN, baseline_ratio=2)


def test_a_break_even_ratio_with_no_upper_end_still_gives_its_estimate():
    result = cl.analyze(counts((30, 10**4), (60, 10**4), (24, 500)))
    ratio = result.clickers.break_even_ratio
    assert ratio.median < ratio.high == math.inf
    assert f"less than about {ratio.median:.0f} times" in result.to_markdown()


def for_the_lead(result):
    """The words that are not folded away, in the report and in the terminal."""
    page = result.to_html().partition("</style>\n<div")[2].partition("For the analyst")[0]
    return html.unescape(re.sub("<[^>]*>", " ", page)), str(result).partition("For the analyst")[0]


EVERY_PART = {
    "control_arm": "control",
    "by": "place",
    "spend": 4000,
    "margin": 0.4,
    "currency": "$",
}


@pytest.mark.parametrize(
    "options", [{"baseline_ratio": 2, "target": "north"}, {"sequential": True}, {"prior": "900,9"}]
)
def test_a_lead_meets_no_flag_and_no_statistics(everything, options):
    for words in for_the_lead(cl.analyze(everything, **EVERY_PART, **options)):
        assert not re.search(r"--\w|Beta|prior|interval|[iI]ncremental|\bp [=<]", words)
        in_order = [
            "2026-03-02",
            "$",
            "Extra converters",
            "in the control group",
            "through clicks",
            "Did it pay",
        ]
        places = [words.index(part, words.index(in_order[0])) for part in in_order]
        assert places == sorted(places)


@pytest.mark.parametrize(
    "options", [{"baseline_ratio": 2, "target": "north"}, {"sequential": True}]
)
def test_a_failed_test_claims_nothing_in_any_display(everything, options, tmp_path):
    sound = cl.analyze(everything, **EVERY_PART, **options)
    failed = cl.analyze(everything, **EVERY_PART, **options, treatment_share=0.9)
    assert len(sound.document().sections) > 12
    assert set(failed.to_pandas().key.str.split(".").str[0]) <= {
        "checks",
        "decision",
        "counts",
        "audit",
    }
    assert failed.chart_names == ["users"]
    failed.save(tmp_path / "charts.svg")
    picture = " ".join(re.findall(r">([^<]+)</text>", (tmp_path / "charts.svg").read_text("utf-8")))
    page = re.sub("<[^>]*>", " ", failed.to_html().partition("</style>\n<div")[2])
    for words in str(failed), failed.to_markdown(), failed.to_csv(), page, picture:
        assert "planned 90%" in words
        claims = r"(?<!click)lift|profit|extra|\bgain|likely|chance|\$|\bkeep|\bstop"
        assert not re.search(claims, words, re.IGNORECASE)


@pytest.mark.parametrize(
    ("treated", "clickers", "answer"),
    [
        (1500, (20, 900), "Most of the gain came from people who never clicked: .* at most 20 of"),
        (1200, (90, 900), "Probably most of the gain came from people who never clicked"),
        (1200, (150, 900), "anything from none to 150 of the roughly 200 extra"),
        (1200, (400, 900), "anything from none to all of the roughly 200 extra"),
        (5000, (4000, 9000), "Most of the gain came from people who clicked: at least 2,9"),
        (1050, (8, 900), "If the campaign did add about 50 converters, most .* at most 8"),
        (1000, (8, 900), "no clear gain to split, .* at most 8 extra"),
        (800, (8, 900), "no gain to credit to clicks"),
        (1200, (0, 900), "No one who clicked converted"),
        (1200, (0, 0), "No one clicked"),
    ],
)
def test_the_clicker_question_gets_one_sentence(treated, clickers, answer):
    first = cl.analyze(counts((1000, 10**5), (treated, 10**5), clickers)).document().sections[0]
    assert re.search(answer, first.lead)
    assert first.lead.count(". ") == 0


@pytest.mark.parametrize(
    ("data", "rough"), [(cl.example("campaign-2"), False), (counts((4, 900), (30, 900)), True)]
)
def test_only_a_warning_that_bears_on_the_decision_comes_first(data, rough):
    result = cl.analyze(data)
    assert "Few converters to compare" in str(result)
    assert all(("Warning" in words) is rough for words in for_the_lead(result))


def test_a_warning_with_no_plain_words_is_still_pointed_to():
    result = replace(cl.analyze(GAIN), checks=(Check("odd_rows", "warn", "Give --rows."),))
    assert all("a flaw (odd rows)" in words for words in for_the_lead(result))


def test_the_lift_has_one_interval(result):
    """Neither the daily band nor a segment's raw lift is written out as a second one."""
    page = html.unescape(result.to_html()).replace("−", "-")
    for lift in result.campaign.lift, *(one.raw.lift for one in result.segments):
        assert len(set(re.findall(rf"\{lift.median:+.1%}\W*(\S+ to \S+%)", page))) <= 1


def test_a_stop_is_not_called_inconclusive():
    result = cl.analyze(cl.example("campaign-2"), spend=40_000, value=80)
    assert (result.decision.action, result.verdict[:12]) == ("stop", "Inconclusive")
    assert str(result).startswith("Stop. ")
    for words in str(result), result.to_markdown(), result.to_html(), result.to_csv():
        assert "inconclusive" not in words.lower()
