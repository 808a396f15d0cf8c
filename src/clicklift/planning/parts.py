"""A plan's optional parts, each with its section: settling a result, and the clickers."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from clicklift.data.estimates import Estimate, Range
from clicklift.render.document import Column, Row, Section, Table
from clicklift.render.units import Unit, show


class Size(NamedTuple):
    users: int
    chance: float  # of settling it, either way
    prob_keep: float
    days: int | None
    cost: float | None


@dataclass(frozen=True, kw_only=True)
class Settlement:
    """The chances average over all that the earlier test says the lift may be."""

    question: str  # "profit" or "effect"
    planned: Size
    others: tuple[Size, ...]
    affordable: bool | None  # of the size that the result itself advised

    def verdict(self, unit: Unit) -> str:
        size = self.planned
        days = f" over {size.days:,} days" if size.days else ""
        cost = f", with a spend of {show(size.cost, unit)}," if size.cost else ""
        what = "pays" if self.question == "profit" else "works"
        chance = show(size.chance, Unit.PROBABILITY)
        said = (
            f"A new test of {size.users:,} users{days}{cost} would settle whether the campaign "
            f"{what} in {chance} of cases."
        )
        if self.affordable is False:
            said += " No affordable test is likely to: decide on other grounds, or change the ads."
        return said

    def headline(self, unit: Unit) -> list[Row]:
        key, size = "settlement.planned", self.planned
        rows = [
            Row("users", "Users, both arms", size.users, Unit.COUNT),
            Row(f"{key}.chance", "Chance of settling it", size.chance, Unit.PROBABILITY),
            Row("days", "Days of entry", size.days, Unit.COUNT),
            Row(f"{key}.cost", "Spend", size.cost, unit),
        ]
        return [row for row in rows if row.value is not None]

    def section(self, unit: Unit) -> Section:
        sizes = sorted({size.users: size for size in (*self.others, self.planned)}.values())
        users, chance, keep, days, cost = zip(*sizes, strict=True)
        columns = [
            Column("users", "Users", [f"{n:,}" for n in users], Unit.TEXT),
            Column("chance", "Settles it", chance, Unit.PROBABILITY),
            Column("prob_keep", "Shows a gain", keep, Unit.PROBABILITY),
            *([Column("days", "Days", days, Unit.COUNT)] if days[0] else []),
            *([Column("cost", "Spend", cost, unit)] if cost[0] else []),
        ]
        notes = [
            "The chances allow for all that the lift may be, after the first test. Days and spend "
            "are at that test's pace and prices, though new users often come more slowly in time.",
            "Choose a size now, and judge the new test alone. Adding users until the answer "
            "comes out right would make a wrong answer much likelier.",
        ]
        return Section("What each size would settle", table=Table("sizes", columns), notes=notes)


class ClickerOutlook(NamedTuple):
    """What `analyze` will give if the counts come out as expected. Harm has no no-harm ranges."""

    click_rate: float
    baseline_ratio: float
    clickers: float
    clicker_converters: float
    effect: float
    effect_range: Range
    no_harm_effect_range: Range | None
    narrowest_range: Range  # with unlimited users; the no-harm one if the lift is positive
    break_even_ratio: Estimate
    answerable: bool  # whether enough users would show the sign of the clicker effect

    def conclusion(self) -> str:
        narrowest = show(self.narrowest_range, Unit.EFFECT)
        if self.no_harm_effect_range:
            narrowest += " if the ad harms no one"
        if self.answerable:
            clear = self.effect_range.low > 0 or self.effect_range.high < 0
            now = "This test should" if clear else "A larger test could"
            return (
                f"{now} show which way the ad moves clickers. No size can say how far: with "
                f"unlimited users the range is still {narrowest}."
            )
        return (
            "No size of test can show whether the ad changes what clickers do: with unlimited "
            f"users their range is still {narrowest}. The control arm does not show who "
            "would have clicked. Logging conversions before entry can narrow it "
            "(analyze --assume stable-ratio)."
        )

    def section(self) -> Section:
        def row(key: str, label: str, unit: Unit, note: str = "") -> Row:
            return Row(f"clickers.{key}", label, getattr(self, key), unit, note)

        ranges = {"effect_range": "Expected range", "no_harm_effect_range": "If it harms no one"}
        rows = [
            row("baseline_ratio", "Baseline ratio", Unit.RATIO, "assumed; set by --baseline-ratio"),
            row("clickers", "Expected clickers", Unit.COUNT),
            row("clicker_converters", "Expected converting clickers", Unit.COUNT),
            row("effect", "Clicker effect at this lift", Unit.EFFECT),
            *(
                row(key, label, Unit.EFFECT, self._width(ends))
                for key, label in ranges.items()
                if (ends := getattr(self, key))
            ),
            row("break_even_ratio", "Expected break-even ratio", Unit.RATIO),
        ]
        return Section("Clickers", rows, notes=[self.conclusion()])

    def _width(self, ends: Range) -> str:
        times = (ends.high - ends.low) / abs(self.effect) if self.effect else math.inf
        return f"{show(times, Unit.RATIO)} as wide as the effect"
