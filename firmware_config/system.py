"""Every change to the machine goes through here, so that a dry run can leave it out."""

from __future__ import annotations  # an old release gets far enough to be told that it is old

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

CONFIG = "/etc/foveagate/foveagate.toml"
# What is still owed after a run that was cut off. A reboot settles both, and clears /run.
RESTART_DUE, REBOOT_DUE = "/run/foveagate-restart-due", "/run/foveagate-reboot-due"


class SetupError(Exception):
    """Its message names the cause, and what to do."""


class System:
    def __init__(self, root: Path, dry: bool) -> None:
        self.root, self.dry, self.steps = root.resolve(), dry, 0
        self._planned: dict[str, bool] = {}  # whether a path would exist, but for the dry run
        self.search_path = os.pathsep.join(str(self / each) for each in ("/usr/sbin", "/usr/bin"))

    @contextmanager
    def locked(self, wait: bool = False) -> Iterator[None]:
        """The installer and the console's requests take turns. Dry runs may overlap."""
        import fcntl

        handle = os.open(self / "/opt", os.O_RDONLY)
        try:
            kind = fcntl.LOCK_SH if self.dry else fcntl.LOCK_EX
            fcntl.flock(handle, kind | fcntl.LOCK_NB * (not wait))
        except BlockingIOError:
            raise SetupError("the installer or a change is already running; wait for it") from None
        else:
            yield
        finally:
            os.close(handle)

    def __truediv__(self, path: str) -> Path:
        return self.root / path.lstrip("/")

    def step(self, what: str) -> bool:
        """Announces a change, and says whether to make it."""
        self.steps += 1
        print(f"{'would ' * self.dry}{what}", flush=True)
        return not self.dry

    def program(self, name: str) -> str:
        """Ignores $PATH, since under a scratch root the real apt-get must be out of reach."""
        if found := shutil.which(name, path=self.search_path):
            return found
        raise SetupError(f"{name} is not in {self.search_path}")

    def ask(self, name: str, *arguments: str) -> str:
        """Runs a program that changes nothing, and gives its output whatever its exit status."""
        command = [self.program(name), *arguments]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        return done.stdout.decode(errors="replace").strip()

    def run(self, name: str, *arguments: str) -> None:
        if self.step(f"run {shlex.join([name, *arguments])}"):
            call(self.program(name), *arguments)

    def has(self, path: str) -> bool:
        return self._planned.get(path, (self / path).exists())

    def flag(self, path: str, raised: bool = True) -> None:
        """Makes or removes an empty file that only the installer looks at."""
        self._planned[path] = raised
        if raised and not self.dry:
            (self / path).touch()
        elif not self.dry:
            (self / path).unlink(missing_ok=True)

    def read(self, path: str) -> bytes | None:
        return (self / path).read_bytes() if (self / path).exists() else None

    def holds(self, path: str, data: bytes | None) -> bool:
        return self.read(path) == data

    def write(self, path: str, data: bytes, secret_of: int | None = None) -> None:
        """Writes a file whole or not at all. A secret is for root and one group. Any other file
        keeps its mode and owner, and a new script is executable.
        """
        self._planned[path] = True
        if self.holds(path, data) or not self.step(f"write {path}"):
            return
        target = (self / path).resolve()
        draft = _draft_of(target)
        draft.touch(0o600)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        mode = 0o755 if data.startswith(b"#!") else 0o644
        if secret_of is not None:
            os.chown(draft, -1, secret_of)
            mode = 0o640
        elif target.exists():
            mode, owner = target.stat().st_mode, _owner_of(target)
            if _owner_of(draft) != owner:  # by which the door may be reading it
                os.chown(draft, *owner)
        if (draft.stat().st_mode ^ mode) & 0o777:  # the boot partition has no modes to set
            draft.chmod(mode)
        put(draft, target)

    def link(self, path: str, target: Path) -> None:
        relative = Path(os.path.relpath(target, (self / path).parent))
        if (self / path).is_symlink() and (self / path).readlink() == relative:
            return
        if self.step(f"link {path} to {relative}"):
            draft = _draft_of(self / path)
            draft.symlink_to(relative)
            put(draft, self / path)

    def remove(self, path: str) -> None:
        target, self._planned[path] = self / path, False
        if os.path.lexists(target) and self.step(f"remove {path}"):
            if target.is_dir() and not target.is_symlink():
                shutil.rmtree(target)
            else:
                target.unlink()


def call(*command: str | Path, capture: bool = False, **options: Any) -> str:
    """With `capture`, it gives what the program prints instead of showing it."""
    output = subprocess.PIPE if capture else None
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, **options)
    if done.returncode:
        words = shlex.join(map(str, command))
        raise SetupError(f"`{words}` failed with status {done.returncode}; its reason is above")
    return os.fsdecode(done.stdout or b"")


def put(draft: Path, target: Path) -> None:
    """Renames a file so that a power cut does not take that back."""
    draft.replace(target)
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _owner_of(path: Path) -> tuple[int, int]:
    return path.stat().st_uid, path.stat().st_gid


def _draft_of(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.new")
    draft.unlink(missing_ok=True)
    return draft
