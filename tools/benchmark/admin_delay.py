"""Measures how long a PIN takes at a running door while an admin's commands run beside it.

`python -m tools.benchmark.admin_delay [--people N]`. Everybody has five copies of drawn faces.
"""

import argparse
import json
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from statistics import median

import cv2
import numpy as np

from edge.access.lock import COOLDOWN_SECONDS
from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.demo.drawing import draw_person
from edge.errors import DoorDownError, FoveagateError
from edge.hardware.sockets import Ask, asker
from edge.recognition.recogniser import Recogniser
from edge.store.faces import Origin, StoredFace
from edge.store.store import Store
from edge.store.templates import Templates
from edge.training.intake import photo_face
from tools.benchmark.commands import foveagate
from tools.benchmark.members import write_list

FACES, FRAMES, IDLE_PINS, PATIENCE_SECONDS = 5, 9000, 9, 60
PASSPHRASE = b"a passphrase for a benchmark\n"


def fill(folder: Path, size: int) -> str:
    """Makes the store, the photos and the door's configuration. It gives what a guest types."""
    recogniser = Recogniser.embedded()
    for person in 1, 2:
        (folder / f"photos/{person}").mkdir(parents=True)
        for shot in range(FACES):
            cv2.imwrite(str(folder / f"photos/{person}/{shot}.jpg"), draw_person(person, shot))
    faces = [photo_face(photo, recogniser) for photo in (folder / "photos/1").iterdir()]
    template = recogniser.train([face.views for face in faces])
    vector = recogniser.index_vector(template)
    with closing(Store(folder / "state")) as store:
        entry = accounts.add(store, full_admin("benchmark"), "guest", {}).entry
        with store.transaction():
            for number in range(1, size + 1):
                token = store.people.add(f"Member {number}").token
                crops = (face.crop + number.to_bytes(4) for face in faces)  # each is different
                store.faces.add(token, [StoredFace(0, crop, None, Origin.PHOTO) for crop in crops])
                Templates(store, recogniser.fingerprint).put(token, template, vector)
    (folder / "frames").mkdir()
    cv2.imwrite(str(folder / "empty.png"), np.full((480, 640, 3), 110, np.uint8))
    for number in range(FRAMES):
        (folder / f"frames/{number:05}.png").symlink_to(folder / "empty.png")
    (folder / "door.toml").write_text(
        "[door]\nunlock_seconds = 0.1\n[keypad]\nscreen = true\n[lock]\nkind = 'simulated'\n"
        f"[camera]\nkind = 'recording'\npath = {json.dumps(str(folder / 'frames'))}\n"
    )
    return entry.replace(" ", "")


def script(folder: Path, size: int) -> dict[str, list[object]]:
    return {
        "backup": ["backup", folder / "backup"],
        f"import {size:,} rows": ["import", write_list(folder / "members.csv", size)],
        "enrol": ["enrol", "newcomer", folder / "photos/2"],
        "suspend": ["suspend", "Member 1"],
        "remove": ["remove", "Member 2"],
        "people --csv": ["people", "--csv"],
        "restore": ["restore", folder / "backup"],
    }


def time_pin(screen: Ask, admin: Ask, entry: str) -> float:
    """Gives the seconds from Enter until the lock is open."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while admin("health")["lock"] == "unlocked":
        time.sleep(0.01)
    time.sleep(COOLDOWN_SECONDS)
    for digit in entry:
        screen("key", key=digit)
    start = time.perf_counter()
    screen("key", key="enter")
    while admin("health")["lock"] != "unlocked":
        if time.monotonic() > deadline:
            raise FoveagateError(f"a right PIN did not open the door: {admin('health')}")
        time.sleep(0.005)
    return time.perf_counter() - start


def measure(folder: Path, size: int, entry: str) -> None:
    options = "--state", folder / "state", "--config", folder / "door.toml"
    screen, admin = asker(folder / "state", "screen"), asker(folder / "state", "admin")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(DoorDownError):
            if admin("health")["frame_rate"]:
                break
        time.sleep(0.1)
    idle = median(time_pin(screen, admin, entry) for _ in range(IDLE_PINS))
    print(f"{size:,} people; with no command, a PIN opens in {idle * 1000:.0f} ms")
    for label, command in script(folder, size).items():
        start, pins = time.perf_counter(), list[float]()
        with subprocess.Popen(
            foveagate(*options, *command),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(PASSPHRASE, 0.1)
            while not pins or process.poll() is None:
                pins.append(time_pin(screen, admin, entry))
        if process.returncode:
            raise FoveagateError(f"{label} failed")
        print(
            f"{label}: {time.perf_counter() - start:.1f} s; the slowest of {len(pins)} PINs was "
            f"delayed by {max(0, max(pins) - idle) * 1000:.0f} ms"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=10_000)
    size = parser.parse_args().people
    with tempfile.TemporaryDirectory() as name:
        entry = fill(folder := Path(name), size)
        run = foveagate("--state", folder / "state", "--config", folder / "door.toml", "run")
        with subprocess.Popen(run, stderr=subprocess.DEVNULL) as door:
            try:
                measure(folder, size, entry)
            finally:
                door.terminate()


if __name__ == "__main__":
    main()
