"""The running door: one thread owns the lock, and everything slow has a thread of its own."""
