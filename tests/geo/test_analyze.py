"""A regional test's figures, decision and checks, through the public interface."""

import numpy as np
import pytest

import clicklift as cl
from tests.geo.panels import START, TREATED, long, message, statuses, wide


def analyze(table, **options):
    return cl.geo_analyze(long(table), **{"start": START, "treated": TREATED} | options)


def with_spend(table, treated_before, treated_during, control_during, control_before=0.0):
    """Spend is a part of each region's usual sales."""
    rows = long(table)
    is_treated, during = rows.region.isin(TREATED), rows.date >= START
    parts = np.array([[control_before, control_during], [treated_before, treated_during]])
    usual = rows.region.map(table.loc[: str(np.datetime64(START) - 1)].mean())
    return rows.assign(spend=parts[1 * is_treated, 1 * during] * usual)


def test_regions_that_move_together_give_the_exact_effect():
    table = wide()
    table[:] = np.outer(table.iloc[:, 0], np.arange(1, 25))
    usual = table.loc[START:, TREATED].to_numpy().sum()
    table.loc[START:, TREATED] *= 1.25
    result = analyze(table, spend=usual / 10, margin=0.5)
    assert result.lift == pytest.approx([0.25] * 3)
    assert result.incremental == pytest.approx([usual / 4] * 3)
    assert result.roas == pytest.approx([2.5] * 3)
    assert result.profit == pytest.approx([usual / 8 - usual / 10] * 3)
    assert (result.basis, result.decision.action, statuses(result)) == ("chosen", "keep", {})
    assert "assumes that nothing but the ads" in str(result)
    assert result.series[-1].cumulative == pytest.approx(result.incremental)


def test_going_dark_gives_what_the_ads_would_have_added():
    table = wide(lift=-0.2)
    result = analyze(table, went_dark=True, spend=1000)
    lost = table.loc[START:, TREATED].to_numpy().sum() / 4
    assert result.lift.low < 0.25 < result.lift.high < 0.3
    assert result.incremental.low < lost < result.incremental.high
    assert result.decision.action == "keep"
    assert result.series[-1].cumulative == pytest.approx(result.incremental)


def test_the_decision_follows_the_intervals():
    table = wide(lift=0.2)
    low, high = analyze(table).incremental[1:]
    spends = {0.99 * low: "keep", 1.01 * low: "undecided", 0.99 * high: "undecided"}
    for spend, action in (spends | {1.01 * high: "stop"}).items():
        assert analyze(table, spend=spend, margin=1).decision.action == action
    assert analyze(table, spend=0.99 * low).decision.action == "undecided"  # for want of a margin
    assert analyze(table, spend=0.6 * high, margin=0.5).decision.action == "stop"
    assert analyze(wide()).decision.action == "undecided"
    assert analyze(wide(lift=-0.2)).decision.action == "stop"


def test_the_reason_names_the_margin_needed_in_the_currency_given_later():
    result = analyze(wide(lift=0.2), spend=5000)
    reason = result.labelled(currency="$").decision.reason
    assert f"$5,000, so it pays if your margin is above {1 / result.roas.low:.1%}" in reason


@pytest.mark.parametrize("options", [{"value": 3}, {"went_dark": True}])
def test_no_flag_faces_the_lead(options):
    document = analyze(wide(history=35, lift=0.2), **options).document()
    (caution,) = document.alerts
    assert "There is little history" in caution.message
    assert "--" not in " ".join([document.answer, *document.after_answer, caution.message])


def test_a_count_is_not_set_against_spend_without_a_value():
    rows = long(wide(lift=0.2)).rename(columns={"revenue": "Orders"})
    counted = cl.geo_analyze(rows, start=START, treated=TREATED, spend=1e6)
    assert (counted.roas, counted.decision.action) == (None, "undecided")
    assert counted.cost_per_outcome.low == pytest.approx(1e6 / counted.incremental.high)
    valued = cl.geo_analyze(rows, start=START, treated=TREATED, spend=1e6, value=80)
    assert valued.roas.median == pytest.approx(80 * counted.incremental.median / 1e6)


@pytest.mark.parametrize(
    ("parts", "went_dark", "counted", "found"),
    [
        ((0, 0.1, 0), False, 0.1, {}),
        ((0.05, 0.15, 0.05, 0.05), False, 0.1, {}),  # on top of the usual spend
        ((0.05, 0, 0.05, 0.05), True, 0.05, {}),
        ((0, 0, 0.1), True, 0.1, {}),  # held out of a new campaign
        ((0, 0.1, 0.03), False, 0.07, {"control_spend": "warn"}),
        ((0.05, 0.051, 0.05, 0.05), False, None, {"control_spend": "warn"}),
        ((0, 0.1, 0.09), False, None, {"control_spend": "fail"}),
        ((0.05, 0, 0.05, 0.05), False, None, {"control_spend": "fail"}),
    ],
)
def test_spend_is_the_change_that_the_controls_did_not_share(parts, went_dark, counted, found):
    table = wide()
    rows = with_spend(table, *parts)
    result = cl.geo_analyze(rows, start=START, treated=TREATED, went_dark=went_dark)
    assert statuses(result) == found
    if counted:
        assert result.spend == pytest.approx(counted * 14 * table[:84][TREATED].mean().sum())


