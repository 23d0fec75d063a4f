"""The installer runs from a checkout, a bundle, or an installed version."""

import hashlib
import shutil
from pathlib import Path

from firmware_config.system import SetupError

HERE = Path(__file__).resolve().parents[1]
INSTALLER = ("firmware_config", "systemd")
PROJECT = ("edge", "pyproject.toml", "README.md", "LICENSE", "NOTICE")
CONSTRAINTS, EXTRAS = HERE / "firmware_config/files/constraints.txt", "[osdp]"
WHEELS, NETWORKS, SUMS = "wheels", "networks", "SHA256SUMS"  # a bundle's


def is_bundle() -> bool:
    return (HERE / WHEELS).exists()


def wheels(debian: str, architecture: str) -> str:
    """Names a bundle's folder for this kind of system."""
    return f"{WHEELS}/{debian}" + f"-{architecture}" * (architecture != "arm64")


def is_installed() -> bool:
    return not is_bundle() and not (HERE / "pyproject.toml").exists()


def fingerprint() -> str:
    """Gives a name that changes with anything that would be installed."""
    sums = _verified_sums() if is_bundle() else checksums(HERE, *INSTALLER, *PROJECT)
    return hashlib.sha256(sums.encode()).hexdigest()[:12]


def checksums(folder: Path, *parts: str) -> str:
    return "".join(f"{_sha256(folder / name)}  {name}\n" for name in _files(folder, parts))


def copy(target: Path, *parts: str) -> None:
    """Copies no modes, since a stick's or a private folder's would shut the door's user out."""
    for name in _files(HERE, parts):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(HERE / name, target / name)


def _verified_sums() -> str:
    if not (HERE / SUMS).exists():
        raise SetupError(f"{HERE}: {SUMS} is missing; make or copy the bundle again")
    sums = (HERE / SUMS).read_text("utf-8", errors="replace")
    for line in sums.splitlines():
        digest, _, name = line.partition("  ")
        if not (HERE / name).is_file() or _sha256(HERE / name) != digest:
            raise SetupError(f"{HERE / name} is missing or damaged; copy the bundle again")
    return sums


def _files(folder: Path, parts: tuple[str, ...]) -> list[str]:
    paths = (path for part in parts for path in (folder / part, *(folder / part).rglob("*")))
    names = (path.relative_to(folder).as_posix() for path in paths if path.is_file())
    return sorted(name for name in names if "__pycache__" not in name and "/." not in name)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
