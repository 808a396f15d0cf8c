"""The section on the user's assumption."""

import math

from clicklift.lift.describe.clicks import shown
from clicklift.lift.describe.pieces import (
    row,
)
from clicklift.lift.figures import Figures
from clicklift.lift.parts.clicks import Effects, Model
from clicklift.render.document import Column, Row, Section, Table
from clicklift.render.units import Unit, show


def _rows(key: str, name: str, group: Effects) -> list[Row]:
    no_ends = math.isinf(group.share.high)
    return [
        Row(f"model.{key}.effect", f"Effect on {name}", shown(group.effect), Unit.EFFECT),
        Row(f"model.{key}.lift", f"Lift among {name}", shown(group.lift), Unit.LIFT),
        Row(
            f"model.{key}.attribution",
            f"Attribution to {name}",
            shown(group.attribution),
            Unit.SHARE,
            "of treated converters" if group.attribution else "there are no treated converters",
        ),
        Row(
            f"model.{key}.share",
            f"{name.capitalize()}' share",
            shown(group.share),
            Unit.SHARE,
            "of the extra converters" + (", who may be none" if no_ends else ""),
        ),
    ]


def _prior_table(result: Figures, model: Model) -> Table:
    others = model.other_priors
    priors = ["{:g},{:g} (used)".format(*result.settings.prior)]
    priors += ["{:g},{:g}".format(*other.prior) for other in others]
    clickers = [model.clickers.effect, *(other.clicker_effect for other in others)]
    non_clickers = [model.non_clickers.effect, *(other.non_clicker_effect for other in others)]
    columns = [
        Column("prior", "Prior", priors, Unit.TEXT),
        Column("clicker_effect", "Effect on clickers", list(map(shown, clickers)), Unit.EFFECT),
        Column(
            "non_clicker_effect",
            "Effect on non-clickers",
            list(map(shown, non_clickers)),
            Unit.EFFECT,
        ),
    ]
    return Table("model.other_priors", columns, whole=True)


def model_section(result: Figures, model: Model) -> Section:
    source = {"baseline-ratio": "as stated", "stable-ratio": "measured before entry"}.get(
        model.assume
    )
    note = source or "implied by the assumption and the prior"
    if source and result.clickers and (even := result.clickers.break_even_ratio):
        note += f"; break-even is {show(even, Unit.RATIO)}"
    ratio = model.baseline_ratio
    stated = model.assume == "baseline-ratio" and not math.isnan(ratio.median)
    rows = [
        *_rows("clickers", "clickers", model.clickers),
        *_rows("non_clickers", "non-clickers", model.non_clickers),
        Row(
            "model.baseline_ratio",
            "Baseline ratio",
            ratio.median if stated else shown(ratio),
            Unit.RATIO,
            note,
        ),
    ]
    if model.prob_clickers_gain_more is not None:
        rows.append(
            row(
                result,
                "model.prob_clickers_gain_more",
                "Chance that clickers gain more",
                Unit.PROBABILITY,
            )
        )
    notes = [f"Assumed: {model.meaning} The data cannot confirm this."]
    if model.assume in ("no-harm", "positive-selection"):
        notes.append(
            "It forces both effects above zero, even for an ad that does nothing. Within the range "
            "above, the prior picks the clickers' figure, and more users would not change that."
        )
    if not result.evidence.clicker_converters:
        notes.append("No clicker converted, so any gain shown for clickers comes from the prior.")
    if model.r_hat is not None:
        notes.append(
            f"Gibbs sampling: R-hat {model.r_hat:.3f}, effective size {model.effective_size:,.0f}."
        )
    title = (
        "At the stated baseline ratio"
        if model.assume == "baseline-ratio"
        else f"Assuming {model.assume}"
    )
    return Section(title, rows, _prior_table(result, model), notes, folded=True)
