"""Reproduces both papers and their tables. Run it as `python -m tools.papers`."""
