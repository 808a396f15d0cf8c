"""What was read from a report, and what in it is doubtful."""

from collections.abc import Iterator

from clicklift.ads.exports.columns import Columns, other_click_columns
from clicklift.ads.exports.grid import Grid
from clicklift.ads.exports.money import Spend
from clicklift.ads.exports.naming import NO_NAME, Naming
from clicklift.ads.exports.totals.by_label import TotalRows
from clicklift.data.checks import Check
from clicklift.parse.headers import counted, listed, quoted

_TOTALS = (
    "Kept as an ad: {}, though its figures are the sum of other rows. If it is a total, delete its "
    "row.",
    "Kept as an ad: {}. It is filled in like one, and is not the sum of other rows. If it is a "
    "total, delete its row.",
    "Left out as a total: {}. Its figures are the sum of other rows. If it is an ad, rename it.",
)


def summary(
    grid: Grid, columns: Columns, naming: Naming, totals: TotalRows, spend: Spend, conversions: str
) -> Check:
    used = [
        grid.header[one] for one in columns.figures if one != columns.spend or not spend.problem
    ]
    used += [conversions] * (len(columns.counts) < 2)
    message = (
        f"Read {counted(len(naming.names), 'ad')}, by {naming.rule}, from the columns "
        f"{listed(used)} of {counted(len(grid.lines), 'row')}."
    )
    left_out = [(int(totals.rows.sum()), "total row"), (len(grid.notes), "footnote")]
    if parts := [counted(*part) for part in left_out if part[0]]:
        message += f" Left out {' and '.join(parts)}."
    if spend.micros:
        message += " Spend was in millionths."
    if others := other_click_columns(grid.header, columns.clicks):
        message += f" --clicks can pick {listed(others)} instead."
    return Check("report", "pass", message)


def doubts(naming: Naming, totals: TotalRows) -> Iterator[Check]:
    for labels, message in zip((totals.doubted, totals.kept, totals.dropped), _TOTALS, strict=True):
        if labels:
            yield Check("total_rows", "warn", message.format(listed(labels)))
    if naming.repeated:
        name = quoted(naming.repeated)
        message = f"Each row is taken as an ad, though names repeat. --by {name} adds them up."
        yield Check("ad_names", "warn", message)
    if NO_NAME in naming.names:
        yield Check("ad_names", "warn", f"Rows with no name are taken together as {NO_NAME}.")
    if rounded := [name for name in naming.names if "E+" in name and name[0].isdecimal()]:
        message = (
            f"A spreadsheet has rounded ids such as {quoted(rounded[0])}, so different ads may "
            "have been merged. Use the original export, or --by a column of names."
        )
        yield Check("ad_names", "warn", message)
