"""Each version is a venv of its own, and one link says which of them runs."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from firmware_config import source
from firmware_config.board import Board
from firmware_config.system import SetupError, System, call

HOME = "/opt/foveagate"
CURRENT, PREVIOUS, VERSIONS = f"{HOME}/current", f"{HOME}/previous", f"{HOME}/versions"
SETUP = "setup"  # in a version: its installer and units
FAILED = f"{CURRENT}/failed"  # it did not start when it was new
REBUILT = "rebuilt"  # in a version, once the door has its networks and everybody's templates
_WHOLE = "whole"  # in a version, once nothing is missing from it
_PIP = "-m", "pip", "install", "--no-cache-dir", "--only-binary=:all:"
_IMPORTS = "import evdev, cv2, onnx, onnxruntime, osdp"


def linked(system: System, link: str) -> Path | None:
    return (system / link).resolve() if (system / link).exists() else None


def wanted(system: System, board: Board) -> Path:
    """Gives the version in the installer's folder. An installed installer keeps the present one."""
    if not source.is_installed():
        return (system / f"{VERSIONS}/{board.debian}-{source.fingerprint()}").resolve()
    if current := linked(system, CURRENT):
        return current
    raise SetupError(f"{source.HERE} is neither the project's folder nor a bundle")


def own(system: System, board: Board) -> Path:
    """Gives the version that this installer came with, which a rollback leaves in place."""
    if source.is_installed():
        return source.HERE.parent
    version = wanted(system, board)
    return version if (version / _WHOLE).exists() else (system / CURRENT).resolve()


def build(system: System, board: Board, version: Path) -> bool:
    """Says whether the version is there now."""
    if source.is_installed() or (version / _WHOLE).exists():
        return True
    wheels = source.HERE / source.wheels(board.debian, board.architecture)
    if source.is_bundle() and not wheels.exists():
        raise SetupError(
            f"this bundle has no wheels for {board.debian} on {board.architecture}; make one with "
            f"--release {board.debian} --architecture {board.architecture}"
        )
    if not system.step(f"build {VERSIONS}/{version.name}"):
        return False
    shutil.rmtree(version, ignore_errors=True)
    try:
        _fill(system, board, version, wheels)
    except BaseException:
        shutil.rmtree(version, ignore_errors=True)
        raise
    call(system.program("sync"), "--file-system", version)
    (version / _WHOLE).touch()
    return True


def build_for_dry_run(system: System, board: Board, scratch: Path) -> None:
    """Makes a venv that has only what the configuration's model needs."""
    call(system.program("python3"), "-I", "-m", "venv", scratch, capture=True)
    pip: list[str | Path] = [scratch / "bin/python", "-I", *_PIP, "--quiet", "--retries=0"]
    if source.is_bundle():
        wheels = source.HERE / source.wheels(board.debian, board.architecture)
        pip += ["--no-index", "--find-links", wheels.as_uri()]
        call(*pip, "--no-deps", "foveagate")
    call(*pip, "--constraint", source.CONSTRAINTS, "pydantic", "tomlkit", "tzdata")


def _fill(system: System, board: Board, version: Path, wheels: Path) -> None:
    python = version / "bin/python"
    call(system.program("python3"), "-I", "-m", "venv", "--system-site-packages", version)
    numpy = system.ask("python3", "-I", "-c", "import numpy; print(numpy.__version__)")
    with TemporaryDirectory() as scratch:
        if source.is_bundle():
            what = ["--no-index", "--find-links", wheels.as_uri(), f"foveagate{source.EXTRAS}"]
        else:
            source.copy(Path(scratch), *source.PROJECT)  # or root's files litter the checkout
            what = [scratch + source.EXTRAS]
        # apt's picamera2 breaks under any other numpy. Nothing else may rest on a copy of apt's.
        pip = *_PIP, "--ignore-installed"
        tested = "--constraint", source.CONSTRAINTS
        call(python, "-I", *pip, "--no-warn-conflicts", *tested, *what, f"numpy=={numpy}")
        quiet = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
        imports = _IMPORTS + ", lgpio, picamera2" * bool(board.pi)
        call(python, "-I", "-c", imports, cwd=scratch, env=quiet)  # lgpio makes a FIFO there
    source.copy(version / SETUP, *source.INSTALLER)


def prune(system: System) -> None:
    """Leaves the current version, the one before, and the one whose installer is running."""
    keep = {linked(system, CURRENT), linked(system, PREVIOUS), source.HERE.parent}
    for version in sorted((system / VERSIONS).glob("*")):
        if version.resolve() not in keep:
            system.remove(f"{VERSIONS}/{version.name}/{_WHOLE}")
            system.remove(f"{VERSIONS}/{version.name}")


def remove_all(system: System) -> None:
    for version in sorted((system / VERSIONS).glob("*")):
        system.remove(f"{VERSIONS}/{version.name}/{_WHOLE}")  # or half of one could pass for whole
    system.remove(HOME)
