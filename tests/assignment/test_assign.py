import csv
import gzip
import hashlib
import io
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import clicklift as cl

# These never change. A release that moved them would move users in running tests.
VECTORS = [
    ("007", "062795e9", "24ec161b"),
    ("7", "9a003905", "52fffb17"),
    ("user-42", "835536d9", "c3b033bc"),
    ("müller@example.com", "f557c90b", "6be4cea1"),
    ("12345678901234567890", "2dcdcc61", "808655ef"),
]
AWKWARD_SALTS = ["spring-test", "it's", 'a"b\\', "${env:HOME} $1 %s ?", "--; /* 春 🌱"]
IDS = [
    "007",
    "7",
    "7.0",
    "0",
    "1e5",
    "A",
    "a",
    "müller",
    "12345678901234567890123",
    "-Nx3",
    "+4917",
    "#x",
]


def reference(salt, user_id, treatment_share=0.5, enrolled_share=1):
    text = (user_id or "").strip(" ")
    digest = hashlib.sha256(f"{salt}:{text}".encode()).digest()
    if not text or int.from_bytes(digest[4:8]) >= int(enrolled_share * 2**32):
        return None
    return "treatment" if int.from_bytes(digest[:4]) < int(treatment_share * 2**32) else "control"


def table(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def expected_table(ids, header="user_id"):
    return [[header, "arm"], *([one, reference("s", one)] for one in ids)]


@pytest.mark.parametrize(("user_id", "arm_digits", "enrolment_digits"), VECTORS)
def test_fixed_vectors_to_the_last_bit(user_id, arm_digits, enrolment_digits):
    def arm(treated, enrolled):
        shares = {"treatment_share": treated / 2**32, "enrolled_share": enrolled / 2**32}
        return cl.assign([user_id], salt="spring-test", **shares).arms[0]

    digest = hashlib.sha256(f"spring-test:{user_id}".encode()).hexdigest()
    assert digest[:16] == arm_digits + enrolment_digits
    first, second = int(arm_digits, 16), int(enrolment_digits, 16)
    assert arm(first, second + 1) == "control"
    assert arm(first + 1, second + 1) == "treatment"
    assert arm(first + 1, second) is None


def test_the_docs_show_these_vectors():
    page = (Path(__file__).parents[2] / "docs" / "assignment.md").read_text("utf-8")
    assert all(f"| `{id}` | `{first}` | `{second}` |" in page for id, first, second in VECTORS)


@settings(max_examples=20)
@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0+"), max_size=8)),
    st.sampled_from(AWKWARD_SALTS),
    st.floats(0.01, 0.99),
    st.floats(0, 1),
)
def test_any_ids_get_the_documented_arms(ids, salt, treatment_share, enrolled_share):
    ids = [*ids, "x"]
    shares = {"treatment_share": treatment_share, "enrolled_share": enrolled_share}
    arms = cl.assign(ids, salt=salt, **shares).arms
    assert arms.tolist() == [reference(salt, one, **shares) for one in ids]


@pytest.fixture(scope="module")
def many():
    return pa.table({"user_id": np.arange(100_000)})


def test_a_ramp_keeps_the_split_and_moves_no_one(many):
    everyone = cl.assign(many, salt="a", treatment_share=0.9).arms
    earlier = np.zeros(len(many), dtype=bool)
    for share in (0.02, 0.1, 0.5, 1):
        result = cl.assign(many, salt="a", treatment_share=0.9, enrolled_share=share)
        enrolled = result.arms.astype(bool)
        assert (result.arms[enrolled] == everyone[enrolled]).all()
        assert enrolled[earlier].all()
        assert stats.binomtest(enrolled.sum(), len(many), share).pvalue > 1e-3
        assert stats.binomtest(result.treatment_users, enrolled.sum(), 0.9).pvalue > 1e-3
        earlier = enrolled


