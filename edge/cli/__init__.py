"""The `foveagate` command."""
