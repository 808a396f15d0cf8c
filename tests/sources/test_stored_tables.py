"""Tables as warehouses, lakes and jobs leave them. Both engines give the same answer."""

import datetime as dt
import gzip
import json
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import clicklift as cl
from clicklift.engines.connect import connect
from clicklift.sources.instants import Clock, instants
from clicklift.sources.opening import open_table

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CSV = b"arm,converted\ncontrol,0\ntest,1\n"
ORDERS = [
    {"id": "007", "shipping": {"amount": 5}, "ecommerce": {"transaction_id": "A", "at": {"n": 1}}},
    {"id": "7", "shipping": None, "ecommerce": {"transaction_id": "B", "at": {"n": 2}}},
]


@pytest.fixture(scope="module", params=["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def engine(request):
    with connect(request.param) as started:
        yield started


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def save(tmp_path):
    """Write bytes, or a dict of columns as Parquet."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            pq.write_table(pa.table(content), path)
        return name

    return write


def cells(engine, source, *names):
    table = open_table(engine, source, lambda row: True)
    columns = [table.require("--x", [name]) for name in names]
    texts = ", ".join(f"coalesce({c.text}, '') AS {c.sql}" for c in columns)
    return sorted(engine.rows(f"SELECT {texts} FROM {table.sql}"))


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.mark.parametrize("form", ["parquet", "jsonl", "gz", "array", "pandas", "polars", "dict"])
def test_nested_columns(engine, save, form):
    arrow = pa.Table.from_pylist(ORDERS)
    source = {
        "parquet": lambda: save("o.parquet", arrow),
        "jsonl": lambda: save("o.jsonl", lines(ORDERS)),
        "gz": lambda: save("o.json.gz", gzip.compress(lines(ORDERS))),
        "array": lambda: save("o.json", json.dumps(ORDERS, indent=2).encode()),
        "pandas": lambda: pd.DataFrame(ORDERS),
        "polars": lambda: pl.DataFrame(ORDERS),
        "dict": arrow.to_pydict,
    }[form]()
    found = cells(engine, source, "id", "transaction_id", "ecommerce.at.n", "shipping.amount")
    assert found == [("007", "A", "1", "5"), ("7", "B", "2", "")]
    assert open_table(engine, source, any).find("--revenue", ["amount"]) is None


def test_json_is_typed_by_no_sample(engine, save):
    late = {"id": 12345678901234567890123, "properties": {"revenue": 0.5, "Revenue ": None}}
    save("a/1.json", lines([{"id": 1, "properties": None}] * 30_000))
    save("a/2.json", lines([{"id": "01"}, late]))
    assert set(cells(engine, "a", "id")) == {("1",), ("01",), ("12345678901234567890123",)}
    assert "properties.revenue" in open_table(engine, "a", any).header


def test_bad_json_is_named(save):
    good = lines([{"arm": "control", "converted": 0}, {"arm": "test", "converted": True}])
    with pytest.raises(cl.InputError, match=r"u.jsonl is not valid JSON, near line [34]"):
        cl.read_users(save("u.jsonl", good + b'{"arm": "te'))
    with pytest.raises(cl.InputError, match=r"u.jsonl, row 3: 'converted' is 'maybe'"):
        cl.read_users(save("u.jsonl", good + lines([{"arm": "test", "converted": "maybe"}])))


@pytest.mark.parametrize("content", [{"n": [1]}, b"n,m\n1,2\n", b"n,m\n1,2\n\n,\n", b'{"n": 1}'])
def test_folders_are_text_columns(engine, save, content):
    for store in ("7", "07", "007", "a%2Fb+c d", "__HIVE_DEFAULT_PARTITION__"):
        save(f"t/n=9/store={store}/part", content)
    wanted = [(store, "1") for store in ("", "007", "07", "7", "a/b+c d")]
    assert cells(engine, "t", "store", "n") == wanted


def test_the_folder_that_one_works_in_is_no_column(engine, save, monkeypatch):
    save("date=2026-03-20/u.parquet", {"n": [1]})
    monkeypatch.chdir("date=2026-03-20")
    assert open_table(engine, "u.parquet", any).header == ["n"]


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_an_id_list_in_a_dated_folder(save, ending):
    ids = save("dt=2026-03-20/ids.csv", b"loyalty\n" + b"".join(b"%d\n" % n for n in range(1, 30)))
    written = cl.assign(ids, salt="s", output=f"dt=2026-03-20/arms.{ending}")
    assert written.treatment_users == cl.assign(range(1, 30), salt="s").treatment_users


@pytest.mark.parametrize("source", ["t", "t/**/*.parquet", "t/**", "t/*", "shell"])
def test_unfinished_and_hidden_files_are_no_data(engine, save, source):
    names = [save(f"t/{f}p.parquet", {"n": [1]}) for f in ("", "_temporary/0/")]
    names += [save(f"t/{f}", b"x") for f in ("_SUCCESS", "manifest", "p.parquet.crc")]
    save("t/_backup/p.parquet", {"n": [2]})
    save("t/.staging/p.parquet", {"n": [3]})
    save("t/empty.parquet", {"other": pa.nulls(0)})
    assert cells(engine, names if source == "shell" else source, "n") == [("1",)]
    assert cells(engine, "t/_backup/*", "n") == [("2",)]


def test_an_unload(engine, save):
    save("t/0000_part_00.gz", gzip.compress(CSV))
    save("t/0001_part_00.gz", gzip.compress(b""))
    save("t/0002_part_00", b"")
    save("t/0003_part_00.zst", zstd.compress(CSV))
    save("t/0004_part_00", b"arm,converted\n")
    save("t/users_manifest", b'{"entries": []}')
    save("t/query.csv.metadata", b"\n\x1b\x00")
    assert cells(engine, "t", "arm") == [("control",)] * 2 + [("test",)] * 2


@pytest.mark.parametrize("text", [CSV, b'{"arm": "test"}\n'])
@pytest.mark.parametrize("damage", ["checksum", "cut gzip", "cut zstd"])
def test_damaged_archives(engine, save, text, damage):
    text *= 10_000
    packed = gzip.compress(text, 0)
    name, content = {
        "checksum": ("u.gz", packed[:-8] + bytes(4) + packed[-4:]),
        "cut gzip": ("u.gz", packed[:-8]),
        "cut zstd": ("u.zst", zstd.compress(text)[:-3]),
    }[damage]
    with pytest.raises(cl.InputError, match=f"{name} is cut off or damaged"):
        cells(engine, save(name, content), "arm")


def delta(save, *commits):
    for name in ("old", "new"):
        save(f"t/day=1 a/{name}.parquet", {"n": [name]})
    for version, actions in enumerate(commits):
        save(f"t/_delta_log/{version:020}.json", lines(actions))


OLD, NEW = ({"path": f"day=1%20a/{name}.parquet"} for name in ("old", "new"))


@pytest.mark.parametrize("source", ["t", "t/**/*.parquet", "t/day=1 a"])
def test_a_delta_table_is_its_latest_version(engine, save, source):
    delta(save, [{"add": OLD}], [{"add": NEW}, {"remove": OLD}])
    assert cells(engine, source, "n", "day") == [("new", "1 a")]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({"add": {**NEW, "deletionVector": {"cardinality": 1}}}, "deletion vectors"),
        ({"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}}, "column mapping"),
        ({"add": {"path": "gone.parquet"}}, "gone.parquet, which is missing"),
        ({"remove": OLD}, "not in the latest version"),
    ],
)
def test_delta_tables_that_cannot_be_replayed(save, action, message):
    delta(save, [{"add": OLD}], [action])
    with pytest.raises(cl.InputError, match=message):
        cl.read_users("t")


@pytest.mark.parametrize(
    ("record", "kind"),
    [
        (f"_delta_log/{7:020}.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_other_lakes_are_refused_by_name(engine, save, tmp_path, record, kind):
    save("t/data/p.parquet", {"n": [1]})
    save(f"t/{record}", b"{}")
    addresses = [f"file://{tmp_path}/t{end}" for end in ("", "/data/*.parquet")]
    for source in ["t", "t/data/*.parquet", *(addresses if hasattr(engine, "session") else [])]:
        with pytest.raises(cl.InputError, match=f"t is an? {kind} table"):
            cells(engine, source, "n")


def test_files_whose_times_differ_in_type(engine, save):
    utc = dt.datetime(2026, 3, 1, 14, tzinfo=dt.UTC)
    local = dt.datetime(2026, 3, 1, 9)
    times = [[utc], [local], pa.array([local], pa.timestamp("ns")), ["2026-03-01 06:00:00 PST"]]
    times.append(pa.array([utc], pa.timestamp("ns", "UTC")))
    for number, values in enumerate(times):
        save(f"t/{number}.parquet", {"at": values})
    table = open_table(engine, "t", any)
    micros = instants(table, table.columns[0], Clock("America/New_York")).sql
    assert engine.rows(f"SELECT {micros} AS t FROM {table.sql}") == [(utc.timestamp() * 1e6,)] * 5


def test_unused_columns_of_rare_types(engine, save):
    rare = {
        "half": pa.array([1.0]).cast(pa.float16()),
        "wide": pa.array([1], pa.decimal256(50, 2)),
        "clock": [dt.time(1)],
        "nothing": pa.nulls(1),
        "uuid": pa.array([bytes(16)], pa.uuid()),
        "items": [[{"a": 1}]],
    }
    for source in (
        pa.table({"n": [1], **rare}),
        *([] if hasattr(engine, "session") else [save("u.parquet", {"n": [1], **rare})]),
        pl.DataFrame({"n": [1], "wide": pl.Series([1], dtype=pl.Int128)}),
        pd.DataFrame({"n": [1], "complex": [1j], "sparse": pd.arrays.SparseArray([0])}),
    ):
        assert cells(engine, source, "n") == [("1",)]


@pytest.mark.spark
def test_a_clusters_own_storage(save, tmp_path):
    for store in ("7", "007"):
        save(f"t/store={store}/p.parquet", {"n": [1]})
    save("t/_temporary/store=8/p.parquet", {"n": [1]})
    save("break.csv", b'arm,note\ntest,"a\ntest,b"\n')
    packed = gzip.compress(CSV + b"test,0\n" * 50_000, 0)
    save("bad.csv.gz", packed[:-8] + bytes(4) + packed[-4:])
    with connect("spark") as spark:
        for pattern in ("t", "t/*/*.parquet", "t/*"):
            assert cells(spark, f"file://{tmp_path}/{pattern}", "store") == [("007",), ("7",)]
        assert cells(spark, f"file://{tmp_path}/break.csv", "arm") == [("test",)]
        with pytest.raises(cl.InputError, match="cannot read"):
            cells(spark, f"file://{tmp_path}/bad.csv.gz", "arm")


@pytest.mark.parametrize("column", ["revenue", "pre_revenue"])
def test_a_nan_in_parquet_is_an_empty_cell(column, tmp_path):
    """The file's least and greatest values leave it out."""
    sums = []
    for empty in (float("nan"), None):
        rows = {"arm": [0, 1] * 150, "converted": [1, 1, 0] * 100, column: [3.0, 5, empty] * 100}
        pq.write_table(pa.table(rows), file := tmp_path / f"{empty}.parquet")
        sums.append(cl.analyze(file).campaign)
    assert sums[0] == sums[1]
