"""Checks on an assumption, and on the sampler that applied it."""

import math

from clicklift.data.checks import Check
from clicklift.stats.gibbs import Mixing
from clicklift.stats.posterior import CONTRADICTED, DOUBTED

_MOST_R_HAT, _LEAST_EFFECTIVE = 1.05, 100
_MOST_ERROR = 0.02


def assumption_fit(name: str, assume: str, plausibility: float, *, asked_for: bool) -> Check:
    """Say whether the data allow an assumption. Only one that the user chose can fail."""
    if plausibility >= DOUBTED:
        return Check(name, "pass", f"The data do not contradict {assume}. They cannot confirm it.")
    if plausibility >= CONTRADICTED:
        return Check(
            name,
            "warn",
            f"The data lean against {assume}: it has a probability of {plausibility:.1%}. "
            "Doubt the figures that assume it.",
        )
    return Check(
        name,
        "fail" if asked_for else "warn",
        f"The data contradict {assume}: its probability is below {CONTRADICTED:.1%}. The figures "
        "that assume it are withheld. The campaign's own estimates stand.",
    )


def nothing_to_split(group: str) -> Check:
    message = f"The treatment arm has no {group}, so there is no effect to split."
    return Check("assumption", "warn", message)


def sampler_error(error: float) -> Check:
    if math.isnan(error):
        message = "The prior leaves the assumption no room, so its figures are withheld."
        return Check("sampler", "fail", f"{message} Use a weaker --prior.")
    found = f"Monte Carlo error is at most {error:.1%} of an interval's width."
    if error <= _MOST_ERROR:
        return Check("sampler", "pass", found)
    return Check("sampler", "warn", f"{found} Raise --draws.")


def sampler_mixing(mixing: Mixing) -> Check:
    found = f"R-hat is {mixing.r_hat:.3f}, with {mixing.effective_size:,.0f} effective draws."
    if mixing.r_hat <= _MOST_R_HAT and mixing.effective_size >= _LEAST_EFFECTIVE:
        return Check("sampler", "pass", found)
    return Check("sampler", "fail", f"The Gibbs chains have not mixed. {found} Use --method exact.")
