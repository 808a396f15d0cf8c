"""From the groups of a table of users to the counts table."""

from dataclasses import replace
from typing import Any

import numpy as np

from clicklift.data.arrays import Bools, Floats, Ints, Texts
from clicklift.data.cells import AMOUNTS, ARM_TOTALS, COSTS, Cells, Covariate, Metric
from clicklift.errors import InputError
from clicklift.parse.days import NO_DAY
from clicklift.parse.headers import fold, quoted
from clicklift.reduce.arms import Arms
from clicklift.reduce.bands import covariate_bands, revenue_bands
from clicklift.reduce.merging import derived_segment
from clicklift.reduce.names import BARE_COST
from clicklift.reduce.segments import segment_name, spelled_alike
from clicklift.reduce.users.groups import Groups
from clicklift.reduce.users.measures import FLAG_OF, Unusable
from clicklift.reduce.users.query import DAYS, FLAGS

_SALES_IN_A_TOTAL = 10  # no user's ads cost as much as this many sales
_DOUBTFUL_COST = 100  # with no sale to compare with. It has a unit, so it never drops a column
_MOST_TOTALS = 200  # of campaigns, segments or days


def cells_of(groups: Groups, arms: Arms, arm: Ints, users: Ints) -> Cells:
    keys, form = groups.keys, groups.form
    columns: dict[str, Any] = {part: groups.flag(part, arm) for part in FLAGS if part in keys}
    converted = columns.pop("converted")
    covariate = _covariate(groups)
    metrics = _metrics(groups, arm, users, covariate)
    for part in (part for part in (*ARM_TOTALS, *COSTS) if part in groups.amounts):
        columns[part] = groups.total(part)
        if (columns[part] < 0).any():
            name = quoted(groups.columns[part].name)
            raise Unusable(part, f"{groups.table.name}: {name} cannot be negative.")
        if part in form.measures.guessed:
            _require_own_cost(groups, part, users, converted, arm)
    columns |= {part: groups.days(part) for part in DAYS if part in keys}
    for row in np.flatnonzero(np.isnat(columns.get("entry_day", np.array([], NO_DAY.dtype)))):
        raise groups.refusal("entry_day", groups.found["entry_day"][row], "Give every user's day.")
    if (days := columns.get("conversion_day")) is not None:
        days[~converted] = NO_DAY
        if np.isnat(days[converted & (users > 0)]).any():
            del columns["conversion_day"]
            groups.notes.append("'conversion_day' was not used: some converters have none.")
    cells = Cells(
        arm_names=arms.names, arm=arm, users=users, metrics=metrics, covariate=covariate, **columns
    )
    if "revenue" in cells.primary.amounts:
        cells = replace(cells, revenue_band=_revenue_band(groups, users))

    def names(key: str) -> Texts:
        return groups.read(key, lambda text: segment_name(groups.name(text)), object)

    segments = {
        name: spelled_alike(names(f"by{i}"), users)
        if column
        else derived_segment(cells, name, groups.table.name)
        for i, (name, column) in enumerate(form.segments.items())
    }
    strata = {name: names(f"in{i}") for i, name in enumerate(form.strata)}
    return replace(cells, segments=segments, strata=strata)


def _revenue_band(groups: Groups, users: Ints) -> Floats | None:
    band, total = revenue_bands(groups.found["y_band"]), groups.total("revenue")
    if "revenue_floor" not in groups.amounts:
        is_sum = (users != groups.found["n"]) & (groups.found["revenue_own"] > 0)
        return None if is_sum.any() else band
    too_little = (band > 0) & (total < 0.99 * band * users)
    if (too_little | (total > 2 * np.maximum(band, 1) * users)).any():
        raise InputError(
            f"{groups.table.name}: 'revenue_floor' does not fit the revenue. It must be that of "
            "each of the row's users, rounded down to one digit."
        )
    return band


def _covariate(groups: Groups) -> Covariate | None:
    measures = groups.form.measures
    if saved := measures.saved_covariate:
        sums = groups.total("covariate_sum"), groups.total("covariate_squared")
        return Covariate(*saved, covariate_bands(groups.found["x_band"]), *sums)
    if "covariate" not in measures.columns:
        return None
    return Covariate(
        measures.columns["covariate"].name,
        "covariate" not in measures.guessed,
        covariate_bands(groups.found["x_band"]),
        groups.total("covariate"),
        groups.total("covariate_own"),
    )


