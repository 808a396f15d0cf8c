"""Users that a table lists more than once."""

import numpy as np
import pandas as pd
import pytest

import clicklift as cl
from clicklift.reduce.read import input_checks


def table(size=2000):
    ids = np.arange(size) + 1000
    return pd.DataFrame({"user_id": ids, "arm": ids % 2, "converted": ids % 7 == 0})


def judged(frame, **options):
    counts = cl.read_users(frame, **options)
    checks = input_checks(counts.audit, counts)
    return {check.name: check for check in checks if check.status != "pass"}, counts.audit


@pytest.mark.parametrize(("again", "status"), [(1, "warn"), (21, "fail")])
def test_repeats_fail_above_one_percent(again, status):
    found, audit = judged(pd.concat([table(), table()[:again]]))
    assert (found["repeated_ids"].status, audit.total("repeated_ids")) == (status, again)


def test_a_row_for_each_order_fails_however_few_users_order():
    frame = table().assign(converted=lambda frame: frame.index < 20)
    assert judged(pd.concat([frame, frame[:10]]))[0]["repeated_ids"].status == "fail"


@pytest.mark.parametrize("again", [[], ["jo.1@example.com"], ["JO.1@EXAMPLE.COM "]])
def test_an_address_is_one_user_in_any_case(again):
    ids = [*(f"Jo.{n}@Example.com" for n in range(2000 - len(again))), *again]
    assert ("repeated_ids" in judged(table().assign(user_id=ids))[0]) == bool(again)


def test_one_id_on_every_twentieth_row():
    frame = table(120_000)
    frame.loc[1::20, "user_id"] = 7
    found, audit = judged(frame)
    assert audit.total("repeated_ids") == 5_999
    assert found["repeated_ids"].status == "fail"
    assert "One id has 6,000 rows" in found["repeated_ids"].message


def test_ids_in_both_arms_far_apart():
    frame = pd.concat([table(60_000).assign(arm=0), table(117_000)[57_000:].assign(arm=1)])
    found, audit = judged(frame)
    assert (found["both_arms"].status, audit.total("both_arms")) == ("fail", 3_000)


@pytest.mark.parametrize(("first", "status"), [(0, "warn"), (1, "warn"), (1000, "fail")])
def test_only_arms_that_count_their_rows_may_share_ids(first, status):
    frame = table().assign(user_id=lambda frame: frame.index // 2 + first)
    assert judged(frame)[0]["both_arms"].status == status


def test_an_export_included_twice():
    found, audit = judged(pd.concat([table(60_000)] * 2))
    assert (found["repeated_ids"].status, audit.total("repeated_ids")) == ("fail", 60_000)
    assert "more than once" in found["repeated_ids"].message


def test_an_export_with_no_ids_included_twice():
    each = table().rename(columns={"user_id": "score"})
    grouped = each.groupby(["arm", "converted"]).size().reset_index(name="users")
    for frame in each, grouped:
        assert judged(pd.concat([frame] * 2))[0]["repeated_rows"].status == "fail"
    assert judged(grouped)[0]["repeated_ids"].status == "not_checked"
    assert {name: c.status for name, c in judged(each)[0].items()} == {
        "repeated_ids": "not_checked"
    }


def test_an_id_column_of_any_name():
    frame = pd.concat([table(), table()[:50]]).rename(columns={"user_id": "Kunde"})
    assert judged(frame, user_id="kunde")[1].total("repeated_ids") == 50


def test_late_ids_are_read_like_the_first():
    frame = table(60_000).assign(user_id=lambda frame: frame.user_id.map("a{:031x}".format))
    late = frame[:1].assign(user_id=frame.user_id[0].upper())
    assert judged(pd.concat([frame, late]))[1].total("repeated_ids") == 1
    with pytest.raises(cl.InputError, match="digits"):
        cl.read_users(pd.concat([frame, late.assign(user_id="1.23457E+18")]))


@pytest.mark.parametrize(("step", "status"), [(5, "warn"), (4, "fail")])
def test_missing_ids_are_no_repeats(step, status):
    frame = table().astype({"user_id": str})
    frame.loc[::step, "user_id"] = "undefined"  # every fourth row is in the control
    found, audit = judged(frame)
    assert ({name: c.status for name, c in found.items()}) == {"missing_ids": status}
    assert audit.total("repeated_ids") == 0
