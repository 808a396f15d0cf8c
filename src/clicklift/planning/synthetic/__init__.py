"""Invented experiments and ad reports, and the files that hold them."""
