"""Enrolling faces, from photos, the camera or a gallery."""
