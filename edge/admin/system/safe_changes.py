"""The limits on a change of settings that does not come from root's own editor or installer."""

import re
from pathlib import Path

from edge.config import Config
from edge.config.keys import KEYS
from edge.errors import UsageError, about

# Beside the configuration, by the key that names each.
SECRET_FILES = {name: key.about.file for name, key in KEYS.items() if key.about.file}
_NAME = r"(?!\.)[^/\x00-\x1f]+"
_PLACES = {
    "backup.folder": (rf"/media(/{_NAME})+", "a folder under /media"),
    "camera.device": (rf"/dev/(video\d+|v4l/by-(id|path)/{_NAME})", "a path in /dev/v4l/by-id"),
    "camera.tuning": (r"[\w-]+\.json", "the name of one of libcamera's files"),
    # Numbered USB devices move. A keypad that took a reader's number could type any card's.
    "reader.device": (
        rf"/dev/((input|serial)/by-(id|path)/{_NAME}|(serial|ttyAMA|ttyS|ttySC)\d+)",
        "its whole path in /dev/input/by-id, /dev/input/by-path or /dev/serial/by-id",
    ),
}


def require_safe(old: Config, new: Config, folder: Path) -> None:
    """Refuses a change that the door cannot run with, that points it at somebody else's file, or
    that could switch the relay. `folder` holds the configuration.
    """
    new.require_inputs()
    before = _paths(old)
    for key, path in _paths(new).items():
        if path != before.get(key):
            with about(key):
                require_place(key, path, folder)
    with about("lock.pin"):
        _require_relay_at_rest(old, new)


def require_place(key: str, path: str, folder: Path) -> None:
    if key in SECRET_FILES:
        if Path(path) != (own := folder / SECRET_FILES[key]):
            raise UsageError(f"{key} can only be set to {own} from here")
    elif key not in _PLACES:
        raise UsageError(f"{key} can only be set by editing the configuration file")
    elif not re.fullmatch(_PLACES[key][0], path):
        raise UsageError(f"{key} cannot be {path}; give {_PLACES[key][1]}")


def secret_paths(config: Config) -> dict[str, Path]:
    """Gives each file of secrets that the configuration names, by its key."""
    return {key: Path(path) for key, path in _paths(config).items() if key in SECRET_FILES}


def _paths(config: Config) -> dict[str, str]:
    values = {f"{name}.{key}": value for name, section in config for key, value in section}
    return {
        key: str(value)
        for key, value in values.items()
        if isinstance(value, Path) or (key in _PLACES and value)
    }


def _require_relay_at_rest(old: Config, new: Config) -> None:
    """No program can tell how a relay is wired. So a pin is only ever newly held at the level that
    it has at power-on, and the pin that has the relay now keeps its level and its job.
    """
    was, now = (each.lock.wiring for each in (old, new))
    if now and now != was:
        if new.lock.power_on_hazard:
            raise UsageError(new.lock.power_on_hazard)
        if was and was[0] == now[0]:
            raise UsageError(
                f"The other polarity would switch the relay on GPIO {now[0]}. Move the relay to "
                "another pin, or run the installer with --relay."
            )
    if was and new.pins.get(was[0], "the lock") != "the lock":
        raise UsageError(
            f"GPIO {was[0]} has the relay now, which {new.pins[was[0]]} could switch. Move the "
            "relay first, and give the pin its new job afterwards."
        )
