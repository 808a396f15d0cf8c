"""Random messy logs, and the rules for counting them stated in plain Python."""

import csv
import datetime as dt
import math
import random
from collections import Counter, defaultdict
from zoneinfo import ZoneInfo

import numpy as np

from clicklift.data.cells import AMOUNTS, Metric

HOUR = dt.timedelta(hours=1)
TICK = dt.timedelta(microseconds=1)
NOBODY = ["", "0", "null", r"\N", "00000000-0000-0000-0000-000000000000"]
KINDS = ["purchase", "purchase", "Purchase", "add_to_cart", "refund"]
SCORES = [None, 0, -3, 0.5, 4, 7.25, 100]
# Clocks in New York go forward on 8 March, and back on 1 November.
STARTS = [dt.datetime(2026, 3, 5, tzinfo=dt.UTC), dt.datetime(2026, 10, 29, tzinfo=dt.UTC)]


def make(seed):
    """Return logs as lists of rows, and options. Times fall on and beside the windows' edges."""
    rng = random.Random(seed)
    origin = rng.choice(STARTS)
    ids = ["7", "007", "it's", "${x}", "na", *(f"u{n}" for n in range(29))]
    arms = ["control", "treatment_a", "treatment_b"][: rng.choice([2, 3])]
    own = {user: arms[position % len(arms)] for position, user in enumerate(ids)}

    def when(first=0, last=12):
        return origin + 12 * HOUR * rng.randint(first, last) + rng.choice([0, 0, 0, -1, 1]) * TICK

    def entry(user, time):
        arm = own.get(user) if user in own and rng.random() < 0.9 else rng.choice(arms)
        device = rng.choice(["phone", " phone", "=desk'", ""])
        return {
            "user_id": user,
            "timestamp": time,
            "arm": arm,
            "device": device,
            "birth": births[user],
        }

    def anyone():
        return rng.choice([*ids, *NOBODY, "stranger"])

    births = defaultdict(lambda: when(-12, 2))
    entries = [entry(user, when(0, 6)) for user in ids] + [
        entry(anyone(), when()) for _ in range(30)
    ]
    for position, arm in enumerate(arms):  # no rule can empty an arm
        births[f"sure{position}"] = origin - HOUR
        entries.append(entry(f"sure{position}", origin) | {"arm": arm})
    logs = {"impressions": entries}
    if rng.random() < 0.5:
        shown = [entry(rng.choice([anyone(), "unassigned"]), when()) for _ in range(40)]
        logs = {"assignments": entries, "impressions": shown}
    logs["clicks"] = [{"user_id": anyone(), "timestamp": when(-1)} for _ in range(40)]
    logs["conversions"] = [
        {
            "user_id": anyone(),
            "timestamp": when(-3),
            "value": rng.choice([10, 12.5, 99.75, 0, -10, None]),
            "order_id": rng.choice(["", f"o{rng.randint(1, 60)}"]),
        }
        for _ in range(80)
    ]
    _add_orders(rng, logs, origin)
    options = {
        "window": rng.choice([None, 48 * HOUR, 72 * HOUR]),
        "start": rng.choice([None, origin + rng.choice([0, 12]) * HOUR]),
        "end": rng.choice([None, origin + 120 * HOUR]),
        "timezone": rng.choice(["UTC", "America/New_York"]),
        "by": rng.choice([None, "device"]),
    }
    _lose_times(rng, logs, entries, options)
    _add_choices(rng, logs, own, options)
    _add_history(rng, logs, options)
    for rows in logs.values():
        rows += rng.choices(rows, k=10)
        rng.shuffle(rows)
    return logs, options


def _add_orders(rng, logs, origin):
    if rng.random() < 0.5:
        for row in logs["conversions"]:
            row["status"] = rng.choice(["paid"] * 6 + ["Cancelled", "failed", ""])
    sure = {"user_id": "sure0", "timestamp": origin + 30 * HOUR, "value": 5, "order_id": ""}
    logs["conversions"].append(dict.fromkeys(logs["conversions"][0], "") | sure)
    for row in rng.choices(logs["conversions"], k=15):  # further items, and rows sent again later
        later = row["timestamp"] + rng.choice([0, 0, 1]) * HOUR
        logs["conversions"].append(row | {"value": rng.choice([3, 10]), "timestamp": later})


def _lose_times(rng, logs, entries, options):
    for rows in (logs["conversions"], entries):
        for row in rows if rng.random() < 0.2 else ():
            row["timestamp"] = row["timestamp"].astimezone(ZoneInfo(options["timezone"])).date()


