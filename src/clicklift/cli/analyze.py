"""The `analyze` command."""

from importlib import import_module
from threading import Thread
from typing import Annotated, Any, cast

from cyclopts import Parameter

from clicklift.cli.flags import flags_from
from clicklift.cli.output import TO_TERMINAL, Output
from clicklift.cli.sources import ShowSql, input_files, show_query
from clicklift.data.options import Source, parse_number
from clicklift.errors import InputError
from clicklift.lift import analyze as library
from clicklift.lift import examples
from clicklift.reduce.logs.options import LOG_NAMES
from clicklift.reduce.read import READING_GROUPS

_TYPED = {"control", "treatment", "clickers", "scaled_control"}


def _data(tables: tuple[str, ...], example: str | None, options: dict[str, Any]) -> Source:
    kinds = {
        "--example": example is not None,
        "typed counts": bool(_TYPED & {*options}),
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
    if example is not None:
        return examples.example(cast("Any", example))  # it checks the name
    return tables or None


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


def _import_statistics_meanwhile(reader: str) -> None:
    """SciPy and our statistics take a sixth of a second to import, so do that as DuckDB reads."""
    # These come first, so that no import is shared, and none holds up the first query.
    for name in "numpy.ma", "clicklift.engines.duck", f"clicklift.reduce.{reader}":
        import_module(name)
    Thread(target=import_module, args=["clicklift.lift.findings"]).start()


@flags_from(
    library.analyze,
    *READING_GROUPS,
    first={
        "Did it pay, and for whom?": "spend cost_per_user value margin by target",
        "Output": "output show_sql",
        "If you have counts, not a table": "example control treatment clickers scaled_control "
        "reached",
        "If you have logs, not a table": "impressions assignments conversions clicks window "
        "start last_day",
        "What did the ads do for clickers?": "assume baseline_ratio",
        "How was the test run?": "treatment_share sequential planned_days history",
        "The statistics": "level adjust prior method draws seed",
    },
)
def analyze(
    *tables: str,
    example: Annotated[str | None, Parameter(metavar="NAME")] = None,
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
    example
        One of the paper's experiments: campaign-1 or campaign-2.
    spend
        What the campaign cost in all, or ARM=X for each arm. Only the part whose effect is
        measured is charged.
    """
    output.check([*input_files(tables, options), *filter(None, [options.get("history")])])
    data = _data(tables, example, options)
    if (tables or "conversions" in options) and not {"engine", "master", "database"} & {*options}:
        _import_statistics_meanwhile("users.read" if tables else "logs.read")
    result = library.analyze(data, spend=_spend(spend), **options)
    if show_sql and result.audit:
        show_query(result.audit)
    return output.emit(result)
