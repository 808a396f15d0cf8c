"""Finding a report's total rows: first `by_label`, and then `by_figures` alone."""
