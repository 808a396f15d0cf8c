"""The parts of reading an ad platform's report. `readers.reports` puts them together."""
