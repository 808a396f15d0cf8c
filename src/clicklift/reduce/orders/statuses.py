"""Orders that did not stand, by a status or by a column such as `cancelled_at`."""

import re
from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from clicklift.engines.columns import Column
from clicklift.errors import InputError
from clicklift.parse.headers import listed, quoted
from clicklift.parse.words import NO, NULLS, YES, is_null
from clicklift.reduce.arms import label_key
from clicklift.reduce.orders import words
from clicklift.reduce.orders.feed import Feed
from clicklift.reduce.orders.values import currencies_among, currency_column, refund_column
from clicklift.reduce.samples import among, short_name
from clicklift.sources.tables import Table

MOST_STATUSES = 50
_MOST_COMBINATIONS = 100_000
_DATE = re.compile(r"\s*\d+[-/.]\d+[-/.]\d")


class Standing(IntEnum):
    """What a row says of its order."""

    GOOD = 0
    UNSAID = 1
    FAILED = 2  # the row does not count
    CANCELLED = 3  # nor do the order's rows that say nothing themselves


class Statuses(NamedTuple):
    tests: Mapping[Standing, list[str]]  # SQL, any of which gives a row that standing
    columns: list[Column]
    currencies: list[str]  # those of the orders that stand

    def sql(self, cancellations: Sequence[str], *, by_item: bool) -> str | None:
        """Return a row's standing. Where rows are items, one may be cancelled alone."""
        tests = {
            Standing.CANCELLED: [*self.tests[Standing.CANCELLED], *cancellations],
            Standing.FAILED: self.tests[Standing.FAILED],
        }
        if not any(tests.values()):
            return None
        tests[Standing.GOOD] = self.tests[Standing.GOOD] if by_item else []
        whens = [f"WHEN {' OR '.join(some)} THEN {one:d}" for one, some in tests.items() if some]
        return f"CASE {' '.join(whens)} ELSE {Standing.UNSAID:d} END"


def _doubtful_answers(column: Column) -> set[str]:
    """Return the answers that cast doubt on an order, if this column asks such a question."""
    name = short_name(column)
    suspect, valid = words.SUSPECT_NAME.fullmatch(name), words.VALID_NAME.fullmatch(name)
    return set(YES if suspect else NO if valid else ())


def may_be_status(column: Column, values: Collection[str]) -> bool:
    name = short_name(column)
    if len(values) > MOST_STATUSES:
        return False
    # `test` is also an arm, and a tag.
    known = [v for v in values if words.status_of(v) and not label_key(v).startswith("test")]
    patterns = words.STATUS_NAME, words.ANY_STATUS_NAME, words.TAG_NAME
    named = name.endswith(("status", "state")) or any(one.fullmatch(name) for one in patterns)
    return named or 2 * len(known) >= len(values) > 0


def standings(
    column: Column, texts: Collection[str], asked: Collection[str] = ()
) -> tuple[dict[str, Standing], list[str]]:
    """Judge the texts of a status column, and list those that are unclear.

    A column that is about something else has neither. The texts `asked` for are good.
    """
    name, said = short_name(column), sorted(text for text in texts if not is_null(text))
    if doubtful := _doubtful_answers(column):
        return {}, [text for text in said if label_key(text) in doubtful.difference(asked)]
    meanings = {t: "good" if label_key(t) in asked else words.status_of(t, name) for t in said}
    found = {text: Standing[meaning.upper()] for text, meaning in meanings.items() if meaning}
    if words.ASIDE_NAME.search(name):
        ended = {text: one for text, one in found.items() if one is Standing.CANCELLED}
        return (dict.fromkeys(said, Standing.GOOD) | ended if ended else {}), []
    if about_refunds := re.search("refund|return|cancel", name):  # whose `completed` is bad news
        found = {
            t: one for t, one in found.items() if label_key(t) in asked or one > Standing.FAILED
        }
    unclear = [text for text in said if text not in found]
    if words.TAG_NAME.fullmatch(name) and unclear:
        return {}, [text for text in found if found[text] is Standing.CANCELLED]
    if not any(found.values()):
        coded = all(re.fullmatch(r"-?\d+|\w", label_key(text)) for text in said)
        codes = coded and words.ANY_STATUS_NAME.fullmatch(name)
        named = words.STATUS_NAME.fullmatch(name) or about_refunds or codes
        if not (named and (found or len(said) > 1)):
            return {}, []
    return found, unclear


