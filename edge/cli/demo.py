"""`foveagate demo`: the real loop on a simulated door, with a store that is thrown away."""

import tempfile
from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path

from edge.access.policy import Policy
from edge.arrays import Picture
from edge.cli.door import guard
from edge.cli.intake import faces_of
from edge.cli.output import Problems, count, note, say
from edge.cli.trials import in_words
from edge.config import CameraConfig, Config, DoorConfig, LockConfig
from edge.demo.drawing import draw_person
from edge.demo.walk import walk_up
from edge.errors import InputError, UsageError
from edge.hardware.cameras import camera_frames
from edge.hardware.locks import SimulatedLock
from edge.recognition.enrolment import Faces, enrol
from edge.recognition.recogniser import Recogniser
from edge.recognition.roster import Roster
from edge.recognition.stills import sole_face
from edge.replay import replay
from edge.store.people import Store
from edge.vision.photos import people_in, read_photo

DOOR = DoorConfig(policy=Policy.CMQE)
PHOTOS = 5
DRAWN_RESIDENTS = 3
MOST_RESIDENTS = 5
CAPTURE_SECONDS = 20


def demo(arguments: Namespace) -> int:
    problems = Problems()
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        roster = Roster(store, Recogniser())
        say("The lock is simulated, and nobody stays enrolled afterwards.")
        if arguments.camera is not None:
            _with_camera(arguments.camera, roster)
        elif arguments.faces:
            _with_photos(arguments.faces, roster, problems)
        else:
            _with_drawings(roster)
    say('This was the policy "cmqe", which a photograph of a resident would open too.')
    return problems.status


def _with_drawings(roster: Roster) -> None:
    say("The faces are drawn, not photographed. For real ones: --faces DIR or --camera N.\n")
    visitors = {}
    for seed in range(1, DRAWN_RESIDENTS + 1):
        name = f"Drawn person {seed}"
        faces = [sole_face(draw_person(seed, shot), roster.recogniser) for shot in range(PHOTOS)]
        _enrol(roster, name, dict.fromkeys(faces, "a drawing"))
        visitors[name] = [draw_person(seed, PHOTOS)]
    visitors["A drawn stranger"] = [draw_person(0, PHOTOS)]
    _receive(visitors, roster)


def _with_photos(folder: Path, roster: Roster, problems: Problems) -> None:
    *residents, (stranger, unknown) = list(people_in(folder).items())[: MOST_RESIDENTS + 1]
    residents = [(name, photos) for name, photos in residents if len(photos) > 1]
    if not residents:
        raise InputError(f"{folder}: the demo needs two people, the first with two photos or more")
    say("Each visit is made by zooming in on photos that were not enrolled.\n")
    enrolled = {name: photos[:-1][:PHOTOS] for name, photos in residents}
    for name, faces in faces_of(enrolled, roster.recogniser, problems):
        with problems.reported():
            _enrol(roster, name, faces)
    later = {name: photos[len(enrolled[name]) :] for name, photos in residents}
    visitors: dict[str, list[Picture]] = {}
    for name, photos in {**later, f"{stranger} (a stranger)": unknown}.items():
        for photo in photos[:3]:
            with problems.reported():
                visitors.setdefault(name, []).append(read_photo(photo))
    _receive(visitors, roster)


def _with_camera(index: int, roster: Roster) -> None:
    if not 0 <= index <= 63:
        raise UsageError("--camera takes a number from 0 to 63")
    camera = CameraConfig(kind="usb", index=index)
    say("Look at the camera, and move your head a little.")
    faces: list[bytes] = []
    with closing(camera_frames(camera)) as frames:
        start = last = next(frames).time
        for picture, taken in frames:
            if taken - start > CAPTURE_SECONDS:
                raise InputError(
                    f"camera {index}: no single face in view; sit closer, in good light"
                )
            if taken - last > 0.5:
                with suppress(InputError):
                    faces.append(sole_face(picture, roster.recogniser))
                    last = taken
            if len(faces) == PHOTOS:
                break
    _enrol(roster, "you", dict.fromkeys(faces, "a frame"))
    say("Step out of view and come back, or let someone else try. Ctrl-C ends the demo.")
    guard(
        Config(door=DOOR, camera=camera, lock=LockConfig(kind="simulated")), roster, SimulatedLock()
    )


def _enrol(roster: Roster, name: str, faces: Faces) -> None:
    added = enrol(roster, name, faces, lambda error: note(str(error)))
    say(f"Enrolled {name} from {count(added, 'picture', 'pictures')}.")


def _receive(visitors: dict[str, list[Picture]], roster: Roster) -> None:
    say("")
    for name, pictures in visitors.items():
        frames = walk_up(pictures, roster.recogniser.locator)
        say(f"{name} walks up: {in_words(replay(frames, DOOR, roster))}.")
    say("")
