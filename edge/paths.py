"""Where an installed door keeps its files."""

from pathlib import Path

SYSTEM_STATE = Path("/var/lib/foveagate")
SYSTEM_CONFIG = Path("/etc/foveagate/foveagate.toml")
SYSTEM_RUNTIME = Path("/run/foveagate")
BACKUP_KEY = "backup.key"  # in the state folder, beside the very data that it protects
