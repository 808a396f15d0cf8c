"""The parts of reading logs: their columns, the reduction, and its audit."""
