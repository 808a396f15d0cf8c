"""From any file or frame to sums by region and date."""

from functools import partial

from clicklift.data.options import Source
from clicklift.geo.cells import Cells
from clicklift.geo.columns import WideForm, find_form, header_test
from clicklift.geo.long_form import read_long
from clicklift.geo.options import PanelOptions
from clicklift.geo.orders import require_one_currency
from clicklift.geo.tidy_frame import read_tidy
from clicklift.geo.wide_form import read_wide
from clicklift.reduce.filters import conditions, kept_rows, require_ignored, without_ignored
from clicklift.reduce.orders.feed import first_rows
from clicklift.reduce.orders.values import currencies_in
from clicklift.reduce.rehearsal import rehearse_regions
from clicklift.reduce.warehouses import started
from clicklift.sources.opening import open_table
from clicklift.sources.tables import with_second_look


def read_cells(source: Source, options: PanelOptions) -> Cells:
    if cells := read_tidy(source, options):
        return cells
    with started(options, [source], partial(rehearse_regions, read_cells)) as engine:
        table = open_table(
            engine, source, header_test(options), "regions_table", sheet=options.get("sheet")
        ).without_blank_rows()
        require_ignored(table, options)
        table = without_ignored(kept_rows(table, conditions([table], options)[0]), options)
        form = find_form(table, options)
        if not isinstance(form, WideForm):
            table.require_labels(filter(None, [form.region, form.arm]))
            table = kept_rows(table, first_rows(table, form.outcome, form.order))
            return with_second_look(partial(read_long, table, form, options))
        if column := table.find("the currency", ("currency", "currency code")):
            require_one_currency(table, currencies_in(table, column))
        return read_wide(table, form, options)
