"""The main job: from an experiment's data to what its ads caused."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from clicklift.data.counts import Counts
from clicklift.data.history import HistorySource, read_history
from clicklift.data.labels import Labels
from clicklift.data.options import DEFAULT_LEVEL, DEFAULT_SEED, Source, check_keywords, flag_name
from clicklift.data.plain import plain
from clicklift.data.totals import ArmTotals
from clicklift.errors import InputError
from clicklift.lift.data_end import last_day_of
from clicklift.lift.result import Analysis
from clicklift.lift.settings import Assume, Method, Settings
from clicklift.lift.typed import data_or_typed
from clicklift.reduce.privacy import without_handfuls
from clicklift.reduce.read import ReadingOptions, read_counts


def analyze(
    data: Source = None,
    *,
    assume: Assume | None = None,
    baseline_ratio: float | tuple[float, float] | str | None = None,
    treatment_share: float | None = None,
    sequential: bool = False,
    planned_days: int | None = None,
    adjust: bool = True,
    spend: float | Mapping[str, float] | None = None,
    cost_per_user: float | None = None,
    value: float | None = None,
    margin: float | None = None,
    target: str | Sequence[str] | None = None,
    history: HistorySource | None = None,
    control: tuple[int, int] | str | None = None,
    treatment: tuple[float, float] | str | None = None,
    clickers: tuple[int, int] | str | None = None,
    scaled_control: tuple[float, float] | str | None = None,
    reached: float | tuple[float, float] | str | None = None,
    title: str | None = None,
    currency: str | None = None,
    level: float = DEFAULT_LEVEL,
    prior: tuple[float, float] | str = "jeffreys",
    method: Method = "exact",
    draws: int | None = None,
    seed: int = DEFAULT_SEED,
    **reading: Unpack[ReadingOptions],
) -> Analysis:
    """Estimate what a campaign caused, and how much of it can have come through clickers.

    Parameters
    ----------
    data
        `Counts`, or anything that `read_users` reads. Leave it out to give logs or counts by
        keyword. Counts may be text, as on the command line, or pairs of numbers.
    assume
        Estimate the effect on clickers and on other users, under this assumption.
    baseline_ratio
        In place of an assumption: how many times likelier clickers were to convert anyway, as 5
        or 2..8.
    treatment_share
        The planned share of users treated, to check the split against.
    sequential
        Give intervals that stay valid however often you look.
    planned_days
        With `sequential`: the day on which the test will end, which buys narrower intervals. If
        its last days were quiet, give the `last_day` of the data.
    adjust
        Whether to adjust for behaviour before entry, where the data hold it.
    spend
        What the campaign cost in all, or each arm by its name. Only the part whose effect is
        measured is charged.
    cost_per_user
        In place of the spend: what each treated user cost, such as the price of a letter.
    value
        Revenue per converter, before the cost of goods. Without it, the data's own order values
        are used.
    margin
        The share of revenue that is profit, as 0.3. Give 1 if `value` is profit already.
    target
        A segment to bid on alone. Several may be given.
    history
        A saved review. Adds the lift in the light of its tests, beside this test's own.
    control
        Converters/users in the control arm, as 961/11432456.
    treatment
        Converters/users in the whole treatment arm, clickers included.
    clickers
        Converters/users among the treated who clicked.
    scaled_control
        Converters/users in the control of a platform's lift study: its converters as scaled to the
        treatment arm, over its real size.
    reached
        The treated users whom the ads reached, or converters/users among them.
    title, currency
        For the displays. See `Result.labelled`.
    level
        The level of every interval.
    prior
        The Beta prior on every rate: jeffreys, uniform, or its two shapes, as 2,98.
    method
        The sampler. Gibbs is the paper's Algorithm 1.
    draws
        Posterior draws: by default at least 16,384, or 20,000 with gibbs.
    seed
        The same seed gives the same answer.
    **reading
        The options of `read_users` or `read_events`, such as `by` or `impressions`.

    Returns
    -------
    Analysis
        The decision, the checks and every figure. It prints as a summary, and `save` writes it.

    Examples
    --------
    >>> result = cl.analyze(cl.example("campaign-2"))
    >>> round(result.campaign.lift.median, 2)
    0.07
    """
    settings = Settings.checked(locals())
    check_keywords(reading, ReadingOptions, [*vars(settings), "control", "treatment", "clickers"])
    given = {name: option for name, option in reading.items() if option is not None}
    past = None if history is None else read_history(history)  # before any long work
    labels = Labels(title=title, currency=currency)
    data = data_or_typed(data, control, treatment, clickers, settings)
    tells_the_end = ("last_day", "end") if planned_days and data is not None else ()  # cut nothing
    chosen = {name: x for name, x in given.items() if name not in tells_the_end}
    counts = _as_counts(data, chosen, for_spend=(spend, cost_per_user) != (None, None))
    last_day = last_day_of(counts, given) if planned_days else None
    # The statistics load late, so that the command can import them while the engine reads.
    from clicklift.lift.findings import findings

    result = findings(without_handfuls(counts), settings, labels, last_day)
    if not past:
        return result
    from clicklift.lift.effect.history import in_history

    return replace(result, history=in_history(result, past))


def _as_counts(data: Any, reading: dict[str, Any], *, for_spend: bool) -> Counts:
    if not isinstance(data, Counts | ArmTotals):
        return read_counts(data, reading, for_spend=for_spend)
    if reading:
        raise InputError(
            f"{flag_name(next(iter(reading)))} is for a table or logs, not for counts. In Python, "
            "give it to read_users or read_events."
        )
    if isinstance(data, ArmTotals) and data.pooled:
        raise InputError(
            "A result's counts add up days and segments whose splits may differ. Analyze the data "
            "themselves, or the table that write_counts saved."
        )
    return data if isinstance(data, Counts) else Counts(**plain(data))
