"""Checks on any experiment, whatever it was read from."""

from collections.abc import Mapping, Sequence

from clicklift.data.checks import Check
from clicklift.data.counts import Counts
from clicklift.data.estimates import Estimate
from clicklift.render.units import Unit, show
from clicklift.stats.campaign import prob_higher
from clicklift.stats.experiments import Rate
from clicklift.stats.splits import split_p_value

IMPLAUSIBLE = 0.001  # a sound test fails a check at this p-value once in 1,000 times
FEW_EVENTS = 10
_DAYS_NAMED = 31
THIN = 1.1  # treated users for each one counted, past which nothing is claimed for the rest
_NEGLIGIBLE_REACH = 0.02  # in the control, as a share of the reach among the treated


def p_text(p_value: float) -> str:
    return "p < 0.0001" if p_value < 1e-4 else f"p = {p_value:.2g}"


def sample_ratio(counts: Counts, planned_share: float | None) -> Check:
    share = counts.treatment_users / counts.totals.users
    found = f"{share:.2%} of users are treated"
    if planned_share is None:
        message = f"{found}. Give --treatment-share to check that against the plan."
        return Check("sample_ratio", "not_checked", message)
    p_value = split_p_value(counts.treatment_users, counts.control_users, planned_share)
    found += f", against a planned {planned_share * 100:.6g}% ({p_text(p_value)})."
    if p_value >= IMPLAUSIBLE:
        return Check("sample_ratio", "pass", found)
    advice = "Users were lost or added in one arm, so the arms may not be comparable."
    return Check("sample_ratio", "fail", f"{found} {advice}")


def few_events(converters: Mapping[str, float]) -> Check:
    """Take each group's converters as they count in the comparison, by a phrase that places it."""
    few = [
        f"{round(count) or 'none'} {where}"
        for where, count in converters.items()
        if round(count) < FEW_EVENTS
    ]
    if not few:
        return Check("few_events", "pass", f"Every group has at least {FEW_EVENTS} converters.")
    message = f"Few converters to compare: {', '.join(few)}. Figures that rest on them are rough."
    return Check("few_events", "warn", message)


def strong_prior(prior: tuple[float, float], rates: Mapping[str, Rate]) -> list[Check]:
    """Warn where a prior weighs a tenth as much as a rate's own counts. Mild ones pass."""
    swayed = [
        name
        for name, (events, trials) in rates.items()
        if trials[0]
        and any(
            shape > max(2, count / 10)
            for shape, count in zip(prior, (events[0], trials[0] - events[0]), strict=True)
        )
    ]
    message = f"--prior applies to every rate, and is strong enough to move {', '.join(swayed)}."
    return [Check("prior", "warn", message)] if swayed else []


def thin_control(stands_for: float) -> Check:
    message = (
        "Some entry days or strata have too small a control, so they count for less: in all, as "
        f"{1 / stands_for:.0%} of the treated users. Totals and spend are for that part alone."
    )
    return Check("thin_control", "warn", message)


def reach_is_clear(control: float, treated: float) -> bool:
    """Whether exposure in the control is negligible, or as common as placebo ads would make it."""
    return control <= _NEGLIGIBLE_REACH * treated or control >= 0.8 * treated


def control_exposure(control: float, treated: float) -> Check:
    name = "control_exposure"
    if control <= _NEGLIGIBLE_REACH * treated:
        return Check(name, "pass", "The control arm was all but unexposed.")
    found = f"{control:.1%} of the control and {treated:.1%} of the treated are marked as exposed."
    if reach_is_clear(control, treated):
        advice = "The control's are taken as placebo or ghost ads, which they must be."
    else:
        advice = (
            "If the control saw the campaign, its effect is understated. The effect on the "
            "exposed is withheld."
        )
    return Check(name, "warn", f"{found} {advice}")


