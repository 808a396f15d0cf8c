"""What is fitted to a report, before any question is asked of it."""
