"""The installer turns a Raspberry Pi, or another Debian computer, into a door."""