@pytest.mark.parametrize("salts", [("a", "b"), ("test-1", "test-2"), ("test1", "test11")])
def test_other_salts_give_independent_arms(many, salts):
    first, second = (cl.assign(many, salt=s, enrolled_share=0.7).arms.astype(str) for s in salts)
    assert stats.chi2_contingency(pd.crosstab(first, second)).pvalue > 1e-3


def check_sql(run, engine):
    ids = [*IDS, " padded ", "\u00a0wide\t", "", None, *map(str, range(200))]
    for salt in AWKWARD_SALTS:
        for enrolled in (1, 0.6):
            rule = cl.assign(
                salt=salt, treatment_share=0.7, enrolled_share=enrolled, user_id='a "`b'
            )
            assert run(rule.sql(engine), ids) == [reference(salt, i, 0.7, enrolled) for i in ids]
    numbers = [0, -5, 2**63 - 1, *range(50)]
    rule = cl.assign(salt="s", user_id='a "`b')
    assert run(rule.sql(engine), numbers) == [reference("s", str(one)) for one in numbers]


def test_the_sql_gives_the_same_arms_on_duckdb():
    def run(expression, ids):
        relation = duckdb.connect().from_arrow(pa.table({'a "`b': ids}))
        return [arm for (arm,) in relation.select(expression).fetchall()]

    check_sql(run, "duckdb")


@pytest.mark.spark
def test_the_sql_gives_the_same_arms_on_spark(monkeypatch):
    from pyspark.sql import SparkSession

    def run(expression, ids):
        session.createDataFrame(pa.table({'a "`b': ids})).createOrReplaceTempView("ids")
        return [arm for (arm,) in session.sql(f"SELECT {expression} FROM ids").collect()]

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    running = SparkSession.getActiveSession()
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False)
    session = running or builder.getOrCreate()
    try:
        check_sql(run, "spark")
    finally:
        if running is None:
            session.stop()


def test_the_command_prints_the_sql_of_the_files_own_column(command, tmp_path):
    (tmp_path / "ids.csv").write_text("Customer ID\n1\n")
    printed = command("assign", tmp_path / "ids.csv", "--salt", "s", "--show-sql").out
    assert duckdb.sql(f'SELECT {printed} FROM (SELECT 1 AS "Customer ID")').fetchall() == [
        (reference("s", "1"),)
    ]


def test_columns_cells_and_row_order_are_kept(command, tmp_path):
    header = ['Note; "x"', "User ID", "zip"]
    rows = [[f'a,"{n}"\nb', one, "01234"] for n, one in enumerate([*IDS, "007", ""])]
    with (tmp_path / "ids.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    finished = command("assign", tmp_path / "ids.csv", "--salt", "s", "--enrolled-share", 0.6)
    arms = [reference("s", row[1], 0.5, 0.6) or "" for row in rows]
    assert table(finished.out) == [[*header, "arm"], *map(lambda row, arm: [*row, arm], rows, arms)]
    assert "'User ID' is empty in 1 of the rows" in finished.err


@pytest.mark.parametrize("ending", ["csv", "csv.gz", "parquet"])
def test_a_long_list_keeps_its_order_and_is_counted(command, tmp_path, ending):
    ids = np.random.default_rng(0).permutation(300_000).astype(str).tolist()
    pl.DataFrame({"user_id": ids}).write_parquet(tmp_path / "ids.parquet", row_group_size=20_000)
    target = tmp_path / f"arms.{ending}"
    flags = ["--salt", "s", "--enrolled-share", 0.5, "-o", target, "--json"]
    found = command("assign", tmp_path / "ids.parquet", *flags).json
    written = duckdb.sql(f"SELECT user_id::TEXT, arm FROM '{target}'").fetchall()
    assert [one for one, _ in written] == ids
    tally = Counter(arm for _, arm in written)
    counted = [found[key] for key in ("control_users", "treatment_users", "not_enrolled")]
    assert counted == [tally["control"], tally["treatment"], tally[None]]
    assert all(arm == reference("s", one, 0.5, 0.5) for one, arm in written[::100])


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("user_id\n{}\n", "user_id"),
        ("{}", "user_id"),
        ("\n\n{}\n\n\n", "user_id"),
        ("\ufeff{}\n", "user_id"),
        (" ID \n{}\n", "ID"),
        ("Export of 2 March\n\nid\n{}\n", "id"),
        ("user_id,,\n{}\n,,\n", "user_id"),
        ("Member\n{}\n", "Member"),
    ],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_lists_as_people_save_them(command, tmp_path, text, header, encoding, newline):
    ids = ["007", "7", "ü-1", "a@b.example", "12345678901234567890123"]
    text = text.format("\n".join(ids))
    text = text.lstrip("\ufeff") if encoding == "utf-16" else text
    (tmp_path / "ids.txt").write_text(text, encoding=encoding, newline=newline)
    finished = command("assign", tmp_path / "ids.txt", "--salt", "s")
    assert table(finished.out) == expected_table(ids, header)


