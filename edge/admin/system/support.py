"""The download for support. It is put together from values that cannot hold a secret or a name."""

import io
import platform
import re
import sqlite3
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from enum import Enum
from importlib.metadata import distributions
from pathlib import Path
from typing import Literal, get_origin
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from edge import __version__, languages
from edge.access.hours import Hours
from edge.access.reasons import Reason
from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.admin.system import diagnostics
from edge.admin.system.own_words import GAP, OwnWords
from edge.admin.system.privileged import Privileged
from edge.config import Config, read_config
from edge.errors import FoveagateError
from edge.hardware.board import system_path
from edge.hardware.sockets import Ask
from edge.store.audit import Action, AuditFilter
from edge.store.events import Filter
from edge.store.store import Store

MAX_ROWS = 2000  # of each log
_MEASUREMENTS = {"version", "clock", "disk", "temperature"}  # whose texts quote nothing
_STATES = {"door", "camera", "bridge"}  # the same, while they are well
_JOURNAL_LINE = re.compile(r"([\d-]{10}T[\d:.+-]+) ([\w.-]+)\[(\d+)\]: (.*)")
_README = f"""This file is meant for whoever helps you with your Foveagate door.

It holds no name, face, card, PIN, password or address. A message keeps only the program's own
words, and {GAP} stands for the rest. A setting that is free text shows only that it is set.
The logs do say when the door was used, but not by whom.
"""


def download(state: Path, actor: Actor, config_path: Path | None, ask: Ask) -> bytes:
    """Gives a ZIP file. A part that cannot be read says why, since that may be the very fault."""
    require_admin(actor)
    words, file = OwnWords(), io.BytesIO()

    def config() -> Config:
        return read_config(config_path) if config_path else Config()

    def stored(read: Callable[[Store, OwnWords], Iterator[str]]) -> Iterator[str]:
        with closing(Store(state, create=False)) as store:
            yield from read(store, words)

    parts: dict[str, Callable[[], Iterator[str]]] = {
        "system": _system,
        "settings": lambda: _settings(config()),
        "health": lambda: _health(diagnostics.overview(state, config(), ask), words),
        "store": lambda: stored(_counts),
        "events": lambda: stored(_events),
        "audit": lambda: stored(_audit),
        "journal": lambda: _journal(Privileged(config_path).journal(), words),
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", _README)
        for name, lines in parts.items():
            read = diagnostics.tried(name, lambda lines=lines: "\n".join(lines()))  # type: ignore[misc]
            text = read.text if read.ok else f"This could not be read: {words(read.text)}"
            archive.writestr(f"{name}.txt", f"{text}\n")
    with suppress(FoveagateError, sqlite3.Error), closing(Store(state, create=False)) as store:
        store.audit.add(actor.name, Action.SUPPORT_EXPORTED)
    return file.getvalue()


def _system() -> Iterator[str]:
    yield f"Foveagate {__version__}, at {_utc(time.time())}"
    yield f"Python {platform.python_version()} on {platform.platform()}"
    with suppress(OSError):
        yield platform.freedesktop_os_release()["PRETTY_NAME"]
        yield system_path("/proc/device-tree/model").read_text().strip("\0")
    yield from sorted({f"{each.name} {each.version}" for each in distributions()})


def _settings(section: BaseModel, prefix: str = "") -> Iterator[str]:
    for key, field in type(section).model_fields.items():
        if isinstance(value := getattr(section, key), BaseModel):
            yield from _settings(value, f"{key}.")
        else:
            is_choice = get_origin(field.annotation) is Literal
            yield f"{prefix}{key} = {value if is_choice else _shown(value)}"


def _shown(value: object) -> str:
    match value:
        case None | int() | float() | Enum() | ZoneInfo():
            return str(value)
        case Hours():
            return value.text
        case list() | tuple() | frozenset():
            return f"[{', '.join(map(_shown, value))}]"
        case str() if value in languages.codes():
            return value
    return "(set)"


def _health(findings: list[diagnostics.Finding], words: OwnWords) -> Iterator[str]:
    for finding in findings:
        is_safe = finding.part in _MEASUREMENTS or (finding.ok and finding.part in _STATES)
        yield finding._replace(text=finding.text if is_safe else words(finding.text)).line


def _counts(store: Store, words: OwnWords) -> Iterator[str]:
    yield f"set-up: {store.setup()}"
    yield f"people: {store.people.count()}"
    yield f"admins: {len(store.admins.all())}"
    yield f"doors: {len(store.doors.all())}"
    yield f"follows another door: {bool(store.doors.primary_name())}"


def _events(store: Store, words: OwnWords) -> Iterator[str]:
    for event in reversed(store.events.newest(Filter(), MAX_ROWS)):
        reason = event.reason if event.reason in set(Reason) else GAP
        remarks = ["(clock not set)"] * (not event.clock_trusted)
        remarks += ["(at another door)"] * bool(event.door)
        yield " ".join([_utc(event.time), reason, *remarks, words(event.detail)]).strip()


def _audit(store: Store, words: OwnWords) -> Iterator[str]:
    for entry in reversed(store.audit.newest(AuditFilter(), MAX_ROWS)):
        yield f"{_utc(entry.time)} {entry.action if entry.action in set(Action) else GAP}"


def _journal(text: str, words: OwnWords) -> Iterator[str]:
    for line in text.splitlines():
        if found := _JOURNAL_LINE.fullmatch(line):
            when, program, process, message = found.groups()
            # What systemd itself says of a unit is only how it started and ended.
            is_systemds = (program, process) == ("systemd", "1")
            yield f"{when} [{process}] {message if is_systemds else words(message)}"
        else:
            yield words(line)


def _utc(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
