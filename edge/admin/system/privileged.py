"""Asks for what needs root. `foveagate-root@.service` answers, and checks each request again."""

import socket
import time
from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from edge.admin.system.safe_changes import SECRET_FILES, require_safe, secret_paths
from edge.config import config_text, parse_config
from edge.config.reading import MAX_FILE, config_bytes, encode_like
from edge.errors import FoveagateError, NotInstalledError, UsageError, about
from edge.files import replacing
from edge.hardware.board import system_path
from edge.paths import SYSTEM_CONFIG

SOCKET, OUTCOME = "/run/foveagate-root.sock", "/var/lib/foveagate-root/outcome.json"
_UNIT = "/etc/systemd/system/foveagate-root.socket"
TIMEOUT_SECONDS = 120
_MADE_BY_ROOT = "reader.key_file"


class State(StrEnum):
    SAVED = "saved"  # where nothing is installed, so the user restarts the programs
    APPLYING = "applying"
    APPLIED = "applied"
    WAITS_FOR_REBOOT = "waits for a reboot"
    TAKEN_BACK = "taken back"


class Outcome(BaseModel):
    state: State
    reason: str = ""  # for which it was taken back
    time: float = Field(default_factory=time.time)


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)


class Apply(_Request):
    verb: Literal["apply"] = "apply"
    text: str
    secrets: dict[str, str] = {}
    edited: str | None = None  # the text from which this one was made

    def secret_files(
        self, old: str, folder: Path, root: Path = Path("/")
    ) -> dict[Path, bytes | None]:
        """Checks the request against the present configuration, and gives each secret to write, or
        None for one that is no longer used. They lie in `folder`, and that lies under `root`.
        """
        if self.edited not in (None, old):
            raise UsageError("somebody has just changed the settings; make your change again")
        for text in self.text, *self.secrets.values():
            if not text.strip() or len(text.encode()) > MAX_FILE:
                raise UsageError(f"settings and passwords need 1 to {MAX_FILE} bytes")
        was, new = parse_config(old, "the present settings"), parse_config(self.text, "")
        require_safe(was, new, folder)
        named, before = secret_paths(new), secret_paths(was)
        for key in self.secrets:
            if key not in named or named[key] != folder / SECRET_FILES[key]:
                raise UsageError(f"a secret was given for {key}, which does not name its file")
        for key in named.keys() - self.secrets.keys() - {_MADE_BY_ROOT}:
            if named[key] != before.get(key) and not (root / named[key].relative_to("/")).exists():
                with about(key):
                    raise UsageError(f"{key}: this door does not have that file; give it again")
        ours = {folder / name for key, name in SECRET_FILES.items() if key != _MADE_BY_ROOT}
        unused = (ours & {*before.values()}) - {*named.values()}
        given = {named[key]: secret.encode() for key, secret in self.secrets.items()}
        return {**dict.fromkeys(unused), **given}


class SetClock(_Request):
    verb: Literal["clock"] = "clock"
    moment: AwareDatetime


class AdoptStick(_Request):
    verb: Literal["stick"] = "stick"
    uuid: str


class Plain(_Request):
    verb: Literal["reboot", "bridge", "journal"]


Request = Annotated[Apply | SetClock | AdoptStick | Plain, Field(discriminator="verb")]


class Reply(BaseModel):
    text: str = ""
    error: str | None = None
    field: str | None = None


class Privileged:
    """Makes the requests of the door that has this configuration file. It checks no role."""

    def __init__(self, config: Path | None) -> None:
        self._config = config and config.resolve()
        is_systems = self._config == system_path(str(SYSTEM_CONFIG)).resolve()
        self.is_installed = is_systems and system_path(_UNIT).exists()

    def secret_file(self, key: str) -> Path:
        """Gives the value that a key such as "mqtt.password_file" must have for a new secret."""
        folder = SYSTEM_CONFIG.parent if self.is_installed else self._file().parent
        return folder / SECRET_FILES[key]

    def apply(
        self,
        text: str,
        secrets: Mapping[str, str] = {},
        wait: bool = False,
        edited: str | None = None,
    ) -> Outcome:
        """Replaces the configuration, and restarts the door and the console with it. Without
        `wait` it returns once the file is written, and `outcome` tells the rest.
        """
        request = Apply(text=text, secrets=dict(secrets), edited=edited)
        if self.is_installed:
            self._ask(request, wait)
            return self.outcome() or Outcome(state=State.APPLYING)
        config = self._file()
        files, mode = (
            request.secret_files(config_text(config), config.parent),
            config.stat().st_mode,
        )
        for path, data in (files | {config: encode_like(config_bytes(config), text)}).items():
            if data is None:
                path.unlink(missing_ok=True)
                continue
            with replacing(path) as file:
                file.write(data)
        config.chmod(mode)
        return Outcome(state=State.SAVED)

    def outcome(self) -> Outcome | None:
        """Says what became of the latest change. It only reads a file, so any page may call it."""
        try:
            kept = self.is_installed and system_path(OUTCOME).read_bytes()
        except FileNotFoundError:
            return None
        return Outcome.model_validate_json(kept) if kept else None

    def set_clock(self, moment: datetime) -> None:
        self._ask(SetClock(moment=moment))

    def adopt_stick(self, uuid: str) -> None:
        """Gives a USB stick the label by which the system mounts it for backups."""
        self._ask(AdoptStick(uuid=uuid))

    def reboot(self) -> None:
        self._ask(Plain(verb="reboot"))

    def start_bridge(self) -> None:
        self._ask(Plain(verb="bridge"))

    def journal(self) -> str:
        """Gives the latest lines of Foveagate's units, as they were logged."""
        return self._ask(Plain(verb="journal"))

    def _file(self) -> Path:
        if not self._config:
            raise NotInstalledError("there is no configuration file; start with --config FILE")
        return self._config

    def _ask(self, request: _Request, wait: bool = False) -> str:
        if not self.is_installed:
            raise NotInstalledError("this works only on a door that the installer has set up")
        try:
            with _connect() as root, root.makefile("rb") as reader:
                root.settimeout(None if wait else TIMEOUT_SECONDS)
                root.sendall(request.model_dump_json().encode() + b"\n")
                reply = Reply.model_validate_json(reader.readline())
                if wait:
                    reader.read()  # the connection ends with the work
        except (OSError, ValueError):
            raise FoveagateError(
                "root's unit did not answer; `journalctl -u 'foveagate-root*'` says why"
            ) from None
        if reply.error:
            refusal = UsageError(reply.error)
            refusal.field = reply.field
            raise refusal
        return reply.text


def _connect() -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(TIMEOUT_SECONDS)
    connection.connect(str(system_path(SOCKET)))
    return connection
