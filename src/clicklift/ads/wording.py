"""What the displays of `ctr`, `cpa` and `forecast` have in common."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clicklift.ads.result import Items, Prior, PriorSource
from clicklift.data.checks import Check
from clicklift.parse.headers import counted
from clicklift.render.document import Section
from clicklift.render.text import mention
from clicklift.render.units import digits

MOST_INTERVALS = 20
_MOST_NAMED = 2


def named(name: object) -> str:
    return mention(name, "“”")


def _prior_words(prior: Prior | None, source: PriorSource) -> str:
    if prior is None:
        return "pooled from the ads, which show no clear difference"
    if source == "jeffreys":
        return "Jeffreys, Beta(0.5, 0.5)"
    beta = f"Beta({digits(prior.alpha)}, {digits(prior.beta)})".replace(".00", "")
    return f"pooled from the ads; its best fit is {beta}" if source == "pooled" else beta


def prior_note(prior: Prior | None, source: PriorSource) -> str:
    return f"Prior: {_prior_words(prior, source)}."


def prior_setting(prior: Prior | None, source: PriorSource) -> str:
    return "pooled" if prior is None or source == "pooled" else f"{prior.alpha:g},{prior.beta:g}"


def method(notes: list[str]) -> Section:
    """For the analyst, at the end."""
    return Section("Method", notes=notes, in_terminal=False, folded=True)


def what_was_read(checks: Sequence[Check]) -> Section:
    passed = (check for check in checks if check.status == "pass")
    notes = [check.message for check in passed if check.name in ("report", "drift")]
    return Section("What was read", notes=notes, folded=True)


def facts(period: str | None, ads: Items[Any]) -> list[str]:
    stopped = ads.where("running", False).sum()
    count = counted(len(ads), "ad") + (f", {stopped:,} stopped" if stopped else "")
    return [period, count] if period else []


def marked(name: str, running: bool | None, fading: bool | None) -> str:
    return f"(stopped) {name}" if running is False else f"(fading) {name}" if fading else name


def fading_sentence(ads: Items[Any], best: str | None) -> str:
    """Name one or two ads, and count more. The tables mark them all."""
    fading = [ads.names[ad] for ad in np.flatnonzero(ads.where("fading", True)).tolist()]
    if len(fading) > _MOST_NAMED:
        return (
            f" {len(fading):,} ads are fading{', the best among them' if best in fading else ''}."
        )
    names = " and ".join(map(named, fading))
    return f" {names} {'is' if len(fading) == 1 else 'are'} fading." if fading else ""
