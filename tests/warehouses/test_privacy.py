"""All that a warehouse returns is recorded, and searched for ids that no name gives away."""

import datetime as dt
from itertools import product

import pytest

import clicklift as cl
from clicklift.geo.reading import read_cells
from clicklift.reduce.saved import counts_csv
from tests.warehouses.servers import UNIX, Recorder

pytestmark = [pytest.mark.warehouse, pytest.mark.usefixtures("unrehearsed")]

# The masks run on every warehouse. What is asked of them is the same on each.
QUICK = pytest.mark.parametrize("warehouse", ["postgres"], indirect=True)

NAMES = ["".join(letters) for letters in product("jkz", "aeiou", "mx")]
# Each is a second id of the users.
SECOND = {
    "member": lambda n: 7_310 + 3 * n,
    "serial": lambda n: 46_081 + n,
    "ref": lambda n: 1_772_400_007 + 11 * n,
    "stamp": lambda n: str(1_772_400_000_123 + 1_001 * n),
    "joined": lambda n: 20_260_301 + n,
    "nick": lambda n: NAMES[n],
    "handle": lambda n: f"{NAMES[n].title()} 1{n}",
    "contact": lambda n: f"{NAMES[n]}@shop.test" if n % 4 == 0 else "guest",
    "glyphs": lambda n: chr(0x4E00 + n) + chr(0x4F00 + n),
}
NOON = UNIX + dt.timedelta(days=20_500, hours=12)


def people(rows_each=1, own="subscriber"):
    """A few users, sorted, so that with many rows each their ids are as common as any label."""
    return [
        {own: f"Person{n:04}", "arm": "control" if n < 12 else "treatment"}
        | {"timestamp": NOON + dt.timedelta(minutes=row), "converted": n % 2}
        | {"plan": "basic" if n % 2 else "premium"}
        | {name: second(n) for name, second in SECOND.items()}
        for n in range(len(NAMES))
        for row in range(rows_each)
    ]


def leaked(texts):
    ids = {
        str(value).lower() for row in people() for value in map(row.get, ["subscriber", *SECOND])
    }
    # A sum or a time may have an id's digits among its own.
    words = f" {' '.join(str(text).lower().removesuffix('.0') for text in texts)} "
    words = words.translate(str.maketrans("='\",\n", "     "))
    return sorted(one for one in ids - {"guest"} if f" {one} " in words)


@pytest.fixture
def watched(warehouse):
    """Options that reach the warehouse through a recorder, which is searched afterwards."""
    recorder = Recorder(warehouse.connection)
    yield {"database": recorder, "dialect": warehouse.dialect}
    assert recorder.asked
    assert not leaked(recorder.returned)
    assert {sql.split()[0] for sql in recorder.asked} <= {"SELECT", "WITH", "DESCRIBE"}


def logs(warehouse):
    rows = people(12)
    orders = [row | {"value": 2.5} for row in rows[1::24]]
    return {
        "impressions": warehouse.load("shown", rows),
        "conversions": f"SELECT * FROM {warehouse.load('orders', orders)} -- all of them",
    }


def test_the_search_finds_an_id():
    assert leaked(["=Jam", 7310.0, "'1772400007'"]) == ["1772400007", "7310", "jam"]


@QUICK
def test_no_id_leaves_logs(warehouse, watched):
    traits = [{"subscriber": row["subscriber"], "tier": row["plan"]} for row in people()]
    counts = cl.read_events(
        **logs(warehouse),
        attributes=warehouse.load("traits", traits),
        by="tier",
        user_id="subscriber",
        **watched,
    )
    assert (counts.totals.users, counts.cells.primary.converters.sum()) == (30, 15)
    assert not leaked([counts_csv(counts), counts.audit])


@QUICK
@pytest.mark.parametrize("rows_each", [1, 12])
def test_no_id_leaves_a_user_table(warehouse, watched, rows_each):
    """No column is known to hold the users."""
    table = warehouse.load("people", people(rows_each))
    try:
        told = cl.read_users(table, by="plan", **watched).audit
    except cl.InputError as error:
        told = error
    assert not leaked([told])


def test_no_id_leaves_logs_whose_users_are_not_named(warehouse, watched):
    with pytest.raises(cl.InputError, match="--user-id"):
        cl.read_events(**logs(warehouse), **watched)


@QUICK
@pytest.mark.parametrize("column", SECOND)
def test_an_id_that_is_given_another_part_is_refused_unquoted(warehouse, watched, column):
    table = warehouse.load("people", people(own="user_id"))
    own = logs(warehouse) | {"user_id": "subscriber"}
    attempts = [(cl.read_users, {"source": table, flag: column}) for flag in ("by", "converted")]
    attempts += [(cl.read_events, own | {flag: column}) for flag in ("by", "arm", "event_column")]
    attempts += [(cl.read_events, own | {"where": f"{column}=nobody"})]
    if isinstance(SECOND[column](0), str) and column != "stamp":
        attempts += [(cl.read_events, own | {flag: column}) for flag in ("revenue", "covariate")]
    for read, options in attempts:
        with pytest.raises(cl.InputError) as refusal:
            read(**options, **watched)
        assert not leaked([refusal.value])


