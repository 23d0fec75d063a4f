"""On any connected computer, `bundle` makes a folder that upgrades a door with no internet."""

import hashlib
import http.client
import runpy
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from firmware_config import source
from firmware_config.board import ARCHITECTURES, DEBIANS, Debian
from firmware_config.system import SetupError, call

_PIP = sys.executable, "-m", "pip", "--quiet"


def bundle(folder: Path, debians: list[str], architecture: str, originals: Path | None) -> None:
    if source.is_bundle() or source.is_installed():
        raise SetupError("a bundle is made in the project's folder")
    if folder.exists():
        raise SetupError(f"{folder} exists; name a new folder")
    folder.mkdir(parents=True)
    try:
        _networks(folder / source.NETWORKS, originals)
        with TemporaryDirectory() as scratch:
            source.copy(Path(scratch), *source.PROJECT)
            call(*_PIP, "wheel", "--no-deps", "--wheel-dir", scratch, scratch)
            (wheel,) = Path(scratch).glob("*.whl")
            for name in debians:
                print(f"fetch the wheels for {name}", flush=True)
                wheels = folder / source.wheels(name, architecture)
                _wheels(wheels, wheel, DEBIANS[name], ARCHITECTURES[architecture])
        source.copy(folder, *source.INSTALLER)
        sums = source.checksums(folder, source.NETWORKS, source.WHEELS, *source.INSTALLER)
        (folder / source.SUMS).write_bytes(sums.encode())
    except BaseException:
        shutil.rmtree(folder)
        raise
    print(f"Copy {folder} to the door, and in it run: sudo python3 -m firmware_config install")


def _wheels(folder: Path, wheel: Path, debian: Debian, machine: str) -> None:
    tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, debian.glibc + 1))]
    target = [f"--python-version={debian.python}", *(f"--platform={tag}_{machine}" for tag in tags)]
    what = "--constraint", source.CONSTRAINTS, f"{wheel}{source.EXTRAS}", f"numpy=={debian.numpy}"
    call(*_PIP, "download", "--only-binary=:all:", "--dest", folder, *target, *what)


def _networks(folder: Path, originals: Path | None) -> None:
    folder.mkdir()
    catalogue = runpy.run_path(str(source.HERE / "edge/models/catalogue.py"))
    for network in catalogue["SOURCES"].values():
        address = str(originals / network.file) if originals else network.address + network.file
        print(f"fetch {address}", flush=True)
        try:
            with Path(address).open("rb") if originals else urlopen(address, timeout=30) as file:
                data = file.read(network.size + 1)
        except (OSError, http.client.HTTPException) as error:
            raise SetupError(f"{address}: {error}; --networks-from DIR takes a copy") from None
        if hashlib.sha256(data).hexdigest() != network.sha256:
            raise SetupError(f"{address}: its SHA-256 is not that of the makers' file")
        (folder / network.file).write_bytes(data)
