"""What `ctr` found, in a few sentences."""

import numpy as np

from clicklift.ads.ctr.findings import Ad, RateFindings, by_proof, contenders
from clicklift.ads.wording import fading_sentence, named
from clicklift.parse.headers import counted
from clicklift.render.units import Unit, show


def evidence(ad: Ad) -> str:
    if ad.rate_since:
        return f"its days since {ad.rate_since}"
    return f"{counted(ad.clicks, 'click')} in {counted(ad.impressions, 'impression')}"


def _undecided(result: RateFindings, leader: Ad, chances: np.ndarray, ads: str) -> str:
    chances, chance = np.sort(chances)[::-1], leader.prob_best or 0
    close = min(max(int((chances.cumsum() < (1 + result.level) / 2).sum()) + 1, 2), len(chances))
    which = (
        f"the {ads}" if close == len(chances) else f"the top {close:,} of {len(chances):,} {ads}"
    )
    proven = result.ads[int(by_proof(result.ads)[0])]
    safest = f" The safest choice is {named(proven.name)}, at {show(proven.rate, Unit.RATE)}."
    if chances[0] - chance > 1e-3:  # an ad with no clicks has the best chance
        return f"The data cannot separate {which}: some have been shown too little.{safest}"
    if chance >= (1 + result.level) / 2:
        return (
            f"The data cannot separate {which}: {named(leader.name)} had the best click rate, "
            f"{show(leader.rate, Unit.RATE)}, but by no more than ads differ by the days on "
            "which they run. A row for each ad and day would tell."
        )
    lead = "ties for the lead" if chances[0] - chances[1] < 5e-4 else "leads"
    text = (
        f"The data cannot separate {which}: {named(leader.name)} {lead}, but its chance of "
        f"being best is only {show(chance, Unit.PROBABILITY)}."
    )
    if proven.rate and leader.rate and proven.rate.low > 1.05 * leader.rate.low:
        text += safest
    return text


def _contest(result: RateFindings) -> str:
    ads = result.ads
    leader, stopped = ads[int(contenders(ads, 1)[0])], ads.where("running", False)
    shown = ~np.isnan(ads.column("raw_rate"))
    rivals, rate = shown & ~stopped, show(leader.rate, Unit.RATE)
    some_stopped = (shown & stopped).any()
    if not shown.any():
        return f"No impressions yet, so the click rate is the prior's: {rate}."
    if not rivals.any():
        return "No ad is still running."
    if rivals.sum() == 1:
        whose = "The click rate" if len(ads) == 1 else f"The click rate of {named(leader.name)}"
        only = ", the only ad still running," if some_stopped else ""
        return f"{whose}{only} is about {rate}, from {evidence(leader)}."
    which = "running ads" if some_stopped else "ads"
    if not leader.clicks:
        return f"No clicks yet, so the data cannot separate the {which}."
    if result.best is None:
        return _undecided(result, leader, ads.column("prob_best")[rivals], which)
    when = "" if ads.where("rate_since", None).all() else " now"
    among = f" of the {rivals.sum():,} running ads" if some_stopped else when
    chance = show(leader.prob_best, Unit.PROBABILITY)
    return (
        f"{named(leader.name)} has the best click rate{among}, {rate}, with a chance of {chance}."
    )


def verdict(result: RateFindings) -> str:
    return _contest(result) + fading_sentence(result.ads, result.best)
