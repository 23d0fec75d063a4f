"""Each operation of an admin is written here once, for the command line and the console."""
