"""Bringing a new door into use: the first-run guide, its trials and the checklist."""
