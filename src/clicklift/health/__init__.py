"""Checks on whether a result should be believed."""
