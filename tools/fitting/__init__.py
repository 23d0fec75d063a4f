"""These are the stages of `python -m tools.train`."""
