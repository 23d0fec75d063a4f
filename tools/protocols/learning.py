"""Measures what the door gains by learning, and what strangers gain from it."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

import numpy as np

from edge.access.person import Person
from edge.access.policy import Policy
from edge.arrays import Picture
from edge.config import Config, DoorConfig
from edge.door.pipeline import FacePipeline
from edge.hardware.frames import Frame
from edge.hardware.recordings import FOLDER_RATE
from edge.recognition.crops import make_crop
from edge.recognition.recogniser import Recogniser
from edge.store.faces import Origin, StoredFace
from edge.store.store import Store
from edge.terminal import progress
from edge.training.learning import learn
from edge.training.setups import gallery_cache, keep_template
from edge.vision.photos import read_photo
from tools.datasets import halves
from tools.protocols.forgeries import shrunk
from tools.protocols.plans import Clip, clips_by_day
from tools.protocols.rates import Rate
from tools.protocols.stills import Enrolled, Stills, enrol, similarities
from tools.protocols.visits import Visit, play

_PROOF = "the hash of their PIN"
Light = Callable[[Picture], Picture]


class Door:
    """This is a store with its people, which learns through the product's own code."""

    def __init__(
        self, store: Store, people: Mapping[str, Enrolled], recogniser: Recogniser
    ) -> None:
        self.store, self.people = store, dict[str, Person]()
        self._enrolled = people
        self.config = DoorConfig(
            policy=frozenset([Policy.FACE if recogniser.liveness else Policy.CMQE])
        )
        with store.transaction():
            store.switch(recogniser.setup, recogniser.fingerprint)
            for name, enrolled in people.items():
                # The door learns only of those who have consented.
                self.people[name] = person = store.people.add(name, consent=date.today())
                store.credentials.set_pin(person.token, _PROOF)
                faces = [StoredFace(0, crop, None, Origin.PHOTO) for crop in enrolled.crops]
                store.faces.add(person.token, faces)
                keep_template(store, recogniser, person.token, enrolled.template)
        self.gallery = gallery_cache(store, recogniser).gallery

    def learn(self, name: str, crop: bytes) -> bool:
        """Takes each visit to be a day after the last."""
        security, person = self.config.security, self.people[name]
        return learn(self.store, self.gallery(), security, person, crop, _PROOF, None, 24)

    def forget(self, name: str) -> None:
        token = self.people[name].token
        self.store.faces.unlearn(token)
        keep_template(self.store, self.gallery().recogniser, token, self._enrolled[name].template)

    def visit_with_pin(self, name: str, pictures: Iterable[Picture]) -> bool:
        """They type it as soon as they are asked. Says whether they were."""
        pipeline = FacePipeline(Config(door=self.config), self.gallery().recogniser, self.gallery)
        for index, picture in enumerate(pictures):
            face = pipeline.observe(Frame(picture, index / FOLDER_RATE), index / FOLDER_RATE).face
            if face and self.people[name] in face.likely:
                if crop := face.view and face.view():
                    self.learn(name, crop)
                return True
        return False

    def learn_photo(self, name: str, photo: Path, stills: Stills) -> bool:
        """Learns as from a visit with this person's PIN, but without checking liveness."""
        seen = stills.sightings[photo]
        if not seen or self.people[name] not in stills.match(photo, self.gallery()).likely:
            return False
        return self.learn(name, make_crop(read_photo(photo), seen.face))


@contextmanager
def scratch_door(people: Mapping[str, Enrolled], recogniser: Recogniser) -> Iterator[Door]:
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        yield Door(store, people, recogniser)


def new_light(folder: Path, recogniser: Recogniser, light: Light | None = None) -> list[Rate]:
    """Enrolled on their first day, each comes once with the PIN on a later one, and then again.

    Each clip of that day that reaches the PIN teaches in turn. With `light`, the first day's own
    clips are relit.
    """
    days = {name: list(each.values()) for name, each in clips_by_day(folder).items()}
    enrolment = {name: first[:1] if light else first for name, (first, *_) in days.items()}
    people = {
        name: enrolled
        for name, clips in enrolment.items()
        if (enrolled := enrol([file for clip in clips for file in clip], recogniser))
    }
    label = ", relit" if light else ", other day"
    before, after, still = (
        Rate(f"visits {measure}{label}", len(people))
        for measure in ("opened before", "opened after", "asked to move after")
    )

    def pictures(clip: Clip) -> Iterator[Picture]:
        return (light(picture) if light else picture for picture in map(read_photo, clip))

    with scratch_door(people, recogniser) as door:

        def visit(clip: Clip) -> Visit:
            return play(pictures(clip), door.config, door.gallery())

        for name in progress(people, "people"):
            for clips in [days[name][0][1:]] if light else days[name][1:]:
                for first in clips:
                    before.add(name, visit(first).alone == name)
                for first in clips:
                    if not door.visit_with_pin(name, pictures(first)):
                        continue
                    for later in (visit(clip) for clip in clips if clip is not first):
                        after.add(name, later.alone == name)
                        still.add(name, later.certain == name and not later.alone)
                    door.forget(name)
    return [before, after, still]


