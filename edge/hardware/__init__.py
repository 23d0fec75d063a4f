"""Cameras, the lock and systemd, each with a stand-in that needs no hardware."""
