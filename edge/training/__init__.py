"""Keeps each person's template made from their stored faces, for the door and for admins alike."""