def control_clicks(counts: Counts) -> Check:
    cells = counts.cells
    if cells.clicked is None:
        message = "There are no click data, so the effect is not split by clicks."
        return Check("control_clicks", "not_checked", message)
    placebo = int(cells.users[(cells.arm == 0) & cells.clicked].sum())
    if not placebo:
        return Check("control_clicks", "pass", "The counts hold no clicks in the control arm.")
    return Check(
        "control_clicks",
        "warn",
        f"Control users who clicked: {placebo:,}. These are taken as clicks on a placebo ad, so "
        "they are not clickers. If the control arm saw the campaign, the effect is understated.",
    )


def one_arm_days(days: Sequence[str], users: int, *, nothing_left: bool) -> Check:
    """Report the entry days on which the arms cannot be compared."""
    if not days:
        return Check("one_arm_days", "pass", "Both arms entered on every day.")
    named = ", ".join(days[:_DAYS_NAMED])
    if len(days) > _DAYS_NAMED:
        named += f" and {len(days) - _DAYS_NAMED:,} more days"
    if nothing_left:
        return Check(
            "one_arm_days",
            "fail",
            f"The arms never entered on the same day ({named}). The figures compare different "
            "days, and cannot tell the campaign from a change over time.",
        )
    message = f"Only one arm entered on {named}. Users left out of the estimates: {users:,}."
    return Check("one_arm_days", "warn", message)


def one_arm_strata(columns: Sequence[str], users: int, *, nothing_left: bool) -> Check:
    name, by = "one_arm_strata", " and ".join(f"'{column}'" for column in columns)
    if nothing_left:
        message = f"No value of {by} has both arms, so the arms are different kinds of user."
        return Check(name, "fail", message)
    if not users:
        return Check(name, "pass", f"Every value of {by} has both arms.")
    message = f"Some values of {by} have one arm. Users left out of the estimates: {users:,}."
    return Check(name, "warn", message)


def two_readings(columns: Sequence[str], pooled: Estimate, within: Estimate) -> Check:
    """Report segments whose splits differ, where the answer depends on why."""
    by = " and ".join(f"'{column}'" for column in columns)
    flags = " ".join(f"--strata {column}" for column in columns)
    message = (
        f"The split differs by {by}, and the answer depends on why. If the campaign changes {by}, "
        f"the lift is {show(pooled, Unit.LIFT)}: leave out --by. If the split was set by {by}, "
        f"the lift is {show(within, Unit.LIFT)}: add {flags}."
    )
    return Check("segment_splits", "fail", message)


def segment_splits(users_left_out: int, *, differ: bool, nothing_left: bool) -> Check:
    if not differ:
        return Check("segment_splits", "pass", "The segments have the same split.")
    if nothing_left:
        message = "No segment has both arms, so the arms are different kinds of user."
        return Check("segment_splits", "fail", message)
    message = (
        "The segments' splits differ by more than chance, so the arms are compared within "
        "segments. If that was planned, say so with --strata. If not, the randomization is at "
        "fault or the campaign changes the segment."
    )
    if users_left_out:
        message += f" Users left out, in segments with one arm: {users_left_out:,}."
    return Check("segment_splits", "warn", message)


def balance_before_entry(control: Rate, treatment: Rate) -> Check:
    """Compare conversions before entry, which the campaign cannot have caused."""
    name = "balance_before_entry"
    if not control.events[0] + treatment.events[0]:
        message = "There are no conversions from before entry to compare the arms on."
        return Check(name, "not_checked", message)
    higher = float(prob_higher(treatment, control)[0])
    lean = treatment.observed[0] - control.observed[0]
    # Only a difference that the counts show is evidence, not one that the prior makes.
    p_value = min(1, 2 * (1 - higher if lean > 0 else higher))
    if p_value >= IMPLAUSIBLE:
        return Check(name, "pass", f"The arms converted alike before entry ({p_text(p_value)}).")
    return Check(
        name,
        "fail",
        f"The {'treatment' if lean > 0 else 'control'} arm already converted more before entry "
        f"({p_text(p_value)}), so the arms are not comparable.",
    )
