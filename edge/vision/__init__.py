"""From pixels to an aligned face."""
