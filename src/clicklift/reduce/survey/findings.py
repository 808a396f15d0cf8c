"""The survey's verdict on each column: compare within it, refuse, warn, or leave it."""

import math
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from clicklift.data.checks import Check
from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse.headers import listed, quoted
from clicklift.reduce.filters import ignored
from clicklift.reduce.survey import names
from clicklift.reduce.survey.rows import Rows, comparable
from clicklift.reduce.survey.screen import FALSE_ALARMS, suspects
from clicklift.reduce.survey.sketches import Sketch
from clicklift.reduce.survey.splits import Split, split_of
from clicklift.reduce.survey.units import refuse_units

# Log odds that a column set the split, from which it is used, refused, or warned of.
_SURE, _LIKELY, _POSSIBLE = 3, 0, -1.75
_NAME = 3.5  # what a name adds to those odds, or takes from them
_NEARLY_ALL = 0.9
_MOST_STRATA = 2_000
# Past this width each query takes long to plan. A test's own columns lie beside the features.
_MOST_COLUMNS, _AT_EACH_END = 5_000, 500


class Findings(NamedTuple):
    """If there is a `stratum`, reduce again within it, keep the `note`, and survey once more."""

    stratum: Column | None = None
    note: str = ""
    checks: tuple[Check, ...] = ()


class _Lead(NamedTuple):
    sketch: Sketch
    split: Split
    odds: float

    @property
    def is_entry_day(self) -> bool:
        """A day of the last visit goes with the arm too, so a date alone is not enough."""
        is_day = self.sketch.is_time and self.sketch.values <= _MOST_STRATA
        signs = names.known_at_entry(self.name)
        if signs is None:
            signs = self.split.looks_planned and self.split.matters
        return bool(is_day and signs and self.odds >= _SURE)

    @property
    def name(self) -> str:
        return self.sketch.column.name

    @property
    def story(self) -> str:
        split = self.split
        story = (
            f"The split changes with {quoted(self.name)}, from {split.lowest:.1%} to "
            f"{split.highest:.1%} treated."
        )
        if split.lifts and split.one_armed < _NEARLY_ALL:
            story += " The lift is about {:+.0%} regardless of it, and {:+.0%} within it.".format(
                *(round(lift, 2) + 0 for lift in split.lifts)
            )
        return story

    @property
    def question(self) -> str:
        name = shlex.quote(self.name)
        fix = f"give --strata {name}"
        if self.sketch.has_many_values:
            fix = "add a column of the bands that had each split, and give it to --strata"
        return (
            f"{self.story} If it was fixed before users entered, {fix}. If the ad can change it, "
            f"give --ignore {name}."
        )


def survey(
    rows: Rows,
    unused: Sequence[Column],
    options: Mapping[str, Any],
    constant: Sequence[Column] = (),
) -> Findings:
    """Look at the columns that the reduction did not use. Refuse if one needs the user's word."""
    columns = [column for column in unused if not ignored(column, options)]
    if not columns:
        return Findings()
    if skipped := (len(columns) - 2 * _AT_EACH_END) * (len(columns) > _MOST_COLUMNS):
        del columns[_AT_EACH_END:-_AT_EACH_END]
    varying = [column for column in columns if column not in constant]
    sketches = suspects(rows, varying) if varying else []
    _refuse_copies(rows, sketches)
    refuse_units(rows, columns, sketches)
    leads, unread = [], []
    for sketch in sketches:
        many = sketch.has_many_values and not sketch.is_time
        groups = rows.groups(rows.bands(sketch.column) if many else comparable(sketch.column))
        if groups is None:
            unread.append(sketch.column.name)
            continue
        for treated in _comparisons(len(rows.sizes)):
            split = split_of(groups, treated, is_time=sketch.is_time)
            if split.evidence > math.log(len(columns) / FALSE_ALARMS):
                sketch = sketch if many else sketch._replace(values=len(set(groups.value)))
                leads += _lead(sketch, split)
    leads.sort(key=lambda lead: (not lead.sketch.is_time, -lead.split.evidence))
    for lead in leads:
        if lead.is_entry_day:
            note = (
                f"{lead.story} It was taken for the day of entry, and arms are compared within it."
            )
            return Findings(lead.sketch.column, f"{note} --ignore undoes that.")
    leads = [lead for lead in leads if lead.split.matters]
    for lead in (lead for lead in leads if lead.odds >= _LIKELY):
        raise InputError(f"{rows.table.name}: {lead.question}")
    return Findings(checks=(_check([x for x in leads if x.odds >= _POSSIBLE], unread, skipped),))


def _comparisons(arms: int) -> Iterator[list[int]]:
    yield list(range(1, arms))
    yield from ([arm] for arm in range(1, arms) if arms > 2)


def _lead(sketch: Sketch, split: Split) -> list[_Lead]:
    at_entry = names.known_at_entry(sketch.column.name)
    if sketch.is_time and not split.is_label:  # only those who did something have its date
        at_entry = False
    if split.one_armed > _NEARLY_ALL:  # a copy of the arm, unless the arms entered at other times
        return [_Lead(sketch, split, _LIKELY)] if sketch.is_time and at_entry is not False else []
    # `visits` is what users did, but `visit_date` and `landing_page` may tell how they entered.
    against = _NAME if split.is_label else 2 * _NAME
    hint = 0 if at_entry is None else _NAME if at_entry else -against
    return [_Lead(sketch, split, split.set_the_split + hint)]


def _check(doubts: Sequence[_Lead], unread: Sequence[str], skipped: int) -> Check:
    if doubts:
        return Check("unused_columns", "warn", doubts[0].question)
    if skipped:
        message = f"The middle {skipped:,} columns were not checked. Keep those that you need."
        return Check("unused_columns", "warn", message)
    if unread:
        message = f"{listed(unread)} had too many values to check whether the split changes."
        return Check("unused_columns", "not_checked", message)
    return Check("unused_columns", "pass", "No unused column seems to change the answer.")


def _refuse_copies(rows: Rows, sketches: Sequence[Sketch]) -> None:
    """A table that stacks metrics lists the same users once for each."""
    # Segments can be made equal too, but then the arms are in a simple ratio.
    is_simple = min(rows.sizes) <= 100 * math.gcd(*rows.sizes)
    for sketch in (sketch for sketch in sketches if sketch.same_sizes):
        if names.is_metric(name := sketch.column.name) or not is_simple:
            raise InputError(
                f"{rows.table.name}: each of the {sketch.values:,} values of {quoted(name)} has "
                "exactly the same number of users in each arm, so the same users seem to be "
                f"listed again for each. Pick one with --where {shlex.quote(name)}=VALUE, or give "
                f"--ignore {shlex.quote(name)} if they are different users."
            )
