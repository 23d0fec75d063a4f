"""`foveagate explain`."""

from argparse import Namespace
from contextlib import closing
from itertools import islice
from pathlib import Path

from edge.admin import explanations
from edge.admin.enrolment import Options, enrol
from edge.admin.explanations import Explanation
from edge.admin.setups import recogniser_of
from edge.arrays import Picture
from edge.cli.camera import door_frames
from edge.cli.context import (
    actor,
    clock_of,
    config_of,
    erases_before,
    require_outside,
    store_of,
    today,
)
from edge.errors import HardwareError, InputError, UsageError
from edge.files import replacing
from edge.recognition.recogniser import Recogniser
from edge.store.store import Store
from edge.terminal import count, say
from edge.vision.photos import read_photo

SETTLING_FRAMES = 10  # for the exposure of a camera that has just been opened


def explain(arguments: Namespace) -> int:
    photo, output, config = arguments.photo, arguments.output, config_of(arguments)
    if bool(photo) == arguments.camera:
        raise UsageError("explain takes either PHOTO or --camera")
    if output:
        _require_writable(output, arguments)
    picture = read_photo(photo) if photo else _at_the_door(arguments)
    with store_of(arguments, create=False) as store:
        recogniser, clock = recogniser_of(store), clock_of(arguments)
        found = explanations.explain(store, recogniser, config, picture, not photo, clock)
        if output:
            with replacing(output) as file:
                file.write(found.png)
        verdict = f"{output}: {found.verdict}" if output else found.verdict
        say("\n".join(filter(None, [verdict, found.cause, found.advice, found.details])))
        if arguments.add_to:
            _add(store, recogniser, found, arguments)
    return 0


def _require_writable(output: Path, arguments: Namespace) -> None:
    require_outside(output, arguments)
    is_the_photo = arguments.photo and output.resolve() == arguments.photo.resolve()
    if output.suffix.lower() != ".png" or is_the_photo:
        raise UsageError("the output must be a .png file other than the photo")


def _at_the_door(arguments: Namespace) -> Picture:
    with closing(door_frames(arguments, lambda: None)) as frames:
        if not (seen := list(islice(frames, SETTLING_FRAMES))):
            raise HardwareError("the door's camera gives no frames; run `foveagate doctor`")
    return seen[-1].picture


def _add(store: Store, recogniser: Recogniser, found: Explanation, arguments: Namespace) -> None:
    person = store.people.require(arguments.add_to).person
    if not found.face:
        raise InputError("this face is not fit to be enrolled")
    options = Options(
        same_person=arguments.same_person,
        token=person.token,
        today=today(arguments),
        erases_before=erases_before(arguments),
    )
    added = enrol(store, actor(), recogniser, person.name, [found.face], options).added
    say(f"{person.name}: {count(added, 'face', 'faces')} added")
