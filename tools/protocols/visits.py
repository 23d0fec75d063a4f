"""The protocols on visits play each one through the door's face pipeline."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from edge.access.person import Person
from edge.access.policy import Policy
from edge.access.reasons import Reason
from edge.arrays import Picture
from edge.config import Config, DoorConfig
from edge.door.pipeline import FacePipeline
from edge.hardware.frames import Frame
from edge.hardware.recordings import FOLDER_RATE
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser
from edge.recognition.workers import on_every_core
from edge.terminal import progress
from edge.vision.photos import read_photo
from tools.datasets import halves
from tools.protocols.plans import Clip, Plan, clips_by_day
from tools.protocols.rates import Rate
from tools.protocols.stills import enrol, numbered


@dataclass
class Visit:
    """This says what a clip came to, by name."""

    alone: str | None = None  # for whom the face was enough
    seconds: float | None = None  # until it was
    certain: str | None = None  # whether or not they were seen to move
    with_pin: set[str] = field(default_factory=set)  # whose PIN would have been taken
    seconds_to_pin: float | None = None
    issues: Counter[Reason] = field(default_factory=Counter)


def play(
    pictures: Iterable[Picture], door: DoorConfig, gallery: Gallery, rate: float = FOLDER_RATE
) -> Visit:
    """Plays until the face alone is enough under "face" or "cmqe", or the pictures end."""
    pipeline, visit = FacePipeline(Config(door=door), gallery.recogniser, lambda: gallery), Visit()
    for index, picture in enumerate(pictures):
        seen = pipeline.observe(Frame(picture, index / rate), index / rate)
        if seen.issue:
            visit.issues[seen.issue] += 1
        if face := seen.face:
            if not visit.with_pin:
                visit.seconds_to_pin = seen.time
            visit.with_pin |= {person.name for person in face.likely}
            visit.certain = face.certain.name if face.certain else visit.certain
            if face.certain and (Policy.CMQE in door.policy or (face.live and face.moved)):
                visit.alone, visit.seconds = face.certain.name, seen.time
                break
    return visit


def templates_of(enrolment: Mapping[str, Clip], recogniser: Recogniser) -> dict[Person, bytes]:
    """Enrols those who can be enrolled. Nobody is turned away for resembling another."""
    people = on_every_core(
        lambda clip: enrol(clip, recogniser), progress(enrolment.values(), "people")
    )
    return {
        numbered(number, name): enrolled.template
        for number, (name, enrolled) in enumerate(zip(enrolment, people, strict=True))
        if enrolled
    }


def visits_to(
    gallery: Gallery,
    clips: Mapping[str, list[Clip]],
    door: DoorConfig,
    alter: Callable[[Picture], Picture] = lambda picture: picture,
) -> Iterator[tuple[str, Visit]]:
    """Says for each clip who came, and what came of it."""

    def visit(named: tuple[str, Clip]) -> tuple[str, Visit]:
        return named[0], play((alter(read_photo(file)) for file in named[1]), door, gallery)

    everyone = [(name, clip) for name, own in clips.items() for clip in own]
    return on_every_core(visit, progress(everyone, "visits"))


def run_visits(
    plans: list[Plan], label: str, door: DoorConfig, recogniser: Recogniser
) -> tuple[Rate, Rate, Rate, Rate, Rate]:
    """Counts residents who are missed by face alone, asked to move or missed with the PIN, and
    strangers who are admitted or likely.

    Residents visit a door at which everyone is enrolled. As strangers, each half tries the other's.
    """
    most = max(len(plan.enrolment) for plan in plans)
    missed, still, with_pin = (
        Rate(f"visits {measure}{label}", most)
        for measure in ("missed", "asked to move", "missed with the PIN")
    )
    admitted, likely = (
        Rate(f"strangers' visits {measure}{label}", (most + 1) // 2)
        for measure in ("admitted", "asked for a PIN")
    )
    for plan in plans:
        names, templates = list(plan.enrolment), templates_of(plan.enrolment, recogniser)
        for name, visit in visits_to(Gallery(recogniser, templates), plan.visits, door):
            missed.add(name, visit.alone != name)
            still.add(name, visit.certain == name and not visit.alone)
            with_pin.add(name, name not in visit.with_pin)
        for half in halves(len(names)):
            outside = {names[index]: plan.visits[names[index]] for index in half}
            if inside := {who: each for who, each in templates.items() if who.name not in outside}:
                for name, visit in visits_to(Gallery(recogniser, inside), outside, door):
                    admitted.add(name, visit.certain is not None)
                    likely.add(name, bool(visit.with_pin))
    return missed, still, with_pin, admitted, likely


def prints_that_open(plans: list[Plan], door: DoorConfig, recogniser: Recogniser) -> list[Rate]:
    """Counts the prints that would open without liveness, and with it and the right PIN."""
    blind = door.model_copy(update={"policy": frozenset([Policy.CMQE])})
    without = Rate("prints that open without liveness")
    with_it = Rate("prints that open with liveness, alone or with the PIN")
    for plan in plans:
        gallery = Gallery(recogniser, templates_of(plan.enrolment, recogniser))
        for name, visit in visits_to(gallery, plan.visits, blind):
            without.add(name, visit.alone is not None)
        if recogniser.liveness:
            for name, visit in visits_to(gallery, plan.visits, door):
                with_it.add(name, bool(visit.with_pin))
    return [without, with_it]


def prints_called_live(printed: Path, recogniser: Recogniser) -> Rate:
    """Tests liveness alone. A clip counts if even one of its frames passes."""
    passed = Rate("print clips with a frame called live")
    if liveness := recogniser.liveness:
        for name, days in clips_by_day(printed).items():
            for clip in (clip for clips in days.values() for clip in clips):
                pictures, faces = map(read_photo, clip), recogniser.detector.faces
                passed.add(name, any(liveness(p, face) for p in pictures for face in faces(p)[:1]))
    return passed
