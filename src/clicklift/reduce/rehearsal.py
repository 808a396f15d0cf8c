"""Before a warehouse is trusted, it reduces a few rows whose answer is known.

The rows hold what warehouses differ on: the case of ids, quotes and backslashes, a user with no
match, a window's last microsecond, and the night that clocks go back.
"""

import datetime as dt
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from clicklift.data.counts import Counts
from clicklift.engines.base import Engine
from clicklift.engines.columns import Kind
from clicklift.errors import ClickliftError
from clicklift.parse.times import UNIX
from clicklift.sources.opening import open_table

_ZONE = "America/New_York"
_ODD = "it's \\ 5%% é"
_USERS = [
    ("user_id", "arm", "converted", "revenue", "entry_day", "device"),
    ("a", "0", False, None, dt.date(2026, 3, 2), _ODD),
    ("A", "0", True, 0.25, dt.date(2026, 3, 2), _ODD),
    ("b", "1", True, 12.5, dt.date(2026, 3, 2), _ODD),
    ("c", "1", True, 3.0, dt.date(2026, 3, 2), _ODD),
    ("c", "1", False, None, dt.date(2026, 3, 13), _ODD),
    ("d", "1", True, 99.0, dt.date(2026, 3, 13), "bot"),
]
# Users, converters and revenue, by arm and day of entry.
_USERS_GIVE = {
    ("0", "2026-03-02"): [2, 1, 0.25],
    ("1", "2026-03-02"): [2, 2, 15.5],
    ("1", "2026-03-13"): [1, 0, 0],
}

_time = dt.datetime.fromisoformat
_IMPRESSIONS = [
    ("user_id", "timestamp", "arm", "device", "home"),
    ("a", _time("2026-11-01 03:00Z"), "0", _ODD, "h"),  # still 31 October in New York
    ("A", _time("2026-11-01 06:00Z"), "1", _ODD, "H"),
    ("A", _time("2026-11-01 07:00Z"), "0", "late", "H"),
    ("b", _time("2026-11-01 06:00Z"), "1", _ODD, "H"),
    ("b", _time("2026-11-02 06:00Z"), "1", _ODD, "H"),  # as the window closes
    (None, _time("2026-11-01 06:00Z"), "1", _ODD, None),
]
_CONVERSIONS = [
    ("user_id", "timestamp", "value", "order_id"),
    ("A", _time("2026-11-01 01:30"), 12.5, "1"),  # the second 1:30 of that night
    ("A", _time("2026-11-01 01:30"), 12.5, "1.0"),
    ("A ", _time("2026-11-02 00:59:59.999999"), 3.0, "2"),
    ("b", _time("2026-11-02 01:00"), 7.0, "3"),
    ("z", _time("2026-11-03 12:00"), None, "4"),
]
_LOGS_GIVE = {("0", "2026-10-31"): [1, 0, 0], ("1", "2026-11-01"): [2, 1, 15.5]}
_ADS_IN_WINDOWS = 4
_HOMES_GIVE = _LOGS_GIVE | {("1", "2026-11-01"): [1, 1, 15.5]}

_SALES = [
    ("region", "date", "revenue"),
    (_ODD, _time("2026-11-01 03:59:59.999999Z"), 0.25),
    (_ODD, _time("2026-11-01 04:00Z"), 12.5),
    (_ODD, _time("2026-11-02 04:30Z"), 3.0),  # that day has 25 hours
    ("b", _time("2026-10-31 12:00Z"), 7.0),
    ("b", _time("2026-11-01 13:00Z"), 1.5),
    ("b", _time("2026-11-01 14:00Z"), None),
]
_SALES_GIVE = {_ODD: [0.25, 15.5], "b": [7.0, 1.5]}


