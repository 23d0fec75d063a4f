"""The folder of converted networks. Each version has its own, so that a rollback finds it."""

import hashlib
from functools import cache
from pathlib import Path

from edge.errors import FoveagateError
from edge.models.catalogue import SOURCES
from edge.parameters import SHIPPED

CONVERSION = 3  # raised with each change to what the converters make
SUMS = "SHA256SUMS"


@cache
def recipe() -> str:
    """Names all that the converted networks are made from."""
    words = " ".join([str(CONVERSION), *(source.sha256 for source in SOURCES.values())])
    return hashlib.sha256(words.encode() + (SHIPPED / "ranges.npy").read_bytes()).hexdigest()[:8]


def networks_folder(state: Path) -> Path:
    return state / f"networks-{recipe()}"


def checksums(folder: Path) -> dict[str, str]:
    return {name: _sha256(folder / name) for name in SOURCES}


def listing(sums: dict[str, str]) -> bytes:
    """Gives the contents of the file SUMS."""
    lines = [f"# recipe {recipe()}", *(f"{digest}  {name}" for name, digest in sums.items())]
    return "".join(f"{line}\n" for line in lines).encode()


def verified_checksums(folder: Path) -> dict[str, str]:
    """A damaged network may still load, and then take anybody for anybody."""
    try:
        if listing(sums := checksums(folder)) == (folder / SUMS).read_bytes():
            return sums
    except FileNotFoundError:
        pass
    problem = "the networks are missing or damaged"
    if not folder.exists() and any(folder.parent.glob(f"networks*/{SUMS}")):
        problem = "the installed networks are those of another version of Foveagate"
    raise FoveagateError(
        f"{folder}: {problem}; run `foveagate models install` (without the internet, add "
        "`--from DIR`), which also rebuilds everyone from their stored faces"
    )


def is_intact(folder: Path) -> bool:
    try:
        return bool(verified_checksums(folder))
    except FoveagateError:
        return False


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
