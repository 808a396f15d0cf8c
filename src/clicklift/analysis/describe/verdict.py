"""The answer in one sentence."""

from clicklift.analysis.result import Analysis
from clicklift.render.document import check_title
from clicklift.render.units import Unit, percent, show, word

# These spoil the split by clicks. Any other failed check spoils the campaign's figures too.
_ABOUT_THE_MODEL = ("assumption", "sampler")


def _finding(result: Analysis) -> str:
    campaign, experiment = result.campaign, result.design.experiment
    control, treated = experiment.control_converters[0], experiment.treatment_converters[0]
    kind = "always-valid interval" if result.settings.sequential else "interval"
    interval = f"{percent(result.settings.level)} {kind}"
    extra, lift = word(campaign.incremental_converters, Unit.COUNT), word(campaign.lift, Unit.LIFT)
    if not control + treated:
        return "No conversions yet, so the test says nothing about the campaign"
    # With very unequal arms, the prior alone can favour an arm in which no one converted.
    if campaign.direction and not (treated if campaign.direction > 0 else control):
        return "Inconclusive: there are too few conversions to compare the arms"
    size, change = extra.figure.lstrip("-"), "fewer" if extra.figure[0] == "-" else "extra"
    if not campaign.direction:
        return (
            f"Inconclusive: the best estimate is {size} {change} converters, but the test cannot "
            f"rule out no effect ({interval} {extra.interval})"
        )
    did = f"The campaign {'raised' if campaign.direction > 0 else 'lowered'} conversions"
    if not control:
        return f"{did}: about {size} extra converters ({interval} {extra.interval})"
    return (
        f"{did}: about {size} {change} converters, a lift of {lift.figure} "
        f"({interval} {lift.interval})"
    )


def verdict(result: Analysis) -> str:
    failed = [check for check in result.checks if check.status == "fail"]
    if grave := [check_title(check) for check in failed if check.name not in _ABOUT_THE_MODEL]:
        checks = "a check" if len(grave) == 1 else f"{len(grave)} checks"
        return f"Do not rely on this result: it failed {checks} ({', '.join(grave)})."
    clauses = [_finding(result)]
    converters = result.counts.control_converters + result.counts.treatment_converters
    if converters and result.money and result.money.prob_profit is not None:
        goal = "it made a profit" if result.money.margin else "its revenue passed its spend"
        clauses.append(
            f"the chance that {goal} is {show(result.money.prob_profit, Unit.PROBABILITY)}"
        )
    if failed:
        clauses.append("the split by clicks failed its check")
    return "; ".join(clauses) + "."
