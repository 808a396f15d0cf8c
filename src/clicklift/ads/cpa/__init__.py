"""Each ad's cost per conversion, and which ads to keep or pause.

The estimators are imported where they are used, so that a saved result loads without them.
"""

from dataclasses import dataclass
from typing import Any, Unpack

from clicklift.ads.cpa.describe import describe
from clicklift.ads.cpa.findings import CostFindings
from clicklift.ads.cpa.verdict import verdict
from clicklift.ads.inputs import currency_of, gather
from clicklift.ads.options import CostOptions
from clicklift.ads.result import AdsResult
from clicklift.data.history import HistorySource
from clicklift.data.options import DEFAULT_LEVEL, check_keywords, interval_level, positive
from clicklift.errors import InputError
from clicklift.render.document import Document


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Costs(CostFindings, AdsResult):
    """What `cpa` found. `ads[0]` and `ads["name"]` give one ad, and `now` all that are running."""

    kind = "cpa"

    @property
    def verdict(self) -> str:
        return verdict(self, self.money_unit)

    def document(self) -> Document:
        return describe(self, self.money_unit)


def cpa(
    data: Any = None,
    *,
    target: float | None = None,
    target_roas: float | None = None,
    incrementality: float | HistorySource | None = None,
    level: float = DEFAULT_LEVEL,
    title: str | None = None,
    currency: str | None = None,
    **options: Unpack[CostOptions],
) -> Costs:
    """Estimate each ad's cost per conversion and return on spend, and which to keep or pause.

    Parameters
    ----------
    data
        An ad platform's exports, best with a row for each ad and day.
    target
        The most that a conversion may cost. Adds keep, pause or undecided for each running ad.
    target_roas
        In its place, the least value that each unit of spend must bring.
    incrementality
        The conversions caused for each one claimed: a factor such as 0.6, a review, or a regional
        test's analysis. The target is then for those caused.
    level
        The intervals' level. An ad is kept or paused when its interval leaves out the target.
    title, currency
        For the displays. See `Result.labelled`.

    Returns
    -------
    Costs
        `ads` has each ad's `cpa`, `roas` and `conversion_rate` as they are now, beside the raw
        figures, and with a target its `action`. `actions` has what is at stake in each group.

    Notes
    -----
    `data` may also be a frame, or what `read_report` returned. Leave it out to give `spend` and
    `conversions`, and perhaps `clicks` and `impressions`, as numbers or arrays.

    Examples
    --------
    >>> report = {"Ad": ["A", "B"], "Cost": [600, 600], "Conversions": [90, 12]}
    >>> [ad.action for ad in cl.cpa(report, target=15).ads]
    ['keep', 'pause']
    """
    from clicklift.ads.cpa.advice import Question
    from clicklift.ads.cpa.estimate import cost_ads

    check_keywords(options, CostOptions)
    if target is not None and target_roas is not None:
        raise InputError("Give --target or --target-roas, but not both.")
    target = None if target is None else positive(target, "target")
    target_roas = None if target_roas is None else positive(target_roas, "target_roas")
    level, report = interval_level(level), gather(data, options, costs_only=True)
    currency = currency_of(report, currency)
    question = Question(level, target, target_roas, incrementality, currency)
    return Costs(**vars(cost_ads(report, question, options)), title=title, currency=currency)
