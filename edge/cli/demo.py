"""The demo runs the real loop on a simulated door, with a store that is thrown away."""

import sys
import tempfile
import webbrowser
from contextlib import closing
from functools import partial
from pathlib import Path

from edge.access.cues import Cue
from edge.access.policy import Policy
from edge.admin.actors import full_admin
from edge.admin.enrolment.batch import Options, enrol
from edge.admin.people import accounts
from edge.admin.people.terms import Terms
from edge.admin.system import logins
from edge.arrays import Picture
from edge.cli.door import run_service
from edge.config import CameraConfig, ClockConfig, Config, DoorConfig, KeypadConfig
from edge.demo.drawing import draw_person
from edge.demo.scene import taking_turns
from edge.demo.walk import walk_up
from edge.door.replay import replay
from edge.door.service import Service
from edge.errors import InputError
from edge.hardware.cameras import camera_frames
from edge.hardware.frames import Frames
from edge.hardware.locks import SimulatedLock
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import sole_face
from edge.store.faces import Origin
from edge.store.store import Store
from edge.terminal import Problems, count, note, say
from edge.training.capture import Guide
from edge.training.intake import NewFace, crop_face, faces_of
from edge.training.setups import gallery_cache
from edge.vision.photos import people_in, read_photo
from edge.web.server import serving
from edge.web.site import Site

ACTOR = full_admin("the demo")
CONFIG = Config(
    door=DoorConfig(policy=frozenset([Policy.CMQE]), unlock_seconds=3),
    keypad=KeypadConfig(screen=True),
    clock=ClockConfig(source="system"),
)
PHOTOS = 5
DRAWN_RESIDENTS = 3
MAX_RESIDENTS = 5

Visitors = dict[str, list[Picture]]  # each one's stills, the stranger's last


def run_demo(faces: Path | None, camera: int | None, port: int | None) -> int:
    problems = Problems()
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        recogniser = Recogniser.embedded()
        say("The lock is simulated, and nobody stays enrolled afterwards.")
        source: CameraConfig | list[list[Picture]]
        if camera is not None:
            source = _with_camera(camera, store, recogniser)
        else:
            if faces:
                visitors = _with_photos(faces, store, recogniser, problems)
            else:
                visitors = _with_drawings(store, recogniser)
            _replay_visits(visitors, store, recogniser)
            source = list(visitors.values())
        say('This is the policy "cmqe", which a photograph of a resident would open too.')
        watched = sys.stdin.isatty() and sys.stdout.isatty()
        if watched or camera is not None or port is not None:
            _serve(store, recogniser, source, port or 0)
    return problems.status


def _with_drawings(store: Store, recogniser: Recogniser) -> Visitors:
    say("The faces are drawn, not photographed. For real ones: --faces DIR or --camera N.\n")
    visitors = {}
    for seed in range(1, DRAWN_RESIDENTS + 1):
        name = f"Drawn person {seed}"
        crops = [sole_face(draw_person(seed, shot), recogniser) for shot in range(PHOTOS)]
        faces = [crop_face(crop, "a drawing", Origin.PHOTO, recogniser) for crop in crops]
        _enrol(store, recogniser, name, faces)
        visitors[name] = [draw_person(seed, PHOTOS)]
    visitors["A drawn stranger"] = [draw_person(0, PHOTOS)]
    return visitors


def _with_photos(
    folder: Path, store: Store, recogniser: Recogniser, problems: Problems
) -> Visitors:
    *residents, (stranger, unknown) = list(people_in(folder).items())[: MAX_RESIDENTS + 1]
    residents = [(name, photos) for name, photos in residents if len(photos) > 1]
    if not residents:
        raise InputError(f"{folder}: the demo needs two people, the first with two photos or more")
    say("Each visit is made by zooming in on photos that were not enrolled.\n")
    enrolled = {name: photos[:-1][:PHOTOS] for name, photos in residents}
    for name, faces, refused in faces_of(enrolled.items(), recogniser):
        for error in refused:
            problems.report(error)
        with problems.reported():
            _enrol(store, recogniser, name, faces)
    later = {name: photos[len(enrolled[name]) :] for name, photos in residents}
    visitors: Visitors = {}
    for name, photos in {**later, f"{stranger} (a stranger)": unknown}.items():
        for photo in photos[:3]:
            with problems.reported():
                visitors.setdefault(name, []).append(read_photo(photo))
    return visitors


def _with_camera(index: int, store: Store, recogniser: Recogniser) -> CameraConfig:
    camera = CameraConfig(kind="usb", index=index)
    say("Look at the camera, and move your head a little.")
    guide = Guide(recogniser, CONFIG.door.least_face_share)
    _enrol(store, recogniser, "you", guide.capture(camera_frames(camera)))
    say("Step out of view and come back, or let someone else try.")
    return camera


def _enrol(store: Store, recogniser: Recogniser, name: str, faces: list[NewFace]) -> None:
    enrolled = enrol(store, ACTOR, recogniser, name, faces, Options())
    for error in enrolled.refused:
        note(str(error))
    say(f"Enrolled {name} from {count(enrolled.added, 'picture', 'pictures')}.")


def _replay_visits(visitors: Visitors, store: Store, recogniser: Recogniser) -> None:
    say("")
    gallery = gallery_cache(store, recogniser)
    for name, pictures in visitors.items():
        frames = walk_up(pictures, recogniser.detector)
        say(f"{name} walks up: {replay(frames, CONFIG, store, gallery).in_words()}.")
    say("")


def _serve(
    store: Store, recogniser: Recogniser, source: CameraConfig | list[list[Picture]], port: int
) -> None:
    """Serves the screen and the console until Ctrl+C. `source` is a webcam, or visitors' stills."""

    def cue() -> Cue:
        return service.status.view.cue

    def scene(_: object) -> Frames:
        assert isinstance(source, list)
        return taking_turns(source, recogniser.detector, cue)

    camera = scene if isinstance(source, list) else partial(camera_frames, source)
    service = Service(CONFIG, store.folder, camera, SimulatedLock())
    guest = accounts.add(store, ACTOR, "A demo guest", Terms()).entry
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
