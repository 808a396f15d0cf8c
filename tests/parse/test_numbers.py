import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clicklift import InputError
from clicklift.parse.numbers import number_text, read_numbers


def read(*cells, mark=None):
    return read_numbers(cells, place=lambda row: f"line {row + 2}", mark=mark).tolist()


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("7,571,274", 7_571_274),
        ("7.571.274", 7_571_274),
        ("2,87", 2.87),
        ("0.125", 0.125),
        ("1234,567", 1234.567),
        ("R$ 1.020,75", 1020.75),
        ("Rs.201.68", 201.68),
        ("ARS 441332.83", 441332.83),
        ("1\u202f204,50\u00a0€", 1204.5),
        ("CHF 1’204.50", 1204.5),
        ("₹1,23,456.50", 123456.5),
        ("12,50 kr.", 12.5),
        ("-$5.25", -5.25),
        ("(5.25)", -5.25),
        ("1.2E+07", 1.2e7),
        ("1.234E+07", 1.234e7),
        ('="120"', 120),
        ("１２０", 120),
    ],
)
def test_spellings(cell, value):
    assert read(cell) == [value]


@pytest.mark.parametrize("cell", ["", " --", "-", "n/a"])
def test_a_blank_is_not_a_number(cell):
    assert math.isnan(read("1.5", cell)[1])


@pytest.mark.parametrize(
    "cell",
    ["1.2K", "3 M", "5 MIO", "< 10", "12%", "1,23,4", "1.2.3", "inf", "1_000", "--5", "1\n2", "."],
)
def test_what_is_no_number_is_refused_with_its_place(cell):
    with pytest.raises(InputError, match=r"line 3 is .* Give a number"):
        read("1.5", cell)


def test_one_cell_settles_the_others():
    assert read("1.234", "2,87") == [1234, 2.87]
    assert read("1.234", "2.87") == [1.234, 2.87]
    assert read("1.234", "5", mark=",") == [1234, 5]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [(("5", "1.234"), "ambiguous"), (("2.5", "2,5"), "one way"), (("$2.50", "€3.10"), "currency")],
)
def test_nothing_is_guessed(cells, cause):
    with pytest.raises(InputError, match=cause):
        read(*cells)


@given(st.floats(0, 1e14))
def test_a_typed_number_reads_back_with_no_other_evidence(value):
    assert read(number_text(round(value, 3))) == [round(value, 3)]


@given(st.integers(0, 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_money_reads_back_in_any_format(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert read(text) == [cents / 100]


@pytest.mark.parametrize("cell", ["5 k€", "1,2 M€", "5 Mio €", "K$5", "5 $M", "$5%", "120¹", "10⁶"])
def test_a_scale_or_a_footnote_is_never_dropped(cell):
    with pytest.raises(InputError, match="Give a number"):
        read_numbers([cell], place=str)
