"""Experiments and ad reports whose truth is known."""

import glob
import shlex
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Unpack, cast, get_args

import numpy as np

from clicklift.data.counts import Counts
from clicklift.data.options import DEFAULT_SEED, check_keywords, choice, random_seed
from clicklift.data.plain import plain
from clicklift.errors import InputError
from clicklift.files import StrPath
from clicklift.simulation.collection import draw_tests
from clicklift.simulation.folder import WrittenFile, checksum, replacing_simulation
from clicklift.simulation.logs import logs
from clicklift.simulation.next_step import arguments, file_patterns
from clicklift.simulation.panel import draw_panel
from clicklift.simulation.population import draw_population, segment_multipliers
from clicklift.simulation.report import draw_report
from clicklift.simulation.result import Simulation
from clicklift.simulation.scenario import Form, Format, Scenario, ScenarioOptions
from clicklift.simulation.sheets import Sheet, counts_table, segment_names, user_table
from clicklift.simulation.truth import ExperimentTruth, SegmentTruth, Truth
from clicklift.sources.writing import ENDINGS, write_arrays

_TRUTH = "truth.json"
_FORMS_OF_A_TEST = {"counts": counts_table, "users": user_table, "logs": logs}
_OTHER_FORMS: dict[str, Callable[[Scenario, np.random.Generator], tuple[Truth, Sheet]]] = {
    "report": draw_report,
    "tests": draw_tests,
    "regions": draw_panel,
}


def simulate(
    form: Form = "counts",
    *,
    output: StrPath | None = None,
    format: Format = "csv",
    seed: int = DEFAULT_SEED,
    **scenario: Unpack[ScenarioOptions],
) -> Simulation:
    """Draw data of one of several forms, and write them with their truth.

    Parameters
    ----------
    form
        A counts table, a row per user, raw logs, a report with a row per ad and day, a row
        per test, or daily sales by region.
    output
        The folder to write in, with truth.json, or one .csv, .csv.gz or .parquet file for any form
        but logs. Counts need neither.
    format
        The files' format.
    seed
        One seed gives one experiment, whichever form it is written in.

    Returns
    -------
    Simulation
        The `truth`, the `counts` that were drawn, the `files`, and the `command` that reads them.

    Examples
    --------
    >>> test = cl.simulate(users=50_000, lift=0.3)
    >>> test.truth.campaign["lift"], test.counts.control_users + test.counts.treatment_users
    (0.3, 50000)
    """
    form = cast("Form", choice(form, "form", get_args(Form)))
    format = cast("Format", choice(format, "format", get_args(Format)))
    check_keywords(scenario, ScenarioOptions)
    options = Scenario(**scenario)
    options.check_fits(form)
    folder, file = _place(output, form)
    rng = np.random.default_rng(seed := random_seed(seed))
    truth: Truth
    sheets: Iterable[Sheet]
    if form in _OTHER_FORMS:
        truth, sheet = _OTHER_FORMS[form](options, rng)
        counts, sheets = None, [sheet]
    else:
        population = draw_population(options, rng)
        counts, sheets = population.counts, _FORMS_OF_A_TEST[form](population, rng)
        truth = _experiment_truth(options, counts)
    patterns: dict[str, str] = {form: file} if file else file_patterns(form, format, options)
    result = Simulation(
        form=form,
        seed=seed,
        options=plain(options.changed()),
        truth=truth,
        counts=counts,
        folder=None if folder is None else str(folder),
        files=(),
        checks=(),
        command=shlex.join(["clicklift", *arguments(options, counts, folder, patterns)]),
    )
    if folder is None:
        return result
    truth_file = f"{file}.{_TRUTH}" if file else _TRUTH
    in_the_way = [glob.escape(file)] if file else patterns.values()
    with replacing_simulation(folder, in_the_way, truth_file) as scratch:
        files = tuple(_written(one, scratch / (file or f"{one.name}.{format}")) for one in sheets)
        result = replace(result, files=files)
        (scratch / truth_file).write_text(result.to_json() + "\n", encoding="utf-8")
    return result


def _place(output: StrPath | None, form: Form) -> tuple[Path | None, str | None]:
    """Return the folder, and the name of the one file if `output` gives that."""
    if output is None:
        if form != "counts":
            raise InputError(
                f"The form '{form}' is written to files. Name a folder with output (-o)."
            )
        return None, None
    path = Path(output).expanduser()
    if path.is_dir() or not path.name.lower().endswith(ENDINGS):
        return path, None
    if form == "logs":
        raise InputError(f"Logs are several files, and {path} is one. Name a folder.")
    return path.parent, path.name


def _experiment_truth(scenario: Scenario, counts: Counts) -> ExperimentTruth:
    world = scenario.world()
    whole = world.campaign
    campaign = world.figures(whole)
    del campaign["share"]
    campaign["incremental_converters"] = whole.effect * counts.treatment_users
    if scenario.value is not None:
        campaign["incremental_revenue"] = campaign["incremental_converters"] * scenario.value
    segments = zip(segment_names(scenario), segment_multipliers(scenario).tolist(), strict=True)
    return ExperimentTruth(
        campaign=campaign,
        exposed={"share": scenario.reach, "effect": campaign["effect"] / scenario.reach},
        click_rate=world.clickers.size,
        baseline_ratio=world.baseline_ratio,
        clickers=world.figures(world.clickers),
        non_clickers=world.figures(world.non_clickers),
        segments=[
            SegmentTruth(name, times * campaign["effect"], times * campaign["lift"])
            for name, times in segments
            if scenario.segments > 1
        ],
    )


def _written(sheet: Sheet, path: Path) -> WrittenFile:
    rows = write_arrays(sheet.arrays, sheet.columns, path)
    return WrittenFile(path.name, rows, checksum(path))
