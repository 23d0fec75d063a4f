"""`foveagate demo`: the real loop on a simulated door, with a store that is thrown away."""

import sys
import tempfile
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from edge.admin.capture import Guide
from edge.admin.enrolment import Faces, enrol
from edge.arrays import Picture
from edge.cli.demo_server import CONFIG, show
from edge.cli.identify import in_words
from edge.cli.intake import faces_of
from edge.cli.output import Problems, count, note, say
from edge.config import CameraConfig
from edge.demo.drawing import draw_person
from edge.demo.walk import walk_up
from edge.door.replay import replay
from edge.errors import InputError
from edge.hardware.cameras import camera_frames
from edge.recognition.cache import GalleryCache
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import sole_face
from edge.store.people import Store
from edge.vision.photos import people_in, read_photo

PHOTOS = 5
DRAWN_RESIDENTS = 3
MAX_RESIDENTS = 5

Visitors = dict[str, list[Picture]]  # each one's stills, the stranger's last


def demo(arguments: Namespace) -> int:
    problems = Problems()
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        cache = GalleryCache(store, Recogniser())
        say("The lock is simulated, and nobody stays enrolled afterwards.")
        source: CameraConfig | list[list[Picture]]
        if arguments.camera is not None:
            source = _with_camera(arguments.camera, cache)
        else:
            faces = arguments.faces
            visitors = _with_photos(faces, cache, problems) if faces else _with_drawings(cache)
            _receive(visitors, cache)
            source = list(visitors.values())
        say('This is the policy "cmqe", which a photograph of a resident would open too.')
        watched = sys.stdin.isatty() and sys.stdout.isatty()
        if watched or arguments.camera is not None or arguments.port is not None:
            show(cache, source, arguments.port or 0)
    return problems.status


def _with_drawings(cache: GalleryCache) -> Visitors:
    say("The faces are drawn, not photographed. For real ones: --faces DIR or --camera N.\n")
    visitors = {}
    for seed in range(1, DRAWN_RESIDENTS + 1):
        name = f"Drawn person {seed}"
        faces = [sole_face(draw_person(seed, shot), cache.recogniser) for shot in range(PHOTOS)]
        _enrol(cache, name, dict.fromkeys(faces, "a drawing"))
        visitors[name] = [draw_person(seed, PHOTOS)]
    visitors["A drawn stranger"] = [draw_person(0, PHOTOS)]
    return visitors


def _with_photos(folder: Path, cache: GalleryCache, problems: Problems) -> Visitors:
    *residents, (stranger, unknown) = list(people_in(folder).items())[: MAX_RESIDENTS + 1]
    residents = [(name, photos) for name, photos in residents if len(photos) > 1]
    if not residents:
        raise InputError(f"{folder}: the demo needs two people, the first with two photos or more")
    say("Each visit is made by zooming in on photos that were not enrolled.\n")
    enrolled = {name: photos[:-1][:PHOTOS] for name, photos in residents}
    for name, faces in faces_of(enrolled, cache.recogniser, problems):
        with problems.reported():
            _enrol(cache, name, faces)
    later = {name: photos[len(enrolled[name]) :] for name, photos in residents}
    visitors: Visitors = {}
    for name, photos in {**later, f"{stranger} (a stranger)": unknown}.items():
        for photo in photos[:3]:
            with problems.reported():
                visitors.setdefault(name, []).append(read_photo(photo))
    return visitors


def _with_camera(index: int, cache: GalleryCache) -> CameraConfig:
    camera = CameraConfig(kind="usb", index=index)
    say("Look at the camera, and move your head a little.")
    guide = Guide(cache.recogniser, CONFIG.door.least_face_share)
    _enrol(cache, "you", guide.capture(camera_frames(camera)))
    say("Step out of view and come back, or let someone else try.")
    return camera


def _enrol(cache: GalleryCache, name: str, faces: Faces) -> None:
    added = enrol(cache, name, faces, lambda error: note(str(error)))
    say(f"Enrolled {name} from {count(added, 'picture', 'pictures')}.")


def _receive(visitors: Visitors, cache: GalleryCache) -> None:
    say("")
    for name, pictures in visitors.items():
        frames = walk_up(pictures, cache.recogniser.locator)
        say(f"{name} walks up: {in_words(replay(frames, CONFIG.door, cache))}.")
    say("")
