"""Makes a state folder for each set-up and size, and the faces that visit them."""

import shutil
from argparse import Namespace
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import NamedTuple

from edge.config import Config, KeypadConfig
from edge.errors import UsageError
from edge.formats.gallery import GalleryFace, Trained
from edge.models.install import install
from edge.models.installed import networks_folder
from edge.recognition.cache import GalleryCache
from edge.recognition.recogniser import Recogniser
from edge.recognition.workers import on_every_core
from edge.store.faces import Origin, StoredFace
from edge.store.store import Store
from edge.training.setups import gallery_cache, keep_template
from edge.vision.photos import files_under
from tools.datasets import ENROLLED_PHOTOS, Subject, subjects_in
from tools.protocols.crowd import crowd_of
from tools.protocols.plans import clips_by_day
from tools.protocols.stills import enrol

STILLS = ["faces96", "orl", "yale", "london", "gt"]
OUTSIDERS = 10  # the last people of the last set, who are in no gallery
USUAL_SIZE = 100
CONFIG = Config(keypad=KeypadConfig(screen=True))  # the default policy


class Door(NamedTuple):
    store: Store
    cache: GalleryCache
    size: int

    @property
    def recogniser(self) -> Recogniser:
        return self.cache.recogniser

    def __str__(self) -> str:
        return f"{self.recogniser.setup}, {self.size:,} people"


class Bench:
    """A gallery holds the people of the clips, then those of the stills, then a synthetic crowd."""

    def __init__(self, arguments: Namespace, work: Path) -> None:
        self.faces: Path = arguments.faces
        self.models: Path | None = arguments.models
        self.peer: Path | None = arguments.peer_python
        self.native: Path | None = arguments.native
        self.sizes: list[int] = sorted(set(arguments.sizes))
        self.work, faces = work, self.faces
        days = clips_by_day(faces / "nuaa/live")
        clips = {
            name: [clip for day in each.values() for clip in day] for name, each in days.items()
        }
        self.clips = [clip for each in clips.values() for clip in each[1:]]
        subjects = [
            Subject(name, [], each[0][:ENROLLED_PHOTOS], [f for clip in each[1:] for f in clip])
            for name, each in clips.items()
        ]
        for name in STILLS:
            subjects += [s._replace(name=f"{name} {s.name}") for s in subjects_in(faces / name)]
        self.residents, self.outsiders = subjects[:-OUTSIDERS], subjects[-OUTSIDERS:]
        self.recognisers = [Recogniser.embedded()]
        if self.models:
            install(networks_folder(work), self.models)
            self.recognisers.append(Recogniser.with_networks(networks_folder(work)))
        chosen = [each for each in self.recognisers if each.setup in arguments.setups]
        if not chosen:
            raise UsageError("the set-up with the networks needs --models")
        self.doors = [door for each in chosen for door in self._doors(each)]

    def close(self) -> None:
        for door in self.doors:
            door.store.close()

    def doors_near(self, size: int) -> list[Door]:
        """Gives each set-up's door of the nearest size."""
        nearest = min(self.sizes, key=lambda each: abs(each - size))
        return [door for door in self.doors if door.size == nearest]

    def _doors(self, recogniser: Recogniser) -> list[Door]:
        people: list[Trained] = []
        doors = []
        for size in self.sizes:
            folder = self.work / f"{recogniser.setup}-{recogniser.fingerprint[:8]}-{size}"
            with closing(Store(folder)) as store:
                if not store.people.count():
                    people = people or self._people(recogniser)
                    fill(store, people[:size], recogniser)
            if recogniser.verifies:
                networks = networks_folder(self.work), networks_folder(folder)
                shutil.copytree(*networks, dirs_exist_ok=True)
            store = Store(folder)
            doors.append(Door(store, gallery_cache(store, recogniser), size))
        return doors

    def _people(self, recogniser: Recogniser) -> list[Trained]:
        real = trained(self.residents[: self.sizes[-1]], recogniser)
        others = files_under(self.faces / "fairface/train")
        return real + crowd_of(others, self.sizes[-1] - len(real), recogniser, copies=True)


def trained(subjects: list[Subject], recogniser: Recogniser) -> list[Trained]:
    found = on_every_core(lambda each: enrol(each.enrolment, recogniser), subjects)
    return [
        Trained(subject.name, [GalleryFace(crop, None) for crop in each.crops], each.template)
        for subject, each in zip(subjects, found, strict=True)
        if each
    ]


def fill(store: Store, people: list[Trained], recogniser: Recogniser) -> None:
    """Skips enrolment's checks, which would refuse the synthetic copies."""
    with store.transaction():
        store.switch(recogniser.setup, recogniser.fingerprint)
        for name, faces, template in people:
            token, today = store.people.add(name).token, date.today()
            store.faces.add(
                token, [StoredFace(0, f.crop, today, Origin.PHOTO, None) for f in faces]
            )
            keep_template(store, recogniser, token, template)
