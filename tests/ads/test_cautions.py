import re
from pathlib import Path

import clicklift as cl
from clicklift.ads import cautions
from clicklift.data.checks import Check


def test_every_warning_has_words_for_a_lead_with_no_flags():
    source = "".join(
        path.read_text("utf-8") for path in Path(cautions.__file__).parent.rglob("*.py")
    )
    names = set(re.findall(r'Check\(\s*"(\w+)",\s*"(?:pass" if \w+ else ")?warn', source))
    assert len(names) > 12
    [said] = cautions.cautions([Check(name, "warn", "") for name in names - {"cautions"}])
    assert not re.search("has a flaw|--|prior|drift", said.message)


def test_the_first_screen_has_the_caution_and_the_checks_keep_the_fix():
    page = cl.forecast("2/10", next_impressions=100).to_html()
    top, checks = page.split("<summary>Checks")
    assert ("real results may well fall outside" in top, "--date" in top) == (True, False)
    assert "--date" in checks


def test_rows_that_were_counted_once_raise_no_caution():
    rows = {"Ad": ["A"] * 2, "Goal": ["Call", "Form"], "Impr.": [900] * 2, "Clicks": [40] * 2}
    document = cl.ctr(rows).document()
    assert (document.alerts, len(document.checks_that("warn"))) == ([], 1)
