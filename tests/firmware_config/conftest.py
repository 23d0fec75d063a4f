"""A scratch root that looks like a fresh SD card, and the installer as a process of its own."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from firmware_config import source

FAKES = Path(__file__).with_name("fakes")
TOOLS = (
    "apt-get dpkg dpkg-query getent groupadd groupdel journalctl python3 sync systemctl "
    "timedatectl useradd userdel"
)
FRESH = {
    "proc/device-tree/model": "Raspberry Pi 5 Model B Rev 1.0\0",
    "etc/os-release": 'ID=debian\nVERSION_CODENAME=bookworm\nNAME="Debian GNU/Linux"\n',
    "etc/passwd": "root:x:0:0::/root:/bin/sh\n",
    "etc/group": "root:x:0:\ngpio:x:993:\n",
    "boot/firmware/config.txt": "dtparam=audio=on\ndtoverlay=vc4-kms-v3d\n\n[cm4]\notg_mode=1\n",
    "boot/firmware/cmdline.txt": "console=tty1 root=PARTUUID=1-02 rootwait\n",
    "fake/architecture": "arm64\n",
    "fake/packages": "python3-venv installed\npython3-evdev config-files\n",
    "fake/log": "",
}


class Pi:
    def __init__(self, root, project, forker):
        self.root, self.project, self._forker = root, project, forker

    def __truediv__(self, path):
        return self.root / path

    def put(self, path, content):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def text(self, path):
        return (self / path).read_bytes().decode()

    def run(self, *arguments, folder=None, cut_at=None):
        self.put("fake/log", "")
        words = [*map(str, arguments), "--root", str(self.root)]
        self.begin("firmware_config", words, folder or self.project, cut_at)
        return self.end()

    def begin(self, module, words, folder, cut_at=None, socket=None):
        job = [module, words, str(folder), str(self.root), cut_at, socket]
        print(json.dumps(job), file=self._forker.stdin, flush=True)

    def end(self):
        status = int(self._forker.stdout.readline())
        return subprocess.CompletedProcess([], status, self.text("fake/out"), self.text("fake/err"))

    def do(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 1
        assert "Traceback" not in done.stderr
        return done.stderr

    def reboot(self):
        for folder in "run", "sys/class/leds", "fake/active":
            shutil.rmtree(self / folder, ignore_errors=True)
        (self / "run").mkdir()
        shutil.copytree(self / "fake/enabled", self / "fake/active")
        (self / "fake/active/foveagate-settle.service").unlink(missing_ok=True)  # it soon ends
        if "label=foveagate-door" in self.text("boot/firmware/config.txt"):
            (self / "sys/class/leds/foveagate-door").mkdir(parents=True)

    def new_version(self, store_format=1):
        (self.project / "edge/new.py").write_text(str(os.urandom(8)))
        program = (FAKES / "foveagate").read_text()
        self.put("fake/foveagate", program.replace("FORMAT = 1", f"FORMAT = {store_format}"))

    def sql(self, statement, folder="."):
        with closing(sqlite3.connect(self / f"var/lib/foveagate/{folder}/foveagate.db")) as store:
            rows = store.execute(statement).fetchall()
            store.commit()
            return rows

    def people(self, folder="."):
        return [name for (name,) in self.sql("SELECT name FROM people", folder)]

    def version(self, link="current"):
        return (self / "opt/foveagate" / link).resolve()

    def files(self):
        """Each file's contents or each link's target, but for the fakes' own."""
        return {
            str(path.relative_to(self.root)): path.readlink()
            if path.is_symlink()
            else path.read_bytes()
            for path in self.root.rglob("*")
            if (path.is_symlink() or path.is_file())
            and not path.is_relative_to(self / "fake")
            and "__pycache__" not in path.parts
        }

    @property
    def log(self):
        return self.text("fake/log").replace(str(self.root), "")

    @property
    def active(self):
        return sorted(unit.stem for unit in (self / "fake/active").glob("*.service"))


@pytest.fixture(scope="session")
def forker():
    command = [sys.executable, Path(__file__).with_name("forker.py"), source.HERE]
    path = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, env=os.environ | path, **pipes) as process:
        yield process


@pytest.fixture
def pi(tmp_path, forker):
    pi = Pi(tmp_path / "an SD card", tmp_path / "project", forker)
    pi.put("fake/real-python", f"{sys.executable}\n")
    pi.put("fake/site", f"{source.HERE}\n")
    source.copy(pi.project, *source.INSTALLER, "pyproject.toml", "edge/models/catalogue.py")
    for path, text in FRESH.items():
        pi.put(path, text)
    for folder in "opt", "run", "usr/bin", "fake/enabled", "fake/active":
        (pi / folder).mkdir(parents=True)
    for name in TOOLS.split():
        (pi / "usr/bin" / name).symlink_to(FAKES / "tool")
    for name in "python", "foveagate":
        shutil.copy(FAKES / name, pi / "fake")
    return pi


@pytest.fixture
def door(pi):
    """Installed and running, with three people."""
    pi.do("install")
    pi.reboot()
    pi.sql("INSERT INTO people (name, revision) VALUES ('ann', 1), ('bob', 2), ('cy', 3)")
    return pi