def _add_choices(rng, logs, own, options):
    if rng.random() < 0.4:
        options["where"] = "bot!=yes"
        for rows in logs.values():
            for row in rows:
                row["bot"] = "no" if "sure" in row["user_id"] or rng.random() < 0.8 else "yes"
    if rng.random() < 0.3:
        options["unit"] = "home"
        homes = {user: rng.choice(["", f"{own[user]} {rng.randint(1, 5)}"]) for user in own}
        for row in next(iter(logs.values())):
            row["home"] = homes.get(row["user_id"], "")
    if rng.random() < 0.3:
        options["event"] = rng.choice([["purchase"], ["purchase", "add_to_cart"]])
        for row in logs["conversions"]:
            row["event"] = "purchase" if "sure" in row["user_id"] else rng.choice(KINDS)


def _add_history(rng, logs, options):
    orders = logs["conversions"]
    if rng.random() < 0.6:
        for row in rng.choices(orders, k=15):
            orders.append(row | {"timestamp": row["timestamp"] - 240 * HOUR, "order_id": ""})
    if "event" in options:
        orders.append(orders[0] | {"event": "add_to_cart"})
    if rng.random() < 0.3:
        options["covariate"] = "score"
        steady, scores = rng.random() < 0.5, defaultdict(lambda: rng.choice(SCORES))
        for row in next(iter(logs.values())):
            row["score"] = scores[row["user_id"]] if steady else rng.choice(SCORES)


def write(logs, folder, seed):
    """Write each log in two files, with times in one spelling or another."""
    rng = random.Random(seed)
    spellings = [
        lambda time: time.isoformat(),
        lambda time: time.astimezone(ZoneInfo("America/New_York")).isoformat(),
        lambda time: (time - dt.datetime(1970, 1, 1, tzinfo=dt.UTC)) // TICK,
    ]
    for name, rows in logs.items():
        spell = rng.choice(spellings)
        for part in (0, 1):
            with (folder / f"{name}-{part}.csv").open("w", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0])[:: 1 - 2 * part])
                writer.writeheader()
                for row in rows[part::2]:
                    times = {k: spell(v) for k, v in row.items() if isinstance(v, dt.datetime)}
                    writer.writerow(row | times)
    return {name: folder / f"{name}-*.csv" for name in logs}


def _midnight(day, zone):
    return dt.datetime.combine(day, dt.time(), zone).astimezone(dt.UTC)


def _with_refunds(rows):
    """Mark refunds. A refund event's value is negative, and its order's if it has none."""
    marked = []
    for row in rows:
        value, event = row["value"], row.get("event") == "refund"
        value = -abs(value) if event and value is not None else value
        marked.append(row | {"value": value, "refund": event or (value or 0) < 0})
    values = defaultdict(list)
    for row in (row for row in marked if row["order_id"] and row["value"] is not None):
        values[row["order_id"]].append(row["value"])
    for row in marked:
        if row["refund"] and row["value"] is None and values[row["order_id"]]:
            row["value"] = -abs(max(values[row["order_id"]]))
    return marked


def _standing(rows):
    """A failed row does not count. Nor does any row of an order that was cancelled."""
    bad = [row for row in rows if row.get("status") == "Cancelled" and not row["refund"]]
    cancelled = {row["order_id"] for row in bad} - {""}
    return [
        row
        for row in rows
        if row["order_id"] not in cancelled
        and (row["refund"] or row.get("status") not in ("Cancelled", "failed"))
    ]


def _with_buyers(rows):
    """A refund that names no user is that of its order's first."""
    rows = sorted(
        rows, key=lambda r: (r["refund"], r["user_id"] in NOBODY, r["timestamp"], r["user_id"])
    )
    buyers = {r["order_id"]: {"user_id": r["user_id"]} for r in rows[::-1] if r["order_id"]}
    return [
        row | buyers.get(row["order_id"], {}) if row["refund"] and row["user_id"] in NOBODY else row
        for row in rows
    ]


def _orders(rows):
    """An order counts once, at its first row, with the other values of that instant as its items.
    Refunds, and rows with no order id, count once each.
    """
    kept, firsts = {}, {}
    for row in sorted(
        rows, key=lambda r: (r["timestamp"], r["user_id"], r["value"] is None, -(r["value"] or 0))
    ):
        line = tuple(row[name] for name in ("order_id", "user_id", "timestamp", "value", "refund"))
        own = row["order_id"] == "" or row["refund"]
        first = row if own else firsts.setdefault(row["order_id"], row)
        if row is first:
            kept.setdefault(line, row | {"order": not row["refund"]})
        elif line[1:3] == (first["user_id"], first["timestamp"]):
            kept.setdefault(line, row | {"order": False})
    return list(kept.values())


