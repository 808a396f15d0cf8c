"""The reduction's rows as a counts table."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from clicklift.data.arrays import Bools, Floats
from clicklift.data.cells import AMOUNTS, Cells, Covariate, Metric, Sums
from clicklift.engines.base import Fetched
from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse.headers import quoted
from clicklift.parse.times import DAY, show_time
from clicklift.reduce.bands import covariate_bands, revenue_bands
from clicklift.reduce.logs.codes import (
    ANY_TREATMENT,
    CELL,
    CONVERSION,
    IMPRESSION,
    LOGS,
    OTHER_ARM,
    UNREAD,
    Fate,
    Part,
)
from clicklift.reduce.logs.plan import Plan
from clicklift.reduce.logs.rules import Reading, Rules
from clicklift.reduce.logs.tally import STAMPS
from clicklift.reduce.merging import derived_segment
from clicklift.reduce.segments import spelled_alike
from clicklift.sources.amounts import steady

# Conversions that begin later than this before the test tell too little of anyone's past.
_SHORTEST_HISTORY = 3 * DAY


def _where(rows: Fetched, chosen: Bools) -> Fetched:
    return {name: column[chosen] for name, column in rows.items()}


def _with_repeats(events: Fetched) -> Fetched:
    """Tally apart the further copies of conversions that would otherwise have been placed."""
    fate = events["fate"]
    placed = (fate <= Fate.BEFORE_ENTRY) | np.isin(fate, [Fate.ON_ENTRY_DAY, Fate.AFTER_WINDOW])
    copies = events["copies"] * (placed & (events["log"] == CONVERSION))
    repeats = _where(events | {"n": copies, "fate": np.full_like(fate, Fate.REPEATED)}, copies > 0)
    events = events | {"n": events["n"] - copies}
    return {name: np.r_[column, repeats[name]] for name, column in events.items()}


class Results:
    def __init__(self, plan: Plan, reading: Reading, rules: Rules, found: Fetched) -> None:
        self.plan, self.reading, self.rules = plan, reading, rules
        self.users, self.outcomes, events, self.shown = (
            _where(found, found["part"] == part) for part in range(Part.END)
        )
        events = _with_repeats(events)
        # The audit, the checks and the end of the data answer to the first metric alone.
        self.events = _where(events, events["metric"] == 0)
        self.other_metrics = _where(events, events["metric"] > 0)
        self.ads = _where(self.events, self.events["log"] == IMPRESSION)
        self.kept = self.users["fate"] == Fate.KEPT
        orders = self.events["log"] == CONVERSION
        fates = set(self.events["fate"][orders].tolist())
        # A value column that is empty throughout says nothing about revenue.
        self.no_values = Fate.NO_VALUE in fates and Fate.KEPT not in fates
        self.valued = (
            bool(plan.orders.log.value) and plan.orders.one_currency and not self.no_values
        )
        self.data_end = int(self.events["last_time"].max(initial=0))

    @property
    def constant_columns(self) -> list[Column]:
        """The entry log's steady columns, if they turned out to have one value throughout."""
        entry, events = self.plan.entry, self.events
        own = (events["log"] == LOGS.index(entry.name)) & (events["fate"] < Fate.DROPPED)
        stamps = {stamp for name in STAMPS if name in events for stamp in events[name][own]}
        return entry.steady if len(stamps) == 1 else []

    def require_users(self, source: str) -> None:
        """Say which rule emptied an arm, if one did."""
        arms, rules = self.users["arm"][self.kept], self.rules
        if (unit := self.plan.entry.unit) and self.users["two_units"].any():
            raise InputError(
                f"{source} gives some users more than one {quoted(unit.name)} (--unit), so their "
                "conversions belong to no one unit. If every log has that column, give it as "
                "--user-id instead."
            )
        if rules.start and rules.start > self.data_end:
            raise InputError(f"--start is after the latest event, {show_time(self.data_end)}.")
        if (arms == 0).any() and (arms > 0).any():
            return
        if (self.users["fate"] == Fate.UNFINISHED).any():
            end = show_time(rules.end or self.data_end)
            raise InputError(
                f"An arm has no user whose window is finished by {end}, where the data ends. "
                "Shorten --window, or give a later --end if the logs are complete until then."
            )
        if (self.users["fate"] == Fate.BORN_LATE).any():
            raise InputError("An arm has no cookie born before --start. Check it, and --birth.")
        if not len(self.users["fate"]):
            raise InputError(f"{source} has no row with a user id. Name the column with --user-id.")

    def _covariate(self, rows: Fetched) -> Covariate | None:
        sums = rows["x"].astype(float), rows["x_squared"].astype(float)
        if column := self.plan.entry.covariate:
            return Covariate(column.name, True, covariate_bands(rows["known_band"]), *sums)
        before = (self.events["log"] == CONVERSION) & (self.events["fate"] == Fate.BEFORE_ENTRY)
        if not (self.reading.banded and sums[0].any()):
            return None
        began = self.users["first_time"][self.kept].min()
        if began - self.events["first_time"][before].min() < _SHORTEST_HISTORY:
            return None
        name = f"{'revenue' if self.plan.orders.in_money else 'orders'} before entry"
        return Covariate(name, False, covariate_bands(rows["band"]), *sums)

    def _metric(self, rows: Fetched, n: int, adjusted: bool) -> Metric:
        valued = self.plan.orders.one_currency and rows[f"revenue_{n}"].any() if n else self.valued
        amounts = {
            name: Sums(rows[f"{name}_{n}"].astype(float), rows[f"{name}_{n}_squared"].astype(float))
            for name in AMOUNTS
            if valued or name != "revenue"
        }
        products = {
            name: rows[f"x_{name}_{n}"].astype(float)
            for name in ("converters", *amounts)
            if adjusted
        }
        return Metric(rows[f"converters_{n}"].astype(np.int64), amounts, products)

    def _costs(self, cells: Cells, rows: Fetched) -> dict[str, Any]:
        """Spread each cell's costs over its users, who are about to be split by what they did."""
        if not self.reading.costs:
            return {}
        paid = self.shown if self.rules.window else self.users
        paid = _where(paid, paid["fate"] == Fate.KEPT)
        keys = [np.r_[rows[name], paid[name]] for name in CELL]
        own, theirs = np.split(np.unique(keys, axis=1, return_inverse=True)[1], [len(cells.users)])
        share = cells.users / np.bincount(own, cells.users)[own]
        return {
            name: np.bincount(theirs, paid[name], own.max() + 1)[own] * share
            for name in self.reading.costs
            if paid[name].any()
        }

    def cells(self) -> Cells:
        """Subtract active users from each cell's total, then append their outcome rows."""
        active = self.outcomes
        moved = {name: np.zeros_like(column) for name, column in active.items()}
        moved |= {name: active[name] for name in CELL}
        named = self.plan.entry.covariate is not None
        moved |= {name: -active[name] for name in ("n", *("x", "x_squared") * named)}
        rows = {n: np.concatenate([self.users[n][self.kept], moved[n], active[n]]) for n in active}
        users, converted = rows["n"].astype(np.int64), rows["orders_0"] > 0
        covariate = self._covariate(rows)
        cells = Cells(
            arm_names=self.reading.arms.names,
            arm=rows["arm"].astype(np.int64),
            users=users,
            metrics={
                name: self._metric(rows, position, covariate is not None)
                for position, name in enumerate(self.plan.orders.metrics)
            },
            covariate=covariate,
            revenue_band=revenue_bands(rows["revenue_band"])
            if self.valued and self.reading.banded
            else None,
            clicked=rows["clicked"] > 0 if "clicks" in self.reading.logs else None,
            exposed=rows["exposed"] > 0 if self.reading.exposure else None,
            converted_before=rows["converted_before"] > 0,
            entry_day=rows["entry_day"].astype("datetime64[D]"),
            conversion_day=np.where(
                converted, rows["conversion_day"].astype("datetime64[D]"), np.datetime64("NaT", "D")
            ),
        )
        cells = replace(cells, **self._costs(cells, rows))
        texts = np.array(self.reading.traits, object).T
        traits = {
            c: values[rows["segment"]] for c, values in zip(self.plan.traits, texts, strict=True)
        }
        segments = {
            name: spelled_alike(traits[one], users) if one else derived_segment(cells, name, "")
            for name, one in self.plan.segments.items()
        }
        strata = {name: traits[column] for name, column in self.plan.strata.items()}
        return replace(cells, segments=segments, strata=strata)

    def _arm_totals(self) -> Iterator[tuple[str, Floats]]:
        users, shown, arms = self.users, self.shown, len(self.reading.arms.names)

        def by_arm(rows: Fetched, chosen: Bools) -> Floats:
            return np.bincount(rows["arm"][chosen], rows["n"][chosen], UNREAD).astype(float)

        # A spend is for the days up to the end, so what came later takes no share of it.
        gone = np.isin(users["fate"], [Fate.UNFINISHED, Fate.BORN_LATE]) & (users["after_end"] == 0)
        if gone.any():
            yield "users_left_out", by_arm(users, gone)[:arms]
        if self.rules.window and not self.reading.counts_ads:
            yield "users_cut_by_window", by_arm(users, self.kept & (users["cut"] > 0))[:arms]
        elif self.rules.window:
            nameless = (self.ads["fate"] == Fate.NO_ID) & (self.ads["after_end"] == 0)
            every = by_arm(shown, shown["after_end"] == 0) + by_arm(self.ads, nameless)
            # Ads shown to nobody in the test were paid for too, and name no arm.
            every[1:arms] *= 1 + every[ANY_TREATMENT] / max(every[1:arms].sum(), 1)
            yield "impressions", every[:arms].round()
            yield "impressions_in_window", by_arm(shown, shown["fate"] == Fate.KEPT)[:arms]
        if share := self._share_after_end():
            yield "users_after_end", share * by_arm(users, self.kept & (users["arm"] > 0))[:arms]

    def _share_after_end(self) -> float:
        """Return the share of the treated's ads, or else of the treated, that came too late."""
        rows = self.users
        if self.reading.counts_ads:
            rows = _where(self.ads, self.ads["fate"] < Fate.DROPPED)
        treated = rows["n"] * ~np.isin(rows["arm"], [0, OTHER_ARM, UNREAD])
        return float(treated @ rows["after_end"] / max(treated.sum(), 1))

    def with_arm_totals(self, cells: Cells) -> Cells:
        """Record what part of the spend the counts answer for."""
        share = cells.users / np.bincount(cells.arm, cells.users)[cells.arm]
        columns: dict[str, Any] = {
            name: steady(sums[cells.arm] * share) for name, sums in self._arm_totals()
        }
        return replace(cells, **columns)
