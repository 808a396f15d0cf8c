"""The whole answer, in reading order."""

from collections.abc import Iterator
from dataclasses import replace

from clicklift.lift.describe.audit import audit_sections
from clicklift.lift.describe.campaign import (
    campaign_section,
    counted_section,
    effect_section,
    exposed_section,
)
from clicklift.lift.describe.clicks import clicker_section, ranges_section
from clicklift.lift.describe.daily import daily_sections
from clicklift.lift.describe.evidence import adjustment_section, history_section, metrics_section
from clicklift.lift.describe.first_screen import cautions, facts, headline
from clicklift.lift.describe.groups import arms_section, segments_section, targeting_section
from clicklift.lift.describe.model import model_section
from clicklift.lift.describe.money import money_section, payback_sections
from clicklift.lift.describe.naive import naive_section
from clicklift.lift.describe.revenue import revenue_section
from clicklift.lift.figures import Figures
from clicklift.render.document import Document, Section
from clicklift.render.units import Unit


def _assumptions_section(result: Figures) -> Section:
    a, b = result.settings.prior
    notes = [
        "Users, not regions or time slots, were put into the arms at random.",
        "Only the treatment arm saw the campaign, and conversions were recorded alike in both.",
        "Purchases that the ads only brought forward, from after the data end, count as caused.",
        f"Rates have the prior Beta({a:g}, {b:g}), except in ranges, shrunk lifts and revenue.",
    ]
    if not result.settings.sequential:
        notes.append("The test was not stopped because of its result. If it was, use --sequential.")
    if result.model:
        notes.append(f"The split by clicks also assumes this: {result.model.meaning}")
    return Section("What this assumes", notes=notes, in_terminal=False, folded=True)


def _click_details(result: Figures, unit: Unit) -> Iterator[Section]:
    if result.clickers and result.non_clickers and result.naive:
        yield ranges_section(result, result.clickers, result.non_clickers)
        if result.model:
            yield model_section(result, result.model)
        if result.naive.click_attribution is not None:
            yield naive_section(result, result.clickers, result.naive, unit)


def _effect(result: Figures) -> Iterator[Section]:
    yield effect_section(result)
    yield campaign_section(result)
    if result.metrics and len(result.metrics) > 1:
        yield metrics_section(result.metrics)


def _findings(result: Figures, unit: Unit) -> Iterator[Section]:
    if result.clickers:
        yield clicker_section(result)
    if result.money:
        yield money_section(result, result.money, unit)
    yield from payback_sections(result, unit)
    yield from _effect(result)
    if revenue := result.revenue:
        is_news = not result.money and revenue.direction not in (0, result.campaign.direction)
        yield replace(revenue_section(result, revenue, unit), folded=not is_news)
    if result.adjustment:
        yield adjustment_section(result, result.adjustment, unit)
    if result.history:
        yield history_section(result, result.history)
    # Where the parts have their profits, those are what to act on, and their lifts are detail.
    if arms := result.arms:
        yield arms_section(arms, folded=any(one.money and one.money.profit for one in arms))
    if segments := result.segments:
        yield segments_section(result, segments, folded=result.policy is not None)
    # Click rates only hint at where ads pay, so they give way to a choice by profit.
    if result.targeting:
        yield replace(targeting_section(result, result.targeting), folded=result.policy is not None)
    if result.exposed:
        yield exposed_section(result, result.exposed)
    yield from _click_details(result, unit)
    yield from daily_sections(result, result.daily or ())


def document(result: Figures, unit: Unit) -> Document:
    """Describe a result, with its money in `unit`. A failed test gets no estimate anywhere."""
    audit = audit_sections(result.audit, folded=True)
    counted = Document(
        title="What the campaign caused",
        # A decision answers in full. The verdict on the effect alone would seem to dispute it.
        verdict=result.decision.reason if result.decision else result.verdict,
        decision=result.decision,
        facts=facts(result),
        checks=result.checks,
        cautions=cautions(result),
        sections=[counted_section(result.counts), *audit],
        settings=vars(result.settings)
        | {"looks": None, "adjust": None if result.settings.adjust else "no"},
    )
    if result.failures:
        return counted
    findings = _findings(result, unit) if result.has_conversions else _effect(result)
    return replace(
        counted,
        headline=headline(result, unit),
        sections=[*findings, *audit, _assumptions_section(result)],
        level=result.settings.level,
    )
