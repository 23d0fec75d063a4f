"""The owner's configuration: the few keys that the installer reads, and changing one on request."""

import codecs
import json
import re
import tomllib
from pathlib import Path
from typing import Any, Self

from firmware_config.board import Board
from firmware_config.system import SetupError, System

CONFIG = "/etc/foveagate/foveagate.toml"
SAMPLE = Path(__file__).with_name("foveagate.toml")
_ALLOWED: dict[str, range | tuple[str, ...]] = {
    "lock.kind": ("kernel", "gpio", "shelly", "mqtt", "simulated", "none"),
    "lock.pin": range(2, 28),
    "web.port": range(1024, 65536),
}


class Settings:
    def __init__(self, data: bytes) -> None:
        self.data = data
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell saves it
        self._encoding = "utf-16" if wide else "utf-8"
        try:
            self._text = data.decode(self._encoding)
            self._values = _parse(self._text)
        except ValueError as error:
            raise SetupError(f"{CONFIG}: not valid TOML in UTF-8: {error}") from None

    @classmethod
    def of(cls, system: System, board: Board) -> Self:
        if (system / CONFIG).exists():
            return cls((system / CONFIG).read_bytes())
        new = cls(SAMPLE.read_bytes()).having("keypad.usb", True).having("web.lan", True)
        return new if board.pi else new.having("camera.kind", "none").having("lock.kind", "none")

    def __getitem__(self, key: str) -> Any:
        default = _parse(SAMPLE.read_text("utf-8"))[key]
        value = self._values.get(key, default)
        if type(value) is not type(default) or value not in _ALLOWED.get(key, [value]):
            raise SetupError(f"{CONFIG}: {key} cannot be {value!r}; {SAMPLE} says what it can be")
        return value

    def get(self, key: str) -> object:
        """For a key that has no default."""
        return self._values.get(key)

    @property
    def has_wired_lock(self) -> bool:
        return self["lock.kind"] in ("kernel", "gpio")

    @property
    def pins(self) -> list[object]:
        wired = r"(in|out)puts\..*(?<!_seconds)" + r"|lock\.pin" * self.has_wired_lock
        wired += r"|reader\.d[01]" * (self["reader.kind"] == "wiegand")
        return [value for key, value in self._values.items() if re.fullmatch(wired, key)]

    def having(self, key: str, value: bool | int | str) -> Self:
        """The same file, with its comments and line ends, but for this key."""
        if self._values.get(key) == value:
            return self
        section, name = key.split(".")
        written = json.dumps(value, ensure_ascii=False)
        line, end = f"{name} = {written}", "\r\n" if "\r\n" in self._text else "\n"
        header = rf"^\ufeff?[ \t]*\[{section}\][^\n]*\n"
        old_value = rf"({header}(?:(?![ \t]*\[)[^\n]*\n)*?[ \t]*{name}[ \t]*=[ \t]*)[^\s#]+"
        for text in (
            re.sub(old_value, lambda found: found[1] + written, self._text, count=1, flags=re.M),
            re.sub(header, lambda found: found[0] + line + end, self._text, count=1, flags=re.M),
            f"{self._text}{end}[{section}]{end}{line}{end}",
        ):
            try:
                if _parse(text) == self._values | {key: value}:
                    return type(self)(text.encode(self._encoding))
            except tomllib.TOMLDecodeError:
                continue
        raise SetupError(f"{CONFIG}: set {line} under [{section}] yourself, and run this again")


def _parse(text: str) -> dict[str, Any]:
    """Each value by its dotted name. The door's own check refuses whatever is not in a section."""
    sections = tomllib.loads(text.removeprefix("\ufeff"))
    return {
        f"{section}.{name}": value
        for section, keys in sections.items()
        if isinstance(keys, dict)
        for name, value in keys.items()
    }