def test_a_symbol_in_utf_8_is_hashed_as_itself(command, tmp_path):
    (tmp_path / "ids.csv").write_text("id\n€\n", encoding="utf-8")
    finished = command("assign", tmp_path / "ids.csv", "--salt", "s")
    assert table(finished.out) == expected_table(["€"], "id")


@pytest.mark.parametrize("text", ["id,role,country\n1,admin,DE\n2,user,ID\n", "ann1\nuser\n"])
def test_a_value_that_reads_like_a_header_drops_no_rows(command, tmp_path, text):
    (tmp_path / "ids.csv").write_text(text)
    assert len(table(command("assign", tmp_path / "ids.csv", "--salt", "s").out)) == 3


def test_ids_with_a_separator_in_them_stay_whole(command, tmp_path):
    ids = ["auth0|1", "auth0|2", "auth0|3"]
    (tmp_path / "ids.csv").write_text("\n".join(["user_id", *ids]))
    assert table(command("assign", tmp_path / "ids.csv", "--salt", "s").out) == expected_table(ids)


@pytest.mark.parametrize(
    ("lines", "has_header", "warns"),
    [
        ("david maria", False, True),
        ("Mitglied 1 2", True, True),
        ("member_id david maria", True, False),
        ("customer david", True, False),
        ("user_id_v2 1 2", True, False),
        ("sha256_email ab12", True, False),
        ("user_id_1 user_id_2", False, False),
        ("id_a3f9 id_b771", False, False),
    ],
)
def test_a_first_line_in_doubt_is_kept_or_named(command, tmp_path, lines, has_header, warns):
    (path := tmp_path / "ids.csv").write_text("\n".join(ids := lines.split()))
    finished = command("assign", path, "--salt", "s")
    expected = expected_table(ids[1:], ids[0]) if has_header else expected_table(ids)
    assert (table(finished.out), "The first line" in finished.err) == (expected, warns)


