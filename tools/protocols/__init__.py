"""The protocols of `python -m tools.evaluate`."""
