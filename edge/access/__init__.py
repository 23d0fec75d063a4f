"""Turns evidence into a decision, and keeps the door's state. Time is always an argument."""
