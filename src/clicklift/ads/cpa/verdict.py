"""What `cpa` found, in a few sentences."""

import numpy as np

from clicklift.ads.cpa.findings import AdCost, CostFindings, Group
from clicklift.ads.wording import fading_sentence, named
from clicklift.parse.headers import counted
from clicklift.render.units import Unit, show


def judged_key(result: CostFindings) -> str:
    """Name the figure that the target is for."""
    figure = "roas" if result.target_roas else "cpa"
    return f"incremental_{figure}" if result.incrementality else figure


def judged_unit(result: CostFindings, money: Unit) -> Unit:
    return Unit.RATIO if result.target_roas else money


def per_week(result: CostFindings) -> str:
    return " a week" if result.last_day else ""


def target_words(result: CostFindings, money: Unit) -> str:
    return show(result.target or result.target_roas, judged_unit(result, money))


def outcome(result: CostFindings) -> str:
    return "result" if result.ads.has("result_kind") else "conversion"


def performance(result: CostFindings, ads: Group | AdCost, money: Unit) -> str:
    """Word the figure that the target is for, as "13.20 (9.80 to 18.10) a conversion"."""
    estimate = getattr(ads, judged_key(result))
    figure = show(estimate, judged_unit(result, money))
    if result.target_roas:
        return f"{'an incremental' if result.incrementality else 'a'} return of {figure}"
    if not result.incrementality:
        return f"{figure} a {outcome(result)}"
    if np.isinf(estimate.low):
        return f"no sign of any {outcome(result)} caused"
    if np.isinf(estimate.median):
        return f"at least {show(estimate.low, money)} for each {outcome(result)} caused, if any is"
    return f"{figure} for each {outcome(result)} caused"


def _advice(result: CostFindings, money: Unit) -> str:
    pause, keep, undecided = map(result.actions.get, ("pause", "keep", "undecided"))
    target = f"the target of {target_words(result, money)}"
    together = "Together they run" if result.now.ads > 1 else "It runs"
    together += f" at {performance(result, result.now, money)}"
    if not (pause or keep):
        return f"No ad is clearly on either side of {target} yet. {together}."
    if pause:
        text = f"Pause {counted(pause.ads, 'ad')}" + (f" and keep {keep.ads:,}" if keep else "")
    else:
        text = f"Keep {counted(keep.ads if keep else 0, 'ad')} and pause none"
    if undecided:
        text += f"; {undecided.ads:,} {'is' if undecided.ads == 1 else 'are'} undecided"
        if (share := undecided.spend / result.now.spend) > 0.5:
            text += f", with {min(share, 0.99):.0%} of the spend"
    if not pause:
        return f"{text}. {together}, against {target}."
    who = "The ad to pause takes" if pause.ads == 1 else "The ads to pause take"
    return (
        f"{text}. {who} {show(pause.spend, money)}{per_week(result)}, at "
        f"{performance(result, pause, money)} against {target}."
    )


def _standing(result: CostFindings, money: Unit) -> str:
    ads = counted(result.now.ads, "running ad" if result.last_day else "ad")
    whose = (
        "The ad is"
        if len(result.ads) == 1
        else f"The {ads} {'is' if result.now.ads == 1 else 'are'}"
    )
    text = f"{whose} at {performance(result, result.now, money)}."
    if result.best:
        best = performance(result, result.ads[result.best], money)
        return f"{text} {named(result.best)} is the cheapest, at {best}."
    return text + (" The data cannot say which is cheapest." if result.now.ads > 1 else "")


def verdict(result: CostFindings, money: Unit) -> str:
    text = _advice(result, money) if result.actions else _standing(result, money)
    text += fading_sentence(result.ads, result.best)
    if result.incrementality:
        return text
    claims = (
        f"results ({named(result.counted)})" if result.ads.has("result_kind") else "conversions"
    )
    return f"{text} These {claims} are attributed by the platform: the ads may have caused fewer."