@pytest.mark.parametrize("by", [[], ["region"]])
def test_a_total_spend_on_every_row_is_not_added_up(by):
    rows = with_spend(wide(lift=0.3), 0, 0.1, 0)
    totals = rows.groupby([rows.spend > 0, *by]).spend
    repeated, shared_out = (
        cl.geo_analyze(rows.assign(spend=totals.transform(how)), start=START, treated=TREATED)
        for how in ("sum", "mean")
    )
    assert (repeated.spend, statuses(repeated)) == (None, {"control_spend": "warn"})
    assert shared_out.spend == pytest.approx(rows.spend.sum())


def test_a_failed_test_claims_nothing(command, tmp_path):
    with_spend(wide(lift=0.3), 0, 0.1, 0.1).to_csv(file := tmp_path / "sales.csv", index=False)
    arguments = "geo", "analyze", file, "--start", START, "--treated", ",".join(TREATED)
    finished = command(*arguments, "-o", tmp_path / "result.json", "--spend", 100)
    result = cl.load(tmp_path / "result.json")
    assert (finished.status, result.decision.action) == (1, "invalid")
    assert (result.lift, result.incremental, result.roas, result.chart_names) == (
        None,
        None,
        None,
        [],
    )
    assert "Lift" not in finished.out
    assert "in the controls" in finished.out


def test_weak_evidence_is_named():
    assert statuses(analyze(wide(history=35))) == {"history": "warn"}
    giant = wide()
    giant["Austin"] *= 30
    assert "'Austin', has" in message(result := analyze(giant), "dominant_region")
    assert statuses(result)["dominant_region"] == "warn"
    erratic = wide()
    erratic[TREATED] = erratic[TREATED].mul(1 + 0.3 * np.sin(np.arange(98) / 6), axis=0)
    assert statuses(analyze(erratic)) == {"fit": "warn"}
    late = analyze(wide(history=140, test=28, lift=0.3), start="2026-03-16")
    assert "Is --start right?" in message(late, "fit")


def test_a_control_with_an_event_of_its_own_is_named():
    table = wide()
    heaviest = analyze(table).controls[0].name
    table.loc[START:, heaviest] *= 0.4
    assert f"'{heaviest}'" in message(result := analyze(table), "controls")
    assert statuses(result) == {"controls": "warn"}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"treated": "Chicgo"}, "no region 'Chicgo' .*Did you mean 'Chicago'"),
        ({"treated": None}, "with --design or --treated"),
        ({"treated": None, "went_dark": True}, "in which regions the ads went dark"),
        ({"exclude": "austin"}, "both treated and left out"),
        ({"start": "2027-01-01"}, "runs from 2025-12-08 to 2026-03-15"),
        ({"start": "2025-12-20"}, "too little history: 12 days"),
        ({"start": "soon"}, "--start is 'soon'"),
        ({"last_day": "2026-03-01"}, "before --start"),
        ({"last_day": "2026-03-16"}, "ends on 2026-03-15"),
        ({"exclude": [f"Town {number}" for number in range(20)]}, "too few regions"),
        ({"spend": -1}, "at least 0"),
        ({"treeted": "Austin"}, "Did you mean 'treated'"),
    ],
)
def test_bad_options_are_refused(options, said):
    with pytest.raises(cl.InputError, match=said):
        analyze(wide(), **options)


def test_a_start_inside_a_week_is_refused():
    with pytest.raises(cl.InputError, match="2026-02-23 and 2026-03-02"):
        analyze(wide(history=30, test=4, freq="7D"), start="2026-02-28")


def test_the_last_day_ends_the_test():
    table = wide(lift=0.1)
    assert analyze(table, last_day="2026-03-08").lift == analyze(table[:-7]).lift


def test_a_result_loads_again_with_every_display(tmp_path):
    result = analyze(wide(lift=0.1), spend=900, currency="EUR", title="<b>Spring")
    result.save(tmp_path / "result.json")
    loaded = cl.load(tmp_path / "result.json")
    assert loaded == result
    assert loaded.to_html() == result.to_html()
    assert "<b>Spring" not in result.to_html()
    assert result.chart_names == ["money", "over_time", "cumulative", "backtest"]


