"""What each user with an event did, for each metric, and the sums of that."""

from clicklift.data.cells import AMOUNTS
from clicklift.engines.base import Engine
from clicklift.reduce.bands import covariate_code, revenue_code
from clicklift.reduce.logs.codes import CLICK, CONVERSION, Fate, flag
from clicklift.reduce.logs.groupings import Grouping, as_they_are
from clicklift.reduce.logs.rules import Reading, Rules


def _count(condition: str) -> str:
    return f"count(CASE WHEN {condition} THEN 1 END)"


def active_users(reading: Reading) -> Grouping:
    order = f"log = {CONVERSION} AND fate <= {Fate.NO_VALUE:d}"
    before = f"log = {CONVERSION} AND fate = {Fate.BEFORE_ENTRY:d} AND metric = 0"
    x = _count(f"{before} AND part = {Fate.KEPT:d}")
    if "x" in reading.entry.columns:
        x = "max(x)"
    elif reading.orders.in_money:
        # An order's further item is dated with the order, but may have been added after entry.
        x = f"greatest(coalesce(sum(CASE WHEN {before} AND logged < cutoff THEN value END), 0), 0)"
    own = {
        "clicked": f"max({flag(f'log = {CLICK} AND fate = {Fate.KEPT:d}')})",
        "converted_before": f"max({flag(f'{before} AND part <> {Fate.REFUND:d}')})",
        "first_order": f"min(CASE WHEN metric = 0 AND {order} THEN t END)",
        "user_x": f"CAST({x} AS DOUBLE)",
    }
    for n in range(len(reading.orders.metrics)):
        revenue = f"sum(CASE WHEN metric = {n} AND fate <= {Fate.REFUND:d} THEN value END)"
        revenue = revenue if "value" in reading.logs["conversions"].columns else "0"
        own[f"user_orders_{n}"] = f"CAST({_count(f'metric = {n} AND {order}')} AS DOUBLE)"
        own[f"user_revenue_{n}"] = f"CAST(greatest(coalesce({revenue}, 0), 0) AS DOUBLE)"
    return Grouping(as_they_are(["whose", "mixed", *reading.cell]), own)


def _sums(reading: Reading) -> dict[str, str]:
    sums = {"x": "user_x", "x_squared": "user_x * user_x"}
    for n in range(len(reading.orders.metrics)):
        converted = flag(f"user_orders_{n} > 0")
        sums |= {f"converters_{n}": converted, f"x_converters_{n}": f"user_x * {converted}"}
        for name in (f"{amount}_{n}" for amount in AMOUNTS):
            own = f"user_{name}"
            sums |= {name: own, f"{name}_squared": f"{own} * {own}", f"x_{name}": f"user_x * {own}"}
    return {name: f"CAST(sum({term}) AS DOUBLE)" for name, term in sums.items()}


def outcomes(engine: Engine, reading: Reading, rules: Rules) -> Grouping:
    keys = as_they_are([*reading.cell, "clicked", "converted_before", "mixed"]) | {
        "conversion_day": rules.clock.day(engine, "first_order"),
        "band": covariate_code("user_x") if reading.banded else "0",
        "revenue_band": revenue_code("user_revenue_0") if reading.banded else "0",
    }
    return Grouping(keys, {"n": "count(*)", "most_orders": "max(user_orders_0)", **_sums(reading)})
