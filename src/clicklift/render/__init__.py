"""Displays of results. Nothing here estimates anything."""
