"""The `analyze` command."""

import re
from dataclasses import dataclass
from importlib import import_module
from threading import Thread
from typing import Annotated, Any, cast

from cyclopts import Parameter

from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output
from clicklift.cli.sources import ShowSql, input_files, show_query
from clicklift.data.counts import Counts
from clicklift.data.options import Source, parse_number, parse_ratio
from clicklift.errors import InputError
from clicklift.lift import analyze as library
from clicklift.lift import examples
from clicklift.reduce.logs.options import LOG_NAMES
from clicklift.reduce.read import READING_GROUPS

_Ratio = Annotated[str | None, Parameter(metavar="X/N")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Typed:
    """Counts given on the command line.

    Parameters
    ----------
    example
        One of the paper's experiments: campaign-1 or campaign-2.
    control
        Converters/users in the control arm, as 961/11432456.
    treatment
        Converters/users in the whole treatment arm, clickers included.
    clickers
        Converters/users among the treated who clicked.
    scaled_control
        From a platform's lift study, in place of --control: the control's converters as scaled to
        the treatment arm, over the control's real size.
    reached
        The treated users whom the ads reached, or converters/users among them.
    """

    example: Annotated[str | None, Parameter(metavar="NAME")] = None
    control: _Ratio = None
    treatment: _Ratio = None
    clickers: _Ratio = None
    scaled_control: _Ratio = None
    reached: _Ratio = None

    @property
    def given(self) -> bool:
        return {self.control, self.treatment, self.clickers, self.scaled_control} != {None}

    @property
    def study(self) -> dict[str, Any]:
        """The keywords of a platform's lift study."""
        scaled = {"treatment": self.treatment, "scaled_control": self.scaled_control}
        return {"reached": self.reached, **(scaled if self.scaled_control is not None else {})}

    def counts(self) -> Counts | None:
        if self.scaled_control is not None:
            if (self.control, self.clickers) != (None, None):
                raise InputError("--scaled-control goes with --treatment and --reached alone.")
            return None
        if self.example is not None:
            return examples.example(cast("Any", self.example))  # it checks the name
        if self.control is None or self.treatment is None:
            missing = "--control" if self.control is None else "--treatment"
            raise InputError(f"{missing} is missing. Give both arms, each as converters/users.")
        if re.match(r"\s*[\d,]+\.\d*[1-9]\d*\s*/", self.control):
            raise InputError(
                f"--control is {self.control}, which is not a whole count. If a platform scaled it "
                "up to the treated arm, give it as --scaled-control, over the control's real size."
            )
        x0, n0 = parse_ratio(self.control, "--control")
        x1, n1 = parse_ratio(self.treatment, "--treatment")
        clicks = None if self.clickers is None else parse_ratio(self.clickers, "--clickers")
        return Counts(
            control_converters=x0,
            control_users=n0,
            treatment_converters=x1,
            treatment_users=n1,
            clicker_converters=clicks and clicks[0],
            clickers=clicks and clicks[1],
        )


_NOT_TYPED = Typed()


def _data(tables: tuple[str, ...], typed: Typed, options: dict[str, Any]) -> Source:
    kinds = {
        "--example": typed.example is not None,
        "typed counts": typed.given,
        "files": bool(tables) or any(name in options for name in LOG_NAMES),
    }
    given = [kind for kind, present in kinds.items() if present]
    if not given:
        raise InputError(
            "There is nothing to analyze. Give a table, logs with --impressions, counts with "
            "--control and --treatment, or try: clicklift analyze --example campaign-2"
        )
    if len(given) > 1:
        raise InputError(f"Give one kind of input, not {' and '.join(given)}.")
    return (tables or None) if kinds["files"] else typed.counts()


def _spend(typed: tuple[str, ...]) -> float | dict[str, float] | None:
    if len(typed) < 2 and "=" not in "".join(typed):
        try:
            return parse_number(typed[0], "--spend") if typed else None
        except InputError as error:
            raise InputError(f"{error} To name a column, give --spend-column.") from None
    by_arm = {arm: amount for arm, _, amount in (one.rpartition("=") for one in typed)}
    if "" in by_arm or len(by_arm) < len(typed):
        raise InputError("Give --spend once for the whole campaign, or as ARM=X once for each arm.")
    return {arm: parse_number(amount, f"The spend of '{arm}'") for arm, amount in by_arm.items()}


def _import_statistics_meanwhile() -> None:
    """SciPy and our statistics take a sixth of a second to import, so do that as DuckDB reads."""
    for name in "numpy.ma", "clicklift.engines.duck":  # first, so that no import is shared
        import_module(name)
    Thread(target=import_module, args=["clicklift.lift.findings"]).start()


@flags_from(
    library.analyze,
    *READING_GROUPS,
    first={
        "Did it pay, and for whom?": "spend cost_per_user value margin by target",
        "Output": "output show_sql",
        "If you have counts, not a table": "typed",
        "If you have logs, not a table": "impressions assignments conversions clicks window",
        "What did the ads do for clickers?": "assume baseline_ratio",
        "How was the test run?": "treatment_share sequential planned_days history",
        "The statistics": "level adjust prior method draws seed",
    },
)
def analyze(
    *tables: str,
    typed: Typed = _NOT_TYPED,
    spend: Annotated[tuple[str, ...], Parameter(metavar="NUMBER", show_default=False)] = (),
    show_sql: ShowSql = False,
    output: Output = TO_TERMINAL,
    **options: Any,
) -> int:
    """Estimate what a campaign caused, and how much of it can have come through clickers.

    ```
    clicklift analyze --example campaign-2 --assume no-harm
    clicklift analyze --control 96/1143245 --treatment 122/1133947 --clickers 8/980
    clicklift analyze users.parquet --by device --spend 40000 -o report.html
    clicklift analyze --impressions 'imp/*.parquet' --conversions orders.csv
    ```

    Parameters
    ----------
    tables
        A user table or a counts table: CSV, Parquet, JSON Lines or .xlsx files, or a pattern.
    spend
        What the campaign cost in all, or ARM=X for each arm. Only the part whose effect is
        measured is charged.
    """
    output.check([*input_files(tables, options), *filter(None, [options.get("history")])])
    data = _data(tables, typed, options)
    if (tables or "conversions" in options) and not {"engine", "master", "database"} & {*options}:
        _import_statistics_meanwhile()
    result = library.analyze(data, spend=_spend(spend), **typed.study, **options)
    if show_sql and result.audit:
        show_query(result.audit)
    return output.emit(result)
