"""Counts the instructions of each stage on emulated Raspberry Pi processors."""
