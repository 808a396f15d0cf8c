"""The SQL that is chosen from a column's first rows never reads a later row in another way."""

import datetime as dt
import random
from contextlib import suppress

import pytest

from clicklift import InputError
from clicklift.engines.connect import connect
from clicklift.parse.dates import parse_time
from clicklift.parse.numbers import read_numbers
from clicklift.sources.amounts import amount
from clicklift.sources.instants import Clock, instants, plausible
from clicklift.sources.opening import open_table

CLOCK = Clock("America/New_York", "dmy")


@pytest.fixture(scope="module")
def engine():
    with connect() as opened:
        yield opened


def slips(texts, chance):
    """Add, change or drop one character."""
    for text in texts * 40:
        at = chance.randrange(len(text))
        added = chance.choice([*"0123456789-+/.:, TZ", ""])
        yield text[:at] + added + text[at + chance.randrange(2) :]


def assert_alike(engine, first_rows, choose, read):
    table = open_table(engine, {"v": first_rows}, any)
    sql = choose(table, table.columns[0])
    table = open_table(engine, {"v": [*first_rows, *slips(first_rows, random.Random(0))]}, any)
    query = f"SELECT {table.columns[0].sql}, {sql} AS x FROM {table.sql} WHERE x IS NOT NULL"
    found = dict(engine.rows(query))
    assert [found[text] for text in first_rows] == list(map(read, first_rows))
    for text, value in found.items():
        with suppress(InputError):  # an engine may also take 21:2:26
            assert value == read(text), text


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%f-00:30", "%Y%m%d%H", "%Y%m%dT%H%M%SZ"),
        *("%d/%m/%y %I:%M %p", "%a %b %d %Y %H:%M:%S GMT+0530 (India)", "%d.%m.%Y %H:%M EST"),
    ],
)
def test_times(engine, form):
    def choose(table, column):
        micros = instants(table, column, CLOCK).sql
        return f"CASE WHEN {plausible(f'({micros})')} THEN {micros} END"

    times = (2026, 3, 8, 2, 30), (2026, 11, 1, 1, 30), (2026, 12, 31, 12, 0, 59), (2026, 5, 1)
    texts = [dt.datetime(*time).strftime(form) for time in times]
    assert_alike(engine, texts, choose, lambda text: parse_time(text, "x", *CLOCK))


@pytest.mark.parametrize(
    "texts",
    [["7,604", "1,692"], ["1.234,50 €", "-7,25 €"], ["($1,204.50)"], ["1e3", "2.50"]],
)
def test_amounts(engine, texts):
    def read(text):
        return read_numbers([*texts, text], place=str, mark=".")[-1]

    assert_alike(engine, texts, lambda table, column: amount(table, column).value, read)
