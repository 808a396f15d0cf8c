"""What is too large, or may have lost data, is refused by its cause."""

import gzip
import json
import zipfile

import openpyxl
import pytest

import clicklift as cl
from clicklift.data import saved
from clicklift.engines.connect import connect
from clicklift.parse import layout
from clicklift.sources import packing, paths, workbook
from clicklift.sources.opening import open_table

CSV = b"arm,converted\ncontrol,0\ntest,1\n"


@pytest.mark.parametrize("read", [cl.read_users, cl.read_report])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("2026-03-03.csv", b""),
        ("part-2.csv.gz", gzip.compress(b"\r\n")),
        ("2026-03-03.csv", b"\n" * 100_000 + CSV),
        ("day=2026-03-03/part-00000.parquet", b""),
    ],
    ids=["a day", "packed", "blank start", "a whole partition"],
)
def test_an_empty_file_among_several_may_be_a_failed_export(read, name, content, tmp_path):
    (tmp_path / "2026-03-02.csv").write_bytes(CSV)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(cl.InputError, match=f"{name} is empty.*export failed"):
        read(tmp_path)


@pytest.mark.parametrize("name", ["part-00001-9f.c000.csv", "000001_0", "u-000000000001.csv"])
def test_a_worker_may_have_had_no_rows(name, tmp_path):
    (tmp_path / "first").write_bytes(CSV)
    (tmp_path / name).touch()
    assert cl.read_users(tmp_path).treatment_converters == 1


@pytest.mark.parametrize("start", [CSV, b'{"arm": "test"}'])
def test_a_small_file_cannot_unpack_without_end(start, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "MAX_UNPACKED_MB", 1)
    (tmp_path / "u.gz").write_bytes(gzip.compress(start + b"\n" * 2_000_000))
    with pytest.raises(cl.InputError, match="unpacks to over 1 MB"):
        cl.read_users(tmp_path / "u.gz")


def test_uneven_rows_that_cancel_out_are_refused_by_their_line(tmp_path):
    (tmp_path / "u.csv").write_bytes(CSV + b"test,1,1\ntest\n" + b"test,0\n")
    with pytest.raises(cl.InputError, match="line 4 has 3 cells"):
        cl.read_users(tmp_path / "u.csv")


def test_one_files_commas_do_not_settle_anothers_decimal_mark(tmp_path):
    (tmp_path / "a.csv").write_text("arm,converted,revenue\ncontrol,1,5\n")
    (tmp_path / "b.csv").write_text("arm;converted;revenue\ntest;1;1.234\n")
    with pytest.raises(cl.InputError, match=r"b\.csv, line 2.*ambiguous"):
        cl.read_users(tmp_path, revenue="revenue")


def test_a_spreadsheets_unused_columns_are_left_out(tmp_path):
    (tmp_path / "u.csv").write_bytes(CSV.replace(b"\n", b"," * 500 + b"\n"))
    with connect() as engine:
        table = open_table(engine, tmp_path / "u.csv", lambda row: "arm" in row)
        assert table.header == ["arm", "converted", *[""] * 100]
        assert table.distinct(table.columns[:2], 9) == {("control", "0"): 1, ("test", "1"): 1}


def test_too_many_columns_in_any_source(monkeypatch):
    monkeypatch.setattr(layout, "MAX_COLUMNS", 1)
    with pytest.raises(cl.InputError, match="over 1 columns"):
        cl.read_users({"arm": ["control", "test"], "converted": [0, 1]})


@pytest.mark.parametrize("pattern", ["", "*.csv"])
def test_too_many_files(pattern, tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "MAX_FILES", 2)
    for day in range(3):
        (tmp_path / f"{day}.csv").touch()
    with pytest.raises(cl.InputError, match="over 2 files"):
        cl.read_users(tmp_path / pattern)


@pytest.mark.parametrize("depth", [200, 5_000])
def test_deep_json(depth, tmp_path):
    (tmp_path / "u.json").write_text('{"a":' * depth + "1" + "}" * depth)
    with pytest.raises(cl.InputError, match="nests over 100 deep"):
        cl.read_users(tmp_path / "u.json")


def test_a_value_where_other_rows_have_an_object_is_kept(tmp_path):
    objects = [{"paid": 12, "shop": None}, {"paid": {"net": 5}, "shop": {"id": 1}}, {"shop": []}]
    (tmp_path / "u.json").write_text(json.dumps(objects))
    with connect() as engine:
        assert set(open_table(engine, tmp_path / "u.json", any).header) == {
            *("paid", "paid.net", "shop.id")
        }


def test_a_workbooks_shared_text_counts_at_each_use(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_MB", 1)
    with zipfile.ZipFile(tmp_path / "u.xlsx", "w") as book:
        book.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * 20_000}</t></si></sst>")
        book.writestr("xl/worksheets/sheet1.xml", '<c t="s"><v>0</v></c>' * 100)
    with pytest.raises(cl.InputError, match="unpacks to over 1 MB"):
        cl.read_users(tmp_path / "u.xlsx")


def test_a_workbooks_sheets_count_together(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_CELLS", 150)
    book = openpyxl.Workbook()
    book.active["J10"] = book.create_sheet()["J10"] = 1
    book.save(tmp_path / "u.xlsx")
    with pytest.raises(cl.InputError, match="over 150 cells"):
        cl.read_users(tmp_path / "u.xlsx")


@pytest.mark.parametrize(("limit", "most"), [("MAX_MEGABYTES", 0), ("MAX_VALUES", 100)])
def test_a_file_too_large_for_a_saved_result(limit, most, tmp_path, monkeypatch):
    monkeypatch.setattr(saved, limit, most)
    (tmp_path / "r.json").write_text(json.dumps([{}] * 100))
    with pytest.raises(cl.InputError, match="too large for a saved result"):
        cl.load(tmp_path / "r.json")


def test_a_saved_count_too_large_for_a_float(tmp_path):
    stored = cl.assign(range(1, 9), salt="s").to_dict() | {"control_users": 10**400}
    (tmp_path / "r.json").write_text(json.dumps(stored))
    with pytest.raises(cl.InputError, match="damaged: 'control_users'"):
        cl.load(tmp_path / "r.json")
