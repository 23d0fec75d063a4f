"""What the demo shows the camera."""
