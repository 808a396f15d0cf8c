import pytest

from clicklift import InputError
from clicklift.parse.layout import MAX_LINE, find_encoding, find_layout


def has_arm(cells):
    return "arm" in cells


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "ad;cost\nKännchen;4 €\n",
        "ad\nÜ\n",
        "AdTitle,Impressions,Clicks,Cost in €\nKettle,100,7,2.50\n",
        "url\né?charset=windows-1252\n",
        "ad,b\nSão João – “x”,1",
        "España,1\n" * 50,
        "Ärger,1\nÖl,2\n",
    ],
)
def test_usual_encodings_give_the_same_text(text, encoding):
    data = text.encode(encoding)
    assert data.decode(find_encoding(data, "a.csv")).removeprefix("\ufeff") == text


@pytest.mark.parametrize(
    ("text", "encoding"), [("キャンペーン名,表示回数\n", "cp932"), ("ad\nCrème\n", "mac_roman")]
)
def test_bytes_that_fit_no_usual_encoding_are_refused(text, encoding):
    with pytest.raises(InputError, match="Save it as CSV UTF-8"):
        find_encoding(text.encode(encoding), "a.csv")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
def test_the_header_is_found_below_titles(delimiter, newline):
    lines = ['A 5" title, with commas; and more', "", f"id{delimiter} arm ", f"1{delimiter}a", ""]
    layout = find_layout(newline.join(lines), has_arm, "a.csv")
    assert layout == (delimiter, ["id", "arm"], 2, 1, newline)


def test_values_in_a_single_column_stay_whole():
    assert find_layout("arm\na|1\na,2\n", has_arm, "a.csv").delimiter == "\t"


def test_a_declared_separator_is_used():
    assert find_layout("sep=~\nid~arm\n1~a\n", has_arm, "a.csv")[:3] == ("~", ["id", "arm"], 1)


def test_with_no_known_header_the_table_is_still_told_from_its_title():
    layout = find_layout("Report, March\nx;y;z\n1,5;2,5;3\n4;5;6\n", has_arm, "a.csv")
    assert layout[:3] == (";", ["x", "y", "z"], 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ("sep=;\n \n", "empty"), ("x" * (MAX_LINE + 1), "line of over")],
    ids=["nothing", "blank", "long"],
)
def test_what_is_no_table_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        find_layout(text, has_arm, "a.csv")
