"""A door on a bench: the real commands as processes, round fake hardware."""

import itertools
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import closing

from fakes.evdev import ecodes
from fakes.kernel import Kernel

from edge.errors import DoorDownError
from edge.hardware.sockets import asker
from edge.store.events import Filter
from edge.store.store import Store


def wait_for(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Rig:
    def __init__(self, folder, state, scenes, gpio, monkeypatch):
        self.folder, self.state, self._scenes, self._gpio = folder, state, scenes, gpio
        self.config, self.kernel = folder / "door.toml", Kernel(folder / "root")
        self.admin, self.screen = asker(state, "admin"), asker(state, "screen")
        self.bridge = asker(state, "bridge")
        self._processes = []
        (folder / "keypads").mkdir()
        os.mkfifo(folder / "keypads/event0")
        self._keys = os.open(folder / "keypads/event0", os.O_RDWR)
        monkeypatch.setenv("FOVEAGATE_ROOT", str(folder / "root"))
        monkeypatch.setenv("FAKE_KEYPAD", str(folder / "keypads"))
        monkeypatch.setenv("FAKE_CAMERA", str(folder / "camera"))
        self.show("nobody")

    def configure(self, more="", *, policy="cmqe", seconds=0.5):
        """`more` starts inside [door]. With no `policy`, it is the default."""
        chosen = f"policy = {json.dumps(policy)}\n" if policy else ""
        self.config.write_text(f"[door]\n{chosen}unlock_seconds = {seconds}\n{more}")
        self.kernel.arm(seconds)

    def launch(self, *command):
        line = [sys.executable, "-m", "edge", "--state", self.state, "--config", self.config]
        with (self.folder / "log").open("a") as log:
            self._processes.append(subprocess.Popen([*line, *command], stderr=log))
        return self._processes[-1]

    def run(self):
        """Until it answers."""
        process = self.launch("run")
        wait_for(lambda: process.poll() is not None or self.faults() is not None)
        assert process.poll() is None, self.log()
        return process

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()
        self.kernel.halted = True
        os.close(self._keys)

    def show(self, scene):
        (self.folder / "next").symlink_to(self._scenes / scene)
        (self.folder / "next").replace(self.folder / "camera")

    def type(self, digits, enter=True):
        """Types on the keypad."""
        codes = [ecodes.ecodes[f"KEY_KP{key}"] for key in [*str(digits), *["ENTER"] * enter]]
        os.write(
            self._keys, "".join(f"{code} 1 {time.time()}\n{code} 0\n" for code in codes).encode()
        )

    def wire(self, pin, level):
        (self.folder / "level").write_text(str(level))
        (self.folder / "level").replace(self.folder / f"gpio.txt.{pin}")

    def press(self, pin, until):
        """Again if need be, since a busy door can miss a level that is held only briefly."""

        def pressed():
            for level in 1, 0:
                self.wire(pin, level)
                time.sleep(0.3)
            return until()

        wait_for(pressed)

    def levels(self, pin=17):
        return [level for level, _ in itertools.groupby(r[3] for r in self._gpio() if r[2] == pin)]

    def faults(self):
        try:
            return self.admin("health")["faults"]
        except DoorDownError:
            return None

    def cue(self):
        return self.screen("view")["cue"]

    def log(self):
        return (self.folder / "log").read_text()

    def events(self):
        with closing(Store(self.state)) as store:
            return [(event.reason, event.name) for event in store.events.all(Filter())]

    def logged(self, reason, name=None, times=1):
        wait_for(lambda: self.events().count((reason, name)) >= times)
