"""The stages of `python -m tools.train`."""