def _constant(engine: Any, value: Any) -> str:
    if isinstance(value, dt.datetime):
        if Kind.LOCAL_TIME not in engine.spelling.kinds:  # every time has a zone there
            value = value.replace(tzinfo=value.tzinfo or ZoneInfo(_ZONE), fold=1)
        micros = (value.replace(tzinfo=value.tzinfo or dt.UTC) - UNIX) // dt.timedelta(
            microseconds=1
        )
        return engine.moment(micros, Kind.INSTANT if value.tzinfo else Kind.LOCAL_TIME)
    if isinstance(value, dt.date):
        return engine.moment((value - UNIX.date()) // dt.timedelta(microseconds=1), Kind.DATE)
    if isinstance(value, float):
        return f"CAST({value} AS DOUBLE)"
    return engine.literal(value) if isinstance(value, str) else str(value).replace("None", "NULL")


def _table(engine: Any, rows: Sequence[Sequence[Any]]) -> Any:
    selects = [
        ", ".join(
            f'{_constant(engine, v)} AS "{name}"' for name, v in zip(rows[0], row, strict=True)
        )
        for row in rows[1:]
    ]
    return open_table(engine, engine.native(f"SELECT {' UNION ALL SELECT '.join(selects)}"), any)


def _figures(counts: Counts) -> dict[tuple[str, str], list[float]] | None:
    cells, found = counts.cells, dict[tuple[str, str], list[float]]()
    revenue = cells.primary.amounts.get("revenue")
    if cells.entry_day is None or revenue is None or set(cells.segments["device"]) != {_ODD}:
        return None
    for row, arm in enumerate(cells.arm):
        sums = found.setdefault((cells.arm_names[arm], str(cells.entry_day[row])), [0, 0, 0])
        for place, column in enumerate([cells.users, cells.primary.converters, revenue.total]):
            sums[place] += column[row]
    return found


def _rehearse(engine: Any, gives_the_answer: Callable[[], bool]) -> None:
    lead = f"On a few rows whose answer is known, {engine.spelling.title}"
    fix = "Check --dialect, or export them as Parquet."
    try:
        is_right = gives_the_answer()
    except ClickliftError as error:
        raise ClickliftError(f"{lead} failed. {error} {fix}") from None
    if not is_right:
        raise ClickliftError(f"{lead} gave another, so its counts cannot be trusted. {fix}")


def _agree(counts: Counts, answer: object, rule: str) -> bool:
    return _figures(counts) == answer and counts.audit is not None and counts.audit.total(rule) == 1


def rehearse_users(read_users: Callable[..., Counts], engine: Engine) -> None:
    def is_right() -> bool:
        counts = read_users(_table(engine, _USERS), by="device", where="device!=BOT")
        return _agree(counts, _USERS_GIVE, "repeated_ids")

    _rehearse(engine, is_right)


def rehearse_logs(read_events: Callable[..., Counts], engine: Engine) -> None:
    def is_right() -> bool:
        read = partial(
            read_events,
            impressions=_table(engine, _IMPRESSIONS),
            conversions=_table(engine, _CONVERSIONS),
            user_id="user_id",
            by="device",
            timezone=_ZONE,
        )
        counts = read(window="1d", ignore="home")
        inside = counts.cells.impressions_in_window
        if inside is None or round(inside.sum()) != _ADS_IN_WINDOWS:
            return False
        answers = [(counts, _LOGS_GIVE)]
        if engine.repeats_steps:  # there the query takes another form with no window, or with units
            answers.append((read(end="2026-11-02 01:00", unit="home"), _HOMES_GIVE))
        return all(_agree(found, answer, "both_arms") for found, answer in answers)

    _rehearse(engine, is_right)


def rehearse_regions(read_cells: Callable[[Any, Any], Any], engine: Engine) -> None:
    def is_right() -> bool:
        cells = read_cells(_table(engine, _SALES), {"timezone": _ZONE})
        days = list(map(str, cells.dates))
        sums = dict(zip(cells.regions, cells.outcomes.T.tolist(), strict=True))
        return days == ["2026-10-31", "2026-11-01"] and sums == _SALES_GIVE

    _rehearse(engine, is_right)
