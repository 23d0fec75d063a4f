"""The members' list."""
