"""Makes faces that are fit to enrol, and templates from them, for the door and for admins."""