@QUICK
@pytest.mark.parametrize("options", [{}, {"region": "nick", "outcome": "converted"}])
def test_no_id_leaves_what_is_taken_for_regional_sales(warehouse, watched, options):
    rows = [row | {"date": NOON.date()} for row in people(2, "customer_id")]
    with pytest.raises(cl.InputError):
        read_cells(warehouse.load("people", rows), options | watched)


def test_a_column_of_ids_is_withheld_by_the_warehouse(warehouse, watched):
    table = warehouse.load("people", people(2, "user_id"))
    with pytest.raises(cl.InputError, match="values of 'ref' belong to one user each"):
        cl.read_users(table, by="ref", **watched)


@pytest.mark.parametrize(("column", "stray"), [("arm", "user_id"), ("plan", "contact")])
def test_one_id_among_real_labels_is_withheld(warehouse, watched, monkeypatch, column, stray):
    monkeypatch.setattr("clicklift.sources.tables.HEAD_ROWS", 26)
    rows = [
        {name: row[name] for name in ("user_id", "arm", "converted", "plan")}
        | ({column: row[stray]} if number == 28 else {})
        for number, row in enumerate(people(own="user_id"))
    ]
    with pytest.raises(cl.InputError) as refusal:
        cl.read_users(warehouse.load("strays", rows), by="plan", **watched)
    assert f"'{column}'" in str(refusal.value)
    assert not leaked([refusal.value])


def with_one_label(label, ids, labels):
    """The last user alone has this label."""
    return [
        {"user_id": ids(n), "arm": n % 2, "converted": n < 9}
        | {"plan": label if n == 29 else labels[n // 2 % 2]}
        for n in range(30)
    ]


@pytest.mark.parametrize("ids", ["Person{:04}".format, lambda n: f"{NAMES[n]}son", SECOND["ref"]])
def test_another_users_id_among_real_labels_is_withheld(warehouse, watched, ids):
    rows = with_one_label(str(ids(3)), ids, ["karma", "premium"])
    with pytest.raises(cl.InputError, match="values of 'plan' belong to one user each"):
        cl.read_users(warehouse.load("strays", rows), by="plan", **watched)
    assert f"={ids(3)}" not in watched["database"].returned


@QUICK
@pytest.mark.parametrize(
    ("stray", "rows", "where"),
    [
        ("Person0003", range(4, 7), None),
        ("Person0003", range(4, 20), None),
        (" Person0003", [9], None),
        ("Person0003", [9], "tier=a"),
        ("Cookie0009", [9], None),
    ],
    ids=["a few share it", "many share it", "padded", "left out", "the user's second id"],
)
def test_an_id_is_withheld_however_it_stands(warehouse, watched, stray, rows, where):
    table = with_one_label("basic", "Person{:04}".format, ["basic", "gold"])
    for n, row in enumerate(table):
        row |= {"anonymous_id": f"Cookie{n:04}", "tier": "ab"[n == 3]}
        row |= {"plan": stray} if n in rows else {}
    with pytest.raises(cl.InputError, match="values of 'plan' belong to one user each"):
        cl.read_users(warehouse.load("strays", table), by="plan", where=where, **watched)
    assert f"={stray}" not in watched["database"].returned


@pytest.mark.parametrize(
    ("label", "ids", "labels"),
    [
        ("kinder", lambda n: f"{NAMES[n]}son", ["basic", "premium"]),
        ("kit 3", lambda n: f"{NAMES[n]}{n:02}", ["kit 1", "kit 2"]),
        ("10000", lambda n: 10_000 + n, ["2500", "5000"]),
        ("10003", lambda n: 10_000 + n, ["10001", "10002"]),
    ],
)
def test_a_rare_label_that_only_resembles_an_id_is_read(warehouse, watched, label, ids, labels):
    table = warehouse.load("rare", with_one_label(label, ids, labels))
    counts = cl.read_users(table, by="plan", **watched)
    assert set(counts.cells.segments["plan"]) == {label, *labels}


def test_a_servers_error_is_quoted_without_the_value(postgres):
    table = postgres.load("people", people())
    query = f"SELECT arm, CAST(nick AS int) AS converted FROM {table}"
    with pytest.raises(cl.ClickliftError, match="invalid input syntax for type integer") as refusal:
        cl.read_users(query, database=postgres.connection)
    assert not leaked([refusal.value])
