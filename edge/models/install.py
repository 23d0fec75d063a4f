"""Fetches, checks and converts the networks. Nothing else in Foveagate uses the internet."""

import hashlib
import http.client
import os
import pkgutil
import shutil
from pathlib import Path
from urllib.request import urlopen

from tqdm import tqdm

from edge.errors import FoveagateError
from edge.models.catalogue import SOURCES, Source
from edge.models.installed import SUMS, checksums, is_intact, listing

TIMEOUT_SECONDS = 30
_CHUNK = 1 << 16


def install(folder: Path, originals: Path | None) -> None:
    """Makes `folder`, whole or not at all, from the files in `originals` or else the makers'."""
    if is_intact(folder):
        return
    networks = {}
    for name, source in SOURCES.items():
        data = _read(originals, source) if originals else _download(source)
        convert = pkgutil.resolve_name(f"edge.models.conversion.{source.converter}:convert")
        networks[name] = convert(data)
    draft = folder.with_suffix(".partial")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        draft.mkdir()
        for name, network in networks.items():
            _write(draft / name, network)
        _write(draft / SUMS, listing(checksums(draft)))
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _read(originals: Path, source: Source) -> bytes:
    path = originals / source.file
    try:
        with path.open("rb") as file:
            return _checked(file.read(source.size + 1), source)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise FoveagateError(
            f"{path}: {cause}; get it from {source.address}{source.file}"
        ) from None


def _download(source: Source) -> bytes:
    data = bytearray()
    try:
        with (
            urlopen(source.address + source.file, timeout=TIMEOUT_SECONDS) as response,
            tqdm(
                desc=source.file, total=source.size, unit="B", unit_scale=True, disable=None
            ) as bar,
        ):
            while len(data) <= source.size and (chunk := response.read(_CHUNK)):
                data += chunk
                bar.update(len(chunk))
        return _checked(bytes(data), source)
    except (OSError, ValueError, http.client.HTTPException) as error:
        addresses = "".join(f"\n  {each.address}{each.file}" for each in SOURCES.values())
        raise FoveagateError(
            f"{source.file} could not be downloaded: {error}. Nothing was installed. Try again, or "
            f"put these files in a folder and run `foveagate models install --from DIR`:{addresses}"
        ) from None


def _checked(data: bytes, source: Source) -> bytes:
    if len(data) < source.size:
        raise ValueError(f"cut off after {len(data)} of {source.size} bytes")
    if hashlib.sha256(data).hexdigest() != source.sha256:
        raise ValueError("its SHA-256 is not that of the makers' file")
    return data


def _write(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
