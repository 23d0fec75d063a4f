"""From evidence to a decision, and the state of the door. Time is always an argument."""
