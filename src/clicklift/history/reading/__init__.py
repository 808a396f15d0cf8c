"""From tables of tests, saved results, user tables and logs to one `Entry` for each test."""
