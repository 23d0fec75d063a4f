"""From evidence to a decision, and the state of the door. Pure: time is an argument."""
