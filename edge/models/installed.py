"""The folder of converted networks."""

import hashlib
from pathlib import Path

from edge.errors import FoveagateError
from edge.models.catalogue import SOURCES

FOLDER_NAME = "networks"  # in the state folder
SUMS = "SHA256SUMS"


def checksums(folder: Path) -> str:
    return "".join(f"{_sha256(folder / name)}  {name}\n" for name in SOURCES)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_intact(folder: Path) -> bool:
    try:
        return checksums(folder).encode() == (folder / SUMS).read_bytes()
    except FileNotFoundError:
        return False


def require_intact(folder: Path) -> None:
    """A damaged network may still load, and then take anybody for anybody."""
    if not is_intact(folder):
        raise FoveagateError(
            f"{folder}: the networks are missing or damaged; run `foveagate models install`"
        )
