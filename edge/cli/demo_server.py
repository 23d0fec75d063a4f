"""The demo's screen and console, round a simulated door that runs until Ctrl-C."""

import sys
import webbrowser
from functools import partial

from edge.access.cues import Cue
from edge.access.permission import Permission
from edge.access.policy import Policy
from edge.arrays import Picture
from edge.cli.door import guard
from edge.cli.output import say
from edge.config import CameraConfig, ClockConfig, Config, DoorConfig, KeypadConfig
from edge.demo.scene import taking_turns
from edge.door.service import Service
from edge.hardware.cameras import camera_frames
from edge.hardware.frames import Frames
from edge.hardware.locks import SimulatedLock
from edge.recognition.cache import GalleryCache
from edge.store.accounts import Accounts
from edge.store.admins import Admins
from edge.web.server import serving
from edge.web.site import Site

CONFIG = Config(
    door=DoorConfig(policy=Policy.CMQE, unlock_seconds=3),
    keypad=KeypadConfig(screen=True),
    clock=ClockConfig(source="system"),
)


def show(cache: GalleryCache, source: CameraConfig | list[list[Picture]], port: int) -> None:
    """`source` is a webcam, or else each visitor's stills."""

    def enrolling() -> bool:
        return bool(service.screen("view")["cue"] is Cue.CAPTURE)

    def scene(_: object) -> Frames:
        assert isinstance(source, list)
        return taking_turns(source, cache.recogniser.locator, enrolling)

    store, accounts = cache.store, Accounts(cache.store)
    camera = scene if isinstance(source, list) else partial(camera_frames, source)
    service = Service(CONFIG, store.folder, camera, SimulatedLock())
    guest = accounts.add_without_face("A demo guest", Permission(pin_alone=True)).person.id
    site = Site(CONFIG, None, store.folder, service.screen, service.admin)
    with serving(site, port, local=True) as bound:
        address = f"http://127.0.0.1:{bound}/"
        say(f"The screen:  {address}       (a guest types {guest} {accounts.new_pin(guest)})")
        say(f"The console: {address}admin  (its one-time code is {Admins(store).new_code()})")
        say("Ctrl-C ends the demo.")
        if sys.stdout.isatty() and not port:
            webbrowser.open(address)
        guard(service)
