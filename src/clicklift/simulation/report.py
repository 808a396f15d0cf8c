"""An ad platform's report: a row per ad and day, with rates and prices that drift."""

import numpy as np
from scipy.special import expit, logit

from clicklift.data.arrays import Floats
from clicklift.simulation.scenario import FIRST_DAY, Scenario
from clicklift.simulation.sheets import Sheet
from clicklift.simulation.truth import AdTruth, ReportTruth

# Standard deviations between ads, on the log scale.
RATE_SPREAD, PRICE_SPREAD, VOLUME_SPREAD = 0.3, 0.2, 1.0


def draw_report(scenario: Scenario, rng: np.random.Generator) -> tuple[ReportTruth, Sheet]:
    shape = scenario.days, scenario.ads

    def between_ads(spread: float) -> Floats:
        return rng.normal(-(spread**2) / 2, spread, scenario.ads)

    def walk(step: float) -> Floats:
        return rng.normal(0, step, shape).cumsum(axis=0)

    rates = expit(logit(scenario.click_rate) + between_ads(RATE_SPREAD) + walk(scenario.drift))
    prices = scenario.cpc * np.exp(between_ads(PRICE_SPREAD) + walk(scenario.drift / 2))
    volumes = (scenario.daily_impressions - 1) * np.exp(between_ads(VOLUME_SPREAD))
    impressions = 1 + rng.poisson(volumes, shape)
    clicks = rng.binomial(impressions, rates)
    day, ad = np.indices(shape)
    arrays = {
        "day": day,
        "number": ad + 1,
        "impressions": impressions,
        "clicks": clicks,
        "cost": (clicks * prices).round(2),
    }
    name = f"ad-%0{len(str(scenario.ads))}d"
    columns = [f"DATE '{FIRST_DAY}' + day::INTEGER AS date", f"printf('{name}', number) AS ad"]
    names = [name % number for number in range(1, scenario.ads + 1)]
    overall = np.average(rates, axis=0, weights=impressions)
    ads = map(AdTruth, names, overall.tolist(), rates[-1].tolist())
    columns += ["impressions", "clicks", "cost"]
    if scenario.conversions_per_click:
        arrays["conversions"] = rng.binomial(clicks, scenario.conversions_per_click)
        columns.append("conversions")
    sheet = Sheet("report", columns, {key: values.ravel() for key, values in arrays.items()})
    return ReportTruth(names[overall.argmax()], list(ads)), sheet
