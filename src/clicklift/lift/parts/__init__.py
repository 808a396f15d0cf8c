"""The parts of an analysis. They are plain data, and their fields are the JSON's keys."""