def test_a_formula_cannot_run_and_keeps_its_own_arm(command, tmp_path):
    formulas = ["=1+1", " =A1", "@SUM(A1)", "-2+cmd|' /C calc'!A0", "+LOG10 (2)"]
    harmless = ["+49 (30) 123", "-Nx3+/==", "@ann", "-5", "a=1", "auth0|1"]
    with (path := tmp_path / "ids.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "=x"), *((one, one) for one in formulas + harmless)])
    finished = command("assign", path, "--salt", "s")
    assert table(finished.out) == [
        ["id", "'=x", "arm"],
        *([f"'{one}", f"'{one}", reference("s", one)] for one in formulas),
        *([one, one, reference("s", one)] for one in harmless),
    ]
    assert "formula in 5 of the rows" in finished.err
    exact = cl.assign(path, salt="s", output=tmp_path / "arms.parquet")
    assert pl.read_parquet(tmp_path / "arms.parquet")["=x"].to_list() == formulas + harmless
    assert [check.status for check in exact.checks] == ["pass"]


def test_rows_and_counts_go_each_to_their_own_file(command, tmp_path):
    (path := tmp_path / "ids.csv").write_text("account_id,country\n1,DE\n")
    outputs = [tmp_path / f"arms.{ending}" for ending in ("tsv", "json", "html", "md", "svg")]
    assert command("assign", path, "--salt", "s", *(f"--output={o}" for o in outputs)).status == 0
    rows, counts, *reports = (one.read_text("utf-8") for one in outputs)
    assert rows == f"account_id\tcountry\tarm\n1\tDE\t{reference('s', '1')}\n"
    assert json.loads(counts)[f"{reference('s', '1')}_users"] == 1
    assert all("Assigned 1 of 1 rows" in report for report in reports)


def test_a_failed_write_is_one_plain_message(tmp_path):
    resource = pytest.importorskip("resource")
    (tmp_path / "ids.csv").write_text("\n".join(["id", *map(str, range(20_000))]))
    finished = subprocess.run(
        [sys.executable, "-m", "clicklift", "assign", "ids.csv", "--salt", "s", "-o", "arms.csv"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )
    assert finished.stderr == "clicklift: Cannot write arms.csv: File too large.\n"
    assert (finished.returncode, len(list(tmp_path.iterdir()))) == (2, 1)


def test_flags_settle_the_first_line(command, tmp_path):
    (path := tmp_path / "ids.csv").write_text("david\nmaria\n")
    as_id = command("assign", path, "--salt", "s", "--no-header")
    as_name = command("assign", path, "--salt", "s", "--user-id", "david")
    assert table(as_id.out) == expected_table(["david", "maria"])
    assert table(as_name.out) == expected_table(["maria"], "david")


@pytest.mark.parametrize("header", [[], ["user_id"]])
def test_a_workbook_keeps_text_and_whole_numbers(command, tmp_path, header):
    book = openpyxl.Workbook()
    for value in [*header, "007", 417, 123456789012]:
        book.active.append([value])
    book.save(tmp_path / "ids.xlsx")
    finished = command("assign", tmp_path / "ids.xlsx", "--salt", "s")
    assert table(finished.out) == expected_table(["007", "417", "123456789012"])


@pytest.mark.parametrize(
    "source",
    [
        [5, None, 12],
        (one for one in [5, None, 12]),
        pd.Series(["5", None, "12"]),
        pd.Series([5, None, 12]),
        pd.Series([5, None, 12], dtype="Int64"),
        pd.DataFrame({"user_id": [5, None, 12]}),
        pl.Series([5, None, 12]),
        pl.DataFrame({"member": ["5", None, "12"]}),
        pa.table({"x": [1, 2, 3], "uid": [5, None, 12]}),
    ],
    ids=lambda source: type(source).__name__,
)
def test_python_objects_give_arms_in_row_order(source):
    result = cl.assign(source, salt="s")
    assert result.arms.tolist() == [reference("s", "5"), None, reference("s", "12")]
    assert (result.no_id, result.checks[0].status) == (1, "warn")


def test_parquet_keeps_its_types(tmp_path):
    frame = pl.DataFrame({"user_id": [1, 2], "score": [0.5, None], "tags": [["a"], []]})
    cl.assign(frame, salt="s", output=tmp_path / "arms.parquet")
    assert pl.read_parquet(tmp_path / "arms.parquet").drop("arm").equals(frame)


def test_a_reader_may_close_the_pipe_early():
    command = [sys.executable, "-m", "clicklift", "assign", "-", "--salt", "s"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdin.write("\n".join(map(str, range(50_000))).encode())
        process.stdin.close()
        assert process.stdout.readline() == b"user_id,arm\n"
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (b"", [], "is empty"),
        (b"user_id\n", [], "has no ids"),
        (b"name,city\nAda,Rome\n", [], "Name it with --user-id"),
        (b"user_id\n1\n", ["--user-id", "userd"], "Did you mean 'user_id'"),
        (b"1,DE\n2,FR\n", ["--no-header"], "Add a header row"),
        (b"user_id,Arm\n1,control\n", [], "already has a column 'Arm'"),
        (b"user_id\n1\n1.23457E+18\n", [], "line 3"),
        (b"user_id\n" + b"1\n" * 60_000 + b"1.23457E+18\n", [], "line 60,002"),
        (b"user_id\n17.0\n\n417.0\n", [], "formatted as numbers"),
        (b'user_id\n17\n"1,417"\n', [], "line 3"),
        (b"user_id,a\n1,2\n3,4,5\n", [], "line 3"),
        (gzip.compress(b"user_id\n" + b"1\n" * 200_000)[:-9], [], "cut off"),
        (b"1\n", ["--treatment-share", 90], "as 0.9 for 90%"),
        (b"1\n", ["--enrolled-share", 1.5], "at most 1"),
        (b"1\n", ["--engine", "spark"], "is for --show-sql"),
    ],
    ids=range(15),
)
def test_bad_input_leaves_an_earlier_output_whole(command, tmp_path, content, flags, message):
    (tmp_path / "ids.csv").write_bytes(content)
    (target := tmp_path / "arms.csv").write_text("earlier")
    finished = command("assign", tmp_path / "ids.csv", "--salt", "s", "-o", target, *flags)
    assert finished.status == 2
    assert message in finished.err
    assert (target.read_text(), len(list(tmp_path.iterdir()))) == ("earlier", 2)


@pytest.mark.parametrize(
    ("source", "target"), [("ids.csv", "./ids.csv"), ("*.csv", "ids.csv"), ("ids.csv", "link.csv")]
)
def test_the_input_is_never_overwritten(command, tmp_path, monkeypatch, source, target):
    monkeypatch.chdir(tmp_path)
    Path("ids.csv").write_text("1\n")
    Path("link.csv").symlink_to("ids.csv")
    assert "is also an input" in command("assign", source, "--salt", "s", "-o", target).err
    assert Path("ids.csv").read_text() == "1\n"


@pytest.mark.parametrize(
    ("ids", "options", "message"),
    [
        (["1"], {"salt": ""}, "names this test"),
        (["1"], {"salt": "spring "}, "no space at either end"),
        (["1"], {"salt": 7}, "Give text"),
        ([1.5], {"salt": "s"}, "text or whole numbers"),
        ([1e20], {"salt": "s"}, "text or whole numbers"),
        ([], {"salt": "s"}, "has no ids"),
        (["1"], {"salt": "s", "output": "arms.xlsx"}, ".csv, .csv.gz, .tsv"),
    ],
)
def test_bad_keywords_are_refused(ids, options, message):
    with pytest.raises(cl.InputError, match=message):
        cl.assign(ids, **options)


@pytest.mark.parametrize("to_file", [False, True])
@pytest.mark.parametrize(
    ("form", "respell"),
    [
        ("user{}@example.com", str.capitalize),
        ("{:08x}-aaaa-4bbb-8ccc-dddddddddddd", str.upper),
        ("user{}", "{}\N{NO-BREAK SPACE}".format),
    ],
)
def test_one_user_in_two_spellings_and_two_arms_fails_a_check(form, respell, to_file, tmp_path):
    users = [form.format(n) for n in range(1, 41)]
    ids = [*users, *map(respell, users[:20]), *(f" {user} " for user in users)]
    split = sum(reference("s", user) != reference("s", respell(user)) for user in users[:20])
    result = cl.assign(ids, salt="s", output=tmp_path / "arms.csv" if to_file else None)
    assert result.treatment_users == [reference("s", one) for one in ids].count("treatment")
    assert result.checks[-1][:2] == ("both_arms", "fail")
    assert result.checks[-1].message.startswith(f"{split} of 100 ids")


def test_ids_whose_case_means_something_and_addresses_listed_once_pass():
    ids = [*"abcdefABCDEF", *(f"User{n}@example.com" for n in range(9))]
    assert [check.status for check in cl.assign(ids, salt="s").checks] == ["pass"]
