"""Each operation of an admin, once, for the command line and the console alike."""
