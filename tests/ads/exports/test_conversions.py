import pytest

import clicklift as cl

START = "Ad,Impr.,Clicks,Cost"


@pytest.mark.parametrize(
    ("header", "row", "count", "value"),
    [
        (
            "Conv. rate,Cost / conv.,Conversions,Conv. value,All conv.",
            "5%,4,2.50,80.10,9",
            2.5,
            80.1,
        ),
        ("Purchases,Cost per purchase,Purchases conversion value", "3,4,90", 3, 90),
        ("Leads,Purchases,Purchases conversion value", "3,,", 3, None),
        ("Results,Result type,Purchases,Purchases conversion value", "3,Sale,3,90", 3, 90),
        ("7 Day Total Orders (#),7 Day Total Sales,7 Day Conversion Rate", "2,$31.00,4%", 2, 31),
        ("total_conversions,total_conversions_value_in_micro_dollar", "2,45000000", 2, 45),
        ("Конверсия (%),Цена цели (руб.),Конверсии,Доход (руб.)", "5,4,2,70", 2, 70),
        ("コンバージョン率,コンバージョン単価,コンバージョン", "5%,4,368.39", 368.39, None),
        ("Line item,Total Conversions,Revenue (USD)", "x,2,10", 2, None),
        ("Conversions,Conv. value", "2,", 2, None),
        ("Заказы (₽),Заказы (шт.)", "500,2", 2, 500),
    ],
)
def test_conversions_and_their_value_are_found(read, header, row, count, value):
    report = read(f"{START},{header}", f"A,1000,50,10,{row}")
    assert report.conversions.tolist() == [count]
    if value is None:
        assert (report.conversion_value, bool(report.value_problem)) == (None, True)
    else:
        assert report.conversion_value.tolist() == [value]


@pytest.mark.parametrize(
    ("header", "row", "reason"),
    [
        ("Conv. rate,Cost / conv.,Cost per result", "5%,4,4", "no conversions column"),
        ("Leads,Purchases", "3,1", "several kinds of conversion: 'Purchases', 'Leads'"),
        ("7 Day Total Orders (#),14 Day Total Orders (#)", "3,4", "several kinds"),
        ("Results", "3", "something else in each row"),
        ("Conversion", "0.06", "may be a rate"),
        ("Conversions", "6%", "Give a number"),
        ("Conversions", "-1", "cannot be negative"),
    ],
)
def test_doubtful_conversions_are_left_out_and_click_rates_still_run(read, header, row, reason):
    report = read(f"{START},{header}", f"A,1000,50,10,{row}")
    assert report.conversions is None
    assert reason in report.conversions_problem
    assert [check.status for check in report.checks] == ["pass"]
    assert cl.ctr(report).totals.clicks == 50


def test_a_named_kind_takes_only_its_own_value(read):
    rows = f"{START},Leads,Purchases,Purchases conversion value,Cost per lead", "A,99,9,6,3,1,90,2"
    assert read(*rows, conversions="Purchases").conversion_value == [90]
    leads = read(*rows, conversions="Leads")
    assert (leads.conversions, leads.conversion_value) == ([3], None)
    with pytest.raises(cl.InputError, match="a rate or a price"):
        read(*rows, conversions="Cost per lead")


def test_each_ad_keeps_its_kind_of_result(read):
    rows = ["A,9,1,1,2,lead", "A,8,1,1,,", "B,9,1,1,7,reach", "C,9,1,1,,", "B,7,1,1,1,lead"]
    report = read(f"{START},Results,Result indicator", *rows)
    assert report.result_kinds == ["lead", "lead + reach", ""]


def test_days_keep_their_conversions_across_totals_repeats_and_files(tmp_path):
    header = "Day,Ad,Impr.,Clicks,Conversions,Conv. value\n"
    first = "2026-03-01,A,500,5,1.5,30\n2026-03-02,A,600,6,0.25,5\n"
    (tmp_path / "a.csv").write_text(header + first * 2)
    second = "2026-03-03,A,700,7,2,40\n2026-03-04,B,800,8,,\n,Total,1500,15,2,40\n"
    (tmp_path / "b.csv").write_text(header + second)
    report = cl.read_report(tmp_path)
    assert (report.conversions.tolist(), report.conversion_value.tolist()) == ([3.75, 0], [75, 0])
    assert report.dated.ad.tolist() == [0, 0, 0, 1]
    assert report.dated_conversions.tolist() == [1.5, 0.25, 2, 0]
    assert report.dated_value.tolist() == [30, 5, 40, 0]


def test_reports_that_count_different_things_are_not_added():
    tables = [{"Ad": [k], "Impr.": [9], "Clicks": [1], k: [2]} for k in ("Leads", "Purchases")]
    report = cl.read_report(tables)
    assert (report.conversions, "different things" in report.conversions_problem) == (None, True)


def test_a_long_report_keeps_its_figures_across_totals_and_copies(read, monkeypatch):
    """From 200 rows, columns of figures are held packed."""
    rows = [f"{7000 + n % 9},{1 + n // 9},{500 + n},{n % 7},{n}.25,{n % 3},1.5" for n in range(450)]
    total = f"Total,,{sum(range(500, 950))},1345,101137.50,450,"
    header = "Ad ID,Day,Impr.,Clicks,Cost,Conversions,Freq"
    for lines in [*rows[:210], header, *rows[210:], total], [total, *rows, *rows[100:300]]:
        report = read(header, *lines)
        assert report.names == [str(7000 + n) for n in range(9)]
        assert report.spend.tolist() == [sum(range(n, 450, 9)) + 12.5 for n in range(9)]
        assert report.dated_conversions.tolist() == [n % 3 for n in range(450)]
    with pytest.raises(cl.InputError, match="line 452: 'Clicks' is 'x'"):
        read(header, *rows, "7000,60,5,x,1,1,1")
    monkeypatch.setattr("clicklift.ads.exports.grid.MAX_ROWS", 449)
    with pytest.raises(cl.InputError, match="has over 449 rows"):
        read(header, *rows)


def test_pinterests_checkouts_go_before_its_list_of_results(read):
    header = "Ad,Impressions,Pin clicks,Result,Total conversions (Checkout)"
    report = read(f"{header},Total order value (Checkout)", "A,900,9,[17],2,80")
    assert (report.conversions.sum(), report.conversion_value.sum()) == (2, 80)


@pytest.mark.parametrize(("kind", "valued"), [("Website purchases", True), ("Leads", False)])
def test_results_that_are_all_purchases_have_their_value(read, kind, valued):
    header = "Ad,Impressions,Clicks,Result type,Results,Purchases conversion value"
    report = read(header, "A,900,9,Website purchases,2,80", f"B,800,7,{kind},1,30", "C,70,1,,,")
    assert (report.conversion_value is not None) == valued
