"""From counts to every figure of an analysis."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clicklift.data.cells import Cells
from clicklift.data.checks import Check
from clicklift.data.counts import Counts
from clicklift.data.decision import scaled
from clicklift.data.labels import Labels
from clicklift.lift.clicks.model import fit
from clicklift.lift.clicks.ranges import by_clicks, effect_by_ratio
from clicklift.lift.describe.decision import with_decisions
from clicklift.lift.describe.verdict import verdict
from clicklift.lift.design import checks as health
from clicklift.lift.design.covariate import predictions, usable_covariate, with_default_covariate
from clicklift.lift.design.experiment import Design, design_of
from clicklift.lift.effect.arms import arm_results
from clicklift.lift.effect.campaign import (
    arm_rates,
    look_level,
    on_the_exposed,
    rests_on_one_converter,
    scope_of,
    whole_campaign,
)
from clicklift.lift.effect.looks import course_of, day_by_day, todays_look, with_looks
from clicklift.lift.effect.lost_users import lost_shares, split_doubt
from clicklift.lift.effect.metrics import adjustment_of, outcomes
from clicklift.lift.effect.revenue import incremental_orders, revenue_of
from clicklift.lift.effect.segments import segment_results, targeting_of
from clicklift.lift.lift_study import study_checks
from clicklift.lift.money.by_part import priced_arms, priced_segments
from clicklift.lift.money.costs import Costs, costs_of
from clicklift.lift.money.policy import policy_of
from clicklift.lift.money.profit import money_against, money_of
from clicklift.lift.next_test import next_test
from clicklift.lift.parts.groups import Arm
from clicklift.lift.result import Analysis
from clicklift.lift.settings import Settings
from clicklift.reduce.read import input_checks


def _evidence_checks(
    counts: Counts, design: Design, arms: Sequence[Arm] | None, settings: Settings
) -> list[Check]:
    experiment = design.experiment
    converters = {
        "in the control arm": experiment.control_converters[0],
        "in the treatment arm": experiment.treatment_converters[0],
        **{f"in '{arm.name}'": arm.counts.treatment_converters for arm in arms or ()},
    }
    rates = {"the control's": experiment.p0, "the treated arm's": experiment.p1}
    if counts.clickers is not None:
        converters["among clickers"] = experiment.clicker_converters[0]
        rates |= {"the clickers'": experiment.theta11, "the click rate": experiment.pi}
    return [health.few_events(converters), *health.strong_prior(settings.prior, rates)]


def _optional_columns(cells: Cells) -> tuple[str, ...]:
    keys = "entry_day", "exposed", "converted_before", "clicked", "conversion_day"
    return *(key for key in keys if getattr(cells, key) is not None), *cells.primary.amounts


def findings(
    counts: Counts, settings: Settings, labels: Labels, last_day: np.datetime64 | None
) -> Analysis:
    counts = Counts.from_cells(with_default_covariate(counts.cells), counts.audit)
    unadjusted = design_of(counts, settings)
    covariate, covariate_checks = usable_covariate(unadjusted, wanted=settings.adjust)
    adjust = covariate is not None
    design = unadjusted.adjusted(predictions(counts.cells)) if adjust else unadjusted
    course = course_of(design.comparison, settings.planned_days, last_day)
    settings = with_looks(settings, course)
    table, segmentation, compared = design.comparison, design.segmentation, design.compared
    campaign = whole_campaign(design, settings)
    clicks, click_checks = by_clicks(counts, design, unadjusted, settings)
    model, model_checks = fit(compared, settings) if settings.wants_model else (None, [])
    level = look_level(design.experiment, settings)
    segments, differ = (
        segment_results(segmentation, settings, level) if segmentation else (None, None)
    )
    arms = arm_results(table, settings)
    costs = costs_of(table, settings)
    money = money_of(design, campaign, costs, settings)
    revenue = revenue_of(table, settings, adjust=adjust)
    split_given = settings.treatment_share is not None
    result = Analysis(
        title=labels.title,
        currency=labels.currency,
        verdict="",
        checks=(
            health.sample_ratio(counts, settings.treatment_share),
            *_evidence_checks(counts, unadjusted, arms, settings),
            health.control_clicks(counts),
            *(input_checks(counts.audit, counts) if counts.audit else ()),
            *design.checks,
            *covariate_checks,
            *click_checks,
            *model_checks,
            *study_checks(counts, scaled=bool(settings.scaled_control), split_given=split_given),
        ),
        counts=counts.totals,
        campaign=campaign,
        click_rate=clicks and clicks.click_rate,
        clickers=clicks and clicks.clickers,
        non_clickers=clicks and clicks.non_clickers,
        naive=clicks and clicks.naive,
        model=model,
        money=money,
        incremental_orders=incremental_orders(table, settings),
        exposed=on_the_exposed(table, campaign, settings),
        arms=arms,
        segments=segments,
        segments_differ=differ,
        targeting=targeting_of(design, settings, level),
        daily=course and day_by_day(course, campaign, settings),
        audit=counts.audit,
        settings=settings,
        columns=_optional_columns(counts.cells),
        compared=compared,
        rates=arm_rates(design.experiment, settings),
        effect_by_ratio=clicks
        and effect_by_ratio(design.experiment, clicks.clickers, model, settings),
        split_doubt=split_doubt(table, campaign, arms, money, settings),
        scope=scope_of(design, level),
        rests_on_one_converter=rests_on_one_converter(design.experiment, campaign, settings),
        finished_windows=counts.cells.has_windows,
        lost_shares=lost_shares(table, settings),
        metrics=outcomes(counts, campaign, settings, adjust=adjust),
        revenue=revenue,
        adjustment=covariate
        and adjustment_of(covariate.name, design, unadjusted, revenue, settings),
        look=todays_look(settings),
    )
    result = _with_money_by_part(result, design, costs)
    if not result.failures:
        result = replace(result, next_test=next_test(result, counts.cells))
    result = with_decisions(result, result.money_unit)
    return replace(result, verdict=verdict(result), settings=replace(settings, looks=None))


def _with_money_by_part(result: Analysis, design: Design, costs: Costs | None) -> Analysis:
    settings, whole = result.settings, result.money
    if whole is None and result.revenue:
        whole = money_against(design, result.campaign, None, settings)
    if whole is None:
        return result
    if costs is None and (revenue := whole.incremental_revenue):
        result = replace(result, justified_spend=scaled(revenue, settings.margin or 1))
    if result.arms:
        result = replace(result, arms=priced_arms(result.arms, design, costs, settings))
    if not result.segments or not design.segmentation:
        return result
    # The segments answer for the same users as the whole does, and so for the same spend.
    parts = replace(design.segmentation.comparison, in_scope=design.comparison.in_scope)
    segments, policy = priced_segments(result.segments, parts, whole, costs, settings), None
    if costs and not result.failures:
        level = look_level(design.experiment, settings)
        policy = policy_of(segments, parts, whole, costs, settings, level)
    return replace(result, segments=segments, policy=policy)
