"""From a plan of spend to the figures of a forecast."""

import numpy as np

from clicklift.ads.exports.report import AdReport
from clicklift.ads.forecast.findings import AdForecast, ForecastFindings, ForecastTotal
from clicklift.ads.forecast.outcomes import (
    Outcomes,
    conversions_of,
    density,
    drift_check,
    given_prices,
    require_dates,
)
from clicklift.ads.forecast.plan import Spending
from clicklift.ads.models.conversions import Account
from clicklift.ads.options import CountingOptions
from clicklift.ads.result import Items
from clicklift.data.arrays import Bools, Floats
from clicklift.data.checks import Check
from clicklift.errors import InputError
from clicklift.stats.quantiles import interval_probabilities
from clicklift.stats.rates.daily import WEEK, period_of
from clicklift.stats.rates.ledger import price_lumps, yields_of
from clicklift.stats.rates.yields import Yields

_DRAWS = 16_384
_FAR_ABOVE, _FAR_BELOW = 2, 5
_BENDING = 0.2  # the doubt about the power of spend that outcomes grow with, which is taken as 1


def _plan(account: Account, asked: Spending) -> Floats:
    if asked.each is not None:
        return asked.each
    usual = account.last_week * account.ledger.running
    if asked.total is not None:
        return np.asarray(usual * (asked.total / usual.sum()))
    if not account.dated:
        raise InputError(
            "Without spend on two dates, there is no last week to carry on. Give --next-spend or "
            "--next-impressions, or a report with a row for each ad and day."
        )
    return usual * (asked.days / WEEK)


def _reach(account: Account, plan: Floats, days: int) -> tuple[Floats, Bools]:
    """Compare the plan with each ad's busiest and quietest week, or else with all that it spent.

    Return the variance that going beyond them adds, and the ads for which the plan goes far.
    """
    cells = account.ledger.cells
    least, most = 0 * plan, cells.by_ad(cells.exposure)
    if account.dated:
        paces = account.ledger.paces(account.period, account.last_days)
        least, most = (days * pace for pace in paces)
    above, below = plan / (most + 1e-100), np.divide(least, plan, 0 * plan, where=plan > 0)
    beyond = np.log(np.maximum(above, below).clip(1, 100))
    return (_BENDING * beyond) ** 2, (above > _FAR_ABOVE) | (below > _FAR_BELOW)


def _plan_checks(account: Account, plan: Floats, unusual: Bools) -> list[Check]:
    names, running, found = account.report.some_names, account.ledger.running, []
    if unusual.any():
        message = (
            f"The plan is far outside what these ads have spent: {names(unusual)}. The forecast "
            "takes each unit of spend to bring as much as before, though more spend usually brings "
            "less for each unit."
        )
        found.append(Check("plan", "warn", message))
    if account.dated and (restarted := ~running & (plan > 0)).any():
        message = f"These have stopped, so their figures are old: {names(restarted)}."
        found.append(Check("restarted", "warn", message))
    if plan.any() and (dropped := running & (plan == 0)).any():
        message = f"The plan gives nothing to {names(dropped)}."
        found.append(Check("left_out", "pass", message))
    return found


def _bought(account: Account, figure: str, plan: Floats, days: int) -> Yields:
    daily = account.daily(figure)
    of_impressions = figure == "clicks" and "impressions" not in account.report.lacks
    lumps = price_lumps(daily, account.daily("impressions") if of_impressions else None)
    if figure == "clicks" and not of_impressions:  # what is paid for cannot be told
        lumps = max(lumps, 1)
    return yields_of(daily, days, lumps).coming.times(plan * daily.events.any())


def _earnings(found: Outcomes, clicks: Yields, values: Floats, plan: Floats, level: float) -> None:
    each, earned = found.ads["clicks"] * values[:, None], clicks.times(values)
    total = earned._replace(lump=clicks.lump * values).total()
    if np.ptp(values):
        ends = total.amount_quantiles(interval_probabilities(level), clicks.total().chance_of_none)
    else:
        ends = np.array([found.total["clicks"]]) * values[0]
    found.add("revenue", each, ends, total)
    found.add("profit", each - plan[:, None], ends - plan.sum())


def predict_from_spend(
    report: AdReport, asked: Spending, level: float, seed: int, options: CountingOptions
) -> tuple[ForecastFindings, dict[str, Floats]]:
    """Return the figures, and simulated totals."""
    require_dates(report)
    if report.spend is None and not report.spend_problem:
        raise InputError(
            "Give --next-impressions. To forecast from money, a report needs its spend."
        )
    account, days = Account.of(report), asked.days
    plan, values = _plan(account, asked), asked.value_per_click
    doubt, unusual = _reach(account, plan, days)
    found = conversions_of(account, plan, days, level, options, doubt)
    figures = [key for key in ("impressions", "clicks") if key not in report.lacks]
    bought = {key: _bought(account, key, plan, days).widened(doubt) for key in figures}
    for key, yields in bought.items():
        found.add_count(key, yields, level)
    if not found.total:
        raise InputError(found.checks[0].message)
    if values is not None and "clicks" not in bought:
        raise InputError("--value-per-click needs a report with its clicks.")
    found.add("cost", np.repeat(plan[:, None], 3, axis=1), np.full((1, 3), plan.sum().round(6)))
    if values is not None:
        _earnings(found, bought["clicks"], values, plan, level)
    draws = found.draws(_DRAWS, seed) | {"cost": np.full(_DRAWS, plan.sum())}
    if values is not None:
        draws["profit"] = draws["revenue"] - draws["cost"]
    shown = found.ads.get("impressions")
    total = ForecastTotal(
        next_impressions=None if shown is None else int(found.total["impressions"].median),
        next_spend=found.total["cost"].median,
        prob_over_budget=None,
        prob_profit=None if values is None else float((draws["profit"] > 0).mean()),
        **dict.fromkeys(("clicks", "revenue", "profit")) | found.total,
    )
    ages = account.ledger.cells.ages
    columns = {
        "name": report.names,
        "next_impressions": None if shown is None else shown[:, 0].clip(max=2**62).astype(np.int64),
        "next_spend": plan,
        **found.ads,
        "clicks": found.ads.get("clicks"),
        "running": account.ledger.running.tolist() if account.dated else None,
        "unusual_plan": unusual.tolist(),
    }
    given = "each" if asked.each is not None else "last_week" if asked.total is None else "total"
    checks = (
        *report.checks,
        *_plan_checks(account, plan, unusual),
        *(account.pace_checks if given == "last_week" else ()),
        drift_check(report, period_of(ages) if account.dated else None, days),
        *found.checks,
    )
    findings = ForecastFindings(
        level=level,
        seed=seed,
        prior=None,
        prior_source="pooled",
        price_source=None,
        drift=account.dated,
        days=days if account.dated else None,
        budget=None,
        total=total,
        checks=checks,
        ads=Items(AdForecast, columns),
        prices=given_prices(value_per_click=values),
        densities={key: density(draws[key]) for key in total.charted(None)},
        period=report.period,
        spend_source=given,  # type: ignore[arg-type]
    )
    return findings, draws
