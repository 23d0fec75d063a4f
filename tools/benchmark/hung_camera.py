"""Times the exit button and a PIN at a door whose camera keeps hanging with the GIL held.

`python -m tools.benchmark.hung_camera [--repeats N]`. It needs Linux and the tests' fake hardware.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from edge.access.lock import COOLDOWN_SECONDS
from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.errors import FoveagateError
from edge.hardware.sockets import asker, runtime_folder
from edge.store.store import Store
from edge.terminal import say
from tools.benchmark.timings import show

FAKES = Path(__file__).parents[2] / "tests/support/fakes"
RELAY, BUTTON, UNLOCK_SECONDS, PATIENCE_SECONDS = 17, 22, 0.1, 60
CONFIG = f"""door.unlock_seconds = {UNLOCK_SECONDS}
lock = {{ kind = "gpio", pin = {RELAY} }}
keypad.screen = true
inputs.exit_button = {BUTTON}
"""


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder, self._screen = folder, asker(folder / "state", "screen")
        with closing(Store(folder / "state")) as store:
            self._entry = accounts.add(store, full_admin("benchmark"), "guest", {}).entry.replace(
                " ", ""
            )
        (folder / "door.toml").write_text(CONFIG)
        (folder / "gpio").touch()
        (folder / "camera").mkdir()
        self.picture = folder / "camera/empty.png"
        cv2.imwrite(str(self.picture), np.full((480, 640, 3), 110, np.uint8))

    def launch(self) -> "subprocess.Popen[bytes]":
        files = {"FAKE_GPIO": "gpio", "FAKE_CAMERA": "camera", "FAKE_CAMERA_HUNG": "hung"}
        environment = os.environ | {key: str(self.folder / name) for key, name in files.items()}
        environment["PYTHONPATH"] = os.pathsep.join([str(FAKES), str(FAKES.parents[2])])
        places = "--state", str(self.folder / "state"), "--config", str(self.folder / "door.toml")
        command = [sys.executable, "-m", "edge", *places, "run"]
        return subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)

    def exit_button(self) -> float:
        delay = self._delay(lambda: self._wire(0))
        self._wire(1)
        return delay

    def pin(self) -> float:
        for digit in self._entry:
            self._screen("key", key=digit)
        return self._delay(lambda: self._screen("key", key="enter"))

    def _delay(self, act: Callable[[], object]) -> float:
        """Gives the milliseconds until the relay's pin rises."""
        time.sleep(UNLOCK_SECONDS + COOLDOWN_SECONDS + 0.2)
        before, start = len(self._rises()), time.monotonic()
        act()
        wait_for(lambda: len(self._rises()) > before)
        return (self._rises()[before] - start) * 1000

    def _rises(self) -> list[float]:
        found = re.findall(rf"(?m)^(\S+) \d+ {RELAY} 1$", (self.folder / "gpio").read_text())
        return list(map(float, found))

    def _wire(self, level: int) -> None:
        (draft := self.folder / "level").write_text(str(level))
        draft.replace(self.folder / f"gpio.{BUTTON}")


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise FoveagateError("the door did not respond")
        time.sleep(0.02)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=15, metavar="N")
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(folder := Path(scratch))
        with bench.launch() as door:
            try:
                wait_for((runtime_folder(folder / "state") / "admin.sock").exists)
                wait_for(lambda: asker(folder / "state", "admin")("health")["frame_rate"])
                for state in "working", "hung":
                    times = [(bench.exit_button(), bench.pin()) for _ in range(repeats)]
                    for name, each in zip(
                        ("exit button", "PIN"), zip(*times, strict=True), strict=True
                    ):
                        show(f"{name}, camera {state}", each)
                        say(f"  at most {max(each):.0f} ms")
                    bench.picture.unlink(missing_ok=True)
                    wait_for((folder / "hung").exists)
            finally:
                door.terminate()


if __name__ == "__main__":
    main()