def _first_score(rows, user):
    own = [(r["timestamp"], r["score"] is None, r["score"]) for r in rows if r["user_id"] == user]
    return min(own)[-1]


def _band(x):
    return x and math.copysign(float(f"{10 ** (math.floor(6 * math.log10(abs(x))) / 6):.12g}"), x)


def expected(logs, *, window, start, end, timezone, by, event=(), covariate=None, **_):
    """Return each cell's users and sums, and how many users the main rules touched."""
    zone = ZoneInfo(timezone)
    entry_log = "assignments" if "assignments" in logs else "impressions"
    dated = [n for n, rows in logs.items() if not isinstance(rows[0]["timestamp"], dt.datetime)]
    logs = logs | {
        name: [row | {"timestamp": _midnight(row["timestamp"], zone)} for row in logs[name]]
        for name in dated
    }
    everyone = {row["user_id"] for row in logs[entry_log]} - set(NOBODY)
    bots = [row for row in logs[entry_log] if row.get("bot") == "yes"]
    logs = {name: [r for r in rows if r.get("bot") != "yes"] for name, rows in logs.items()}
    carts = [r for r in logs["conversions"] if r.get("event") == "add_to_cart" in event]
    logs["conversions"] = [r for r in logs["conversions"] if r.get("event") != "add_to_cart"]
    latest = max(row["timestamp"] for rows in logs.values() for row in rows)
    logs["conversions"] = _with_buyers(_standing(_with_refunds(logs["conversions"])))
    logs["carts"] = _with_buyers(_standing(_with_refunds(carts)))
    logs = {name: [r for r in rows if r["user_id"] not in NOBODY] for name, rows in logs.items()}
    logs |= {name: _orders(logs[name]) for name in ("conversions", "carts")}
    units = defaultdict(set)
    for row in logs[entry_log]:
        units[row.get("home") or row["user_id"]].add(row["user_id"])
    users, entries, history, touched = [], [], [], Counter()
    touched["where"] = len(everyone.difference(*units.values()))
    for ids in units.values():
        own = {name: [row for row in rows if row["user_id"] in ids] for name, rows in logs.items()}
        rows = own[entry_log]
        seen, arm = min((row["timestamp"], row["arm"]) for row in rows)
        segment = min(r["device"].strip() or "(empty)" for r in rows if r["timestamp"] == seen)
        entry = opens = max(seen, start or seen)
        day = entry.astimezone(zone).date()
        if dated:
            opens = _midnight(day, zone)
            opens = max(opens, start) if start and "conversions" not in dated else opens
        closes = opens + window if window else end or dt.datetime.max.replace(tzinfo=dt.UTC)
        if start and min(row["birth"] for row in rows) > start:
            touched["born_late"] += len(ids)
            continue
        if closes > (end or latest) if window else entry >= closes:
            touched["unfinished"] += len(ids)
            continue
        in_time = [r for r in rows + own["impressions"] if not end or r["timestamp"] < end]
        touched["both_arms"] += len({row["arm"] for row in in_time}) > 1
        if window:
            touched[f"inside {arm}"] += sum(r["timestamp"] < closes for r in own["impressions"])
        inside = [row for row in own["conversions"] if opens <= row["timestamp"] < closes]
        orders = [row["timestamp"] for row in inside if row["order"]]
        revenue = max(sum(row["value"] or 0 for row in inside), 0)
        before = min([seen, *(row["timestamp"] for row in bots if row["user_id"] in ids)])
        before = _midnight(before.astimezone(zone).date(), zone) if dated else before
        earlier = [row for row in own["conversions"] if row["timestamp"] < before]
        x = max(sum(row["value"] or 0 for row in earlier), 0)
        if covariate:
            scores = [score for one in ids if (score := _first_score(rows, one)) is not None]
            x = sum(scores) if scores else None
        entries.append(entry)
        history += [row["timestamp"] for row in earlier]
        carted = any(opens <= row["timestamp"] < closes and row["order"] for row in own["carts"])
        shown = any(r["arm"] != "control" and r["timestamp"] < closes for r in own["impressions"])
        key = (
            arm,
            segment if by else None,
            day,
            shown if "assignments" in logs else None,
            any(row["order"] for row in earlier),
            any(entry <= row["timestamp"] < closes for row in own["clicks"]),
            min(orders).astimezone(zone).date() if orders else None,
            int(str(int(revenue))[0]) * 10 ** (len(str(int(revenue))) - 1),
        )
        users.append((key, x, revenue, len(orders), carted))
    long_ago = any(time <= min(entries) - 72 * HOUR for time in history)
    adjusted = covariate or (long_ago and any(user[1] for user in users))
    cells = defaultdict(lambda: np.zeros(12))
    for key, known, revenue, orders, carted in users:
        band, x = (_band(known), known or 0) if adjusted else (0, 0)
        sums = (1, revenue, revenue**2, orders, orders**2, carted)
        cells[*key, band] += (
            *sums,
            x,
            x * x,
            x * bool(orders),
            x * revenue,
            x * orders,
            x * carted,
        )
    return {key: tuple(sums) for key, sums in cells.items()}, +touched


