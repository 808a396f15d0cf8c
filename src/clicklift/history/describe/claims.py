"""The sections on what clicks, or a platform, claimed."""

from collections.abc import Iterator
from functools import partial

from clicklift.data.estimates import Estimate
from clicklift.history.describe import charts, groups
from clicklift.history.describe.words import CLAIMANTS, rows_of
from clicklift.history.figures import Claims, Figures
from clicklift.render.document import Row, Section
from clicklift.render.units import Unit, word

_PREDICTS = {
    "yes": "Campaigns lift more where {who} claimed a larger share of their converters, so the "
    "claim helps to rank them.",
    "no": "Campaigns do not lift more where {who} claimed a larger share of their converters. Do "
    "not rank them by the claim.",
    "cannot_tell": "These tests cannot tell whether campaigns lift more where {who} claimed a "
    "larger share of their converters.",
}


def _finding(claims: Claims, who: str) -> str:
    past, new = (
        word(Estimate(*(round(100 * end) for end in factor)), Unit.COUNT)
        for factor in (claims.factor, claims.new_campaign_factor)
    )
    return (
        f"For every 100 converters that {who} claimed, these ads caused {past}. For one new "
        f"campaign, expect {new.interval}."
    )


def sections(review: Figures, key: str, claims: Claims) -> Iterator[Section]:
    who = CLAIMANTS[claims.claimed_by]
    rows = rows_of(
        review,
        (f"{key}.claimed", "Converters claimed", Unit.COUNT),
        (f"{key}.incremental_converters", "Converters caused", Unit.COUNT),
        (f"{key}.factor", "Caused per claimed, these tests", Unit.RATIO),
        (f"{key}.new_campaign_factor", "Caused per claimed, a new campaign", Unit.RATIO),
    )
    answer = claims.predict_lift.replace("_", " ")
    rows.append(Row(f"{key}.predict_lift", "Does the claim predict lift?", answer, Unit.TEXT))
    notes = [
        _PREDICTS[claims.predict_lift].format(who=who),
        "Campaigns differ, so correct one that had no control by the new campaign's factor.",
    ]
    if claims.tests < review.test_count:
        notes.append(f"This covers the {claims.tests:,} tests whose claims are known.")
    drawn = [partial(charts.factors, key, claims), partial(charts.caused, review, key, claims)]
    yield Section(
        f"What {who} claimed", rows, notes=notes, charts=drawn, lead=_finding(claims, who)
    )
    if review.groups and any(getattr(group, key) for group in review.groups):
        table = groups.table(
            review,
            review.groups,
            (f"{key}.factor", "These tests", Unit.RATIO),
            (f"{key}.new_campaign_factor", "A new campaign", Unit.RATIO),
        )
        yield Section(f"Caused for each one that {who} claimed, by {review.by}", table=table)
