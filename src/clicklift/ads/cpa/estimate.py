"""From a report and a question to all that `cpa` finds."""

from typing import Any

import numpy as np

from clicklift.ads.cpa.advice import ACTIONS, Question, Returns, advise, best_ad
from clicklift.ads.cpa.findings import AdCost, CostFindings, CostTotals
from clicklift.ads.cpa.incrementality import Claims, read_factor
from clicklift.ads.exports.report import AdReport, day_names
from clicklift.ads.models.conversions import (
    Account,
    as_they_are,
    converting,
    lag_checks,
)
from clicklift.ads.models.kinds import Kinds
from clicklift.ads.options import CountingOptions
from clicklift.ads.result import Items
from clicklift.data.arrays import Bools, Floats
from clicklift.data.checks import Check
from clicklift.errors import InputError
from clicklift.stats.quantiles import interval_probabilities
from clicklift.stats.rates.daily import WEEK
from clicklift.stats.rates.ledger import per_click

_FEW_CONVERSIONS = 10
_PERCENTAGE = 50  # a target return from here up is likelier a percentage
_COUNTS = "clicks", "impressions"


def _only(ads: Bools, column: Any) -> Any:
    """Withhold a column from the other ads."""
    if column is None:
        return None
    if column.dtype.kind == "f":
        return np.where(ads, column.T, np.nan).T
    return [one if kept else None for kept, one in zip(ads.tolist(), column.tolist(), strict=True)]


def _ratio(part: Floats | None, whole: Any) -> Floats | None:
    return None if part is None else part / np.where(whole > 0, whole, np.nan)


def _checks(report: AdReport, kinds: Kinds, spend: Floats, conversions: Floats) -> list[Check]:
    found = [*report.checks, *kinds.checks]
    if (count := conversions[kinds.counted].sum()) < _FEW_CONVERSIONS:
        message = (
            f"With so few conversions ({count:.3g}), these costs are little more than guesses."
        )
        found.append(Check("conversion_count", "warn", message))
    if (free := (spend == 0) & (conversions > 0)).any():
        message = f"Conversions but no spend, so no cost: {report.some_names(free)}."
        found.append(Check("no_spend", "warn", message))
    viewed = kinds.counted & (spend > 0) & (conversions > report.clicks)
    if viewed.any() and "clicks" not in report.lacks:
        message = (
            f"More conversions than clicks: {report.some_names(viewed)}. Views "
            "convert too, and a click can convert twice, so a rate may pass 100%. Costs stand."
        )
        usual = count <= report.clicks[kinds.counted].sum()
        found.append(Check("conversions_above_clicks", "pass" if usual else "warn", message))
    return found + report.date_checks


def _require_answerable(question: Question, report: AdReport, kinds: Kinds) -> None:
    if question.bar and kinds.guessed:
        raise InputError(
            f"The results are of several kinds: {kinds.listed}. Say which one the target is for, "
            "with --result."
        )
    value = report.conversion_value
    if question.target_roas and (value is None or not (value[kinds.counted] > 0).any()):
        problem = report.value_problem or "The conversions have no value."
        raise InputError(f"--target-roas needs the value of conversions. {problem}")
    if (roas := question.target_roas) and value is not None and report.spend is not None:
        own = value.sum() / report.spend.sum()
        if roas >= _PERCENTAGE and roas > 10 * own:  # Google Ads shows its target as 300%
            raise InputError(
                f"--target-roas is {roas:g} times the spend, and these ads return {own:.3g}. "
                f"For {roas:g}%, give {roas / 100:g}."
            )


def cost_ads(report: AdReport, question: Question, options: CountingOptions) -> CostFindings:
    account = Account.of(report)
    spend, conversions, value = report.spend, report.conversions, report.conversion_value
    assert spend is not None
    kinds = Kinds.of(report, spend, options.get("result"))
    assert conversions is not None
    _require_answerable(question, report, kinds)
    counted, running, last_week = kinds.counted, account.ledger.running, account.last_week
    if not (rivals := counted & running).any():
        raise InputError(
            f"No ad for {kinds.name!r} is still running. Pick another kind with --result, or "
            "export the days on which they ran."
        )
    found, factor = converting(account, kinds, WEEK, options), None
    if question.incrementality is not None:
        claims = Claims(*found.claims, question.currency)
        factor = read_factor(question.incrementality, claims)
    returns = Returns(
        as_they_are(found.conversions, running),
        found.value and as_they_are(found.value, running),
        factor and factor.values,
        question,
    )
    figures = returns.figures(last_week)
    converts = returns.conversions.times(per_click(account.daily("clicks"), half_life=WEEK))
    rates = converts.quantiles(interval_probabilities(question.level))
    advice = dict.fromkeys(("prob_meets_target", "action", "spend_to_decide"))
    if question.bar:
        advice = advise(returns, question.bar, found, conversions)
    counts = {key: None if key in report.lacks else getattr(report, key) for key in _COUNTS}
    dated = np.full(len(report), account.dated)
    columns = {
        "name": report.names,
        **counts,
        "spend": spend,
        "conversions": conversions,
        "conversion_value": value,
        "result_kind": kinds.of_each,
        "raw_conversion_rate": _ratio(conversions, report.clicks),
        "raw_cpa": _only(spend > 0, _ratio(spend, conversions)),
        "raw_roas": _ratio(value, spend),
        "conversion_rate": _only(kinds.estimated & (report.clicks > 0), rates),
        "cpa": _only(kinds.estimated, figures["cpa"]),
        **{
            key: _only(counted, figures[key])
            for key in ("roas", "incremental_cpa", "incremental_roas")
        },
        "running": _only(dated, running),
        "fading": _only(dated, found.fading),
        "last_week_spend": _only(dated, last_week),
        "prob_meets_target": _only(counted, advice["prob_meets_target"]),
        "action": _only(rivals, advice["action"]),
        "spend_to_decide": _only(rivals, advice["spend_to_decide"]),
        "overspend": _only(rivals, figures["overspend"]),
    }
    acting = {action: rivals & (advice["action"] == action) for action in ACTIONS}
    cells, alike = account.ledger.cells, np.array(kinds.of_each) == (kinds.name or None)
    first_day, last_day = day_names(cells.last_day - cells.ages[[-1, 0]])
    checks = [*_checks(report, kinds, spend, conversions), *account.pace_checks, *lag_checks(found)]
    clicks, impressions = (None if one is None else int(one.sum()) for one in counts.values())
    return CostFindings(
        level=question.level,
        target=question.target,
        target_roas=question.target_roas,
        basis="incremental" if factor else "attributed",
        incrementality=factor and factor.summary,
        counted=kinds.name or report.conversions_column,
        first_day=first_day if account.dated else None,
        last_day=last_day if account.dated else None,
        conversion_lag=options.get("conversion_lag"),
        conversions_to_come=found.to_come,
        totals=CostTotals(
            clicks,
            impressions,
            round(float(spend.sum()), 6),
            round(float(conversions[alike].sum()), 6),
            None if value is None else round(float(value[alike].sum()), 6),
        ),
        now=returns.group(last_week, rivals),
        actions={key: returns.group(last_week, ads) for key, ads in acting.items() if ads.any()},
        best=best_ad(report, returns, rivals),
        checks=(*checks, *(factor.checks if factor else ())),
        ads=Items(AdCost, columns),
    )
