"""A backup's configuration: how it differs from this door's, and putting it back."""

import shutil
from contextlib import suppress
from pathlib import Path

from edge.config import parse_config
from edge.errors import FoveagateError, UsageError
from edge.files import replacing
from edge.formats.backup import Cover


def differences(cover: Cover, config: str | None, zone: str | None) -> list[str]:
    """Compares the settings that decide who gets in when, which are not in the store."""
    here, there = _decisive(config, zone), _decisive(cover.config, cover.zone)
    if cover.config is None:
        there = {key: value for key, value in there.items() if key == "time zone"}
    return [
        f"The backup's {what} is {value}, but this door's is {here.get(what) or 'not known'}."
        for what, value in there.items()
        if value and value != here.get(what)
    ]


def _decisive(config: str | None, zone: str | None) -> dict[str, str | None]:
    found = {"time zone": zone}
    with suppress(UsageError):
        if named := parse_config(config or "", "", "clock").clock.zone:
            found["time zone"] = named.key
    with suppress(UsageError):
        door = parse_config(config or "", "", "door").door
        hours = door.face_alone_hours
        found["policy"] = door.policy_text
        found["time for a face alone"] = hours.text if hours else "not set"
        found["security level"] = str(door.security)
    return found


def restore_config(text: str, path: Path | None, folder: Path) -> str:
    """Writes it to `path` if it can, or else into the state folder, and says what comes next."""
    with suppress(OSError, FoveagateError):
        parse_config(text, "")
        if path:
            if path.exists():
                shutil.copyfile(path, path.with_name(f"{path.name}.before-restore"))
            with replacing(path) as file:
                file.write(text.encode())
            path.chmod(0o644)
            return f"{path} is restored; run the installer again and reboot, to put it to use."
    with replacing(folder / "restored.toml") as file:
        file.write(text.encode())
    return f"The backup's configuration is not in use; it is saved as {folder / 'restored.toml'}."