def every_other_photo(stills: Stills) -> list[Rate]:
    """Each person comes with the PIN as in every other probe. The rest are tried by face alone."""
    subjects = [stills.subjects[index] for index in stills.enrolled]
    with _door_of(stills, stills.enrolled) as door:

        def missed(when: str) -> Rate:
            rate = Rate(f"missed {when} learning", len(subjects))
            for name, *_, probes in subjects:
                for photo in probes[1::2]:
                    rate.add(name, stills.match(photo, door.gallery()).certain != door.people[name])
            return rate

        before = missed("before")
        for name, *_, probes in subjects:
            for photo in probes[::2]:
                door.learn_photo(name, photo, stills)
        return [before, missed("after")]


def strangers(stills: Stills) -> list[Rate]:
    """Each half is enrolled and comes with the PIN in every probe, and the other half tries too.

    Each stranger also brings every photo of theirs with the PIN of one resident, and then with the
    PIN of whichever resident that photo is most like.
    """
    one, other = halves(len(stills.subjects))
    before, after, taught, given_pin, nearest_pin = (
        Rate(measure, len(one))
        for measure in (
            "strangers admitted before learning",
            "strangers admitted after learning",
            "residents' visits learned",
            "strangers learned, with one PIN",
            "strangers learned, with every PIN",
        )
    )
    for inside, outside in (one, other), (other, one):
        with _door_of(stills, inside) as door:
            stills.probe_strangers(door.gallery(), outside, before)
            for name, *_, probes in (stills.subjects[i] for i in inside if i in stills.enrolled):
                for photo in probes:
                    taught.add(name, door.learn_photo(name, photo, stills))
            stills.probe_strangers(door.gallery(), outside, after)
        with _door_of(stills, inside) as door:
            residents = list(door.people)
            for name, files, *_ in (stills.subjects[index] for index in outside):
                resident = residents[len(given_pin.outcomes) % len(residents)]
                for photo in files:
                    given_pin.add(name, door.learn_photo(resident, photo, stills))
                for photo in files:
                    likely = stills.match(photo, door.gallery()).likely[:1]
                    nearest_pin.add(
                        name, any(door.learn_photo(p.name, photo, stills) for p in likely)
                    )
    return [before, after, taught, given_pin, nearest_pin]


def look_alikes(stills: Stills, pairs: int = 20) -> list[Rate]:
    """Has each of the closest pairs of a set's people try once with the other's PIN.

    The visitor is not enrolled, and comes in their most alike frames: alone, or with the PIN's
    owner behind them. Then all of their frames try by face alone.
    """
    subjects, templates = stills.subjects, [each.template for each in stills.enrolled.values()]
    tables = [
        similarities({f: stills.sightings[f] for f in each.files}, templates, stills.recogniser)
        for each in subjects
    ]
    scores = {
        (visitor, owner): tables[visitor][:, column]
        for visitor in range(len(subjects))
        for column, owner in enumerate(stills.enrolled)
        if owner != visitor
    }
    closest = sorted(scores, key=lambda pair: -scores[pair].max())
    chosen = list(dict.fromkeys(map(frozenset, closest)))[:pairs]
    rates = {
        f"{what}, {how}": Rate(f"look-alikes {what}, {how}")
        for how in ("alone", "together")
        for what in ("kept", "certain")
    }
    for visitor, owner in (pair for pair in closest if frozenset(pair) in chosen):
        (name, files, *_), resident = subjects[visitor], subjects[owner]
        alone = [read_photo(files[i]) for i in np.argsort(scores[visitor, owner])[-3:]]
        behind = (shrunk(read_photo(file), 0.7) for file in resident.files)
        together = [np.hstack(both) for both in zip(alone, behind, strict=False)]
        with _door_of(stills, [owner]) as door:
            for how, pictures in ("alone", alone), ("together", together):
                door.visit_with_pin(resident.name, pictures)
                faces = door.store.faces.of(door.people[resident.name].token)
                certain = (stills.match(file, door.gallery()).certain for file in files)
                rates[f"kept, {how}"].add(name, any(face.learned for face in faces))
                rates[f"certain, {how}"].add(name, any(certain))
                door.forget(resident.name)
    return list(rates.values())


@contextmanager
def _door_of(stills: Stills, people: Iterable[int]) -> Iterator[Door]:
    named = {stills.subjects[i].name: stills.enrolled[i] for i in people if i in stills.enrolled}
    with scratch_door(named, stills.recogniser) as door:
        yield door
