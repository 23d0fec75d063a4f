"""The demo's screen and console, round a simulated door that runs until Ctrl-C."""

import sys
import webbrowser
from functools import partial

from edge.access.cues import Cue
from edge.access.policy import Policy
from edge.admin import logins, people
from edge.admin.terms import Terms
from edge.arrays import Picture
from edge.cli.door import run_service
from edge.config import CameraConfig, ClockConfig, Config, DoorConfig, KeypadConfig
from edge.demo.scene import taking_turns
from edge.door.service import Service
from edge.hardware.cameras import camera_frames
from edge.hardware.frames import Frames
from edge.hardware.locks import SimulatedLock
from edge.recognition.recogniser import Recogniser
from edge.store.store import Store
from edge.terminal import say
from edge.web.server import serving
from edge.web.site import Site

ACTOR = "the demo"
CONFIG = Config(
    door=DoorConfig(policy=frozenset([Policy.CMQE]), unlock_seconds=3),
    keypad=KeypadConfig(screen=True),
    clock=ClockConfig(source="system"),
)


def show(
    store: Store, recogniser: Recogniser, source: CameraConfig | list[list[Picture]], port: int
) -> None:
    """`source` is a webcam, or else each visitor's stills."""

    def cue() -> Cue:
        return service.status.view.cue

    def scene(_: object) -> Frames:
        assert isinstance(source, list)
        return taking_turns(source, recogniser.detector, cue)

    camera = scene if isinstance(source, list) else partial(camera_frames, source)
    service = Service(CONFIG, store.folder, camera, SimulatedLock())
    guest = people.add(store, ACTOR, "A demo guest", Terms()).entry
    banner = f"This is a demo, and its lock is simulated. Try the guest's number and PIN: {guest}"
    site = Site(CONFIG, None, store.folder, service.screen, service.admin, banner)
    with serving(site, port, local=True) as bound:
        address, code = f"http://127.0.0.1:{bound}/", logins.new_code(store, ACTOR)
        say(f"The screen:  {address}       (a guest types {guest})")
        say(f"The console: {address}admin  (its one-time code is {code})")
        say("Ctrl-C ends the demo.")
        if sys.stdout.isatty() and not port:
            webbrowser.open(address)
        run_service(service)