def unclear_orders(feed: Feed, column: Column, texts: list[str]) -> InputError:
    return InputError(
        f"{feed.table.name}: {quoted(column.name)} has {listed(texts)}, and it is not clear "
        f"whether such orders count. Leave them out with --where "
        f"{quoted(column.name + '!=' + ','.join(texts[:5]))}, or list every value that "
        f"counts with --where {quoted(column.name + '=A,B')}. If it says nothing of the "
        f"orders, give --ignore {quoted(column.name)}."
    )


def cancelling_columns(feed: Feed) -> dict[Column, str]:
    """Return SQL for each column that marks a cancelled order by a yes, a date or a no."""
    tests = {}
    for column in [*feed.named(words.CANCELLED_NAME), *feed.named(words.PAID_NAME)]:
        name, seen = short_name(column), feed.sample[column]
        plain = all(label_key(text) in YES | NO for text in seen)
        # Where a refund has an amount, that tells a part from the whole.
        has_amount = re.search("refund|return", name) and refund_column(feed)
        if has_amount or feed.asked(column):
            continue
        if words.PAID_NAME.fullmatch(name):
            negated, answers = False, set(NO) if plain else set()
        elif not seen or words.WHEN_OR_WHY_NAME.search(name) or any(map(_DATE.match, seen)):
            negated, answers = True, {*NO, *NULLS, "nat", "0000-00-00 00:00:00"}
        else:
            negated, answers = False, set(YES) if plain else set()
        if answers:
            test = feed.table.engine.says(f"coalesce({column.text}, '')", answers)
            tests[column] = f"NOT ({test})" if negated else test
    return tests


def only_a_part(status: Column, partly_refunded: str) -> str:
    """Some shops write `refunded` as soon as any of an order was. Return SQL for such a row."""
    return f"lower(coalesce({status.text}, '')) = 'refunded' AND {partly_refunded}"


def undoing(table: Table, column: Column, kinds: Collection[str]) -> dict[str, str]:
    """Take the texts of a column of kinds of event. Return SQL for each that undoes an order."""
    meanings = words.kinds_of(kinds)
    found = {one: [text for text in meanings if meanings[text] == one] for one in words.UNDOING}
    return {one: among(table, column, texts) for one, texts in found.items() if texts}


def statuses(feed: Feed, partly_refunded: str | None) -> Statuses:
    """Read, in one scan, every value of the columns that may hold a status or a currency."""
    currency, flags = currency_column(feed), cancelling_columns(feed)
    columns = [
        column
        for column, values in feed.sample.items()
        if (_doubtful_answers(column) and len(values) <= MOST_STATUSES)
        or (column not in flags and may_be_status(column, values))
    ]
    read = [*columns, *filter(None, [currency])]
    rows = list(feed.table.distinct(read, _MOST_COMBINATIONS)) if read else []
    tests: dict[Standing, list[str]] = {standing: [] for standing in Standing}
    tests[Standing.CANCELLED] += flags.values()
    used, standing_rows = [*flags, *filter(None, [currency])], rows
    for place, column in enumerate(columns):
        found, unclear = standings(column, {row[place] for row in rows}, feed.asked(column))
        if unclear and not feed.is_filtered(column):
            raise unclear_orders(feed, column, unclear)
        for standing in set(found.values()):
            texts = [text for text in found if found[text] is standing]
            test = among(feed.table, column, texts)
            if partly_refunded and standing is Standing.CANCELLED:
                test = f"({test} AND NOT ({only_a_part(column, partly_refunded)}))"
            tests[standing].append(test)
        used += [column] if found else []
        standing_rows = [row for row in standing_rows if found.get(row[place], 0) < Standing.FAILED]
    codes = currencies_among([row[-1] for row in standing_rows]) if currency else []
    return Statuses(tests, used, codes)
