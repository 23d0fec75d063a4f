"""The door's health, its clock, its networks and its admins."""