def _metrics(groups: Groups, arm: Ints, users: Ints, x: Covariate | None) -> dict[str, Metric]:
    """A metric is a yes/no column or, after the first in a saved table, columns of sums."""
    flags = groups.metric_flags
    names = groups.form.measures.metrics or [groups.keys[part].name for part in flags]
    metrics = {}
    for place, name in enumerate(names):
        prefix = f"metric{place + 1}_" if place else ""
        products: dict[str, Floats] = {}
        if place < len(flags):
            yes = groups.flag(flags[place], arm)
            converters = users * yes
            products |= {"converters": x.total * yes} if x else {}
            if len(flags) > 1 and not converters.any():
                raise InputError(
                    f"{groups.table.name}: no user has a yes in {quoted(name)} (--converted), so "
                    "there is nothing to compare. Check the column, or leave that metric out."
                )
        else:
            converters = _saved_converters(groups, f"{prefix}converters", users)
        given = [part for part in AMOUNTS if prefix + part in groups.amounts]
        amounts = {part: sums for part in given if (sums := groups.sums(prefix + part, users))}
        for part in ("converters", *amounts) if x else ():
            if part not in products:
                products[part] = groups.total(f"{prefix}{part}_by_covariate")
        metrics[name] = Metric(converters, amounts, products)
    return metrics


def _saved_converters(groups: Groups, part: str, users: Ints) -> Ints:
    converters = groups.total(part)
    if ((converters < 0) | (converters > users) | (converters % 1 != 0)).any():
        raise InputError(
            f"{groups.table.name}: {quoted(part)} must be a whole number, at most the row's users."
        )
    return converters.astype(np.int64)


def _require_own_cost(groups: Groups, part: str, users: Ints, converted: Bools, arm: Ints) -> None:
    """A join often leaves a campaign's or a segment's total on each of its rows."""
    total = groups.total(part)
    is_bare = fold(groups.columns[part].name) == BARE_COST
    if is_bare and (total[arm == 0].any() or not total[~converted].any()):
        raise Unusable(part, "")
    if "users" in groups.keys:  # then the few converters seem to have cost as much as the rest
        repeated = total[converted].sum() > total[~converted].sum() / 2 and (
            total[converted].sum() * users.sum() > 1.2 * total.sum() * users[converted].sum()
        )
        repeated |= total[converted].sum() == total[~converted].sum() > 0
    else:
        repeated = part == "spend" and _is_total(groups, users)
    if repeated:
        raise Unusable(
            part,
            "It looks like one total, repeated on many rows. If each row's figure is its own, "
            f"name it with {FLAG_OF[part]}.",
        )


def _is_total(groups: Groups, users: Ints) -> bool:
    """Judge a user's cost against a buyer's revenue, so that the unit of money does not matter."""
    spend = groups.total("spend")
    revenue = groups.total("revenue") if "revenue" in groups.amounts else np.zeros(len(users))
    charged, buyers = users[spend > 0].sum(), users[revenue > 0].sum()
    sale = revenue[revenue > 0].sum() / buyers if buyers else _DOUBTFUL_COST
    if spend.sum() <= sale * charged:
        return False
    if buyers and spend.sum() > _SALES_IN_A_TOTAL * sale * charged:
        return True
    distinct = f"count(DISTINCT nullif({groups.amounts['spend'].value}, 0))"
    [(values,)] = groups.table.engine.rows(f"SELECT {distinct} AS n FROM {groups.chosen_rows.sql}")
    if values <= min(_MOST_TOTALS, charged / 2):
        raise InputError(
            f"{groups.table.name}: {quoted(groups.columns['spend'].name)} has few different "
            f"values, of about {spend.sum() / charged:,.2f} a user. If that is each user's own "
            "cost, name the column with --spend-column. If it is a total, repeated on many rows, "
            "--ignore the column and give the total as --spend."
        )
    return False
