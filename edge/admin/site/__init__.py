"""The doors, their modes, the groups and the calendar."""