def test_whole_numbers_with_no_unit_are_not_stopped_as_if_they_were_money(tmp_path):
    rows = long(wide(lift=0.2).round()).rename(columns={"revenue": "outcome"})
    asked = {"start": START, "treated": TREATED, "spend": 200_000}
    unsure = cl.geo_analyze(rows, **asked)
    assert (unsure.decision.action, unsure.roas.high < 1) == ("undecided", True)
    assert cl.geo_analyze(rows, value=1, **asked).decision.action == "stop"
    assert cl.geo_analyze(rows, value=80, **asked).decision.action == "keep"
    with_cents = rows.assign(outcome=rows.outcome + 0.25)
    assert cl.geo_analyze(with_cents, **asked).decision.action == "stop"
    ads = {"Ad": ["a"], "Impr.": [9000], "Clicks": [400], "Cost": [600], "Conversions": [90]}
    with pytest.raises(cl.InputError, match="money or a count"):
        cl.cpa(ads | {"Conv. value": [7200]}, incrementality=unsure)


def test_a_value_for_what_is_money_already_is_questioned():
    assert statuses(analyze(wide() + 0.25, value=80)) == {"value": "warn"}
    assert not statuses(analyze(wide(), value=80))


def test_a_test_that_is_cut_short_of_its_plan_says_so():
    table = wide(test=3)
    design = cl.geo_plan(long(table.iloc[:-3]))
    result = cl.geo_analyze(long(table), start=START, design=design)
    assert "planned for 4 weeks, and the table has 3 days" in message(result, "design")


def test_a_table_that_runs_on_past_its_plan_is_counted_to_the_planned_end():
    table = wide(test=28)
    table.loc[START:"2026-03-08", (design := cl.geo_plan(long(table[:-28]), weeks=1)).treated] *= (
        1.2
    )
    asked = {"start": START, "design": design}
    result = cl.geo_analyze(long(table), **asked)
    assert result.lift == cl.geo_analyze(long(table[:-21]), **asked).lift
    assert result.lift.median == pytest.approx(0.2, abs=0.03)
    assert "ended on 2026-03-08" in message(result, "last_day")
    with pytest.raises(cl.InputError, match=r"ended on 2026-03-08.*--last-day"):
        cl.geo_analyze(long(table), spend=100, **asked)
    assert cl.geo_analyze(long(table), spend=100, last_day="2026-03-29", **asked).periods == 28


@pytest.mark.parametrize(
    ("before", "during", "after"),
    [(0, 1, (0, 0)), (0, 1, (1, 1)), (1, 1.3, (1, 1)), (1, 0, (1, 1))],
    ids=["ended", "rolled out", "a little more", "dark"],
)
def test_the_spend_shows_where_the_test_ended(before, during, after):
    table = wide(test=70)
    table.loc[START:"2026-03-15", TREATED] *= 1.2 if during else 1 / 1.2
    rows = with_spend(table, before / 50, during / 50, before / 50, before / 50)
    later = with_spend(table, 0, after[0] / 50, after[1] / 50)
    rows["spend"] = rows.spend.where(rows.date <= "2026-03-15", later.spend)
    rows["spend"] *= np.random.default_rng(0).uniform(0.97, 1.03, len(rows))
    result = cl.geo_analyze(rows, start=START, treated=TREATED, went_dark=not during)
    assert result.last_day == "2026-03-15"
    assert result.lift.median == pytest.approx(0.2, abs=0.03)
    usual = table[:-70][TREATED].mean().sum() * 14 / 50
    assert result.spend == pytest.approx(usual * abs(during - before), rel=0.05)


def test_a_spend_column_that_lacks_some_of_the_ads_ends_no_test():
    rows = with_spend(wide(test=28, lift=0.2), 0, 0.02, 0)
    rows["spend"] *= rows.date <= "2026-03-15"
    for times, periods in (1, 14), (2, 28):
        spend = rows.spend.sum() * times
        assert cl.geo_analyze(rows, start=START, treated=TREATED, spend=spend).periods == periods


def test_spend_in_lumps_ends_no_test():
    rows = with_spend(wide(test=28, lift=0.2), 0, 0.2, 0)
    rows["spend"] *= rows.date.isin([START, "2026-03-16"])
    assert cl.geo_analyze(rows, start=START, treated=TREATED).periods == 28


@pytest.mark.parametrize(("late", "action"), [(1, "stop"), (1.4, "undecided")])
def test_sales_just_after_the_test_can_hold_back_a_stop(late, action):
    table = wide(test=42)
    table.loc[START:"2026-03-15", TREATED] *= 1.1
    table.loc["2026-03-16":"2026-03-22", TREATED] *= late
    rows = with_spend(table, 0, 0.22, 0)
    rows["spend"] *= rows.date <= "2026-03-15"
    assert cl.geo_analyze(rows, start=START, treated=TREATED, margin=1).decision.action == action


def test_a_margin_is_asked_for_before_another_test():
    spend = analyze(table := wide(lift=0.2), value=2).incremental.median * 2
    assert analyze(table, value=2, spend=spend).decision.next_step.startswith("Add your margin")
    assert analyze(table, value=2, spend=spend, margin=0.3).decision.action == "stop"
