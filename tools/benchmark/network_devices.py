"""Times the real door between a doorbell's stream of 2560x1920 and a Shelly. It needs mediamtx."""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import cv2
import numpy as np

from edge.access.policy import Policy
from edge.admin.site.modes import health
from edge.arrays import Picture
from edge.config import DoorConfig
from edge.hardware.sockets import asker
from edge.recognition.gallery import Gallery
from edge.store.store import Store
from edge.terminal import say
from edge.training.setups import gallery_cache, recogniser_of
from edge.vision.photos import read_photo
from tools.benchmark.commands import foveagate
from tools.benchmark.scenes import NOISE, ROOM
from tools.benchmark.simulated_camera import SimulatedCamera
from tools.benchmark.simulated_shelly import SimulatedShelly
from tools.benchmark.simulated_site import until
from tools.benchmark.timings import show
from tools.h264 import DOORBELL_MEGABITS, DOORBELL_SIZE, RATE, decode, encode
from tools.protocols.plans import same_day
from tools.protocols.visits import play

PASSWORD, BITS = "benchmark", round(DOORBELL_MEGABITS * 1e6)
REGION, WINDOW = [37.5, 37.5, 62.5, 62.5], np.s_[720:1200, 960:1600]  # the same 640x480 pixels
IDLE_SECONDS = 20


class Doorbell:
    """Its view is an empty room with a sensor's noise, in the middle of which visitors appear."""

    def __init__(self, room: Path) -> None:
        self._room = cv2.resize(cv2.VideoCapture(str(room)).read()[1], DOORBELL_SIZE)
        noise = np.random.default_rng(0).normal(0, NOISE, (DOORBELL_SIZE[1] + 99, DOORBELL_SIZE[0]))
        self._noise = np.repeat(noise.astype(np.int8)[..., None], 3, axis=2)

    def frames(self, visitors: Iterable[Picture | None]) -> Iterator[Picture]:
        for number, visitor in enumerate(visitors):
            noise = self._noise[number % 99 :][: DOORBELL_SIZE[1]]
            picture = cv2.add(self._room, noise, dtype=cv2.CV_8U)
            if visitor is not None:
                picture[WINDOW] = visitor
            yield picture


def cpu_seconds(pid: int) -> float:
    """Counts the process and its running children."""
    children = " ".join(each.read_text() for each in Path(f"/proc/{pid}/task").glob("*/children"))
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    own = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return own + sum(cpu_seconds(int(child)) for child in children.split())


def bare_decoding_share(packets: list[bytes]) -> float:
    """The frames come at a camera's pace, since a processor that rests between them is slower."""
    start = time.thread_time()
    for _ in decode(packets * (IDLE_SECONDS * RATE // len(packets))):
        time.sleep(1 / RATE)
    return (time.thread_time() - start) / IDLE_SECONDS


def deciding_frame_seconds(packets: list[bytes], gallery: Gallery) -> float | None:
    """Says when the frame that opens the door is taken, if the pictures reach it with no delay."""
    pictures = (frame.to_ndarray(format="bgr24")[WINDOW].copy() for frame in decode(packets))
    return play(pictures, DoorConfig(policy=frozenset([Policy.CMQE])), gallery, RATE).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faces", type=Path, required=True, metavar="DIR")
    parser.add_argument("--models", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    plan = same_day(arguments.faces / "nuaa/live")[0]
    doorbell = Doorbell(arguments.faces / ROOM)
    empty = encode(doorbell.frames([None] * 2 * RATE), BITS)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        camera = stack.enter_context(closing(SimulatedCamera(folder, PASSWORD, empty)))
        shelly = stack.enter_context(closing(SimulatedShelly(PASSWORD)))
        (password := folder / "password").write_text(PASSWORD)
        state, config = folder / "state", folder / "door.toml"
        command = foveagate("--state", state, "--config", config)

        def start(region: list[float]) -> "subprocess.Popen[bytes]":
            config.write_text(
                '[door]\npolicy = "cmqe"\nunlock_seconds = 0.2\nlearn = false\n'
                f'[camera]\nkind = "rtsp"\nurl = "{camera.url}"\nregion = {region}\n'
                f'password_file = "{password}"\n'
                f'[lock]\nkind = "shelly"\nhost = "{shelly.host}"\npassword_file = "{password}"\n'
            )
            door = stack.enter_context(
                subprocess.Popen([*command, "run"], stderr=subprocess.DEVNULL)
            )
            stack.callback(door.terminate)
            until(lambda: health(asker(state, "admin")).get("frame_rate"))
            return door

        config.touch()
        steps = [["models", "install", "--from", arguments.models]]
        steps += [["enrol", name, *clip] for name, clip in plan.enrolment.items()]
        for step in steps:
            subprocess.run([*command, *step], check=True, capture_output=True)

        say(f"The empty scene has {8 * sum(map(len, empty)) / 2e6:.1f} Mbit/s.")
        say(f"bare decoding: {bare_decoding_share(empty):.1%} of one core")
        for label, region in ("the whole picture", [0.0, 0, 100, 100]), ("a region", REGION):
            door = start(region)
            time.sleep(3)
            before = cpu_seconds(door.pid)
            time.sleep(IDLE_SECONDS)
            share = (cpu_seconds(door.pid) - before) / IDLE_SECONDS
            say(f"the door and its camera's process, with {label}: {share:.1%} of one core")
            if region != REGION:
                door.terminate()
                door.wait()

        store = stack.enter_context(closing(Store(state)))
        gallery = gallery_cache(store, recogniser_of(store)).gallery()
        whole, added = [], []
        for clip in (clip for clips in plan.visits.values() for clip in clips[:2]):
            visit = encode(doorbell.frames(map(read_photo, clip)), BITS)
            if (ideal := deciding_frame_seconds(visit, gallery)) is None:
                continue
            pulses = len(shelly.pulses)
            camera.show(visit)
            time.sleep(4)  # for the visit, and for its track to be forgotten
            seconds = (
                shelly.pulses[pulses][0] - camera.visit_began if shelly.pulses[pulses:] else np.inf
            )
            whole.append(1000 * seconds)
            added.append(1000 * (seconds - ideal))
        show("first frame to relay", whole)
        show("  more than with no delay and no computing", added)
        say(f"  at most {max(added):.0f} ms more")


if __name__ == "__main__":
    main()
