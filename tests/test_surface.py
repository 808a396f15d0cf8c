"""The public names: their types, their docstrings, and the flags that mirror their keywords."""

import doctest
import inspect
import re
from pathlib import Path

import pytest

import clicklift as cl

PUBLIC = {name: getattr(cl, name) for name in cl.__all__}
FUNCTIONS = [name for name, value in PUBLIC.items() if inspect.isfunction(value)]
PYTHON_ONLY = {"names"}

PROGRAM = """
import clicklift as cl

result = cl.analyze(cl.example("campaign-2"), level=0.9, assume="no-harm")
lift: float = result.campaign.lift.median
users: int = cl.read_users("users.csv", by=["device"]).control_users
clicks: int = cl.ctr("4/5").ads[0].clicks
power: float = cl.plan(conversion_rate=0.01, lift=0.1).power
saved: cl.Analysis = result
cl.analyse("users.csv")  # wrong
cl.analyze("users.csv", levle=0.9)  # wrong
cl.analyze("users.csv", assume="noharm")  # wrong
cl.read_users("users.csv", window="7d")  # wrong
cl.read_events(impresions="a.csv")  # wrong
cl.ctr("4/5", levle=0.9)  # wrong
cl.forecast("4/5", next_spnd=10)  # wrong
cl.simulate(user=100)  # wrong
cl.example("campaign-3")  # wrong
result.campaign.lfit  # wrong
name: str = result.campaign.lift.low  # wrong
"""


@pytest.mark.typing
def test_mypy_rejects_just_the_wrong_lines():
    from mypy import api as mypy

    report, *_ = mypy.run(["-c", PROGRAM, "--config-file=", "--follow-imports=silent"])
    rejected = {int(line) for line in re.findall(r"^<string>:(\d+): error", report, re.MULTILINE)}
    wrong = {n for n, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert rejected == wrong, report


@pytest.mark.parametrize("name", [*FUNCTIONS, "Counts"])
def test_a_docstring_says_what_is_returned_with_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(PUBLIC[name])
    assert name == "Counts" or "\nReturns\n---" in text
    example = doctest.DocTestParser().get_doctest(text, {"cl": cl}, name, None, 0)
    failures = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    assert runner.run(example, out=failures.append).attempted
    assert not failures, "".join(failures)


def keywords(function):
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            yield from parameter.annotation.__args__[0].__annotations__
        elif parameter.kind is parameter.KEYWORD_ONLY:
            yield name


@pytest.mark.parametrize(
    "name", "analyze review ctr cpa forecast plan assign simulate validate calibrate".split()
)
def test_every_keyword_is_a_flag(name, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    flags = set(re.findall(r"--([a-z-]+)", command(name, "--help").out))
    assert {word.replace("_", "-") for word in set(keywords(PUBLIC[name])) - PYTHON_ONLY} <= flags


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda: cl.analyze(cl.example("campaign-1"), levle=0.9), "level"),
        (lambda: cl.analyze("users.csv", contol_arm="a"), "control_arm"),
        (lambda: cl.read_users("users.csv", convertd="a"), "converted"),
        (lambda: cl.read_events(impresions="a.csv"), "impressions"),
        (lambda: cl.ctr("4/5", prior_meen=0.1), "prior_mean"),
        (lambda: cl.simulate(user=10), "users"),
    ],
)
def test_a_mistyped_keyword_is_refused_with_the_right_one(call, meant):
    with pytest.raises(cl.InputError, match=f"Did you mean '{meant}'"):
        call()


def test_the_reference_has_every_public_name():
    page = (Path(__file__).parent.parent / "docs/api.md").read_text("utf-8")
    assert set(re.findall(r"^::: clicklift\.(\w+)", page, re.MULTILINE)) == set(PUBLIC) - {
        "__version__"
    }


@pytest.mark.parametrize(
    ("name", "in_order"),
    [
        ("analyze", "--spend --by --output --control --impressions --assume --seed --engine"),
        ("cpa", "--target --output --sheet"),
    ],
)
def test_help_has_the_usual_flags_first(name, in_order, command):
    listed = re.findall(r"^│ (--[a-z-]+)", command(name, "--help").out, re.MULTILINE)
    assert len(set(listed)) == len(listed)
    assert [flag for flag in listed if flag in in_order.split()] == in_order.split()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("geo analyze x.csv --start 2026-03-02 --end=2026-03-20", "--last-day? That date counts"),
        ("plan --share 0.3", "--treatment-share"),
        ("plan --powr 0.3", "--power"),
        ("assign x.csv", "--salt is missing"),
        ("analyze --example campaign-1 --spend cost", "--spend-column"),
    ],
)
def test_another_commands_flag_leads_to_this_ones(typed, meant, command):
    assert meant in command(*typed.split()).err


def test_python_gets_the_same_hints_and_a_far_flag_gets_none(command):
    with pytest.raises(cl.InputError, match="Did you mean 'last_day'"):
        cl.geo_analyze("x.csv", start="2026-03-02", end="2026-03-20")
    assert "Did you mean" not in command("review", "x.csv", "--margin", "0.3").err
