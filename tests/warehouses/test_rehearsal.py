from functools import partial

import pytest

import clicklift as cl
from clicklift.engines.warehouses import spellings
from clicklift.geo.reading import read_cells
from clicklift.reduce.rehearsal import rehearse_logs, rehearse_regions, rehearse_users
from clicklift.reduce.warehouses import started
from tests.warehouses.servers import Recorder

pytestmark = pytest.mark.warehouse


def rehearse_all(**options):
    readers = {rehearse_users: cl.read_users, rehearse_logs: cl.read_events}
    for rehearse, read in (readers | {rehearse_regions: read_cells}).items():
        with started(options, [], partial(rehearse, read)):
            pass


def test_each_warehouse_gives_the_known_answers(warehouse):
    recorder = Recorder(warehouse.connection)
    rehearse_all(database=recorder, dialect=warehouse.dialect)
    assert {12.5, 15.5} & set(recorder.returned)


@pytest.mark.parametrize(
    ("template", "wrong"),
    [
        ("read_text", "lower({0})"),
        ("to_local", "{0}"),
        ("micros_local_time", "CAST(extract(epoch FROM {0}) AS BIGINT) * 1000000"),
        ("quotient", "no_such_function({0})"),
    ],
)
def test_a_warehouse_that_differs_is_refused_before_a_table_is_read(
    postgres, monkeypatch, template, wrong
):
    monkeypatch.setitem(spellings.POSTGRES.templates, template, wrong)
    recorder = Recorder(postgres.connection)
    with pytest.raises(cl.ClickliftError, match="a few rows whose answer is known"):
        cl.read_events(impressions="big", conversions="big", database=recorder, dialect="postgres")
    assert not any('"big"' in sql for sql in recorder.asked)


def test_the_clickhouse_account_can_change_no_setting(clickhouse):
    with pytest.raises(Exception, match="readonly mode"):
        clickhouse.connection.cursor().execute("SELECT 1 SETTINGS join_use_nulls = 1")
