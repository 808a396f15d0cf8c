"""Each segment's lift, shrunk and raw, and what bidding only on some would keep."""

import numpy as np

from clicklift.data.arrays import Bools, Floats
from clicklift.data.estimates import Estimate
from clicklift.data.totals import totals_by_part
from clicklift.errors import InputError, did_you_mean
from clicklift.lift.design.experiment import Design, Segmentation
from clicklift.lift.effect.campaign import campaigns, contrast_at
from clicklift.lift.parts.effect import Campaign
from clicklift.lift.parts.groups import Segment, SegmentsDiffer, Targeting
from clicklift.lift.points import estimate, fine_points, points_for_many
from clicklift.lift.settings import Settings
from clicklift.stats.campaign import Contrast, prob_higher, widened
from clicklift.stats.experiments import Experiments, Rate
from clicklift.stats.points import Points
from clicklift.stats.quantiles import (
    chance,
    interval,
    interval_probabilities,
    share_interval,
    signed_interval,
)
from clicklift.stats.shrinkage import same_lift_p_value, shrink

_BY_CHANCE = 0.001  # that any segment passes for clicky when none is


def _shrunk(segments: Experiments, points: Points, level: float) -> Contrast:
    grid = (np.arange(points.size) + 0.5) / points.size
    found = shrink(segments, np.concatenate([interval_probabilities(level), grid]))
    # Given the lift, all of a segment's converters tell its baseline rate.
    converters = segments.control_converters + segments.treatment_converters
    users = segments.control_users + segments.treatment_users
    share = (segments.treatment_users / users)[:, None]

    def effect_at(log_lifts: Floats, overall: Floats) -> Floats:
        ratio = np.exp(log_lifts)
        return np.clip(overall * (ratio - 1) / (1 - share + share * ratio), -1, 1)

    draws = effect_at(
        found.log_lifts[:, 3:].take(points.ranks[0], axis=1),
        points.beta(1, converters + 0.5, np.maximum(users - converters, 0) + 0.5),
    )
    # A few hundred draws do not reach the ends of a very high level, which the lift's ends do.
    ends = effect_at(found.log_lifts[:, 1:3], ((converters + 0.25) / (users + 0.5))[:, None])
    effect = widened(signed_interval(draws, level, found.prob_positive), ends)
    return Contrast(effect, np.expm1(found.log_lifts[:, :3]), found.prob_positive)


def _guarded(shrunk: Contrast, own: Contrast) -> Contrast:
    """Stretch each shrunk interval over the segment's own, whose tails are twice as heavy.

    Shrinking is right on average, and wrong for the one segment that differs from the rest. This
    way the others can never make a winner of a segment whose own counts show no gain.
    """
    return Contrast(
        widened(shrunk.effect, own.effect[:, 1:]),
        widened(shrunk.lift, own.lift[:, 1:]),
        np.clip(shrunk.prob_positive, own.prob_positive / 2, (1 + own.prob_positive) / 2),
    )


def segment_results(
    segmentation: Segmentation, settings: Settings, look_level: float
) -> tuple[tuple[Segment, ...], SegmentsDiffer | None]:
    comparison, cells = segmentation.comparison, segmentation.comparison.cells
    experiments = comparison.experiments(None)
    usable = np.flatnonzero(experiments.treatment_users > 0).tolist()
    comparable, converted = experiments.take(usable), comparison.treated_converters[usable]
    points = points_for_many(settings, len(usable))
    raw: dict[int, Campaign] = {}
    shrunk, differ = raw, None

    def by_segment(found: Contrast) -> dict[int, Campaign]:
        return dict(zip(usable, campaigns(comparable, found, converted), strict=True))

    if usable:
        level = settings.level
        found, own = contrast_at(comparable, points, settings, level, 2 * level - 1)
        raw = shrunk = by_segment(found)
    if len(usable) > 1:
        shrunk = by_segment(_guarded(_shrunk(comparable, points, look_level), own))
        p_value = same_lift_p_value(comparable)
        differ = SegmentsDiffer(p_value, p_value < 1 - look_level)
    counts = totals_by_part(cells, comparison.treated, segmentation.of_cell)
    segments = (
        Segment(
            name, dict(zip(cells.segments, by, strict=True)), counts[i], shrunk.get(i), raw.get(i)
        )
        for i, (name, by) in enumerate(zip(segmentation.names, segmentation.values, strict=True))
    )
    return tuple(segments), differ


