"""Cameras, the lock and systemd, each with a twin that needs no hardware."""
