"""These are the protocols of `python -m tools.evaluate`."""