def observed(counts):
    """Put counts in the form that `expected` returns."""
    cells = counts.cells
    zeros = np.zeros(len(cells.arm))
    band, *x = cells.covariate[2:] if cells.covariate else (zeros,) * 3
    carts = cells.metrics.get("add_to_cart", Metric(zeros))
    keys = [
        np.array(cells.arm_names)[cells.arm],
        cells.segments.get("device"),
        *(cells.entry_day, cells.exposed, cells.converted_before),
        *(cells.clicked, cells.conversion_day, cells.revenue_band),
        np.where(np.isnan(band), None, band),
    ]
    keys = [[None] * len(cells.arm) if key is None else key.tolist() for key in keys]
    revenue, orders = (cells.primary.amounts[name] for name in ("revenue", "orders"))
    products = [cells.primary.with_covariate.get(n, zeros) for n in ("converters", *AMOUNTS)]
    products.append(carts.with_covariate.get("converters", zeros))
    sums = cells.users, *revenue, *orders, carts.converters, *x, *products
    assert (cells.primary.converters == cells.users * (orders.total > 0)).all()
    rules = ("born_late", "unfinished", "both_arms", "where")
    touched = Counter({rule: counts.audit.total(rule) for rule in rules})
    shown = cells.has_windows and cells.impressions is not None
    for arm, name in enumerate(cells.arm_names if shown else ()):
        touched[f"inside {name}"] = round(cells.impressions_in_window[cells.arm == arm].sum())
    return dict(zip(zip(*keys, strict=True), zip(*sums, strict=True), strict=True)), +touched


# Each is 15 March 2026 at 18:30:00 UTC, where the zone is New York.
SPELLINGS = [
    *("2026-03-15T18:30:00Z", "2026-03-15t18:30:00z", "2026-03-15 18:30:00 UTC"),
    *("2026-03-15T14:30:00-04:00", "2026-03-16 00:00:00+0530", "2026-03-15 20:30:00+02"),
    *("2026-03-15 14:30:00 -0400", "2026-03-15 15:00:00-03:30", "2026-03-15T18:30Z"),
    *("2026-03-15 14:30:00", "2026-03-15 14:30:00.000", "2026-03-15T14:30:00.000000000"),
    *("2026/03/15 14:30", " 2026-03-15 14:30:00 ", "2026-03-15 14:30:00,000", "20260315T183000Z"),
    *("15/03/2026 14:30", "3/15/2026 2:30:00 PM", "3/15/26 2:30 pm", "15.03.2026 14:30:00"),
    *("15 Mar 2026 14:30", "March 15, 2026 2:30 PM", "Sun, 15 Mar 2026 18:30:00 GMT"),
    *("15/Mar/2026:14:30:00 -0400", "15-Mar-26 14:30", "3/16/2026 12:00 AM +05:30"),
    *("3/15/2026 12:30 PM -06:00", "20260315143000", "3/15/2026 2:30:00\u202fPM"),
    *("2026-03-15 13:30:00 America/Chicago", "2026-03-16 03:30 Asia/Tokyo", "46096.6041666667"),
    *("2026-03-15T19:30:00+01:00[Europe/Paris]", "15. März 2026, 14:30", "46096,6041666667"),
    *("domingo, 15 de março de 2026 14:30", "March 15th, 2026 at 2:30 PM"),
    *("1.7735994e+09", "1.7735994E9", "1.7735994e+15"),
    *("1773599400", "1773599400.0", "1773599400000", "1773599400000000", "1773599400000000000"),
]
