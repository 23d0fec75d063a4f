"""What has happened at the door, and why."""