def _named(segmentation: Segmentation, target: tuple[str, ...]) -> Bools:
    names = segmentation.names
    chosen = np.zeros(len(names), dtype=bool)
    for wanted in target:
        alike = [name.casefold() == wanted.strip().casefold() for name in names]
        matches = [name == wanted for name in names] if wanted in names else alike
        if not any(matches):
            raise InputError(
                f"--target is '{wanted}', which is no segment.{did_you_mean(wanted, names)} "
                f"The first segments are: {', '.join(names[:10])}."
            )
        chosen |= matches
    if chosen.all():
        raise InputError("--target names every segment. Leave some out to compare with.")
    return chosen


def _clicky(segmentation: Segmentation) -> Bools:
    """Pick the segments whose click rate is beyond doubt above that of the others."""
    comparison = segmentation.comparison
    clicks = comparison.experiments(comparison.cells.clicked).pi
    others = Rate(clicks.events.sum() - clicks.events, clicks.trials.sum() - clicks.trials)
    above = np.flatnonzero((clicks.observed > others.observed) & (others.trials > 0))
    chosen = np.zeros(len(clicks.events), dtype=bool)
    higher = prob_higher(
        *(Rate(rate.events[above], rate.trials[above]) for rate in (clicks, others))
    )
    chosen[above] = higher > 1 - _BY_CHANCE / len(chosen)
    return chosen


def targeting_of(design: Design, settings: Settings, look_level: float) -> Targeting | None:
    """Compare the named segments, or else the clicky ones, with the rest."""
    segmentation, comparison = design.segmentation, design.comparison
    if segmentation is None:
        if settings.target:
            raise InputError("--target names segments, so it needs --by and a table or logs.")
        return None
    chosen = _named(segmentation, settings.target) if settings.target else _clicky(segmentation)
    if not chosen.any():
        return None
    in_two = comparison.split(np.where(chosen[segmentation.of_cell], 0, 1))
    halves = in_two.experiments(None)
    if not halves.treatment_users.all():
        if settings.target:
            raise InputError("The targeted segments, and the rest, each need users in both arms.")
        return None
    points, users = fine_points(settings), halves.all_treated

    def effect(half: int) -> np.ndarray:
        one = halves.take([half])
        p1 = points.beta(2 * half, *one.p1.posterior(settings.prior))
        return p1 - points.beta(2 * half + 1, *one.p0.posterior(settings.prior))

    targeted, rest = effect(0), effect(1)
    extra = targeted * users[0]
    total = extra + rest * users[1]
    kept = estimate(share_interval(extra, total, look_level, None))
    lost = Estimate(1 - kept.median, 1 - kept.high, 1 - kept.low)
    gained = np.median(total) > 0
    (found,) = contrast_at(halves, points, settings, settings.level)
    each = campaigns(halves, found, in_two.treated_converters)
    return Targeting(
        segments=tuple(name for name, on in zip(segmentation.names, chosen, strict=True) if on),
        chosen_by="user" if settings.target else "click_rate",
        share_of_users=float(users[0] / users.sum()),
        targeted=each[0],
        rest=each[1],
        effect_difference=estimate(interval(targeted - rest, look_level)),
        prob_gains_more=None if settings.sequential else chance(targeted > rest),
        share_kept=kept if gained else None,
        share_lost=lost if gained else None,
    )
