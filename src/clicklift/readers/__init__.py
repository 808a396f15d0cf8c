"""Files and frames to aggregates. User rows never leave the engine."""
